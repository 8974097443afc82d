//! An MCP client that writes JSON-RPC by hand, so that tests see exactly what is on the wire.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::RecvTimeoutError::Disconnected;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{PATIENCE, assert_fits, eventually};

pub struct Client {
    server: Child,
    stdin: Option<ChildStdin>,
    lines: Receiver<String>,
    stderr: Arc<Mutex<String>>,
    unclaimed: Vec<Value>,
    last_id: u64,
    /// Sent as `_meta` with every request, once the client speaks the 2026-07-28 revision.
    meta: Option<Value>,
}

/// A tool's result.
#[derive(Debug)]
pub struct Reply {
    pub text: String,
    /// `Null` when there is none.
    pub structured: Value,
    pub is_error: bool,
}

impl Client {
    /// Starts a server and says nothing yet.
    pub fn spawn(mut command: Command) -> Self {
        let mut server =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = channel();
        let stdout = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });

        let stderr = Arc::new(Mutex::new(String::new()));
        let (log, pipe) = (stderr.clone(), BufReader::new(server.stderr.take().unwrap()));
        std::thread::spawn(move || {
            pipe.lines().map_while(Result::ok).for_each(|line| log.lock().unwrap().push_str(&(line + "\n")));
        });
        Self {
            stdin: server.stdin.take(),
            server,
            lines,
            stderr,
            unclaimed: Vec::new(),
            last_id: 0,
            meta: None,
        }
    }

    pub fn initialize(&mut self, client_info: Value) -> Value {
        self.meta = None;
        let params =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client_info });
        let result = self.request("initialize", params);
        self.notify("notifications/initialized", json!({}));
        result
    }

    /// Speaks the 2026-07-28 revision from now on, which has no handshake.
    pub fn without_handshake(mut self) -> Self {
        self.meta = Some(json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": { "name": "modern-client", "version": "1" },
            "io.modelcontextprotocol/clientCapabilities": {},
        }));
        self
    }

    pub fn write_line(&mut self, line: &str) {
        writeln!(self.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write_line(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Sends a request without waiting, and returns its id.
    pub fn send(&mut self, method: &str, mut params: Value) -> u64 {
        self.last_id += 1;
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        let request = json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.write_line(&request.to_string());
        self.last_id
    }

    /// The first message, read already or yet to come, that `wanted` accepts.
    #[track_caller]
    pub fn message(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(found) = self.unclaimed.iter().position(&wanted) {
                return self.unclaimed.remove(found);
            }
            let line =
                self.lines.recv_timeout(PATIENCE).unwrap_or_else(|why| panic!("{why}\n{}", self.stderr()));
            self.unclaimed.push(serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}")));
        }
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.result(id)
    }

    #[track_caller]
    fn result(&mut self, id: u64) -> Value {
        let mut response = self.message(|message| message["id"] == id);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({}))["tools"].as_array().unwrap().clone()
    }

    pub fn tool_names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    pub fn start_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    #[track_caller]
    pub fn reply(&mut self, id: u64) -> Reply {
        let mut result = self.result(id);
        Reply {
            text: result["content"][0]["text"].as_str().unwrap().to_owned(),
            structured: result["structuredContent"].take(),
            is_error: result["isError"] == true,
        }
    }

    /// Also checks the answer against the tool's own output schema.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.start_call(tool, arguments);
        let reply = self.reply(id);
        if !reply.structured.is_null() {
            let listed = self.tools().into_iter().find(|listed| listed["name"] == tool).unwrap();
            listed.get("outputSchema").into_iter().for_each(|schema| assert_fits(schema, &reply.structured));
        }
        reply
    }

    /// The message of the protocol error that a tool gives if it is not offered.
    #[track_caller]
    pub fn call_unknown(&mut self, tool: &str) -> String {
        let id = self.start_call(tool, json!({}));
        let response = self.message(|message| message["id"] == id);
        assert_eq!(response["error"]["code"], -32602, "{response}");
        response["error"]["message"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn git(&mut self, command: &str) -> Reply {
        self.call("git_command", json!({ "command": command }))
    }

    pub fn stderr(&self) -> String {
        self.stderr.lock().unwrap().clone()
    }

    /// Whether every process has closed the server's stdout.
    pub fn output_has_ended(&self) -> bool {
        std::iter::repeat_with(|| self.lines.recv_timeout(PATIENCE)).find_map(Result::err)
            == Some(Disconnected)
    }

    /// Closes stdin and waits for the server to end.
    pub fn close(&mut self) -> ExitStatus {
        self.stdin = None;
        eventually("the server exits", || self.server.try_wait().unwrap().is_some());
        self.server.wait().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl Reply {
    /// This reply, which must be a success.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(!self.is_error, "{}", self.text);
        self
    }

    /// The text of a reply that must be a failure.
    #[track_caller]
    pub fn error(self) -> String {
        assert!(self.is_error, "expected a failure, got: {}", self.text);
        self.text
    }
}
