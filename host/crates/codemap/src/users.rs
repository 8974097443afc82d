//! The edges of a map, turned round: who uses each symbol.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::facts::{DefId, How};
use crate::link::{Links, Sym};
use crate::per_file::{Noted, PerFile};
use crate::tree::FileId;

#[derive(Clone, Copy, PartialEq)]
pub struct User {
    pub from: Sym,
    pub how: How,
    pub line: u32,
}

/// By the file that is used.
#[cfg_attr(test, derive(PartialEq))]
pub struct Users(PerFile<OfFile>);

/// Each user beside the symbol that it uses, sorted by that and then by the user.
#[derive(PartialEq)]
struct OfFile {
    used: Vec<DefId>,
    users: Vec<User>,
}

impl Noted for OfFile {
    type Notes = ();
}

impl OfFile {
    fn new(mut uses: Vec<(DefId, User)>) -> Arc<Self> {
        uses.sort_unstable_by_key(|(used, user)| (*used, user.from));
        let (used, users) = uses.into_iter().unzip();
        Arc::new(Self { used, users })
    }
}

fn uses(links: &PerFile<Links>, file: FileId) -> impl Iterator<Item = (FileId, (DefId, User))> {
    links[file as usize].edges.iter().map(move |edge| {
        let user = User { from: Sym { file, def: edge.from }, how: edge.how, line: edge.line };
        (edge.to.file, (edge.to.def, user))
    })
}

impl Users {
    pub fn new(links: &PerFile<Links>) -> Self {
        let mut counts = vec![0; links.len()];
        links.iter().flat_map(|links| &links.edges).for_each(|edge| counts[edge.to.file as usize] += 1);
        let mut by_file = Vec::from_iter(counts.into_iter().map(Vec::with_capacity));
        for (used, entry) in (0..links.len() as FileId).flat_map(|file| uses(links, file)) {
            by_file[used as usize].push(entry);
        }
        Self(by_file.into_iter().map(OfFile::new).collect::<Vec<_>>().into())
    }

    /// `changed` is sorted, and has every file whose links differ.
    pub fn patched(&self, old: &PerFile<Links>, new: &PerFile<Links>, changed: &[FileId]) -> Self {
        let mut by_file = FxHashMap::<FileId, [Vec<_>; 2]>::default();
        for (side, links) in [old, new].into_iter().enumerate() {
            for (used, entry) in changed.iter().flat_map(|file| uses(links, *file)) {
                by_file.entry(used).or_default()[side].push(entry);
            }
        }
        let mut files = self.0.clone();
        for (file, [_, now]) in by_file.into_iter().filter(|(_, [before, now])| before != now) {
            let known = &self.0[file as usize];
            let all = known.used.iter().copied().zip(known.users.iter().copied());
            let kept = all.filter(|(_, user)| changed.binary_search(&user.from.file).is_err());
            files.set(file, OfFile::new(kept.chain(now).collect()));
        }
        Self(files)
    }

    pub fn of(&self, symbol: Sym) -> &[User] {
        let OfFile { used, users } = &*self.0[symbol.file as usize];
        &users[used.partition_point(|def| *def < symbol.def)..used.partition_point(|def| *def <= symbol.def)]
    }
}
