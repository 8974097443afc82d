//! Finds the snapshot that a person means by a hash, a time, a checkpoint's title or a session.

use jiff::Timestamp;
use shadowlens_api::times::Zone;
use shadowlens_history::{Kind, Reader, Snapshot};

use super::turn_names::{last_turn_range, turn_moment};
use crate::failure::{Failure, Result};
use crate::project::Project;
use crate::sessions;

const FORMS: &str = "Give a snapshot's hash, a checkpoint's title, \"session start\", or a time such as \"10 minutes ago\", \"14:30\" or \
                     \"2026-03-01T09:00\".";
const TURN_FORMS: &str = " For a turn, write \"turn 7\" or \"before turn 7\".";

/// Seconds since the Unix epoch. A caller whose offset was another on the typed day has written it into the text.
pub fn parse_time(text: &str, now: Timestamp, utc_offset: i32) -> Option<i64> {
    Some(Zone(|_| utc_offset).parse(text, now)?.as_second())
}

pub enum Moment {
    Snapshot(Box<Snapshot>),
    Time(i64),
}

/// For a time, the newest snapshot that had been taken by then.
pub fn snapshot_at(project: &Project, reader: &Reader, typed: &str, utc_offset: i32) -> Result<Snapshot> {
    let time = match moment(project, reader, typed, utc_offset)? {
        Moment::Snapshot(snapshot) => return Ok(*snapshot),
        Moment::Time(time) if time > Timestamp::now().as_second() => {
            return Err(Failure::bad_request(format!("{typed:?} is in the future. {FORMS}")));
        }
        Moment::Time(time) => time,
    };
    let mut oldest = String::new();
    for entry in reader.timeline()? {
        let (snapshot, _) = entry?;
        if snapshot.time <= time {
            return Ok(snapshot);
        }
        oldest = snapshot.id.to_hex_with_len(8).to_string();
    }
    Err(Failure::bad_request(format!("The history begins after {typed:?}. Its first snapshot is {oldest}.")))
}

pub fn moment(project: &Project, reader: &Reader, typed: &str, utc_offset: i32) -> Result<Moment> {
    if let Some(snapshot) = turn_moment(project, reader, typed)? {
        return Ok(Moment::Snapshot(Box::new(snapshot)));
    }
    let (text, lower) = (typed.trim(), typed.trim().to_lowercase().replace(['-', '_'], " "));
    let sessions = sessions::read(project, |sessions| {
        Vec::from_iter(sessions.all().map(|session| (session.id.clone(), session.base.clone())))
    });
    // Only a moment that names a session needs their file.
    let (sessions, unread) = match sessions {
        Ok(sessions) => (sessions, None),
        Err(failure) => (Vec::new(), Some(failure)),
    };
    let is_start =
        ["session", "session start", "start of session", "start of the session", "the start of the session"]
            .contains(&lower.as_str());
    if let Some((_, base)) = sessions.iter().rfind(|(id, _)| is_start || id == text) {
        return Ok(Moment::Snapshot(Box::new(reader.resolve(base)?)));
    } else if is_start {
        let cause =
            unread.map_or("This project has had no session.".to_owned(), |failure| failure.to_string());
        return Err(Failure::bad_request(format!(
            "{cause} Give a snapshot's hash, a checkpoint's title or a time."
        )));
    }
    if let Some(earlier) = steps_back(reader, text)? {
        return Ok(Moment::Snapshot(Box::new(earlier)));
    }
    let is_hash = text.len() >= 4 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let by_hash = is_hash.then(|| reader.resolve(&lower));
    if let Some(Ok(snapshot)) = by_hash {
        return Ok(Moment::Snapshot(Box::new(snapshot)));
    } else if let Some(time) =
        parse_time(text, Timestamp::now(), utc_offset).filter(|_| text.len() < 7 || !is_hash)
    {
        return Ok(Moment::Time(time));
    }
    let all = reader
        .head()?
        .into_iter()
        .flat_map(|head| reader.ancestry(head))
        .collect::<std::result::Result<Vec<_>, _>>()?;
    let back = text
        .strip_prefix("HEAD")
        .and_then(|rest| if rest.is_empty() { Some(0) } else { rest.strip_prefix('~')?.parse().ok() });
    let titled = all.iter().filter(|snapshot| matches!(snapshot.note.kind, Kind::Checkpoint | Kind::Foreign));
    let equal: Vec<_> = titled
        .clone()
        .filter(|snapshot| snapshot.note.title.eq_ignore_ascii_case(text) || lower == "last checkpoint")
        .take(if lower == "last checkpoint" { 1 } else { 5 })
        .collect();
    let listed = |all: &[&Snapshot]| {
        Vec::from_iter(
            all.iter()
                .map(|snapshot| format!("{} {:?}", snapshot.id.to_hex_with_len(8), snapshot.note.title)),
        )
        .join(", ")
    };
    match (back.and_then(|back: usize| all.get(back)), &equal[..], by_hash) {
        (Some(only), ..) | (_, &[only], _) => Ok(Moment::Snapshot(Box::new(only.clone()))),
        (_, [_, _, ..], _) => Err(Failure::bad_request(format!(
            "Several checkpoints have that title. Give a hash, newest first: {}.",
            listed(&equal)
        ))),
        (.., Some(Err(error))) => Err(error.into()),
        _ if back.is_some() => Err(Failure::bad_request(format!(
            "{text:?} is before the first snapshot, which is HEAD~{}.",
            all.len().saturating_sub(1)
        ))),
        _ => {
            let near: Vec<_> = titled
                .filter(|snapshot| {
                    !text.is_empty() && snapshot.note.title.to_lowercase().contains(&text.to_lowercase())
                })
                .take(5)
                .collect();
            let near = if near.is_empty() { String::new() } else { format!(" Near: {}.", listed(&near)) };
            let unread =
                unread.map(|failure| format!(" Sessions were not searched. {failure}")).unwrap_or_default();
            let of_turn = last_turn_range(project).map_or("", |_| TURN_FORMS);
            Err(Failure::bad_request(format!("{text:?} names no snapshot. {FORMS}{of_turn}{near}{unread}")))
        }
    }
}

/// `HASH~2` or `HASH^`, counted in the rows of `log`.
fn steps_back(reader: &Reader, text: &str) -> Result<Option<Snapshot>> {
    let counted = || text.split_once('~').and_then(|(hash, steps)| Some((hash, steps.parse().ok()?)));
    let Some((hash, steps)) = text.strip_suffix(['^', '~']).map(|hash| (hash, 1)).or_else(counted) else {
        return Ok(None);
    };
    let Ok(named) = reader.resolve(hash) else { return Ok(None) };
    let mut from_it = reader
        .timeline()?
        .skip_while(|read| read.as_ref().is_ok_and(|(snapshot, _)| snapshot.id != named.id));
    Ok(from_it.nth(steps).transpose()?.map(|(snapshot, _)| snapshot))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_in_the_callers_zone() {
        let now: Timestamp = "2026-03-02T10:00:00Z".parse().unwrap();
        let before = |text| parse_time(text, now, 3600).map(|at| now.as_second() - at);
        for (text, seconds) in [
            ("10 minutes ago", 600),
            ("An hour ago", 3600),
            ("2h", 7200),
            ("9:30", 5400),
            ("today", 39_600),
            ("2026-03-02 10:00", 3600),
            ("2026-03-02T09:59:00Z", 60),
            ("2026-03-01", 126_000),
        ] {
            assert_eq!(before(text), Some(seconds), "{text}");
        }
        assert_eq!(before("Add tax"), None);
    }
}
