//! Uses at the head that do not fit a signature which the range changed.

use std::collections::BTreeSet;
use std::ops::Range;

use shadowlens_api::breaks::{Doubt, Misfit};

use super::arity::Given;
use super::breaks::Finding;
use super::inquiry::Inquiry;
use super::written_types::{Role, still_fits};
use super::{BASE, Change, HEAD};
use crate::contracts::{Call, Receiver, Signature};
use crate::error::Error;
use crate::facts::{FOREIGN, Facts, How, Kind, TOP, is_compound};
use crate::graph::User;
use crate::lang::Members;
use crate::link::{Callee, Sym, is_unreadable};
use crate::map::CodeMap;
use crate::tree::FileId;

/// A function as one side has it.
struct Declared<'a> {
    symbol: Sym,
    facts: &'a Facts,
    source: String,
    overloads: Vec<&'a Signature>,
}

impl Declared<'_> {
    /// That of the first overload, if none fits.
    fn misfit(&self, given: &Given<'_>, is_on_type: bool) -> Option<Misfit> {
        let each = self.overloads.iter().map(|signature| given.misfit(self.facts, signature, is_on_type));
        each.collect::<Option<Vec<_>>>()?.into_iter().next()
    }

    fn written(&self, bytes: Option<&Range<u32>>) -> Option<&str> {
        self.source.get(bytes?.start as usize..bytes?.end as usize)
    }
}

impl Inquiry<'_> {
    pub fn misfitting_calls(&self) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        for changed in &self.comparison.symbols {
            let [Some(old), Some(new)] = changed.sides else { continue };
            if !(matches!(changed.change, Change::Signature | Change::Renamed)
                || self.has_new_parameters(old, new))
                || (self.head.graph().users(new).is_empty() && !self.is_telling_method(new))
                || self.has_new_access(old, new)
            {
                continue;
            }
            let (before, now) = (self.declared(BASE, old)?, self.declared(HEAD, new)?);
            if !now.overloads.is_empty() {
                // A signature in mid-edit says nothing yet.
                if !is_unreadable(now.facts) {
                    let files =
                        BTreeSet::from_iter(self.head.graph().users(new).iter().map(|user| user.from.file));
                    findings.extend(files.into_iter().flat_map(|file| self.calls_in(file, &before, &now)));
                    findings.extend(self.possible_calls(&before, &now));
                }
            } else if changed.change == Change::Signature
                && self.is_compiled(new)
                && !self.is_only_widened(&before, &now)
                && !is_now_made(&before, &now)
            {
                findings.extend(self.users_not_updated(old, new));
            }
        }
        Ok(findings)
    }

    /// The text of a constructor may lack its name, and with that a signature. A dataclass has one in its fields.
    fn has_new_parameters(&self, old: Sym, new: Sym) -> bool {
        let [before, now] = [(self.base, old), (self.head, new)].map(|(map, symbol)| {
            let overloads = map.facts(symbol.file).contracts.signatures_of(symbol.def);
            overloads.map(move |signature| {
                let required = signature.parameters.iter().filter(|parameter| !parameter.is_optional).count();
                let names =
                    signature.parameters.iter().map(|parameter| map.facts(symbol.file).name(parameter.name));
                (required, Vec::from_iter(names), signature.takes_more)
            })
        });
        new.def != TOP
            && (self.comparison.change_of(BASE, old) >= Change::Code
                || self.head.facts(new.file).defs.get(new.def as usize).is_some_and(|def| def.is_type))
            && !before.eq(now)
    }

    fn is_compiled(&self, symbol: Sym) -> bool {
        let strictness = self.head.layout.language(symbol.file).traits.strictness;
        (strictness.members)(self.head.path(symbol.file)) != Members::Dynamic
    }

    fn declared(&self, side: usize, symbol: Sym) -> Result<Declared<'_>, Error> {
        let facts = self.comparison.maps[side].facts(symbol.file);
        let overloads = facts.contracts.signatures_of(symbol.def).collect();
        Ok(Declared { symbol, facts, source: self.source(side, symbol.file)?, overloads })
    }

    /// A property whose declaration only gained something, as `?` or a member of a union.
    fn is_only_widened(&self, before: &Declared<'_>, now: &Declared<'_>) -> bool {
        let tokens = |side: usize, symbol: Sym| {
            &self.comparison.digests[side][&symbol.file].part(symbol.def).signature
        };
        let mut remaining = tokens(HEAD, now.symbol).iter();
        now.facts.def(now.symbol.def).kind == Kind::Property
            && tokens(BASE, before.symbol).iter().all(|token| remaining.any(|kept| kept == token))
    }

    /// Without a signature to hold them against, all that can be said is that they were left as they were.
    fn users_not_updated(&self, old: Sym, new: Sym) -> impl Iterator<Item = Finding> {
        let users = self.head.graph().users(new).iter();
        users.filter(|user| user.how != How::IMPORTS && self.is_same_code(user.from)).map(move |&user| {
            Finding::new(old, Change::Signature, user, Misfit::Redeclared, Some(Doubt::NeedsCompiler))
        })
    }

    fn is_same_code(&self, symbol: Sym) -> bool {
        self.comparison.change_of(HEAD, symbol) <= Change::Export
    }

    fn calls_in(&self, file: FileId, before: &Declared<'_>, now: &Declared<'_>) -> Vec<Finding> {
        self.evaluate(HEAD, file, |evaluator| {
            let found = self.head.facts(file).contracts.calls.iter().filter_map(|call| {
                let callee = evaluator.callee(file, call.callee);
                let (misfit, doubt) = callee
                    .symbols
                    .contains(&now.symbol)
                    .then(|| self.judge(file, call, &callee, before, now))??;
                let user = User { from: Sym { file, def: call.from }, how: How::CALLS, line: call.line };
                Some(Finding::new(before.symbol, Change::Signature, user, misfit, doubt))
            });
            found.collect()
        })
    }

    /// Its name on a value of unknown type most likely means it.
    fn is_telling_method(&self, symbol: Sym) -> bool {
        let def = self.head.facts(symbol.file).defs.get(symbol.def as usize);
        def.is_some_and(|def| def.kind == Kind::Method)
            && is_compound(self.head.own_name(symbol))
            && self.head.named(self.head.own_name(symbol)).eq([symbol])
    }

    /// Calls on values of unknown type that were left as they were, and fit only the old signature.
    fn possible_calls(&self, before: &Declared<'_>, now: &Declared<'_>) -> Vec<Finding> {
        if !self.is_telling_method(now.symbol) {
            return Vec::new();
        }
        let (name, mut findings) = (self.head.own_name(now.symbol), Vec::new());
        for file in self.head.files_with_unresolved(name, self.head.layout.language(now.symbol.file)) {
            let (facts, unresolved) = (self.head.facts(file), self.head.unresolved_in(file, name));
            let is_unresolved = |call: &&Call| unresolved.iter().any(|used| used.expr == call.callee);
            for call in facts.contracts.calls.iter().filter(is_unresolved) {
                let given = Given::new(facts, &call.arguments);
                if let (None, Some(misfit)) = (before.misfit(&given, false), now.misfit(&given, false))
                    && self.was_called_so(file, call, &given)
                {
                    let user = User { from: Sym { file, def: call.from }, how: How::CALLS, line: call.line };
                    findings.push(Finding::new(
                        before.symbol,
                        Change::Signature,
                        user,
                        misfit,
                        Some(Doubt::UnknownType),
                    ));
                }
            }
        }
        findings
    }

    fn judge(
        &self,
        file: FileId,
        call: &Call,
        callee: &Callee,
        before: &Declared<'_>,
        now: &Declared<'_>,
    ) -> Option<(Misfit, Option<Doubt>)> {
        let facts = self.head.facts(file);
        let given = Given::new(facts, &call.arguments);
        let is_on_type = callee.is_on_type == Some(true);
        let Some(misfit) = now.misfit(&given, is_on_type) else {
            let is_left = self.is_same_code(Sym { file, def: call.from })
                && is_retyped(self.head, &given, is_on_type, [before, now]);
            return is_left.then_some((Misfit::Redeclared, Some(Doubt::NeedsCompiler)));
        };
        if before.misfit(&given, is_on_type).is_some() && self.was_called_so(file, call, &given) {
            return None;
        }
        let strictness = self.head.layout.language(file).traits.strictness;
        let doubts = |file: FileId| {
            (self.head.layout.language(file).traits.strictness.doubts_arguments)(self.head.path(file))
        };
        let others = Vec::from_iter(callee.symbols.iter().copied().filter(|other| *other != now.symbol));
        // A header's declaration speaks for the definition.
        if !now.facts.def(now.symbol.def).is_declaration
            && others.iter().any(|other| {
                self.head.facts(other.file).def(other.def).is_declaration
                    && !self.may_fit(*other, &given, is_on_type)
            })
        {
            return None;
        }
        let may_be_inherited =
            strictness.inherits_overloads && self.may_mean_another_overload(callee, now, &given)?;
        let is_receiver_unknown = callee.is_on_type.is_none()
            && now.overloads.iter().any(|signature| signature.receiver != Receiver::None);
        let doubt = if facts.contracts.is_guarded(call.line) {
            Some(Doubt::Guarded)
        } else if let Some(doubt) = doubts(file).or(doubts(now.symbol.file)) {
            Some(doubt)
        } else {
            let is_rival = |other: &Sym| {
                self.head.name(*other) != self.head.name(now.symbol)
                    || self.may_fit(*other, &given, is_on_type)
            };
            let is_unsure = others.iter().any(is_rival)
                || may_be_inherited
                || is_receiver_unknown
                || is_unreadable(facts)
                || now.overloads.iter().any(|signature| signature.is_wrapped)
                || self.may_be_replaced(now, &given, is_on_type);
            is_unsure.then_some(Doubt::Unseen)
        };
        Some((misfit, doubt))
    }

    fn was_called_so(&self, file: FileId, call: &Call, given: &Given<'_>) -> bool {
        let Some(old_file) = self.comparison.other_file(HEAD, file) else { return false };
        let (before, now) = (self.base.facts(old_file), self.head.facts(file));
        let written = |facts: &Facts, call: &Call| {
            facts.expr(call.callee).name().map(|name| facts.name(name).to_owned())
        };
        let mut earlier = before.contracts.calls.iter();
        earlier.any(|old| {
            written(before, old) == written(now, call) && Given::new(before, &old.arguments) == *given
        })
    }

    /// Where no compiler holds the call to this declaration, a later assignment or an override may take it.
    fn may_be_replaced(&self, now: &Declared<'_>, given: &Given<'_>, is_on_type: bool) -> bool {
        let strictness = self.head.layout.language(now.symbol.file).traits.strictness;
        let declarations = now.facts.spans.iter().filter(|span| span.def == now.symbol.def).count();
        let users = self.head.graph().users(now.symbol).iter();
        let mut overrides = users.filter(|user| user.how.has_any(How::OVERRIDES)).map(|user| user.from);
        (strictness.members)(self.head.path(now.symbol.file)) != Members::Declared
            && (declarations > now.overloads.len()
                || overrides.any(|heir| self.may_fit(heir, given, is_on_type)))
    }

    /// Also true of what has no signature.
    fn may_fit(&self, symbol: Sym, given: &Given<'_>, is_on_type: bool) -> bool {
        let facts = self.head.facts(symbol.file);
        let mut overloads = facts.contracts.signatures_of(symbol.def).peekable();
        overloads.peek().is_none()
            || overloads.any(|signature| given.misfit(facts, signature, is_on_type).is_none())
    }

    /// `None` if the call surely means another.
    fn may_mean_another_overload(
        &self,
        callee: &Callee,
        now: &Declared<'_>,
        given: &Given<'_>,
    ) -> Option<bool> {
        let parent = |member: Sym| Sym { def: self.head.facts(member.file).def(member.def).parent, ..member };
        let owner = parent(now.symbol);
        if let Some(class) = callee.class {
            return (class == owner).then(|| now.facts.contracts.open_scopes.contains(&owner.def));
        } else if owner.def == TOP {
            return Some(true);
        }
        let (ancestors, is_closed) = self
            .evaluate(HEAD, owner.file, |evaluator| (evaluator.ancestors(owner), evaluator.is_closed(owner)));
        let name = self.head.own_name(now.symbol);
        let mut inherited = ancestors.iter().flat_map(|ancestor| self.head.members_named(*ancestor, name));
        if inherited.any(|other| self.may_fit(other, given, false)) {
            return None;
        }
        // An extension method, or an interface of the value's own type, may have one that fits.
        let is_rival = |other: Sym| {
            let (facts, holder) = (self.head.facts(other.file), parent(other));
            !facts.def(other.def).receivers.is_empty()
                || (holder.def != TOP
                    && facts.def(holder.def).kind == Kind::Interface
                    && self.may_fit(other, given, false))
        };
        let is_built_in = (self.head.layout.language(owner.file).traits.strictness.is_built_in)(name);
        Some(!is_closed || is_built_in || self.head.named(name).any(is_rival))
    }
}

/// A function that became the result of a call, as of `memo(…)` or `sync.OnceValue(…)`, shows no signature to differ.
fn is_now_made(before: &Declared<'_>, now: &Declared<'_>) -> bool {
    let def = now.facts.def(now.symbol.def);
    !before.overloads.is_empty()
        && matches!(def.kind, Kind::Variable | Kind::Constant)
        && def.value != FOREIGN
}

/// Whether no overload takes all that this call could give before, and gives no more than before.
fn is_retyped(
    head: &CodeMap,
    given: &Given<'_>,
    is_on_type: bool,
    [before, now]: [&Declared<'_>; 2],
) -> bool {
    let is_alias =
        |name: &str| head.named(name).any(|named| head.facts(named.file).def(named.def).kind == Kind::Type);
    let fits = |old: Option<&Range<u32>>, new: Option<&Range<u32>>, role| {
        let types = before.written(old).zip(now.written(new));
        types.is_none_or(|(old, new)| still_fits(old, new, role, &is_alias))
    };
    let is_kept = |old: &Signature, new: &Signature| {
        let mut parameters = given.filled(old, is_on_type).zip(given.filled(new, is_on_type));
        parameters.all(|(old, new)| fits(old.annotation.as_ref(), new.annotation.as_ref(), Role::Parameter))
            && (old.returns.len() == new.returns.len() || old.returns.is_empty() || new.returns.is_empty())
            && old.returns.iter().zip(&new.returns).all(|(old, new)| fits(Some(old), Some(new), Role::Result))
            && (old.is_async || !new.is_async)
    };
    let mut fitting =
        before.overloads.iter().filter(|old| given.misfit(before.facts, old, is_on_type).is_none());
    fitting.any(|old| !now.overloads.iter().any(|new| is_kept(old, new)))
}
