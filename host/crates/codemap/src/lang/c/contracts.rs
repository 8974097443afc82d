//! Parameters, arguments, and what the compiler surely refuses.

use shadowlens_api::breaks::Doubt;
use tree_sitter::Node;

use super::layers;
use crate::contracts::Passing;
use crate::lang::shaped::{Calling, Gives, Takes};
use crate::lang::strictness::Strictness;
use crate::lang::syntax::NodeExt;

pub const STRICTNESS: Strictness = Strictness {
    // C++ also finds functions by the types of their arguments, and defaults in other declarations.
    doubts_arguments: |path| (!path.ends_with(".c") && !path.ends_with(".h")).then_some(Doubt::NeedsCompiler),
    // A macro, or a branch of `#if`, may open a block that plain code closes.
    may_be_dialect: |source| {
        source.contains("#el")
            || source
                .lines()
                .any(|line| line.ends_with('\\') || (line.contains("define") && line.contains(['{', '}'])))
    },
    ..Strictness::LENIENT
};

pub const CALLING: Calling = Calling { parameters, arguments, probes: &["#if 0"], ..Calling::ANY };

fn parameters<'t>(function: Node<'t>, source: &str) -> Vec<Takes<'t>> {
    let declarator = function.field("declarator").into_iter().flat_map(layers);
    let Some(list) = declarator.filter_map(|layer| layer.field("parameters")).last() else {
        return vec![Takes::More];
    };
    // In C, `f()` declares nothing about them.
    let takes_more = list.text(source).contains("...") || list.parts().is_empty();
    let declared = list
        .parts()
        .into_iter()
        .filter(|node| node.text(source) != "void" && !node.kind().contains("variadic"));
    let each = declared.map(|node| Takes::One {
        name: node.field("declarator").and_then(super::name_in).unwrap_or(node),
        passing: Passing::Position,
        is_optional: node.field("default_value").is_some(),
        declared: node.field("type"),
    });
    each.chain(takes_more.then_some(Takes::More)).collect()
}

fn arguments<'t>(call: Node<'t>, source: &str) -> Vec<Gives<'t>> {
    let Some(list) = call.field("arguments") else { return vec![Gives::Spread] };
    // A macro may stand for several.
    let is_macro = |text: &str| text.starts_with(char::is_uppercase) && text != "NULL";
    let each = list.parts().into_iter().map(|node| {
        if is_macro(node.text(source)) || node.kind() == "parameter_pack_expansion" {
            Gives::Spread
        } else {
            Gives::Value
        }
    });
    each.collect()
}
