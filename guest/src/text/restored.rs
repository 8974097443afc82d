//! What a restore or a revert changed, as prose.

use shadowlens_api::restore::Restored;
use shadowlens_api::timeline::FileChangeKind;

use super::{name, names, say, section, short};

/// It goes before all else, with its line break.
pub fn branch_warning(restored: &Restored) -> String {
    restored.branches.as_ref().map(|branches| branches.warning() + "\n").unwrap_or_default()
}

pub fn details(text: &mut String, Restored { changed, skipped, undo, withheld, plan, .. }: &Restored) {
    section(text, "Changed", changed, |file| {
        let change = match file.change {
            FileChangeKind::Added => "brought back",
            FileChangeKind::Modified => "modified",
            FileChangeKind::Removed => "removed",
        };
        format!("{}: {change}", name(&file.path))
    });
    section(text, "Left as they are", skipped, |file| format!("{}: {}", name(&file.path), file.reason));
    if !withheld.is_empty() {
        say!(text, "No longer ignored, and still kept out of snapshots: {}", names(withheld));
    }
    if changed.total > 0 {
        plan.iter().for_each(|plan| say!(text, "To do just this, pass plan \"{plan}\"."));
        undo.iter()
            .for_each(|undo| say!(text, "To take it back, restore to {} with the same paths.", short(undo)));
    }
}
