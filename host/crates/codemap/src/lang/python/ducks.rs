//! The members that a file uses on each name, from which linking may infer the class of an untyped value.
//!
//! Tests take no part, since their values are often stand-ins and their classes are seldom meant.

use std::collections::BTreeSet;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr as Py, ExprContext, Stmt};
use rustc_hash::FxHashMap;

use super::{Reader, last_name};
use crate::builder::Builder;
use crate::facts::{Expr, ExprId, Extension, FOREIGN, TOP, UNKNOWN, is_compound, member_key};

/// Methods of built-in types, which say nothing of a class.
const BUILT_IN: [&str; 42] = [
    "add",
    "append",
    "clear",
    "copy",
    "count",
    "decode",
    "discard",
    "encode",
    "endswith",
    "extend",
    "find",
    "format",
    "format_map",
    "get",
    "index",
    "insert",
    "isdigit",
    "items",
    "join",
    "keys",
    "lower",
    "lstrip",
    "partition",
    "pop",
    "remove",
    "removeprefix",
    "removesuffix",
    "replace",
    "reverse",
    "rpartition",
    "rsplit",
    "rstrip",
    "setdefault",
    "sort",
    "split",
    "splitlines",
    "startswith",
    "strip",
    "title",
    "update",
    "upper",
    "values",
];

/// By the last name of what stands before the dot.
#[derive(Default)]
struct MembersRead<'ast>(FxHashMap<&'ast str, BTreeSet<&'ast str>>);

impl<'ast> Visitor<'ast> for MembersRead<'ast> {
    fn visit_expr(&mut self, expr: &'ast Py) {
        if let Py::Attribute(read) = expr
            && read.ctx == ExprContext::Load
            && !read.attr.starts_with("__")
            && !matches!(last_name(&read.value), "" | "self" | "cls")
            && !BUILT_IN.contains(&read.attr.as_str())
        {
            self.0.entry(last_name(&read.value)).or_default().insert(&read.attr);
        }
        visitor::walk_expr(self, expr);
    }
}

/// For each name whose members tell enough: an [`Expr::Having`].
pub fn ducks(body: &[Stmt], out: &mut Builder) -> FxHashMap<String, ExprId> {
    let mut read = MembersRead::default();
    read.visit_body(body);
    let telling = read
        .0
        .into_iter()
        .filter(|(_, members)| members.len() > 1 && members.iter().any(|name| is_compound(name)));
    let each = telling.map(|(holder, members)| {
        let members = members.into_iter().map(|member| out.name(member)).collect();
        (holder.to_owned(), out.expr(Expr::Having(members)))
    });
    each.collect()
}

/// Lets any file find a class by a member's name, if that is of several words.
pub fn publish_members(out: &mut Builder) {
    for at in 0..out.facts.defs.len() {
        let (parent, name) = (out.facts.defs[at].parent, out.facts.name(out.facts.defs[at].name));
        if parent != TOP && is_compound(name) {
            let name = out.name(&member_key(name));
            out.facts.extensions.push(Extension {
                name,
                of: UNKNOWN,
                base: UNKNOWN,
                members: vec![parent],
                namespace: None,
            });
        }
    }
}

impl Reader<'_> {
    /// `value` is what `holder` is known to give.
    pub(super) fn or_duck(&mut self, holder: &Py, value: ExprId) -> ExprId {
        let is_named_outright =
            matches!(self.out.facts.expr(value), Expr::Lookup(..) | Expr::Import(_) | Expr::Def(_));
        match self.ducks.get(last_name(holder)) {
            Some(duck) if value != FOREIGN && !is_named_outright => {
                self.out.expr(Expr::Untyped(value, *duck))
            }
            _ => value,
        }
    }
}
