//! Statements, and the variables and symbols that they declare.

use oxc_ast::ast::{
    self, BindingPattern, Declaration, ExportDefaultDeclarationKind as Default, Expression, Statement,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use super::calls::tests_for_a_member;
use super::outline::kind_of;
use super::{NO_THIS, Reader, This, key_name};
use crate::facts::{DefId, Expr, ExprId, How, Kind, TOP, UNKNOWN};

impl Reader<'_> {
    pub(super) fn statement(&mut self, statement: &Statement<'_>) {
        match statement {
            // The outline has taken these.
            Statement::ImportDeclaration(_)
            | Statement::ExportNamedDeclaration(_)
            | Statement::ExportFromDeclaration(_)
            | Statement::ExportAllDeclaration(_) => {}
            Statement::ExportDefaultDeclaration(export) => {
                let anonymous = self.out.find(TOP, "default");
                match &export.declaration {
                    Default::FunctionDeclaration(it) => self.function_declaration(it, anonymous),
                    Default::ClassDeclaration(it) => self.class_declaration(it, anonymous),
                    Default::TSInterfaceDeclaration(it) => self.interface(it),
                    other => {
                        _ = other
                            .as_expression()
                            .map(|value| self.export_value("default", value, export.span))
                    }
                }
            }
            Statement::TSExportAssignment(export) => _ = self.export_whole(&export.expression, export.span),
            Statement::ReturnStatement(ast_return) => {
                let expected = self.returns.as_ref().map_or(UNKNOWN, |returns| returns.expected);
                let value = ast_return.argument.as_ref().map_or(UNKNOWN, |value| self.held(value, expected));
                self.returns
                    .iter_mut()
                    .filter(|_| value != UNKNOWN)
                    .for_each(|returns| returns.found.push(value));
            }
            Statement::ForOfStatement(each)
                if let ast::ForStatementLeft::VariableDeclaration(left) = &each.left =>
            {
                let container = self.value(&each.right, UNKNOWN);
                let element = self.out.element(container);
                left.declarations.iter().for_each(|variable| self.pattern(&variable.id, element));
                self.visit_statement(&each.body);
            }
            Statement::IfStatement(branch) if tests_for_a_member(&branch.test) => {
                walk::walk_statement(self, statement);
                self.out.guard(branch.span.start..branch.consequent.span().end);
            }
            Statement::TryStatement(attempt) => {
                // Only a module that is loaded here can fail to be found here.
                let imports = self.out.facts.imports.len();
                walk::walk_statement(self, statement);
                if attempt.handler.is_some() && self.out.facts.imports.len() > imports {
                    self.out.guard(attempt.span.start..attempt.span.end);
                }
            }
            _ => walk::walk_statement(self, statement),
        }
    }

    pub(super) fn declaration(&mut self, declaration: &Declaration<'_>) {
        match declaration {
            Declaration::FunctionDeclaration(function) => self.function_declaration(function, None),
            Declaration::ClassDeclaration(class) => self.class_declaration(class, None),
            Declaration::TSInterfaceDeclaration(interface) => self.interface(interface),
            Declaration::TSTypeAliasDeclaration(alias) => self.type_alias(alias),
            Declaration::TSEnumDeclaration(it) => {
                let def = self.def_of(&it.id);
                self.within(def, it.span, Some(it.body.span), |this| {
                    for member in &it.body.members {
                        let def = def.map(|def| {
                            this.out.define_member(
                                def,
                                &member.id.static_name(),
                                Kind::Constant,
                                member.span.start,
                            )
                        });
                        this.within(def, member.span, None, |this| {
                            member.initializer.iter().for_each(|it| this.visit_expression(it))
                        });
                    }
                });
            }
            Declaration::TSNamespaceDeclaration(it) => {
                self.within(self.def_of(&it.id), it.span, Some(it.body.span()), |this| {
                    walk::walk_declaration(this, declaration)
                });
            }
            Declaration::TSImportEqualsDeclaration(_) => {}
            _ => walk::walk_declaration(self, declaration),
        }
    }

    fn function_declaration(&mut self, function: &ast::Function<'_>, anonymous: Option<DefId>) {
        let def = function.id.as_ref().map_or(anonymous, |name| self.def_of(name));
        let body = function.body.as_ref().map(|body| body.span);
        self.note_function(def, function);
        // Before classes, a function with a capital was a constructor.
        let class = def.filter(|_| {
            !self.is_typescript && function.name().is_some_and(|it| it.starts_with(char::is_uppercase))
        });
        let this = class.map_or(NO_THIS, |class| self.this_of(class));
        let value = self.within(def, function.span, body, |reader| {
            reader.with_this(this, |reader| reader.function(function, UNKNOWN))
        });
        match def {
            Some(def) => self.out.assign(def, value),
            None => self.assign(function.id.as_ref().and_then(|name| name.symbol_id.get()), value),
        }
    }

    fn class_declaration(&mut self, class: &ast::Class<'_>, anonymous: Option<DefId>) {
        let def = class.id.as_ref().map_or(anonymous, |name| self.def_of(name));
        self.within(def, class.span, Some(class.body.span), |this| this.class(class, def));
    }

    pub(super) fn this_of(&mut self, class: DefId) -> This {
        This {
            value: self.out.instance_of_def(class),
            base: self.out.expr(Expr::Super(class)),
            class: Some(class),
        }
    }

    pub(super) fn variable(&mut self, variable: &ast::VariableDeclarator<'_>) {
        let names = variable.id.get_binding_identifiers();
        let def = names.first().and_then(|name| self.def_of(name));
        if def.is_none() && variable.init.as_ref().and_then(|it| self.required_by(it)).is_some() {
            let is_outlined = |name: &&ast::BindingIdentifier<'_>| {
                name.symbol_id.get().is_some_and(|it| {
                    self.scoping.symbol_scope_id(it) == self.scoping.root_scope_id()
                        && self.names.contains_key(&it)
                })
            };
            if !names.iter().any(is_outlined) {
                self.require(variable);
            }
            return;
        } else if def.is_none()
            && let Some(Expression::AwaitExpression(it)) = &variable.init
            && matches!(it.argument, Expression::ImportExpression(_))
        {
            let module = self.value(&it.argument, UNKNOWN);
            return self.alias_all(&variable.id, module);
        }
        for other in names.iter().skip(1).filter_map(|name| self.def_of(name)).collect::<Vec<_>>() {
            self.out.span(other, variable.span.start..variable.span.end, None);
        }
        if let (Some(value), None) = (&variable.init, &variable.type_annotation) {
            self.note_value(def, value);
        }
        self.note_declared(def, variable.type_annotation.as_deref());
        self.within(def, variable.span, variable.init.as_ref().and_then(body_of), |this| {
            let declared = variable.type_annotation.as_ref().map(|it| this.typed(&it.type_annotation));
            let expected = declared.unwrap_or(UNKNOWN);
            let found = variable.init.as_ref().map_or(UNKNOWN, |value| {
                match def.filter(|_| variable.id.is_binding_identifier()) {
                    Some(def) => this.initializer(def, value, expected),
                    None => this.value(value, expected),
                }
            });
            let value = if declared.is_some() && variable.init.as_ref().and_then(body_of).is_none() {
                expected
            } else {
                this.out.either(expected, found)
            };
            this.pattern(&variable.id, value);
        });
    }

    /// The value of a symbol. A class or object there gives the symbol its members.
    pub(super) fn initializer(&mut self, def: DefId, value: &Expression<'_>, expected: ExprId) -> ExprId {
        let (mut inner, mut expected) = (value, expected);
        let mut annotations = Vec::new();
        loop {
            inner = match inner {
                Expression::ParenthesizedExpression(it) => &it.expression,
                Expression::TSAsExpression(it) => {
                    annotations.push(&it.type_annotation);
                    &it.expression
                }
                Expression::TSSatisfiesExpression(it) => {
                    annotations.push(&it.type_annotation);
                    &it.expression
                }
                Expression::ClassExpression(_) | Expression::ObjectExpression(_) => break,
                _ => return self.held(value, expected),
            };
        }
        for annotation in annotations {
            let declared = self.typed(annotation);
            expected = self.out.either(expected, declared);
        }
        match inner {
            Expression::ObjectExpression(object) => self.object_members(def, object, expected),
            Expression::ClassExpression(class) => _ = self.class(class, Some(def)),
            _ => {}
        }
        expected
    }

    /// Functions become symbols. Other properties can be reached, but are only data.
    pub(super) fn object_members(
        &mut self,
        owner: DefId,
        object: &ast::ObjectExpression<'_>,
        expected: ExprId,
    ) {
        let this = This { class: None, ..self.this_of(owner) };
        for property in &object.properties {
            let ast::ObjectPropertyKind::ObjectProperty(property) = property else {
                self.visit_object_property_kind(property);
                continue;
            };
            let (name, expected) = self.property_key(property, expected);
            match name {
                Some(name) if kind_of(&property.value, Kind::Property) == Kind::Method => {
                    let def = self.out.define_member(owner, &name, Kind::Method, property.key.span().start);
                    if property.kind == ast::PropertyKind::Init {
                        self.note_value(Some(def), &property.value);
                    }
                    let value = self.within(Some(def), property.span, body_of(&property.value), |reader| {
                        reader.method_value(&property.value, this, expected)
                    });
                    let value =
                        if property.kind == ast::PropertyKind::Get { self.out.call(value) } else { value };
                    self.out.assign(def, value);
                }
                Some(name) => {
                    let value = self.held(&property.value, expected);
                    self.out.bind(owner, &name, value);
                }
                None => self.visit_expression(&property.value),
            }
        }
    }

    /// Gives the names in a pattern their parts of `value`.
    pub(super) fn pattern(&mut self, pattern: &BindingPattern<'_>, value: ExprId) {
        match pattern {
            BindingPattern::BindingIdentifier(name) => self.assign(name.symbol_id.get(), value),
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    self.visit_property_key(&property.key);
                    let member = key_name(&property.key)
                        .map(|it| self.out.use_member(value, &it, How::VALUE, property.span.start));
                    let member = self.out.held(member.unwrap_or(UNKNOWN));
                    self.pattern(&property.value, member);
                }
                object.rest.iter().for_each(|rest| self.pattern(&rest.argument, value));
            }
            BindingPattern::ArrayPattern(array) => {
                for (position, item) in array.elements.iter().enumerate() {
                    let parts = vec![self.out.member(value, &position.to_string()), self.out.element(value)];
                    let part = self.out.any(parts);
                    item.iter().for_each(|item| self.pattern(item, part));
                }
                array.rest.iter().for_each(|rest| self.pattern(&rest.argument, value));
            }
            BindingPattern::AssignmentPattern(default) => {
                let fallback = self.fallback(&default.right, value);
                let value = self.out.either(value, fallback);
                self.pattern(&default.left, value);
            }
        }
    }
}

/// Where the signature of a function or class that is given as a value ends.
pub(super) fn body_of(value: &Expression<'_>) -> Option<Span> {
    match value.get_inner_expression() {
        Expression::ArrowFunctionExpression(it) => Some(it.body.span()),
        Expression::FunctionExpression(it) => it.body.as_ref().map(|body| body.span),
        Expression::ClassExpression(it) => Some(it.body.span),
        _ => None,
    }
}
