//! Signatures, arguments and duties. Each language only says what its parameters and arguments are.

use tree_sitter::Node;

use super::Reader;
use crate::contracts::{Arguments, Parameter, Passing, Signature};
use crate::facts::{DefId, Expr, ExprId, Kind, TOP};
use crate::lang::syntax::NodeExt;
use crate::lang::traits::Scoping;

pub struct Calling {
    pub parameters: for<'t> fn(function: Node<'t>, source: &str) -> Vec<Takes<'t>>,
    pub arguments: for<'t> fn(call: Node<'t>, source: &str) -> Vec<Gives<'t>>,
    /// Whether this type may have members, or constructors, that it does not spell out.
    pub is_open: fn(declaration: Node<'_>, source: &str) -> bool,
    /// Code that mentions one of these tests what exists before it uses it.
    pub probes: &'static [&'static str],
    /// See [`Signature::gathers_keywords`].
    pub gathers_keywords: bool,
}

impl Calling {
    /// Any call fits.
    pub const ANY: Self = Self {
        parameters: |_, _| vec![Takes::More, Takes::AnyKeyword],
        arguments: |_, _| vec![Gives::Spread],
        is_open: |_, _| false,
        probes: &[],
        gathers_keywords: false,
    };
}

pub enum Takes<'t> {
    One { name: Node<'t>, passing: Passing, is_optional: bool, declared: Option<Node<'t>> },
    More,
    AnyKeyword,
}

pub enum Gives<'t> {
    Value,
    Keyword(Node<'t>),
    /// Any number of either.
    Spread,
}

impl Reader<'_> {
    pub(super) fn note_function(
        &mut self,
        def: DefId,
        node: Node<'_>,
        name_at: u32,
        [returns, body]: [Option<Node<'_>>; 2],
    ) {
        let calling = &self.grammar.calling;
        let mut signature =
            Signature { returns: Vec::from_iter(returns.map(NodeExt::bytes)), ..Signature::default() };
        for taken in (calling.parameters)(node, self.source) {
            match taken {
                Takes::More => signature.takes_more = true,
                Takes::AnyKeyword => signature.takes_any_keyword = true,
                Takes::One { name, passing, is_optional, declared } => signature.parameters.push(Parameter {
                    name: self.out.name(name.text(self.source).trim_start_matches('$')),
                    passing,
                    is_optional,
                    annotation: declared.map(NodeExt::bytes),
                }),
            }
        }
        // Ruby fills a required parameter first, wherever it stands.
        signature.parameters.sort_by_key(|parameter| {
            (parameter.passing == Passing::Keyword, calling.gathers_keywords && parameter.is_optional)
        });
        signature.gathers_keywords = calling.gathers_keywords
            && !signature.takes_any_keyword
            && signature.parameters.iter().all(|parameter| parameter.passing != Passing::Keyword);
        let parent = self.out.facts.def(def).parent;
        // An open class of Ruby may put another method in its place.
        signature.is_wrapped = self.grammar.traits.scoping == Scoping::Constants
            && self.out.facts.contracts.open_scopes.contains(&parent);
        let is_in_interface = parent != TOP && self.out.facts.def(parent).kind == Kind::Interface;
        let name = self.out.facts.name(self.out.facts.def(def).name);
        // Every object has such a method.
        let is_inherited = is_in_interface && (self.grammar.traits.strictness.is_built_in)(name);
        let is_required = body.is_none()
            && !is_inherited
            && node.kind() == "method_declaration"
            && (is_in_interface || self.has_word(node, name_at, &["abstract"]));
        let overrides = self.has_word(node, name_at, &["override", "@Override"]);
        let contracts = &mut self.out.facts.contracts;
        contracts.signatures.push((def, signature));
        contracts.required.extend(is_required.then_some(def));
        contracts.marked_overrides.extend(overrides.then_some(def));
    }

    pub(super) fn note_type(&mut self, def: DefId, node: Node<'_>, name_at: u32) {
        let is_abstract = self.has_word(node, name_at, &["abstract", "partial"]);
        let contracts = &mut self.out.facts.contracts;
        contracts.abstract_types.extend(is_abstract.then_some(def));
        contracts.open_scopes.extend((self.grammar.calling.is_open)(node, self.source).then_some(def));
    }

    /// `result` is what the call gives.
    pub(super) fn note_call(&mut self, node: Node<'_>, result: ExprId, name_at: u32) {
        let (Expr::Call(callee) | Expr::Instance(callee, _)) = *self.out.facts.expr(result) else { return };
        let (mut given, mut keywords) = (Arguments::default(), Vec::new());
        for argument in (self.grammar.calling.arguments)(node, self.source) {
            match argument {
                Gives::Value => given.positional += 1,
                Gives::Keyword(name) => {
                    keywords.push(self.out.name(name.text(self.source).trim_matches(':')))
                }
                Gives::Spread => given.has_spread = true,
            }
        }
        given.keywords = keywords.into();
        let Expr::Either(member, extension) = *self.out.facts.expr(callee) else {
            return self.out.note_call(callee, given, name_at);
        };
        // C# declares an extension's receiver as its first parameter, and Kotlin apart.
        let receiver = u32::from(!self.grammar.has_extension_properties);
        self.out.note_call(
            extension,
            Arguments { positional: given.positional + receiver, ..given.clone() },
            name_at,
        );
        self.out.note_call(member, given, name_at);
    }

    pub(super) fn note_probes(&mut self) {
        if self.grammar.calling.probes.iter().any(|probe| self.source.contains(probe)) {
            self.out.guard(0..self.source.len() as u32);
        }
    }
}

/// The named children of a node's field.
pub fn listed<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.field(field).map(NodeExt::parts).unwrap_or_default()
}
