use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::docs::{self as api, Cursor, DocsQuery, Facts, Limits, Page, PageKey, PageRecord, State};
use shadowlens_api::map::MapAsOf;
use shadowlens_api::route::Route;
use shadowlens_api::rules::{GetMeanings, RulesQuery};

use super::write_docs::LIMITS;
use crate::arguments::UnknownKeys;
use crate::host::{Host, Owner};
use crate::project::Repo;
use crate::rules::Rules;
use crate::size::{Shrink, keep};
use crate::text::{self, join, name, say};
use crate::tool::{Answer, Effect, Tool, json};
use crate::{Failure, app};

/// Of the areas that a range changed, so that writing docs never costs more than the work did.
const AREAS_TO_WRITE: usize = 3;

pub struct GetDocs;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Area ids, which are folders.
    #[serde(default)]
    #[schemars(length(max = 20), inner(length(min = 1)))]
    areas: Vec<String>,
    #[serde(default)]
    overview: bool,
    /// The pages that have no words, five at a time.
    #[serde(default)]
    all: bool,
    /// As the last answer gave it.
    more: Option<Cursor>,
    /// Every page, with or without words.
    #[serde(default)]
    every: bool,
    base: Option<String>,
    /// With `base`: the pages that this range changed. Default: the latest session or turn.
    head: Option<String>,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    repo: String,
    head: String,
    map_as_of: MapAsOf,
    pages: Vec<Page>,
    limits: Limits,
    #[schemars(extend("nullable" = true))]
    more: Option<Cursor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules_failure: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
}

impl Tool for GetDocs {
    const NAME: &str = "get_docs";
    const TITLE: &str = "Read docs pages";
    const DESCRIPTION: &str = "Read the project's docs: an overview and a page for each area, with facts from the map, \
        the words written so far, and what has changed since. With no argument: the pages that the latest work left \
        behind or without words.";
    const TOOLSET: &str = "docs";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[api::GetDocs::GRANT, GetMeanings::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        let (query, project) = (input.query()?, input.repo.resolve(host)?);
        if project.owner == Owner::ShadowGit {
            crate::lens::ranges::require_hashes([input.base.as_deref(), input.head.as_deref()])?;
        }
        let reply = match project.owner {
            Owner::ShadowGit if input.every => {
                return Err(
                    "The ShadowGit app cannot list every page. Name `areas`, or pass `all`.".to_owned()
                );
            }
            _ => app::send::<api::GetDocs>(host, project, &query)?,
        };
        let (mut docs, mut rules_failure) = (reply.read_first()?, None);
        if project.owner == Owner::Engine {
            if matches!(query, DocsQuery::Changed { .. }) {
                keep_those_to_write(&mut docs.pages);
            }
            let rules = Rules::load(host, project, &reply.read_both()?.1, RulesQuery::default());
            let rules = rules.unwrap_or_else(|failure| {
                rules_failure = Some(failure);
                None
            });
            docs.pages.iter_mut().for_each(|record| complete(record, rules.as_ref()));
        }
        let mut output = Output {
            repo: project.name.clone(),
            head: docs.head,
            map_as_of: docs.map_as_of,
            pages: docs.pages.into_iter().map(|record| record.page).collect(),
            limits: docs.limits.unwrap_or(LIMITS),
            more: docs.next,
            rules_failure,
            next: None,
            cut: None,
        };
        output.next = output.next_step();
        Ok(output.fitted(host))
    }
}

impl Input {
    fn query(&self) -> Result<DocsQuery, Failure> {
        let overview = self.overview.then(PageKey::overview);
        let named = Vec::from_iter(overview.into_iter().chain(self.areas.iter().cloned().map(PageKey::area)));
        let range = DocsQuery::Changed { base: self.base.clone(), head: self.head.clone() };
        let asked = [
            (!named.is_empty()).then_some(DocsQuery::Named(named)),
            (self.all || self.more.is_some()).then(|| DocsQuery::Wordless(self.more.clone())),
            self.every.then_some(DocsQuery::Every),
            self.head.is_some().then(|| range.clone()),
        ];
        let mut asked = asked.into_iter().flatten();
        match (asked.next(), asked.next()) {
            _ if self.base.is_some() && self.head.is_none() => Err("`base` needs `head`. Give both, or neither.".to_owned()),
            (first, None) => Ok(first.unwrap_or(range)),
            _ => Err("Ask in one way at a time: `areas` and `overview`, `all` or `more`, `every`, or `base` and `head`.".to_owned()),
        }
    }
}

fn needs_words(page: &Page) -> bool {
    !matches!(page.state, State::Current | State::NotInMap)
}

/// The overview comes first, and then the areas that changed most.
fn keep_those_to_write(pages: &mut Vec<PageRecord>) {
    pages.retain(|record| needs_words(&record.page) && (record.touched > 0 || record.page.words.is_some()));
    pages.sort_by_key(|record| (record.page.page.area.is_some(), Reverse(record.touched)));
    let overviews = pages.iter().filter(|record| record.page.page.area.is_none()).count();
    pages.truncate(overviews + AREAS_TO_WRITE);
}

/// Adds what the engine gives only as facts.
fn complete(
    PageRecord { page, sample_files, dependency_changes, .. }: &mut PageRecord,
    rules: Option<&Rules<'_>>,
) {
    let files = Vec::from_iter(sample_files.iter().map(String::as_str));
    page.rules = match rules {
        Some(rules) if page.page.area.is_some() => {
            rules.for_files(&files).into_iter().map(|named| named.rule.text).collect()
        }
        rules => rules.iter().flat_map(|rules| &rules.read.rules).map(|rule| rule.text.clone()).collect(),
    };
    if let Some(changes) = &mut page.changes {
        changes.dependencies = dependency_changes.iter().map(text::docs::dependency).collect();
    }
}

impl Output {
    fn next_step(&self) -> Option<String> {
        let pages =
            join(self.pages.iter().filter(|page| needs_words(page)).map(|page| text::docs::key(&page.page)));
        let Limits { summary, body_words } = self.limits;
        let more =
            self.more.as_ref().map(|cursor| format!(" Then call get_docs with more {}.", json(cursor)));
        (!pages.is_empty()).then(|| {
            format!(
                "Call write_docs with head {} for {pages}: a summary of at most {summary} characters and a body of at most \
                 {body_words} words, or `holds` where the words are still true.{}",
                text::short(&self.head),
                more.unwrap_or_default()
            )
        })
    }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let mut text = text::map::freshness(&self.repo, &self.map_as_of);
        if self.pages.is_empty() {
            say!(text, "No page that was asked about needs words in {}.", name(&self.repo));
        }
        self.pages.iter().for_each(|page| text::docs::page(&mut text, page));
        text::rules::failure(&mut text, self.rules_failure.as_ref());
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        self.next.iter().for_each(|next| say!(text, "\nNext: {next}"));
        text
    }

    /// Lists go before pages do.
    fn shrink(&mut self, items: usize) {
        let had = self.pages.len();
        keep(if items > 5 { had } else { items.max(1) }, [&mut self.pages]);
        for Page { facts, changes, rules, former, .. } in &mut self.pages {
            keep(items.max(1), [rules, former]);
            changes.iter_mut().for_each(|some| {
                keep(items, [&mut some.symbols, &mut some.dependencies, &mut some.gone_links])
            });
            match facts {
                Some(Facts::Area(area)) => {
                    keep(items, [&mut area.depends_on, &mut area.depended_on_by, &mut area.most_depended])
                }
                Some(Facts::Overview(all)) => keep(items, [&mut all.areas, &mut all.links, &mut all.layers]),
                None => {}
            }
        }
        self.next = self.next_step();
        let pages =
            if items > 5 { String::new() } else { format!(", and pages to the first {}", self.pages.len()) };
        self.cut =
            Some(format!("Lists were cut to {items} items{pages}. Ask for fewer `areas` to see more."));
    }
}
