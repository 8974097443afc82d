//! Follows a file or symbol back through snapshots, across moves and renames.

use std::sync::Arc;

use shadowlens_api::lens::{Change, ChangedSymbol, Lines};
use shadowlens_api::text::decode;
use shadowlens_codemap::{CodeMap, Comparison, Edit, is_mapped};
use shadowlens_history::{self as history, ChangeKind, Reader, Step, Version};

use crate::code::{Blobs, content_of};
use crate::failure::Result;

const CONTEXT: u32 = 1;

/// What is being followed, by the names that it has at this point of the walk back.
#[derive(Clone)]
pub struct Trail<'a> {
    pub file: Option<String>,
    pub symbol: Option<String>,
    pub reader: &'a Reader,
    pub blobs: &'a Blobs,
}

pub struct Found {
    pub file: String,
    pub symbol: Option<String>,
    pub change: Change,
    pub was: Option<String>,
    pub diff: String,
}

impl Trail<'_> {
    pub fn step(&mut self, Step { snapshot, base, .. }: &Step) -> Result<Option<Found>> {
        let before = base.as_ref().map(|base| base.tree);
        let path = self.file.clone().unwrap_or_default();
        let old = before.map(|tree| self.reader.find(tree, &path)).transpose()?.flatten();
        let own = history::Change {
            path: path.as_str().into(),
            before: old,
            after: self.reader.find(snapshot.tree, &path)?,
        };
        if own.before == own.after {
            return Ok(None);
        }
        let is_file = own.before.or(own.after).is_some_and(|version| version.is_regular_file());
        let all = || self.reader.changes(before, Some(snapshot.tree));
        let Some(symbol) = self.symbol.clone() else {
            return if is_file { self.file_step(own, all) } else { self.folder_step(&path, all()?) };
        };
        // Only a symbol that comes or goes here needs the other files looked at.
        let alone = is_file.then(|| self.symbol_change(&symbol, vec![own])).transpose()?;
        let found = match alone {
            Some(found)
                if before.is_none() || !matches!(found, Some((_, Change::Added | Change::Removed))) =>
            {
                found
            }
            _ => self.symbol_change(&symbol, all()?)?,
        };
        let Some((changed, change)) = found else { return Ok(None) };
        let text = |tree: Option<_>, path: Option<&String>, lines: Option<Lines>| -> Result<(Vec<u8>, u32)> {
            let (Some(tree), Some(path), Some(lines)) = (tree, path, lines) else {
                return Ok((Vec::new(), 0));
            };
            let content = self.reader.content(self.reader.find(tree, path)?)?;
            let kept = content
                .split_inclusive(|byte| *byte == b'\n')
                .take(lines.end as usize)
                .skip(lines.start as usize - 1);
            Ok((kept.flatten().copied().collect(), lines.start - 1))
        };
        let (old, new) = (
            text(before, changed.base_path.as_ref(), changed.base)?,
            text(Some(snapshot.tree), Some(&changed.path), changed.head)?,
        );
        let earlier_path = changed.base_path.clone().filter(|path| *path != changed.path);
        self.file = changed.base_path.or(Some(changed.path.clone()));
        self.symbol = Some(changed.base_name.clone().unwrap_or(changed.name.clone()));
        let diff = history::hunks(&old.0, &new.0, [old.1, new.1], CONTEXT);
        Ok(Some(Found {
            file: changed.path,
            symbol: Some(changed.name),
            change,
            was: changed.base_name.or(earlier_path),
            diff,
        }))
    }

    pub(super) fn compare(&self, changes: &[history::Change]) -> Result<Comparison> {
        let map = |side: fn(&history::Change) -> Option<Version>| {
            let edits: Vec<_> = changes
                .iter()
                .map(|change| Edit {
                    path: change.path.to_string(),
                    content: side(change).and_then(content_of),
                })
                .collect();
            CodeMap::default().update(&edits, self.blobs).map(Arc::new)
        };
        Ok(Comparison::new(map(|change| change.before)?, map(|change| change.after)?, self.blobs)?)
    }

    /// A change to a member is a change to its type. Comments and spacing are none.
    fn symbol_change(
        &self,
        name: &str,
        mut changes: Vec<history::Change>,
    ) -> Result<Option<(ChangedSymbol, Change)>> {
        changes.retain(|change| is_mapped(&change.path.to_string()));
        if self.file.is_none() {
            let word = name.rsplit('.').next().unwrap_or(name);
            changes.retain(|change| {
                self.reader.content(change.before).is_ok_and(|text| decode(&text).contains(word))
            });
        }
        let (symbols, members) = (Vec::from_iter(self.compare(&changes)?.symbols()), format!("{name}."));
        let is_followed = |symbol: &&ChangedSymbol| match &self.file {
            Some(file) => symbol.path == *file && symbol.name == name,
            None => [Some(&symbol.name), symbol.base_name.as_ref()]
                .into_iter()
                .flatten()
                .any(|full| is_spelled(full, name)),
        };
        let Some(own) = symbols.iter().find(is_followed) else { return Ok(None) };
        let inner = symbols
            .iter()
            .filter(|member| member.path == own.path && member.name.starts_with(&members))
            .filter_map(|member| member.change.min(Some(Change::Code)));
        let moved = own.base_path.as_ref().filter(|path| **path != own.path).map(|_| Change::Moved);
        Ok(inner
            .chain(own.change)
            .chain(moved)
            .max()
            .filter(|change| *change > Change::Comments)
            .map(|change| (own.clone(), change)))
    }

    fn file_step(
        &mut self,
        mut own: history::Change,
        all: impl Fn() -> history::Result<Vec<history::Change>>,
    ) -> Result<Option<Found>> {
        let (file, mut was) = (own.path.to_string(), None);
        if own.before.is_none() {
            let mut gone = all()?;
            gone.retain(|change| change.after.is_none());
            let same = gone.iter().find(|old| old.before == own.after).map(|old| old.path.to_string());
            let compared = self.compare(&[&gone[..], std::slice::from_ref(&own)].concat())?;
            was =
                same.or_else(|| compared.paths().find(|[_, new]| *new == Some(&file))?[0].map(str::to_owned));
            own.before = gone.iter().find(|old| Some(old.path.to_string()) == was).and_then(|old| old.before);
            self.file = was.clone().or(Some(file.clone()));
        }
        let change = if was.is_some() { Change::Moved } else { kind_of(&own) };
        Ok(Some(Found { diff: self.short_diff(&own)?, file, symbol: None, change, was }))
    }

    fn folder_step(&self, folder: &str, all: Vec<history::Change>) -> Result<Option<Found>> {
        let inside: Vec<_> = all
            .iter()
            .filter(|change| {
                folder.is_empty()
                    || change.path.starts_with(format!("{folder}/").as_bytes())
                    || change.path == folder
            })
            .collect();
        let Some(first) = inside.first() else { return Ok(None) };
        let sign = |change: &history::Change| match change.kind() {
            ChangeKind::Added => '+',
            ChangeKind::Removed => '-',
            ChangeKind::Modified => '~',
        };
        let diff = if inside.len() == 1 {
            self.short_diff(first)?
        } else {
            inside.iter().map(|change| format!("{} {}\n", sign(change), change.path)).collect()
        };
        Ok(Some(Found {
            file: first.path.to_string(),
            symbol: None,
            change: kind_of(first),
            was: None,
            diff,
        }))
    }

    fn short_diff(&self, change: &history::Change) -> Result<String> {
        let (old, new) = (self.reader.content(change.before)?, self.reader.content(change.after)?);
        Ok(if history::is_binary(&old) || history::is_binary(&new) {
            "(binary)".to_owned()
        } else {
            history::hunks(&old, &new, [0, 0], CONTEXT)
        })
    }
}

/// A member may be asked for without its type.
pub(super) fn is_spelled(full_name: &str, asked: &str) -> bool {
    full_name.strip_suffix(asked).is_some_and(|start| start.is_empty() || start.ends_with('.'))
}

fn kind_of(change: &history::Change) -> Change {
    match change.kind() {
        ChangeKind::Added => Change::Added,
        ChangeKind::Removed => Change::Removed,
        ChangeKind::Modified => Change::Code,
    }
}
