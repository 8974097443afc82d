//! `shadowlens blame`, as text, as JSON or as an Agent Trace record.

use std::collections::BTreeMap;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use shadowlens_api::turns::{Blame, BlameQuery, BlamedLine, GetBlame};
use shadowlens_home::Home;

use super::project::Chosen;
use super::turns::prompt;
use crate::output::{Colour, ago, say, say_coloured, say_json};

#[derive(Args)]
pub struct Options {
    file: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print one record of Agent Trace 0.1.0, on one line
    #[arg(long, conflicts_with = "json")]
    agent_trace: bool,
    #[command(flatten)]
    project: Chosen,
}

pub async fn blame(home: Home, options: Options) -> Result<()> {
    let project = options.project.open(home)?;
    let blame = project
        .ask::<GetBlame>(BlameQuery { path: project.paths(&[options.file]).concat(), at: None })
        .await?;
    if options.json {
        return Ok(say_json(&blame)?);
    } else if options.agent_trace {
        return Ok(say(serde_json::to_string(&Trace::of(&blame)?)?)?);
    }
    let author = |line: &BlamedLine| {
        line.turn.map(|turn| format!("turn {turn}{}", if line.shared { "?" } else { "" })).unwrap_or_default()
    };
    let author_width = blame.lines.iter().map(|line| author(line).len()).max().unwrap_or(0);
    let number_width = blame.lines.len().to_string().len();
    for line in &blame.lines {
        say_coloured(&[
            (Colour::Yellow, &format!("{:.8} ", line.commit)),
            (Colour::Cyan, &format!("{:author_width$} ", author(line))),
            (Colour::Dim, &format!("{:>number_width$} ", line.line)),
            (Colour::Plain, &line.text),
        ])?;
    }
    for turn in &blame.turns {
        let doubt = turn.uncertain.map(|doubt| format!(" (uncertain: {doubt})")).unwrap_or_default();
        say(format!("Turn {}, {}, {}: {}{doubt}", turn.id, turn.client, ago(turn.time), prompt(turn)))?;
    }
    for commit in &blame.commits {
        say(format!("Commit {:.8}, {}, {}: {}", commit.hash, commit.author, ago(commit.time), commit.title))?;
    }
    blame.git_unread.iter().try_for_each(say)?;
    if blame.lines.iter().any(|line| line.shared) {
        say("A ? marks lines that another assistant may have written instead.")?;
    }
    Ok(())
}

/// It has no `vcs`, since the lines are those on disk and of no commit of the project's own git.
#[derive(Serialize)]
struct Trace<'a> {
    version: &'static str,
    id: String,
    timestamp: jiff::Timestamp,
    tool: Recorder,
    files: [TracedFile<'a>; 1],
}

#[derive(Serialize)]
struct Recorder {
    name: &'static str,
    version: &'static str,
}

#[derive(Serialize)]
struct TracedFile<'a> {
    path: &'a str,
    conversations: Vec<Conversation>,
}

#[derive(Serialize)]
struct Conversation {
    contributor: Contributor,
    ranges: Vec<Lines>,
}

/// Lines outside any turn are `unknown`: an assistant without hooks may have written them.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Contributor {
    Ai,
    Unknown,
}

#[derive(Serialize)]
struct Lines {
    start_line: u32,
    end_line: u32,
}

impl<'a> Trace<'a> {
    fn of(blame: &'a Blame) -> Result<Self> {
        let mut by_turn = BTreeMap::<_, Vec<_>>::new();
        for run in blame.lines.chunk_by(|above, below| above.turn == below.turn) {
            by_turn
                .entry(run[0].turn)
                .or_default()
                .push(Lines { start_line: run[0].line, end_line: run[run.len() - 1].line });
        }
        let conversations = by_turn.into_iter().map(|(turn, ranges)| Conversation {
            contributor: if turn.is_some() { Contributor::Ai } else { Contributor::Unknown },
            ranges,
        });
        let hex = shadowlens_home::random_hex()?;
        Ok(Self {
            version: "0.1.0",
            id: format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30]),
            timestamp: jiff::Timestamp::now(),
            tool: Recorder { name: "shadowlens", version: env!("CARGO_PKG_VERSION") },
            files: [TracedFile { path: &blame.path, conversations: conversations.collect() }],
        })
    }
}
