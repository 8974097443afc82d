//! Starting, finding and guarding the engine.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Client, World, assert_contains, eventually, is_running};

fn endpoint(world: &World) -> Value {
    serde_json::from_slice(&fs::read(world.state.join("engine.json")).unwrap()).unwrap()
}

#[test]
fn eight_servers_that_start_together_share_one_engine() {
    let mut world = World::new();
    world.cwd = world.project("shop").root;
    let mut clients: Vec<_> =
        (0..8).map(|_| Client::spawn(world.command(&["--track"])).without_handshake()).collect();
    let calls: Vec<_> =
        clients.iter_mut().map(|it| it.start_call("start_session", json!({ "description": "a" }))).collect();
    let starts: Vec<_> =
        clients.iter_mut().zip(calls).map(|(client, call)| client.reply(call).ok().structured).collect();
    assert!(starts.iter().all(|start| start["session_id"] == starts[0]["session_id"]));
    assert_eq!(clients[0].git("rev-list --count HEAD").ok().text, "1\n");
}

#[test]
fn only_a_local_program_with_the_token_is_served() {
    let world = World::new();
    world.tracked("shop", &[]);
    assert_eq!(fs::metadata(world.state.join("engine.json")).unwrap().permissions().mode() & 0o077, 0);
    let endpoint = endpoint(&world);
    let address = format!("127.0.0.1:{}", endpoint["port"]);
    let status = |route: &str, headers: &[&str]| {
        let mut stream = TcpStream::connect(&address).unwrap();
        write!(stream, "{route} HTTP/1.1\r\nConnection: close\r\n{}\r\n\r\n", headers.join("\r\n")).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer[9..12].to_owned()
    };
    let (host, token) = (
        &format!("Host: {address}"),
        &format!("Authorization: Bearer {}", endpoint["token"].as_str().unwrap()),
    );
    for route in ["GET /api/health", "GET /api/projects", "POST /api/admin/stop", "GET /"] {
        assert_eq!(status(route, &[host]), "401");
        assert_eq!(status(route, &[host, "Authorization: Bearer guess"]), "401");
        assert_eq!(status(route, &["Host: rebound.invalid", token]), "403");
        assert_eq!(status(route, &[host, token, "Origin: http://page.invalid"]), "403");
    }
    assert_eq!(status("GET /api/health", &[host, token]), "200");
    assert_eq!(status("GET /api/absent", &[host, token]), "404");
    assert_eq!(status("POST /api/checkpoint", &[host, token]), "400");
}

#[test]
fn a_stale_endpoint_and_a_proxy_get_no_request() {
    let mut world = World::new();
    world.tracked("shop", &[]);
    let mut stale = endpoint(&world);
    world.kill_engine();
    let other_program = world.app.url();
    stale["port"] = json!(other_program.split([':', '/']).nth(4).unwrap().parse::<u16>().unwrap());
    world.write_state("engine.json", &stale.to_string());
    ["HTTP_PROXY", "http_proxy", "ALL_PROXY"].iter().for_each(|name| world.set_env(name, &other_program));
    assert_eq!(world.serve().call("list_repos", json!({})).ok().structured["app_running"], true);
    assert!(world.app.asked().is_empty());
}

#[test]
fn an_older_engine_is_replaced() {
    let world = World::new();
    world.tracked("shop", &[]);
    let mut old = endpoint(&world);
    old["build"]["release"] = json!([0, 0, 1]);
    world.write_state("engine.json", &old.to_string());
    world.run(&["call", "list_repos"]).ok();
    assert_ne!(endpoint(&world)["pid"], old["pid"]);
    eventually("the old engine ends", || !is_running(old["pid"].as_u64().unwrap() as u32));
}

#[test]
fn an_engine_whose_state_folder_is_deleted_ends() {
    let world = World::new();
    world.tracked("shop", &[]);
    let pid = world.engine_pid();
    fs::remove_dir_all(&world.state).unwrap();
    eventually("the engine ends", || !is_running(pid));
}

#[test]
fn the_log_outlives_a_crash_and_is_rotated() {
    let mut world = World::new();
    world.set_env("SHADOWLENS_LOG", "debug");
    world.cwd = world.tracked("shop", &[("a.py", "x = 1\n")]).root;
    let call = world.run(&["call", "get_map"]);
    assert_contains(&call.stderr, "call{tool=\"get_map\"}: close time.busy=");
    world.kill_engine();
    world.run(&["log"]).ok();
    let read = |name: &str| std::fs::read_to_string(world.state.join(name)).unwrap();
    let log = read("engine.log");
    assert_eq!(log.matches(" started ").count(), 2, "{log}");
    assert_contains(&log, "route{route=POST /map/facts project=\"shop\"}: close time.busy=");

    world.write_state("engine.log", &format!("{log}{}\n", "x".repeat(1 << 20)));
    world.run(&["log"]).ok();
    world.run(&["stop"]).ok();
    assert!(read("engine.1.log").starts_with(&log));
    assert_contains(&read("engine.log"), " stopped ");
}
