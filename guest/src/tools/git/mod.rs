mod reading;
mod writing;

use schemars::JsonSchema;
use serde::Deserialize;
use shadowlens_api::spelling;

use crate::Failure;
use crate::arguments::{UnknownKeys, stray};
use crate::host::{GitOutput, Host, Project};
use crate::project::Repo;
use crate::size::{MAX_CHARS, chars};
use crate::text::{cut, say};
use crate::tool::{Answer, Effect, Tool};

const MAX_LINES: i64 = 200;

pub struct Git;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Status,
    Diff,
    Log,
    Show,
    Add,
    Commit,
    Restore,
    Branch,
    Init,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Form {
    Stat,
    NameOnly,
    Oneline,
    Full,
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    action: Action,
    /// A file or folder, to pick a nested repository. A file also narrows status, diff and log.
    path: Option<String>,
    /// From the repository's root. Needed by add and restore; for commit, only these of what is staged.
    #[serde(default)]
    paths: Vec<String>,
    /// Default: stat for diff and show, oneline for log.
    output: Option<Form>,
    /// diff: what is staged. restore: only unstage.
    #[serde(default)]
    staged: bool,
    /// A commit; for diff and log also a range. Needed by show.
    rev: Option<String>,
    /// log. Default: 10.
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<u32>,
    /// commit.
    message: Option<String>,
    /// branch: the one to create, switch to or delete. Without it, all are listed.
    name: Option<String>,
    /// branch: switch to it.
    #[serde(default)]
    checkout: bool,
    /// branch: delete it.
    #[serde(default)]
    delete: bool,
    /// Lets restore overwrite working files, and delete take a branch that is not merged.
    #[serde(default)]
    force: bool,
    /// Default: 200. 0 for no cut.
    max_lines: Option<i64>,
    #[serde(flatten)]
    repo: Repo,
}

struct Call<'a> {
    host: &'a dyn Host,
    project: &'a Project,
    input: Input,
}

impl Action {
    fn example(self) -> &'static str {
        match self {
            Self::Status => r#"{"action": "status"}"#,
            Self::Diff => r#"{"action": "diff", "output": "full", "paths": ["src/app.ts"]}"#,
            Self::Log => r#"{"action": "log", "limit": 5}"#,
            Self::Show => r#"{"action": "show", "rev": "HEAD"}"#,
            Self::Add => r#"{"action": "add", "paths": ["src/app.ts"]}"#,
            Self::Commit => r#"{"action": "commit", "message": "Add tax"}"#,
            Self::Restore => r#"{"action": "restore", "paths": ["src/app.ts"], "force": true}"#,
            Self::Branch => r#"{"action": "branch", "name": "tax", "checkout": true}"#,
            Self::Init => r#"{"action": "init"}"#,
        }
    }

    fn takes(self) -> &'static [&'static str] {
        match self {
            Self::Status => &["paths", "output"],
            Self::Diff => &["paths", "output", "staged", "rev"],
            Self::Log => &["paths", "output", "rev", "limit"],
            Self::Show => &["paths", "output", "rev"],
            Self::Add => &["paths"],
            Self::Commit => &["paths", "message"],
            Self::Restore => &["paths", "staged", "rev", "force"],
            Self::Branch => &["name", "checkout", "delete", "force", "rev"],
            Self::Init => &[],
        }
    }
}

impl Tool for Git {
    const NAME: &str = "git";
    const TITLE: &str = "Work the project's own git";
    const DESCRIPTION: &str = "Read and change the project's own git repository, as the user; git_command reads the \
        snapshots instead. Commit only when asked to. A restore or a branch switch takes a snapshot first. There is no push.";
    const EFFECT: Effect = Effect::Changes;
    const NEEDS: &[&str] = &["git.own.read"];
    const WANTS: &[&str] = &["git.own.write"];
    const TOOLSET: &str = "git";
    const EXAMPLE: Option<&str> = Some(r#"{"action": "status"}"#);
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = ();

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        let call = Call { host, project: input.repo.resolve(host)?, input };
        call.refuse_strays()?;
        let text = match call.input.action {
            Action::Status => call.status(),
            Action::Diff => call.diff(),
            Action::Log => call.log(),
            Action::Show => call.show(),
            Action::Add => call.add(),
            Action::Commit => call.commit(),
            Action::Restore => call.restore(),
            Action::Branch => call.branch(),
            Action::Init => call.init(),
        };
        Ok(Answer { text: text?, structured: None })
    }
}

impl Call<'_> {
    fn usage(&self, cause: &str) -> Failure {
        format!("{cause} Nothing was done. For example: {}", self.input.action.example())
    }

    fn refuse_strays(&self) -> Result<(), Failure> {
        let it = &self.input;
        let given = [
            ("paths", !it.paths.is_empty()),
            ("output", it.output.is_some()),
            ("staged", it.staged),
            ("rev", it.rev.is_some()),
            ("limit", it.limit.is_some()),
            ("message", it.message.is_some()),
            ("name", it.name.is_some()),
            ("checkout", it.checkout),
            ("delete", it.delete),
            ("force", it.force),
        ];
        match stray(&given, it.action.takes()) {
            Some(name) => Err(self.usage(&format!("{} takes no `{name}`.", spelling(&it.action)))),
            None => Ok(()),
        }
    }

    fn path(&self) -> &str {
        self.input.path.as_deref().unwrap_or_default()
    }

    /// The first lines, and what was cut.
    fn bounded(&self, body: &str, output: &GitOutput, if_empty: &str) -> String {
        let max_lines = usize::try_from(self.input.max_lines.unwrap_or(MAX_LINES)).ok().filter(|it| *it > 0);
        let is_capped = self.host.size_capped() && self.input.max_lines.is_none();
        let (mut room, total) = (if is_capped { MAX_CHARS - 6000 } else { usize::MAX }, body.lines().count());
        let fits = |line: &&str| room.checked_sub(chars(line) + 1).inspect(|left| room = *left).is_some();
        let shown = Vec::from_iter(body.lines().take(max_lines.unwrap_or(usize::MAX)).take_while(fits));
        let mut text =
            if total == 0 && output.notes.is_empty() { if_empty.to_owned() } else { shown.join("\n") };
        if shown.len() < total || output.truncated {
            let total = if output.truncated { format!("more than {total}") } else { total.to_string() };
            say!(
                text,
                "[Cut: {} of {total} lines. Narrow it with `paths`, or raise `max_lines`.]",
                shown.len()
            );
        }
        output.notes.iter().for_each(|note| say!(text, "[{note}]"));
        text
    }
}

/// What git printed, if it succeeded. A hook's verdict comes at the end of what it prints.
fn printed(output: &GitOutput) -> Result<String, Failure> {
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if output.exit_code == 0 {
        return Ok(stdout.into_owned());
    }
    let all = format!("{stdout}{stderr}");
    let ending = cut(&all.trim().chars().rev().collect::<String>(), 4000).chars().rev().collect::<String>();
    let is_filter = stderr.contains(" filter ") && stderr.contains("failed");
    let cause = if is_filter {
        "\nA filter runs only if `run` under [git] in the policy has \"filters\"."
    } else {
        ""
    };
    Err(format!("git failed with exit code {}:\n{ending}{cause}", output.exit_code))
}
