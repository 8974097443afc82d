//! status, diff, log and show.

use super::{Call, Form, printed};
use crate::Failure;
use crate::host::{Detail, GitError, GitOutput, OwnQuery, Selection};
use crate::text::{cut, name, say};

const LOG_COMMITS: u32 = 10;
/// A patch of more files is given only if `paths` asks for it.
const MAX_PATCHED_FILES: usize = 20;
const HEADER_LINES: usize = 40;

impl Call<'_> {
    pub(super) fn read(&self, query: OwnQuery) -> Result<(String, GitOutput), Failure> {
        let output = self.host.read_own(self.project, self.path(), query).map_err(|error| match error {
            GitError::TimedOut { ms } => {
                format!("git timed out after {ms} ms and was stopped. Narrow it with `paths` or `rev`.")
            }
            other => other.into(),
        })?;
        Ok((printed(&output)?, output))
    }

    /// `forms` are those that this action has, the default first.
    fn selection(&self, forms: &[Form]) -> Result<Selection, Failure> {
        let detail = match self.input.output.unwrap_or(forms[0]) {
            form if !forms.contains(&form) => return Err(self.usage("This action has no such `output`.")),
            Form::Stat | Form::Oneline => Detail::Stat,
            Form::NameOnly => Detail::Names,
            Form::Full => Detail::Patch,
        };
        Ok(Selection { rev: self.input.rev.clone(), paths: self.input.paths.clone(), detail })
    }

    pub(super) fn status(&self) -> Result<String, Failure> {
        let (text, output) = self.read(OwnQuery::Status(self.selection(&[Form::NameOnly, Form::Full])?))?;
        if self.input.output.is_some() {
            return Ok(self.bounded(&text, &output, ""));
        }
        let (branch, files) = text.split_once('\n').unwrap_or((&text, ""));
        let changed = |column| {
            files.lines().filter(|line| !matches!(line.as_bytes().get(column), Some(b' ' | b'?'))).count()
        };
        let untracked = files.lines().filter(|line| line.starts_with("??")).count();
        let (repo, branch) = (name(&self.project.name), branch.trim_start_matches("## "));
        let (state, least) = (
            if files.is_empty() { "clean" } else { "dirty" },
            if output.truncated { "at least " } else { "" },
        );
        let summary =
            format!("{repo} ({branch}) | {least}+{} ~{} ?{untracked} | {state}", changed(0), changed(1));
        Ok(format!("{summary}\n{}", self.bounded(files, &output, "")).trim_end().to_owned())
    }

    pub(super) fn log(&self) -> Result<String, Failure> {
        let query = OwnQuery::Log(
            self.selection(&[Form::Oneline, Form::Full])?,
            self.input.limit.unwrap_or(LOG_COMMITS),
        );
        self.read(query).map(|(text, output)| self.bounded(&text, &output, "No commit matches."))
    }

    pub(super) fn diff(&self) -> Result<String, Failure> {
        let (query, nothing): (fn(_) -> _, _) = match (self.input.staged, &self.input.rev) {
            (true, _) => (OwnQuery::DiffStaged, "No staged changes."),
            (_, None) => (
                OwnQuery::Diff,
                "No unstaged changes. `staged: true` shows the staged ones, and status the new files.",
            ),
            _ => (OwnQuery::Diff, "No changes."),
        };
        let (banner, text, output) = self.changes(query)?;
        Ok(banner + &self.bounded(&text, &output, nothing))
    }

    pub(super) fn show(&self) -> Result<String, Failure> {
        if self.input.rev.is_none() {
            return Err(self.usage("show needs `rev`."));
        }
        let (banner, text, output) = self.changes(OwnQuery::Show)?;
        let (header, body) = text.split_once('\0').unwrap_or((&text, ""));
        let mut text = cut(&Vec::from_iter(header.trim_end().lines().take(HEADER_LINES)).join("\n"), 5000);
        if header.trim_end().lines().count() > HEADER_LINES {
            say!(text, "[Cut: the message goes on.]");
        }
        let body = body.trim_start_matches('\n');
        Ok(format!(
            "{text}\n\n{banner}{}",
            self.bounded(body.strip_prefix("---\n").unwrap_or(body), &output, "No changes.")
        ))
    }

    /// With a banner, if a patch was too large to give unasked.
    fn changes(&self, query: fn(Selection) -> OwnQuery) -> Result<(String, String, GitOutput), Failure> {
        let (mut selection, mut banner) =
            (self.selection(&[Form::Stat, Form::NameOnly, Form::Full])?, String::new());
        if selection.detail == Detail::Patch && selection.paths.is_empty() {
            let (names, _) = self.read(query(Selection { detail: Detail::Names, ..selection.clone() }))?;
            let files = names.rsplit('\0').next().unwrap_or_default().trim().lines().count();
            if files > MAX_PATCHED_FILES {
                banner = format!(
                    "[{files} files changed, so this is the stat. Give `paths` for their patches.]\n"
                );
                selection.detail = Detail::Stat;
            }
        }
        self.read(query(selection)).map(|(text, output)| (banner, text, output))
    }
}
