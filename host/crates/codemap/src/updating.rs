//! How the next map is made from the last: which files are read, and which are linked again.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use rayon::prelude::*;
use shadowlens_api::text::decode;

use crate::error::Error;
use crate::facts::Facts;
use crate::interface::Unseen;
use crate::lang;
use crate::layout::Layout;
use crate::link::{self, Links, Project, extensions_of};
use crate::lookups::union;
use crate::map::{CodeMap, ContentId, Edit, Sources, workers};
use crate::reshaping::Reshaping;
use crate::tree::{FileId, Tree};

/// Among more edited files, some interface that most files rest on has changed anyway.
const MAX_COMPARED_INTERFACES: usize = 32;

/// An edited path, with what it holds unless it is gone.
type Read<'a> = (&'a str, Option<(ContentId, Arc<Facts>)>);

impl CodeMap {
    /// The map after these edits. Only edited files are read, and only those that they can affect are linked.
    pub fn update(&self, edits: &[Edit], sources: &dyn Sources) -> Result<Self, Error> {
        workers()?.install(|| {
            let tree = &self.layout.tree;
            let mut configs = Cow::Borrowed(&tree.configs);
            for edit in edits.iter().filter(|edit| lang::is_config(&edit.path)) {
                configs.to_mut().remove(edit.path.as_str());
                if let Some(content) = edit.content {
                    configs
                        .to_mut()
                        .insert(edit.path.as_str().into(), decode(&sources.read(content)?).into());
                }
            }
            let keeps_configs = matches!(configs, Cow::Borrowed(_)) || *configs == tree.configs;
            let claimable = self.claimable_after(edits);
            let manifests = LazyLock::new(|| Tree::new(Vec::new(), configs.clone().into_owned()));
            let reconsidered = claimable.iter().take_while(|_| !keeps_configs);
            let edited = edits
                .iter()
                .filter(|edit| lang::of(&edit.path).is_some() || lang::may_be_claimed(&edit.path));
            let wanted: BTreeMap<_, _> = reconsidered
                .map(|(path, content)| (path.as_str(), Some(*content)))
                .chain(edited.map(|edit| (edit.path.as_str(), edit.content)))
                .collect();
            let read = Vec::from_iter(wanted).into_par_iter().with_max_len(8).map(|(path, content)| {
                let facts = |id| {
                    Ok(lang::read(path, &sources.read(id)?, &|| &manifests)
                        .map(|facts| (id, Arc::new(facts))))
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
                Some(changed) if keeps_configs => self.with_same_layout(changed),
                _ => self.with_new_layout(read, configs.clone().into_owned(), keeps_configs),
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

    /// `changed` is sorted.
    fn with_same_layout(&self, changed: Vec<(FileId, ContentId, Arc<Facts>)>) -> Self {
        let (mut contents, mut facts) = (self.contents.clone(), self.facts.clone());
        let edited = Vec::from_iter(changed.iter().map(|(file, ..)| *file));
        for (file, content, new) in changed {
            contents[file as usize] = content;
            facts.set(file, new);
        }
        let mut map = Self::new(self.layout.clone(), contents, facts, self.links.clone());
        let [before, now] =
            [self, &map].map(|map| edited.iter().flat_map(|file| extensions_of(*file, map.facts(*file))));
        map.extensions = self.extensions().patched(before, now).into();

        let mut stale = Vec::new();
        for &file in &edited {
            let between = || Unseen::between(self.facts(file), &map.facts, file, self.layout.language(file));
            match (edited.len() <= MAX_COMPARED_INTERFACES).then(between).flatten() {
                Some(edit) => edit.renumber(file, &self.links, &mut map.links),
                None => stale.extend([self, &map].into_iter().flat_map(|map| keys_of(file, map.facts(file)))),
            }
        }
        let relinked = union(self.links.resting_on(&union(stale)).into_iter().chain(edited));
        let relinked = relinked.into_par_iter().with_max_len(16).map(|file| (file, map.link(file)));
        for (file, links) in relinked.collect::<Vec<_>>() {
            // Most come out the same, and the graph then needs no patch for them.
            let known = &map.links[file as usize];
            let links = if links == **known { known.clone() } else { Arc::new(links) };
            map.links.set(file, links);
        }
        map.graph = self
            .graph
            .get()
            .and_then(|graph| graph.patched(self, &map))
            .map(OnceLock::from)
            .unwrap_or_default();
        map
    }

    fn with_new_layout(
        &self,
        read: Vec<Read<'_>>,
        configs: BTreeMap<Arc<str>, Arc<str>>,
        keeps_configs: bool,
    ) -> Self {
        let tree = &self.layout.tree;
        let (mut stale, mut keeps_links) = (Vec::new(), !tree.paths.is_empty() && keeps_configs);
        let mut known = tree.paths.iter().zip(self.contents.iter().zip(self.facts.iter())).peekable();
        let kept = |(path, (content, facts)): (&Arc<str>, (&ContentId, &Arc<Facts>))| {
            (path.clone(), (*content, facts.clone()))
        };
        let mut files = Vec::with_capacity(tree.paths.len() + read.len());
        for (path, file) in read {
            files.extend(std::iter::from_fn(|| known.next_if(|(other, _)| ***other < *path)).map(kept));
            if let Some(old) = tree.file(path) {
                known.next();
                stale.extend(keys_of(old, self.facts(old)));
                keeps_links &= file.as_ref().is_none_or(|(_, new)| has_same_place(self.facts(old), new));
            }
            stale.extend(file.iter().filter(|_| keeps_links).flat_map(|(_, new)| extension_keys(new)));
            files.extend(file.map(|file| (path.into(), file)));
        }
        let (paths, (contents, facts)): (Vec<_>, (Vec<_>, Vec<_>)) =
            files.into_iter().chain(known.map(kept)).unzip();
        let facts = facts.into();
        let layout = Arc::new(Layout::new(Tree::new(paths, configs), &facts));
        let mut map = Self::new(layout, contents, facts, Default::default());
        // Before the threads that link, which would all wait for it.
        let prepare = || keeps_links.then(|| Reshaping::new(self, &map.layout).carried_over(stale));
        let mut links = rayon::join(prepare, || map.extensions()).0.unwrap_or_default();
        links.resize(map.facts.len(), None);
        let links = links.into_par_iter().with_max_len(16).enumerate();
        let links = links.map(|(file, kept)| kept.unwrap_or_else(|| Arc::new(map.link(file as FileId))));
        map.links = links.collect::<Vec<_>>().into();
        map
    }

    fn link(&self, file: FileId) -> Links {
        link::link(&Project::of(self, file), file)
    }
}

/// What the links of others have consulted, if they rest on this file.
pub fn keys_of(file: FileId, facts: &Facts) -> impl Iterator<Item = u32> {
    extension_keys(facts).chain([file])
}

fn extension_keys(facts: &Facts) -> impl Iterator<Item = u32> {
    facts.extensions.iter().map(|extension| link::extension_key(facts.name(extension.name)))
}

/// Whether a layout that was made for one version of a file fits the other.
fn has_same_place(old: &Facts, new: &Facts) -> bool {
    old.claimed_by == new.claimed_by && old.declared_modules().eq(new.declared_modules())
}
