//! The map of one tree of files.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::facts::Facts;
use crate::graph::Graph;
use crate::layout::Layout;
use crate::link::{Extensions, Links, extensions_of};
use crate::per_file::PerFile;
use crate::tree::{FileId, Tree};

/// Address space only: pages are used as far as the deepest file needs them.
const STACK_BYTES: usize = 1 << 30;

/// Names a file's content, as a git blob id does.
pub type ContentId = [u8; 20];

pub trait Sources: Sync {
    fn read(&self, id: ContentId) -> Result<Vec<u8>, Error>;
}

pub struct Edit {
    pub path: String,
    /// `None` if the file is gone.
    pub content: Option<ContentId>,
}

/// Immutable. An update shares whatever it leaves unchanged.
pub struct CodeMap {
    pub(crate) layout: Arc<Layout>,
    pub(crate) contents: Vec<ContentId>,
    pub(crate) facts: PerFile<Facts>,
    pub(crate) links: PerFile<Links>,
    /// Files that may be sources by their content, whether or not they are. A manifest can change that.
    pub(crate) claimable: Arc<BTreeMap<String, ContentId>>,
    pub(crate) extensions: OnceLock<Extensions>,
    pub(crate) graph: OnceLock<Graph>,
    /// For each file, whether rules hold for it.
    pub(crate) ruled: OnceLock<Vec<bool>>,
}

/// Each file is encoded apart, so that all can be decoded at once.
#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    paths: Vec<Arc<str>>,
    configs: BTreeMap<Arc<str>, Arc<str>>,
    contents: Vec<ContentId>,
    claimable: Arc<BTreeMap<String, ContentId>>,
    #[serde(borrow)]
    files: Vec<&'a [u8]>,
}

impl Default for CodeMap {
    fn default() -> Self {
        let layout = Layout::new(Tree::default(), &PerFile::default());
        Self::new(Arc::new(layout), Vec::new(), PerFile::default(), PerFile::default())
    }
}

impl CodeMap {
    pub(crate) fn new(
        layout: Arc<Layout>,
        contents: Vec<ContentId>,
        facts: PerFile<Facts>,
        links: PerFile<Links>,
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
        let all = (0..).zip(self.facts.iter()).flat_map(|(file, facts)| extensions_of(file, facts));
        self.extensions.get_or_init(|| Extensions::new(all))
    }

    pub(crate) fn path(&self, file: FileId) -> &str {
        self.layout.tree.path(file)
    }

    pub(crate) fn facts(&self, file: FileId) -> &Facts {
        &self.facts[file as usize]
    }

    /// The files that are no tests.
    pub(crate) fn files(&self) -> impl Iterator<Item = FileId> + Clone {
        (0..self.facts.len() as FileId).filter(|file| !self.layout.is_test[*file as usize])
    }

    /// The edits that lead to exactly these files.
    pub fn edits_towards(&self, files: &BTreeMap<String, ContentId>) -> Vec<Edit> {
        let tree = &self.layout.tree;
        let known = tree.paths.iter().chain(tree.configs.keys()).map(|path| &**path);
        let gone =
            known.chain(self.claimable.keys().map(String::as_str)).filter(|path| !files.contains_key(*path));
        let new = files.iter().filter(|(path, content)| {
            let known = tree.file(path).map(|file| &self.contents[file as usize]);
            known.or_else(|| self.claimable.get(*path)) != Some(*content)
        });
        let new = new.map(|(path, content)| Edit { path: path.clone(), content: Some(*content) });
        gone.map(|path| Edit { path: path.to_string(), content: None }).chain(new).collect()
    }

    /// For a cache. Only the same build can decode it.
    pub fn encode_after(&self, header: Vec<u8>) -> Option<Vec<u8>> {
        let files: Vec<_> = self
            .facts
            .iter()
            .zip(self.links.iter())
            .map(|file| postcard::to_stdvec(&file).ok())
            .collect::<Option<_>>()?;
        let Tree { paths, configs, .. } = &self.layout.tree;
        let files = files.iter().map(Vec::as_slice).collect();
        let saved = Saved {
            paths: paths.clone(),
            configs: configs.clone(),
            contents: self.contents.clone(),
            claimable: self.claimable.clone(),
            files,
        };
        postcard::to_io(&saved, header).ok()
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let Saved { paths, configs, contents, claimable, files } = postcard::from_bytes(bytes).ok()?;
        let files: Option<Vec<(Arc<Facts>, Arc<Links>)>> =
            files.par_iter().map(|file| postcard::from_bytes(file).ok()).collect();
        let (facts, links): (Vec<_>, Vec<_>) = files?.into_iter().unzip();
        let (facts, links) = (facts.into(), links.into());
        let layout = Arc::new(Layout::new(Tree::new(paths, configs), &facts));
        let map = Self { claimable, ..Self::new(layout, contents, facts, links) };
        // Whatever is asked next needs it, or patches it.
        map.graph();
        Some(map)
    }
}

/// Parsers recurse as deep as the code is nested. These threads end with the job, and give back
/// whatever stack it took.
pub(crate) fn workers() -> Result<rayon::ThreadPool, Error> {
    Ok(rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?)
}
