//! The files that rules hold for: all but tests.
//!
//! A folder named `fixtures` or `test` may be part of the application. A file there is, if a framework
//! makes a route of it or application code imports it.

use super::entry_points::ends_like;
use crate::map::CodeMap;
use crate::per_file::PerFile;
use crate::tree::FileId;

impl CodeMap {
    pub(crate) fn ruled_files(&self) -> impl Iterator<Item = FileId> {
        self.ruled().entries().filter(|(_, is_ruled)| **is_ruled).map(|(file, _)| file)
    }

    pub(crate) fn ruled(&self) -> &PerFile<bool> {
        self.ruled.get_or_init(|| {
            let mut ruled: PerFile<_> = self.layout.is_test.map(|_, is_test| !is_test);
            let routes = Vec::from_iter(ruled.ids().filter(|file| !ruled[*file] && self.is_route(*file)));
            routes.iter().for_each(|file| ruled.set(*file, true));
            // A test runner's configuration imports helpers, and ships none of them.
            let shipped = self.files().filter(|file| !crate::lang::is_test_setting(self.path(*file)));
            let mut pending = Vec::from_iter(shipped.chain(routes));
            while let Some(file) = pending.pop() {
                for link in &self.links[file].files {
                    if !ruled[link.to] && self.within_ambiguous_folder(link.to).is_some() {
                        ruled.set(link.to, true);
                        pending.push(link.to);
                    }
                }
            }
            ruled
        })
    }

    fn within_ambiguous_folder(&self, file: FileId) -> Option<&str> {
        self.layout.language(file).within_ambiguous_folder(&self.layout.tree, self.path(file))
    }

    /// The folder has to be part of the route. A whole application inside it is a test's.
    fn is_route(&self, file: FileId) -> bool {
        let Some(within) = self.within_ambiguous_folder(file) else { return false };
        let (path, language) = (self.path(file), self.layout.language(file));
        language.traits.frameworks.iter().any(|framework| {
            let routes = framework.entries.iter().filter(|entry| matches!(entry.role, "route" | "page"));
            // Few globs begin with a folder of this path, and compiling one takes long.
            let may_fit = |glob: &&str| {
                glob.split('/')
                    .next()
                    .is_some_and(|start| parent_names(path).any(|name| start.contains(name)))
            };
            let mut globs = routes.flat_map(|entry| entry.paths.split_whitespace()).filter(may_fit);
            globs.any(|glob| ends_like(path, glob) && !ends_like(within, glob))
                && framework.roots(&self.layout.tree, language).around(path).is_some()
        })
    }
}

fn parent_names(path: &str) -> impl Iterator<Item = &str> {
    crate::tree::parent(path).split('/')
}
