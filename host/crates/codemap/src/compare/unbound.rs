//! Uses at the head that spell a name which the base bound, and that bind no more.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shadowlens_api::breaks::{Doubt, Misfit};

use super::breaks::Finding;
use super::inquiry::{Destination, Inquiry};
use super::{BASE, Change, HEAD};
use crate::error::Error;
use crate::facts::{DefId, Expr, Facts, How, Kind, Reference, TOP, UNKNOWN, is_compound};
use crate::graph::User;
use crate::lang::Members;
use crate::link::{Evaluator, Presence, Sym, is_unreadable};
use crate::lookups::union;
use crate::tree::{FileId, is_under};

/// What one name meant in a file of the base.
#[derive(Default)]
struct Meanings<'a> {
    /// By the symbol that has the use. If any meaning came to harm, only those that did.
    bound: Vec<(&'a Reference, Sym)>,
    /// Of those, the first of each kind of use in the file.
    firsts: Vec<(&'a Reference, Sym)>,
    /// The symbols in which it was also written on something unknown.
    unbound_in: Vec<DefId>,
}

impl<'a> Meanings<'a> {
    fn settle(&mut self, is_harmed: impl Fn(Sym) -> bool) {
        if self.bound.iter().any(|(_, symbol)| is_harmed(*symbol)) {
            self.bound.retain(|(_, symbol)| is_harmed(*symbol));
        }
        for &(used, symbol) in &self.bound {
            if self.firsts.iter().all(|(first, _)| first.how != used.how) {
                self.firsts.push((used, symbol));
            }
        }
        self.bound.sort_by_key(|(used, _)| used.from);
    }

    /// One in the same symbol if there is any, and of the same kind if there is any.
    fn likeliest(&self, was_in: Option<DefId>, how: How) -> Option<(&'a Reference, Sym)> {
        let start = self.bound.partition_point(|(used, _)| Some(used.from) < was_in);
        let own = &self.bound[start..self.bound.partition_point(|(used, _)| Some(used.from) <= was_in)];
        let among = if own.is_empty() { &self.firsts } else { own };
        among.iter().find(|(used, _)| used.how == how).or(among.first()).copied()
    }
}

impl Inquiry<'_> {
    pub fn unbound_uses(&self) -> Result<Vec<Finding>, Error> {
        let files = self.files_that_may_lose_links().into_par_iter();
        let pairs = files.filter_map(|old| Some((old, self.comparison.other_file(BASE, old)?)));
        let found = pairs.filter(|&(old, new)| self.may_have_lost_a_link(old, new));
        let found: Result<Vec<_>, _> = found.map(|(old, new)| self.unbound_in(old, new)).collect();
        Ok(found?.into_iter().flatten().collect())
    }

    /// In order, as the base has them.
    fn files_that_may_lose_links(&self) -> Vec<FileId> {
        let comparison = self.comparison;
        let mut symbols =
            comparison.symbols.iter().filter_map(|it| it.sides[BASE]).filter(|old| old.def != TOP);
        let has_losses = !comparison.has_one_layout() || symbols.any(|old| self.fate(old).is_some());
        let files = if has_losses { comparison.affected_files(BASE) } else { comparison.changed_files(BASE) };
        union([comparison.relinked_files(BASE), files].concat())
    }

    fn may_have_lost_a_link(&self, old: FileId, new: FileId) -> bool {
        let (before, now) = (&self.base.links[old].edges, &self.head.links[new].edges);
        if before.len() == now.len() && !self.is_affected(BASE, old) {
            return false;
        }
        // A symbol's uses of itself are no links.
        let mut own = (0..self.base.facts(old).defs.len() as DefId).map(|def| Sym { file: old, def });
        if own.any(|symbol| self.comparison.change_of(BASE, symbol) == Change::Renamed) {
            return true;
        }
        let kept = FxHashSet::from_iter(now.iter().map(|edge| (edge.from, edge.to)));
        before.iter().any(|edge| {
            let [from, to] = [Sym { file: old, def: edge.from }, edge.to]
                .map(|symbol| self.comparison.other_symbol(BASE, symbol));
            self.fate(edge.to).is_some()
                || from.zip(to).is_none_or(|(from, to)| !kept.contains(&(from.def, to)))
        })
    }

    /// What befell a symbol of the base, if that can take its name from a use.
    pub fn fate(&self, old: Sym) -> Option<Change> {
        let (comparison, def) = (self.comparison, self.base.facts(old.file).def(old.def));
        let Some(new) = comparison.other_symbol(BASE, old) else {
            let goes_with_parent = def.parent != TOP
                && self.base.facts(old.file).def(def.parent).kind != Kind::Module
                && comparison.change_of(BASE, Sym { def: def.parent, ..old }) == Change::Removed;
            return (!goes_with_parent).then_some(Change::Removed);
        };
        if comparison.change_of(BASE, old) == Change::Renamed {
            let is_same = self.base.layout.language(old.file).traits.strictness.ignores_case
                && (def.is_type || matches!(def.kind, Kind::Function | Kind::Method))
                && self.base.own_name(old).eq_ignore_ascii_case(self.head.own_name(new));
            return (!is_same).then_some(Change::Renamed);
        }
        // A skipped file has no symbols.
        let now = self.head.facts(new.file).defs.get(new.def as usize)?;
        if def.parent == TOP && self.base.path(old.file) != self.head.path(new.file) {
            Some(Change::Moved)
        } else {
            (def.is_exported && !now.is_exported).then_some(Change::Unexported)
        }
    }

    fn meanings(&self, file: FileId) -> FxHashMap<&str, Meanings<'_>> {
        let (facts, mut all) = (self.base.facts(file), FxHashMap::<_, Meanings<'_>>::default());
        self.evaluate(BASE, file, |evaluator| {
            for reference in facts.references.iter().filter(|reference| reference.how != How::PATH) {
                let Some(name) = spelling(facts, reference) else { continue };
                let (value, meanings) =
                    (evaluator.resolve(file, reference.expr), all.entry(name).or_default());
                meanings.bound.extend(value.symbols().map(|symbol| (reference, symbol)));
                meanings.unbound_in.extend((!value.is_known()).then_some(reference.from));
            }
        });
        all.values_mut().for_each(|meanings| meanings.settle(|symbol| self.fate(symbol).is_some()));
        all
    }

    fn unbound_in(&self, old_file: FileId, file: FileId) -> Result<Vec<Finding>, Error> {
        let (mut meanings, facts) = (self.meanings(old_file), self.head.facts(file));
        let guarded = imported_under_guard(facts);
        let findings = self.evaluate(HEAD, file, |evaluator| {
            let (mut findings, mut quoted) = (Vec::new(), None);
            for reference in facts.references.iter().filter(|reference| reference.how != How::PATH) {
                let Some(meanings) = spelling(facts, reference).and_then(|name| meanings.get_mut(name))
                else {
                    continue;
                };
                let from = Sym { file, def: reference.from };
                let was_in = self
                    .comparison
                    .other_symbol(HEAD, from)
                    .filter(|was| was.file == old_file)
                    .map(|was| was.def);
                let Some((earlier, symbol)) = meanings.likeliest(was_in, reference.how) else { continue };
                let used = Used { file, reference, old_file, earlier, symbol };
                let value = evaluator.resolve(file, reference.expr);
                if value.is_known() {
                    let now =
                        self.comparison.other_symbol(BASE, symbol).filter(|now| value.symbols().eq([*now]));
                    findings
                        .extend(now.map(|now| self.hidden(&used, now, &mut quoted)).transpose()?.flatten());
                    continue;
                }
                let Some(finding) = self.unbound(&used, &guarded, evaluator) else { continue };
                // A name that was unbound here before is another thing of that spelling.
                let namesake = meanings.unbound_in.iter().position(|def| Some(*def) == was_in);
                match (namesake, finding.doubt) {
                    (Some(at), _)
                        if finding.doubt.is_some() || !self.comparison.file_at[HEAD].contains_key(&file) =>
                    {
                        meanings.unbound_in.swap_remove(at);
                    }
                    (_, Some(Doubt::Unseen)) if Some(earlier.from) != was_in => {}
                    _ => findings.push(finding),
                }
            }
            Ok::<_, Error>(findings)
        })?;
        self.lines_to_edit(file, findings)
    }

    fn unbound(
        &self,
        used: &Used<'_>,
        guarded: &FxHashSet<&str>,
        evaluator: &mut Evaluator<'_>,
    ) -> Option<Finding> {
        let Used { file, reference, symbol, .. } = *used;
        let (facts, fate) = (self.head.facts(file), self.fate(symbol));
        let home = self.comparison.other_file(BASE, symbol.file);
        if home.is_some_and(|home| is_unreadable(self.head.facts(home)))
            || is_unreadable(self.base.facts(symbol.file))
        {
            return None;
        }
        if reference.how.has_any(How::REDEFINES) {
            let stranded = used.finding(Change::Renamed, Misfit::Stranded, Some(Doubt::Tolerated));
            return (fate == Some(Change::Renamed)).then_some(stranded);
        }
        let name = spelling(facts, reference)?;
        let presence = if fate == Some(Change::Renamed) && self.is_beyond_macros(symbol) {
            evaluator.presence_without_macros(file, reference.expr)
        } else {
            evaluator.presence(file, reference.expr)
        };
        let is_sure = match presence {
            Presence::Present | Presence::Unreadable => return None,
            Presence::Behind(import) => {
                let import = &facts.imports[import as usize];
                let Destination::Nowhere(doubt) = self.destination(file, import) else { return None };
                let misfit = Misfit::NoModule { specifier: facts.name(import.specifier).to_owned() };
                let change = fate.filter(|change| *change != Change::Unexported)?;
                return Some(Finding { line: import.line, ..used.finding(change, misfit, doubt) });
            }
            Presence::Unsure if fate.is_none() || self.has_turned_to_a_package(used) => return None,
            // No global is likely to have the name that this very file has just given up.
            Presence::Unsure => {
                (fate == Some(Change::Renamed) && home == Some(file) && is_bare_global(facts, reference))
                    || self.is_lost_type(used, name)
            }
            Presence::NotInModule(module) => !self.may_gain(module, name),
            Presence::NotInScope => {
                !self.head.layout.language(file).traits.folder_is_scope || !self.may_gain(file, name)
            }
            Presence::NotInTypes(_)
                if self.base.facts(symbol.file).def(symbol.def).is_type && is_bare(facts, reference) =>
            {
                self.is_lost_type(used, name)
            }
            // A bare name may be a local one that the reader has missed.
            Presence::NotInTypes(_) if is_bare(facts, reference) && reference.how != How::CALLS => false,
            Presence::NotInTypes(types) => self.surely_lack(&types, used, evaluator),
        };
        if fate.is_none() && self.comparison.change_of(BASE, symbol) == Change::Renamed {
            return None;
        }
        // With its symbol unharmed, a use that the range rewrote is its own fault.
        let change = fate.or_else(|| self.is_written_as_before(used).then_some(Change::Unexported))?;
        let doubt = if facts.contracts.is_guarded(reference.line) || guarded.contains(name) {
            Some(Doubt::Guarded)
        } else {
            (!is_sure || reference.how.has_any(How::QUIET)).then_some(Doubt::Unseen)
        };
        (fate.is_some() || doubt.is_none()).then(|| used.finding(change, Misfit::Unbound, doubt))
    }

    /// The macros around it did not make its name while it had it, and its file has gained none. A derived trait
    /// may well have a method of one plain word.
    fn is_beyond_macros(&self, old: Sym) -> bool {
        let before = self.base.facts(old.file);
        let Some(now) = self.comparison.other_file(BASE, old.file) else { return false };
        self.base.layout.language(old.file).traits.strictness.refuses_namesakes
            && (before.def(old.def).kind != Kind::Method || is_compound(self.base.own_name(old)))
            && self.head.facts(now).contracts.open_scopes.len() <= before.contracts.open_scopes.len()
    }

    /// In a language with namespaces: the file asks for the type as before, and nothing else can supply it.
    fn is_lost_type(&self, used: &Used<'_>, name: &str) -> bool {
        let (before, now) = (self.base.facts(used.old_file), self.head.facts(used.file));
        let (def, home) =
            (self.base.facts(used.symbol.file).def(used.symbol.def), self.base.path(used.symbol.file));
        let strictness = self.head.layout.language(used.file).traits.strictness;
        let import = |facts: &Facts| {
            let mut specifiers = facts.imports.iter().map(|import| facts.name(import.specifier));
            specifiers.find(|specifier| specifier.rsplit('.').next() == Some(name)).map(str::to_owned)
        };
        let is_asked_as_before = import(before) == import(now)
            && (is_bare(now, used.reference) || used.reference.how == How::IMPORTS)
            && (import(now).is_some() || (now.globs.is_empty() && !(strictness.is_built_in)(name)));
        let stem = home.rsplit_once('.').map_or(home, |(stem, _)| stem);
        (strictness.needs_type)(used.reference.how)
            && def.is_type
            && def.parent == TOP
            && is_asked_as_before
            && !self.surroundings.has_new_build(home)
            && (self.head.layout.tree.file(home).is_some() || !self.surroundings.may_supply(stem, home))
    }

    fn surely_lack(&self, types: &[Sym], used: &Used<'_>, evaluator: &mut Evaluator<'_>) -> bool {
        let strictness = self.head.layout.language(used.file).traits.strictness;
        match (strictness.members)(self.head.path(used.file)) {
            Members::Open => false,
            Members::Declared => true,
            Members::Dynamic => {
                let was_method = self.base.facts(used.symbol.file).def(used.symbol.def).kind == Kind::Method;
                let Some(name) = spelling(evaluator.facts(used.file), used.reference) else { return false };
                // The value may be of a subtype that has the name.
                let lacks_it =
                    |subtype| matches!(evaluator.in_type(subtype, 0, name), Presence::NotInTypes(_));
                let mut around = types.iter().map(|owner| owner.file).chain([used.file]);
                was_method
                    && !around.any(|file| self.head.facts(file).stores_member(name))
                    && used.reference.how == How::CALLS
                    && self.subtypes(types).into_iter().all(lacks_it)
            }
        }
    }

    fn has_turned_to_a_package(&self, used: &Used<'_>) -> bool {
        let had = &self.base.links[used.old_file].packages;
        let mut has = self.head.links[used.file].packages.iter();
        has.any(|package| !package.is_standard && had.iter().all(|old| old.name != package.name))
    }

    fn is_written_as_before(&self, used: &Used<'_>) -> bool {
        let (before, now) = (self.base.facts(used.old_file), self.head.facts(used.file));
        !self.comparison.file_at[HEAD].contains_key(&used.file)
            || specifier(now, used.reference).is_some_and(|now| Some(now) == specifier(before, used.earlier))
    }

    /// A private name still resolves on the map, though a compiler would refuse it.
    fn hidden(
        &self,
        used: &Used<'_>,
        now: Sym,
        quoted: &mut Option<QuotedKeys>,
    ) -> Result<Option<Finding>, Error> {
        let (home, traits) = (self.head.facts(now.file), self.head.layout.language(now.file).traits);
        let (def, [home_path, path]) =
            (home.def(now.def), [now.file, used.file].map(|file| self.head.path(file)));
        let is_of_a_trait =
            home.extensions.iter().any(|part| part.base != UNKNOWN && part.members.contains(&now.def));
        if self.fate(used.symbol) != Some(Change::Unexported)
            || (def.parent == TOP && !traits.links_by_reference)
            || is_of_a_trait
            || is_under(path, (traits.private_within)(home_path))
            || now.file == used.file
        {
            return Ok(None);
        }
        let is_hidden = (traits.strictness.hides)(home_path, path);
        if !is_hidden && traits.strictness.closes_modules {
            return Ok(None);
        }
        // TypeScript lets `value['name']` reach a private member.
        let quoted = match quoted {
            Some(known) => known,
            None => quoted.insert(quoted_keys(&self.source(HEAD, used.file)?)),
        };
        let is_quoted = quoted.contains(&(used.reference.line, home.name(def.name).to_owned()));
        let is_guarded = self.head.facts(used.file).contracts.is_guarded(used.reference.line);
        let doubt =
            if is_guarded { Some(Doubt::Guarded) } else { (!is_hidden).then_some(Doubt::NeedsCompiler) };
        Ok((!is_quoted).then(|| used.finding(Change::Unexported, Misfit::Private, doubt)))
    }
}

fn imported_under_guard(facts: &Facts) -> FxHashSet<&str> {
    let imports = facts.references.iter().filter(|reference| reference.how == How::IMPORTS);
    let guarded = imports.filter(|import| facts.contracts.is_guarded(import.line));
    guarded.filter_map(|import| spelling(facts, import)).collect()
}

/// The line and the name of each `['name']` in a file.
type QuotedKeys = FxHashSet<(u32, String)>;

fn quoted_keys(source: &str) -> QuotedKeys {
    let keys = (1..).zip(source.lines()).flat_map(|(number, line)| {
        let keys = line
            .split('[')
            .skip(1)
            .filter_map(|rest| rest.strip_prefix(['\'', '"'])?.split(['\'', '"']).next());
        keys.map(move |key| (number, key.to_owned()))
    });
    keys.collect()
}

/// A reference of the head, with the one of the base that is most like it.
#[derive(Clone, Copy)]
struct Used<'a> {
    file: FileId,
    reference: &'a Reference,
    old_file: FileId,
    earlier: &'a Reference,
    /// What `earlier` meant.
    symbol: Sym,
}

impl Used<'_> {
    fn finding(&self, change: Change, misfit: Misfit, doubt: Option<Doubt>) -> Finding {
        let &Reference { from, how, line, expr } = self.reference;
        let user = User { from: Sym { file: self.file, def: from }, how, line };
        Finding { expr: Some(expr), ..Finding::new(self.symbol, change, user, misfit, doubt) }
    }
}

/// The name as it is written.
pub fn spelling<'f>(facts: &'f Facts, reference: &Reference) -> Option<&'f str> {
    let name = match facts.expr(reference.expr) {
        Expr::Def(def) => facts.name(facts.def(*def).name),
        Expr::Lookup(_, name) => facts.name(*name).trim_end_matches('!'),
        other => facts.name(other.name()?),
    };
    Some(name.trim_matches('.'))
}

fn is_bare(facts: &Facts, reference: &Reference) -> bool {
    matches!(facts.expr(reference.expr), Expr::Visible(visible) if visible.qualifier.is_none())
}

fn is_bare_global(facts: &Facts, reference: &Reference) -> bool {
    matches!(facts.expr(reference.expr), Expr::Lookup(_, name) if facts.name(*name).ends_with('!'))
}

/// Of the import that names it.
fn specifier<'f>(facts: &'f Facts, reference: &Reference) -> Option<&'f str> {
    let Expr::Member(of, _) = facts.expr(reference.expr) else { return None };
    let (Expr::Import(import) | Expr::Required(import)) = facts.expr(*of) else { return None };
    Some(facts.name(facts.imports[*import as usize].specifier))
}
