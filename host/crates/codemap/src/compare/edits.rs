//! From the uses that lost their name to the lines that need an edit.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use shadowlens_api::breaks::{Doubt, Misfit};

use super::breaks::Finding;
use super::inquiry::Inquiry;
use super::unbound::spelling;
use super::{Change, HEAD};
use crate::error::Error;
use crate::facts::{How, TOP, is_compound};
use crate::graph::User;
use crate::link::Sym;
use crate::tree::FileId;

/// Each costs a pass over the project.
const MAX_LOST_MEMBERS: usize = 100;

impl Inquiry<'_> {
    /// Adds the lines that repeat a use, and puts at its import a use that only the import has to follow.
    pub fn lines_to_edit(&self, file: FileId, mut findings: Vec<Finding>) -> Result<Vec<Finding>, Error> {
        if findings.is_empty() {
            return Ok(findings);
        }
        let facts = self.head.facts(file);
        let mut repeats = FxHashMap::<_, Vec<u32>>::default();
        for again in &facts.repeats {
            repeats.entry((again.from, again.expr, again.how)).or_default().push(again.line);
        }
        let first_uses = findings.iter().filter(|found| !matches!(found.misfit, Misfit::NoModule { .. }));
        let later = first_uses.flat_map(|first| {
            let lines = first.expr.and_then(|expr| repeats.get(&(first.user.from.def, expr, first.user.how)));
            lines.into_iter().flatten().map(move |&line| Finding {
                line,
                user: User { line, ..first.user },
                doubt: facts.contracts.is_guarded(line).then_some(Doubt::Guarded).or(first.doubt),
                ..first.clone()
            })
        });
        let later = Vec::from_iter(later);

        let imports = findings.iter().filter(|found| found.user.how == How::IMPORTS);
        let imports = FxHashMap::from_iter(imports.map(|import| (import.symbol, import.clone())));
        let source = self.source(HEAD, file)?;
        let lines = Vec::from_iter(source.lines());
        let first_count = findings.len();
        findings.extend(later);
        // What repeats an import, as `export { name }` does, is a use of it.
        let uses = findings
            .iter_mut()
            .enumerate()
            .filter(|(at, found)| found.user.how != How::IMPORTS || *at >= first_count);
        for (_, found) in uses {
            let Some(import) = imports.get(&found.symbol) else { continue };
            let name = self.base.own_name(found.symbol);
            let is_spelled = lines.get(found.line as usize - 1).is_some_and(|line| {
                line.split(|letter: char| !letter.is_alphanumeric() && !"_$#".contains(letter))
                    .any(|word| word == name)
            });
            if !is_spelled || matches!(found.change, Change::Moved | Change::Unexported) {
                (found.line, found.misfit, found.doubt) = (import.line, import.misfit.clone(), import.doubt);
            }
        }
        Ok(findings)
    }

    /// The name of a lost member on values of unknown type. With no other finding for the member, only after
    /// a rename that left a telling name to nothing else.
    pub fn possible_uses(&self, findings: &[Finding]) -> Vec<Finding> {
        let is_member = |symbol: Sym| {
            let def = self.base.facts(symbol.file).def(symbol.def);
            def.parent != TOP || def.owner.is_some()
        };
        let renamed = self.comparison.symbols.iter().filter(|changed| changed.change == Change::Renamed);
        let renamed = renamed.filter_map(|changed| changed.sides[super::BASE]).filter(|old| {
            let name = self.base.own_name(*old);
            is_compound(name) && !self.base.is_test(*old) && self.head.named(name).next().is_none()
        });
        let unbound = findings.iter().filter(|found| {
            matches!(found.misfit, Misfit::Unbound | Misfit::Stranded)
                && matches!(found.change, Change::Renamed | Change::Removed)
        });
        let lost = renamed
            .map(|old| (old, Change::Renamed))
            .chain(unbound.map(|found| (found.symbol, found.change)));
        let lost = BTreeMap::from_iter(lost.filter(|(symbol, _)| is_member(*symbol)));
        let mut told = FxHashSet::from_iter(
            findings.iter().map(|found| (self.base.own_name(found.symbol), found.user.from.file, found.line)),
        );
        let mut possible = Vec::new();
        for (symbol, change) in lost.into_iter().take(MAX_LOST_MEMBERS) {
            let name = self.base.own_name(symbol);
            let mut files = BTreeSet::from_iter(
                self.head.files_with_unresolved(name, self.base.layout.language(symbol.file)),
            );
            // Code that the range wrote means something else by it.
            files.retain(|file| self.had_the_name(*file, name));
            for file in files {
                let uses = self.head.unresolved_in(file, name).into_iter();
                possible.extend(uses.filter(|used| told.insert((name, file, used.line))).map(|used| {
                    let user = User { from: Sym { file, def: used.from }, how: used.how, line: used.line };
                    Finding::new(symbol, change, user, Misfit::Unbound, Some(Doubt::UnknownType))
                }));
            }
        }
        possible
    }

    fn had_the_name(&self, file: FileId, name: &str) -> bool {
        self.comparison.other_file(HEAD, file).is_some_and(|old| {
            let facts = self.base.facts(old);
            facts.references.iter().any(|reference| spelling(facts, reference) == Some(name))
        })
    }
}
