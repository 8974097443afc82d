//! Symbols that code at the head can no longer use as it does, with each such use.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use shadowlens_api::Listed;
use shadowlens_api::breaks::{BreakFacts, BrokenSymbol, BrokenUse, Doubt, Misfit, Signatures};
use shadowlens_api::lens::Break;
use shadowlens_api::text::decode;

use super::inquiry::{Inquiry, Surroundings};
use super::{BASE, Change, Comparison, HEAD};
use crate::error::Error;
use crate::facts::{ExprId, How, TOP};
use crate::graph::User;
use crate::link::Sym;
use crate::map::Sources;
use crate::query::{Page, Query};
use crate::workers::workers;

const BREAKS: usize = 100;
const FAULTS: usize = 100;
const DEPENDENTS: usize = 200;
const TESTS: usize = 10;
const USES: usize = 1000;
const SIGNATURE_CHARS: usize = 300;

/// One use that no longer fits.
#[derive(Clone)]
pub struct Finding {
    /// As the base has it.
    pub symbol: Sym,
    pub change: Change,
    /// As the head has it.
    pub user: User,
    /// The line to edit, which is the import's if that leads nowhere.
    pub line: u32,
    pub misfit: Misfit,
    pub doubt: Option<Doubt>,
    /// The name that no longer binds.
    pub expr: Option<ExprId>,
}

impl Finding {
    pub fn new(symbol: Sym, change: Change, user: User, misfit: Misfit, doubt: Option<Doubt>) -> Self {
        Self { symbol, change, user, line: user.line, misfit, doubt, expr: None }
    }
}

impl Comparison {
    /// Breaks without a doubt come first, then those with the most uses.
    pub fn break_facts(
        &self,
        sources: &dyn Sources,
        surroundings: &dyn Surroundings,
    ) -> Result<BreakFacts, Error> {
        let (findings, faults) = workers()?.install(|| {
            let inquiry = Inquiry::new(self, sources, surroundings);
            let mut findings = inquiry.unbound_uses()?;
            findings.extend(inquiry.misfitting_calls()?);
            findings.extend(inquiry.outdated_accesses());
            findings.extend(inquiry.stranded_overrides());
            findings.extend(inquiry.unmet_interfaces());
            findings.extend(inquiry.possible_uses(&findings));
            let faults = inquiry.faults(&findings)?;
            Ok::<_, Error>((findings, faults))
        })?;
        let mut by_symbol = BTreeMap::<_, Vec<_>>::new();
        for finding in findings {
            by_symbol.entry((finding.symbol, finding.change)).or_default().push(finding);
        }
        let mut groups = Vec::from_iter(by_symbol.into_values());
        groups
            .sort_by_key(|group| (group.iter().all(|finding| finding.doubt.is_some()), Reverse(group.len())));
        let total = groups.len() as u64;
        let items = groups.iter().take(BREAKS).map(|group| self.broken_symbol(group, sources));
        let breaks = Listed { items: items.collect::<Result<_, _>>()?, total };
        Ok(BreakFacts { breaks, faults: Listed::first(FAULTS, faults.into_iter()) })
    }

    fn broken_symbol(&self, findings: &[Finding], sources: &dyn Sources) -> Result<BrokenSymbol, Error> {
        let [base, head] = &self.maps;
        let Finding { symbol, change, .. } = findings[0];
        let known = findings.iter().filter(|finding| finding.doubt != Some(Doubt::UnknownType));
        let (in_tests, in_code): (Vec<User>, Vec<User>) =
            known.map(|finding| finding.user).partition(|user| head.is_test(user.from));
        let tests = BTreeSet::from_iter(in_tests.iter().map(|user| head.path(user.from.file).to_owned()));
        let users = self.one_for_each_dependent(in_code);
        let has_successor = matches!(change, Change::Renamed | Change::Moved);
        let query = Query { map: head, sources, page: Page { limit: Some(DEPENDENTS), offset: 0 } };
        let summary = Break {
            symbol: base.describe(symbol),
            change,
            now: self.other_symbol(BASE, symbol).filter(|_| has_successor).map(|now| head.describe(now)),
            files: BTreeSet::from_iter(users.iter().map(|user| user.from.file)).len() as u64,
            dependents: query.dependents(users)?,
            tests: Listed::first(TESTS, tests.into_iter()),
        };
        let places = findings
            .iter()
            .map(|found| (found.doubt, head.path(found.user.from.file), found.line, &found.misfit));
        let uses = BTreeSet::from_iter(places).into_iter().map(|(doubt, file, line, misfit)| BrokenUse {
            file: file.to_owned(),
            line,
            misfit: misfit.clone(),
            doubt,
        });
        let redeclared = self.other_symbol(BASE, symbol).filter(|_| change == Change::Signature);
        let signatures = redeclared.map(|now| {
            let (old, new) = (self.signature(BASE, symbol, sources)?, self.signature(HEAD, now, sources)?);
            Ok::<_, Error>(Signatures { old, new })
        });
        let signatures = signatures.transpose()?.filter(|both| both.old != both.new);
        Ok(BrokenSymbol { summary, uses: Listed::first(USES, uses), signatures })
    }

    /// On one line, from the name on, with each overload.
    fn signature(&self, side: usize, symbol: Sym, sources: &dyn Sources) -> Result<String, Error> {
        let map = &self.maps[side];
        let bytes = sources.read(map.contents[symbol.file])?;
        let (source, name) = (decode(&bytes), map.own_name(symbol));
        let spans = map.facts(symbol.file).spans.iter().filter(|span| span.def == symbol.def);
        let each =
            spans.filter_map(|span| source.get(span.start as usize..span.body as usize)).map(|written| {
                let named = ["(", "<", ""].iter().find_map(|next| written.find(&format!("{name}{next}")));
                let words = Vec::from_iter(written[named.unwrap_or(0)..].split_whitespace()).join(" ");
                words
                    .trim_end_matches("=>")
                    .trim_end_matches([' ', ':', ';'])
                    .replace("( ", "(")
                    .replace(", )", ")")
                    .replace(" )", ")")
            });
        let whole = Vec::from_iter(each).join("; ");
        let cut = whole.chars().nth(SIGNATURE_CHARS).map(|_| '…');
        Ok(whole.chars().take(SIGNATURE_CHARS).chain(cut).collect())
    }

    /// Each with its first use. An import counts only in a file that has no other.
    fn one_for_each_dependent(&self, mut users: Vec<User>) -> Vec<User> {
        users.sort_by_key(|user| (user.from, user.how == How::IMPORTS, user.line));
        users.dedup_by(|later, first| {
            let is_same = later.from == first.from;
            if is_same {
                first.how = first.how.and(later.how);
            }
            is_same
                || (later.from.def == TOP && later.how == How::IMPORTS && later.from.file == first.from.file)
        });
        users.sort_by_key(|user| (user.from.file, self.maps[HEAD].line(user.from)));
        users
    }
}
