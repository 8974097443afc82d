//! How the first release merged Lens words.

use std::collections::{BTreeMap, BTreeSet};

use shadowlens_api::lens::{
    Applied, Body, CardRole, Credit, FlowLabel, LayerName, Lens, Range, Words, WordsSource, WordsWritten,
    WriteWords,
};
use shadowlens_api::words::{CardPart, Parts, PartsQuery, RangeWords, WordsEdit, card_key, flow_key};

use crate::failure::{Failure, Result};
use crate::project::Project;
use crate::review;

const ROLES_PER_CARD: usize = 5;

pub fn write(
    project: &Project,
    WriteWords { base, head, author, words }: WriteWords,
) -> Result<WordsWritten> {
    let range = Range { base, head };
    let parts = review::lens_parts(
        project,
        PartsQuery { range: range.clone(), ids: ids(&words) },
        review::Layout::AsReleased,
    )?
    .parts;
    let no_lens =
        || Failure::Conflict("No code changed in that range, so it has no Lens to word.".to_owned());
    let (edit, written) = file(range, author, words, &parts.ok_or_else(no_lens)?);
    review::store_words(project, edit).map(|_| written)
}

/// Lays the stored words over a Lens's facts. `cards` are those that the words speak of, by id.
pub fn show(lens: &mut Lens, words: &RangeWords, cards: &BTreeMap<String, CardPart>) {
    if words.author.is_some() {
        lens.words = Credit { source: WordsSource::Assistant, author: words.author.clone() };
        lens.summary.clone_from(&words.summary);
    }
    let id_of = |key: String| cards.iter().find(|(_, card)| card.key == key).map(|(id, _)| id.clone());
    for step in &mut lens.steps {
        let Some(own) = step.files.iter().find_map(|file| words.steps.get(file)).cloned() else { continue };
        (step.title, step.why, step.excerpt) = (own.title.unwrap_or_default(), own.why, own.excerpt);
        step.body = own.body.map(|body| match body {
            Body::Text(text) => text,
            Body::Pieces(mut pieces) => {
                pieces.iter_mut().for_each(|piece| piece.card = piece.card.take().and_then(id_of));
                step.pieces.insert(pieces).iter().map(|piece| piece.text.as_str()).collect()
            }
        });
    }
    for card in &mut lens.components {
        // A role from another range still holds while the code is the same.
        let carried = cards.get(&card.id).and_then(|part| {
            part.past_roles.iter().rfind(|(code, _)| Some(*code) == part.code).map(|(_, role)| role)
        });
        card.role = words.roles.get(&card_key(card)).or(carried).cloned();
    }
    for layer in &mut lens.layers {
        layer.name = words.layers.get(&layer.id).unwrap_or(&layer.name).clone();
    }
    let by_id = BTreeMap::from_iter(lens.components.iter().map(|card| (&card.id, card)));
    for flow in &mut lens.flows {
        let key = by_id.get(&flow.from).zip(by_id.get(&flow.to)).map(|(from, to)| flow_key(from, to));
        flow.label = key.and_then(|key| words.flows.get(&key)).unwrap_or(&flow.label).clone();
    }
}

/// Every id that the words name.
fn ids(words: &Words) -> BTreeSet<String> {
    let linked = words.steps.iter().flat_map(|step| match &step.body {
        Some(Body::Pieces(pieces)) => &pieces[..],
        _ => &[],
    });
    let ids = linked.filter_map(|piece| piece.card.as_ref());
    let ids = ids
        .chain(words.steps.iter().map(|step| &step.id))
        .chain(words.components.iter().map(|card| &card.id));
    ids.chain(words.layers.iter().map(|layer| &layer.id))
        .chain(words.flows.iter().map(|flow| &flow.id))
        .cloned()
        .collect()
}

/// Files the words under what their ids stand for. Each takes the place of the earlier words for that part.
fn file(range: Range, author: String, new: Words, parts: &Parts) -> (WordsEdit, WordsWritten) {
    let mut applied = Applied { summary: new.summary.is_some(), ..Applied::default() };
    let words = RangeWords { summary: new.summary, ..RangeWords::default() };
    let mut edit = WordsEdit { range, dropped_steps: Vec::new(), words, past_roles: BTreeMap::new() };
    let mut ignored = Vec::new();
    for mut words in new.steps {
        let Some(step) = parts.steps.get(&words.id) else {
            ignored.push(words.id);
            continue;
        };
        if let Some(Body::Pieces(pieces)) = &mut words.body {
            let key_of = |id: String| parts.cards.get(&id).map(|card| card.key.clone());
            pieces.iter_mut().for_each(|piece| piece.card = piece.card.take().and_then(key_of));
        }
        edit.dropped_steps.extend(step.worded_files.iter().cloned());
        edit.words.steps.insert(step.first_file.clone(), words);
        applied.steps += 1;
    }
    for CardRole { id, role } in new.components {
        let Some(card) = parts.cards.get(&id) else {
            ignored.push(id);
            continue;
        };
        if let Some(code) = card.code {
            let roles = edit.past_roles.entry(card.key.clone()).or_insert_with(|| card.past_roles.clone());
            roles.push((code, role.clone()));
            roles.drain(..roles.len().saturating_sub(ROLES_PER_CARD));
        }
        edit.words.roles.insert(card.key.clone(), role);
        applied.components += 1;
    }
    for LayerName { id, name } in new.layers {
        if parts.layers.contains(&id) {
            edit.words.layers.insert(id, name);
            applied.layers += 1;
        } else {
            ignored.push(id);
        }
    }
    for FlowLabel { id, label } in new.flows {
        if let Some(key) = parts.flows.get(&id) {
            edit.words.flows.insert(key.clone(), label);
            applied.flows += 1;
        } else {
            ignored.push(id);
        }
    }
    edit.words.author = (applied != Applied::default()).then_some(author);
    (edit, WordsWritten { applied, ignored })
}
