//! What an edit gets wrong in its own code.

use super::{PYTHON, TYPESCRIPT, check, compare, findings};

#[test]
fn new_code_is_faulted_only_where_that_is_sure() {
    check(
        TYPESCRIPT,
        &[
            ("new.ts\nimport { pay } from './libs';", &["new.ts:1 NoModule { specifier: ./libs }"]),
            (
                "new.ts\nimport { payAll } from './lib';\npayAll();",
                &["new.ts:1 NoName { name: payAll, module: lib.ts }"],
            ),
            ("new.ts\nimport './new.css';", &["new.ts:1 NoModule { specifier: ./new.css }"]),
            (
                "new.ts\nimport a from './generated/api';\nimport b from './lib?worker';\nimport c from 'left-pad';",
                &[],
            ),
            ("new.js\ntry { require('./local'); } catch {}", &[]),
            ("fixtures/new.ts\nimport './nothing';", &[]),
            (
                "lib.ts\nexport function oops( {",
                &["lib.ts:1 Syntax { message: Expected `}` but found `EOF` }"],
            ),
            ("new.js\n// @flow\nfunction f(a: ?string) {}", &[]),
        ],
    );
    check(
        PYTHON,
        &[
            ("new.py\nfrom lib import refund", &["new.py:1 NoName { name: refund, module: lib.py }"]),
            ("new.py\nimport lib\nlib.refund()", &["new.py:2 NoName { name: refund, module: lib.py }"]),
            (
                "new.py\ntry:\n    from lib import refund\nexcept ImportError:\n    from .old import refund",
                &[],
            ),
            ("new.py\nfrom lazy import a\n--- lazy.py\ndef __getattr__(name): pass", &[]),
            ("new.py\nfrom all import pay, join\n--- all.py\nfrom lib import *\nfrom os.path import *", &[]),
            ("new.py\nfrom late import a, __file__\n--- late.py\ndef load():\n    global a\n    a = 1", &[]),
        ],
    );
}

#[test]
fn a_fault_of_the_base_is_not_told_again() {
    let base = "\n--- lib.ts\nexport {};\n--- app.ts\nimport { a } from './lib';\nimport './none';\n--- cut.py\ndef a(";
    check(base, &[("app.ts\n\nimport { a } from './lib';\nimport './none';\n--- cut.py\ndef b(", &[])]);
    let lazy =
        "\n--- lib.py\ndef __getattr__(name):\n    return {'a': 1}[name]\n--- app.py\nfrom lib import a, b";
    check(lazy, &[("lib.py\npass", &["app.py:1 NoName { name: a, module: lib.py }"])]);
}

#[test]
fn a_moved_file_and_a_manifest_are_left_with_dead_paths() {
    let base = "\n--- package.json\n{\"exports\": {\n\"./etag\": \"./dist/etag.js\"}}\n--- src/url.ts\nexport const url = 1;\n\
        --- src/etag.ts\nimport { url } from './url';\nexport const etag = url;";
    let entry = "package.json:2 NoEntryPoint { entry: ./etag, source: src/etag.ts }";
    check(
        base,
        &[
            ("src/etag.ts\ngone", &[entry]),
            ("src/etag.ts\ngone\n--- package.json\n{}", &[]),
            (
                "src/etag.ts\ngone\n--- src/http/etag.ts\nimport { url } from './url';\nexport const etag = url;",
                &["src/http/etag.ts:1 NoModule { specifier: ./url }", entry],
            ),
        ],
    );
}

#[test]
fn what_was_lost_while_a_file_did_not_parse_shows_when_it_is_mended() {
    let base = "\n--- lib.py\ndef a():\n    return (1\n--- app.py\nfrom lib import b";
    let (comparison, mut files) = compare(base, "\n--- lib.py\ndef a():\n    return (1)");
    let sound = files.edit("lib.py", Some(b"def a():\n    return 1\ndef b(): pass\n")).content.unwrap();
    let past = comparison.past_syntax_errors(&files, &|_| Ok(vec![sound])).unwrap().unwrap();
    assert_eq!(findings(&past, &files), ["app.py:1 b Unbound"]);
}

#[test]
fn a_promise_a_list_or_a_feature_test_is_no_import() {
    let app = |code: &str| format!("app.ts\nimport * as lib from './lib';\n{code}");
    check(
        &format!("\n--- lib.ts\nexport function pay() {{}}\n--- {}", app("")),
        &[
            (&app("import('./lib').then((loaded) => loaded.pay()).catch(log);"), &[]),
            (&app("const loading = import('./lib');\nloading.finally(log);"), &[]),
            (&app("Object.values(lib).forEach(log);"), &[]),
            (&app("if (typeof lib.tip === 'function') {\n  lib.tip();\n}"), &[]),
            (&app("if ('tip' in lib)\n  lib.tip();\nlib.tip?.();\n(lib as any).tip();"), &[]),
            (&app("lib.tip();"), &["app.ts:2 NoName { name: tip, module: lib.ts }"]),
        ],
    );
}

#[test]
fn a_lost_command_a_cut_manifest_and_code_named_like_samples_are_problems() {
    let base = "\n--- package.json\n{ \"bin\": { \"shop\": \"cli.js\" } }\n--- cli.js\nimport './templates/page.js';\n\
        --- templates/page.js\nexport const one = 1;\n--- templates/sample.js\nexport const two = 2;";
    check(
        base,
        &[
            ("cli.js\ngone", &["package.json:1 NoEntryPoint { entry: cli.js, source: cli.js }"]),
            (
                "templates/page.js\nimport './lost.js';",
                &["templates/page.js:1 NoModule { specifier: ./lost.js }"],
            ),
            ("templates/sample.js\nimport './lost.js';", &[]),
        ],
    );
    let (comparison, files) = compare(base, "\n--- package.json\n{ \"bin\":");
    assert!(
        matches!(&findings(&comparison, &files)[..], [only] if only.starts_with("package.json:1 Syntax"))
    );
}

#[test]
fn a_global_that_a_function_no_longer_makes_is_missed_by_its_importer() {
    let lib = |name: &str| format!("lib.py\ndef load():\n    global {name}\n    {name} = 1");
    check(
        &format!("\n--- {}\n--- app.py\nfrom lib import rate", lib("rate")),
        &[(&lib("tax"), &["app.py:1 NoName { name: rate, module: lib.py }"])],
    );
}
