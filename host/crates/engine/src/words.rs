//! Lens words as the history keeps them.
//!
//! They are filed under paths and names, never under a Lens's ids, which another version of
//! Shadowlens may deal out differently.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shadowlens_api::lens::{Applied, Body, Card, Lens, StepWords, Words, WordsWritten};
use shadowlens_codemap::Comparison;

use crate::failure::{Failure, Result};
use crate::ranges::Span;

const VERSION: u32 = 1;
const ROLES_FILE: &str = "roles.json";
const ROLES_PER_CARD: usize = 5;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct RangeWords {
    author: Option<String>,
    summary: Option<String>,
    /// By the step's first file. Links name cards by key.
    steps: BTreeMap<String, StepWords>,
    roles: BTreeMap<String, String>,
    layers: BTreeMap<String, String>,
    flows: BTreeMap<String, String>,
}

/// For each card, its latest roles, each with a hash of the code that it was written for.
#[derive(Default, Serialize, Deserialize)]
struct Roles {
    cards: BTreeMap<String, Vec<(u32, String)>>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub struct Notebook<'a> {
    span: &'a Span,
    comparison: &'a Comparison,
    words: RangeWords,
    carried: Roles,
}

/// By trees, so that words carry over to another range of the same change.
fn file_name(span: &Span) -> String {
    let (base, head) = span.trees();
    format!("words-{}-{head}.json", base.map_or("start".to_owned(), |it| it.to_string()))
}

fn key(card: &Card) -> String {
    format!("{}#{}", card.path, card.name)
}

fn load<T: DeserializeOwned + Default>(span: &Span, name: &str) -> Result<T> {
    let Some(bytes) = span.blobs.with(|reader| reader.shelved(name))? else { return Ok(T::default()) };
    let stored = serde_json::from_slice::<Versioned<T>>(&bytes).ok().filter(|it| it.version <= VERSION);
    stored.map(|it| it.content).ok_or_else(|| {
        Failure::internal("These Lens words were written by a newer Shadowlens. Update Shadowlens.")
    })
}

impl<'a> Notebook<'a> {
    pub fn read(span: &'a Span, comparison: &'a Comparison) -> Result<Self> {
        Ok(Self { words: load(span, &file_name(span))?, carried: load(span, ROLES_FILE)?, span, comparison })
    }

    pub fn files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let words = serde_json::to_vec_pretty(&Versioned { version: VERSION, content: &self.words });
        let roles = serde_json::to_vec_pretty(&Versioned { version: VERSION, content: &self.carried });
        Ok(vec![
            (file_name(self.span), words.map_err(Failure::internal)?),
            (ROLES_FILE.to_owned(), roles.map_err(Failure::internal)?),
        ])
    }

    fn code_of(&self, card: &Card) -> Option<u32> {
        self.comparison.code_of(&(card.path.clone(), card.name.clone()), &self.span.blobs)
    }

    pub fn show(&self, lens: &mut Lens) {
        let (words, keys) = (
            &self.words,
            BTreeMap::from_iter(lens.components.iter().map(|card| (card.id.clone(), key(card)))),
        );
        if words.author.is_some() {
            (lens.words.source, lens.words.author, lens.summary) =
                ("assistant".to_owned(), words.author.clone(), words.summary.clone());
        }
        for step in &mut lens.steps {
            let Some(own) = step.files.iter().find_map(|file| words.steps.get(file)).cloned() else {
                continue;
            };
            (step.title, step.why, step.excerpt) = (own.title.unwrap_or_default(), own.why, own.excerpt);
            step.body = own.body.map(|body| match body {
                Body::Text(text) => text,
                Body::Pieces(mut pieces) => {
                    let id_of = |wanted: String| {
                        keys.iter().find(|(_, key)| **key == wanted).map(|(id, _)| id.clone())
                    };
                    pieces.iter_mut().for_each(|piece| piece.card = piece.card.take().and_then(id_of));
                    step.pieces.insert(pieces).iter().map(|piece| piece.text.as_str()).collect()
                }
            });
        }
        for card in &mut lens.components {
            let carried = || {
                let (roles, code) = (self.carried.cards.get(&key(card))?, self.code_of(card)?);
                roles.iter().rfind(|(then, _)| *then == code).map(|(_, role)| role)
            };
            card.role = words.roles.get(&key(card)).or_else(carried).cloned();
        }
        for layer in &mut lens.layers {
            layer.name = words.layers.get(&layer.id).unwrap_or(&layer.name).clone();
        }
        for flow in &mut lens.flows {
            flow.label = words
                .flows
                .get(&format!("{} {}", keys[&flow.from], keys[&flow.to]))
                .unwrap_or(&flow.label)
                .clone();
        }
    }

    pub fn write(&mut self, lens: &Lens, author: String, new: Words) -> WordsWritten {
        let (mut applied, mut ignored) =
            (Applied { summary: new.summary.is_some(), ..Applied::default() }, Vec::new());
        let card = |id: &str| lens.components.iter().find(|card| card.id == id);
        self.words.summary = new.summary.or(self.words.summary.take());
        for mut words in new.steps {
            let Some(step) = lens.steps.iter().find(|step| step.id == words.id) else {
                ignored.push(words.id);
                continue;
            };
            if let Some(Body::Pieces(pieces)) = &mut words.body {
                pieces
                    .iter_mut()
                    .for_each(|piece| piece.card = piece.card.as_deref().and_then(card).map(key));
            }
            self.words.steps.retain(|file, _| !step.files.contains(file));
            self.words.steps.insert(step.files[0].clone(), words);
            applied.steps += 1;
        }
        for words in new.components {
            let Some(card) = card(&words.id) else {
                ignored.push(words.id);
                continue;
            };
            if let Some(code) = self.code_of(card) {
                let roles = self.carried.cards.entry(key(card)).or_default();
                roles.push((code, words.role.clone()));
                roles.drain(..roles.len().saturating_sub(ROLES_PER_CARD));
            }
            self.words.roles.insert(key(card), words.role);
            applied.components += 1;
        }
        let mut file =
            |into: &mut BTreeMap<String, String>, id: String, key: Option<String>, text: String| {
                ignored.extend(key.is_none().then_some(id));
                key.map_or(0, |key| into.insert(key, text).map_or(1, |_| 1))
            };
        for words in new.layers {
            let key = lens.layers.iter().find(|layer| layer.id == words.id).map(|layer| layer.id.clone());
            applied.layers += file(&mut self.words.layers, words.id, key, words.name);
        }
        for words in new.flows {
            let ends = lens
                .flows
                .iter()
                .find(|flow| flow.id == words.id)
                .and_then(|flow| card(&flow.from).zip(card(&flow.to)));
            applied.flows += file(
                &mut self.words.flows,
                words.id,
                ends.map(|(from, to)| format!("{} {}", key(from), key(to))),
                words.label,
            );
        }
        if applied != Applied::default() {
            self.words.author = Some(author);
        }
        WordsWritten { applied, ignored }
    }
}
