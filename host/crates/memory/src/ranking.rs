//! Finds entries and puts them in order. `docs/memory.md` gives the orders.

use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::Timestamp;
use shadowlens_api::Listed;
use shadowlens_api::memory::{
    Anchor, BriefQuery, Conditions, Content, DEFAULT_CONFIDENCE, Entry, MAX_CRITICAL, Outcome,
    PROMOTED_AFTER, Recall, Relevance, ResultClass, Severity, Status, WorkingSet,
};

use crate::store::Number;
use crate::{Memory, Result, is_current, refuse, shown, status_at, words};

const RELATED: usize = 3;

#[derive(Clone, Copy)]
struct Ranked<'a> {
    number: Number,
    entry: &'a Entry,
    is_on_file: bool,
    score: Option<f64>,
}

impl Ranked<'_> {
    fn severity(&self) -> Severity {
        if let Content::Learning(learning) = &self.entry.content { learning.severity } else { Severity::Info }
    }

    fn is_critical(&self) -> bool {
        self.severity() == Severity::Critical
    }

    fn is_promoted(&self) -> bool {
        self.entry.record.as_ref().is_some_and(|it| it.relevant_in.len() >= PROMOTED_AFTER)
    }

    /// What is tied to no code is about the whole project, and may matter without sharing a word with the task.
    fn is_related(&self) -> bool {
        self.is_on_file || self.score.is_some() || self.is_critical() || self.entry.code.is_empty()
    }

    /// BM25 is below zero, so its bits grow with the quality of the match.
    fn order(&self) -> impl Ord + use<> {
        let quality = self.score.map(|score| score.abs().to_bits());
        Reverse((
            self.is_critical(),
            self.is_on_file,
            quality,
            self.is_promoted(),
            self.severity(),
            self.number,
        ))
    }

    fn shown(&self, now: Timestamp) -> Entry {
        let reasons = [
            (self.is_on_file, Relevance::File),
            (self.score.is_some(), Relevance::Task),
            (self.is_promoted(), Relevance::Promoted),
        ];
        Entry {
            because: reasons.into_iter().filter(|it| it.0).map(|it| it.1).collect(),
            ..shown(self.entry, now)
        }
    }
}

/// Tells whether an entry is about one of some files, or about a folder around or a file below one.
struct Places<'a> {
    paths: FxHashSet<&'a str>,
    around: FxHashSet<&'a str>,
}

fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    path.bytes().enumerate().filter(|(_, byte)| *byte == b'/').map(|(at, _)| &path[..at]).chain(["", path])
}

impl<'a> Places<'a> {
    fn new(paths: impl Iterator<Item = &'a str> + Clone) -> Self {
        Self { around: paths.clone().flat_map(with_folders).collect(), paths: paths.collect() }
    }

    fn meet(&self, entry: &Entry) -> bool {
        let is_met =
            |file: &str| self.around.contains(file) || with_folders(file).any(|it| self.paths.contains(it));
        !self.paths.is_empty() && entry.code.iter().any(|anchor| is_met(&anchor.file))
    }
}

impl Memory {
    fn rank<'a>(&'a self, scores: &FxHashMap<Number, f64>, places: &Places<'_>) -> Vec<Ranked<'a>> {
        let ranked = |(number, entry): (&Number, &'a Entry)| Ranked {
            number: *number,
            entry,
            is_on_file: places.meet(entry),
            score: scores.get(number).copied(),
        };
        let mut all = Vec::from_iter(self.entries.iter().map(ranked));
        all.sort_by_cached_key(Ranked::order);
        all
    }

    pub(crate) fn related(&self, to: &Entry, now: Timestamp) -> Result<Vec<Entry>> {
        let scores = self.scores(words::any_of(&words::written(to)))?;
        let mut all = self.rank(&scores, &Places::new(to.code.iter().map(|anchor| anchor.file.as_str())));
        all.retain(|it| {
            it.entry.id != to.id && is_current(it.entry) && (it.is_on_file || it.score.is_some())
        });
        all.sort_by(|a, b| {
            b.is_on_file.cmp(&a.is_on_file).then(a.score.unwrap_or(0.0).total_cmp(&b.score.unwrap_or(0.0)))
        });
        Ok(all.iter().take(RELATED).map(|it| shown(it.entry, now)).collect())
    }

    /// The best match first, then the newest.
    pub fn recall(&self, asked: &Recall, now: Timestamp) -> Result<Listed<Entry>> {
        let by_id = asked.query.as_ref().and_then(|query| self.numbers.get(query.trim()));
        let scores = match (&asked.query, by_id) {
            (_, Some(number)) => Some(FxHashMap::from_iter([(*number, 0.0)])),
            (Some(query), _) if words::prefixes(query).is_empty() => {
                refuse!("{query:?} has no word to search for.")
            }
            (Some(query), _) if asked.any_word => Some(self.scores(words::any_of(query))?),
            (Some(query), _) => Some(self.scores_of_all(&words::prefixes(query))?),
            _ => None,
        };
        let places = Places::new(asked.file.as_deref().into_iter());
        let is_wanted = |entry: &Entry| {
            let status = status_at(entry, now);
            asked.status.map_or(status != Status::Forgotten, |it| it == status)
                && asked.kind.is_none_or(|kind| kind == entry.content.kind())
                && (asked.file.is_none() || places.meet(entry))
        };
        let score =
            |number| scores.as_ref().map_or(Some(0.0), |all: &FxHashMap<_, f64>| all.get(number).copied());
        let wanted = self.entries.iter().rev().filter(|(_, entry)| is_wanted(entry));
        let mut found = Vec::from_iter(wanted.filter_map(|(number, entry)| Some((score(number)?, entry))));
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        let page = found.iter().skip(asked.offset).take(asked.limit);
        Ok(Listed { items: page.map(|(_, entry)| shown(entry, now)).collect(), total: found.len() as u64 })
    }

    /// What is in force about these files and symbols, the gravest first. A place without a symbol is its whole file.
    pub fn tied_to(
        &self,
        places: &BTreeSet<(String, Option<String>)>,
        critical_only: bool,
        now: Timestamp,
    ) -> Vec<Entry> {
        let files = Places::new(places.iter().map(|(file, _)| file.as_str()));
        let is_inside = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let is_met = |anchor: &Anchor| match &anchor.symbol {
            None => files.around.contains(anchor.file.as_str()),
            Some(own) => {
                let mut in_file =
                    places.range((anchor.file.clone(), None)..).take_while(|(file, _)| *file == anchor.file);
                in_file.any(|(_, other)| {
                    other.as_ref().is_none_or(|other| is_inside(own, other) || is_inside(other, own))
                })
            }
        };
        let mut all = self.rank(&FxHashMap::default(), &files);
        all.retain(|ranked| {
            is_current(ranked.entry)
                && !matches!(status_at(ranked.entry, now), Status::Expired | Status::Abandoned)
                && (!critical_only || ranked.is_critical())
                && ranked.entry.code.iter().any(is_met)
        });
        all.sort_by_key(|ranked| Reverse(ranked.severity()));
        all.iter().map(|ranked| shown(ranked.entry, now)).collect()
    }

    /// What was remembered during a session and is still in force, newest first.
    pub fn of_session(&self, session: Option<&str>, limit: usize, now: Timestamp) -> Listed<Entry> {
        let is_of_it = |it: &&Entry| it.record.as_ref().is_some_and(|it| it.session.as_deref() == session);
        let all = Vec::from_iter(self.entries.values().rev().filter(is_of_it).filter(|it| is_current(it)));
        Listed::first(limit, all.into_iter().map(|entry| shown(entry, now)))
    }

    /// The reopen rules that a stored fact or one of `keys` can decide.
    pub fn conditions(&self, keys: &[String], now: Timestamp) -> Conditions {
        let active = self.entries.values().filter(|entry| status_at(entry, now) == Status::Active);
        let values: FxHashMap<_, _> =
            active.filter_map(|it| it.content.fact()).map(|it| (&it.key, &it.value)).collect();
        let decisions =
            self.entries.values().filter(|it| is_current(it)).filter_map(|it| it.content.decision());
        let (mut found, mut seen, keys) =
            (Conditions::default(), FxHashSet::default(), FxHashSet::<_>::from_iter(keys));
        for (_, condition) in decisions.flat_map(|decision| decision.conditions()) {
            let value = values.get(&condition.key);
            if (value.is_some() || keys.contains(&condition.key)) && seen.insert(condition) {
                found.conditions.push(condition.clone());
                found.facts.extend(value.map(|value| (condition.key.clone(), (*value).clone())));
            }
        }
        found
    }

    /// Within a session, the learnings that are given for the task or its files come closer to promotion.
    pub fn working_set(
        &mut self,
        asked: &BriefQuery,
        session: Option<&str>,
        now: Timestamp,
    ) -> Result<WorkingSet> {
        let scores = self.scores(asked.task.as_deref().and_then(words::any_of))?;
        let all = self.rank(&scores, &Places::new(asked.files.iter().map(String::as_str)));
        let fired = FxHashSet::<_>::from_iter(&asked.fired);
        let [
            mut learnings,
            mut decisions,
            mut facts,
            mut stale,
            mut failed,
            mut open,
            mut acknowledged,
            mut doubtful,
        ]: [Vec<Ranked<'_>>; 8] = Default::default();
        for ranked in all {
            let status = status_at(ranked.entry, now);
            match &ranked.entry.content {
                Content::Fact(_) if matches!(status, Status::Expired | Status::Superseded) => {
                    stale.push(ranked)
                }
                _ if !is_current(ranked.entry) => {}
                Content::Fact(_) => facts.push(ranked),
                Content::Learning(_) => learnings.push(ranked),
                Content::Attempt(it) if it.result_class == ResultClass::Failed => failed.push(ranked),
                Content::Decision(it) if status != Status::Abandoned => {
                    let causes = it.causes(now, |condition| fired.contains(condition));
                    let is_open = causes.iter().any(|(code, _)| !it.acknowledged.contains(code));
                    if is_open { &mut open } else { &mut acknowledged }
                        .extend((!causes.is_empty()).then_some(ranked));
                    let is_doubtful =
                        it.confidence < DEFAULT_CONFIDENCE && it.outcome != Some(Outcome::Successful);
                    decisions.extend((status != Status::Failed).then_some(ranked));
                    doubtful.extend((status != Status::Failed && is_doubtful).then_some(ranked));
                }
                _ => {}
            }
        }
        // A review that is due is told whatever the task.
        let mut unrelated = 0;
        for list in [&mut learnings, &mut decisions, &mut facts, &mut stale, &mut failed]
            .into_iter()
            .filter(|_| asked.related_only)
        {
            unrelated += list.extract_if(.., |ranked| !ranked.is_related()).count() as u64;
        }
        doubtful.retain(|ranked| !asked.related_only || ranked.is_related());
        let first = |limit, all: &[Ranked<'_>]| Listed::first(limit, all.iter().map(|it| it.shown(now)));
        let critical = learnings.iter().filter(|it| it.is_critical()).count();
        let always = if critical <= MAX_CRITICAL { critical } else { 0 };
        let last_outcome =
            self.entries.values().rfind(|it| matches!(it.content, Content::Session(_)) && is_current(it));
        let set = WorkingSet {
            learnings: first(always + asked.limit, &learnings),
            critical,
            active_decisions: first(asked.limit, &decisions),
            facts: first(asked.limit, &facts),
            stale_assumptions: first(asked.limit, &stale),
            failed_attempts: first(asked.limit, &failed),
            reviews: first(asked.limit, &[open, acknowledged].concat()),
            doubtful: first(asked.limit, &doubtful),
            last_outcome: last_outcome.map(|entry| shown(entry, now)),
            unrelated: (unrelated > 0).then_some(unrelated),
        };
        let given = learnings.iter().take(set.learnings.items.len());
        let counted =
            given.filter(|it| (it.is_on_file || it.score.is_some()) && !it.is_promoted()).filter_map(|it| {
                let (mut entry, session) = (it.entry.clone(), session?.to_owned());
                let sessions = &mut entry.record.get_or_insert_default().relevant_in;
                (!sessions.contains(&session)).then(|| sessions.push(session))?;
                Some(entry)
            });
        // On a full disk a briefing is still worth more than its count.
        let _ = self.save(counted.collect());
        Ok(set)
    }
}
