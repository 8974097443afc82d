//! The files that record what the release offered.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::{World, released_binary};

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/released/fixtures").join(name)
}

/// A fixture's lines. While recording, `current` becomes the fixture first.
pub fn released_lines(name: &str, current: impl Iterator<Item = String>) -> Vec<String> {
    if released_binary().is_some() {
        fs::write(path(name), current.map(|line| line + "\n").collect::<String>()).unwrap();
    }
    fs::read_to_string(path(name)).unwrap().lines().map(str::to_owned).collect()
}

/// Unpacks the released guest into the home folder, and returns its path.
pub fn released_guest(world: &World) -> String {
    let guest = world.home.join("released.wasm");
    let mut gzip = Command::new("gzip");
    gzip.arg("-dc").arg(path("guest.wasm.gz")).stdout(fs::File::create(&guest).unwrap());
    assert!(gzip.status().unwrap().success());
    guest.to_str().unwrap().to_owned()
}

/// The fields that JSON answers have, each as `.path:type`, by the name of what was asked.
#[derive(Default)]
pub struct Fields(BTreeMap<String, BTreeSet<String>>);

impl Fields {
    pub fn note(&mut self, asked: &str, answer: &Value) {
        collect_fields(answer, "", self.0.entry(asked.to_owned()).or_default());
    }

    #[track_caller]
    pub fn assert_none_lost(&self, fixture: &str) {
        let lines = self.0.iter().map(|(asked, fields)| {
            format!("{asked}\t{}", fields.iter().map(String::as_str).collect::<Vec<_>>().join(" "))
        });
        let mut lost = Vec::new();
        for line in released_lines(fixture, lines) {
            let (asked, released) = line.split_once('\t').unwrap();
            let is_lost = |field: &&str| !self.0.get(asked).is_some_and(|fields| fields.contains(*field));
            lost.extend(released.split_whitespace().filter(is_lost).map(|field| format!("{asked} {field}")));
        }
        assert!(lost.is_empty(), "released fields are gone, or have another type:\n{}", lost.join("\n"));
    }
}

fn collect_fields(value: &Value, at: &str, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            // `audit` prints the tools' schemas, which `schemas.rs` judges.
            for (name, field) in fields.iter().filter(|(name, _)| !name.ends_with("_schema")) {
                collect_fields(field, &format!("{at}.{name}"), found);
            }
            return;
        }
        Value::Array(items) => {
            items.iter().for_each(|item| collect_fields(item, &format!("{at}[]"), found));
            "array"
        }
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    found.insert(format!("{at}:{kind}"));
}
