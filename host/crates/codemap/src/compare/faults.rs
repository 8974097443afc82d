//! What the range newly got wrong in its own code.
//!
//! Invariant: a fault is sure, and was not so at the base. Where there is a doubt, nothing is said.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use shadowlens_api::breaks::{Cause, Fault};
use shadowlens_api::lens::Change;

use super::breaks::Finding;
use super::inquiry::{Destination, Inquiry};
use super::soundness::syntax_fault;
use super::unbound::spelling;
use super::{BASE, FileChange, HEAD};
use crate::error::Error;
use crate::facts::{Expr, How, Import, ImportMode};
use crate::lang::manifest_syntax_error;
use crate::link::{Presence, is_unreadable};
use crate::lookups::union;
use crate::resolve::Target;
use crate::tree::{FileId, parent};

/// Code in these is data: it may be wrong on purpose, or be completed elsewhere.
const SAMPLE_FOLDERS: [&str; 5] = ["fixture", "testdata", "test_data", "template", "snapshot"];
/// With this many files that never parsed, a project is taken to use a dialect.
const FILES_OF_A_DIALECT: usize = 3;

impl Inquiry<'_> {
    /// A line that `findings` have is not told twice.
    pub fn faults(&self, findings: &[Finding]) -> Result<Vec<Fault>, Error> {
        let told =
            FxHashSet::from_iter(findings.iter().map(|finding| (finding.user.from.file, finding.line)));
        let is_data = |file: FileId| is_sample(self.head.path(file));
        // What the product imports is code, whatever its folder is called.
        let is_code = |file: &FileId| {
            let mut importers = self.head.links.importing(*file);
            !is_data(*file) || importers.any(|(it, _)| !self.head.layout.is_test[it] && !is_data(it))
        };
        let files = match self.comparison.has_one_layout() {
            _ if self.comparison.keeps_all_names() => {
                // New spacing can spoil the syntax, and nothing else.
                let may_have_fault = |file: &FileChange| {
                    file.sides[HEAD]
                        .filter(|it| file.change > Change::Comments || is_unreadable(self.head.facts(*it)))
                };
                union(self.comparison.files.iter().filter_map(may_have_fault))
            }
            true => self.comparison.affected_files(HEAD),
            false => {
                let suspects = [self.comparison.affected_files(HEAD), self.comparison.relinked_files(HEAD)];
                union(suspects.into_iter().flatten().chain(self.head.links.with_missing_imports()))
            }
        };
        let files = files.into_par_iter().filter(is_code);
        let in_files = files.map(|file| {
            let mut found = if is_unreadable(self.head.facts(file)) {
                Vec::from_iter(self.new_syntax_fault(file)?)
            } else {
                let all = self.dead_imports(file).into_iter().chain(self.missing_names(file));
                all.filter(|(line, _)| !told.contains(&(file, *line))).collect()
            };
            found.sort();
            found.dedup();
            Ok(found.into_iter().map(move |(line, cause)| Fault {
                file: self.head.path(file).to_owned(),
                line,
                cause,
            }))
        });
        let in_files: Vec<_> = in_files.collect::<Result<_, Error>>()?;
        Ok(in_files
            .into_iter()
            .flatten()
            .chain(self.lost_entry_points())
            .chain(self.spoilt_manifests())
            .collect())
    }

    /// Each at its first line that changed.
    fn spoilt_manifests(&self) -> Vec<Fault> {
        let manifests =
            self.head.layout.tree.configs.iter().take_while(|_| !self.comparison.has_one_layout());
        let spoilt = manifests.filter_map(|(path, text)| {
            let before = self.base.layout.tree.configs.get(path).filter(|before| *before != text)?;
            let message = manifest_syntax_error(path, text).filter(|_| !is_sample(path))?;
            let kept = text.lines().zip(before.lines()).take_while(|(now, was)| now == was).count();
            let line = (kept + 1).min(text.lines().count().max(1)) as u32;
            let fault = Fault { file: path.to_string(), line, cause: Cause::Syntax { message } };
            manifest_syntax_error(path, before).is_none().then_some(fault)
        });
        spoilt.collect()
    }

    fn new_syntax_fault(&self, file: FileId) -> Result<Option<(u32, Cause)>, Error> {
        let is_old = match self.comparison.other_file(HEAD, file) {
            _ if !self.comparison.file_at[HEAD].contains_key(&file) => true,
            Some(old) => syntax_fault(self.base, old, self.sources)?.is_some(),
            None => self.head.facts(file).contracts.syntax_error.is_some() && self.uses_a_dialect(file),
        };
        if is_old { Ok(None) } else { syntax_fault(self.head, file, self.sources) }
    }

    fn uses_a_dialect(&self, file: FileId) -> bool {
        let ending = |path: &str| path.rsplit('.').next().map(str::to_owned);
        let unparsed = self.base.files().filter(|old| self.base.facts(*old).has_syntax_errors);
        unparsed.filter(|old| ending(self.base.path(*old)) == ending(self.head.path(file))).count()
            >= FILES_OF_A_DIALECT
    }

    fn dead_imports(&self, file: FileId) -> Vec<(u32, Cause)> {
        let (facts, old_file) = (self.head.facts(file), self.comparison.other_file(HEAD, file));
        // Where an import leads does not rest on what other files hold, while the layout stays.
        let may_lead_elsewhere = if self.comparison.has_one_layout() {
            self.comparison.file_at[HEAD].contains_key(&file)
        } else {
            self.is_affected(HEAD, file)
        };
        if self.head.links[file].missing.is_empty()
            && !may_lead_elsewhere
            && !old_file.is_some_and(|old| self.imported_a_lost_file(old))
        {
            return Vec::new();
        }
        let links_by_reference = self.head.layout.language(file).traits.links_by_reference;
        let imports = facts
            .imports
            .iter()
            .filter(|import| import.mode != ImportMode::Declaration || links_by_reference);
        let dead = imports.filter(|import| self.is_newly_dead(file, old_file, import));
        dead.map(|import| {
            (import.line, Cause::NoModule { specifier: facts.name(import.specifier).to_owned() })
        })
        .collect()
    }

    fn imported_a_lost_file(&self, old_file: FileId) -> bool {
        let mut imported = self.base.links[old_file].files.iter();
        imported.any(|link| self.head.layout.tree.file(self.base.path(link.to)).is_none())
    }

    fn is_newly_dead(&self, file: FileId, old_file: Option<FileId>, import: &Import) -> bool {
        let facts = self.head.facts(file);
        let specifier = facts.name(import.specifier);
        let had_it = |old: &FileId| {
            let before = self.base.facts(*old);
            before.imports.iter().any(|earlier| before.name(earlier.specifier) == specifier)
        };
        let before = old_file.filter(had_it).map(|old| self.target(BASE, old, specifier));
        match self.target(HEAD, file, specifier) {
            _ if before == Some(Target::Missing) => false,
            Target::Data(path) if before != Some(Target::Data(path.clone())) => {
                !facts.contracts.is_guarded(import.line)
                    && !self.surroundings.may_supply(&path, self.head.path(file))
            }
            _ => self.destination(file, import) == Destination::Nowhere(None),
        }
    }

    fn missing_names(&self, file: FileId) -> Vec<(u32, Cause)> {
        if !self.is_affected(HEAD, file) {
            return Vec::new();
        }
        let (facts, traits) = (self.head.facts(file), self.head.layout.language(file).traits);
        let mut seen = FxHashSet::default();
        let wanted = facts.references.iter().filter(|reference| {
            (reference.how == How::IMPORTS || reference.how == How::CALLS)
                && matches!(facts.expr(reference.expr), Expr::Member(..))
                && seen.insert(reference.expr)
                && !facts.contracts.is_guarded(reference.line)
        });
        self.evaluate(HEAD, file, |evaluator| {
            let missing = wanted.filter_map(|reference| {
                let Presence::NotInModule(module) = evaluator.presence(file, reference.expr) else {
                    return None;
                };
                let (name, path) = (spelling(facts, reference)?, self.head.path(module));
                if self.may_gain(module, name)
                    || facts.stores_member(name)
                    || self.was_missing(file, name, module)
                {
                    return None;
                }
                let module = if traits.folder_is_scope { parent(path) } else { path };
                Some((reference.line, Cause::NoName { name: name.to_owned(), module: module.to_owned() }))
            });
            missing.collect()
        })
    }

    fn was_missing(&self, file: FileId, name: &str, module: FileId) -> bool {
        let Some(old) = self.comparison.other_file(HEAD, file) else { return false };
        let facts = self.base.facts(old);
        let mut namesakes =
            facts.references.iter().filter(|reference| spelling(facts, reference) == Some(name));
        // A module that made names as it ran is not known to have made one that it never spelled.
        let was_spelled = || {
            let source = self.comparison.other_file(HEAD, module).and_then(|old| self.source(BASE, old).ok());
            source.is_some_and(|source| {
                source
                    .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .any(|word| word == name)
            })
        };
        self.evaluate(BASE, old, |evaluator| {
            namesakes.any(|reference| match evaluator.presence(old, reference.expr) {
                Presence::NotInModule(_) => true,
                Presence::Unsure => !was_spelled(),
                _ => false,
            })
        })
    }

    fn lost_entry_points(&self) -> Vec<Fault> {
        let (before, now) = (&self.base.layout, &self.head.layout);
        let lost = self.comparison.files.iter().filter_map(|file| file.sides[BASE]);
        let lost = Vec::from_iter(lost.filter(|old| now.tree.file(before.tree.path(*old)).is_none()));
        let one_of_each_language = FxHashSet::from_iter(lost.iter().map(|old| before.language(*old)));
        let mut faults = Vec::new();
        for language in one_of_each_language {
            let [earlier, entries] = [before, now].map(|layout| {
                layout
                    .resolver_of(language)
                    .map(|resolver| resolver.entry_points(&layout.tree))
                    .unwrap_or_default()
            });
            for old in earlier {
                let Some(source) = old.source.filter(|source| lost.contains(source)) else { continue };
                let source = before.tree.path(source);
                let is_dead = entries.iter().any(|new| {
                    new.source.is_none() && (&new.manifest, &new.written) == (&old.manifest, &old.written)
                });
                let stem = source.rsplit_once('.').map_or(source, |(stem, _)| stem);
                if !is_dead || is_sample(&old.manifest) || self.surroundings.may_supply(stem, source) {
                    continue;
                }
                let text = now.tree.configs.get(old.manifest.as_str()).map_or("", |text| text);
                let line =
                    text.lines().position(|line| line.contains(&old.written)).map_or(1, |at| at as u32 + 1);
                let cause = Cause::NoEntryPoint { entry: old.written, source: source.to_owned() };
                faults.push(Fault { file: old.manifest, line, cause });
            }
        }
        faults.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
        faults
    }
}

fn is_sample(path: &str) -> bool {
    let is_marked = |name: &str| {
        let first_word = name.trim_matches('_').split('-').next().unwrap_or(name);
        SAMPLE_FOLDERS.contains(&first_word.trim_end_matches('s'))
    };
    path.contains("{{") || parent(path).split('/').any(is_marked)
}
