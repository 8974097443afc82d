//! Links to check by reading, where no compiler judges them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::Files;
use crate::accuracy::{items, mapped_files, serve, target, text};
use crate::bench::Bench;

const SIZE: usize = 50;

/// A seeded sample, each with the symbols that make it, to stderr.
pub fn print(bench: &Bench, project: &Path) -> Result<()> {
    let (mut client, mut links) = (serve(bench, project)?, Vec::new());
    for file in mapped_files(&mut client)?.into_iter().filter(|it| it.ends_with(".swift")) {
        let (own, mut used) = (target(&mut client, json!({ "files": [file] }))?, BTreeMap::<_, Files>::new());
        for symbol in super::uses(&mut client, &file, &own)? {
            used.entry(text(&symbol["file"])).or_default().insert(text(&symbol["name"]));
        }
        let imports = Files::from_iter(items(&own["imports"]["items"]).map(text));
        links.extend(
            imports.iter().map(|to| format!("{file} -> {to} {:?}", used.remove(to).unwrap_or_default())),
        );
    }
    fastrand::Rng::with_seed(1).shuffle(&mut links);
    links.iter().take(SIZE).for_each(|link| eprintln!("To read: {link}"));
    Ok(())
}
