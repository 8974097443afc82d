//! The symbols that a span left without a use.

use shadowlens_api::Listed;
use shadowlens_api::map::Symbol;
use shadowlens_codemap::{ContentId, Sources};

use crate::code::{LastTexts, Span};
use crate::failure::Result;

pub fn left_unused(span: &Span<'_>) -> Result<Listed<Symbol>> {
    let comparison = span.compare()?;
    let Some(abandoned) = comparison.abandoned() else { return Ok(Listed::default()) };
    let texts = span.project.feature::<LastTexts>().of_tree(span.head.tree, &span.project.reader()?)?;
    let read = |_: &str, content: Option<ContentId>| {
        content.map_or(Ok(Vec::new()), |content| span.blobs.read(content))
    };
    Ok(abandoned.unmentioned(&span.blobs, &texts, &read)?)
}
