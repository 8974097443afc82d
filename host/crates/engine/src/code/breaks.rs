//! What a span left broken.

use shadowlens_api::Listed;
use shadowlens_api::breaks::{BreakFacts, BrokenSymbol};

use super::span::Span;
use crate::failure::Result;

pub fn break_facts(span: &Span<'_>) -> Result<BreakFacts> {
    let Listed { items, total } = span.compare()?.breaks(&span.blobs)?;
    let items = items.into_iter().map(|summary| BrokenSymbol { summary, uses: Listed::default() }).collect();
    Ok(BreakFacts { breaks: Listed { items, total }, faults: Listed::default() })
}
