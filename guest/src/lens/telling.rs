//! Makes a Lens of the engine's facts.

use shadowlens_api::lens::{Lens, LensQuery};
use shadowlens_api::words::{LensFactsQuery, Story, Subject};

use super::{links, merging, titles};
use crate::Failure;

/// An overview gives this much of each step, and one step that is asked for gives the larger diff.
const LISTED: usize = 40;
const OVERVIEW_DIFF_BYTES: usize = 24 << 10;
const STEP_DIFF_BYTES: usize = 1 << 20;

pub fn facts_for(lens: LensQuery) -> LensFactsQuery {
    match lens.step {
        Some(_) => LensFactsQuery { lens, listed: None, diff_bytes: STEP_DIFF_BYTES },
        None => LensFactsQuery { lens, listed: Some(LISTED), diff_bytes: OVERVIEW_DIFF_BYTES },
    }
}

pub fn tell(
    Story { mut lens, all_steps, groups, words, cards }: Story,
    subject: Subject,
) -> Result<Lens, Failure> {
    if lens.steps.is_empty() {
        return Err(format!("This Lens has the steps c1 to c{all_steps}. Name one of them as `step`."));
    }
    title(subject).clone_into(&mut lens.title);
    lens.dependencies = Some(links::dependencies(&groups, &mut lens.steps));
    merging::show(&mut lens, &words, &cards);
    titles::fill(&mut lens);
    Ok(lens)
}

fn title(subject: Subject) -> &'static str {
    match subject {
        Subject::Given => "This change",
        Subject::Session => "This AI session",
        Subject::LastCheckpoint => "The last checkpoint",
        Subject::SinceCheckpoint => "Since the last checkpoint",
    }
}
