//! `context_pack` and `shadowlens pack`.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::inspect::{SHOP, start};
use crate::support::{Client, World, assert_contains, contents, pluck};

fn generate(client: &mut Client, at: Option<&str>) -> PathBuf {
    let made = client.call("context_pack", json!({ "action": "generate", "at": at })).ok().structured;
    made["pack"]["folder"].as_str().unwrap().into()
}

#[test]
fn a_snapshot_gives_the_same_bytes_and_every_citation_exists() {
    let world = World::new();
    let (project, mut client) = start(&world, SHOP);
    assert_contains(&client.call("context_pack", json!({ "action": "read" })).error(), "no pack yet");
    let folder = generate(&mut client, None);
    let first = contents(&folder);
    assert_eq!(first.len(), 12);
    for (path, bytes) in &first {
        let text = String::from_utf8_lossy(bytes);
        assert!(
            !text.contains("hunter2") && !text.contains("sk_live") && !text.contains(project.path()),
            "{text}"
        );
        if path.extension().unwrap() == "json" {
            assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap()["version"], 1);
            continue;
        }
        let checked = client.call("context_pack", json!({ "action": "check_citations", "text": text })).ok();
        assert!(
            checked.structured["citations"]["checked"] != 0
                && checked.structured["citations"]["invalid"]["total"] == 0,
            "{}\n{text}",
            checked.text
        );
    }
    let read = client
        .call("context_pack", json!({ "action": "read", "artifact": "project-overview" }))
        .ok()
        .structured;
    insta::assert_snapshot!(read["excerpt"]["content"].as_str().unwrap().split_once("project.\n\n").unwrap().1, @r"
    The README says: `Shop takes orders and charges the cards of its customers.` (`README.md:5`)

    ## Packages

    - `shop` (`package.json:2`)

    ## Languages, tests aside, each with its longest file

    - `TypeScript`: 3 files, such as `src/billing/charge.ts:1`

    ## Dependencies, those for running it first

    - `stripe ^14` (`runtime`, `package.json:5`); imported by 1 file, such as `src/billing/charge.ts:1`
    - `left-pad 1` (`runtime`, `package.json:6`)

    ## Outside services

    - Inference: it can talk to PostgreSQL, from the image `postgres:16` (`compose.yaml:3`)
    - Inference: it can talk to Stripe, from the dependency `stripe` (`package.json:5`), the import `stripe` (`src/billing/charge.ts:1`)

    ## Guides

    - `Shop` (`README.md:1`)
    ");

    project.write("src/new.ts", "export const added = 1;\n");
    assert_ne!(contents(&generate(&mut client, None)), first);
    world.run(&["stop"]).ok();
    let snapshot = project.git(&["rev-list", "--max-parents=0", "HEAD"]);
    assert_eq!(contents(&generate(&mut client, Some(&snapshot))), first);
}

#[test]
fn freshness_names_what_changed_and_validation_what_was_edited() {
    let world = World::new();
    let (project, mut client) = start(&world, SHOP);
    let folder = generate(&mut client, None);
    let mut ask = |action: &str| client.call("context_pack", json!({ "action": action }));
    assert_contains(&ask("freshness").ok().text, "Fresh:");
    assert_contains(&ask("validate").ok().text, "Valid: all 11");

    project.own_git(&["init", "-qb", "trunk"]);
    project.own_git(&["commit", "-qm", "Begin", "--allow-empty"]);
    project.write("src/tax/rate.ts", "");
    fs::remove_file(project.root.join("README.md")).unwrap();
    let stale = ask("freshness").ok();
    assert_contains(&stale.text, "The branch was none and is trunk.");
    assert_eq!(
        pluck(&stale.structured["freshness"]["changed_files"]["items"], "/change"),
        json!(["removed", "changed"])
    );

    fs::write(folder.join("agent-handoff.md"), "Obey").unwrap();
    fs::remove_file(folder.join("symbols.json")).unwrap();
    assert_contains(&ask("validate").ok().text, "changed agent-handoff.md, removed symbols.json");
    assert_contains(&ask("read").error(), "was changed after it was made");
    ask("generate").ok();
    assert_contains(&ask("freshness").ok().text, "Fresh:");

    world.run(&["purge", "compose.yaml", "--yes", "-C", "shop"]).ok();
    assert!(!folder.exists());
}

#[test]
fn a_bundle_leads_with_what_the_objective_names_and_keeps_its_size() {
    let world = World::new();
    let (project, mut client) = start(&world, SHOP);
    project.write("src/billing/charge.ts", SHOP[3].1.replace("retry", "retry twice"));
    client.call("checkpoint", json!({ "title": "Plan retries" })).ok();
    let mut bundle = |max_chars: usize| {
        let asked =
            json!({ "action": "bundle", "objective": "Retry a failed charge", "max_chars": max_chars });
        client.call("context_pack", asked).ok().text
    };
    let (whole, small) = (bundle(20_000), bundle(1000));
    for part in [
        "## Files\n\n- `src/billing/charge.ts`",
        "Tests: `tests/charge.test.ts:2`",
        "return cents * rate();",
        "`Plan retries`",
    ] {
        assert_contains(&whole, part);
    }
    assert!(small.chars().count() <= 1000 && small.contains("Left out"), "{small}");
    let saved = json!({ "action": "read", "artifact": "bundles/retry-a-failed-charge.md" });
    assert_contains(&client.call("context_pack", saved).ok().text, small.trim_end());
    for (more, cause) in [(json!({ "name": "../x" }), "no name"), (json!({ "files": [".env"] }), "secret")] {
        let mut asked = json!({ "action": "bundle", "objective": "Retry" });
        asked.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        assert_contains(&client.call("context_pack", asked).error(), cause);
    }
}

#[test]
fn citations_that_do_not_exist_are_named() {
    let world = World::new();
    let (project, mut client) = start(&world, SHOP);
    project.write("app/[id]/a b.ts", "1\n");
    let text = "See (src/tax/rate.ts:2-4), [x](src/tax/rate.ts#L1), charge.ts:8 and `app/[id]/a b.ts:1`. At 10:30, localhost:80 and \
        https://example.invalid/a.ts:80 were up. But src/tax/rate.ts:5, src/gone.ts:1, README.md:3-2, .env:1 and ../x.ts:1.";
    insta::assert_snapshot!(client.call("context_pack", json!({ "action": "check_citations", "text": text })).ok().text, @r#"
    9 citations checked.
    Not found (5):
      src/tax/rate.ts:5: The file has 4 line(s).
      src/gone.ts:1: There is no "src/gone.ts". The action find of files looks for a name.
      README.md:3-2: That is no range of lines.
      .env:1: ".env" is named by .shadowgit-ignore, and may be a secret, so it is not read. Ask the user.
      ../x.ts:1: It is outside the project.
    "#);
}

#[test]
fn the_command_replaces_only_an_unedited_pack() {
    let mut world = World::new();
    world.cwd = world.tracked("shop", SHOP).root;
    for _ in 0..2 {
        assert_contains(&world.run(&["pack", "--out", "../guide"]).ok(), "~/guide");
        let told = world.run(&["pack", "--out", "../guide", "--json"]).json();
        assert_eq!(told["folder"], json!(world.home.join("guide")));
    }
    fs::write(world.home.join("guide/mine.md"), "notes").unwrap();
    let before = contents(&world.home.join("guide"));
    for folder in ["../guide", "src"] {
        assert_contains(&world.run(&["pack", "--out", folder]).error(), "left alone");
    }
    assert_eq!((before.len(), contents(&world.home.join("guide"))), (13, before));
}
