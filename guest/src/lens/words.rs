//! Holds written words to their limits, and tells what that changed.

use std::collections::BTreeMap;

use shadowlens_api::lens::{Body, Excerpt, Lens, Side, Step, StepWords, Words};

use crate::text::{cut, name};

const SUMMARY: usize = 400;
pub const STEP_TITLE: usize = 60;
pub const STEP_BODY: usize = 600;
const WHY: usize = 300;
const ROLE: usize = 120;
const LAYER_NAME: usize = 24;
const FLOW_LABEL: usize = 32;
const EXCERPT_LINES: u32 = 12;

pub fn limits() -> BTreeMap<String, u32> {
    let all = [
        ("summary", SUMMARY),
        ("stepTitle", STEP_TITLE),
        ("stepBody", STEP_BODY),
        ("why", WHY),
        ("role", ROLE),
        ("layerName", LAYER_NAME),
        ("flowLabel", FLOW_LABEL),
    ];
    all.into_iter().map(|(kind, limit)| (kind.to_owned(), limit as u32)).collect()
}

/// One sentence for each thing that was cut or dropped.
#[derive(Default)]
pub struct Shaping(pub Vec<String>);

impl Shaping {
    fn fit(&mut self, what: &str, text: &mut String, limit: usize) {
        let length = text.chars().count();
        if length > limit {
            *text = cut(text, limit);
            self.0.push(format!("{what} was cut from {length} to {limit} characters."));
        }
    }

    /// All but the steps, each of which needs its facts.
    pub fn lengths(&mut self, words: &mut Words) {
        words.summary.iter_mut().for_each(|summary| self.fit("The summary", summary, SUMMARY));
        words
            .components
            .iter_mut()
            .for_each(|it| self.fit(&format!("The role of {}", name(&it.id)), &mut it.role, ROLE));
        words
            .layers
            .iter_mut()
            .for_each(|it| self.fit(&format!("The name of {}", name(&it.id)), &mut it.name, LAYER_NAME));
        words
            .flows
            .iter_mut()
            .for_each(|it| self.fit(&format!("The label of {}", name(&it.id)), &mut it.label, FLOW_LABEL));
    }

    /// `lens` holds that step alone, in full.
    pub fn step(&mut self, words: &mut StepWords, lens: &Lens) {
        let (id, Some(step)) = (name(&words.id), lens.steps.first()) else { return };
        words.title.iter_mut().for_each(|title| self.fit(&format!("The title of {id}"), title, STEP_TITLE));
        match &mut words.body {
            Some(Body::Text(text)) => self.fit(&format!("The body of {id}"), text, STEP_BODY),
            Some(Body::Pieces(pieces)) => {
                let mut whole: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
                self.fit(&format!("The body of {id}"), &mut whole, STEP_BODY);
                let mut letters = whole.chars();
                pieces.iter_mut().for_each(|piece| {
                    piece.text = letters.by_ref().take(piece.text.chars().count()).collect()
                });
                pieces.retain(|piece| !piece.text.is_empty());
                for piece in pieces {
                    let card = lens.components.iter().find(|card| Some(&card.id) == piece.card.as_ref());
                    let is_named = card.is_some_and(|card| {
                        card.symbols
                            .iter()
                            .chain([&card.name])
                            .any(|it| piece.text.contains(it.rsplit('.').next().unwrap_or(it)))
                    });
                    let why = if card.is_some() {
                        "its text does not name that card"
                    } else {
                        "it is not one of that step's cards"
                    };
                    self.0.extend(
                        piece
                            .card
                            .take_if(|_| !is_named)
                            .map(|card| format!("A link to {} in {id} was dropped: {why}.", name(&card))),
                    );
                }
            }
            None => {}
        }
        let fault = words.why.as_ref().and_then(|why| match () {
            () if why.quote.chars().count() > WHY => Some(format!("it is over {WHY} characters")),
            () if why.quote.trim().is_empty()
                || !lens.quotes.iter().flatten().any(|quote| quote.contains(&why.quote)) =>
            {
                Some("it is not a verbatim part of a checkpoint message in the range".to_owned())
            }
            () => None,
        });
        if let Some(fault) = fault {
            words.why = None;
            self.0.push(format!("The why of {id} was dropped: {fault}."));
        }
        if let Some(fault) = words.excerpt.as_ref().and_then(|excerpt| excerpt_fault(excerpt, step)) {
            words.excerpt = None;
            self.0.push(format!("The excerpt of {id} was dropped: {fault}."));
        }
    }
}

fn excerpt_fault(Excerpt { path, name, side, lines }: &Excerpt, step: &Step) -> Option<String> {
    let span = step.symbols.iter().flatten().find_map(|it| match side {
        Side::Head => it.head.filter(|_| it.name == *name && it.path == *path),
        Side::Base => it.base.filter(|_| {
            [Some(&it.name), it.base_name.as_ref()].contains(&Some(name))
                && it.base_path.as_ref() == Some(path)
        }),
    });
    match span {
        None => Some("the step has no such symbol at that path on that side".to_owned()),
        _ if lines.end < lines.start || lines.end - lines.start >= EXCERPT_LINES => {
            Some(format!("it is not 1 to {EXCERPT_LINES} lines long"))
        }
        Some(span) if lines.start < span.start || lines.end > span.end => {
            Some(format!("the symbol spans lines {}-{}", span.start, span.end))
        }
        _ if step.whole.is_none()
            && !changed_lines(&step.diff, path, *side)
                .any(|line| (lines.start..=lines.end).contains(&line)) =>
        {
            Some("none of its lines changed on that side".to_owned())
        }
        _ => None,
    }
}

pub fn changed_lines(diff: &str, path: &str, side: Side) -> impl Iterator<Item = u32> {
    let sign = if side == Side::Head { '+' } else { '-' };
    let own = diff
        .lines()
        .skip_while(move |line| !shadowlens_api::lens::heads_file(line, side, path))
        .skip(1)
        .take_while(|line| !line.starts_with("diff --git"));
    let mut number = 0u32;
    own.filter_map(move |line| {
        if line.starts_with("@@") {
            number = line.split([sign]).nth(1)?.split([',', ' ']).next()?.parse().ok()?;
            return None;
        }
        let own = number;
        number = number.saturating_add(line.starts_with([' ', sign]).into());
        line.starts_with(sign).then_some(own)
    })
}
