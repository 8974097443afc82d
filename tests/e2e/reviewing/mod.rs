//! The Lens as a reviewer meets it: what needs attention, its steps, and any range that a person would name.

mod attention;
mod before_tracking;
mod ranges;
mod steps;

use serde_json::{Value, json};

use crate::support::{Project, World};

/// Snapshots are taken only when a call asks.
fn quiet_world() -> World {
    let world = World::new();
    world.write_state("settings.toml", "interval_seconds = 3600\n");
    world
}

/// An empty text removes the file.
fn write_all(project: &Project, files: &[(&str, &str)]) {
    for (file, text) in files {
        if text.is_empty() {
            std::fs::remove_file(project.root.join(file)).unwrap();
        } else {
            project.write(file, text);
        }
    }
}

/// A world in which the project went from one state to the other.
fn changed(before: &[(&str, &str)], after: &[(&str, &str)]) -> World {
    let mut world = quiet_world();
    let project = world.tracked("shop", before);
    write_all(&project, after);
    world.cwd = project.root;
    world
}

fn lens_of(before: &[(&str, &str)], after: &[(&str, &str)]) -> Value {
    changed(before, after).serve().call("get_lens", json!({})).ok().structured
}

fn commit(project: &Project, title: &str, files: &[(&str, &str)]) {
    write_all(project, files);
    project.own_git(&["add", "-A"]);
    project.own_git(&["commit", "-qm", title]);
}

/// With a repository of its own, and not yet tracked.
fn repository() -> (World, Project) {
    let mut world = quiet_world();
    let project = world.project("shop");
    project.own_git(&["init", "-qb", "main"]);
    world.cwd = project.root.clone();
    (world, project)
}

fn without_hashes(text: &str) -> String {
    regex::Regex::new(r"\b[0-9a-f]{8,40}\b").unwrap().replace_all(text, "HASH").into_owned()
}

/// One line for each item of a list.
fn lines(list: &Value, line: impl Fn(&Value) -> String) -> String {
    Vec::from_iter(list.as_array().unwrap().iter().map(line)).join("\n")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
