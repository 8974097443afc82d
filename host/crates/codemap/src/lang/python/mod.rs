//! Python, through ruff's parser.

mod annotations;
mod arguments;
mod assignments;
mod contracts;
mod dataclasses;
mod django;
mod ducks;
mod expressions;
mod frameworks;
mod lexemes;
mod notebooks;
mod pytest;
mod roots;
mod statements;
mod testing;

use lexemes::lexemes;
use roots::{Roots, is_test};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, PySourceType};
use ruff_text_size::Ranged;
use rustc_hash::{FxHashMap, FxHashSet};

use super::descriptor::{Ecosystem, Language};
use super::syntax::Locals;
use super::traits::Traits;
use crate::builder::Builder;
use crate::facts::{DefId, ExprId, Facts, How, ImportMode, TOP, UNKNOWN};
use crate::tree::{file_name, parent};

pub static LANGUAGE: Language = Language {
    dialects: &[("Python", &["py", "pyi"]), ("Jupyter", &["ipynb"])],
    is_generated: |_| false,
    shares_names_with: None,
    ecosystem: Some(Ecosystem::Python),
    traits: &TRAITS,
    facts: read,
    lexemes: |path, source| {
        if notebooks::is_notebook(path) { notebooks::lexemes(source) } else { lexemes(source) }
    },
    resolver: |family| Box::new(Roots::new(family)),
    is_manifest: |path| {
        matches!(file_name(path), "pyproject.toml" | "setup.cfg" | "Pipfile")
            || (path.ends_with(".txt")
                && (file_name(path).starts_with("requirements") || file_name(parent(path)) == "requirements"))
    },
    testing: testing::TESTING,
    has_test_path: is_test,
};

const TRAITS: Traits = Traits {
    constructor: arguments::CONSTRUCTOR,
    frameworks: frameworks::ALL,
    interpreters: &["python", "pypy", "uv", "pipx"],
    has_markup: notebooks::is_notebook,
    script_marks: &["\nif __name__ =="],
    element_methods: &["get", "pop", "popleft", "setdefault"],
    container_methods: &["values", "copy"],
    package_of: roots::package_of,
    module_path: Some(|file| file.trim_end_matches("/__init__.py")),
    extends_types: false,
    standard_library: Some(roots::STANDARD_LIBRARY),
    strictness: contracts::STRICTNESS,
    ..Traits::MODULES
};

/// What an assignment makes.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Module,
    /// `None` for a class within a function, which is no symbol.
    Class(Option<DefId>),
    Function,
}

/// The method being walked.
#[derive(Clone, Copy)]
struct Method<'s> {
    class: DefId,
    /// The name of its first parameter.
    receiver: &'s str,
}

struct Reader<'s> {
    source: &'s str,
    out: Builder,
    scope: Scope,
    locals: Locals<'s>,
    /// What the class body has bound so far. Functions within it do not see these.
    class_names: Locals<'s>,
    method: Option<Method<'s>>,
    returns: Vec<ExprId>,
    /// Within a branch, a variable may also keep its earlier value.
    in_branch: bool,
    import_mode: ImportMode,
    all: Option<All>,
    arguments: arguments::Arguments<'s>,
    ducks: FxHashMap<String, ExprId>,
    is_settings: bool,
    fixtures: Option<pytest::Fixtures>,
}

/// What `__all__` lists.
#[derive(Default)]
struct All {
    names: FxHashSet<String>,
    has_computed_part: bool,
}

fn read(path: &str, whole: &str) -> Facts {
    let (cells, mut out) =
        (notebooks::is_notebook(path).then(|| notebooks::code(whole)), Builder::new(whole));
    let (source, source_type) =
        cells.as_ref().map_or((whole, PySourceType::Python), |cells| (&cells.code, PySourceType::Ipynb));
    out.origins = cells.as_ref().map(|cells| cells.origins.clone()).unwrap_or_default();
    let parsed = ruff_python_parser::parse_unchecked_source(source, source_type);
    let is_test = super::is_test_folder(parent(path)) || roots::has_test_name(path);
    let ducks = if is_test { FxHashMap::default() } else { ducks::ducks(&parsed.syntax().body, &mut out) };
    let mut reader = Reader {
        source,
        out,
        ducks,
        is_settings: django::is_settings(path, source),
        fixtures: pytest::Fixtures::of(path, source),
        scope: Scope::Module,
        locals: Locals::default(),
        class_names: Locals::default(),
        method: None,
        returns: Vec::new(),
        in_branch: false,
        import_mode: ImportMode::Eager,
        all: None,
        arguments: Default::default(),
    };
    reader.visit_body(&parsed.syntax().body);
    reader.note_module();
    if let Some(first) = parsed.errors().first() {
        let offset = u32::from(first.location.start()).min(source.trim_end().len() as u32);
        reader.out.syntax_error(first.error.to_string(), offset);
    }

    let Reader { mut out, all, arguments, .. } = reader;
    arguments.fill(&mut out);
    if !is_test {
        ducks::publish_members(&mut out);
    }
    let is_public = |name: &str| match &all {
        Some(all) => {
            all.names.contains(name)
                || name.contains(' ')
                || (all.has_computed_part && !name.starts_with('_'))
        }
        None => !name.starts_with('_'),
    };
    let facts = &mut out.facts;
    facts.has_syntax_errors = !parsed.errors().is_empty();
    for at in 0..facts.bindings.len() {
        facts.bindings[at].is_starred = is_public(facts.name(facts.bindings[at].name));
    }
    for at in 0..facts.defs.len() {
        facts.defs[at].is_exported =
            facts.defs[at].parent == TOP && is_public(facts.name(facts.defs[at].name));
    }
    out.finish()
}

impl<'s> Reader<'s> {
    fn text(&self, node: &impl Ranged) -> &'s str {
        self.source.get(std::ops::Range::from(node.range())).unwrap_or_default()
    }
}

impl<'ast> Visitor<'ast> for Reader<'_> {
    fn visit_stmt(&mut self, statement: &'ast ast::Stmt) {
        if self.out.enter() {
            self.note_guard(statement);
            self.statement(statement);
            self.note_setting(statement);
            self.note_plugins(statement);
            self.out.leave();
        }
    }

    fn visit_expr(&mut self, expr: &'ast ast::Expr) {
        self.value(expr, How::VALUE);
    }

    fn visit_pattern(&mut self, pattern: &'ast ast::Pattern) {
        let captured = match pattern {
            ast::Pattern::MatchAs(it) => it.name.as_ref(),
            ast::Pattern::MatchStar(it) => it.name.as_ref(),
            ast::Pattern::MatchMapping(it) => it.rest.as_ref(),
            _ => None,
        };
        if let Some(name) = captured {
            self.bind(self.text(name), UNKNOWN);
        }
        ast::visitor::walk_pattern(self, pattern);
    }
}

fn at(node: &impl Ranged) -> u32 {
    node.start().into()
}

/// The `c` of `a.b.c`.
fn last_name(expr: &ast::Expr) -> &str {
    match expr {
        ast::Expr::Name(name) => &name.id,
        ast::Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}
