//! What depends on a file or symbol, as prose.

use shadowlens_api::Listed;
use shadowlens_api::map::{
    Absence, Context, Dependent, EntryPoint, FileTarget, Place, Reach, SymbolTarget, Target,
};

use super::map::{by_area, near, symbol};
use super::{count, join, listed, name, names, quoted, say, section};

pub fn context(text: &mut String, context: &Context) {
    for target in &context.targets {
        text.push('\n');
        match target {
            Target::Symbol(target) => symbol_target(text, target),
            Target::File(target) => file_target(text, target),
            Target::Ambiguous { target, matches } => {
                let places = listed(matches, |it| match (&it.name, it.line) {
                    (Some(found), Some(line)) => format!("{} ({}:{line})", name(found), name(&it.file)),
                    _ => name(&it.file),
                });
                say!(
                    text,
                    "{} has {} matches: {places}. Ask again with the file.",
                    quoted(target),
                    matches.total
                );
            }
            Target::Missing { target, reason, near: similar } => {
                let why = match reason {
                    Some(Absence::Test) => "is test code, and tests are not on the map",
                    Some(Absence::Folder) => "is a folder; get_map takes it as `area`",
                    Some(Absence::Absent) => "is not in the snapshot",
                    Some(Absence::Language) => "is not in a language that the map reads",
                    _ => "is not on the map",
                };
                say!(text, "{} {why}.{}", quoted(target), near(similar));
            }
        }
    }
    if let Some(landing) = &context.landing {
        say!(text, "\nTogether the targets lie in: {}", by_area(&landing.areas));
        section(text, "Dependents outside them", &landing.dependents, dependent);
        say!(text, "Dependents by area: {}", by_area(&landing.dependents_by_area));
        reach(text, &landing.reach);
    }
}

fn place(area: &str, layer: Option<&String>) -> String {
    let layer = layer.filter(|layer| !layer.is_empty()).map(|layer| format!(", layer {}", name(layer)));
    format!("area {}{}", name(area), layer.unwrap_or_default())
}

fn symbol_target(text: &mut String, target: &SymbolTarget) {
    let found = &target.symbol;
    say!(text, "{} {}, {}", name(&found.kind), symbol(found), place(&found.area, Some(&found.layer)));
    if is_inherited(&target.target, &found.name) {
        say!(text, "{} is inherited from there.", quoted(&target.target));
    }
    section(text, "Dependents", &target.dependents, dependent);
    let may_be_used = target.entry_point.is_some() || has_any(&target.mentions) || has_any(&target.possible);
    match target.dependents.total {
        0 if may_be_used => say!(text, "The map binds no use of it, but it may well be in use."),
        0 => say!(text, "Dependents: {}", by_area(&target.dependents_by_area)),
        _ => say!(text, "Dependents by area: {}", by_area(&target.dependents_by_area)),
    }
    unbound(text, target.entry_point.as_ref(), target.mentions.as_ref());
    match &target.possible {
        Some(possible) if possible.total > 0 => {
            say!(text, "Possible uses, through a base type or a value of unknown type: {}", places(possible));
        }
        None if matches!(found.kind.as_str(), "method" | "property") => {
            say!(text, "That is a lower bound: a use through a value of unknown type is not counted.");
        }
        _ => {}
    }
    match &target.tests {
        Some(Listed { total: 0, .. }) if found.kind == "method" => {
            say!(text, "Tests: none that the map binds. One may still call it on a value of unknown type.");
        }
        found => tests(text, found.as_ref()),
    }
    reach(text, &target.reach);
    section(text, "Uses", &target.uses, |used| format!("{}: {}", symbol(&used.symbol), names(&used.how)));
    if target.uses.total > target.uses.items.len() as u64 {
        say!(text, "Uses by area: {}", by_area(&target.uses_by_area));
    }
    if target.processes.total > 0 {
        say!(text, "Processes: {}", listed(&target.processes, |label| quoted(label)));
    }
}

/// Whether a member was asked for on another type than the one that declares it.
fn is_inherited(asked: &str, found: &str) -> bool {
    found.rsplit_once('.').is_some_and(|(holder, _)| {
        let holder = holder.rsplit('.').next().unwrap_or(holder);
        asked.contains(['.', ':']) && !asked.split(['.', ':', '\\', ' ']).any(|part| part == holder)
    })
}

fn file_target(text: &mut String, target: &FileTarget) {
    say!(text, "file {}, {}", name(&target.file), place(&target.area, target.layer.as_ref()));
    say!(
        text,
        "Symbols: {}",
        listed(&target.symbols, |it| format!("{} {}:{}", name(&it.kind), name(&it.name), it.line))
    );
    say!(text, "Imports: {}", listed(&target.imports, |file| name(file)));
    let is_unused = target.imported_by.total == 0 && target.dependents_by_area.is_empty();
    if is_unused && (target.entry_point.is_some() || has_any(&target.mentions)) {
        say!(text, "The map binds no import of it, but it may well be in use.");
    } else {
        say!(text, "Imported by: {}", listed(&target.imported_by, |file| name(file)));
        say!(text, "Dependents by area: {}", by_area(&target.dependents_by_area));
    }
    unbound(text, target.entry_point.as_ref(), target.mentions.as_ref());
    tests(text, target.tests.as_ref());
}

fn has_any(list: &Option<Listed<Place>>) -> bool {
    list.as_ref().is_some_and(|list| list.total > 0)
}

pub fn places(all: &Listed<Place>) -> String {
    listed(all, |place| format!("{}:{}", name(&place.file), place.line))
}

fn unbound(text: &mut String, entry_point: Option<&EntryPoint>, mentions: Option<&Listed<Place>>) {
    match entry_point {
        Some(EntryPoint { by, role, certain: true }) => say!(text, "Entry point ({role}): {by} runs it."),
        Some(EntryPoint { by, role, .. }) if role == "decorated" => {
            say!(text, "Perhaps an entry point: its decorator {} may register it.", name(by));
        }
        Some(EntryPoint { by, role, .. }) if role == "loaded" => {
            say!(text, "Perhaps an entry point: {} loads its file by a pattern.", name(by));
        }
        Some(EntryPoint { by, role, .. }) if role == "whole" => {
            say!(text, "Perhaps in use: {} takes its module as a whole.", name(by));
        }
        Some(EntryPoint { by, role, .. }) if role == "implicit" => {
            say!(text, "Perhaps in use: {by} or a library calls methods of this name.");
        }
        Some(EntryPoint { by, .. }) => {
            say!(text, "Perhaps an entry point: {}, a base from outside the project, may use it.", name(by));
        }
        None => {}
    }
    if let Some(mentions) = mentions.filter(|mentions| mentions.total > 0) {
        say!(text, "Mentions, in text that the map does not bind: {}", places(mentions));
    }
}

fn tests(text: &mut String, tests: Option<&Listed<String>>) {
    tests.into_iter().for_each(|tests| say!(text, "Tests: {}", listed(tests, |file| name(file))));
}

pub fn dependent(dependent: &Dependent) -> String {
    let (user, how, first_use) = match dependent {
        Dependent::Symbol { symbol: user, how, first_use } => (symbol(user), how, first_use),
        Dependent::File { file, how, first_use, .. } => (name(file), how, first_use),
    };
    let line =
        first_use.as_ref().and_then(|it| Some(format!(", line {}: {}", it.line?, quoted(it.text.as_ref()?))));
    format!("{user}: {}{}", names(how), line.unwrap_or_default())
}

fn reach(text: &mut String, reach: &Reach) {
    if reach.files > 0 {
        let (symbols, files) = (count(reach.symbols, "symbol"), count(reach.files, "file"));
        let hops = join(reach.by_hop.iter().map(u64::to_string));
        say!(text, "Reach in 3 hops: {symbols} ({hops} by hop) in {files}: {}", by_area(&reach.by_area));
    }
}
