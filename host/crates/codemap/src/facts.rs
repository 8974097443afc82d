//! What one file says, in a shape that all languages share.
//!
//! A file's names are kept as small expressions, such as "the member `save` of what calling the
//! import `Cart` gives". They can be written down without the other files, and linking evaluates them.

use serde::{Deserialize, Serialize};

use crate::compare::LastDigest;
use crate::contracts::Contracts;

/// A position in [`Facts::defs`].
pub type DefId = u32;
/// In place of a [`DefId`]: the file itself.
pub const TOP: DefId = u32::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Name(pub u32);

/// A position in [`Facts::exprs`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ExprId(pub u32);

pub const UNKNOWN: ExprId = ExprId(0);
/// A value that is surely none of the project's, such as a literal.
pub const FOREIGN: ExprId = ExprId(1);

/// More than this many possible values say little, and cost much.
pub const MAX_ALTERNATIVES: usize = 12;

/// The member that calling a value uses.
pub const CALL: &str = "()";
/// What a CommonJS module is as a whole.
pub const WHOLE_MODULE: &str = "=";

/// Each marks an import that is part of the layout.
pub const NAMESPACE: &str = "namespace";
pub const GLOBAL_USING: &str = "global using";
pub const INCLUDE: &str = "include";

/// Marks an import that loads each file that a pattern matches.
pub const EACH_FILE: &str = "each file";

/// Begins the specifier of an import that a framework or tool makes. One that leads nowhere is no fault.
pub const IMPLIED: char = '?';

/// In place of a dot in [`Visible::within`]: the namespace before it is not in scope, as `A` is not in Ruby's `class A::B`.
pub const SKIPPED: &str = ":";

/// Of several words, and so unlikely to be a library's too.
pub fn is_compound(name: &str) -> bool {
    let mut rest = name.trim_matches('_').chars().skip(1);
    rest.any(|letter| letter == '_' || letter.is_uppercase())
}

/// The name of an [`Extension`] that stands for a class with this member.
pub fn member_key(member: &str) -> String {
    format!("{member}?")
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Unknown,
    Foreign,
    Def(DefId),
    /// The module that an import names.
    Import(u32),
    /// As `Import`, together with what the module exports as a whole.
    Required(u32),
    /// A module of this file, or with [`TOP`] the file.
    Scope(DefId),
    /// A name that is looked up in that module, then by the language's own rules.
    Lookup(DefId, Name),
    /// A name in a language with namespaces.
    Visible(Box<Visible>),
    /// Instances of the types around some code, the innermost first.
    Scopes(Box<[ExprId]>),
    Member(ExprId, Name),
    /// What calling it gives.
    Call(ExprId),
    /// A value of this type, with these type arguments.
    Instance(ExprId, Box<[ExprId]>),
    /// A value of the enclosing type's parameter at this position, else of its bound.
    TypeParameter(u32, ExprId),
    /// An instance of this class, seen through its bases alone.
    Super(DefId),
    Function {
        parameters: Box<[ExprId]>,
        returns: ExprId,
    },
    /// What a function expects at this position.
    Parameter(ExprId, u32),
    /// A built-in list, map or option that holds such values.
    Container(ExprId),
    Element(ExprId),
    /// A value with these members and no name.
    Record(Box<[(Name, ExprId)]>),
    Either(ExprId, ExprId),
    /// The first if it is known, else the second.
    Otherwise(ExprId, ExprId),
    /// The value of a name that is not thereby used again, such as through a local variable.
    Same(ExprId),
    /// The first, or for want of any type the second, which is a [`Expr::Having`].
    Untyped(ExprId, ExprId),
    /// A value of whatever class has all these members.
    Having(Box<[Name]>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Visible {
    /// What stands before the dot, which may be a namespace.
    pub qualifier: Option<ExprId>,
    pub name: Name,
    pub scopes: ExprId,
    /// The namespace that it is written in.
    pub within: Name,
    pub wants: Wants,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wants {
    Any,
    Type,
    /// Anything, but not through another import.
    Import,
    /// An extension function, unless this member exists.
    Extension(ExprId),
}

impl Expr {
    /// The name that it is written with.
    pub fn name(&self) -> Option<Name> {
        match self {
            Self::Member(_, name) | Self::Lookup(_, name) => Some(*name),
            Self::Visible(visible) => Some(visible.name),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Function,
    Method,
    Property,
    Constant,
    Variable,
    Macro,
    Module,
    Type,
    Interface,
    Trait,
    Enum,
    Struct,
    Class,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Method => "method",
            Self::Property => "property",
            Self::Constant => "constant",
            Self::Variable => "variable",
            Self::Macro => "macro",
            Self::Module => "module",
            Self::Type => "type",
            Self::Interface => "interface",
            Self::Trait => "trait",
            Self::Enum => "enum",
            Self::Struct => "struct",
            Self::Class => "class",
        }
    }
}

/// A symbol. Overloads and merged declarations are one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Def {
    pub name: Name,
    pub kind: Kind,
    pub parent: DefId,
    /// For a member that is declared apart from its type: the type's name.
    pub owner: Option<Name>,
    pub line: u32,
    pub is_exported: bool,
    /// Test code in a file that is no test, such as a Rust test module.
    pub is_test: bool,
    /// Values can be instances of it.
    pub is_type: bool,
    /// Only assigned to, so a member of that name in a base is meant too.
    pub is_assigned: bool,
    /// It is defined elsewhere, as a function in a C header is.
    pub is_declaration: bool,
    /// For a function that is used as a member of other types: a value of each.
    pub receivers: Vec<ExprId>,
    /// What it holds. For a function, its signature.
    pub value: ExprId,
    /// For a type alias: a value of the type that it stands for.
    pub alias: ExprId,
    /// Instances of the types that it extends or implements.
    pub bases: Vec<ExprId>,
}

/// Where one declaration of a symbol lies, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub def: DefId,
    pub start: u32,
    /// Where the signature ends.
    pub body: u32,
    pub end: u32,
}

/// A name that other code can reach in a module or type.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub scope: DefId,
    pub name: Name,
    pub expr: ExprId,
    /// An import of `*` brings it.
    pub is_starred: bool,
}

/// Members that are declared apart from their type: a Rust `impl`, a Go method.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Extension {
    pub name: Name,
    pub of: ExprId,
    /// An instance of the trait that it implements.
    pub base: ExprId,
    pub members: Vec<DefId>,
    /// For a published symbol, the namespace that it is in.
    pub namespace: Option<Name>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub specifier: Name,
    /// Python's `from specifier import member`, where the member may be a module too.
    pub member: Option<Name>,
    pub line: u32,
    pub mode: ImportMode,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ImportMode {
    /// When the file is loaded.
    Eager,
    /// When some function runs.
    Lazy,
    TypesOnly,
    /// It only names a module, as Rust's `mod` does, and is no dependency.
    Declaration,
}

/// How code uses a symbol. Several are joined as bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct How(u16);

impl How {
    pub const CALLS: Self = Self(1);
    pub const IMPORTS: Self = Self(2);
    pub const EXTENDS: Self = Self(4);
    pub const IMPLEMENTS: Self = Self(8);
    pub const OVERRIDES: Self = Self(16);
    pub const VALUE: Self = Self(32);
    pub const TYPE: Self = Self(64);
    pub const JSX: Self = Self(128);
    pub const DECORATOR: Self = Self(256);
    /// The type before the dot was told only by the members that are used on it.
    pub const INFERRED: Self = Self(512);
    /// A keyword argument, which may name a field but no method.
    pub const KEYWORD: Self = Self(4096);
    /// A method of a class that is no symbol, where it may override one.
    pub const REDEFINES: Self = Self(16384);
    /// The first part of a path, which may name an external package. It is no use of a symbol.
    pub const PATH: Self = Self(8192);
    /// Where this leads nowhere, it is no possible use either.
    pub const QUIET: Self = Self(1024);
    /// It is a use only in a project that has the language's framework.
    pub const BY_FRAMEWORK: Self = Self(2048);
    /// A key or keyword that may name a member.
    pub const GIVES: Self = Self::VALUE.and(Self::QUIET);
    pub const RUNS: Self = Self::CALLS.and(Self::JSX);
    const NAMES: [&str; 10] = [
        "calls",
        "imports",
        "extends",
        "implements",
        "overrides",
        "value",
        "type",
        "jsx",
        "decorator",
        "inferred",
    ];

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has_any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn names(self) -> Vec<String> {
        let set = Self::NAMES.iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1);
        set.map(|(_, name)| (*name).to_owned()).collect()
    }
}

/// A use of a name. Of those that are alike, the first is kept.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub from: DefId,
    pub expr: ExprId,
    pub how: How,
    pub line: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// All names, end to end.
    pub text: String,
    pub name_ends: Vec<u32>,
    pub exprs: Vec<Expr>,
    pub defs: Vec<Def>,
    pub spans: Vec<Span>,
    /// By scope, then by name.
    pub bindings: Vec<Binding>,
    /// Modules whose names a scope takes over.
    pub globs: Vec<(DefId, ExprId)>,
    /// Namespaces whose names are in scope.
    pub opens: Vec<Name>,
    pub extensions: Vec<Extension>,
    pub imports: Vec<Import>,
    pub references: Vec<Reference>,
    /// The later lines of those, which linking does not need.
    pub repeats: Vec<Reference>,
    /// The package that the file says it belongs to.
    pub package: Option<Name>,
    pub contracts: Contracts,
    #[serde(skip)]
    pub digest: LastDigest,
    /// Its language's position in the registry, if its path does not tell.
    pub claimed_by: Option<u8>,
    pub has_syntax_errors: bool,
    pub is_generated: bool,
    /// Why the file was not read.
    pub skipped: Option<String>,
}

impl Facts {
    #[inline]
    pub fn name(&self, Name(at): Name) -> &str {
        let start = at.checked_sub(1).map_or(0, |before| self.name_ends[before as usize]);
        &self.text[start as usize..self.name_ends[at as usize] as usize]
    }

    /// Every name that the file defines, imports or uses.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        (0..self.name_ends.len() as u32).map(|at| self.name(Name(at)))
    }

    #[inline]
    pub fn expr(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }

    #[inline]
    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id as usize]
    }

    /// With each line that repeats one.
    pub fn every_reference(&self) -> impl Iterator<Item = &Reference> {
        self.references.iter().chain(&self.repeats)
    }

    pub fn bound<'a>(&'a self, scope: DefId, name: &'a str) -> impl Iterator<Item = &'a Binding> {
        let key = |binding: &'a Binding| (binding.scope, self.name(binding.name));
        let first =
            self.bindings.partition_point(|binding| (binding.scope, self.name(binding.name)) < (scope, name));
        self.bindings[first..].iter().take_while(move |binding| key(binding) == (scope, name))
    }

    pub fn stores_member(&self, name: &str) -> bool {
        self.contracts.stored_members.iter().any(|member| self.name(*member) == name)
    }

    /// What the file contributes to the layout: each specifier, with its member.
    pub fn declared_modules(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_include = |import: &Import| import.member.is_some_and(|member| self.name(member) == INCLUDE);
        let declared = self
            .imports
            .iter()
            .filter(move |import| import.mode == ImportMode::Declaration || is_include(import));
        declared.filter_map(|import| Some((self.name(import.specifier), self.name(import.member?))))
    }

    /// Such as `Cart.save`. Rust's inline modules are left out of it, as files are.
    pub fn full_name(&self, id: DefId) -> String {
        let def = self.def(id);
        let has_parent = def.parent != TOP
            && (self.def(def.parent).kind != Kind::Module || self.def(def.parent).value != UNKNOWN);
        let outer = def
            .owner
            .map(|owner| self.name(owner).to_owned())
            .or_else(|| has_parent.then(|| self.full_name(def.parent)));
        outer.map_or_else(
            || self.name(def.name).to_owned(),
            |outer| format!("{outer}.{}", self.name(def.name)),
        )
    }

    /// Whether `inner` is `outer` or is declared in it.
    pub fn is_within(&self, inner: DefId, outer: DefId) -> bool {
        std::iter::successors(Some(inner), |def| (*def != TOP).then(|| self.def(*def).parent))
            .any(|def| def == outer)
    }
}
