//! Tells whether a framework, or the language itself, calls a symbol or loads a file.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::FxHashSet;
use shadowlens_api::map::EntryPoint;
use shadowlens_api::text::decode;

use crate::error::Error;
use crate::facts::{EACH_FILE, Expr, ExprId, Facts, How, Kind, TOP, UNKNOWN};
use crate::lang::{Entry, Framework, language_name};
use crate::link::Sym;
use crate::map::{CodeMap, Sources};
use crate::tree::FileId;

/// Decorators and bases of the standard libraries that call nothing of the project's.
pub(crate) const INERT: &str = "ABC Any Deprecated Enum Error Exception FunctionalInterface Generic NamedTuple Object Obsolete* Protocol \
    SafeVarargs Serializable StandardError SuppressWarnings Suppress TypedDict *Error *Exception abstractmethod allow \
    asynccontextmanager cache cached_property cfg cfg_attr classmethod cold contextmanager dataclass deprecated derive doc \
    expect final inline lru_cache must_use non_exhaustive object overload property repr serde setter staticmethod \
    total_ordering track_caller wraps Jvm* Nullable NonNull Nonnull Getter Setter Data Builder *ArgsConstructor";

/// Each costs a pass over its file, and no file of routes has more.
const MAX_SYMBOLS_SEARCHED: usize = 1000;

const MAX_HEIRS_SEARCHED: usize = 50;

/// A symbol, as a framework tells its own.
struct Subject {
    names: Vec<String>,
    decorators: Vec<String>,
    /// All the way up. Each with whether it lies outside the project.
    bases: Vec<(String, bool)>,
    kind: Kind,
    is_member: bool,
    is_public: bool,
}

/// A symbol through which a framework enters the project.
pub struct Called<'a> {
    pub role: &'static str,
    pub name: String,
    pub file: &'a str,
    pub line: u32,
}

impl CodeMap {
    /// Those in one of `roles`, in the order of their files. A framework counts where a manifest switches it on.
    pub fn called_by_frameworks(
        &self,
        roles: &[&str],
        sources: &dyn Sources,
    ) -> Result<Vec<Called<'_>>, Error> {
        let mut found = Vec::new();
        for file in self.files() {
            let (path, language) = (self.path(file), self.layout.language(file));
            let frameworks = language
                .traits
                .frameworks
                .iter()
                .filter(|framework| self.layout.is_switched_on(framework, file));
            let entries = frameworks.flat_map(|framework| framework.entries).filter(|entry| {
                roles.contains(&entry.role)
                    && (entry.paths.is_empty()
                        || entry.paths.split_whitespace().any(|glob| ends_like(path, glob)))
            });
            let entries = Vec::from_iter(entries);
            if entries.is_empty() || self.symbols(file).nth(MAX_SYMBOLS_SEARCHED).is_some() {
                continue;
            }
            let bytes = sources.read(self.contents[file])?;
            let source = decode(&bytes);
            let lines = Vec::from_iter(source.lines());
            for symbol in self.symbols(file) {
                let subject = self.subject(symbol, &lines);
                let role = entries.iter().find(|entry| subject.fits(entry)).map(|entry| entry.role);
                found.extend(role.map(|role| Called {
                    role,
                    name: self.name(symbol),
                    file: path,
                    line: self.line(symbol),
                }));
            }
        }
        Ok(found)
    }

    /// With [`TOP`], of the file.
    pub(crate) fn entry_point(
        &self,
        target: Sym,
        sources: &dyn Sources,
    ) -> Result<Option<EntryPoint>, Error> {
        let (file, language) = (target.file, self.layout.language(target.file));
        let (path, bytes) = (self.path(file), sources.read(self.contents[file])?);
        let source = decode(&bytes);
        let lines = Vec::from_iter(source.lines());
        let symbols = if target.def == TOP { self.symbols(file).collect() } else { vec![target] };
        let subjects = Vec::from_iter(symbols.into_iter().map(|symbol| self.subject(symbol, &lines)));
        let is_on = |framework: &&&Framework| {
            let mut imported = self.links[file].packages.iter();
            framework.packages.is_empty()
                || self.layout.is_switched_on(framework, file)
                || imported.any(|link| {
                    framework
                        .packages
                        .iter()
                        .any(|name| is_listed(name, (language.traits.package_of)(&link.name)))
                })
        };
        let fits = |entry: &&Entry| {
            let is_of_whole_file =
                entry.names.is_empty() && entry.decorators.is_empty() && entry.bases.is_empty();
            // A hook says nothing of how its file is reached, unless the file's place makes it one.
            let tells_of_file = entry.role != "hook" || !entry.paths.is_empty();
            (target.def != TOP || tells_of_file)
                && ((target.def == TOP && is_of_whole_file)
                    || subjects.iter().any(|subject| subject.fits(entry)))
                && (entry.paths.is_empty()
                    || entry.paths.split_whitespace().any(|glob| ends_like(path, glob)))
        };
        let known = language.traits.frameworks.iter().filter(is_on).find_map(|framework| {
            Some(entry_point(framework.name, framework.entries.iter().find(fits)?.role, true))
        });
        let is_script = source.starts_with("#!/")
            || language.traits.script_marks.iter().any(|mark| source.contains(mark));
        Ok(known.or_else(|| match &subjects[..] {
            _ if target.def == TOP && is_script => Some(entry_point("the command line", "script", true)),
            all if target.def == TOP => {
                let mut guesses = all.iter().filter_map(Subject::guess);
                guesses
                    .find(|guess| guess.role == "decorated")
                    .filter(|_| self.importers(file).next().is_none())
            }
            [subject] if subject.is_member => {
                subject.guess().or_else(|| self.unnamed_caller(target, subject))
            }
            [subject] => subject.guess().or_else(|| self.loader_of(file).filter(|_| subject.is_public)),
            _ => None,
        }))
    }

    /// The language's own library, or a base from outside that an heir mixes it with.
    fn unnamed_caller(&self, member: Sym, subject: &Subject) -> Option<EntryPoint> {
        let language = self.layout.language(member.file);
        if subject.kind == Kind::Method && is_listed(language.testing.implicit, &subject.names[0]) {
            return Some(entry_point(language_name(self.path(member.file))?, "implicit", false));
        }
        let owner = Sym { def: self.facts(member.file).def(member.def).parent, ..member };
        let users = (owner.def != TOP && subject.is_public).then(|| self.graph().users(owner))?;
        let heirs = users.iter().filter(|user| user.how.has_any(How::EXTENDS) && user.from.def != TOP);
        let mut bases = heirs.take(MAX_HEIRS_SEARCHED).flat_map(|heir| self.bases(heir.from));
        let (base, _) = bases.find(|(name, is_outside)| *is_outside && !is_listed(INERT, name))?;
        Some(entry_point(&base, "override", false))
    }

    /// Each with the line of its import. Tests aside.
    fn importers(&self, file: FileId) -> impl Iterator<Item = (FileId, u32)> {
        self.links.importing(file).filter(|(importer, _)| !self.layout.is_test[*importer])
    }

    /// Code that loads a file by a pattern, or takes it as a whole, may use any of its exports.
    fn loader_of(&self, file: FileId) -> Option<EntryPoint> {
        self.importers(file).find_map(|(importer, line)| {
            let facts = self.facts(importer);
            let mut on_its_line = (0..).zip(facts.imports.iter()).filter(|(_, import)| import.line == line);
            let role = on_its_line.find_map(|(at, import)| match import.member {
                Some(mark) if facts.name(mark) == EACH_FILE => Some("loaded"),
                _ => facts.contracts.imports_used_whole.contains(&at).then_some("whole"),
            });
            Some(entry_point(self.path(importer), role?, false))
        })
    }

    fn subject(&self, symbol: Sym, lines: &[&str]) -> Subject {
        let facts = self.facts(symbol.file);
        let def = facts.def(symbol.def);
        let name = facts.name(def.name);
        let is_default =
            facts.bound(TOP, "default").any(|binding| *facts.expr(binding.expr) == Expr::Def(symbol.def));
        let decorators = self.named_by(symbol, How::DECORATOR);
        let above = lines[..(def.line as usize - 1).min(lines.len())].iter().rev().map(|line| line.trim());
        let attributes = above.take_while(|line| line.starts_with(['#', '/'])).filter_map(attribute_name);
        let owner = if def.is_type || def.parent == TOP { symbol.def } else { def.parent };
        let mut bases = self.bases(Sym { def: owner, ..symbol });
        let extension = facts.extensions.iter().find(|extension| extension.members.contains(&symbol.def));
        let overrides = self.uses(symbol).any(|edge| edge.how.has_any(How::OVERRIDES));
        let implemented = extension.filter(|extension| extension.base != UNKNOWN);
        bases.extend(implemented.and_then(|extension| Some((spelling(facts, extension.base)?, !overrides))));
        let line = lines.get(def.line as usize - 1).copied().unwrap_or_default();
        let is_member = def.owner.is_some() || (def.parent != TOP && !def.is_type);
        let mut in_its_type = lines.iter().take(def.line as usize).skip(facts.def(owner).line as usize).rev();
        let section = in_its_type.find(|line| ["public", "private", "protected"].contains(&line.trim()));
        let is_hidden = name.starts_with(['_', '#'])
            || line.split_whitespace().any(|word| word == "private")
            || section.is_some_and(|line| line.trim() != "public");
        Subject {
            names: [name].into_iter().chain(is_default.then_some("default")).map(str::to_owned).collect(),
            decorators: decorators.into_iter().map(|(name, _)| name).chain(attributes).collect(),
            bases,
            kind: def.kind,
            is_member,
            is_public: if is_member { !is_hidden } else { def.is_exported },
        }
    }

    /// What a symbol names in this way, each with whether it lies outside the project.
    fn named_by(&self, symbol: Sym, how: How) -> Vec<(String, bool)> {
        let facts = self.facts(symbol.file);
        let bound = Vec::from_iter(self.uses(symbol).filter(|edge| edge.how.has_any(how)));
        let written = facts.references.iter().filter(|used| used.from == symbol.def && used.how.has_any(how));
        let named = written.filter_map(|used| {
            let name = spelling(facts, used.expr)?;
            let is_it = |to: Sym| self.name(to).rsplit('.').next() == Some(&name) || name == "default";
            let is_outside = !bound.iter().any(|edge| is_it(edge.to));
            Some((name, is_outside))
        });
        named.collect()
    }

    fn bases(&self, class: Sym) -> Vec<(String, bool)> {
        let inherits = How::EXTENDS.and(How::IMPLEMENTS);
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::from_iter([class]), vec![class]);
        while let Some(class) = pending.pop() {
            found.extend(self.named_by(class, inherits));
            let above = self.uses(class).filter(|edge| edge.how.has_any(inherits));
            pending.extend(above.map(|edge| edge.to).filter(|base| seen.insert(*base)));
        }
        found
    }
}

impl Subject {
    fn fits(&self, entry: &Entry) -> bool {
        let has = |words: &str, own: &mut dyn Iterator<Item = &String>| {
            words.is_empty() || own.filter(|name| is_listed(words, name)).count() > 0
        };
        let is_picked_out = !entry.names.is_empty() || !entry.decorators.is_empty();
        let is_reached = match (self.is_member, entry.bases.is_empty()) {
            (true, true) => is_picked_out && (self.kind == Kind::Method || !entry.decorators.is_empty()),
            (true, false) => is_picked_out || (self.is_public && self.kind == Kind::Method),
            (false, _) => is_picked_out || self.is_public,
        };
        is_reached
            && has(entry.names, &mut self.names.iter())
            && has(entry.decorators, &mut self.decorators.iter())
            && has(entry.bases, &mut self.bases.iter().map(|(name, _)| name))
    }

    /// A decorator may register what it is given, and a base from a library may call any member.
    fn guess(&self) -> Option<EntryPoint> {
        let decorator = self.decorators.iter().rfind(|name| !is_listed(INERT, name) && *name != "Override");
        let base = self.bases.iter().find(|(name, is_outside)| *is_outside && !is_listed(INERT, name));
        let is_for_bases = self.is_public || self.names[0].starts_with('_') && self.kind == Kind::Method;
        let base = base.filter(|_| self.is_member && is_for_bases);
        decorator
            .map(|name| entry_point(name, "decorated", false))
            .or(base.map(|(name, _)| entry_point(name, "override", false)))
    }
}

fn entry_point(by: &str, role: &str, certain: bool) -> EntryPoint {
    EntryPoint { by: by.to_owned(), role: role.to_owned(), certain }
}

fn spelling(facts: &Facts, expr: ExprId) -> Option<String> {
    match facts.expr(expr) {
        Expr::Instance(of, _) => spelling(facts, *of),
        Expr::Either(one, other) => spelling(facts, *one).or_else(|| spelling(facts, *other)),
        Expr::Def(def) => Some(facts.name(facts.def(*def).name).to_owned()),
        named => named.name().map(|name| facts.name(name).trim_end_matches('!').to_owned()),
    }
}

/// The `get` of `#[rocket::get("/")]`.
fn attribute_name(line: &str) -> Option<String> {
    let path = line.strip_prefix("#[")?.trim_start_matches("unsafe(").split(['(', ')', ']', ' ']).next()?;
    path.rsplit([':', '\\']).next().map(str::to_owned)
}

pub(crate) fn is_listed(words: &str, name: &str) -> bool {
    let may_fit = |word: &&str| word.starts_with('*') || word.bytes().next() == name.bytes().next();
    words.split_ascii_whitespace().filter(may_fit).any(|word| match word.split_once('*') {
        Some((start, end)) => name.len() >= word.len() - 1 && name.starts_with(start) && name.ends_with(end),
        None => word == name,
    })
}

/// The globs are the frameworks' own, so they are few. Each is compiled once.
pub(super) fn ends_like(path: &str, glob: &'static str) -> bool {
    static COMPILED: Mutex<BTreeMap<&str, Option<GlobMatcher>>> = Mutex::new(BTreeMap::new());
    let compile = || {
        Some(GlobBuilder::new(&format!("**/{glob}")).literal_separator(true).build().ok()?.compile_matcher())
    };
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    compiled.entry(glob).or_insert_with(compile).as_ref().is_some_and(|glob| glob.is_match(path))
}
