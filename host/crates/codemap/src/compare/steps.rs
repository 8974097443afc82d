//! Groups changed files into steps, and orders them so that each builds on those before it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shadowlens_api::lens::StepKind;

use super::{BASE, Change, Comparison, HEAD};
use crate::link::Sym;
use crate::tree::parent;

/// What a reviewer takes in at once, unless the range is so large that it would have too many steps.
const STEP_FILES: usize = 6;
const STEP_TOKENS: usize = 1200;
const STEPS: usize = 16;
/// In a range of many steps, those below this size are joined into one.
const SMALL_TOKENS: usize = 25;

struct Group {
    files: Vec<usize>,
    tokens: usize,
}

impl Comparison {
    /// The positions of each step's files.
    pub(super) fn steps(&self, is_set_aside: &dyn Fn(&str) -> bool) -> Vec<(StepKind, Vec<usize>)> {
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        for (at, file) in self.files.iter().enumerate().filter(|(at, _)| !is_set_aside(self.path_of(*at))) {
            let (side, id) = Self::newest(&file.sides);
            let kind = match file.change {
                Change::Unchanged => StepKind::Moves,
                Change::Spacing => StepKind::Spacing,
                Change::Comments => StepKind::Comments,
                _ if self.maps[side].layout.is_test[id] => StepKind::Tests,
                _ => StepKind::Code,
            };
            by_kind.entry(kind).or_default().push(at);
        }
        by_kind.values_mut().for_each(|files| files.sort_by_key(|at| self.path_of(*at)));
        let code = self.grouped(&by_kind.remove(&StepKind::Code).unwrap_or_default());
        code.into_iter().map(|files| (StepKind::Code, files)).chain(by_kind).collect()
    }

    pub(super) fn path_of(&self, file: usize) -> &str {
        let (side, id) = Self::newest(&self.files[file].sides);
        self.maps[side].path(id)
    }

    /// Roughly how many tokens of a symbol changed.
    pub(super) fn weight(&self, symbol: &super::SymbolChange) -> usize {
        let [old, new] = [BASE, HEAD].map(|side| {
            symbol.sides[side].map_or(&[][..], |it| &self.digests[side][&it.file].part(it.def).code)
        });
        let same_start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let same_end = old[same_start..]
            .iter()
            .rev()
            .zip(new[same_start..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        old.len().max(new.len()) - same_start - same_end + usize::from(symbol.change > Change::Comments)
    }

    /// How often the changes in one file use those in another. A move ties its two ends.
    fn ties(&self) -> BTreeMap<(usize, usize), usize> {
        let mut ties = BTreeMap::new();
        for side in [BASE, HEAD] {
            let is_changed = |symbol| self.change_of(side, symbol) > Change::Comments;
            for (&file, &at) in &self.file_at[side] {
                for edge in self.maps[side].links[file]
                    .edges
                    .iter()
                    .filter(|it| is_changed(it.to) && is_changed(Sym { file, def: it.from }))
                {
                    *ties.entry((at, self.file_at[side][&edge.to.file])).or_default() += 1;
                }
            }
        }
        for [old, new] in self.symbols.iter().filter_map(|it| Some([it.sides[BASE]?, it.sides[HEAD]?])) {
            *ties.entry((self.file_at[BASE][&old.file], self.file_at[HEAD][&new.file])).or_default() += 10;
        }
        ties.retain(|(from, to), _| from != to);
        ties
    }

    fn grouped(&self, files: &[usize]) -> Vec<Vec<usize>> {
        let mut groups: BTreeMap<_, _> =
            files.iter().map(|at| (*at, Group { files: vec![*at], tokens: 0 })).collect();
        for symbol in &self.symbols {
            let (side, it) = Self::newest(&symbol.sides);
            groups
                .entry(self.file_at[side][&it.file])
                .and_modify(|group| group.tokens += self.weight(symbol));
        }
        let most_files = STEP_FILES.max(files.len() * 2 / STEPS);
        let most_tokens = STEP_TOKENS.max(groups.values().map(|it| it.tokens).sum::<usize>() * 2 / STEPS);
        let mut group_of: FxHashMap<_, _> = files.iter().map(|at| (*at, *at)).collect();
        let mut ties = self.ties();
        ties.retain(|(from, to), _| group_of.contains_key(from) && group_of.contains_key(to));

        let shared = |a: usize, b: usize| {
            parent(self.path_of(a))
                .split('/')
                .zip(parent(self.path_of(b)).split('/'))
                .take_while(|(a, b)| a == b)
                .count()
        };
        let area = |file: usize| {
            Some(Self::newest(&self.files[file].sides))
                .map(|(side, it)| &self.maps[side].graph().areas.area(it).path)
        };
        let mut tied: Vec<_> =
            ties.iter().map(|(pair, count)| (Reverse((shared(pair.0, pair.1), *count)), *pair)).collect();
        tied.sort();
        // Untied neighbours are joined only if there would be too many steps otherwise.
        let mut neighbours: Vec<_> =
            files.windows(2).map(|it| (Reverse(shared(it[0], it[1])), (it[0], it[1]))).collect();
        neighbours.sort();
        for ((one, other), is_tied) in
            tied.iter().map(|it| (it.1, true)).chain(neighbours.iter().map(|it| (it.1, false)))
        {
            let (into, from) = (group_of[&one], group_of[&other]);
            let (a, b) = (&groups[&into], &groups[&from]);
            // Two sizeable changes in different areas are read apart, however they are tied.
            let most_tokens = if area(one) == area(other) { most_tokens } else { most_tokens / 4 };
            let fits = a.files.len() + b.files.len() <= most_files
                && (a.tokens + b.tokens <= most_tokens || a.tokens.min(b.tokens) < SMALL_TOKENS * 4);
            if into != from
                && fits
                && (is_tied || groups.len() > STEPS / 2 && area(one) == area(other) || groups.len() > STEPS)
                && let Some(joined) = groups.remove(&from)
            {
                group_of.extend(joined.files.iter().map(|file| (*file, into)));
                groups.entry(into).and_modify(|group| {
                    group.files.extend(joined.files);
                    group.tokens += joined.tokens;
                });
            }
        }
        let small: Vec<_> =
            groups.iter().filter(|(_, it)| it.tokens < SMALL_TOKENS).map(|(at, _)| *at).collect();
        if let ([first, others @ ..], true) = (&small[..], groups.len() > STEPS / 4) {
            let files: Vec<_> =
                others.iter().filter_map(|at| groups.remove(at)).flat_map(|it| it.files).collect();
            group_of.extend(files.iter().map(|file| (*file, *first)));
            groups.entry(*first).and_modify(|group| group.files.extend(files));
        }
        let mut between = BTreeMap::new();
        ties.iter().for_each(|((from, to), count)| {
            *between.entry((group_of[from], group_of[to])).or_default() += count
        });
        let mut heaviest = Vec::from_iter(groups.keys().copied());
        heaviest.sort_by_key(|group| Reverse(groups[group].tokens));
        foundations_first(heaviest, &between)
            .iter()
            .map(|group| foundations_first(groups[group].files.clone(), &ties))
            .collect()
    }
}

/// Takes next whichever leans least on those that are left, which also breaks cycles.
fn foundations_first(mut left: Vec<usize>, uses: &BTreeMap<(usize, usize), usize>) -> Vec<usize> {
    let used_by = |item: usize| uses.range((item, 0)..(item + 1, 0)).filter(move |((_, to), _)| *to != item);
    let mut leaning: FxHashMap<_, usize> = left.iter().map(|item| (*item, 0)).collect();
    let mut users = FxHashMap::<_, Vec<_>>::default();
    for item in &left {
        for ((_, to), count) in
            used_by(*item).filter(|((_, to), _)| leaning.contains_key(to)).collect::<Vec<_>>()
        {
            leaning.entry(*item).and_modify(|sum| *sum += count);
            users.entry(*to).or_default().push((*item, *count));
        }
    }
    std::iter::from_fn(|| {
        let next = left.remove((0..left.len()).min_by_key(|at| leaning[&left[*at]])?);
        users
            .remove(&next)
            .into_iter()
            .flatten()
            .for_each(|(user, count)| _ = leaning.entry(user).and_modify(|sum| *sum -= count));
        Some(next)
    })
    .collect()
}
