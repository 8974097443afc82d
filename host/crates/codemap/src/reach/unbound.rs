//! The code that uses a member by its name alone, so that any member of that name may answer.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::facts::{DefId, Expr, How, Kind, TOP};
use crate::link::Sym;
use crate::map::CodeMap;
use crate::tree::FileId;

/// After this many names, one table of all costs less than a search through each run's.
const ASKED_SINGLY: usize = if cfg!(test) { 2 } else { 200 };

#[derive(Default)]
pub struct Callers {
    asked: usize,
    all: Option<FxHashMap<u64, Vec<Sym>>>,
}

impl Callers {
    /// In order. A use that is surely of one class's own member does not count.
    pub fn of(&mut self, map: &CodeMap, name: &str) -> Vec<Sym> {
        let hash = FxBuildHasher.hash_one(name);
        self.asked += 1;
        if self.asked <= ASKED_SINGLY {
            let in_runs = by_run(map).flat_map(|uses| {
                let from_first = uses[uses.partition_point(|(listed, _)| *listed < hash)..].iter();
                from_first.take_while(move |(listed, _)| *listed == hash)
            });
            return in_runs.map(|(_, user)| *user).collect();
        }
        let all = self.all.get_or_insert_with(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for uses in by_run(map).flat_map(|uses| uses.chunk_by(|one, next| one.0 == next.0)) {
                all.entry(uses[0].0).or_default().extend(uses.iter().map(|(_, user)| *user));
            }
            all
        });
        all.get(&hash).cloned().unwrap_or_default()
    }
}

/// Those of each run of files, sorted.
fn by_run(map: &CodeMap) -> impl Iterator<Item = &[(u64, Sym)]> {
    map.links.runs().iter().map(|run| {
        &**run.notes.unbound_uses.get_or_init(|| {
            let mut all = Vec::from_iter(run.files().flat_map(|(file, _)| unbound_uses(map, file)));
            all.sort_unstable();
            all.dedup();
            all.into()
        })
    })
}

/// Each with the hash of the name.
fn unbound_uses(map: &CodeMap, file: FileId) -> impl Iterator<Item = (u64, Sym)> {
    let (facts, settled) = (map.facts(file), settled_uses(map, file));
    let running = facts
        .references
        .iter()
        .filter(|used| !used.how.has_any(How::IMPORTS.and(How::PATH)) && used.how != How::TYPE);
    running.filter_map(move |used| {
        let name = facts.name(match facts.expr(used.expr) {
            Expr::Member(of, _) if matches!(facts.expr(*of), Expr::Import(_)) => return None,
            Expr::Member(_, name) => *name,
            Expr::Visible(visible) => visible.name,
            _ => return None,
        });
        (!settled.contains(&(used.from, name)))
            .then(|| (FxBuildHasher.hash_one(name), Sym { file, def: used.from }))
    })
}

/// The symbols and names for which all that is bound is a class's own member, and nothing in the file is unresolved.
fn settled_uses(map: &CodeMap, file: FileId) -> FxHashSet<(DefId, &str)> {
    let is_of_class = |member: Sym| {
        let (facts, def) = (map.facts(member.file), map.facts(member.file).def(member.def));
        def.owner.is_some()
            || (def.parent != TOP && matches!(facts.def(def.parent).kind, Kind::Class | Kind::Struct))
    };
    let links = &map.links[file];
    let unresolved =
        FxHashSet::from_iter(links.unresolved.iter().map(|(name, _)| map.facts(file).name(*name)));
    let (own, others): (Vec<_>, Vec<_>) =
        links.edges.iter().partition(|edge| is_of_class(edge.to) && !edge.how.has_any(How::OVERRIDES));
    let named = |edge: &crate::link::Edge| (edge.from, map.own_name(edge.to));
    let mut settled =
        FxHashSet::from_iter(own.into_iter().map(named).filter(|(_, name)| !unresolved.contains(name)));
    others.into_iter().for_each(|edge| _ = settled.remove(&named(edge)));
    settled
}
