//! Configuration files, told by their names.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};
use shadowlens_api::inspect::Fact;
use shadowlens_codemap::file_name;

use crate::fact;
use crate::view::{File, is_aside};

#[derive(Clone, Copy, PartialEq)]
pub enum ConfigKind {
    Ci,
    LockFile,
    Manifest,
    Container,
    Deployment,
    Tests,
    Style,
    Build,
    Settings,
}

impl ConfigKind {
    fn name(self) -> &'static str {
        match self {
            Self::Ci => "CI",
            Self::LockFile => "lock file",
            Self::Manifest => "manifest",
            Self::Container => "container",
            Self::Deployment => "deployment",
            Self::Tests => "tests",
            Self::Style => "style",
            Self::Build => "build",
            Self::Settings => "settings",
        }
    }
}

/// The first kind that fits.
const KINDS: [(ConfigKind, &str); 9] = [
    (
        ConfigKind::Ci,
        ".github/workflows/*.{yml,yaml},.gitlab-ci.yml,.circleci/*,.ci/*,.travis.yml,Jenkinsfile,azure-pipelines.yml",
    ),
    (
        ConfigKind::LockFile,
        "*.lock,bun.lockb,package-lock.json,npm-shrinkwrap.json,packages.lock.json,pnpm-lock.yaml,go.sum,Package.resolved",
    ),
    (
        ConfigKind::Manifest,
        "package.json,pyproject.toml,setup.{py,cfg},*requirements*.{txt,in},requirements/*.{txt,in},Pipfile,Cargo.toml,go.mod,\
         pom.xml,build.gradle,build.gradle.kts,*.csproj,composer.json,Gemfile,*.gemspec,Package.swift,vcpkg.json,conanfile.*",
    ),
    (
        ConfigKind::Container,
        "Dockerfile*,*.[dD]ockerfile,Containerfile,*compose*.{yml,yaml},.dockerignore,devcontainer.json",
    ),
    (
        ConfigKind::Deployment,
        "*.tf,Chart.yaml,kustomization.yaml,Procfile,{fly,netlify,wrangler}.toml,vercel.json,serverless.{yml,yaml},nginx*.conf",
    ),
    (
        ConfigKind::Tests,
        "{jest,vitest,playwright,cypress}.config.*,.mocharc*,karma.conf.*,{pytest,tox}.ini,noxfile.py,.coveragerc,phpunit.xml*,.rspec",
    ),
    (
        ConfigKind::Style,
        ".eslintrc*,eslint.config.*,biome.json*,.prettierrc*,.editorconfig,.flake8,{,.}ruff.toml,mypy.ini,.pylintrc,\
         {,.}{rustfmt,clippy}.toml,.golangci.*,.rubocop.yml,.clang-{format,tidy},.pre-commit-config.yaml,.shadowgit-rules",
    ),
    (
        ConfigKind::Build,
        "[Mm]akefile,[Jj]ustfile,Rakefile,CMakeLists.txt,meson.build,{ts,js}config*.json,*.config.{js,cjs,mjs,ts,mts},.babelrc,\
         settings.gradle*,*.sln,go.work,rust-toolchain*,.cargo/config.toml,.{nvmrc,python-version,tool-versions},pnpm-workspace.yaml",
    ),
    (
        ConfigKind::Settings,
        ".env.*,settings.py,appsettings*.json,application*.{yml,yaml,properties},config/*.{yml,yaml,json,toml},config.{yml,yaml,json,toml},*.{ini,cfg,conf}",
    ),
];

static GLOBS: LazyLock<GlobSet> = LazyLock::new(|| endings(KINDS.map(|(_, names)| names)));

/// Each is a list of globs for the end of a path, with commas between.
pub fn endings(lists: impl IntoIterator<Item = &'static str>) -> GlobSet {
    let glob = |names| {
        GlobBuilder::new(&format!("**/{{{names}}}")).literal_separator(true).empty_alternates(true).build()
    };
    lists
        .into_iter()
        .map(glob)
        .collect::<Result<Vec<_>, _>>()
        .and_then(GlobSet::new)
        .expect("our own globs are valid")
}

pub fn kind(path: &str) -> Option<ConfigKind> {
    GLOBS.matches(path).first().map(|at| KINDS[*at].0)
}

/// Each is named by its kind. The project's own come first, from its root down.
pub fn among<'a>(files: impl IntoIterator<Item = &'a File>) -> Vec<Fact> {
    let mut all = Vec::from_iter(
        files
            .into_iter()
            .filter_map(|file| Some(fact(kind(&file.path)?.name(), file_name(&file.path), &file.path, 1))),
    );
    all.sort_by_key(|config| rank(&config.file));
    all
}

/// Lower for a file that says more about the project as a whole.
pub fn rank(path: &str) -> (bool, usize) {
    (is_aside(path), path.matches('/').count())
}

pub fn is_compose(path: &str) -> bool {
    file_name(path).contains("compose") && (path.ends_with(".yml") || path.ends_with(".yaml"))
}

pub fn is_dockerfile(path: &str) -> bool {
    let name = file_name(path);
    name.starts_with("Dockerfile")
        || name == "Containerfile"
        || name.ends_with(".dockerfile")
        || name.ends_with(".Dockerfile")
}
