//! What a file that is no code is for, told by its path.

use std::sync::LazyLock;

use globset::GlobSet;
use shadowlens_api::changed_files::Purpose;
use shadowlens_codemap::{is_test_folder, parent};

use crate::configs::{self, ConfigKind};

/// The first that fits. Those of the first two come before any kind of configuration.
const PURPOSES: [(Purpose, &str); 9] = [
    (
        Purpose::Rules,
        ".shadowgit-{rules,ignore},CODEOWNERS,{AGENTS,CLAUDE,GEMINI}.md,.cursorrules,.cursor/rules/*,copilot-instructions.md,\
         .claude/settings*.json,.mcp.json,.husky/*,{,.}codecov.yml",
    ),
    (
        Purpose::Ci,
        ".github/actions/*/*,.buildkite/*,bitbucket-pipelines.yml,.github/dependabot.{yml,yaml},{,.}appveyor.yml",
    ),
    (
        Purpose::Database,
        "*.{sql,prisma,dbml},migrations/*.{xml,yml,yaml,json},migrations/[0-9]*,{alembic,migrations}/versions/*,db/migrate/*",
    ),
    (Purpose::Scripts, "*.{sh,bash,zsh,fish,ps1,bat,cmd},{scripts,bin,ci}/*"),
    (
        Purpose::Translations,
        "*.{po,pot,mo,xlf,xliff,strings,arb},{locale,locales,i18n}/*.*,{locale,locales,i18n}/*/*.*",
    ),
    (
        Purpose::Templates,
        "*.{html,htm,css,scss,sass,less,jinja,jinja2,j2,hbs,ejs,erb,haml,twig,liquid,mjml,tmpl,tpl,pug,njk}",
    ),
    (Purpose::Assets, "*.{png,jpg,jpeg,gif,svg,ico,webp,avif,woff,woff2,ttf,otf,eot,mp3,mp4,webm,pdf}"),
    (
        Purpose::Docs,
        "*.{md,markdown,mdx,rst,adoc,txt},{README,LICENSE,CHANGELOG,CHANGES,AUTHORS,NOTICE,COPYING}*,{doc,docs}/**/*",
    ),
    (Purpose::Configuration, "*.{json,jsonc,json5,yml,yaml,toml,xml,properties,plist,env},.*"),
];
const BEFORE_CONFIGURATION: usize = 2;

static GLOBS: LazyLock<GlobSet> = LazyLock::new(|| configs::endings(PURPOSES.map(|(_, names)| names)));

/// `None` for the data of tests.
pub fn purpose(path: &str) -> Option<Purpose> {
    let listed = GLOBS.matches(path).first().copied();
    let of_kind = configs::kind(path).map(|kind| match kind {
        ConfigKind::Ci => Purpose::Ci,
        ConfigKind::LockFile | ConfigKind::Manifest => Purpose::Dependencies,
        ConfigKind::Container | ConfigKind::Deployment => Purpose::Containers,
        ConfigKind::Style | ConfigKind::Tests => Purpose::Rules,
        ConfigKind::Build | ConfigKind::Settings => Purpose::Configuration,
    });
    let is_in_tests = is_test_folder(parent(path)) || parent(path).split('/').any(|folder| folder == "test");
    match listed {
        _ if is_in_tests && !is_manifest(path) => None,
        Some(at) if at < BEFORE_CONFIGURATION => Some(PURPOSES[at].0),
        _ => Some(of_kind.or(listed.map(|at| PURPOSES[at].0)).unwrap_or(Purpose::Other)),
    }
}

pub fn is_lock_file(path: &str) -> bool {
    configs::kind(path) == Some(ConfigKind::LockFile)
}

/// One in a fixture declares nothing for the project.
pub fn is_manifest(path: &str) -> bool {
    configs::kind(path) == Some(ConfigKind::Manifest)
        && !parent(path).split('/').any(|folder| folder.contains("fixture") || folder == "testdata")
}
