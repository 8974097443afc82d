//! `shadowlens hook CLIENT`: reports an assistant's event to the engine, passes on review comments with its
//! prompt, and speaks at its stop.
//!
//! Invariant: it exits with 0 within two seconds, or the time that it is given, and prints nothing but those two messages. Clients take
//! any other exit code or output as an order to the assistant. What goes wrong is in `engine.log`.

mod comments;
mod delivery;
mod folder;
mod payload;
mod speaking;

use std::io::Read;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::{Args, CommandFactory, Parser};
use shadowlens_api::text::{BOM, decode};
use shadowlens_api::turns::{Action, Event};
use shadowlens_home::{Home, files};

use crate::cli::Serving;
use crate::judge::Judge;
use payload::{Client, Payload};

/// Of a hook's time, for starting, and then for keeping an event that the engine did not take.
const TO_START: Duration = Duration::from_millis(50);
const TO_KEEP: Duration = Duration::from_millis(200);
/// An edit tool's payload holds the file, and may hold it twice.
const MAX_PAYLOAD_MIB: u64 = 128;
/// The engine keeps far less of a prompt or command.
const MAX_TEXT_BYTES: usize = 64 << 10;

#[derive(Args)]
pub struct Options {
    /// The assistant that sends its JSON on stdin
    #[arg(value_enum)]
    client: Client,
    /// Return within this time
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = clap::value_parser!(u64).range(0..=600))]
    within: u64,
}

/// Parsed apart from the other commands, whose usage errors exit with 2.
#[derive(Parser)]
#[command(name = "shadowlens hook", disable_help_flag = true)]
struct Arguments {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    serving: Serving,
}

/// Whether the command line is a hook's. Only a request for help is left to the usual parser.
pub fn is_asked() -> bool {
    let arguments = || std::env::args_os().skip(1);
    arguments().next().is_some_and(|first| first == "hook")
        && !arguments().any(|flag| flag == "--help" || flag == "-h")
}

/// Whether a command line that cannot be parsed was meant as a hook's.
pub fn follows_flags() -> bool {
    let grammar = crate::cli::Cli::command();
    let mut arguments = std::env::args_os().skip(1);
    arguments.find(|word| grammar.find_subcommand(word).is_some()).is_some_and(|command| command == "hook")
}

pub fn run() {
    match Arguments::try_parse_from(std::env::args_os().skip(1)) {
        Ok(Arguments { options, serving }) => run_parsed(options, serving),
        Err(usage) => log(&usage),
    }
}

/// Also for `shadowlens --FLAG hook CLIENT`, which the usual parser has read.
pub fn run_parsed(options: Options, serving: Serving) {
    let limit = Duration::from_secs(options.within).saturating_sub(TO_START);
    let deadline = Instant::now() + limit.saturating_sub(TO_KEEP);
    std::panic::set_hook(Box::new(|panic| log(panic)));
    let (done, finished) = std::sync::mpsc::channel::<()>();
    std::thread::spawn(move || {
        let _done = done;
        report(&options, &serving, deadline).unwrap_or_else(|error| log(&format!("{error:#}")));
    });
    if finished.recv_timeout(limit.max(Duration::from_millis(950)))
        == Err(std::sync::mpsc::RecvTimeoutError::Timeout)
    {
        log(&"it ran out of time, perhaps waiting for its input to end");
    }
}

/// Clients show stderr to the user or ignore it, so it serves only where the state folder does not.
pub fn log(cause: &dyn std::fmt::Display) {
    let line = format!("{} ERROR a hook failed: {:?}\n", jiff::Timestamp::now(), cause.to_string());
    if Home::locate()
        .and_then(|home| shadowlens_home::RotatedLog::engine(&home).append(line.as_bytes()))
        .is_err()
    {
        crate::output::complain(format!("Shadowlens did not record this: {cause}"));
    }
}

fn report(options: &Options, serving: &Serving, deadline: Instant) -> Result<()> {
    let (payload, home) = (read_payload()?, Home::locate()?);
    let client = payload.client(options.client);
    note_firing(&home, client)?;
    let (cwd, opened) = payload.folders();
    let cwd = shadowlens_home::paths::real(&cwd.unwrap_or(".".into()));
    let Some(mut action) = payload.action(&cwd) else { return Ok(()) };
    let Some(root) = folder::project_root(&home, serving, &cwd, opened)? else { return Ok(()) };
    if let Action::Prompt { text, .. }
    | Action::BeforeCommand { command: text }
    | Action::AfterCommand { command: text } = &mut action
    {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
    }
    let (now, left) =
        (jiff::Timestamp::now().as_millisecond(), deadline.saturating_duration_since(Instant::now()));
    let event = Event {
        id: shadowlens_home::random_hex()?,
        folder: root.to_str().context("the project's path is not UTF-8")?.to_owned(),
        client: client.name(),
        conversation: payload.conversation(),
        time: now,
        deadline: now + left.as_millis() as i64,
        action,
    };
    match event.action {
        Action::Stop { .. } => speaking::stop(home, serving, client, event, deadline),
        Action::Prompt { .. } => {
            Judge::prepare(&home, serving).unwrap_or_else(|cause| log(&cause));
            let folder = event.folder.clone();
            delivery::deliver(&home, event, deadline)?;
            comments::tell(home, serving, client, &folder, deadline)
        }
        _ => delivery::deliver(&home, event, deadline).map(drop),
    }
}

fn read_payload() -> Result<Payload> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_PAYLOAD_MIB << 20).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == MAX_PAYLOAD_MIB << 20 {
        bail!("its input is larger than {MAX_PAYLOAD_MIB} MiB");
    }
    // Through PowerShell it can have two byte-order marks.
    // The error would quote the input, which may hold a secret.
    serde_json::from_str(decode(&bytes).trim_start_matches(BOM))
        .map_err(|error| anyhow::anyhow!("its input is not the JSON of a hook, at column {}", error.column()))
}

/// `doctor` tells from this file's time when the hook last fired.
fn note_firing(home: &Home, client: Client) -> Result<()> {
    Ok(files::open_private(&home.folder("hooks")?.join(client.name()))?
        .set_modified(std::time::SystemTime::now())?)
}
