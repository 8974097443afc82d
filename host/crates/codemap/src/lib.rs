//! What a project's code defines, and what depends on what.
//!
//! Each file is read alone into [`facts`], which hold no knowledge of other files. Linking then
//! follows every name through scopes, imports and types; nothing is bound by its spelling alone.
//!
//! Invariant: a map that was updated edit by edit equals one built from nothing. Tested by
//! `an_updated_map_equals_one_built_from_nothing`.
//!
//! It knows neither git nor HTTP: files come through [`Sources`].

mod areas;
mod builder;
mod compare;
mod contracts;
mod cycles;
mod encoding;
mod error;
mod extract;
mod facts;
mod graph;
mod growth;
mod interface;
mod lang;
mod layout;
mod link;
mod lookups;
mod map;
mod mentions;
mod names;
mod numbering;
mod per_file;
mod processes;
mod query;
mod reach;
mod reshaping;
mod resolve;
#[cfg(test)]
mod tests;
mod tree;
mod updating;
mod users;
mod workers;

pub use compare::{AreaChange, CardKey, Comparison, Outline, Story, StoryFile, Surroundings};
pub use error::Error;
pub use facts::Kind as SymbolKind;
pub use lang::{
    Ecosystem, ecosystem_of, generated_mark, is_generated, is_mapped, is_plainly_test, is_read,
    is_surely_test, is_test_folder, language_name, read_source,
};
pub use map::{CodeMap, ContentId, Edit, Sources};
pub use mentions::{ReadText, Texts};
pub use query::{Atlas, Called, Defined, Disk, Imported, Page, Query, Usage, near};
pub use reach::OtherTests;
pub use tree::{file_name, is_under, parent};
pub use workers::end_idle_workers;
