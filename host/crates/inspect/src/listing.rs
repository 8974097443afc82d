//! What `files` answers.

use shadowlens_api::inspect::{Entry, EntryKind, FilesAction, FilesAnswer, FilesQuery, Metadata};
use shadowlens_codemap::is_mapped;

use crate::view::{File, View};
use crate::{Result, page, refuse};

const MAX_DEPTH: usize = 8;

impl View<'_> {
    pub fn answer(&self, asked: &FilesQuery) -> Result<FilesAnswer> {
        let (scope, mut answer) = (&asked.scope, FilesAnswer::default());
        match asked.action {
            FilesAction::Tree => {
                let files = self.select(scope)?;
                let folder = self.locate(scope.path.as_deref().unwrap_or_default())?;
                let to_depth = |depth| entries(&files, folder.len(), depth);
                let deepest = (2..=MAX_DEPTH).map(to_depth).take_while(|all| all.len() <= scope.limit);
                let all = asked.depth.map(to_depth).or_else(|| deepest.last()).unwrap_or_else(|| to_depth(1));
                answer.entries = Some(page(scope, all));
            }
            FilesAction::Find if scope.pattern.is_none() => {
                refuse!("find needs a `pattern`, such as *.test.ts.")
            }
            FilesAction::Find => {
                answer.entries = Some(page(scope, self.select(scope)?.into_iter().map(entry).collect()))
            }
            FilesAction::Read => answer.excerpt = Some(self.read(asked)?),
            FilesAction::Metadata => {
                answer.metadata = Some(self.metadata(scope.path.as_deref().unwrap_or_default())?)
            }
        }
        Ok(answer)
    }

    fn metadata(&self, typed: &str) -> Result<Metadata> {
        let path = self.locate(typed)?;
        let (all, file) = (self.under(&path), self.file(&path));
        let symbols = file.filter(|it| is_mapped(&it.path)).map(|_| self.store.map()).transpose()?;
        Ok(Metadata {
            size_bytes: all.iter().map(|it| self.store.size(it.id)).sum::<Result<_>>()?,
            lines: file.and_then(|it| self.text(it).ok()).map(|text| text.lines().count() as u32),
            symbols: symbols.map(|map| map.definitions().filter(|it| it.file() == path).count() as u64),
            entry: file.map_or(Entry { path, kind: EntryKind::Folder, files: Some(all.len() as u64) }, entry),
        })
    }
}

fn entry(file: &File) -> Entry {
    Entry {
        path: file.path.clone(),
        kind: if file.is_link { EntryKind::Link } else { EntryKind::File },
        files: None,
    }
}

/// Each folder, then what it holds. The first `skipped` bytes of each path are no part of the tree.
pub fn entries(files: &[&File], skipped: usize, depth: usize) -> Vec<Entry> {
    let folder = |file: &File| {
        let (end, _) = file.path.match_indices('/').find(|(at, _)| *at > skipped)?;
        Some(file.path[..end].to_owned())
    };
    let mut all = Vec::new();
    for group in files.chunk_by(|a, b| folder(a).is_some() && folder(a) == folder(b)) {
        let Some(path) = folder(group[0]) else {
            all.push(entry(group[0]));
            continue;
        };
        let inner = if depth > 1 { entries(group, path.len(), depth - 1) } else { Vec::new() };
        all.push(Entry { path, kind: EntryKind::Folder, files: Some(group.len() as u64) });
        all.extend(inner);
    }
    all
}
