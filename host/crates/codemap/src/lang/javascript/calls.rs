//! Calls, with what the standard library and React's hooks are known to give.

use oxc_ast::ast::{self, Expression as Js};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::Reader;
use super::types::NARROWS;
use crate::facts::{Expr, ExprId, How, ImportMode, UNKNOWN};

/// Methods of arrays, sets and maps whose callback gets each element.
const EACH: [&str; 11] = [
    "forEach",
    "map",
    "flatMap",
    "filter",
    "find",
    "findIndex",
    "findLast",
    "some",
    "every",
    "sort",
    "toSorted",
];

fn is_cast_to_any(value: &Js<'_>) -> bool {
    matches!(value.without_parentheses(), Js::TSAsExpression(cast) if matches!(cast.type_annotation, ast::TSType::TSAnyKeyword(_)))
}

/// As in `typeof a.b === "function"` and `"b" in a`.
pub(super) fn tests_for_a_member(test: &Js<'_>) -> bool {
    match test.without_parentheses() {
        Js::LogicalExpression(both) => is_test_of_member(&both.left) || is_test_of_member(&both.right),
        single => is_test_of_member(single),
    }
}

fn is_test_of_member(test: &Js<'_>) -> bool {
    let Js::BinaryExpression(test) = test else { return false };
    let asks_for_function = matches!(&test.left, Js::UnaryExpression(asked) if asked.operator.is_typeof() && asked.argument.is_member_expression())
        && test.right.is_specific_string_literal("function");
    asks_for_function || (test.operator.is_in() && test.left.is_string_literal())
}

impl Reader<'_> {
    /// Whoever is given a module, or looks a computed name up in it, may use any of its exports.
    pub(super) fn note_used_whole(&mut self, value: ExprId) {
        let facts = &mut self.out.facts;
        if let Expr::Import(import) = *facts.expr(value) {
            facts.contracts.imports_used_whole.push(import);
        }
    }

    pub(super) fn call(&mut self, call: &ast::CallExpression<'_>, how: How) -> ExprId {
        if let Some(source) = self.require_call(call) {
            return self.required(source, ImportMode::Eager);
        } else if let Some(module) = self.export_assigned(call) {
            return module;
        }
        self.note_loading(&call.callee, &call.arguments, call.span.start);
        let named: Vec<_> =
            call.type_arguments.iter().flat_map(|it| &it.params).map(|it| self.typed(it)).collect();
        let Some(method) = call.callee.as_member_expression() else {
            let mut callee = self.used(&call.callee, how);
            if let Js::Super(it) = &call.callee {
                callee = self.out.use_member(callee, "constructor", how, it.span.start);
            }
            self.note_call(callee, &call.callee, &call.arguments);
            let (first, called) = (self.arguments(callee, &call.arguments, UNKNOWN), self.out.call(callee));
            self.guard(call, called);
            let hooked = self.hook(call.callee_name().unwrap_or_default(), named.first().copied(), first);
            let reactive = self.reactive(call, named.first().copied(), first);
            return self.out.any(vec![called, hooked, reactive]);
        };
        if call.optional || is_cast_to_any(method.object()) {
            self.out.guard(method.span().end.saturating_sub(1)..method.span().end);
        }
        let name = method.static_property_name().unwrap_or_default();
        let is_indirect = matches!(name, "call" | "apply");
        let of = self.used(method.object(), if is_indirect { how } else { How::VALUE });
        let callee = self.member_of(of, method, how);
        self.note_call(callee, &call.callee, &call.arguments);
        // A promise stands for the value that it gives.
        let given = match name {
            "then" => self.out.held(of),
            _ if EACH.contains(&name) => self.out.element(of),
            _ => UNKNOWN,
        };
        let first = self.arguments(callee, &call.arguments, given);
        let (called, mapped) =
            (self.out.call(callee), if given == UNKNOWN { UNKNOWN } else { self.out.call(first) });
        let standard = match (method.object().get_identifier_reference().map(|it| &*it.name), name) {
            (Some("Object"), "values") => {
                let each = self.out.element(first);
                self.out.container(each)
            }
            (Some("Object"), "freeze" | "assign" | "create")
            | (Some("Array"), "from")
            | (Some("Promise"), "resolve" | "all") => first,
            (_, "map") => self.out.container(mapped),
            (_, "then" | "flatMap") => mapped,
            (_, "bind" | "catch" | "finally") => self.out.held(of),
            (_, "required" | "raw") => self.reactive(call, named.first().copied(), first),
            _ if is_indirect => self.out.call(of),
            _ => self.hook(name, named.first().copied(), first),
        };
        self.guard(call, called);
        self.out.either(called, standard)
    }

    /// Returns the first one's value. A callback there is also called with `given`.
    pub(super) fn arguments(
        &mut self,
        callee: ExprId,
        arguments: &[ast::Argument<'_>],
        given: ExprId,
    ) -> ExprId {
        let mut first = UNKNOWN;
        for (position, argument) in arguments.iter().enumerate() {
            let Some(value) = argument.as_expression() else {
                self.visit_argument(argument);
                continue;
            };
            let is_typed_by_place = value.is_function()
                || matches!(
                    value,
                    Js::ObjectExpression(_) | Js::ArrayExpression(_) | Js::ConditionalExpression(_)
                );
            let mut expected = if is_typed_by_place { self.out.parameter(callee, position) } else { UNKNOWN };
            if position == 0 && given != UNKNOWN {
                let callback = self.out.function(vec![given], UNKNOWN);
                expected = self.out.either(expected, callback);
            }
            let value = self.value(value, expected);
            self.note_used_whole(value);
            first = if position == 0 { value } else { first };
        }
        self.out.held(first)
    }

    /// `named` is its first type argument, and `first` its first argument.
    fn hook(&mut self, name: &str, named: Option<ExprId>, first: ExprId) -> ExprId {
        let held = named.unwrap_or(first);
        let mut holder = |field| {
            let field = (self.out.name(field), held);
            self.out.expr(Expr::Record([field].into()))
        };
        match name {
            "useState" => holder("0"),
            "useRef" => holder("current"),
            "createContext" => self.out.container(held),
            "useContext" => self.out.element(first),
            "useMemo" => named.unwrap_or_else(|| self.out.call(first)),
            "useCallback" | "memo" | "forwardRef" => first,
            _ => UNKNOWN,
        }
    }

    /// If the call is to a type guard, its argument may be of that type from here on.
    fn guard(&mut self, call: &ast::CallExpression<'_>, called: ExprId) {
        // Asking of every call would make each variable's value a long chain.
        let may_guard = call
            .callee_name()
            .is_some_and(|name| ["is", "has", "assert"].iter().any(|it| name.starts_with(it)));
        if let Some(guarded) =
            call.arguments.first().and_then(ast::Argument::as_expression).filter(|_| may_guard)
        {
            let narrowed = self.out.member(called, NARROWS);
            self.narrow(guarded, narrowed);
        }
    }

    pub(super) fn narrow(&mut self, variable: &Js<'_>, to: ExprId) {
        let local = variable.get_identifier_reference().and_then(|name| self.symbol_of(name));
        if let Some(known) =
            local.filter(|it| !self.defs.contains_key(it)).and_then(|symbol| self.names.get_mut(&symbol))
        {
            *known = self.out.either(*known, to);
        }
    }
}
