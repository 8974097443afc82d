//! A loopback stand-in for the ShadowGit app that gives set answers and keeps what it was asked.

use std::collections::HashMap;
use std::io::Write;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

pub struct MockApp {
    address: SocketAddr,
    running: Option<(Arc<Server>, JoinHandle<()>)>,
    state: Arc<Mutex<State>>,
}

#[derive(Clone)]
pub enum MockAnswer {
    Json(u16, Value),
    Text(u16, String),
    Redirect(String),
    /// Never answers.
    Silence,
    /// Sends the headers and half the body, then nothing.
    StalledBody,
}

#[derive(Debug, Clone)]
pub struct Asked {
    /// Such as `GET /map`.
    pub route: String,
    /// As sent, still percent-encoded.
    pub query: String,
    /// `Null` when there is none.
    pub body: Value,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
}

#[derive(Default)]
struct State {
    answers: HashMap<String, MockAnswer>,
    asked: Vec<Asked>,
    held_open: Vec<Box<dyn Write + Send>>,
}

impl MockApp {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let state = Arc::new(Mutex::new(State::default()));
        let thread = std::thread::spawn({
            let (server, state) = (server.clone(), state.clone());
            move || server.incoming_requests().for_each(|request| state.lock().unwrap().serve(request))
        });
        Self { address: server.server_addr().to_ip().unwrap(), running: Some((server, thread)), state }
    }

    pub fn url(&self) -> String {
        format!("http://{}/api", self.address)
    }

    /// From now on `route`, such as `GET /map`, gets this answer.
    pub fn answer(&self, route: &str, answer: MockAnswer) {
        self.state.lock().unwrap().answers.insert(route.to_owned(), answer);
    }

    /// From now on `route` succeeds with these fields.
    pub fn succeed(&self, route: &str, mut fields: Value) {
        fields["success"] = json!(true);
        self.answer(route, MockAnswer::Json(200, fields));
    }

    /// Answers the requests that have met with silence.
    pub fn answer_at_last(&self, body: &str) {
        for mut writer in self.state.lock().unwrap().held_open.drain(..) {
            write!(writer, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
            writer.flush().unwrap();
        }
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.state.lock().unwrap().asked.clone()
    }

    /// Closes the app, so that new connections are refused.
    pub fn close(&mut self) {
        if let Some((server, thread)) = self.running.take() {
            server.unblock();
            thread.join().unwrap();
            drop(server);
            // tiny_http closes its listener on another thread.
            super::eventually("the mock stops listening", || {
                std::net::TcpStream::connect(self.address).is_err()
            });
        }
    }
}

impl Drop for MockApp {
    fn drop(&mut self) {
        if let Some((server, _)) = &self.running {
            server.unblock();
        }
    }
}

impl State {
    fn serve(&mut self, mut request: Request) {
        let url = request.url().to_owned();
        let (path, query) = url.split_once('?').unwrap_or((&url, ""));
        let route = format!("{} {}", request.method(), path.strip_prefix("/api").unwrap_or(path));
        let headers = request.headers().iter();
        let headers = headers.map(|h| (h.field.to_string().to_lowercase(), h.value.to_string())).collect();
        let body = serde_json::from_reader(request.as_reader()).unwrap_or(Value::Null);
        let unknown = MockAnswer::Json(404, json!({ "success": false, "error": "Not found" }));
        let answer = self.answers.get(&route).cloned().unwrap_or(unknown);
        self.asked.push(Asked { route, query: query.to_owned(), body, headers });

        let text = |status: u16, body: String| Response::from_string(body).with_status_code(status);
        let _ = match answer {
            MockAnswer::Json(status, body) => request.respond(text(status, body.to_string())),
            MockAnswer::Text(status, body) => request.respond(text(status, body)),
            MockAnswer::Redirect(to) => request
                .respond(text(307, String::new()).with_header(Header::from_bytes("Location", to).unwrap())),
            MockAnswer::Silence => self.hold_open(request, ""),
            MockAnswer::StalledBody => {
                self.hold_open(request, "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{")
            }
        };
    }

    fn hold_open(&mut self, request: Request, start: &str) -> std::io::Result<()> {
        let mut writer = request.into_writer();
        writer.write_all(start.as_bytes())?;
        writer.flush()?;
        self.held_open.push(writer);
        Ok(())
    }
}
