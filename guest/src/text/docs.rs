//! Docs pages.

use shadowlens_api::docs::{Changes, DependencyChange, Facts, Neighbour, Page, PageKey, Piece, State, Words};

use super::{count, join, listed, name, names, quoted, say, section, short};

pub fn key(key: &PageKey) -> String {
    key.area.as_ref().map_or("the overview".to_owned(), |id| format!("area {}", name(id)))
}

pub fn dependency(DependencyChange { from, to, is_new }: &DependencyChange) -> String {
    format!("{} {} depends on {}.", name(from), if *is_new { "now" } else { "no longer" }, name(to))
}

pub fn page(text: &mut String, page: &Page) {
    let state = match &page.state {
        State::NoWords => "has no words".to_owned(),
        State::Current => "is current".to_owned(),
        State::Behind => format!(
            "is behind by {}",
            count(page.changes.as_ref().map_or(0, |changes| changes.count), "change")
        ),
        State::NotInMap => "is not an area of the map".to_owned(),
        State::NotCounted => {
            format!("may be behind: {}", quoted(page.count_failure.as_deref().unwrap_or_default()))
        }
        State::Other(state) => format!("is {}", name(state)),
    };
    let renamed = page.renamed_from.as_ref().map(|id| format!(" It was {}.", name(id)));
    say!(text, "\nThe page of {} {state}.{}", key(&page.page), renamed.unwrap_or_default());
    page.facts.iter().for_each(|known| facts(text, known));
    page.rules.iter().for_each(|rule| say!(text, "Rule: {}", quoted(rule)));
    if let Some(version) = &page.words {
        say!(text, "Words by {}, as of {}:", name(&version.author), short(&version.at));
        words(text, &version.words);
    }
    page.changes.iter().for_each(|since| changes(text, since));
    for former in &page.former {
        say!(text, "It holds files of {}, whose page said:", name(&former.area));
        words(text, &former.words);
    }
}

fn facts(text: &mut String, facts: &Facts) {
    match facts {
        Facts::Area(area) => {
            say!(text, "{}, {}.", count(area.files, "file"), count(area.symbols, "symbol"));
            for (heading, all) in [("Depends on", &area.depends_on), ("Used by", &area.depended_on_by)] {
                if !all.is_empty() {
                    let each =
                        all.iter().map(|Neighbour { id, count, .. }| format!("{} ({count})", name(id)));
                    say!(text, "{heading}: {}", join(each));
                }
            }
            section(text, "Most used", &area.most_depended, |used| {
                format!("{} in {} ({})", name(&used.symbol.name), name(&used.symbol.file), used.dependents)
            });
            section(text, "Call chains", &area.processes, |label| quoted(label));
        }
        Facts::Overview(all) => {
            say!(text, "{}, {}.", count(all.counts.files, "file"), count(all.counts.symbols, "symbol"));
            say!(
                text,
                "Areas: {}",
                listed(&all.areas, |area| format!("{} ({})", name(&area.id), count(area.files, "file")))
            );
            say!(
                text,
                "Links: {}",
                listed(&all.links, |link| format!("{} -> {}", name(&link.from.id), name(&link.to.id)))
            );
        }
    }
}

fn words(text: &mut String, Words { summary, body }: &Words) {
    let linked = |piece: &Piece| {
        piece.target().map_or(piece.text.clone(), |target| format!("[{}]({target})", piece.text))
    };
    say!(text, "  {}", quoted(summary));
    body.iter().for_each(|pieces| say!(text, "  {}", quoted(&String::from_iter(pieces.iter().map(linked)))));
}

fn changes(text: &mut String, since: &Changes) {
    section(text, "Changed since", &since.symbols, |symbol| {
        format!("{} in {} ({})", name(&symbol.name), name(&symbol.path), symbol.change)
    });
    since.dependencies.iter().for_each(|sentence| say!(text, "{}", super::one_line(sentence)));
    since.gone_links.iter().for_each(|link| say!(text, "A link leads nowhere: {}", quoted(link)));
    for (kind, turnover) in [("Areas", &since.areas), ("Layers", &since.layers)] {
        let lists =
            turnover.iter().flat_map(|turnover| [("added", &turnover.added), ("removed", &turnover.removed)]);
        lists
            .filter(|(_, all)| !all.is_empty())
            .for_each(|(what, all)| say!(text, "{kind} {what}: {}", names(all)));
    }
}
