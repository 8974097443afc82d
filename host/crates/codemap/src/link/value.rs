//! What an expression can turn out to be.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::facts::{DefId, ExprId, MAX_ALTERNATIVES, Name};
use crate::tree::{FileId, FolderId};

/// A name may be declared once for each platform.
const MAX_NAMESAKES: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sym {
    pub file: FileId,
    /// `TOP` where a file's own code stands in for a symbol.
    pub def: DefId,
}

/// The type arguments of the enclosing type, where they are known.
pub type Arguments = Option<Rc<[Value]>>;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Unknown,
    /// Surely none of the project's.
    Foreign,
    /// A foreign type that the project extends, or a value of it, as this file names it.
    Extended(FileId, Name),
    Module(FileId, DefId),
    /// A package, as the file that names it sees it.
    Folder(FolderId, FileId),
    /// A symbol that was named, before asking what it holds.
    Symbol(Sym, Arguments),
    /// A class itself, or an object with members of its own.
    Type(Sym),
    Instance(Sym, Arguments),
    Super(Sym),
    /// A function or record, whose parts are evaluated only when they are asked for.
    Shape(FileId, ExprId, Arguments),
    /// A built-in method, with what it returns.
    Returning(Rc<Value>),
    Container(Rc<Value>),
    Any(Rc<[Value]>),
}

impl Value {
    pub fn alternatives(&self) -> &[Self] {
        if let Self::Any(all) = self { all } else { std::slice::from_ref(self) }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown | Self::Foreign)
    }

    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Foreign, Self::Unknown) | (Self::Unknown, Self::Foreign) => Self::Foreign,
            (one, other) if !other.is_known() => one,
            (one, other) if !one.is_known() => other,
            (one, other) => {
                let mut all = one.alternatives().to_vec();
                for value in other.alternatives() {
                    let limit =
                        if matches!(value, Self::Symbol(..)) { MAX_NAMESAKES } else { MAX_ALTERNATIVES };
                    if all.len() < limit && !all.iter().any(|known| known.is_like(value)) {
                        all.push(value.clone());
                    }
                }
                if all.len() == 1 { one } else { Self::Any(all.into()) }
            }
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Symbol(one, _), Self::Symbol(other, _))
            | (Self::Instance(one, _), Self::Instance(other, _)) => one == other,
            (Self::Shape(file, one, _), Self::Shape(other_file, other, _)) => {
                (file, one) == (other_file, other)
            }
            (Self::Container(one), Self::Container(other)) => Rc::ptr_eq(one, other),
            (Self::Module(..) | Self::Folder(..) | Self::Type(_) | Self::Extended(..), _) => self == other,
            _ => false,
        }
    }

    /// Applies `step` to each alternative.
    pub fn map(&self, mut step: impl FnMut(&Self) -> Self) -> Self {
        self.alternatives().iter().fold(Self::Unknown, |all, value| all.or(step(value)))
    }

    pub fn symbols(&self) -> impl Iterator<Item = Sym> {
        self.alternatives()
            .iter()
            .filter_map(|value| if let Self::Symbol(symbol, _) = value { Some(*symbol) } else { None })
    }
}
