//! `GET /lens` as it was released.

use std::collections::BTreeMap;

use shadowlens_api::Both;
use shadowlens_api::lens::{Changes, Lens, LensAnswer, LensQuery};
use shadowlens_api::words::{LensFactsQuery, Story, Subject};

use super::{sentences, words};
use crate::failure::{Failure, Result};
use crate::project::Project;
use crate::review;

pub fn lens(project: &Project, lens: LensQuery) -> Result<Both<LensAnswer, Changes>> {
    let (listed, diff_bytes) = if lens.step.is_some() { (None, 1 << 20) } else { (Some(40), 24 << 10) };
    let facts =
        review::lens_facts(project, LensFactsQuery { lens, listed, diff_bytes }, review::Layout::AsReleased)?;
    let lens = facts.story.map(|story| tell(story, facts.subject)).transpose()?;
    let first =
        LensAnswer { range: facts.range, lens, rules: None, rules_failure: None, limits: BTreeMap::new() };
    Ok(Both { first, second: facts.changes })
}

fn tell(Story { mut lens, all_steps, groups, words, cards, .. }: Story, subject: Subject) -> Result<Lens> {
    if lens.steps.is_empty() {
        let remedy = "Name one of them as `step`.";
        return Err(Failure::bad_request(format!("This Lens has the steps c1 to c{all_steps}. {remedy}")));
    }
    let title = match subject {
        Subject::Given => "This change",
        Subject::Session => "This AI session",
        Subject::LastCheckpoint => "The last checkpoint",
        Subject::SinceCheckpoint => "Since the last checkpoint",
    };
    title.clone_into(&mut lens.title);
    lens.dependencies = Some(sentences::dependencies(&groups, &mut lens.steps));
    words::show(&mut lens, &words, &cards);
    Ok(lens)
}
