//! `shadowlens comments`. It goes straight to the engine, since no component may write or resolve a comment.

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use shadowlens_api::comments::{
    Action, AddComment, ChangeComment, Comment, CommentChange, ListThreads, NewComment, SendDrafts, Sending,
    Side, Status, Thread, ThreadsQuery,
};
use shadowlens_api::lens::Lines;
use shadowlens_api::spelling;
use shadowlens_home::Home;

use super::project::{Chosen, Project};
use crate::output::{Colour, count, say, say_coloured, say_json};

#[derive(Args)]
pub struct Options {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    project: Chosen,
}

#[derive(Subcommand)]
enum Command {
    /// Send a comment on a file, a line or a range of lines
    Add {
        #[arg(value_name = "PATH[:LINE[-LINE]]")]
        place: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[arg(long, default_value = "change", value_parser = ["change", "question", "note"])]
        tag: String,
    },
    /// Show the comments that are not resolved, with their replies
    List {
        /// With resolved comments
        #[arg(long)]
        all: bool,
    },
    /// Send the drafts that were written on the page
    Send,
    /// Close a comment, so that the assistant no longer sees it
    Resolve { id: u32 },
    /// Open a resolved comment again
    Reopen { id: u32 },
    /// Erase a comment and its replies
    Delete { id: u32 },
}

pub async fn comments(home: Home, Options { command, json, project }: Options) -> Result<()> {
    let project = project.open(home)?;
    let (id, action, done) = match command {
        Command::Add { place, text, tag } => return add(&project, &place, text, tag, json).await,
        Command::List { all } => return list(&project, all, json).await,
        Command::Send => {
            let sent = project.ask::<SendDrafts>(Sending::default()).await?;
            let text = format!("Sent {}.", count(sent.ids.len() as u64, "draft"));
            return Ok(if json { say_json(&sent) } else { say(text) }?);
        }
        Command::Resolve { id } => (id, Action::Resolve, "Resolved"),
        Command::Reopen { id } => (id, Action::Reopen, "Reopened"),
        Command::Delete { id } => (id, Action::Delete, "Deleted"),
    };
    project.ask::<ChangeComment>(CommentChange { id, action }).await?;
    Ok(if json { say_json(&serde_json::json!({ "id": id })) } else { say(format!("{done} comment {id}.")) }?)
}

async fn add(project: &Project, place: &str, body: String, tag: String, json: bool) -> Result<()> {
    let typed = project.paths(&[place.to_owned()]).concat();
    // A file's own name may end in a colon and digits.
    let (path, lines) = if project.listing.root().join(&typed).is_file() {
        (typed.as_str(), None)
    } else {
        split_place(&typed)?
    };
    let asked = NewComment {
        range: None,
        path: path.to_owned(),
        lines,
        side: Side::Head,
        tag: tag.into(),
        body,
        send: true,
    };
    let thread = project.ask::<AddComment>(asked).await?;
    let text = format!("Sent comment {} on {}.", thread.comment.id, thread.comment.anchor.place());
    Ok(if json { say_json(&thread) } else { say(text) }?)
}

fn split_place(typed: &str) -> Result<(&str, Option<Lines>)> {
    let Some((path, lines)) = typed.rsplit_once(':').filter(|(_, lines)| !lines.contains(['/', '\\'])) else {
        return Ok((typed, None));
    };
    let (start, end) = lines.split_once('-').unwrap_or((lines, lines));
    let numbers = start.parse().ok().zip(end.parse().ok());
    let (start, end) = numbers.with_context(|| {
        format!("{lines:?} names no lines. Write {path}:12, or {path}:12-20 for a range.")
    })?;
    Ok((path, Some(Lines { start, end })))
}

async fn list(project: &Project, all: bool, json: bool) -> Result<()> {
    let mut threads = project.ask::<ListThreads>(ThreadsQuery::default()).await?;
    threads.comments.retain(|thread| all || thread.status != Status::Resolved);
    if json {
        say_json(&threads)?;
    } else if threads.comments.is_empty() {
        say("No comment is open. `shadowlens comments add PATH:LINE TEXT` writes one, as does the page.")?;
    } else {
        threads.comments.iter().try_for_each(say_thread)?;
    }
    Ok(())
}

fn say_thread(Thread { comment, status, .. }: &Thread) -> Result<()> {
    let Comment { id, tag, body, anchor, since, replies, now } = comment;
    let (place, fate) = match (now.as_ref().and_then(Option::as_ref), since) {
        (None, _) => (anchor.place(), ", gone since"),
        (Some(now), Some(_)) => (now.clone(), ", changed since"),
        (Some(now), None) => (now.clone(), ""),
    };
    let heading = format!("  {place}  ({tag}, {}{fate})", spelling(status));
    say_coloured(&[(Colour::Yellow, &id.to_string()), (Colour::Plain, &heading)])?;
    anchor.quote.iter().try_for_each(|line| say_coloured(&[(Colour::Dim, &format!("    > {line}"))]))?;
    body.lines().try_for_each(|line| say(format!("    {line}")))?;
    for reply in replies {
        say_coloured(&[(Colour::Cyan, &format!("    {} replied:", reply.by))])?;
        reply.text.lines().try_for_each(|line| say(format!("      {line}")))?;
    }
    Ok(())
}
