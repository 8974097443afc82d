//! The tools `files` and `search`.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{Client, Project, World, assert_contains, pluck};

pub const SHOP: &[(&str, &str)] = &[
    ("README.md", "# Shop\n\n[![ci](a)](b)\n\nShop takes orders and charges\nthe cards of its customers.\n"),
    (
        "package.json",
        "{\n  \"name\": \"shop\",\n  \"scripts\": { \"test\": \"vitest\" },\n  \"dependencies\": {\n    \"stripe\": \"^14\",\n    \"left-pad\": \"1\"\n  }\n}\n",
    ),
    (
        "compose.yaml",
        "services:\n  db:\n    image: postgres:16\n    environment:\n      POSTGRES_PASSWORD: hunter2\n",
    ),
    (
        "src/billing/charge.ts",
        "import Stripe from 'stripe';\nimport { rate } from '../tax/rate';\n\n// TODO: retry\nexport function charge(cents: number) {\n  new Stripe(process.env.STRIPE_KEY ?? 'sk_live');\n  return cents * rate();\n}\n",
    ),
    ("src/tax/rate.ts", "// The rate of tax.\nexport function rate() {\n  return 1.2;\n}\n"),
    ("src/tax/other.ts", "const rate = 3;\nexport const twice = rate * 2;\n"),
    ("tests/charge.test.ts", "import { charge } from '../src/billing/charge';\ncharge(1);\n"),
    (".gitignore", "out/\n"),
    ("out/bundle.js", "rate"),
    (".env", "SECRET=rate\n"),
];

pub fn start(world: &World, files: &[(&str, &str)]) -> (Project, Client) {
    (world.tracked("shop", files), world.serve_with(&["--toolsets", "core,inspect"]))
}

fn places(client: &mut Client, asked: Value) -> Vec<String> {
    let found = client.call("search", asked).ok().structured;
    let place = |it: &Value| format!("{}:{}", it["file"].as_str().unwrap(), it["line"]);
    found["matches"]["items"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn files_are_listed_and_read_now_and_as_they_were() {
    let world = World::new();
    let (project, mut client) = start(&world, SHOP);
    let mut files = |asked| client.call("files", asked).ok().text;
    let mut all = vec![
        files(json!({ "action": "tree" })),
        files(json!({ "action": "tree", "path": "./src/", "depth": 1, "limit": 1 })),
        files(json!({ "action": "find", "pattern": "**/tax/*.ts" })),
        files(json!({ "action": "read", "symbol": "charge" })),
        files(json!({ "action": "metadata", "path": format!("{}/src/tax/rate.ts", project.path()) })),
    ];
    project.write("src/tax/rate.ts", "\u{feff}one\r\ntwo\r\n");
    all.push(files(json!({ "action": "read", "path": "src/tax/rate.ts", "end_line": 99 })));
    insta::assert_snapshot!(all.join("\n\n"), @r"
    .gitignore
    README.md
    compose.yaml
    package.json
    src/ (3 files)
      billing/ (1 file)
        charge.ts
      tax/ (2 files)
        other.ts
        rate.ts
    tests/ (1 file)
      charge.test.ts

    src/billing/ (1 file)
    [Cut: 1 of 2 shown. Narrow it with `path` or `pattern`, or pass offset 1.]

    src/tax/other.ts
    src/tax/rate.ts

    src/billing/charge.ts, lines 5 to 8 of 8:
    ```
    5	export function charge(cents: number) {
    6	  new Stripe(process.env.STRIPE_KEY ?? 'sk_live');
    7	  return cents * rate();
    8	}
    ```

    src/tax/rate.ts: a file of 61 bytes, 4 lines, 1 symbol.

    src/tax/rate.ts, lines 1 to 2 of 2:
    ```
    1	one
    2	two
    ```
    ");
    let before =
        files(json!({ "action": "read", "symbol": "rate", "path": "src/tax/rate.ts", "at": "HEAD" }));
    assert_contains(&before, "3\t  return 1.2;");
}

#[test]
fn what_may_not_be_read_is_an_error_that_says_why() {
    let world = World::new();
    let (project, mut client) = start(&world, SHOP);
    std::fs::write(world.home.join("diary"), "private").unwrap();
    for (link, target) in [("up", ".."), ("key", ".env"), ("loop", "loop"), ("tax", "src/tax")] {
        symlink(target, project.root.join(link)).unwrap();
    }
    symlink(world.home.join("diary"), project.root.join("diary")).unwrap();
    project.write("image.bin", b"a\0b");
    project.write("huge.txt", "rate\n".repeat(1_100_000));
    for (path, cause) in [
        ("../diary", "outside the project"),
        ("diary", "leads out of the project"),
        ("up/diary", "leads out of the project"),
        ("loop", "circle"),
        (".env", "may be a secret"),
        ("key", "may be a secret"),
        ("out/bundle.js", "is ignored"),
        (".shadowgit.git/config", "is not read"),
        ("image.bin", "binary"),
        ("huge.txt", "larger than 5 MiB"),
        ("src", "is a folder"),
        ("src/tax/rat.ts", "Near: [\"src/tax/rate.ts\"]"),
    ] {
        assert_contains(&client.call("files", json!({ "action": "read", "path": path })).error(), cause);
    }
    client.call("files", json!({ "action": "read", "path": "tax/rate.ts" })).ok();
    assert_contains(&client.call("files", json!({ "action": "find", "pattern": ".env" })).error(), "secret");
    assert_contains(
        &client.call("search", json!({ "kind": "text", "query": "a", "path": "out" })).error(),
        "is ignored",
    );
    let found = client.call("search", json!({ "kind": "regex", "query": "private|SECRET" })).ok();
    assert_eq!(found.structured["matches"]["total"], 0);
    assert_contains(&found.text, "huge.txt: it is larger than 5 MiB");

    project.write(".shadowgit-ignore", "compose.yaml\n");
    let past = client.call("files", json!({ "action": "read", "path": "compose.yaml", "at": "HEAD" }));
    assert_contains(&past.error(), "may be a secret");
}

#[test]
fn a_long_file_is_read_whole_in_parts_that_each_fit() {
    let world = World::new();
    let text = Vec::from_iter((0..6000).map(|at| format!("\"line\"\t{at} 😀"))).join("\n");
    let (_, mut client) = start(&world, &[("long.txt", &text), ("min.js", &"\"".repeat(90_000))]);
    let (mut parts, mut next) = (Vec::new(), Some(1));
    while let Some(line) = next {
        let reply =
            client.call("files", json!({ "action": "read", "path": "long.txt", "start_line": line })).ok();
        assert!(
            [&reply.text, &reply.structured.to_string()].iter().all(|it| it.encode_utf16().count() <= 25_000)
        );
        let read = &reply.structured["excerpt"];
        parts.push(read["content"].as_str().unwrap().to_owned());
        next = read["end_line"].as_u64().map(|it| it + 1).filter(|_| read["truncated"] == true);
    }
    assert!(parts.len() > 2 && parts.join("\n") == text);
    assert_contains(
        &client.call("files", json!({ "action": "read", "path": "min.js" })).ok().text,
        "Line 1 has 90000 characters",
    );
}

#[test]
fn text_is_found_in_any_encoding_and_paged_without_gaps() {
    let world = World::new();
    let (project, mut client) =
        start(&world, &[("a.txt", "x (end\r\ny\r\nx (END\r\n"), ("c.txt", "\u{feff}x (end")]);
    project.write("b.txt", Vec::from_iter("\u{feff}\nx (end\n".encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(
        places(&mut client, json!({ "kind": "text", "query": "(end" })),
        ["a.txt:1", "b.txt:2", "c.txt:1"]
    );
    let paged = (0..5).flat_map(|offset| {
        places(&mut client, json!({ "kind": "regex", "query": r"^x \(end$", "ignore_case": true, "limit": 1, "offset": offset }))
    });
    assert_eq!(Vec::from_iter(paged), ["a.txt:1", "a.txt:3", "b.txt:2", "c.txt:1"]);
    assert_eq!(
        places(&mut client, json!({ "kind": "text", "query": "(end", "at": "HEAD", "pattern": "!a.*" })),
        ["c.txt:1"]
    );
    for (query, cause) in
        [("(end", "unclosed group"), (r"((\w{100}){100}){100}", "size limit"), (r"(a)\1", "backreferences")]
    {
        assert_contains(&client.call("search", json!({ "kind": "regex", "query": query })).error(), cause);
    }
}

#[test]
fn symbols_settings_and_services_are_found_and_no_value_is_shown() {
    let world = World::new();
    let (_, mut client) = start(&world, SHOP);
    let asked = [
        json!({ "kind": "definitions", "query": "charg" }),
        json!({ "kind": "references", "query": "charge" }),
        json!({ "kind": "env" }),
        json!({ "kind": "config" }),
        json!({ "kind": "dependencies" }),
    ];
    insta::assert_snapshot!(asked.map(|it| client.call("search", it).ok().text).join("\n\n"), @r#"
    Nothing has exactly that name. Definitions that contain it: 1
    src/billing/charge.ts
      5 (function charge): export function charge(cents: number) {

    References; a possible one is on a value of unknown type: 2
    tests/charge.test.ts
      1 (imports): import { charge } from '../src/billing/charge';
      2 (calls): charge(1);

    Environment variables whose names are written out: 2
      POSTGRES_PASSWORD: compose.yaml:5
      STRIPE_KEY: src/billing/charge.ts:6

    Configuration files: 2
      compose.yaml (container)
      package.json (manifest)

    Declared dependencies: 2
      stripe "^14" (runtime, package.json:5): imported at src/billing/charge.ts:1
      left-pad "1" (runtime, package.json:6): no import found
    Outside services, inferred from names: 2
      PostgreSQL: image postgres:16 at compose.yaml:3
      Stripe: dependency stripe at package.json:5, import stripe at src/billing/charge.ts:1
    "#);
    assert_contains(
        &client.call("search", json!({ "kind": "references", "query": "chrage" })).error(),
        "Near: [\"charge\"]",
    );
}

#[test]
fn each_kind_of_manifest_gives_its_dependencies_with_their_uses() {
    let world = World::new();
    let (_, mut client) = start(
        &world,
        &[
            (
                "a/pyproject.toml",
                "[project]\nname = 'a'\ndependencies = [\n 'PyYAML>=6',\n]\n[tool.poetry.group.dev.dependencies]\nruff = '1'\n",
            ),
            ("a/main.py", "import os\nimport yaml\n"),
            (
                "b/requirements.txt",
                "\u{feff}# Pinned\r\n-r dev-requirements.txt\r\nPillow==9 # images\r\nlib @ https://me:token@example.invalid/lib\r\n",
            ),
            ("b/main.py", "from PIL import Image\nimport yaml\n"),
            (
                "c/setup.cfg",
                "[options]\ninstall_requires =\n  redis>=4\n[options.extras_require]\npdf = reportlab\n",
            ),
            (
                "d/setup.py",
                "NEEDS = ['click']\nsetup(install_requires=NEEDS,\n  extras_require={'x': ['rich']}, tests_require=read())\n",
            ),
            (
                "e/Cargo.toml",
                "[package]\nname = 'e'\n[dependencies]\nserde-json = { version = '1' }\n[target.'cfg(unix)'.dev-dependencies]\nlibc = '0.2'\n",
            ),
            ("e/src/lib.rs", "pub fn f() {\n    serde_json::to_string(&1);\n}\n"),
            (
                "f/go.mod",
                "module f\nrequire (\n\tgithub.com/lib/pq v1.0.0\n\tgolang.org/x/sys v0.1.0 // indirect\n)\n",
            ),
            ("f/main.go", "package main\nimport _ \"github.com/lib/pq/oid\"\n"),
            ("g/package.json", "{ \"dependencies\": "),
            ("h/pom.xml", "<project/>"),
        ],
    );
    let found = client.call("search", json!({ "kind": "dependencies" })).ok();
    insta::assert_snapshot!(found.text, @r#"
    Declared dependencies: 11
      PyYAML ">=6" (runtime, a/pyproject.toml:4): imported at a/main.py:2
      ruff "1" (dev, a/pyproject.toml:7): no import found
      Pillow "==9" (requirements.txt, b/requirements.txt:3): imported at b/main.py:1
      lib "@ https://example.invalid/lib" (requirements.txt, b/requirements.txt:4): no import found
      redis ">=4" (runtime, c/setup.cfg:3): no import found
      reportlab "" (pdf, c/setup.cfg:5): no import found
      click "" (runtime, d/setup.py:1): no import found
      rich "" (x, d/setup.py:3): no import found
      serde-json "1" (runtime, e/Cargo.toml:4): imported at e/src/lib.rs:2
      libc "0.2" (dev, e/Cargo.toml:6): no import found
      github.com/lib/pq "v1.0.0" (runtime, f/go.mod:3): imported at f/main.go:2
    Outside services, inferred from names: 2
      PostgreSQL: dependency github.com/lib/pq at f/go.mod:3, import github.com/lib/pq/oid at f/main.go:2
      Redis: dependency redis at c/setup.cfg:3
    Not searched in full (3):
      d/setup.py: its tests_require is computed, and it is never run
      g/package.json: it is malformed (EOF while parsing a value at line 1 column 18)
      h/pom.xml: this kind of manifest is not read
    "#);
    assert_eq!(pluck(&found.structured["services"]["items"], "/name"), json!(["PostgreSQL", "Redis"]));
}

#[test]
fn environment_variables_are_found_in_every_language() {
    let world = World::new();
    let files = [
        (
            "a.ts",
            "const { A1, A2 = 'x' } = process.env; process.env['A3']; import.meta.env.A4; process.env.hasOwnProperty('x');",
        ),
        (
            "b.py",
            "os.environ['B1']; os.getenv('B2'); os.environ.get(\n'B3'); 'B4' in os.environ; request.environ.get('HTTP_HOST')",
        ),
        ("c.go", "package c\nvar _ = os.Getenv(\"C1\")"),
        ("d.rs", "const D: &str = env!(\"D1\"); fn f() { std::env::var(\"D2\"); }"),
        ("e.rb", "ENV['E1']; ENV.fetch('E2')"),
        ("F.cs", "var f = Environment.GetEnvironmentVariable(\"F1\");"),
        ("g.php", "<?php $_ENV['G1'];"),
        ("h.swift", "ProcessInfo.processInfo.environment[\"H1\"]"),
        (".env.example", "I1=\n"),
        ("Dockerfile", "FROM scratch\nENV J1=a J2=b\n"),
    ];
    let found = start(&world, &files).1.call("search", json!({ "kind": "env" })).ok().structured;
    let expected = "A1 A2 A3 A4 B1 B2 B3 B4 C1 D1 D2 E1 E2 F1 G1 H1 I1 J1 J2";
    assert_eq!(pluck(&found["variables"]["items"], "/name"), json!(Vec::from_iter(expected.split(' '))));
}

#[test]
fn what_a_manifest_leaves_to_code_or_another_file_is_listed_as_unread() {
    let world = World::new();
    let files = [
        ("a/setup.py", "def main():\n    R = ['a1']\n    R.append('a2')\n    setup(install_requires=R)\n"),
        (
            "b/setup.cfg",
            "[options]\ninstall_requires = file: deps.txt\n[options.extras_require]\nx = b1; b2\n",
        ),
        ("c/pyproject.toml", "[project]\ndynamic = ['dependencies']\n"),
        ("d/requirements.txt", "-r base.txt\nd1\t# web\n"),
        ("e/package.json", r#"{"dependencies": {"e1": "https://example.invalid/e?token=abc"}}"#),
    ];
    let found = start(&world, &files).1.call("search", json!({ "kind": "dependencies" })).ok().structured;
    assert_eq!(pluck(&found["dependencies"]["items"], "/name"), json!(["a1", "b1", "b2", "d1", "e1"]));
    assert_eq!(
        pluck(&found["dependencies"]["items"], "/version"),
        json!(["", "", "", "", "https://example.invalid/e?token="])
    );
    assert_eq!(found["unread"]["total"], 4);
}
