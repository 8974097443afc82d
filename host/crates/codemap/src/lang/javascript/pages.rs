//! HTML pages: the scripts that they load, and the globals that classic scripts of one page share.

use oxc_ast::ast::{Program, Statement};
use rustc_hash::FxHashMap;

use super::Reader;
use super::markup::{Braces, Markup, Tag, Token};
use super::template::Template;
use crate::facts::{Expr, INCLUDE, ImportMode, TOP};
use crate::lang::descriptor::Family;
use crate::resolve::{Resolver, Target};
use crate::tree::FileId;

/// Before the address of a script, as a browser would be given it.
pub const ADDRESS: &str = "?address:";

fn tags(source: &str) -> impl Iterator<Item = Tag<'_>> {
    Markup { rest: source, braces: Braces::None }
        .filter_map(|token| if let Token::Open(tag) = token { Some(tag) } else { None })
}

/// Of the project's own, unless a server fills it in.
fn address<'s>(tag: &Tag<'s>) -> Option<&'s str> {
    let address = tag.value("src").filter(|_| tag.name == "script")?;
    address
        .split(['?', '#'])
        .next()
        .filter(|path| !path.is_empty() && !path.contains([':', '{', '<']) && !path.starts_with("//"))
}

/// Whether it loads code of the project.
pub fn is_page(source: &str) -> bool {
    let imports = |tag: &Tag<'_>| {
        tag.value("type") == Some("module")
            && ["\"./", "'./", "\"/", "'/"].iter().any(|start| tag.raw.contains(start))
    };
    source.contains("<script") && tags(source).any(|tag| address(&tag).is_some() || imports(&tag))
}

/// Takes in a script element's own code.
pub fn script<'s>(template: &mut Template<'s>, tag: &Tag<'s>) {
    if tag.value("type").is_none_or(|kind| kind == "module" || kind.ends_with("script")) {
        template.statement(&[tag.raw, "\n"]);
    }
}

pub fn template(source: &str) -> Template<'_> {
    let mut template = Template::new(source, oxc_span::SourceType::mjs());
    for tag in tags(source) {
        if tag.name == "script" {
            script(&mut template, &tag);
        }
        let handlers = tag.attributes.iter().filter(|attribute| attribute.name.starts_with("on"));
        handlers.for_each(|handler| _ = template.statement(&["{", handler.value, "\n}"]));
    }
    template
}

impl Reader<'_> {
    pub(super) fn note_loaded_scripts(&mut self, source: &str) {
        for address in tags(source).filter_map(|tag| address(&tag)) {
            let at = crate::extract::offset_in(source, address);
            self.out.import(&format!("{ADDRESS}{address}"), Some(INCLUDE), ImportMode::Lazy, at);
        }
    }

    /// A script that is no module declares globals, under the names by which such are looked up.
    pub(super) fn note_globals(&mut self, program: &Program<'_>) {
        if self.is_typescript || program.body.iter().any(Statement::is_module_declaration) {
            return;
        }
        for def in 0..self.out.facts.defs.len() as u32 {
            let facts = &self.out.facts;
            if facts.def(def).parent == TOP {
                let name = format!("{}!", facts.name(facts.def(def).name));
                let itself = self.out.expr(Expr::Def(def));
                self.out.bind(TOP, &name, itself);
            }
        }
    }
}

/// Which files include which: a page its scripts, and a component its template.
#[derive(Default)]
pub struct Inclusions {
    pub included: FxHashMap<FileId, Vec<FileId>>,
    pub includers: FxHashMap<FileId, Vec<FileId>>,
    /// As they are written, whether or not they lead to a file.
    specifiers: Vec<String>,
}

impl Inclusions {
    pub fn new(family: &Family<'_>, resolver: &dyn Resolver) -> Self {
        let mut all = Self::default();
        for &file in &family.files {
            for (specifier, _) in family.facts[file].declared_modules() {
                all.specifiers.push(specifier.to_owned());
                if let Target::Module(other, _) = resolver.import(family.tree, file, specifier) {
                    all.included.entry(file).or_default().push(other);
                    all.includers.entry(other).or_default().push(file);
                }
            }
        }
        all
    }

    /// Whether a file with this stem is included, or would be.
    pub fn may_have(&self, stem: &str, may_be_reached_unnamed: bool) -> bool {
        self.specifiers.iter().any(|specifier| may_be_reached_unnamed || specifier.contains(stem))
    }

    /// The scripts on any page that this file is, or is on.
    pub fn beside(&self, file: FileId) -> Vec<FileId> {
        let pages = self.includers.get(&file).into_iter().flatten().chain([&file]);
        let mut scripts = Vec::from_iter(pages.filter_map(|page| self.included.get(page)).flatten().copied());
        scripts.sort_unstable();
        scripts.dedup();
        scripts
    }
}
