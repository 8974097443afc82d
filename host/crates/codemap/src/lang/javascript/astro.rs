//! Astro: the frontmatter is the script, and the markup holds JSX in braces.

use std::ops::Range;

use oxc_span::SourceType;

use super::markup::{Braces, Markup, Token, expressions};
use super::pages;
use super::template::Template;

const FENCE: &str = "---";

/// Between the fences.
pub fn frontmatter(source: &str) -> Option<Range<usize>> {
    let start = source.len() - source.trim_start_matches('\u{feff}').trim_start().strip_prefix(FENCE)?.len();
    Some(start..source[start..].find("\n---").map_or(source.len(), |length| start + length))
}

pub fn template(source: &str) -> Template<'_> {
    let mut template = Template::new(source, SourceType::tsx());
    jsx(&mut template, &source[frontmatter(source).map_or(0, |script| script.end)..]);
    template
}

pub fn jsx<'s>(template: &mut Template<'s>, markup: &'s str) {
    for token in (Markup { rest: markup, braces: Braces::Single }) {
        match token {
            Token::Open(tag) if tag.name == "script" => pages::script(template, &tag),
            Token::Open(tag) => {
                template.tags.push(tag.name);
                let all = tag.attributes.iter().flat_map(|attribute| expressions(attribute.value));
                all.for_each(|code| template.expression(code.trim().trim_start_matches("...")));
            }
            Token::Expression(code) if !code.trim_start().starts_with("/*") => template.expression(code),
            _ => {}
        }
    }
}
