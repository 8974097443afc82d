//! Paths, `use` trees and types.

use tree_sitter::Node;

use super::Reader;
use super::items::Place;
use crate::facts::{Expr, ExprId, FOREIGN, How, UNKNOWN};
use crate::lang::syntax::NodeExt;

/// Standard types that lend the methods of what they hold.
pub const POINTERS: [&str; 11] =
    ["Box", "Arc", "Rc", "Pin", "Cow", "ManuallyDrop", "MutexGuard", "Ref", "RefMut", "LazyLock", "NonNull"];
const CONTAINERS: [&str; 16] = [
    "Option",
    "Result",
    "Poll",
    "Vec",
    "VecDeque",
    "HashSet",
    "BTreeSet",
    "Mutex",
    "RwLock",
    "RefCell",
    "Cell",
    "OnceLock",
    "OnceCell",
    "Weak",
    "Iterator",
    "IntoIterator",
];

impl<'s> Reader<'s> {
    /// The first name of a path.
    pub(super) fn path_start(&mut self, name: &str) -> ExprId {
        match name {
            "self" => self.out.expr(Expr::Scope(self.module)),
            "super" => {
                let module = self.out.expr(Expr::Scope(self.module));
                self.out.member(module, name)
            }
            "Self" => self.out.held(self.own_type),
            _ => {
                let name = name.trim_start_matches("r#").trim_start_matches('$');
                self.generics
                    .get(name)
                    .or_else(|| self.items.get(name))
                    .unwrap_or_else(|| self.out.lookup(self.module, name))
            }
        }
    }

    /// How a name before `::` is used. A module there may share its name with a function.
    pub(super) fn prefix_use(name: &str) -> How {
        if name.starts_with(char::is_uppercase) { How::TYPE } else { How::PATH }
    }

    pub(super) fn path(&mut self, node: Node<'_>, how: How) -> ExprId {
        self.path_below(None, node, Some(how))
    }

    /// Without `how`, the path is the prefix of a longer one.
    fn path_below(&mut self, root: Option<ExprId>, node: Node<'_>, how: Option<How>) -> ExprId {
        if !self.out.enter() {
            return UNKNOWN;
        }
        let (of, name) = match node.kind() {
            "scoped_identifier" | "scoped_type_identifier" => {
                (node.field("path").map(|it| self.path_below(root, it, None)).or(root), node.field("name"))
            }
            "identifier" | "type_identifier" | "self" | "super" | "crate" | "metavariable" => {
                (root, Some(node))
            }
            _ => (None, None),
        };
        let value = match (of, name.map(|it| (it.text(self.source).trim_start_matches("r#"), it.at()))) {
            (_, None) => self.typed(node),
            (Some(of), Some(("self", _))) => of,
            (of, Some((name, at))) => {
                let named = if let Some(of) = of { self.out.member(of, name) } else { self.path_start(name) };
                let how = how.unwrap_or(Self::prefix_use(name));
                if how == How::PATH && of.is_some() { named } else { self.out.refer(named, how, at) }
            }
        };
        self.out.leave();
        value
    }

    pub(super) fn use_declaration(&mut self, node: Node<'_>, place: &Place) {
        match (node.field("argument"), node.field("name"), node.field("alias")) {
            (Some(tree), ..) => self.use_tree(None, tree, place),
            (_, Some(name), Some(alias)) => {
                let named = self.path_start(if name.text(self.source) == "self" {
                    "crate"
                } else {
                    name.text(self.source)
                });
                self.out.bind(self.module, alias.text(self.source), named);
            }
            _ => {}
        }
    }

    fn use_tree(&mut self, root: Option<(ExprId, &'s str)>, node: Node<'_>, place: &Place) {
        if !self.out.enter() {
            return;
        }
        let (below, source) = (root.map(|(value, _)| value), self.source);
        let last = |path: Node<'_>| path.field("name").unwrap_or(path).text(source);
        match node.kind() {
            "use_list" => node.parts().into_iter().for_each(|item| self.use_tree(root, item, place)),
            "scoped_use_list" => {
                let root =
                    node.field("path").map(|path| (self.path_below(below, path, None), last(path))).or(root);
                node.field("list").into_iter().for_each(|list| self.use_tree(root, list, place));
            }
            "use_wildcard" => {
                let all = node.named_child(0).map(|path| self.path_below(below, path, None)).or(below);
                self.out.facts.globs.extend(all.map(|all| (self.module, all)));
            }
            _ => {
                let path = node.field("path").filter(|_| node.kind() == "use_as_clause").unwrap_or(node);
                let value = self.path_below(below, path, Some(How::IMPORTS));
                let name = match (node.field("alias"), last(path), root) {
                    (Some(alias), ..) => alias.text(source),
                    (_, "self", Some((_, module))) => module,
                    (_, name, _) => name,
                };
                match place {
                    Place::Local => self.items.declare(name, value),
                    _ => self.out.bind(self.module, name.trim_start_matches("r#"), value),
                }
            }
        }
        self.out.leave();
    }

    pub(super) fn typed(&mut self, node: Node<'_>) -> ExprId {
        self.type_named(node, How::TYPE)
    }

    pub(super) fn type_named(&mut self, node: Node<'_>, how: How) -> ExprId {
        if !self.out.enter() {
            return UNKNOWN;
        }
        let text = node.text(self.source);
        let value = match node.kind() {
            "type_identifier" if text == "Self" => self.own_value,
            "type_identifier" if let Some(parameter) = self.generics.get(text) => parameter,
            "type_identifier" | "scoped_type_identifier" | "identifier" | "scoped_identifier" => {
                let of = self.path(node, how);
                self.out.instance(of)
            }
            "generic_type" | "generic_type_with_turbofish" => self.generic_type(node, how),
            "primitive_type" | "unit_type" => FOREIGN,
            "lifetime" => UNKNOWN,
            "type_binding" => node.field("type").map_or(UNKNOWN, |it| self.typed(it)),
            "array_type" => {
                node.field("length").map(|it| self.value(it));
                let element = node.field("element").map_or(UNKNOWN, |it| self.typed(it));
                self.out.container(element)
            }
            "tuple_type" => {
                let items = node.parts().into_iter().map(|it| self.typed(it)).collect();
                self.tuple(items)
            }
            "function_type" => {
                let parameters = node.field("parameters").map(NodeExt::parts).unwrap_or_default();
                let parameters = parameters
                    .into_iter()
                    .map(|it| self.typed(it.field("type").filter(|_| it.kind() == "parameter").unwrap_or(it)))
                    .collect();
                let returns = node.field("return_type").map_or(UNKNOWN, |it| self.typed(it));
                self.out.function(parameters, returns)
            }
            "macro_invocation" | "block" => self.value(node),
            _ => {
                let parts = node.parts().into_iter().map(|it| self.type_named(it, how)).collect();
                self.out.any(parts)
            }
        };
        self.out.leave();
        value
    }

    pub(super) fn tuple(&mut self, items: Vec<ExprId>) -> ExprId {
        let numbered = items
            .into_iter()
            .enumerate()
            .map(|(at, item)| (self.out.name(&super::field_key(&at.to_string())), item))
            .collect();
        self.out.expr(Expr::Record(numbered))
    }

    fn generic_type(&mut self, node: Node<'_>, how: How) -> ExprId {
        let Some(named) = node.field("type") else { return UNKNOWN };
        let (of, name) = (self.path(named, how), named.field("name").unwrap_or(named).text(self.source));
        let arguments = node.field("type_arguments").map(NodeExt::parts).unwrap_or_default();
        let values: Vec<_> =
            arguments.into_iter().filter(|it| it.kind() != "lifetime").map(|it| self.typed(it)).collect();
        let standard = match values[..] {
            [held, ..] if POINTERS.contains(&name) || name == "Future" => held,
            [element, ..] if CONTAINERS.contains(&name) => self.out.container(element),
            [_, element, ..] if name.ends_with("Map") => self.out.container(element),
            _ => UNKNOWN,
        };
        let own = self.out.expr(Expr::Instance(of, values.into()));
        self.out.either(own, standard)
    }
}
