//! Requests to a world's engine, written by hand so that they share no type with it.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::support::{PATIENCE, Project, World};

pub struct Engine {
    host: String,
    token: String,
    repo_path: String,
}

impl Engine {
    pub fn of(world: &World, project: &Project) -> Self {
        let endpoint: Value =
            serde_json::from_slice(&fs::read(world.state.join("engine.json")).unwrap()).unwrap();
        Self {
            host: format!("127.0.0.1:{}", endpoint["port"]),
            token: endpoint["token"].as_str().unwrap().to_owned(),
            repo_path: project.path().to_owned(),
        }
    }

    /// The status and body with which a route, such as `GET /map`, answers about the project.
    pub fn ask(&self, route: &str, input: &Value) -> (u16, Value) {
        let (method, path) = route.split_once(' ').unwrap();
        let mut input = input.clone();
        input["repoPath"] = json!(self.repo_path);
        let (query, body) = match method {
            "GET" => (query_of(&input), String::new()),
            _ => (String::new(), input.to_string()),
        };
        let request = format!(
            "{method} /api{path}{query} HTTP/1.1\r\nHost: {}\r\nAuthorization: Bearer {}\r\nConnection: close\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            self.host,
            self.token,
            body.len()
        );
        let (mut stream, mut reply) = (TcpStream::connect(&self.host).unwrap(), String::new());
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), serde_json::from_str(body).unwrap())
    }

    #[track_caller]
    pub fn ok(&self, route: &str, input: &Value) -> Value {
        let (status, answer) = self.ask(route, input);
        assert_eq!((status, &answer["success"]), (200, &json!(true)), "{route} {input}: {answer}");
        answer
    }
}

fn query_of(input: &Value) -> String {
    let pairs = input.as_object().unwrap().iter().map(|(name, value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        format!("{name}={}", utf8_percent_encode(&text, NON_ALPHANUMERIC))
    });
    format!("?{}", pairs.collect::<Vec<_>>().join("&"))
}
