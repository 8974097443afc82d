//! Certain breaks and problems, as `checkpoint` tells them.

use serde_json::json;

use crate::support::{Client, World};

/// All but the first line, which has the commit.
fn findings(client: &mut Client) -> String {
    let text = client.call("checkpoint", json!({ "title": "Edit" })).ok().text;
    text.split_once('\n').map_or("", |(_, rest)| rest).to_owned()
}

#[test]
fn a_cut_off_file_is_a_problem_and_its_loss_shows_once_it_parses() {
    let world = World::new();
    let files = [("lib.py", "def a():\n    return 1\ndef b(): pass\n"), ("app.py", "from lib import b\n")];
    let (project, mut client) = (world.tracked("shop", &files), world.serve());
    project.write("lib.py", "def a():\n    return (1\n");
    insta::assert_snapshot!(findings(&mut client), @r"
    Problems (1):
      lib.py:2: the file does not parse: unexpected EOF while parsing
    ");
    project.write("lib.py", "def a():\n    return (1)\n");
    let saved = client.call("checkpoint", json!({ "title": "Mend" })).ok().structured;
    let lost = json!({ "file": "app.py", "line": 1, "reason": "b was removed from lib.py", "certain": true });
    assert_eq!(saved["breaks"][0]["uses"]["items"], json!([lost]));
}

#[test]
fn an_import_of_an_ignored_or_unmapped_file_is_no_problem() {
    let world = World::new();
    let files =
        [(".gitignore", "secrets.ts\n"), ("prices.json", "{}"), ("cart.test.ts", ""), ("cart.css", "")];
    let (project, mut client) = (world.tracked("shop", &files), world.serve());
    project
        .write("app.ts", "import './secrets';\nimport './prices';\nimport './cart.css';\nimport './cart';\n");
    let saved = client.call("checkpoint", json!({ "title": "Edit" })).ok().structured;
    let text = r#"the import of "./cart" leads to no file"#;
    assert_eq!(saved["problems"], json!([{ "kind": "import", "file": "app.ts", "line": 4, "text": text }]));
    assert_eq!(client.call("get_lens", json!({})).ok().structured["problems"], saved["problems"]);
}

#[test]
fn a_new_parameter_is_certain_and_a_new_type_is_not() {
    let world = World::new();
    let files = [
        ("lib.ts", "export function pay(card: string) {}\nexport function log(line: string) {}\n"),
        ("app.ts", "import { log, pay } from './lib';\npay('a');\nlog('b');\n"),
    ];
    let (project, mut client) = (world.tracked("shop", &files), world.serve());
    project.write(
        "lib.ts",
        "export function pay(card: string, cents: number) {}\nexport function log(line: Line) {}\n",
    );
    let saved = client.call("checkpoint", json!({ "title": "Edit" })).ok().structured;
    let judged =
        |at: usize| (&saved["breaks"][at]["certain"], &saved["breaks"][at]["uses"]["items"][0]["reason"]);
    assert_eq!(judged(0), (&json!(true), &json!("pay needs an argument for cents")));
    assert_eq!(
        judged(1),
        (&json!(false), &json!("log has a new signature; only a compiler can tell whether this still fits"))
    );
}
