//! Razor: a component or view is read as the class that its compiler would make of it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::{Extract, offset_in};
use crate::facts::{Facts, NAMESPACE};
use crate::lang::descriptor::Family;
use crate::lang::shaped::Namespaces;
use crate::resolve::{Reach, Resolver, Target};
use crate::tree::{FileId, Tree, file_name, folders_above, join, parent};

const STATEMENTS: [&str; 9] = ["if", "for", "foreach", "while", "switch", "using", "lock", "try", "do"];
const VOID_TAGS: [&str; 6] = ["br", "hr", "img", "input", "link", "meta"];

pub fn is_razor(path: &str) -> bool {
    path.ends_with(".razor") || path.ends_with(".cshtml")
}

/// Its directives hold for all files in and below its folder.
pub fn is_imports(path: &str) -> bool {
    matches!(file_name(path), "_Imports.razor" | "_ViewImports.cshtml")
}

pub fn class(path: &str, source: &str) -> Extract {
    let (usings, namespace, bases, members, body) = Default::default();
    let mut page = Page { source, rest: source, usings, namespace, bases, members, body };
    page.markup(false);
    let mut class = page.usings;
    if !is_imports(path) {
        let name =
            file_name(path).trim_end_matches(".razor").replace(|letter: char| !letter.is_alphanumeric(), "_");
        class.append(&page.namespace);
        class.write_for(
            &format!(
                "partial class {}",
                if name.starts_with(char::is_numeric) { format!("_{name}") } else { name }
            ),
            0,
        );
        class.append(&page.bases);
        class.write("{\n");
        class.append(&page.members);
        // A destructor's body is walked, and makes no symbol.
        class.write("\n~Markup() {\n");
        class.append(&page.body);
        class.write("\n}}");
    }
    class
}

struct Page<'s> {
    source: &'s str,
    rest: &'s str,
    usings: Extract,
    namespace: Extract,
    bases: Extract,
    members: Extract,
    body: Extract,
}

fn is_of_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The length of the string, character or comment that `code` begins with, else of its first character.
fn token_length(code: &str) -> usize {
    let until = |end: &str| code[2..].find(end).map_or(code.len(), |at| at + 2 + end.len());
    match code.chars().next() {
        _ if code.starts_with("//") => until("\n"),
        _ if code.starts_with("/*") => until("*/"),
        Some(quote @ ('"' | '\'')) => {
            let mut is_escaped = false;
            let end = code[1..].find(|letter| {
                let ends = letter == '\n' || (letter == quote && !is_escaped);
                is_escaped = letter == '\\' && !is_escaped;
                ends
            });
            end.map_or(code.len(), |at| at + 2)
        }
        first => first.map_or(0, char::len_utf8),
    }
}

/// The length up to and with the bracket that closes the first.
fn bracketed_length(code: &str) -> usize {
    let (mut at, mut depth) = (0, 0);
    while at < code.len() && (at == 0 || depth > 0) {
        depth += i32::from(code[at..].starts_with(['(', '[', '{']))
            - i32::from(code[at..].starts_with([')', ']', '}']));
        at += token_length(&code[at..]);
    }
    at
}

impl<'s> Page<'s> {
    fn take(&mut self, length: usize) -> &'s str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length.min(self.rest.len()));
        taken
    }

    fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'s str {
        self.take(self.rest.find(|letter| !fits(letter)).unwrap_or(self.rest.len()))
    }

    fn skip_past(&mut self, end: &str) {
        self.take(self.rest.find(end).map_or(self.rest.len(), |at| at + end.len()));
    }

    fn evaluate(&mut self, before: &str, code: &'s str) {
        self.body.write(before);
        self.body.copy(self.source, code);
        self.body.write(");\n");
    }

    /// To the file's end, or with `is_one_element` to the end of the element that begins here.
    fn markup(&mut self, is_one_element: bool) {
        let mut depth = 0;
        while !self.rest.is_empty() {
            let text = self.take_while(|letter| !matches!(letter, '<' | '@'));
            if self.rest.starts_with("</") {
                self.skip_past(">");
                depth -= 1;
            } else if self.rest.starts_with('<') {
                depth += i32::from(self.tag());
            } else if text.ends_with(char::is_alphanumeric) && !self.rest.starts_with("@(") {
                // It is part of an address.
                self.take(1);
            } else {
                self.transition();
            }
            if is_one_element && depth <= 0 {
                return;
            }
        }
    }

    /// Whether it opens an element.
    fn tag(&mut self) -> bool {
        self.take(1);
        let name = self.take_while(|letter| is_of_name(letter) || matches!(letter, '.' | '-'));
        let is_component = name.starts_with(char::is_uppercase);
        if is_component {
            self.evaluate("_ = typeof(", name);
        }
        while !name.is_empty() && !self.rest.is_empty() {
            self.take_while(char::is_whitespace);
            let attribute = self.take_while(|letter| !letter.is_whitespace() && !matches!(letter, '=' | '>'));
            if self.rest.starts_with('>') {
                self.take(1);
                return !attribute.ends_with('/') && !VOID_TAGS.contains(&name);
            } else if self.rest.starts_with('=') {
                self.take(1);
                self.attribute_value(attribute.starts_with('@'), is_component);
            }
        }
        false
    }

    fn attribute_value(&mut self, is_directive: bool, is_of_component: bool) {
        let Some(quote) = self.rest.chars().next().filter(|first| matches!(first, '"' | '\'')) else {
            return if self.rest.starts_with('@') {
                self.transition()
            } else {
                _ = self.take_while(is_of_name)
            };
        };
        self.take(1);
        let value = self.rest.split(quote).next().unwrap_or_default();
        // Only the component knows which of its parameters are text.
        let is_code =
            value.contains("=>") || value.chars().all(|letter| is_of_name(letter) || ".()".contains(letter));
        if !value.is_empty() && !value.starts_with('@') && (is_directive || (is_of_component && is_code)) {
            let mut length = 0;
            while length < self.rest.len() && !self.rest[length..].starts_with(quote) {
                let rest = &self.rest[length..];
                length += if rest.starts_with('(') { bracketed_length(rest) } else { token_length(rest) };
            }
            let code = self.take(length);
            self.evaluate("_ = (", code);
        }
        loop {
            self.take_while(|letter| letter != quote && letter != '@');
            if !self.rest.starts_with('@') {
                self.take(1);
                return;
            }
            self.transition();
        }
    }

    /// What follows an `@`.
    fn transition(&mut self) {
        self.take(1);
        let word = self.rest.split(|letter| !is_of_name(letter)).next().unwrap_or_default();
        let next = self.rest[word.len()..].trim_start();
        match word {
            "" if self.rest.starts_with('*') => self.skip_past("*@"),
            "" if self.rest.starts_with('{') => self.statement(),
            "" if self.rest.starts_with('(') => {
                let code = self.take(bracketed_length(self.rest));
                self.evaluate("_ = (", code);
            }
            "" if self.rest.starts_with('@') => _ = self.take(1),
            "" => {}
            "code" | "functions" if next.starts_with('{') => {
                self.rest = next;
                let block = &self.take(bracketed_length(next))[1..];
                self.members.copy(self.source, block.strip_suffix('}').unwrap_or(block));
                self.members.write("\n");
            }
            _ if STATEMENTS.contains(&word) && next.starts_with(['(', '{']) => self.statement(),
            "using" | "namespace" | "inject" | "model" | "inherits" | "implements" | "layout"
                if self.rest[word.len()..].starts_with(' ') =>
            {
                self.rest = next;
                let line = self.take_while(|letter| letter != '\n').trim().trim_end_matches(';');
                self.directive(word, line);
            }
            "page" | "attribute" | "typeparam" | "rendermode" | "section" | "addTagHelper" => {
                _ = self.take(word.len())
            }
            _ => self.expression(word == "await"),
        }
    }

    fn directive(&mut self, word: &str, line: &'s str) {
        let first_base = if self.bases.code.is_empty() { " : " } else { ", " };
        let (part, before, after) = match word {
            "using" => (&mut self.usings, "using ", ";\n"),
            "namespace" => (&mut self.namespace, "namespace ", ";\n"),
            "inject" => (&mut self.members, "", ";\n"),
            "model" => (&mut self.members, "", " Model;\n"),
            "layout" => return self.evaluate("_ = typeof(", line),
            _ => (&mut self.bases, first_base, " "),
        };
        part.write_for(before, offset_in(self.source, line));
        part.copy(self.source, line);
        part.write(after);
    }

    /// Such as `cart.Rows[0].Total()`, which ends where a space comes.
    fn expression(&mut self, is_awaited: bool) {
        let (code, mut length) =
            (self.rest, if is_awaited { self.rest.find(' ').map_or(0, |at| at + 1) } else { 0 });
        loop {
            let rest = &code[length..];
            let member = ["?.", "!.", "."].iter().find_map(|dot| rest.strip_prefix(dot)).unwrap_or(rest);
            length += match member.find(|letter| !is_of_name(letter)).unwrap_or(member.len()) {
                _ if rest.starts_with(['(', '[']) => bracketed_length(rest),
                0 => break,
                name => rest.len() - member.len() + name,
            };
        }
        let code = self.take(length);
        self.evaluate("_ = (", code);
    }

    /// Code up to the end of its block, with the markup within it.
    fn statement(&mut self) {
        let (mut depth, mut last) = (0, ' ');
        let mut pending = self.rest;
        while let Some(letter) = self.rest.chars().next() {
            let starts_statement = depth > 0 && matches!(last, '{' | '}' | ';' | ':');
            if starts_statement && matches!(letter, '<' | '@') {
                self.body.copy(self.source, &pending[..pending.len() - self.rest.len()]);
                match letter {
                    '<' => self.markup(true),
                    _ if self.rest.starts_with("@:") => self.line_of_text(),
                    _ => self.transition(),
                }
                pending = self.rest;
                continue;
            }
            let token =
                self.take(if letter == '(' { bracketed_length(self.rest) } else { token_length(self.rest) });
            last = if letter.is_whitespace() || token.starts_with("//") { last } else { letter };
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            let goes_on = || {
                let word = self.rest.trim_start().split(|letter| !is_of_name(letter)).next();
                matches!(word, Some("else" | "catch" | "finally"))
            };
            if letter == '}' && depth <= 0 && !goes_on() {
                break;
            }
        }
        self.body.copy(self.source, &pending[..pending.len() - self.rest.len()]);
        self.body.write("\n");
    }

    fn line_of_text(&mut self) {
        self.take(2);
        while !self.rest.is_empty() && !self.rest.starts_with('\n') {
            self.take_while(|letter| !matches!(letter, '@' | '\n'));
            if self.rest.starts_with('@') {
                self.transition();
            }
        }
    }
}

/// C#'s namespaces, with those that Razor files get from their place.
pub struct Places {
    code: Namespaces,
    /// For each Razor file: its namespace unless it declares one, and the namespaces that it has open.
    files: FxHashMap<FileId, (Option<String>, Vec<String>)>,
    namespaces: FxHashSet<String>,
}

impl Places {
    pub fn new(family: &Family<'_>, code: Namespaces) -> Self {
        let tree = family.tree;
        let projects = tree.configs.iter().filter(|(path, _)| super::is_project(path));
        let roots = FxHashMap::from_iter(projects.map(|(path, text)| {
            let declared = text.split_once("<RootNamespace>").and_then(|(_, rest)| rest.split('<').next());
            (parent(path), declared.unwrap_or(file_name(path).trim_end_matches(".csproj")))
        }));
        let place = |file: FileId| {
            let path = tree.path(file);
            let imports = if path.ends_with(".razor") { "_Imports.razor" } else { "_ViewImports.cshtml" };
            let directives = |folder: &str, word: &'static str| {
                let lines = tree
                    .configs
                    .get(join(folder, imports).as_str())
                    .into_iter()
                    .flat_map(|text| text.lines());
                lines.filter_map(move |line| {
                    Some(
                        line.trim_start_matches('\u{feff}')
                            .trim()
                            .strip_prefix(word)?
                            .trim()
                            .trim_end_matches(';'),
                    )
                })
            };
            let namespace = folders_above(path).find_map(|folder| {
                let start = directives(folder, "@namespace ").next().or(roots.get(folder).copied())?;
                let below = parent(path)[folder.len()..].split('/').filter(|name| !name.is_empty());
                Some(Vec::from_iter([start].into_iter().chain(below)).join(".").replace(['-', ' '], "_"))
            });
            let declares_one = family.facts[file].declared_modules().any(|(_, mark)| mark == NAMESPACE);
            let opened =
                folders_above(path).flat_map(|folder| directives(folder, "@using ")).map(str::to_owned);
            (
                file,
                (
                    namespace.filter(|_| !declares_one),
                    opened.chain(code.opens(tree, file).iter().cloned()).collect(),
                ),
            )
        };
        let files: FxHashMap<_, (Option<String>, _)> =
            family.files.iter().copied().filter(|file| is_razor(tree.path(*file))).map(place).collect();
        let namespaces = files.values().filter_map(|(namespace, _)| namespace.clone()).collect();
        Self { code, files, namespaces }
    }
}

impl Resolver for Places {
    fn import(&self, tree: &Tree, from: FileId, specifier: &str) -> Target {
        if self.namespaces.contains(specifier) {
            Target::Asset
        } else {
            self.code.import(tree, from, specifier)
        }
    }

    fn reach_of<'a>(&self, tree: &Tree, path: &'a str, facts: &Facts) -> Reach<'a> {
        if is_razor(path) { Reach::Imports } else { self.code.reach_of(tree, path, facts) }
    }

    fn namespace(&self, _: &Tree, file: FileId) -> Option<&str> {
        self.files.get(&file)?.0.as_deref()
    }

    fn opens(&self, tree: &Tree, from: FileId) -> &[String] {
        self.files.get(&from).map_or_else(|| self.code.opens(tree, from), |(_, opened)| opened)
    }
}
