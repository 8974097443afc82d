//! `shadowlens log` and `diff`.

use anyhow::Result;
use clap::Args;
use shadowlens_api::timeline::GetDiff;
use shadowlens_api::timeline::GetLog;
use shadowlens_api::timeline::SnapshotKind;
use shadowlens_api::timeline::{Browse, Diff, FileChange, FileChangeKind, Log};
use shadowlens_home::Home;

use super::project::{Chosen, utc_offset};
use crate::output::{Colour, ago, count, say, say_coloured, say_json};

#[derive(Args)]
pub struct LogOptions {
    /// Only snapshots that changed these files or folders
    paths: Vec<String>,
    /// How many to show
    #[arg(short = 'n', value_name = "N", default_value = "30")]
    limit: usize,
    /// A time, a snapshot or a checkpoint's title
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Chosen,
}

#[derive(Args)]
pub struct DiffOptions {
    /// A snapshot, a checkpoint's title, a time or "session start" [default: the last snapshot in HEAD]
    from: Option<String>,
    /// The same [default: the files as they are]
    to: Option<String>,
    #[arg(last = true)]
    paths: Vec<String>,
    /// Only list the files
    #[arg(long, visible_alias = "stat")]
    names: bool,
    #[command(flatten)]
    project: Chosen,
}

pub async fn log(home: Home, options: LogOptions) -> Result<()> {
    let project = options.project.open(home)?;
    let asked = Browse {
        from: options.since,
        paths: project.paths(&options.paths),
        limit: Some(options.limit),
        utc_offset: utc_offset(),
        ..Browse::default()
    };
    let log: Log = project.ask::<GetLog>(asked).await?;
    if options.json {
        return Ok(say_json(&log)?);
    }
    for group in log.snapshots.chunk_by(|a, b| a.session == b.session) {
        if let Some(session) = &group[0].session {
            let state = if session.head.is_none() { ", open" } else { "" };
            say_coloured(&[(
                Colour::Cyan,
                &format!("Session {:?} by {}{state}", session.description, session.author),
            )])?;
        }
        for it in group {
            let (indent, colour) = (
                if it.session.is_some() { "  " } else { "" },
                if it.kind == SnapshotKind::Checkpoint {
                    Colour::Bold
                } else if it.in_head {
                    Colour::Plain
                } else {
                    Colour::Dim
                },
            );
            let facts =
                format!("  {:<15} {:<13} {:>9}  ", ago(it.stamp.time), it.kind, count(it.files, "file"));
            say_coloured(&[
                (Colour::Yellow, &format!("{indent}{:.8}", it.stamp.snapshot)),
                (Colour::Dim, &facts),
                (colour, &it.stamp.title),
            ])?;
        }
    }
    match (log.more, log.snapshots.is_empty()) {
        (true, _) => say("There are older ones. -n shows more.")?,
        (_, true) => say("No snapshot matches.")?,
        _ => {}
    }
    Ok(())
}

pub fn say_change(FileChange { path, change }: &FileChange) -> std::io::Result<()> {
    let (colour, word) = match change {
        FileChangeKind::Added => (Colour::Green, "  added    "),
        FileChangeKind::Modified => (Colour::Yellow, "  modified "),
        FileChangeKind::Removed => (Colour::Red, "  removed  "),
    };
    say_coloured(&[(colour, word), (Colour::Plain, &path.replace('\n', "\\n"))])
}

pub async fn diff(home: Home, options: DiffOptions) -> Result<()> {
    let project = options.project.open(home)?;
    let (paths, names_only) = (project.paths(&options.paths), options.names);
    let diff: Diff = project
        .ask::<GetDiff>(Browse {
            from: options.from,
            to: options.to,
            paths,
            names_only,
            utc_offset: utc_offset(),
            ..Browse::default()
        })
        .await?;
    if diff.files.total == 0 {
        crate::output::complain(format!(
            "No file differs from {:.8}.",
            diff.from.map(|it| it.snapshot).unwrap_or_default()
        ));
    }
    for file in &diff.files.items {
        if names_only {
            say_change(&file.file)?;
        }
        let mut in_header = true;
        for line in file.diff.split_terminator('\n') {
            in_header &= !line.starts_with("@@");
            let colour = match line.as_bytes().first() {
                _ if in_header => Colour::Bold,
                Some(b'@') => Colour::Cyan,
                Some(b'+') => Colour::Green,
                Some(b'-') => Colour::Red,
                _ => Colour::Plain,
            };
            say_coloured(&[(colour, line)])?;
        }
    }
    Ok(())
}
