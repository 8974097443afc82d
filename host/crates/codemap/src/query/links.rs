//! What rules are checked against: the links between files, and what a rule's names mean.

use std::collections::BTreeSet;

use shadowlens_api::rules::{Evidence, Link, Meaning};

use super::search::near;
use crate::facts::{How, ImportMode, TOP};
use crate::lang::{self, Language};
use crate::link::Sym;
use crate::map::CodeMap;
use crate::resolve::Target;
use crate::tree::{FileId, file_name, folders_above, is_under, parent};

const SENTENCES: usize = 5;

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
        let name = name.trim_start_matches("node:").trim_start_matches('/');
        if matches!(self.layout.language(file), Language::JavaScript | Language::Go | Language::C) {
            name.to_owned()
        } else {
            name.replace(['.', '\\'], "/")
        }
    }

    /// The import, then the calls and inheritance that go with it.
    pub fn evidence(&self, link: &Link) -> Evidence {
        let Some(from) = self.layout.tree.file(&link.from) else { return Evidence::default() };
        let (links, to) =
            (&self.links[from as usize], self.layout.tree.file(&link.to).filter(|_| !link.is_package));
        let import = |mode, what: &str| {
            format!(
                "{} imports {}{what}",
                link.from,
                if mode == ImportMode::TypesOnly { "types from " } else { "" }
            )
        };
        let Some(found) = links.files.iter().find(|it| Some(it.to) == to) else {
            let package = links.packages.iter().find(|it| self.package_path(from, &it.name) == link.to);
            return package
                .map(|it| Evidence {
                    line: it.line,
                    count: 1,
                    sentences: vec![import(it.mode, it.name.trim_start_matches('/'))],
                })
                .unwrap_or_default();
        };
        let direct = links
            .files
            .iter()
            .filter(|it| !it.is_followed && found.is_followed && self.passes_on(it.to, found.to));
        let through = direct
            .min_by_key(|it| it.line.abs_diff(found.line))
            .map(|it| format!(" through {}", self.path(it.to)));
        let place = |it: Sym| format!("{} ({}:{})", self.name(it), self.path(it.file), self.line(it));
        let verbs = [(How::RUNS, "calls"), (How::EXTENDS, "extends"), (How::IMPLEMENTS, "implements")];
        let edges = links.edges.iter().filter(|edge| {
            edge.to.file == found.to && edge.from != TOP && !self.is_test(Sym { file: from, def: edge.from })
        });
        let uses: Vec<_> = edges
            .filter_map(|edge| Some((edge, verbs.iter().find(|(how, _)| edge.how.has_any(*how))?.1)))
            .collect();
        let told = uses.iter().map(|(edge, verb)| {
            format!("{} {verb} {}", place(Sym { file: from, def: edge.from }), place(edge.to))
        });
        let sentences = [import(found.mode, &link.to) + &through.unwrap_or_default()].into_iter().chain(told);
        Evidence {
            line: found.line,
            count: 1 + uses.len() as u64,
            sentences: sentences.take(SENTENCES).collect(),
        }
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
            .or_else(|| self.python_module(name))
            .or_else(|| self.namespace_folder(name));
        if path.is_some() {
            return Meaning { path, is_package: false, is_known: true, near: Vec::new() };
        }
        let imported = self.files().flat_map(|file| {
            self.links[file as usize].packages.iter().map(move |it| self.package_path(file, &it.name))
        });
        // A manifest also names the project's own folders, and a slip below one of them is no package.
        let declared = tree.configs.iter().flat_map(|(path, text)| lang::declared_packages(path, text));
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

    /// The folder of a namespace such as `com.shop.db` or of a Swift target, if one holds all of it and no other.
    fn namespace_folder(&self, name: &str) -> Option<String> {
        let wanted = name.replace(['.', '\\'], "/");
        let declared = self.files().filter_map(|file| {
            let own = self.facts(file).declared_modules().filter(|(_, mark)| *mark == lang::NAMESPACE);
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
    fn python_module(&self, name: &str) -> Option<String> {
        let tree = &self.layout.tree;
        let importer = self.files().find(|file| {
            self.layout.language(*file) == Language::Python && !name.starts_with('.') && !name.contains('/')
        })?;
        match self.layout.resolver(importer).import(tree, importer, name) {
            Target::Module(file, _) => Some(self.path(file).trim_end_matches("/__init__.py").to_owned()),
            Target::Folder(folder) => Some(tree.folders[folder as usize].path.to_string()),
            _ => None,
        }
    }
}
