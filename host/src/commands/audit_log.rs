//! `shadowlens audit-log`.

use anyhow::Result;
use clap::Args;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use shadowlens_home::Home;
use shadowlens_sandbox::log::{self, Outcome, Record};

use crate::output::{complain, count, local_time, say};

#[derive(Args)]
pub struct Options {
    /// Only calls of this tool
    #[arg(long)]
    tool: Option<String>,
    /// Only where the host denied, stopped or refused something
    #[arg(long)]
    denied: bool,
    /// Only from this time on: "2 hours ago", or ISO 8601
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only of the component whose SHA-256 begins so
    #[arg(long, value_name = "HEX")]
    digest: Option<String>,
    /// Only the last N [default: 50, or all with --json]
    #[arg(short = 'n', value_name = "N")]
    last: Option<usize>,
    /// Print JSON lines
    #[arg(long)]
    json: bool,
}

fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let ago = || text.parse::<Span>().and_then(|span| ZonedDateTime::now().checked_sub(span.abs()));
    let local =
        || text.parse::<civil::DateTime>().and_then(|time| time.to_zoned_datetime(TimeZone::system()));
    let moment = text.parse().or_else(|_| ago().or_else(|_| local()).map(|time| time.timestamp()));
    moment.map_err(|_| "write a time as \"2 hours ago\", 2026-10-08 or 2026-10-08T12:30")
}

impl Options {
    fn keeps(&self, record: &Record) -> bool {
        let has_denial = matches!(record.outcome, Outcome::Stopped | Outcome::Refused)
            || record.imports.iter().any(|it| it.denied.is_some());
        (self.tool.is_none() || self.tool == record.tool)
            && (has_denial || !self.denied)
            && self.since.is_none_or(|since| record.time >= since)
            && self.digest.as_ref().is_none_or(|hex| {
                record.component.as_ref().is_some_and(|it| it.starts_with(&hex.to_lowercase()))
            })
    }
}

pub fn show(home: &Home, options: &Options) -> Result<()> {
    let lines = log::read(home)?;
    let damaged = lines.iter().filter(|line| line.is_none()).count();
    if damaged > 0 {
        complain(format!(
            "Not shown: {} of the audit log that cannot be read.",
            count(damaged as u64, "line")
        ));
    }
    let kept: Vec<_> = lines.iter().flatten().filter(|record| options.keeps(record)).collect();
    let earlier =
        kept.len().saturating_sub(options.last.unwrap_or(if options.json { usize::MAX } else { 50 }));
    if !options.json && (kept.is_empty() || earlier > 0) {
        say(if kept.is_empty() {
            "The audit log has no such entry.".to_owned()
        } else {
            format!("({earlier} earlier; -n shows more)")
        })?;
    }
    for record in &kept[earlier..] {
        say(if options.json { serde_json::to_string(record)? } else { describe(record) })?;
    }
    Ok(())
}

fn describe(record: &Record) -> String {
    let mut text = format!(
        "{}  {:.8}  {}  {}  {:.1} ms",
        local_time(record.time.as_second()),
        record.component.as_deref().unwrap_or("--------"),
        record.tool.as_deref().unwrap_or("(swap)").escape_debug(),
        format!("{:?}", record.outcome).to_lowercase(),
        record.duration_ms,
    );
    record.reason.iter().for_each(|reason| text += &format!("  {reason}"));
    for used in &record.imports {
        text += &format!("\n    {} {}", used.import, used.action);
        used.project.iter().for_each(|project| text += &format!(" on {project}"));
        text.extend((used.count > 1).then(|| format!(", {} times", used.count)));
        used.denied.iter().for_each(|reason| text += &format!(", DENIED: {reason}"));
    }
    text
}
