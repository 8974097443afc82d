//! The names of environment variables. No value or line is kept, since either may be a secret.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use shadowlens_api::inspect::Named;
use shadowlens_api::map::Place;
use shadowlens_codemap::{file_name, is_mapped};

use crate::configs::{is_compose, is_dockerfile};
use crate::view::is_aside;
use crate::{LineIndex, first, place, regex};

/// Where a name in code may begin: each form has "env" in it, which is quick to find.
static IN_CODE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?-u)(?:process\.env|import\.meta\.env|Bun\.env)\??\.(\w+)\b",
        r#"|(?:process\.env|environ|environment|ENV|_ENV)\[\s*["'](\w+)["']"#,
        r"|(?:environ\.(?:get|pop|setdefault)|[gG]etenv|LookupEnv|env::var(?:_os)?|env!|Deno\.env\.get",
        r#"|ENV\.fetch|GetEnvironmentVariable|\benv(?:\.(?:str|int|bool|list))?)\(\s*["'](\w+)["']"#,
    ))
});
/// Here each word in capitals is a name.
static LISTED: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(?-u)\{([\w\s,:='"./-]*)\}\s*=\s*process\.env\b|["'](\w+)["']\s+(?:not\s+)?in\s+os\.environ"#)
});
static LISTED_NAME: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)(?:^|,)\s*([A-Z][A-Z0-9_]*)\b"));
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?m-u)^[ \t]*(?:-[ \t]+["']?|export[ \t]+)?([A-Z][A-Z0-9_]+)[ \t]*[:=]|^[ \t]*- ([A-Z][A-Z0-9_]+)\r?$|^(?:ENV|ARG)[ \t]+(\w+)| ([A-Z][A-Z0-9_]+)=|\$\{([A-Za-z_]\w*)"#,
    )
});

fn is_settings(path: &str) -> bool {
    file_name(path).starts_with(".env") || is_compose(path) || is_dockerfile(path)
}

pub fn may_name_variables(path: &str) -> bool {
    is_mapped(path) || is_settings(path)
}

pub fn variables_in(path: &str, text: &str) -> Vec<(String, Place)> {
    let groups = |pattern: &'static Regex, text| {
        pattern.captures_iter(text).filter_map(|it| it.iter().skip(1).flatten().next())
    };
    let mut found = Vec::new();
    if is_settings(path) {
        found.extend(groups(&ASSIGNED, text).map(|it| (it.as_str(), it.start())));
    } else if ["env", "Env", "ENV"]
        .iter()
        .any(|it| memchr::memmem::find(text.as_bytes(), it.as_bytes()).is_some())
    {
        // `process.env.hasOwnProperty(…)` names none.
        let names = groups(&IN_CODE, text).filter(|it| !text[it.end()..].starts_with('('));
        // WSGI calls a request's headers `environ` too.
        let is_of_request = |at: usize| {
            let before = text[..at].trim_end_matches(|it: char| it.is_whitespace() || "\"'[(".contains(it));
            let owner = [".get", ".pop", ".setdefault", ""]
                .iter()
                .find_map(|it| before.strip_suffix(it)?.strip_suffix("environ"));
            owner.is_some_and(|it| !it.ends_with("os.") && !text.contains("from os import"))
        };
        found.extend(names.filter(|it| !is_of_request(it.start())).map(|it| (it.as_str(), it.start())));
        for list in groups(&LISTED, text) {
            found.extend(
                groups(&LISTED_NAME, list.as_str()).map(|it| (it.as_str(), list.start() + it.start())),
            );
        }
    }
    let index = LineIndex::of(if found.is_empty() { "" } else { text });
    found.into_iter().map(|(name, at)| (name.to_owned(), place(path, index.line(at)))).collect()
}

/// By name, with those that only tests and examples have last.
pub fn by_name(uses: Vec<(String, Place)>, limit: usize) -> Vec<Named> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    uses.into_iter().for_each(|(name, place)| names.entry(name).or_default().push(place));
    let mut all = Vec::from_iter(names.into_iter().map(|(name, mut places)| {
        places
            .sort_by(|a, b| (is_aside(&a.file), &a.file, a.line).cmp(&(is_aside(&b.file), &b.file, b.line)));
        places.dedup();
        Named { name, places: first(limit, places) }
    }));
    all.sort_by_key(|it| is_aside(&it.places.items[0].file));
    all
}
