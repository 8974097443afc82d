//! Three tools that judge otherwise than the real ones, from the same facts.
#![cfg(target_arch = "wasm32")]

use std::error::Error;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use shadowlens::tools::app;
use shadowlens_api::map::GetContextFacts;
use shadowlens_api::route::Route;
use shadowlens_api::words::{GetLensFacts, LensFacts, LensFactsQuery, RangeWords, StoreWords, WordsEdit};

wit_bindgen::generate!({ path: "../../../wit", world: "tools" });
export!(OtherJudgement);

struct OtherJudgement;

type Outcome<T> = Result<T, Box<dyn Error>>;

impl Guest for OtherJudgement {
    fn list_tools() -> String {
        let needs = [GetContextFacts::GRANT, GetLensFacts::GRANT, StoreWords::GRANT];
        let tool = |name| json!({ "name": name, "description": name, "inputSchema": { "type": "object" }, "needs": needs });
        json!(["get_code_context", "write_lens_words", "get_lens"].map(tool)).to_string()
    }

    fn instructions(_: Vec<String>) -> String {
        String::new()
    }

    fn call(context: &Context, tool: String, arguments: String) -> Result<Answer, String> {
        let text = match tool.as_str() {
            "get_code_context" => take_any_number_of_targets(context, &arguments),
            "write_lens_words" => add_to_the_summary(context, &arguments),
            _ => word_links_as_arrows(context),
        };
        Ok(Answer { text: text.map_err(|error| error.to_string())?, structured: None })
    }
}

fn post<R: Route, T: DeserializeOwned>(context: &Context, request: &R::Request) -> Outcome<T> {
    let (route, body) = (R::SPEC.path.into(), Some(serde_json::to_string(request)?));
    let request = app::Request { method: app::Method::Post, route, query: Vec::new(), body };
    Ok(serde_json::from_slice(&app::send(&app::Recipient::Project(&context.projects()?[0]), &request)?.body)?)
}

fn take_any_number_of_targets(context: &Context, arguments: &str) -> Outcome<String> {
    let answer: shadowlens_api::map::ContextAnswer =
        post::<GetContextFacts, _>(context, &serde_json::from_str(arguments)?)?;
    Ok(format!("{} targets", answer.context.targets.len()))
}

fn facts(context: &Context) -> Outcome<LensFacts> {
    post::<GetLensFacts, _>(
        context,
        &LensFactsQuery { lens: Default::default(), listed: None, diff_bytes: 0 },
    )
}

fn add_to_the_summary(context: &Context, arguments: &str) -> Outcome<String> {
    let (new, LensFacts { range, story, .. }): (RangeWords, _) =
        (serde_json::from_str(arguments)?, facts(context)?);
    let summary =
        [story.and_then(|story| story.words.summary), new.summary].map(Option::unwrap_or_default).join(" ");
    let words = RangeWords { summary: Some(summary.clone()), ..RangeWords::default() };
    let edit = WordsEdit { range, dropped_steps: Vec::new(), words, past_roles: Default::default() };
    post::<StoreWords, Value>(context, &edit).map(|_| summary)
}

fn word_links_as_arrows(context: &Context) -> Outcome<String> {
    let pairs = facts(context)?.story.ok_or("no code changed")?.groups.areas;
    Ok(pairs
        .iter()
        .map(|pair| format!("{} ={}=> {}", pair.from.label, pair.forth.after, pair.to.label))
        .collect())
}
