//! Prompts and commands as they are kept: of bounded length, and with keys and tokens masked.

use std::sync::LazyLock;

use regex::Regex;

use super::book::Turn;

const MASK: &str = "[masked]";
const MAX_PROMPT_CHARS: usize = 8000;
const MAX_COMMAND_CHARS: usize = 1000;
const MAX_TITLE_CHARS: usize = 72;
/// Read past the cut, so that a secret which lies across it is still recognised.
const MARGIN_CHARS: usize = 4000;

/// In each, the first group stays and the rest is masked.
const SECRETS: [&str; 9] = [
    r"()-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\z)",
    r"()\b(?:(?:sk|pk|rk)[-_][\w-]{16,}|(?:gh[pousr]|github_pat|npm|hf|whsec|shp[a-z]{2})_\w{16,}|(?:glpat|pypi|xox[a-z]|xapp)-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|SG\.[\w.-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    r"(://[^\s/:@]*:)[^\s/]+@",
    r"((?i:\bbearer|authorization:[ ]*(?:basic|token))[ ]+)[\w.~+/=-]{8,}",
    r#"((?i:(?:secret|token|passw(?:or)?d|pwd|(?:api|access|private|secret|auth)[-_ ]?key|_key|credentials?)\w{0,12})["']?(?:=|[ ]*[:=][ ]*\B))(?:"[^"\n]+"|'[^'\n]+'|[^\s"'=]\S*)"#,
    r#"((?i:secret|token|passw(?:or)?d|key)["']?(?:[ ]*[:=][ ]*|[ ]+is[ ]+)["']?)[^\s"']*(?:[A-Za-z][0-9]|[0-9][A-Za-z])[^\s"']*"#,
    r"((?i:--(?:password|token|secret|api-key))[ ]+|[ ](?:-u|--user)[ ]+[^\s:]+:)\S+",
    r"(\b(?:mysql|mariadb)[a-z]*[ ](?:[^\n|;&]*[ ])?-p|\bsshpass[ ]+-p[ ]*)\S+",
    r"(\b(?:[A-Z]+_)+(?:SECRET|TOKEN|PASSWORD|KEY)[ ]+)\S*(?:[A-Za-z][0-9]|[0-9][A-Za-z])\S*",
];

pub fn mask(text: &str) -> String {
    static PATTERNS: LazyLock<[Regex; SECRETS.len()]> = LazyLock::new(|| {
        // Without Unicode classes they compile many times faster.
        let ascii = |pattern: &str| {
            pattern
                .replace(r"\w", "[:word:]")
                .replace("[:word:]{", "[[:word:]]{")
                .replace(r"\b", r"(?-u:\b)")
                .replace(r"\B", r"(?-u:\B)")
        };
        SECRETS.map(|pattern| Regex::new(&ascii(pattern)).expect("the patterns are tested"))
    });
    PATTERNS.iter().fold(text.to_owned(), |text, pattern| {
        let masked = |found: &regex::Captures<'_>| {
            format!("{}{MASK}{}", &found[1], if found[0].ends_with('@') { "@" } else { "" })
        };
        pattern.replace_all(&text, masked).into_owned()
    })
}

fn cut(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some(_) => text.chars().take(limit - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

pub fn kept_prompt(text: &str) -> String {
    cut(&mask(&cut(text.trim(), MAX_PROMPT_CHARS + MARGIN_CHARS)), MAX_PROMPT_CHARS)
}

pub fn kept_command(text: &str) -> String {
    cut(&mask(&cut(text.trim(), MAX_COMMAND_CHARS + MARGIN_CHARS)), MAX_COMMAND_CHARS)
}

/// Of the turn's checkpoint.
pub fn title(turn: &Turn) -> String {
    let line = turn.opening.prompt.as_deref().map(first_line).filter(|line| !line.is_empty());
    line.unwrap_or_else(|| format!("Turn {}", turn.number.unwrap_or_default()))
}

pub fn first_line(prompt: &str) -> String {
    cut(prompt.lines().next().unwrap_or_default().trim(), MAX_TITLE_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_tokens_are_masked() {
        let letters = "a1B2".repeat(6);
        for (text, kept) in [
            (format!("use sk-ant-{letters} here"), "use [masked] here"),
            (format!("ghp_{letters}, AKIA{}", "A1".repeat(8)), "[masked], [masked]"),
            (
                format!("curl -H 'Authorization: Bearer {letters}' x"),
                "curl -H 'Authorization: Bearer [masked]' x",
            ),
            ("psql postgres://app:hunter@db/x".into(), "psql postgres://app:[masked]@db/x"),
            ("DB_PASSWORD=hunter make".into(), "DB_PASSWORD=[masked] make"),
            (r#"{"apiKey": "two words"}"#.into(), r#"{"apiKey": [masked]}"#),
            (
                "mysql -u me -pS3 db; sshpass -p x ssh".into(),
                "mysql -u me -p[masked] db; sshpass -p [masked] ssh",
            ),
            ("set AWS_SECRET_ACCESS_KEY a1b".into(), "set AWS_SECRET_ACCESS_KEY [masked]"),
            ("my password is hunter2 ok".into(), "my password is [masked] ok"),
            ("login --token abc -u me:pw".into(), "login --token [masked] -u me:[masked]"),
            ("a\n-----BEGIN RSA PRIVATE KEY-----\nMII".into(), "a\n[masked]"),
        ] {
            assert_eq!(mask(&text), kept);
        }
    }

    #[test]
    fn ordinary_words_stay() {
        for text in [
            "Fix the token parser: it drops keys",
            "The password: check is wrong in 4f2a9c1",
            "task-runner-configuration é",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    #[test]
    fn a_secret_across_the_cut_is_masked() {
        let kept = kept_command(&format!("{} sk-{}", "x".repeat(MAX_COMMAND_CHARS - 12), "a1".repeat(20)));
        assert!(kept.ends_with("x [masked]"), "{kept}");
    }
}
