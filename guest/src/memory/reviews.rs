//! Which decisions are due for review, given the facts.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use shadowlens_api::memory::GetConditions;
use shadowlens_api::memory::{Cause, Condition, Conditions, ConditionsQuery, Entry};

use super::conditions::{Verdict, judge};
use super::text::condition;
use crate::host::{Host, Project};
use crate::text::quoted;
use crate::{Failure, app};

pub struct Facts {
    values: BTreeMap<String, String>,
    changed: Vec<String>,
    /// The reopen rules that hold.
    pub fired: Vec<Condition>,
    now: Timestamp,
}

#[derive(Serialize, JsonSchema)]
pub struct Review {
    pub id: String,
    pub title: String,
    pub reasons: Vec<String>,
    pub alternatives_to_reconsider: Vec<String>,
    /// What `remember` takes as `acknowledge`.
    pub review: String,
    pub acknowledged: bool,
}

/// A reopen rule that is neither true nor false.
#[derive(Serialize, JsonSchema)]
pub struct Unknown {
    pub id: String,
    pub rule: String,
    pub why: &'static str,
}

impl Facts {
    /// `given` go before the stored ones, and are not stored.
    pub fn load(
        host: &dyn Host,
        project: &Project,
        given: BTreeMap<String, String>,
        changed: Vec<String>,
    ) -> Result<Self, Failure> {
        let keys = given.keys().chain(&changed).cloned().collect();
        let Conditions { mut conditions, facts: mut values } =
            app::ask::<GetConditions>(host, project, &ConditionsQuery { keys })?;
        values.extend(given);
        let facts = Self { values, changed, fired: Vec::new(), now: super::now(host) };
        conditions.retain(|condition| facts.verdict(condition) == Ok(true));
        Ok(Self { fired: conditions, ..facts })
    }

    fn verdict(&self, condition: &Condition) -> Verdict {
        judge(
            condition,
            self.values.get(&condition.key).map(String::as_str),
            self.changed.contains(&condition.key),
        )
    }

    pub fn review(&self, entry: &Entry) -> Option<Review> {
        let decision = entry.content.decision()?;
        let causes = decision.causes(self.now, |it| self.verdict(it) == Ok(true));
        let reason = |cause: &Cause<'_>| match cause {
            Cause::Fired(_, it) => match self.values.get(&it.key).filter(|_| it.value.is_some()) {
                Some(fact) => format!("{}, since it is {}", condition(it), quoted(fact)),
                None => condition(it),
            },
            Cause::Date(at) => format!("it was to be reviewed after {at}"),
            Cause::FailedOutcome => "its outcome is failed".to_owned(),
        };
        // A cause that no alternative named puts all of them back on the table.
        let reopened = decision.alternatives.iter().filter(|alternative| {
            causes
                .iter()
                .any(|(_, cause)| if let Cause::Fired(it, _) = cause { it == alternative } else { true })
        });
        (!causes.is_empty()).then(|| Review {
            id: entry.id.clone(),
            title: decision.title.clone(),
            reasons: causes.iter().map(|(_, cause)| reason(cause)).collect(),
            alternatives_to_reconsider: reopened.map(|it| it.label.clone()).collect(),
            review: Vec::from_iter(causes.iter().map(|(code, _)| code.as_str())).join("+"),
            acknowledged: causes.iter().all(|(code, _)| decision.acknowledged.contains(code)),
        })
    }

    pub fn unknown<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = Unknown> {
        let conditions = entry.content.decision().into_iter().flat_map(|decision| decision.conditions());
        conditions.filter_map(|(_, it)| {
            Some(Unknown { id: entry.id.clone(), rule: condition(it), why: self.verdict(it).err()? })
        })
    }
}
