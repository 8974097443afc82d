//! Keys and passwords that are written into a file, told by their shape.

use shadowlens_api::changed_files::Purpose;

use super::{Item, Kind, Moves};
use crate::lens::diffs::{FileDiff, Sign};

/// How a key begins, how long it is at least, and what it is.
const SHAPES: [(&[&str], usize, &str); 9] = [
    (&["AKIA", "ASIA"], 20, "an AWS access key"),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 30, "a GitHub token"),
    (&["glpat-"], 24, "a GitLab token"),
    (&["sk_live_", "sk_test_", "rk_live_", "whsec_"], 20, "a Stripe key"),
    (&["sk-"], 30, "an API key"),
    (&["xoxb-", "xoxp-", "xoxa-", "xapp-"], 24, "a Slack token"),
    (&["AIza"], 39, "a Google API key"),
    (&["npm_", "hf_"], 36, "an access token"),
    (&["pypi-AgE"], 50, "a PyPI token"),
];
const NAMES: [&str; 8] =
    ["secret", "token", "password", "passwd", "apikey", "accesskey", "privatekey", "authkey"];
const STAND_INS: [&str; 10] = [
    "example",
    "changeme",
    "changethis",
    "your",
    "xxxx",
    "dummy",
    "fake",
    "placeholder",
    "sample",
    "password",
];
const LEAST_VALUE_CHARS: usize = 12;

/// Where a line stands, which tells what may be a key in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// Tests and docs are full of made-up passwords, so only the shape of a real key counts.
    Samples,
    /// So does a quoted value that the name of its variable gives away.
    Code,
    /// The value needs no quotes.
    Configuration,
}

pub fn kind_in(line: &str, setting: Setting) -> Option<&'static str> {
    let by_name = setting != Setting::Samples;
    if line.contains("-----BEGIN ") && line.contains("PRIVATE KEY") {
        return Some("a private key");
    }
    let words = line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter));
    let of_shape = words.filter(|word| word.len() >= 20 && looks_random(word)).find_map(|word| {
        let fits = |(openings, least, _): &&(&[&str], usize, &str)| {
            word.len() >= *least && openings.iter().any(|opening| word.starts_with(opening))
        };
        SHAPES.iter().find(fits).map(|(.., kind)| *kind)
    });
    let in_address = || (by_name && has_login(line)).then_some("a password in an address");
    of_shape
        .or_else(in_address)
        .or_else(|| (by_name && is_assigned(line, setting)).then_some("a key or password"))
}

fn looks_random(word: &str) -> bool {
    word.contains(|letter: char| letter.is_ascii_digit())
        && word.contains(|letter: char| letter.is_ascii_alphabetic())
        && word.matches(['-', '_', '.']).count() * 5 <= word.len()
}

fn is_real(value: &str) -> bool {
    let lower = value.to_lowercase();
    !value.contains(['$', '{', '<', '(', '%', ' ', '\\'])
        && STAND_INS.iter().all(|word| !lower.contains(word))
}

fn has_login(line: &str) -> bool {
    line.split("://").skip(1).any(|rest| {
        let Some((login, host)) =
            rest.split(['/', ' ', '"', '\'']).next().and_then(|start| start.rsplit_once('@'))
        else {
            return false;
        };
        let is_local = ["localhost", "127."].iter().any(|start| host.starts_with(start));
        login
            .split_once(':')
            .is_some_and(|(user, word)| word.len() > 5 && word != user && is_real(word) && !is_local)
    })
}

/// As in `api_key = "…"`, `"token": "…"` and `TOKEN=…`.
fn is_assigned(line: &str, setting: Setting) -> bool {
    line.match_indices(['=', ':']).take(8).any(|(at, _)| {
        let target = line[..at].rsplit([',', '(', '{']).next().unwrap_or_default();
        let name = target.to_lowercase().replace(['_', '-'], "");
        let rest = line[at + 1..].trim_start();
        let value = match rest.chars().next() {
            Some(quote @ ('"' | '\'' | '`')) => rest[1..].split(quote).next().unwrap_or_default(),
            _ if rest.contains(['.', '[', ',', ';']) => "",
            // A script's settings have names in capitals.
            _ if setting == Setting::Configuration || !target.contains(char::is_lowercase) => {
                rest.split(" #").next().unwrap_or(rest).trim_end()
            }
            _ => "",
        };
        value.len() >= LEAST_VALUE_CHARS
            && NAMES.iter().any(|word| name.contains(word))
            && looks_random(value)
            && is_real(value)
            && !value.contains("://")
    })
}

pub(super) fn written(file: &FileDiff<'_>, moves: &Moves<'_>) -> Vec<Item> {
    let setting = match file.facts.purpose {
        _ if file.facts.is_test => Setting::Samples,
        Some(Purpose::Docs) => Setting::Samples,
        Some(_) => Setting::Configuration,
        None => Setting::Code,
    };
    let found = file.with(Sign::Added).filter(|line| moves.is_news(line)).filter_map(|line| {
        let kind = kind_in(line.code(), setting)?;
        Some(Item::new(Kind::Secret, file, Some(line.new), format!("has what looks like {kind}")))
    });
    found.collect()
}
