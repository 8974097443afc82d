//! `Cargo.toml`.

use shadowlens_codemap::Ecosystem;

use super::document::Node;
use super::unread::Unread;
use super::{RUNTIME, Reading};

const GROUPS: [(&str, &str); 3] =
    [("dependencies", RUNTIME), ("build-dependencies", "build"), ("dev-dependencies", "dev")];

pub(super) fn read(file: &mut Reading<'_>) -> Result<(), Unread> {
    let top = Node::of_toml(file.text)?;
    file.package(top.at("package"));
    for it in
        ["package.rust-version", "workspace.package.rust-version"].iter().filter_map(|key| top.string(key))
    {
        file.all.toolchain.push(file.fact("rust", &it.text, it.line));
    }
    for it in &top.at("bin").children {
        file.all.entry_points.push(file.fact(
            &it.at("name").text,
            &it.at("path").text,
            it.at("name").line.max(it.line),
        ));
    }
    let tables = [&top]
        .into_iter()
        .chain(&top.at("target").children)
        .flat_map(|owner| GROUPS.map(|(key, group)| (owner.at(key), group)));
    for (table, group) in tables.chain([(top.at("workspace.dependencies"), "workspace")]) {
        for it in table.children.iter().filter(|it| it.string("path").is_none()) {
            let source = ["version", "git"].iter().find_map(|key| it.string(key)).unwrap_or(it);
            file.declare(
                Ecosystem::Cargo,
                group,
                &it.key,
                if source.text.is_empty() { "workspace" } else { &source.text },
                it.line,
            );
        }
    }
    Ok(())
}
