//! From what an import says to the file that it means. Each language has its own rules.

use crate::facts::DefId;
use crate::tree::{FileId, FolderId, Tree};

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

pub trait Resolver: Send + Sync {
    fn import(&self, tree: &Tree, from: FileId, specifier: &str) -> Target;

    /// A module that `name` means within `module`, though nothing there binds it.
    fn inner(&self, _tree: &Tree, _module: &Target, _name: &str) -> Option<Target> {
        None
    }

    /// A module that `name` means anywhere in `from`, such as another crate.
    fn unbound(&self, _from: FileId, _name: &str) -> Option<Target> {
        None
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
