use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::Listed;
use shadowlens_api::memory::RecallEntries;
use shadowlens_api::memory::{self as api, Entry, Kind, Recalled, Status};
use shadowlens_api::route::Route;

use crate::arguments::UnknownKeys;
use crate::host::Host;
use crate::paging::Paging;
use crate::project::{self, Repo};
use crate::size::Shrink;
use crate::text::{name, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app, memory};

const ITEMS: u32 = 20;

pub struct Recall;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Words, in any case and with any ending; or an entry's id.
    #[schemars(length(max = 500))]
    query: Option<String>,
    kind: Option<Kind>,
    /// Default: any but forgotten.
    status: Option<Status>,
    /// Entries about this file or folder.
    #[schemars(length(min = 1))]
    file: Option<String>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    entries: Listed<Entry>,
    /// No entry has all the words, so these have some.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    any_word: bool,
    offset: u64,
    /// The offset of the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<u64>,
}

impl Tool for Recall {
    const NAME: &str = "recall";
    const TITLE: &str = "Search the memory";
    const DESCRIPTION: &str = "Search all that was remembered about the project: learnings, decisions, facts, attempts and \
        sessions' outcomes. The best match comes first, then the newest.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[RecallEntries::GRANT];
    const TOOLSET: &str = "memory";
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = Output;

    fn run(
        host: &dyn Host,
        Input { query, kind, status, file, paging, repo }: Input,
    ) -> Result<Answer, Failure> {
        let project = project::of_engine(repo.resolve(host)?, "memory")?;
        let (limit, offset) = (paging.limit.unwrap_or(ITEMS) as usize, paging.offset.unwrap_or(0));
        let query = query.filter(|it| !it.trim().is_empty());
        let mut asked =
            api::Recall { query, any_word: false, kind, status, file, limit, offset: offset as usize };
        let Recalled { mut entries } = app::ask::<RecallEntries>(host, project, &asked)?;
        if entries.total == 0 && asked.query.is_some() {
            asked.any_word = true;
            entries = app::ask::<RecallEntries>(host, project, &asked)?.entries;
        }
        let any_word = asked.any_word && entries.total > 0;
        let mut output = Output {
            repo: project.name.clone(),
            entries,
            any_word,
            offset: offset.into(),
            next_offset: None,
        };
        output.shrink(limit);
        Ok(Paging { offset: None, ..paging }.answer(host, output))
    }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let (Listed { items, total }, repo) = (&self.entries, name(&self.repo));
        let mut text = match (items.len() as u64, total) {
            (_, 0) => format!("No entry of {repo} matches. Try fewer words or filters."),
            (0, _) => format!("The matches in {repo} end at {total}. Give a lower `offset`."),
            (shown, _) => {
                let which = if self.any_word { ", with some of the words, since none has all" } else { "" };
                format!("Entries {} to {} of {total} in {repo}{which}:", self.offset + 1, self.offset + shown)
            }
        };
        items.iter().for_each(|it| say!(text, "{:.10} {}", it.created.to_string(), memory::text::entry(it)));
        self.next_offset.iter().for_each(|next| say!(text, "Pass offset {next} for more."));
        text
    }

    fn shrink(&mut self, items: usize) {
        self.entries.items.truncate(items.max(1));
        self.next_offset =
            Some(self.offset + self.entries.items.len() as u64).filter(|next| *next < self.entries.total);
    }
}
