use schemars::JsonSchema;
use serde::Deserialize;

use crate::Failure;
use crate::arguments::UnknownKeys;
use crate::host::{GitError, GitOutput, Host};
use crate::project::{self, Repo};
use crate::size::{self, MAX_CHARS};
use crate::text::{cut, say};
use crate::tool::{Answer, Effect, Tool};

/// Left for the lines that we add, so that the whole answer stays within the cap.
const OWN_LINES_CHARS: usize = 200;
const NOT_SEARCHED: &str = "git does not search the automatic snapshots beside HEAD, even with --all. get_history \
    searches every snapshot for a file or symbol, and `shadowlens log -S TEXT` for any text.";

pub struct GitCommand;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Such as: log --since="1 hour ago" --stat
    #[schemars(length(min = 1, max = 1000))]
    command: String,
    #[serde(flatten)]
    repo: Repo,
}

impl Tool for GitCommand {
    const NAME: &str = "git_command";
    const TITLE: &str = "Query the snapshot history with git";
    const DESCRIPTION: &str = "Run read-only git on the project's snapshot history, which is finer than its own \
        commits: what changed and when, or what a file held before. Subcommands: log, show, diff, status, blame, \
        shortlog, rev-list, rev-parse, ls-files, ls-tree, cat-file, describe, show-branch. No shell; paths are from \
        the project's root. Start with --oneline or --stat to keep the answer short.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &["git.read"];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = ();

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        let project = input.repo.resolve(host)?;
        let words = split(&input.command)?;
        if words.iter().any(|word| matches!(word.as_str(), "|" | "&&" | ">"))
            && !input.command.contains(['"', '\''])
        {
            return Err("Nothing was run: there is no shell. Give one git command, and narrow it with -n, --grep or a path.".to_owned());
        }
        let mut output = host.git(project, &words)?;
        let found_nothing = output.exit_code == 0 && output.stdout.is_empty();
        if found_nothing && searches_the_past(&words) && project::of_engine(project, Self::NAME).is_ok() {
            output.notes.push(NOT_SEARCHED.to_owned());
        }
        Ok(Answer { text: report(&output, host.size_capped())?, structured: None })
    }
}

fn searches_the_past(words: &[String]) -> bool {
    let is_search = |word: &String| word == "--all" || word.starts_with("-S") || word.starts_with("-G");
    words.first().is_some_and(|command| command == "log") && words.iter().any(is_search)
}

impl From<GitError> for Failure {
    fn from(error: GitError) -> Self {
        match error {
            GitError::Denied(reason) => format!("Nothing was run. {reason}"),
            GitError::TimedOut { ms } => format!(
                "git timed out after {ms} ms and was stopped. Narrow the query with -n, --since or a path, or raise \
                 SHADOWGIT_TIMEOUT."
            ),
            GitError::NoHistory(reason) | GitError::Failed(reason) => reason,
        }
    }
}

/// Splits at whitespace. Quotes group, and a backslash is an ordinary character.
pub fn split(command: &str) -> Result<Vec<String>, Failure> {
    let (mut words, mut word, mut open) = (Vec::new(), None::<String>, None);
    for letter in command.chars() {
        match open {
            Some(quote) if letter == quote => open = None,
            None if letter.is_whitespace() => words.extend(word.take()),
            None if letter == '"' || letter == '\'' => {
                open = Some(letter);
                word.get_or_insert_default();
            }
            _ => word.get_or_insert_default().push(letter),
        }
    }
    if let Some(quote) = open {
        return Err(format!(
            "The command has an unclosed quote ({quote}). Close it, or put it inside the other kind."
        ));
    }
    words.extend(word);
    Ok(words.split_off(words.iter().take_while(|word| *word == "git" || *word == "--no-pager").count()))
}

fn report(output: &GitOutput, size_capped: bool) -> Result<String, Failure> {
    let stderr = String::from_utf8_lossy(&output.stderr);
    if output.exit_code != 0 && !stderr.trim().is_empty() {
        return Err(cut(stderr.trim(), 2000));
    }
    let mut text = String::from_utf8_lossy(&output.stdout).into_owned();
    let notes: usize = output.notes.iter().map(|note| size::chars(note) + 3).sum();
    let room = if size_capped { MAX_CHARS.saturating_sub(OWN_LINES_CHARS + notes) } else { usize::MAX };
    let length = size::chars(&text);
    if length > room || output.truncated {
        let mut units = 0;
        text.retain(|letter| {
            units += letter.len_utf16();
            units <= room
        });
        let total = if output.truncated { format!("more than {length}") } else { length.to_string() };
        let hint = "Narrow the query with -n, --since, --stat or a path, or page it with --skip.";
        text = format!("[Truncated: the first {} of {total} characters. {hint}]\n{text}", size::chars(&text));
    }
    let mut own_lines = Vec::new();
    match (text.is_empty(), output.exit_code) {
        (true, 0) => own_lines.push("(no output)".to_owned()),
        (true, status) => own_lines.push(format!("(no output; git exited with status {status})")),
        (false, 0) => {}
        (false, status) => own_lines.push(format!("[git exited with status {status}]")),
    }
    for line in own_lines.into_iter().chain(output.notes.iter().map(|note| format!("[{note}]"))) {
        text.truncate(text.strip_suffix('\n').unwrap_or(&text).len());
        say!(text, "{line}");
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_backslashes_stay() {
        let words = split(r#"git --no-pager  log --since="1 hour ago" -G'a\("' "" git"#).unwrap();
        assert_eq!(words, ["log", "--since=1 hour ago", r#"-Ga\(""#, "", "git"]);
        assert!(split("log --grep=it's").unwrap_err().contains("unclosed quote"));
    }

    #[test]
    fn a_cut_is_stated_and_splits_no_character() {
        let stdout = "😀".repeat(20_000).into_bytes();
        let output =
            GitOutput { exit_code: 1, stdout, stderr: Vec::new(), truncated: false, notes: Vec::new() };
        let text = report(&output, true).unwrap();
        assert!(text.starts_with("[Truncated: the first 24800 of 40000 characters."), "{text}");
        assert!(text.ends_with("😀\n[git exited with status 1]"));
        assert!(size::chars(&text) <= MAX_CHARS);
    }
}
