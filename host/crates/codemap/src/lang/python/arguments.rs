//! Types a parameter without annotation by what calls in the same file pass for it.

use rustc_hash::FxHashMap;

use crate::builder::Builder;
use crate::facts::{DefId, Expr, ExprId, FOREIGN, Kind, TOP, UNKNOWN};

pub const CONSTRUCTOR: &str = "__init__";

#[derive(Clone, Copy)]
pub enum Passed<'s> {
    At(usize),
    Named(&'s str),
}

#[derive(Default)]
pub struct Arguments<'s> {
    /// For each function, its parameters after the receiver. Those without annotation have a slot.
    pub parameters: FxHashMap<DefId, Vec<(&'s str, Option<ExprId>)>>,
    passed: Vec<(ExprId, Passed<'s>, ExprId)>,
}

impl<'s> Arguments<'s> {
    pub fn pass(&mut self, callee: ExprId, place: Passed<'s>, value: ExprId) {
        self.passed.extend((value != UNKNOWN && value != FOREIGN).then_some((callee, place, value)));
    }

    /// Once all functions of the file are known.
    pub fn fill(self, out: &mut Builder) {
        for (callee, place, value) in self.passed {
            let Some(parameters) = function_of(out, callee).and_then(|def| self.parameters.get(&def)) else {
                continue;
            };
            let parameter = match place {
                Passed::At(position) => parameters.get(position),
                Passed::Named(wanted) => parameters.iter().find(|(name, _)| *name == wanted),
            };
            parameter.and_then(|(_, slot)| *slot).into_iter().for_each(|slot| out.widen(slot, value));
        }
    }
}

/// The function of this file that `f(…)`, `Class(…)` or `self.f(…)` runs.
fn function_of(out: &Builder, callee: ExprId) -> Option<DefId> {
    let (parent, name) = match out.facts.expr(callee) {
        Expr::Lookup(_, name) => (TOP, name),
        Expr::Member(of, name) if let Expr::Instance(class, _) | Expr::Same(class) = out.facts.expr(*of) => {
            let Expr::Def(class) = out.facts.expr(*class) else { return None };
            (*class, name)
        }
        _ => return None,
    };
    let def = out.find(parent, out.facts.name(*name))?;
    if out.facts.def(def).kind == Kind::Class { out.find(def, CONSTRUCTOR) } else { Some(def) }
}
