//! `shadowlens log`, `show` and `diff`.

use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;
use shadowlens_api::timeline::{
    Browse, Diff, FileChange, FileChangeKind, FileDiff, GetDiff, GetLog, LineCounts, Logged, SnapshotKind,
    Summary,
};
use shadowlens_home::Home;

use super::project::{Chosen, moment, utc_offset};
use super::turns::say_heading;
use crate::output::{Colour, ago, complain, count, local_time, say, say_coloured, say_content, say_json};

#[derive(Args)]
pub struct LogOptions {
    /// Only snapshots that changed these files or folders
    paths: Vec<String>,
    /// How many to show
    #[arg(short = 'n', value_name = "N", default_value = "30")]
    limit: usize,
    /// Only those after it. Such as "turn 2", "before turn 2", a checkpoint's title, a hash or a time
    #[arg(long, value_name = "MOMENT")]
    since: Option<String>,
    /// Only snapshots that add or remove this text
    #[arg(short = 'S', value_name = "TEXT", allow_hyphen_values = true, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    search: Option<String>,
    /// List the automatic snapshots within turns too
    #[arg(long)]
    all: bool,
    /// List each snapshot's files, with the lines added and removed
    #[arg(long, conflicts_with = "json")]
    stat: bool,
    /// Show each snapshot's diff
    #[arg(long, short, conflicts_with_all = ["json", "stat"])]
    patch: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Chosen,
}

#[derive(Args)]
pub struct ShowOptions {
    /// Such as "turn 2", "before turn 2", a checkpoint's title, a hash or a time
    #[arg(value_name = "MOMENT", default_value = "now")]
    when: String,
    /// Only these files or folders
    paths: Vec<String>,
    /// Only list the files, with the lines added and removed
    #[arg(long, visible_alias = "names")]
    stat: bool,
    /// For a checkpoint, all the work since the one before, and not only its last step
    #[arg(long)]
    whole: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Chosen,
}

#[derive(Args)]
pub struct DiffOptions {
    /// A moment, such as "turn 2", "before turn 2", a checkpoint's title, a hash or a time [default: the last snapshot of the main line]
    from: Option<String>,
    /// The same [default: the files as they are]
    to: Option<String>,
    /// Only these files or folders
    #[arg(last = true)]
    paths: Vec<String>,
    /// Only list the files
    #[arg(long, visible_alias = "stat")]
    names: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Chosen,
}

pub async fn log(home: Home, options: LogOptions) -> Result<()> {
    let project = options.project.open(home)?;
    let paths = project.paths(&options.paths);
    let folds =
        !options.all && !options.stat && !options.patch && paths.is_empty() && options.search.is_none();
    let asked = Browse {
        from: options.since.as_deref().map(moment),
        paths: paths.clone(),
        search: options.search,
        limit: Some(options.limit),
        utc_offset: utc_offset(),
        ..Browse::default()
    };
    let log = project.ask::<GetLog>(asked).await?;
    log.warnings.iter().for_each(complain);
    if options.json {
        return Ok(say_json(&log)?);
    }
    for group in log.snapshots.chunk_by(|newer, older| newer.session == older.session) {
        if let Some(session) = &group[0].session {
            let state = if session.head.is_none() { ", open" } else { "" };
            let heading = format!("Session {:?} by {}{state}", session.description, session.author);
            say_coloured(&[(Colour::Cyan, &heading)])?;
        }
        for rows in group.chunk_by(|newer, older| newer.turn == older.turn) {
            rows[0].turn.iter().try_for_each(|turn| say_heading(&turn.label))?;
            let is_folded = |row: &&Logged| {
                let is_untitled = matches!(row.kind, SnapshotKind::Automatic | SnapshotKind::Pending);
                folds && is_untitled && row.turn.as_ref().is_some_and(|turn| turn.head != row.stamp.snapshot)
            };
            for row in rows.iter().filter(|row| !is_folded(row)) {
                say_row(row)?;
                if options.stat || options.patch {
                    let asked = changes_of(row, row.base.as_deref(), paths.clone(), options.stat);
                    say_files(&project.ask::<GetDiff>(asked).await?, options.stat)?;
                }
            }
            let folded = rows.iter().filter(is_folded).count() as u64;
            if folded > 0 {
                let snapshots = count(folded, "automatic snapshot");
                say_coloured(&[(Colour::Dim, &format!("  and {snapshots}, which --all lists"))])?;
            }
        }
    }
    match (log.more, log.snapshots.is_empty()) {
        (true, _) => say("There are older ones. -n shows more.")?,
        (_, true) => say("No snapshot matches.")?,
        _ => {}
    }
    Ok(())
}

fn say_row(row: &Logged) -> io::Result<()> {
    let indent = if row.session.is_some() || row.turn.is_some() { "  " } else { "" };
    let colour = match row.kind {
        SnapshotKind::Checkpoint => Colour::Bold,
        _ if row.in_head => Colour::Plain,
        _ => Colour::Dim,
    };
    let facts = format!("  {:<15} {:<13} {:>9}  ", ago(row.stamp.time), row.kind, count(row.files, "file"));
    let work =
        row.work.as_ref().map(|work| format!("; {} in all", count(work.files, "file"))).unwrap_or_default();
    say_coloured(&[
        (Colour::Yellow, &format!("{indent}{:.8}", row.stamp.snapshot)),
        (Colour::Dim, &facts),
        (colour, title(row)),
        (Colour::Plain, &format!(" ({}{work})", happened(&row.summary))),
    ])
}

/// The names in an automatic snapshot's title are those since its git parent, and not the row's.
fn title(row: &Logged) -> &str {
    let title = &row.stamp.title;
    title.split_once(": ").filter(|_| row.kind == SnapshotKind::Automatic).map_or(title, |(start, _)| start)
}

/// Such as `removed 3, changed 1: a.ts, b.ts, c.ts, d.ts`.
fn happened(Summary { removed, changed, added }: &Summary) -> String {
    let mut kinds = vec![("removed", removed), ("changed", changed), ("added", added)];
    kinds.retain(|(_, files)| files.total > 0);
    if kinds.is_empty() {
        return "no change".to_owned();
    }
    let counts = Vec::from_iter(kinds.iter().map(|(verb, files)| format!("{verb} {}", files.total)));
    let names = Vec::from_iter(kinds.iter().flat_map(|(_, files)| &files.items).map(String::as_str));
    let unnamed = kinds.iter().map(|(_, files)| files.total).sum::<u64>() - names.len() as u64;
    let more = if unnamed > 0 { format!(" and {unnamed} more") } else { String::new() };
    format!("{}: {}{more}", counts.join(", "), names.join(", "))
}

fn changes_of(row: &Logged, base: Option<&str>, paths: Vec<String>, is_stat: bool) -> Browse {
    Browse {
        from: Some(base.unwrap_or_default().to_owned()),
        to: Some(row.stamp.snapshot.clone()),
        paths,
        names_only: is_stat,
        count_lines: is_stat,
        ..Browse::default()
    }
}

pub async fn show(home: Home, options: ShowOptions) -> Result<()> {
    let project = options.project.open(home)?;
    let asked = Browse {
        to: Some(moment(&options.when)),
        limit: Some(1),
        utc_offset: utc_offset(),
        ..Browse::default()
    };
    let log = project.ask::<GetLog>(asked).await?;
    log.warnings.iter().for_each(complain);
    let row = log.snapshots.first().context("The history is empty. Run `shadowlens track`.")?;
    let words = Vec::from_iter(options.when.split([' ', '-', '_', '#']).map(str::to_lowercase));
    let names_turn = words.iter().any(|word| word == "turn") && words[0] != "before";
    let turn = row.turn.as_ref().filter(|turn| names_turn && turn.head == row.stamp.snapshot);
    let (base, summary) = match (turn, &row.work) {
        (Some(turn), _) => (Some(turn.base.as_str()), None),
        // One that only gave a title to the rows before it has no step of its own.
        (_, Some(work)) if options.whole || row.files == 0 => (Some(work.base.as_str()), Some(&work.summary)),
        _ => (row.base.as_deref(), Some(&row.summary)),
    };
    let diff =
        project.ask::<GetDiff>(changes_of(row, base, project.paths(&options.paths), options.stat)).await?;
    if options.json {
        return Ok(say_json(&json!({ "snapshot": row, "diff": diff }))?);
    }
    let facts = format!("  {}  {} by {}", local_time(row.stamp.time), row.kind, row.author);
    say_coloured(&[(Colour::Yellow, &format!("{:.8}", row.stamp.snapshot)), (Colour::Dim, &facts)])?;
    say_coloured(&[(Colour::Bold, title(row))])?;
    row.message.lines().try_for_each(|line| say(format!("  {line}")))?;
    let since = base.map_or("the start".to_owned(), |base| format!("{base:.8}"));
    let told = summary.map_or_else(|| format!("{} changed", count(diff.files.total, "file")), happened);
    say_coloured(&[(Colour::Plain, &format!("Since {since}, {told}"))])?;
    if let Some(work) = row.work.as_ref().filter(|work| turn.is_none() && Some(work.base.as_str()) != base) {
        say(format!("That is its last step. --whole shows all its work, in {}.", count(work.files, "file")))?;
    }
    Ok(say_files(&diff, options.stat)?)
}

pub async fn diff(home: Home, options: DiffOptions) -> Result<()> {
    let project = options.project.open(home)?;
    let (mut moments, mut paths) =
        (Vec::from_iter(options.from.into_iter().chain(options.to)), options.paths);
    let diff = loop {
        let asked = Browse {
            from: moments.first().map(|from| moment(from)),
            to: moments.get(1).map(|to| moment(to)),
            paths: project.paths(&paths),
            names_only: options.names,
            utc_offset: utc_offset(),
            ..Browse::default()
        };
        let answer = project.ask::<GetDiff>(asked).await;
        // As in git, a word that names no moment may be a path.
        match moments.pop_if(|last| answer.is_err() && Path::new(last).exists()) {
            Some(path) => paths.push(path),
            None => break answer?,
        }
    };
    if options.json {
        return Ok(say_json(&diff)?);
    }
    if diff.files.total == 0 {
        let from = diff.from.as_ref().map_or("", |from| &from.snapshot);
        complain(format!("No file differs from {from:.8}."));
    }
    Ok(say_files(&diff, options.names)?)
}

fn say_files(diff: &Diff, names_only: bool) -> io::Result<()> {
    diff.files.items.iter().try_for_each(
        |FileDiff { file, diff, lines, .. }| {
            if names_only { say_counted(file, *lines) } else { say_patch(diff) }
        },
    )
}

pub fn say_change(file: &FileChange) -> io::Result<()> {
    say_counted(file, None)
}

fn say_counted(FileChange { path, change, .. }: &FileChange, lines: Option<LineCounts>) -> io::Result<()> {
    let (colour, word) = match change {
        FileChangeKind::Added => (Colour::Green, "  added    "),
        FileChangeKind::Modified => (Colour::Yellow, "  modified "),
        FileChangeKind::Removed => (Colour::Red, "  removed  "),
    };
    let lines = lines.map(|lines| format!("  +{} -{}", lines.added, lines.removed)).unwrap_or_default();
    say_coloured(&[(colour, word), (Colour::Plain, path), (Colour::Dim, &lines)])
}

fn say_patch(patch: &str) -> io::Result<()> {
    let mut in_header = true;
    for line in patch.split_terminator('\n') {
        in_header &= !line.starts_with("@@");
        let colour = match line.as_bytes().first() {
            _ if in_header => Colour::Bold,
            Some(b'@') => Colour::Cyan,
            Some(b'+') => Colour::Green,
            Some(b'-') => Colour::Red,
            _ => Colour::Plain,
        };
        say_content(colour, line)?;
    }
    Ok(())
}
