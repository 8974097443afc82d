//! Reads the rules file, as text that the guest makes sense of.

use std::io::Read;
use std::path::Path;

use shadowlens_api::rules::RulesSource;
use shadowlens_api::text::decode;
use shadowlens_history::ObjectId;

use super::maps::Trees;
use super::sources::Blobs;
use crate::failure::Result;

const RULES_FILE: &str = ".shadowgit-rules";
/// Twice what the guest reads, so that it can tell where it stopped.
const MAX_BYTES: usize = 128 << 10;

#[derive(Debug, thiserror::Error)]
enum Unreadable {
    #[error("{RULES_FILE} is a link, folder, pipe or device. Make it a regular file.")]
    NoRegularFile,
    #[error("{RULES_FILE} cannot be read: {0}.")]
    Io(#[from] std::io::Error),
    #[error("{RULES_FILE} is not UTF-8 text. Save it as UTF-8.")]
    NoText,
}

fn read(path: &Path) -> std::result::Result<Option<String>, Unreadable> {
    let Ok(found) = path.symlink_metadata() else { return Ok(None) };
    if !found.is_file() {
        return Err(Unreadable::NoRegularFile);
    }
    let mut bytes = Vec::new();
    shadowlens_platform::open_regular(path)?.take(MAX_BYTES as u64).read_to_end(&mut bytes)?;
    if bytes.contains(&0) { Err(Unreadable::NoText) } else { Ok(Some(decode(&bytes).into_owned())) }
}

pub fn on_disk(root: &Path) -> RulesSource {
    match read(&root.join(RULES_FILE)) {
        Ok(rules_text) => RulesSource { rules_text, ..RulesSource::default() },
        Err(why) => RulesSource { rules_unreadable: Some(why.to_string()), ..RulesSource::default() },
    }
}

/// Empty if the tree has none.
pub fn in_tree(blobs: &Blobs, tree: Option<ObjectId>) -> Result<String> {
    let Some(tree) = tree else { return Ok(String::new()) };
    let mut bytes = blobs.with(|reader| {
        reader.content(reader.find(tree, RULES_FILE)?.filter(|version| version.is_regular_file()))
    })?;
    bytes.truncate(MAX_BYTES);
    Ok(decode(&bytes).into_owned())
}

/// With its text in both trees, if they differ in it.
pub fn with_edit(root: &Path, blobs: &Blobs, (base, head): Trees) -> Result<RulesSource> {
    let edit = [in_tree(blobs, base)?, in_tree(blobs, Some(head))?];
    Ok(RulesSource { rules_edit: (edit[0] != edit[1]).then_some(edit), ..on_disk(root) })
}
