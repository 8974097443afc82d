//! An editor starts the server in no project, and names its open folders as MCP roots.

use serde_json::{Value, json};

use crate::support::{Client, Project, World, assert_contains, pluck};

fn editor(world: &World, flags: &[&str]) -> Client {
    let mut client = Client::spawn(world.command(flags));
    let hello = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": { "roots": { "listChanged": true } },
        "clientInfo": { "name": "editor", "version": "1" },
    });
    client.request("initialize", hello);
    client.notify("notifications/initialized", json!({}));
    client
}

fn roots(open: &[&Project]) -> Value {
    let uris = open.iter().map(|project| format!("file://{}", project.path().replace(' ', "%20")));
    json!({ "roots": Vec::from_iter(uris.map(|uri| json!({ "uri": uri }))) })
}

/// Starts a call of `get_map`, and answers the question that it raises.
fn call_and_answer(client: &mut Client, mut answer: Value) -> u64 {
    let call = client.start_call("get_map", json!({}));
    answer["id"] = client.message(|message| message["method"] == "roots/list")["id"].take();
    answer["jsonrpc"] = json!("2.0");
    client.write_line(&answer.to_string());
    call
}

fn project_with_code(world: &World, name: &str) -> Project {
    let project = world.project(name);
    project.write("main.py", "def main(): pass\n");
    project
}

fn tracked(world: &World) -> Value {
    pluck(&world.run(&["call", "list_repos", "--json"]).json()["repos"], "/name")
}

#[test]
fn the_open_folder_is_tracked_and_followed() {
    let world = World::new();
    let (shop, blog) = (project_with_code(&world, "my shop"), project_with_code(&world, "blog"));
    let mut client = editor(&world, &["--track"]);
    let call = call_and_answer(&mut client, json!({ "result": roots(&[&shop, &blog]) }));
    assert_contains(&client.reply(call).ok().text, "my shop");
    assert_contains(&client.call("get_map", json!({})).ok().text, "my shop");

    client.notify("notifications/roots/list_changed", json!({}));
    client.tools();
    let call = call_and_answer(&mut client, json!({ "result": roots(&[&blog]) }));
    assert_contains(&client.reply(call).ok().text, "blog");
}

#[test]
fn the_working_folder_counts_if_it_is_open_or_the_client_names_none() {
    let mut world = World::new();
    let (shop, blog) = (project_with_code(&world, "shop"), project_with_code(&world, "blog"));
    world.cwd = shop.root.clone();
    for answer in [
        json!({ "result": roots(&[&blog, &shop]) }),
        json!({ "result": { "roots": [{ "uri": "vscode-vfs://github/blog" }] } }),
        json!({ "error": { "code": -32601, "message": "No such method" } }),
    ] {
        let mut client = editor(&world, &["--track"]);
        let call = call_and_answer(&mut client, answer);
        client.reply(call).ok();
        assert_eq!(tracked(&world), json!(["shop"]));
    }
}

#[test]
fn a_client_without_a_handshake_is_asked_in_the_answer() {
    let world = World::new();
    let shop = project_with_code(&world, "shop");
    let mut client = Client::spawn(world.command(&["--track"]));
    let mut call = json!({ "name": "get_map", "arguments": {}, "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "editor", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": { "roots": {} },
    }});
    let question = client.request("tools/call", call.clone());
    assert_eq!(question["inputRequests"]["roots"]["method"], "roots/list");
    call["inputResponses"] = json!({ "roots": roots(&[&shop]) });
    assert_eq!(client.request("tools/call", call)["isError"], false);
    assert_eq!(tracked(&world), json!(["shop"]));
}

#[test]
fn a_root_that_holds_the_policy_is_not_tracked() {
    let world = World::new();
    let shop = project_with_code(&world, "shop");
    shop.write("policy.toml", "version = 1\n");
    let mut client = editor(&world, &["--track", "--policy", "shop/policy.toml"]);
    let call = call_and_answer(&mut client, json!({ "result": roots(&[&shop]) }));
    assert_contains(&client.reply(call).error(), "lies in a project, where an assistant can edit it");
}
