//! Files with markup: their script blocks are code, and their templates use what those declare.

use std::ops::Range;

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use super::template::Outer;
use super::{Reader, astro, mdx, nuxt, pages, svelte, vue};
use crate::extract::offset_in;
use crate::facts::{Expr, How, Kind, TOP};
use crate::tree::file_name;

pub fn is_component(path: &str) -> bool {
    [".vue", ".svelte", ".astro", ".mdx", ".html"].iter().any(|ending| path.ends_with(ending))
}

/// The source with all but its scripts blanked, so that every offset stays.
pub fn scripts(path: &str, source: &str) -> String {
    let mut kept: Vec<u8> = source.bytes().map(|byte| if byte == b'\n' { byte } else { b' ' }).collect();
    let blocks = match path.rsplit('.').next() {
        Some("astro") => Vec::from_iter(astro::frontmatter(source)),
        Some("mdx") => mdx::scripts(source),
        // A page's scripts declare nothing that another file could import.
        Some("html") => Vec::new(),
        _ => script_elements(source),
    };
    blocks.into_iter().for_each(|block| kept[block.clone()].copy_from_slice(&source.as_bytes()[block]));
    String::from_utf8_lossy(&kept).into_owned()
}

fn script_elements(source: &str) -> Vec<Range<usize>> {
    let (mut blocks, mut done) = (Vec::new(), 0);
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
        blocks.push(start..done);
    }
    blocks
}

impl Reader<'_> {
    pub(super) fn template(&mut self, path: &str, source: &str, scripts: &str) {
        let ending = path.rsplit('.').next().unwrap_or_default();
        let template = match ending {
            "vue" => vue::template(source),
            "svelte" => svelte::template(source),
            "astro" => astro::template(source),
            "mdx" => mdx::template(source),
            _ if pages::is_page(source) => pages::template(source),
            _ => return self.read_template_file(path, source),
        };
        if matches!(ending, "html" | "astro") {
            self.note_loaded_scripts(source);
        }
        if !matches!(ending, "html" | "mdx") {
            self.define_component(path);
        }
        let outer = Outer { declared: self.declared(), context: self.props };
        template.tags.iter().for_each(|tag| self.tag(tag, &outer, offset_in(source, tag)));
        if template.has_gaps && ending != "html" {
            self.words(source, scripts);
        }
        self.read_template(template, outer);
    }

    /// `<cart-row>` is `CartRow`, and `<Menu.Item>` a member of `Menu`.
    fn tag(&mut self, tag: &str, outer: &Outer, at: u32) {
        let mut names = tag.split('.');
        let first = names.next().unwrap_or_default();
        if !tag.contains(['-', '.']) && !tag.contains(char::is_uppercase) {
            return;
        }
        let spellings = [first.to_owned(), first.to_upper_camel_case(), first.to_lower_camel_case()];
        let declared = spellings
            .iter()
            .take(if first.contains('-') { 3 } else { 1 })
            .find_map(|name| outer.declared.get(name));
        let meaning =
            declared.copied().unwrap_or_else(|| self.out.lookup(TOP, &format!("{}{first}!", nuxt::TAG)));
        self.out.refer(meaning, How::JSX, at);
        names.fold(meaning, |of, name| self.out.use_member(of, name, How::JSX, at));
    }

    fn define_component(&mut self, path: &str) {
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
    }

    /// Takes each word of a template that cannot be read as code for a use of what the scripts declare.
    fn words(&mut self, source: &str, scripts: &str) {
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
