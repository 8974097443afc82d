//! The uses in expressions and patterns, and what an expression gives.

use tree_sitter::Node;

use super::items::Place;
use super::paths::POINTERS;
use super::{Reader, field_key};
use crate::facts::{ExprId, FOREIGN, How, UNKNOWN};
use crate::lang::syntax::NodeExt;

/// Standard methods whose closure gets what the receiver holds.
const EACH: [&str; 15] = [
    "map",
    "and_then",
    "filter",
    "filter_map",
    "flat_map",
    "for_each",
    "try_for_each",
    "find",
    "find_map",
    "any",
    "all",
    "retain",
    "is_some_and",
    "position",
    "sort_by_key",
];

impl Reader<'_> {
    pub(super) fn value(&mut self, node: Node<'_>) -> ExprId {
        self.used(node, How::VALUE)
    }

    fn field(&mut self, node: Node<'_>, name: &str) -> ExprId {
        let value = node.field(name).map_or(UNKNOWN, |it| self.value(it));
        self.out.held(value)
    }

    /// Walks the children, and gives the last one's value.
    fn children(&mut self, node: Node<'_>) -> ExprId {
        let last = node.parts().into_iter().fold(UNKNOWN, |_, child| self.value(child));
        self.out.held(last)
    }

    fn used(&mut self, node: Node<'_>, how: How) -> ExprId {
        if !self.out.enter() {
            return UNKNOWN;
        }
        let value = match node.kind() {
            "self" => self.own_value,
            "identifier" if let Some(local) = self.variables.get(node.text(self.source)) => local,
            "identifier" | "scoped_identifier" => self.path(node, how),
            "field_expression" => {
                let of = self.field(node, "value");
                node.field("field").map_or(UNKNOWN, |it| {
                    self.out.use_member(of, &field_key(it.text(self.source)), how, it.at())
                })
            }
            "call_expression" => self.call(node),
            "struct_expression" => self.structure(node),
            "macro_invocation" => self.expression_macro(node),
            "closure_expression" => self.closure(node, UNKNOWN),
            "generic_function" => {
                node.field("type_arguments").map(|it| self.typed(it));
                node.field("function").map_or(UNKNOWN, |it| self.used(it, how))
            }
            "type_cast_expression" => {
                self.field(node, "value");
                node.field("type").map_or(UNKNOWN, |it| self.typed(it))
            }
            "try_expression" | "index_expression" => {
                let values: Vec<_> = node.parts().into_iter().map(|it| self.value(it)).collect();
                self.out.element(values.first().copied().unwrap_or(UNKNOWN))
            }
            "tuple_expression" => {
                let values: Vec<_> = node.parts().into_iter().map(|it| self.value(it)).collect();
                let values = values.into_iter().map(|it| self.out.held(it)).collect();
                self.tuple(values)
            }
            "let_declaration" | "let_condition" => {
                let declared = node.field("type").map_or(UNKNOWN, |it| self.typed(it));
                let found = self.field(node, "value");
                self.field(node, "alternative");
                let value = self.out.either(declared, found);
                node.field("pattern").into_iter().for_each(|pattern| self.pattern(pattern, value));
                UNKNOWN
            }
            "if_expression" => {
                let then =
                    self.block(|this| [this.field(node, "condition"), this.field(node, "consequence")][1]);
                let otherwise = self.field(node, "alternative");
                self.out.either(then, otherwise)
            }
            "for_expression" => {
                let container = self.field(node, "value");
                let element = self.out.element(container);
                self.arm(node, element, "body")
            }
            "match_expression" => {
                let subject = self.field(node, "value");
                let arms = node.field("body").map(NodeExt::parts).unwrap_or_default();
                let values = arms.into_iter().map(|arm| self.arm(arm, subject, "value")).collect();
                self.out.any(values)
            }
            "block" => self.block(|this| this.statements(node)),
            "while_expression" => self.block(|this| this.children(node)),
            "reference_expression"
            | "unary_expression"
            | "parenthesized_expression"
            | "await_expression"
            | "unsafe_block"
            | "async_block"
            | "else_clause"
            | "expression_statement" => self.children(node),
            "attribute_item" | "inner_attribute_item" | "label" | "visibility_modifier" => UNKNOWN,
            kind if kind.ends_with("_literal") => FOREIGN,
            kind if kind.ends_with("_type") || kind.ends_with("type_identifier") => self.typed(node),
            _ => {
                self.children(node);
                UNKNOWN
            }
        };
        self.out.leave();
        value
    }

    /// A block's items are in scope all through it, so they come first.
    pub(super) fn statements(&mut self, block: Node<'_>) -> ExprId {
        let is_item = |it: &Node<'_>| {
            matches!(it.kind(), "use_declaration" | "macro_definition")
                || (it.kind().ends_with("_item") && !it.kind().contains("attribute"))
        };
        let (items, statements): (Vec<_>, Vec<_>) = block.parts().into_iter().partition(is_item);
        items
            .iter()
            .filter_map(|item| item.field("name"))
            .for_each(|name| self.items.declare(name.text(self.source), UNKNOWN));
        items.into_iter().for_each(|item| self.item(item, &[], &mut Place::Local));
        let last = statements.into_iter().fold(UNKNOWN, |_, statement| self.value(statement));
        self.out.held(last)
    }

    fn arm(&mut self, node: Node<'_>, subject: ExprId, body: &str) -> ExprId {
        self.block(|this| {
            node.field("pattern").into_iter().for_each(|pattern| this.pattern(pattern, subject));
            this.field(node, body)
        })
    }

    fn closure(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        self.block(|this| {
            for (position, parameter) in
                node.field("parameters").map(NodeExt::parts).unwrap_or_default().into_iter().enumerate()
            {
                match (parameter.kind(), parameter.field("pattern"), parameter.field("type")) {
                    ("parameter", Some(pattern), Some(declared)) => {
                        let value = this.typed(declared);
                        this.pattern(pattern, value);
                    }
                    _ => {
                        let value = this.out.parameter(expected, position);
                        this.pattern(parameter, value);
                    }
                }
            }
            node.field("return_type").map(|it| this.typed(it));
            let returns = this.field(node, "body");
            this.out.function(Vec::new(), returns)
        })
    }

    fn call(&mut self, node: Node<'_>) -> ExprId {
        let Some(mut function) = node.field("function") else { return UNKNOWN };
        if let (Some(arguments), Some(named)) = (function.field("type_arguments"), function.field("function"))
        {
            self.typed(arguments);
            function = named;
        }
        let (receiver, callee, name) = match function.field("field") {
            Some(name) => {
                let (of, text) = (self.field(function, "value"), name.text(self.source));
                (of, self.out.use_member(of, text, How::CALLS, name.at()), text)
            }
            None => (
                UNKNOWN,
                self.used(function, How::CALLS),
                function.field("name").unwrap_or(function).text(self.source),
            ),
        };
        let (mut first, arguments) = (None, node.field("arguments").map(NodeExt::parts).unwrap_or_default());
        self.note_call(callee, function, &arguments);
        for (position, argument) in arguments.into_iter().enumerate() {
            let value = if argument.kind() == "closure_expression" {
                let element = if EACH.contains(&name) { self.out.element(receiver) } else { UNKNOWN };
                let expected =
                    vec![self.out.parameter(callee, position), self.out.function(vec![element], UNKNOWN)];
                let expected = self.out.any(expected);
                self.closure(argument, expected)
            } else {
                self.value(argument)
            };
            first.get_or_insert(self.out.held(value));
        }
        let (first, owner) =
            (first.unwrap_or(UNKNOWN), function.field("path").map_or("", |it| it.text(self.source)));
        let standard = match name {
            "Some" | "Ok" => self.out.container(first),
            "new" | "pin" | "clone" | "new_unchecked" if POINTERS.contains(&owner) => first,
            "new" if matches!(owner, "Mutex" | "RwLock" | "RefCell") => self.out.container(first),
            "clone" | "to_owned" | "as_ref" | "as_ptr" | "as_mut" | "get_mut" | "get_ref"
            | "get_unchecked_mut" | "project" => receiver,
            "and_then" | "filter_map" | "flat_map" => self.out.call(first),
            "map" => {
                let mapped = self.out.call(first);
                self.out.container(mapped)
            }
            // Mostly derived, and so without a definition to look at.
            "default" | "from" if let Some(path) = function.field("path") => self.typed(path),
            _ => UNKNOWN,
        };
        let called = self.out.call(callee);
        self.out.either(called, standard)
    }

    /// A value of the struct or variant that a path names, with its fields.
    fn constructed(&mut self, name: Option<Node<'_>>) -> ExprId {
        let Some(name) = name else { return UNKNOWN };
        let named = self.path(name, How::VALUE);
        let both = vec![self.out.instance(named), self.out.held(named)];
        self.out.any(both)
    }

    fn structure(&mut self, node: Node<'_>) -> ExprId {
        let value = self.constructed(node.field("name"));
        for field in node.field("body").map(NodeExt::parts).unwrap_or_default() {
            let name =
                field.field("field").or(Some(field).filter(|it| it.kind() == "shorthand_field_initializer"));
            name.map(|it| self.out.use_member(value, &field_key(it.text(self.source)), How::VALUE, it.at()));
            self.value(field);
        }
        value
    }

    /// Gives the names in a pattern their parts of `value`.
    pub(super) fn pattern(&mut self, node: Node<'_>, value: ExprId) {
        if !self.out.enter() {
            return;
        }
        let (text, named) = (node.text(self.source), node.field("type"));
        let parts = node.parts().into_iter().filter(|part| Some(*part) != named);
        match node.kind() {
            "identifier" | "shorthand_field_identifier" if !text.starts_with(char::is_uppercase) => {
                self.variables.declare(text, value)
            }
            "identifier" | "scoped_identifier" | "macro_invocation" => _ = self.value(node),
            "tuple_struct_pattern"
                if named.is_some_and(|it| {
                    matches!(it.field("name").unwrap_or(it).text(self.source), "Some" | "Ok" | "Ready")
                }) =>
            {
                self.constructed(named);
                let element = self.out.element(value);
                parts.for_each(|part| self.pattern(part, element));
            }
            "tuple_struct_pattern" | "tuple_pattern" | "struct_pattern" => {
                let of = if named.is_some() { self.constructed(named) } else { value };
                // A `_` is no named node, and still takes a position.
                let mut position = 0;
                for part in node.children(&mut node.walk()).filter(|part| Some(*part) != named) {
                    position += usize::from(part.kind() == ",");
                    let member = match part.field("name").filter(|_| part.kind() == "field_pattern") {
                        _ if !part.is_named() => continue,
                        Some(name) => {
                            self.out.use_member(of, &field_key(name.text(self.source)), How::VALUE, name.at())
                        }
                        None => self.out.member(of, &field_key(&position.to_string())),
                    };
                    let member = self.out.held(member);
                    self.pattern(part, member);
                }
            }
            "match_pattern" => {
                let guard = node.field("condition");
                parts.filter(|part| Some(*part) != guard).for_each(|part| self.pattern(part, value));
                guard.map(|guard| self.value(guard));
            }
            _ => parts.for_each(|part| self.pattern(part, value)),
        }
        self.out.leave();
    }
}
