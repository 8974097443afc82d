//! What a change leaves behind, as part of an answer.

use schemars::JsonSchema;
use serde::Serialize;
use shadowlens_api::Listed;
use shadowlens_api::lens::{Break, Change};

use crate::host::Host;
use crate::size::keep;
use crate::text::map::symbol;
use crate::text::{self, count, listed, name, say};

const DEPENDENTS: usize = 10;

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Breaks {
    /// Absent if that was not looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    breaks: Option<Vec<Break>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_breaks: Option<u64>,
}

impl Breaks {
    pub fn new(Listed { items, total }: Listed<Break>, host: &dyn Host) -> Self {
        let mut breaks = Self {
            more_breaks: Some(total - items.len() as u64).filter(|more| *more > 0),
            breaks: Some(items),
        };
        if host.size_capped() {
            breaks.keep(DEPENDENTS);
        }
        breaks
    }

    pub fn keep(&mut self, items: usize) {
        let Some(breaks) = &mut self.breaks else { return };
        breaks.iter_mut().for_each(|it| keep(items.max(1), [&mut it.dependents, &mut it.tests]));
        let left_out = breaks.split_off(breaks.len().min(5 + items)).len() as u64;
        self.more_breaks = Some(self.more_breaks.unwrap_or(0) + left_out).filter(|more| *more > 0);
    }

    pub fn text(&self, text: &mut String) {
        for found in self.breaks.iter().flatten() {
            let now = found.now.as_ref().map(symbol).unwrap_or_default();
            let what = match found.change {
                Change::Renamed => format!("was renamed to {now}"),
                Change::Moved => format!("moved to {now}"),
                Change::Unexported => "is no longer exported".to_owned(),
                Change::Signature => "has a new signature".to_owned(),
                _ => "was removed".to_owned(),
            };
            say!(text, "{} {what}.", symbol(&found.symbol));
            text::section(
                text,
                &format!("Dependents not updated, in {}", count(found.files, "file")),
                &found.dependents,
                text::context::dependent,
            );
            if found.tests.total > 0 {
                say!(text, "Tests not updated: {}", listed(&found.tests, |file| name(file)));
            }
        }
        self.more_breaks
            .iter()
            .for_each(|more| say!(text, "{more} more symbols have dependents that were not updated."));
    }
}
