//! Statements that drop a table or column, and those that a schema no longer has.

use std::collections::HashSet;

use shadowlens_api::changed_files::Purpose;

use super::{Item, Kind, Moves, quote};
use crate::lens::diffs::{FileDiff, Line, Sign};
use crate::text::name;

const DROPS: [&str; 9] = [
    "drop table",
    "drop column",
    "drop database",
    "drop schema",
    "truncate table",
    "drop_table",
    "drop_column",
    "deletemodel(",
    "removefield(",
];
/// What `ALTER TABLE` can drop without losing a row's data.
const NO_DATA: [&str; 8] = ["constraint", "index", "key", "primary", "foreign", "default", "not", "check"];
/// How the types of columns begin.
const TYPES: &str = "int bigint smallint tinyint serial bigserial text varchar char string bool date time numeric decimal \
    real double float json uuid blob bytea";

fn words(line: &Line<'_>) -> Vec<String> {
    let words = line.code().split(|letter: char| letter.is_whitespace() || "(;,".contains(letter));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn drops(line: &Line<'_>) -> bool {
    let (lower, words) = (line.code().to_lowercase(), words(line));
    let drops_a_column = lower.contains("alter table")
        && words.windows(2).any(|pair| pair[0] == "drop" && !NO_DATA.contains(&pair[1].as_str()));
    DROPS.iter().any(|words| lower.contains(words)) || lower.starts_with("truncate ") || drops_a_column
}

fn table(line: &Line<'_>) -> Option<String> {
    let lower = line.code().to_lowercase();
    let rest = lower.strip_prefix("create table ").or(lower.strip_prefix("model "))?;
    Some(rest.trim_start_matches("if not exists ").split([' ', '(']).next()?.to_owned())
}

fn column(line: &Line<'_>) -> Option<String> {
    let [column, kind, ..] = &words(line)[..] else { return None };
    let is_declared =
        line.text() != line.code() && TYPES.split_whitespace().any(|start| kind.starts_with(start));
    is_declared.then(|| column.clone())
}

pub(super) fn dropped(file: &FileDiff<'_>, moves: &Moves<'_>) -> Vec<Item> {
    let facts = file.facts;
    let is_schema = facts.purpose == Some(Purpose::Database);
    if facts.is_test || !(is_schema || ["migrat", "alembic"].iter().any(|word| facts.path.contains(word))) {
        return Vec::new();
    }
    let kept =
        HashSet::<_>::from_iter(file.with(Sign::Added).filter_map(|line| table(line).or(column(line))));
    // What follows undoes the migration, and does not run with it.
    let undoes = |line: &Line<'_>| {
        ["def down", "function down", "async down", "exports.down"]
            .iter()
            .any(|mark| line.code().contains(mark))
    };
    let lines = file.lines.iter().take_while(|line| !undoes(line) && !facts.path.ends_with("down.sql"));
    let mut is_in_lost_table = false;
    let found = lines.filter_map(|line| {
        is_in_lost_table &= line.sign == Sign::Removed;
        if !moves.is_news(line) || line.is_comment() {
            return None;
        } else if line.sign == Sign::Added {
            let text = drops(line).then(|| format!("drops data: {}", quote(line.code())))?;
            return Some(Item::new(Kind::DataDropped, file, Some(line.new), text));
        }
        let (what, gone) = match table(line) {
            Some(table) => ("table", table),
            None => ("column", column(line).filter(|_| !is_in_lost_table)?),
        };
        let is_lost = is_schema && !kept.contains(&gone);
        is_in_lost_table |= is_lost && what == "table";
        is_lost.then(|| {
            Item::new(Kind::DataDropped, file, None, format!("no longer has the {what} {}", name(&gone)))
        })
    });
    found.collect()
}
