//! Finds the file or symbol that a caller names, or what it may have meant.

use shadowlens_api::Listed;
use shadowlens_api::map::{Absence, Candidate, SymbolName, Target};

use super::Disk;
use crate::facts::{Kind, TOP};
use crate::lang;
use crate::link::Sym;
use crate::map::CodeMap;
use crate::tree::{FileId, file_name, join};

const NEAR: usize = 5;
const CANDIDATES: usize = 20;

/// The spellings closest to `wanted`, by their last part.
pub fn near<'a>(wanted: &str, all: impl Iterator<Item = (&'a str, impl FnOnce() -> String)>) -> Vec<String> {
    let wanted = wanted.to_lowercase();
    let allowed = (wanted.chars().count() / 3).clamp(1, 4);
    // A slip loses at most one kind of letter, and brings at most one.
    let letters = |name: &str| name.bytes().fold(0u32, |kinds, letter| kinds | 1 << (letter % 32));
    let wanted_letters = letters(&wanted);
    let may_be_close = |name: &str| {
        name.len().abs_diff(wanted.len()) <= allowed
            && ((letters(name) ^ wanted_letters).count_ones() as usize <= 2 * allowed
                || !name.is_ascii()
                || !wanted.is_ascii())
    };
    let close = all.filter(|(name, _)| may_be_close(name)).filter_map(|(name, shown)| {
        let distance = strsim::osa_distance(&wanted, &name.to_lowercase());
        (distance <= allowed).then(|| (distance, shown()))
    });
    let mut close: Vec<_> = close.collect();
    close.sort();
    close.dedup();
    close.into_iter().take(NEAR).map(|(_, shown)| shown).collect()
}

/// As people type a path: with `./`, backslashes or a closing slash.
pub fn clean_path(typed: &str) -> String {
    join("", &typed.trim().replace('\\', "/"))
}

impl Disk<'_> {
    fn inside(&self, typed: &str) -> String {
        clean_path(
            typed.strip_prefix(self.root).filter(|rest| rest.starts_with(['/', '\\'])).unwrap_or(typed),
        )
    }
}

impl CodeMap {
    /// That of the symbol, or of the type that it is in.
    fn namespace(&self, symbol: Sym) -> Option<&str> {
        let facts = self.facts(symbol.file);
        let published = facts
            .extensions
            .iter()
            .find(|it| it.namespace.is_some() && facts.is_within(symbol.def, it.members[0]))?;
        published.namespace.map(|it| facts.name(it))
    }

    /// Whether `typed` is its name after the end of its namespace.
    fn is_known_as(&self, symbol: Sym, typed: &str) -> bool {
        self.namespace(symbol).is_some_and(|namespace| {
            format!(".{namespace}.{}", self.name(symbol)).ends_with(&format!(".{}", typed.replace('\\', ".")))
        })
    }

    fn is_in_tests(&self, file: FileId, name: &str) -> bool {
        let facts = self.facts(file);
        (0..).zip(&facts.defs).any(|(def, it)| {
            it.parent == TOP && facts.name(it.name) == name && self.is_test(Sym { file, def })
        })
    }

    /// The file with this path, else those whose paths end so.
    fn files_named(&self, path: &str) -> Vec<FileId> {
        let ends_so =
            |file: &FileId| self.path(*file).strip_suffix(path).is_some_and(|start| start.ends_with('/'));
        self.layout
            .tree
            .file(path)
            .map_or_else(|| self.facts.ids().filter(ends_so).collect(), |file| vec![file])
    }

    pub(super) fn find_file(&self, typed: &str, disk: &Disk<'_>) -> Result<FileId, Target> {
        let path = disk.inside(typed);
        let missing = |reason, near| Target::Missing { target: typed.to_owned(), reason: Some(reason), near };
        let (tests, files): (Vec<_>, Vec<_>) =
            self.files_named(&path).into_iter().partition(|it| self.layout.is_test[*it]);
        match (&files[..], self.layout.tree.file(&path).map_or_else(|| (disk.exists)(&path), |_| None)) {
            (_, Some(true)) => Err(missing(Absence::Folder, Vec::new())),
            (_, Some(false)) if lang::of(&path).is_none() => Err(missing(Absence::Language, Vec::new())),
            ([only], _) => Ok(*only),
            ([], _) if !tests.is_empty() => Err(missing(Absence::Test, Vec::new())),
            ([], _) => {
                let names =
                    self.files().map(|file| (file_name(self.path(file)), move || self.path(file).to_owned()));
                Err(missing(Absence::Absent, near(file_name(&path), names)))
            }
            (several, _) => {
                let matches = several.iter().map(|file| Candidate {
                    file: self.path(*file).to_owned(),
                    name: None,
                    line: None,
                });
                Err(Target::Ambiguous {
                    target: typed.to_owned(),
                    matches: Listed::first(CANDIDATES, matches),
                })
            }
        }
    }

    /// Several if one file declares the name more than once, as for two platforms.
    pub(super) fn find_symbol(&self, wanted: &SymbolName, disk: &Disk<'_>) -> Result<Vec<Sym>, Target> {
        self.find_outside_tests(wanted, disk).or_else(|missing| match missing {
            Target::Missing { reason: Some(Absence::Test), .. } => {
                self.find_test_support(wanted, disk).ok_or(missing)
            }
            _ => Err(missing),
        })
    }

    /// The one fixture or helper of this name that other test code uses.
    fn find_test_support(&self, wanted: &SymbolName, disk: &Disk<'_>) -> Option<Vec<Sym>> {
        let files = match &wanted.file {
            Some(file) => self.files_named(&disk.inside(file)),
            None => self.facts.ids().collect(),
        };
        let all = files.into_iter().flat_map(|file| self.symbols(file));
        let used =
            all.filter(|symbol| !self.graph().users(*symbol).is_empty() && self.name(*symbol) == wanted.name);
        Some(Vec::from_iter(used)).filter(|found| found.len() == 1)
    }

    fn find_outside_tests(&self, wanted: &SymbolName, disk: &Disk<'_>) -> Result<Vec<Sym>, Target> {
        let target = wanted.name.clone();
        let files = match wanted.file.as_ref().map(|file| (file, self.find_file(file, disk))) {
            None => Vec::new(),
            Some((_, Ok(file))) => vec![file],
            Some((_, Err(Target::Missing { reason, near, .. }))) => {
                return Err(Target::Missing { target, reason, near });
            }
            Some((file, Err(_))) => self
                .files_named(&disk.inside(file))
                .into_iter()
                .filter(|it| !self.layout.is_test[*it])
                .collect(),
        };
        let name = target.trim().trim_end_matches("()").replace("::", ".").replace(".prototype.", ".");
        // The mark is part of a method's name in Ruby, and not of a macro's in Rust.
        let is_spelled_so = self.named(name.rsplit('.').next().unwrap_or_default()).next().is_some();
        let name = if is_spelled_so { name } else { name.trim_end_matches('!').to_owned() };
        let (wants_field, name) =
            name.strip_prefix("field ").map_or((false, name.as_str()), |rest| (true, rest));
        let last = name.rsplit(['.', '\\']).next().unwrap_or_default();
        let own_name =
            |symbol: Sym| self.facts(symbol.file).name(self.facts(symbol.file).def(symbol.def).name);
        let mut found: Vec<_> =
            self.named(last).filter(|it| wanted.file.is_none() || files.contains(&it.file)).collect();
        // A method may be asked for by its bare name, if no symbol has exactly that one.
        if found.iter().any(|symbol| self.name(*symbol) == name) {
            found.retain(|symbol| self.name(*symbol) == name);
        } else {
            found.retain(|symbol| self.name(*symbol).ends_with(&format!(".{name}")));
        }
        found.extend(self.inherited_by(name, |heir| wanted.file.is_none() || files.contains(&heir.file)));
        // A declaration is one with its definition, and the parts of a type are one type.
        let def = |it: &Sym| self.facts(it.file).def(it.def);
        if found.is_empty() {
            found.extend(self.named(last).filter(|it| self.is_known_as(*it, name)));
        }
        found.sort_by_key(|it| def(it).is_declaration);
        let is_one = |first: Sym, other: &Sym| {
            let is_part = self.layout.language(first.file).traits.reopens_types
                && def(other).is_type
                && self.namespace(first) == self.namespace(*other);
            self.name(*other) == self.name(first)
                && (other.file == first.file || def(other).is_declaration || is_part)
        };
        match found[..] {
            [first, ..] if found.iter().all(|it| is_one(first, it)) => {
                // A method is meant rather than a field of its name, unless the caller says `field`.
                let is_field = |it: &Sym| self.facts(it.file).def(it.def).kind == Kind::Property;
                if found.iter().any(|it| is_field(it) == wants_field) {
                    found.retain(|it| is_field(it) == wants_field);
                }
                Ok(found)
            }
            [] if wanted.file.is_none()
                && self.facts.naming(&[last]).into_iter().any(|file| self.is_in_tests(file, last)) =>
            {
                Err(Target::Missing { target, reason: Some(Absence::Test), near: Vec::new() })
            }
            [] => {
                let all = self.files().flat_map(|file| self.symbols(file));
                let shown = |symbol: Sym| match wanted.file {
                    Some(_) if !files.contains(&symbol.file) => {
                        format!("{} in {}", self.name(symbol), self.path(symbol.file))
                    }
                    _ => self.name(symbol),
                };
                Err(Target::Missing {
                    near: near(last, all.map(|it| (own_name(it), move || shown(it)))),
                    target,
                    reason: None,
                })
            }
            _ => {
                let candidate = |it: &Sym| Candidate {
                    file: self.path(it.file).to_owned(),
                    name: Some(self.name(*it)),
                    line: Some(self.line(*it)),
                };
                Err(Target::Ambiguous {
                    target,
                    matches: Listed::first(CANDIDATES, found.iter().map(candidate)),
                })
            }
        }
    }
}
