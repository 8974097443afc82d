//! `require` and `include`, where the path can be told without running anything.

use tree_sitter::Node;

use super::plain_string;
use crate::facts::{Facts, IMPLIED, TOP};
use crate::lang::descriptor::Family;
use crate::lang::shaped::Namespaces;
use crate::lang::syntax::NodeExt;
use crate::resolve::{Reach, Resolver, Target};
use crate::tree::{FileId, Tree, folders_above, join, parent};

/// Stands for the file's own name, of which only `dirname` makes use.
const OWN_FILE: &str = "./file";

/// One that begins with a dot is from the file's folder. Any other is from some folder above it.
pub fn specifier(required: Node<'_>, source: &str) -> Option<String> {
    Some(format!("{IMPLIED}{}", path(required.named_child(0)?, source, true)?))
}

fn path(node: Node<'_>, source: &str, is_start: bool) -> Option<String> {
    let part = |inner: Option<Node<'_>>| path(inner?, source, is_start);
    match (node.kind(), node.text(source)) {
        (_, "__DIR__") => Some(".".to_owned()),
        (_, "__FILE__") => Some(OWN_FILE.to_owned()),
        (_, "DIRECTORY_SEPARATOR") => Some("/".to_owned()),
        ("parenthesized_expression" | "argument", _) => part(node.named_child(0)),
        ("binary_expression", _) if node.field("operator")?.kind() == "." => {
            Some(part(node.field("left"))? + &path(node.field("right")?, source, false)?)
        }
        ("function_call_expression", _) => {
            let arguments = node.field("arguments")?;
            let first = part(arguments.named_child(0))?;
            match node.field("function")?.text(source).trim_start_matches('\\') {
                "dirname" => {
                    let levels = arguments
                        .named_child(1)
                        .map_or(Some(1), |levels| levels.text(source).parse::<u8>().ok())?;
                    Some(first + &"/..".repeat(levels.into()))
                }
                "realpath" | "base_path" => Some(first),
                "plugin_dir_path" => Some(first + "/../"),
                _ => None,
            }
        }
        ("encapsed_string" | "string", _) => plain_string(node, source).map(str::to_owned),
        // A constant or `$_SERVER['DOCUMENT_ROOT']` at the start stands for a folder above.
        ("name" | "subscript_expression", _) if is_start => Some(String::new()),
        _ => None,
    }
}

pub struct Requires(Namespaces);

impl Requires {
    pub fn new(family: &Family<'_>) -> Self {
        Self(Namespaces::new(family, &[], []))
    }
}

impl Resolver for Requires {
    fn import(&self, tree: &Tree, from: FileId, specifier: &str) -> Target {
        let Some(path) = specifier.strip_prefix(IMPLIED) else { return self.0.import(tree, from, specifier) };
        let found = if path.starts_with('.') {
            tree.file(&join(parent(tree.path(from)), path))
        } else {
            folders_above(tree.path(from)).find_map(|folder| tree.file(&join(folder, path)))
        };
        found.map_or(Target::Asset, |file| Target::Module(file, TOP))
    }

    fn reach_of<'a>(&self, tree: &Tree, path: &'a str, facts: &Facts) -> Reach<'a> {
        self.0.reach_of(tree, path, facts)
    }
}
