//! What manifests and build files declare, each thing with its line.

mod cargo;
mod changes;
mod document;
mod go;
mod npm;
mod python;
mod recipes;
mod unread;

pub use changes::{ChangedDependencies, changed_dependencies};
use rayon::prelude::*;
use shadowlens_api::Listed;
use shadowlens_api::inspect::{Dependency, Fact};
use shadowlens_api::projects::SkippedFile;
use shadowlens_codemap::{Ecosystem, file_name};
use unread::Unread;

use crate::configs::ConfigKind;
use crate::view::{File, View};
use crate::{Result, configs, fact};

pub const RUNTIME: &str = "runtime";

#[derive(Default)]
pub struct Manifests {
    /// Name and description.
    pub packages: Vec<Fact>,
    pub versions: Vec<Fact>,
    pub toolchain: Vec<Fact>,
    pub entry_points: Vec<Fact>,
    pub commands: Vec<Fact>,
    pub ci_commands: Vec<Fact>,
    pub images: Vec<Fact>,
    /// Without their uses.
    pub declared: Vec<(Ecosystem, Dependency)>,
    pub unread: Vec<SkippedFile>,
}

/// One file, as it is being read.
struct Reading<'a> {
    path: &'a str,
    text: &'a str,
    all: &'a mut Manifests,
}

type Reader = fn(&mut Reading<'_>) -> std::result::Result<(), Unread>;

fn reader(path: &str, kind: ConfigKind) -> Option<Reader> {
    Some(match (file_name(path), kind) {
        ("package.json", _) => npm::read,
        ("Cargo.toml", _) => cargo::read,
        ("go.mod", _) => go::read,
        ("pyproject.toml", _) => python::read_pyproject,
        ("setup.cfg", _) => python::read_setup_cfg,
        ("setup.py", _) => python::read_setup_py,
        ("Makefile" | "makefile" | "justfile" | "Justfile", _) => recipes::read_targets,
        ("tox.ini", _) => recipes::read_tox,
        (name, ConfigKind::Manifest)
            if name.ends_with(".in") || (name.ends_with(".txt") && name != "conanfile.txt") =>
        {
            python::read_requirements
        }
        (_, ConfigKind::Manifest) => |_| Err(Unread::UnknownKind),
        ("Procfile", _) => recipes::read_procfile,
        (_, ConfigKind::Ci) => recipes::read_ci,
        _ if configs::is_compose(path) || configs::is_dockerfile(path) => recipes::read_images,
        _ => return None,
    })
}

impl View<'_> {
    pub(crate) fn manifests(&self, files: &[&File]) -> Result<Manifests> {
        let mut known: Vec<_> = files
            .par_iter()
            .filter_map(|file| Some((file, reader(&file.path, configs::kind(&file.path)?)?)))
            .collect();
        known.sort_by_key(|(file, _)| configs::rank(&file.path));
        let mut all = Manifests::default();
        for (file, read) in known {
            let outcome = self.decoded(file)?.and_then(|text| {
                read(&mut Reading { path: &file.path, text: &text, all: &mut all })
                    .map_err(|unread| SkippedFile { path: file.path.clone(), reason: unread.to_string() })
            });
            all.unread.extend(outcome.err());
        }
        Ok(all)
    }
}

impl<'a> Reading<'a> {
    fn lines(&self) -> impl Iterator<Item = (u32, &'a str)> + use<'a> {
        (1..).zip(self.text.lines())
    }

    fn fact(&self, name: &str, value: &str, line: u32) -> Fact {
        fact(name, &without_credentials(value), self.path, line)
    }

    /// From the table that has a package's name, description and version.
    fn package(&mut self, table: &document::Node) {
        let Some(name) = table.string("name") else { return };
        self.all.packages.push(self.fact(
            &name.text,
            &table.at("description").text,
            table.string("description").unwrap_or(name).line,
        ));
        self.all.versions.extend(table.string("version").map(|it| self.fact(&name.text, &it.text, it.line)));
    }

    fn declare(&mut self, ecosystem: Ecosystem, group: &str, name: &str, version: &str, line: u32) {
        let Fact { name, value: version, file, line } = self.fact(name, version, line);
        let dependency = Dependency {
            name,
            ecosystem: ecosystem.name().to_owned(),
            version,
            group: group.to_owned(),
            file,
            line,
            used_in: Listed::default(),
        };
        self.all.declared.push((ecosystem, dependency));
    }
}

/// A private package's address may have a token in it, and a script may set one.
fn without_credentials(text: &str) -> std::borrow::Cow<'_, str> {
    static LOGIN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        crate::regex(r#"(://)[^/@\s]+@|((?i:token|key|secret|passw(?:or)?d)=)["']?[^\s&$"'][^\s&]*"#)
    });
    LOGIN.replace_all(text, "$1$2")
}
