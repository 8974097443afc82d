//! The project that a hook's event belongs to.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shadowlens_home::Home;
use shadowlens_home::paths::{self, Place};
use shadowlens_home::projects::{Catalog, Owner};
use shadowlens_home::worktrees::Worktree;
use shadowlens_sandbox::Policy;

use crate::cli::Serving;
use crate::commands::tracking::opt_out;
use crate::first_use;

/// The root that is tracked, or is to be. `None` where nothing may be recorded.
///
/// `cwd` moves with the assistant's `cd`, and `opened` does not.
pub fn project_root(
    home: &Home,
    serving: &Serving,
    cwd: &Path,
    opened: Option<PathBuf>,
) -> Result<Option<PathBuf>> {
    let opened = opened.or_else(|| paths::from_env("CLAUDE_PROJECT_DIR")).map(|folder| paths::real(&folder));
    let catalog = Catalog::load(home)?;
    let mut known = None;
    for folder in [cwd].into_iter().chain(opened.as_deref()) {
        if let Some(root) = first_use::root_to_track(home, folder)? {
            known = Some(root);
        } else if let Some(project) = catalog.holding(&Place::of(folder)) {
            // Two writers that do not know of each other could drop each other's snapshots.
            if project.owner != Owner::Engine {
                return Ok(None);
            }
            let root = project.listing.root().to_owned();
            if first_use::is_tracked(home, &catalog, folder) {
                return Ok(shows(home, serving, &root, false)?.then_some(root));
            }
            known = Some(root);
        }
        if known.is_some() || Worktree::around(folder).is_some() {
            break;
        }
    }
    let root = known.unwrap_or_else(|| match (Worktree::around(cwd), opened) {
        (Some(worktree), Some(opened)) if !opened.starts_with(&worktree.root) => worktree.root,
        (_, opened) => opened.unwrap_or_else(|| cwd.to_owned()),
    });
    let may_track = shadowlens_history::check_root(&root, paths::user_home().as_deref()).is_ok()
        && !Place::of(&root).holds(&Place::of(home.dir()))
        && !root.ancestors().any(|folder| opt_out(home, folder).exists());
    Ok((may_track && shows(home, serving, &root, true)?).then_some(root))
}

fn shows(home: &Home, serving: &Serving, root: &Path, is_new: bool) -> Result<bool> {
    match Policy::load(home, serving.policy.as_deref()) {
        Ok(policy) => Ok(policy.shows(&Place::of(root)) && !(is_new && policy.read_only)),
        // A mistake in the policy must not stop the snapshots of a tracked project.
        Err(_) if !is_new => Ok(true),
        Err(error) => Err(error.into()),
    }
}
