//! What is remembered about the code at hand, as a few short lines in another tool's answer.

use schemars::JsonSchema;
use serde::Serialize;
use shadowlens_api::Listed;
use shadowlens_api::memory::{Entry, GetTiedEntries, Touched};
use shadowlens_api::route::Route;

use crate::host::{Host, Owner, Project};
use crate::text::{self, cut, join, name, quoted, say};
use crate::{Failure, app};

pub const GRANT: &str = GetTiedEntries::GRANT;
const ENTRIES: usize = 3;
const TEXT_CHARS: usize = 160;

#[derive(Default, Serialize, JsonSchema)]
pub struct Tied {
    #[serde(skip_serializing_if = "Option::is_none")]
    memory: Option<Listed<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory_failure: Option<String>,
}

impl Tied {
    /// Nothing where the policy withholds the memory. No failure of it hides the answer that it goes with.
    pub fn load(host: &dyn Host, project: &Project, touched: Touched) -> Self {
        if project.owner != Owner::Engine || !host.holds(GRANT) {
            return Self::default();
        }
        match app::ask::<GetTiedEntries>(host, project, &Touched { limit: ENTRIES, ..touched }) {
            Ok(found) => {
                let Listed { items, total } = found.entries;
                Self {
                    memory: (total > 0).then(|| Listed { items: items.iter().map(line).collect(), total }),
                    memory_failure: None,
                }
            }
            Err(error) => Self { memory: None, memory_failure: Some(Failure::from(error)) },
        }
    }

    pub fn entries(&self) -> Option<&Listed<String>> {
        self.memory.as_ref()
    }

    pub fn text(&self, text: &mut String) {
        self.memory
            .iter()
            .for_each(|entries| text::section(text, "Remembered about this code", entries, String::clone));
        self.memory_failure.iter().for_each(|why| say!(text, "The memory was not read. {why}"));
    }
}

fn line(entry: &Entry) -> String {
    let texts = entry
        .content
        .texts()
        .into_iter()
        .take(2)
        .map(|(field, text)| format!("{field} {}", quoted(&cut(text, TEXT_CHARS))));
    format!("{} ({}): {}", name(&entry.id), join(entry.labels().into_iter().take(1)), join(texts))
}
