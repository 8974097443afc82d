//! `package.json`.

use shadowlens_codemap::Ecosystem;

use super::document::Node;
use super::unread::Unread;
use super::{RUNTIME, Reading};

const GROUPS: [(&str, &str); 4] = [
    ("dependencies", RUNTIME),
    ("peerDependencies", "peer"),
    ("optionalDependencies", "optional"),
    ("devDependencies", "dev"),
];

pub(super) fn read(file: &mut Reading<'_>) -> Result<(), Unread> {
    let top = Node::of_json(file.text)?;
    file.package(&top);
    for it in top.at("engines").children.iter().chain(top.string("packageManager")) {
        file.all.toolchain.push(file.fact(&it.key, &it.text, it.line));
    }
    for it in top.at("bin").children.iter().chain(["bin", "main"].iter().filter_map(|key| top.string(key))) {
        file.all.entry_points.push(file.fact(&it.key, &it.text, it.line));
    }
    let exported = top.at("exports").children.iter().find(|entry| entry.key == ".");
    let exported = exported
        .and_then(|entry| ["import", "default"].iter().find_map(|key| entry.string(key)).or(Some(entry)));
    if let Some(entry) = exported.filter(|entry| !entry.text.is_empty() && top.string("main").is_none()) {
        file.all.entry_points.push(file.fact("exports", &entry.text, entry.line));
    }
    for it in &top.at("scripts").children {
        file.all.commands.push(file.fact(&format!("npm run {}", it.key), &it.text, it.line));
    }
    for (key, group) in GROUPS {
        top.at(key)
            .children
            .iter()
            .for_each(|entry| file.declare(Ecosystem::Npm, group, &entry.key, &entry.text, entry.line));
    }
    Ok(())
}
