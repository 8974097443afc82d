//! What a Lens's ids stand for.

use std::collections::HashMap;

use shadowlens_api::words::{FoundParts, Parts, PartsQuery, StepPart, flow_key};

use super::story::{self, Layout, WholeStory};
use super::words::StoredWords;
use crate::code::Span;
use crate::failure::Result;
use crate::project::Project;

pub fn lens_parts(
    project: &Project,
    PartsQuery { range, ids }: PartsQuery,
    layout: Layout,
) -> Result<FoundParts> {
    let span = Span::of_range(project, &range)?;
    let Some(WholeStory { lens, .. }) = story::of(&span, layout)? else {
        return Ok(FoundParts { parts: None });
    };
    let (stored, comparison) = (StoredWords::read(&span)?, span.compare()?);
    let by_id = HashMap::<_, _>::from_iter(lens.components.iter().map(|card| (&card.id, card)));

    let steps = lens.steps.iter().filter(|step| ids.contains(&step.id)).filter_map(|step| {
        let worded_files =
            step.files.iter().filter(|file| stored.words.steps.contains_key(*file)).cloned().collect();
        Some((step.id.clone(), StepPart { first_file: step.files.first()?.clone(), worded_files }))
    });
    let cards = ids
        .iter()
        .filter_map(|id| Some((id.clone(), stored.card_part(by_id.get(id)?, &comparison, &span.blobs))));
    let flows = lens.flows.iter().filter(|flow| ids.contains(&flow.id));
    let flows = flows
        .filter_map(|flow| Some((flow.id.clone(), flow_key(by_id.get(&flow.from)?, by_id.get(&flow.to)?))));
    let layers = lens.layers.iter().map(|layer| layer.id.clone()).filter(|id| ids.contains(id));
    let parts = Parts {
        steps: steps.collect(),
        cards: cards.collect(),
        layers: layers.collect(),
        flows: flows.collect(),
    };
    Ok(FoundParts { parts: Some(parts) })
}
