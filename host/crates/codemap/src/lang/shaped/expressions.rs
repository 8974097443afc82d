//! The walk, and the uses in names and expressions.

use std::mem::replace;

use tree_sitter::Node;

use super::{Place, Reader, Shape, dotted};
use crate::facts::{Expr, ExprId, FOREIGN, How, UNKNOWN, Visible, Wants};
use crate::lang::syntax::NodeExt;
use crate::lang::traits::Scoping;

/// Types of the standard libraries that hold their last type argument, or that stand for it.
const CONTAINERS: [&str; 12] = [
    "List",
    "Set",
    "Map",
    "Collection",
    "Iterable",
    "Iterator",
    "Enumerable",
    "Dictionary",
    "Array",
    "Optional",
    "vector",
    "map",
];
const POINTERS: [&str; 5] = ["Task", "ValueTask", "unique_ptr", "shared_ptr", "optional"];
/// Methods whose lambda gets each element.
const EACH: [&str; 9] = ["forEach", "each", "map", "filter", "first", "any", "Select", "Where", "Any"];
/// Those whose lambda gets the value itself.
const WITH_RECEIVER: [&str; 4] = ["let", "also", "takeIf", "tap"];

impl<'s> Reader<'s> {
    pub(super) fn block<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (locals, generics) = (self.locals.open(), self.generics.open());
        let result = walk(self);
        self.locals.close(locals);
        self.generics.close(generics);
        result
    }

    /// A node's text. The walk then passes over it.
    pub(super) fn take(&mut self, node: Node<'_>) -> &'s str {
        self.taken.insert(node.id());
        node.text(self.source)
    }

    pub(super) fn part(&mut self, node: Node<'_>) -> ExprId {
        self.used(node, How::VALUE, false)
    }

    /// A value of the type that a node names.
    pub(super) fn typed(&mut self, node: Node<'_>, how: How) -> ExprId {
        self.used(node, how, true)
    }

    fn used(&mut self, node: Node<'_>, how: How, is_type: bool) -> ExprId {
        let value = self.walk(node, how, is_type);
        self.taken.insert(node.id());
        value
    }

    pub(super) fn children(&mut self, node: Node<'_>) -> ExprId {
        self.rest(node, How::VALUE, false)
    }

    /// Gives the last one's value, or of types any.
    fn rest(&mut self, node: Node<'_>, how: How, is_type: bool) -> ExprId {
        let mut value = UNKNOWN;
        for child in node.named_children(&mut node.walk()).filter(|it| !it.is_extra() || it.is_error()) {
            if !self.taken.remove(&child.id()) {
                let next = self.walk(child, how, is_type);
                value = if is_type { self.out.either(value, next) } else { next };
            }
        }
        value
    }

    pub(super) fn this(&self) -> ExprId {
        self.selves.last().copied().unwrap_or(UNKNOWN)
    }

    fn walk(&mut self, node: Node<'_>, how: How, is_type: bool) -> ExprId {
        if !self.out.enter() {
            return UNKNOWN;
        }
        let mut shape = (self.grammar.shape)(node, self.source);
        if let Shape::Implying(uses, inner) = shape {
            uses.into_iter().for_each(|implied| self.imply(implied));
            shape = *inner;
        }
        while let Shape::Passing(part, inner) = shape {
            self.take(part);
            shape = *inner;
        }
        let value = match shape {
            Shape::Plain => self.rest(node, how, is_type),
            Shape::Skip => UNKNOWN,
            Shape::Literal => FOREIGN,
            Shape::This => self.this(),
            Shape::Super => self.base,
            Shape::Block => self.block(|this| this.children(node)),
            Shape::Lambda => self.lambda(node, &[]),
            Shape::Parameters(names) => self.lambda(node, &names),
            Shape::Name if !is_type => self.name(node, how),
            Shape::Name | Shape::TypeName => {
                self.type_name(node, if how == How::VALUE { How::TYPE } else { how })
            }
            Shape::Array => {
                let element = self.rest(node, How::TYPE, true);
                self.out.container(element)
            }
            Shape::Namespace { name, has_body } => {
                let outer = if has_body || self.grammar.traits.scoping.nests() {
                    self.namespace.clone()
                } else {
                    std::mem::take(&mut self.namespace)
                };
                let path = dotted(self.take(name));
                self.enter_namespace(&path, name.at());
                self.children(node);
                if has_body {
                    self.namespace = outer;
                }
                UNKNOWN
            }
            Shape::Internal => {
                let outer = replace(&mut self.is_internal, true);
                self.children(node);
                self.is_internal = outer;
                UNKNOWN
            }
            Shape::Imports(all) => {
                all.into_iter().for_each(|(path, brings)| self.import(&path, brings, node.at()));
                UNKNOWN
            }
            Shape::Type { kind, name, bases } => self.type_declaration(node, kind, name, &bases),
            Shape::Extension { of, bases } => self.extension(node, of, &bases),
            Shape::Alias { name, of } => self.alias(node, name, of),
            Shape::Function { name, returns, receiver, body } => {
                self.function(node, name, [returns, receiver, body])
            }
            Shape::ExtensionProperty { receiver, name, declared } => {
                self.extension_property(node, receiver, name, declared)
            }
            Shape::Variables { kind, declared, all } => self.variables(node, kind, declared, &all),
            Shape::Assign { name, is_member, value } => self.assign(name, is_member, value),
            Shape::Macro { name, parameters, body } => {
                self.macro_definition(node, name, parameters, body);
                UNKNOWN
            }
            Shape::ForEach { name, declared, over } => self.block(|this| {
                let (container, declared) =
                    (this.part(over), declared.map_or(UNKNOWN, |it| this.typed(it, How::TYPE)));
                let value = if declared == UNKNOWN { this.out.element(container) } else { declared };
                name.map(|it| this.take(it)).into_iter().for_each(|name| this.locals.declare(name, value));
                this.children(node)
            }),
            shape => {
                // A callee leaves its hint for the arguments, which stand beside it.
                let is_callee = how == How::CALLS && matches!(shape, Shape::Member { .. });
                let called_at = match shape {
                    Shape::Call { callee: name } | Shape::Method { name, .. } | Shape::New { of: name } => {
                        Some(name.bytes().end.saturating_sub(1))
                    }
                    _ => None,
                };
                let value = self.expression(shape, how);
                if let Some(at) = called_at {
                    self.note_call(node, value, at);
                }
                self.children(node);
                self.hint = if is_callee { self.hint } else { UNKNOWN };
                value
            }
        };
        self.out.leave();
        value
    }

    fn lambda(&mut self, node: Node<'_>, parameters: &[Node<'_>]) -> ExprId {
        let outer = self.place;
        // A block in the body of a Ruby class may still define its methods.
        if !matches!(outer, Place::Local(_)) && self.grammar.traits.scoping != Scoping::Constants {
            self.place = Place::Local(None);
        }
        self.block(|this| {
            this.locals.declare("it", this.hint);
            for parameter in parameters {
                let name = this.take(*parameter);
                this.locals.declare(name, replace(&mut this.hint, UNKNOWN));
            }
            this.children(node);
        });
        self.place = outer;
        UNKNOWN
    }

    fn expression(&mut self, shape: Shape<'_>, how: How) -> ExprId {
        match shape {
            Shape::Member { of, name } => {
                // It may lie outside this node, and have been walked before.
                let of = of.map_or(self.this(), |it| self.part(it));
                self.member(of, name, how)
            }
            Shape::Call { callee } => {
                let (written, at) = (callee.text(self.source), callee.at());
                let mut callee = self.used(callee, How::CALLS, false);
                // A capital marks a class, and calling that makes an instance.
                let is_value =
                    written.rsplit('.').next().is_some_and(|name| !name.starts_with(char::is_uppercase));
                if let Some(name) = self.grammar.traits.call_method.filter(|_| is_value && callee != UNKNOWN)
                {
                    let method = self.out.use_member(callee, name, How::CALLS.and(How::QUIET), at);
                    callee = self.out.either(callee, method);
                }
                self.out.call(callee)
            }
            Shape::Method { of: Some(of), name } => {
                let of = self.part(of);
                let method = self.member(of, name, How::CALLS);
                self.out.call(method)
            }
            Shape::Method { of: None, name } => {
                let path = dotted(self.take(name));
                let function = self.path(&path, Wants::Any, Some((How::CALLS, name.at())));
                self.out.call(function)
            }
            Shape::Same(inner) => self.part(inner),
            Shape::New { of } => self.typed(of, How::CALLS),
            Shape::Cast { to } => self.typed(to, How::TYPE),
            Shape::Index { of } => {
                let of = self.part(of);
                self.out.element(of)
            }
            Shape::Annotation { name, suffix } => {
                let path = dotted(self.take(name));
                for suffix in [suffix, ""] {
                    self.path(&format!("{path}{suffix}"), Wants::Type, Some((How::DECORATOR, name.at())));
                }
                UNKNOWN
            }
            Shape::Generic { name, bound } => {
                let text = self.take(name);
                self.generics.declare(text, UNKNOWN);
                let bound = bound.map_or(UNKNOWN, |it| self.typed(it, How::TYPE));
                self.generics.declare(text, bound);
                UNKNOWN
            }
            Shape::Mixes(bases) => {
                let bases = Vec::from_iter(bases.into_iter().map(|it| self.typed(it, How::EXTENDS)));
                if let Place::Type(class) = self.place {
                    self.out.def(class).bases.extend(bases);
                }
                UNKNOWN
            }
            _ => UNKNOWN,
        }
    }

    fn member(&mut self, of: ExprId, name: Node<'_>, how: How) -> ExprId {
        let (path, at) = (dotted(self.take(name)), name.at());
        let text = path.trim_start_matches(['$', '@']);
        self.type_arguments(name);
        self.hint = match text {
            _ if EACH.contains(&text) => self.out.element(of),
            _ if WITH_RECEIVER.contains(&text) => self.out.held(of),
            _ => UNKNOWN,
        };
        let mut member = match self.out.facts.expr(of) {
            Expr::Visible(_) => self.qualified(of, text, Wants::Any),
            _ => self.out.member(of, text),
        };
        self.out.refer(member, how, at);
        if self.grammar.has_extension_properties || (self.grammar.has_extension_calls && how == How::CALLS) {
            let extension = self.visible(text, Wants::Extension(member));
            self.out.refer(extension, how.and(How::QUIET), at);
            member = self.out.either(member, extension);
        }
        member
    }

    fn name(&mut self, node: Node<'_>, how: How) -> ExprId {
        let text = node.text(self.source);
        self.type_arguments(node);
        // A variable of PHP that was never assigned is still no symbol.
        let known = self
            .locals
            .get(text)
            .or_else(|| self.generics.get(text))
            .or(text.starts_with('$').then_some(UNKNOWN));
        known.unwrap_or_else(|| self.path(&dotted(text), Wants::Any, Some((how, node.at()))))
    }

    fn type_name(&mut self, node: Node<'_>, how: How) -> ExprId {
        let (path, last) = (dotted(node.text(self.source)), self.type_arguments(node));
        if let Some(generic) = self.generics.get(&path) {
            return generic;
        } else if matches!(path.as_str(), "var" | "dynamic" | "Object" | "Any" | "mixed") {
            return UNKNOWN;
        } else if matches!(path.as_str(), "self" | "static" | "Self") {
            return self.this();
        }
        let named = self.path(&path, Wants::Type, Some((how, node.at())));
        let standard = match last {
            Some(element) if CONTAINERS.iter().any(|it| path.ends_with(it)) => self.out.container(element),
            Some(held) if POINTERS.iter().any(|it| path.ends_with(it)) => held,
            _ => UNKNOWN,
        };
        let own = self.out.instance(named);
        self.out.either(own, standard)
    }

    /// Notes the uses in a name's type arguments, and gives the last one's value.
    fn type_arguments(&mut self, name: Node<'_>) -> Option<ExprId> {
        let (mut last, mut pending) = (None, Vec::from_iter((name.named_child_count() > 0).then_some(name)));
        while let Some(node) = pending.pop() {
            for part in node.parts() {
                if part.kind().contains("argument") {
                    last = part
                        .parts()
                        .into_iter()
                        .map(|it| self.walk(it, How::TYPE, true))
                        .reduce(|_, next| next)
                        .or(last);
                } else {
                    pending.push(part);
                }
            }
        }
        last
    }

    /// What a dotted path means here. With `used`, that is a use of it, and of each type on the way.
    pub(super) fn path(&mut self, path: &str, wants: Wants, used: Option<(How, u32)>) -> ExprId {
        let is_absolute = path.starts_with('.');
        // In PHP and Ruby those are namespaces, even where a class has the same name.
        let passes_types = !matches!(self.grammar.traits.scoping, Scoping::Constants | Scoping::FlatWithRoot);
        let outer =
            is_absolute.then(|| (std::mem::take(&mut self.namespace), replace(&mut self.scopes, UNKNOWN)));
        let (mut names, mut value) =
            (path.split('.').filter(|name| !name.is_empty()).take(MAX_PATH).peekable(), None);
        while let Some(name) = names.next() {
            let wants = if names.peek().is_none() || wants == Wants::Import { wants } else { Wants::Type };
            let next = match value {
                Some(of) => self.qualified(of, name, wants),
                None => self.visible(name, if is_absolute { Wants::Import } else { wants }),
            };
            match used {
                Some((how, at)) if names.peek().is_none() => _ = self.out.refer(next, how, at),
                Some((how, at)) if name.starts_with(char::is_uppercase) && passes_types => {
                    self.out.refer(
                        next,
                        if how == How::IMPORTS { how } else { How::TYPE.and(How::QUIET) },
                        at,
                    );
                }
                _ => {}
            }
            value = Some(next);
        }
        outer.into_iter().for_each(|outer| (self.namespace, self.scopes) = outer);
        value.unwrap_or(UNKNOWN)
    }

    fn qualified(&mut self, of: ExprId, name: &str, wants: Wants) -> ExprId {
        let Expr::Visible(qualifier) = self.out.facts.expr(of) else { return UNKNOWN };
        let visible = Visible {
            qualifier: Some(of),
            scopes: UNKNOWN,
            within: qualifier.within,
            name: self.out.name(name),
            wants,
        };
        self.out.expr(Expr::Visible(Box::new(visible)))
    }

    fn visible(&mut self, name: &str, wants: Wants) -> ExprId {
        let scopes = if self.grammar.has_implicit_this { self.scopes } else { UNKNOWN };
        let visible = Visible {
            qualifier: None,
            scopes,
            within: self.out.name(&self.namespace),
            name: self.out.name(name),
            wants,
        };
        self.out.expr(Expr::Visible(Box::new(visible)))
    }
}

const MAX_PATH: usize = 30;
