//! The uses in statements and expressions, and what an expression gives.

use tree_sitter::Node;

use super::Reader;
use super::declarations::without_pointer;
use crate::facts::{ExprId, FOREIGN, How, TOP, UNKNOWN};
use crate::lang::syntax::NodeExt;

impl Reader<'_> {
    pub(super) fn value(&mut self, node: Node<'_>) -> ExprId {
        self.used(node, How::VALUE)
    }

    pub(super) fn values(&mut self, list: Option<Node<'_>>) -> Vec<ExprId> {
        let items = list.map(|it| if it.kind() == "expression_list" { it.parts() } else { vec![it] });
        items.unwrap_or_default().into_iter().map(|it| self.value(it)).collect()
    }

    fn field(&mut self, node: Node<'_>, name: &str) -> ExprId {
        node.field(name).map_or(UNKNOWN, |it| self.value(it))
    }

    /// Walks the children, and gives the last one's value.
    fn children(&mut self, node: Node<'_>) -> ExprId {
        node.parts().into_iter().fold(UNKNOWN, |_, child| self.value(child))
    }

    fn used(&mut self, node: Node<'_>, how: How) -> ExprId {
        if !self.out.enter() {
            return UNKNOWN;
        }
        let text = node.text(self.source);
        let value = match node.kind() {
            "identifier" if text == "_" || self.types.get(text).is_some() => UNKNOWN,
            "identifier" => {
                let named = self.locals.get(text).unwrap_or_else(|| self.out.lookup(TOP, text));
                self.out.refer(named, how, node.at())
            }
            "selector_expression" => {
                let of = self.field(node, "operand");
                node.field("field")
                    .map_or(UNKNOWN, |it| self.out.use_member(of, it.text(self.source), how, it.at()))
            }
            "call_expression" => self.call(node),
            "composite_literal" => {
                let value = node.field("type").map_or(UNKNOWN, |it| self.typed(it));
                node.field("body").into_iter().for_each(|body| self.literal(body, value, node.field("type")));
                value
            }
            "return_statement" => {
                let values = self.values(node.parts().first().copied());
                if values.len() == self.results.len() {
                    for (value, result) in values.into_iter().zip(self.results.clone()) {
                        self.note_claim(value, node, |_| result);
                    }
                }
                UNKNOWN
            }
            "assignment_statement" => {
                let [targets, values] = ["left", "right"].map(|side| self.values(node.field(side)));
                if let ([target], [value]) = (&targets[..], &values[..]) {
                    self.note_claim(*value, node, |_| *target);
                }
                UNKNOWN
            }
            "func_literal" => self.function(node),
            "unary_expression" if text.starts_with("<-") => {
                let channel = self.children(node);
                self.out.element(channel)
            }
            "unary_expression" | "parenthesized_expression" => self.children(node),
            "slice_expression" => node
                .parts()
                .into_iter()
                .map(|it| self.value(it))
                .collect::<Vec<_>>()
                .first()
                .copied()
                .unwrap_or(UNKNOWN),
            "index_expression" => {
                let of = node.field("operand").map_or(UNKNOWN, |it| self.used(it, how));
                self.field(node, "index");
                // Called, it may be a generic function with its type argument.
                if how == How::CALLS { self.out.held(of) } else { self.out.element(of) }
            }
            "type_assertion_expression" | "type_conversion_expression" => {
                self.field(node, "operand");
                node.field("type").map_or(UNKNOWN, |it| self.typed(it))
            }
            "short_var_declaration" | "receive_statement" | "range_clause" => self.short_declaration(node),
            "var_spec" | "const_spec" => {
                let names = node.fields("name");
                let values = self.initial_values(node, names.len());
                self.declare(&names, &values)
            }
            "type_spec" | "type_alias" => {
                self.type_declaration(node, false);
                UNKNOWN
            }
            "type_switch_statement" => self.block(|this| this.type_switch(node)),
            "block"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "default_case"
            | "communication_case" => self.block(|this| this.children(node)),
            kind if kind.ends_with("_literal") => FOREIGN,
            kind if kind.ends_with("_type") || matches!(kind, "type_identifier" | "type_arguments") => {
                self.typed(node)
            }
            _ => {
                self.children(node);
                UNKNOWN
            }
        };
        self.out.leave();
        value
    }

    fn declare(&mut self, names: &[Node<'_>], values: &[ExprId]) -> ExprId {
        for (at, name) in names.iter().enumerate() {
            self.locals.declare(name.text(self.source), values.get(at).copied().unwrap_or(UNKNOWN));
        }
        UNKNOWN
    }

    fn short_declaration(&mut self, node: Node<'_>) -> ExprId {
        let values = self.values(node.field("right"));
        let Some(left) = node.field("left") else { return UNKNOWN };
        if left.next_sibling().is_some_and(|it| it.kind() == "=") {
            return self.children(left);
        }
        let names = left.parts();
        let values = match values[..] {
            [container] if node.kind() == "range_clause" => {
                let element = self.out.element(container);
                // One name is a channel's element, or else a key, which seldom has methods.
                if names.len() == 1 { vec![element] } else { vec![UNKNOWN, element] }
            }
            _ => self.spread(values, names.len()),
        };
        self.declare(&names, &values)
    }

    fn type_switch(&mut self, node: Node<'_>) -> ExprId {
        self.field(node, "initializer");
        let subject = self.field(node, "value");
        let (subject, alias) =
            (self.out.held(subject), node.field("alias").map(NodeExt::parts).unwrap_or_default());
        for case in node.parts().into_iter().filter(|it| it.kind().ends_with("_case")) {
            self.block(|this| {
                let types = case.fields("type");
                let values: Vec<_> = types.iter().map(|it| this.typed(*it)).collect();
                this.declare(
                    &alias,
                    if values.len() == 1 { &values } else { std::slice::from_ref(&subject) },
                );
                case.parts().into_iter().skip(types.len()).for_each(|statement| _ = this.value(statement));
            });
        }
        UNKNOWN
    }

    fn call(&mut self, node: Node<'_>) -> ExprId {
        let (Some(function), Some(arguments)) = (node.field("function"), node.field("arguments")) else {
            return UNKNOWN;
        };
        let (name, arguments) = (function.text(self.source), arguments.parts());
        let callee = self.used(function, How::CALLS);
        self.note_call(callee, function, &arguments);
        self.field(node, "type_arguments");
        let mut first = UNKNOWN;
        for (position, argument) in arguments.into_iter().enumerate() {
            let is_type = position == 0 && matches!(name, "new" | "make");
            let value = if is_type { self.typed(argument) } else { self.value(argument) };
            self.note_claim(value, argument, |out| out.parameter(callee, position));
            if position == 0 {
                first = value;
            }
        }
        if matches!(name, "new" | "make" | "append") { self.out.held(first) } else { self.out.call(callee) }
    }

    /// `written` is the literal's type as the source spells it, which tells a map's keys from fields.
    fn literal(&mut self, body: Node<'_>, value: ExprId, written: Option<Node<'_>>) {
        if !self.out.enter() {
            return;
        }
        let inner = written.and_then(|it| it.field("element").or(it.field("value"))).map(without_pointer);
        let element = self.out.element(value);
        for item in body.parts() {
            let parts = if item.kind() == "keyed_element" { item.parts() } else { vec![item] };
            let mut expected = element;
            for (at, part) in
                parts.iter().enumerate().filter_map(|(at, it)| Some((at, it.parts().into_iter().next()?)))
            {
                match part.kind() {
                    "literal_value" => self.literal(part, element, inner),
                    "identifier" if at + 1 < parts.len() && inner.is_none() => {
                        expected = self.out.use_member(value, part.text(self.source), How::VALUE, part.at());
                    }
                    _ if at + 1 < parts.len() => _ = self.value(part),
                    _ => {
                        let given = self.value(part);
                        self.note_claim(given, part, |_| expected);
                    }
                }
            }
        }
        self.out.leave();
    }
}
