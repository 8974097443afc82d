//! Architecture rules, judged here from the engine's facts.

mod cycles;
pub mod matching;
pub mod pages;
pub mod parse;
pub mod suggest;
mod unknown;

use std::collections::{BTreeMap, BTreeSet};

use cycles::Cycles;
use matching::Matcher;
use pages::{Pages, Seen};
use shadowlens_api::lens::Step;
use shadowlens_api::map::Gaps;
use shadowlens_api::rules::{
    Evidence, GetLinkFacts, Link, Rule, RuleCheck, RuleFor, RuleMatch, RulesEdit, RulesQuery, RulesRead,
    RulesSource, UnreadLine,
};

use crate::host::{Host, Project};
use crate::lens::links;
use crate::{Failure, app};

/// For each rule. Finding one takes a search of its own.
const CYCLES_SPELT_OUT: usize = 200;
const LINKS_SHOWN: usize = 5;
const EVIDENCE_AT_ONCE: usize = 2000;

pub struct Rules<'a> {
    host: &'a dyn Host,
    project: &'a Project,
    /// Which state of the project is judged.
    scope: RulesQuery,
    pub read: RulesRead,
    matchers: Vec<Matcher>,
}

#[derive(Default)]
pub struct Findings {
    /// For each rule: the links that it names, and how many that it named are gone.
    pub named: Vec<(Vec<Link>, u64)>,
    /// For the first links that a rule against cycles names: the cycle, as `a -> b -> a`.
    pub cycles: BTreeMap<(u32, Link), String>,
    pub base: Option<String>,
    pub rules_at_base: Option<String>,
    pub gaps: Option<Gaps>,
}

impl<'a> Rules<'a> {
    /// `None` without a rules file.
    pub fn load(
        host: &'a dyn Host,
        project: &'a Project,
        source: &RulesSource,
        scope: RulesQuery,
    ) -> Result<Option<Self>, Failure> {
        source.rules_unreadable.clone().map_or(Ok(()), Err)?;
        if source.rules_text.is_none() && source.rules_edit.is_none() {
            return Ok(None);
        }
        let read = parse::read(source.rules_text.as_deref().unwrap_or_default());
        let mut rules = Self { host, project, scope, read, matchers: Vec::new() };
        let meanings = unknown::meanings(host, project, &rules.scope, &rules.read.rules)?;
        // No import of an external package is ever seen.
        let is_package = |name: &String| {
            name.starts_with(matching::PACKAGE)
                || meanings.get(name).is_some_and(|meaning| meaning.is_package)
        };
        let is_of_package = |rule: &mut Rule| rule.from.iter().any(is_package);
        let void = rules
            .read
            .rules
            .extract_if(.., is_of_package)
            .map(|rule| UnreadLine { line: rule.line, text: rule.text });
        rules.read.unread.extend(void);
        for rule in &rules.read.rules {
            rules.matchers.push(Matcher::new(rule, &meanings));
            rules.read.unknown.extend(unknown::in_rule(rule, &meanings));
        }
        Ok(Some(rules))
    }

    pub fn for_files(&self, files: &[&str]) -> Vec<RuleFor> {
        let all = self.read.rules.iter().zip(&self.matchers).map(|(rule, matcher)| RuleFor {
            rule: rule.clone(),
            files: files.iter().filter(|file| matcher.holds_for(file)).map(|it| (*it).to_owned()).collect(),
        });
        all.filter(|it| !it.files.is_empty()).collect()
    }

    pub fn findings(&self) -> Result<Findings, Failure> {
        let in_scope = Pages::fetch(self.host, self.project, &self.scope)?;
        // A new link may close a cycle of old ones.
        let is_partial = self.scope.range.is_some() || self.scope.revision.is_some();
        let whole = RulesQuery { all: true, revision: None, ..self.scope.clone() };
        let needs_all = is_partial
            && self.matchers.iter().any(Matcher::is_of_cycles)
            && in_scope.added().next().is_some();
        let all = needs_all.then(|| Pages::fetch(self.host, self.project, &whole)).transpose()?;
        Ok(self.findings_in(&in_scope, all.as_ref().unwrap_or(&in_scope)))
    }

    pub fn findings_in(&self, in_scope: &Pages, all: &Pages) -> Findings {
        let mut findings = in_scope.0.last().map_or_else(Findings::default, |page| Findings {
            base: page.base.clone(),
            rules_at_base: page.rules_at_base.clone(),
            gaps: page.gaps.clone(),
            ..Findings::default()
        });
        for (rule, matcher) in self.read.rules.iter().zip(&self.matchers) {
            let (new, gone) = if matcher.is_of_cycles() {
                let cycles = Cycles::new(all.added().filter_map(|(link, _)| arc(matcher, link)));
                let is_on_cycle = |link| arc(matcher, link).is_some_and(|arc| cycles.has(arc));
                let is_new = |former: Option<_>| former.and_then(|former| arc(matcher, former)).is_none();
                let new = in_scope.added().filter(|(link, former)| is_on_cycle(*link) && is_new(*former));
                let new = once_for_each_import(new.map(|(link, _)| link));
                findings.cycles.extend(new.iter().take(CYCLES_SPELT_OUT).filter_map(|link| {
                    Some((
                        (rule.line, link.to_link()),
                        cycles.through(arc(matcher, *link)?).join(parse::ARROW),
                    ))
                }));
                (new, 0)
            } else {
                let names = |link: &Seen<'_>| matcher.names(link.from, link.to, link.way);
                // A link that was named before its file moved is neither new nor gone.
                let (old, new): (Vec<_>, Vec<_>) = in_scope
                    .added()
                    .filter(|(link, _)| names(link))
                    .partition(|(_, former)| former.as_ref().is_some_and(names));
                let kept = BTreeSet::from_iter(
                    old.iter().filter_map(|(_, former)| former.map(|link| (link.from, link.to))),
                );
                let gone =
                    in_scope.removed().filter(|link| names(link) && !kept.contains(&(link.from, link.to)));
                (
                    once_for_each_import(new.into_iter().map(|(link, _)| link)),
                    once_for_each_import(gone).len() as u64,
                )
            };
            findings.named.push((new.into_iter().map(Seen::to_link).collect(), gone));
        }
        findings
    }

    pub fn evidence(&self, links: &[Link]) -> Result<Vec<Evidence>, Failure> {
        let mut all = Vec::new();
        for links in links.chunks(EVIDENCE_AT_ONCE) {
            let asked = RulesQuery { links: links.to_vec(), ..self.scope.clone() };
            let facts = app::ask::<GetLinkFacts>(self.host, self.project, &asked)?.items;
            all.extend(facts.iter().map(|link| link.as_ref().map(links::evidence).unwrap_or_default()));
        }
        Ok(all)
    }

    /// Of the range in scope. Each rule is also noted in the steps that it names.
    pub fn check(self, source: &RulesSource, steps: &mut [Step]) -> Result<RuleCheck, Failure> {
        let mut matches = Vec::new();
        for (rule, (links, _)) in
            self.read.rules.iter().zip(self.findings()?.named).filter(|(_, (links, _))| !links.is_empty())
        {
            let evidence = self.evidence(&links)?;
            let named =
                steps.iter_mut().filter(|step| links.iter().any(|link| step.files.contains(&link.from)));
            let steps = named.map(|step| {
                step.rules.get_or_insert_default().push(rule.text.clone());
                step.id.clone()
            });
            let count = evidence.iter().map(|it| it.count).sum();
            let links = evidence.into_iter().flat_map(|it| it.sentences).take(LINKS_SHOWN).collect();
            matches.push(RuleMatch { rule: rule.clone(), count, links, steps: steps.collect() });
        }
        let file = source.rules_edit.as_ref().map(|[before, after]| edit(before, after));
        let RulesRead { rules, unread, unknown, cut_at } = self.read;
        Ok(RuleCheck { rules: rules.len() as u64, matches, file, unknown, unread, cut_at })
    }
}

fn arc<'a>(matcher: &Matcher, link: Seen<'a>) -> Option<[&'a str; 2]> {
    matcher.arc(link.from, link.to, link.way)
}

/// An import of an index stands for all that comes through it.
fn once_for_each_import<'a>(links: impl Iterator<Item = Seen<'a>>) -> Vec<Seen<'a>> {
    let mut links = Vec::from_iter(links);
    let named = BTreeSet::from_iter(links.iter().map(|link| (link.from, link.to.0)));
    links.retain(|link| link.way.through.as_deref().is_none_or(|index| !named.contains(&(link.from, index))));
    links
}

/// How the rules of two versions of the file differ.
pub fn edit(before: &str, after: &str) -> RulesEdit {
    let [before, after] =
        [before, after].map(|text| Vec::from_iter(parse::read(text).rules.into_iter().map(|rule| rule.text)));
    let only_in = |these: &[String], those: &[String]| {
        these.iter().filter(|rule| !those.contains(rule)).cloned().collect()
    };
    RulesEdit { added: only_in(&after, &before), removed: only_in(&before, &after) }
}

/// For the `rules` and `rulesFailure` of an answer.
pub fn or_failure<T>(outcome: Result<Option<T>, Failure>) -> (Option<Option<T>>, Option<String>) {
    outcome.map_or_else(|failure| (None, Some(failure)), |rules| (Some(rules), None))
}
