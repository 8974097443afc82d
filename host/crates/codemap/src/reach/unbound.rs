//! The code that uses a member by its name alone, so that any member of that name may answer.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::facts::{DefId, Expr, How, Kind, TOP};
use crate::link::Sym;
use crate::map::CodeMap;
use crate::tree::FileId;

/// In order. A use that is surely of one class's own member does not count.
pub fn callers(map: &CodeMap, name: &str) -> Vec<Sym> {
    let hash = FxBuildHasher.hash_one(name);
    let in_runs = map.links.runs().iter().flat_map(|run| {
        let all = run.notes.unbound_uses.get_or_init(|| {
            let mut all = Vec::from_iter(run.files().flat_map(|(file, _)| unbound_uses(map, file)));
            all.sort_unstable();
            all.dedup();
            all.into()
        });
        all[all.partition_point(|(listed, _)| *listed < hash)..]
            .iter()
            .take_while(move |(listed, _)| *listed == hash)
    });
    in_runs.map(|(_, user)| *user).collect()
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
