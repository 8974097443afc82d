//! How the dependencies of two versions of a manifest differ.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use shadowlens_api::changed_files::DependencyChange;
use shadowlens_codemap::file_name;

use super::document::Node;
use super::unread::Unread;
use super::{Manifests, Reading, reader, without_credentials};
use crate::configs::ConfigKind;
use crate::reading::text_of;
use crate::{LineIndex, regex};

/// For manifests that nothing else reads: the end of the file's name, and how a dependency is written there.
const SPELLINGS: [(&str, &str); 7] = [
    ("Gemfile", r#"(?m)^[ \t]*gem[ (]+["'](?<name>[^"']+)["'](?:, *["'](?<version>[^"']+))?"#),
    (".gemspec", r#"(?m)^[^#\n]*_dependency[ (]+["'](?<name>[^"']+)["'](?:, *["'](?<version>[^"']+))?"#),
    (".gradle", GRADLE),
    (".gradle.kts", GRADLE),
    (".csproj", r#"<PackageReference\s+Include="(?<name>[^"]+)"(?:\s+Version="(?<version>[^"]+))?"#),
    (
        "pom.xml",
        r"<dependency>\s*<groupId>[^<]*</groupId>\s*<artifactId>(?<name>[^<]+)</artifactId>(?:\s*<version>(?<version>[^<]+))?",
    ),
    ("Package.swift", r#"\.package\([^)]*?url:\s*"(?<name>[^"]+)"(?:[^)"]*"(?<version>[^"]+))?"#),
];
/// The tables that put another version or source in the place of a dependency.
const OVERRIDES: [(&str, &[&str]); 5] = [
    ("package.json", &["overrides"]),
    ("package.json", &["resolutions"]),
    ("package.json", &["pnpm", "overrides"]),
    ("pyproject.toml", &["tool", "uv", "sources"]),
    ("Cargo.toml", &["patch", "crates-io"]),
];
const GRADLE: &str =
    r#"(?m)^[ \t]*[a-zA-Z]+[ (]+(?:platform\()?["'](?<name>[\w.-]+:[\w.-]+)(?::(?<version>[^"']+))?["']"#;

#[derive(Default)]
pub struct ChangedDependencies {
    /// In the order of their names.
    pub changes: Vec<DependencyChange>,
    /// Why that may not be all.
    pub unread: Option<String>,
}

/// By name: each version that is asked for, and the first line.
type Declared = BTreeMap<String, (BTreeSet<String>, u32)>;

/// A side that lacks the file is empty.
pub fn changed_dependencies(path: &str, sides: [&[u8]; 2]) -> ChangedDependencies {
    let [(before, old_fault), (after, new_fault)] = sides.map(|bytes| declared(path, &text_of(bytes)));
    let fault = new_fault.or(old_fault);
    // What cannot be parsed must not pass for the removal of all.
    if let Some(Unread::Malformed(_)) = fault {
        return ChangedDependencies { changes: Vec::new(), unread: fault.map(|why| why.to_string()) };
    }
    let versions =
        |side: &Declared, name: &str| Some(Vec::from_iter(side.get(name)?.0.iter().cloned()).join(", "));
    let changes =
        BTreeSet::from_iter(before.keys().chain(after.keys())).into_iter().map(|name| DependencyChange {
            name: name.clone(),
            before: versions(&before, name),
            after: versions(&after, name),
            line: after.get(name).map(|(_, line)| *line),
        });
    let changes = Vec::from_iter(changes.filter(|change| change.before != change.after));
    ChangedDependencies { unread: fault.filter(|_| changes.is_empty()).map(|why| why.to_string()), changes }
}

fn declared(path: &str, text: &str) -> (Declared, Option<Unread>) {
    static PATTERNS: LazyLock<[Regex; SPELLINGS.len()]> =
        LazyLock::new(|| SPELLINGS.map(|(_, source)| regex(source)));
    let mut all = Declared::new();
    let mut add = |name: &str, version: &str, line| {
        let (versions, _) =
            all.entry(without_credentials(name).into_owned()).or_insert((BTreeSet::new(), line));
        versions.extend((!version.is_empty()).then(|| without_credentials(version).into_owned()));
    };
    let outcome = if text.trim().is_empty() {
        Ok(())
    } else if let Some(at) = SPELLINGS.iter().position(|(ending, _)| path.ends_with(ending)) {
        let index = LineIndex::of(text);
        for found in PATTERNS[at].captures_iter(text) {
            let line = found.name("name").map_or(1, |name| index.line(name.start()));
            add(&found["name"], found.name("version").map_or("", |version| version.as_str()), line);
        }
        Ok(())
    } else if let Some((top, tables)) = match file_name(path) {
        "composer.json" => Some((Node::of_json(text), ["require", "require-dev"])),
        "Pipfile" => Some((Node::of_toml(text), ["packages", "dev-packages"])),
        _ => None,
    } {
        top.map(|top| {
            for entry in tables.iter().flat_map(|table| &top.at(table).children) {
                add(&entry.key, &entry.string("version").unwrap_or(entry).text, entry.line);
            }
        })
    } else {
        let mut manifests = Manifests::default();
        let read = reader(path, ConfigKind::Manifest).ok_or(Unread::UnknownKind);
        let outcome = read.and_then(|read| read(&mut Reading { path, text, all: &mut manifests }));
        manifests.declared.iter().for_each(|(_, entry)| add(&entry.name, &entry.version, entry.line));
        outcome
    };
    let tables = OVERRIDES.iter().filter(|(name, _)| *name == file_name(path));
    for (name, keys) in tables {
        let top = if name.ends_with(".json") { Node::of_json(text) } else { Node::of_toml(text) };
        for entry in top.iter().flat_map(|top| &keys.iter().fold(top, |node, key| node.at(key)).children) {
            let parts = entry.children.iter().map(|part| format!("{} {}", part.key, part.text));
            add(
                &entry.key,
                &format!("overridden by {}{}", entry.text, Vec::from_iter(parts).join(" ")),
                entry.line,
            );
        }
    }
    (all, outcome.err())
}
