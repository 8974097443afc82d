use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::Listed;
use shadowlens_api::inspect::{Dependency, Fact, Found, Hit, SearchKind, SearchQuery};
use shadowlens_api::map::Place;
use shadowlens_api::route::Route;

use crate::arguments::UnknownKeys;
use crate::host::Host;
use crate::paging::Paging;
use crate::project::{self, Repo};
use crate::scope::{Scope, say_rest};
use crate::size::{Shrink, keep};
use crate::text::{listed, name, quoted, say, section, short};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

const ITEMS: u32 = 50;

pub struct Search;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    kind: SearchKind,
    /// Needed by text, regex and references. It narrows the other kinds by name.
    query: Option<String>,
    #[serde(default)]
    ignore_case: bool,
    #[serde(flatten)]
    scope: Scope,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    kind: SearchKind,
    #[serde(flatten)]
    found: Found,
    offset: u64,
    #[serde(skip)]
    is_past: bool,
}

impl Tool for Search {
    const NAME: &str = "search";
    const TITLE: &str = "Search the project";
    const DESCRIPTION: &str = "Find lines by text or regex; a symbol's definitions or references, which skip comments and \
        namesakes; the names of environment variables (env); config files; or declared dependencies, with their uses and \
        the outside services they point to. Secrets and ignored files are not searched.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[shadowlens_api::inspect::Search::GRANT];
    const TOOLSET: &str = "inspect";
    const EXAMPLE: Option<&str> = Some(r#"{"kind": "text", "query": "retry", "path": "src"}"#);
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = Output;

    /// A file that comes with the symbol finds its definition. Its references are everywhere.
    fn loosen(arguments: &mut serde_json::Value) {
        let wants_references = arguments["kind"] == "references";
        if !wants_references && arguments["kind"] != "definitions" {
            return;
        }
        let path = arguments["path"].clone();
        if !arguments["query"].is_null() {
            arguments["symbol"] = arguments["query"].take();
        }
        crate::symbols::as_one(arguments, "query", "path");
        if wants_references {
            arguments["path"] = path;
        }
    }

    fn run(
        host: &dyn Host,
        Input { kind, query, ignore_case, scope, repo }: Input,
    ) -> Result<Answer, Failure> {
        let project = project::of_engine(repo.resolve(host)?, Self::NAME)?;
        let query = SearchQuery { kind, query, ignore_case, scope: scope.query(host, ITEMS) };
        let found = app::ask::<shadowlens_api::inspect::Search>(host, project, &query)?;
        let (offset, is_past) = (query.scope.offset as u64, scope.moment.at.is_some());
        Ok(Paging { offset: None, ..scope.paging }
            .answer(host, Output { repo: project.name.clone(), kind, found, offset, is_past }))
    }
}

fn place(it: &Place) -> String {
    format!("{}:{}", name(&it.file), it.line)
}

fn dependency(it: &Dependency) -> String {
    let uses = if it.used_in.total == 0 {
        "no import found".to_owned()
    } else {
        format!("imported at {}", listed(&it.used_in, place))
    };
    format!(
        "{} {} ({}, {}:{}): {uses}",
        name(&it.name),
        quoted(&it.version),
        name(&it.group),
        name(&it.file),
        it.line
    )
}

impl Output {
    fn list<T>(
        &self,
        text: &mut String,
        heading: &str,
        list: &Option<Listed<T>>,
        mut show: impl FnMut(&T) -> String,
    ) {
        let Some(Listed { items, total }) = list else { return };
        say!(text, "{heading}: {}", if *total == 0 { "none.".to_owned() } else { total.to_string() });
        items.iter().for_each(|item| say!(text, "{}", show(item)));
        say_rest(text, self.offset, items.len(), *total);
    }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let (found, mut last_file) = (&self.found, String::new());
        let mut text =
            if self.is_past { format!("As of snapshot {}:", short(&found.snapshot)) } else { String::new() };
        let heading = match self.kind {
            SearchKind::Definitions if found.inexact => {
                "Nothing has exactly that name. Definitions that contain it"
            }
            SearchKind::Definitions => "Definitions",
            SearchKind::References => "References; a possible one is on a value of unknown type",
            _ => "Matching lines",
        };
        self.list(&mut text, heading, &found.matches, |Hit { file, line, text, symbol, role }| {
            let header = if std::mem::replace(&mut last_file, file.clone()) == *file {
                String::new()
            } else {
                name(file) + "\n"
            };
            let about = Vec::from_iter(role.iter().cloned().chain(symbol.iter().map(|it| name(it))));
            let about = if about.is_empty() { String::new() } else { format!(" ({})", about.join(" ")) };
            // Indented and numbered, a line cannot pass for one of ours.
            format!(
                "{header}  {line}{about}: {}",
                text.replace(|it: char| it.is_control() || "\u{2028}\u{2029}".contains(it), " ")
            )
        });
        self.list(&mut text, "Environment variables whose names are written out", &found.variables, |it| {
            format!("  {}: {}", name(&it.name), listed(&it.places, place))
        });
        self.list(&mut text, "Configuration files", &found.configs, |it| {
            format!("  {} ({})", name(&it.file), it.name)
        });
        self.list(&mut text, "Declared dependencies", &found.dependencies, |it| {
            format!("  {}", dependency(it))
        });
        let clue = |it: &Fact| format!("{} {} at {}:{}", it.name, name(&it.value), name(&it.file), it.line);
        self.list(&mut text, "Outside services, inferred from names", &found.services, |it| {
            format!("  {}: {}", it.name, listed(&it.evidence, clue))
        });
        section(&mut text, "Not searched in full", &found.unread, |it| {
            format!("{}: {}", name(&it.path), crate::text::one_line(&it.reason))
        });
        text
    }

    fn shrink(&mut self, items: usize) {
        let Found { matches, variables, configs, dependencies, services, .. } = &mut self.found;
        variables
            .iter_mut()
            .flat_map(|it| &mut it.items)
            .for_each(|it| it.places.items.truncate(items / 10 + 1));
        dependencies
            .iter_mut()
            .flat_map(|it| &mut it.items)
            .for_each(|it| it.used_in.items.truncate(items / 10 + 1));
        keep(items.max(1), [matches, variables, configs, dependencies, services]);
    }
}
