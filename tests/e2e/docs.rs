//! Living docs: words that know when the code has left them behind.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, MockApp, Project, World, contents, pluck};

const CHARGE: &str =
    "import { round } from './money';\nexport function charge(total: number) {\n  return round(total);\n}\n";
const MONEY: &str = "export function round(cents: number) {\n  return Math.round(cents);\n}\n";
const CART: &str =
    "import { charge } from '../billing/charge';\nexport function pay() {\n  return charge(1);\n}\n";

fn shop() -> (World, Project, Client) {
    let mut world = World::new();
    let files = [
        ("src/billing/charge.ts", CHARGE),
        ("src/billing/money.ts", MONEY),
        ("src/ui/cart.ts", CART),
        (".shadowgit-rules", "src/billing never depends on src/ui\n"),
    ];
    let project = world.tracked("shop", &files);
    world.cwd = project.root.clone();
    let client = world.serve_with(&["--toolsets", "core,docs"]);
    (world, project, client)
}

fn page(client: &mut Client, area: &str) -> Value {
    client.call("get_docs", json!({ "areas": [area] })).ok().structured["pages"][0].take()
}

fn write(client: &mut Client, pages: Value) -> String {
    let head = client.call("get_docs", json!({ "overview": true })).ok().structured["head"].take();
    steady(&client.call("write_docs", json!({ "head": head, "pages": pages })).ok().text)
}

fn write_billing(client: &mut Client) -> String {
    let link =
        |name: &str| json!({ "text": name, "symbol": { "file": "src/billing/charge.ts", "name": name } });
    let pieces = json!([link("charge"), { "text": " serves the " }, { "text": "UI", "area": "src/ui" }, { "text": ", not " }, link("ghost")]);
    write(
        client,
        json!([{ "area": "src/billing", "summary": "Takes <b>money</b>.", "body": [pieces, "# No heading"] }]),
    )
}

fn steady(text: &str) -> String {
    regex::Regex::new(r"\b[0-9a-f]{8}\b( \(20[^)]*\))?").unwrap().replace_all(text, "HASH").into_owned()
}

#[test]
fn a_page_is_behind_by_code_and_not_by_comments_and_can_become_current_again() {
    let (world, project, mut client) = shop();
    insta::assert_snapshot!(write_billing(&mut client), @r#"
    Wrote area src/billing of shop, as of HASH.
    In area src/billing, these links name nothing and are now plain text: "ghost in src/billing/charge.ts".
    "#);
    project.write("src/billing/money.ts", format!("// Rounds.\n{}", MONEY.replace("  ", "\t")));
    assert_eq!(page(&mut client, "src/billing")["state"], "current");
    assert_eq!(world.run(&["docs", "check"]).ok(), "Checked 1 page: 0 behind. Without words: 2.\n");

    project.write("src/billing/money.ts", MONEY.replace("Math.round", "Math.floor"));
    project.write("src/ui/cart.ts", "export function pay() {}\n");
    insta::assert_snapshot!(steady(&client.call("get_docs", json!({})).ok().text), @r##"
    Map of shop at snapshot HASH.

    The page of the overview has no words.
    3 files, 3 symbols.
    Areas: src/billing (2 files), src/ui (1 file)
    Links: none
    Rule: "src/billing never depends on src/ui"

    The page of area src/billing is behind by 2 changes.
    2 files, 2 symbols.
    Most used (1):
      round in src/billing/money.ts (1)
    Rule: "src/billing never depends on src/ui"
    Words by "Test Client", as of HASH:
      "Takes <b>money</b>."
      "[charge](charge in src/billing/charge.ts) serves the [UI](area src/ui), not ghost"
      "# No heading"
    Changed since (1):
      round in src/billing/money.ts (code)
    src/ui no longer depends on src/billing.

    The page of area src/ui has no words.
    1 file, 1 symbol.

    Next: Call write_docs with head HASH for the overview, area src/billing, area src/ui: a summary of at most 200 characters and a body of at most 400 words, or `holds` where the words are still true.
    "##);
    let checked = world.run(&["docs", "check"]);
    assert_eq!(checked.code, 1);
    insta::assert_snapshot!(checked.stdout, @r#"
    "src/billing" is behind by 2 changes:
      round in src/billing/money.ts
      src/ui no longer depends on src/billing.
    Checked 1 page: 1 behind. Without words: 2.
    "#);

    project.write("src/billing/money.ts", MONEY);
    project.write("src/ui/cart.ts", CART);
    world.run(&["stop"]).ok();
    assert_eq!(page(&mut client, "src/billing")["state"], "current");

    project.write("src/billing/fees.ts", "export const FEE = 1;\n");
    write(&mut client, json!([{ "area": "src/billing", "holds": true }]));
    let held = page(&mut client, "src/billing");
    assert_eq!(json!([held["state"], held["words"]["version"]]), json!(["current", 2]));
}

#[test]
fn a_page_follows_its_area_through_a_rename_and_is_offered_after_a_merge() {
    let (_world, project, mut client) = shop();
    write_billing(&mut client);
    fs::rename(project.root.join("src/billing"), project.root.join("src/payments")).unwrap();
    project.write("src/ui/cart.ts", CART.replace("billing", "payments"));
    let moved = page(&mut client, "src/payments");
    assert_eq!(
        json!([
            moved["state"],
            moved["renamedFrom"],
            moved["words"]["words"]["body"][0][0]["symbol"]["file"]
        ]),
        json!(["current", "src/billing", "src/payments/charge.ts"])
    );
    write(&mut client, json!([{ "area": "src/payments", "holds": true }]));
    let every = client.call("get_docs", json!({ "every": true })).ok().structured;
    assert_eq!(pluck(&every["pages"], "/label"), json!(["Overview", "payments", "ui"]));

    project.write("src/db/rows.ts", "export const ROWS = 1;\n");
    for file in ["charge.ts", "money.ts"] {
        fs::rename(project.root.join("src/payments").join(file), project.root.join("src/ui").join(file))
            .unwrap();
    }
    assert_eq!(page(&mut client, "src/payments")["state"], "not-in-map");
    assert_eq!(pluck(&page(&mut client, "src/ui")["former"], "/area"), json!(["src/payments"]));
}

#[test]
fn faulty_pages_are_named_and_wordless_ones_come_five_at_a_time() {
    let (_world, project, mut client) = shop();
    let pages = json!([
        { "overview": true, "summary": "A shop.", "body": "One.\n\nTwo." },
        { "area": "src/ui", "summary": "x".repeat(201), "body": [] },
        { "area": "src/ui", "summary": "Long.", "body": ["word ".repeat(401)] },
        { "area": "src/billing", "holds": true },
        { "area": "billing", "summary": "A label is no id.", "body": [] },
    ]);
    let mut told = vec![write(&mut client, pages)];
    told.push(
        client
            .call(
                "write_docs",
                json!({ "head": "abcdef1", "pages": [{ "overview": true, "holds": true }, { "area": "a" }] }),
            )
            .error(),
    );
    told.push(client.call("get_docs", json!({ "all": true, "overview": true })).error());
    insta::assert_snapshot!(told.join("\n"), @r"
    Wrote the overview of shop, as of HASH.
    Left out area src/billing: It has no words that could hold. Give a summary and a body.
    Left out area billing: Not an area of the map: billing
    Left out area src/ui: Its summary has 201 characters, and must have 1 to 200.
    Left out area src/ui: Its body has 401 words, and may have 400.
    Page 2 needs either `holds`, or both `summary` and `body`. Nothing was written.
    Ask in one way at a time: `areas` and `overview`, `all` or `more`, `every`, or `base` and `head`.
    ");

    ('a'..='e').for_each(|name| project.write(&format!("src/{name}/one.ts"), "export const ONE = 1;\n"));
    let first = client.call("get_docs", json!({ "all": true })).ok().structured;
    let rest = client.call("get_docs", json!({ "more": first["more"] })).ok().structured;
    assert_eq!(
        json!([pluck(&first["pages"], "/label"), pluck(&rest["pages"], "/label"), rest["more"]]),
        json!([["billing", "a", "b", "c", "d"], ["e", "ui"], null])
    );
}

#[test]
fn an_export_is_steady_and_replaces_only_its_own_files() {
    let (world, project, mut client) = shop();
    write_billing(&mut client);
    world.run(&["docs", "export", "docs"]).ok();
    insta::assert_snapshot!(project.read("docs/README.md") + &project.read("docs/areas/src-billing.md"), @r#"
    <!-- Written by `shadowlens docs export`, which replaces any edit. -->

    # shop

    Nobody has written about this yet.

    ```mermaid
    flowchart LR
      n0["ui"] --> n1["billing"]
    ```

    ## Areas

    - [billing](areas/src-billing.md) (2 files): Takes \<b>money\</b>.
    - [ui](areas/src-ui.md) (1 file)

    ## Rules

    - `src/billing never depends on src/ui`
    <!-- Written by `shadowlens docs export`, which replaces any edit. -->

    # billing

    Takes \<b>money\</b>.

    [charge](../../src/billing/charge.ts) serves the [UI](src-ui.md), not ghost

    `#` No heading

    `src/billing` has 2 files and 2 symbols. [Back to the overview](../README.md).

    ```mermaid
    flowchart LR
      n0["ui"] --> n1["billing"]
    ```

    ## Most used

    - [`charge`](../../src/billing/charge.ts), with 1 dependent
    - [`round`](../../src/billing/money.ts), with 1 dependent

    ## Used by

    - [ui](src-ui.md)

    ## Rules

    - `src/billing never depends on src/ui`
    "#);
    let first = contents(&project.root.join("docs"));
    world.run(&["docs", "export", "docs"]).ok();
    assert_eq!(contents(&project.root.join("docs")), first);

    project.write("docs/areas/mine.md", "Mine.\n");
    fs::rename(project.root.join("src/ui"), project.root.join("src/web")).unwrap();
    world.run(&["docs", "export", "docs"]).ok();
    let files = contents(&project.root.join("docs/areas"));
    let names = Vec::from_iter(files.keys().filter_map(|path| path.file_name()));
    assert_eq!(format!("{names:?}"), r#"["mine.md", "src-billing.md", "src-web.md"]"#);

    project.write("README.md", "Mine.\n");
    crate::support::assert_contains(
        &world.run(&["docs", "export", "."]).error(),
        "was not written by `docs export`",
    );
    assert_eq!(project.read("README.md"), "Mine.\n");
}

#[test]
fn the_apps_pages_pass_through() {
    let (mut world, app) = (World::new(), MockApp::start());
    let project = world.project("shop");
    project.write(".shadowgit.git/HEAD", "ref: refs/heads/main\n");
    world.list_in_shadowgit(&[&project]);
    world.set_env("SHADOWGIT_SESSION_API", app.url());
    let page = json!({
        "page": { "area": "a" }, "label": "a", "state": "not-in-map", "facts": null, "rules": [], "words": null,
        "changes": null, "former": [],
    });
    let as_of = json!({ "snapshot": "abcdef1", "time": "2026-01-01T00:00:00Z", "behind": 0, "changedFiles": { "items": [], "total": 0 } });
    let limits = json!({ "summary": 9, "bodyWords": 8 });
    app.succeed(
        "GET /docs",
        json!({ "head": "abcdef1", "mapAsOf": as_of, "pages": [page], "next": null, "limits": limits }),
    );
    app.succeed("POST /docs", json!({ "head": "abcdef1", "pages": [{ "page": { "overview": true }, "kept": true, "dropped": [] }] }));

    let mut client = world.serve_with(&["--toolsets", "docs"]);
    let read = client.call("get_docs", json!({ "areas": ["a", "b"], "overview": true })).ok().structured;
    assert_eq!(json!([read["pages"], read["limits"], read["more"]]), json!([[page], limits, null]));
    client
        .call(
            "write_docs",
            json!({ "head": "abcdef1", "pages": [{ "overview": true, "summary": "S", "body": ["B"] }] }),
        )
        .ok();
    let asked = Vec::from_iter(app.asked().into_iter().filter(|asked| asked.route.ends_with("/docs")));
    assert!(asked[0].query.ends_with("&overview=true&area=a&area=b"), "{}", asked[0].query);
    assert_eq!(
        asked[1].body["pages"],
        json!([{ "overview": true, "words": { "summary": "S", "body": [[{ "text": "B" }]] } }])
    );
}

#[test]
fn a_moved_file_and_top_level_code_count_and_a_renamed_folder_does_not() {
    let (world, project, mut client) = shop();
    write_billing(&mut client);
    let plain = |key: &str, value: Value| json!({ key: value, "summary": "Words.", "body": [] });
    write(&mut client, json!([plain("overview", json!(true)), plain("area", json!("src/ui"))]));
    let rename = |from: &str, to: &str| fs::rename(project.root.join(from), project.root.join(to)).unwrap();
    rename("src/billing", "src/pay");
    project.write("src/ui/cart.ts", CART.replace("billing", "pay"));
    assert_eq!(world.run(&["docs", "check"]).ok(), "Checked 3 pages: 0 behind. Without words: 0.\n");

    rename("src/pay/money.ts", "src/ui/money.ts");
    project.write("src/ui/cart.ts", CART.replace("billing", "pay") + "process.exit(1);\n");
    let changes = page(&mut client, "src/ui")["changes"]["symbols"]["items"].take();
    assert_eq!(pluck(&changes, "/name"), json!(["top-level code", "round"]));
    assert_eq!(
        client.call("get_map", json!({})).ok().structured["docs"][0],
        json!({ "area": "src/ui", "summary": "Words.", "behind": 2 })
    );
}

#[test]
fn an_export_keeps_words_that_were_written_elsewhere() {
    let (world, project, mut client) = shop();
    write_billing(&mut client);
    world.run(&["docs", "export", "docs"]).ok();
    let exported = project.read("docs/areas/src-billing.md");
    let (elsewhere, clone, _) = shop();
    clone.write("docs/areas/src-billing.md", &exported);
    let refusal = elsewhere.run(&["docs", "export", "docs"]).error();
    crate::support::assert_contains(&refusal, "has words that this machine lacks");
    assert_eq!(clone.read("docs/areas/src-billing.md"), exported);
    crate::support::assert_contains(&elsewhere.run(&["docs", "check"]).stderr, "nothing was checked");
}
