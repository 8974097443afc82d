//! `GET /lens`, `GET /changes` and `POST /lens/words`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use axum::http::StatusCode;
use shadowlens_api::Both;
use shadowlens_api::lens::{
    Changes, Lens, LensAnswer, LensQuery, Range, Step, StepKind, Whole, WordsWritten, WriteWords,
};
use shadowlens_codemap::{Comparison, Story};
use shadowlens_history::{FileSides, Kind};

use crate::failure::{Failure, Result};
use crate::project::Project;
use crate::ranges::Span;
use crate::words::Notebook;

/// An overview gives this much of each step, and one step that is asked for gives the larger diff.
const LISTED: usize = 40;
const OVERVIEW_DIFF_BYTES: usize = 24 << 10;
const STEP_DIFF_BYTES: usize = 1 << 20;
const QUOTES: usize = 50;
const MAX_SNAPSHOTS_QUOTED: usize = 5000;

impl Span {
    fn changes(&self, root: &Path, comparison: &Comparison) -> Result<Changes> {
        Ok(Changes {
            breaks: comparison.breaks(&self.blobs).map_err(Failure::internal)?,
            rules: self.rules(root)?,
        })
    }

    pub fn lens(
        &self,
        root: &Path,
        comparison: &Comparison,
        step: Option<&str>,
    ) -> Result<Both<LensAnswer, Changes>> {
        let lens = story(self, comparison)?.map(|(mut lens, files)| {
            Notebook::read(self, comparison)?.show(&mut lens);
            lens.quotes = Some(quotes(self)?);
            excerpt(lens, files, self, step)
        });
        let first = LensAnswer {
            range: self.range(),
            lens: lens.transpose()?,
            rules: None,
            rules_failure: None,
            limits: BTreeMap::new(),
        };
        Ok(Both { first, second: self.changes(root, comparison)? })
    }
}

impl Project {
    pub fn changes(&self, span: &Span) -> Result<Changes> {
        span.changes(self.listing.root(), &*self.compare(span)?)
    }

    pub fn lens(&self, asked: &LensQuery) -> Result<Both<LensAnswer, Changes>> {
        let span = self.asked_span(asked)?;
        span.lens(self.listing.root(), &*self.compare(&span)?, asked.step.as_deref())
    }

    pub fn write_words(&self, WriteWords { base, head, author, words }: WriteWords) -> Result<WordsWritten> {
        let span = self.span(&Range { base, head })?;
        let comparison = self.compare(&span)?;
        let no_lens = || {
            Failure::new(StatusCode::CONFLICT, "No code changed in that range, so it has no Lens to word.")
        };
        let (lens, _) = story(&span, &comparison)?.ok_or_else(no_lens)?;
        // Taken before reading, so that two writers lose none of each other's words.
        let mut writing = self.writing();
        let mut notebook = Notebook::read(&span, &comparison)?;
        let written = notebook.write(&lens, author, words);
        let named: Vec<_> = span.base.iter().chain([&span.head]).map(|it| it.id).collect();
        writing.recorder.history.shelve(&notebook.files()?, &named)?;
        Ok(written)
    }
}

/// With each step's files, and a step for those that are no code.
fn story(span: &Span, comparison: &Comparison) -> Result<Option<(Lens, Vec<Vec<FileSides>>)>> {
    let Some(Story { mut lens, files }) = comparison.story() else { return Ok(None) };
    let changes = span.blobs.with(|reader| reader.changes(span.trees().0, Some(span.head.tree)))?;
    let mut versions: BTreeMap<_, _> =
        changes.iter().map(|it| (it.path.to_string(), [it.before, it.after])).collect();
    let mut sides_of = |paths: [Option<String>; 2]| {
        let mut side = |side: usize| {
            paths[side].clone().and_then(|path| Some((path.clone(), versions.get_mut(&path)?[side].take()?)))
        };
        [side(0), side(1)]
    };
    let mut files: Vec<Vec<_>> =
        files.into_iter().map(|step| step.into_iter().map(&mut sides_of).collect()).collect();
    versions.retain(|_, sides| sides.iter().any(Option::is_some));
    if !versions.is_empty() {
        let at = lens.steps.iter().take_while(|step| step.kind < Some(StepKind::Other)).count();
        lens.steps.insert(
            at,
            Step {
                kind: Some(StepKind::Other),
                files: versions.keys().cloned().collect(),
                ..Step::default()
            },
        );
        files.insert(
            at,
            versions
                .into_iter()
                .map(|(path, sides)| sides.map(|it| it.map(|it| (path.clone(), it))))
                .collect(),
        );
        lens.steps.iter_mut().zip(1..).for_each(|(step, number)| step.id = format!("c{number}"));
    }
    lens.title = span.title.to_owned();
    Ok(Some((lens, files)))
}

/// The one step that is asked for, or a bounded part of each.
fn excerpt(mut lens: Lens, files: Vec<Vec<FileSides>>, span: &Span, wanted: Option<&str>) -> Result<Lens> {
    let (count, mut steps) = (lens.steps.len(), Vec::new());
    let (listed, diff_bytes) =
        if wanted.is_some() { (usize::MAX, STEP_DIFF_BYTES) } else { (LISTED, OVERVIEW_DIFF_BYTES) };
    for (mut step, files) in
        lens.steps.into_iter().zip(files).filter(|(step, _)| wanted.is_none_or(|id| id == step.id))
    {
        let mut left = files.iter();
        while let Some(file) = (step.diff.len() <= diff_bytes).then(|| left.next()).flatten() {
            step.diff += &span.blobs.with(|reader| reader.file_diff(file))?;
        }
        let is_cut = step.diff.len() > diff_bytes;
        if is_cut {
            step.diff.truncate(step.diff.floor_char_boundary(diff_bytes));
            step.diff.push('…');
        }
        let sizes = [step.files.len(), step.symbols.as_ref().map_or(0, Vec::len), step.components.len()];
        let [files, symbols, components] = sizes.map(|size| size as u64);
        step.whole = (is_cut || sizes.iter().any(|size| *size > listed)).then_some(Whole {
            files,
            symbols,
            components,
        });
        step.symbols.iter_mut().for_each(|symbols| symbols.truncate(listed));
        step.components.truncate(listed);
        steps.push(step);
    }
    if steps.is_empty() {
        return Err(Failure::bad_request(format!(
            "This Lens has the steps c1 to c{count}. Name one of them as `step`."
        )));
    }
    let shown: BTreeSet<_> = steps.iter().flat_map(|step| &step.components).collect();
    lens.components.retain(|card| shown.contains(&card.id));
    lens.flows.retain(|flow| shown.contains(&flow.from) && shown.contains(&flow.to));
    Ok(Lens { steps, ..lens })
}

/// The range's checkpoint messages, oldest first.
fn quotes(span: &Span) -> Result<Vec<String>> {
    let is_after_base = |it: &shadowlens_history::Snapshot| {
        span.base.as_ref().is_none_or(|base| base.id != it.id && base.time <= it.time)
    };
    let snapshots = span.blobs.with(|reader| {
        let within =
            reader.ancestry(span.head.clone()).take_while(|it| it.as_ref().map_or(true, is_after_base));
        within.take(MAX_SNAPSHOTS_QUOTED).collect::<std::result::Result<Vec<_>, _>>()
    })?;
    let is_written = |note: &&shadowlens_history::Note| {
        note.kind == Kind::Checkpoint || (note.kind == Kind::Foreign && note.author != "ShadowGit")
    };
    let notes = snapshots.iter().map(|it| &it.note).filter(is_written).take(QUOTES);
    let quotes: Vec<_> =
        notes.map(|note| format!("{}\n\n{}", note.title, note.body).trim_end().to_owned()).collect();
    Ok(quotes.into_iter().rev().collect())
}
