//! What each form of rule names, and what `shadowlens check` says of rules that cannot work.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, World, pluck};

const SHOP: &[(&str, &str)] = &[
    ("package.json", r#"{ "dependencies": { "next": "^15", "pg": "^8", "react": "^19" } }"#),
    ("src/billing/charge.ts", "import 'pg';\nexport function charge() {}\n"),
    ("src/billing/index.ts", "export { charge } from './charge';\n"),
    ("src/shop/cart.ts", "import {\n  charge,\n} from '../billing';\nimport 'fs';\ncharge();\n"),
    (
        "src/ui/page.ts",
        "import { charge } from '../billing';\nimport '../shop/cart';\nimport 'react';\nimport 'node:os';\n",
    ),
];

struct Checkout {
    world: World,
    project: Project,
}

impl Checkout {
    fn of(files: &[(&str, &str)]) -> Self {
        let mut world = World::new();
        let project = world.project("shop");
        files.iter().for_each(|(path, text)| project.write(path, text));
        world.cwd = project.root.clone();
        Self { world, project }
    }

    fn git(&self, commands: &[&str]) {
        commands.iter().for_each(|command| _ = self.project.own_git(&Vec::from_iter(command.split(' '))));
    }

    /// All that it prints, without a commit's hash, and its exit code.
    fn check(&self, rules: &str, flags: &[&str]) -> String {
        self.project.write(".shadowgit-rules", rules);
        let ran = self.world.run(&[&["check"], flags].concat());
        let text = format!("{}{}exit {}", ran.stdout, ran.stderr, ran.code);
        regex::Regex::new("since [0-9a-f]{8}").unwrap().replace(&text, "since BASE").into_owned()
    }
}

#[test]
fn an_allow_list_built_ins_and_an_index() {
    let shop = Checkout::of(SHOP);
    shop.project.write("src/shop/back-door.ts", "import { charge } from '../billing/charge';\n");
    shop.project.write("tool.py", "import os\n");
    let rules = "src/ui only depends on src/billing/index.ts\nnothing depends on node:*\n\
        nothing depends on src/billing except src/billing/index.ts\nsrc/ui never depends on src/billing, node:child_process";
    insta::assert_snapshot!(shop.check(rules, &["--strict"]), @r"
    src/ui only depends on src/billing/index.ts
      src/ui/page.ts:2: src/ui/page.ts imports src/shop/cart.ts
      src/ui/page.ts:3: src/ui/page.ts imports react
    nothing depends on node:*
      src/shop/cart.ts:4: src/shop/cart.ts imports fs
      src/ui/page.ts:4: src/ui/page.ts imports node:os
    nothing depends on src/billing except src/billing/index.ts
      src/shop/back-door.ts:1: src/shop/back-door.ts imports src/billing/charge.ts
    src/ui never depends on src/billing, node:child_process
      src/ui/page.ts:1: src/ui/page.ts imports src/billing/index.ts
    Checked 4 rules: 6 links named.
    exit 1
    ");
}

#[test]
fn strict_fails_on_a_name_that_matches_nothing() {
    let shop = Checkout::of(SHOP);
    shop.project.write("tests/a.test.ts", "");
    let rules = "src/iu never depends on src/billing\nnothing depends on *.servr.ts, moment, package:lodash, next\n\
        tests never depends on pg";
    assert!(shop.check(rules, &[]).ends_with("exit 0"));
    insta::assert_snapshot!(shop.check(rules, &["--strict"]), @r"
    .shadowgit-rules:1: src/iu is neither a path nor a package of the project. Near: src/ui
    .shadowgit-rules:2: *.servr.ts matches no file, folder or package of the project
    .shadowgit-rules:2: moment is neither a path nor a package of the project
    .shadowgit-rules:3: tests holds only tests, which rules leave out
    Checked 3 rules: 0 links named.
    --strict fails on names that match nothing: src/iu, *.servr.ts, moment, tests. Correct each, or write package:NAME for a package that the project does not have.
    exit 2
    ");
    insta::assert_snapshot!(shop.check("src/ui must not import src/billing", &[]), @r"
    .shadowgit-rules:1: not read as a rule: src/ui must not import src/billing
    A rule reads `A never depends on B`, `A only depends on B`, `only A depends on B`, `nothing depends on B`, `no cycles`, `no cycles in A` or `no cycles between A, B`, then optionally `except C` and `because …`.
    Checked 0 rules: 0 links named.
    exit 2
    ");
}

#[test]
fn a_distribution_is_found_by_its_import_name_or_reported() {
    let api = Checkout::of(&[
        ("pyproject.toml", "[project]\ndependencies = [\n\"pyjwt>=2\",\n\"odd-name>=1\",\n]\n"),
        ("app/security.py", "import jwt\n"),
        ("app/views.py", "from jwt.exceptions import Expired\nimport even\n"),
    ]);
    insta::assert_snapshot!(api.check("only app/security.py depends on pyjwt\nnothing depends on odd-name", &[]), @r"
    only app/security.py depends on pyjwt
      app/views.py:1: app/views.py imports jwt.exceptions
    .shadowgit-rules:2: odd-name is declared, but nothing is imported by that name. Write the name that imports use (perhaps even), or package:odd-name if this is it
    Checked 2 rules: 1 link named.
    exit 1
    ");
    api.project.write("app/views.py", "");
    assert!(api.check("nothing depends on odd-name", &["--strict"]).ends_with("exit 0"));
}

#[test]
fn a_base_means_where_the_branch_began_and_removed_rules_are_told() {
    let shop = Checkout::of(SHOP);
    let rules =
        "src/ui never depends on src/shop\nnothing depends on src/billing except src/billing/index.ts\n";
    shop.project.write(".shadowgit-rules", rules);
    shop.git(&["init -q -b main", "add .", "commit -qm first", "branch work", "rm -q src/ui/page.ts"]);
    shop.git(&["commit -qm mend", "checkout -q work"]);
    assert_eq!(
        shop.check(rules, &["--base", "main"]),
        "Checked 2 rules: 0 links added since BASE named.\nexit 0"
    );

    shop.project.write("src/shop/cart.ts", "import { charge } from '../billing/charge';\ncharge();\n");
    insta::assert_snapshot!(shop.check(rules.split_once('\n').unwrap().1, &["--base", "main"]), @r"
    nothing depends on src/billing except src/billing/index.ts
      src/shop/cart.ts:1: src/shop/cart.ts imports src/billing/charge.ts
    .shadowgit-rules:1: removed since the base, so not checked: src/ui never depends on src/shop
    Checked 1 rule: 1 link added since BASE named.
    exit 1
    ");
}

#[test]
fn a_new_link_that_closes_a_cycle_is_named() {
    let shop = Checkout::of(SHOP);
    let rules = "no cycles\nno cycles between src/*\nno cycles in src/shop";
    shop.project.write("java/a/A.java", "package a;\nimport b.B;\npublic class A { B b; }\n");
    shop.project.write("java/b/B.java", "package b;\npublic class B {}\n");
    shop.git(&["init -q", "add .", "commit -qm first"]);
    assert!(shop.check(rules, &["--strict"]).ends_with("exit 0"));

    shop.project.write("src/billing/charge.ts", "import '../shop/cart';\nexport function charge() {}\n");
    shop.project.write("src/shop/types.ts", "import type { Page } from '../ui/page';\n");
    shop.project.write("java/b/C.java", "package b;\nimport a.A;\npublic class C { A a; }\n");
    insta::assert_snapshot!(shop.check(rules, &["--base", "HEAD"]), @r"
    no cycles
      java/b/C.java:2: java/b/C.java imports java/a/A.java, in the cycle java/b -> java/a -> java/b
      src/billing/charge.ts:1: src/billing/charge.ts imports src/shop/cart.ts, in the cycle src/billing/charge.ts -> src/shop/cart.ts -> src/billing/index.ts -> src/billing/charge.ts
    no cycles between src/*
      src/billing/charge.ts:1: src/billing/charge.ts imports src/shop/cart.ts, in the cycle src/billing -> src/shop -> src/billing
      src/shop/types.ts:1: src/shop/types.ts imports types from src/ui/page.ts, in the cycle src/shop -> src/ui -> src/shop
    Checked 3 rules: 4 links added since BASE named.
    exit 1
    ");
}

#[test]
fn a_checkpoint_names_the_link_that_closes_a_cycle() {
    let world = World::new();
    let project = world.tracked("shop", &[SHOP, &[(".shadowgit-rules", "no cycles")]].concat());
    project.write("src/billing/charge.ts", "import '../ui/page';\nexport function charge() {}\n");
    let saved = world.serve().call("checkpoint", json!({ "title": "Tangle" })).ok().structured;
    assert_eq!(
        pluck(&saved["rules"]["check"]["matches"], "/links"),
        json!([["src/billing/charge.ts imports src/ui/page.ts"]])
    );
}

#[test]
fn application_code_in_a_folder_named_like_tests_is_not_exempt() {
    let shop = Checkout::of(SHOP);
    for file in [
        "app/fixtures/page.tsx",
        "app/test/layout.tsx",
        "src/fixtures/league.ts",
        "src/fixtures/sample.ts",
        "tests/fixtures/seed.ts",
        "test/fixtures/app/page.tsx",
        "test/cart.js",
    ] {
        shop.project.write(file, "import 'pg';\n");
    }
    shop.project.write("src/ui/table.ts", "import '../fixtures/league';\n");
    insta::assert_snapshot!(shop.check("only src/billing depends on pg", &[]), @r"
    only src/billing depends on pg
      app/fixtures/page.tsx:1: app/fixtures/page.tsx imports pg
      app/test/layout.tsx:1: app/test/layout.tsx imports pg
      src/fixtures/league.ts:1: src/fixtures/league.ts imports pg
    Checked 1 rule: 3 links named.
    exit 1
    ");
}

#[test]
fn suggested_rules_are_kept_and_pass_a_strict_check() {
    let shop = Checkout::of(SHOP);
    let suggested = shop.world.run(&["check", "--suggest"]).ok();
    insta::assert_snapshot!(suggested, @r"
    no cycles
    no cycles between src/billing, src/shop, src/ui
    src/billing never depends on src/shop, src/ui
    src/shop never depends on src/ui
    nothing depends on src/billing except src/billing/index.ts
    only src/billing depends on pg
    only src/ui depends on react
    ");
    assert!(shop.check(&suggested, &["--strict"]).ends_with("exit 0"));
    assert_eq!(shop.world.run(&["check", "--suggest"]).ok(), "");

    fs::remove_file(shop.project.root.join(".shadowgit-rules")).unwrap();
    shop.project.write("src/billing/charge.ts", "import '../ui/page';\nexport function charge() {}\n");
    assert!(!shop.world.run(&["check", "--suggest"]).ok().contains("cycles"));
}

#[test]
fn sarif_has_each_rule_once() {
    let shop = Checkout::of(SHOP);
    shop.project.write(".shadowgit-rules", "nothing depends on pg\nNothing depends on pg because it is slow");
    let sarif: Value = serde_json::from_str(&shop.world.run(&["check", "--format", "sarif"]).stdout).unwrap();
    let (run, rule) = (&sarif["runs"][0], json!(["nothing depends on pg"]));
    assert_eq!(
        (pluck(&run["tool"]["driver"]["rules"], "/id"), pluck(&run["results"], "/ruleId")),
        (rule.clone(), rule)
    );
}
