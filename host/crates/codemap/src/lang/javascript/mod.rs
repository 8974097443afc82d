//! JavaScript and TypeScript, through oxc, whose semantic pass binds each name within the file.

mod angular;
mod assignments;
mod astro;
mod bundlers;
mod calls;
mod classes;
mod components;
mod contracts;
mod conventions;
mod declarations;
mod expressions;
mod frameworks;
mod functions;
mod jsdoc;
mod jsx;
mod lexemes;
mod loaders;
mod markup;
mod mdx;
mod modules;
mod nuxt;
mod outline;
mod packages;
mod pages;
mod reactive;
mod repair;
mod svelte;
mod template;
mod testing;
mod tsconfig;
mod types;
mod vue;

use lexemes::lexemes;
use modules::Modules;
use oxc_allocator::Allocator;
use oxc_ast::ast;
use oxc_ast_visit::Visit;
use oxc_semantic::{Scoping, SemanticBuilder, SymbolId};
use oxc_span::{SourceType, Span};
use rustc_hash::FxHashMap;

use super::descriptor::{Ecosystem, Language};
use super::traits::Traits;
use crate::builder::Builder;
use crate::facts::{DefId, ExprId, Facts, How, ImportMode, UNKNOWN};
use crate::tree::{file_name, is_in_folder};

pub static LANGUAGE: Language = Language {
    dialects: &[
        ("TypeScript", &["ts", "tsx", "mts", "cts"]),
        ("JavaScript", &["js", "jsx", "mjs", "cjs"]),
        ("Vue", &["vue"]),
        ("Svelte", &["svelte"]),
        ("Astro", &["astro"]),
        ("MDX", &["mdx"]),
    ],
    is_generated: |name| name.ends_with(".min.js"),
    shares_names_with: None,
    ecosystem: Some(Ecosystem::Npm),
    traits: &TRAITS,
    facts: read,
    lexemes,
    resolver: |family| Box::new(Modules::new(family)),
    is_manifest,
    testing: testing::TESTING,
    has_test_path: |_, path| is_test(path),
};

const TRAITS: Traits = Traits {
    constructor: "constructor",
    frameworks: frameworks::ALL,
    script_marks: &["require.main === module", "import.meta.main"],
    has_markup: components::is_component,
    interpreters: &["node", "nodejs", "deno", "bun", "tsx", "ts-node", "zx"],
    claimed_endings: &["html"],
    claims: |manifests, path, content| {
        pages::is_page(&String::from_utf8_lossy(content))
            || frameworks::ANGULAR.is_around(manifests, &LANGUAGE, path)
    },
    element_methods: &["at", "find", "findLast", "get", "pop", "shift", "deref"],
    container_methods: &[
        "concat",
        "filter",
        "reverse",
        "slice",
        "sort",
        "splice",
        "toReversed",
        "toSorted",
        "values",
    ],
    package_of: packages::package_of,
    package_path: |name| name.trim_start_matches("node:").to_owned(),
    standard_library: Some(modules::BUILT_IN),
    extends_types: false,
    strictness: contracts::STRICTNESS,
    ..Traits::MODULES
};

fn is_manifest(path: &str) -> bool {
    let is_typescript =
        || ["tsconfig", "jsconfig", "typescript-config"].iter().any(|mark| path.contains(mark));
    bundlers::is_config(path)
        || (path.ends_with(".json")
            && (matches!(file_name(path), "package.json" | "base.json") || is_typescript()))
}

fn is_test(path: &str) -> bool {
    let name = file_name(path);
    // The folders above such a file spell a URL.
    let is_route = ["route.", "page.", "+page.", "+server."].iter().any(|start| name.starts_with(start));
    (is_in_folder(path, "test") && !is_route)
        || is_in_folder(path, "__mocks__")
        || [".test.", ".spec.", ".test-d.", ".cy."].iter().any(|mark| name.contains(mark))
}

struct Reader<'s> {
    out: Builder,
    scoping: &'s Scoping,
    is_typescript: bool,
    /// What each name of the file means.
    names: FxHashMap<SymbolId, ExprId>,
    /// The names that are symbols.
    defs: FxHashMap<SymbolId, DefId>,
    /// For type parameters and local types: a value of that type.
    local_types: FxHashMap<SymbolId, ExprId>,
    this: This,
    /// `None` outside all functions.
    returns: Option<Returns>,
    /// Set while the code of a template or comment is read.
    outer: Option<template::Outer>,
    /// What a Vue component is given.
    props: ExprId,
    /// Each with its Angular component.
    inline_templates: Vec<(DefId, Span)>,
    /// The function that was last declared without a body.
    overloaded: Option<DefId>,
}

#[derive(Clone, Copy)]
struct This {
    value: ExprId,
    /// What `super` is.
    base: ExprId,
    /// The class that gains a member when `this.x` is assigned.
    class: Option<DefId>,
}

const NO_THIS: This = This { value: UNKNOWN, base: UNKNOWN, class: None };

struct Returns {
    expected: ExprId,
    found: Vec<ExprId>,
}

/// Bundlers take JSX in any JavaScript file.
fn source_type(path: &str) -> SourceType {
    let source_type = if path.ends_with(".mdx") {
        SourceType::jsx()
    } else if components::is_component(path) || !file_name(path).contains('.') {
        SourceType::ts()
    } else {
        SourceType::from_path(path).unwrap_or_default()
    };
    source_type.with_jsx(source_type.is_jsx() || source_type.is_javascript())
}

fn read(path: &str, whole: &str) -> Facts {
    let (source_type, scripts) =
        (source_type(path), components::is_component(path).then(|| components::scripts(path, whole)));
    let source = scripts.as_deref().unwrap_or(whole);
    let mended;
    let allocator = Allocator::default();
    let (mut source, mut parsed) = (source, repair::parse(&allocator, source, source_type));
    let has_syntax_errors = repair::is_broken(&parsed);
    let first_error = has_syntax_errors.then(|| repair::complaint(&parsed, source));
    if has_syntax_errors {
        mended = repair::mend(source, source_type);
        (source, parsed) = (&mended, repair::parse(&allocator, &mended, source_type));
    }
    let scoping = SemanticBuilder::new().build(&parsed.program).semantic.into_scoping();
    let mut reader = Reader::new(Builder::new(source), &scoping, source_type.is_typescript());
    for comment in parsed.program.comments.iter().filter(|it| it.is_line()) {
        let directive = comment.span.source_text(source).strip_prefix("/// <reference path=");
        if let Some(path) = directive.and_then(|rest| rest.split(['"', '\'']).nth(1)) {
            reader.out.import(&format!("./{path}"), None, ImportMode::TypesOnly, comment.span.start);
        }
    }
    reader.outline(&parsed.program.body, scripts.is_none() && file_name(path).contains('.'));
    let documented = reader.outline_jsdoc(&parsed.program, source);
    reader.visit_statements(&parsed.program.body);
    documented.into_iter().for_each(|documented| reader.read_jsdoc(documented));
    reader.read_inline_templates(source);
    reader.note_globals(&parsed.program);
    scripts.iter().for_each(|scripts| reader.template(path, whole, scripts));
    reader.note_module(path, &parsed.program);
    if let Some((message, offset)) = first_error {
        reader.out.syntax_error(message, offset);
    }
    reader.out.facts.has_syntax_errors = has_syntax_errors;
    reader.out.finish()
}

impl<'s> Reader<'s> {
    fn new(out: Builder, scoping: &'s Scoping, is_typescript: bool) -> Self {
        let (names, defs, local_types, inline_templates) = Default::default();
        Self {
            out,
            scoping,
            is_typescript,
            names,
            defs,
            local_types,
            this: NO_THIS,
            returns: None,
            outer: None,
            props: UNKNOWN,
            inline_templates,
            overloaded: None,
        }
    }

    fn symbol_of(&self, name: &ast::IdentifierReference<'_>) -> Option<SymbolId> {
        self.scoping.get_reference(name.reference_id.get()?).symbol_id()
    }

    fn def_of(&self, name: &ast::BindingIdentifier<'_>) -> Option<DefId> {
        self.defs.get(&name.symbol_id.get()?).copied()
    }

    /// What a name means, without using it.
    fn meaning(&mut self, name: &ast::IdentifierReference<'_>) -> ExprId {
        match self.symbol_of(name) {
            Some(symbol) => *self.names.entry(symbol).or_insert_with(|| self.out.slot()),
            None if name.name == "undefined" => UNKNOWN,
            None => self.free_name(&name.name),
        }
    }

    fn name(&mut self, name: &ast::IdentifierReference<'_>, how: How) -> ExprId {
        let meaning = self.meaning(name);
        self.out.refer(meaning, how, name.span.start);
        self.unwrapped(meaning)
    }

    /// Adds to what a variable may hold.
    fn assign(&mut self, symbol: Option<SymbolId>, value: ExprId) {
        let Some(symbol) = symbol else { return };
        if let Some(def) = self.defs.get(&symbol) {
            return self.out.assign(*def, value);
        } else if !self.names.contains_key(&symbol) && !self.scoping.symbol_is_mutated(symbol) {
            self.names.insert(symbol, self.out.held(value));
            return;
        }
        let slot = *self.names.entry(symbol).or_insert_with(|| self.out.slot());
        self.out.widen(slot, value);
    }

    /// Walks a declaration. If it makes a symbol, the uses in it are that symbol's.
    fn within<T>(
        &mut self,
        def: Option<DefId>,
        whole: Span,
        body: Option<Span>,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.out.from;
        if let Some(def) = def {
            self.out.span(def, whole.start..whole.end, body.map(|body| body.start));
            self.out.from = def;
        }
        let result = walk(self);
        self.out.from = outer;
        result
    }

    fn with_this<T>(&mut self, this: This, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.this, this);
        let result = walk(self);
        self.this = outer;
        result
    }
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_statement(&mut self, statement: &ast::Statement<'a>) {
        if self.out.enter() {
            self.statement(statement);
            self.out.leave();
        }
    }

    fn visit_declaration(&mut self, declaration: &ast::Declaration<'a>) {
        self.declaration(declaration);
    }

    fn visit_variable_declaration(&mut self, variables: &ast::VariableDeclaration<'a>) {
        variables.declarations.iter().for_each(|variable| self.variable(variable));
    }

    fn visit_expression(&mut self, expression: &ast::Expression<'a>) {
        self.value(expression, UNKNOWN);
    }

    fn visit_identifier_reference(&mut self, name: &ast::IdentifierReference<'a>) {
        self.name(name, How::VALUE);
    }

    fn visit_member_expression(&mut self, member: &ast::MemberExpression<'a>) {
        self.member(member, How::VALUE);
    }

    fn visit_jsx_opening_element(&mut self, element: &ast::JSXOpeningElement<'a>) {
        self.jsx(element);
    }

    fn visit_jsx_closing_element(&mut self, _: &ast::JSXClosingElement<'a>) {}

    fn visit_decorator(&mut self, decorator: &ast::Decorator<'a>) {
        match &decorator.expression {
            ast::Expression::CallExpression(call) => _ = self.call(call, How::DECORATOR),
            other => _ = self.used(other, How::DECORATOR),
        }
    }

    fn visit_ts_type(&mut self, annotation: &ast::TSType<'a>) {
        self.typed(annotation);
    }
}

/// The name of a property, unless it is computed.
fn key_name<'a>(key: &ast::PropertyKey<'a>) -> Option<std::borrow::Cow<'a, str>> {
    key.private_name().map(|name| format!("#{name}").into()).or_else(|| key.static_name())
}
