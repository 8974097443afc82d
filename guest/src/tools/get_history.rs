use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::history::{self as api, GetHistoryWithGit, HistoryAnswer, HistoryQuery};
use shadowlens_api::route::Route;
use shadowlens_api::timeline::SnapshotKind;

use crate::arguments::UnknownKeys;
use crate::host::Host;
use crate::project::{self, Repo};
use crate::size::Shrink;
use crate::text::{self, fenced, name, quoted, say, short};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, memory, symbols, times};

const ENTRIES: u32 = 10;

pub struct GetHistory;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Write a method as Type.method.
    #[schemars(length(min = 1))]
    symbol: Option<String>,
    /// A file or folder; with `symbol`, its file.
    #[schemars(length(min = 1))]
    file: Option<String>,
    /// A time ("2 hours ago", ISO), snapshot, checkpoint title or "session start".
    #[schemars(length(min = 1))]
    since: Option<String>,
    /// Default: 10.
    #[schemars(range(min = 1, max = 200))]
    limit: Option<u32>,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    history: HistoryAnswer,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
}

impl Tool for GetHistory {
    const NAME: &str = "get_history";
    const TITLE: &str = "Read when something changed";
    const DESCRIPTION: &str = "When did this function, class or file change, and how? Lists the snapshots and commits that \
        changed it, newest first and across renames, each with time, session, title and a short diff.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[api::GetHistory::GRANT];
    const WANTS: &[&str] = &[GetHistoryWithGit::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = Output;

    fn loosen(arguments: &mut serde_json::Value) {
        symbols::as_one(arguments, "symbol", "file");
    }

    fn run(host: &dyn Host, Input { symbol, file, since, limit, repo }: Input) -> Result<Answer, Failure> {
        let project = project::of_engine(repo.resolve(host)?, Self::NAME)?;
        let query = HistoryQuery {
            symbol,
            file,
            since: since.map(|since| times::moment(host, &since)),
            limit: limit.unwrap_or(ENTRIES),
            utc_offset: host.utc_offset(host.now()),
        };
        let mut history = memory::ask_widest::<api::GetHistory, GetHistoryWithGit>(host, project, &query)?;
        let ends_at_first = history.entries.last().is_some_and(|entry| entry.kind == SnapshotKind::Initial);
        if ends_at_first && !host.holds(GetHistoryWithGit::GRANT) {
            history.git_unread = Some("The policy does not allow reading the project's own git.".to_owned());
        }
        for entry in &mut history.entries {
            let local =
                entry.time.parse().ok().and_then(|at: Timestamp| text::local_time(host, at.as_second()));
            entry.time = local.unwrap_or_else(|| entry.time.clone());
        }
        Ok(Output { repo: project.name.clone(), history, cut: None }.fitted(host))
    }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let HistoryAnswer { entries, stopped_at, git_unread } = &self.history;
        let mut text =
            format!("{} in {}, newest first.", text::count(entries.len() as u64, "change"), name(&self.repo));
        for entry in entries {
            let session =
                entry.session.as_ref().map(|it| format!(", in session {}", quoted(it))).unwrap_or_default();
            let turn = entry.turn.as_ref().map(|turn| {
                let prompt = turn.prompt.as_ref().filter(|prompt| **prompt != entry.title);
                format!(
                    ", in turn {}{}",
                    turn.id,
                    prompt.map(|prompt| format!(" {}", quoted(prompt))).unwrap_or_default()
                )
            });
            let session = turn.unwrap_or_default() + &session;
            say!(
                text,
                "\n{} {} {} {} by {}{session}",
                short(&entry.snapshot),
                name(&entry.time),
                name(&entry.kind.to_string()),
                quoted(&entry.title),
                quoted(&entry.author)
            );
            let what = entry
                .symbol
                .as_ref()
                .map_or(name(&entry.file), |symbol| format!("{} in {}", name(symbol), name(&entry.file)));
            let was = entry.was.as_ref().map(|it| format!(", was {}", name(it))).unwrap_or_default();
            say!(text, "{what}: {}{was}", text::lens::change(entry.change));
            if !entry.diff.is_empty() {
                say!(text, "{}", fenced("diff", &entry.diff));
            }
        }
        stopped_at.iter().for_each(|at| {
            say!(
                text,
                "Snapshot {} and older ones are left out. Raise `limit`, or narrow the question.",
                short(at)
            )
        });
        git_unread.iter().for_each(|why| say!(text, "Older changes may be missing. {}", text::one_line(why)));
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        text
    }

    fn shrink(&mut self, items: usize) {
        let entries = &mut self.history.entries;
        entries.iter_mut().skip(items).for_each(|entry| entry.diff.clear());
        let left_out = entries.split_off(entries.len().min(40 + items));
        self.history.stopped_at =
            left_out.into_iter().next().map(|it| it.snapshot).or(self.history.stopped_at.take());
        self.cut = Some(format!(
            "Only the first {items} have their diff. git_command `show HASH` gives that of a snapshot."
        ));
    }
}
