//! Parameters and arguments. Only a compiler can tell which function a call means.

use tree_sitter::Node;

use crate::contracts::Passing;
use crate::lang::shaped::{Calling, Gives, Takes};
use crate::lang::syntax::NodeExt;

pub const CALLING: Calling = Calling { parameters, arguments, ..Calling::ANY };

fn parameters<'t>(function: Node<'t>, source: &str) -> Vec<Takes<'t>> {
    let declared = function.parts().into_iter().filter(|node| node.kind() == "parameter");
    let each = declared.flat_map(|node| {
        let own = node.field("name").unwrap_or(node);
        let label = node.field("external_name").unwrap_or(own);
        let (name, passing) =
            if label.text(source) == "_" { (own, Passing::Position) } else { (label, Passing::Keyword) };
        let takes_more = node.text(source).ends_with("...");
        let is_optional = takes_more || node.next_sibling().is_some_and(|next| next.kind() == "=");
        let one = Takes::One { name, passing, is_optional, declared: node.parts().pop() };
        [one].into_iter().chain(takes_more.then_some(Takes::More))
    });
    each.collect()
}

fn arguments<'t>(call: Node<'t>, _: &str) -> Vec<Gives<'t>> {
    let Some(suffix) = call.parts().pop() else { return vec![Gives::Spread] };
    let given = suffix.child_of("value_arguments").map(NodeExt::parts).unwrap_or_default();
    let each = given.into_iter().map(|node| node.field("name").map_or(Gives::Value, Gives::Keyword));
    each.chain(suffix.child_of("lambda_literal").map(|_| Gives::Spread)).collect()
}
