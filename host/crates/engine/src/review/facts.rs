//! As much of a Lens's facts as is asked for, with the words that are stored for it.

use std::collections::BTreeSet;

use shadowlens_api::lens::{Body, Card, Step, Whole};
use shadowlens_api::words::{LensFacts, LensFactsQuery, RangeWords, Story, card_key};
use shadowlens_history::{FileSides, Kind, Note, Snapshot};

use super::story::{self, WholeStory};
use super::unused::left_unused;
use super::words::StoredWords;
use crate::code::{Span, break_facts};
use crate::failure::Result;
use crate::project::Project;
use crate::timeline::asked_span;

const MAX_DIFF_BYTES: usize = 16 << 20;
const QUOTES: usize = 50;
const MAX_SNAPSHOTS_QUOTED: usize = 5000;

pub fn lens_facts(project: &Project, asked: LensFactsQuery) -> Result<LensFacts> {
    let (span, subject) = asked_span(project, &asked.lens)?;
    let story = story::of(&span)?.map(|whole| excerpt(&span, whole, &asked)).transpose()?;
    let break_facts = break_facts(&span)?;
    Ok(LensFacts {
        range: span.range(),
        subject,
        story,
        changes: span.changes_with(&break_facts)?,
        break_facts,
        unused: left_unused(&span)?,
    })
}

fn excerpt(span: &Span<'_>, whole: WholeStory, asked: &LensFactsQuery) -> Result<Story> {
    let WholeStory { mut lens, groups, files } = whole;
    let all_steps = lens.steps.len();
    let steps = lens.steps.into_iter().zip(files);
    let steps = steps.filter(|(step, _)| asked.lens.step.as_ref().is_none_or(|id| *id == step.id));
    lens.steps = steps.map(|(step, files)| bounded(span, step, &files, asked)).collect::<Result<_>>()?;
    lens.quotes = Some(quotes(span)?);

    let (mut stored, comparison) = (StoredWords::read(span)?, span.compare()?);
    super::carried_words::fill_in(span, &lens.steps, &mut stored.words)?;
    let shown: BTreeSet<_> = lens.steps.iter().flat_map(|step| &step.components).collect();
    let linked = linked_cards(&stored.words);
    let is_wanted = |card: &&Card| {
        let key = card_key(card);
        linked.contains(&key) || (shown.contains(&card.id) && stored.has_past_roles(&key))
    };
    let cards = lens.components.iter().filter(is_wanted);
    let cards =
        cards.map(|card| (card.id.clone(), stored.card_part(card, &comparison, &span.blobs))).collect();
    lens.components.retain(|card| shown.contains(&card.id));
    lens.flows.retain(|flow| shown.contains(&flow.from) && shown.contains(&flow.to));
    Ok(Story { lens, all_steps, groups, words: stored.words, cards })
}

/// Their keys.
fn linked_cards(words: &RangeWords) -> BTreeSet<&String> {
    let pieces = words.steps.values().flat_map(|step| match &step.body {
        Some(Body::Pieces(pieces)) => &pieces[..],
        _ => &[],
    });
    pieces.filter_map(|piece| piece.card.as_ref()).collect()
}

/// The step with its diff. If anything is left out, it has its whole sizes.
fn bounded(span: &Span<'_>, mut step: Step, files: &[FileSides], asked: &LensFactsQuery) -> Result<Step> {
    let diff_bytes = asked.diff_bytes.min(MAX_DIFF_BYTES);
    for file in files {
        step.diff += &span.blobs.with(|reader| reader.file_diff(file))?;
        if step.diff.len() > diff_bytes {
            break;
        }
    }
    let is_cut = step.diff.len() > diff_bytes;
    if is_cut {
        step.diff.truncate(step.diff.floor_char_boundary(diff_bytes));
        step.diff.push('…');
    }
    let sizes = [step.files.len(), step.symbols.as_ref().map_or(0, Vec::len), step.components.len()];
    let listed = asked.listed.filter(|listed| sizes.iter().any(|size| size > listed));
    let [files, symbols, components] = sizes.map(|size| size as u64);
    step.whole = (is_cut || listed.is_some()).then_some(Whole { files, symbols, components });
    if let Some(listed) = listed {
        step.symbols.iter_mut().for_each(|symbols| symbols.truncate(listed));
        step.components.truncate(listed);
    }
    Ok(step)
}

/// The range's checkpoint messages, oldest first.
fn quotes(span: &Span<'_>) -> Result<Vec<String>> {
    let snapshots = span.blobs.with(|reader| {
        // A base beside `HEAD` is no ancestor of the head, but the start of its work is.
        let unasked =
            span.base.as_ref().filter(|base| matches!(base.note.kind, Kind::Automatic | Kind::Pending));
        let start = unasked.map(|base| reader.start_of_work(base)).transpose()?.flatten();
        let is_after_base = |snapshot: &Snapshot| {
            span.base.iter().chain(&start).all(|end| end.id != snapshot.id && end.time <= snapshot.time)
        };
        let within =
            reader.ancestry(span.head.clone()).take_while(|read| read.as_ref().map_or(true, is_after_base));
        within.take(MAX_SNAPSHOTS_QUOTED).collect::<shadowlens_history::Result<Vec<_>>>()
    })?;
    let is_written = |note: &&Note| {
        note.kind == Kind::Checkpoint || (note.kind == Kind::Foreign && note.author != "ShadowGit")
    };
    let notes = snapshots.iter().map(|snapshot| &snapshot.note).filter(is_written).take(QUOTES);
    let mut quotes: Vec<_> =
        notes.map(|note| format!("{}\n\n{}", note.title, note.body).trim_end().to_owned()).collect();
    quotes.reverse();
    Ok(quotes)
}
