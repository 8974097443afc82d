//! The map's summary and areas as prose.

use shadowlens_api::map::{AreaAnswer, AreaCount, AreaView, Gaps, MapAsOf, Summary, Symbol};

use super::{count, join, listed, name, names, quoted, say, section, short};

pub fn freshness(repo: &str, as_of: &MapAsOf) -> String {
    let mut text =
        format!("Map of {} at snapshot {} ({})", name(repo), short(&as_of.snapshot), name(&as_of.time));
    if as_of.behind > 0 || as_of.changed_files.total > 0 {
        let changed = listed(&as_of.changed_files, |file| name(file));
        text += &format!(", {} behind. Changed since: {changed}", count(as_of.behind, "snapshot"));
    }
    text + "."
}

pub fn symbol(symbol: &Symbol) -> String {
    format!("{} ({}:{})", name(&symbol.name), name(&symbol.file), symbol.line)
}

pub fn by_area(areas: &[AreaCount]) -> String {
    super::some_of(areas.iter().map(|it| format!("{} {}", name(&it.area), it.count)), 0)
}

pub fn near(names_near: &[String]) -> String {
    if names_near.is_empty() { String::new() } else { format!(" Near: {}.", names(names_near)) }
}

pub fn summary(text: &mut String, summary: &Summary) {
    let all = &summary.counts;
    let counts = [
        (all.files, "file"),
        (all.symbols, "symbol"),
        (all.areas, "area"),
        (all.calls, "call"),
        (all.processes, "process"),
    ];
    say!(text, "{}.", join(counts.map(|(number, noun)| count(number, noun))));
    if summary.layers.iter().any(|layer| !layer.name.is_empty()) {
        let layers = summary.layers.iter().filter(|it| !it.name.is_empty());
        let layers =
            layers.map(|it| format!("{} ({}, {})", name(&it.name), name(&it.kind), count(it.files, "file")));
        say!(text, "Layers: {}", join(layers));
    }
    section(text, "Areas", &summary.areas, |area| {
        let place = if area.path == area.label || area.path.is_empty() {
            String::new()
        } else {
            format!(" ({})", name(&area.path))
        };
        format!(
            "{}{place}: {}, {}{}",
            name(&area.label),
            count(area.files, "file"),
            count(area.symbols, "symbol"),
            if area.generated { ", generated" } else { "" }
        )
    });
    section(text, "Links", &summary.links, |link| {
        format!("{} -> {}: {}", name(&link.from), name(&link.to), link.count)
    });
    section(text, "Processes", &summary.processes, |it| {
        format!("{} through {}", quoted(&it.label), names(&it.areas))
    });
    if let Some(cycles) = &summary.cycles {
        section(text, "Import cycles", cycles, |cycle| {
            let path: Vec<_> = cycle.path.iter().chain(cycle.path.first()).map(|file| name(file)).collect();
            format!("{}, such as {}", count(cycle.files, "file"), path.join(" -> "))
        });
    }
    if let Some(packages) = &summary.packages {
        section(text, "External packages", packages, |it| {
            format!(
                "{}: {} in {}",
                name(&it.name),
                count(it.files, "file"),
                listed(&it.areas, |area| name(area))
            )
        });
    }
}

pub fn gaps(text: &mut String, gaps: Option<&Gaps>) {
    let Some(gaps) = gaps else { return };
    section(text, "Not read, so uses there are missing", &gaps.skipped, |it| {
        format!("{}: {}", name(&it.path), super::one_line(&it.reason))
    });
    if gaps.syntax_errors.total > 0 {
        say!(text, "Read in part, for syntax errors: {}", listed(&gaps.syntax_errors, |file| name(file)));
    }
    if gaps.unresolved_imports.total > 0 {
        let imports = listed(&gaps.unresolved_imports, |it| {
            format!("{} ({}:{})", name(&it.specifier), name(&it.file), it.line)
        });
        say!(text, "Imports that lead to no file: {imports}");
    }
}

pub fn area(text: &mut String, answer: &AreaAnswer) {
    match answer {
        AreaAnswer::Area(view) => area_view(text, view),
        AreaAnswer::Missing { target, near: labels } => {
            say!(text, "No area or folder of the map is called {}.{}", quoted(target), near(labels));
        }
    }
}

fn area_view(text: &mut String, view: &AreaView) {
    say!(text, "{} covers {}: {}.", name(&view.target), names(&view.areas), count(view.symbols, "symbol"));
    say!(text, "Files ({}): {}", view.files.total, listed(&view.files, |file| name(file)));
    section(text, "Most depended on", &view.most_depended, |it| {
        format!("{}: {}", symbol(&it.symbol), count(it.dependents, "dependent"))
    });
    say!(text, "Depends on: {}", by_area(&view.depends_on));
    say!(text, "Depended on by: {}", by_area(&view.depended_on_by));
    section(text, "Processes", &view.processes, |label| quoted(label));
}
