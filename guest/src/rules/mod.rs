//! Architecture rules, judged here from the engine's facts.

pub mod matching;
pub mod parse;

use std::collections::{BTreeMap, BTreeSet};

use matching::Matcher;
use shadowlens_api::lens::Step;
use shadowlens_api::map::Gaps;
use shadowlens_api::rules::{
    Each, Evidence, GetLinkFacts, GetLinks, GetLinksSinceCommit, GetMeanings, Link, LinkPage, Meaning, Rule,
    RuleCheck, RuleFor, RuleMatch, RulesEdit, RulesQuery, RulesRead, RulesSource, UnknownName, UnreadLine,
};

use crate::host::{Host, Project};
use crate::lens::links;
use crate::{Failure, app};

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
    pub base: Option<String>,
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
        let stems = rules
            .read
            .rules
            .iter()
            .flat_map(matching::names_in)
            .map(matching::stem)
            .filter(|stem| !stem.is_empty());
        let names = Vec::from_iter(BTreeSet::from_iter(stems).into_iter().map(str::to_owned));
        let Each { items } = app::ask::<GetMeanings>(
            host,
            project,
            &RulesQuery { names: names.clone(), ..rules.scope.clone() },
        )?;
        let meanings: BTreeMap<String, Meaning> = names.into_iter().zip(items).collect();
        // No import of an external package is ever seen.
        let is_of_package =
            |rule: &mut Rule| rule.from.iter().any(|name| meanings.get(name).is_some_and(|it| it.is_package));
        let void = rules
            .read
            .rules
            .extract_if(.., is_of_package)
            .map(|rule| UnreadLine { line: rule.line, text: rule.text });
        rules.read.unread.extend(void);
        for rule in &rules.read.rules {
            rules.matchers.push(Matcher::new(rule, &meanings));
            rules.read.unknown.extend(matching::names_in(rule).filter_map(|name| {
                let meaning = meanings.get(matching::stem(name)).filter(|meaning| !meaning.is_known)?;
                Some(UnknownName { line: rule.line, name: name.to_owned(), near: meaning.near.clone() })
            }));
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
        let ask = if self.scope.revision.is_some() {
            app::ask::<GetLinksSinceCommit>
        } else {
            app::ask::<GetLinks>
        };
        let (mut findings, mut next) = (
            Findings { named: vec![Default::default(); self.matchers.len()], ..Findings::default() },
            Some(0),
        );
        while let Some(offset) = next {
            let page: LinkPage = ask(self.host, self.project, &RulesQuery { offset, ..self.scope.clone() })?;
            let end = |at: u32| {
                page.ends
                    .get(at as usize)
                    .map_or(("", false), |(name, is_package)| (name.as_str(), *is_package))
            };
            let former = BTreeMap::from_iter(page.former.iter().copied());
            for (matcher, (links, gone)) in self.matchers.iter().zip(&mut findings.named) {
                let names = |[from, to]: &[u32; 2]| matcher.names(end(*from).0, end(*to));
                // A link that was named before its file moved is neither new nor gone.
                let (old, new): (Vec<_>, Vec<_>) = page
                    .added
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| names(it))
                    .partition(|(at, _)| former.get(at).is_some_and(names));
                links.extend(new.into_iter().map(|(_, &[from, to])| Link {
                    from: end(from).0.to_owned(),
                    to: end(to).0.to_owned(),
                    is_package: end(to).1,
                }));
                *gone += page.removed.iter().filter(|it| names(it)).count().saturating_sub(old.len()) as u64;
            }
            (next, findings.base, findings.gaps) = (page.next, page.base, page.gaps);
        }
        Ok(findings)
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
        let file = source.rules_edit.as_ref().map(|texts| {
            let [before, after] = texts
                .each_ref()
                .map(|text| Vec::from_iter(parse::read(text).rules.into_iter().map(|rule| rule.text)));
            let only_in = |these: &[String], those: &[String]| {
                these.iter().filter(|it| !those.contains(it)).cloned().collect()
            };
            RulesEdit { added: only_in(&after, &before), removed: only_in(&before, &after) }
        });
        let RulesRead { rules, unread, unknown, cut_at } = self.read;
        Ok(RuleCheck { rules: rules.len() as u64, matches, file, unknown, unread, cut_at })
    }
}

/// For the `rules` and `rulesFailure` of an answer.
pub fn or_failure<T>(outcome: Result<Option<T>, Failure>) -> (Option<Option<T>>, Option<String>) {
    outcome.map_or_else(|failure| (None, Some(failure)), |rules| (Some(rules), None))
}
