use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::inspect::GetFiles;
use shadowlens_api::inspect::{Entry, EntryKind, FilesAction, FilesAnswer, FilesQuery, Metadata};
use shadowlens_api::route::Route;
use shadowlens_api::spelling;

use crate::arguments::{UnknownKeys, stray};
use crate::host::Host;
use crate::paging::Paging;
use crate::project::{self, Repo};
use crate::scope::{READ_CHARS, Scope, say_rest};
use crate::size::{Keep, Shrink};
use crate::text::{count, excerpt, name, say, short};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

const ENTRIES: u32 = 200;

pub struct Files;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    action: FilesAction,
    /// read: the source of this function or class. Write a method as Type.method.
    #[schemars(length(min = 1, max = 500))]
    symbol: Option<String>,
    #[schemars(range(min = 1))]
    start_line: Option<u32>,
    #[schemars(range(min = 1))]
    end_line: Option<u32>,
    /// tree. Default: as deep as fits.
    #[schemars(range(min = 1, max = 50))]
    depth: Option<usize>,
    #[serde(flatten)]
    scope: Scope,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    answer: FilesAnswer,
    offset: u64,
    #[serde(skip)]
    is_past: bool,
}

impl Tool for Files {
    const NAME: &str = "files";
    const TITLE: &str = "List and read files";
    const DESCRIPTION: &str = "List a folder (tree), find files by `pattern`, read a file, some lines or one `symbol`, \
        or get a file's size (metadata). Secrets and ignored files are neither listed nor read.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[GetFiles::GRANT];
    const TOOLSET: &str = "inspect";
    const EXAMPLE: Option<&str> =
        Some(r#"{"action": "read", "path": "src/app.ts", "start_line": 1, "end_line": 80}"#);
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = Output;

    fn loosen(arguments: &mut serde_json::Value) {
        crate::symbols::as_one(arguments, "symbol", "path");
    }

    fn run(
        host: &dyn Host,
        Input { action, symbol, start_line, end_line, depth, scope, repo }: Input,
    ) -> Result<Answer, Failure> {
        let project = project::of_engine(repo.resolve(host)?, Self::NAME)?;
        let given = [
            ("symbol", symbol.is_some()),
            ("start_line", start_line.is_some()),
            ("end_line", end_line.is_some()),
            ("depth", depth.is_some()),
            ("pattern", scope.pattern.is_some()),
            ("limit", scope.paging.limit.is_some()),
            ("offset", scope.paging.offset.is_some()),
        ];
        let taken: &[&str] = match action {
            FilesAction::Tree => &["depth", "pattern", "limit", "offset"],
            FilesAction::Find => &["pattern", "limit", "offset"],
            FilesAction::Read => &["symbol", "start_line", "end_line"],
            FilesAction::Metadata => &[],
        };
        if let Some(key) = stray(&given, taken) {
            return Err(format!(
                "{} takes no `{key}`. Besides `path` and `at`, it takes {taken:?}.",
                spelling(&action)
            ));
        }
        let max_chars = host.size_capped().then_some(READ_CHARS);
        let query = FilesQuery {
            action,
            depth,
            start_line,
            end_line,
            symbol,
            max_chars,
            scope: scope.query(host, ENTRIES),
        };
        let answer = app::ask::<GetFiles>(host, project, &query)?;
        let output = Output {
            repo: project.name.clone(),
            answer,
            offset: query.scope.offset as u64,
            is_past: scope.moment.at.is_some(),
        };
        Ok(Paging { offset: None, ..scope.paging }.answer(host, output))
    }
}

/// Within the folder before it, an entry is given by its name alone.
fn listing(text: &mut String, entries: &[Entry]) {
    let mut open: Vec<&str> = Vec::new();
    for entry in entries {
        let inside = |folder: &str| entry.path.strip_prefix(folder)?.strip_prefix('/');
        open.retain(|folder| inside(folder).is_some());
        let shown = name(open.last().and_then(|folder| inside(folder)).unwrap_or(&entry.path));
        let indent = "  ".repeat(open.len());
        match entry.kind {
            EntryKind::File => say!(text, "{indent}{shown}"),
            EntryKind::Link => say!(text, "{indent}{shown} (link)"),
            EntryKind::Folder => {
                say!(text, "{indent}{shown}/ ({})", count(entry.files.unwrap_or(0), "file"));
                open.push(&entry.path);
            }
        }
    }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let FilesAnswer { snapshot, entries, excerpt, metadata } = &self.answer;
        let mut text =
            if self.is_past { format!("As of snapshot {}:", short(snapshot)) } else { String::new() };
        if let Some(entries) = entries {
            listing(&mut text, &entries.items);
            say_rest(&mut text, self.offset, entries.items.len(), entries.total);
            if entries.total == 0 {
                say!(text, "No file matches. Secrets and ignored files are not listed.");
            }
        }
        excerpt.iter().for_each(|it| say!(text, "{}", excerpt::numbered(it)));
        if let Some(Metadata { entry, size_bytes, lines, symbols }) = metadata {
            let counts = [
                (entry.files, "file"),
                (Some(*size_bytes), "byte"),
                (lines.map(u64::from), "line"),
                (*symbols, "symbol"),
            ];
            let counts =
                crate::text::join(counts.into_iter().filter_map(|(number, noun)| Some(count(number?, noun))));
            say!(
                text,
                "{}: a {} of {counts}.",
                name(if entry.path.is_empty() { "." } else { &entry.path }),
                spelling(&entry.kind)
            );
        }
        text
    }

    fn shrink(&mut self, items: usize) {
        self.answer.entries.keep(items.max(1));
    }
}
