//! Times as people type them, read in a zone whose offset depends on the day.

use jiff::tz::Offset;
use jiff::{SignedDuration, Span, Timestamp, civil};

/// Further than any offset, and nearer than a zone's next change.
const AROUND: SignedDuration = SignedDuration::from_hours(24);

/// A zone, as its seconds east of UTC at each instant. That is all a guest knows of it.
pub struct Zone<F: Fn(Timestamp) -> i32>(pub F);

impl<F: Fn(Timestamp) -> i32> Zone<F> {
    fn offset(&self, at: Timestamp) -> Option<Offset> {
        Offset::from_seconds(self.0(at)).ok()
    }

    /// A local time that came twice is the first, and one that was skipped is read as before the change.
    pub fn instant(&self, local: civil::DateTime) -> Option<Timestamp> {
        let roughly = Offset::UTC.to_timestamp(local).ok()?;
        let before = self.offset(roughly.checked_sub(AROUND).ok()?)?;
        let after = self.offset(roughly.checked_add(AROUND).ok()?)?;
        let held =
            |offset: &Offset| offset.to_timestamp(local).is_ok_and(|at| self.offset(at) == Some(*offset));
        [before, after].into_iter().find(held).unwrap_or(before).to_timestamp(local).ok()
    }

    /// Hours are the same length on every day, while days keep the time on the clock.
    pub fn shift(&self, from: Timestamp, span: Span) -> Option<Timestamp> {
        let by_calendar = || self.instant(self.offset(from)?.to_datetime(from).checked_add(span).ok()?);
        let has_days =
            [span.get_years().into(), span.get_months(), span.get_weeks(), span.get_days()] != [0; 4];
        if has_days { by_calendar() } else { from.checked_add(span).ok() }
    }

    /// A date, a time of today, or how long ago.
    pub fn parse(&self, text: &str, now: Timestamp) -> Option<Timestamp> {
        let text = text.trim().to_lowercase();
        let today = self.offset(now)?.to_datetime(now).date();
        match text.as_str() {
            "now" => Some(now),
            "today" => self.instant(today.into()),
            "yesterday" => self.instant(today.yesterday().ok()?.into()),
            _ if let Ok(at) = text.parse() => Some(at),
            _ if let Ok(local) = text.parse() => self.instant(local),
            _ if let (true, Ok(time)) = (text.contains(':'), format!("{text:0>5}").parse()) => {
                self.instant(today.to_datetime(time))
            }
            _ => {
                let one_of = text.strip_prefix("an ").or(text.strip_prefix("a "));
                let counted = one_of.map_or(text.clone(), |unit| format!("1 {unit}"));
                self.shift(now, counted.parse::<Span>().ok()?.abs().negate())
            }
        }
    }

    /// A moment for the engine, which is told only the present offset. A time at which another held is written
    /// out with that one. All else stays as typed, and so does what could be a hash.
    pub fn pin(&self, typed: &str, now: Timestamp) -> String {
        let could_be_hash =
            typed.trim().len() >= 4 && typed.trim().bytes().all(|byte| byte.is_ascii_hexdigit());
        let by_present_offset = Zone(|_| self.0(now)).parse(typed, now);
        let misread = self.parse(typed, now).filter(|at| !could_be_hash && Some(*at) != by_present_offset);
        let written = misread.and_then(|at| Some(format!("{:.0}", at.display_with_offset(self.offset(at)?))));
        written.unwrap_or_else(|| typed.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_time_has_the_offset_of_its_own_day() {
        let at = |text: &str| text.parse::<Timestamp>().unwrap();
        let summer = at("2026-03-29T01:00Z")..at("2026-10-25T01:00Z");
        let berlin = Zone(|instant| if summer.contains(&instant) { 7200 } else { 3600 });
        for (now, typed, pinned) in [
            ("2026-12-01T10:00Z", "2026-07-01 12:00", "2026-07-01T12:00:00+02:00"),
            ("2026-12-01T10:00Z", "2026-10-25 02:30", "2026-10-25T02:30:00+02:00"),
            ("2026-12-01T10:00Z", "2026-11-01", "2026-11-01"),
            ("2026-12-01T10:00Z", "2026-07-01T12:00Z", "2026-07-01T12:00Z"),
            ("2026-12-01T10:00Z", "100d", "100d"),
            ("2026-12-01T10:00Z", "Add tax", "Add tax"),
            ("2026-03-29T10:00Z", "today", "2026-03-29T00:00:00+01:00"),
            ("2026-03-29T10:00Z", "2:30", "2026-03-29T03:30:00+02:00"),
            ("2026-03-29T10:00Z", "12 hours ago", "12 hours ago"),
            ("2026-03-29T10:00Z", "a day ago", "2026-03-28T12:00:00+01:00"),
            ("2026-03-29T22:30Z", "yesterday", "2026-03-29T00:00:00+01:00"),
        ] {
            assert_eq!(berlin.pin(typed, at(now)), pinned, "{typed} at {now}");
        }
    }
}
