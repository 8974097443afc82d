//! What the memory knows from the map and the two histories.

use std::fs;

use serde_json::{Value, json};

use crate::memory::{remember, start};
use crate::support::{Client, World, assert_contains, pluck};

const CHARGE: &str =
    "export function charge(card: string) {\n  const total = card.length * 100;\n  return total + 1;\n}\n";
const REFUND: &str = "export function refund() {\n  return 0;\n}\n";

fn code(client: &mut Client, id: &str) -> Value {
    client.call("recall", json!({ "query": id })).ok().structured["entries"]["items"][0]["code"][0].take()
}

#[test]
fn an_entry_follows_its_symbol_and_tells_when_it_changes_or_goes() {
    let mut world = World::new();
    let (project, mut client) = start(&mut world, &[("src/pay.ts", &format!("{CHARGE}{REFUND}"))]);
    let id = remember(
        &mut client,
        json!({ "kind": "fact", "key": "k", "value": "cents", "files": ["src/pay.ts"], "symbols": ["charge"] }),
    );
    let bill = CHARGE.replace("charge", "bill");
    for (edits, file, symbol, state) in [
        (
            vec![("src/pay.ts", format!("// Cents.\n{CHARGE}{}", REFUND.replace('0', "1")))],
            "src/pay.ts",
            "charge",
            "unchanged",
        ),
        (vec![("src/pay.ts", CHARGE.replace("100", "10") + REFUND)], "src/pay.ts", "charge", "changed"),
        (vec![("src/pay.ts", CHARGE.to_owned() + REFUND)], "src/pay.ts", "charge", "unchanged"),
        (vec![("src/pay.ts", bill.clone() + REFUND)], "src/pay.ts", "bill", "unchanged"),
        (
            vec![("src/pay.ts", REFUND.to_owned()), ("src/a.ts", bill.clone())],
            "src/a.ts",
            "bill",
            "unchanged",
        ),
        (vec![("src/a.ts", String::new())], "src/a.ts", "bill", "gone"),
        (vec![("lib/b.ts", bill.replace("+ 1", "+ 2"))], "lib/b.ts", "bill", "changed"),
    ] {
        edits.iter().for_each(|(file, text)| project.write(file, text));
        let anchor = code(&mut client, &id);
        assert_eq!(
            [&anchor["file"], &anchor["symbol"], &anchor["state"]],
            [file, symbol, state],
            "{edits:?}"
        );
    }
    let text = client.call("brief", json!({})).ok().text;
    assert_contains(&text, "About bill in lib/b.ts (was \"charge in src/pay.ts\", changed since)");
    assert_eq!(client.call("recall", json!({ "file": "lib" })).ok().structured["entries"]["total"], 1);
    remember(&mut client, json!({ "id": id, "symbols": ["bill"] }));
    assert_eq!(code(&mut client, &id), json!({ "file": "lib/b.ts", "symbol": "bill", "state": "unchanged" }));
}

#[test]
fn files_and_folders_are_followed_even_while_no_engine_runs() {
    let mut world = World::new();
    let (project, mut client) = start(&mut world, &[("src/pay.ts", CHARGE), ("src/rates.csv", "19\n")]);
    let ids = ["src/pay.ts", "./src/rates.csv", "src/", "later.md"].map(|file| {
        remember(&mut client, json!({ "kind": "fact", "key": file, "value": 1, "files": [file] }))
    });
    assert_eq!(code(&mut client, &ids[3])["state"], "unseen");
    world.run(&["stop"]).ok();
    fs::rename(project.root.join("src"), project.root.join("lib")).unwrap();
    project.write("lib/rates.csv", "20\n");
    project.write("later.md", "Now.");
    let anchors = Value::from_iter(ids.iter().map(|id| code(&mut client, id)));
    assert_eq!(pluck(&anchors, "/file"), json!(["lib/pay.ts", "lib/rates.csv", "lib", "later.md"]));
    assert_eq!(pluck(&anchors, "/state"), json!(["unchanged", "changed", "unchanged", "unchanged"]));
}

#[test]
fn the_first_briefing_comes_from_git_and_the_pulse_from_the_session() {
    let mut world = World::new();
    let project = world.project("shop");
    project.own_git(&["init", "-q"]);
    project.write(".shadowgit-rules", "src/pay.ts never depends on src/ui.ts\n");
    project.write("src/ui.ts", REFUND);
    for (at, title) in ["Begin", "Add tax", "Fix tax", "Fix it again"].into_iter().enumerate() {
        project.write("src/pay.ts", CHARGE.replace("100", &at.to_string()));
        project.write("docs/pay.md", title);
        project.own_git(&["add", "-A"]);
        project.own_git(&["commit", "-qm", title]);
    }
    let (_, mut client) = start(&mut world, &[]);
    let started =
        client.call("start_session", json!({ "description": "Show tax", "files": ["src/pay.ts"] })).ok();
    assert_contains(&started.text, "src/pay.ts: reworked 2×");
    assert_contains(&started.text, "docs/pay.md: in 3 of the 3 changes to src/pay.ts");
    assert_eq!(client.call("brief", json!({})).ok().structured["pulse"]["risk"], "low");

    project.write("src/pay.ts", format!("import {{ refund }} from './ui';\n{CHARGE}"));
    insta::assert_snapshot!(client.call("brief", json!({ "focus": "vitals" })).ok().text, @r#"
    Session "Show tax": risk high: 1 rule naming new links; 1 fragile file touched; 1 usual partner untouched.
    Since its start: 0 minutes, 1 file.
    Rule "src/pay.ts never depends on src/ui.ts" names a new link. get_lens shows it.
    Changed in 0 minutes, with 0 checkpoints: src/pay.ts.
    Fragile files touched (1):
      src/pay.ts: reworked 2×
    Usual partners left untouched (1):
      docs/pay.md: in 3 of the 3 changes to src/pay.ts
    "#);
    project.write("docs/pay.md", "Shown");
    client.call("checkpoint", json!({ "title": "Show" })).ok();
    let work = client.call("end_session", json!({})).ok().structured["summary"]["work"].take();
    assert_eq!(
        [&work["checkpoints"], &work["files_changed"]["total"], &work["partners_untouched"]["total"]],
        [1, 2, 0]
    );

    for text in ["broken", "broken again"] {
        project.write("src/ui.ts", text);
        client.call("restore", json!({ "to": "Show", "paths": ["src/ui.ts"] })).ok();
    }
    let fragile =
        client.call("brief", json!({ "focus": "risk" })).ok().structured["fragile_files"]["items"][0].take();
    assert_eq!(fragile, json!({ "file": "src/ui.ts", "restored": 2, "reverted": 0, "reworked": 0 }));
}
