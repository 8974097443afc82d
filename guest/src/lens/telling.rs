//! Makes a Lens of the engine's facts.

use shadowlens_api::changed_files::FileFacts;
use shadowlens_api::lens::{Lens, LensQuery};
use shadowlens_api::words::{LensFactsQuery, Story, Subject};

use super::attention::Attention;
use super::diffs::FileDiff;
use super::{budget, gist, links, merging, titles};
use crate::Failure;

/// An overview gives this much of each step, and one step that is asked for gives the larger diff.
const LISTED: usize = 40;
const OVERVIEW_DIFF_BYTES: usize = 24 << 10;
const STEP_DIFF_BYTES: usize = 1 << 20;
/// Of each file, in an overview.
const SEARCHED_BYTES: usize = 256 << 10;

/// Who is given the Lens.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    /// It pays for each byte, and reads diffs.
    Assistant,
    /// The page, or a description that has no room for diffs.
    Person,
}

pub struct Told {
    pub lens: Lens,
    pub attention: Attention,
    /// For each step.
    pub files: Vec<Vec<FileFacts>>,
}

pub fn facts_for(lens: LensQuery) -> LensFactsQuery {
    match lens.step {
        Some(_) => LensFactsQuery { lens, listed: None, diff_bytes: STEP_DIFF_BYTES },
        None => LensFactsQuery { lens, listed: Some(LISTED), diff_bytes: SEARCHED_BYTES },
    }
}

pub fn parse(files: &[Vec<FileFacts>]) -> Vec<Vec<FileDiff<'_>>> {
    files.iter().map(|own| own.iter().map(FileDiff::parse).collect()).collect()
}

/// `part` is the step, card or file that was asked for. An assistant's overview is left to be given its diffs.
pub fn tell(story: Story, subject: Subject, part: Option<&str>, reader: Reader) -> Result<Told, Failure> {
    let Story { mut lens, files, all_steps, groups, words, cards } = story;
    if lens.steps.is_empty() {
        return Err(format!(
            "This Lens has the steps c1 to c{all_steps}. Name one of them, a changed card or a changed file as `step`."
        ));
    }
    title(subject).clone_into(&mut lens.title);
    lens.dependencies = Some(links::dependencies(&groups, &mut lens.steps));
    merging::show(&mut lens, &words, &cards);
    let diffs = parse(&files);
    for (step, own) in lens.steps.iter_mut().zip(&diffs) {
        step.stats = Some(own.iter().map(|file| file.facts.stat.clone()).collect());
        titles::fill(step, own);
        step.gist = (reader == Reader::Person && part.is_none()).then(|| gist::of(step, own)).flatten();
    }
    match part {
        Some(id) if lens.components.iter().any(|card| card.id == id) => {
            budget::fill_with_symbols(&mut lens.steps[0], &diffs[0])
        }
        Some(_) => budget::fill_in_order(&mut lens.steps, &diffs, STEP_DIFF_BYTES),
        None if reader == Reader::Person => {
            budget::fill_in_order(&mut lens.steps, &diffs, OVERVIEW_DIFF_BYTES)
        }
        None => {}
    }
    let attention = Attention::of(&Vec::from_iter(diffs.iter().flatten()));
    Ok(Told { lens, attention, files })
}

fn title(subject: Subject) -> &'static str {
    match subject {
        Subject::Given => "This change",
        Subject::Session => "This AI session",
        Subject::LastCheckpoint => "The last checkpoint",
        Subject::SinceCheckpoint => "Since the last checkpoint",
    }
}
