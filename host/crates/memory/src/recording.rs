//! New entries.

use jiff::{SignedDuration, Timestamp};
use shadowlens_api::memory::{
    Anchor, Cause, Content, Decision, Entry, Fact, Kind, LearningType, Record, Remembered, Status,
};

use crate::{Error, Memory, Result, checks, is_current, shown};

/// A retry of "in 30 days" names a slightly later time.
const SAME_TIME: SignedDuration = SignedDuration::from_mins(10);

impl Memory {
    /// An entry that says the same is not added again. One that says it with other details is superseded.
    pub fn add(
        &mut self,
        content: Content,
        code: Vec<Anchor>,
        record: Record,
        now: Timestamp,
    ) -> Result<Remembered> {
        let mut entry = Entry {
            id: self.new_id(content.kind())?,
            status: first_status(content.kind()),
            content,
            superseded_by: None,
            code,
            created: now,
            because: Vec::new(),
            record: Some(record),
        };
        checks::check(&entry)?;
        let earlier =
            self.entries.values().rfind(|it| is_current(it) && is_on_same_subject(it, &entry)).cloned();
        earlier.iter().for_each(|earlier| inherit(&mut entry, earlier));
        if let Some(same) = earlier.as_ref().filter(|it| is_retry(it, &entry, now)) {
            return self.remembered(&same.id, false, None, now);
        }
        let (id, superseded) = (entry.id.clone(), earlier.as_ref().map(|it| it.id.clone()));
        let reopened =
            entry.content.fact().map(|fact| self.without_acknowledgements_of(&fact.key)).unwrap_or_default();
        let replaced =
            earlier.map(|it| Entry { status: Status::Superseded, superseded_by: Some(id.clone()), ..it });
        self.save(replaced.into_iter().chain([entry]).chain(reopened).collect())?;
        self.remembered(&id, true, superseded, now)
    }

    /// The decisions whose rules on this key were acknowledged. Those were weighed for another value.
    fn without_acknowledgements_of(&self, key: &str) -> Vec<Entry> {
        let reopened = |entry: &Entry| {
            let decision = entry.content.decision().filter(|it| !it.acknowledged.is_empty())?;
            let causes = decision.causes(Timestamp::MIN, |condition| condition.key == key);
            let mut acknowledged = decision.acknowledged.clone();
            acknowledged.retain(|code| {
                !causes.iter().any(|(it, cause)| it == code && matches!(cause, Cause::Fired(..)))
            });
            let is_changed = acknowledged != decision.acknowledged;
            is_changed.then(|| Entry {
                content: Content::Decision(Decision { acknowledged, ..decision.clone() }),
                ..entry.clone()
            })
        };
        self.entries.values().filter_map(reopened).collect()
    }

    pub(crate) fn remembered(
        &self,
        id: &str,
        changed: bool,
        superseded: Option<String>,
        now: Timestamp,
    ) -> Result<Remembered> {
        let entry = self.get(id)?;
        Ok(Remembered { entry: shown(entry, now), changed, superseded, related: self.related(entry, now)? })
    }

    pub fn has_outcome(&self, session: &str) -> bool {
        let is_of_it =
            |it: &Entry| it.record.as_ref().is_some_and(|it| it.session.as_deref() == Some(session));
        self.entries.values().any(|it| it.content.kind() == Kind::Session && is_of_it(it))
    }

    /// Random, so that entries from another machine can be imported beside these.
    pub(crate) fn new_id(&self, kind: Kind) -> Result<String> {
        loop {
            let random = shadowlens_home::random_hex()
                .map_err(|cause| Error::Refused(format!("No id could be made: {cause}.")))?;
            let id = format!("{:.1}{random:.8}", format!("{kind:?}"));
            if !self.numbers.contains_key(&id) {
                return Ok(id);
            }
        }
    }
}

pub fn first_status(kind: Kind) -> Status {
    if kind == Kind::Decision { Status::Proposed } else { Status::Active }
}

fn is_on_same_code(one: &Entry, other: &Entry) -> bool {
    let is_in_other =
        |it: &Anchor| other.code.iter().any(|same| (&same.file, &same.symbol) == (&it.file, &it.symbol));
    one.code.len() == other.code.len() && one.code.iter().all(is_in_other)
}

fn is_on_same_subject(one: &Entry, other: &Entry) -> bool {
    match (&one.content, &other.content) {
        (Content::Fact(one), Content::Fact(other)) => one.key == other.key,
        (Content::Session(_), Content::Session(_)) => {
            let session = |entry: &Entry| entry.record.as_ref().and_then(|it| it.session.clone());
            one.content == other.content && session(one) == session(other)
        }
        (this, that) => {
            this.kind() == that.kind()
                && is_on_same_code(one, other)
                && this.texts()[..2] == that.texts()[..2]
        }
    }
}

/// What has been learnt since an entry was first given is not lost by giving it again.
fn inherit(entry: &mut Entry, earlier: &Entry) {
    match (&mut entry.content, &earlier.content) {
        (Content::Decision(new), Content::Decision(known)) => {
            if earlier.status != Status::Proposed || known.outcome.is_some() {
                new.confidence = known.confidence;
            }
            (entry.status, new.outcome, new.lessons) = (earlier.status, known.outcome, known.lessons.clone());
        }
        (Content::Learning(new), Content::Learning(known)) => {
            new.severity = new.severity.max(known.severity);
            if new.r#type == LearningType::default() {
                new.r#type = known.r#type;
            }
        }
        _ => {}
    }
    let sessions = earlier.record.iter().flat_map(|it| &it.relevant_in).cloned();
    entry.record.get_or_insert_default().relevant_in.extend(sessions);
}

fn is_retry(earlier: &Entry, entry: &Entry, now: Timestamp) -> bool {
    let is_same_time = |one: Option<Timestamp>, other: Option<Timestamp>| {
        one.zip(other).map_or(one == other, |(one, other)| {
            one.duration_since(other).abs() <= SAME_TIME && (one <= now) == (other <= now)
        })
    };
    match (&earlier.content, entry.content.clone()) {
        (Content::Fact(known), Content::Fact(Fact { value, expires_at, .. })) => {
            known.value == value
                && is_same_time(known.expires_at, expires_at)
                && is_on_same_code(earlier, entry)
        }
        (Content::Decision(known), Content::Decision(new)) => {
            let Decision { review_after, acknowledged, .. } = known.clone();
            is_same_time(review_after, new.review_after)
                && *known == Decision { review_after, acknowledged, ..new }
        }
        (known, new) => *known == new,
    }
}
