//! Rust, through tree-sitter.

mod contracts;
mod crates;
mod expressions;
mod items;
mod macros;
mod paths;
mod testing;

use crates::Crates;

use super::descriptor::{Ecosystem, Language};
use super::framework::{Entry, Framework};
use super::syntax::{self, Locals};
use super::traits::Traits;
use crate::builder::Builder;
use crate::facts::{DefId, ExprId, Facts, TOP, UNKNOWN};
use crate::tree::{file_name, is_in_folder};

pub static LANGUAGE: Language = Language {
    dialects: &[("Rust", &["rs"])],
    is_generated: |_| false,
    shares_names_with: None,
    ecosystem: Some(Ecosystem::Cargo),
    traits: &TRAITS,
    facts: |_, source| read(source),
    lexemes: |_, source| syntax::lexemes(tree_sitter_rust::LANGUAGE.into(), source),
    resolver: |family| Box::new(Crates::new(family.tree, family.facts)),
    is_manifest: |path| file_name(path) == "Cargo.toml",
    testing: testing::TESTING,
    has_test_path: |_, path| file_name(path) == "tests.rs" || is_in_folder(path, "benches"),
};

const TRAITS: Traits = Traits {
    frameworks: &[&Framework::of_language(
        "Rust",
        &[
            Entry::new("program").named("main"),
            Entry::new("hook").decorated("no_mangle export_name proc_macro* panic_handler"),
        ],
    )],
    links_by_reference: true,
    element_methods: &[
        "unwrap",
        "expect",
        "unwrap_or",
        "unwrap_or_else",
        "unwrap_or_default",
        "borrow",
        "borrow_mut",
        "into_inner",
        "get_or_init",
        "get_or_insert_with",
        "or_default",
        "or_insert",
        "or_insert_with",
        "swap_remove",
    ],
    container_methods: &[
        "as_deref",
        "as_deref_mut",
        "as_mut",
        "as_ref",
        "as_slice",
        "chain",
        "clone",
        "cloned",
        "collect",
        "context",
        "copied",
        "drain",
        "entry",
        "filter",
        "find",
        "first",
        "front",
        "get",
        "get_mut",
        "into_iter",
        "iter",
        "iter_mut",
        "last",
        "last_mut",
        "lock",
        "map_err",
        "next",
        "ok",
        "ok_or",
        "ok_or_else",
        "or",
        "or_else",
        "peek",
        "peekable",
        "pop",
        "pop_back",
        "pop_front",
        "read",
        "remove",
        "rev",
        "skip",
        "take",
        "to_vec",
        "upgrade",
        "values",
        "values_mut",
        "with_context",
        "write",
    ],
    private_within: |path| path.trim_end_matches(".rs"),
    strictness: contracts::STRICTNESS,
    ..Traits::MODULES
};

struct Reader<'s> {
    source: &'s str,
    out: Builder,
    /// The inline module being walked, and its folders below the file's own.
    module: DefId,
    module_path: String,
    variables: Locals<'s>,
    /// Items and imports within a function.
    items: Locals<'s>,
    /// For each generic parameter, a value of that type.
    generics: Locals<'s>,
    /// The type that `Self` names, and a value of it.
    own_type: ExprId,
    own_value: ExprId,
    macro_depth: u32,
}

fn read(source: &str) -> Facts {
    let Some(tree) = syntax::parse(tree_sitter_rust::LANGUAGE.into(), source, None) else {
        return syntax::too_slow();
    };
    let (variables, items, generics, module_path) = Default::default();
    let out = Builder::new(source);
    let mut reader = Reader {
        source,
        out,
        module: TOP,
        module_path,
        variables,
        items,
        generics,
        own_type: UNKNOWN,
        own_value: UNKNOWN,
        macro_depth: 0,
    };
    reader.items(tree.root_node(), &mut items::Place::Module);
    reader.out.facts.has_syntax_errors = tree.root_node().has_error();
    reader.out.finish()
}

impl Reader<'_> {
    fn block<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, items, generics) = (self.variables.open(), self.items.open(), self.generics.open());
        let result = walk(self);
        self.variables.close(variables);
        self.items.close(items);
        self.generics.close(generics);
        result
    }
}

/// A field and a method may share a name, so fields are bound with a dot before theirs.
fn field_key(name: &str) -> String {
    format!(".{name}")
}
