//! Functions: their parameters, and what they return.

use oxc_ast::ast::{self, Expression};
use oxc_ast_visit::Visit;

use super::{Reader, Returns, This};
use crate::facts::{ExprId, How, ImportMode, Kind, UNKNOWN};

/// What functions, methods and function types share.
pub(super) struct Signature<'e, 'a> {
    pub type_parameters: Option<&'e ast::TSTypeParameterDeclaration<'a>>,
    pub parameters: &'e ast::FormalParameters<'a>,
    pub returns: Option<&'e ast::TSTypeAnnotation<'a>>,
}

impl Reader<'_> {
    /// `expected` is the function type that the place asks for, which types bare parameters.
    pub(super) fn function(&mut self, function: &ast::Function<'_>, expected: ExprId) -> ExprId {
        let declared = function
            .this_param
            .as_ref()
            .and_then(|it| it.type_annotation.as_ref())
            .map(|it| self.typed(&it.type_annotation));
        let this = declared.map_or(self.this, |value| This { value, ..super::NO_THIS });
        let (type_parameters, returns) =
            (function.type_parameters.as_deref(), function.return_type.as_deref());
        self.with_this(this, |this| {
            this.callable(
                Signature { type_parameters, parameters: &function.params, returns },
                expected,
                |this, _| {
                    function.body.iter().for_each(|body| this.visit_statements(&body.statements));
                    UNKNOWN
                },
            )
        })
    }

    pub(super) fn arrow(&mut self, arrow: &ast::ArrowFunctionExpression<'_>, expected: ExprId) -> ExprId {
        let (type_parameters, returns) = (arrow.type_parameters.as_deref(), arrow.return_type.as_deref());
        self.callable(
            Signature { type_parameters, parameters: &arrow.params, returns },
            expected,
            |this, returns| match &arrow.body {
                ast::ArrowFunctionBody::FunctionBody(body) => {
                    this.visit_statements(&body.statements);
                    UNKNOWN
                }
                // Routers and `lazy` take the default export of `() => import(…)`.
                ast::ArrowFunctionBody::ImportExpression(import)
                    if let Expression::StringLiteral(source) = &import.source =>
                {
                    let module = this.module(source, ImportMode::Lazy);
                    this.out.use_member(module, "default", How::VALUE, source.span.start);
                    module
                }
                body => body.as_expression().map_or(UNKNOWN, |value| this.held(value, returns)),
            },
        )
    }

    /// A value that, if it is a `function`, has this `this`.
    pub(super) fn method_value(&mut self, value: &Expression<'_>, this: This, expected: ExprId) -> ExprId {
        match value {
            Expression::FunctionExpression(function) => {
                self.with_this(this, |reader| reader.function(function, expected))
            }
            _ => self.held(value, expected),
        }
    }

    pub(super) fn callable(
        &mut self,
        signature: Signature<'_, '_>,
        expected: ExprId,
        body: impl FnOnce(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        self.type_parameters(signature.type_parameters, false);
        let mut parameters = Vec::new();
        for (position, parameter) in signature.parameters.items.iter().enumerate() {
            self.visit_decorators(&parameter.decorators);
            let declared = parameter.type_annotation.as_ref().map(|it| self.typed(&it.type_annotation));
            let value = declared.unwrap_or_else(|| self.out.parameter(expected, position));
            let default = parameter.initializer.as_ref().map_or(UNKNOWN, |it| self.fallback(it, value));
            let value = declared.unwrap_or_else(|| self.out.either(value, default));
            self.pattern(&parameter.pattern, value);
            parameters.push(declared.unwrap_or(UNKNOWN));
            if let (Some(class), Some(name), true) =
                (self.this.class, parameter.pattern.get_binding_identifier(), parameter.has_modifier())
            {
                let def = self.out.define_member(class, &name.name, Kind::Property, name.span.start);
                self.out.def(def).is_exported =
                    parameter.accessibility != Some(ast::TSAccessibility::Private);
                self.out.assign(def, value);
            }
        }
        if let Some(rest) = &signature.parameters.rest {
            let declared =
                rest.type_annotation.as_ref().map_or(UNKNOWN, |it| self.typed(&it.type_annotation));
            self.pattern(&rest.rest.argument, declared);
            parameters.push(self.out.element(declared));
        }
        let declared = signature.returns.map(|it| self.typed(&it.type_annotation));
        let expected = declared.unwrap_or_else(|| self.out.call(expected));
        let outer = self.returns.replace(Returns { expected, found: Vec::new() });
        let last = body(self, expected);
        let found =
            std::mem::replace(&mut self.returns, outer).map(|returns| returns.found).unwrap_or_default();
        let returns = declared.unwrap_or_else(|| self.out.any([found, vec![last]].concat()));
        self.out.function(parameters, returns)
    }
}
