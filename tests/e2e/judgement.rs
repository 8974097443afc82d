//! What is the guest's to decide changes with a swap, on the same engine. Rules are in `rules.rs`.

use serde_json::json;

use crate::support::{Client, World, guest};

/// The built-in component and another, on a project in which `ui` has just begun to use `db`.
fn both(world: &mut World) -> [Client; 2] {
    let files = [("ui/a.ts", "export function a() {}\n"), ("db/b.ts", "export function b() {}\n")];
    let project = world.tracked("shop", &files);
    project.write("ui/a.ts", "import { b } from '../db/b';\nexport function a() { b(); }\n");
    world.cwd = project.root;
    [world.serve(), world.serve_with(&["--component", &guest("other_judgement")])]
}

#[test]
fn another_component_checks_arguments_its_own_way() {
    let mut world = World::new();
    let [mut built_in, mut other] = both(&mut world);
    let many = json!({ "files": vec!["ui/a.ts"; 25] });
    let refusal = built_in.call("get_code_context", many.clone()).error();
    assert_eq!(refusal, "Name 1 to 20 `files` and `symbols` in all, not 25.");
    assert_eq!(other.call("get_code_context", many).ok().text, "25 targets");
}

#[test]
fn another_component_merges_words_its_own_way() {
    let mut world = World::new();
    let [mut built_in, mut other] = both(&mut world);
    let mut words = built_in.call("get_lens", json!({})).ok().structured["range"].clone();
    for summary in ["One.", "Two."] {
        words["summary"] = json!(summary);
        built_in.call("write_lens_words", words.clone()).ok();
    }
    other.call("write_lens_words", json!({ "summary": "Three." })).ok();
    assert_eq!(built_in.call("get_lens", json!({})).ok().structured["lens"]["summary"], "Two. Three.");
}

#[test]
fn another_component_words_dependencies_its_own_way() {
    let mut world = World::new();
    let [mut built_in, mut other] = both(&mut world);
    let lens = built_in.call("get_lens", json!({})).ok().structured;
    assert_eq!(lens["lens"]["dependencies"]["facts"][0]["sentence"], "ui depends on db for the first time");
    assert_eq!(other.call("get_lens", json!({})).ok().text, "ui =3=> db");
}
