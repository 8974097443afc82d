//! The rules of a language that linking and the queries go by.

use super::framework::Framework;
use super::strictness::Strictness;
use crate::tree::Tree;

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

/// How a language reaches the properties of another in its family.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Accessors {
    /// By the name that they are declared with.
    Direct,
    /// By a call, as `getName()`.
    Methods,
    /// As `name`, though they are declared as `getName()`.
    Properties,
}

#[derive(Clone, Copy)]
pub struct StandardLibrary {
    /// What an import may write before a module's name.
    pub prefix: Option<&'static str>,
    /// Takes the first part of a name, with any prefix.
    pub has: fn(&str) -> bool,
}

#[derive(Clone, Copy)]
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
    /// An external import as rules see it, with `/` before each subpath.
    pub package_path: fn(&str) -> String,
    /// `None` if its modules are not known by name.
    pub standard_library: Option<StandardLibrary>,
    /// If a rule may name a module as imports do: the path that stands for the module in this file.
    pub module_path: Option<fn(&str) -> &str>,
    pub scoping: Scoping,
    /// Declarations of one type in several files are parts of it.
    pub reopens_types: bool,
    /// A type may gain members outside its declaration.
    pub extends_types: bool,
    /// So may a type that is not the project's.
    pub extends_foreign_types: bool,
    pub accessors: Accessors,
    /// The path under which code sees this file's private names.
    pub private_within: fn(&str) -> &str,
    /// The language's own ways in come last.
    pub frameworks: &'static [&'static Framework],
    /// The one that uses marked [`How::BY_FRAMEWORK`](crate::facts::How::BY_FRAMEWORK) need.
    pub implying: Option<&'static Framework>,
    /// The method that runs when a value is called.
    pub call_method: Option<&'static str>,
    /// A file without an ending is in this language if its first line names one of these.
    pub interpreters: &'static [&'static str],
    /// A file with one of these endings is, if `claims` says so.
    pub claimed_endings: &'static [&'static str],
    pub claims: fn(manifests: &Tree, path: &str, content: &[u8]) -> bool,
    /// Text that shows a file to be run as a program.
    pub script_marks: &'static [&'static str],
    /// Whether this file holds more than the code that is read, such as a template around it.
    pub has_markup: fn(&str) -> bool,
    /// Whether this file is meant to be included by others.
    pub is_header: fn(&str) -> bool,
    /// Whether functions in this file may share a name.
    pub has_overloads: fn(&str) -> bool,
    pub strictness: Strictness,
}

impl Traits {
    /// Each file is a module, and depends on those that it imports.
    pub const MODULES: Self = Self {
        constructor: "",
        links_by_reference: false,
        folder_is_scope: false,
        element_methods: &[],
        container_methods: &[],
        package_of: |name| name,
        package_path: |name| name.replace(['.', '\\'], "/"),
        standard_library: None,
        module_path: None,
        scoping: Scoping::Modules,
        reopens_types: false,
        extends_types: true,
        extends_foreign_types: false,
        accessors: Accessors::Direct,
        private_within: |path| path,
        frameworks: &[],
        implying: None,
        call_method: None,
        interpreters: &[],
        claimed_endings: &[],
        claims: |_, _, _| false,
        script_marks: &[],
        has_markup: |_| false,
        is_header: |_| false,
        has_overloads: |_| true,
        strictness: Strictness::LENIENT,
    };

    pub const fn namespaced(scoping: Scoping, constructor: &'static str) -> Self {
        Self {
            constructor,
            links_by_reference: true,
            package_of: |name| name.match_indices('.').nth(1).map_or(name, |(end, _)| &name[..end]),
            scoping,
            ..Self::MODULES
        }
    }
}
