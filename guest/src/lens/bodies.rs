//! A step's body: what its title has no room for, the weightiest first.

use std::collections::HashSet;

use shadowlens_api::changed_files::{FileStatus, Purpose};
use shadowlens_api::lens::{Change, ChangedSymbol, Step, StepKind};

use super::attention::{secrets, tests};
use super::diffs::{FileDiff, Line, Sign};
use super::titles::{file_name, some};
use super::words::STEP_BODY;
use crate::text::{count, cut, quoted};

const NAMED: usize = 3;
const QUOTED_CHARS: usize = 90;
const NEWS_CHARS: usize = 240;
const IMPORTING: [&str; 9] =
    ["import ", "from ", "use ", "pub use ", "using ", "require", "#include", "export {", "export * "];
const NEWS_FILES: [&str; 5] = ["changelog", "changes", "history", "news", "notes"];

/// Without the members of a type that is new or gone as a whole, which go without saying.
pub fn told_symbols(step: &Step) -> Vec<&ChangedSymbol> {
    let symbols = step.symbols.as_deref().unwrap_or_default();
    let wholes = symbols.iter().filter(|symbol| symbol.change >= Some(Change::Added));
    let wholes = HashSet::<_>::from_iter(wholes.map(|symbol| (symbol.path.as_str(), symbol.name.as_str())));
    let is_implied = |symbol: &ChangedSymbol| {
        symbol
            .name
            .match_indices('.')
            .any(|(end, _)| wholes.contains(&(symbol.path.as_str(), &symbol.name[..end])))
    };
    symbols.iter().filter(|symbol| symbol.change > Some(Change::Comments) && !is_implied(symbol)).collect()
}

fn is_import(line: &Line<'_>) -> bool {
    IMPORTING.iter().any(|opening| line.code().starts_with(opening))
}

pub fn changes_imports(file: &FileDiff<'_>) -> bool {
    file.lines.iter().any(|line| line.sign != Sign::Kept && !line.is_comment() && !line.code().is_empty())
}

/// A changed line outside all symbols that calls or assigns something.
pub fn is_statement(file: &FileDiff<'_>, line: &Line<'_>) -> bool {
    let [before, after] = &file.facts.top_level;
    let is_top_level =
        if line.sign == Sign::Added { after.contains(&line.new) } else { before.contains(&line.old) };
    is_top_level
        && !is_import(line)
        && line.code().starts_with(char::is_alphabetic)
        && line.code().contains(['(', '='])
}

pub fn statements<'a>(file: &FileDiff<'a>, sign: Sign) -> Vec<&'a str> {
    let lines = file
        .with(sign)
        .filter(|line| file.facts.stat.status != FileStatus::Deleted && is_statement(file, line));
    lines.map(Line::code).filter(|code| secrets::kind_in(code, secrets::Setting::Code).is_none()).collect()
}

pub fn tests_only_on<'a>(files: &[FileDiff<'a>], sign: Sign) -> Vec<&'a str> {
    let named = |sign| files.iter().flat_map(move |file| tests::named(file, sign)).map(|(_, name)| name);
    let other = HashSet::<_>::from_iter(named(if sign == Sign::Added { Sign::Removed } else { Sign::Added }));
    named(sign).filter(|name| !other.contains(name)).collect()
}

pub fn body(step: &Step, files: &[FileDiff<'_>]) -> String {
    let mut sentences = Vec::new();
    match step.kind {
        Some(StepKind::Code) => of_code(step, files, &mut sentences),
        Some(StepKind::Moves) => {
            sentences.push(format!("{} moved unchanged", count(step.files.len() as u64, "file")))
        }
        _ => sentences.extend(files.iter().filter(|_| step.purpose == Some(Purpose::Docs)).find_map(news)),
    }
    let new_tests =
        Vec::from_iter(tests_only_on(files, Sign::Added).iter().map(|name| quoted(&cut(name, QUOTED_CHARS))));
    sentences.extend((!new_tests.is_empty()).then(|| format!("Newly tested: {}", some(&new_tests, NAMED))));
    let mut room = STEP_BODY;
    let fitting = sentences.into_iter().map(|sentence| sentence + ".");
    let fitting = fitting
        .filter(|sentence| room.checked_sub(sentence.chars().count() + 1).map(|left| room = left).is_some());
    Vec::from_iter(fitting).join(" ")
}

fn of_code(step: &Step, files: &[FileDiff<'_>], sentences: &mut Vec<String>) {
    let symbols = told_symbols(step);
    let with = |change| symbols.iter().filter(move |symbol| symbol.change == Some(change));
    let is_partial = step
        .whole
        .as_ref()
        .is_some_and(|whole| whole.symbols as usize > step.symbols.as_ref().map_or(0, Vec::len));
    let title_words = HashSet::<_>::from_iter(step.title.split([' ', ',']));
    // What the title says in full is not said again.
    let all = |change, one: &str, several: &str| {
        let mut seen = HashSet::new();
        let names = Vec::from_iter(
            with(change)
                .map(|symbol| symbol.name.as_str())
                .filter(|name| *name != "default" && seen.insert(*name)),
        );
        let is_said = !matches!(change, Change::Signature | Change::Export)
            && names.iter().take(NAMED + 1).all(|name| title_words.contains(name));
        let listed = if is_partial && names.len() > NAMED {
            names[..NAMED].join(", ") + " and more"
        } else {
            some(&names, NAMED + 1)
        };
        (!names.is_empty() && !is_said)
            .then(|| format!("{listed} {}", if names.len() == 1 { one } else { several }))
    };
    sentences.extend(all(Change::Removed, "is gone", "are gone"));
    let renamed = with(Change::Renamed)
        .take(NAMED)
        .map(|symbol| (symbol.base_name.as_deref().unwrap_or_default(), &symbol.name));
    sentences.extend(
        renamed.filter(|(old, _)| !title_words.contains(old)).map(|(old, new)| format!("{old} is now {new}")),
    );
    sentences.extend(all(Change::Added, "is new", "are new"));
    sentences.extend(with(Change::Moved).take(2).map(|symbol| {
        format!("{} moved from {}", symbol.name, file_name(symbol.base_path.as_deref().unwrap_or_default()))
    }));
    sentences.extend(all(Change::Signature, "has a new signature", "have new signatures"));
    let top_level = files.iter().filter_map(|file| {
        let (verb, sign) = if statements(file, Sign::Added).is_empty() {
            ("no longer", Sign::Removed)
        } else {
            ("now", Sign::Added)
        };
        let code = cut(statements(file, sign).first()?.trim_end_matches([';', '{', ' ', ':']), QUOTED_CHARS);
        Some(format!("{} {verb} runs {}", file_name(&file.facts.path), quoted(&code)))
    });
    sentences.extend(top_level.take(2));
    sentences
        .extend(step.new_calls.iter().take(NAMED).map(|call| format!("{} now calls {}", call.from, call.to)));
    sentences.extend(all(Change::Code, "changed", "changed"));
    sentences.extend(all(Change::Export, "changed in what is exported", "changed in what is exported"));
    sentences.extend(step.dependencies.iter().flatten().take(NAMED).cloned());
}

/// What a changelog gained, since there the authors tell the change themselves.
fn news(file: &FileDiff<'_>) -> Option<String> {
    let path = file_name(&file.facts.path).to_lowercase();
    let lines = file
        .with(Sign::Added)
        .map(Line::code)
        .take_while(|_| NEWS_FILES.iter().any(|word| path.contains(word)));
    let words = lines
        .filter(|line| secrets::kind_in(line, secrets::Setting::Samples).is_none())
        .flat_map(str::split_whitespace)
        .map(|word| word.replace('`', ""));
    let words = Vec::from_iter(words.filter(|word| word.contains(char::is_alphanumeric)).take(NEWS_CHARS));
    (!words.is_empty())
        .then(|| format!("{} now says “{}”", file_name(&file.facts.path), cut(&words.join(" "), NEWS_CHARS)))
}
