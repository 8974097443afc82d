//! A Lens's cards and flows as a Mermaid diagram.

use std::collections::{BTreeSet, HashMap};

use shadowlens_api::lens::{Card, Delta, Lens};

use crate::markup::label;
use crate::output::count;

/// A diagram stops being readable long before Mermaid's limits.
const CARDS: usize = 12;
/// Fewer arrows between changed cards are told as well in a sentence.
const TELLING_FLOWS: usize = 3;
const COLOURS: [(&str, &str); 4] =
    [("added", "2da44e"), ("modified", "d4861c"), ("removed", "cf222e"), ("context", "8c959f")];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum When {
    Auto,
    Always,
    Never,
}

/// The cards that flows join, in the Lens's own order, which has the weightiest first. Ids are our own numbers.
pub fn diagram(lens: &Lens, when: When) -> Option<String> {
    let by_id = HashMap::<_, _>::from_iter(lens.components.iter().map(|card| (&card.id, card)));
    let is_telling = |card: &Card| !card.context && !card.name.starts_with('_') && card.name.len() > 1;
    let is_drawn = |id: &String| by_id.get(id).is_some_and(|card| is_telling(card) || when == When::Always);
    let flows = Vec::from_iter(lens.flows.iter().filter(|flow| is_drawn(&flow.from) && is_drawn(&flow.to)));
    let joined = BTreeSet::from_iter(flows.iter().flat_map(|flow| [&flow.from, &flow.to]));
    let in_order = lens.steps.iter().flat_map(|step| &step.components).filter(|id| joined.contains(id));
    let mut cards = Vec::<&Card>::new();
    for id in in_order {
        cards.extend(
            by_id.get(id).filter(|_| cards.len() < CARDS && cards.iter().all(|known| known.id != *id)),
        );
    }
    let is_among = |cards: &[&Card], id: &String| cards.iter().any(|card| card.id == *id);
    let flows = Vec::from_iter(
        flows.into_iter().filter(|flow| is_among(&cards, &flow.from) && is_among(&cards, &flow.to)),
    );
    cards.retain(|card| flows.iter().any(|flow| flow.from == card.id || flow.to == card.id));
    let least = match when {
        When::Auto => TELLING_FLOWS,
        When::Always => 1,
        When::Never => return None,
    };
    if flows.len() < least {
        return None;
    }

    let class = |card: &Card| {
        let is_changed =
            !card.context && matches!(card.delta, Delta::Added | Delta::Modified | Delta::Removed);
        if is_changed { card.delta.to_string() } else { "context".to_owned() }
    };
    let nodes = cards
        .iter()
        .enumerate()
        .map(|(number, card)| format!("  n{number}[\"{}\"]:::{}\n", label(&card.name), class(card)));
    let number = |id: &String| cards.iter().position(|card| card.id == *id).unwrap_or_default();
    let arrows = flows.iter().map(|flow| {
        format!("  n{} -->|\"{}\"| n{}\n", number(&flow.from), label(&flow.label), number(&flow.to))
    });
    let used = COLOURS.iter().filter(|(name, _)| cards.iter().any(|card| class(card) == *name));
    let classes = used.map(|(name, colour)| format!("  classDef {name} fill:#{colour}22,stroke:#{colour}\n"));
    let body: String = nodes.chain(arrows).chain(classes).collect();
    let hidden = (joined.len() - cards.len()) as u64;
    let cut = if hidden > 0 { format!(" Not drawn: {}.", count(hidden, "more card")) } else { String::new() };
    let key = "Green is new, orange changed and grey unchanged.";
    Some(format!("## How it fits together\n\n```mermaid\nflowchart LR\n{body}```\n\n{key}{cut}"))
}
