//! ShadowGit's published schemas and captured answers, where they lie beside the checkout.

use std::path::Path;

use serde_json::{Value, json};

use crate::shadowgit_app::with_app;
use crate::support::{World, assert_fits};

fn spec(file: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/spec").join(file);
    let text = std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    serde_json::from_slice(&text).unwrap()
}

/// Every field of theirs is ours too, and no input of ours is newly required.
fn assert_covers(ours: &Value, theirs: &Value, is_input: bool, at: &str) {
    let required = |schema: &Value| {
        let mut names: Vec<_> =
            schema["required"].as_array().into_iter().flatten().map(Value::to_string).collect();
        names.sort();
        names
    };
    if is_input {
        assert_eq!(required(ours), required(theirs), "{at}");
        ["minLength", "maxLength"].iter().for_each(|key| assert_eq!(ours[key], theirs[key], "{at} {key}"));
        assert!(ours["pattern"].is_null() || ours["pattern"] == theirs["pattern"], "{at} pattern");
        assert_eq!(ours["anyOf"].is_array(), theirs["anyOf"].is_array(), "{at}");
    } else {
        assert!(required(theirs).iter().all(|name| required(ours).contains(name)), "{at}");
    }
    for (name, property) in theirs["properties"].as_object().into_iter().flatten() {
        assert!(ours["properties"][name].is_object(), "{at}.{name}");
        assert_covers(&ours["properties"][name], property, is_input, &format!("{at}.{name}"));
    }
    theirs.get("items").into_iter().for_each(|items| assert_covers(&ours["items"], items, is_input, at));
}

#[test]
fn the_nine_tools_come_first() {
    let tools = World::new().serve().tools();
    let nine = "list_repos git_command get_map get_code_context start_session checkpoint end_session get_lens write_lens_words";
    assert_eq!(
        tools[..9].iter().map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>().join(" "),
        nine
    );
}

#[test]
#[cfg_attr(not(shadowgit_spec), ignore = "needs ShadowGit's schemas in ../shared/spec")]
fn the_nine_tools_keep_their_inputs_and_outputs() {
    let (tools, contract) = (World::new().serve().tools(), spec("tool-schemas.json"));
    for ours in &tools[..9] {
        let name = ours["name"].as_str().unwrap();
        let theirs = &contract[name];
        assert_covers(&ours["inputSchema"], &theirs["inputSchema"], true, name);
        assert_covers(&ours["outputSchema"], &theirs["outputSchema"], false, name);
        assert_eq!(ours["outputSchema"].is_null(), theirs["outputSchema"].is_null(), "{name}");
        for (hint, value) in
            theirs["annotations"].as_object().unwrap().iter().filter(|(key, _)| key.ends_with("Hint"))
        {
            assert_eq!(ours["annotations"][hint], *value, "{name} {hint}");
        }
    }
}

#[test]
#[cfg_attr(not(shadowgit_spec), ignore = "needs ShadowGit's schemas in ../shared/spec")]
fn real_answers_of_the_app_pass_through_whole() {
    let contract = spec("tool-schemas.json");
    let (world, _, mut client) = with_app();
    let context = "context-file context-landing context-symbol context-unresolved rules-context";
    for (route, tool, arguments, examples) in [
        ("GET /map", "get_map", json!({}), "map-summary rules-summary"),
        ("GET /map", "get_map", json!({ "area": "billing" }), "map-area"),
        ("POST /map/context", "get_code_context", json!({ "files": ["a"] }), context),
        ("GET /lens", "get_lens", json!({}), "lens-dependencies rules-lens rules-lens-null"),
        ("POST /checkpoint", "checkpoint", json!({ "title": "a" }), "rules-checkpoint"),
    ] {
        for name in examples.split(' ') {
            let example = spec(&format!("examples/{name}.json"));
            world.app.succeed(route, example.clone());
            let reply = client.call(tool, arguments.clone()).ok();
            assert_fits(&contract[tool]["outputSchema"], &reply.structured);
            for (field, value) in example.as_object().unwrap().iter().filter(|(field, _)| *field != "success")
            {
                assert_eq!(
                    reply.structured[field.replace("filesChanged", "files_changed")],
                    *value,
                    "{name} {field}"
                );
            }
            for word in ["violation", "forbidden", "warning", "should", "circular", "risky"] {
                assert!(!reply.text.to_lowercase().contains(word), "{name}: {word}");
            }
        }
    }
}
