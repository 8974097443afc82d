//! `shadowlens call`.

use anyhow::{Error, Result, anyhow};
use serde_json::json;
use shadowlens_home::Home;
use shadowlens_sandbox::Caller;

use crate::cli::Serving;
use crate::output::{say, say_json};
use crate::tools::Tools;

pub async fn call(home: Home, serving: &Serving, tool: &str, arguments: &str, json: bool) -> Result<()> {
    let arguments = serde_json::from_str(arguments).map_err(|error| {
        anyhow!("The arguments are not a JSON object ({error}). Write them as '{{\"command\": \"log -3\"}}'.")
    })?;
    let caller = Caller { name: "Shadowlens CLI".to_owned(), size_capped: !json };
    let call =
        async { Tools::load(home, serving).await?.call(caller, tool, &arguments).await.map_err(Error::msg) };
    let answer = crate::progress::on_terminal("Working", call).await?;
    Ok(match answer.structured {
        Some(structured) if json => say_json(&structured),
        None if json => say_json(&json!({ "text": answer.text })),
        _ => say(answer.text),
    }?)
}
