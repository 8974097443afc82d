//! Rails: the methods that callbacks name, the models that associations imply, and the actions that routes lead to.

use heck::ToUpperCamelCase;
use tree_sitter::Node;

use crate::lang::shaped::{Given, Holder, Implied};
use crate::lang::syntax::NodeExt;

const CALLBACK_STARTS: [&str; 6] = ["before_", "after_", "around_", "skip_", "prepend_", "append_"];
/// Options of those, and of validations, whose symbols name methods.
const METHOD_OPTIONS: [&str; 3] = ["if", "unless", "with"];
const ACTIONS: [&str; 7] = ["index", "show", "new", "create", "edit", "update", "destroy"];
/// Each ending of a plural, with what the singular may have there.
const SINGULARS: [(&str, &str); 14] = [
    ("people", "person"),
    ("children", "child"),
    ("men", "man"),
    ("ies", "y"),
    ("ves", "f"),
    ("ves", "fe"),
    ("s", ""),
    ("es", ""),
    ("zes", ""),
    ("ses", "sis"),
    ("ices", "ex"),
    ("ices", "ix"),
    ("a", "um"),
    ("", ""),
];

/// A call without a receiver, as the class-level words of Rails are.
struct Call<'t, 's> {
    node: Node<'t>,
    name: &'s str,
    arguments: Vec<Node<'t>>,
    source: &'s str,
}

pub fn implied<'t>(node: Node<'t>, source: &str) -> Vec<Implied<'t>> {
    let Some(call) = Call::of(node, source) else { return Vec::new() };
    let own = |name: Node<'t>| Some(Implied::member(Holder::This, word(name, source)?, name));
    let options = || METHOD_OPTIONS.iter().filter_map(|key| call.option(key)).flat_map(items);
    let is_symbol = |node: &Node<'t>| node.kind().ends_with("symbol");
    match call.name {
        "has_many" | "has_and_belongs_to_many" => Vec::from_iter(call.association(true)),
        "has_one" | "belongs_to" => Vec::from_iter(call.association(false)),
        "validates" | "rescue_from" => options().filter(is_symbol).filter_map(own).collect(),
        "delegate" => call.option("to").filter(is_symbol).and_then(own).into_iter().collect(),
        "get" | "post" | "put" | "patch" | "delete" | "match" | "root" | "resources" | "resource"
            if source.contains(".draw") || source.starts_with("namespace") =>
        {
            call.route().unwrap_or_default()
        }
        name if matches!(name, "validate" | "helper_method" | "layout")
            || CALLBACK_STARTS.iter().any(|start| name.starts_with(start)) =>
        {
            call.arguments.iter().copied().chain(options()).filter(is_symbol).filter_map(own).collect()
        }
        _ => Vec::new(),
    }
}

/// The text of a symbol or of a plain string.
fn word<'s>(node: Node<'_>, source: &'s str) -> Option<&'s str> {
    match node.kind() {
        "simple_symbol" | "hash_key_symbol" | "bare_symbol" | "bare_string" => {
            Some(node.text(source).trim_start_matches(':'))
        }
        "string" if node.named_child_count() == 1 => Some(node.child_of("string_content")?.text(source)),
        _ => None,
    }
}

fn items(value: Node<'_>) -> Vec<Node<'_>> {
    if value.kind().ends_with("array") { value.parts() } else { vec![value] }
}

/// `Admin.CourtFees` for `admin/court_fees`.
fn camelized(path: &str) -> String {
    Vec::from_iter(path.split('/').filter(|part| !part.is_empty()).map(str::to_upper_camel_case)).join(".")
}

impl<'t, 's> Call<'t, 's> {
    fn of(node: Node<'t>, source: &'s str) -> Option<Self> {
        let arguments = node.field("arguments").filter(|_| node.field("receiver").is_none())?.parts();
        Some(Self { node, name: node.field("method")?.text(source), arguments, source })
    }

    fn option(&self, key: &str) -> Option<Node<'t>> {
        let is_it = |pair: &&Node<'t>| pair.field("key").and_then(|own| word(own, self.source)) == Some(key);
        self.arguments.iter().find(is_it)?.field("value")
    }

    fn option_word(&self, key: &str) -> Option<&'s str> {
        word(self.option(key)?, self.source)
    }

    fn first_word(&self) -> Option<&'s str> {
        word(*self.arguments.first()?, self.source)
    }

    fn association(&self, holds_many: bool) -> Option<Implied<'t>> {
        let name = self.first_word().filter(|_| self.option("polymorphic").is_none())?;
        let paths = match self.option("class_name").or(self.option("source_type")) {
            Some(class) => vec![word(class, self.source)?.replace("::", ".")],
            None if holds_many => {
                let plural = self.option_word("source").unwrap_or(name);
                let singulars = SINGULARS
                    .iter()
                    .filter_map(|(many, one)| Some(format!("{}{one}", plural.strip_suffix(many)?)));
                singulars.map(|singular| camelized(&singular)).collect()
            }
            None => vec![camelized(self.option_word("source").unwrap_or(name))],
        };
        let gives = Some(Given { name: name.to_owned(), holds_many });
        Some(Implied {
            of: Holder::Paths(paths),
            member: None,
            at: self.node.at(),
            needs_framework: true,
            gives,
        })
    }

    fn route(&self) -> Option<Vec<Implied<'t>>> {
        let above =
            std::iter::successors(self.node.parent(), Node::parent).filter(|node| node.kind() == "call");
        let around = Vec::from_iter(above.filter_map(|node| Call::of(node, self.source)));
        let module = |call: &Call<'t, 's>| {
            call.option_word("module").or_else(|| call.first_word().filter(|_| call.name == "namespace"))
        };
        let modules = Vec::from_iter(around.iter().rev().chain([self]).filter_map(module)).join("/");
        let action = |controllers: &[String], name: &str| {
            let path = |controller: &String| match controller.strip_prefix('/') {
                Some(absolute) => format!(".{}Controller", camelized(absolute)),
                None => format!(".{}Controller", camelized(&format!("{modules}/{controller}"))),
            };
            Implied::member(Holder::Paths(controllers.iter().map(path).collect()), name, self.node)
        };
        if self.name.starts_with("resource") {
            let listed = |key| {
                Some(Vec::from_iter(
                    items(self.option(key)?).into_iter().filter_map(|item| word(item, self.source)),
                ))
            };
            let (only, except) = (listed("only"), listed("except").unwrap_or_default());
            let is_routed = |name: &&&str| {
                only.as_ref().is_none_or(|only| only.contains(name))
                    && !except.contains(name)
                    && (**name != "index" || self.name == "resources")
            };
            let names = self.arguments.iter().filter_map(|name| word(*name, self.source));
            let each = Vec::from_iter(names.map(|name| self.controllers(name)));
            let all =
                each.iter().flat_map(|own| ACTIONS.iter().filter(is_routed).map(|name| action(own, name)));
            return Some(all.collect());
        }
        let values = self.arguments.iter().map(|argument| argument.field("value").unwrap_or(*argument));
        if let Some((controller, name)) =
            values.filter_map(|value| word(value, self.source)?.split_once('#')).next()
        {
            return Some(vec![action(&[controller.to_owned()], name)]);
        }
        let name =
            self.option_word("action").or(self.first_word().filter(|_| self.option("to").is_none()))?;
        let enclosing = || {
            let call =
                around.iter().find(|call| call.name.starts_with("resource") || call.name == "controller")?;
            Some((call.controllers(call.first_word()?), name))
        };
        let (controllers, name) = match self.option_word("controller") {
            Some(controller) => (vec![controller.to_owned()], name),
            None => enclosing()
                .or_else(|| name.rsplit_once('/').map(|(own, name)| (vec![own.to_owned()], name)))?,
        };
        Some(vec![action(&controllers, &name.trim_start_matches('/').replace('-', "_"))])
    }

    /// A singular resource has a plural controller too.
    fn controllers(&self, name: &str) -> Vec<String> {
        match self.option_word("controller") {
            Some(controller) => vec![controller.to_owned()],
            None if self.name == "resource" => {
                vec![
                    format!("{name}s"),
                    format!("{name}es"),
                    format!("{}ies", name.trim_end_matches('y')),
                    name.to_owned(),
                ]
            }
            None => vec![name.to_owned()],
        }
    }
}
