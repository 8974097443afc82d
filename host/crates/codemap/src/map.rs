//! The map of one tree of files, and how the next is made from it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shadowlens_api::text::decode;

use crate::error::Error;
use crate::facts::Facts;
use crate::graph::Graph;
use crate::interface::Unseen;
use crate::lang;
use crate::layout::Layout;
use crate::link::{self, Links, Project};
use crate::reshaping::Reshaping;
use crate::tree::{FileId, Tree};

/// Address space only: pages are used as far as the deepest file needs them.
const STACK_BYTES: usize = 1 << 30;
/// Among more edited files, some interface that most files rest on has changed anyway.
const MAX_COMPARED_INTERFACES: usize = 32;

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
        Self {
            layout,
            contents,
            facts,
            links,
            claimable: Arc::default(),
            graph: OnceLock::new(),
            ruled: OnceLock::new(),
        }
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
                has_same_place(self.facts(id), &facts).then_some((id, content, facts))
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
        let (mut contents, mut facts) = (self.contents.clone(), self.facts.clone());
        let mut edited = FxHashSet::default();
        for (file, content, new) in changed {
            (contents[file as usize], facts[file as usize]) = (content, new);
            edited.insert(file);
        }
        let (mut stale, mut unseen) = (Stale::default(), Vec::new());
        for &file in &edited {
            let between = || Unseen::between(self.facts(file), &facts, file, self.layout.language(file));
            match (edited.len() <= MAX_COMPARED_INTERFACES).then(between).flatten() {
                Some(edit) => unseen.push((file, edit)),
                None => {
                    stale.add_file(file, self.facts(file));
                    stale.add_extensions(&facts[file as usize]);
                }
            }
        }
        let still_holds = |file: usize| {
            let holds = !edited.contains(&(file as FileId)) && stale.spares(&self.links[file]);
            let mut links = holds.then(|| self.links[file].clone())?;
            unseen.iter().for_each(|(file, edit)| edit.renumber(*file, &mut links));
            Some(links)
        };
        let mut links = link_all(&self.layout, &facts, still_holds);
        // Most that were linked again come out the same, and the graph then needs no patch for them.
        for (new, old) in links.iter_mut().zip(&self.links) {
            if !Arc::ptr_eq(new, old) && new == old {
                *new = old.clone();
            }
        }
        let map = Self::new(self.layout.clone(), contents, facts, links);
        let graph = self.graph.get().and_then(|graph| graph.patched(self, &map));
        Self { graph: graph.map(OnceLock::from).unwrap_or_default(), ..map }
    }

    fn with_new_layout(&self, read: Vec<Read<'_>>, configs: BTreeMap<Arc<str>, Arc<str>>) -> Self {
        let known = self.contents.iter().copied().zip(self.facts.iter().cloned());
        let mut files: BTreeMap<Arc<str>, _> = self.layout.tree.paths.iter().cloned().zip(known).collect();
        let (mut stale, mut keeps_links) =
            (Stale::default(), !files.is_empty() && configs == self.layout.tree.configs);
        for (path, file) in read {
            if let Some(old) = self.layout.tree.file(path) {
                stale.add_file(old, self.facts(old));
                keeps_links &= file.as_ref().is_none_or(|(_, new)| has_same_place(self.facts(old), new));
            }
            file.iter().for_each(|(_, new)| stale.add_extensions(new));
            match file {
                Some(file) => files.insert(path.into(), file),
                None => files.remove(path),
            };
        }
        let (paths, (contents, facts)): (Vec<_>, (Vec<_>, Vec<_>)) = files.into_iter().unzip();
        let layout = Layout::new(Tree::new(paths, configs), &facts);
        let reshaping = keeps_links.then(|| Reshaping::new(&self.layout, &layout));
        for file in reshaping.iter().flat_map(|reshaping| reshaping.shaken(&self.facts)) {
            stale.add_file(file, self.facts(file));
        }
        let links = link_all(&layout, &facts, |file| {
            let (reshaping, old) =
                (reshaping.as_ref()?, self.layout.tree.file(layout.tree.path(file as FileId))?);
            let links = Some(&self.links[old as usize]).filter(|links| stale.spares(links))?;
            reshaping.carry_over(links).map(Arc::new)
        });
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

/// The files, and names of extended types, that links may no longer rest on.
#[derive(Default)]
struct Stale(FxHashSet<u32>);

impl Stale {
    fn add_file(&mut self, file: FileId, facts: &Facts) {
        self.0.insert(file);
        self.add_extensions(facts);
    }

    fn add_extensions(&mut self, facts: &Facts) {
        self.0
            .extend(facts.extensions.iter().map(|extension| link::extension_key(facts.name(extension.name))));
    }

    fn spares(&self, Links { consulted, .. }: &Links) -> bool {
        if self.0.len() * 4 < consulted.len() {
            self.0.iter().all(|key| consulted.binary_search(key).is_err())
        } else {
            consulted.iter().all(|key| !self.0.contains(key))
        }
    }
}

/// Whether a layout that was made for one version of a file fits the other.
fn has_same_place(old: &Facts, new: &Facts) -> bool {
    old.claimed_by == new.claimed_by && old.declared_modules().eq(new.declared_modules())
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
