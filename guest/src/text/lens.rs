//! A Lens as prose.

use shadowlens_api::changed_files::{FileStat, FileStatus};
use shadowlens_api::lens::{Change, ChangedSymbol, FactKind, Lens, LensAnswer, Lines, Step};

use super::{count, fenced, join, name, names, quoted, rules, say};
use crate::lens::attention::Attention;
use crate::lens::breaks::Breaks;

pub fn answer(
    repo: &str,
    answer: &LensAnswer,
    (notes, attention): (&[String], &Attention),
    breaks: &Breaks,
) -> String {
    let range = rules::range(&answer.range);
    let mut text = String::new();
    match &answer.lens {
        Some(lens) => {
            let credit = lens
                .words
                .author
                .as_ref()
                .map_or("Not worded yet".to_owned(), |it| format!("Worded by {}", quoted(it)));
            say!(text, "Lens of {}, {range}: {}. {credit}.", name(repo), quoted(&lens.title));
            notes.iter().for_each(|note| say!(text, "{note}"));
            attention.text(&mut text);
            lens.summary.iter().for_each(|summary| say!(text, "Summary: {}", quoted(summary)));
            let limits = join(answer.limits.iter().map(|(kind, limit)| format!("{} {limit}", name(kind))));
            say!(text, "To word it, call write_lens_words with {}.", rules::range_arguments(&answer.range));
            say!(text, "Limits in characters: {limits}.");
            lens.quotes.iter().flatten().for_each(|quote| say!(text, "Quote: {}", quoted(quote)));
        }
        None => {
            // The ShadowGit app has no Lens of files that are no code.
            let what = if attention.was_looked_at() { "Nothing" } else { "No code" };
            say!(text, "{what} changed in {} over {range}, so it has no Lens.", name(repo));
            notes.iter().for_each(|note| say!(text, "{note}"));
        }
    }
    breaks.text(&mut text);
    if let Some(Some(check)) = &answer.rules {
        rules::check(&mut text, check, &answer.range);
    }
    rules::failure(&mut text, answer.rules_failure.as_ref());
    if let Some(lens) = &answer.lens {
        dependencies(&mut text, lens);
        lens.steps.iter().for_each(|it| step(&mut text, it));
        canvas(&mut text, lens);
    }
    text
}

fn all_quoted(texts: &[String]) -> String {
    join(texts.iter().map(|text| quoted(text)))
}

fn dependencies(text: &mut String, lens: &Lens) {
    let Some(dependencies) = &lens.dependencies else { return };
    for fact in &dependencies.facts {
        let steps =
            if fact.steps.is_empty() { String::new() } else { format!(" (steps {})", names(&fact.steps)) };
        // More links of a known kind are no news that needs proof.
        let evidence = if fact.kind == FactKind::Count {
            String::new()
        } else {
            format!(": {}", all_quoted(&fact.evidence))
        };
        say!(text, "Dependency: {}{steps}{evidence}", quoted(&fact.sentence));
    }
    if dependencies.more > 0 {
        say!(text, "And {} more changes of dependency.", dependencies.more);
    }
}

fn step(text: &mut String, step: &Step) {
    say!(text, "\nStep {}: {}", name(&step.id), quoted(&step.title));
    step.body.iter().for_each(|body| say!(text, "{}", quoted(body)));
    let lists = [
        ("Cards", names(&step.components)),
        (
            "Files",
            join(
                step.files
                    .iter()
                    .enumerate()
                    .map(|(at, path)| file(path, step.stats.as_ref().and_then(|all| all.get(at)))),
            ),
        ),
        ("Symbols", symbols(step)),
        ("Dependencies", all_quoted(step.dependencies.as_deref().unwrap_or_default())),
        ("Named by rules", all_quoted(step.rules.as_deref().unwrap_or_default())),
    ];
    lists.iter().filter(|(_, list)| !list.is_empty()).for_each(|(label, list)| say!(text, "{label}: {list}"));
    step.why.iter().for_each(|why| say!(text, "Why: {}", quoted(&why.quote)));
    if let Some(it) = &step.excerpt {
        say!(text, "Excerpt: {} lines {}-{}", name(&it.path), it.lines.start, it.lines.end);
    }
    if let Some(whole) = &step.whole {
        say!(text, "In full it has {} and {}.", count(whole.files, "file"), count(whole.symbols, "symbol"));
    }
    if !step.diff.is_empty() {
        say!(text, "{}", fenced("diff", &step.diff));
    }
}

fn file(path: &str, stat: Option<&FileStat>) -> String {
    let Some(stat) = stat else { return name(path) };
    let status = match stat.status {
        FileStatus::Added => "added ".to_owned(),
        FileStatus::Deleted => "deleted ".to_owned(),
        FileStatus::Moved => format!("was {} ", name(stat.was.as_deref().unwrap_or_default())),
        FileStatus::Modified => String::new(),
    };
    format!("{} ({status}{})", name(path), stat.counts())
}

/// A path is given where it differs from that of the symbol before.
fn symbols(step: &Step) -> String {
    let mut last = step.files.first().filter(|_| step.files.len() == 1);
    join(
        step.symbols
            .iter()
            .flatten()
            .map(|symbol| changed_symbol(symbol, last.replace(&symbol.path) != Some(&symbol.path))),
    )
}

pub fn change(change: Change) -> &'static str {
    match change {
        Change::Unchanged => "unchanged",
        Change::Spacing => "spacing only",
        Change::Comments => "comments only",
        Change::Export | Change::Unexported => "export changed",
        Change::Code => "changed",
        Change::Moved => "moved",
        Change::Signature => "new signature",
        Change::Renamed => "renamed",
        Change::Added => "added",
        Change::Removed => "removed",
    }
}

fn changed_symbol(symbol: &ChangedSymbol, with_path: bool) -> String {
    let span = |side: &str, lines: Option<Lines>| lines.map(|it| format!("{side} {}-{}", it.start, it.end));
    let moved = symbol
        .base_path
        .as_ref()
        .filter(|from| **from != symbol.path)
        .map(|from| format!("from {}", name(from)));
    let renamed = symbol.base_name.as_ref().map(|was| format!("was {}", name(was)));
    let parts = [
        with_path.then(|| name(&symbol.path)),
        symbol.change.map(|it| change(it).to_owned()),
        renamed,
        moved,
        span("base", symbol.base),
        span("head", symbol.head),
    ];
    format!("{} ({})", name(&symbol.name), join(parts.into_iter().flatten()))
}

fn canvas(text: &mut String, lens: &Lens) {
    if !lens.components.is_empty() {
        say!(text, "\nCards:");
    }
    for card in &lens.components {
        let delta = if card.context { "context".to_owned() } else { card.delta.to_string() };
        let members: Vec<_> = card.symbols.iter().filter(|it| **it != card.name).cloned().collect();
        let members = if members.is_empty() { String::new() } else { format!(", with {}", names(&members)) };
        let role = card.role.as_ref().map(|role| format!(": {}", quoted(role))).unwrap_or_default();
        let [id, kind, called, path, delta] =
            [card.id.as_str(), &card.kind, &card.name, &card.path, &delta].map(name);
        say!(text, "  {id} {kind} {called} ({path}), {delta}{members}{role}");
    }
    if !lens.layers.is_empty() {
        say!(
            text,
            "Layers: {}",
            join(lens.layers.iter().map(|it| format!("{} {}", name(&it.id), quoted(&it.name))))
        );
    }
    if !lens.flows.is_empty() {
        let flows = lens
            .flows
            .iter()
            .map(|it| [&it.id, &it.from, &it.label, &it.to].map(|part| name(part)).join(" "));
        say!(text, "Flows: {}", join(flows));
    }
}
