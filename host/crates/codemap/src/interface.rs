//! What linking other files can read of a file. While that stays the same, their links hold.
//!
//! Invariant: it covers every part of [`Facts`] that the evaluator reaches from outside the file.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use crate::facts::{Binding, Def, DefId, Expr, ExprId, Extension, Facts, Name, TOP, Visible, Wants};
use crate::lang::Language;

/// Parts of a file that do not count, each as sorted positions.
#[derive(Default)]
pub struct LeftOut {
    pub defs: Vec<DefId>,
    pub bindings: Vec<u32>,
    pub extensions: Vec<u32>,
}

pub fn is_same(old: &Facts, new: &Facts, left_out: &LeftOut, language: &Language) -> bool {
    Interface::of(old, &LeftOut::default(), language) == Interface::of(new, left_out, language)
}

fn kept<'a, T>(all: &'a [T], left_out: &'a [u32]) -> impl Iterator<Item = (u32, &'a T)> {
    (0..).zip(all).filter(|(at, _)| left_out.binary_search(at).is_err())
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
    fn of(facts: &'a Facts, left_out: &'a LeftOut, language: &Language) -> Vec<Token<'a>> {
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
            digest: _,
        } = facts;
        let (tokens, reached, positions) = Default::default();
        let mut all = Self { facts, left_out: &left_out.defs, tokens, reached, positions };
        all.flags([*has_syntax_errors, *is_generated, skipped.is_some(), bindings.is_empty()]);
        all.each(claimed_by, |all, language| all.number((*language).into()));
        all.each(opens, |all, name| all.name(*name));
        all.each(package, |all, name| all.name(*name));
        // Elsewhere an import is read only through an expression. Go finds a package's name among them all.
        let searched = imports.iter().filter(|_| language.traits.folder_is_scope);
        all.each(searched, |all, import| all.name(import.specifier));
        all.each(kept(defs, &left_out.defs), |all, (id, def)| {
            all.declared(def);
            all.flags([bindings.binary_search_by_key(&id, |binding| binding.scope).is_ok()]);
        });
        all.each(
            kept(bindings, &left_out.bindings),
            |all, (_, Binding { scope, name, expr, is_starred })| {
                all.def(*scope);
                all.name(*name);
                all.expr(*expr);
                all.flags([*is_starred]);
            },
        );
        all.each(globs, |all, (scope, module)| {
            all.def(*scope);
            all.expr(*module);
        });
        let extensions = kept(extensions, &left_out.extensions);
        all.each(extensions, |all, (_, Extension { name, of, base, members, namespace })| {
            all.name(*name);
            all.exprs(&[*of, *base]);
            // The first may stand for the extension.
            let counts =
                |(at, member): &(usize, &DefId)| *at == 0 || left_out.defs.binary_search(member).is_err();
            all.each(members.iter().enumerate().filter(counts), |all, (_, member)| all.def(*member));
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
            Expr::Import(at) | Expr::Required(at) => self.name(self.facts.imports[*at as usize].specifier),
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
