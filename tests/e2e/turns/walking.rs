//! Runs the `console` blocks of the manual. `UPDATE_DOCS=1 cargo test manual` writes their output anew.
//!
//! A comment that opens with `<!-- played` holds what happens unseen, one act to a line. What a `stop` tells
//! the assistant is the next `text` block.

use std::fs;
use std::path::Path;

use regex::Regex;

use super::Assistant;
use crate::support::World;

/// What the line printed on both streams.
fn shell(world: &World, line: &str) -> String {
    let ours = world.command(&[]);
    let script = format!("shadowlens() {{ '{}' \"$@\"; }}; exec 2>&1; {line}", ours.get_program().display());
    let printed = world.program("sh", &["-c", &script]).output().unwrap().stdout;
    String::from_utf8(printed).unwrap().replace("~/state", "~/.local/share/shadowlens")
}

fn play(assistant: &Assistant<'_>, act: &str) -> String {
    match act.split_once(' ').unwrap_or((act, "")) {
        ("prompt", text) => assistant.prompt(text),
        ("shell", command) => assistant.shell(command),
        ("write", rest) => {
            let (file, text) = rest.split_once(' ').unwrap();
            assistant.edit(file, text.replace("\\n", "\n"));
        }
        ("person", line) => assert_eq!(shell(assistant.world, line), ""),
        ("stop", _) => return assistant.stop(),
        _ => panic!("{act:?} is no act"),
    }
    String::new()
}

fn walk(page: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    let mut world = World::new();
    let project = world.project("shop");
    world.cwd = project.root.clone();
    let (assistant, written) = (Assistant::new(&world, &project), fs::read_to_string(&path).unwrap());
    let blocks = Regex::new(r"(?ms)^(<!-- played|```console|```text)\n(.*?)^(-->|```)$").unwrap();
    let mut told = String::new();
    let current = blocks.replace_all(&written, |block: &regex::Captures<'_>| {
        let body = match &block[1] {
            "```console" => {
                let commands = block[2].lines().filter_map(|line| line.strip_prefix("$ "));
                commands.map(|line| format!("$ {line}\n{}", shell(&world, line))).collect()
            }
            "```text" => {
                let answer: serde_json::Value = serde_json::from_str(&std::mem::take(&mut told)).unwrap();
                format!("{}\n", answer["reason"].as_str().unwrap().trim_end())
            }
            _ => {
                told.extend(block[2].lines().map(|act| play(&assistant, act)));
                block[2].to_owned()
            }
        };
        format!("{}\n{body}{}", &block[1], &block[3])
    });
    assert_eq!(told, "", "{page} does not show this stop message");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, &*current).unwrap();
    }
    let passing =
        Regex::new(r"\b[0-9a-f]{8,40}\b|\d+ (second|minute)s? ago *|\d{4}-\d\d-\d\dT[\d:+Z]+").unwrap();
    assert_eq!(passing.replace_all(&current, "…"), passing.replace_all(&written, "…"));
}

#[test]
fn the_manual_opens_with_real_output() {
    walk("README.md");
}

#[test]
fn the_manual_has_a_walk_through_that_runs() {
    walk("docs/walk-through.md");
}
