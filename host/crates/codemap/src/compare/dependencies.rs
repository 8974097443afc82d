//! How a range changes the links between files, and between areas and packages.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use shadowlens_api::lens::{Dependencies, End, Fact, Step};
use shadowlens_api::rules::Link;

use super::{BASE, Comparison, HEAD};
use crate::tree::{FileId, folders_above};

const FACTS: usize = 12;
const EVIDENCE: usize = 3;

impl Comparison {
    fn only_on(&self, side: usize) -> Vec<Link> {
        let (own, other) = (&self.maps[side], &self.maps[1 - side]);
        let same_file = |file| other.layout.tree.file(own.path(file));
        let is_shared = |file: FileId| {
            std::sync::Arc::ptr_eq(&own.layout, &other.layout)
                && std::sync::Arc::ptr_eq(&own.links[file as usize], &other.links[file as usize])
        };
        let links = own.files().filter(|file| !is_shared(*file)).flat_map(|file| {
            let known: BTreeSet<_> = same_file(file).into_iter().flat_map(|it| other.links_of(it)).collect();
            own.links_of(file).filter(move |link| !known.contains(link))
        });
        links.collect()
    }

    pub fn removed_links(&self) -> Vec<Link> {
        self.only_on(BASE)
    }

    /// Each with what it was, if it was there before a move.
    pub fn added_links(&self) -> Vec<(Link, Option<Link>)> {
        let [base, head] = &self.maps;
        let earlier = |path: &str| self.other_file(HEAD, head.layout.tree.file(path)?);
        let former = |link: &Link| {
            let to = if link.is_package { &link.to } else { base.path(earlier(&link.to)?) };
            base.links_of(earlier(&link.from)?).find(|old| old.to == to && old.is_package == link.is_package)
        };
        self.only_on(HEAD).into_iter().map(|link| (link.clone(), former(&link))).collect()
    }

    /// Also notes each fact in the steps that cause it.
    pub(super) fn dependencies(&self, steps: &mut [Step]) -> Dependencies {
        let head = &self.maps[HEAD];
        let areas = head
            .graph()
            .areas
            .areas
            .iter()
            .map(|it| (it.path.clone(), End { label: it.label.clone(), path: Some(it.path.clone()) }));
        let packages =
            head.layout.packages().into_iter().map(|(label, folder)| (folder, End { label, path: None }));
        let changed = [self.only_on(BASE), self.only_on(HEAD)];
        let mut facts = self.facts_between("area", areas.collect(), &changed, steps);
        // Where packages are areas too, the same would be said twice.
        let layers = self.facts_between("layer", packages.collect(), &changed, steps).into_iter();
        facts.extend(
            layers
                .filter(|it| it.kind != "count" && facts.iter().all(|known| known.evidence != it.evidence))
                .collect::<Vec<_>>(),
        );
        facts.sort_by_key(|fact| ["both", "new", "gone", "count"].iter().position(|kind| *kind == fact.kind));
        let more = facts.split_off(facts.len().min(FACTS)).len() as u64;
        for step in steps {
            let own: Vec<_> = facts
                .iter()
                .filter(|it| it.steps.contains(&step.id) && it.kind != "count")
                .map(|it| it.sentence.clone())
                .collect();
            step.dependencies = Some(own).filter(|own| !own.is_empty());
        }
        Dependencies { facts, more }
    }

    /// Both sides are grouped by the head's folders, so that a regrouping is no change.
    fn facts_between(
        &self,
        level: &str,
        groups: Vec<(String, End)>,
        changed: &[Vec<Link>; 2],
        steps: &[Step],
    ) -> Vec<Fact> {
        let positions: FxHashMap<&str, usize> =
            groups.iter().map(|(folder, _)| folder.as_str()).zip(0..).collect();
        let group = |path: &str| {
            folders_above(path).find_map(|folder| positions.get(folder)).copied().unwrap_or(usize::MAX)
        };
        let mut causes = BTreeMap::<_, Vec<_>>::new();
        for (side, link) in [HEAD, BASE]
            .into_iter()
            .flat_map(|side| changed[side].iter().map(move |it| (side, it)))
            .filter(|(_, it)| !it.is_package)
        {
            causes.entry((group(&link.from), group(&link.to))).or_default().push((side, link));
        }
        causes.retain(|(from, to), _| from != to && *from.max(to) != usize::MAX);
        if causes.is_empty() {
            return Vec::new();
        }
        let counts = self.maps.each_ref().map(|map| {
            let groups: Vec<_> = map.layout.tree.paths.iter().map(|path| group(path)).collect();
            map.links_between(|file| groups[file as usize])
        });
        let facts = causes.into_iter().filter_map(|((from, to), links)| {
            let [before, after] = counts.each_ref().map(|all| all.get(&(from, to)).copied().unwrap_or(0));
            let (a, b) = (&groups[from].1.label, &groups[to].1.label);
            let (kind, sentence) = match (before, after) {
                _ if before == after => return None,
                (0, _)
                    if from > to
                        && counts[HEAD].contains_key(&(to, from))
                        && !counts[BASE].contains_key(&(to, from)) =>
                {
                    return None;
                }
                (0, _) if counts[HEAD].contains_key(&(to, from)) => {
                    ("both", format!("{a} and {b} now depend on each other"))
                }
                (0, _) => ("new", format!("{a} depends on {b} for the first time")),
                (_, 0) => ("gone", format!("{a} no longer depends on {b}")),
                _ => ("count", format!("{a} → {b}: {before} → {after} links")),
            };
            let evidence = links.iter().flat_map(|(side, link)| self.maps[*side].evidence(link).sentences);
            let causing =
                steps.iter().filter(|step| links.iter().any(|(_, link)| step.files.contains(&link.from)));
            Some(Fact {
                sentence,
                level: level.to_owned(),
                kind: kind.to_owned(),
                from: groups[from].1.clone(),
                to: groups[to].1.clone(),
                evidence: evidence.take(EVIDENCE).collect(),
                steps: causing.map(|step| step.id.clone()).collect(),
            })
        });
        facts.collect()
    }
}
