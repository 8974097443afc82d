//! The least MCP client that can time a server.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub struct Client {
    pub server: Child,
    output: BufReader<ChildStdout>,
    last_id: u64,
    /// How many the server has sent.
    pub notifications: u64,
}

impl Client {
    pub fn start(mut command: Command) -> Result<Self> {
        let mut server =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(server.stdout.take().context("no stdout")?);
        let mut client = Self { server, output, last_id: 0, notifications: 0 };
        let info = json!({ "name": "bench", "version": "1" });
        client.request(
            "initialize",
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info }),
        )?;
        client.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        Ok(client)
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self.server.stdin.as_mut().context("no stdin")?.write_all(format!("{message}\n").as_bytes())?)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(&json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }))?;
        loop {
            let mut line = String::new();
            ensure!(self.output.read_line(&mut line)? > 0, "the server ended during {method}");
            let mut message: Value = serde_json::from_str(&line)?;
            self.notifications += u64::from(message["id"].is_null());
            if message["id"] == self.last_id && message["method"].is_null() {
                ensure!(message["error"].is_null(), "{message}");
                return Ok(message["result"].take());
            }
        }
    }

    /// A call that must succeed.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let result = self.request("tools/call", json!({ "name": tool, "arguments": arguments }))?;
        ensure!(result["isError"] != true, "{tool}: {result}");
        Ok(result)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
