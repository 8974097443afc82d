//! Changes to an entry: a decision's states, its outcome and reviews, superseding and forgetting.

use jiff::Timestamp;
use shadowlens_api::memory::Status::*;
use shadowlens_api::memory::{Amend, Anchor, Content, Decision, Entry, Remembered, Status};
use shadowlens_api::spelling;

use crate::{Memory, Result, checks, is_current, refuse, status_at};

fn moves(from: Status) -> &'static [Status] {
    match from {
        Proposed | Reconsidered => &[Planned, InProgress, Abandoned, Archived],
        Planned => &[InProgress, Abandoned, Archived],
        InProgress => &[Executed, Failed, Abandoned, Archived],
        Executed => &[Validated, Failed, Reconsidered, Archived],
        Validated => &[Reconsidered, Archived],
        Failed => &[Reconsidered, Abandoned, Archived],
        Active | Abandoned => &[Archived],
        Archived | Superseded | Expired | Forgotten => &[],
    }
}

impl Memory {
    /// `code` takes the place of its anchors.
    pub fn amend(&mut self, asked: &Amend, code: Option<Vec<Anchor>>, now: Timestamp) -> Result<Remembered> {
        let before = self.get(&asked.id)?.clone();
        let mut entry = Entry { code: code.unwrap_or_else(|| before.code.clone()), ..before.clone() };
        if let Some(forget) = asked.forget {
            self.set_forgotten(&mut entry, forget)?;
        } else if status_at(&entry, now) == Forgotten {
            refuse!("{} is forgotten. Pass `forget: false` to bring it back.", entry.id);
        }
        asked.status.map_or(Ok(()), |status| set_status(&mut entry, status))?;
        asked.superseded_by.as_ref().map_or(Ok(()), |id| self.supersede(&mut entry, id))?;
        let is_for_decision = asked.outcome.is_some()
            || asked.confidence.is_some()
            || !(asked.lessons.is_empty() && asked.acknowledge.is_empty());
        match &mut entry.content {
            Content::Decision(decision) => amend_decision(decision, asked)?,
            other if is_for_decision => refuse!(
                "{} is a {}, and only a decision has an outcome, lessons, a confidence or a review.",
                entry.id,
                spelling(&other.kind())
            ),
            _ => {}
        }
        checks::check(&entry)?;
        let changed = entry != before;
        self.save(Vec::from_iter(changed.then_some(entry)))?;
        self.remembered(&before.id, changed, None, now)
    }

    fn set_forgotten(&self, entry: &mut Entry, forget: bool) -> Result<()> {
        entry.record.get_or_insert_default().forgotten = forget;
        let key = entry.content.fact().map(|fact| &fact.key).filter(|_| is_current(entry));
        let holds_key =
            |it: &&Entry| it.id != entry.id && is_current(it) && it.content.fact().map(|it| &it.key) == key;
        match key.and_then(|_| self.entries.values().find(holds_key)) {
            Some(newer) => {
                refuse!("{} now has the key of {}. Remember the fact anew instead.", newer.id, entry.id)
            }
            None => Ok(()),
        }
    }

    fn supersede(&self, entry: &mut Entry, id: &str) -> Result<()> {
        let successor = self.get(id)?;
        if entry.superseded_by.as_ref() == Some(&successor.id) {
            return Ok(());
        } else if !is_current(entry) {
            refuse!("{} is {}, which is final.", entry.id, spelling(&status_at(entry, Timestamp::MIN)));
        } else if successor.id == entry.id || !is_current(successor) || successor.status == Abandoned {
            refuse!("{} cannot take its place. Name another entry that is still in force.", successor.id);
        }
        (entry.status, entry.superseded_by) = (Superseded, Some(successor.id.clone()));
        Ok(())
    }
}

fn set_status(entry: &mut Entry, status: Status) -> Result<()> {
    let possible = moves(entry.status);
    if status != entry.status && !possible.contains(&status) {
        let remedy = match (status, possible) {
            (_, []) => "That is final: record a new entry.".to_owned(),
            (Superseded, _) => "Pass `superseded_by` instead.".to_owned(),
            (Forgotten, _) => "Pass `forget: true` instead.".to_owned(),
            _ => format!("It can go to: {}.", Vec::from_iter(possible.iter().map(spelling)).join(", ")),
        };
        refuse!(
            "{} is {}, and cannot go to {}. {remedy}",
            entry.id,
            spelling(&entry.status),
            spelling(&status)
        );
    }
    entry.status = status;
    Ok(())
}

fn amend_decision(decision: &mut Decision, asked: &Amend) -> Result<()> {
    if asked.outcome.is_some() && asked.outcome != decision.outcome {
        decision.outcome = asked.outcome;
        decision.acknowledged.retain(|code| code != "outcome");
    }
    decision.confidence = asked.confidence.unwrap_or(decision.confidence);
    let possible = Vec::from_iter(decision.causes(crate::now(), |_| true).into_iter().map(|(code, _)| code));
    if let Some(unknown) = asked.acknowledge.iter().find(|code| !possible.contains(code)) {
        refuse!(
            "{} has no review {unknown:?}. Give `acknowledge` as `brief` lists it in open_reviews.",
            asked.id
        );
    }
    for (known, new) in
        [(&mut decision.lessons, &asked.lessons), (&mut decision.acknowledged, &asked.acknowledge)]
    {
        for text in new {
            if !known.contains(text) {
                known.push(text.clone());
            }
        }
    }
    Ok(())
}
