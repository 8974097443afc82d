//! Small changes to Django, each with a question whose answer shows it.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::bench::append;
use crate::mcp::Client;

const EDITED: &str = "django/utils/text.py";
/// More than 500 files import it.
pub const HUB: &str = "django/db/models/__init__.py";

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Edit,
    Add,
    /// Of the file that the same round of [`Self::Add`] made.
    Delete,
    /// It gains a name, so its interface changes.
    EditHub,
}

impl Change {
    pub fn make(self, project: &Path, round: usize) -> Result<()> {
        let (added, callee) = (project.join(format!("django/utils/added_{round}.py")), Self::callee(round));
        let caller = format!("def {}(): {callee}()", self.caller(round));
        match self {
            Self::Edit => append(&project.join(EDITED), &format!("def {callee}(): pass\n{caller}")),
            Self::Add => Ok(fs::write(added, format!("from django.utils.text import {callee}\n{caller}\n"))?),
            Self::Delete => Ok(fs::remove_file(added)?),
            Self::EditHub => {
                append(&project.join(HUB), &format!("from django.utils.text import {callee}\n{caller}"))
            }
        }
    }

    /// The same round of [`Self::Edit`] has made it.
    pub fn callee(round: usize) -> String {
        format!("callee_{round}")
    }

    fn caller(self, round: usize) -> String {
        let place = match self {
            Self::Edit => "edited",
            Self::Add | Self::Delete => "added",
            Self::EditHub => "hub",
        };
        format!("{place}_{round}_caller")
    }

    /// Whether a list of the callee's callers shows the change.
    pub fn shows_in(self, answer: &serde_json::Value, round: usize) -> bool {
        answer.to_string().contains(&self.caller(round)) != (self == Self::Delete)
    }

    pub fn is_seen(self, client: &mut Client, round: usize) -> Result<bool> {
        let asked = json!({ "symbols": [{ "name": Self::callee(round), "file": EDITED }] });
        Ok(self.shows_in(&client.call("get_code_context", asked)?, round))
    }
}
