//! Macros are not expanded. Their input is read as items if it parses so, and else as loose tokens.

use tree_sitter::{Node, Range, Tree};

use super::items::Place;
use super::{Reader, field_key};
use crate::facts::{ExprId, How, UNKNOWN};
use crate::lang::syntax::{self, NodeExt};

/// Each level is parsed again, so their number is bounded.
const MAX_MACRO_DEPTH: u32 = 6;

const SERDE_FUNCTIONS: [&str; 4] = ["default", "serialize_with", "deserialize_with", "skip_serializing_if"];

impl Reader<'_> {
    fn macro_name(&mut self, name: &str, at: u32) {
        // One that is imported is found by the import, like any other name.
        let imported = self.path_start(name);
        let published = self.out.lookup(self.module, &format!("{name}!"));
        let is_imported = self.items.get(name).is_some();
        self.out.refer(if is_imported { imported } else { published }, How::CALLS, at);
    }

    /// Notes the use of the macro, and returns its input.
    fn invocation<'t>(&mut self, node: Node<'t>) -> Option<Node<'t>> {
        match node.field("macro")? {
            name if name.kind() == "identifier" => self.macro_name(name.text(self.source), name.at()),
            path => _ = self.path(path, How::CALLS),
        }
        node.parts().into_iter().find(|part| part.kind() == "token_tree")
    }

    fn parse_inside(&self, tokens: Node<'_>) -> Option<Tree> {
        let (open, close) = (tokens.child(0)?, tokens.child(tokens.child_count().checked_sub(1)?)?);
        let range = Range {
            start_byte: open.end_byte(),
            end_byte: close.start_byte(),
            start_point: open.end_position(),
            end_point: close.start_position(),
        };
        let is_worth_it = self.macro_depth < MAX_MACRO_DEPTH && range.start_byte < range.end_byte;
        syntax::parse(tree_sitter_rust::LANGUAGE.into(), self.source, Some(is_worth_it.then_some(range)?))
            .filter(|tree| !tree.root_node().has_error())
    }

    pub(super) fn item_macro(&mut self, node: Node<'_>, place: &mut Place) {
        if !matches!(place, Place::Local) {
            self.out.facts.contracts.open_scopes.push(self.module);
        }
        let Some(input) = self.invocation(node) else { return };
        self.macro_depth += 1;
        match self.parse_inside(input) {
            Some(tree) => self.items(tree.root_node(), place),
            // As in `cfg_if!`, blocks within may still hold items.
            None if node.text(self.source).contains("#[cfg(") => {
                let blocks = input.parts().into_iter().filter(|it| it.text(self.source).starts_with('{'));
                blocks
                    .filter_map(|block| self.parse_inside(block))
                    .collect::<Vec<_>>()
                    .iter()
                    .for_each(|tree| self.items(tree.root_node(), place));
                self.tokens(input, false);
            }
            None => _ = self.tokens(input, false),
        }
        self.macro_depth -= 1;
    }

    pub(super) fn expression_macro(&mut self, node: Node<'_>) -> ExprId {
        let Some(input) = self.invocation(node) else { return UNKNOWN };
        self.macro_depth += 1;
        let value = match input.text(self.source).starts_with('{').then(|| self.parse_inside(input)).flatten()
        {
            Some(tree) => self.statements(tree.root_node()),
            None => self.tokens(input, false),
        };
        self.macro_depth -= 1;
        match node.field("macro").map(|it| it.field("name").unwrap_or(it).text(self.source)) {
            Some("vec") => self.out.container(value),
            Some("ready") => self.out.element(value),
            _ => UNKNOWN,
        }
    }

    /// Names in a rule mean something only where it is used, but for paths from the crate's root.
    pub(super) fn macro_rules(&mut self, node: Node<'_>) -> ExprId {
        node.parts()
            .into_iter()
            .filter_map(|rule| rule.field("right"))
            .for_each(|body| _ = self.tokens(body, true));
        UNKNOWN
    }

    pub(super) fn attribute(&mut self, attribute: Node<'_>) {
        let Some(name) = attribute.named_child(0) else { return };
        match attribute.field("arguments") {
            Some(derived) if name.text(self.source) == "derive" => _ = self.tokens(derived, false),
            Some(options) if name.text(self.source) == "serde" => {
                // These name a function in a string.
                let (source, tokens) = (self.source, Vec::from_iter(options.children(&mut options.walk())));
                for option in tokens
                    .windows(3)
                    .filter(|it| SERDE_FUNCTIONS.contains(&it[0].text(source)) && it[1].kind() == "=")
                {
                    let mut names = option[2].text(source).trim_matches('"').split("::");
                    let start = self.path_start(names.next().unwrap_or_default());
                    let function = names.fold(start, |of, name| self.out.member(of, name));
                    self.out.refer(function, How::GIVES, option[2].at());
                }
            }
            _ if name.kind() == "scoped_identifier" => _ = self.path(name, How::DECORATOR),
            _ => {}
        }
    }

    /// Follows runs such as `a::b(…).c`, and gives the value of the last.
    fn tokens(&mut self, tree: Node<'_>, only_from_root: bool) -> ExprId {
        if !self.out.enter() {
            return UNKNOWN;
        }
        let (source, tokens) = (self.source, Vec::from_iter(tree.children(&mut tree.walk())));
        let text = |at: usize| tokens.get(at).map_or("", |it| it.text(source));
        let mut current = None;
        for (at, token) in tokens.iter().enumerate().take(tokens.len().saturating_sub(1)).skip(1) {
            let (name, before, after) = (text(at), text(at - 1), text(at + 1));
            let how = match after {
                "::" => Self::prefix_use(name),
                _ if after.starts_with('(') || after == "!" => How::CALLS,
                _ => How::VALUE,
            };
            let is_word = matches!(token.kind(), "identifier" | "self" | "super" | "crate")
                || name == "$crate"
                || (name == "default" && before == "::");
            current = match (before, current) {
                _ if matches!(name, "." | "::") => current,
                _ if token.kind().starts_with("token_") => {
                    self.tokens(*token, only_from_root);
                    current.filter(|_| name.starts_with('(')).map(|callee| self.out.call(callee))
                }
                _ if token.kind() == "string_literal" && !only_from_root => {
                    // What `"{NAME}"` captures. Variables are lower case, and no symbols.
                    let captured = name.split('{').skip(1).filter_map(|it| it.split(['}', ':']).next());
                    for name in captured.filter(|it| it.starts_with(char::is_uppercase)) {
                        let named = self.path_start(name);
                        self.out.refer(named, How::GIVES, token.at());
                    }
                    None
                }
                _ if !is_word => None,
                ("::", Some(of)) => Some(self.out.use_member(of, name, how, token.at())),
                (".", of) if !only_from_root => {
                    let key = if how == How::VALUE { field_key(name) } else { name.to_owned() };
                    Some(self.out.use_member(
                        of.unwrap_or(UNKNOWN),
                        &key,
                        if how == How::VALUE { how } else { How::CALLS },
                        token.at(),
                    ))
                }
                ("." | "::" | "'" | "$" | "fn" | "let" | "|", _) => None,
                _ if after == "!" => {
                    self.macro_name(name, token.at());
                    None
                }
                _ if matches!(after, ":" | "=" | "|") || (only_from_root && !name.ends_with("crate")) => None,
                _ if name == "self" && after != "::" => Some(self.own_value),
                _ => Some(self.variables.get(name).filter(|_| after != "::").unwrap_or_else(|| {
                    let named = self.path_start(name);
                    self.out.refer(named, how, token.at())
                })),
            };
        }
        self.out.leave();
        self.out.held(current.unwrap_or(UNKNOWN))
    }
}
