//! From what an import says to the file that it means. Each language has its own rules.

use crate::facts::{DefId, Facts};
use crate::lookups::AllFacts;
use crate::tree::{FileId, FolderId, Tree, file_name};

#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    /// A file, or a module within it.
    Module(FileId, DefId),
    /// A Go package, or a Python one without `__init__.py`.
    Folder(FolderId),
    /// `name` is as imported, with any subpath.
    External { name: String, is_standard: bool },
    /// A file of the project that is no code, such as a style sheet.
    Data(String),
    /// Nothing to link to.
    Asset,
    /// It should be in the project, and is not.
    Missing,
}

/// A way into a package, as its manifest names it.
pub struct EntryPoint {
    pub manifest: String,
    pub written: String,
    pub source: Option<FileId>,
}

/// Which of a file's names a name stands for, in another file that does not import it.
#[derive(Clone, Copy)]
pub enum Export {
    Named,
    Default,
    /// What a script that is no module declares.
    Global,
}

/// Which of a resolver's answers a file can change that comes, goes or declares other modules.
#[derive(PartialEq)]
pub enum Reach<'a> {
    Anything,
    /// Where imports lead, the inner modules of the packages around the file, and what a resolver says of each file:
    /// its namespace, those that it has open, the modules around it and all that it includes.
    Imports,
    /// As `ImportsNaming` if a file beside it declares the same modules, and otherwise as `Imports`.
    Declarations(&'a str),
    /// Of those imports, only such as have this word in them. It makes no other file a test.
    ImportsNaming(&'a str),
}

impl<'a> Reach<'a> {
    /// For a file that an import can lead to only by its name, with or without the ending.
    pub fn by_stem(path: &'a str, reach: fn(&'a str) -> Self) -> Self {
        file_name(path).split('.').next().filter(|stem| !stem.is_empty()).map_or(Self::Imports, reach)
    }
}

pub trait Resolver: Send + Sync {
    fn import(&self, tree: &Tree, from: FileId, specifier: &str) -> Target;

    /// Saying less than `Anything` spares the other files from being linked again.
    fn reach_of<'a>(&self, _tree: &Tree, _path: &'a str, _facts: &Facts) -> Reach<'a> {
        Reach::Anything
    }

    /// For a file that reaches only imports that name it: whether this resolver is the same with and without it.
    fn outlives(&self, _tree: &Tree, _path: &str) -> bool {
        true
    }

    /// Whether a file of any language may count just because of the folder that it is in.
    fn takes_whole_folders(&self) -> bool {
        false
    }

    /// For a missing import: each path, without its ending, that would supply it. Empty if that is not known.
    fn expected_at(&self, _tree: &Tree, _facts: &AllFacts, _from: FileId, _specifier: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether the modules in this file's folder are names of it.
    fn is_package_root(&self, _tree: &Tree, _file: FileId) -> bool {
        false
    }

    /// Whether another file declares this one's types.
    fn has_declarations_beside(&self, _tree: &Tree, _file: FileId) -> bool {
        false
    }

    fn entry_points(&self, _tree: &Tree) -> Vec<EntryPoint> {
        Vec::new()
    }

    /// Each file of an import that leads to several, as a pattern does. They count beside what `import` gives.
    fn each_imported(&self, _tree: &Tree, _from: FileId, _specifier: &str) -> Vec<FileId> {
        Vec::new()
    }

    /// The files that may supply a name which `from` neither declares nor imports.
    fn providers(&self, _tree: &Tree, _from: FileId, _name: &str) -> Vec<(FileId, Export)> {
        Vec::new()
    }

    /// A module that `name` means within `module`, though nothing there binds it.
    fn inner(&self, _tree: &Tree, _module: &Target, _name: &str) -> Option<Target> {
        None
    }

    /// A module that `name` means anywhere in `from`, such as another crate.
    fn unbound(&self, _from: FileId, _name: &str) -> Option<Target> {
        None
    }

    /// Only for comparing: while this stays the same, so do `unbound` and any `inner` that goes by more than paths.
    fn modules_around(&self, _file: FileId) -> Vec<(&str, FileId)> {
        Vec::new()
    }

    /// Where includes are followed: those of `files` that are its own, and all that include one, however indirectly.
    fn includers(&self, _files: &[FileId]) -> Vec<FileId> {
        Vec::new()
    }

    /// False if `one` cannot see `other`, as when they are meant for different platforms.
    fn are_built_together(&self, _tree: &Tree, _one: FileId, _other: FileId) -> bool {
        true
    }

    /// The project's own packages: name and folder.
    fn packages(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The namespace of a whole file, where a manifest says it and the file does not.
    fn namespace(&self, _tree: &Tree, _file: FileId) -> Option<&str> {
        None
    }

    /// Namespaces that are in scope in this file, though it does not say so.
    fn opens(&self, _tree: &Tree, _from: FileId) -> &[String] {
        &[]
    }
}
