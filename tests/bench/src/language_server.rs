//! The least LSP client that can ask a language server who uses what.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Clone, Copy, Deserialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Deserialize)]
pub struct Range {
    pub start: Position,
}

#[derive(Deserialize)]
pub struct Location {
    uri: String,
    pub range: Range,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentSymbol {
    pub name: String,
    pub kind: u32,
    pub selection_range: Range,
    #[serde(default)]
    pub children: Vec<Self>,
}

pub struct LanguageServer {
    process: Child,
    output: BufReader<ChildStdout>,
    /// The root's URI, with a closing slash.
    root: String,
    last_id: u64,
}

impl LanguageServer {
    pub fn start(mut command: Command, root: &Path, options: &Value) -> Result<Self> {
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(process.stdout.take().context("no stdout")?);
        let mut server = Self { process, output, root: format!("file://{}/", root.display()), last_id: 0 };
        let capabilities = json!({
            "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } },
            "experimental": { "serverStatusNotification": true },
        });
        let hello = json!({ "rootUri": server.root.trim_end_matches('/'), "capabilities": capabilities, "initializationOptions": options });
        server.request::<Value>("initialize", hello)?;
        server.send(&json!({ "jsonrpc": "2.0", "method": "initialized", "params": {} }))?;
        Ok(server)
    }

    /// For a server that answers before it has loaded the project, as rust-analyzer does.
    pub fn wait_until_quiet(&mut self) -> Result<()> {
        while self.receive()?["params"]["quiescent"] != true {}
        Ok(())
    }

    pub fn file_of<'l>(&self, location: &'l Location) -> Option<&'l str> {
        location.uri.strip_prefix(&self.root)
    }

    pub fn symbols(&mut self, file: &str) -> Result<Vec<DocumentSymbol>> {
        self.request(
            "textDocument/documentSymbol",
            json!({ "textDocument": { "uri": format!("{}{file}", self.root) } }),
        )
    }

    /// `method` is `references` or `definition`.
    pub fn locations(&mut self, method: &str, file: &str, at: Position) -> Result<Vec<Location>> {
        let (document, position) = (
            json!({ "uri": format!("{}{file}", self.root) }),
            json!({ "line": at.line, "character": at.character }),
        );
        let params = json!({ "textDocument": document, "position": position, "context": { "includeDeclaration": false } });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Whether the name at `used` has its definition on the line of `declared`.
    pub fn leads_to(&mut self, used: (&str, Position), declared: (&str, Position)) -> Result<bool> {
        let definitions = self.locations("definition", used.0, used.1)?;
        let is_it = |found: &Location| {
            self.file_of(found) == Some(declared.0) && found.range.start.line == declared.1.line
        };
        Ok(definitions.iter().any(is_it))
    }

    /// An error counts as no answer: servers give one for a file that is not in the build.
    fn request<T: DeserializeOwned + Default>(&mut self, method: &str, params: Value) -> Result<T> {
        self.last_id += 1;
        self.send(&json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }))?;
        loop {
            let mut message = self.receive()?;
            if message["id"] == self.last_id && message["method"].is_null() {
                return Ok(serde_json::from_value::<Option<T>>(message["result"].take())?.unwrap_or_default());
            }
        }
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let body = message.to_string();
        Ok(write!(
            self.process.stdin.as_mut().context("no stdin")?,
            "Content-Length: {}\r\n\r\n{body}",
            body.len()
        )?)
    }

    fn receive(&mut self) -> Result<Value> {
        let (mut length, mut line) = (0, String::new());
        while line != "\r\n" {
            line.clear();
            ensure!(self.output.read_line(&mut line)? > 0, "the language server ended");
            length =
                line.strip_prefix("Content-Length:").map_or(Ok(length), |number| number.trim().parse())?;
        }
        let mut body = vec![0; length];
        self.output.read_exact(&mut body)?;
        let message: Value = serde_json::from_slice(&body)?;
        if !message["id"].is_null() && !message["method"].is_null() {
            self.send(&json!({ "jsonrpc": "2.0", "id": message["id"], "result": null }))?;
        }
        Ok(message)
    }
}

impl Drop for LanguageServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
