//! A small project, and one change to it that has every kind of dependency fact, a break and a broken rule.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, World};

/// No snapshot is taken but those that a test asks for, and none expires.
pub const SETTINGS: &str = "\
version = 1
interval_seconds = 1000000000
large_change_lines = 100000
small_change_seconds = 1000000000
session_idle_seconds = 1000000000
max_file_bytes = 4096
keep_aside_seconds = 1000000000
repack_after_objects = 500
watch = false
";

pub const TITLE: &str = "Show orders in the cart";
pub const MESSAGE: &str = "Customers asked to see what they bought. The rate now depends on the region.";

const BEFORE: &str = r#"
--- README.md
# Shop

Shop takes orders and charges cards.
--- package.json
{
  "name": "shop",
  "scripts": { "test": "vitest" },
  "dependencies": { "stripe": "^14" }
}
--- .shadowgit-rules
src/ui never depends on src/db because it goes through billing
only src/billing depends on stripe
nothing depends on src/legasy
this is no rule
--- src/ui/cart.ts
import { charge } from "../billing/charge";
import { money } from "../legacy/format";

export function checkout(total: number) {
  return money(charge(total));
}
--- src/ui/page.ts
import { checkout } from "./cart";

export function render() {
  return checkout(1);
}
--- src/billing/charge.ts
import Stripe from "stripe";
import { save } from "../db/orders";
import { rate } from "./rate";

export function charge(total: number) {
  // TODO: retry
  new Stripe(process.env.STRIPE_KEY);
  return save(total * rate());
}
--- src/billing/rate.ts
export function rate() {
  return 1;
}

export function fee() {
  return 3;
}
--- src/billing/refund.ts
import { fee, rate } from "./rate";

export function refund(total: number) {
  return total * rate() - fee();
}
--- src/db/orders.ts
export function save(total: number) {
  return total;
}
--- src/db/pool.ts
export function connect() {}
--- src/legacy/format.ts
export function money(total: number) {
  return `$${total}`;
}
--- src/legacy/dates.ts
export function day() {}
--- tests/refund.test.ts
import { refund } from "../src/billing/refund";

test("refund", () => refund(1));
"#;

const AFTER: &str = r#"
--- README.md
# Shop

Shop takes orders, lists them and charges cards.
--- src/ui/cart.ts
import { charge } from "../billing/charge";
import { list } from "../db/orders";

export function checkout(total: number) {
  list();
  return charge(total);
}
--- src/ui/page.ts
import { refund } from "../billing/refund";
import { checkout } from "./cart";

export function render() {
  return checkout(1) + refund(1);
}
--- src/billing/rate.ts
export function rate(region: string) {
  return region === "eu" ? 2 : 1;
}
--- src/db/orders.ts
import { rate } from "../billing/rate";

export function save(total: number) {
  return total;
}

export function list() {
  return [rate("eu")];
}
"#;

/// Tracks the project as it is before the change, with one commit in its own git. Commands start in it.
pub fn track(world: &mut World) -> Project {
    world.write_state("settings.toml", SETTINGS);
    fs::write(world.home.join(".gitconfig"), "[user]\nname = Ada\nemail = ada@example.com\n").unwrap();
    let project = world.project("shop");
    write_files(&project, BEFORE);
    project.own_git(&["init", "-q", "-b", "main"]);
    project.own_git(&["add", "-A"]);
    project.own_git(&["commit", "-q", "-m", "Open the shop"]);
    // The release wrote this file when it tracked a project.
    project.write(".shadowgit-ignore", include_str!("fixtures/shadowgit-ignore.txt"));
    world.cwd = project.root.clone();
    world.run(&["track"]).ok();
    project
}

pub fn change(project: &Project) {
    write_files(project, AFTER);
}

fn write_files(project: &Project, files: &str) {
    for file in files.split("\n--- ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap();
        project.write(path, format!("{}\n", text.trim_end()));
    }
}

/// The id of the step that holds a file.
pub fn step_id<'a>(lens: &'a Value, file: &str) -> &'a Value {
    let mut steps = lens["steps"].as_array().unwrap().iter();
    &steps.find(|step| step["files"].as_array().unwrap().contains(&json!(file))).unwrap()["id"]
}

/// The id of the first card of a file.
pub fn card_id<'a>(lens: &'a Value, file: &str) -> &'a Value {
    &lens["components"].as_array().unwrap().iter().find(|card| card["path"] == file).unwrap()["id"]
}

/// Words of every kind for the change's Lens, all within their limits.
pub fn words(lens: &Value) -> Value {
    let cart = card_id(lens, "src/ui/cart.ts");
    let lines = json!({ "start": 4, "end": 6 });
    json!({
        "summary": "The cart lists orders.",
        "steps": [
            {
                "id": step_id(lens, "src/ui/cart.ts"),
                "title": "List orders at checkout",
                "body": [{ "text": "Now " }, { "text": "checkout", "card": cart }, { "text": " lists orders." }],
                "why": { "quote": "Customers asked to see what they bought.", "source": "commit" },
                "excerpt": { "path": "src/ui/cart.ts", "name": "checkout", "side": "head", "lines": lines },
            },
            { "id": step_id(lens, "README.md"), "body": "The guide says so too." },
        ],
        "components": [{ "id": cart, "role": "Takes the payment" }],
        "layers": [{ "id": lens["layers"][0]["id"], "name": "Storefront" }],
        "flows": [{ "id": lens["flows"][0]["id"], "label": "asks for" }],
    })
}

/// Words that are too long, that the facts do not bear out, or whose ids the Lens lacks.
pub fn faulty_words(lens: &Value) -> Value {
    let cart = card_id(lens, "src/ui/cart.ts");
    let long = |length: usize| "word ".repeat(length / 5);
    let lines = json!({ "start": 1, "end": 2 });
    json!({
        "summary": long(410),
        "steps": [
            {
                "id": step_id(lens, "src/ui/cart.ts"),
                "title": long(70),
                "body": [{ "text": "This ", "card": cart }, { "text": "that ", "card": "no-card" }, { "text": long(600) }],
                "why": { "quote": "Nobody said this.", "source": "commit" },
                "excerpt": { "path": "src/ui/cart.ts", "name": "checkout", "side": "head", "lines": lines },
            },
            { "id": "no-step", "title": "Lost" },
        ],
        "components": [{ "id": cart, "role": long(130) }, { "id": "no-card", "role": "Lost" }],
        "layers": [{ "id": lens["layers"][0]["id"], "name": long(30) }, { "id": "no-layer", "name": "Lost" }],
        "flows": [{ "id": lens["flows"][0]["id"], "label": long(40) }, { "id": "no-flow", "label": "Lost" }],
    })
}

/// A memory entry of each kind, as `remember` takes them.
pub fn entries() -> [Value; 4] {
    let reopen_when = json!([{ "key": "p95", "operator": "greater_than", "value": "200", "unit": "ms" }]);
    [
        json!({
            "kind": "learning", "trigger": "when changing the rate", "action": "round half up",
            "type": "pitfall", "severity": "warning", "symbols": ["rate"],
        }),
        json!({
            "kind": "decision", "title": "Which processor", "chosen": "Stripe", "confidence": 0.8,
            "assumptions": ["cards only"], "files": ["src/billing/charge.ts"],
            "alternatives": [{ "label": "Adyen", "reason_rejected": "slower", "reopen_when": reopen_when }],
        }),
        json!({ "kind": "fact", "key": "region", "value": "eu" }),
        json!({ "kind": "attempt", "solution": "Floats", "result": "cents lost", "result_class": "failed" }),
    ]
}

/// The fields of two objects in one.
pub fn merged(first: &Value, second: Value) -> Value {
    let mut all = first.clone();
    all.as_object_mut().unwrap().extend(second.as_object().unwrap().clone());
    all
}
