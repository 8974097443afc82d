//! A briefing: its sections, its wording, and how it is kept short.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::Listed;
use shadowlens_api::memory::GetBriefingWithGit;
use shadowlens_api::memory::{
    self as api, BriefQuery, Content, Entry, Fragile, MAX_CRITICAL, Mined, Partner,
};
use shadowlens_api::route::Route;

use super::pulse::Pulse;
use super::reviews::{Facts, Review, Unknown};
use super::text::{entries, entry, fragile, partner};
use crate::host::{Host, Project};
use crate::size::{MAX_CHARS, chars};
use crate::text::{count, cut, join, name, quoted, say, section};
use crate::{Failure, tool};

const OUTCOME_CHARS: usize = 600;
/// Leaves room for what `start_session` says besides.
const WIDEST_CHARS: usize = MAX_CHARS - 2000;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Focus {
    Learnings,
    Decisions,
    Risk,
    Cochanges,
    Vitals,
}

#[derive(Serialize, JsonSchema)]
struct Question {
    id: String,
    question: String,
}

/// A section that is out of focus is absent.
#[derive(Serialize, JsonSchema)]
pub struct Briefing {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pulse: Option<Pulse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_outcome: Option<Entry>,
    #[serde(flatten)]
    lessons: Option<Lessons>,
    #[serde(flatten)]
    decisions: Option<Decisions>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fragile_files: Option<Listed<Fragile>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    co_change: Option<Listed<Partner>>,
    /// How many entries are left out since they have nothing to do with the task.
    #[serde(skip_serializing_if = "Option::is_none")]
    unrelated: Option<u64>,
    mined: Mined,
    completeness: Completeness,
    #[serde(skip)]
    critical: usize,
}

#[derive(Serialize, JsonSchema)]
struct Lessons {
    learnings: Listed<Entry>,
    failed_attempts: Listed<Entry>,
}

#[derive(Serialize, JsonSchema)]
struct Decisions {
    open_reviews: Listed<Review>,
    active_decisions: Listed<Entry>,
    questions: Listed<Question>,
    /// Of the active decisions that the engine gave.
    unknown_rules: Listed<Unknown>,
    facts: Listed<Entry>,
    stale_assumptions: Listed<Entry>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Completeness {
    complete: bool,
    /// How many items each list that is not whole leaves out.
    omitted: BTreeMap<&'static str, u64>,
}

impl Briefing {
    pub fn load(
        host: &dyn Host,
        project: &Project,
        query: BriefQuery,
        mut facts: Facts,
        focus: Option<Focus>,
    ) -> Result<Self, Failure> {
        let query = BriefQuery { fired: std::mem::take(&mut facts.fired), ..query };
        let api::Briefing { known, fragile_files, co_change, mut mined, work } =
            super::ask_widest::<api::GetBriefing, GetBriefingWithGit>(host, project, &query)?;
        if !host.holds(GetBriefingWithGit::GRANT) {
            mined.git_unread = Some("The policy does not allow it.".to_owned());
        }

        let has = |wanted: &[Focus]| focus.is_none_or(|focus| wanted.contains(&focus));
        let unknown = Vec::from_iter(known.active_decisions.items.iter().flat_map(|it| facts.unknown(it)));
        let question = |entry: &Entry| {
            let decision = entry.content.decision()?;
            let question = format!(
                "{} has confidence {}. What evidence would confirm or change it?",
                quoted(&decision.title),
                decision.confidence
            );
            Some(Question { id: entry.id.clone(), question })
        };
        let decisions = Decisions {
            open_reviews: Listed {
                items: known.reviews.items.iter().filter_map(|it| facts.review(it)).collect(),
                total: known.reviews.total,
            },
            active_decisions: known.active_decisions,
            questions: Listed {
                items: known.doubtful.items.iter().filter_map(question).collect(),
                total: known.doubtful.total,
            },
            unknown_rules: Listed::first(query.limit, unknown.into_iter()),
            facts: known.facts,
            stale_assumptions: known.stale_assumptions,
        };
        let is_pulse_wanted = has(&[Focus::Risk, Focus::Cochanges, Focus::Vitals]);
        Ok(Self {
            pulse: work.filter(|_| is_pulse_wanted).map(|work| Pulse::take(host, project, work)),
            last_outcome: known.last_outcome.filter(|_| has(&[])),
            lessons: has(&[Focus::Learnings])
                .then_some(Lessons { learnings: known.learnings, failed_attempts: known.failed_attempts }),
            decisions: has(&[Focus::Decisions]).then_some(decisions),
            fragile_files: has(&[Focus::Risk]).then_some(fragile_files),
            co_change: has(&[Focus::Cochanges]).then_some(co_change),
            unrelated: known.unrelated,
            mined,
            completeness: Completeness::default(),
            critical: known.critical,
        })
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        self.pulse.iter().for_each(|pulse| pulse.text(&mut text));
        self.last_outcome.iter().for_each(|last| say!(text, "Last outcome: {}", entry(last)));
        if let Some(Lessons { learnings, failed_attempts }) = &self.lessons {
            entries(&mut text, "Learnings", learnings);
            if self.critical > learnings.items.len() {
                say!(
                    text,
                    "{} are critical, too many to give all. Read them with `limit`.",
                    count(self.critical as u64, "learning")
                );
            }
            entries(&mut text, "Failed attempts", failed_attempts);
        }
        self.decisions.iter().for_each(|decisions| decisions.text(&mut text));
        self.fragile_files.iter().for_each(|files| section(&mut text, "Fragile files", files, fragile));
        self.co_change
            .iter()
            .for_each(|partners| section(&mut text, "Usually changed too", partners, partner));
        if let Some(entries) = self.unrelated {
            say!(text, "Entries about other code, which recall finds: {entries}.");
        }
        if text.is_empty() {
            let scope =
                if self.lessons.is_some() && self.decisions.is_some() { "" } else { " under this focus" };
            say!(text, "Nothing is known yet{scope}. Call remember when you learn or decide something.");
        }
        if self.fragile_files.is_some() || self.co_change.is_some() {
            let Mined { commits, sessions_and_checkpoints: own, git_unread } = &self.mined;
            say!(
                text,
                "Fragile files and partners are counted from {} and {own} of the sessions and checkpoints.",
                count((*commits).into(), "commit")
            );
            git_unread
                .iter()
                .for_each(|why| say!(text, "The project's own git was not read: {}", quoted(why)));
        }
        if !self.completeness.complete {
            say!(text, "For what is left out, call brief with `limit` and `focus`, or recall.");
        }
        text
    }

    fn lists(&mut self) -> Vec<(&'static str, &mut dyn List)> {
        let mut lists: Vec<(_, &mut dyn List)> = Vec::new();
        if let Some(Lessons { learnings, failed_attempts }) = &mut self.lessons {
            lists.extend([("learnings", learnings as &mut dyn List), ("failed_attempts", failed_attempts)]);
        }
        if let Some(it) = &mut self.decisions {
            lists.extend([
                ("open_reviews", &mut it.open_reviews as &mut dyn List),
                ("active_decisions", &mut it.active_decisions),
                ("questions", &mut it.questions),
                ("unknown_rules", &mut it.unknown_rules),
                ("facts", &mut it.facts),
                ("stale_assumptions", &mut it.stale_assumptions),
            ]);
        }
        if let Some(Pulse { work, .. }) = &mut self.pulse {
            lists.extend([
                ("files_changed", &mut work.files_changed as &mut dyn List),
                ("fragile_touched", &mut work.fragile_touched),
                ("partners_untouched", &mut work.partners_untouched),
            ]);
        }
        lists.extend(self.fragile_files.as_mut().map(|it| ("fragile_files", it as &mut dyn List)));
        lists.extend(self.co_change.as_mut().map(|it| ("co_change", it as &mut dyn List)));
        lists
    }

    /// Takes items off the end of the longest list until both forms fit. Critical learnings stay, and
    /// widen the budget if they take more than half of it.
    pub fn fit(&mut self, budget: Option<usize>) {
        if let (Some(_), Some(Entry { content: Content::Session(last), .. })) =
            (budget, &mut self.last_outcome)
        {
            last.outcome = cut(&last.outcome, OUTCOME_CHARS);
        }
        let mut sizes = Vec::from_iter(self.lists().iter().map(|(_, list)| list.sizes()));
        let (mut critical_size, rest) = (0, budget.unwrap_or(0) / 2);
        if let Some(learnings) =
            sizes.first_mut().filter(|_| self.lessons.is_some() && self.critical <= MAX_CRITICAL)
        {
            let fits = |size: &&usize| {
                Some(critical_size + **size)
                    .filter(|it| it + rest < WIDEST_CHARS)
                    .inspect(|it| critical_size = *it)
                    .is_some()
            };
            let kept = learnings.iter().take(self.critical).take_while(fits).count();
            learnings.drain(..kept);
        }
        let budget = budget.map(|budget| budget.max(critical_size + rest));
        loop {
            let omitted =
                self.lists().into_iter().map(|(name, list)| (name, list.omitted())).filter(|it| it.1 > 0);
            let omitted = BTreeMap::from_iter(omitted);
            self.completeness = Completeness { complete: omitted.is_empty(), omitted };
            let mut excess = budget
                .map_or(0, |budget| chars(&tool::json(self)).max(chars(&self.text())).saturating_sub(budget));
            if excess == 0 || sizes.iter().all(Vec::is_empty) {
                return;
            }
            let mut lists = self.lists();
            // No list loses its last item while another has two. Learnings may be twice as long as the others.
            let weight = |at: usize, sizes: &[usize]| {
                (sizes.len().min(2), sizes.iter().sum::<usize>() * if at == 0 { 1 } else { 2 })
            };
            while let Some(at) =
                (0..sizes.len()).max_by_key(|at| weight(*at, &sizes[*at])).filter(|_| excess > 0)
            {
                let Some(size) = sizes[at].pop() else { break };
                lists[at].1.pop();
                excess = excess.saturating_sub(size);
            }
        }
    }
}

impl Decisions {
    fn text(&self, text: &mut String) {
        section(text, "Open reviews", &self.open_reviews, |it| {
            let others = join(it.alternatives_to_reconsider.iter().map(|label| quoted(label)));
            let others = if others.is_empty() { others } else { format!(" Reconsider {others}.") };
            let next = match it.acknowledged {
                true => "Acknowledged.".to_owned(),
                false => format!(
                    "Once it is weighed: remember with its id and acknowledge {}.",
                    quoted(&it.review)
                ),
            };
            format!("{} {}: {}.{others} {next}", name(&it.id), quoted(&it.title), it.reasons.join("; "))
        });
        entries(text, "Active decisions", &self.active_decisions);
        section(text, "Questions", &self.questions, |it| format!("{} {}", name(&it.id), it.question));
        section(text, "Their reopen rules that are unknown", &self.unknown_rules, |it| {
            format!("{} {}: {}", name(&it.id), it.rule, it.why)
        });
        entries(text, "Facts", &self.facts);
        entries(text, "Facts that no longer hold", &self.stale_assumptions);
    }
}

trait List {
    fn sizes(&self) -> Vec<usize>;
    fn pop(&mut self);
    fn omitted(&self) -> u64;
}

impl<T: Serialize> List for Listed<T> {
    fn sizes(&self) -> Vec<usize> {
        self.items.iter().map(|item| chars(&tool::json(item))).collect()
    }

    fn pop(&mut self) {
        self.items.pop();
    }

    fn omitted(&self) -> u64 {
        self.total - self.items.len() as u64
    }
}
