//! Parameters, arguments, and what the compiler surely refuses.

use tree_sitter::Node;

use crate::contracts::Passing;
use crate::lang::shaped::{Calling, Gives, Takes, listed};
use crate::lang::strictness::{Members, Strictness};
use crate::lang::syntax::NodeExt;

const BUILT_IN: [&str; 7] =
    ["Equals", "GetHashCode", "ToString", "GetType", "HasFlag", "CompareTo", "Deconstruct"];

pub const STRICTNESS: Strictness = Strictness {
    members: |_| Members::Declared,
    is_built_in: |name| BUILT_IN.contains(&name),
    doubts_arguments: |_| None,
    inherits_overloads: true,
    ..Strictness::LENIENT
};

pub const CALLING: Calling = Calling {
    parameters,
    arguments: |call, _| {
        let each = listed(call, "arguments").into_iter();
        each.map(|argument| argument.field("name").map_or(Gives::Value, Gives::Keyword)).collect()
    },
    // A generator may write another part, and a primary constructor is no symbol.
    is_open: |declaration, source| {
        let mut parts = declaration.parts().into_iter();
        parts.any(|part| {
            part.kind() == "parameter_list" || (part.kind() == "modifier" && part.text(source) == "partial")
        })
    },
    ..Calling::ANY
};

fn parameters<'t>(function: Node<'t>, source: &str) -> Vec<Takes<'t>> {
    let each = listed(function, "parameters").into_iter().flat_map(|node| {
        let text = node.text(source);
        match node.field("name").filter(|_| node.kind() == "parameter" && !text.contains("params ")) {
            Some(name) => {
                let is_optional = node.child_of("=").is_some() || text.contains("Optional");
                vec![Takes::One { name, passing: Passing::Either, is_optional, declared: node.field("type") }]
            }
            None => vec![Takes::More, Takes::AnyKeyword],
        }
    });
    each.collect()
}
