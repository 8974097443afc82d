//! What the walkers of several languages share.

use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::descriptor::{Lexeme, Lexemes};
use crate::facts::{ExprId, Facts};

/// Local names, by block.
#[derive(Default)]
pub struct Locals<'a> {
    current: FxHashMap<&'a str, ExprId>,
    /// Each declaration, with what it hides.
    declared: Vec<(&'a str, Option<ExprId>)>,
}

impl<'a> Locals<'a> {
    pub fn get(&self, name: &str) -> Option<ExprId> {
        self.current.get(name).copied()
    }

    pub fn declare(&mut self, name: &'a str, value: ExprId) {
        self.declared.push((name, self.current.insert(name, value)));
    }

    /// Give the result to `close` at the block's end.
    pub fn open(&self) -> usize {
        self.declared.len()
    }

    pub fn close(&mut self, block: usize) {
        for (name, hidden) in self.declared.drain(block..).rev() {
            match hidden {
                Some(value) => self.current.insert(name, value),
                None => self.current.remove(name),
            };
        }
    }
}

/// Recovering from a long run of errors takes tree-sitter quadratic time.
const MAX_PARSE_TIME: Duration = Duration::from_secs(10);

pub fn too_slow() -> Facts {
    Facts::skipped(format!("parsing it takes more than {} s", MAX_PARSE_TIME.as_secs()))
}

/// Parses the source, or with `part` only that range of it. `None` if that takes too long.
pub fn parse(
    language: tree_sitter::Language,
    source: &str,
    part: Option<tree_sitter::Range>,
) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language).ok()?;
    parser.set_included_ranges(part.as_slice()).ok()?;
    let began = Instant::now();
    let mut is_late = |_: &ParseState| began.elapsed() > MAX_PARSE_TIME;
    let options = ParseOptions::new().progress_callback(&mut is_late);
    parser.parse_with_options(
        &mut |at, _| source.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(options),
    )
}

pub fn lexemes(language: tree_sitter::Language, source: &str) -> Lexemes {
    let Some(tree) = parse(language, source, None) else { return Vec::new() };
    let (mut found, mut cursor) = (Vec::new(), tree.walk());
    loop {
        let lexeme = match cursor.node().kind() {
            kind if kind.contains("comment") => Some(Lexeme::Comment),
            kind if cursor.node().is_named()
                && ["string", "char_literal", "rune", "heredoc", "regex", "symbol_array"]
                    .iter()
                    .any(|it| kind.contains(it)) =>
            {
                Some(Lexeme::Literal)
            }
            _ => None,
        };
        found.extend(lexeme.map(|lexeme| (cursor.node().byte_range(), lexeme)));
        if lexeme.is_some() || !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return found;
                }
            }
        }
    }
}

pub trait NodeExt<'t> {
    fn field(self, name: &str) -> Option<Node<'t>>;
    fn fields(self, name: &str) -> Vec<Node<'t>>;
    /// The first child of this kind, named or not.
    fn child_of(self, kind: &str) -> Option<Node<'t>>;
    /// The named children, without comments.
    fn parts(self) -> Vec<Node<'t>>;
    fn text(self, source: &str) -> &str;
    fn at(self) -> u32;
    fn bytes(self) -> Range<u32>;
}

impl<'t> NodeExt<'t> for Node<'t> {
    fn field(self, name: &str) -> Option<Node<'t>> {
        self.child_by_field_name(name)
    }

    fn fields(self, name: &str) -> Vec<Node<'t>> {
        self.children_by_field_name(name, &mut self.walk()).filter(Node::is_named).collect()
    }

    fn child_of(self, kind: &str) -> Option<Node<'t>> {
        self.children(&mut self.walk()).find(|child| child.kind() == kind)
    }

    fn parts(self) -> Vec<Node<'t>> {
        self.named_children(&mut self.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
    }

    fn text(self, source: &str) -> &str {
        source.get(self.byte_range()).unwrap_or_default()
    }

    fn at(self) -> u32 {
        self.start_byte() as u32
    }

    fn bytes(self) -> Range<u32> {
        self.at()..self.end_byte() as u32
    }
}
