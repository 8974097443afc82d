//! Signatures, arguments, and what makes a name's absence unsure.

use std::ops::Range;

use oxc_ast::ast::{self, Expression, Statement};
use oxc_span::GetSpan;
use shadowlens_api::breaks::Doubt;

use super::Reader;
use crate::contracts::{Arguments, Parameter, Passing, Signature};
use crate::facts::{DefId, ExprId, Kind, TOP};
use crate::lang::strictness::{Members, Strictness};

pub const STRICTNESS: Strictness = Strictness {
    closes_modules: true,
    members: |path| if is_typescript(path) { Members::Declared } else { Members::Open },
    of_promised_module: &["then", "catch", "finally"],
    // Each runtime has its own globals, and a bare name is marked as one.
    is_built_in: |name| name.ends_with('!') || matches!(name, "toString" | "valueOf" | "constructor"),
    doubts_arguments: |path| (!is_typescript(path)).then_some(Doubt::Tolerated),
    lets_implementers_take_fewer: true,
    hides: |home, user| home != user && is_typescript(user),
    may_be_dialect: |source| DIALECT_MARKS.iter().any(|mark| source.contains(mark)),
    ..Strictness::LENIENT
};

const DIALECT_MARKS: [&str; 5] = ["@flow", "@noflow", r#"lang="tsx""#, r#"lang="jsx""#, r#"lang="coffee""#];

fn is_typescript(path: &str) -> bool {
    [".ts", ".tsx", ".mts", ".cts"].iter().any(|ending| path.ends_with(ending))
}

impl Reader<'_> {
    pub(super) fn note_function(&mut self, def: Option<DefId>, function: &ast::Function<'_>) {
        let Some(def) = def else { return };
        // Callers do not see the implementation of overloads, which follows them.
        let is_declared = self.out.facts.contracts.signatures.last().is_some_and(|(last, _)| *last == def);
        if function.body.is_none() {
            self.overloaded = Some(def);
        } else if self.overloaded.take() == Some(def) && is_declared {
            return;
        }
        self.note_signature(def, &function.params, function.return_type.as_deref(), function.r#async);
    }

    /// For a symbol that is given this value, and has no type of its own.
    pub(super) fn note_value(&mut self, def: Option<DefId>, value: &Expression<'_>) {
        match (def, value.without_parentheses()) {
            (_, Expression::FunctionExpression(function)) => self.note_function(def, function),
            (Some(def), Expression::ArrowFunctionExpression(arrow)) => {
                self.note_signature(def, &arrow.params, arrow.return_type.as_deref(), arrow.r#async);
            }
            _ => {}
        }
    }

    /// For a symbol whose own type is written as that of a function.
    pub(super) fn note_declared(
        &mut self,
        def: Option<DefId>,
        annotation: Option<&ast::TSTypeAnnotation<'_>>,
    ) {
        if let (Some(def), Some(ast::TSType::TSFunctionType(function))) =
            (def, annotation.map(|declared| &declared.type_annotation))
        {
            self.note_signature(def, &function.params, Some(&function.return_type), false);
        }
    }

    pub(super) fn note_signature(
        &mut self,
        def: DefId,
        declared: &ast::FormalParameters<'_>,
        returns: Option<&ast::TSTypeAnnotation<'_>>,
        is_async: bool,
    ) {
        let parameters = declared.items.iter().enumerate().map(|(position, parameter)| {
            let annotation = parameter.type_annotation.as_deref();
            let name = match parameter.pattern.get_binding_identifier() {
                Some(name) => self.out.name(&name.name),
                None => self.out.name(&format!("#{}", position + 1)),
            };
            let may_be_void = annotation.is_some_and(|declared| takes_void(&declared.type_annotation));
            let is_optional = parameter.optional || parameter.initializer.is_some() || may_be_void;
            Parameter { name, passing: Passing::Position, is_optional, annotation: annotation.map(bytes) }
        });
        let signature = Signature {
            parameters: parameters.collect(),
            takes_more: declared.rest.is_some(),
            is_async,
            returns: Vec::from_iter(returns.map(bytes)),
            ..Signature::default()
        };
        self.out.facts.contracts.signatures.push((def, signature));
    }

    pub(super) fn note_member(&mut self, def: DefId, element: &ast::ClassElement<'_>) {
        let (is_optional, overrides) = match element {
            ast::ClassElement::MethodDefinition(method) => (method.optional, method.r#override),
            ast::ClassElement::PropertyDefinition(property) => (property.optional, property.r#override),
            _ => return,
        };
        let contracts = &mut self.out.facts.contracts;
        contracts.required.extend((element.is_abstract() && !is_optional).then_some(def));
        contracts.marked_overrides.extend(overrides.then_some(def));
        let is_accessor =
            matches!(element, ast::ClassElement::MethodDefinition(method) if method.kind.is_accessor());
        contracts.getters.extend(is_accessor.then_some(def));
    }

    pub(super) fn note_required(&mut self, def: Option<DefId>, member: &ast::TSSignature<'_>) {
        let is_required = match member {
            ast::TSSignature::TSPropertySignature(property) => !property.optional,
            ast::TSSignature::TSMethodSignature(method) => !method.optional,
            _ => false,
        };
        // An interface that merges with a class declares what the class has.
        let Some(def) = def else { return };
        if self.out.facts.def(self.out.facts.def(def).parent).kind == Kind::Class {
            self.out.def(def).is_exported = true;
        } else if is_required {
            self.out.facts.contracts.required.push(def);
        }
    }

    pub(super) fn note_call(
        &mut self,
        callee: ExprId,
        written: &Expression<'_>,
        arguments: &[ast::Argument<'_>],
    ) {
        let positional = arguments.iter().filter(|argument| !argument.is_spread()).count();
        let given = Arguments {
            positional: positional as u32,
            has_spread: positional < arguments.len(),
            ..Arguments::default()
        };
        self.out.note_call(callee, given, written.span().end.saturating_sub(1));
    }

    pub(super) fn note_module(&mut self, path: &str, program: &ast::Program<'_>) {
        let source = program.source_text;
        for comment in &program.comments {
            let (text, line) = (comment.span.source_text(source), self.out.line(comment.span.end));
            if text.contains("@ts-nocheck") {
                self.out.guard(0..source.len() as u32);
            } else if text.contains("@ts-expect-error") || text.contains("@ts-ignore") {
                self.out.facts.contracts.guarded.push(line..=line + 1);
            }
        }
        // A bundler's loader decides what these export.
        let facts = &mut self.out.facts;
        let is_loaded = |specifier: &str| specifier.contains(['?', '!']) || specifier.contains(".worker");
        let loaded = facts.imports.iter().filter(|import| is_loaded(facts.name(import.specifier)));
        let lines = Vec::from_iter(loaded.map(|import| import.line..=import.line));
        facts.contracts.guarded.extend(lines);
        let is_closed = if program.body.iter().any(Statement::is_module_declaration) {
            !source.contains("module.exports")
        } else {
            let default = self.out.name("default");
            self.out.facts.contracts.late_names.push(default);
            let plain = program.body.iter().filter(|statement| self.exports_plainly(statement)).count();
            plain == source.matches("exports").count()
        };
        // A declaration file exports what it does not mark, and a component what its compiler adds.
        if !is_closed || path.contains(".d.") || super::components::is_component(path) {
            self.out.facts.contracts.open_scopes.push(TOP);
        }
    }

    /// `exports.a = …`, or `module.exports = { a, b }`.
    fn exports_plainly(&self, statement: &Statement<'_>) -> bool {
        let Statement::ExpressionStatement(statement) = statement else { return false };
        let Expression::AssignmentExpression(assignment) = &statement.expression else { return false };
        let ast::AssignmentTarget::StaticMemberExpression(target) = &assignment.left else { return false };
        let is_named = |property: &ast::ObjectPropertyKind<'_>| matches!(property, ast::ObjectPropertyKind::ObjectProperty(property) if !property.computed);
        self.is_exports(&target.object)
            || (target.property.name == "exports"
                && matches!(&assignment.right, Expression::ObjectExpression(object) if object.properties.iter().all(is_named)))
    }
}

fn bytes(annotation: &ast::TSTypeAnnotation<'_>) -> Range<u32> {
    let span = annotation.type_annotation.span();
    span.start..span.end
}

fn takes_void(declared: &ast::TSType<'_>) -> bool {
    match declared {
        ast::TSType::TSVoidKeyword(_) => true,
        ast::TSType::TSUnionType(union) => union.types.iter().any(takes_void),
        _ => false,
    }
}
