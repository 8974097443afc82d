//! What linking other files can read of a file. While that stays the same, their links hold.
//!
//! Invariant: it covers every part of [`Facts`] that the evaluator reaches from outside the file.

use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{
    Binding, Def, DefId, Expr, ExprId, Extension, Facts, Import, Kind, Name, TOP, Visible, Wants,
};
use crate::lang::Language;
use crate::link::Links;
use crate::lookups::{AllFacts, AllLinks};
use crate::tree::FileId;

/// Each costs a search through the names of all files.
const MAX_NEW_FUNCTIONS: usize = 8;

/// An edit that other files cannot see, except in the ids of symbols.
pub struct Unseen {
    /// Sorted: the new functions, which no other file names.
    added: Vec<DefId>,
    /// Not all of them come last.
    moves_symbols: bool,
}

impl Unseen {
    /// `all` are the facts after the edit, in which the file is `file`.
    pub fn between(old: &Facts, all: &AllFacts, file: FileId, language: &Language) -> Option<Self> {
        let new = &all[file];
        let count = new.defs.len().checked_sub(old.defs.len()).filter(|count| *count <= MAX_NEW_FUNCTIONS)?;
        let known = FxHashSet::from_iter(old.names().filter(|_| count > 0));
        let is_new_function = |def: &Def| {
            let name = new.name(def.name);
            // The language looks some names up by itself.
            let is_implied =
                name.starts_with("__") || name == "default" || name == language.traits.constructor;
            (def.kind, def.parent, def.owner) == (Kind::Function, TOP, None)
                && def.receivers.is_empty()
                && !is_implied
                && !known.contains(name)
        };
        let added = (0..).zip(&new.defs).filter(|(_, def)| count > 0 && is_new_function(def));
        let added = Vec::from_iter(added.map(|(id, _)| id));
        if added.len() != count
            || (count > 0 && language.traits.strictness.ignores_case)
            || Interface::of(old, &[]) != Interface::of(new, &added)
        {
            return None;
        }
        let names = Vec::from_iter(added.iter().map(|def| new.name(new.def(*def).name)));
        let moves_symbols = added.first().is_some_and(|first| (*first as usize) < old.defs.len());
        all.naming(&names).iter().all(|other| *other == file).then_some(Self { added, moves_symbols })
    }

    /// Gives the edges into `file` the ids that its symbols have now. `links` began as a copy of `before`.
    pub fn renumber(&self, file: FileId, before: &AllLinks, links: &mut AllLinks) {
        let now =
            |old: DefId| self.added.iter().fold(old, |id, added| id + u32::from(id != TOP && *added <= id));
        for user in if self.moves_symbols { before.resting_on(&[file]) } else { Vec::new() } {
            let Some(known) = links.get(user) else { continue };
            if known.edges.iter().any(|edge| edge.to.file == file && now(edge.to.def) != edge.to.def) {
                let mut renumbered = Links::clone(known);
                for edge in renumbered.edges.iter_mut().filter(|edge| edge.to.file == file) {
                    edge.to.def = now(edge.to.def);
                }
                links.set(user, Arc::new(renumbered));
            }
        }
    }
}

#[derive(PartialEq)]
enum Token<'a> {
    Text(&'a str),
    Number(usize),
    Expr(Discriminant<Expr>),
    /// A symbol that is left out, and yet reached.
    LeftOut,
}

/// Names stand as their text and expressions in the order in which they are reached, so that what lies
/// between them in the file does not count.
struct Interface<'a> {
    facts: &'a Facts,
    left_out: &'a [DefId],
    tokens: Vec<Token<'a>>,
    reached: Vec<ExprId>,
    positions: FxHashMap<ExprId, usize>,
}

impl<'a> Interface<'a> {
    fn of(facts: &'a Facts, left_out: &'a [DefId]) -> Vec<Token<'a>> {
        // A new field does not compile here until it is placed.
        let Facts {
            defs,
            bindings,
            globs,
            opens,
            extensions,
            imports,
            package,
            claimed_by,
            has_syntax_errors,
            is_generated,
            skipped,
            text: _,
            name_ends: _,
            exprs: _,
            spans: _,
            references: _,
            repeats: _,
            contracts: _,
            words: _,
        } = facts;
        let (tokens, reached, positions) = Default::default();
        let mut all = Self { facts, left_out, tokens, reached, positions };
        let is_left_out = |name: Name| left_out.iter().any(|def| facts.def(*def).name == name);
        all.flags([*has_syntax_errors, *is_generated, skipped.is_some(), bindings.is_empty()]);
        all.each(claimed_by, |all, language| all.number((*language).into()));
        all.each(opens, |all, name| all.name(*name));
        all.each(package, |all, name| all.name(*name));
        all.each(imports, |all, Import { specifier, member, mode, line: _ }| {
            all.name(*specifier);
            all.each(member, |all, name| all.name(*name));
            all.number(*mode as usize);
        });
        all.each((0..).zip(defs).filter(|(id, _)| !left_out.contains(id)), |all, (_, def)| all.declared(def));
        let kept = bindings.iter().filter(|binding| binding.scope != TOP || !is_left_out(binding.name));
        all.each(kept, |all, Binding { scope, name, expr, is_starred }| {
            all.def(*scope);
            all.name(*name);
            all.expr(*expr);
            all.flags([*is_starred]);
        });
        all.each(globs, |all, (scope, module)| {
            all.def(*scope);
            all.expr(*module);
        });
        let kept = extensions.iter().filter(|extension| !is_left_out(extension.name));
        all.each(kept, |all, Extension { name, of, base, members, namespace }| {
            all.name(*name);
            all.exprs(&[*of, *base]);
            all.each(members, |all, member| all.def(*member));
            all.each(namespace, |all, name| all.name(*name));
        });
        let mut next = 0;
        while let Some(expr) = all.reached.get(next) {
            all.spell_out(facts.expr(*expr));
            next += 1;
        }
        all.tokens
    }

    fn declared(&mut self, def: &Def) {
        let Def {
            name,
            kind,
            parent,
            owner,
            is_exported,
            is_test,
            is_type,
            is_assigned,
            is_declaration,
            receivers,
            value,
            alias,
            bases,
            line: _,
        } = def;
        self.name(*name);
        self.number(*kind as usize);
        self.def(*parent);
        self.each(owner, |all, name| all.name(*name));
        self.flags([*is_exported, *is_test, *is_type, *is_assigned, *is_declaration]);
        self.exprs(receivers);
        self.exprs(&[*value, *alias]);
        self.exprs(bases);
    }

    fn spell_out(&mut self, expr: &Expr) {
        self.tokens.push(Token::Expr(discriminant(expr)));
        match expr {
            Expr::Unknown | Expr::Foreign => {}
            Expr::Def(def) | Expr::Scope(def) | Expr::Super(def) => self.def(*def),
            Expr::Import(at) | Expr::Required(at) => self.number(*at as usize),
            Expr::Lookup(scope, name) => {
                self.def(*scope);
                self.name(*name);
            }
            Expr::Visible(visible) => {
                let Visible { qualifier, name, scopes, within, wants } = **visible;
                self.exprs(qualifier.as_slice());
                self.name(name);
                self.name(within);
                self.expr(scopes);
                self.flags([wants == Wants::Any, wants == Wants::Type, wants == Wants::Import]);
                if let Wants::Extension(member) = wants {
                    self.expr(member);
                }
            }
            Expr::Scopes(all) => self.exprs(all),
            Expr::Member(of, name) => {
                self.expr(*of);
                self.name(*name);
            }
            Expr::Call(inner) | Expr::Container(inner) | Expr::Element(inner) | Expr::Same(inner) => {
                self.expr(*inner)
            }
            Expr::Instance(one, others) | Expr::Function { returns: one, parameters: others } => {
                self.expr(*one);
                self.exprs(others);
            }
            Expr::TypeParameter(at, inner) | Expr::Parameter(inner, at) => {
                self.number(*at as usize);
                self.expr(*inner);
            }
            Expr::Record(members) => self.each(members, |all, (name, value)| {
                all.name(*name);
                all.expr(*value);
            }),
            Expr::Either(one, other) | Expr::Otherwise(one, other) | Expr::Untyped(one, other) => {
                self.exprs(&[*one, *other])
            }
            Expr::Having(names) => self.each(names, |all, name| all.name(*name)),
        }
    }

    fn each<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        for item in items {
            self.number(1);
            write(self, item);
        }
        self.number(0);
    }

    fn exprs(&mut self, exprs: &[ExprId]) {
        self.each(exprs, |all, expr| all.expr(*expr));
    }

    fn expr(&mut self, expr: ExprId) {
        let position = *self.positions.entry(expr).or_insert_with(|| {
            self.reached.push(expr);
            self.reached.len()
        });
        self.number(position);
    }

    fn def(&mut self, def: DefId) {
        self.tokens.push(match self.left_out.binary_search(&def) {
            Ok(_) => Token::LeftOut,
            Err(_) if def == TOP => Token::Number(TOP as usize),
            Err(earlier) => Token::Number(def as usize - earlier),
        });
    }

    fn name(&mut self, name: Name) {
        self.tokens.push(Token::Text(self.facts.name(name)));
    }

    fn flags<const N: usize>(&mut self, flags: [bool; N]) {
        self.number(flags.into_iter().fold(0, |bits, flag| bits << 1 | usize::from(flag)));
    }

    fn number(&mut self, number: usize) {
        self.tokens.push(Token::Number(number));
    }
}
