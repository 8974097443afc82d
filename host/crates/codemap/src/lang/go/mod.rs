//! Go, through tree-sitter.

mod contracts;
mod declarations;
mod expressions;
mod modules;
mod testing;

use modules::Modules;

use super::descriptor::{Ecosystem, Language};
use super::framework::{Entry, Framework};
use super::syntax::{self, Locals};
use super::traits::Traits;
use crate::builder::Builder;
use crate::facts::{ExprId, Facts};
use crate::tree::file_name;

pub static LANGUAGE: Language = Language {
    dialects: &[("Go", &["go"])],
    is_generated: |_| false,
    shares_names_with: None,
    ecosystem: Some(Ecosystem::Go),
    traits: &TRAITS,
    facts: |_, source| read(source),
    lexemes: |_, source| syntax::lexemes(tree_sitter_go::LANGUAGE.into(), source),
    resolver: |family| Box::new(Modules::new(family.tree)),
    is_manifest: |path| file_name(path) == "go.mod",
    testing: testing::TESTING,
    has_test_path: |_, path| path.ends_with("_test.go"),
};

const TRAITS: Traits = Traits {
    frameworks: &[&Framework::of_language(
        "Go",
        &[
            Entry::new("program").named("main"),
            Entry::new("initializer").named("init"),
            Entry::new("hook").named("String Error Unwrap ServeHTTP Marshal* Unmarshal*"),
        ],
    )],
    links_by_reference: true,
    folder_is_scope: true,
    package_of: modules::module_of,
    package_path: str::to_owned,
    strictness: contracts::STRICTNESS,
    ..Traits::MODULES
};

struct Reader<'s> {
    source: &'s str,
    out: Builder,
    /// With the file's renamed imports at the bottom.
    locals: Locals<'s>,
    /// For local types and type parameters: a value of that type.
    types: Locals<'s>,
    /// A value of each type that the function being walked returns.
    results: Vec<ExprId>,
}

fn read(source: &str) -> Facts {
    let Some(tree) = syntax::parse(tree_sitter_go::LANGUAGE.into(), source, None) else {
        return syntax::too_slow();
    };
    let mut reader = Reader {
        source,
        out: Builder::new(source),
        locals: Locals::default(),
        types: Locals::default(),
        results: Vec::new(),
    };
    reader.top_level(tree.root_node());
    reader.out.facts.has_syntax_errors = tree.root_node().has_error();
    reader.out.finish()
}

impl Reader<'_> {
    fn block<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (locals, types) = (self.locals.open(), self.types.open());
        let result = walk(self);
        self.locals.close(locals);
        self.types.close(types);
        result
    }

    /// The values that `a, b := …` gives its names.
    fn spread(&mut self, values: Vec<ExprId>, names: usize) -> Vec<ExprId> {
        match values[..] {
            [several] if names > 1 => (0..names).map(|at| self.result(several, at)).collect(),
            _ => values.into_iter().map(|value| self.out.held(value)).collect(),
        }
    }

    fn result(&mut self, of: ExprId, position: usize) -> ExprId {
        use crate::facts::{Expr, UNKNOWN};
        let is_call = matches!(self.out.facts.expr(of), Expr::Call(_));
        let result = if is_call {
            self.out.member(of, &position.to_string())
        } else if position == 0 {
            of
        } else {
            UNKNOWN
        };
        self.out.held(result)
    }
}
