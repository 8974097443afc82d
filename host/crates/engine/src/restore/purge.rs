//! Takes a path out of every snapshot, and out of all that was derived from them.

use shadowlens_api::restore::{Purge, Purged};

use super::private::PrivateCopies;
use crate::failure::{Failure, Result};
use crate::lock::lock;
use crate::project::{Forget, Project, Search, paths};

pub fn purge(project: &Project, asked: Purge) -> Result<Purged> {
    let path = paths::inside(project.root(), &asked.path)?;
    if path.is_empty() {
        return Err(Failure::bad_request(
            "Name a file or folder. `shadowlens untrack --delete` removes the whole history.",
        ));
    }
    let mut writer = project.writer();
    writer.catch_up()?;
    let _no_repack = lock(&project.repacking);
    if !asked.preview {
        writer.withdraw_view();
        // Also before, since a purge that is killed is finished by the history alone.
        project.forget(Forget::Contents)?;
    }
    let (private_files, private_twins) = project.feature::<PrivateCopies>().purge(&path, asked.preview)?;
    let purged = writer.history().purge(&path, asked.preview)?;
    if !asked.preview {
        project.forget(Forget::Contents)?;
        writer.save_aside(Search::EveryFolder)?;
    }
    Ok(Purged {
        snapshots: purged.snapshots,
        private_files,
        copies: purged.copies.into_iter().chain(private_twins).collect(),
        other_histories: project
            .set_aside_mirrors()
            .iter()
            .map(|mirror| mirror.display().to_string())
            .collect(),
    })
}
