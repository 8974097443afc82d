use serde_json::json;

use super::{changed, lens_of, lines, text};
use crate::support::pluck;

fn attention(before: &[(&str, &str)], after: &[(&str, &str)]) -> String {
    lines(&lens_of(before, after)["attention"], |item| {
        let line = item["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        format!("{} {}{line}: {}", text(&item["kind"]), text(&item["file"]), text(&item["text"]))
    })
}

const CART_TESTS: &str = "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(1)\n    expect(add(2)).toBe(2)\n  })\n})\n";
const TAX_TESTS: &str = "def test_rate():\n    rate = 19\n    assert rate\n\n\ndef test_zero():\n    rate = 0\n    assert not rate\n    assert rate == 0\n";

#[test]
fn tests_that_are_deleted_skipped_or_weakened() {
    let rust = "pub fn one() {}\n#[test]\nfn adds() {\n    assert!(true);\n}\n";
    let go = "package a\nfunc TestSum(t *testing.T) {\n\tsum()\n}\n";
    let before = [
        ("cart.test.ts", CART_TESTS),
        ("pay.test.ts", "test('pays once', () => {\n  expect(pay()).toBe(true)\n})\n"),
        ("tests/test_tax.py", TAX_TESTS),
        ("sum_test.go", go),
        ("lib.rs", rust),
    ];
    let weaker =
        CART_TESTS.replace("describe(", "describe.skip(").replace("    expect(add(2)).toBe(2)\n", "");
    let after = [
        ("cart.test.ts", weaker.as_str()),
        ("pay.test.ts", ""),
        ("tests/test_tax.py", "@pytest.mark.xfail\r\ndef test_rate():\n    rate = 19\n    assert rate\n"),
        ("sum_test.go", &go.replace("\tsum", "\tt.Skip(\"slow\")\n\tsum")),
        ("lib.rs", &rust.replace("#[test]", "#[test]\n#[ignore]")),
    ];
    insta::assert_snapshot!(attention(&before, &after), @r##"
    test_removed pay.test.ts: file deleted with 1 test: "pays once"
    test_removed tests/test_tax.py:5: 1 test removed: "test_zero"
    test_skipped lib.rs:3: skips a test: "#[ignore]"
    test_skipped cart.test.ts:1: skips a test: "describe.skip('cart', () => {"
    test_skipped sum_test.go:3: skips a test: "t.Skip(\"slow\")"
    test_skipped tests/test_tax.py:1: skips a test: "@pytest.mark.xfail"
    assertions_removed cart.test.ts:4: 1 assertion fewer in tests that stay
    "##);
}

#[test]
fn tests_that_are_renamed_moved_or_stronger_need_none() {
    let (rate, zero) = TAX_TESTS.split_once("\n\n\n").unwrap();
    let before = [
        ("cart.test.ts", CART_TESTS),
        ("tests/test_tax.py", TAX_TESTS),
        ("tests/test_more.py", "import tax\n"),
    ];
    let renamed = CART_TESTS
        .replace("'adds'", "'adds up'")
        .replace("toBe(2)", "toEqual(2)\n    expect(rows.skip(1)).toBe(0)");
    let after = [
        ("cart.test.ts", renamed.as_str()),
        ("tests/test_tax.py", &format!("{rate}\n")),
        ("tests/test_more.py", &format!("import tax\n{zero}")),
    ];
    assert_eq!(attention(&before, &after), "");
}

#[test]
fn a_directive_is_code_and_a_silenced_check_is_told() {
    let before = [
        ("cart.ts", "export const due = 1;\n"),
        ("bind.go", "//go:build !nomsgpack\n\npackage bind\n"),
        ("tax.py", "import os\nimport re  # noqa: F401\n"),
        ("lib.rs", "fn one() {}\nconst HELP: &str = \"\";\n"),
        (".github/workflows/ci.yml", "steps:\n  - run: make test\n"),
    ];
    let after = [
        ("cart.ts", "// @ts-nocheck\nexport const due = 1;\n"),
        ("bind.go", "//go:build ignore\n\npackage bind\n"),
        ("tax.py", "import os  # type: ignore\nimport sys  # noqa: F401\n"),
        ("lib.rs", "#[allow(dead_code)]\nfn one() {}\nconst HELP: &str = \"# noqa\";\n"),
        (".github/workflows/ci.yml", "steps:\n  - run: make test\n    continue-on-error: true\n"),
    ];
    insta::assert_snapshot!(attention(&before, &after), @r##"
    check_silenced lib.rs:1: silences a check: "#[allow(dead_code)]"
    check_silenced tax.py:1: silences a check: "# type: ignore"
    check_silenced bind.go:1: build tag is now "//go:build ignore", was "//go:build !nomsgpack"
    check_silenced cart.ts:1: silences a check: "// @ts-nocheck"
    check_silenced .github/workflows/ci.yml:3: silences a check: "continue-on-error: true"
    ci_or_rules .github/workflows/ci.yml: CI file changed (+1)
    "##);
    let steps = &lens_of(&before[..2], &after[..2])["lens"]["steps"];
    assert_eq!(pluck(steps, "/kind"), json!(["code", "code"]));
}

#[test]
fn dependencies_are_told_by_name_and_version() {
    let before = [
        ("package.json", r#"{"dependencies": {"zod": "^3"}, "devDependencies": {"vitest": "1.0.0"}}"#),
        ("requirements.txt", "flask==3.0\n"),
        ("Gemfile", "gem 'rails', '7.0'\n"),
        ("go.mod", "module shop\nrequire example.com/a v1.0.0\n"),
        ("Cargo.toml", "[dependencies]\nserde = \"1\"\n"),
    ];
    let after = [
        (
            "package.json",
            "{\"dependencies\": {\"left-pad\": \"git+https://me:pw@example.com/pad\"},\n\"devDependencies\": {\"vitest\": \"2.1.0\"}}",
        ),
        ("requirements.txt", "\u{feff}flask==3.1\r\nrich\r\n"),
        ("Gemfile", "gem 'rails', '8.0'\n"),
        ("go.mod", "module shop\nrequire example.com/a v1.2.0\n"),
        ("Cargo.toml", "[dependencies\n"),
    ];
    insta::assert_snapshot!(attention(&before, &after), @r#"
    dependency Cargo.toml: changed, and its dependencies were not compared: "it is malformed (unclosed table, expected `]`)"
    dependency Gemfile:1: rails goes from 7.0 to 8.0
    dependency go.mod:2: example.com/a goes from v1.0.0 to v1.2.0
    dependency package.json:1: left-pad is added ("git+https://example.com/pad")
    dependency package.json:2: vitest goes from 1.0.0 to 2.1.0
    dependency package.json: zod is removed (was ^3)
    dependency requirements.txt:1: flask goes from ==3.0 to ==3.1
    dependency requirements.txt:2: rich is added (any version)
    "#);
}

#[test]
fn files_that_are_deleted_generated_or_govern_the_project() {
    let generated =
        |value| format!("// Code generated by protoc. DO NOT EDIT.\npackage api\nconst Size = {value}\n");
    let (old, new) = (generated(1), generated(2));
    let before = [
        ("schema.sql", "CREATE TABLE carts (id int);\nCREATE TABLE orders (id int);\n"),
        (".github/workflows/ci.yml", "on: push\n"),
        ("Dockerfile", "FROM node:20\n"),
        ("api/size.go", &old),
        ("old.txt", "Words\n"),
        ("logo.svg", "<svg/>\n"),
    ];
    let after = [
        ("schema.sql", "CREATE TABLE carts (id int);\nDROP TABLE users;\n"),
        (".github/workflows/ci.yml", ""),
        ("Dockerfile", "FROM node:22\n"),
        ("api/size.go", &new),
        ("old.txt", ""),
        ("logo.svg", ""),
        ("img/logo.svg", "<svg/>\n"),
        (".shadowgit-rules", "api never depends on img\n"),
    ];
    insta::assert_snapshot!(attention(&before, &after), @r#"
    data_dropped schema.sql: no longer has the table orders
    data_dropped schema.sql:2: drops data: "DROP TABLE users;"
    file_deleted .github/workflows/ci.yml: CI file deleted (-1)
    file_deleted old.txt: file deleted (-1)
    ci_or_rules .shadowgit-rules: file of rules or checks added (+1)
    ci_or_rules Dockerfile: container or deployment file changed (+1 -1)
    generated_edited api/size.go: generated file edited (+1 -1)
    "#);
}

#[test]
fn a_key_is_told_and_never_repeated_in_a_description() {
    let (token, word) = (format!("ghp_{}", "a1B2".repeat(9)), "q7Zp".repeat(4));
    let code = format!(
        "connect(\"{token}\")  # nosec\nDB_PASSWORD = \"{word}\"\nURL = \"postgres://app:{word}@db.example.net/shop\"\n\
         TOKEN_NAME = \"session_token\"\nAPI_KEY = os.environ[\"API_KEY_2024\"]\nSECRET = \"changeme-12345678\"\n"
    );
    let (before, after) = ([("app.py", "import os\n")], [("app.py", code.as_str())]);
    insta::assert_snapshot!(attention(&before, &after), @r##"
    secret app.py:1: has what looks like a GitHub token
    secret app.py:2: has what looks like a key or password
    secret app.py:3: has what looks like a password in an address
    check_silenced app.py:1: silences a check: "# nosec"
    "##);
    let markdown = changed(&before, &after).run(&["lens"]).ok();
    assert!(!markdown.contains(&token) && !markdown.contains(&word), "{markdown}");
}

#[test]
fn many_of_one_kind_hide_no_other() {
    let names =
        Vec::from_iter((0..60).map(|number| (format!("docs/{number}.md"), format!("Page {number}\n"))));
    let mut before = Vec::from_iter(names.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    let mut after = Vec::from_iter(before.iter().map(|(name, _)| (*name, "")));
    before.push(("Dockerfile", "FROM a\n"));
    after.push(("Dockerfile", "FROM b\n"));
    let answer = lens_of(&before, &after);
    let kinds = pluck(&answer["attention"], "/kind");
    assert_eq!(
        json!([kinds[18], kinds[19], answer["moreAttention"]]),
        json!(["file_deleted", "ci_or_rules", 41])
    );
}

#[test]
fn quieter_ways_to_lose_a_test() {
    let skipped =
        "@pytest.mark.skip\ndef test_old():\n    assert old()\n\n\ndef test_new():\n    assert new()\n";
    let before = [
        ("a.test.ts", CART_TESTS),
        ("b.test.ts", "it('rejects an expired token', () => {\n  expect(old()).toBe(0)\n})\n"),
        (
            "c.test.ts",
            "it('stays', () => {})\nit.each([1, 2])('doubles', (n) => {\n  expect(n).toBe(n)\n})\n",
        ),
        ("test_d.py", "import d\ndef test_empty():\n    assert not d.rows()\n"),
        ("test_e.py", skipped),
    ];
    let after = [
        ("a.test.ts", ""),
        ("a.test.ts.bak", CART_TESTS),
        ("b.test.ts", "it('has a name', () => {\n  expect(name()).toBe('a')\n})\n"),
        ("c.test.ts", "it('stays', { skip: true }, () => {})\n"),
        ("test_d.py", "import d\n"),
        (
            "test_e.py",
            &skipped
                .replace("@pytest.mark.skip\n", "")
                .replace("def test_new", "@pytest.mark.skip\ndef test_new"),
        ),
        ("test_f.py", "def test_empty():\n    assert other() == 1\n"),
    ];
    insta::assert_snapshot!(attention(&before, &after), @r#"
    test_removed a.test.ts: file deleted with 1 test: "adds"
    test_removed c.test.ts:1: 1 test removed: "doubles"
    test_removed b.test.ts:1: 1 test removed: "rejects an expired token"
    test_removed test_d.py:2: 1 test removed: "test_empty"
    test_skipped c.test.ts:1: skips a test: "it('stays', { skip: true }, () => {})"
    test_skipped test_e.py:5: skips a test: "@pytest.mark.skip"
    "#);
}

#[test]
fn settings_that_hold_a_key_or_weaken_a_check_and_columns_that_go() {
    let before = [
        ("config.yml", "user: shop\n"),
        ("package.json", "{\n\"scripts\": {\n\"test\": \"vitest\"\n}\n}\n"),
        ("schema.sql", "CREATE TABLE users (\n  id int,\n  email text,\n  name text\n);\n"),
        ("a.ts", "export const a = 1;\n"),
    ];
    let after = [
        ("config.yml", "user: shop\npassword: q8Zr2LmP0xT7vB4n\n"),
        (
            "package.json",
            "{\n\"scripts\": {\n\"test\": \"exit 0\"\n},\n\"overrides\": { \"zod\": \"1\" }\n}\n",
        ),
        (
            "schema.sql",
            "CREATE TABLE users (\n  id bigint,\n  name text\n);\nALTER TABLE a DROP b;\nALTER TABLE a DROP CONSTRAINT c;\n",
        ),
        ("a.ts", "/** @ts-ignore */\nexport const a = 1;\n"),
    ];
    insta::assert_snapshot!(attention(&before, &after), @r#"
    secret config.yml:2: has what looks like a key or password
    check_silenced package.json:3: changes what is tested or checked: "\"test\": \"exit 0\""
    check_silenced a.ts:1: silences a check: "/** @ts-ignore */"
    data_dropped schema.sql: no longer has the column email
    data_dropped schema.sql:5: drops data: "ALTER TABLE a DROP b;"
    dependency package.json:5: zod is added ("overridden by 1")
    "#);
    let markdown = changed(&before, &after[..1]).run(&["lens"]).ok();
    assert!(markdown.contains("[a key]") && !markdown.contains("q8Zr"), "{markdown}");
}
