//! `shadowlens lens`. Its HTML is tested in a browser, in `host/page/test`.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use serde_json::json;

use crate::support::{World, assert_contains};

const SHOP: &[(&str, &str)] = &[
    ("src/billing/charge.ts", "export function charge() {\n  return 1;\n}\nexport function refund() {}\n"),
    (
        "src/orders/cancel.ts",
        "import { refund } from '../billing/charge';\nexport function cancel() { refund(); }\n",
    ),
    (".shadowgit-rules", "src/billing never depends on src/tax because tax is bought in\n"),
];
const TAXED: &str = "import { rate } from '../tax/rate';\nexport function charge() {\n  return rate();\n}\n";
const RATE: &str = "export function rate() {\n  return 19;\n}\n";

#[test]
fn a_branch_of_an_untracked_project_reads_as_a_pull_request() {
    let mut world = World::new();
    let project = world.project("shop");
    world.cwd = project.root.clone();
    let commit = |title: &str| {
        project.own_git(&["add", "-A"]);
        project.own_git(&["commit", "-qm", title]);
    };
    project.own_git(&["init", "-qb", "main"]);
    SHOP.iter().for_each(|(file, text)| project.write(file, text));
    commit("Begin");
    project.own_git(&["branch", "tax"]);
    project.write("src/later.ts", "export const later = 1;\n");
    commit("Move on");
    project.own_git(&["checkout", "-q", "tax"]);
    project.write("src/tax/rate.ts", RATE);
    project.write("src/billing/charge.ts", TAXED);
    commit("Charge tax");
    let text = world.run(&["lens", "--base", "main"]).ok();
    insta::assert_snapshot!(text.split("<sub>").next().unwrap(), @r"
    ## Summary

    2 files (+5 -2) in 1 step.

    ## What it breaks

    - `refund` in `src/billing/charge.ts` was removed. Not updated: `cancel`

    ## Rules

    - `src/billing never depends on src/tax` because tax is bought in: `src/billing/charge.ts imports src/tax/rate.ts`, `charge (src/billing/charge.ts:2) calls rate (src/tax/rate.ts:1)`

    ## Dependencies

    - billing depends on tax for the first time

    ## Steps

    ### 1. Remove refund, add rate, change charge

    charge now calls rate. billing depends on tax for the first time.

    - `src/billing/charge.ts` +2 -2
    - `src/tax/rate.ts` added, +3

    ```diff
    @@ src/billing/charge.ts @@
    +import { rate } from '../tax/rate';
    -  return 1;
    +  return rate();
    -export function refund() {}
    ```
    ");
    assert!(!project.store().exists());
    assert_contains(&world.run(&["lens", "--base", "mian"]).error(), "no such commit");
}

#[test]
fn words_names_rules_and_code_make_no_markup() {
    const TRICK: &str = "<script>\"']]--> [a](b) *x* `y` @me #1 %%";
    let mut world = World::new();
    let (project, mut client) = (world.tracked("shop", SHOP), world.serve());
    world.cwd = project.root.clone();
    project.write(
        ".shadowgit-rules",
        format!("src/billing never depends on src/tax because {TRICK}\n{TRICK}\n"),
    );
    project.write("src/tax/rate.ts", RATE);
    project.write("src/billing/charge.ts", TAXED.replace("rate();", "rate(`\n```\n<b>`);"));
    project.write(&format!("src/{TRICK}\n# x.ts"), "export const $_a_$ = 1;\n");
    client.call("checkpoint", json!({ "title": TRICK })).ok();
    let answer = client.call("get_lens", json!({})).ok().structured;
    let (lens, range) = (&answer["lens"], &answer["range"]);
    let excerpt = json!({ "path": "src/billing/charge.ts", "name": "charge", "side": "head", "lines": { "start": 3, "end": 5 } });
    let steps = lens["steps"].as_array().unwrap().iter().map(|step| {
        let why = json!({ "quote": TRICK, "source": "commit" });
        json!({ "id": step["id"], "title": TRICK, "body": format!("1. a\n\n# b\n{TRICK}"), "why": why, "excerpt": excerpt })
    });
    let flows = json!([{ "id": lens["flows"][0]["id"], "label": "\"|n0;<b>```" }]);
    let words = json!({ "base": range["base"], "head": range["head"], "summary": format!("- {TRICK}"), "steps": Vec::from_iter(steps), "flows": flows });
    client.call("write_lens_words", words).ok();

    let markdown = world.run(&["lens", "--diagram", "always"]).ok();
    assert_contains(&markdown, "-->|\"#34;#124;n0#59;#60;b#62;#96;#96;#96;\"|");
    assert_contains(&markdown, "````diff\n+  return rate(`\n+```\n+<b>`);\n````");
    let (mut made, mut text) = (Vec::new(), String::new());
    for event in Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(made_by_us)))
            | Event::InlineHtml(made_by_us) => made.push(made_by_us.to_string()),
            Event::Start(Tag::Heading { level, .. }) => assert!(level as u8 > 1),
            Event::Start(Tag::Paragraph | Tag::List(None) | Tag::Item | Tag::BlockQuote(_))
            | Event::End(_) => {}
            other => panic!("{other:?} in {markdown}"),
        }
    }
    assert_eq!(made, ["diff", "diff", "diff", "mermaid", "<sub>", "</sub>"]);
    for shown in [
        format!("- {TRICK}"),
        format!("because {TRICK}"),
        format!("src/{TRICK} # x.ts"),
        format!("1. a # b {TRICK}"),
    ] {
        assert_contains(&text, &shown);
    }
}
