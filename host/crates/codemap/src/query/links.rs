//! What rules are checked against: the links between files.

use rustc_hash::FxHashMap;
use shadowlens_api::Listed;
use shadowlens_api::links::{LinkFacts, LinkUse, Site, UseKind};
use shadowlens_api::rules::{Link, Timing, Way};

use crate::facts::{Expr, How, ImportMode, TOP};
use crate::link::{FileLink, PackageLink, Sym};
use crate::map::CodeMap;
use crate::tree::{FileId, is_under, parent};

const USES: usize = 4;

impl CodeMap {
    /// Tests aside.
    pub fn all_links(&self) -> Vec<Link> {
        self.ruled_files().flat_map(|file| self.links_of(file)).collect()
    }

    pub(crate) fn links_of(&self, file: FileId) -> impl Iterator<Item = Link> {
        let (links, ruled, barrels) = (&self.links[file], self.ruled(), self.barrels_by_line(file));
        let is_by_name = self.layout.language(file).traits.links_by_reference;
        let files = links.files.iter().filter(|link| ruled[link.to]).map(move |link| {
            let timing = match link.mode {
                _ if is_by_name => Timing::ByName,
                ImportMode::Eager if !link.is_followed => Timing::OnLoad,
                _ => Timing::Later,
            };
            let way = Way { timing, through: self.through(file, link, &barrels), ..Way::default() };
            ((self.path(link.to).to_owned(), way), false)
        });
        let packages = links
            .packages
            .iter()
            .map(move |link| (self.package_end(file, link), !link.name.starts_with('/')));
        let all = files.chain(packages).filter(move |_| ruled[file]);
        all.map(move |((to, way), is_package)| Link { from: self.path(file).to_owned(), to, is_package, way })
    }

    pub(super) fn package_end(&self, file: FileId, link: &PackageLink) -> (String, Way) {
        let (traits, path) = (self.layout.language(file).traits, self.package_path(file, &link.name));
        // A name with a prefix of its own, such as `bun:test`, is of another library.
        let is_in_library = link.is_standard && !link.name.starts_with('/') && !path.contains(':');
        let prefix = traits.standard_library.filter(|_| is_in_library).and_then(|library| library.prefix);
        let package = (!link.is_standard).then(|| (traits.package_of)(&link.name).to_owned());
        (path, Way { package, prefix: prefix.map(str::to_owned), ..Way::default() })
    }

    /// For each line that imports a name, the file that its import leads to.
    fn barrels_by_line(&self, file: FileId) -> FxHashMap<u32, FileId> {
        let (facts, links) = (self.facts(file), &self.links[file].files);
        let direct = FxHashMap::from_iter(
            links.iter().filter(|link| !link.is_followed).map(|link| (link.line, link.to)),
        );
        let imported = facts.references.iter().filter(|used| used.how == How::IMPORTS).filter_map(|used| {
            let Expr::Member(module, _) = facts.expr(used.expr) else { return None };
            let (Expr::Import(import) | Expr::Required(import)) = facts.expr(*module) else { return None };
            Some((used.line, *direct.get(&facts.imports[*import as usize].line)?))
        });
        imported.collect()
    }

    /// The file that passes the name on. Where its line does not tell, the nearest import that could.
    fn through(&self, file: FileId, link: &FileLink, barrels: &FxHashMap<u32, FileId>) -> Option<String> {
        let nearest = || {
            let direct = self.links[file].files.iter().filter(|other| !other.is_followed);
            let passing = direct.filter(|other| self.passes_on(other.to, link.to));
            passing.min_by_key(|barrel| barrel.line.abs_diff(link.line)).map(|barrel| barrel.to)
        };
        let barrel = link.is_followed.then(|| barrels.get(&link.line).copied().or_else(nearest))?;
        barrel.map(|barrel| self.path(barrel).to_owned())
    }

    /// With `/` before each subpath, whatever the language writes there.
    fn package_path(&self, file: FileId, name: &str) -> String {
        (self.layout.language(file).traits.package_path)(name.trim_start_matches('/'))
    }

    /// The import, and the calls and inheritance that go with it. `None` if the map has no such link.
    pub fn link_facts(&self, link: &Link) -> Option<LinkFacts> {
        let from = self.layout.tree.file(&link.from)?;
        let to = self.layout.tree.file(&link.to).filter(|_| !link.is_package);
        let links = &self.links[from];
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
        Some(LinkFacts {
            through: self.through(from, found, &self.barrels_by_line(from)),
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
        let uses = self.links[from].edges.iter().filter_map(|edge| {
            let user = Sym { file: from, def: edge.from };
            if edge.to.file != to || user.def == TOP || self.facts(from).def(user.def).is_test {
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
            || self.links[barrel].files.iter().any(|link| link.to == home)
    }
}
