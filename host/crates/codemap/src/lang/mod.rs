//! The registry of languages. Each is a folder that reads a file into facts and resolves its imports.
//!
//! Invariant: a language's rules are in its folder. The rest of the crate asks its [`Language`].

mod c;
mod claims;
mod csharp;
mod descriptor;
mod directives;
mod ecosystems;
mod framework;
mod generated;
mod go;
mod java;
mod javascript;
mod json;
mod kotlin;
mod manifests;
mod php;
mod python;
mod reading;
mod ruby;
mod rust;
mod shaped;
mod strictness;
mod swift;
mod syntax;
mod test_paths;
mod testing;
mod traits;

pub use claims::{may_be_claimed, read};
pub use descriptor::{Ecosystem, Family, Language, Lexeme, Lexemes};
pub use directives::is_directive;
pub use framework::{Entry, Framework, Roots, is_marker};
pub use generated::{generated_mark, is_generated};
pub use manifests::{declared_packages, manifest_fault, manifest_syntax_error};
pub use reading::read_source;
pub use strictness::Members;
pub use test_paths::{is_surely_test, is_test_folder};
pub use testing::is_test_setting;
pub use traits::{Accessors, Scoping};

use crate::tree::{file_name, parent};

/// A project's own packages are listed in this order.
pub static ALL: &[&Language] = &[
    &javascript::LANGUAGE,
    &python::LANGUAGE,
    &go::LANGUAGE,
    &rust::LANGUAGE,
    &java::LANGUAGE,
    &kotlin::LANGUAGE,
    &csharp::LANGUAGE,
    &c::LANGUAGE,
    &php::LANGUAGE,
    &ruby::LANGUAGE,
    &swift::LANGUAGE,
];

/// A source's language, and the name of its dialect.
fn dialect_of(path: &str) -> Option<(&'static Language, &'static str)> {
    let name = file_name(path);
    let (_, extension) = name.rsplit_once('.')?;
    let found = ALL.iter().find_map(|language| {
        let (dialect, _) =
            language.dialects.iter().find(|(_, extensions)| extensions.contains(&extension))?;
        Some((*language, *dialect))
    });
    found.filter(|(language, _)| !(language.is_generated)(name))
}

pub fn of(path: &str) -> Option<&'static Language> {
    dialect_of(path).map(|(language, _)| language)
}

/// As people write it, such as `TypeScript`. `None` for a file that is no source.
pub fn language_name(path: &str) -> Option<&'static str> {
    dialect_of(path).map(|(_, name)| name)
}

/// Where the packages that this source imports come from.
pub fn ecosystem_of(path: &str) -> Option<Ecosystem> {
    of(path)?.ecosystem
}

pub fn is_config(path: &str) -> bool {
    ALL.iter().any(|language| (language.is_manifest)(path))
}

/// Whether the map reads this file, as a source or as a manifest.
pub fn is_mapped(path: &str) -> bool {
    of(path).is_some() || is_config(path)
}

/// As `is_mapped`, and the files that must be read to tell whether they are sources.
pub fn is_read(path: &str) -> bool {
    is_mapped(path) || may_be_claimed(path)
}

/// Whether this is test code in whatever project it stands.
pub fn is_plainly_test(path: &str) -> bool {
    of(path).is_some() && is_test_folder(parent(path))
}
