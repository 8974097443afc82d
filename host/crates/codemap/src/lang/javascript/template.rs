//! The code in a template, gathered into one program and read as if it stood below the file's script.

use oxc_allocator::Allocator;
use oxc_ast::ast::{Program, Statement};
use oxc_ast_visit::Visit;
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;
use rustc_hash::FxHashMap;

use super::{Reader, Returns, repair};
use crate::builder::Builder;
use crate::extract::{Extract, offset_in};
use crate::facts::{ExprId, TOP, UNKNOWN};

/// The member of a ref or store that a template reads in its place.
pub const UNWRAPPED: &str = " unwrapped";
/// Deeper blocks share the scope around them.
const MAX_BLOCKS: usize = 200;

pub struct Template<'s> {
    source: &'s str,
    source_type: SourceType,
    code: Extract,
    /// Each open block, with the element that closes it. `true` if its brace was written.
    blocks: Vec<(&'s str, bool)>,
    allocator: Allocator,
    /// The names of its elements.
    pub tags: Vec<&'s str>,
    /// Some of its code could not be read.
    pub has_gaps: bool,
}

/// What a name means that the embedded code does not declare.
pub struct Outer {
    pub declared: FxHashMap<String, ExprId>,
    /// The value whose members are in scope, such as a component's props.
    pub context: ExprId,
}

impl<'s> Template<'s> {
    pub fn new(source: &'s str, source_type: SourceType) -> Self {
        let (code, blocks, allocator, tags) = Default::default();
        Self {
            source,
            source_type: source_type.with_module(true),
            code,
            blocks,
            allocator,
            tags,
            has_gaps: false,
        }
    }

    pub fn expression(&mut self, code: &'s str) {
        if !code.trim().is_empty() {
            self.statement(&["(", code, "\n)"]);
        }
    }

    /// A part is a slice of the file, or else joins those. Whether they parse, and so were taken.
    pub fn statement(&mut self, parts: &[&str]) -> bool {
        self.write(parts, ";\n", "")
    }

    /// Begins a block with this heading, such as that of a loop. `close` ends it by its name.
    pub fn open(&mut self, name: &'s str, heading: &[&str]) {
        let is_written = self.blocks.len() < MAX_BLOCKS;
        if is_written && !self.write(heading, "{\n", "}") {
            self.code.write("{\n");
        }
        self.blocks.push((name, is_written));
    }

    /// An element in which nothing is declared.
    pub fn enter(&mut self, name: &'s str) {
        self.blocks.push((name, false));
    }

    /// Also ends the blocks within it that were left open.
    pub fn close(&mut self, name: &str) {
        if let Some(within) = self.blocks.iter().rev().take(MAX_BLOCKS).position(|(open, _)| *open == name) {
            self.close_from(self.blocks.len() - within - 1);
        }
    }

    fn close_from(&mut self, first: usize) {
        let written = self.blocks.drain(first..).filter(|(_, is_written)| *is_written).count();
        self.code.write(&"}\n".repeat(written));
    }

    fn write(&mut self, parts: &[&str], end: &str, closer: &str) -> bool {
        let mut piece = Extract::default();
        let within = self.source.as_bytes().as_ptr_range();
        let is_of_file = |part: &str| within.contains(&part.as_ptr());
        piece.write_for(
            "",
            parts.iter().find(|part| is_of_file(part)).map_or(0, |part| offset_in(self.source, part)),
        );
        parts.iter().for_each(|part| {
            if is_of_file(part) { piece.copy(self.source, part) } else { piece.write(part) }
        });
        piece.write(end);
        self.allocator.reset();
        let alone = [&piece.code, closer].concat();
        let parses = !repair::is_broken(&repair::parse(&self.allocator, &alone, self.source_type));
        if parses {
            self.code.append(&piece);
        }
        self.has_gaps |= !parses;
        parses
    }
}

impl Reader<'_> {
    /// The file's top-level names.
    pub(super) fn declared(&self) -> FxHashMap<String, ExprId> {
        let bindings = self.scoping.get_bindings(self.scoping.root_scope_id()).iter();
        bindings.filter_map(|(name, symbol)| Some((name.to_string(), *self.names.get(symbol)?))).collect()
    }

    pub(super) fn read_template(&mut self, template: Template<'_>, outer: Outer) {
        self.embed(template, outer, |reader, program| {
            let code = program.body.iter().filter(|statement| !statement.is_module_declaration());
            code.for_each(|statement| reader.visit_statement(statement));
        });
    }

    /// Takes in the imports of the code, and gives the rest to `walk`. It declares no symbols.
    pub(super) fn embed(
        &mut self,
        mut template: Template<'_>,
        outer: Outer,
        walk: impl FnOnce(&mut Reader<'_>, &Program<'_>),
    ) {
        template.close_from(0);
        let (Extract { code, origins }, allocator) = (template.code, Allocator::default());
        let parsed = repair::parse(&allocator, &code, template.source_type);
        let scoping = SemanticBuilder::new().build(&parsed.program).semantic.into_scoping();
        let mut reader = Reader::new(std::mem::replace(&mut self.out, Builder::new("")), &scoping, true);
        (reader.this.value, reader.out.origins, reader.outer) = (outer.context, origins, Some(outer));
        reader.returns = Some(Returns { expected: UNKNOWN, found: Vec::new() });
        for statement in &parsed.program.body {
            if let Statement::ImportDeclaration(import) = statement {
                reader.import(import);
            }
        }
        walk(&mut reader, &parsed.program);
        self.out = reader.out;
        self.out.origins = Default::default();
    }

    /// What a name means that nothing in the program declares.
    pub(super) fn free_name(&mut self, name: &str) -> ExprId {
        let Some(Outer { declared, context }) = &self.outer else {
            return self.out.lookup(TOP, &format!("{name}!"));
        };
        // Svelte reads the store `count` as `$count`.
        if let Some(meaning) = declared.get(name).or_else(|| declared.get(name.strip_prefix('$')?)) {
            return *meaning;
        }
        let global = self.out.lookup(TOP, &format!("{name}!"));
        if *context == UNKNOWN {
            return global;
        }
        let member = self.out.member(*context, name);
        self.out.otherwise(member, global)
    }

    /// The value of a name as embedded code sees it.
    pub(super) fn unwrapped(&mut self, meaning: ExprId) -> ExprId {
        if self.outer.is_none() {
            return meaning;
        }
        let held = self.out.member(meaning, UNWRAPPED);
        self.out.otherwise(held, meaning)
    }
}
