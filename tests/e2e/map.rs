//! The map through the real binary: fresh at each call, and the same after a restart.

use serde_json::{Value, json};

use crate::support::{Client, World, assert_contains, assert_fits};

const SHOP: &[(&str, &str)] = &[
    ("tsconfig.json", r#"{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }"#),
    ("src/billing/charge.ts", "export function charge() {}\n"),
    (
        "src/deploy/order.ts",
        "import { charge } from '@/billing/charge';\nexport const order = () => charge();\n",
    ),
];

fn users(client: &mut Client, name: &str) -> Vec<String> {
    let answer = client.call("get_code_context", json!({ "symbols": [{ "name": name }] })).ok().structured;
    let users = answer["context"]["targets"][0]["dependents"]["items"].as_array().unwrap();
    users.iter().map(|it| it["symbol"]["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_map_that_is_begun_before_its_snapshot_holds_only_what_that_saves() {
    let world = World::new();
    world.write_state("settings.toml", "interval_seconds = 3600");
    let files = [SHOP, &[(".gitignore", "local.ts\n")]].concat();
    let (project, mut client) = (world.tracked("shop", &files), world.serve());
    let user = |name: &str| format!("import {{ charge }} from './charge';\nconst {name} = charge;\n");
    assert_eq!(users(&mut client, "charge"), ["order"]);
    project.write("src/billing/local.ts", user("ignored"));
    project.write("src/billing/saved.ts", user("saved"));
    assert_eq!(users(&mut client, "charge"), ["saved", "order"]);
    project.write("src/billing/local.ts", user("still_ignored"));
    project.write("src/billing/saved.ts", user("renamed"));
    client.call("checkpoint", json!({ "title": "Rename" })).ok();
    assert_eq!(users(&mut client, "charge"), ["renamed", "order"]);
    project.write(".gitignore", "");
    project.write("src/billing/local.ts", user("seen"));
    assert_eq!(users(&mut client, "charge"), ["seen", "renamed", "order"]);
}

#[test]
fn an_answer_reflects_the_files_at_once_and_leaves_head_alone() {
    for settings in ["interval_seconds = 3600", "interval_seconds = 3600\nwatch = false"] {
        let world = World::new();
        world.write_state("settings.toml", settings);
        let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
        assert_eq!(users(&mut client, "charge"), ["order"]);
        for round in 0..10 {
            project.write(
                &format!("src/new{round}/a.ts"),
                "import { charge } from '../billing/charge';\nconst a = charge;\n",
            );
            assert_eq!(users(&mut client, "charge").len(), round + 2);
        }
        project.write("tsconfig.json", "{}");
        assert_eq!(users(&mut client, "charge").len(), 10);
        assert_contains(
            &client.call("get_map", json!({})).text,
            r#"Imports that lead to no file: @/billing/charge (src/deploy/order.ts:1)"#,
        );
        assert_eq!(client.call("checkpoint", json!({ "title": "All" })).structured["files_changed"], 11);
    }
}

#[test]
fn answers_fit_their_schemas_and_survive_any_cache() {
    let world = World::new();
    world.tracked("shop", SHOP);
    let mut client = world.serve();
    let tools = client.tools();
    let calls = [
        ("get_map", json!({})),
        ("get_map", json!({ "area": "billing", "limit": 1 })),
        (
            "get_code_context",
            json!({ "files": ["src/deploy/order.ts", "src"], "symbols": [{ "name": "charge" }, { "name": "chrage" }] }),
        ),
    ];
    let mut answers = || -> Vec<Value> {
        let answers = calls.iter().map(|(name, arguments)| {
            let answer = client.call(name, arguments.clone()).ok().structured;
            assert_fits(&tools.iter().find(|tool| tool["name"] == *name).unwrap()["outputSchema"], &answer);
            answer
        });
        answers.collect()
    };
    let first = answers();
    world.run(&["stop"]).ok();
    assert_eq!(answers(), first);
    world.run(&["stop"]).ok();
    let cache = std::fs::read_dir(world.state.join("maps")).unwrap().next().unwrap().unwrap().path();
    let mut bytes = std::fs::read(&cache).unwrap();
    bytes.iter_mut().skip(100).step_by(7).for_each(|byte| *byte ^= 1);
    std::fs::write(cache, bytes).unwrap();
    assert_eq!(answers(), first);
}

#[test]
fn a_linked_worktree_is_mapped_only_from_inside_it() {
    let mut world = World::new();
    let project = world.tracked("shop", SHOP);
    for command in ["init -q", "add tsconfig.json src", "commit -qm first", "worktree add -q trees/feature"] {
        project.own_git(&Vec::from_iter(command.split(' ')));
    }
    project
        .write("trees/feature/src/billing/charge.ts", "export function charge() {}\nconst again = charge;\n");
    assert_eq!(users(&mut world.serve(), "charge"), ["order"]);
    world.cwd = project.root.join("trees/feature/src");
    assert_eq!(users(&mut world.serve(), "charge"), ["again", "order"]);
}

#[test]
fn wrong_numbers_are_refused_with_the_limit() {
    let world = World::new();
    world.tracked("shop", SHOP);
    let mut client = world.serve();
    assert_contains(&client.call("get_code_context", json!({})).error(), "1 to 20");
    assert_contains(&client.call("get_code_context", json!({ "files": vec!["a"; 21] })).error(), "1 to 20");
    assert_contains(&client.call("get_map", json!({ "limit": 1001 })).error(), "1000");
}

#[test]
fn no_dependents_is_said_only_without_a_mention_or_an_entry_point() {
    let world = World::new();
    let files = [
        ("requirements.txt", "flask\n"),
        ("shop/views.py", "@app.route('/')\ndef front(): pass\ndef net_price(): pass\n"),
    ];
    let (project, mut client) = (world.tracked("shop", &files), world.serve());
    let mut lines = |name: &str| {
        let text = client.call("get_code_context", json!({ "symbols": [{ "name": name }] })).ok().text;
        let about_it = text.lines().skip_while(|line| !line.starts_with("function")).skip(1);
        about_it.take_while(|line| !line.starts_with("Tests")).collect::<Vec<_>>().join("\n")
    };
    let unbound = "The map binds no use of it, but it may well be in use.";
    assert_eq!(lines("front"), format!("{unbound}\nEntry point (route): Flask runs it."));
    assert_eq!(lines("net_price"), "Dependents: none");
    project.write("templates/cart.html", "<p>\n{{ net_price() }}\n");
    assert_eq!(
        lines("net_price"),
        format!("{unbound}\nMentions, in text that the map does not bind: templates/cart.html:2")
    );
    project.write("templates/cart.html", "{{ net_prices }}\n");
    assert_eq!(lines("net_price"), "Dependents: none");
}

#[test]
fn text_that_still_names_a_removed_symbol_is_a_break_that_is_not_certain() {
    let world = World::new();
    let files = [
        ("prices.py", "def net_price(): pass\ndef old_price(): pass\nKEPT = 1\n"),
        ("cart.html", "{{ net_price() }}\n"),
        ("CHANGES.md", "Added net_price and old_price.\n"),
    ];
    let (project, mut client) = (world.tracked("shop", &files), world.serve());
    project.write("prices.py", "KEPT = 1\n");
    let saved = client.call("checkpoint", json!({ "title": "Drop prices" })).ok().structured;
    let [only] = &saved["breaks"].as_array().unwrap()[..] else { panic!("{saved}") };
    let reason = "net_price was removed from prices.py, and this text still names it";
    assert_eq!(only["certain"], false);
    assert_eq!(
        only["uses"]["items"],
        json!([{ "file": "cart.html", "line": 1, "reason": reason, "certain": false }])
    );
}
