//! Export and import.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use shadowlens_api::memory::{Anchor, Entry, Export, Imported, Status};

use crate::recording::first_status;
use crate::{Memory, Result, checks, is_current, refuse, status_at};

const MAX_ID_BYTES: usize = 40;

impl Memory {
    pub const EXPORT_VERSION: u32 = 1;

    /// All but the forgotten.
    pub fn export(&self) -> Export {
        let kept = self.entries.values().filter(|it| status_at(it, Timestamp::MIN) != Status::Forgotten);
        Export { version: Self::EXPORT_VERSION, entries: kept.cloned().collect() }
    }

    /// An entry replaces the one with its id. One without an id is new, unless another says the same.
    pub fn import(&mut self, entries: Vec<Entry>, now: Timestamp) -> Result<Imported> {
        let (mut counts, mut changed, mut ids) = (Imported::default(), Vec::new(), HashSet::new());
        let saying =
            |it: &Entry| format!("{:?}", (&it.content, Vec::from_iter(it.code.iter().map(Anchor::name))));
        let mut said: HashSet<_> = self.entries.values().filter(|it| is_current(it)).map(saying).collect();
        for (place, mut entry) in (1..).zip(entries) {
            if entry.id.is_empty() && !said.insert(saying(&entry)) {
                counts.unchanged += 1;
                continue;
            } else if entry.id.is_empty() {
                entry.id = self.new_id(entry.content.kind())?;
            }
            if entry.id.len() > MAX_ID_BYTES || !entry.id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                refuse!(
                    "Entry {place} has the id {:?}. Use up to {MAX_ID_BYTES} letters and digits, or leave it out.",
                    entry.id
                );
            } else if !ids.insert(entry.id.clone()) {
                refuse!(
                    "Entry {place} has the id {}, as an earlier one does. Leave it out of a copy.",
                    entry.id
                );
            }
            entry.status = if entry.status == Status::Active {
                first_status(entry.content.kind())
            } else {
                entry.status
            };
            entry.created = if entry.created == Timestamp::default() { now } else { entry.created };
            entry.because.clear();
            if let Err(cause) = checks::check(&entry) {
                refuse!("Entry {place}: {cause}");
            }
            match self.get(&entry.id) {
                Ok(known) if *known == entry => counts.unchanged += 1,
                known => {
                    if known.is_ok() {
                        counts.corrected.push(entry.id.clone())
                    } else {
                        counts.added += 1
                    }
                    changed.push(entry);
                }
            }
        }
        let changed = self.with_one_fact_a_key(changed);
        // The anchors may come from other files than these, so all are looked at again.
        self.save_following(changed, None)?;
        Ok(counts)
    }

    /// Of the facts with one key, the newest supersedes the others.
    fn with_one_fact_a_key(&self, mut changed: Vec<Entry>) -> Vec<Entry> {
        let places: HashMap<_, usize> =
            changed.iter().zip(0..).map(|(entry, at)| (entry.id.clone(), at)).collect();
        let all = self.entries.values().filter(|it| !places.contains_key(&it.id)).chain(&changed);
        let mut facts =
            Vec::from_iter(all.filter(|it| is_current(it) && it.content.fact().is_some()).cloned());
        facts.sort_by_key(|it| it.created);
        let mut newest = HashMap::new();
        for entry in facts.into_iter().rev() {
            let successor = newest.entry(entry.content.texts()[0].1.to_owned()).or_insert(entry.id.clone());
            if *successor != entry.id {
                let entry =
                    Entry { status: Status::Superseded, superseded_by: Some(successor.clone()), ..entry };
                match places.get(&entry.id) {
                    Some(at) => changed[*at] = entry,
                    None => changed.push(entry),
                }
            }
        }
        changed
    }
}
