//! Judges and words what a link consists of, and how a range changes the links between areas.

use shadowlens_api::lens::{Dependencies, Fact, FactKind, Level, Step};
use shadowlens_api::links::{ChangedGroups, GroupLinks, LinkFacts, Site, UseKind};
use shadowlens_api::rules::Evidence;

const FACTS: usize = 12;
const EVIDENCE: usize = 3;

/// The import, then the calls and inheritance that go with it.
pub fn evidence(link: &LinkFacts) -> Evidence {
    let what = if link.types_only { "types from " } else { "" };
    let through = link.through.as_ref().map(|file| format!(" through {file}")).unwrap_or_default();
    let import = format!("{} imports {what}{}{through}", link.from, link.to);
    let place = |site: &Site| format!("{} ({}:{})", site.name, site.file, site.line);
    let uses = link.uses.items.iter().map(|used| {
        let verb = match used.kind {
            UseKind::Calls => "calls",
            UseKind::Extends => "extends",
            UseKind::Implements => "implements",
        };
        format!("{} {verb} {}", place(&used.from), place(&used.to))
    });
    Evidence {
        line: link.line,
        count: 1 + link.uses.total,
        sentences: [import].into_iter().chain(uses).collect(),
    }
}

/// Also notes each fact in the steps that cause it.
pub fn dependencies(groups: &ChangedGroups, steps: &mut [Step]) -> Dependencies {
    let mut facts = judge(&groups.areas, &Level::Area);
    let mut of_packages = judge(&groups.packages, &Level::Layer);
    // Where packages are areas too, the same would be said twice.
    of_packages.retain(|fact| {
        fact.kind != FactKind::Count && facts.iter().all(|known| known.evidence != fact.evidence)
    });
    facts.extend(of_packages);
    facts.sort_by_key(|fact| fact.kind.clone());
    let more = facts.split_off(facts.len().min(FACTS)).len() as u64;
    for step in steps {
        let own = facts.iter().filter(|fact| fact.kind != FactKind::Count && fact.steps.contains(&step.id));
        step.dependencies =
            Some(Vec::from_iter(own.map(|fact| fact.sentence.clone()))).filter(|own| !own.is_empty());
    }
    Dependencies { facts, more }
}

fn judge(pairs: &[GroupLinks], level: &Level) -> Vec<Fact> {
    let facts = pairs.iter().enumerate().filter_map(|(at, pair)| {
        let (from, to) = (&pair.from.label, &pair.to.label);
        let is_reverse = |earlier: &GroupLinks| earlier.from == pair.to && earlier.to == pair.from;
        let (kind, sentence) = match (pair.forth.before, pair.forth.after) {
            // Two groups that both begin to depend on the other are told of once.
            (0, _) if pair.back.before == 0 && pairs[..at].iter().any(is_reverse) => return None,
            (0, _) if pair.back.after > 0 => {
                (FactKind::Both, format!("{from} and {to} now depend on each other"))
            }
            (0, _) => (FactKind::New, format!("{from} depends on {to} for the first time")),
            (_, 0) => (FactKind::Gone, format!("{from} no longer depends on {to}")),
            (before, after) => (FactKind::Count, format!("{from} → {to}: {before} → {after} links")),
        };
        Some(Fact {
            sentence,
            level: level.clone(),
            kind,
            from: pair.from.clone(),
            to: pair.to.clone(),
            evidence: pair.examples.iter().flat_map(|link| evidence(link).sentences).take(EVIDENCE).collect(),
            steps: pair.steps.clone(),
        })
    });
    facts.collect()
}
