use serde_json::json;

use super::{changed, lens_of, lines, text};
use crate::support::{assert_contains, pluck};

#[test]
fn a_description_leads_with_what_matters_and_groups_files_by_purpose() {
    let before = [
        ("app/main.py", "from app.web import App\n\napp = App()\n"),
        ("app/web.py", "class App:\n    def __init__(self):\n        self.routes = []\n"),
        ("web/Dockerfile", "FROM node:20\nRUN npm run build\nFROM nginx\nCOPY dist /srv\n"),
        ("compose.yml", "services:\n  app: {}\n  web: {}\n"),
        ("CHANGELOG.md", "# Changes\n"),
        ("tests/test_web.py", "import app\n"),
    ];
    let after = [
        ("app/main.py", "from app.web import App\n\napp = App()\napp.serve_files(\"/\", \"dist\")\n"),
        (
            "app/web.py",
            &format!(
                "{}\n    def serve_files(self, path, folder):\n        self.routes.append((path, folder))\n",
                before[1].1
            ),
        ),
        ("web/Dockerfile", ""),
        ("compose.yml", "services:\n  app: {}\n"),
        ("CHANGELOG.md", "# Changes\n\n- The app serves the front end\n"),
        ("tests/test_web.py", "import app\n\ndef test_serves_the_index():\n    assert app\n"),
        ("tests/data/index.html", "<p>\n"),
    ];
    let markdown = changed(&before, &after).run(&["lens"]).ok();
    insta::assert_snapshot!(markdown.split("<sub>").next().unwrap(), @r#"
    ## Summary

    7 files (+10 -5) in 4 steps.

    ## Attention

    - Deleted: `web/Dockerfile`
    - CI, deployment or rules changed: `compose.yml`

    ## Steps

    ### 1. Deployment: delete Dockerfile, change compose.yml

    - `web/Dockerfile` deleted, -4
    - `compose.yml` -1

    ```diff
    @@ compose.yml @@
     app: {}
    -web: {}
    ```

    ### 2. Add App.serve_files, call app.serve_files

    main.py now runs `app.serve_files("/", "dist")`.

    - `app/web.py` +3
    - `app/main.py` +1

    ```diff
    @@ app/web.py @@
    +def serve_files(self, path, folder):
    +    self.routes.append((path, folder))
    ```

    ### 3. Add 1 test in test_web.py and data/index.html

    Newly tested: `test_serves_the_index`.

    - `tests/test_web.py` +3
    - `tests/data/index.html` added, +1

    ### 4. Docs: change CHANGELOG.md

    CHANGELOG.md now says “The app serves the front end”.

    - `CHANGELOG.md` +2
    "#);
}

#[test]
fn a_range_without_code_has_a_lens_that_can_be_worded() {
    let world =
        changed(&[("schema.sql", "CREATE TABLE a (id int);\n")], &[("schema.sql", "DROP TABLE a;\n")]);
    let mut client = world.serve();
    let answer = client.call("get_lens", json!({})).ok().structured;
    let (step, range) = (&answer["lens"]["steps"][0], &answer["range"]);
    assert_eq!(
        json!([step["title"], step["purpose"], step["stats"]]),
        json!(["Database: change schema.sql", "database", [{ "status": "modified", "added": 1, "removed": 1 }]])
    );
    let words =
        json!({ "base": range["base"], "head": range["head"], "steps": [{ "id": "c1", "title": "Drop a" }] });
    client.call("write_lens_words", words).ok();
    assert_contains(&world.run(&["lens"]).ok(), "### 1. Drop a");
}

#[test]
fn a_public_class_that_is_gone_comes_before_larger_private_edits() {
    let helpers = |value| {
        String::from_iter((0..8).map(|at| format!("def _aid{at}():\n    return [{value}, {value} + {at}]\n")))
    };
    let (old, new) = (format!("{}class Zone:\n    pass\n", helpers(1)), helpers(2));
    let answer = lens_of(&[("ctx.py", &old)], &[("ctx.py", &new)]);
    insta::assert_snapshot!(lines(&answer["lens"]["steps"], |step| format!("{}\n{}", text(&step["title"]), text(&step["body"]))), @r"
    Remove Zone, change _aid0, _aid1, _aid2 and 5 more
    _aid0, _aid1, _aid2, _aid3 and 4 more changed.
    ");
}

#[test]
fn the_diff_budget_goes_to_the_core_and_a_file_or_card_is_read_alone() {
    let prose = String::from_iter((0..600).map(|line| format!("Line {line} of a long page.\n")));
    let code = |more: &str| {
        let helpers = String::from_iter((0..150).map(|at| {
            format!(
                "def _aid{at}():\n    # One.\n    # Two.\n    # Three.\n    # Four.\n    return {at}{more}\n"
            )
        }));
        format!("{helpers}\n\n\ndef total(cart{}):\n    return sum(cart)\n", more.replace(" + 1", ", tax"))
    };
    let world = changed(
        &[("shop.py", &code(""))],
        &[("shop.py", &code(" + 1")), ("a.md", &prose), ("uv.lock", &prose)],
    );
    let mut client = world.serve();
    let overview = client.call("get_lens", json!({})).ok();
    assert_contains(&overview.text, "+def total(cart, tax):");
    assert!(overview.text.len() < 13_000 && !overview.text.contains("b/uv.lock"), "{}", overview.text);

    let mut read = |arguments| client.call("get_lens", arguments).ok().structured["lens"]["steps"].take();
    let file = read(json!({ "file": "uv.lock" }));
    assert_eq!(
        (pluck(&file, "/files"), text(&file[0]["diff"]).matches("\n+Line").count()),
        (json!([["uv.lock"]]), 600)
    );
    insta::assert_snapshot!(text(&read(json!({ "step": "k1" }))[0]["diff"]), @r"
    diff --git a/shop.py b/shop.py
    --- a/shop.py
    +++ b/shop.py
    @@ -901,5 +901,5 @@
     
     
     
    -def total(cart):
    +def total(cart, tax):
         return sum(cart)
    ");
}

#[test]
fn a_large_connected_change_is_split() {
    let module = |at: usize, factor: usize| {
        let body =
            String::from_iter((0..40).map(|line| format!("    total += {line} * {factor} + len(rows)\n")));
        let (import, call) = if at == 0 {
            Default::default()
        } else {
            (format!("from m{} import f{0}\n", at - 1), format!(" + f{}(rows)", at - 1))
        };
        (
            format!("m{at}.py"),
            format!(
                "{import}def f{at}(rows):\n    total = {factor}\n{body}    return total * {factor}{call}\n"
            ),
        )
    };
    let [before, after] = [2, 3].map(|factor| Vec::from_iter((0..4).map(|at| module(at, factor))));
    let [before, after] = [&before, &after]
        .map(|files| Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text.as_str()))));
    assert_eq!(
        pluck(&lens_of(&before, &after)["lens"]["steps"], "/files"),
        json!([["m0.py", "m1.py"], ["m2.py", "m3.py"]])
    );
}

#[test]
fn a_diagram_is_drawn_only_where_it_shows_something() {
    let chain = |length: usize| {
        String::from_iter((0..length).map(|at| format!("def f{at}():\n    return f{}()\n", at + 1)))
    };
    let has_diagram = |length, flags: &[&str]| {
        changed(&[("a.py", "x = 1\n")], &[("b.py", &chain(length))])
            .run(&[&["lens"], flags].concat())
            .ok()
            .contains("```mermaid")
    };
    let drawn = [
        has_diagram(2, &[]),
        has_diagram(2, &["--diagram", "always"]),
        has_diagram(4, &[]),
        has_diagram(4, &["--diagram", "never"]),
    ];
    assert_eq!(drawn, [false, true, true, false]);
}
