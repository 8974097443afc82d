//! The page's server. The page itself is tested in a browser, in `host/page/test`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::{World, assert_contains, eventually};

struct Page {
    process: Child,
    host: String,
    token: String,
}

impl Page {
    fn serve(world: &World, args: &[&str]) -> Self {
        let mut process = world.command(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = address.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { process, host: host.to_owned(), token: token.to_owned() }
    }

    fn send(&self, start: &str, headers: &str, body: &str) -> String {
        let (mut stream, mut reply) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let framing =
            format!("Connection: close\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        write!(stream, "{start} HTTP/1.1\r\n{headers}\r\n{framing}\r\n\r\n{body}").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }

    fn ask(&self, name: &str, input: Value) -> Value {
        let headers = format!("Host: {}\r\nAuthorization: Bearer {}", self.host, self.token);
        let reply = self.send(&format!("POST /api/{name}"), &headers, &input.to_string());
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn only_its_own_page_with_the_token_is_served() {
    let world = World::new();
    let page = Page::serve(&world, &["ui", "--no-open"]);
    let (host, token) = (&page.host, &page.token);
    assert!(host.starts_with("127.0.0.1:"));
    let document = page.send(&format!("GET /?token={token}"), &format!("Host: {host}"), "");
    assert_contains(&document, "content-security-policy: default-src 'none'; script-src 'sha256-");
    assert_contains(&document, "frame-ancestors 'none'");
    let known = format!("Authorization: Bearer {token}");
    for (start, headers, status) in [
        ("POST /api/projects", format!("Host: {host}\r\nOrigin: http://{host}\r\n{known}"), "200"),
        ("GET /", format!("Host: {host}"), "401"),
        ("GET /?token=&ticket=", format!("Host: {host}"), "401"),
        ("POST /api/projects", format!("Host: {host}\r\n{known}0"), "401"),
        ("POST /api/projects", format!("Host: rebound.example\r\n{known}"), "403"),
        ("POST /api/projects", format!("Host: {host}\r\nOrigin: http://127.0.0.1:1\r\n{known}"), "403"),
        ("POST /api/projects", format!("Host: {host}\r\nOrigin: null\r\n{known}"), "403"),
        ("POST /api/purge", format!("Host: {host}\r\n{known}"), "400"),
        ("POST /api/checkpoint", format!("Host: {host}\r\n{known}"), "400"),
    ] {
        assert_eq!(&page.send(start, &headers, "{}")[9..12], status, "{start} {headers}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_address_on_a_browsers_command_line_works_once() {
    use std::os::unix::fs::PermissionsExt;
    let mut world = World::new();
    let programs = world.project("programs");
    programs.write("xdg-open", "#!/bin/sh\necho \"$1\" > \"$HOME/opened\"\n");
    std::fs::set_permissions(programs.root.join("xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    world.set_env("PATH", &programs.root);
    let page = Page::serve(&world, &["ui"]);
    let opened = || std::fs::read_to_string(world.home.join("opened")).unwrap_or_default();
    eventually("the browser starts", || opened().ends_with('\n'));
    assert!(!opened().contains(&page.token));
    let start = opened().trim().replace(&format!("http://{}", page.host), "GET ");
    assert_contains(
        &page.send(&start, &format!("Host: {}", page.host), ""),
        &format!("/?token={}", page.token),
    );
    assert_contains(&page.send(&start, &format!("Host: {}", page.host), ""), "401 Unauthorized");
}

#[test]
fn the_way_back_works_with_a_broken_component() {
    let world = World::new();
    let project = world.tracked("shop", &[("a.txt", "one")]);
    world.write_state("broken.wasm", "no component");
    let page = Page::serve(&world, &["ui", "--no-open", "--component", "state/broken.wasm"]);
    let at = json!({ "project": project.path() });
    assert_contains(page.ask("get_map", at.clone())["error"].as_str().unwrap(), "broken.wasm");
    project.write("a.txt", "two");
    let base = &page.ask("ranges", at)["today"]["base"];
    assert_eq!(page.ask("restore", json!({ "project": project.path(), "to": base }))["changed"]["total"], 1);
    assert_eq!(std::fs::read_to_string(project.root.join("a.txt")).unwrap(), "one");
}

#[test]
fn named_ranges_follow_checkpoints_and_sessions() {
    let world = World::new();
    let (project, mut client) = (world.tracked("shop", &[("a.txt", "0")]), world.serve());
    let page = Page::serve(&world, &["ui", "--no-open"]);
    let changed = |name: &str| {
        let range = &page.ask("ranges", json!({ "project": project.path() }))[name];
        let diff = page
            .ask("diff", json!({ "project": project.path(), "from": range["base"], "to": range["head"] }));
        String::from_iter(
            diff["files"]["items"].as_array().unwrap().iter().map(|it| &it["path"].as_str().unwrap()[..1]),
        )
    };
    assert_eq!(changed("latest"), "");
    project.write("b.txt", "1");
    client.call("checkpoint", json!({ "title": "B" })).ok();
    assert_eq!([changed("latest"), changed("checkpoint")], ["b", ""]);
    client.call("start_session", json!({ "description": "More" })).ok();
    project.write("c.txt", "1");
    client.call("checkpoint", json!({ "title": "C" })).ok();
    project.write("d.txt", "1");
    assert_eq!([changed("latest"), changed("checkpoint")], ["cd", "d"]);
    assert_contains(&client.call("end_session", json!({})).ok().text, "by running `shadowlens ui`");
    project.write("e.txt", "1");
    assert_eq!([changed("latest"), changed("session"), changed("checkpoint")], ["e", "cd", "de"]);
}
