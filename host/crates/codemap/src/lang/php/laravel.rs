//! Laravel: the methods that routes lead to. A callable such as `[Cart::class, 'save']` is PHP's own.

use tree_sitter::Node;

use super::plain_string;
use crate::lang::shaped::{Holder, Implied, dotted};
use crate::lang::syntax::NodeExt;

const VERBS: [&str; 9] = ["get", "post", "put", "patch", "delete", "options", "any", "match", "fallback"];
const ACTIONS: [&str; 7] = ["index", "create", "store", "show", "edit", "update", "destroy"];
/// They show forms, so an API has none.
const FORM_ACTIONS: [&str; 2] = ["create", "edit"];
const CONTROLLERS: &str = ".App.Http.Controllers";

pub fn callable<'t>(array: Node<'t>, source: &str) -> Option<Implied<'t>> {
    let [holder, method] = array.parts()[..] else { return None };
    let only = |element: Node<'t>| element.named_child(0).filter(|_| element.named_child_count() == 1);
    let (holder, method) = (only(holder)?, only(method)?);
    let of = match holder.text(source) {
        "$this" | "self::class" | "static::class" | "__CLASS__" => Holder::This,
        _ if holder.kind() == "variable_name" => Holder::Named(holder),
        _ => Holder::Named(class_in(holder, source)?),
    };
    Some(Implied { needs_framework: false, ..Implied::member(of, plain_string(method, source)?, method) })
}

pub fn route<'t>(call: Node<'t>, source: &str) -> Option<Vec<Implied<'t>>> {
    let name = call.field("name")?.text(source);
    let is_resource = matches!(name, "resource" | "apiResource");
    if !(is_resource || VERBS.contains(&name))
        || !call.text(source).trim_start_matches('\\').starts_with("Route::")
    {
        return None;
    }
    let given = arguments(call);
    let action = *given.last().filter(|_| given.len() > 1 || name == "fallback")?;
    let holder = || {
        let class = plain_string(action, source).map(|text| dotted(text.split('@').next().unwrap_or(text)));
        let paths =
            class.map(|class| Holder::Paths(vec![format!("{CONTROLLERS}.{class}"), format!(".{class}")]));
        class_in(action, source).map(Holder::Named).or(paths)
    };
    if is_resource {
        let listed = |method| {
            let mut later = std::iter::successors(call.parent(), Node::parent)
                .take_while(|node| node.kind() == "member_call_expression");
            let found =
                later.find(|node| node.field("name").is_some_and(|own| own.text(source) == method))?;
            Some(found.field("arguments")?.text(source))
        };
        let has = |list: &str, action: &str| list.split(['\'', '"']).any(|word| word == action);
        let routed = ACTIONS.iter().filter(|action| {
            (name == "resource" || !FORM_ACTIONS.contains(action))
                && listed("only").is_none_or(|only| has(only, action))
                && !listed("except").is_some_and(|except| has(except, action))
        });
        return routed.map(|method| Some(Implied::member(holder()?, method, action))).collect();
    }
    Some(vec![match plain_string(action, source) {
        Some(text) if let Some((_, method)) = text.split_once('@') => {
            Implied::member(holder()?, method, action)
        }
        Some(method) => Implied::member(Holder::Named(controller_of_group(call, source)?), method, action),
        None => Implied::member(holder()?, "__invoke", action),
    }])
}

/// In `Route::controller(Cart::class)->group(…)`.
fn controller_of_group<'t>(route: Node<'t>, source: &str) -> Option<Node<'t>> {
    let is_named = |call: &Node<'t>, name| call.field("name").is_some_and(|own| own.text(source) == name);
    let groups = std::iter::successors(route.parent(), Node::parent).filter(|call| is_named(call, "group"));
    let mut chains = groups.flat_map(|group| std::iter::successors(Some(group), |call| call.field("object")));
    class_in(*arguments(chains.find(|call| is_named(call, "controller"))?).first()?, source)
}

fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    call.field("arguments")
        .into_iter()
        .flat_map(NodeExt::parts)
        .filter_map(|argument| argument.parts().pop())
        .collect()
}

/// The `Cart` of `Cart::class`.
fn class_in<'t>(value: Node<'t>, source: &str) -> Option<Node<'t>> {
    let is_class =
        value.kind() == "class_constant_access_expression" && value.text(source).ends_with("::class");
    value.named_child(0).filter(|_| is_class)
}
