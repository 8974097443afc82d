//! Joins declared dependencies to the imports that use them.

use std::collections::{HashMap, HashSet};

use shadowlens_api::inspect::Dependency;
use shadowlens_codemap::{CodeMap, Ecosystem, Imported, ecosystem_of, file_name, is_under, parent};

use crate::manifests::Manifests;
use crate::{first, place};

impl Manifests {
    /// Each with at most `limit` uses. The project's own packages are left out.
    pub fn dependencies(&self, map: &CodeMap, limit: usize) -> Vec<Dependency> {
        let mut imports = HashMap::<_, Vec<Imported<'_>>>::new();
        for import in map.package_imports() {
            let Some(ecosystem) = ecosystem_of(import.file) else { continue };
            let name = ecosystem.folded(import.target);
            for end in name.match_indices('/').map(|(at, _)| at).chain([name.len()]) {
                imports.entry((ecosystem, name[..end].to_owned())).or_default().push(Imported { ..import });
            }
        }
        let own = self.packages.iter().filter(|package| !crate::view::is_aside(&package.file));
        let own = HashSet::<_>::from_iter(own.map(|package| &package.name));
        let with_uses = |(ecosystem, declared): &(Ecosystem, Dependency)| {
            let folder = Some(parent(&declared.file)).filter(|folder| file_name(folder) != "requirements");
            let folder = folder.unwrap_or(parent(parent(&declared.file)));
            let uses = ecosystem
                .import_names(&declared.name)
                .into_iter()
                .filter_map(|name| imports.get(&(*ecosystem, name)))
                .flatten();
            let mut uses = Vec::from_iter(uses.filter(|import| is_under(import.file, folder)));
            uses.sort_by_key(|import| (import.is_test, import.file, import.line));
            uses.dedup_by_key(|import| import.file);
            Dependency {
                used_in: first(limit, uses.iter().map(|import| place(import.file, import.line))),
                ..declared.clone()
            }
        };
        self.declared.iter().filter(|(_, declared)| !own.contains(&declared.name)).map(with_uses).collect()
    }
}
