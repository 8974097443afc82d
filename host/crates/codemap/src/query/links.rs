//! What rules are checked against: the links between files, and what a rule's names mean.

use std::collections::BTreeSet;

use shadowlens_api::Listed;
use shadowlens_api::links::{LinkFacts, LinkUse, Site, UseKind};
use shadowlens_api::rules::{Link, Meaning};

use super::search::near;
use crate::facts::{How, ImportMode, NAMESPACE, TOP};
use crate::lang;
use crate::link::Sym;
use crate::map::CodeMap;
use crate::resolve::Target;
use crate::tree::{FileId, file_name, folders_above, is_under, parent};

const USES: usize = 4;

impl CodeMap {
    /// Tests aside.
    pub fn all_links(&self) -> Vec<Link> {
        self.files().flat_map(|file| self.links_of(file)).collect()
    }

    pub(crate) fn links_of(&self, file: FileId) -> impl Iterator<Item = Link> {
        let links = &self.links[file as usize];
        let files = links
            .files
            .iter()
            .filter(|it| !self.layout.is_test[it.to as usize])
            .map(|it| (self.path(it.to).to_owned(), false));
        let packages = links
            .packages
            .iter()
            .map(move |it| (self.package_path(file, &it.name), !it.name.starts_with('/')));
        files.chain(packages).map(move |(to, is_package)| Link {
            from: self.path(file).to_owned(),
            to,
            is_package,
        })
    }

    /// With `/` before each subpath, whatever the language writes there.
    fn package_path(&self, file: FileId, name: &str) -> String {
        (self.layout.language(file).traits.package_path)(name.trim_start_matches('/'))
    }

    /// The import, and the calls and inheritance that go with it. `None` if the map has no such link.
    pub fn link_facts(&self, link: &Link) -> Option<LinkFacts> {
        let from = self.layout.tree.file(&link.from)?;
        let to = self.layout.tree.file(&link.to).filter(|_| !link.is_package);
        let links = &self.links[from as usize];
        let import = |to: &str, line, mode| LinkFacts {
            from: link.from.clone(),
            to: to.to_owned(),
            line,
            types_only: mode == ImportMode::TypesOnly,
            through: None,
            uses: Listed::default(),
        };
        let Some(found) = links.files.iter().find(|file| Some(file.to) == to) else {
            let package =
                links.packages.iter().find(|package| self.package_path(from, &package.name) == link.to)?;
            return Some(import(package.name.trim_start_matches('/'), package.line, package.mode));
        };
        let barrels = links
            .files
            .iter()
            .filter(|direct| !direct.is_followed && found.is_followed && self.passes_on(direct.to, found.to));
        let nearest = barrels.min_by_key(|barrel| barrel.line.abs_diff(found.line));
        Some(LinkFacts {
            through: nearest.map(|barrel| self.path(barrel.to).to_owned()),
            uses: self.uses_between(from, found.to),
            ..import(&link.to, found.line, found.mode)
        })
    }

    fn uses_between(&self, from: FileId, to: FileId) -> Listed<LinkUse> {
        let kinds = [
            (How::RUNS, UseKind::Calls),
            (How::EXTENDS, UseKind::Extends),
            (How::IMPLEMENTS, UseKind::Implements),
        ];
        let uses = self.links[from as usize].edges.iter().filter_map(|edge| {
            let user = Sym { file: from, def: edge.from };
            if edge.to.file != to || user.def == TOP || self.is_test(user) {
                return None;
            }
            let (_, kind) = kinds.iter().find(|(how, _)| edge.how.has_any(*how))?;
            Some((user, *kind, edge.to))
        });
        let site = |symbol: Sym| Site {
            name: self.name(symbol),
            file: self.path(symbol.file).to_owned(),
            line: self.line(symbol),
        };
        let uses = Vec::from_iter(uses).into_iter();
        Listed::first(USES, uses.map(|(user, kind, used)| LinkUse { from: site(user), kind, to: site(used) }))
    }

    fn passes_on(&self, barrel: FileId, home: FileId) -> bool {
        is_under(self.path(home), parent(self.path(barrel)))
            || self.links[barrel as usize].files.iter().any(|link| link.to == home)
    }

    /// `exists` tells of paths that hold no code.
    pub fn meaning(&self, name: &str, exists: &dyn Fn(&str) -> bool) -> Meaning {
        let tree = &self.layout.tree;
        let own = self.layout.packages();
        let in_package = own
            .iter()
            .filter(|(package, _)| is_under(name, package) || package.replace('-', "_") == name)
            .max_by_key(|(package, _)| package.len());
        let in_package = in_package.map(|(package, folder)| {
            crate::tree::join(folder, name.get(package.len()..).unwrap_or_default())
        });
        let is_mapped = |path: &String| tree.file(path).is_some() || tree.folder(path).is_some();
        let path = Some(name.to_owned())
            .filter(is_mapped)
            .or(in_package.filter(is_mapped))
            .or_else(|| self.module_path(name))
            .or_else(|| self.namespace_folder(name));
        if path.is_some() {
            return Meaning { path, is_package: false, is_known: true, near: Vec::new() };
        }
        let imported = self.files().flat_map(|file| {
            self.links[file as usize].packages.iter().map(move |it| self.package_path(file, &it.name))
        });
        // A manifest also names the project's own folders, and a slip below one of them is no package.
        let manifests = tree.configs.iter().filter(|(path, _)| lang::of(path).is_none());
        let declared = manifests.flat_map(|(path, text)| lang::declared_packages(path, text));
        let packages: BTreeSet<_> =
            imported.chain(declared.filter(|package| tree.folder(package).is_none())).collect();
        let fold = |name: &str| name.to_lowercase().replace('-', "_");
        let spellings = [fold(name), fold(&name.replace('.', "/"))];
        let is_package = |package: &String| {
            spellings.iter().any(|it| is_under(&fold(package), it) || is_under(it, &fold(package)))
        };
        if packages.iter().any(is_package) || exists(name) {
            return Meaning { path: None, is_package: !exists(name), is_known: true, near: Vec::new() };
        }
        let paths = self.files().map(|file| self.path(file)).chain(tree.folders.iter().map(|it| &*it.path));
        let all: Vec<_> = paths
            .chain(packages.iter().map(String::as_str))
            .chain(own.iter().map(|(name, _)| name.as_str()))
            .collect();
        let stem = |path: &'_ str| file_name(path).split('.').next().unwrap_or_default().to_owned();
        let mut close = near(name, all.iter().map(|it| (*it, || (*it).to_owned())));
        close.extend(
            all.iter()
                .filter(|it| stem(it) == stem(name) && !close.iter().any(|known| known == **it))
                .take(3)
                .map(|it| (*it).to_owned())
                .collect::<Vec<_>>(),
        );
        Meaning { path: None, is_package: false, is_known: false, near: close }
    }

    /// The folder of a namespace such as `com.shop.db` or of a build target, if one holds all of it and no other.
    fn namespace_folder(&self, name: &str) -> Option<String> {
        let wanted = name.replace(['.', '\\'], "/");
        let declared = self.files().filter_map(|file| {
            let own = self.facts(file).declared_modules().filter(|(_, mark)| *mark == NAMESPACE);
            let target = self.layout.resolver(file).namespace(&self.layout.tree, file);
            Some((self.path(file), own.last().map(|(namespace, _)| namespace).or(target)?))
        });
        let (inside, outside): (Vec<_>, Vec<_>) =
            declared.partition(|(_, namespace)| is_under(&namespace.replace('.', "/"), &wanted));
        let folder = folders_above(inside.first()?.0)
            .find(|folder| inside.iter().all(|(path, _)| is_under(path, folder)))?;
        (!folder.is_empty() && !outside.iter().any(|(path, _)| is_under(path, folder)))
            .then(|| folder.to_owned())
    }

    /// The folder or file of a dotted name, as `django.db`.
    fn module_path(&self, name: &str) -> Option<String> {
        if name.starts_with('.') || name.contains('/') {
            return None;
        }
        let tree = &self.layout.tree;
        lang::ALL.iter().find_map(|language| {
            let module_path = language.traits.module_path?;
            let importer = self.files().find(|file| self.layout.language(*file) == *language)?;
            match self.layout.resolver(importer).import(tree, importer, name) {
                Target::Module(file, _) => Some(module_path(self.path(file)).to_owned()),
                Target::Folder(folder) => Some(tree.folders[folder as usize].path.to_string()),
                _ => None,
            }
        })
    }
}
