//! Tells whether a framework, or the language itself, calls a symbol or loads a file.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use globset::{GlobBuilder, GlobMatcher};
use shadowlens_api::map::EntryPoint;
use shadowlens_api::text::decode;

use super::subjects::{Subject, Subjects};
use crate::error::Error;
use crate::facts::{EACH_FILE, How, Kind, TOP};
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

/// No file of routes has more.
const MAX_SYMBOLS_SEARCHED: usize = 1000;

const MAX_HEIRS_SEARCHED: usize = 50;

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
            let mut reader = Subjects::new(self, &source);
            for symbol in self.symbols(file) {
                let subject = reader.of(symbol);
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
        let mut reader = Subjects::new(self, &source);
        let symbols = if target.def == TOP { self.symbols(file).collect() } else { vec![target] };
        let subjects = Vec::from_iter(symbols.into_iter().map(|symbol| reader.of(symbol)));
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
                && (entry.paths.is_empty()
                    || entry.paths.split_whitespace().any(|glob| ends_like(path, glob)))
                && ((target.def == TOP && is_of_whole_file)
                    || subjects.iter().any(|subject| subject.fits(entry)))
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
                subject.guess().or_else(|| self.unnamed_caller(target, subject, &mut reader))
            }
            [subject] => subject.guess().or_else(|| self.loader_of(file).filter(|_| subject.is_public)),
            _ => None,
        }))
    }

    /// The language's own library, or a base from outside that an heir mixes it with.
    fn unnamed_caller(
        &self,
        member: Sym,
        subject: &Subject,
        reader: &mut Subjects<'_>,
    ) -> Option<EntryPoint> {
        let language = self.layout.language(member.file);
        if subject.kind == Kind::Method && is_listed(language.testing.implicit, &subject.names[0]) {
            return Some(entry_point(language_name(self.path(member.file))?, "implicit", false));
        }
        let owner = Sym { def: self.facts(member.file).def(member.def).parent, ..member };
        let users = (owner.def != TOP && subject.is_public).then(|| self.graph().users(owner))?;
        let heirs = users.iter().filter(|user| user.how.has_any(How::EXTENDS) && user.from.def != TOP);
        let mut bases = heirs.take(MAX_HEIRS_SEARCHED).flat_map(|heir| reader.bases(heir.from).to_vec());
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
}

pub(super) fn entry_point(by: &str, role: &str, certain: bool) -> EntryPoint {
    EntryPoint { by: by.to_owned(), role: role.to_owned(), certain }
}

pub(crate) fn is_listed(words: &str, name: &str) -> bool {
    let starts = memchr::memchr2_iter(name.bytes().next().unwrap_or(b'*'), b'*', words.as_bytes());
    let starts = starts.filter(|at| *at == 0 || words.as_bytes()[at - 1].is_ascii_whitespace());
    let mut may_fit = starts.filter_map(|at| words[at..].split_ascii_whitespace().next());
    may_fit.any(|word| match word.split_once('*') {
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
