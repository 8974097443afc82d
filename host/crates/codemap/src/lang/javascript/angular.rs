//! Angular: a template's names are members of the component that has it, inline or by `templateUrl`.

use oxc_ast::ast::{self, Expression as Js};
use oxc_span::{GetSpan, SourceType};

use super::markup::{Attribute, Braces, Markup, Tag, Token, bracketed, split, split_once, top_level};
use super::template::{Outer, Template};
use super::{Reader, key_name};
use crate::facts::{DefId, Expr, ExprId, INCLUDE, ImportMode, TOP};
use crate::tree::file_name;

/// Before the path of a template.
pub const TEMPLATE: &str = "?template:";
/// From a template, the file of its component.
pub const COMPONENT: &str = "?component";
const BLOCKS: [&str; 12] = [
    "if",
    "else",
    "for",
    "empty",
    "switch",
    "case",
    "default",
    "defer",
    "placeholder",
    "loading",
    "error",
    "let",
];
/// The name of a block that a brace closes.
const BLOCK: &str = "@";

/// What a component's file binds an instance as.
fn key(template: &str) -> String {
    format!("component of {}", file_name(template))
}

impl Reader<'_> {
    pub(super) fn note_component(&mut self, class: &ast::Class<'_>, def: DefId) {
        let calls = class.decorators.iter().filter_map(|decorator| match &decorator.expression {
            Js::CallExpression(call) if call.callee_name() == Some("Component") => {
                call.arguments.first()?.as_expression()
            }
            _ => None,
        });
        let options = calls
            .filter_map(|given| if let Js::ObjectExpression(object) = given { Some(object) } else { None });
        for option in
            options.flat_map(|object| &object.properties).filter_map(ast::ObjectPropertyKind::as_property)
        {
            let (span, instance) = (option.value.span(), self.out.instance_of_def(def));
            match (key_name(&option.key).as_deref(), &option.value) {
                (Some("templateUrl"), Js::StringLiteral(path)) => {
                    self.out.import(
                        &format!("{TEMPLATE}{}", path.value),
                        Some(INCLUDE),
                        ImportMode::Lazy,
                        span.start,
                    );
                    self.out.bind(TOP, &key(&path.value), instance);
                }
                (Some("template"), Js::StringLiteral(_) | Js::TemplateLiteral(_)) => {
                    self.inline_templates.push((def, span.shrink(1)));
                }
                _ => {}
            }
        }
    }

    pub(super) fn read_inline_templates(&mut self, source: &str) {
        let is_angular = || {
            self.out
                .facts
                .imports
                .iter()
                .any(|import| self.out.facts.name(import.specifier) == "@angular/core")
        };
        if self.inline_templates.is_empty() || !is_angular() {
            return;
        }
        for (class, span) in std::mem::take(&mut self.inline_templates) {
            let instance = self.out.instance_of_def(class);
            self.out.from = class;
            self.read_angular(source, span.source_text(source), instance);
        }
        self.out.from = TOP;
    }

    pub(super) fn read_template_file(&mut self, path: &str, source: &str) {
        let import = self.out.import(COMPONENT, None, ImportMode::Declaration, 0);
        let module = self.out.expr(Expr::Import(import));
        let instance = self.out.member(module, &key(path));
        self.read_angular(source, source, instance);
    }

    fn read_angular(&mut self, source: &str, markup: &str, context: ExprId) {
        self.read_template(template(source, markup), Outer { declared: Default::default(), context });
    }
}

fn template<'s>(source: &'s str, whole: &'s str) -> Template<'s> {
    let (mut template, mut markup) =
        (Template::new(source, SourceType::ts()), Markup { rest: whole, braces: Braces::Double });
    loop {
        if let Some(rest) = block(&mut template, markup.rest) {
            markup.rest = rest;
            continue;
        }
        match markup.next() {
            Some(Token::Open(tag)) => element(&mut template, &tag),
            Some(Token::Close(name)) => template.close(name),
            Some(Token::Expression(code)) => expression(&mut template, code),
            Some(Token::Text(text)) if text.starts_with('}') => template.close(BLOCK),
            Some(Token::Text(_)) => {}
            None => return template,
        }
    }
}

/// Reads the heading of a block such as `@if (…) {`, and gives what follows.
fn block<'s>(template: &mut Template<'s>, markup: &'s str) -> Option<&'s str> {
    let rest = markup.strip_prefix('@')?;
    let (word, rest) = rest.split_at(rest.find(|letter: char| !letter.is_alphabetic())?);
    let rest = BLOCKS.contains(&word).then(|| rest.trim_start())?;
    if word == "let" {
        let (declaration, rest) = rest.split_once(';')?;
        let (name, value) = declaration.split_once('=')?;
        declare(template, name, value);
        return Some(rest);
    }
    let rest = rest.strip_prefix("if").unwrap_or(rest).trim_start();
    let (heading, rest) = if rest.starts_with('(') { bracketed(rest) } else { ("", rest) };
    let rest = rest.trim_start().strip_prefix('{')?;
    template.open(BLOCK, &[]);
    clauses(template, heading);
    Some(rest)
}

fn element<'s>(template: &mut Template<'s>, tag: &Tag<'s>) {
    // Its siblings see a reference too.
    let references = tag.attributes.iter().filter_map(|attribute| attribute.name.strip_prefix('#'));
    references.for_each(|name| _ = template.statement(&["var ", name]));
    template.enter(tag.name);
    for &Attribute { name, value } in &tag.attributes {
        if name.starts_with('*') {
            template.open("", &[]);
            clauses(template, value);
        } else if let Some(local) = name.strip_prefix("let-") {
            template.open("", &["for (const ", local, " of [])"]);
        }
    }
    for &Attribute { name, value } in &tag.attributes {
        if name.starts_with('(') {
            template.statement(&["{", value, "\n}"]);
        } else if name.starts_with('[') {
            expression(template, value);
        } else {
            value
                .split("{{")
                .skip(1)
                .filter_map(|rest| rest.split("}}").next())
                .for_each(|code| expression(template, code));
        }
    }
    if tag.is_whole {
        template.close(tag.name);
    }
}

/// The heading of a block, or the microsyntax of a directive: `let row of rows; trackBy: id; index as at`.
fn clauses<'s>(template: &mut Template<'s>, all: &'s str) {
    let mut subject = "";
    for (position, clause) in split(all, ";").enumerate() {
        let is_declaration = clause.starts_with("let ");
        let code = clause.strip_prefix("let ").unwrap_or(clause);
        // All but the first begin with a key.
        let keyed = code.split_once([' ', ':']).filter(|_| position > 0).map_or(code, |(_, value)| value);
        match split_once(code, " of ") {
            Some((name, list)) => {
                template
                    .open("", &[&["for (const ", name, " of ("][..], &without_pipes(list), &["))"]].concat());
            }
            None if is_declaration => {
                split(code, ",").for_each(|local| {
                    _ = template.statement(&["let ", local.split('=').next().unwrap_or(local)])
                });
            }
            None if let Some(name) = code.strip_prefix("as ") => declare(template, name, subject),
            None if let Some((value, name)) = split_once(code, " as ") => {
                declare(template, name, if position == 0 { value } else { "0" });
            }
            None => {
                subject = keyed;
                expression(template, keyed);
            }
        }
    }
}

fn declare<'s>(template: &mut Template<'s>, name: &'s str, value: &'s str) {
    template.open("", &[&["for (const ", name, " of ["][..], &without_pipes(value), &["])"]].concat());
}

fn expression<'s>(template: &mut Template<'s>, code: &'s str) {
    if !code.trim().is_empty() {
        template.statement(&[&["("][..], &without_pipes(code), &[")"]].concat());
    }
}

/// The same code with each `value | pipe: argument` as `(argument, value)`.
fn without_pipes(code: &str) -> Vec<&str> {
    let is_pipe = |(at, letter): &(usize, char)| {
        *letter == '|' && !code[..*at].ends_with('|') && !code[at + 1..].starts_with('|')
    };
    let pipes = Vec::from_iter(top_level(code).filter(is_pipe).map(|(at, _)| at).chain([code.len()]));
    let mut parts = within_brackets(&code[..pipes[0]]);
    if pipes.len() > 1 {
        let arguments = pipes.windows(2).flat_map(|ends| split(&code[ends[0] + 1..ends[1]], ":").skip(1));
        let before = arguments.flat_map(|argument| [within_brackets(argument), vec![","]].concat());
        parts = ["("].into_iter().chain(before).chain(parts).chain([")"]).collect();
    }
    parts
}

/// For code that has pipes only within its parentheses.
fn within_brackets(code: &str) -> Vec<&str> {
    let (mut parts, mut done) = (Vec::new(), 0);
    for (at, _) in top_level(code).filter(|(_, letter)| *letter == '(' && code.contains('|')) {
        let inner = bracketed(&code[at..]).0;
        parts.push(&code[done..=at]);
        parts.extend(without_pipes(inner));
        done = at + 1 + inner.len();
    }
    parts.push(&code[done..]);
    parts
}
