//! The uses in an expression, and what it gives.

use std::borrow::Cow;

use oxc_ast::ast::{self, ChainElement, Expression as Js, MemberExpression};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::{NO_THIS, Reader, key_name};
use crate::facts::{Expr, ExprId, FOREIGN, How, ImportMode, TOP, UNKNOWN};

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
                self.note_loading(&new.callee, &new.arguments, new.span.start);
                self.note_call(class, &new.callee, &new.arguments);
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
            Js::ImportExpression(import) if let Js::TemplateLiteral(source) = &import.source => {
                self.note_computed_import(source);
                self.visit_template_literal(source);
                UNKNOWN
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
                self.narrow(&it.left, narrowed);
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

    pub(super) fn member_of(&mut self, of: ExprId, member: &MemberExpression<'_>, how: How) -> ExprId {
        match member {
            MemberExpression::StaticMemberExpression(it) if it.property.name == "prototype" => {
                self.out.instance(of)
            }
            MemberExpression::StaticMemberExpression(global)
                if ["window", "globalThis"].iter().any(|name| self.is_global(&global.object, name)) =>
            {
                let meaning = self.out.lookup(TOP, &format!("{}!", global.property.name));
                self.out.refer(meaning, how, global.property.span.start)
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
                self.note_used_whole(of);
                self.out.element(of)
            }
        }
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

    pub(super) fn given_member(&mut self, expected: ExprId, name: &str, at: u32) -> ExprId {
        if expected == UNKNOWN {
            return UNKNOWN;
        }
        let both = vec![self.out.use_member(expected, name, How::GIVES, at), self.out.element(expected)];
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
}
