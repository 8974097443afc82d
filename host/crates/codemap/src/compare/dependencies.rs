//! How a range changes the links between files, and between areas and packages.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use shadowlens_api::lens::{End, Step};
use shadowlens_api::links::{ChangedGroups, GroupLinks, LinkCounts};
use shadowlens_api::rules::Link;

use super::{BASE, Comparison, HEAD};
use crate::per_file::PerFile;
use crate::tree::folders_above;

const EXAMPLES: usize = 3;

impl Comparison {
    fn only_on(&self, side: usize) -> Vec<Link> {
        let (own, other) = (&self.maps[side], &self.maps[1 - side]);
        let same_file = |file| other.layout.tree.file(own.path(file));
        let is_ruled_alike = own
            .ruled()
            .differing(other.ruled(), bool::eq)
            .into_iter()
            .all(|file| !own.ruled().has(file) || !other.ruled().has(file));
        let suspects = if is_ruled_alike { self.relinked_files(side) } else { own.ruled_files().collect() };
        let links = suspects.into_iter().flat_map(|file| {
            let known: BTreeSet<_> =
                same_file(file).into_iter().flat_map(|same| other.links_of(same)).collect();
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

    pub(super) fn changed_groups(&self, steps: &[Step]) -> ChangedGroups {
        let head = &self.maps[HEAD];
        let areas = head.graph().areas.areas.iter().map(|area| {
            (area.path.clone(), End { label: area.label.clone(), path: Some(area.path.clone()) })
        });
        let packages =
            head.layout.packages().into_iter().map(|(label, folder)| (folder, End { label, path: None }));
        let changed = [self.only_on(BASE), self.only_on(HEAD)];
        ChangedGroups {
            areas: self.changes_between(areas.collect(), &changed, steps),
            packages: self.changes_between(packages.collect(), &changed, steps),
        }
    }

    /// Both sides are grouped by the head's folders, so that a regrouping is no change.
    fn changes_between(
        &self,
        groups: Vec<(String, End)>,
        changed: &[Vec<Link>; 2],
        steps: &[Step],
    ) -> Vec<GroupLinks> {
        let positions: FxHashMap<&str, usize> =
            groups.iter().map(|(folder, _)| folder.as_str()).zip(0..).collect();
        let group = |path: &str| folders_above(path).find_map(|folder| positions.get(folder)).copied();
        let mut causes = BTreeMap::<_, Vec<_>>::new();
        for side in [HEAD, BASE] {
            for link in changed[side].iter().filter(|link| !link.is_package) {
                if let (Some(from), Some(to)) = (group(&link.from), group(&link.to))
                    && from != to
                {
                    causes.entry((from, to)).or_default().push((side, link));
                }
            }
        }
        if causes.is_empty() {
            return Vec::new();
        }
        let counts = self.maps.each_ref().map(|map| {
            let groups: PerFile<_> = map.layout.tree.paths.map(|_, path| group(path));
            map.links_between(|file| groups[file])
        });
        let count = |from, to| {
            let [before, after] =
                counts.each_ref().map(|side| side.get(&(Some(from), Some(to))).copied().unwrap_or(0));
            LinkCounts { before, after }
        };
        let changes = causes.into_iter().filter_map(|((from, to), links)| {
            let forth = Some(count(from, to)).filter(|forth| forth.before != forth.after)?;
            let examples = links.iter().filter_map(|(side, link)| self.maps[*side].link_facts(link));
            let importers = BTreeSet::from_iter(links.iter().map(|(_, link)| &link.from));
            let causing = steps.iter().filter(|step| step.files.iter().any(|file| importers.contains(file)));
            Some(GroupLinks {
                from: groups[from].1.clone(),
                to: groups[to].1.clone(),
                forth,
                back: count(to, from),
                examples: examples.take(EXAMPLES).collect(),
                steps: causing.map(|step| step.id.clone()).collect(),
            })
        });
        changes.collect()
    }
}
