//! The uses in an expression, and what it gives.

use std::borrow::Cow;

use oxc_ast::ast::{self, ChainElement, Expression as Js, MemberExpression};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::{NO_THIS, Reader, key_name};
use crate::facts::{Expr, ExprId, FOREIGN, How, ImportMode, TOP, UNKNOWN};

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

impl Reader<'_> {
    /// `expected` is a value of the type that the place asks for.
    pub(super) fn value(&mut self, expression: &Js<'_>, expected: ExprId) -> ExprId {
        self.evaluate(expression, expected, How::VALUE)
    }

    pub(super) fn used(&mut self, expression: &Js<'_>, how: How) -> ExprId {
        self.evaluate(expression, UNKNOWN, how)
    }

    /// The value as a variable would hold it.
    pub(super) fn held(&mut self, expression: &Js<'_>, expected: ExprId) -> ExprId {
        let value = self.value(expression, expected);
        self.out.held(value)
    }

    /// As `held`, for one of several values. A literal there says nothing of the others.
    pub(super) fn fallback(&mut self, expression: &Js<'_>, expected: ExprId) -> ExprId {
        Some(self.held(expression, expected)).filter(|value| *value != FOREIGN).unwrap_or(UNKNOWN)
    }

    fn evaluate(&mut self, expression: &Js<'_>, expected: ExprId, how: How) -> ExprId {
        if !self.out.enter() {
            return UNKNOWN;
        }
        let value = match expression {
            _ if self.is_exports(expression) => self.out.expr(Expr::Scope(TOP)),
            Js::Identifier(name) => self.name(name, how),
            _ if let Some(member) = expression.as_member_expression() => self.member(member, how),
            Js::ThisExpression(_) => self.this.value,
            Js::Super(_) => self.this.base,
            Js::CallExpression(call) => self.call(call, How::CALLS),
            Js::NewExpression(new) => {
                let class = self.used(&new.callee, How::CALLS);
                self.arguments(class, &new.arguments, UNKNOWN);
                let name = new.callee.get_identifier_reference().map_or("", |it| &it.name);
                self.generic(class, name, new.type_arguments.as_deref())
            }
            Js::ChainExpression(chain) => match &chain.expression {
                ChainElement::CallExpression(call) => self.call(call, How::CALLS),
                ChainElement::TSNonNullExpression(it) => self.used(&it.expression, how),
                other => other.as_member_expression().map_or(UNKNOWN, |member| self.member(member, how)),
            },
            Js::TaggedTemplateExpression(it) => {
                let tag = self.used(&it.tag, How::CALLS);
                it.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
                self.visit_template_literal(&it.quasi);
                self.out.call(tag)
            }
            Js::ImportExpression(import) if let Js::StringLiteral(source) = &import.source => {
                self.module(source, ImportMode::Lazy)
            }
            Js::ArrowFunctionExpression(arrow) => self.arrow(arrow, expected),
            Js::FunctionExpression(function) => {
                self.with_this(NO_THIS, |this| this.function(function, expected))
            }
            Js::ClassExpression(class) => self.class(class, None),
            Js::AssignmentExpression(assignment) => self.assignment(assignment),
            Js::ObjectExpression(object) => self.object(object, expected),
            Js::ArrayExpression(array) => self.array(array, expected),
            Js::ParenthesizedExpression(it) => self.evaluate(&it.expression, expected, how),
            Js::TSNonNullExpression(it) => self.evaluate(&it.expression, expected, how),
            Js::AwaitExpression(it) => self.value(&it.argument, expected),
            Js::TSAsExpression(it) => self.cast(&it.expression, &it.type_annotation, how),
            Js::TSTypeAssertion(it) => self.cast(&it.expression, &it.type_annotation, how),
            Js::TSSatisfiesExpression(it) => {
                let expected = self.typed(&it.type_annotation);
                self.evaluate(&it.expression, expected, how)
            }
            Js::TSInstantiationExpression(it) => {
                self.visit_ts_type_parameter_instantiation(&it.type_arguments);
                self.used(&it.expression, how)
            }
            Js::ConditionalExpression(it) => {
                self.visit_expression(&it.test);
                let branches =
                    vec![self.fallback(&it.consequent, expected), self.fallback(&it.alternate, expected)];
                self.out.any(branches)
            }
            Js::LogicalExpression(it) => {
                let (left, right) = (self.fallback(&it.left, expected), self.fallback(&it.right, expected));
                if it.operator.is_and() { right } else { self.out.either(left, right) }
            }
            Js::SequenceExpression(it) => {
                it.expressions.iter().fold(UNKNOWN, |_, next| self.evaluate(next, expected, how))
            }
            Js::BinaryExpression(it) if it.operator.is_instance_of() => {
                self.visit_expression(&it.left);
                let class = self.value(&it.right, UNKNOWN);
                let narrowed = self.out.instance(class);
                let local = it
                    .left
                    .get_identifier_reference()
                    .and_then(|name| self.symbol_of(name))
                    .filter(|it| !self.defs.contains_key(it));
                if let Some(known) = local.and_then(|symbol| self.names.get_mut(&symbol)) {
                    *known = self.out.either(*known, narrowed);
                }
                FOREIGN
            }
            Js::StringLiteral(_) | Js::NumericLiteral(_) | Js::RegExpLiteral(_) => FOREIGN,
            _ => {
                walk::walk_expression(self, expression);
                if matches!(expression, Js::TemplateLiteral(_) | Js::BinaryExpression(_)) {
                    FOREIGN
                } else {
                    UNKNOWN
                }
            }
        };
        self.out.leave();
        value
    }

    fn cast(&mut self, value: &Js<'_>, to: &ast::TSType<'_>, how: How) -> ExprId {
        let declared = if to.is_const_type_reference() { UNKNOWN } else { self.typed(to) };
        let found = self.evaluate(value, declared, how);
        if declared == UNKNOWN { found } else { declared }
    }

    pub(super) fn member(&mut self, member: &MemberExpression<'_>, how: How) -> ExprId {
        let of = self.value(member.object(), UNKNOWN);
        self.member_of(of, member, how)
    }

    fn member_of(&mut self, of: ExprId, member: &MemberExpression<'_>, how: How) -> ExprId {
        match member {
            MemberExpression::StaticMemberExpression(it) if it.property.name == "prototype" => {
                self.out.instance(of)
            }
            MemberExpression::StaticMemberExpression(it) => {
                self.out.use_member(of, &it.property.name, how, it.property.span.start)
            }
            MemberExpression::PrivateFieldExpression(it) => {
                self.out.use_member(of, &format!("#{}", it.field.name), how, it.field.span.start)
            }
            MemberExpression::ComputedMemberExpression(it) if let Js::StringLiteral(key) = &it.expression => {
                let both =
                    vec![self.out.use_member(of, &key.value, how, key.span.start), self.out.element(of)];
                self.out.any(both)
            }
            MemberExpression::ComputedMemberExpression(it) => {
                self.visit_expression(&it.expression);
                self.out.element(of)
            }
        }
    }

    pub(super) fn call(&mut self, call: &ast::CallExpression<'_>, how: How) -> ExprId {
        if let Some(source) = call.common_js_require() {
            return self.required(source, ImportMode::Eager);
        }
        call.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
        let Some(method) = call.callee.as_member_expression() else {
            let mut callee = self.used(&call.callee, how);
            if let Js::Super(it) = &call.callee {
                callee = self.out.use_member(callee, "constructor", how, it.span.start);
            }
            self.arguments(callee, &call.arguments, UNKNOWN);
            return self.out.call(callee);
        };
        let name = method.static_property_name().unwrap_or_default();
        let is_indirect = matches!(name, "call" | "apply");
        let of = self.used(method.object(), if is_indirect { how } else { How::VALUE });
        let callee = self.member_of(of, method, how);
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
            (Some("Object"), "freeze" | "assign" | "values" | "create")
            | (Some("Array"), "from")
            | (Some("Promise"), "resolve" | "all") => first,
            (_, "map") => self.out.container(mapped),
            (_, "then" | "flatMap") => mapped,
            (_, "bind" | "catch" | "finally") => self.out.held(of),
            _ if is_indirect => self.out.call(of),
            _ => UNKNOWN,
        };
        self.out.either(called, standard)
    }

    /// Returns the first one's value. A callback there is also called with `given`.
    fn arguments(&mut self, callee: ExprId, arguments: &[ast::Argument<'_>], given: ExprId) -> ExprId {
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
            first = if position == 0 { value } else { first };
        }
        self.out.held(first)
    }

    /// The property's name, and what is expected there. Giving it is a use of the expected type's member.
    pub(super) fn property_key<'a>(
        &mut self,
        property: &ast::ObjectProperty<'a>,
        expected: ExprId,
    ) -> (Option<Cow<'a, str>>, ExprId) {
        self.visit_property_key(&property.key);
        let name = key_name(&property.key);
        let member = name
            .as_ref()
            .map_or(UNKNOWN, |name| self.given_member(expected, name, property.key.span().start));
        (name, member)
    }

    fn given_member(&mut self, expected: ExprId, name: &str, at: u32) -> ExprId {
        if expected == UNKNOWN {
            return UNKNOWN;
        }
        let both = vec![self.out.use_member(expected, name, How::IMPLEMENTS, at), self.out.element(expected)];
        self.out.any(both)
    }

    fn object(&mut self, object: &ast::ObjectExpression<'_>, expected: ExprId) -> ExprId {
        let (mut fields, mut parts) = (Vec::new(), Vec::new());
        for property in &object.properties {
            match property {
                ast::ObjectPropertyKind::SpreadProperty(spread) => {
                    parts.push(self.held(&spread.argument, expected))
                }
                ast::ObjectPropertyKind::ObjectProperty(property) => {
                    let (name, expected) = self.property_key(property, expected);
                    let value = self.held(&property.value, expected);
                    fields.extend(
                        name.filter(|_| value != FOREIGN && value != UNKNOWN)
                            .map(|name| (self.out.name(&name), value)),
                    );
                }
            }
        }
        parts.push(self.out.expr(Expr::Record(fields.into())));
        self.out.any(parts)
    }

    fn array(&mut self, array: &ast::ArrayExpression<'_>, expected: ExprId) -> ExprId {
        let expected = self.out.element(expected);
        let elements = array.elements.iter().map(|element| match element {
            ast::ArrayExpressionElement::SpreadElement(spread) => {
                let all = self.value(&spread.argument, UNKNOWN);
                self.out.element(all)
            }
            other => other.as_expression().map_or(UNKNOWN, |it| self.fallback(it, expected)),
        });
        let elements = elements.collect();
        let element = self.out.any(elements);
        self.out.container(element)
    }

    pub(super) fn jsx(&mut self, element: &ast::JSXOpeningElement<'_>) {
        let component = match &element.name {
            ast::JSXElementName::IdentifierReference(name) => self.name(name, How::JSX),
            ast::JSXElementName::MemberExpression(member) => self.jsx_member(member, How::JSX),
            _ => UNKNOWN,
        };
        element.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
        let props = self.out.parameter(component, 0);
        for item in &element.attributes {
            let Some(attribute) = item.as_attribute() else {
                self.visit_jsx_attribute_item(item);
                continue;
            };
            let expected =
                self.given_member(props, &attribute.name.get_identifier().name, attribute.span.start);
            match &attribute.value {
                Some(ast::JSXAttributeValue::ExpressionContainer(it)) => {
                    _ = it.expression.as_expression().map(|it| self.value(it, expected))
                }
                other => other.iter().for_each(|value| self.visit_jsx_attribute_value(value)),
            }
        }
    }

    fn jsx_member(&mut self, member: &ast::JSXMemberExpression<'_>, how: How) -> ExprId {
        let of = match &member.object {
            ast::JSXMemberExpressionObject::IdentifierReference(name) => self.name(name, How::VALUE),
            ast::JSXMemberExpressionObject::MemberExpression(inner) => self.jsx_member(inner, How::VALUE),
            ast::JSXMemberExpressionObject::ThisExpression(_) => self.this.value,
        };
        self.out.use_member(of, &member.property.name, how, member.property.span.start)
    }
}
