//! Questions and their whole answers as one text, without what differs from run to run.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::http::Engine;
use crate::support::{Client, Project, World};

/// Longer JSON is spread over several lines.
const LINE_WIDTH: usize = 150;

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+00:00)?)?|\b\d{10}\b").unwrap()
});
static MINUTES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(Changed in |"minutes\w*": ?)\d+( minutes?)?"#).unwrap());
static SESSION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[a-z-]+-\d{8,}[-\w]*").unwrap());
static ENTRY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[LDFAS][0-9a-f]{8}\b").unwrap());
static HASH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\\n|\b)([0-9a-f]{7,64})\b").unwrap());

pub struct Transcript {
    text: String,
    home: String,
    key: String,
}

impl Transcript {
    pub fn new(world: &World, project: &Project) -> Self {
        Self { text: String::new(), home: world.home.to_str().unwrap().to_owned(), key: project.key() }
    }

    pub fn note(&mut self, question: &str, answer: &str) {
        self.text += &format!("=== {question}\n{}\n\n", answer.trim_end());
    }

    pub fn note_json(&mut self, question: &str, answer: &Value) {
        self.note(question, &self.layout(answer, ""));
    }

    /// Calls a tool, and returns its structured answer.
    #[track_caller]
    pub fn call(&mut self, client: &mut Client, tool: &str, arguments: Value) -> Value {
        let id = client.start_call(tool, arguments.clone());
        let reply = client.reply(id);
        let outcome = if reply.is_error { "error" } else { "ok" };
        let answer = format!("{}\n--- {outcome} {}", reply.text, self.layout(&reply.structured, ""));
        self.note(&format!("{tool} {arguments}"), &answer);
        reply.structured
    }

    /// Asks a route, and returns its body.
    pub fn ask(&mut self, engine: &Engine, route: &str, input: Value) -> Value {
        let (status, body) = engine.ask(route, &input);
        self.note(&format!("{route} {input}"), &format!("{status} {}", self.layout(&body, "")));
        body
    }

    /// Compares what was noted since the last time with `snapshots/NAME.snap`.
    #[track_caller]
    pub fn pin(&mut self, name: &str) {
        let text = self.redact(&self.text);
        self.text.clear();
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, text);
        });
    }

    fn layout(&self, value: &Value, indent: &str) -> String {
        let (compact, deeper) = (value.to_string(), format!("{indent}  "));
        let spread =
            |lines: Vec<String>| format!("\n{deeper}{}\n{indent}", lines.join(&format!(",\n{deeper}")));
        match value {
            // Measured without paths and times, whose lengths vary.
            _ if self.redact(&compact).len() <= LINE_WIDTH => compact,
            Value::Array(items) => {
                format!("[{}]", spread(items.iter().map(|item| self.layout(item, &deeper)).collect()))
            }
            Value::Object(fields) => {
                let lines =
                    fields.iter().map(|(name, field)| format!("{name:?}: {}", self.layout(field, &deeper)));
                format!("{{{}}}", spread(lines.collect()))
            }
            _ => compact,
        }
    }

    /// Ids are numbered as they first appear, so that it still shows which are the same.
    fn redact(&self, text: &str) -> String {
        let text = text.replace(&self.home, "[home]").replace(&self.key, "[key]");
        let mut ids = Numbering::default();
        let text = SESSION.replace_all(&text, |id: &Captures| format!("[session {}]", ids.of(&id[0])));
        let mut ids = Numbering::default();
        let text = ENTRY.replace_all(&text, |id: &Captures| format!("[entry {}]", ids.of(&id[0])));
        let text = TIME.replace_all(&text, "[time]");
        let text = MINUTES.replace_all(&text, "$1[minutes]");
        let mut ids = Numbering::default();
        let numbered = |found: &Captures| {
            let (before, hash) = (&found[1], &found[2]);
            format!("{before}[hash{} {}]", hash.len(), ids.of(&hash[..7]))
        };
        HASH.replace_all(&text, numbered).into_owned()
    }
}

#[derive(Default)]
struct Numbering(Vec<String>);

impl Numbering {
    fn of(&mut self, id: &str) -> usize {
        let known = self.0.iter().position(|seen| seen == id);
        1 + known.unwrap_or_else(|| {
            self.0.push(id.to_owned());
            self.0.len() - 1
        })
    }
}
