//! What each changed file is for, and what happened in it.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use shadowlens_api::changed_files::{FileFacts, FileStat, FileStatus, Purpose};
use shadowlens_codemap::{is_generated, is_mapped};
use shadowlens_history::{Change, FileSides, Reader, Version};
use shadowlens_inspect::{GeneratedPaths, changed_dependencies, is_lock_file, is_manifest, purpose};

use crate::code::Span;
use crate::failure::Result;

pub struct ChangedFile {
    pub sides: FileSides,
    /// `None` for hand-written code, and for the data of tests.
    pub purpose: Option<Purpose>,
    /// About 5 for an edit of one line, and 50 for a new public function of twenty.
    pub importance: usize,
    pub top_level: [Vec<u32>; 2],
}

pub struct Purposes {
    generated: HashSet<String>,
}

impl Purposes {
    pub fn of(span: &Span<'_>, changed: &BTreeMap<String, [Option<Version>; 2]>) -> Result<Self> {
        let attributes =
            span.blobs.with(|reader| reader.content(reader.file(span.head.tree, b".gitattributes")?))?;
        let listed = GeneratedPaths::of_attributes(&attributes);
        let generated = changed.par_iter().map(|(path, [before, after])| {
            let content = span.blobs.with(|reader| reader.content(after.or(*before)))?;
            let is_so = !is_lock_file(path) && (listed.has(path) || is_generated(path, &content));
            Ok(is_so.then(|| path.clone()))
        });
        Ok(Self { generated: generated.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect() })
    }

    /// Whether a file is told by its purpose even if it is code.
    pub fn is_set_aside(&self, path: &str) -> bool {
        self.generated.contains(path)
            || (is_mapped(path)
                && matches!(purpose(path), Some(Purpose::Ci | Purpose::Rules | Purpose::Database)))
    }

    /// Fills in the purpose and importance of files that no step of code has.
    pub fn weigh(&self, span: &Span<'_>, files: &mut [ChangedFile]) -> Result<()> {
        files.par_iter_mut().try_for_each(|file| {
            let (path, stat) = (file.path(), span.blobs.with(|reader| file.stat(reader))?);
            let own = if self.generated.contains(path) { Some(Purpose::Generated) } else { purpose(path) };
            let tenths = match own {
                _ if is_lock_file(path) => 0,
                _ if path.ends_with("ignore") => 2,
                Some(Purpose::Database) => 15,
                Some(Purpose::Containers | Purpose::Templates) => 10,
                _ => 6,
            };
            let for_its_status = match stat.status {
                FileStatus::Deleted => 20,
                FileStatus::Added => 10,
                _ => 0,
            };
            (file.purpose, file.importance) =
                (own, (4 * stat.lines().isqrt() as usize + for_its_status) * tenths / 10);
            Ok(())
        })
    }
}

impl ChangedFile {
    pub fn new(sides: FileSides) -> Self {
        Self { sides, purpose: None, importance: 0, top_level: Default::default() }
    }

    /// The newest.
    pub fn path(&self) -> &str {
        self.sides.iter().flatten().next_back().map_or("", |(path, _)| path)
    }

    fn versions(&self) -> [Option<Version>; 2] {
        self.sides.each_ref().map(|side| side.as_ref().map(|(_, version)| *version))
    }

    fn stat(&self, reader: &Reader) -> Result<FileStat> {
        let [before, after] = self.versions();
        let counts = reader.line_counts(&Change { path: self.path().into(), before, after })?;
        let was = self.sides[0].as_ref().map(|(path, _)| path.clone()).filter(|path| path != self.path());
        let status = match (before, after) {
            (None, _) => FileStatus::Added,
            (_, None) => FileStatus::Deleted,
            _ if was.is_some() => FileStatus::Moved,
            _ => FileStatus::Modified,
        };
        Ok(FileStat {
            status,
            added: counts.map(|lines| lines.added),
            removed: counts.map(|lines| lines.removed),
            was,
        })
    }

    /// With at most so much of its diff.
    pub fn facts(&self, reader: &Reader, is_test: bool, diff_bytes: usize) -> Result<FileFacts> {
        let path = self.path();
        let mut diff = if diff_bytes == 0 { String::new() } else { reader.file_diff(&self.sides)? };
        let is_cut = diff.len() > diff_bytes || diff_bytes == 0;
        if is_cut {
            diff.truncate(diff[..diff.floor_char_boundary(diff_bytes)].rfind('\n').map_or(0, |end| end + 1));
        }
        let compared = if is_manifest(path) {
            let [before, after] = self.versions();
            changed_dependencies(path, [&reader.content(before)?, &reader.content(after)?])
        } else {
            Default::default()
        };
        Ok(FileFacts {
            path: path.to_owned(),
            stat: self.stat(reader)?,
            purpose: self.purpose,
            is_test,
            is_lock: is_lock_file(path),
            diff,
            is_cut,
            top_level: self.top_level.clone(),
            dependencies: compared.changes,
            unread: compared.unread,
        })
    }
}
