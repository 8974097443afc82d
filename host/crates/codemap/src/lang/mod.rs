//! The languages. Each is a folder that reads a file into facts and resolves its imports.

mod c;
mod csharp;
mod go;
mod java;
mod javascript;
mod kotlin;
mod manifests;
mod php;
mod python;
mod ruby;
mod rust;
mod shaped;
mod swift;
mod syntax;

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::panic::catch_unwind;
use std::path::Path;
use std::sync::Arc;

pub use manifests::{declared_packages, is_config, manifest_fault};

pub use shaped::{INCLUDE, NAMESPACE};

use crate::builder::MAX_NESTING;
use crate::facts::Facts;
use crate::resolve::Resolver;
use crate::tree::{Tree, file_name, folders_above, parent};

const MAX_SOURCE_MIB: usize = 2;
/// Operators in one expression. Each can be a level of recursion in a parser.
const MAX_OPERATORS: u32 = 50_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// With TypeScript, and the scripts of Vue and Svelte files.
    JavaScript,
    Python,
    Go,
    Rust,
    Java,
    Kotlin,
    CSharp,
    /// With C++.
    C,
    Php,
    Ruby,
    Swift,
}

/// How a name that is not imported is found in other files.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scoping {
    /// It is not: each file is a module.
    Modules,
    /// In the same namespace.
    Flat,
    /// There, and then outside all.
    FlatWithRoot,
    /// There, and in each around it.
    Nested,
    /// As `Nested`, among the files that are included.
    Included,
    /// As `Nested`, where each class is a namespace.
    Constants,
}

impl Scoping {
    pub fn nests(self) -> bool {
        matches!(self, Self::Nested | Self::Included | Self::Constants)
    }
}

/// What a stretch of source is, where only a parser can tell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lexeme {
    Plain,
    Comment,
    /// Its spaces are part of it.
    Literal,
    /// Layout that has meaning, as Python's indentation does.
    Mark(u32),
}

pub type Lexemes = Vec<(Range<usize>, Lexeme)>;

/// What linking needs to know of a language.
pub struct Traits {
    /// The member that runs when a class is called.
    pub constructor: &'static str,
    /// Files depend on each other through the names that they use, not through imports of files.
    pub links_by_reference: bool,
    /// The files of a folder share one scope.
    pub folder_is_scope: bool,
    /// Methods of built-in containers that give one of their elements.
    pub element_methods: &'static [&'static str],
    /// Those that give a container of the same elements.
    pub container_methods: &'static [&'static str],
    /// The package that an external import belongs to.
    pub package_of: fn(&str) -> &str,
    pub scoping: Scoping,
    /// Declarations of one type in several files are parts of it.
    pub reopens_types: bool,
}

impl Traits {
    const fn namespaced(scoping: Scoping, constructor: &'static str) -> Self {
        Self {
            constructor,
            links_by_reference: true,
            folder_is_scope: false,
            element_methods: &[],
            container_methods: &[],
            package_of: |name| name.match_indices('.').nth(1).map_or(name, |(end, _)| &name[..end]),
            scoping,
            reopens_types: false,
        }
    }
}

impl Language {
    pub const ALL: [Self; 11] = [
        Self::JavaScript,
        Self::Python,
        Self::Go,
        Self::Rust,
        Self::Java,
        Self::Kotlin,
        Self::CSharp,
        Self::C,
        Self::Php,
        Self::Ruby,
        Self::Swift,
    ];

    pub fn of(path: &str) -> Option<Self> {
        match file_name(path).rsplit_once('.')? {
            (stem, "js") if stem.ends_with(".min") => None,
            (_, "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" | "vue" | "svelte") => {
                Some(Self::JavaScript)
            }
            (_, "py" | "pyi") => Some(Self::Python),
            (_, "go") => Some(Self::Go),
            (_, "rs") => Some(Self::Rust),
            (_, "java") => Some(Self::Java),
            (_, "kt") => Some(Self::Kotlin),
            (_, "cs") => Some(Self::CSharp),
            (_, "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" | "inl" | "ipp") => Some(Self::C),
            (_, "php") => Some(Self::Php),
            (_, "rb" | "rake") => Some(Self::Ruby),
            (_, "swift") => Some(Self::Swift),
            _ => None,
        }
    }

    /// Languages of one family use each other's names.
    pub fn family(self) -> Self {
        if self == Self::Kotlin { Self::Java } else { self }
    }

    /// For the languages that the shared reader reads.
    fn grammar(self) -> &'static shaped::Grammar {
        match self {
            Self::Kotlin => &kotlin::GRAMMAR,
            Self::CSharp => &csharp::GRAMMAR,
            Self::C => &c::GRAMMAR,
            Self::Php => &php::GRAMMAR,
            Self::Ruby => &ruby::GRAMMAR,
            Self::Swift => &swift::GRAMMAR,
            _ => &java::GRAMMAR,
        }
    }

    pub fn traits(self) -> &'static Traits {
        match self {
            Self::JavaScript => &javascript::TRAITS,
            Self::Python => &python::TRAITS,
            Self::Go => &go::TRAITS,
            Self::Rust => &rust::TRAITS,
            _ => &self.grammar().traits,
        }
    }

    pub fn resolver(self, tree: &Tree, facts: &[Arc<Facts>]) -> Box<dyn Resolver> {
        match self {
            Self::JavaScript => Box::new(javascript::Modules::new(tree)),
            Self::Python => Box::new(python::Roots::new(tree)),
            Self::Go => Box::new(go::Modules::new(tree)),
            Self::Rust => Box::new(rust::Crates::new(tree, facts)),
            Self::C => Box::new(c::Includes::new(tree, facts)),
            Self::Ruby => Box::new(ruby::Requires::new(tree)),
            Self::Java | Self::Kotlin => Box::new(shaped::Namespaces::new(tree, facts, self, java::STANDARD)),
            Self::CSharp => Box::new(shaped::Namespaces::new(tree, facts, self, csharp::STANDARD)),
            Self::Swift => Box::new(swift::Targets::new(tree)),
            Self::Php => Box::new(shaped::Namespaces::new(tree, facts, self, &[])),
        }
    }

    pub fn is_test(self, tree: &Tree, path: &str) -> bool {
        let in_folder = |names: &[&str]| folders_above(path).any(|folder| names.contains(&file_name(folder)));
        let name = file_name(path);
        is_test_folder(parent(path))
            || match self {
                Self::JavaScript => {
                    // The folders above such a file spell a URL.
                    let is_route =
                        ["route.", "page.", "+page.", "+server."].iter().any(|it| name.starts_with(it));
                    (in_folder(&["test"]) && !is_route)
                        || in_folder(&["__mocks__"])
                        || [".test.", ".spec.", ".test-d.", ".cy."].iter().any(|it| name.contains(it))
                }
                Self::Python => python::is_test(tree, path),
                Self::Go => name.ends_with("_test.go"),
                Self::Rust => name == "tests.rs" || in_folder(&["benches"]),
                _ => (self.grammar().is_test)(path),
            }
    }

    /// For a source that `read` has taken.
    pub fn lexemes(self, path: &str, source: &str) -> Lexemes {
        match self {
            Self::JavaScript => javascript::lexemes(path, source),
            Self::Python => python::lexemes(source),
            Self::Go => syntax::lexemes(tree_sitter_go::LANGUAGE.into(), source),
            Self::Rust => syntax::lexemes(tree_sitter_rust::LANGUAGE.into(), source),
            _ => syntax::lexemes((self.grammar().parser)(path), source),
        }
    }

    /// Needs a deep stack: see `map::workers`.
    pub fn read(self, path: &str, bytes: &[u8]) -> Facts {
        if bytes.len() > MAX_SOURCE_MIB << 20 {
            return Facts::skipped(format!("it is larger than {MAX_SOURCE_MIB} MiB"));
        } else if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Facts::skipped("it is UTF-16; save it as UTF-8".to_owned());
        } else if is_too_deep(bytes) {
            return Facts::too_deep();
        }
        let source = String::from_utf8_lossy(bytes);
        let facts = catch_unwind(|| match self {
            Self::JavaScript => javascript::read(path, &source),
            Self::Python => python::read(&source),
            Self::Go => go::read(&source),
            Self::Rust => rust::read(&source),
            _ => shaped::read(self.grammar(), path, &source),
        });
        facts.unwrap_or_else(|_| Facts::skipped("the parser failed on it".to_owned()))
    }
}

/// A file's content, or just enough of it to tell that it is too large.
pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    let (file, limit) = (File::open(path)?, (MAX_SOURCE_MIB << 20) as u64 + 1);
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize);
    file.take(limit).read_to_end(&mut bytes).map(|_| bytes)
}

/// Whether this is test code in whatever project it stands.
pub fn is_plainly_test(path: &str) -> bool {
    Language::of(path).is_some() && is_test_folder(parent(path))
}

/// Whether all in this folder is test code, in any language.
pub fn is_test_folder(folder: &str) -> bool {
    folder
        .split('/')
        .any(|name| matches!(name, "tests" | "__tests__" | "fixtures" | "__fixtures__" | "e2e" | "testdata"))
}

/// Whether the map reads this file, as a source or as a manifest.
pub fn is_mapped(path: &str) -> bool {
    Language::of(path).is_some() || is_config(path)
}

/// A rough look, before a parser that recurses sees the file. Brackets in strings count too, but
/// no real file has thousands more that open than close.
fn is_too_deep(source: &[u8]) -> bool {
    let (mut brackets, mut operators) = (0u32, 0u32);
    source.iter().any(|byte| {
        match byte {
            b'(' | b'[' | b'{' => brackets += 1,
            b')' | b']' => brackets = brackets.saturating_sub(1),
            b'}' => (brackets, operators) = (brackets.saturating_sub(1), 0),
            b',' | b';' => operators = 0,
            b'!' | b'~' | b'-' | b'<' | b'>' | b'?' | b'=' | b'.' | b'*' | b'&' | b'|' => operators += 1,
            _ => {}
        }
        brackets > MAX_NESTING || operators > MAX_OPERATORS
    })
}
