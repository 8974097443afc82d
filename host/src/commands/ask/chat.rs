//! Requests to an OpenAI-style chat API on loopback, and what its refusals mean.

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::{Host, Url};

use super::stream::{Reply, Stream};

const MAX_ERROR_CHARS: usize = 300;

#[derive(Serialize)]
pub struct Message {
    role: &'static str,
    pub content: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<String>,
}

#[derive(Clone, Serialize)]
#[serde(tag = "type", rename = "function")]
pub struct Call {
    pub id: String,
    pub function: Called,
}

#[derive(Clone, Default, Serialize)]
pub struct Called {
    pub name: String,
    /// JSON, if the model wrote it well.
    pub arguments: String,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub struct Offer {
    pub function: Function,
}

#[derive(Serialize)]
pub struct Function {
    pub name: &'static str,
    pub description: String,
    pub parameters: Map<String, Value>,
}

impl Message {
    fn new(role: &'static str, content: String) -> Self {
        Self { role, content, tool_calls: Vec::new(), tool_call_id: None }
    }

    pub fn system(text: String) -> Self {
        Self::new("system", text)
    }

    pub fn user(text: &str) -> Self {
        Self::new("user", text.to_owned())
    }

    /// Servers refuse a conversation in which a call's arguments are no JSON object.
    pub fn assistant(reply: &Reply) -> Self {
        let mut tool_calls = reply.calls.clone();
        for Call { function, .. } in &mut tool_calls {
            if serde_json::from_str::<Map<String, Value>>(&function.arguments).is_err() {
                function.arguments = "{}".to_owned();
            }
        }
        Self { tool_calls, ..Self::new("assistant", reply.text.clone()) }
    }

    pub fn result(call: &Call, text: String) -> Self {
        Self { tool_call_id: Some(call.id.clone()), ..Self::new("tool", text) }
    }
}

/// Ollama's own routes give the first, and the OpenAI-style ones the second.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum ServerError {
    Text(String),
    Described { message: String },
}

#[derive(Deserialize)]
struct ErrorBody {
    error: ServerError,
}

impl ServerError {
    /// Servers agree on no codes, so their words tell the cause.
    pub fn explain(self, model: &str) -> anyhow::Error {
        let (Self::Text(message) | Self::Described { message }) = self;
        let said = |words: &[&str]| words.iter().any(|word| message.to_lowercase().contains(word));
        let meaning = if said(&["does not support tools", "--jinja", "tools are not supported"]) {
            format!(
                "The model {model:?} cannot call tools. Choose one that can; llama-server also needs --jinja."
            )
        } else if said(&["context size", "context length", "context window"]) {
            "The model's context is full. It needs 4,096 tokens or more. Start the server with a larger one, or lower --max-result-chars."
                .to_owned()
        } else if said(&["model"]) && said(&["not found", "does not exist"]) {
            format!(
                "The server has no model {model:?}. Check the name; with Ollama, `ollama list` shows them."
            )
        } else {
            "The model's server failed. Look at its log.".to_owned()
        };
        anyhow!("{meaning} It said: {:?}", String::from_iter(message.chars().take(MAX_ERROR_CHARS)))
    }
}

pub struct Model {
    http: reqwest::Client,
    address: Url,
    pub name: String,
    /// How long it may be silent.
    pub patience: Duration,
    max_tokens: u32,
}

impl Model {
    pub fn new(url: &str, name: &str, patience: Duration, max_tokens: u32) -> Result<Self> {
        // Ollama hands these on to its own servers, though it is asked on loopback.
        ensure!(
            ![":cloud", "-cloud"].iter().any(|tag| name.to_lowercase().ends_with(tag)),
            "{name:?} is one of Ollama's cloud models, so your code would leave this machine. Choose a local one."
        );
        Ok(Self {
            address: chat_address(url)?,
            http: shadowlens_home::loopback_http()?,
            name: name.to_owned(),
            patience,
            max_tokens,
        })
    }

    pub async fn begin(&self, messages: &[Message], tools: &[Offer]) -> Result<Stream<'_>> {
        let mut body = json!({
            "model": self.name,
            "messages": messages,
            "max_tokens": self.max_tokens,
            "stream": true,
            "stream_options": { "include_usage": true },
        });
        if !tools.is_empty() {
            body["tools"] = json!(tools);
        }
        let server = self.address.origin().ascii_serialization();
        let response = self.in_time(self.http.post(self.address.clone()).json(&body).send()).await?.map_err(|_| {
            anyhow!("No model server answers at {server}. Start one, such as with `ollama serve`, or name it with --url.")
        })?;
        let status = response.status();
        ensure!(
            !status.is_redirection(),
            "The server at {server} redirects, which is never followed. Give the final address with --url."
        );
        if status.is_success() {
            return Ok(Stream::new(self, response));
        }
        match self.in_time(response.json::<ErrorBody>()).await? {
            Ok(body) => Err(body.error.explain(&self.name)),
            Err(_) => bail!(
                "{} answered {status}. Check that --url names an OpenAI-style API; it usually ends in /v1.",
                self.address
            ),
        }
    }

    pub async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::time::timeout(self.patience, work).await.map_err(|_| {
            anyhow!(
                "The model was silent for {} s. Raise --model-seconds, or choose a smaller model.",
                self.patience.as_secs()
            )
        })
    }
}

fn chat_address(typed: &str) -> Result<Url> {
    let spelt_out = if typed.contains("://") { typed.to_owned() } else { format!("http://{typed}") };
    let is_loopback = |url: &Url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    let url = Url::parse(&spelt_out)
        .ok()
        .filter(|url| url.scheme() == "http" && is_loopback(url) && url.username().is_empty());
    let Some(mut url) = url else {
        bail!(
            "--url must be a plain http address on this machine (loopback), such as http://127.0.0.1:11434/v1. Your code never leaves it."
        );
    };
    let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
    url.set_path(&format!("{}/chat/completions", if base.is_empty() { "/v1" } else { &base }));
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_an_address() {
        let address = |typed| chat_address(typed).ok().map(String::from);
        assert_eq!(address("localhost:8080").unwrap(), "http://localhost:8080/v1/chat/completions");
        assert_eq!(address("http://[::1]:1/api/v1/").unwrap(), "http://[::1]:1/api/v1/chat/completions");
        for typed in [
            "http://example.invalid",
            "http://localhost.example.invalid",
            "http://127.0.0.1@example.invalid",
            "http://0.0.0.0",
            "https://localhost",
            "",
        ] {
            assert_eq!(address(typed), None, "{typed}");
        }
    }
}
