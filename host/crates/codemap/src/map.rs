//! The map of one tree of files.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::error::Error;
use crate::facts::Facts;
use crate::graph::Graph;
use crate::layout::Layout;
use crate::link::{Extensions, extensions_of};
use crate::lookups::{AllFacts, AllLinks};
use crate::per_file::PerFile;
use crate::tree::{FileId, Tree};

/// Names a file's content, as a git blob id does.
pub type ContentId = [u8; 20];

pub trait Sources: Sync {
    fn read(&self, id: ContentId) -> Result<Vec<u8>, Error>;
}

#[derive(PartialEq)]
pub struct Edit {
    pub path: String,
    /// `None` if the file is gone.
    pub content: Option<ContentId>,
}

/// Immutable. An update shares whatever it leaves unchanged.
pub struct CodeMap {
    pub(crate) layout: Arc<Layout>,
    pub(crate) contents: PerFile<ContentId>,
    pub(crate) facts: AllFacts,
    pub(crate) links: AllLinks,
    /// Files that may be sources by their content, whether or not they are. A manifest can change that.
    pub(crate) claimable: Arc<BTreeMap<String, ContentId>>,
    pub(crate) extensions: OnceLock<Extensions>,
    pub(crate) graph: OnceLock<Graph>,
    /// For each file, whether rules hold for it.
    pub(crate) ruled: OnceLock<PerFile<bool>>,
}

impl Default for CodeMap {
    fn default() -> Self {
        let layout = Layout::new(Tree::default(), &PerFile::default());
        Self::new(Arc::new(layout), PerFile::default(), PerFile::default(), PerFile::default())
    }
}

impl CodeMap {
    pub(crate) fn new(
        layout: Arc<Layout>,
        contents: PerFile<ContentId>,
        facts: AllFacts,
        links: AllLinks,
    ) -> Self {
        Self {
            layout,
            contents,
            facts,
            links,
            claimable: Arc::default(),
            extensions: OnceLock::new(),
            graph: OnceLock::new(),
            ruled: OnceLock::new(),
        }
    }

    pub(crate) fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::new(self))
    }

    pub(crate) fn extensions(&self) -> &Extensions {
        let all = self.facts.entries().flat_map(|(file, facts)| extensions_of(file, facts));
        self.extensions.get_or_init(|| Extensions::new(all))
    }

    pub(crate) fn path(&self, file: FileId) -> &str {
        self.layout.tree.path(file)
    }

    pub(crate) fn facts(&self, file: FileId) -> &Facts {
        &self.facts[file]
    }

    /// The files that are no tests.
    pub(crate) fn files(&self) -> impl Iterator<Item = FileId> + Clone {
        self.layout.is_test.entries().filter(|(_, is_test)| !**is_test).map(|(file, _)| file)
    }

    /// `None` if the map has no source at this path.
    pub fn content_at(&self, path: &str) -> Option<ContentId> {
        let source = self.layout.tree.file(path).map(|file| &self.contents[file]);
        source.or_else(|| self.claimable.get(path)).copied()
    }

    /// The edits that lead to exactly these files.
    pub fn edits_towards(&self, files: &BTreeMap<String, ContentId>) -> Vec<Edit> {
        let tree = &self.layout.tree;
        let known = tree.paths.iter().chain(tree.configs.keys()).map(|path| &**path);
        let gone =
            known.chain(self.claimable.keys().map(String::as_str)).filter(|path| !files.contains_key(*path));
        let new = files.iter().filter(|(path, content)| self.content_at(path) != Some(**content));
        let new = new.map(|(path, content)| Edit { path: path.clone(), content: Some(*content) });
        gone.map(|path| Edit { path: path.to_string(), content: None }).chain(new).collect()
    }
}
