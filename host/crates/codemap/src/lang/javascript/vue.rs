//! Vue: the code in a template's directives and moustaches.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use oxc_span::SourceType;

use super::markup::{Attribute, Braces, Markup, Tag, Token, split, split_once};
use super::template::Template;

const OWN_DIRECTIVES: [&str; 15] = [
    "if", "else", "else-if", "for", "show", "model", "on", "bind", "slot", "html", "text", "once", "memo",
    "pre", "cloak",
];

pub fn template(source: &str) -> Template<'_> {
    let (mut template, mut verbatim) = (Template::new(source, SourceType::ts()), None);
    for token in (Markup { rest: source, braces: Braces::Double }) {
        match token {
            Token::Close(name) if verbatim == Some(name) => verbatim = None,
            _ if verbatim.is_some() => {}
            Token::Open(tag) if tag.value("v-pre").is_some() && !tag.is_whole => verbatim = Some(tag.name),
            Token::Open(tag) if tag.name == "style" => {
                let bound = tag.raw.split("v-bind(").skip(1).filter_map(|rest| rest.split(')').next());
                bound.for_each(|code| template.expression(code.trim_matches(['"', '\''])));
            }
            Token::Open(tag) if tag.name != "script" => element(&mut template, &tag),
            Token::Close(name) => template.close(name),
            Token::Expression(code) => template.expression(code),
            Token::Open(_) | Token::Text(_) => {}
        }
    }
    template
}

fn element<'s>(template: &mut Template<'s>, tag: &Tag<'s>) {
    template.tags.push(tag.name);
    template.has_gaps |=
        tag.name == "template" && tag.value("lang").is_some_and(|language| language != "html");
    template.enter(tag.name);
    if let Some((names, list)) =
        tag.value("v-for").and_then(|each| split_once(each, " in ").or(split_once(each, " of ")))
    {
        let names = names.trim();
        let mut names =
            split(names.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(names), ",");
        template.open("", &["for (const ", names.next().unwrap_or_default(), " of (", list, "))"]);
        names.for_each(|index| _ = template.statement(&["let ", index]));
    }
    let is_slot = |name: &str| name.starts_with('#') || name.starts_with("v-slot") || name == "slot-scope";
    tag.attributes
        .iter()
        .filter(|attribute| !is_slot(attribute.name))
        .for_each(|attribute| directive(template, attribute));
    if let Some(slot) =
        tag.attributes.iter().find(|attribute| is_slot(attribute.name) && !attribute.value.is_empty())
    {
        template.open("", &["(", slot.value, ") => "]);
    }
    if tag.is_whole {
        template.close(tag.name);
    }
}

fn directive<'s>(template: &mut Template<'s>, &Attribute { name, value }: &Attribute<'s>) {
    // A name that is spelt another way in the script still belongs to this line.
    let respelt =
        |template: &mut Template<'s>, spelling: String| template.statement(&[&name[..0], &spelling]);
    let word = name.strip_prefix("v-").and_then(|rest| rest.split([':', '.']).next());
    if let Some(custom) = word.filter(|word| !OWN_DIRECTIVES.contains(word)) {
        respelt(template, format!("v{}", custom.to_upper_camel_case()));
    }
    match word {
        Some("for") => {}
        _ if name.starts_with('@') || word == Some("on") => _ = template.statement(&["{", value, "\n}"]),
        None if value.is_empty() && name.starts_with(':') => {
            _ = respelt(template, name.to_lower_camel_case())
        }
        None if name == "ref" && value.chars().all(char::is_alphanumeric) => template.expression(value),
        None if !name.starts_with([':', '.']) => {}
        _ => template.expression(value),
    }
}
