use serde_json::{Value, json};

use super::{Project, javascript};
use crate::{Disk, Page, Query};

fn target(query: &Query<'_>, asked: Value) -> Value {
    let disk = Disk { root: "/project", exists: &|path| (path == "notes.md").then_some(false) };
    json!(query.context(&serde_json::from_value(asked).unwrap(), &disk).unwrap().targets[0])
}

pub fn symbol(project: &Project, name: &str) -> Value {
    target(&project.query(), json!({ "symbols": [{ "name": name }] }))
}

#[test]
fn a_target_is_found_as_people_name_it_or_its_near_names_are() {
    let project = Project::of(javascript::BARRELS);
    for name in ["Cart.make", "make", "Cart::make", "Cart.make()"] {
        assert_eq!(symbol(&project, name)["symbol"]["name"], "Cart.make");
    }
    assert_eq!(symbol(&project, "helper")["matches"]["total"], 3);
    assert_eq!(symbol(&project, "Crat")["near"], json!(["Cart"]));
    let file = |path: &str| target(&project.query(), json!({ "files": [path] }));
    for path in ["src/a.ts", "./src/a.ts", "src\\a.ts", "a.ts", "/project/src/a.ts"] {
        assert_eq!(file(path)["importedBy"]["items"], json!(["src/index.ts", "src/use.ts"]), "{path}");
    }
    assert_eq!(
        (&file("notes.md")["reason"], &file("src/decoi.ts")["near"]),
        (&json!("language"), &json!(["src/decoy.ts"]))
    );
}

#[test]
fn no_dependents_is_never_all_that_is_said() {
    let save = symbol(&Project::of(javascript::BARRELS), "Other.save");
    assert_eq!(
        (&save["dependents"]["total"], &save["possible"]["items"]),
        (&json!(0), &json!([{ "file": "src/use.ts", "line": 11 }]))
    );

    let go = Project::of(
        "\n--- a.go\npackage a\ntype I interface{ Do() }\ntype T int\nfunc (T) Do() {}\nfunc f(i I) { i.Do() }",
    );
    assert_eq!(symbol(&go, "T.Do")["possible"]["items"], json!([{ "file": "a.go", "line": 5 }]));

    let gaps =
        json!(Project::of("\n--- a.ts\nimport './gone'\n--- tsconfig.json\n{ oops").query().gaps(Vec::new()));
    assert_eq!(
        gaps["unresolvedImports"]["items"],
        json!([{ "file": "a.ts", "line": 1, "specifier": "./gone" }])
    );
    assert_eq!(gaps["skipped"]["items"][0]["path"], "tsconfig.json");
}

#[test]
fn each_use_is_told_apart_and_tests_are_listed_apart() {
    let project = Project::of(
        "
--- a.tsx
export function F(a: string): void;
export function F(a: any) {}
--- b.tsx
import { F } from './a';
const called = () => F('a');
const passed = [F];
type Typed = typeof F;
const drawn = <F />;
--- a.test.ts
import { F } from './a';
F('a');
",
    );
    let found = symbol(&project, "F");
    let uses = found["dependents"]["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["how"], it["use"]["line"]]));
    assert_eq!(
        json!(Vec::from_iter(uses)),
        json!([[["calls"], 2], [["value"], 3], [["type"], 4], [["jsx"], 5]])
    );
    assert_eq!(
        (&found["dependents"]["items"][1]["use"]["text"], &found["tests"]["items"]),
        (&json!("const passed = [F];"), &json!(["a.test.ts"]))
    );
}

#[test]
fn only_imports_that_run_at_load_make_a_cycle() {
    let cycles = |back: &str, file: &str, forth: &str| {
        let (a, b) = (format!("a.{file}"), format!("b.{file}"));
        json!(Project::of_files([(a.as_str(), forth), (b.as_str(), back)]).query().summary("", "").cycles)["total"].clone()
    };
    assert_eq!(cycles("import { A } from './a'; new A()", "ts", "import './b'"), 1);
    assert_eq!(cycles("import type { A } from './a'", "ts", "import './b'"), 0);
    assert_eq!(cycles("import { A } from './a'; let a: A", "ts", "import './b'"), 0);
    assert_eq!(cycles("import a", "py", "import b"), 1);
    assert_eq!(cycles("if TYPE_CHECKING:\n  import a", "py", "import b"), 0);
    assert_eq!(cycles("def f():\n  import a", "py", "import b"), 0);
}

#[test]
fn a_call_without_an_import_is_no_link_between_areas() {
    let summary = Project::of(
        "
--- db/row.ts
export class Row { save() {} }
--- api/get.ts
import { Row } from '../db/row';
export const get = () => new Row();
--- ui/page.ts
import { get } from '../api/get';
export const show = () => get().save();
",
    );
    let links = summary.query().summary("", "").links.items;
    assert_eq!(Vec::from_iter(links.iter().map(|it| format!("{} {}", it.from, it.to))), ["api db", "ui api"]);
}

#[test]
fn thousands_of_dependents_come_in_pages() {
    let users: String = (0..3000).map(|at| format!("def user{at}(): used()\n")).collect();
    let project = Project::of_files([("a.py", format!("def used(): pass\n{users}"))]);
    let query = Query { page: Page { limit: Some(2), offset: 2998 }, ..project.query() };
    let page = &target(&query, json!({ "symbols": [{ "name": "used" }] }))["dependents"];
    assert_eq!((&page["total"], &page["items"][1]["symbol"]["name"]), (&json!(3000), &json!("user2999")));
    assert_eq!(symbol(&project, "used")["dependents"]["items"].as_array().unwrap().len(), 20);
}

#[test]
fn a_bom_crlf_and_other_scripts_change_nothing() {
    for (path, text) in [
        ("é.ts", "function größe() {}\nfunction 使う() { größe() }\n"),
        ("é.py", "def größe(): pass\ndef 使う(): größe()\n"),
        ("é.go", "package a; func größe() {}\nfunc 使う() { größe() }\n"),
        ("é.rs", "fn größe() {}\nfn 使う() { größe() }\n"),
    ] {
        let clean = symbol(&Project::of_files([(path, text)]), "größe");
        assert_eq!(clean["dependents"]["items"][0]["symbol"]["name"], "使う");
        assert_eq!(
            symbol(&Project::of_files([(path, format!("\u{feff}{}", text.replace('\n', "\r\n")))]), "größe"),
            clean
        );
    }
}

#[test]
fn a_file_past_a_limit_is_listed_and_the_rest_is_mapped() {
    let deep = [
        format!("x = {}{}", "[".repeat(100_000), "]".repeat(100_000)),
        format!("x = {}1", "-".repeat(100_000)),
        format!("x = {}1", "1 + ".repeat(100_000)),
        format!("x = a{}", "()".repeat(100_000)),
        "\n".repeat(3 << 20),
    ];
    for (path, start, end) in [
        ("a.ts", "", ""),
        ("a.py", "", ""),
        ("a.go", "package a\nvar ", ""),
        ("a.rs", "fn f() { let ", "; }"),
        ("a.java", "class A { int ", "; }"),
        ("a.kt", "val ", ""),
        ("a.cs", "class A { int ", "; }"),
        ("a.c", "int ", ";"),
        ("a.cpp", "int ", ";"),
        ("a.php", "<?php $", ";"),
        ("a.rb", "", ""),
        ("a.swift", "let ", ""),
        ("a.vue", "<script>", "</script>"),
    ] {
        for text in &deep {
            let project = Project::of_files([
                (path, format!("{start}{text}{end}")),
                ("b.py", "def kept(): pass".to_owned()),
            ]);
            let gaps = project.query().gaps(Vec::new()).unwrap();
            assert!(gaps.skipped.total + gaps.syntax_errors.total == 1, "{path}: {}", &text[..20]);
            assert_eq!(symbol(&project, "kept")["kind"], "symbol");
        }
    }
}
