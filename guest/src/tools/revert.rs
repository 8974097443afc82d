use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::Listed;
use shadowlens_api::revert::{self, Conflict, RevertChange, Reverted};
use shadowlens_api::route::Route;

use crate::arguments::UnknownKeys;
use crate::host::Host;
use crate::lens::sure;
use crate::project::{self, Repo};
use crate::size::{Shrink, keep};
use crate::text::{self, count, name, quoted, say, section};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

pub struct Revert;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// "last turn", "turn 7", "last session", a checkpoint's title or a snapshot's hash.
    #[schemars(length(min = 1))]
    what: String,
    /// Files or folders, no wildcards. Default: all that it changed.
    #[schemars(length(min = 1), inner(length(min = 1)))]
    paths: Option<Vec<String>>,
    /// List what would change, and change nothing.
    #[serde(default)]
    preview: bool,
    /// From a preview: do only what it showed.
    plan: Option<String>,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    reverted: Reverted,
    /// What is surely broken without the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    would_break: Option<Listed<String>>,
    /// Why that is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    unchecked: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
}

impl Tool for Revert {
    const NAME: &str = "revert";
    const TITLE: &str = "Take back one change";
    const DESCRIPTION: &str = "Take back one turn, checkpoint or session and keep later work, by three-way merge. \
        On a conflict nothing is written. The present state is saved first.";
    const EFFECT: Effect = Effect::Replaces;
    const NEEDS: &[&str] = &[RevertChange::GRANT];
    const WANTS: &[&str] = sure::GRANTS;
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, Input { what, paths, preview, plan, repo }: Input) -> Result<Answer, Failure> {
        let project = project::of_engine(repo.resolve(host)?, Self::NAME)?;
        let asked = revert::Revert {
            what: crate::times::moment(host, &what),
            paths: paths.unwrap_or_default(),
            preview,
            author: Some(host.client_name()),
            utc_offset: host.utc_offset(host.now()),
            plan,
            ..Default::default()
        };
        let reverted = app::ask::<RevertChange>(host, project, &asked)?;
        let Some(range) = &reverted.range else { return Err(refusal(&reverted)) };
        if reverted.restored.as_ref().is_some_and(|restored| restored.preview && !preview) {
            return Err(
                "Nothing was written: other files would change than that plan showed. Preview it again."
                    .to_owned(),
            );
        }
        let (would_break, unchecked) = match sure::findings(host, project, range) {
            Ok(findings) => (Some(findings), None),
            Err(failure) => (None, Some(failure)),
        };
        Ok(Output { repo: project.name.clone(), reverted, would_break, unchecked, cut: None }.fitted(host))
    }
}

fn refusal(Reverted { what, conflicts, .. }: &Reverted) -> Failure {
    let mut text = format!("Cannot take back {what}, so nothing was written.");
    let first =
        Listed { items: Vec::from_iter(conflicts.items.iter().take(10).cloned()), total: conflicts.total };
    section(&mut text, "Conflicts", &first, |Conflict { path, kind, lines }| {
        let later = lines.items.iter().take(5).map(|line| {
            let turn = line.turn.map(|turn| format!(" (turn {turn})")).unwrap_or_default();
            format!("\n    line {}{turn}: {}", line.line, quoted(&line.text))
        });
        format!("{}: {kind}{}", name(path), String::from_iter(later))
    });
    say!(text, "Take the later work back first, name the other paths, or edit these by hand.");
    text
}

impl Shrink for Output {
    fn text(&self) -> String {
        let Reverted { what, uncertain, restored: Some(restored), .. } = &self.reverted else {
            return refusal(&self.reverted);
        };
        let verb = if restored.preview { "Would take back" } else { "Took back" };
        let mut text = format!(
            "{}{verb} {what} in {}: {}.",
            text::restored::branch_warning(restored),
            name(&self.repo),
            count(restored.changed.total, "file")
        );
        uncertain.iter().for_each(|doubt| say!(text, "That turn is uncertain: {doubt}."));
        text::restored::details(&mut text, restored);
        if let Some(findings) = &self.would_break {
            section(&mut text, "Broken without it", findings, String::clone);
        }
        self.unchecked.iter().for_each(|why| say!(text, "What this breaks was not checked: {}", quoted(why)));
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        text
    }

    fn shrink(&mut self, items: usize) {
        if let Some(restored) = &mut self.reverted.restored {
            keep(items, [&mut restored.changed, &mut restored.skipped, &mut restored.withheld]);
        }
        self.cut = Some(format!("Lists were cut to {items} items."));
    }
}
