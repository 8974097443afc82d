//! Rules, in the tools and in `shadowlens check`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, World, assert_contains, contents, guest};

const RULES: &str =
    "# Layers\nsrc/ui never depends on src/db because it goes through the API\nnothing depends on lodash\n";
const SHOP: &[(&str, &str)] = &[
    (".shadowgit-rules", RULES),
    ("package.json", r#"{ "dependencies": { "lodash": "^4" } }"#),
    ("src/db/rows.ts", "export function load() {}\n"),
    ("src/index.ts", "export * from './db/rows';\n"),
    ("src/ui/old.ts", "import { load } from '../db/rows';\nexport const old = () => load();\n"),
];
const NEW_LINK: &str = "\nimport { load } from '..';\nexport const page = () => load();\n";

fn checkout(world: &World) -> Project {
    let project = world.project("repo/shop");
    SHOP.iter().for_each(|(path, text)| project.write(path, text));
    for command in ["init -q ..", "add .", "commit -qm first"] {
        project.own_git(&Vec::from_iter(command.split(' ')));
    }
    project
}

#[test]
fn a_checkpoint_names_only_the_links_that_it_adds() {
    let world = World::new();
    let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
    project.write("src/ui/page.ts", NEW_LINK);
    project.write("src/ui/page.test.ts", "import 'lodash';");
    fs::rename(project.root.join("src/ui/old.ts"), project.root.join("src/ui/older.ts")).unwrap();
    let check =
        client.call("checkpoint", json!({ "title": "Add a page" })).ok().structured["rules"]["check"].take();
    let links = [
        "src/ui/page.ts imports src/db/rows.ts through src/index.ts",
        "page (src/ui/page.ts:3) calls load (src/db/rows.ts:1)",
    ];
    assert_eq!(
        (&check["rules"], &check["matches"][0]["links"], &check["matches"][1]),
        (&json!(2), &json!(links), &Value::Null)
    );
    let lens = client.call("get_lens", json!({})).ok().structured;
    assert_eq!(lens["rules"]["matches"][0]["steps"], json!(["c1"]));
    assert_eq!(lens["lens"]["steps"][0]["rules"], json!(["src/ui never depends on src/db"]));

    project.write(".shadowgit-rules", "src/iu never depends on src/db\nbe nice\n");
    let saved = client.call("checkpoint", json!({ "title": "Edit the rules" })).ok();
    assert_eq!(
        saved.structured["rules"]["check"]["file"]["added"],
        json!(["src/iu never depends on src/db"])
    );
    assert_contains(&saved.text, r#""src/iu" is neither a path nor a package of the project. Near: src/ui"#);
    assert_contains(&saved.text, r#"line 2 is not read as a rule: "be nice""#);
    let lens = client.call("get_lens", json!({})).ok().structured;
    assert_eq!(lens["lens"]["steps"][0]["files"], json!([".shadowgit-rules"]));
}

#[test]
fn the_map_tells_which_rules_hold_and_a_failed_check_keeps_the_commit() {
    let world = World::new();
    let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
    assert_eq!(
        client.call("get_map", json!({})).ok().structured["rules"]["rules"][0]["because"],
        "it goes through the API"
    );
    let context = client
        .call("get_code_context", json!({ "files": ["src/ui/old.ts", "src/db/rows.ts"] }))
        .ok()
        .structured;
    assert_eq!(context["rules"][0]["files"], json!(["src/ui/old.ts"]));

    fs::remove_file(project.root.join(".shadowgit-rules")).unwrap();
    assert_eq!(client.call("get_map", json!({})).ok().structured.get("rules"), Some(&Value::Null));
    project.write(".shadowgit-rules/file", "");
    let saved = client.call("checkpoint", json!({ "title": "Break the rules file" })).ok().structured;
    assert_eq!(
        (&saved["commit"], &saved["rules"]["status"]),
        (&json!(project.git(&["rev-parse", "HEAD"])), &json!("failed"))
    );
    assert_contains(&client.call("check_rules", json!({})).error(), "Make it a regular file");
}

#[test]
fn package_rules_hold_in_every_language() {
    let world = World::new();
    let files = [
        (
            ".shadowgit-rules",
            "nothing depends on google.cloud, github.com/lib/pq, serde-json, fs\nshop.ui never depends on shop.db",
        ),
        ("shop/ui.py", "import google.cloud.storage\nfrom shop import db"),
        ("shop/db.py", ""),
        ("a.go", "package a\nimport _ \"github.com/lib/pq/oid\""),
        ("Cargo.toml", "package.name = 'a'\ndependencies.serde_json = '1'"),
        ("src/lib.rs", "fn f() { serde_json::to_string() }"),
        ("a.js", "require('node:fs/promises')"),
    ];
    world.tracked("shop", &files);
    let report = world.serve().call("check_rules", json!({})).ok().structured;
    assert_eq!(
        (&report["matches"][0]["links"]["total"], &report["matches"][1]["links"]["items"][0]["line"]),
        (&json!(4), &json!(2))
    );
}

#[test]
fn check_reads_an_untracked_checkout_and_leaves_nothing_behind() {
    let mut world = World::new();
    let project = checkout(&world);
    world.cwd = project.root.join("src");
    assert_eq!((world.run(&["check"]).code, world.run(&["check", "--base", "HEAD"]).code), (1, 0));

    project.write(
        "src/ui/a page.ts",
        "\nimport * as all from '../db/rows';\nexport class Page { rows = all.load; }\n",
    );
    fs::remove_file(project.root.join("src/ui/old.ts")).unwrap();
    let before = contents(&world.home.join("repo"));
    let text = world.run(&["check", "--base", "HEAD"]);
    assert_eq!(text.code, 1);
    assert_contains(
        &text.stdout,
        "(1 link gone since the base)\n  src/ui/a page.ts:2: src/ui/a page.ts imports src/db/rows.ts",
    );
    let sarif: Value = serde_json::from_str(&world.run(&["check", "--format", "sarif"]).stdout).unwrap();
    let place =
        json!({ "artifactLocation": { "uri": "shop/src/ui/a%20page.ts" }, "region": { "startLine": 2 } });
    assert_eq!(sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"], place);
    assert_eq!(contents(&world.home.join("repo")), before);
    assert_eq!(world.run(&["status", "--json"]).json()["engine"]["running"], false);

    let unknown = world.run(&["check", "--base", "no-such-branch"]);
    assert_eq!(unknown.code, 2);
    assert_contains(&unknown.stderr, "in CI, fetch it first");
    project.write(".shadowgit-rules", "src/ui never depands on src/db");
    assert_eq!(world.run(&["check"]).code, 2);
}

#[test]
fn another_component_matches_rules_its_own_way() {
    let mut world = World::new();
    world.cwd = checkout(&world).root;
    let links = |flags: &[&str]| {
        let report: Value =
            serde_json::from_str(&world.run(&[&["check", "--format", "json"], flags].concat()).stdout)
                .unwrap();
        report["matches"][0]["links"]["total"].clone()
    };
    assert_eq!(links(&[]), 1);
    assert_eq!(links(&["--component", &guest("strict_rules")]), 2);
    // One with no such tool leaves the check to the embedded one.
    assert_eq!(links(&["--component", &guest("example")]), 1);
}
