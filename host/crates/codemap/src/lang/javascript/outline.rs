//! A first pass over the top level, since a symbol or import can be used above its declaration.

use oxc_ast::ast::{self, Declaration, ExportDefaultDeclarationKind as Default, Expression, Statement};
use oxc_span::GetSpan;

use super::{Reader, key_name};
use crate::facts::{DefId, Expr, ExprId, FOREIGN, How, ImportMode, Kind, TOP, UNKNOWN};

/// Where a declaration's names can be reached from other files.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Private,
    Exported,
    Global,
}

impl Reader<'_> {
    pub(super) fn outline(&mut self, body: &[Statement<'_>], may_be_script: bool) {
        let is_script =
            may_be_script && self.is_typescript && !body.iter().any(Statement::is_module_declaration);
        self.declare_all(TOP, body, if is_script { Reach::Global } else { Reach::Private });
    }

    fn declare_all(&mut self, scope: DefId, body: &[Statement<'_>], reach: Reach) {
        for statement in body {
            match statement {
                Statement::ImportDeclaration(import) => self.import(import),
                Statement::ExportDeclaration(export) => {
                    self.declare(scope, &export.declaration, Reach::Exported)
                }
                Statement::ExportDefaultDeclaration(export) => {
                    let (name, kind) = match &export.declaration {
                        Default::FunctionDeclaration(it) => (it.id.as_ref(), Kind::Function),
                        Default::ClassDeclaration(it) => (it.id.as_ref(), Kind::Class),
                        Default::TSInterfaceDeclaration(it) => (Some(&it.id), Kind::Interface),
                        _ => continue,
                    };
                    let def = match name {
                        Some(name) => self.symbol(scope, name, kind, Reach::Private),
                        None => self.out.define(scope, None, "default", kind, export.span.start),
                    };
                    let value = self.out.expr(Expr::Def(def));
                    self.export(scope, "default", value);
                }
                _ => statement.as_declaration().into_iter().for_each(|it| self.declare(scope, it, reach)),
            }
        }
        body.iter().for_each(|statement| self.export_names(scope, statement));
    }

    fn declare(&mut self, scope: DefId, declaration: &Declaration<'_>, reach: Reach) {
        let (name, kind) = match declaration {
            Declaration::VariableDeclaration(variables) => {
                for variable in &variables.declarations {
                    if reach != Reach::Exported && self.require(variable) {
                        continue;
                    }
                    let otherwise = if variables.kind.is_const() { Kind::Constant } else { Kind::Variable };
                    let kind = variable.init.as_ref().map_or(otherwise, |value| kind_of(value, otherwise));
                    variable
                        .id
                        .get_binding_identifiers()
                        .into_iter()
                        .for_each(|it| _ = self.symbol(scope, it, kind, reach));
                }
                return;
            }
            Declaration::TSNamespaceDeclaration(namespace) => return self.namespace(scope, namespace, reach),
            Declaration::TSGlobalDeclaration(global) => {
                return self.declare_all(scope, &global.body.body, Reach::Global);
            }
            Declaration::TSImportEqualsDeclaration(import) => {
                return self.import_equals(scope, import, reach);
            }
            Declaration::TSExternalModuleDeclaration(_) => return,
            Declaration::FunctionDeclaration(it) => (it.id.as_ref(), Kind::Function),
            Declaration::ClassDeclaration(it) => (it.id.as_ref(), Kind::Class),
            Declaration::TSTypeAliasDeclaration(it) => (Some(&it.id), Kind::Type),
            Declaration::TSInterfaceDeclaration(it) => (Some(&it.id), Kind::Interface),
            Declaration::TSEnumDeclaration(it) => (Some(&it.id), Kind::Enum),
        };
        name.into_iter().for_each(|name| _ = self.symbol(scope, name, kind, reach));
    }

    fn namespace(&mut self, scope: DefId, namespace: &ast::TSNamespaceDeclaration<'_>, reach: Reach) {
        let def = self.symbol(scope, &namespace.id, Kind::Module, reach);
        self.out.assign(def, FOREIGN);
        if !self.out.enter() {
            return;
        }
        match &namespace.body {
            ast::TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                self.namespace(def, inner, Reach::Exported)
            }
            // An ambient namespace exports all that it declares.
            ast::TSNamespaceDeclarationBody::TSModuleBlock(block) => {
                self.declare_all(def, &block.body, Reach::Exported)
            }
        }
        self.out.leave();
    }

    fn symbol(&mut self, scope: DefId, name: &ast::BindingIdentifier<'_>, kind: Kind, reach: Reach) -> DefId {
        let def = self.out.define(scope, None, &name.name, kind, name.span.start);
        let value = self.out.expr(Expr::Def(def));
        self.defs.extend(name.symbol_id.get().map(|symbol| (symbol, def)));
        self.alias(name, value);
        match reach {
            Reach::Private => {}
            Reach::Exported => self.export(scope, &name.name, value),
            Reach::Global => self.out.publish(def, &name.name),
        }
        def
    }

    /// A use of the name is then a use of `value`.
    fn alias(&mut self, name: &ast::BindingIdentifier<'_>, value: ExprId) {
        self.names.extend(name.symbol_id.get().map(|symbol| (symbol, value)));
    }

    pub(super) fn export(&mut self, scope: DefId, name: &str, value: ExprId) {
        if let &Expr::Def(def) = self.out.facts.expr(value) {
            self.out.def(def).is_exported = true;
        }
        self.out.bind(scope, name, value);
        self.out
            .facts
            .bindings
            .last_mut()
            .into_iter()
            .for_each(|it| it.is_starred = name != "default" && name != crate::facts::WHOLE_MODULE);
    }

    pub(super) fn module(&mut self, source: &ast::StringLiteral<'_>, mode: ImportMode) -> ExprId {
        let import = self.out.import(&source.value, None, mode, source.span.start);
        self.out.expr(Expr::Import(import))
    }

    pub(super) fn import(&mut self, import: &ast::ImportDeclaration<'_>) {
        use ast::ImportDeclarationSpecifier as Specifier;
        let specifiers = import.specifiers.as_ref().map_or(&[][..], |all| &all[..]);
        let is_type = |it: &Specifier<'_>| {
            let mut uses = it
                .local()
                .symbol_id
                .get()
                .into_iter()
                .flat_map(|symbol| self.scoping.get_resolved_references(symbol));
            // The compiler drops an import that only types use.
            let is_dropped = self.is_typescript
                && uses.next().is_some_and(|first| !first.is_value())
                && uses.all(|it| !it.is_value());
            is_dropped || matches!(it, Specifier::ImportSpecifier(it) if it.import_kind.is_type())
        };
        let module = self.module(
            &import.source,
            mode(import.import_kind.is_type() || (!specifiers.is_empty() && specifiers.iter().all(is_type))),
        );
        for specifier in specifiers {
            let at = specifier.span().start;
            let value = match specifier {
                Specifier::ImportSpecifier(it) => {
                    self.out.use_member(module, &it.imported.name(), How::IMPORTS, at)
                }
                Specifier::ImportDefaultSpecifier(_) => {
                    self.out.use_member(module, "default", How::IMPORTS, at)
                }
                Specifier::ImportNamespaceSpecifier(_) => module,
            };
            self.alias(specifier.local(), value);
        }
    }

    fn import_equals(&mut self, scope: DefId, import: &ast::TSImportEqualsDeclaration<'_>, reach: Reach) {
        let value = match &import.module_reference {
            ast::TSModuleReference::ExternalModuleReference(it) => {
                self.required(&it.expression, mode(import.import_kind.is_type()))
            }
            ast::TSModuleReference::IdentifierReference(name) => self.meaning(name),
            ast::TSModuleReference::QualifiedName(name) => self.qualified(name, How::IMPORTS),
        };
        self.alias(&import.id, value);
        if reach == Reach::Exported {
            self.export(scope, &import.id.name, value);
        }
    }

    fn export_names(&mut self, scope: DefId, statement: &Statement<'_>) {
        match statement {
            Statement::ExportNamedDeclaration(export) => {
                for specifier in &export.specifiers {
                    let ast::ModuleExportName::IdentifierReference(local) = &specifier.local else {
                        continue;
                    };
                    let value = self.meaning(local);
                    self.out.refer(value, How::IMPORTS, local.span.start);
                    self.export(scope, &specifier.exported.name(), value);
                }
            }
            Statement::ExportFromDeclaration(export) => {
                let only_types = !export.specifiers.is_empty()
                    && export.specifiers.iter().all(|it| it.export_kind.is_type());
                let module = self.module(&export.source, mode(export.export_kind.is_type() || only_types));
                for specifier in &export.specifiers {
                    let value = self.out.use_member(
                        module,
                        &specifier.local.name(),
                        How::IMPORTS,
                        specifier.span.start,
                    );
                    self.export(scope, &specifier.exported.name(), value);
                }
            }
            Statement::ExportAllDeclaration(export) => {
                let module = self.module(&export.source, mode(export.export_kind.is_type()));
                match &export.exported {
                    Some(name) => self.export(scope, &name.name(), module),
                    None => self.out.facts.globs.push((scope, module)),
                }
            }
            _ => {}
        }
    }

    pub(super) fn required(&mut self, source: &ast::StringLiteral<'_>, mode: ImportMode) -> ExprId {
        let mode = mode.max(if self.returns.is_some() { ImportMode::Lazy } else { ImportMode::Eager });
        let import = self.out.import(&source.value, None, mode, source.span.start);
        let module = self.out.expr(Expr::Required(import));
        self.out.refer(module, How::IMPORTS, source.span.start)
    }

    /// Treats `const a = require('x').a` and its like as the imports that they are.
    pub(super) fn require(&mut self, variable: &ast::VariableDeclarator<'_>) -> bool {
        let Some((source, member)) = variable.init.as_ref().and_then(|it| self.required_by(it)) else {
            return false;
        };
        let mut value = self.required(source, ImportMode::Eager);
        if let Some(member) = member {
            value = self.out.use_member(value, &member.name, How::IMPORTS, member.span.start);
        }
        self.alias_all(&variable.id, value);
        true
    }

    pub(super) fn alias_all(&mut self, pattern: &ast::BindingPattern<'_>, value: ExprId) {
        match pattern {
            ast::BindingPattern::BindingIdentifier(name) => self.alias(name, value),
            ast::BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let member = key_name(&property.key)
                        .map(|it| self.out.use_member(value, &it, How::IMPORTS, property.span.start));
                    self.alias_all(&property.value, member.unwrap_or(UNKNOWN));
                }
            }
            ast::BindingPattern::AssignmentPattern(default) => self.alias_all(&default.left, value),
            ast::BindingPattern::ArrayPattern(_) => {}
        }
    }

    /// In a bundle, `require` is a parameter, and names no file.
    pub(super) fn require_call<'e>(
        &self,
        call: &'e ast::CallExpression<'_>,
    ) -> Option<&'e ast::StringLiteral<'e>> {
        let (source, declared) =
            (call.common_js_require()?, self.symbol_of(call.callee.get_identifier_reference()?));
        declared
            .is_none_or(|it| self.scoping.symbol_scope_id(it) == self.scoping.root_scope_id())
            .then_some(source)
    }

    /// The module, and the member of it, that an expression requires.
    pub(super) fn required_by<'e>(
        &self,
        value: &'e Expression<'_>,
    ) -> Option<(&'e ast::StringLiteral<'e>, Option<&'e ast::IdentifierName<'e>>)> {
        let (call, member) = match value.get_inner_expression() {
            Expression::StaticMemberExpression(member) => (&member.object, Some(&member.property)),
            other => (other, None),
        };
        let Expression::CallExpression(call) = call else { return None };
        Some((self.require_call(call)?, member))
    }
}

/// The kind of a symbol that is given this value.
pub(super) fn kind_of(value: &Expression<'_>, otherwise: Kind) -> Kind {
    match value.get_inner_expression() {
        Expression::ArrowFunctionExpression(_) | Expression::FunctionExpression(_)
            if otherwise == Kind::Property =>
        {
            Kind::Method
        }
        Expression::ArrowFunctionExpression(_) | Expression::FunctionExpression(_) => Kind::Function,
        Expression::ClassExpression(_) => Kind::Class,
        _ => otherwise,
    }
}

fn mode(is_types_only: bool) -> ImportMode {
    if is_types_only { ImportMode::TypesOnly } else { ImportMode::Eager }
}
