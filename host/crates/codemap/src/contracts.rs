//! What a file's functions take and its calls give, and where the file is not all that it seems.
//!
//! Linking reads none of this. It tells whether a use is surely broken.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::facts::{DefId, ExprId, Name};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Contracts {
    /// One for each overload.
    pub signatures: Vec<(DefId, Signature)>,
    /// Every call of a name.
    pub calls: Vec<Call>,
    /// Modules and types that may have names which the file does not spell out.
    pub open_scopes: Vec<DefId>,
    /// Names that the module has without a binding, as through Python's `global`.
    pub late_names: Vec<Name>,
    /// Members that the file assigns to something other than `self`.
    pub stored_members: Vec<Name>,
    /// The positions of imports whose module is handed on, or asked for a computed name.
    pub imports_used_whole: Vec<u32>,
    /// Members that an implementer has to supply.
    pub required: Vec<DefId>,
    /// Classes that need not supply them.
    pub abstract_types: Vec<DefId>,
    /// Members that do not compile unless they override one.
    pub marked_overrides: Vec<DefId>,
    /// Members that are written as functions, and read as values.
    pub getters: Vec<DefId>,
    pub claims: Vec<Claim>,
    /// Lines that are written to fail, or that may never run.
    pub guarded: Vec<RangeInclusive<u32>>,
    /// The first, from a parser that knows the whole language.
    pub syntax_error: Option<SyntaxError>,
}

/// Says, apart from a type's declaration, that it meets an interface: Rust's `impl`, or Go's `var _ I = T{}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub line: u32,
    /// An instance of each.
    pub implementer: ExprId,
    pub interface: ExprId,
    /// Where no other member counts.
    pub members: Option<Vec<DefId>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SyntaxError {
    pub line: u32,
    pub message: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub receiver: Receiver,
    pub takes_more: bool,
    pub takes_any_keyword: bool,
    /// Keywords arrive as one more positional argument, as a hash does in Ruby.
    pub gathers_keywords: bool,
    pub is_async: bool,
    /// Callers may meet another signature, as through a decorator.
    pub is_wrapped: bool,
    /// The bytes of each result's type, where a compiler checks that.
    pub returns: Vec<Range<u32>>,
}

/// Whether the first parameter is filled by what stands before the dot.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Receiver {
    #[default]
    None,
    /// Unless the call names the type, as in `Cart.save(cart)`.
    Instance,
    Class,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Name,
    pub passing: Passing,
    pub is_optional: bool,
    /// The bytes of its type, where a compiler checks that.
    pub annotation: Option<Range<u32>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Passing {
    Position,
    Either,
    Keyword,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub from: DefId,
    pub callee: ExprId,
    pub line: u32,
    pub arguments: Arguments,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Arguments {
    /// Without those that are spread.
    pub positional: u32,
    pub keywords: Box<[Name]>,
    /// It may give any number more.
    pub has_spread: bool,
}

impl Contracts {
    pub fn signatures_of(&self, def: DefId) -> impl Iterator<Item = &Signature> {
        self.signatures.iter().filter(move |(owner, _)| *owner == def).map(|(_, signature)| signature)
    }

    pub fn is_guarded(&self, line: u32) -> bool {
        self.guarded.iter().any(|lines| lines.contains(&line))
    }
}
