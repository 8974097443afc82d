//! Uses that code makes by a convention, in strings and symbols, and not by naming things as code.

use tree_sitter::Node;

use super::{Place, Reader, dotted};
use crate::facts::{ExprId, How, UNKNOWN, Wants};
use crate::lang::syntax::NodeExt;

pub struct Implied<'t> {
    pub of: Holder<'t>,
    /// Without one, the holder itself is used.
    pub member: Option<String>,
    pub at: u32,
    /// It holds only in a project that uses the language's framework: see `Traits::implying`.
    pub needs_framework: bool,
    /// A member that the type around it thereby gains.
    pub gives: Option<Given>,
}

pub enum Holder<'t> {
    This,
    /// The type that this node names, or the variable.
    Named(Node<'t>),
    /// The first type that exists, of those at these dotted paths.
    Paths(Vec<String>),
}

pub struct Given {
    pub name: String,
    pub holds_many: bool,
}

impl<'t> Implied<'t> {
    pub fn member(of: Holder<'t>, name: &str, at: Node<'t>) -> Self {
        Self { of, member: Some(name.to_owned()), at: at.at(), needs_framework: true, gives: None }
    }
}

impl Reader<'_> {
    pub(super) fn imply(&mut self, implied: Implied<'_>) {
        let how = if implied.needs_framework { How::GIVES.and(How::BY_FRAMEWORK) } else { How::GIVES };
        let holder = self.holder(&implied.of);
        match &implied.member {
            Some(name) => self.out.use_member(holder, name, how, implied.at),
            None => self.out.refer(holder, how, implied.at),
        };
        if let (Some(Given { name, holds_many }), Place::Type(class)) = (implied.gives, self.place) {
            let one = self.out.instance(holder);
            let value = if holds_many { self.out.container(one) } else { one };
            // It is read with or without a call.
            let reader = self.out.function(Vec::new(), value);
            let value = self.out.either(reader, value);
            self.out.bind(class, &name, value);
        }
    }

    fn holder(&mut self, holder: &Holder<'_>) -> ExprId {
        match holder {
            Holder::This => self.this(),
            Holder::Named(node) => {
                let text = node.text(self.source);
                self.locals.get(text).unwrap_or_else(|| self.path(&dotted(text), Wants::Type, None))
            }
            Holder::Paths(paths) => paths.iter().rev().fold(UNKNOWN, |later, path| {
                let named = self.path(path, Wants::Type, None);
                self.out.otherwise(named, later)
            }),
        }
    }
}
