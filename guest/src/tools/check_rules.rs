use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::Listed;
use shadowlens_api::route::Route;
use shadowlens_api::rules::GetLinkFacts;
use shadowlens_api::rules::GetLinks;
use shadowlens_api::rules::GetLinksSinceCommit;
use shadowlens_api::rules::GetMeanings;
use shadowlens_api::rules::GetRulesFile;
use shadowlens_api::rules::{Named, NamedLink, Report, RulesQuery, RulesSource};

use crate::arguments::UnknownKeys;
use crate::host::Host;
use crate::paging::Paging;
use crate::project::{self, Repo};
use crate::rules::{self, Rules};
use crate::size::{Shrink, keep};
use crate::text::{self, name, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

const LINKS: u32 = 20;

pub struct CheckRules;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A commit of the project's own git, such as main. Links that it had are left out.
    #[schemars(length(min = 1))]
    base: Option<String>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
}

impl Tool for CheckRules {
    const NAME: &str = "check_rules";
    const TITLE: &str = "Check the architecture rules";
    const DESCRIPTION: &str = "List every import in the project that breaks a rule in .shadowgit-rules, with file and line. \
        Rules read `A never depends on B`, `A only depends on B`, `only A depends on B`, `nothing depends on B` or \
        `no cycles`, then optionally `except C` and `because …`.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[
        GetRulesFile::GRANT,
        GetMeanings::GRANT,
        GetLinks::GRANT,
        GetLinkFacts::GRANT,
        GetLinksSinceCommit::GRANT,
    ];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, Input { base, paging, repo }: Input) -> Result<Answer, Failure> {
        let project = project::of_engine(repo.resolve(host)?, Self::NAME)?;
        let scope = RulesQuery {
            revision: base,
            start_folder: repo.start_folder(host, project),
            ..RulesQuery::default()
        };
        let mut source: RulesSource = app::ask::<GetRulesFile>(host, project, &scope)?;
        let (mut report, has_file) = (Report::default(), source.rules_text.is_some());
        if scope.revision.is_some() {
            // The base may have had rules.
            source.rules_text.get_or_insert_default();
        }
        if let Some(rules) = Rules::load(host, project, &source, scope)? {
            let findings = rules.findings()?;
            let limit = paging.limit.unwrap_or(if host.size_capped() { LINKS } else { u32::MAX });
            for (rule, (links, gone)) in
                rules.read.rules.iter().zip(findings.named).filter(|(_, it)| !it.0.is_empty() || it.1 > 0)
            {
                let total = links.len() as u64;
                let page: Vec<_> = links
                    .into_iter()
                    .skip(paging.offset.unwrap_or(0) as usize)
                    .take(limit as usize)
                    .collect();
                let items = rules.evidence(&page)?.into_iter().zip(page).map(|(evidence, link)| {
                    let mut text = evidence.sentences.into_iter().next().unwrap_or_default();
                    if let Some(cycle) = findings.cycles.get(&(rule.line, link.clone())) {
                        text += &format!(", in the cycle {cycle}");
                    }
                    NamedLink { file: link.from, line: evidence.line, to: link.to, text }
                });
                report.matches.push(Named {
                    rule: rule.clone(),
                    links: Listed { items: items.collect(), total },
                    gone,
                });
            }
            let now = source.rules_text.as_deref().unwrap_or_default();
            let edit = findings.rules_at_base.map(|before| rules::edit(&before, now));
            report.file = edit.filter(|edit| !edit.added.is_empty() || !edit.removed.is_empty());
            (report.rules, report.base, report.gaps) =
                (has_file.then_some(rules.read), findings.base, findings.gaps);
        }
        Ok(paging.answer(host, Output { repo: project.name.clone(), report, cut: None }))
    }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let mut text = text::rules::report(&name(&self.repo), &self.report);
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        text
    }

    fn shrink(&mut self, items: usize) {
        self.report.matches.iter_mut().for_each(|named| keep(items, [&mut named.links]));
        self.report
            .rules
            .iter_mut()
            .for_each(|read| keep(items.max(10), [&mut read.unread, &mut read.unknown]));
        self.cut = Some(format!("Lists were cut to {items} items. Pass `limit` to see more."));
    }
}
