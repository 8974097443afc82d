//! A Lens as a pull-request description.
//!
//! Invariant: text from the project or from an assistant passes through `plain`, `code` or `label`,
//! so it can make no markup, link, mention or diagram of its own.

use shadowlens_api::lens::{Card, Change, Delta, Excerpt, Lens, Side, Step, StepKind, heads_file};
use shadowlens_api::map::Dependent;
use shadowlens_api::rules::RuleCheck;
use shadowlens_api::text::{code, fenced, one_line};

use super::{JudgedBreak, Shared};
use crate::output::count;

/// GitHub takes 65,536 characters, and a diagram stops being readable long before Mermaid's limits.
const MAX_STEPS_BYTES: usize = 40_000;
const CARDS: usize = 24;
const LISTED: usize = 6;
const BREAKS: usize = 10;

pub fn describe(
    Shared { repo, answer, breaks, more_breaks, problems, more_problems, unused }: &Shared,
) -> String {
    let base = answer.range.base.as_deref().unwrap_or("start");
    let range = code(&format!("{base:.8}..{:.8}", answer.range.head));
    let mut blocks = Vec::new();
    match &answer.lens {
        Some(lens) => {
            let files = lens.steps.iter().map(|step| step.files.len() as u64).sum();
            let size = format!("{} in {}.", count(files, "file"), count(lens.steps.len() as u64, "step"));
            blocks.extend(["## Summary".to_owned(), lens.summary.as_deref().map_or(size, plain)]);
            let titles = lens.quotes.iter().flatten().filter_map(|quote| quote.lines().next());
            blocks.extend(lens.summary.is_none().then(|| bullets(titles.map(plain))));
        }
        None => blocks.push(format!("No code changed in {} over {range}.", plain(repo))),
    }
    let hidden_problems = more_problems + problems.len().saturating_sub(BREAKS) as u64;
    let wrong = problems.iter().take(BREAKS).map(|problem| {
        format!("{}: {}", code(&format!("{}:{}", problem.file, problem.line)), plain(&problem.text))
    });
    blocks.extend(section("Problems", wrong.chain(more(hidden_problems))));
    let hidden_breaks = more_breaks + breaks.len().saturating_sub(BREAKS) as u64;
    let broken = breaks.iter().take(BREAKS).map(broken).chain(more(hidden_breaks));
    blocks.extend(section("What it breaks", broken));
    let left = unused
        .items
        .iter()
        .take(BREAKS)
        .map(|symbol| format!("{} in {}", code(&symbol.name), code(&symbol.file)));
    blocks.extend(section("No longer used", left.chain(more(unused.total.saturating_sub(BREAKS as u64)))));
    let rules = answer.rules.iter().flatten().flat_map(named_rules);
    let failure =
        answer.rules_failure.iter().map(|why| format!("The rules were not checked: {}", plain(why)));
    blocks.extend(section("Rules", rules.chain(failure)));
    if let Some(lens) = &answer.lens {
        let facts = lens.dependencies.iter();
        let facts =
            facts.flat_map(|it| it.facts.iter().map(|fact| plain(&fact.sentence)).chain(more(it.more)));
        blocks.extend(section("Dependencies", facts));
        blocks.extend(diagram(lens));
        blocks.extend(steps(lens));
        let words = lens.words.author.as_ref().map(|it| format!(", with words by {}", plain(it)));
        blocks.push(format!("<sub>Shadowlens's Lens of {range}{}.</sub>", words.unwrap_or_default()));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}

fn section(title: &str, items: impl Iterator<Item = String>) -> Option<String> {
    Some(bullets(items)).filter(|list| !list.is_empty()).map(|list| format!("## {title}\n\n{list}"))
}

fn bullets(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items.map(|item| format!("- {item}"))).join("\n")
}

fn more(hidden: u64) -> Option<String> {
    (hidden > 0).then(|| format!("and {hidden} more"))
}

fn some_of(total: u64, items: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<_> = items.take(LISTED).collect();
    shown.extend(more(total.saturating_sub(shown.len() as u64)));
    shown.join(", ")
}

fn broken(JudgedBreak { summary: found, certain, uses }: &JudgedBreak) -> String {
    let what = match (found.change, &found.now) {
        (Change::Renamed, Some(now)) => format!("was renamed to {}", code(&now.name)),
        (Change::Moved, Some(now)) => format!("moved to {}", code(&now.file)),
        (Change::Unexported, _) => "is no longer exported".to_owned(),
        (Change::Signature, _) => "has a new signature".to_owned(),
        _ => "was removed".to_owned(),
    };
    let dependents = found.dependents.items.iter().map(|it| match it {
        Dependent::Symbol { symbol, .. } => code(&symbol.name),
        Dependent::File { file, .. } => code(file),
    });
    let left = dependents.chain(found.tests.items.iter().map(|file| code(file)));
    let left = match found.dependents.total + found.tests.total {
        0 => some_of(uses.total, uses.items.iter().map(|used| code(&format!("{}:{}", used.file, used.line)))),
        total => some_of(total, left),
    };
    let label = if *certain == Some(false) { "May need updating" } else { "Not updated" };
    format!("{} in {} {what}. {label}: {left}", code(&found.symbol.name), code(&found.symbol.file))
}

fn named_rules(check: &RuleCheck) -> Vec<String> {
    let named = check.matches.iter().map(|found| {
        let because =
            found.rule.because.as_ref().map(|it| format!(" because {}", plain(it))).unwrap_or_default();
        let links = some_of(found.count, found.links.iter().map(|link| code(link)));
        format!("{}{because}: {links}", code(&found.rule.text))
    });
    let edits = check.file.iter().flat_map(|edit| {
        let added = edit.added.iter().map(|rule| format!("Adds the rule {}", code(rule)));
        added.chain(edit.removed.iter().map(|rule| format!("Removes the rule {}", code(rule))))
    });
    let unread =
        check.unread.iter().map(|it| format!("Line {} is not read as a rule: {}", it.line, code(&it.text)));
    named.chain(edits).chain(unread).collect()
}

fn steps(lens: &Lens) -> Vec<String> {
    let mut room = MAX_STEPS_BYTES;
    let told = (1..).zip(&lens.steps).map(|(number, it)| step(number, it));
    let mut told: Vec<_> =
        told.take_while(|text| room.checked_sub(text.len()).map(|left| room = left).is_some()).collect();
    let hidden = (lens.steps.len() - told.len()) as u64;
    told.extend(
        (hidden > 0).then(|| format!("{} did not fit. `--format html` has all.", count(hidden, "more step"))),
    );
    told.insert(0, "## Steps".to_owned());
    told
}

fn step(number: usize, step: &Step) -> String {
    let mut blocks = vec![format!("### {number}. {}", plain(&step.title))];
    blocks.extend(step.body.as_deref().map(plain));
    blocks.extend(step.why.iter().map(|why| format!("> {}", plain(&why.quote))));
    blocks.extend(step.excerpt.as_ref().and_then(|it| excerpt(it, step)));
    let symbols = step.symbols.as_deref().filter(|all| step.kind == Some(StepKind::Code) && !all.is_empty());
    let symbols = symbols.map(|all| {
        let total = step.whole.as_ref().map_or(all.len() as u64, |whole| whole.symbols);
        format!("Symbols: {}", some_of(total, all.iter().map(|it| code(&it.name))))
    });
    let files = some_of(step.files.len() as u64, step.files.iter().map(|file| code(file)));
    blocks.push(bullets(symbols.into_iter().chain([format!("Files: {files}")])));
    blocks.join("\n\n")
}

/// The excerpt's lines, as far as the step's diff shows them.
fn excerpt(Excerpt { path, side, lines, .. }: &Excerpt, step: &Step) -> Option<String> {
    let (own, other) = if *side == Side::Head { ('+', '-') } else { ('-', '+') };
    let moved =
        step.symbols.iter().flatten().find(|it| it.path == *path).and_then(|it| it.base_path.as_ref());
    let is_its_file = |line: &str| {
        heads_file(line, Side::Head, path) || heads_file(line, Side::Base, moved.unwrap_or(path))
    };
    let file = step.diff.split("\ndiff --git ").find(|file| file.lines().take(8).any(is_its_file))?;
    let (mut number, mut shown) = (0u32, String::new());
    for line in file.lines().skip_while(|line| !line.starts_with("@@")) {
        if let Some(header) = line.strip_prefix("@@") {
            number = header.split_once(own)?.1.split([',', ' ']).next()?.parse().ok()?;
        } else if !line.starts_with([other, '\\']) {
            shown.extend((lines.start..=lines.end).contains(&number).then(|| format!("{line}\n")));
            number = number.saturating_add(1);
        }
    }
    (!shown.is_empty()).then(|| fenced("diff", &shown))
}

/// The cards that flows join, changed ones first. Ids are our own numbers.
fn diagram(lens: &Lens) -> Option<String> {
    let is_joined = |card: &&Card| lens.flows.iter().any(|flow| flow.from == card.id || flow.to == card.id);
    let mut cards: Vec<_> = lens.components.iter().filter(|card| is_joined(card) || !card.context).collect();
    cards.sort_by_cached_key(|card| (!is_joined(card), card.context));
    let hidden = cards.split_off(cards.len().min(CARDS)).len() as u64;
    let nodes = cards.iter().enumerate().map(|(number, card)| {
        let is_changed =
            !card.context && matches!(card.delta, Delta::Added | Delta::Modified | Delta::Removed);
        let class = if is_changed { card.delta.to_string() } else { "context".to_owned() };
        format!("  n{number}[\"{}\"]:::{class}\n", label(&card.name))
    });
    let number = |id: &String| cards.iter().position(|card| card.id == *id);
    let flows = lens.flows.iter().filter_map(|flow| {
        Some(format!("  n{} -->|\"{}\"| n{}\n", number(&flow.from)?, label(&flow.label), number(&flow.to)?))
    });
    let classes = [("added", "2da44e"), ("modified", "d4861c"), ("removed", "cf222e"), ("context", "8c959f")];
    let classes =
        classes.map(|(name, colour)| format!("  classDef {name} fill:#{colour}22,stroke:#{colour}\n"));
    let body: String = nodes.chain(flows).chain(classes).collect();
    let cut = if hidden > 0 { format!(" Not drawn: {}.", count(hidden, "more card")) } else { String::new() };
    let key = "Green is new, orange changed, red removed and grey unchanged.";
    (!cards.is_empty())
        .then(|| format!("## How it fits together\n\n```mermaid\nflowchart LR\n{body}```\n\n{key}{cut}"))
}

/// GitHub finds mentions, issue numbers, emoji and bare addresses even in escaped text, but not in code.
fn plain(text: &str) -> String {
    let is_live = |word: &str| {
        word.contains(['@', '#'])
            || word.matches(':').count() > 1
            || ["://", "www.", "GH-", "gh-"].iter().any(|it| word.contains(it))
    };
    let escaped = |(at, word): (usize, &str)| {
        let is_special = |it: char| "\\`*_[]<>&|~$".contains(it) || (at == 0 && "-+=.)".contains(it));
        word.chars().flat_map(|it| is_special(it).then_some('\\').into_iter().chain([it])).collect()
    };
    let line = one_line(text);
    Vec::from_iter(
        line.split_whitespace().enumerate().map(|it| if is_live(it.1) { code(it.1) } else { escaped(it) }),
    )
    .join(" ")
}

/// Mermaid reads `#60;` as that character, and gives it no meaning.
fn label(text: &str) -> String {
    let entity = |it: char| {
        if it.is_alphanumeric() || it == ' ' { it.to_string() } else { format!("#{};", it as u32) }
    };
    // Even in quotes, Mermaid takes a line with "direction LR" in it for that statement.
    Some(String::from_iter(one_line(text).trim().chars().map(entity)).replace("direction ", "direction#32;"))
        .filter(|it| !it.is_empty())
        .unwrap_or("#160;".to_owned())
}

#[test]
fn a_label_is_no_statement_and_a_word_no_link() {
    assert_eq!(label("sets direction LR"), "sets direction#32;LR");
    assert_eq!(plain("see GH-12 :smile:"), "see `GH-12` `:smile:`");
}
