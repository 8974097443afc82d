//! Parameters and arguments. Only a compiler can tell which function a call means.

use tree_sitter::Node;

use crate::contracts::Passing;
use crate::lang::shaped::{Calling, Gives, Takes};
use crate::lang::strictness::Strictness;
use crate::lang::syntax::NodeExt;

pub const STRICTNESS: Strictness = Strictness { inherits_overloads: true, ..Strictness::LENIENT };

pub const CALLING: Calling = Calling { parameters, arguments, ..Calling::ANY };

fn parameters<'t>(function: Node<'t>, source: &str) -> Vec<Takes<'t>> {
    let Some(list) = function.child_of("function_value_parameters") else { return vec![Takes::More] };
    // A primary constructor is no symbol, and an override has the defaults of its base.
    if function.kind() == "secondary_constructor" || list.text(source).contains("vararg ") {
        return vec![Takes::More, Takes::AnyKeyword];
    }
    let overrides =
        function.child_of("modifiers").is_some_and(|words| words.text(source).contains("override"));
    let declared = list.parts().into_iter().filter(|node| node.kind() == "parameter");
    let each = declared.map(|node| Takes::One {
        name: node.named_child(0).unwrap_or(node),
        passing: Passing::Either,
        is_optional: overrides || node.next_sibling().is_some_and(|next| next.kind() == "="),
        declared: node.parts().pop(),
    });
    each.collect()
}

fn arguments<'t>(call: Node<'t>, source: &str) -> Vec<Gives<'t>> {
    let given = call.child_of("value_arguments").map(NodeExt::parts);
    let has_lambda = [Some(call), call.parent()]
        .into_iter()
        .flatten()
        .any(|node| node.child_of("annotated_lambda").is_some());
    let is_open = has_lambda || given.is_none();
    let each = given.into_iter().flatten().map(|node| match node.child_of("=").and(node.named_child(0)) {
        _ if node.text(source).starts_with('*') => Gives::Spread,
        Some(name) => Gives::Keyword(name),
        None => Gives::Value,
    });
    each.chain(is_open.then_some(Gives::Spread)).collect()
}
