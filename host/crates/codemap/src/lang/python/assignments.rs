//! Assignments, and what their targets hold from then on.

use ruff_python_ast::{self as ast, Stmt};

use super::{Reader, Scope, at};
use crate::facts::{ExprId, FOREIGN, How, Kind, TOP, UNKNOWN};

impl Reader<'_> {
    pub(super) fn assignment(
        &mut self,
        whole: &Stmt,
        targets: &[ast::Expr],
        annotation: Option<&ast::Expr>,
        value: Option<&ast::Expr>,
    ) {
        let walk = |this: &mut Self| {
            let declared = annotation.map(|it| this.annotation(it)).filter(|it| *it != UNKNOWN);
            let found = value.map_or(UNKNOWN, |it| this.value(it, How::VALUE));
            declared.unwrap_or(found)
        };
        if let (Some(ast::Expr::Tuple(targets)), Some(ast::Expr::Tuple(values))) =
            (targets.first().filter(|_| targets.len() == 1), value)
            && targets.len() == values.len()
            && self.scope == Scope::Function
        {
            let values: Vec<_> = values.iter().map(|it| self.value(it, How::VALUE)).collect();
            return targets.iter().zip(values).for_each(|(target, value)| self.store(target, value));
        }
        let mut found = None;
        let mut pending: Vec<_> = targets.iter().rev().map(|target| (target, true)).collect();
        while let Some((target, is_whole)) = pending.pop() {
            let mut assigned = |this: &mut Self| {
                Some(*found.get_or_insert_with(|| walk(this))).filter(|_| is_whole).unwrap_or(UNKNOWN)
            };
            match target {
                ast::Expr::Name(name) if self.scope != Scope::Function && !name.id.starts_with("__") => {
                    let is_constant = !name.id.contains(char::is_lowercase);
                    self.define(
                        whole,
                        name,
                        if is_constant { Kind::Constant } else { Kind::Variable },
                        &[],
                        |this, _| assigned(this),
                    );
                }
                ast::Expr::Tuple(ast::ExprTuple { elts, .. })
                | ast::Expr::List(ast::ExprList { elts, .. })
                    if !elts.is_empty() =>
                {
                    pending.extend(elts.iter().rev().map(|target| (target, false)));
                }
                ast::Expr::Name(name) if self.scope == Scope::Module && &*name.id != "__all__" => {
                    self.define(whole, name, Kind::Variable, &[], |this, _| assigned(this));
                }
                _ => {
                    value.into_iter().for_each(|value| self.note_all(target, value));
                    let value = assigned(self);
                    self.store(target, value);
                }
            }
        }
    }

    pub(super) fn store(&mut self, target: &ast::Expr, value: ExprId) {
        let value = self.out.held(value);
        match target {
            ast::Expr::Name(name) if self.scope == Scope::Function && self.locals.get(&name.id).is_none() => {
                // Only a name that was declared `global` is not local by now.
                self.value(target, How::VALUE);
                self.out.find(TOP, &name.id).into_iter().for_each(|def| self.out.assign(def, value));
            }
            ast::Expr::Name(name) => self.bind(self.text(name), value),
            ast::Expr::Tuple(ast::ExprTuple { elts, .. }) | ast::Expr::List(ast::ExprList { elts, .. }) => {
                elts.iter().for_each(|target| self.store(target, UNKNOWN));
            }
            ast::Expr::Starred(starred) => self.store(&starred.value, UNKNOWN),
            ast::Expr::Attribute(it) => {
                if let Some(method) = self
                    .method
                    .filter(|method| self.text(&*it.value) == method.receiver && !it.attr.is_empty())
                {
                    let is_new = self.out.find(method.class, &it.attr).is_none();
                    let def = self.out.define_member(method.class, &it.attr, Kind::Property, at(&it.attr));
                    self.out.def(def).is_assigned |= is_new;
                    self.out.assign(def, value);
                } else {
                    let name = self.out.name(&it.attr);
                    self.out.facts.contracts.stored_members.push(name);
                }
                self.value(target, How::VALUE);
            }
            ast::Expr::Subscript(item) if !item.slice.is_slice_expr() => {
                self.put_in(&item.value, value);
                self.value(target, How::VALUE);
            }
            _ => _ = self.value(target, How::VALUE),
        }
    }

    /// Adds to what a list or dict that is an attribute of the receiver may hold.
    pub(super) fn put_in(&mut self, container: &ast::Expr, element: ExprId) {
        if let (ast::Expr::Attribute(attribute), Some(method)) = (container, self.method)
            && self.text(&*attribute.value) == method.receiver
            && ![UNKNOWN, FOREIGN].contains(&element)
            && let Some(def) = self.out.find(method.class, &attribute.attr)
        {
            let filled = self.out.container(element);
            self.out.assign(def, filled);
        }
    }

    pub(super) fn note_all(&mut self, target: &ast::Expr, value: &ast::Expr) {
        if self.scope != Scope::Module || self.text(target) != "__all__" {
            return;
        }
        let (all, mut pending) = (self.all.get_or_insert_default(), vec![value]);
        while let Some(part) = pending.pop() {
            match part {
                ast::Expr::StringLiteral(name) => _ = all.names.insert(name.value.to_string()),
                ast::Expr::Tuple(ast::ExprTuple { elts, .. })
                | ast::Expr::List(ast::ExprList { elts, .. }) => pending.extend(elts),
                ast::Expr::BinOp(sum) => pending.extend([&*sum.left, &*sum.right]),
                _ => all.has_computed_part = true,
            }
        }
    }
}
