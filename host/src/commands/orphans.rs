//! Histories in the state folder whose project is gone, for `doctor`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shadowlens_engine::location;
use shadowlens_history::Standing;
use shadowlens_home::projects::EngineProjects;
use shadowlens_home::{Home, paths};

/// A sentence for each, with its size and how to free it.
pub fn describe(home: &Home) -> Result<Vec<String>> {
    let list = EngineProjects::load(home)?;
    let locations = Vec::from_iter(list.all().map(|listing| location(home, listing)));
    let describe = |history: &PathBuf| {
        let owner = locations.iter().find(|location| location.lasting_dir() == Some(history));
        let shown = paths::display(history);
        let takes = || format!("{:.1} MB in {shown}", bytes_in(history) as f64 / 1e6);
        let Some(owner) = owner else {
            let is_mirror = history.starts_with(home.file("mirrors"));
            let rescue = format!(", and `shadowlens track --history {shown}` in a folder goes on with them");
            return Some(format!(
                "{} belong to no listed project. Deleting that folder frees them{}.",
                takes(),
                if is_mirror { "" } else { &rescue }
            ));
        };
        let fate = match owner.standing() {
            Standing::Present => return None,
            Standing::Gone => "is gone",
            Standing::Replaced => "is another folder now",
        };
        Some(format!(
            "{} {fate}, and its history takes {}. `shadowlens untrack --delete {shown}` frees it, and \
             `shadowlens track --history {shown}` in a folder goes on with it.",
            paths::display(&owner.root),
            takes()
        ))
    };
    let mut histories = [entries(&home.file("histories")), entries(&home.file("mirrors"))].concat();
    histories.sort();
    Ok(histories.iter().filter(|history| history.is_dir()).filter_map(describe).collect())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn bytes_in(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => entries(path).iter().map(|entry| bytes_in(entry)).sum(),
        found => found.map_or(0, |file| file.len()),
    }
}
