//! Vue and Svelte files: their script blocks are code, and their templates use what those declare.

use super::Reader;
use crate::facts::{Expr, How, Kind, TOP};
use crate::tree::file_name;

pub fn is_component(path: &str) -> bool {
    path.ends_with(".vue") || path.ends_with(".svelte")
}

/// The source with all but its scripts blanked, so that every offset stays.
pub fn scripts(source: &str) -> String {
    let mut kept: Vec<u8> = source.bytes().map(|byte| if byte == b'\n' { byte } else { b' ' }).collect();
    let mut done = 0;
    while let Some(tag) = source[done..].find('<').map(|at| done + at) {
        if !source[tag..].starts_with("<script") || source[..tag].ends_with(['"', '\'', '`']) {
            done = tag
                + source[tag..].strip_prefix("<!--").map_or(1, |it| it.find("-->").unwrap_or(it.len()) + 4);
            continue;
        }
        // A `>` within quotes, as in `generic="T extends A<B>"`, does not end the tag.
        let mut is_quoted = false;
        let opened = source[tag..].find(|letter| {
            is_quoted ^= letter == '"';
            letter == '>' && !is_quoted
        });
        let start = opened.map_or(source.len(), |at| tag + at + 1);
        done = source[start..].find("</script").map_or(source.len(), |at| start + at);
        kept[start..done].copy_from_slice(&source.as_bytes()[start..done]);
    }
    String::from_utf8_lossy(&kept).into_owned()
}

impl Reader<'_> {
    pub(super) fn template(&mut self, path: &str, source: &str, scripts: &str) {
        let exported = self
            .out
            .facts
            .bindings
            .iter()
            .any(|it| it.scope == TOP && self.out.facts.name(it.name) == "default");
        let def = self.out.define(
            TOP,
            None,
            file_name(path).split('.').next().unwrap_or_default(),
            Kind::Function,
            0,
        );
        let component = self.out.expr(Expr::Def(def));
        self.export(TOP, "default", component);
        self.out.from = if exported { TOP } else { def };
        let fold = |name: &str| name.replace('-', "").to_lowercase();
        let declared = self
            .scoping
            .get_bindings(self.scoping.root_scope_id())
            .iter()
            .filter_map(|(name, symbol)| Some((name.as_str(), *self.names.get(symbol)?)));
        let declared: rustc_hash::FxHashMap<_, _> =
            declared.map(|(name, meaning)| (fold(name), (name, meaning))).collect();
        let words = source
            .split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter))
            .filter(|word| !word.is_empty());
        let end = source.rfind("<style").filter(|at| scripts.as_bytes()[*at] == b' ').unwrap_or(source.len());
        let mut marks = source
            .match_indices("<!--")
            .map(|(at, _)| at)
            .filter(|at| scripts.as_bytes()[*at] == b' ')
            .peekable();
        let mut comment_end = 0;
        let mut is_comment = |at: usize| {
            while let Some(start) = marks.next_if(|start| *start < at) {
                if start >= comment_end {
                    comment_end = source[start..].find("-->").map_or(source.len(), |it| start + it);
                }
            }
            at < comment_end
        };
        for (at, word) in words
            .map(|word| (word.as_ptr() as usize - source.as_ptr() as usize, word))
            .filter(|(at, _)| *at < end && scripts.as_bytes()[*at] == b' ' && !is_comment(*at))
        {
            let is_tag = source[..at].ends_with('<');
            let found = declared.get(&fold(word)).filter(|(name, _)| {
                (*name == word || (is_tag && word.contains('-'))) && !source[..at].ends_with(['.', '/'])
            });
            found.into_iter().for_each(|(_, meaning)| {
                _ = self.out.refer(*meaning, if is_tag { How::JSX } else { How::VALUE }, at as u32)
            });
        }
    }
}
