//! The edges of a map, turned round: who uses each symbol.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::facts::{DefId, How};
use crate::link::Sym;
use crate::lookups::AllLinks;
use crate::per_file::PerFile;
use crate::tree::FileId;

#[derive(Clone, Copy, PartialEq)]
pub struct User {
    pub from: Sym,
    pub how: How,
    pub line: u32,
}

/// By the file that is used, if it is.
#[cfg_attr(test, derive(PartialEq))]
pub struct Users(PerFile<Arc<OfFile>>);

/// The users of all its symbols, sorted by the symbol and then by the user.
#[derive(PartialEq)]
struct OfFile {
    /// For each symbol up to the last that is used, where its users end.
    ends: Vec<u32>,
    users: Vec<User>,
}

impl OfFile {
    /// Those of one symbol are in the order of their users.
    fn new(uses: Vec<(DefId, User)>) -> Arc<Self> {
        let mut ends = vec![0; uses.iter().map(|(used, _)| *used as usize + 1).max().unwrap_or(0)];
        uses.iter().for_each(|(used, _)| ends[*used as usize] += 1);
        // Each is now where its users begin, and moves on as they are placed.
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut users = Vec::from_iter(uses.iter().map(|(_, user)| *user));
        for (used, user) in uses {
            users[ends[used as usize] as usize] = user;
            ends[used as usize] += 1;
        }
        Arc::new(Self { ends, users })
    }

    fn uses(&self) -> impl Iterator<Item = (DefId, User)> {
        (0..self.ends.len() as DefId).flat_map(|def| self.of(def).iter().map(move |user| (def, *user)))
    }

    fn of(&self, def: DefId) -> &[User] {
        let Some(end) = self.ends.get(def as usize) else { return &[] };
        let start = def.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.users[start as usize..*end as usize]
    }
}

/// Those that the file makes, if the map has it.
fn uses(links: &AllLinks, file: FileId) -> impl Iterator<Item = (FileId, (DefId, User))> {
    links.get(file).into_iter().flat_map(|links| &links.edges).map(move |edge| {
        let user = User { from: Sym { file, def: edge.from }, how: edge.how, line: edge.line };
        (edge.to.file, (edge.to.def, user))
    })
}

impl Users {
    pub fn new(links: &AllLinks) -> Self {
        let mut by_file = FxHashMap::<FileId, Vec<_>>::default();
        for (used, entry) in links.ids().flat_map(|file| uses(links, file)) {
            by_file.entry(used).or_default().push(entry);
        }
        Self(links.ids().filter_map(|file| Some((file, OfFile::new(by_file.remove(&file)?)))).collect())
    }

    /// `changed` is sorted, and has every file whose links differ.
    pub fn patched(&self, old: &AllLinks, new: &AllLinks, changed: &[FileId]) -> Self {
        let mut by_file = FxHashMap::<FileId, [Vec<_>; 2]>::default();
        for (side, links) in [old, new].into_iter().enumerate() {
            for (used, entry) in changed.iter().flat_map(|file| uses(links, *file)) {
                by_file.entry(used).or_default()[side].push(entry);
            }
        }
        let mut files = self.0.clone();
        for (file, [_, now]) in by_file.into_iter().filter(|(_, [before, now])| before != now) {
            let all = self.0.get(file).into_iter().flat_map(|known| known.uses());
            let kept = all.filter(|(_, user)| changed.binary_search(&user.from.file).is_err());
            let mut uses = Vec::from_iter(kept.chain(now));
            uses.sort_by_key(|(used, user)| (*used, user.from));
            if uses.is_empty() { files.remove(file) } else { files.set(file, OfFile::new(uses)) }
        }
        Self(files)
    }

    pub fn of_file(&self, file: FileId) -> &[User] {
        self.0.get(file).map_or(&[], |used| &used.users)
    }

    pub fn of(&self, symbol: Sym) -> &[User] {
        self.0.get(symbol.file).map_or(&[], |used| used.of(symbol.def))
    }
}
