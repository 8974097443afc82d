//! `shadowlens call`.

use std::fmt::Write;

use anyhow::{Context, Error, Result, anyhow};
use clap::Args;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use shadowlens_home::Home;
use shadowlens_sandbox::{Answer, Caller, Tool};

use crate::cli::{Serving, help};
use crate::output::{say, say_json};
use crate::tools::Tools;

#[derive(Args)]
pub struct Options {
    /// Such as get_map. An unknown name lists them all
    #[arg(required_unless_present = "help")]
    tool: Option<String>,
    /// A JSON object
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    /// Print the structured answer, with no size cap
    #[arg(long)]
    json: bool,
    /// Print help. After a tool's name, that tool's arguments
    #[arg(long, short)]
    help: bool,
}

pub async fn call(home: Home, serving: &Serving, options: Options) -> Result<()> {
    let Some(name) = &options.tool else {
        let mut grammar = help::grammar();
        grammar.build();
        return Ok(grammar.find_subcommand_mut("call").context("`call` has no help.")?.print_help()?);
    };
    if options.help {
        let toolbox = Tools::load(home, serving).await?.current();
        return Ok(say(described(toolbox.find(name).map_err(Error::msg)?)?)?);
    }
    let arguments = serde_json::from_str(&options.arguments).map_err(|error| {
        anyhow!("The arguments are not a JSON object ({error}). Write them as '{{\"command\": \"log -3\"}}'.")
    })?;
    say_answer(answer(home, serving, name, &arguments, options.json).await?, options.json)
}

pub async fn answer(
    home: Home,
    serving: &Serving,
    tool: &str,
    arguments: &Map<String, Value>,
    json: bool,
) -> Result<Answer> {
    let caller = Caller { name: "Shadowlens CLI".to_owned(), size_capped: !json };
    let call =
        async { Tools::load(home, serving).await?.call(caller, tool, arguments).await.map_err(Error::msg) };
    crate::progress::on_terminal("Working", call).await
}

pub fn say_answer(answer: Answer, json: bool) -> Result<()> {
    Ok(match answer.structured {
        Some(structured) if json => say_json(&structured),
        None if json => say_json(&json!({ "text": answer.text })),
        _ => say(answer.text),
    }?)
}

/// The parts of a JSON schema that help shows.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Schema {
    r#type: Value,
    description: String,
    r#enum: Vec<Value>,
    items: Option<Box<Schema>>,
    properties: Map<String, Value>,
    required: Vec<String>,
}

impl Schema {
    fn shape(&self) -> String {
        let quoted_keys = self.properties.keys().map(|key| format!("{key:?}"));
        match &self.items {
            Some(item) => format!("[{}, …]", item.shape()),
            None if !self.r#enum.is_empty() => {
                Vec::from_iter(self.r#enum.iter().map(Value::to_string)).join(" | ")
            }
            None if !self.properties.is_empty() => format!("{{{}}}", Vec::from_iter(quoted_keys).join(", ")),
            None => self.r#type.as_str().unwrap_or("any").to_owned(),
        }
    }
}

fn described(tool: &Tool) -> Result<String> {
    let schema = Schema::deserialize(&tool.input_schema)?;
    let mut text = format!("{}\n\nUsage: shadowlens call {} [JSON] [--json]\n", tool.description, tool.name);
    if !schema.properties.is_empty() {
        text += "\nKeys of the JSON object:\n";
    }
    for (name, property) in &schema.properties {
        let property = Schema::deserialize(property).unwrap_or_default();
        let need = if schema.required.contains(name) { ", required" } else { "" };
        let line = format!("  {name} ({}{need})  {}", property.shape(), property.description);
        writeln!(text, "{}", line.trim_end())?;
    }
    Ok(text)
}
