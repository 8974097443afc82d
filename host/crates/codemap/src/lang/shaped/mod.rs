//! One reader for the languages whose names live in namespaces. Each of them only says which
//! [`Shape`] a node of its syntax has.

mod contracts;
mod declarations;
mod expressions;
mod implied;
mod namespaces;
mod shape;

use std::borrow::Cow;

pub use contracts::{Calling, Gives, Takes, listed};
pub use implied::{Given, Holder, Implied};
pub use namespaces::Namespaces;
use rustc_hash::FxHashSet;
pub use shape::{Brings, Shape, Variable, dotted};
use tree_sitter::Node;

use super::descriptor::Lexemes;
use super::syntax::{self, Locals};
use super::traits::Traits;
use crate::builder::Builder;
use crate::extract::Extract;
use crate::facts::{DefId, ExprId, Facts, Name, UNKNOWN};

pub struct Grammar {
    pub traits: Traits,
    pub parser: fn(path: &str) -> tree_sitter::Language,
    pub shape: for<'t> fn(Node<'t>, source: &str) -> Shape<'t>,
    /// The source with what would mislead the parser replaced, byte for byte. Names are still read from the original.
    pub readable: fn(source: &str) -> Cow<'_, str>,
    pub calling: Calling,
    /// A bare name may be a member of the type around it.
    pub has_implicit_this: bool,
    /// `a.f()` may call a function that is declared for a's type, outside it.
    pub has_extension_calls: bool,
    /// So may `a.b`.
    pub has_extension_properties: bool,
}

struct Reader<'s> {
    source: &'s str,
    grammar: &'static Grammar,
    out: Builder,
    locals: Locals<'s>,
    generics: Locals<'s>,
    /// Nodes that their parent has dealt with, and that the walk passes over.
    taken: FxHashSet<usize>,
    namespace: String,
    is_internal: bool,
    place: Place,
    /// Instances of the types around the code, the innermost last, and those as one expression.
    selves: Vec<ExprId>,
    scopes: ExprId,
    base: ExprId,
    /// What the next lambda's first parameter holds.
    hint: ExprId,
}

/// What a declaration makes here.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Top,
    Type(DefId),
    /// Members of a type that is declared elsewhere: its name, and the position of the extension.
    Extension(Name, usize),
    /// With the class that gains a member when one is assigned.
    Local(Option<DefId>),
}

impl Grammar {
    pub fn facts(&'static self, path: &str, source: &str) -> Facts {
        self.read(path, source, Builder::new(source), |_, _, _| {})
    }

    /// For code that was put together from the pieces of a file. Its syntax errors may not be the file's.
    pub fn facts_of_extract(
        &'static self,
        path: &str,
        whole: &str,
        Extract { code, origins }: Extract,
    ) -> Facts {
        let mut out = Builder::new(whole);
        out.origins = origins;
        Facts { has_syntax_errors: false, ..self.read(path, &code, out, |_, _, _| {}) }
    }

    /// `generate` adds the members that a tool would, once all that are written are known.
    pub fn read(
        &'static self,
        path: &str,
        source: &str,
        out: Builder,
        generate: fn(&mut Builder, Node<'_>, &str),
    ) -> Facts {
        let Some(tree) = syntax::parse((self.parser)(path), &(self.readable)(source), None) else {
            return syntax::too_slow();
        };
        let (locals, generics, taken, selves, namespace) = Default::default();
        let place = Place::Top;
        let mut reader = Reader {
            source,
            grammar: self,
            out,
            locals,
            generics,
            taken,
            namespace,
            is_internal: false,
            place,
            selves,
            scopes: UNKNOWN,
            base: UNKNOWN,
            hint: UNKNOWN,
        };

        reader.children(tree.root_node());
        generate(&mut reader.out, tree.root_node(), source);
        reader.note_probes();
        reader.out.facts.has_syntax_errors = tree.root_node().has_error();
        reader.out.finish()
    }

    pub fn lexemes(&self, path: &str, source: &str) -> Lexemes {
        syntax::lexemes((self.parser)(path), source)
    }
}
