//! The Lens, what a change breaks, words, and `get_history`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Project, World, assert_contains, assert_fits, pluck};

const CHARGE: &str =
    "export function charge(card: string) {\n  const total = card.length * 100;\n  return total + 1;\n}\n";
const SHOP: &[(&str, &str)] = &[
    ("src/billing/charge.ts", CHARGE),
    (
        "src/orders/place.ts",
        "import { charge } from '../billing/charge';\nexport function place() {\n  return charge('a');\n}\n",
    ),
    (
        "src/orders/retry.ts",
        "import { charge } from '../billing/charge';\nexport function retry() {\n  return charge('b');\n}\n",
    ),
    (
        "src/jobs/report.py",
        "def report(days):\n    for day in days:\n        print(day)\n        print('a b')\n",
    ),
];

fn save(client: &mut Client, title: &str) -> Value {
    client
        .call("checkpoint", json!({ "title": title, "message": "Cards were charged twice." }))
        .ok()
        .structured
}

fn edit(project: &Project, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(project.root.join(file)).unwrap();
    assert_contains(&text, old);
    project.write(file, text.replace(old, new));
}

#[test]
fn steps_come_weightiest_first_with_the_trivial_set_apart() {
    let world = World::new();
    let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
    client.call("start_session", json!({ "description": "Tax" })).ok();
    project.write("src/tax/rate.ts", "export function rate() {\n  return 19;\n}\n");
    project.write(
        "src/billing/charge.ts",
        format!("import {{ rate }} from '../tax/rate';\n{}", CHARGE.replace("+ 1", "+ rate()")),
    );
    edit(&project, "src/orders/place.ts", "export", "// Orders.\nexport");
    edit(&project, "src/orders/retry.ts", "charge('b')", "charge(\n    'b',\n  )");
    project.write("README.md", "Tax");
    let answer = client.call("get_lens", json!({})).ok().structured;
    assert_fits(
        &client.tools().iter().find(|tool| tool["name"] == "get_lens").unwrap()["outputSchema"],
        &answer,
    );
    let steps = &answer["lens"]["steps"];
    let titles = [
        "Add rate, change charge",
        "Docs: add README.md",
        "Comments only: place.ts",
        "Spacing only: retry.ts",
    ];
    assert_eq!(pluck(steps, "/title"), json!(titles));
    assert_eq!(steps[0]["files"], json!(["src/tax/rate.ts", "src/billing/charge.ts"]));
    assert_eq!(steps[0]["body"], "charge now calls rate. billing depends on tax for the first time.");
    assert_eq!(pluck(&answer["lens"]["components"], "/name"), json!(["rate", "charge", "place", "retry"]));

    // Git itself must accept the diffs.
    let patch: String =
        pluck(steps, "/diff").as_array().unwrap().iter().map(|diff| diff.as_str().unwrap()).collect();
    fs::write(world.home.join("patch"), patch).unwrap();
    project.git(&["apply", "--check", "--reverse", "../patch"]);
}

#[test]
fn spaces_are_code_where_the_language_says_so() {
    let world = World::new();
    let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
    for (old, new, change) in [
        ("        print('a b')", "    print('a b')", "code"),
        ("'a b'", "'a  b'", "code"),
        ("days):", "days):\n    '''Doc.'''", "comments"),
    ] {
        edit(&project, "src/jobs/report.py", old, new);
        save(&mut client, "Edit");
        assert_eq!(
            client.call("get_lens", json!({})).ok().structured["lens"]["steps"][0]["symbols"][0]["change"],
            change,
            "{new}"
        );
    }
}

#[test]
fn breaks_list_the_dependents_that_were_not_updated() {
    for (change, edited, updated) in [
        ("removed", String::new(), ("charge('a')", "1")),
        ("renamed", CHARGE.replace("charge", "bill"), ("charge", "bill")),
        ("unexported", CHARGE.replace("export ", ""), ("charge('a')", "1")),
        ("signature", CHARGE.replace("string", "string, cents: number"), ("'a'", "'a', 1")),
    ] {
        let world = World::new();
        let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
        project.write("src/billing/charge.ts", edited);
        edit(&project, "src/orders/place.ts", updated.0, updated.1);
        let breaks = save(&mut client, "Change")["breaks"].take();
        assert_eq!(
            (pluck(&breaks, "/change"), pluck(&breaks, "/symbol/name")),
            (json!([change]), json!(["charge"]))
        );
        // The edited file still imports the name that is gone.
        let is_import_left = matches!(change, "removed" | "unexported");
        let left = if is_import_left { json!([null, "retry"]) } else { json!(["retry"]) };
        assert_eq!(pluck(&breaks[0]["dependents"]["items"], "/symbol/name"), left, "{change}");
        assert_eq!(client.call("get_lens", json!({})).ok().structured["breaks"], breaks);
    }
}

#[test]
fn a_lost_re_export_or_a_private_method_breaks_its_users() {
    let world = World::new();
    let user =
        "import { charge, Card } from './index';\nexport const pay = (card: Card) => charge(card.id());\n";
    let files = [
        ("charge.ts", CHARGE),
        ("index.ts", "export * from './charge';\nexport class Card { id() {} }"),
        ("pay.ts", user),
    ];
    let (project, mut client) = (world.tracked("shop", &files), world.serve());
    project.write("index.ts", "export class Card { private id() {} }");
    let breaks = save(&mut client, "Hide")["breaks"].take();
    assert_eq!(
        (pluck(&breaks, "/symbol/name"), pluck(&breaks, "/change")),
        (json!(["charge", "Card.id"]), json!(["unexported", "unexported"]))
    );
}

#[test]
fn a_move_breaks_only_the_imports_that_stay_behind() {
    let world = World::new();
    let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
    fs::rename(project.root.join("src/billing"), project.root.join("src/pay")).unwrap();
    edit(&project, "src/orders/place.ts", "billing", "pay");
    let breaks = save(&mut client, "Move")["breaks"].take();
    assert_eq!(
        (&breaks[0]["now"]["file"], pluck(&breaks[0]["dependents"]["items"], "/symbol/name")),
        (&json!("src/pay/charge.ts"), json!(["retry"]))
    );
    assert_contains(&client.call("get_lens", json!({})).ok().text, "rename from src/billing/charge.ts");
}

#[test]
fn a_large_range_gives_a_bounded_overview_and_each_step_in_full() {
    let world = World::new();
    let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
    for at in 0..500 {
        project.write(&format!("src/part{}/f{at}.ts", at % 25), CHARGE.replace("charge", &format!("f{at}")));
    }
    let overview = client.call("get_lens", json!({})).ok();
    assert!(overview.text.len() <= 25_000 && overview.structured.to_string().len() <= 25_000);
    let ids = pluck(&overview.structured["lens"]["steps"], "/id");
    let diffs = ids
        .as_array()
        .unwrap()
        .iter()
        .map(|id| client.call("get_lens", json!({ "step": id })).ok().text.matches("diff --git").count());
    assert_eq!(diffs.sum::<usize>(), 500);
    assert_contains(&client.call("get_lens", json!({ "step": "c99" })).error(), "c1 to c");
}

#[test]
fn words_are_held_to_their_limits_and_outlive_a_restart_and_gc() {
    let world = World::new();
    let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
    edit(&project, "src/billing/charge.ts", "+ 1", "+ 2");
    save(&mut client, "Charge once");
    let range = client.call("get_lens", json!({})).ok().structured["range"].take();
    let mut write = |mut words: Value| {
        (words["base"], words["head"]) = (range["base"].clone(), range["head"].clone());
        client.call("write_lens_words", words).ok().structured
    };
    let excerpt = |line| json!({ "path": "src/billing/charge.ts", "name": "charge", "side": "head", "lines": { "start": line, "end": line } });
    let why = |quote| json!({ "quote": quote, "source": "commit" });
    let bad = write(json!({
        "summary": "é".repeat(401),
        "steps": [{ "id": "c1", "title": "Old", "body": [{ "text": "this", "card": "k1" }], "why": why("Made up"), "excerpt": excerpt(2) }, { "id": "c9" }],
        "components": [{ "id": "k1", "role": "Takes the money" }],
    }));
    let adjusted = [
        "The summary was cut from 401 to 400 characters.",
        "A link to k1 in c1 was dropped: its text does not name that card.",
        "The why of c1 was dropped: it is not a verbatim part of a checkpoint message in the range.",
        "The excerpt of c1 was dropped: none of its lines changed on that side.",
    ];
    assert_eq!((&bad["adjusted"], &bad["ignored"]), (&json!(adjusted), &json!(["c9"])));
    let good = write(
        json!({ "steps": [{ "id": "c1", "body": [{ "text": "charge", "card": "k1" }, { "text": " adds two." }], "why": why("charged twice"), "excerpt": excerpt(3) }] }),
    );
    assert_eq!(good["adjusted"], Value::Null);

    world.run(&["stop"]).ok();
    project.git(&["gc", "-q", "--prune=now"]);
    let lens = client.call("get_lens", json!({})).ok().structured["lens"].take();
    let step = &lens["steps"][0];
    assert_eq!(
        json!([step["title"], step["body"], step["pieces"][0]["card"], step["excerpt"]]),
        json!(["Change charge", "charge adds two.", "k1", excerpt(3)])
    );
    assert_eq!(
        (&lens["words"]["author"], lens["summary"].as_str().unwrap().chars().count()),
        (&json!("Test Client"), 400)
    );

    let mut role_after = |file, old, new| {
        edit(&project, file, old, new);
        save(&mut client, "Next");
        let cards = client.call("get_lens", json!({})).ok().structured["lens"]["components"].take();
        cards.as_array().unwrap().iter().find(|card| card["name"] == "charge").unwrap()["role"].clone()
    };
    assert_eq!(role_after("src/orders/place.ts", "'a'", "'c'"), "Takes the money");
    assert_eq!(role_after("src/billing/charge.ts", "+ 2", "+ 3"), Value::Null);
}

#[test]
fn untouched_steps_keep_their_words_when_the_range_grows() {
    let world = World::new();
    let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
    client.call("start_session", json!({ "description": "Tidy" })).ok();
    edit(&project, "src/billing/charge.ts", "+ 1", "+ 2");
    edit(&project, "src/jobs/report.py", "'a b'", "'c'");
    let read = client.call("get_lens", json!({})).ok().structured;
    let steps = read["lens"]["steps"].as_array().unwrap().iter();
    let steps = Vec::from_iter(steps.map(|step| json!({ "id": step["id"], "body": step["files"][0] })));
    let words = json!({ "base": read["range"]["base"], "head": read["range"]["head"], "summary": "Both.", "steps": steps });
    client.call("write_lens_words", words).ok();
    let mut words_after = |file: &str, text: &str| {
        project.write(file, text);
        let lens = client.call("get_lens", json!({})).ok().structured["lens"].take();
        let bodies = pluck(&lens["steps"], "/body");
        let mut bodies = Vec::from_iter(bodies.as_array().unwrap().iter().filter_map(Value::as_str));
        bodies.sort();
        json!([lens["summary"], bodies])
    };
    assert_eq!(
        words_after("README.md", "New"),
        json!(["Both.", ["src/billing/charge.ts", "src/jobs/report.py"]])
    );
    assert_eq!(
        words_after("src/jobs/report.py", "def report(days):\n    pass\n"),
        json!([null, ["src/billing/charge.ts"]])
    );
}

#[test]
fn history_follows_a_symbol_through_renames_and_moves() {
    let world = World::new();
    let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
    client.call("start_session", json!({ "description": "Tidy" })).ok();
    for (title, old, new) in [
        ("Two", "+ 1", "+ 2"),
        ("Comment", "export", "// Money.\nexport"),
        ("Rename", "charge(", "chargeCard("),
        ("Other", "// Money", "const other = 1;\n// Money"),
    ] {
        edit(&project, "src/billing/charge.ts", old, new);
        save(&mut client, title);
    }
    fs::rename(project.root.join("src/billing/charge.ts"), project.root.join("src/card.ts")).unwrap();
    save(&mut client, "Move");
    let mut history = |arguments| client.call("get_history", arguments).ok().structured["entries"].take();
    let entries = history(json!({ "symbol": "chargeCard" }));
    assert_eq!(pluck(&entries, "/change"), json!(["moved", "renamed", "code", "added"]));
    assert_eq!(json!([entries[2]["title"], entries[2]["session"]]), json!(["Two", "Tidy"]));
    assert_contains(
        entries[2]["diff"].as_str().unwrap(),
        "@@ -2,3 +2,3 @@\n   const total = card.length * 100;\n-  return total + 1;\n+  return total + 2;",
    );
    assert_eq!(
        pluck(&history(json!({ "file": "card.ts", "since": "Comment" })), "/title"),
        json!(["Move", "Other", "Rename"])
    );
    assert_eq!(history(json!({ "symbol": "charge" })), entries);
    assert_eq!(history(json!({ "symbol": "charge", "file": "src/billing/charge.ts" })), entries);
    assert_eq!(history(json!({ "file": "src/billing/charge.ts" })), history(json!({ "file": "card.ts" })));

    fs::remove_file(project.root.join("src/card.ts")).unwrap();
    assert_eq!(history(json!({ "symbol": "charge", "limit": 1 }))[0]["change"], "removed");
    assert_eq!(
        pluck(&history(json!({ "symbol": "chargeCard", "limit": 2 })), "/change"),
        json!(["removed", "moved"])
    );
    assert_contains(&client.call("get_history", json!({ "symbol": "retri" })).error(), r#"Near: ["retry"]"#);
}
