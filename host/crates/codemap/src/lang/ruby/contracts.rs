//! Parameters, arguments, and what surely fails as it runs.

use tree_sitter::Node;

use crate::contracts::Passing;
use crate::lang::shaped::{Calling, Gives, Takes, listed};
use crate::lang::strictness::Strictness;
use crate::lang::syntax::NodeExt;

pub const STRICTNESS: Strictness = Strictness {
    doubts_arguments: |_| None,
    // Brackets also quote, and a block ends with a word.
    may_be_dialect: |_| true,
    ..Strictness::LENIENT
};

pub const CALLING: Calling = Calling {
    parameters,
    arguments,
    is_open: |declaration, source| {
        ["def self.new", "prepend ", "alias_method", "define_method"]
            .iter()
            .any(|mark| declaration.text(source).contains(mark))
    },
    probes: &[
        "assert_raises(ArgumentError",
        "assert_raise(ArgumentError",
        "raise_error(ArgumentError",
        "must_raise",
        "rescue ArgumentError",
    ],
    gathers_keywords: true,
};

fn parameters<'t>(function: Node<'t>, _: &str) -> Vec<Takes<'t>> {
    let each = listed(function, "parameters").into_iter().flat_map(|node| {
        let name = node.field("name").unwrap_or(node);
        let one = |passing| Takes::One {
            name,
            passing,
            is_optional: node.field("value").is_some(),
            declared: None,
        };
        match node.kind() {
            "block_parameter" | "hash_splat_nil" => Vec::new(),
            "splat_parameter" => vec![Takes::More],
            "hash_splat_parameter" => vec![Takes::AnyKeyword],
            "forward_parameter" => vec![Takes::More, Takes::AnyKeyword],
            "keyword_parameter" => vec![one(Passing::Keyword)],
            _ => vec![one(Passing::Position)],
        }
    });
    each.collect()
}

fn arguments<'t>(call: Node<'t>, _: &str) -> Vec<Gives<'t>> {
    // `a.b = c` calls `b=`.
    if call.next_sibling().is_some_and(|next| next.kind() == "=") {
        return vec![Gives::Spread];
    }
    let given = listed(call, "arguments").into_iter().filter(|node| node.kind() != "block_argument");
    let each = given.map(|node| match (node.kind(), node.field("key")) {
        ("pair", Some(key)) if matches!(key.kind(), "hash_key_symbol" | "simple_symbol") => {
            Gives::Keyword(key)
        }
        ("pair" | "splat_argument" | "hash_splat_argument" | "forward_argument", _) => Gives::Spread,
        _ => Gives::Value,
    });
    each.collect()
}
