//! `ask`, against a scripted model.

use std::process::Stdio;
use std::sync::Arc;
use std::thread::JoinHandle;

use serde_json::{Value, json};
use tiny_http::{Response, Server};

use crate::support::{MockAnswer, MockApp, World, assert_contains, eventually, pluck};

/// Gives its replies in turn, and the last one from then on.
struct Model {
    server: Arc<Server>,
    requests: JoinHandle<Vec<Value>>,
}

impl Model {
    fn start(replies: Vec<String>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let serving = server.clone();
        let requests = std::thread::spawn(move || {
            let answered = serving.incoming_requests().enumerate().map(|(at, mut request)| {
                let body = serde_json::from_reader(request.as_reader()).unwrap();
                request.respond(Response::from_string(&replies[at.min(replies.len() - 1)])).unwrap();
                body
            });
            answered.collect()
        });
        Self { server, requests }
    }

    /// Gives the exit code, stdout, stderr and the requests.
    fn ask(self, world: &World, flags: &[&str]) -> (i32, String, String, Vec<Value>) {
        let url = format!("http://{}", self.server.server_addr());
        let ran = world.run(
            &[&["ask", "Who calls save?", "--model", "small", "--tool-seconds", "120", "--url", &url], flags]
                .concat(),
        );
        self.server.unblock();
        (ran.code, ran.stdout, ran.stderr, self.requests.join().unwrap())
    }
}

fn stream(deltas: impl IntoIterator<Item = Value>, reason: &str) -> String {
    let events = deltas.into_iter().map(|delta| json!({ "choices": [{ "delta": delta }] }));
    let events = events.chain([json!({ "choices": [{ "delta": {}, "finish_reason": reason }] })]);
    String::from_iter(events.map(|event| format!("data: {event}\r\n\r\n"))) + "data: [DONE]\n\n"
}

/// A letter at a time.
fn says(text: &str) -> String {
    stream(text.chars().map(|letter| json!({ "content": letter })), "stop")
}

/// Each in two parts.
fn calls(all: &[(&str, &str)]) -> String {
    let parts = all.iter().enumerate().flat_map(|(index, (name, arguments))| {
        let (first, rest) = arguments.split_at(1);
        [
            json!({ "index": index, "id": format!("id{index}"), "function": { "name": name, "arguments": first } }),
            json!({ "index": index, "function": { "arguments": rest } }),
        ]
    });
    stream(parts.map(|part| json!({ "tool_calls": [part] })), "tool_calls")
}

const CONTEXT: (&str, &str) = ("get_code_context", r#"{"symbols": [{"name": "save"}]}"#);

fn shop() -> World {
    let mut world = World::new();
    let files = [
        ("store.py", "def save():\n    pass\n"),
        ("cart.py", "from store import save\n\ndef add():\n    save()\n"),
    ];
    world.cwd = world.tracked("shop", &files).root;
    world
}

fn results(request: &Value) -> Vec<&str> {
    let messages = request["messages"].as_array().unwrap().iter();
    messages
        .filter(|message| message["role"] == "tool")
        .map(|message| message["content"].as_str().unwrap())
        .collect()
}

#[test]
fn an_answer_streams_with_its_citations_checked() {
    let world = shop();
    let script =
        || Model::start(vec![calls(&[CONTEXT]), says("add does (cart.py:4), as does ghost.py:9.\u{1b}")]);
    let (code, answer, _, requests) = script().ask(&world, &[]);
    assert_eq!(code, 0);
    insta::assert_snapshot!(answer, @r#"
    add does (cart.py:4), as does ghost.py:9.\u001b [unsupported]

    No tool showed the model these places: ghost.py:9.
    "#);
    assert_eq!(
        pluck(&requests[0]["tools"], "/function/name"),
        json!(["get_map", "get_code_context", "search", "files", "get_history", "get_lens"])
    );

    let (_, answer, trace, _) = script().ask(&world, &["--json", "--trace"]);
    assert_eq!(
        serde_json::from_str::<Value>(&answer).unwrap()["citations"],
        json!([{ "path": "cart.py", "line": 4, "supported": true }, { "path": "ghost.py", "line": 9, "supported": false }])
    );
    insta::assert_snapshot!(regex::Regex::new(r#""(ms|chars)":\d+"#).unwrap().replace_all(&trace, "$1"), @r#"
    {"round":1,"tool":null,"status":"ok",ms,chars}
    {"round":1,"tool":"get_code_context","status":"ok",ms,chars}
    {"round":2,"tool":null,"status":"ok",ms,chars}
    "#);
}

#[test]
fn bad_calls_go_back_to_the_model_and_nothing_is_written() {
    let world = shop();
    let bad = [
        ("restore", r#"{"to": "HEAD"}"#),
        ("search", "{broken"),
        ("get_map", r#"{"repo": "other"}"#),
        ("get_map", r#"{"limit": 0}"#),
        ("get_map", "{}"),
    ];
    let (code, _, warnings, requests) =
        Model::start(vec![calls(&bad), says("I cannot tell.")]).ask(&world, &[]);
    assert_eq!((code, &*warnings), (0, "The model read nothing of the project, so its answer is a guess.\n"));
    insta::assert_snapshot!(results(&requests[1]).join("\n"), @r"
    Error: There is no such tool. Use one of: get_map, get_code_context, search, files, get_history, get_lens.
    Error: The arguments are no JSON object (key must be a string at line 1 column 2).
    Error: The project is fixed. Leave out `repo`.
    Error: Cannot call get_map: `limit` must be at least 1, not 0. Nothing was done; correct the arguments.
    Error: It was not run, since it is past the limit of 4 calls at once.
    ");
    assert_eq!(pluck(&json!(world.audit_log(&[])), "/tool"), json!(["get_map"]));
}

#[test]
fn each_limit_ends_the_calls_and_is_named() {
    let world = shop();
    for (flags, limit, rounds) in [
        (&[][..], "--max-duplicates 2", 5),
        (&["--max-rounds", "1"], "--max-rounds 1", 2),
        (&["--max-calls", "2"], "--max-calls 2", 3),
        (&["--max-total-chars", "90"], "--max-total-chars 90", 2),
    ] {
        let (code, _, error, requests) = Model::start(vec![calls(&[CONTEXT])]).ask(&world, flags);
        assert_contains(&error, &format!("it reached the limit {limit}."));
        assert_eq!((code, requests.len(), &requests[rounds - 1]["tools"]), (1, rounds, &Value::Null));
    }
    let script = Model::start(vec![calls(&[CONTEXT]), stream([json!({ "content": "It is" })], "length")]);
    let (_, _, warnings, requests) = script.ask(&world, &["--max-result-chars", "90"]);
    assert!(results(&requests[1])[0].ends_with("\n[Cut. Ask for less to see the rest.]"));
    assert_eq!(warnings, "The model was cut off: its context is full, or it reached --answer-tokens.\n");
}

#[test]
fn each_failure_of_the_server_names_its_cause() {
    let (world, mut server) = (shop(), MockApp::start());
    let url = server.url();
    let ask = || {
        world
            .run(&["ask", "Why?", "--model", "small", "--url", &url])
            .error()
            .replace(url.trim_end_matches("/api"), "SERVER")
    };
    let refusal =
        |status, message: &str| MockAnswer::Json(status, json!({ "error": { "message": message } }));
    let answers = [
        refusal(404, "model 'small' not found"),
        refusal(400, "small does not support tools"),
        refusal(400, "the request exceeds the available context size"),
        MockAnswer::Redirect(format!("{url}/elsewhere")),
        MockAnswer::Text(404, "404 page not found".to_owned()),
        MockAnswer::Text(200, "<html>".to_owned()),
        MockAnswer::Text(200, "data: {\"choices\": []}\n\n".to_owned()),
    ];
    let mut told = String::from_iter(answers.map(|answer| {
        server.answer("POST /chat/completions", answer);
        ask()
    }));
    assert_eq!(server.asked().len(), 7);
    server.close();
    told += &ask();
    insta::assert_snapshot!(told, @r#"
    The server has no model "small". Check the name; with Ollama, `ollama list` shows them. It said: "model 'small' not found"
    The model "small" cannot call tools. Choose one that can; llama-server also needs --jinja. It said: "small does not support tools"
    The model's context is full. It needs 4,096 tokens or more. Start the server with a larger one, or lower --max-result-chars. It said: "the request exceeds the available context size"
    The server at SERVER redirects, which is never followed. Give the final address with --url.
    SERVER/api/chat/completions answered 404 Not Found. Check that --url names an OpenAI-style API; it usually ends in /v1.
    The server's answer is not that of an OpenAI-style chat API. Check --url.
    The model's server broke off, so the answer is incomplete. Look at its log.
    No model server answers at SERVER. Start one, such as with `ollama serve`, or name it with --url.
    "#);
}

#[test]
fn a_template_that_drops_the_tools_is_named() {
    let usage = "data:\n\ndata: {\"usage\": {\"prompt_tokens\": 110}}\n\n";
    let (_, _, warnings, _) =
        Model::start(vec![usage.to_owned() + &says("In src/ghost.py.")]).ask(&shop(), &[]);
    insta::assert_snapshot!(warnings, @r"
    The server did not show the model its tools. Choose a model whose chat template has them.
    The model read nothing of the project, so its answer is a guess.
    No tool named these files: src/ghost.py.
    ");
}

#[test]
fn a_cloud_model_is_sent_nothing() {
    let (world, server) = (shop(), MockApp::start());
    for model in ["big:120b-cloud", "big:Cloud"] {
        let told = world.run(&["ask", "Why?", "--model", model, "--url", &server.url()]).error();
        assert_eq!(
            told.trim_end(),
            format!(
                "{model:?} is one of Ollama's cloud models, so your code would leave this machine. Choose a local one."
            )
        );
    }
    assert_eq!(server.asked().len(), 0);
}

#[test]
fn a_signal_ends_it_with_a_message() {
    let (world, server) = (shop(), MockApp::start());
    server.answer("POST /chat/completions", MockAnswer::Silence);
    let asking = world
        .command(&["ask", "Why?", "--model", "small", "--url", &server.url()])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the model is asked", || !server.asked().is_empty());
    assert!(
        std::process::Command::new("kill")
            .args(["-TERM", &asking.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    let ended = asking.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(143));
    assert_eq!(ended.stderr, b"\nInterrupted. The answer is incomplete, and nothing was changed.\n");
}
