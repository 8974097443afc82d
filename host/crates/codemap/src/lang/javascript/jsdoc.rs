//! JSDoc: the imports and types in the comments of a JavaScript file.

use oxc_ast::ast::{Program, Statement};
use oxc_semantic::SymbolId;
use oxc_span::SourceType;
use rustc_hash::FxHashMap;

use super::Reader;
use super::markup::bracketed;
use super::template::{Outer, Template};
use crate::extract::offset_in;
use crate::facts::{DefId, Expr, ExprId, Kind, TOP, UNKNOWN};

const TYPED_TAGS: [&str; 14] = [
    "param",
    "arg",
    "argument",
    "type",
    "returns",
    "return",
    "typedef",
    "property",
    "prop",
    "extends",
    "augments",
    "implements",
    "satisfies",
    "throws",
];

/// What the comments say, between the time that the names are declared and that the types can be read.
pub struct Documented<'s> {
    template: Template<'s>,
    /// One for each type, in their order: the code that it is about, and the slot for its value.
    types: Vec<(u32, Option<ExprId>)>,
    typedefs: FxHashMap<String, ExprId>,
}

impl Reader<'_> {
    /// Gives each documented variable a slot, which `read_jsdoc` fills.
    pub(super) fn outline_jsdoc<'s>(
        &mut self,
        program: &Program<'_>,
        source: &'s str,
    ) -> Option<Documented<'s>> {
        let comments = program.comments.iter().filter(|comment| comment.is_jsdoc() && !self.is_typescript);
        let comments =
            Vec::from_iter(comments.filter(|comment| comment.span.source_text(source).contains('@')));
        comments.first()?;
        let mut symbols = Vec::from_iter(
            self.scoping.symbol_ids().map(|symbol| (self.scoping.symbol_span(symbol).start, symbol)),
        );
        symbols.sort_unstable();
        let mut all = Documented {
            template: Template::new(source, SourceType::ts()),
            types: Vec::new(),
            typedefs: Default::default(),
        };
        for comment in comments {
            let (text, after) =
                (comment.content_span().source_text(source), comment.attached_to.max(comment.span.end));
            let following = &symbols[symbols.partition_point(|(start, _)| *start < after)..];
            for at in
                text.match_indices('@').map(|(at, _)| at).filter(|at| text[..*at].ends_with([' ', '*', '\t']))
            {
                let rest = &text[at + 1..];
                let (tag, rest) =
                    rest.split_at(rest.find(|letter: char| !letter.is_alphabetic()).unwrap_or(rest.len()));
                if tag == "import" {
                    let end = rest.match_indices(['"', '\'']).nth(1).map_or(0, |(end, _)| end + 1);
                    all.template.statement(&[&["import type "][..], &without_margins(&rest[..end])].concat());
                } else if TYPED_TAGS.contains(&tag) && rest.trim_start().starts_with('{') {
                    let (written, rest) = bracketed(rest.trim_start());
                    let plain = written.trim().trim_start_matches(['.', '?', '!']).trim_end_matches('=');
                    if all.template.statement(&[&["type $ = "][..], &without_margins(plain)].concat()) {
                        let name = rest
                            .trim_start_matches([' ', '['])
                            .split([' ', '=', ']', '\n', '\r'])
                            .next()
                            .unwrap_or_default();
                        let slot = match tag {
                            "typedef" if !name.is_empty() => {
                                Some(self.typedef(name, offset_in(source, name), &mut all.typedefs))
                            }
                            _ => self.documented_symbol(tag, name, following, source, after),
                        };
                        all.types.push((after, slot));
                    }
                }
            }
        }
        Some(all)
    }

    fn typedef(&mut self, name: &str, offset: u32, typedefs: &mut FxHashMap<String, ExprId>) -> ExprId {
        let (def, slot) = (self.out.define(TOP, None, name, Kind::Type, offset), self.out.slot());
        let itself = self.out.expr(Expr::Def(def));
        self.out.def(def).alias = slot;
        self.export(TOP, name, itself);
        typedefs.insert(name.to_owned(), itself);
        slot
    }

    /// The slot of the parameter or variable that a tag is about.
    fn documented_symbol(
        &mut self,
        tag: &str,
        name: &str,
        following: &[(u32, SymbolId)],
        source: &str,
        after: u32,
    ) -> Option<ExprId> {
        // What a comment is about begins right after it.
        const NEARBY: usize = 16;
        let mut nearby = following.iter().take(NEARBY);
        let (_, symbol) = match tag {
            "param" | "arg" | "argument" => {
                nearby.find(|(_, symbol)| self.scoping.symbol_name(*symbol) == name)?
            }
            "type" => nearby.next().filter(|(start, _)| {
                let between = source[after as usize..*start as usize].trim().trim_start_matches("export ");
                matches!(between, "const" | "let" | "var")
            })?,
            _ => return None,
        };
        let slot = self.out.slot();
        match self.defs.get(symbol) {
            Some(def) => self.out.assign(*def, slot),
            None if self.names.contains_key(symbol) => return None,
            None => _ = self.names.insert(*symbol, slot),
        }
        Some(slot)
    }

    pub(super) fn read_jsdoc(&mut self, Documented { template, types, typedefs }: Documented<'_>) {
        let mut spans = self.out.facts.spans.clone();
        spans.sort_by_key(|span| span.start);
        // The symbol that begins on the line after the comment, else the last that began before it and goes on.
        let owner = |reader: &Reader<'_>, offset: u32, line: u32| -> DefId {
            let (before, after) = spans.split_at(spans.partition_point(|span| span.start < offset));
            let next = after.first().filter(|span| reader.out.facts.def(span.def).line == line);
            next.or(before.last().filter(|span| span.end > offset)).map_or(TOP, |span| span.def)
        };
        let owners =
            Vec::from_iter(types.iter().map(|(offset, _)| owner(self, *offset, self.out.line(*offset))));
        let outer =
            Outer { declared: self.declared().into_iter().chain(typedefs).collect(), context: UNKNOWN };
        self.embed(template, outer, |reader, program| {
            let aliases = program.body.iter().filter_map(|statement| match statement {
                Statement::TSTypeAliasDeclaration(alias) => Some(alias),
                _ => None,
            });
            for (alias, ((_, slot), owner)) in aliases.zip(types.into_iter().zip(owners)) {
                reader.out.from = owner;
                let value = reader.typed(&alias.type_annotation);
                slot.into_iter().for_each(|slot| reader.out.widen(slot, value));
            }
        });
        self.out.from = TOP;
    }
}

/// Without the `*` that begins each further line, and with `Array.<T>` as `Array<T>`.
fn without_margins(code: &str) -> Vec<&str> {
    let lines = code.split_inclusive('\n').enumerate();
    let lines =
        lines.map(|(at, line)| if at == 0 { line } else { line.trim_start().trim_start_matches('*') });
    lines.flat_map(|line| line.split(".<").flat_map(|part| ["<", part]).skip(1)).collect()
}
