//! How a session is going, and how risky that is. `docs/memory.md` lists the reasons.

use schemars::JsonSchema;
use serde::Serialize;
use shadowlens_api::lens::Changes;
use shadowlens_api::lens::GetChanges;
use shadowlens_api::memory::Work;
use shadowlens_api::rules::RulesQuery;
use shadowlens_api::spelling;

use super::text::{fragile, partner};
use crate::host::{Host, Project};
use crate::rules::Rules;
use crate::text::{count, listed, name, quoted, say, section};
use crate::{Failure, app};

const MANY_FILES: u64 = 15;
const LONG_MINUTES: u64 = 30;
const RULES_SHOWN: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Level {
    Low,
    Medium,
    High,
}

#[derive(Serialize, JsonSchema)]
pub struct Pulse {
    #[serde(flatten)]
    pub work: Work,
    /// The first few.
    rules_named: Vec<String>,
    risk: Level,
    reasons: Vec<String>,
}

impl Pulse {
    pub fn take(host: &dyn Host, project: &Project, work: Work) -> Self {
        let (mut rules_named, mut reasons) = (Vec::new(), Vec::new());
        let mut note = |level, number: u64, noun, what: &str| {
            reasons.extend((number > 0).then(|| (level, format!("{} {what}", count(number, noun)))))
        };
        let checked =
            if work.files_changed.total == 0 { Ok((Vec::new(), 0)) } else { check(host, project, &work) };
        if let Ok((rules, breaks)) = &checked {
            note(Level::High, rules.len() as u64, "rule", "naming new links");
            note(Level::High, *breaks, "symbol", "with dependents left behind");
            rules_named.extend(rules.iter().take(RULES_SHOWN).cloned());
        }
        let unsaved = work.files_since_checkpoint;
        let is_overdue = unsaved > MANY_FILES || work.minutes_since_checkpoint >= LONG_MINUTES;
        note(Level::Medium, work.fragile_touched.total, "fragile file", "touched");
        note(Level::Medium, work.partners_untouched.total, "usual partner", "untouched");
        let overdue =
            format!("changed in {} without a checkpoint", count(work.minutes_since_checkpoint, "minute"));
        note(Level::Medium, if is_overdue { unsaved } else { 0 }, "file", &overdue);
        reasons.extend(checked.err().map(|error| {
            (Level::Medium, format!("rules and dependents were not checked: {}", quoted(&error)))
        }));
        let risk = reasons.iter().map(|(level, _)| *level).max().unwrap_or(Level::Low);
        Self { work, rules_named, risk, reasons: reasons.into_iter().map(|(_, reason)| reason).collect() }
    }

    pub fn text(&self, text: &mut String) {
        let (work, reasons) = (&self.work, self.reasons.join("; "));
        say!(
            text,
            "Session {}: risk {}{}{reasons}.",
            quoted(&work.task),
            spelling(&self.risk),
            if reasons.is_empty() { "" } else { ": " }
        );
        let since = if work.checkpoints == 0 { "its start" } else { "the last checkpoint" };
        say!(
            text,
            "Since {since}: {}, {}.",
            count(work.minutes_since_checkpoint, "minute"),
            count(work.files_since_checkpoint, "file")
        );
        self.rules_named
            .iter()
            .for_each(|rule| say!(text, "Rule {} names a new link. get_lens shows it.", quoted(rule)));
        work_text(text, work);
    }
}

pub fn work_text(text: &mut String, work: &Work) {
    let files = listed(&work.files_changed, |file| name(file));
    say!(
        text,
        "Changed in {}, with {}: {files}.",
        count(work.minutes, "minute"),
        count(work.checkpoints.into(), "checkpoint")
    );
    section(text, "Fragile files touched", &work.fragile_touched, fragile);
    section(text, "Usual partners left untouched", &work.partners_untouched, partner);
}

/// The rules that name a link of the session's, and how many symbols have dependents left behind.
fn check(host: &dyn Host, project: &Project, work: &Work) -> Result<(Vec<String>, u64), Failure> {
    let Changes { breaks, rules: source } =
        app::ask::<GetChanges>(host, project, &work.range.clone().into())?;
    let scope = RulesQuery { range: Some(work.range.clone()), ..RulesQuery::default() };
    let Some(rules) = Rules::load(host, project, &source, scope)? else {
        return Ok((Vec::new(), breaks.total));
    };
    let named =
        rules.read.rules.iter().zip(rules.findings()?.named).filter(|(_, (links, _))| !links.is_empty());
    Ok((named.map(|(rule, _)| rule.text.clone()).collect(), breaks.total))
}
