//! Svelte: the code in its markup's braces, blocks and directives.

use oxc_span::SourceType;

use super::markup::{Attribute, Braces, Markup, Token, bracketed, expressions, split, split_once};
use super::template::Template;

/// The name after one of these is a function of the script.
const APPLYING: [&str; 5] = ["use", "transition", "in", "out", "animate"];

pub fn template(source: &str) -> Template<'_> {
    let mut template = Template::new(source, SourceType::ts());
    for token in (Markup { rest: source, braces: Braces::Single }) {
        match token {
            Token::Open(tag) => {
                template.tags.push(tag.name);
                template.enter(tag.name);
                tag.attributes.iter().for_each(|own| attribute(&mut template, own));
                if tag.is_whole {
                    template.close(tag.name);
                }
            }
            Token::Close(name) => template.close(name),
            Token::Expression(code) => braces(&mut template, code.trim()),
            Token::Text(_) => {}
        }
    }
    template
}

fn attribute<'s>(template: &mut Template<'s>, &Attribute { name, value }: &Attribute<'s>) {
    match name.split('|').next().and_then(|name| name.split_once(':')) {
        Some(("let", own)) => {
            return template.open("", &["(", expressions(value).next().unwrap_or(own), ") => "]);
        }
        Some((kind, function)) if APPLYING.contains(&kind) => template.expression(function),
        Some(("bind" | "class" | "style", own)) if value.is_empty() => template.expression(own),
        _ => {}
    }
    expressions(value).for_each(|code| braces(template, code.trim().trim_start_matches("...")));
}

fn braces<'s>(template: &mut Template<'s>, code: &'s str) {
    if !code.starts_with(['#', ':', '/', '@']) || code.starts_with("/*") || code.starts_with("//") {
        return template.expression(code);
    }
    let (word, rest) = code.split_at(code.find(char::is_whitespace).unwrap_or(code.len()));
    let block = &word[1..];
    match word {
        "#each" => {
            let (list, names) = split_once(rest, " as ").unwrap_or((rest, "_"));
            let (names, key) =
                split_once(names, "(").map_or((names, ""), |(names, key)| (names, key.trim_end()));
            let mut names = split(names, ",");
            template.open(block, &["for (const ", names.next().unwrap_or_default(), " of (", list, "))"]);
            names.for_each(|index| _ = template.statement(&["let ", index]));
            template.expression(key.strip_suffix(')').unwrap_or(key));
        }
        "#await" => {
            let (promise, name) =
                split_once(rest, " then ").or(split_once(rest, " catch ")).unwrap_or((rest, "_"));
            template.open(block, &["for (const $$awaited of [", promise, "])"]);
            template.open("", &["for (const ", name, " of [$$awaited])"]);
        }
        ":then" | ":catch" if !rest.is_empty() => {
            template.open(
                "",
                &["for (const ", rest, if word == ":then" { " of [$$awaited])" } else { " of [])" }],
            );
        }
        "#snippet" => {
            let parameters = rest.find('(').map_or("", |at| bracketed(&rest[at..]).0);
            template.open(block, &["(", parameters, ") => "]);
        }
        "@const" => _ = template.statement(&["const ", rest]),
        ":else" => template.expression(rest.trim_start().strip_prefix("if").unwrap_or_default()),
        _ if word.starts_with('/') => template.close(block),
        _ => {
            template.expression(rest);
            if word.starts_with('#') {
                template.open(block, &[]);
            }
        }
    }
}
