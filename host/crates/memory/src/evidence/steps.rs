//! Commits and snapshots, reduced to what the counting needs.

use std::collections::HashMap;

/// A change of more files is a reformat, an import or a merge, and says nothing about any one.
pub const MAX_FILES: usize = 30;

/// Tells contents apart.
pub type Version = u64;

#[derive(Debug, Clone)]
pub struct Touch {
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// It is source code, and no test.
    pub is_code: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Act {
    /// A commit of the project's own git. The other acts are snapshots.
    Commit,
    /// A commit whose title says that it mends something.
    Fix,
    /// A commit whose title says that it takes another back.
    Revert,
    Checkpoint,
    Restore,
    /// Edits that were saved without anyone asking.
    Edits,
}

#[derive(Debug)]
pub struct Step {
    pub(super) act: Act,
    /// Seconds since the Unix epoch.
    pub(super) time: i64,
    pub(super) session: Option<String>,
    /// `None` if there were too many.
    pub(super) touches: Option<Vec<Touch>>,
    /// Old and new paths.
    pub(super) moves: Vec<(String, String)>,
}

impl Act {
    pub fn of_commit(title: &str) -> Self {
        let title = title.to_lowercase();
        let has = |starts: &[&str]| {
            title.split(|it: char| !it.is_alphanumeric()).any(|word| starts.contains(&word))
        };
        match () {
            () if has(&["revert", "reverts", "reverted", "rollback"]) => Self::Revert,
            () if has(&["fix", "fixes", "fixed", "fixup", "hotfix", "bugfix", "regression"]) => Self::Fix,
            () => Self::Commit,
        }
    }

    pub(super) fn is_commit(self) -> bool {
        matches!(self, Self::Commit | Self::Fix | Self::Revert)
    }
}

impl Step {
    pub fn new(act: Act, time: i64, session: Option<String>, mut touches: Vec<Touch>) -> Self {
        let moves = moves(&touches);
        if touches.len() > MAX_FILES + moves.len() {
            return Self { act, time, session, touches: None, moves };
        }
        let new_paths: HashMap<_, _> = moves.iter().cloned().collect();
        touches.retain(|touch| !new_paths.contains_key(&touch.path));
        Self { act, time, session, touches: Some(touches), moves }
    }
}

/// Pairs each removed file with the one added file of the same content, or else of the same name.
pub fn moves(touches: &[Touch]) -> Vec<(String, String)> {
    #[derive(PartialEq, Eq, Hash)]
    enum Likeness<'a> {
        Content(Version),
        Name(&'a str),
    }
    fn likenesses(touch: &Touch) -> impl Iterator<Item = Likeness<'_>> {
        let name = touch.path.rsplit('/').next().map(Likeness::Name);
        touch.before.or(touch.after).map(Likeness::Content).into_iter().chain(name)
    }
    let mut alike: HashMap<Likeness<'_>, [Vec<&String>; 2]> = HashMap::new();
    for touch in touches.iter().filter(|it| it.before.is_none() || it.after.is_none()) {
        likenesses(touch).for_each(|it| {
            alike.entry(it).or_default()[usize::from(touch.before.is_none())].push(&touch.path)
        });
    }
    let new_path = |touch: &Touch| {
        likenesses(touch).find_map(|it| match alike[&it].each_ref().map(Vec::as_slice) {
            [[old], [new]] => Some(((*old).clone(), (*new).clone())),
            _ => None,
        })
    };
    touches.iter().filter(|it| it.after.is_none()).filter_map(new_path).collect()
}
