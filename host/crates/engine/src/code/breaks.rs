//! What a span left broken.

use shadowlens_api::breaks::BreakFacts;
use shadowlens_codemap::{ContentId, Error};
use shadowlens_history::Reader;

use super::sources::content_of;
use super::span::Span;
use super::surroundings::OutsideTheMap;
use crate::failure::Result;

/// How far back a version that parses is looked for.
const MAX_SNAPSHOTS: usize = 200;

pub fn break_facts(span: &Span<'_>) -> Result<BreakFacts> {
    let (comparison, blobs, base) = (span.compare()?, &span.blobs, &span.base);
    let versions = |reader: &Reader, path: &str| {
        let mut versions: Vec<ContentId> = Vec::new();
        for snapshot in base.iter().flat_map(|base| reader.ancestry(base.clone())).take(MAX_SNAPSHOTS) {
            // A shallow clone ends before its history does.
            let Ok(snapshot) = snapshot else { break };
            let Some(version) = reader.find(snapshot.tree, path)?.and_then(content_of) else { break };
            versions.push(version);
        }
        versions.dedup();
        shadowlens_history::Result::Ok(versions)
    };
    let earlier = |path: &str| {
        blobs.with(|reader| versions(reader, path)).map_err(|error| Error::Unreadable(error.to_string()))
    };
    let mended = comparison.past_syntax_errors(blobs, &earlier)?;
    let surroundings = OutsideTheMap::new(span);
    let comparison = mended.as_ref().unwrap_or(&comparison);
    let mut facts = comparison.break_facts(blobs, &surroundings)?;
    super::mentions::add_to_breaks(span, comparison, &mut facts)?;
    Ok(facts)
}
