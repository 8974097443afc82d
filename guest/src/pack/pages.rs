//! The seven pages.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use shadowlens_api::Listed;
use shadowlens_api::inspect::{Dependency, Fact};
use shadowlens_api::pack::{Area, Change, Counted, Generated, Routes, Survey};

use super::markdown::{Page, cite, code, place};
use crate::text::{count, cut, join, listed, short};

pub const HANDOFF: &str = "agent-handoff.md";
const ALL: usize = usize::MAX;
const FEW: usize = 5;

/// File name, title, what it tells, and how it is written.
type Kind = (&'static str, &'static str, &'static str, fn(&mut Page, &Survey));

const PAGES: [Kind; 7] = [
    (HANDOFF, "Handoff", "", handoff),
    ("project-overview.md", "Project overview", "what it is, and what it needs", overview),
    ("repository-map.md", "Repository map", "each area, with its main symbols", repository_map),
    ("architecture.md", "Architecture", "what depends on what", architecture),
    ("development-guide.md", "Development guide", "commands, tests and settings", development),
    ("current-state.md", "Current state", "recent and uncommitted work", current_state),
    ("risks-and-debt.md", "Risks and debt", "cycles, long files, notes in the code", risks),
];

pub fn pages(survey: &Survey) -> BTreeMap<String, String> {
    let write = |(name, title, _, fill): Kind| {
        let mut page = Page(format!("# {title}\n"));
        let (snapshot, files) = (short(&survey.basis.snapshot), count(survey.files, "file"));
        page.paragraph(&format!(
            "Of snapshot {snapshot}, with {files}. Text in code spans is quoted from the project."
        ));
        fill(&mut page, survey);
        (name.to_owned(), page.0)
    };
    PAGES.map(write).into()
}

fn fact(it: &Fact) -> String {
    let value = if it.value.is_empty() { String::new() } else { format!(": {}", code(&it.value)) };
    format!("{}{value} ({})", code(&it.name), cite(&it.file, it.line))
}

fn command(it: &Fact) -> String {
    let folder = it.file.rsplit_once('/').map_or("", |(folder, _)| folder);
    let is_script = it.file.ends_with(".sh");
    let folder = if is_script { folder.trim_end_matches("scripts").trim_end_matches('/') } else { folder };
    if folder.is_empty() { fact(it) } else { format!("In {}, {}", code(folder), fact(it)) }
}

fn routes(Routes { role, names, place: first }: &Routes) -> String {
    format!("{} ({}): {}", count(names.total, role), place(first), listed(names, |name| code(name)))
}

pub fn generated(group: &Generated) -> String {
    let files = if group.files > 1 { format!(", {}", count(group.files, "file")) } else { String::new() };
    let mark = if group.mark.value.is_empty() { cite(&group.mark.file, 1) } else { value(&group.mark) };
    let remedy =
        group.command.as_ref().map(|writer| format!(". Inference: to write it again: {}", command(writer)));
    format!("{}{files}: {mark}{}", code(&group.path), remedy.unwrap_or_default())
}

fn value(it: &Fact) -> String {
    format!("{} ({})", code(&it.value), cite(&it.file, it.line))
}

fn files(it: &Counted) -> String {
    format!("{}: {}, such as {}", code(&it.name), count(it.count, "file"), place(&it.place))
}

fn used(it: &Counted) -> String {
    format!("{} ({}), used by {}", code(&it.name), place(&it.place), count(it.count, "other file"))
}

fn area(it: &Area) -> String {
    if it.is_generated {
        return format!(
            "{}, {}, generated, such as {}",
            code(&it.name),
            count(it.files, "file"),
            place(&it.place)
        );
    }
    let symbols = join(it.symbols.iter().map(|it| format!("{} ({})", code(&it.name), place(&it.place))));
    let shown =
        if symbols.is_empty() { format!(", such as {}", place(&it.place)) } else { format!(": {symbols}") };
    format!("{}, {}{shown}", code(&it.name), count(it.files, "file"))
}

fn dependency(it: &Dependency) -> String {
    let uses =
        it.used_in.items.first().map(|first| {
            format!("; imported by {}, such as {}", count(it.used_in.total, "file"), place(first))
        });
    format!(
        "{} ({}, {}){}",
        code(format!("{} {}", it.name, it.version).trim()),
        code(&it.group),
        cite(&it.file, it.line),
        uses.unwrap_or_default()
    )
}

pub fn change(it: &Change) -> String {
    format!(
        "{} {} {}, {}",
        short(&it.hash),
        it.date,
        code(&cut(&it.title, 120)),
        count(it.files.total, "file")
    )
}

fn introduction(page: &mut Page, survey: &Survey) {
    survey.introduction.iter().for_each(|it| page.paragraph(&format!("The README says: {}", value(it))));
}

fn handoff(page: &mut Page, survey: &Survey) {
    let (declared, structure) = (&survey.declared, &survey.structure);
    let described = declared.packages.items.iter().find(|it| !it.value.is_empty() && !it.file.contains('/'));
    described.iter().for_each(|it| page.paragraph(&fact(it)));
    introduction(page, survey);
    page.items("Languages, tests aside", survey.languages.iter().take(3).map(files));
    page.list("Entry points", &declared.entry_points, 3, fact);
    page.list("Routes and the like", &declared.routes, 3, routes);
    page.list("The largest areas", &structure.areas, FEW, area);
    page.list("Generated files", &survey.generated, 2, generated);
    page.list("The most used symbols", &structure.most_used, 3, used);
    page.list("Commands", &declared.commands, FEW, command);
    page.list(
        "What CI runs",
        &declared.ci_commands,
        if declared.commands.total == 0 { 10 } else { 3 },
        value,
    );
    page.list("Tests", &survey.tests, 2, files);
    page.list("Architecture rules", &declared.rules, FEW, value);
    let pages = PAGES[1..].iter().map(|(name, _, tells, _)| format!("{name}: {tells}"));
    page.items(
        "Read next",
        pages
            .chain(["symbols.json, dependencies.json, integrations.json, git-state.json: the whole lists"
                .to_owned()]),
    );
}

fn overview(page: &mut Page, survey: &Survey) {
    introduction(page, survey);
    page.list("Packages", &survey.declared.packages, ALL, fact);
    page.items("Languages, tests aside, each with its longest file", survey.languages.iter().map(files));
    page.list("It needs", &survey.declared.toolchain, ALL, fact);
    page.list("Entry points", &survey.declared.entry_points, ALL, fact);
    page.list("Routes and the like", &survey.declared.routes, ALL, routes);
    page.list("Dependencies, those for running it first", &survey.declared.dependencies, ALL, dependency);
    page.list("Outside services", &survey.services, ALL, |it| {
        let clues = it.evidence.items.iter().take(2).map(|it| format!("the {} {}", it.name, value(it)));
        format!("Inference: it can talk to {}, from {}", it.name, join(clues))
    });
    page.list("Guides", &survey.guides, ALL, value);
}

fn repository_map(page: &mut Page, survey: &Survey) {
    page.paragraph(&format!(
        "The code has {}, tests aside. An area is a folder of related code.",
        count(survey.structure.symbols, "symbol")
    ));
    page.list("Top folders", &survey.folders, ALL, files);
    page.list("Areas, each with its most used symbols", &survey.structure.areas, ALL, area);
    page.list("Tests", &survey.tests, ALL, files);
}

fn architecture(page: &mut Page, survey: &Survey) {
    let structure = &survey.structure;
    if structure.links.total == 0 {
        page.paragraph("No area imports another.");
    }
    page.list("Rules that the project sets itself", &survey.declared.rules, ALL, value);
    let mut areas = Vec::from_iter(&structure.areas.items);
    areas.sort_by_key(|it| Reverse(it.used_by as i64 - it.uses as i64));
    let role = |it: &&Area, role: &str| {
        let example = place(it.symbols.first().map_or(&it.place, |it| &it.place));
        format!(
            "Inference: {} ({example}) is {role}, since it is imported by {} and imports {}",
            code(&it.name),
            count(it.used_by, "area"),
            it.uses
        )
    };
    page.items(
        "The bottom",
        areas.iter().take(FEW).filter(|it| it.used_by > it.uses).map(|it| role(it, "a foundation")),
    );
    page.items(
        "The top",
        areas
            .iter()
            .rev()
            .take(FEW)
            .filter(|it| it.used_by < it.uses)
            .map(|it| role(it, "built on the rest")),
    );
    page.list("Links between areas, in pairs of files", &structure.links, ALL, |it| {
        let back = if it.back > 0 { format!("; {} the other way", it.back) } else { String::new() };
        format!(
            "{} imports {}: {}, such as {}{back}",
            code(&it.from),
            code(&it.to),
            it.links,
            place(&it.example)
        )
    });
    page.list("The most used symbols", &structure.most_used, ALL, used);
}

fn development(page: &mut Page, survey: &Survey) {
    let declared = &survey.declared;
    page.paragraph("No command here was run.");
    page.list("It needs", &declared.toolchain, ALL, fact);
    page.list("Commands", &declared.commands, ALL, command);
    page.list("What CI runs", &declared.ci_commands, ALL, value);
    page.list("Generated files", &survey.generated, ALL, generated);
    page.list("Tests", &survey.tests, ALL, files);
    page.list("Guides", &survey.guides, ALL, value);
    page.list("Environment variables", &survey.variables, ALL, |it| {
        format!("{}: {}", code(&it.name), listed(&it.places, place))
    });
    page.list("Configuration", &survey.configs, ALL, |it| {
        format!("{}: {}", it.name, cite(&it.file, it.line))
    });
}

fn current_state(page: &mut Page, Survey { basis, past, declared, markers, .. }: &Survey) {
    page.paragraph(&match (&past.git_unread, &basis.commit) {
        (Some(why), _) => format!("The project's own git was not read: {}.", code(why)),
        (None, None) => "The project has no git commit of its own.".to_owned(),
        (None, Some(commit)) => {
            let branch = basis
                .branch
                .as_deref()
                .map_or("no branch".to_owned(), |it| format!("the branch {}", code(it)));
            format!(
                "Git is at commit {}, on {branch}. The snapshot differs from it in {}.",
                short(commit),
                count(past.uncommitted.total, "file")
            )
        }
    });
    page.list("Not committed", &past.uncommitted, ALL, |it| format!("{}: {}", it.change, code(&it.file)));
    for (noun, all) in [("checkpoint", &past.checkpoints), ("commit", &past.commits)] {
        page.items(&format!("The newest {noun}s"), all.iter().take(10).map(change));
        let mut counts = BTreeMap::<_, u64>::new();
        let small = all.iter().filter(|it| it.files.total == it.files.items.len() as u64);
        small.flat_map(|it| &it.files.items).for_each(|file| *counts.entry(file).or_default() += 1);
        let mut busiest = Vec::from_iter(counts.into_iter().filter(|(_, times)| *times > 1));
        busiest.sort_by_key(|(_, times)| Reverse(*times));
        let heading = format!("Changed most often in the last {}", count(all.len() as u64, noun));
        page.items(
            &heading,
            busiest.iter().take(10).map(|(file, times)| format!("{}: {times} times", code(file))),
        );
    }
    page.items("Versions", declared.versions.items.iter().take(FEW).map(fact));
    page.list("Work that the code marks as open", markers, FEW, value);
}

fn risks(page: &mut Page, survey: &Survey) {
    let structure = &survey.structure;
    page.list("Import cycles", &structure.cycles, ALL, |it| {
        format!(
            "{} import each other when they load. One loop: {}",
            count(it.files, "file"),
            join(it.imports.iter().map(place))
        )
    });
    if survey.tests.total == 0 {
        page.paragraph("The snapshot has no test files.");
    }
    let untested = if survey.tests.total == 0 { &Listed::default() } else { &structure.untested };
    page.list("Much used, and named by no test", untested, ALL, |it| {
        format!("Inference: tested only indirectly, if at all: {}", used(it))
    });
    page.items(
        "The longest files",
        survey.longest.iter().map(|it| format!("{}: {}", place(&it.place), count(it.count, "line"))),
    );
    page.list("Notes in the code", &survey.markers, ALL, value);
    page.list("Dependencies that nothing imports", &survey.declared.unimported, ALL, |it| {
        format!("Inference: unused, or loaded by name: {}", dependency(it))
    });
    let unread = |list: &Listed<shadowlens_api::projects::SkippedFile>, page: &mut Page, heading| {
        page.list(heading, list, ALL, |it| format!("{}: {}", code(&it.path), code(&it.reason)));
    };
    unread(&survey.declared.unread, page, "Manifests that this pack could not read in full");
    if let Some(gaps) = &structure.gaps {
        unread(&gaps.skipped, page, "Files that the map could not read");
        page.list("Files that the map read in part, for syntax errors", &gaps.syntax_errors, ALL, |it| {
            code(it)
        });
        page.list("Imports that lead to no file", &gaps.unresolved_imports, ALL, |it| {
            format!("{} ({})", code(&it.specifier), cite(&it.file, it.line))
        });
    }
}
