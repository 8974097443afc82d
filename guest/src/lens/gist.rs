//! The few changed lines of a step that tell most. They may end up in a pull request, so no key is among them.

use std::collections::HashSet;

use shadowlens_api::changed_files::{FileStatus, Purpose};
use shadowlens_api::lens::{Change, Gist, Step, StepKind};

use super::attention::checks::is_directive;
use super::attention::secrets::{self, Setting};
use super::budget::ranked_hunks;
use super::diffs::{FileDiff, Line, Sign};
use crate::text::cut;

const LINES: usize = 10;
/// A manifest with more changed ones is told by them alone.
const DEPENDENCIES: usize = 50;
const LINE_CHARS: usize = 110;

pub fn of(step: &Step, files: &[FileDiff<'_>]) -> Option<Gist> {
    let is_readable = |file: &&FileDiff<'_>| {
        let is_settings = super::titles::file_name(&file.facts.path).starts_with(".env");
        file.facts.stat.status != FileStatus::Deleted
            && !file.lines.is_empty()
            && !file.facts.is_lock
            && !is_settings
    };
    let is_told_by_names = matches!(step.kind, Some(StepKind::Moves | StepKind::Spacing))
        || step.purpose == Some(Purpose::Generated);
    let file = files.iter().find(is_readable).filter(|_| !is_told_by_names)?;
    let is_code = matches!(step.kind, Some(StepKind::Code | StepKind::Tests));
    // Those are told by name and version. A line that only gained a comma comes with them.
    let without_comma = |line: &Line<'_>| line.code().trim_end_matches(',').to_owned();
    let [before, after] = [Sign::Removed, Sign::Added].map(|sign| {
        HashSet::<_>::from_iter(
            file.with(sign).filter(|_| !file.facts.dependencies.is_empty()).map(without_comma),
        )
    });
    let names_a_dependency = |line: &Line<'_>| {
        let (code, mut changed) =
            (line.code().to_lowercase(), file.facts.dependencies.iter().take(DEPENDENCIES));
        file.facts.dependencies.len() > DEPENDENCIES
            || changed.any(|change| code.contains(&change.name.to_lowercase()))
            || (before.contains(&without_comma(line)) && after.contains(&without_comma(line)))
    };
    let is_telling = |line: &&Line<'_>| {
        line.sign != Sign::Kept
            && line.code().contains(char::is_alphanumeric)
            && !(is_code && line.is_comment() && !is_directive(line))
            && !names_a_dependency(line)
    };
    let mut lines = Vec::from_iter(file.lines.iter().filter(is_telling));
    lines.first()?;
    let (all, mut seen) = (lines.len(), HashSet::new());
    lines.retain(|line| seen.insert((line.sign == Sign::Added, line.code())));
    if lines.len() > LINES {
        // What was removed as a whole is told by its name.
        let symbols = step.symbols.iter().flatten().filter(|symbol| symbol.path == file.facts.path);
        let mut living =
            symbols.filter(|symbol| symbol.change > Some(Change::Comments) && symbol.head.is_some());
        let of_symbol = living.find_map(|symbol| {
            Some(Vec::from_iter(lines.iter().copied().filter(|line| line.is_in(symbol))))
                .filter(|own| !own.is_empty())
        });
        let of_hunk = || {
            Some(file.lines[ranked_hunks(step, file).first()?.clone()].iter().filter(is_telling).collect())
        };
        lines = of_symbol.or_else(of_hunk)?;
    }
    let added = lines.iter().filter(|line| line.sign == Sign::Added).count();
    let removed = (lines.len() - added).min((LINES / 3).max(LINES.saturating_sub(added)));
    let mut room = [removed, LINES - removed];
    lines.retain(|line| {
        let left = &mut room[usize::from(line.sign == Sign::Added)];
        left.checked_sub(1).map(|fewer| *left = fewer).is_some()
    });
    let more = (lines.len() < all).then(|| "…".to_owned());
    // In a file of settings, the line above tells whose value this is.
    let above = file.lines.iter().take_while(|line| line.sign == Sign::Kept).last();
    let is_setting = all <= 2 && step.purpose.is_some_and(|purpose| purpose < Purpose::Docs);
    lines.splice(..0, above.filter(|line| is_setting && !line.code().is_empty()));
    let indent = lines
        .iter()
        .map(|line| line.text().len() - line.text().trim_start_matches([' ', '\t']).len())
        .min()?;
    let setting =
        if is_code && file.facts.purpose.is_none() { Setting::Code } else { Setting::Configuration };
    let has_private_key = file.lines.iter().any(|line| line.code().contains("PRIVATE KEY-----"));
    let shown = lines.iter().map(|line| {
        let text = if has_private_key || secrets::kind_in(line.code(), setting).is_some() {
            "[a key]"
        } else {
            &line.text()[indent..]
        };
        format!("{}{}", line.mark(), cut(text, LINE_CHARS))
    });
    Some(Gist { path: file.facts.path.clone(), lines: shown.chain(more).collect() })
}
