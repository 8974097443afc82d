//! Signatures and arguments.

use std::ops::Range;

use tree_sitter::Node;

use super::Reader;
use crate::builder::Builder;
use crate::contracts::{Arguments, Claim, Parameter, Passing, Receiver, Signature};
use crate::facts::{DefId, Expr, ExprId};
use crate::lang::strictness::{Members, Strictness};
use crate::lang::syntax::NodeExt;

const PREDECLARED: &str = "any append cap clear close comparable complex copy delete error imag len make max min new \
    panic print println real recover Error";
/// The commonest, which are not worth a claim.
const BASIC_TYPES: [&str; 8] = ["bool", "byte", "float64", "int", "int64", "string", "uint32", "uint64"];

pub const STRICTNESS: Strictness = Strictness {
    closes_modules: true,
    members: |_| Members::Declared,
    is_built_in: |name| PREDECLARED.split_whitespace().any(|predeclared| predeclared == name),
    doubts_arguments: |_| None,
    ..Strictness::LENIENT
};

impl Reader<'_> {
    pub(super) fn note_signature(&mut self, def: DefId, function: Node<'_>, is_method: bool) {
        let mut signature = Signature { returns: result_types(function), ..Signature::default() };
        let mut declared = Vec::from_iter(is_method.then_some(("the receiver", None)));
        for group in function.field("parameters").map(NodeExt::parts).unwrap_or_default() {
            if group.kind() == "variadic_parameter_declaration" {
                signature.takes_more = true;
                continue;
            }
            let (names, annotation) = (group.fields("name"), group.field("type"));
            declared.extend(names.is_empty().then(|| (group.text(self.source), annotation)));
            declared.extend(names.iter().map(|name| (name.text(self.source), annotation)));
        }
        signature.parameters.extend(declared.into_iter().map(|(name, annotation)| Parameter {
            name: self.out.name(name),
            passing: Passing::Position,
            is_optional: false,
            annotation: annotation.map(NodeExt::bytes),
        }));
        signature.receiver = if is_method { Receiver::Instance } else { Receiver::None };
        self.out.facts.contracts.signatures.push((def, signature));
    }

    /// A value that is declared, assigned, passed or returned where `expected` may be an interface.
    pub(super) fn note_claim(
        &mut self,
        implementer: ExprId,
        written: Node<'_>,
        expected: impl FnOnce(&mut Builder) -> ExprId,
    ) {
        if !self.may_be_of_own_type(implementer) {
            return;
        }
        let interface = expected(&mut self.out);
        if interface != implementer && self.may_be_of_own_type(interface) {
            let line = self.out.line(written.at());
            self.out.facts.contracts.claims.push(Claim { line, implementer, interface, members: None });
        }
    }

    fn may_be_of_own_type(&self, value: ExprId) -> bool {
        let facts = &self.out.facts;
        match facts.expr(value) {
            Expr::Instance(of, _) | Expr::Call(of) => self.may_be_of_own_type(*of),
            Expr::Lookup(_, name) => {
                let name = facts.name(*name);
                !BASIC_TYPES.contains(&name) && !(STRICTNESS.is_built_in)(name)
            }
            Expr::Unknown | Expr::Foreign | Expr::Container(_) | Expr::Function { .. } => false,
            _ => true,
        }
    }

    pub(super) fn note_call(&mut self, callee: ExprId, function: Node<'_>, arguments: &[Node<'_>]) {
        let spread = arguments.iter().filter(|argument| argument.kind() == "variadic_argument").count();
        // `f(g())` passes all of g's results.
        let may_be_several = matches!(arguments, [only] if only.kind() == "call_expression");
        let positional = (arguments.len() - spread) as u32;
        let given =
            Arguments { positional, has_spread: spread > 0 || may_be_several, ..Arguments::default() };
        self.out.note_call(callee, given, function.bytes().end.saturating_sub(1));
    }
}

/// Without the names that they may have.
fn result_types(function: Node<'_>) -> Vec<Range<u32>> {
    match function.field("result") {
        Some(list) if list.kind() == "parameter_list" => {
            let each = list.parts().into_iter().flat_map(|group| {
                std::iter::repeat_n(
                    group.field("type").unwrap_or(group).bytes(),
                    group.fields("name").len().max(1),
                )
            });
            each.collect()
        }
        single => Vec::from_iter(single.map(NodeExt::bytes)),
    }
}
