//! A step's title and body, from its facts.

use shadowlens_api::lens::{Card, Change, ChangedSymbol, Delta, Lens, Step, StepKind};

use super::words::{STEP_BODY, STEP_TITLE};
use crate::text::{count, cut};

const NAMED: usize = 3;

/// Words each step that nobody has.
pub fn fill(lens: &mut Lens) {
    for step in &mut lens.steps {
        if step.title.is_empty() {
            step.title = cut(&title(step, &lens.components), STEP_TITLE);
        }
        if step.body.is_none() {
            step.body = Some(body(step)).filter(|body| !body.is_empty());
        }
        step.new_calls.clear();
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `a`, `a and b`, or `a, b and 4 more`.
fn some(names: &[&str], shown: usize) -> String {
    match names {
        [most @ .., last] if names.len() <= shown && !most.is_empty() => {
            format!("{} and {last}", most.join(", "))
        }
        _ if names.len() <= shown => names.concat(),
        _ => format!("{} and {} more", names[..shown].join(", "), names.len() - shown),
    }
}

/// The longest wording that fits, for three names down to one.
fn fitting(wording: impl Fn(usize) -> String) -> String {
    (1..=NAMED).rev().map(&wording).find(|it| it.chars().count() <= STEP_TITLE).unwrap_or_else(|| wording(1))
}

fn title(step: &Step, cards: &[Card]) -> String {
    let is_unique =
        |path: &String| step.files.iter().take(100).filter(|it| file_name(it) == file_name(path)).count() < 2;
    let mut files: Vec<_> =
        step.files.iter().map(|path| if is_unique(path) { file_name(path) } else { path }).collect();
    files.sort_by_key(|name| name.contains("lock"));
    let changed =
        step.components.iter().filter_map(|id| cards.iter().find(|card| card.id == *id && !card.context));
    let phrases: Vec<_> =
        changed.map(|card| phrase(card, step.symbols.as_deref().unwrap_or_default())).collect();
    let opening = match step.kind {
        Some(StepKind::Moves) => "Move",
        Some(StepKind::Tests) => "Tests:",
        Some(StepKind::Other) => "Other files:",
        Some(StepKind::Comments) => "Comments only:",
        Some(StepKind::Spacing) => "Spacing only:",
        _ if phrases.is_empty() => "Change top-level code in",
        _ => {
            let total = step.whole.as_ref().map_or(0, |whole| whole.components as usize).max(phrases.len());
            return fitting(|shown| headline(&phrases[..shown.min(phrases.len())], total, &step.files));
        }
    };
    fitting(|shown| format!("{opening} {}", some(&files, shown)))
}

/// A verb and its object.
fn phrase(card: &Card, symbols: &[ChangedSymbol]) -> (&'static str, String) {
    // Members declared apart from their type say more than its name does.
    let is_apart = card.kind == "type" && !card.symbols.contains(&card.name);
    let name = card.symbols.first().filter(|_| card.symbols.len() == 1 || is_apart).unwrap_or(&card.name);
    let symbol = symbols.iter().find(|it| it.name == *name && it.path == card.path);
    match (symbol.and_then(|it| it.change), &card.delta) {
        (Some(Change::Added), _) | (_, Delta::Added) => ("add", name.clone()),
        (Some(Change::Removed), _) | (_, Delta::Removed) => ("remove", name.clone()),
        (Some(Change::Renamed), _) => (
            "rename",
            format!("{} to {name}", symbol.and_then(|it| it.base_name.as_deref()).unwrap_or_default()),
        ),
        (Some(Change::Moved), _) => ("move", format!("{name} to {}", file_name(&card.path))),
        _ => ("change", name.clone()),
    }
}

fn headline(phrases: &[(&str, String)], total: usize, files: &[String]) -> String {
    let verbs = ["rename", "move", "add", "remove", "change"].into_iter().filter_map(|verb| {
        let objects: Vec<_> =
            phrases.iter().filter(|(it, _)| *it == verb).map(|(_, object)| object.as_str()).collect();
        (!objects.is_empty()).then(|| format!("{verb} {}", objects.join(", ")))
    });
    let mut text = Vec::from_iter(verbs).join(", ");
    text[..1].make_ascii_uppercase();
    if total > phrases.len() {
        let shared = files.iter().map(|path| path.split('/').collect::<Vec<_>>()).reduce(|all, path| {
            all.into_iter().zip(path).take_while(|(a, b)| a == b).map(|it| it.0).collect()
        });
        let is_close =
            |parts: &Vec<&str>| files.iter().all(|path| path.split('/').count() <= parts.len() + 2);
        let place = shared
            .filter(is_close)
            .and_then(|parts| parts.into_iter().rfind(|part| !matches!(*part, "src" | "lib")));
        text += &format!(
            " and {} more{}",
            total - phrases.len(),
            place.map(|it| format!(" in {it}")).unwrap_or_default()
        );
    }
    text
}

fn body(step: &Step) -> String {
    let symbols = step.symbols.as_deref().unwrap_or_default();
    let with = |change| symbols.iter().filter(move |it| it.change == Some(change));
    // The members of a new or removed type go without saying.
    let is_implied = |it: &&ChangedSymbol| {
        symbols.iter().any(|outer| {
            outer.change == it.change
                && it.name.strip_prefix(&outer.name).is_some_and(|rest| rest.starts_with('.'))
        })
    };
    let all = |change, one: &str, several: &str| {
        let names: Vec<_> = with(change)
            .filter(|it| change < Change::Added || !is_implied(it))
            .map(|it| it.name.as_str())
            .collect();
        let is_partial = step.whole.as_ref().is_some_and(|whole| whole.symbols as usize > symbols.len());
        let listed = if is_partial && names.len() > NAMED {
            names[..NAMED].join(", ") + " and more"
        } else {
            some(&names, NAMED)
        };
        (!names.is_empty()).then(|| format!("{listed} {}", if names.len() == 1 { one } else { several }))
    };
    let mut sentences: Vec<_> = step.dependencies.iter().flatten().take(NAMED).cloned().collect();
    sentences.extend(
        with(Change::Renamed)
            .take(NAMED)
            .map(|it| format!("{} is now {}", it.base_name.as_deref().unwrap_or_default(), it.name)),
    );
    sentences.extend(with(Change::Moved).take(2).map(|it| {
        format!("{} moved from {}", it.name, file_name(it.base_path.as_deref().unwrap_or_default()))
    }));
    sentences.extend(all(Change::Signature, "has a new signature", "have new signatures"));
    sentences
        .extend(step.new_calls.iter().take(NAMED).map(|call| format!("{} now calls {}", call.from, call.to)));
    sentences.extend(all(Change::Added, "is new", "are new"));
    sentences.extend(all(Change::Removed, "is gone", "are gone"));
    sentences.extend(
        all(Change::Code, "changed", "changed")
            .filter(|_| step.new_calls.is_empty() && !step.title.starts_with("Change")),
    );
    sentences.extend(all(Change::Export, "changed in what is exported", "changed in what is exported"));
    sentences.extend(
        (step.kind == Some(StepKind::Moves))
            .then(|| format!("{} moved unchanged", count(step.files.len() as u64, "file"))),
    );
    let mut length = 0;
    let fitting = sentences.into_iter().map(|it| it + ".").filter(|it| {
        length += it.chars().count() + 1;
        length <= STEP_BODY
    });
    Vec::from_iter(fitting).join(" ")
}
