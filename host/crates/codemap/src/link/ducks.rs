//! Infers the class of an untyped value from the members that its file uses on it.
//!
//! Invariant: only an evaluator that `infers` does so. Its links are marked, and no break rests on them.

use std::collections::BTreeSet;

use super::eval::Evaluator;
use super::value::{Sym, Value};
use crate::facts::{Expr, ExprId, Name, is_compound, member_key};
use crate::tree::FileId;

/// Members that more classes declare than this point to none of them.
const MAX_CANDIDATES: usize = 64;
/// A parameter may be passed on to itself.
const MAX_HOPS: usize = 16;

impl Evaluator<'_> {
    pub(super) fn untyped(&mut self, file: FileId, value: ExprId, known: Value, duck: ExprId) -> Value {
        if self.infers && self.content(&known) == Value::Unknown && !self.comes_from_outside(file, value) {
            self.eval(file, duck, &None)
        } else {
            known
        }
    }

    /// As the result of a library's function does.
    fn comes_from_outside(&mut self, file: FileId, mut value: ExprId) -> bool {
        let facts = self.facts(file);
        for _ in 0..MAX_HOPS {
            value = match facts.expr(value) {
                Expr::Call(of) | Expr::Member(of, _) | Expr::Same(of) | Expr::Untyped(of, _) => *of,
                Expr::Lookup(scope, name) if facts.bound(*scope, facts.name(*name)).next().is_none() => {
                    return false;
                }
                Expr::Lookup(..) | Expr::Import(_) => return self.eval(file, value, &None) == Value::Foreign,
                _ => return false,
            };
        }
        false
    }

    /// An instance of the nearest class that all those which have every one of these members are or extend.
    pub(super) fn having(&mut self, file: FileId, members: &[Name]) -> Value {
        let (layout, facts) = (self.project.layout, self.facts(file));
        let mut candidates = BTreeSet::new();
        for name in members.iter().map(|name| facts.name(*name)).filter(|name| is_compound(name)) {
            let declared = self.extensions_named(&member_key(name));
            if declared.is_empty() || candidates.len() > MAX_CANDIDATES {
                return Value::Unknown;
            }
            let in_code = declared.iter().filter(|(home, _)| !layout.is_test[*home]);
            candidates.extend(in_code.map(|&(home, at)| Sym {
                file: home,
                def: self.project.facts[home].extensions[at as usize].members[0],
            }));
        }
        if candidates.len() > MAX_CANDIDATES {
            return Value::Unknown;
        }
        let mut shared: Option<Vec<Sym>> = None;
        for class in candidates {
            let ancestors = self.ancestors(class);
            let has = |name: &Name| {
                let mut homes = ancestors.iter().map(|owner| (&self.project.facts[owner.file], owner.def));
                homes.any(|(home, owner)| home.bound(owner, facts.name(*name)).next().is_some())
            };
            if members.iter().all(has) {
                shared.get_or_insert_with(|| ancestors.clone()).retain(|base| ancestors.contains(base));
            }
        }
        shared
            .and_then(|bases| bases.first().copied())
            .map_or(Value::Unknown, |class| Value::Instance(class, None))
    }
}
