//! How the next map is made from the last: which files are read, and which are linked again.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use rayon::prelude::*;
use shadowlens_api::text::decode;

use crate::error::Error;
use crate::facts::Facts;
use crate::growth::Growth;
use crate::lang;
use crate::layout::Layout;
use crate::link::{self, Links, Project, extensions_of};
use crate::lookups::union;
use crate::map::{CodeMap, ContentId, Edit, Sources};
use crate::numbering::{self, Paths, Shift};
use crate::per_file::PerFile;
use crate::reshaping::Reshaping;
use crate::tree::{Configs, FileId, Tree};
use crate::workers::workers;

/// Among more edited files, some interface that most files rest on has changed anyway.
const MAX_COMPARED_INTERFACES: usize = 32;

/// Each edited path, with what it holds unless it is gone.
type Read<'a> = BTreeMap<&'a str, Option<(ContentId, Arc<Facts>)>>;

impl CodeMap {
    /// The map after these edits. Only edited files are read, and only those that they can affect are linked.
    pub fn update(&self, edits: &[Edit], sources: &dyn Sources) -> Result<Self, Error> {
        workers()?.install(|| {
            let tree = &self.layout.tree;
            let mut configs = tree.configs.clone();
            for edit in edits.iter().filter(|edit| lang::is_config(&edit.path)) {
                let configs = Arc::make_mut(&mut configs);
                configs.remove(edit.path.as_str());
                if let Some(content) = edit.content {
                    configs.insert(edit.path.as_str().into(), decode(&sources.read(content)?).into());
                }
            }
            let keeps_configs = configs == tree.configs;
            let claimable = self.claimable_after(edits);
            let manifests = LazyLock::new(|| Tree::new(Paths::default(), configs.clone()));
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
            let read: Read<'_> = read.collect::<Result<_, Error>>()?;

            let keeps_languages = read.iter().all(|(path, file)| {
                tree.file(path)
                    .zip(file.as_ref())
                    .is_none_or(|(old, (_, new))| self.facts(old).claimed_by == new.claimed_by)
            });
            let map = if keeps_configs && keeps_languages && self.facts.len() > 0 {
                self.patched(&read)
            } else {
                self.linked_anew(read, configs.clone())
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

    fn patched(&self, read: &Read<'_>) -> Self {
        let tree = &self.layout.tree;
        let mut paths = tree.paths.clone();
        let deleted = read.iter().filter(|(_, file)| file.is_none()).filter_map(|(path, _)| tree.file(path));
        deleted.for_each(|file| paths.remove(file));
        let coming = read.iter().filter(|(path, file)| file.is_some() && tree.file(path).is_none());
        numbering::place(&mut paths, &Vec::from_iter(coming.map(|(path, _)| *path)));
        let shift = Shift::between(&tree.paths, &paths);
        let edited = union(read.keys().filter_map(|path| tree.file(path)).filter(|it| !shift.is_gone(*it)));

        let mut map =
            Self::new(self.layout.clone(), self.contents.clone(), self.facts.clone(), self.links.clone());
        for &file in &shift.gone {
            map.contents.remove(file);
            map.facts.remove(file);
            map.links.remove(file);
        }
        let (outgoing, incoming) = ([&edited[..], &shift.gone].concat(), [&edited[..], &shift.come].concat());
        for &file in &incoming {
            let unchanged =
                || tree.file(&paths[file]).map(|old| (self.contents[old], self.facts[old].clone()));
            let (content, facts) = read
                .get(&*paths[file])
                .cloned()
                .flatten()
                .or_else(unchanged)
                .expect("it was read, or it moved");
            map.contents.set(file, content);
            map.facts.set(file, facts);
        }
        let [before, now] = [(self, &outgoing), (&map, &incoming)]
            .map(|(map, files)| files.iter().flat_map(|file| extensions_of(*file, map.facts(*file))));
        map.extensions = self.extensions().patched(before, now).into();

        let mut unsettled = incoming;
        let mut restated = edited.clone();
        restated.retain(|file| self.facts(*file).declared_modules().ne(map.facts(*file).declared_modules()));
        if !shift.is_empty() || !restated.is_empty() {
            let reshaping = Reshaping::new(self, &shift, &restated, paths, &map.facts);
            unsettled.extend(reshaping.unsettled());
            map.layout = Arc::new(reshaping.layout);
            // What is noted of the facts rests on which files are tests.
            for file in self.layout.is_test.differing(&map.layout.is_test, bool::eq) {
                map.facts.get(file).cloned().into_iter().for_each(|facts| map.facts.set(file, facts));
            }
        }
        unsettled.extend(self.resting_on_edits(&mut map, &edited));
        unsettled.retain(|file| map.facts.has(*file));
        let relinked = union(unsettled).into_par_iter().with_max_len(16).map(|file| (file, map.link(file)));
        for (file, links) in relinked.collect::<Vec<_>>() {
            // Most come out the same, and the graph then needs no patch for them.
            // But the id of a file that is gone may now be another's.
            let known = map
                .links
                .get(file)
                .filter(|known| ***known == links && !known.names_any(&shift.gone))
                .cloned();
            map.links.set(file, known.unwrap_or_else(|| Arc::new(links)));
        }
        let graph = self.graph.get().and_then(|graph| graph.patched(self, &map));
        Self { graph: graph.map(OnceLock::from).unwrap_or_default(), ..map }
    }

    /// The files that can see these edits. The links of the others get the ids that the edited symbols have in `next`.
    fn resting_on_edits(&self, next: &mut Self, edited: &[FileId]) -> Vec<FileId> {
        let (mut stale, mut seeing) = (Vec::new(), Vec::new());
        for &file in edited {
            let facts = &next.facts[file];
            match (edited.len() <= MAX_COMPARED_INTERFACES).then(|| Growth::of(self, file, facts)).flatten() {
                Some(growth) => {
                    growth.renumber(&self.links, &mut next.links);
                    seeing.extend(growth.seen_by(self));
                }
                None => stale.extend(keys_of(file, self.facts(file)).chain(extension_keys(facts))),
            }
        }
        seeing.extend(self.links.resting_on(&union(stale)));
        seeing
    }

    /// It keeps only the facts of the files that were not read.
    fn linked_anew(&self, read: Read<'_>, configs: Configs) -> Self {
        let known = self.layout.tree.paths.entries().filter(|(_, path)| !read.contains_key(&***path));
        let mut files = Vec::from_iter(
            known.map(|(id, path)| (path.clone(), (self.contents[id], self.facts[id].clone()))),
        );
        files.extend(read.into_iter().filter_map(|(path, file)| Some((path.into(), file?))));
        files.sort_by(|one, other| one.0.cmp(&other.0));
        let files: PerFile<_> = numbering::first_ids(0).zip(files).collect();
        let (contents, facts) = (files.map(|_, (_, file)| file.0), files.map(|_, (_, file)| file.1.clone()));
        let layout = Layout::new(Tree::new(files.map(|_, (path, _)| path.clone()), configs), &facts);
        let mut map = Self::new(Arc::new(layout), contents, facts, PerFile::default());
        // Before the threads that link, which would all wait for it.
        map.extensions();
        let all = Vec::from_iter(files.ids()).into_par_iter().with_max_len(16);
        map.links =
            all.map(|file| (file, Arc::new(map.link(file)))).collect::<Vec<_>>().into_iter().collect();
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

pub fn extension_keys(facts: &Facts) -> impl Iterator<Item = u32> {
    facts.extensions.iter().map(|extension| link::extension_key(facts.name(extension.name)))
}
