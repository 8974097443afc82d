//! What must hold for any text that is given as a time. `tests/fuzz` feeds this.

use jiff::Timestamp;

use crate::timeline::parse_time;

/// Case and surrounding space make no difference, and nothing "ago" lies ahead.
pub fn times(text: &str) {
    let now = Timestamp::constant(1_800_000_000, 0);
    let read = parse_time(text, now, -5 * 3600);
    assert_eq!(parse_time(&format!(" {} ", text.to_ascii_uppercase()), now, -5 * 3600), read);
    assert!(!text.ends_with(" ago") || read.is_none_or(|time| time <= now.as_second()));
}

#[test]
fn samples_hold() {
    ["19998 years ago", "-9999-01-01", "24:00", "an hour ago"].into_iter().for_each(times);
}
