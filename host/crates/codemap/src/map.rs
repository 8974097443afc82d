//! The map of one tree of files, and how the next is made from it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shadowlens_api::text::decode;

use crate::error::Error;
use crate::facts::Facts;
use crate::graph::Graph;
use crate::lang;
use crate::layout::Layout;
use crate::link::{self, Links, Project};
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

/// An edited path, with what it holds unless it is gone.
type Read<'a> = (&'a str, Option<(ContentId, Arc<Facts>)>);

/// Immutable. An update shares whatever it leaves unchanged.
pub struct CodeMap {
    pub(crate) layout: Arc<Layout>,
    pub(crate) contents: Vec<ContentId>,
    pub(crate) facts: Vec<Arc<Facts>>,
    pub(crate) links: Vec<Arc<Links>>,
    /// Files that may be sources by their content, whether or not they are. A manifest can change that.
    claimable: Arc<BTreeMap<String, ContentId>>,
    graph: OnceLock<Graph>,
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
        Self::new(Arc::new(Layout::new(Tree::default(), &[])), Vec::new(), Vec::new(), Vec::new())
    }
}

impl CodeMap {
    fn new(
        layout: Arc<Layout>,
        contents: Vec<ContentId>,
        facts: Vec<Arc<Facts>>,
        links: Vec<Arc<Links>>,
    ) -> Self {
        Self { layout, contents, facts, links, claimable: Arc::default(), graph: OnceLock::new() }
    }

    pub(crate) fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::new(self))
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

    /// The map after these edits. Only edited files are read, and only those that they can affect are linked.
    pub fn update(&self, edits: &[Edit], sources: &dyn Sources) -> Result<Self, Error> {
        workers()?.install(|| {
            let tree = &self.layout.tree;
            let mut configs = tree.configs.clone();
            for edit in edits.iter().filter(|edit| lang::is_config(&edit.path)) {
                configs.remove(edit.path.as_str());
                if let Some(content) = edit.content {
                    configs.insert(edit.path.as_str().into(), decode(&sources.read(content)?).into());
                }
            }
            let (claimable, manifests) =
                (self.claimable_after(edits), Tree::new(Vec::new(), configs.clone()));
            let reconsidered = claimable.iter().filter(|_| configs != tree.configs);
            let edited = edits
                .iter()
                .filter(|edit| lang::of(&edit.path).is_some() || lang::may_be_claimed(&edit.path));
            let wanted: BTreeMap<_, _> = reconsidered
                .map(|(path, content)| (path.as_str(), Some(*content)))
                .chain(edited.map(|edit| (edit.path.as_str(), edit.content)))
                .collect();
            let read = Vec::from_iter(wanted).into_par_iter().with_max_len(8).map(|(path, content)| {
                let facts = |id| {
                    Ok(lang::read(path, &sources.read(id)?, &manifests).map(|facts| (id, Arc::new(facts))))
                };
                Ok((path, content.map_or(Ok::<_, Error>(None), facts)?))
            });
            let mut read: Vec<_> = read.collect::<Result<_, Error>>()?;
            read.retain(|(path, file)| file.is_some() || tree.file(path).is_some());

            let in_place = |(path, file): &Read<'_>| {
                let (id, (content, facts)) = (tree.file(path)?, file.clone()?);
                let known = self.facts(id);
                let fits = known.claimed_by == facts.claimed_by
                    && known.declared_modules().eq(facts.declared_modules());
                fits.then_some((id, content, facts))
            };
            let map = match read.iter().map(in_place).collect::<Option<Vec<_>>>() {
                Some(changed) if configs == tree.configs => self.with_same_layout(changed),
                _ => self.with_new_layout(read, configs),
            };
            Ok(Self { claimable, ..map })
        })
    }

    fn claimable_after(&self, edits: &[Edit]) -> Arc<BTreeMap<String, ContentId>> {
        let mut claimable = self.claimable.clone();
        for Edit { path, content } in edits.iter().filter(|edit| lang::may_be_claimed(&edit.path)) {
            match content {
                Some(content) => Arc::make_mut(&mut claimable).insert(path.clone(), *content),
                None => Arc::make_mut(&mut claimable).remove(path),
            };
        }
        claimable
    }

    fn with_same_layout(&self, changed: Vec<(FileId, ContentId, Arc<Facts>)>) -> Self {
        let (mut contents, mut facts, mut stale) = (self.contents.clone(), self.facts.clone(), Vec::new());
        for (file, content, new) in changed {
            let both = [&facts[file as usize], &new].into_iter();
            stale.extend(both.flat_map(|facts| {
                facts.extensions.iter().map(|it| link::extension_key(facts.name(it.name)))
            }));
            stale.push(file);
            (contents[file as usize], facts[file as usize]) = (content, new);
        }
        let still_holds = |file: usize| {
            let links = &self.links[file];
            stale.iter().all(|key| links.consulted.binary_search(key).is_err()).then(|| links.clone())
        };
        let links = link_all(&self.layout, &facts, still_holds);
        Self::new(self.layout.clone(), contents, facts, links)
    }

    fn with_new_layout(&self, read: Vec<Read<'_>>, configs: BTreeMap<Arc<str>, Arc<str>>) -> Self {
        let known = self.contents.iter().copied().zip(self.facts.iter().cloned());
        let mut files: BTreeMap<Arc<str>, _> = self.layout.tree.paths.iter().cloned().zip(known).collect();
        for (path, file) in read {
            match file {
                Some(file) => files.insert(path.into(), file),
                None => files.remove(path),
            };
        }
        let (paths, (contents, facts)): (Vec<_>, (Vec<_>, Vec<_>)) = files.into_iter().unzip();
        let layout = Layout::new(Tree::new(paths, configs), &facts);
        let links = link_all(&layout, &facts, |_| None);
        Self::new(Arc::new(layout), contents, facts, links)
    }

    /// For a cache. Only the same build can decode it.
    pub fn encode(&self) -> Option<Vec<u8>> {
        let files: Vec<_> = self
            .facts
            .iter()
            .zip(&self.links)
            .map(|file| postcard::to_stdvec(&file).ok())
            .collect::<Option<_>>()?;
        let Tree { paths, configs, .. } = &self.layout.tree;
        let files = files.iter().map(Vec::as_slice).collect();
        postcard::to_stdvec(&Saved {
            paths: paths.clone(),
            configs: configs.clone(),
            contents: self.contents.clone(),
            claimable: self.claimable.clone(),
            files,
        })
        .ok()
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let Saved { paths, configs, contents, claimable, files } = postcard::from_bytes(bytes).ok()?;
        let files: Option<Vec<(Arc<Facts>, Arc<Links>)>> =
            files.par_iter().map(|file| postcard::from_bytes(file).ok()).collect();
        let (facts, links): (Vec<_>, Vec<_>) = files?.into_iter().unzip();
        let layout = Arc::new(Layout::new(Tree::new(paths, configs), &facts));
        Some(Self { claimable, ..Self::new(layout, contents, facts, links) })
    }
}

fn link_all(
    layout: &Layout,
    facts: &[Arc<Facts>],
    known: impl Fn(usize) -> Option<Arc<Links>> + Sync,
) -> Vec<Arc<Links>> {
    let extensions = &link::index_extensions(facts);
    let link = |file: usize| {
        link::link(
            &Project { layout, facts, extensions, language: layout.language(file as FileId) },
            file as FileId,
        )
    };
    (0..facts.len())
        .into_par_iter()
        .with_max_len(16)
        .map(|file| known(file).unwrap_or_else(|| Arc::new(link(file))))
        .collect()
}

/// Parsers recurse as deep as the code is nested. These threads end with the job, and give back
/// whatever stack it took.
pub(crate) fn workers() -> Result<rayon::ThreadPool, Error> {
    Ok(rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?)
}
