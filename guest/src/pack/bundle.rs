//! The evidence for one objective, within a size.

use shadowlens_api::pack::{EditSite, EditSites, Evidence, RankedFile, RankedSymbol};

use super::markdown::{cite, code, place};
use super::pages::{change, generated};
use crate::size::chars;
use crate::text::{count, cut, fenced, join, listed, short};

const HEADINGS: [&str; 4] = ["Files", "Symbols", "Usually changed with them", "History"];
/// For the headings, and the line on what was left out.
const RESERVED_CHARS: usize = 200;

fn file(it: &RankedFile) -> String {
    let marks = [(it.is_seed, ", given"), (it.is_test, ", a test")]
        .map(|(is_so, mark)| if is_so { mark } else { "" })
        .concat();
    let terms =
        if it.terms.is_empty() { String::new() } else { format!(", has {}", code(&it.terms.join(" "))) };
    let lines =
        it.lines.iter().map(|it| format!("  - {} {}\n", cite(&it.file, it.line), code(&cut(&it.text, 120))));
    format!("- {}{marks}{terms}\n{}", code(&it.file), String::from_iter(lines))
}

fn symbol(RankedSymbol { name, source, dependents, tests }: &RankedSymbol) -> String {
    let lines = code(&format!("{}:{}-{}", source.file, source.start_line, source.end_line));
    let (dependents, tests) = (listed(dependents, place), listed(tests, place));
    let cut = if source.truncated { ", its start" } else { "" };
    format!(
        "{} ({lines}{cut}). Used by: {dependents}. Tests: {tests}.\n\n{}\n\n",
        code(name),
        fenced("", &source.content)
    )
}

fn edit_site(site: &EditSite) -> String {
    let first = site.lines.items.first().copied().unwrap_or(1);
    let later = site.lines.items.iter().skip(1).map(|line| format!(", {line}"));
    let more = if site.lines.total > site.lines.items.len() as u64 { ", …" } else { "" };
    let marks = [(!site.is_bound, " (by name)"), (site.is_generated, " (generated)")];
    let marks = marks.map(|(is_so, mark)| if is_so { mark } else { "" }).concat();
    format!("- {}{}{more}{marks}\n", cite(&site.file, first), String::from_iter(later))
}

/// As many files as fit in `room`.
fn edit_sites(sites: &EditSites, mut room: usize) -> String {
    let owner = sites.owner.as_ref().map(|owner| format!(" of {}", code(owner))).unwrap_or_default();
    let lines = sites.files.items.iter().map(edit_site);
    let lines = Vec::from_iter(
        lines.take_while(|line| room.checked_sub(chars(line)).map(|left| room = left).is_some()),
    );
    let mut text = format!("\n## Where {}{owner} is spelt\n\n{}", code(&sites.name), lines.concat());
    if sites.files.total > lines.len() as u64 {
        text += &format!("- and {} more\n", sites.files.total - lines.len() as u64);
    }
    if sites.others > 0 {
        text += &format!(
            "\nThe word is in {} too, with nothing to tie it to this.\n",
            count(sites.others, "other file")
        );
    }
    text
}

/// The best of each kind of evidence comes before the second best of any.
pub fn bundle(objective: &str, evidence: &Evidence, max_chars: usize) -> String {
    let terms = join(evidence.terms.iter().map(|(term, files)| format!("{} {files}", code(term))));
    let mut text = format!(
        "# Bundle\n\nFor {}, from snapshot {}. The order is an inference.\n",
        code(&cut(objective, 300)),
        short(&evidence.snapshot)
    );
    let terms = format!("Files with each term: {terms}.\n");
    text += if chars(&text) + chars(&terms) < max_chars / 2 { &terms } else { "" };
    text.extend(evidence.edit_sites.iter().map(|sites| edit_sites(sites, max_chars / 3)));
    let groups =
        String::from_iter(evidence.generated.iter().take(3).map(|group| format!("- {}\n", generated(group))));
    if !groups.is_empty() && chars(&text) + chars(&groups) < max_chars / 2 {
        text += &format!("\n## Generated files\n\n{groups}");
    }
    let partners = evidence.partners.iter().map(|it| {
        format!(
            "- {}, in {} of the {} of {}\n",
            code(&it.partner),
            it.together,
            count(it.changes.into(), "change"),
            code(&it.file)
        )
    });
    let changes = evidence.changes.iter().map(|it| {
        format!("- {}, among them {}\n", change(it), join(it.files.items.iter().map(|it| code(it))))
    });
    let kinds: [Vec<String>; 4] = [
        evidence.files.items.iter().map(file).collect(),
        evidence.symbols.iter().map(symbol).collect(),
        partners.collect(),
        changes.collect(),
    ];
    let (mut room, mut chosen) =
        (max_chars.saturating_sub(chars(&text) + RESERVED_CHARS), <[String; 4]>::default());
    let mut left_out = evidence.files.total - evidence.files.items.len() as u64;
    for rank in 0..kinds.iter().map(Vec::len).max().unwrap_or(0) {
        for (item, section) in
            kinds.iter().zip(&mut chosen).filter_map(|(all, section)| Some((all.get(rank)?, section)))
        {
            match room.checked_sub(chars(item)) {
                Some(left) => (room, *section) = (left, format!("{section}{item}")),
                None => left_out += 1,
            }
        }
    }
    for (heading, section) in HEADINGS.iter().zip(chosen).filter(|(_, section)| !section.is_empty()) {
        text += &format!("\n## {heading}\n\n{}\n", section.trim_end());
    }
    if evidence.files.total == 0 {
        text += "\nNo file has any of the terms. Give other `terms`, or `files`.\n";
    } else if left_out > 0 {
        text +=
            &format!("\nLeft out: {}. Raise `max_chars`, or use search.\n", count(left_out, "lesser item"));
    }
    text
}
