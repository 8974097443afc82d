//! As much of a Lens's facts as is asked for, with the words that are stored for it.

use std::collections::BTreeSet;

use shadowlens_api::changed_files::{FileFacts, Purpose};
use shadowlens_api::lens::{Body, Card, Step, StepKind, Whole};
use shadowlens_api::words::{LensFacts, LensFactsQuery, RangeWords, Story, Subject, card_key};
use shadowlens_history::{Kind, Note, Snapshot};

use super::files::ChangedFile;
use super::story::{self, Layout, WholeStory};
use super::unused::left_unused;
use super::words::StoredWords;
use crate::code::{Span, break_facts};
use crate::failure::Result;
use crate::project::Project;
use crate::timeline::{asked_span, newer_work};

const MAX_DIFF_BYTES: usize = 8 << 20;
const QUOTES: usize = 50;
const MAX_SNAPSHOTS_QUOTED: usize = 5000;

pub fn lens_facts(project: &Project, asked: LensFactsQuery, layout: Layout) -> Result<LensFacts> {
    let (span, subject) = asked_span(project, &asked.lens)?;
    let story = story::of(&span, layout)?.map(|whole| excerpt(&span, whole, &asked, layout)).transpose()?;
    let break_facts = break_facts(&span)?;
    Ok(LensFacts {
        range: span.range(),
        subject,
        newer: (subject == Subject::Session).then(|| newer_work(&span)).transpose()?.flatten(),
        story,
        changes: span.changes_with(&break_facts)?,
        break_facts,
        unused: left_unused(&span)?,
    })
}

fn excerpt(span: &Span<'_>, whole: WholeStory, asked: &LensFactsQuery, layout: Layout) -> Result<Story> {
    let WholeStory { mut lens, groups, files } = whole;
    let all_steps = lens.steps.len();
    let mut steps = Vec::from_iter(std::mem::take(&mut lens.steps).into_iter().zip(files));
    if let Some(name) = &asked.lens.step {
        let card = lens.components.iter().find(|card| card.id == *name && !card.context);
        let mut parts = steps.into_iter().filter_map(|(step, files)| match layout {
            _ if step.id == *name => Some((step, files)),
            Layout::Ranked => part_of(step, files, name, card, &lens.components),
            Layout::AsReleased => None,
        });
        steps = Vec::from_iter(parts.next());
    }
    let (mut files, mut room) = (Vec::new(), MAX_DIFF_BYTES);
    for (mut step, own) in steps {
        let is_cut = layout == Layout::AsReleased && add_diff(span, &mut step, &own, asked.diff_bytes)?;
        files.push(if layout == Layout::Ranked {
            file_facts(span, &step, &own, asked, &mut room)?
        } else {
            Vec::new()
        });
        lens.steps.push(bounded(step, is_cut, asked.listed));
    }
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
    Ok(Story { lens, files, all_steps, groups, words: stored.words, cards })
}

/// Their keys.
fn linked_cards(words: &RangeWords) -> BTreeSet<&String> {
    let pieces = words.steps.values().flat_map(|step| match &step.body {
        Some(Body::Pieces(pieces)) => &pieces[..],
        _ => &[],
    });
    pieces.filter_map(|piece| piece.card.as_ref()).collect()
}

/// The step with only that card, or else the file at the path `name`.
fn part_of(
    mut step: Step,
    mut files: Vec<ChangedFile>,
    name: &str,
    card: Option<&Card>,
    cards: &[Card],
) -> Option<(Step, Vec<ChangedFile>)> {
    let path = card.map_or(name.trim_start_matches("./"), |card| &card.path);
    files.retain(|file| file.sides.iter().flatten().any(|(own, _)| own == path));
    let file = files.first()?;
    let paths = Vec::from_iter(file.sides.iter().flatten().map(|(path, _)| path));
    let is_kept = |other: &&Card| card.map_or(paths.contains(&&other.path), |card| card.id == other.id);
    let kept = BTreeSet::from_iter(cards.iter().filter(is_kept).map(|card| &card.id));
    let members = card.map(|card| BTreeSet::from_iter(&card.symbols));
    step.components.retain(|id| kept.contains(id));
    if let Some(symbols) = &mut step.symbols {
        symbols.retain(|symbol| {
            paths.contains(&&symbol.path) && members.as_ref().is_none_or(|own| own.contains(&symbol.name))
        });
    }
    step.files = vec![file.path().to_owned()];
    step.new_calls.clear();
    Some((step, files))
}

/// Nobody reads a lock file or a generated one unasked, so an overview has no diff of those.
fn file_facts(
    span: &Span<'_>,
    step: &Step,
    files: &[ChangedFile],
    asked: &LensFactsQuery,
    room: &mut usize,
) -> Result<Vec<FileFacts>> {
    let facts = files.iter().map(|file| {
        let is_noise =
            file.purpose == Some(Purpose::Generated) || shadowlens_inspect::is_lock_file(file.path());
        let diff_bytes = if is_noise && asked.lens.step.is_none() { 0 } else { asked.diff_bytes.min(*room) };
        let facts =
            span.blobs.with(|reader| file.facts(reader, step.kind == Some(StepKind::Tests), diff_bytes))?;
        *room -= facts.diff.len();
        Ok(facts)
    });
    facts.collect()
}

/// The released route has one diff for a step. Tells whether it was cut.
fn add_diff(span: &Span<'_>, step: &mut Step, files: &[ChangedFile], diff_bytes: usize) -> Result<bool> {
    for file in files {
        step.diff += &span.blobs.with(|reader| reader.file_diff(&file.sides))?;
        if step.diff.len() > diff_bytes {
            step.diff.truncate(step.diff.floor_char_boundary(diff_bytes));
            step.diff.push('…');
            return Ok(true);
        }
    }
    Ok(false)
}

/// If anything is left out, the step has its whole sizes.
fn bounded(mut step: Step, is_cut: bool, listed: Option<usize>) -> Step {
    let sizes = [step.files.len(), step.symbols.as_ref().map_or(0, Vec::len), step.components.len()];
    let listed = listed.filter(|listed| sizes.iter().any(|size| size > listed));
    let [files, symbols, components] = sizes.map(|size| size as u64);
    step.whole = (is_cut || listed.is_some()).then_some(Whole { files, symbols, components });
    if let Some(listed) = listed {
        step.symbols.iter_mut().for_each(|symbols| symbols.truncate(listed));
        step.components.truncate(listed);
    }
    step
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
