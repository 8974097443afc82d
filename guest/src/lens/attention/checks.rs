//! Lines that tell a compiler, linter or CI to look away.

use shadowlens_api::changed_files::{FileStatus, Purpose};

use super::{Item, Kind, Moves, quote};
use crate::lens::diffs::{FileDiff, Line, Sign};

/// Each as it is spelt without spaces.
const IN_CODE: &str = "//@ts-nocheck //@ts-ignore //@ts-expect-error /*@ts-nocheck /*@ts-ignore /*@ts-expect-error //eslint-disable /*eslint-disable \
    //biome-ignore /*biome-ignore //oxlint-disable //deno-lint-ignore //tslint:disable /*istanbulignore /*c8ignore /*v8ignore \
    #noqa #NOQA #ruff:noqa #flake8:noqa #type:ignore #pyright:ignore #ty:ignore #mypy:ignore-errors #pylint:disable #pragma:nocover #nosec \
    #[allow( #![allow( #[expect( #![expect( #[cfg(any())] //nolint //lint:ignore //go:build //+build @SuppressWarnings @Suppress( \
    @file:Suppress( #pragmawarningdisable //NOLINT //NOSONAR #rubocop:disable //@phpstan-ignore //phpcs:ignore //phpcs:disable \
    //swiftlint:disable #shellcheckdisable";
const IN_SETTINGS: &str = "continue-on-error:true allow_failure:true if:false ||true --no-verify --passWithNoTests \"strict\":false \
    \"noImplicitAny\":false \"strictNullChecks\":false \"skipLibCheck\":true ignore_errors=true strict=false";

/// Outside a string.
fn mark_in(line: &Line<'_>, marks: &'static str) -> Option<&'static str> {
    let mut dense = line.code().replace([' ', '\t'], "").replace("/**", "/*");
    if dense.starts_with('#') && dense.contains("[cfg_attr(") {
        dense = dense.replace(",allow(", "#[allow(");
    }
    let is_outside_strings =
        |at: usize| marks == IN_SETTINGS || dense[..at].matches('"').count().is_multiple_of(2);
    marks.split(' ').find(|mark| dense.find(mark).is_some_and(is_outside_strings))
}

pub fn is_directive(line: &Line<'_>) -> bool {
    mark_in(line, IN_CODE).is_some()
}

/// A manifest's lines that say what the tests and checks are. A new script takes nothing away.
pub(super) fn redefined(file: &FileDiff<'_>) -> Vec<Item> {
    const SCRIPTS: [&str; 4] = ["test", "lint", "check", "typecheck"];
    const KEYS: [&str; 7] =
        ["addopts", "testpaths", "ignore", "extend-ignore", "exclude", "omit", "fail_under"];
    fn key<'a>(line: &Line<'a>) -> &'a str {
        line.code().split(['=', ':']).next().unwrap_or_default().trim_matches([' ', '"'])
    }
    let is_script = |line: &Line<'_>| SCRIPTS.contains(&key(line));
    let counts = |line: &&Line<'_>| match crate::lens::titles::file_name(&file.facts.path) {
        _ if file.facts.stat.status != FileStatus::Modified => false,
        "package.json" => {
            let differs =
                |old: &Line<'_>| old.code().trim_end_matches(',') != line.code().trim_end_matches(',');
            is_script(line) && file.with(Sign::Removed).any(|old| key(old) == key(line) && differs(old))
        }
        "pyproject.toml" | "setup.cfg" => KEYS.contains(&key(line)),
        _ => false,
    };
    let item = |line: &Line<'_>| {
        let text = format!("changes what is tested or checked: {}", quote(line.code()));
        Item::new(Kind::CheckSilenced, file, Some(line.new), text)
    };
    file.with(Sign::Added).filter(counts).map(item).collect()
}

/// One item for each mark of which the file has more than before. A build tag counts whenever it changes.
pub(super) fn silenced(file: &FileDiff<'_>, moves: &Moves<'_>) -> Vec<Item> {
    let marks = match file.facts.purpose {
        None | Some(Purpose::Templates | Purpose::Database) => IN_CODE,
        Some(purpose) if purpose < Purpose::Docs => IN_SETTINGS,
        Some(_) => return Vec::new(),
    };
    let is_build_tag = |mark: &str| mark.ends_with("build");
    // Most lines have none of these, and are passed over quickly.
    let may_have_one = |line: &&Line<'_>| marks == IN_SETTINGS || line.code().contains(['/', '#', '@']);
    let is_news = |line: &&Line<'_>| {
        line.sign != Sign::Kept && (moves.is_news(line) || file.facts.stat.status == FileStatus::Modified)
    };
    let marked = file.lines.iter().filter(is_news).filter(may_have_one);
    let marked = Vec::from_iter(marked.filter_map(|line| Some((mark_in(line, marks)?, line))));
    let items = marks.split(' ').filter_map(|mark| {
        let with = |sign| {
            marked.iter().filter(move |(own, line)| *own == mark && line.sign == sign).map(|(_, line)| *line)
        };
        let first = with(Sign::Added).find(|line| moves.is_news(line)).or(with(Sign::Added).next())?;
        let more = with(Sign::Added).count().saturating_sub(with(Sign::Removed).count());
        let text = match more {
            _ if is_build_tag(mark) => {
                let is_usual =
                    file.facts.stat.status == FileStatus::Added && !first.code().ends_with("ignore");
                let was = with(Sign::Removed)
                    .next()
                    .map(|line| format!(", was {}", quote(line.code())))
                    .unwrap_or_default();
                (!is_usual).then(|| format!("build tag is now {}{was}", quote(first.code())))?
            }
            0 => return None,
            1 => format!("silences a check: {}", quote(from_mark(first.code(), mark))),
            _ => format!("silences a check in {more} places: {}", quote(from_mark(first.code(), mark))),
        };
        Some(Item::new(Kind::CheckSilenced, file, Some(first.new), text))
    });
    items.collect()
}

/// Without the code before a comment.
fn from_mark<'a>(code: &'a str, mark: &str) -> &'a str {
    let opening = ["//", "/*", "#"].into_iter().find(|opening| mark.starts_with(opening));
    let starts =
        opening.into_iter().flat_map(|opening| code.match_indices(opening)).map(|(at, _)| &code[at..]);
    starts.take(8).find(|rest| rest.replace([' ', '\t'], "").starts_with(mark)).unwrap_or(code)
}
