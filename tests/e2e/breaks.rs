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

#[test]
fn a_rename_gives_every_line_and_a_move_only_the_imports() {
    let world = World::new();
    let app = "import { join } from './url';\nimport { read, write } from './cookie';\nexport function run() {\n  join('a');\n  \
        join(read());\n  write();\n}\n";
    let cookie = "export const read = () => 'a';\nexport const write = () => 2;\n";
    let url = |name: &str| {
        format!(
            "export function {name}(path: string): string {{\n  return path.length > 9 ? join(path.slice(1)) : path + '/';\n}}\n"
        )
    };
    let project = world.tracked("shop", &[("app.ts", app), ("cookie.ts", cookie), ("url.ts", &url("join"))]);
    let mut client = world.serve();
    project.write("url.ts", url("merge"));
    std::fs::remove_file(project.root.join("cookie.ts")).unwrap();
    project.write("http/cookie.ts", cookie);
    insta::assert_snapshot!(findings(&mut client), @r#"
    join (url.ts:1) was renamed to merge (url.ts:1).
      Broken: join was renamed to merge in url.ts
        app.ts:1, 4, 5
        url.ts:2
    cookie.ts is no longer there.
      Broken: "./cookie" leads to no file; what it brought is now in http/cookie.ts
        app.ts:2
    "#);
}

#[test]
fn an_inherited_member_is_found_with_every_use_and_two_languages_are_asked_about() {
    let world = World::new();
    let files = [
        (
            "models.py",
            "class Base:\n    def save(self): pass\nclass Item(Base): pass\nclass Cart(Base): pass\n",
        ),
        (
            "app.py",
            "from models import Cart\ndef run(other):\n    Cart().save()\n    Cart().save()\n    other.save()\n    other.save()\n",
        ),
        ("types.ts", "export interface Item { save(): void }\n"),
    ];
    let (_project, mut client) =
        (world.tracked("shop", &files), world.serve_with(&["--toolsets", "core,inspect"]));
    let found = client.call("search", json!({ "kind": "references", "query": "Cart.save" })).ok().text;
    let asked = client.call("get_code_context", json!({ "symbols": [{ "name": "Item.save" }] })).ok().text;
    let (_heading, asked) = asked.split_once("\n\n").unwrap();
    insta::assert_snapshot!(format!("{found}\n{asked}"), @r#"
    References; a possible one is on a value of unknown type: 4
    app.py
      3 (calls): Cart().save()
      4 (calls): Cart().save()
      5 (possible): other.save()
      6 (possible): other.save()
    "Item.save" has 2 matches: Item.save (types.ts:1), Base.save (models.py:2). Ask again with the file.

    Next: To edit several files: start_session, edit, checkpoint, end_session.
    "#);
    let inherited = client.call("get_code_context", json!({ "symbols": ["Cart.save"] })).ok().text;
    assert_eq!(inherited.lines().nth(3), Some(r#""Cart.save" is inherited from there."#));
}

#[test]
fn a_lens_lists_what_lost_its_last_use_unless_text_still_names_it() {
    let world = World::new();
    let files = [
        ("lib.py", "def old_rate(): pass\ndef by_name(): pass\ndef shared(): pass\ndef never(): pass\n"),
        ("app.py", "import lib\nlib.old_rate()\nlib.by_name()\nlib.shared()\n"),
        ("other.py", "import lib\nlib.shared()\n"),
        ("jobs.yml", "nightly: lib.by_name\n"),
    ];
    let (project, mut client) = (world.tracked("shop", &files), world.serve());
    project.write("app.py", "print(1)\n");
    findings(&mut client);
    let unused = client.call("get_lens", json!({})).ok().structured["unused"].take();
    assert_eq!((&unused["total"], &unused["items"][0]["name"]), (&json!(1), &json!("old_rate")));
}

#[test]
fn the_shim_of_a_deprecated_name_is_no_break() {
    let world = World::new();
    let (project, mut client) = (world.tracked("shop", &[("lib.py", "old_rate = 1\n")]), world.serve());
    project.write("lib.py", "def __getattr__(name):\n    if name == 'old_rate':\n        return 1\n");
    assert_eq!(findings(&mut client), "");
}
