//! The parts of the manual that come from the code, and its links. `UPDATE_DOCS=1 cargo test manual` writes those
//! parts anew.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use shadowlens_api::route::InApp;

use crate::support::World;

const BEGIN: &str = "<!-- generated -->\n";
const END: &str = "<!-- end -->";
/// A shorter opening, such as "Call before you edit.", does not say what a tool does.
const SUMMARY_WORDS: usize = 8;

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
fn check(page: &str, generated: &str) {
    let path = in_checkout(page);
    let text = fs::read_to_string(&path).unwrap();
    let ((before, _), (_, after)) = (text.split_once(BEGIN).unwrap(), text.split_once(END).unwrap());
    let current = format!("{before}{BEGIN}{generated}{END}{after}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, current).unwrap();
    } else {
        assert!(text == current, "{page} is behind the code. Run `UPDATE_DOCS=1 cargo test manual`.");
    }
}

/// A code block with the cells in columns.
fn aligned<const N: usize>(language: &str, rows: &[[String; N]]) -> String {
    let widths: [usize; N] = std::array::from_fn(|at| rows.iter().map(|row| row[at].len()).max().unwrap());
    let mut block = format!("```{language}\n");
    for row in rows {
        let cells = Vec::from_iter(row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")));
        writeln!(block, "{}", cells.join("  ").trim_end()).unwrap();
    }
    block + "```\n"
}

#[test]
fn the_table_of_routes_is_that_of_their_types() {
    let mut rows = vec![["Route", "Grant", "Takes", "Answers", "Notes"].map(str::to_owned)];
    for route in shadowlens_api::all_routes() {
        let notes = [
            route.writes.then(|| "writes".to_owned()),
            (route.in_app != InApp::No).then(|| "app".to_owned()),
            route.patience.map(|wait| format!("{}s", wait.as_secs())),
        ];
        rows.push([
            route.to_string(),
            route.grant.unwrap_or_default().to_owned(),
            route.takes.to_owned(),
            route.answers.replace(' ', ""),
            Vec::from_iter(notes.into_iter().flatten()).join(", "),
        ]);
    }
    check("docs/api.md", &aligned("text", &rows));
}

#[test]
fn the_list_of_commands_is_that_of_the_help() {
    let help = World::new().run(&["--help"]).ok();
    let groups = help.lines().skip_while(|line| !line.starts_with("Usage:")).skip(1);
    let mut list = String::new();
    for line in groups.take_while(|line| *line != "Options:") {
        if let Some(heading) = line.strip_suffix(':') {
            writeln!(list, "## {heading}\n").unwrap();
        } else if let Some((name, summary)) = line.trim().split_once(' ') {
            writeln!(list, "- `{name}`: {}.", summary.trim()).unwrap();
        } else {
            list.push('\n');
        }
    }
    check("docs/commands.md", &list);
}

/// The first sentences of a description.
fn summary(description: &str) -> &str {
    let mut openings = description.match_indices(". ").map(|(at, _)| &description[..=at]);
    openings.find(|opening| opening.split(' ').count() >= SUMMARY_WORDS).unwrap_or(description)
}

#[test]
fn the_list_of_tools_is_that_of_the_server() {
    let world = World::new();
    let audit = world.run(&["audit", "--json"]).json();
    let mut toolsets = Vec::new();
    for tool in audit["tools"].as_array().unwrap() {
        let toolset = tool["toolset"].as_str().unwrap();
        // Only the hooks call that one's tools.
        if toolset != "hook" && !toolsets.contains(&toolset) {
            toolsets.push(toolset);
        }
    }
    let (mut list, mut listed) = (String::new(), Vec::new());
    for toolset in toolsets {
        writeln!(list, "\n## `{toolset}`\n").unwrap();
        for tool in world.serve_with(&["--toolsets", toolset]).tools() {
            let [name, description] = ["name", "description"].map(|key| tool[key].as_str().unwrap());
            if !listed.contains(&tool["name"]) {
                writeln!(list, "- `{name}`: {}", summary(description)).unwrap();
                listed.push(tool["name"].clone());
            }
        }
    }
    check("docs/tools.md", &(list + "\n"));
}

/// A default as the source spells it, in TOML.
fn in_toml(default: &str) -> String {
    if default.ends_with("Limits::default().max_file_bytes") {
        return shadowlens_history::Limits::default().max_file_bytes.to_string();
    }
    if default.parse::<bool>().is_ok() {
        return default.to_owned();
    }
    let factors = default.trim_start_matches("Duration::from_secs(").trim_end_matches(')').replace('_', "");
    let number = |factor: &str| factor.parse::<u64>().unwrap_or_else(|_| panic!("cannot read {default:?}"));
    factors.split(" * ").map(number).product::<u64>().to_string()
}

/// The type is private to the engine, and only its source has the comments.
#[test]
fn the_list_of_settings_is_that_of_their_type() {
    let source = fs::read_to_string(in_checkout("host/crates/engine/src/project/settings.rs")).unwrap();
    let (fields, defaults) = source.split_once("impl Default for Settings").unwrap();
    let field = Regex::new(r#"(?:/// (.*)\s+)?(?:#\[serde\(rename = "(\w+)".*\s+)?pub (\w+):"#).unwrap();
    let rows = Vec::from_iter(field.captures_iter(fields).map(|field| {
        let name = &field[3];
        let key = field.get(2).map_or(name, |renamed| renamed.as_str());
        let comment = field.get(1).unwrap_or_else(|| panic!("{name} has no comment")).as_str();
        let default = defaults.lines().find_map(|line| line.trim().strip_prefix(&format!("{name}: ")));
        [format!("{key} = {}", in_toml(default.unwrap().trim_end_matches(','))), format!("# {comment}")]
    }));
    check("docs/settings.md", &aligned("toml", &rows));
}

/// Where a page's links and pictures lead, and the anchors that GitHub gives its headings.
fn links_and_anchors(page: &Path) -> (Vec<String>, Vec<String>) {
    let text = fs::read_to_string(page).unwrap();
    let (mut links, mut anchors, mut words) = (Vec::new(), Vec::new(), String::new());
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                links.push(dest_url.to_string());
            }
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(part) | Event::Code(part) => words.push_str(&part),
            Event::End(TagEnd::Heading(_)) => {
                words.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
                anchors.push(words.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    (links, anchors)
}

#[test]
fn every_relative_link_leads_somewhere() {
    let docs = fs::read_dir(in_checkout("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let mut dead = Vec::new();
    for page in pages.chain([in_checkout("README.md")]) {
        for link in links_and_anchors(&page).0.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            let has_anchor = || links_and_anchors(&target).1.iter().any(|found| found == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                dead.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(dead.is_empty(), "These lead nowhere:\n{}", dead.join("\n"));
}
