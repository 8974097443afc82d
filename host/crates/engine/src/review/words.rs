//! Lens words as the history keeps them.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shadowlens_api::lens::Card;
use shadowlens_api::route::Nothing;
use shadowlens_api::words::{CardPart, PastRoles, RangeWords, WordsEdit, card_key};
use shadowlens_codemap::Comparison;
use shadowlens_history::ObjectId;

use crate::code::{Blobs, Span};
use crate::failure::{Failure, Result};
use crate::project::Project;

const VERSION: u32 = 1;
const ROLES_FILE: &str = "roles.json";

#[derive(Default, Serialize, Deserialize)]
struct Roles {
    cards: BTreeMap<String, PastRoles>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub struct StoredWords {
    pub words: RangeWords,
    roles: Roles,
}

/// By trees, so that words carry over to another range of the same change.
fn file_name(span: &Span<'_>) -> String {
    let (base, head) = span.trees();
    format!("words-{}-{head}.json", base.map_or("start".to_owned(), |tree| tree.to_string()))
}

/// The two trees in such a name.
pub(super) fn trees_of(file_name: &str) -> Option<(Option<ObjectId>, ObjectId)> {
    let (base, head) = file_name.strip_prefix("words-")?.strip_suffix(".json")?.split_once('-')?;
    Some((base.parse().ok(), head.parse().ok()?))
}

pub(super) fn load<T: DeserializeOwned + Default>(span: &Span<'_>, name: &str) -> Result<T> {
    let Some(bytes) = span.blobs.with(|reader| reader.attachment(name))? else { return Ok(T::default()) };
    match serde_json::from_slice::<Versioned<T>>(&bytes) {
        Ok(stored) if stored.version <= VERSION => Ok(stored.content),
        _ => {
            Err(Failure::internal("These Lens words were written by a newer Shadowlens. Update Shadowlens."))
        }
    }
}

fn encode(content: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec_pretty(&Versioned { version: VERSION, content }).map_err(Failure::internal)
}

impl StoredWords {
    pub fn read(span: &Span<'_>) -> Result<Self> {
        Ok(Self { words: load(span, &file_name(span))?, roles: load(span, ROLES_FILE)? })
    }

    pub fn has_past_roles(&self, key: &str) -> bool {
        self.roles.cards.contains_key(key)
    }

    pub fn card_part(&self, card: &Card, comparison: &Comparison, blobs: &Blobs) -> CardPart {
        let key = card_key(card);
        CardPart {
            code: comparison.code_of(&(card.path.clone(), card.name.clone()), blobs),
            past_roles: self.roles.cards.get(&key).cloned().unwrap_or_default(),
            key,
        }
    }
}

pub fn store_words(project: &Project, edit: WordsEdit) -> Result<Nothing> {
    let span = Span::of_range(project, &edit.range)?;
    // Taken before reading, so that two writers lose none of each other's words.
    let mut writer = project.writer();
    let StoredWords { mut words, mut roles } = StoredWords::read(&span)?;
    for file in &edit.dropped_steps {
        words.steps.remove(file);
    }
    words.author = edit.words.author.or(words.author);
    words.summary = edit.words.summary.or(words.summary);
    words.steps.extend(edit.words.steps);
    words.roles.extend(edit.words.roles);
    words.layers.extend(edit.words.layers);
    words.flows.extend(edit.words.flows);
    roles.cards.extend(edit.past_roles);

    let files = [(file_name(&span), encode(&words)?), (ROLES_FILE.to_owned(), encode(&roles)?)];
    let ends = Vec::from_iter(span.base.iter().chain([&span.head]).map(|snapshot| snapshot.id));
    writer.history().attach(&files, &ends)?;
    Ok(Nothing {})
}
