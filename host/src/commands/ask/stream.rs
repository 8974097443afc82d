//! Reads one reply of the model as it arrives.

use std::io;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use shadowlens_api::text::decode;

use super::chat::{Call, Called, Message, Model, Offer, ServerError};

const MAX_REPLY_MIB: usize = 16;
/// No tokenizer packs more into a token, over a whole conversation.
const MAX_CHARS_PER_TOKEN: usize = 8;

#[derive(Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<Call>,
    /// The server's position for each call.
    indexes: Vec<Option<u32>>,
    finish_reason: Option<String>,
    prompt_tokens: Option<usize>,
    is_done: bool,
}

/// One event of a stream, or the whole answer of a server that does not stream.
#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Usage>,
    error: Option<ServerError>,
}

#[derive(Deserialize)]
struct Usage {
    prompt_tokens: Option<usize>,
}

#[derive(Deserialize)]
struct Choice {
    #[serde(default, alias = "message")]
    delta: Delta,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<String>,
    tool_calls: Option<Vec<CallDelta>>,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<u32>,
    id: Option<String>,
    #[serde(default)]
    function: CalledDelta,
}

#[derive(Default, Deserialize)]
struct CalledDelta {
    name: Option<String>,
    /// Part of a JSON text. Some servers give the object itself.
    arguments: Option<Value>,
}

pub struct Stream<'a> {
    model: &'a Model,
    response: reqwest::Response,
}

impl<'a> Stream<'a> {
    pub fn new(model: &'a Model, response: reqwest::Response) -> Self {
        Self { model, response }
    }

    pub async fn read(mut self, mut on_text: impl FnMut(&str) -> io::Result<()>) -> Result<Reply> {
        const BROKE_OFF: &str = "The model's server broke off, so the answer is incomplete. Look at its log.";
        let (mut reply, mut bytes, mut read) = (Reply::default(), Vec::new(), 0);
        let mut take = |reply: &mut Reply, json: &[u8]| -> Result<()> {
            let chunk: Chunk = serde_json::from_str(&decode(json))
                .context("The server's answer is not that of an OpenAI-style chat API. Check --url.")?;
            chunk.error.map_or(Ok(()), |error| Err(error.explain(&self.model.name)))?;
            reply.prompt_tokens = chunk.usage.and_then(|usage| usage.prompt_tokens).or(reply.prompt_tokens);
            for Choice { delta, finish_reason } in chunk.choices.into_iter().flatten().take(1) {
                let text = delta.content.unwrap_or_default();
                on_text(&text)?;
                reply.text += &text;
                delta.tool_calls.into_iter().flatten().for_each(|part| reply.add_to_call(part));
                reply.finish_reason = finish_reason.or(reply.finish_reason.take());
            }
            Ok(())
        };
        let mut has_events = false;
        while let Some(more) = self.model.in_time(self.response.chunk()).await?.context(BROKE_OFF)? {
            ensure!(
                bytes.len() < MAX_REPLY_MIB << 20,
                "The model's reply is larger than {MAX_REPLY_MIB} MiB. Lower --answer-tokens."
            );
            bytes.extend_from_slice(&more);
            let Some(end) =
                more.iter().rposition(|byte| *byte == b'\n').map(|at| bytes.len() - more.len() + at)
            else {
                continue;
            };
            for event in
                bytes[read..end].split(|byte| *byte == b'\n').filter_map(|line| line.strip_prefix(b"data:"))
            {
                has_events = true;
                match event.trim_ascii() {
                    b"" => {}
                    b"[DONE]" => reply.is_done = true,
                    json => take(&mut reply, json)?,
                }
            }
            read = end;
        }
        if !has_events {
            take(&mut reply, &bytes)?;
        }
        ensure!(reply.is_done || reply.finish_reason.is_some() || !has_events, BROKE_OFF);
        Ok(reply)
    }
}

impl Reply {
    /// Ollama sends each call whole, and has given all the index 0. Others send parts, with the id only in the first.
    fn add_to_call(&mut self, CallDelta { index, id, function }: CallDelta) {
        let id = id.filter(|id| !id.is_empty());
        let is_same =
            |(call, known): (&Call, &Option<u32>)| id.as_ref().map_or(*known == index, |id| *id == call.id);
        let at = self.calls.iter().zip(&self.indexes).rposition(is_same).unwrap_or_else(|| {
            self.calls.push(Call { id: id.clone().unwrap_or_default(), function: Called::default() });
            self.indexes.push(index);
            self.calls.len() - 1
        });
        let called = &mut self.calls[at].function;
        called.name += &function.name.filter(|name| *name != called.name).unwrap_or_default();
        match function.arguments {
            Some(Value::String(part)) => called.arguments += &part,
            Some(whole) => called.arguments = whole.to_string(),
            None => {}
        }
    }

    /// A result is tied to its call by an id, which some servers leave out.
    pub fn name_calls(&mut self, round: u32) {
        for (at, call) in self.calls.iter_mut().enumerate().filter(|(_, call)| call.id.is_empty()) {
            call.id = format!("call_{round}_{at}");
        }
    }

    /// Ollama drops what does not fit its context, and a chat template may drop the tools. Only the count of tokens tells.
    pub fn warnings(&self, sent: &[Message], tools: &[Offer]) -> Vec<String> {
        let chars: usize =
            sent.iter().map(|message| message.content.split_whitespace().map(str::len).sum::<usize>()).sum();
        let lacks = |chars| {
            self.prompt_tokens.is_some_and(|tokens| tokens > 0 && tokens * MAX_CHARS_PER_TOKEN < chars)
        };
        let was_dropped = lacks(chars);
        let offered: usize = tools.iter().map(|offer| offer.function.description.len()).sum();
        let warnings = [
            (
                self.finish_reason.as_deref() == Some("length"),
                "The model was cut off: its context is full, or it reached --answer-tokens.",
            ),
            (
                was_dropped,
                "The model's context is full, and the server dropped part of the conversation. Start it with a larger one.",
            ),
            (
                !was_dropped && self.calls.is_empty() && lacks(chars + offered),
                "The server did not show the model its tools. Choose a model whose chat template has them.",
            ),
        ];
        warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()).collect()
    }
}
