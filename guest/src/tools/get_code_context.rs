use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::map::GetContext;
use shadowlens_api::map::{ContextAnswer, ContextQuery, GetContextFacts, SymbolName, Target};
use shadowlens_api::memory::Touched;
use shadowlens_api::route::Route;
use shadowlens_api::rules::GetMeanings;
use shadowlens_api::rules::RulesQuery;

use crate::arguments::UnknownKeys;
use crate::host::{Host, Owner, Project};
use crate::memory::tied::{self, Tied};
use crate::paging::Paging;
use crate::project::Repo;
use crate::rules::{self, Rules};
use crate::size::{Shrink, keep};
use crate::text::{self, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

const MAX_TARGETS: usize = 20;

pub struct GetCodeContext;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Paths from the project's root.
    #[serde(default)]
    #[schemars(inner(length(min = 1)))]
    files: Vec<String>,
    /// Write a method as Type.method. Add `file` if the name is not unique.
    #[serde(default)]
    symbols: Vec<SymbolName>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    answer: ContextAnswer,
    #[serde(flatten)]
    tied: Tied,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
    next: String,
}

impl Tool for GetCodeContext {
    const NAME: &str = "get_code_context";
    const TITLE: &str = "Read where code sits and what depends on it";
    const DESCRIPTION: &str = "Call before you edit. For 1 to 20 files or symbols: where each sits, what it uses, what \
        depends on it, how far a change can reach, and which architecture rules hold there. Names are resolved \
        through imports, so it is more exact than a text search.";
    const IS_ALWAYS_LOADED: bool = true;
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[GetContextFacts::GRANT, GetMeanings::GRANT];
    const WANTS: &[&str] = &[tied::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Output;

    fn loosen(arguments: &mut serde_json::Value) {
        crate::symbols::as_objects(arguments);
    }

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        let project = input.repo.resolve(host)?;
        let (Paging { limit, offset }, start_folder) = (input.paging, input.repo.start_folder(host, project));
        let query = ContextQuery {
            files: input.files,
            symbols: input.symbols,
            limit,
            offset,
            start_folder,
            ai_tool: Some(host.client_name()),
        };
        let answer = match project.owner {
            Owner::Engine => from_facts(host, project, query)?,
            Owner::ShadowGit => app::send::<GetContext>(host, project, &query)?.read_first()?,
        };
        let opening = if answer.rules.iter().flatten().any(|rules| !rules.is_empty()) {
            "Add no link that these rules name, or tell the user why it is needed. Even for one file"
        } else {
            "To edit several files"
        };
        let places = answer.context.targets.iter().filter_map(|target| match target {
            Target::Symbol(found) => Some((found.symbol.file.clone(), Some(found.symbol.name.clone()))),
            Target::File(found) => Some((found.file.clone(), None)),
            // A file need not be on the map to be remembered.
            Target::Missing { target, reason: Some(_), .. } => {
                Some((target.trim_start_matches("./").to_owned(), None))
            }
            _ => None,
        });
        let touched =
            Touched { places: places.collect(), occasion: Some(Self::NAME.to_owned()), ..Touched::default() };
        let tied = Tied::load(host, project, touched);
        let reminder = input.repo.reminder(host, project);
        let next = format!("{reminder}{opening}: start_session, edit, checkpoint, end_session.");
        Ok(input.paging.answer(host, Output { repo: project.name.clone(), answer, tied, cut: None, next }))
    }
}

fn from_facts(host: &dyn Host, project: &Project, query: ContextQuery) -> Result<ContextAnswer, Failure> {
    let targets = query.files.len() + query.symbols.len();
    if !(1..=MAX_TARGETS).contains(&targets) {
        return Err(format!("Name 1 to {MAX_TARGETS} `files` and `symbols` in all, not {targets}."));
    }
    let (mut answer, source) = app::send::<GetContextFacts>(host, project, &query)?.read_both()?;
    let files = answer.context.targets.iter().filter_map(|target| match target {
        Target::Symbol(found) => Some(found.symbol.file.as_str()),
        Target::File(found) => Some(found.file.as_str()),
        _ => None,
    });
    let files = Vec::from_iter(BTreeSet::from_iter(files));
    let scope = RulesQuery { start_folder: query.start_folder, ..RulesQuery::default() };
    let holding =
        Rules::load(host, project, &source, scope).map(|loaded| loaded.map(|rules| rules.for_files(&files)));
    (answer.rules, answer.rules_failure) = rules::or_failure(holding);
    Ok(answer)
}

impl Shrink for Output {
    fn text(&self) -> String {
        let mut text = text::map::freshness(&self.repo, &self.answer.map_as_of);
        text::context::context(&mut text, &self.answer.context);
        text.push('\n');
        crate::written_docs::tell(&mut text, &self.answer.docs);
        text::map::gaps(&mut text, self.answer.gaps.as_ref());
        self.answer.rules.iter().flatten().for_each(|rules| text::rules::for_files(&mut text, rules));
        text::rules::failure(&mut text, self.answer.rules_failure.as_ref());
        if !self.answer.generated.is_empty() {
            say!(
                text,
                "Generated, so an edit by hand may be overwritten: {}",
                text::names(&self.answer.generated)
            );
        }
        self.tied.text(&mut text);
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        say!(text, "Next: {}", self.next);
        text
    }

    fn shrink(&mut self, items: usize) {
        keep(items, [&mut self.answer.map_as_of.changed_files]);
        for target in &mut self.answer.context.targets {
            match target {
                Target::Symbol(it) => {
                    keep(
                        items,
                        [
                            &mut it.uses,
                            &mut it.dependents,
                            &mut it.processes,
                            &mut it.tests,
                            &mut it.possible,
                            &mut it.mentions,
                        ],
                    );
                    keep(
                        items.max(1),
                        [&mut it.uses_by_area, &mut it.dependents_by_area, &mut it.reach.by_area],
                    );
                }
                Target::File(it) => {
                    keep(
                        items,
                        [
                            &mut it.symbols,
                            &mut it.imports,
                            &mut it.imported_by,
                            &mut it.tests,
                            &mut it.mentions,
                        ],
                    );
                    keep(items.max(1), [&mut it.dependents_by_area]);
                }
                Target::Ambiguous { matches, .. } => keep(items, [matches]),
                Target::Missing { .. } => {}
            }
        }
        if let Some(it) = &mut self.answer.context.landing {
            keep(items.max(1), [&mut it.dependents, &mut it.dependents_by_area, &mut it.reach.by_area]);
        }
        self.answer.rules.iter_mut().flatten().for_each(|rules| keep(items.max(5) * 2, [rules]));
        self.cut = Some(format!(
            "Lists were cut to {items} items. Ask about fewer targets, or pass `limit`, to see more."
        ));
    }
}
