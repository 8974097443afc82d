//! A Lens as a pull-request description.
//!
//! Invariant: text from the project or from an assistant passes through `plain`, `code` or `fenced`,
//! so it can make no markup, link, mention or diagram of its own.

use shadowlens_api::changed_files::{FileStat, FileStatus, Purpose};
use shadowlens_api::lens::{Change, Excerpt, Fact, FactKind, Gist, Lens, Side, Step, StepKind, heads_file};
use shadowlens_api::map::Dependent;
use shadowlens_api::rules::RuleCheck;
use shadowlens_api::text::{code, fenced, one_line};

use super::diagram::{When, diagram};
use super::{Attention, JudgedBreak, Shared};
use crate::markup::{escape, plain};
use crate::output::count;

/// GitHub takes 65,536 characters.
const MAX_STEPS_BYTES: usize = 40_000;
/// So many steps show their core lines.
const GISTS: usize = 3;
const LISTED: usize = 6;
const BREAKS: usize = 10;

pub fn describe(shared: &Shared, with_diagram: When, is_full: bool) -> String {
    let Shared { repo, answer, breaks, more_breaks, problems, more_problems, unused, .. } = shared;
    let [listed, most] = if is_full { [usize::MAX; 2] } else { [LISTED, BREAKS] };
    let base = answer.range.base.as_deref().unwrap_or("start");
    let range = code(&format!("{base:.8}..{:.8}", answer.range.head));
    let mut blocks = Vec::new();
    match &answer.lens {
        Some(lens) => {
            blocks.extend(["## Summary".to_owned(), summary(lens)]);
            let titles = lens.quotes.iter().flatten().filter_map(|quote| quote.lines().next());
            blocks.extend(lens.summary.is_none().then(|| bullets(titles.map(plain))));
        }
        None if !shared.attention.is_empty() => {}
        None => blocks.push(format!("Nothing changed in {} over {range}.", plain(repo))),
    }
    let notes = String::from_iter(shared.notes.iter().map(|note| format!(" {}", plain(note))));
    blocks.extend(section("Attention", attention(&shared.attention, most)));
    let hidden_problems = more_problems + problems.len().saturating_sub(most) as u64;
    let wrong = problems.iter().take(most).map(|problem| {
        format!("{}: {}", code(&format!("{}:{}", problem.file, problem.line)), plain(&problem.text))
    });
    blocks.extend(section("Problems", wrong.chain(more(hidden_problems))));
    let hidden_breaks = more_breaks + breaks.len().saturating_sub(most) as u64;
    let broken = breaks.iter().take(most).map(|found| broken(found, listed)).chain(more(hidden_breaks));
    blocks.extend(section("What it breaks", broken));
    let left = unused
        .items
        .iter()
        .take(most)
        .map(|symbol| format!("{} in {}", code(&symbol.name), code(&symbol.file)));
    blocks.extend(section("No longer used", left.chain(more(unused.total.saturating_sub(most as u64)))));
    let rules = answer.rules.iter().flatten().flat_map(|check| named_rules(check, listed));
    let failure =
        answer.rules_failure.iter().map(|why| format!("The rules were not checked: {}", plain(why)));
    blocks.extend(section("Rules", rules.chain(failure)));
    if let Some(lens) = &answer.lens {
        // That there are a few more links than before is news to nobody.
        let is_told = |fact: &&Fact| is_full || fact.kind != FactKind::Count;
        let facts = lens.dependencies.iter();
        let facts = facts.flat_map(|it| {
            it.facts.iter().filter(is_told).map(|fact| plain(&fact.sentence)).chain(more(it.more))
        });
        blocks.extend(section("Dependencies", facts));
        blocks.extend(steps(lens, listed));
        blocks.extend(diagram(lens, with_diagram));
        let words = lens.words.author.as_ref().map(|it| format!(", with words by {}", plain(it)));
        blocks.push(format!("<sub>Shadowlens's Lens of {range}{}.{notes}</sub>", words.unwrap_or_default()));
    } else {
        blocks.push(notes.trim().to_owned());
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

fn some_of(total: u64, items: impl Iterator<Item = String>, listed: usize) -> String {
    let mut shown: Vec<_> = items.take(listed).collect();
    shown.extend(more(total.saturating_sub(shown.len() as u64)));
    shown.join(", ")
}

fn broken(JudgedBreak { summary: found, certain, uses }: &JudgedBreak, listed: usize) -> String {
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
        0 => some_of(
            uses.total,
            uses.items.iter().map(|used| code(&format!("{}:{}", used.file, used.line))),
            listed,
        ),
        total => some_of(total, left, listed),
    };
    let label = if *certain == Some(false) { "May need updating" } else { "Not updated" };
    format!("{} in {} {what}. {label}: {left}", code(&found.symbol.name), code(&found.symbol.file))
}

fn named_rules(check: &RuleCheck, listed: usize) -> Vec<String> {
    let named = check.matches.iter().map(|found| {
        let because =
            found.rule.because.as_ref().map(|it| format!(" because {}", plain(it))).unwrap_or_default();
        let links = some_of(found.count, found.links.iter().map(|link| code(link)), listed);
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

fn summary(lens: &Lens) -> String {
    let stats = || lens.steps.iter().flat_map(|step| step.stats.iter().flatten());
    let files = count(lens.steps.iter().map(|step| step.files.len() as u64).sum(), "file");
    let (added, removed): (u64, u64) =
        (stats().filter_map(|stat| stat.added).sum(), stats().filter_map(|stat| stat.removed).sum());
    let lines = if stats().next().is_some() { format!(" (+{added} -{removed})") } else { String::new() };
    let size = format!("{files}{lines} in {}.", count(lens.steps.len() as u64, "step"));
    lens.summary.as_deref().map_or(size, plain)
}

/// Items that say the same of several files share a line, and each kind has its own limit, so that none hides another.
fn attention(items: &[Attention], most: usize) -> impl Iterator<Item = String> {
    let place =
        |item: &Attention| code(&item.line.map_or(item.file.clone(), |line| format!("{}:{line}", item.file)));
    items.chunk_by(|one, other| one.kind == other.kind).flat_map(move |own| {
        let heading = match own[0].kind.as_str() {
            "file_deleted" => Some("Deleted"),
            "ci_or_rules" => Some("CI, deployment or rules changed"),
            _ => None,
        };
        let lines =
            own.iter().take(most).map(|item| format!("{}: {}", place(item), with_quotes_as_code(&item.text)));
        match heading {
            Some(heading) => {
                vec![format!("{heading}: {}", some_of(own.len() as u64, own.iter().map(place), most))]
            }
            None => lines.chain(more(own.len().saturating_sub(most) as u64)).collect(),
        }
    })
}

/// The component quotes the project's text as JSON.
fn with_quotes_as_code(mut text: &str) -> String {
    let mut parts = Vec::new();
    while let Some(start) = text.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&text[start..]).into_iter::<String>();
        let Some(Ok(quoted)) = strings.next() else { break };
        let gap = if text[..start].ends_with(' ') { " " } else { "" };
        parts.push(format!("{}{gap}{}", escape(&text[..start], parts.is_empty()), code(&quoted)));
        text = &text[start + strings.byte_offset()..];
        parts.extend(text.starts_with(' ').then(|| " ".to_owned()));
    }
    parts.concat() + &escape(text, parts.is_empty())
}

fn steps(lens: &Lens, listed: usize) -> Vec<String> {
    let (mut room, mut gists) = (if listed == usize::MAX { listed } else { MAX_STEPS_BYTES }, 0);
    let told = (1..).zip(&lens.steps).map(|(number, own)| {
        let is_core =
            matches!(own.kind, Some(StepKind::Code | StepKind::Other)) && own.purpose < Some(Purpose::Docs);
        let has_gist =
            own.gist.is_some() && own.excerpt.is_none() && (number == 1 || is_core) && gists < GISTS;
        gists += usize::from(has_gist);
        step(number, own, has_gist, lens.words.author.is_some(), listed)
    });
    let mut told: Vec<_> =
        told.take_while(|text| room.checked_sub(text.len()).map(|left| room = left).is_some()).collect();
    let hidden = (lens.steps.len() - told.len()) as u64;
    told.extend(
        (hidden > 0).then(|| format!("{} did not fit. `--full` has all.", count(hidden, "more step"))),
    );
    told.insert(0, "## Steps".to_owned());
    told
}

fn step(number: usize, step: &Step, has_gist: bool, is_worded: bool, listed: usize) -> String {
    let mut blocks = vec![format!("### {number}. {}", plain(&step.title))];
    blocks.extend(step.body.as_deref().map(if is_worded { plain } else { with_quotes_as_code }));
    blocks.extend(step.why.iter().map(|why| format!("> {}", plain(&why.quote))));
    let files = step
        .files
        .iter()
        .enumerate()
        .take(listed)
        .map(|(at, path)| file(path, step.stats.as_ref().and_then(|all| all.get(at))));
    blocks.push(bullets(files.chain(more(step.files.len().saturating_sub(listed) as u64))));
    let gist = step.gist.as_ref().filter(|_| has_gist).map(|Gist { path, lines }| {
        let heading = (step.files.len() > 1).then(|| format!("@@ {path} @@"));
        fenced(
            "diff",
            &Vec::from_iter(heading.iter().chain(lines).map(|line| one_line(&line.replace('\t', "  "))))
                .join("\n"),
        )
    });
    blocks.extend(step.excerpt.as_ref().and_then(|chosen| excerpt(chosen, step)).or(gist));
    blocks.join("\n\n")
}

fn file(path: &str, stat: Option<&FileStat>) -> String {
    let Some(stat) = stat else { return code(path) };
    let status = match stat.status {
        FileStatus::Added => "added, ".to_owned(),
        FileStatus::Deleted => "deleted, ".to_owned(),
        FileStatus::Moved => format!("was {}, ", code(stat.was.as_deref().unwrap_or_default())),
        FileStatus::Modified => String::new(),
    };
    format!("{} {status}{}", code(path), stat.counts())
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
