//! Parameters, arguments, and what surely fails as it runs.

use tree_sitter::Node;

use crate::contracts::Passing;
use crate::facts::How;
use crate::lang::shaped::{Calling, Gives, Takes, listed};
use crate::lang::strictness::{Members, Strictness};
use crate::lang::syntax::NodeExt;

pub const STRICTNESS: Strictness = Strictness {
    members: |_| Members::Dynamic,
    is_built_in: |name| matches!(name, "cases" | "from" | "tryFrom"),
    doubts_arguments: |_| None,
    // An import, a type hint and `::class` load nothing.
    needs_type: |how| how.has_any(How::CALLS.and(How::EXTENDS)),
    ignores_case: true,
    // What stands outside the tags is no code.
    may_be_dialect: |source| source.contains("?>"),
    ..Strictness::LENIENT
};

pub const CALLING: Calling = Calling {
    parameters,
    arguments,
    // A trait has the members of each class that uses it, and a class may give them other names.
    is_open: |declaration, source| {
        declaration.kind() == "trait_declaration"
            || declaration.text(source).contains("__call")
            || listed(declaration, "body").iter().any(|member| member.child_of("use_list").is_some())
    },
    probes: &["method_exists", "class_exists", "function_exists", "is_callable", "ArgumentCountError"],
    ..Calling::ANY
};

fn parameters<'t>(function: Node<'t>, _: &str) -> Vec<Takes<'t>> {
    let each = listed(function, "parameters").into_iter().map(|node| match node.field("name") {
        Some(name) if node.kind() != "variadic_parameter" => Takes::One {
            name: name.child_of("variable_name").unwrap_or(name),
            passing: Passing::Either,
            is_optional: node.field("default_value").is_some(),
            declared: node.field("type"),
        },
        _ => Takes::AnyKeyword,
    });
    // Arguments beyond the last parameter are dropped.
    each.chain([Takes::More]).collect()
}

fn arguments<'t>(call: Node<'t>, _: &str) -> Vec<Gives<'t>> {
    let given = call.child_of("arguments").map(NodeExt::parts).unwrap_or_default();
    let each = given.into_iter().map(|node| match node.field("name") {
        _ if node.kind() != "argument" || node.child_of("variadic_unpacking").is_some() => Gives::Spread,
        Some(name) => Gives::Keyword(name),
        None => Gives::Value,
    });
    each.collect()
}
