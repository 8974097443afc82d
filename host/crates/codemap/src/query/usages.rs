//! Every line that uses a symbol, and the members that a type only inherits.

use std::collections::{BTreeMap, BTreeSet};

use super::index::{Defined, Usage};
use crate::error::Error;
use crate::facts::How;
use crate::link::Sym;
use crate::map::CodeMap;
use crate::workers::workers;

impl CodeMap {
    /// For each symbol, with imports, overrides and tests. The first `with_possible` also get their possible uses.
    pub fn usages(
        &self,
        symbols: &[Defined<'_>],
        with_possible: usize,
    ) -> Result<Vec<Vec<Usage<'_>>>, Error> {
        Ok(workers()?.install(|| {
            let each = symbols.iter().enumerate().map(|(position, defined)| {
                let mut all = self.sure_usages(defined.symbol);
                if position < with_possible {
                    all.extend(self.possible_usages(defined.symbol));
                }
                all
            });
            each.collect()
        }))
    }

    fn sure_usages(&self, symbol: Sym) -> Vec<Usage<'_>> {
        let users = self.graph().users(symbol);
        let mut lines = BTreeMap::<_, (Sym, How)>::new();
        for file in BTreeSet::from_iter(users.iter().map(|user| user.from.file).chain([symbol.file])) {
            for used in self.uses_in(file, symbol) {
                let (_, how) =
                    lines.entry((file, used.line)).or_insert((Sym { file, def: used.from }, used.how));
                *how = how.and(used.how);
            }
        }
        // An override, and the call of a class's constructor, name no symbol.
        for user in users.iter().filter(|user| !user.how.has_any(How::INFERRED)) {
            lines.entry((user.from.file, user.line)).or_insert((user.from, user.how));
        }
        let overrides = users.iter().filter(|user| user.how.has_any(How::OVERRIDES));
        lines.extend(
            overrides.map(|user| ((user.from.file, self.line(user.from)), (user.from, How::OVERRIDES))),
        );
        let usage = |((file, line), (from, how))| Usage {
            file: self.path(file),
            line,
            is_test: self.is_test(from),
            how: Some(how),
        };
        lines.into_iter().map(usage).collect()
    }

    fn possible_usages(&self, symbol: Sym) -> Vec<Usage<'_>> {
        let (name, mut lines) = (self.own_name(symbol), self.possible_uses(symbol));
        for file in self.files_with_unresolved(name, self.layout.language(symbol.file)) {
            lines.extend(self.unresolved_in(file, name).into_iter().map(|used| (file, used.line)));
        }
        let usage = |(file, line)| Usage {
            file: self.path(file),
            line,
            is_test: self.layout.is_test[file],
            how: None,
        };
        lines.into_iter().map(usage).collect()
    }

    /// For `Cart.save`: what each type called `Cart` inherits as `save`.
    pub fn inherited(&self, name: &str) -> Vec<Defined<'_>> {
        let members = self.inherited_by(name, |_| true).into_iter();
        members.map(|symbol| Defined { map: self, symbol }).collect()
    }

    pub(super) fn inherited_by(&self, name: &str, is_meant: impl Fn(Sym) -> bool) -> Vec<Sym> {
        let Some((holder, member)) = name.rsplit_once('.') else { return Vec::new() };
        let types = self.named(holder.rsplit('.').next().unwrap_or(holder)).filter(|heir| {
            let facts = self.facts(heir.file);
            facts.bound(heir.def, member).next().is_none()
                && format!(".{}", self.name(*heir)).ends_with(&format!(".{holder}"))
                && is_meant(*heir)
        });
        let types = Vec::from_iter(types);
        let Some(pool) = workers().ok().filter(|_| !types.is_empty()) else { return Vec::new() };
        pool.install(|| {
            let members =
                BTreeSet::from_iter(types.iter().flat_map(|heir| self.members_named(*heir, member)));
            members
                .into_iter()
                .filter(|found| !format!(".{}", self.name(*found)).ends_with(&format!(".{name}")))
                .collect()
        })
    }
}
