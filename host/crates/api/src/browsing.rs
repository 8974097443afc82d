//! What a person browses on the page: a file's text, the graph of files, symbols by name, and viewed marks.

use serde::{Deserialize, Serialize};

use crate::Listed;
use crate::lens::Range;
use crate::map::Symbol;
use crate::route::{MAP_PATIENCE, Nothing, Spec, routes};
use crate::timeline::Stamp;

routes! {
    GetFileText(FileQuery) -> FileText = Spec::post("/admin/file");
    GetFileGraph(Nothing) -> FileGraph = Spec::post("/admin/map/files").patience(MAP_PATIENCE);
    /// By any part of the name, the best match first.
    FindSymbols(NameQuery) -> Listed<Symbol> = Spec::post("/admin/map/symbols").patience(MAP_PATIENCE);
    GetViewed(Range) -> Viewed = Spec::post("/admin/viewed");
    MarkViewed(Marking) -> Nothing = Spec::post("/admin/viewed/mark").writes();
    /// It stores the range's base, which is a snapshot that was never on disk as a whole.
    GetUnseen(Nothing) -> Unseen = Spec::post("/admin/viewed/since").writes();
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FileQuery {
    pub path: String,
    /// A snapshot's hash. The default is the files as they are.
    #[serde(default)]
    pub at: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileText {
    pub at: Stamp,
    /// The file is the same today.
    pub is_current: bool,
    /// None for a binary file.
    pub text: Option<String>,
}

/// Tests aside.
#[derive(Debug, Serialize, Deserialize)]
pub struct FileGraph {
    pub files: Vec<MappedFile>,
    /// The positions of the importing and the imported file.
    pub imports: Vec<[u32; 2]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MappedFile {
    pub path: String,
    pub symbols: u64,
    /// Its label.
    pub area: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NameQuery {
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Viewed {
    /// The range's files whose version at its head is marked.
    pub paths: Vec<String>,
    /// What the range's Lens starts from: its base, with what the project's own git brought since.
    pub lens_base: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Marking {
    pub range: Range,
    pub paths: Vec<String>,
    pub viewed: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Unseen {
    /// From each file as it was last viewed to the files as they are. None before the first mark.
    pub range: Option<Range>,
}
