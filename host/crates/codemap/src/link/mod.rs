//! Joins one file's facts to the rest of the project.

mod asking;
mod callee;
mod ducks;
mod duties;
mod eval;
mod members;
mod namespaces;
mod presence;
mod project;
mod value;

pub use callee::Callee;
pub use duties::Unmet;
pub use eval::Evaluator;
pub use presence::{Presence, is_unreadable};
pub use project::{Extensions, Project, extension_key, extensions_of};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
pub use value::Sym;
use value::Value;

use crate::facts::{DefId, Expr, ExprId, Facts, How, ImportMode, Kind, Name, Reference, TOP};
use crate::lang::Scoping;
use crate::lookups::{intersect, union};
use crate::resolve::Target;
use crate::tree::FileId;

/// A type with more parts than this, and no home, serves as a namespace.
const MAX_PARTS: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Links {
    /// One for each pair of symbols, in their order.
    pub edges: Vec<Edge>,
    /// One for each file, in their order.
    pub files: Vec<FileLink>,
    pub packages: Vec<PackageLink>,
    /// Names that were used on values of unknown type, with the line.
    pub unresolved: Vec<(Name, u32)>,
    /// Positions of the imports that lead nowhere.
    pub missing: Vec<u32>,
    /// Sorted: the files that all this rests on, and the keys of extended types.
    pub consulted: Vec<u32>,
}

impl Links {
    /// `files` are sorted.
    pub fn imports_any(&self, files: &[FileId]) -> bool {
        self.files.iter().any(|link| files.binary_search(&link.to).is_ok())
    }

    /// Likewise.
    pub fn names_any(&self, files: &[FileId]) -> bool {
        intersect(&self.consulted, files) || self.imports_any(files)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub from: DefId,
    pub to: Sym,
    pub how: How,
    pub line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FileLink {
    pub to: FileId,
    /// The import names another file, which passes the name on.
    pub is_followed: bool,
    pub mode: ImportMode,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PackageLink {
    /// As imported, with any subpath. With a leading `/`, a file of the project that is no code.
    pub name: String,
    pub is_standard: bool,
    pub mode: ImportMode,
    pub line: u32,
}

pub fn link(project: &Project<'_>, file: FileId) -> Links {
    let mut evaluator = Evaluator::new(project);
    let facts = evaluator.facts(file);
    let mut linker = Linker { evaluator, file, facts, links: Links::default(), unbound: Vec::new() };
    linker.imports();
    facts.references.iter().for_each(|reference| linker.reference(reference));
    linker.overrides();
    linker.infer();
    linker.finish()
}

struct Linker<'a> {
    evaluator: Evaluator<'a>,
    file: FileId,
    facts: &'a Facts,
    links: Links,
    unbound: Vec<Reference>,
}

impl Linker<'_> {
    fn imports(&mut self) {
        let layout = self.evaluator.project.layout;
        let resolver = layout.resolver(self.file);
        for (at, import) in (0..).zip(&self.facts.imports) {
            let target = resolver.import(&layout.tree, self.file, self.facts.name(import.specifier));
            let inner = import
                .member
                .and_then(|member| resolver.inner(&layout.tree, &target, self.facts.name(member)));
            let (mode, line) = (import.mode, import.line);
            if mode != ImportMode::Declaration {
                let each = resolver.each_imported(&layout.tree, self.file, self.facts.name(import.specifier));
                self.links.files.extend(each.into_iter().map(|to| FileLink {
                    to,
                    is_followed: false,
                    mode,
                    line,
                }));
            }
            match inner.unwrap_or(target) {
                Target::Missing => self.links.missing.push(at),
                _ if mode == ImportMode::Declaration => {}
                Target::Module(to, _) => {
                    self.links.files.push(FileLink { to, is_followed: false, mode, line })
                }
                Target::External { name, is_standard } => {
                    self.links.packages.push(PackageLink { name, is_standard, mode, line })
                }
                Target::Data(path) => self.links.packages.push(PackageLink {
                    name: format!("/{path}"),
                    is_standard: true,
                    mode,
                    line,
                }),
                // With no name used, as in Go's `import _`, the package's first file stands for it.
                Target::Folder(folder)
                    if mode == ImportMode::Lazy && layout.language(self.file).traits.folder_is_scope =>
                {
                    let first =
                        layout.tree.folders[folder as usize].files.iter().find(|it| !layout.is_test[**it]);
                    self.links.files.extend(first.map(|&to| FileLink { to, is_followed: false, mode, line }));
                }
                Target::Folder(_) | Target::Asset => {}
            }
        }
    }

    fn reference(&mut self, &Reference { from, expr, how, line }: &Reference) {
        if how.has_any(How::BY_FRAMEWORK) && !self.evaluator.project.layout.has_framework(self.file) {
            return;
        }
        let value = self.evaluator.resolve(self.file, expr);
        let traits = self.evaluator.project.language.traits;
        let is_test = from != TOP && self.facts.def(from).is_test;
        match (self.facts.expr(expr), &value) {
            (named, Value::Unknown)
                if !how.has_any(How::IMPORTS.and(How::QUIET).and(How::PATH)) && !is_test =>
            {
                self.links.unresolved.extend(named.name().map(|name| (name, line)));
                self.unbound.push(Reference { from, expr, how, line });
            }
            // A function that an object merely holds, as in `{ helper }`, may be a symbol of that name.
            (Expr::Member(_, name), Value::Shape(..)) if how == How::CALLS && !is_test => {
                self.links.unresolved.push((*name, line))
            }
            (Expr::Lookup(_, name), Value::Foreign) if !is_test => {
                let resolver = self.evaluator.project.layout.resolver(self.file);
                if let Some(Target::External { name, is_standard }) =
                    resolver.unbound(self.file, self.facts.name(*name))
                {
                    self.links.packages.push(PackageLink {
                        name,
                        is_standard,
                        mode: ImportMode::Eager,
                        line,
                    });
                }
            }
            _ => {}
        }
        for to in self.main_parts(&value).into_iter().filter(|_| how != How::PATH) {
            let def = self.evaluator.facts(to.file).def(to.def);
            if (def.kind == Kind::Module && traits.links_by_reference)
                || (def.kind == Kind::Method && how.has_any(How::KEYWORD))
            {
                continue;
            }
            self.links.edges.push(Edge { from, to, how, line });
            if how.has_any(How::RUNS) && matches!(def.kind, Kind::Class | Kind::Struct) {
                let constructor =
                    self.evaluator.type_member(&Value::Instance(to, None), 0, traits.constructor);
                self.links.edges.extend(constructor.symbols().map(|to| Edge {
                    from,
                    to,
                    how: How::CALLS,
                    line,
                }));
            }
            if let Some(mode) = self.import_behind(expr).filter(|_| to.file != self.file && !is_test) {
                self.links.files.push(FileLink {
                    to: to.file,
                    is_followed: !traits.links_by_reference,
                    mode,
                    line,
                });
            }
        }
    }

    /// Tries again what stayed unresolved, and leaves it so, since the class may be another.
    fn infer(&mut self) {
        if !self.facts.exprs.iter().any(|expr| matches!(expr, Expr::Untyped(..))) {
            return;
        }
        let known = FxHashSet::from_iter(self.links.edges.iter().map(|edge| (edge.from, edge.to)));
        self.evaluator.begin_to_infer();
        for Reference { from, expr, how, line } in std::mem::take(&mut self.unbound) {
            let value = self.evaluator.resolve(self.file, expr);
            let new = value.symbols().filter(|to| !known.contains(&(from, *to)));
            self.links.edges.extend(new.map(|to| Edge { from, to, how: how.and(How::INFERRED), line }));
        }
    }

    /// A type that many files add to is used where it is at home: in the file of its name, if there is one.
    fn main_parts(&mut self, value: &Value) -> Vec<Sym> {
        let (mut symbols, project) = (Vec::from_iter(value.symbols()), self.evaluator.project);
        let is_at_home = |it: &Sym| {
            let (facts, file) =
                (&project.facts[it.file], crate::tree::file_name(project.layout.tree.path(it.file)));
            file.rsplit_once('.').is_some_and(|(stem, _)| {
                stem.replace('_', "").eq_ignore_ascii_case(facts.name(facts.def(it.def).name))
            })
        };
        if project.language.traits.reopens_types && symbols.len() > 1 && symbols.iter().any(is_at_home) {
            symbols.retain(is_at_home);
        } else if symbols.len() > MAX_PARTS && project.language.traits.reopens_types {
            symbols.clear();
        }
        symbols
    }

    /// How the name was imported, if it is a module's own and not a member of some value.
    fn import_behind(&mut self, expr: ExprId) -> Option<ImportMode> {
        let mode_of = |import: &u32| self.facts.imports[*import as usize].mode;
        let traits = self.evaluator.project.language.traits;
        match self.facts.expr(expr) {
            _ if traits.scoping != Scoping::Modules => traits.links_by_reference.then_some(ImportMode::Eager),
            Expr::Required(import) => Some(mode_of(import)),
            Expr::Member(of, _) => {
                if let Expr::Import(import) | Expr::Required(import) = self.facts.expr(*of) {
                    return Some(mode_of(import).min(ImportMode::TypesOnly));
                }
                let of = self.evaluator.resolve(self.file, *of);
                let mut holders = self.evaluator.content(&of).alternatives().to_vec().into_iter();
                holders
                    .any(|holder| matches!(holder, Value::Module(..) | Value::Folder(..)))
                    .then_some(ImportMode::Lazy)
            }
            Expr::Otherwise(_, second) => self.import_behind(*second),
            Expr::Lookup(_, name)
                if self.evaluator.provided(self.file, self.facts.name(*name)).is_known() =>
            {
                Some(ImportMode::Lazy)
            }
            Expr::Lookup(..) => {
                self.evaluator.project.language.traits.links_by_reference.then_some(ImportMode::Eager)
            }
            _ => None,
        }
    }

    fn overrides(&mut self) {
        let constructor = self.evaluator.project.language.traits.constructor;
        let mut members: Vec<(DefId, Value)> = Vec::new();
        for (id, def) in (0..).zip(&self.facts.defs) {
            if def.parent != TOP && !def.is_assigned && !self.facts.def(def.parent).bases.is_empty() {
                members.push((id, Value::Super(Sym { file: self.file, def: def.parent })));
            }
        }
        for extension in &self.facts.extensions {
            let base = self.evaluator.resolve(self.file, extension.base);
            members
                .extend(extension.members.iter().filter(|_| base.is_known()).map(|id| (*id, base.clone())));
        }
        for (from, bases) in members {
            let def = self.facts.def(from);
            // Refills the budget.
            self.evaluator.resolve(self.file, crate::facts::UNKNOWN);
            let name = self.facts.name(def.name);
            let overridden =
                if name == constructor { Value::Unknown } else { self.evaluator.member(&bases, name) };
            self.links.edges.extend(overridden.symbols().map(|to| Edge {
                from,
                to,
                how: How::OVERRIDES,
                line: def.line,
            }));
        }
    }

    fn finish(self) -> Links {
        let (file, mut links) = (self.file, self.links);
        links.edges.retain(|edge| edge.to != Sym { file, def: edge.from });
        // A line that uses the name says more than the one that imports it.
        links.edges.sort_by_key(|edge| (edge.from, edge.to, edge.how == How::IMPORTS, edge.line));
        links.edges.dedup_by(|later, first| {
            let is_same = (later.from, later.to) == (first.from, first.to);
            first.how = if is_same { first.how.and(later.how) } else { first.how };
            is_same
        });
        links.files.retain(|link| link.to != file);
        links.files.sort_by_key(|link| (link.to, link.is_followed, link.mode, link.line));
        links.files.dedup_by_key(|link| link.to);
        links.packages.sort_by(|a, b| (&a.name, a.mode, a.line).cmp(&(&b.name, b.mode, b.line)));
        links.packages.dedup_by(|later, first| later.name == first.name);
        links.unresolved.sort_by_key(|(name, line)| (name.0, *line));
        links.unresolved.dedup();
        links.consulted = union(links.edges.iter().map(|edge| edge.to.file).chain(self.evaluator.consulted));
        // A copy has no spare capacity.
        links.clone()
    }
}
