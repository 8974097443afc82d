//! The facts about which tests reach a span, or the files on disk since a commit.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use shadowlens_api::picks::{SinceCommit, TestFacts};
use shadowlens_codemap::{Comparison, ContentId, Error, OtherTests, Sources, Texts, is_read, read_source};
use shadowlens_history::{Filter, Location, Reader};

use super::maps::Maps;
use super::mentions::LastTexts;
use super::present::present;
use super::rules::Either;
use super::sources::{Blobs, FolderFiles, content_of};
use super::span::Span;
use crate::failure::{Failure, Result};
use crate::project::Project;

/// A larger file is compared by its size alone.
const MAX_COMPARED_BYTES: u64 = 32 << 20;
const LFS_POINTER: &[u8] = b"version https://git-lfs";

pub fn of_span(span: &Span<'_>, others: OtherTests) -> Result<TestFacts> {
    let (blobs, (base, head)) = (&span.blobs, span.trees());
    let changes = blobs.with(|reader| reader.changes(base, Some(head)))?;
    let changed = Vec::from_iter(changes.iter().map(|change| change.path.to_string()));
    let texts = blobs.with(|reader| span.project.feature::<LastTexts>().of_tree(head, reader))?;
    let read =
        |_: &str, content: Option<ContentId>| content.map_or(Ok(Vec::new()), |content| blobs.read(content));
    Ok(span.compare()?.test_facts(&changed, blobs, (&texts, &read), others)?)
}

pub fn since_commit(project: &Project, asked: SinceCommit) -> Result<TestFacts> {
    // That map may lack the tests. The next is made from it.
    let root = present(project, asked.start_folder.as_deref())?.root;
    let (reader, _, tree) = Reader::of_own_git(&root, &asked.revision)?;
    let committed = reader.changes(None, tree)?.into_iter();
    let committed = BTreeMap::from_iter(
        committed.filter_map(|file| Some((file.path.to_string(), content_of(file.after?)?))),
    );
    let (blobs, files) = (Blobs::new(reader), FolderFiles::read(&root, &|_| true)?);
    let filter = Filter::load(&Location::in_project(&root))?;
    let on_disk = filter.stored_files()?;

    let head = project.feature::<Maps>().of_worktree(&files)?;
    let is_seen = |path: &str| !filter.keeps_back(path);
    let mapped = committed.iter().filter(|(path, _)| is_read(path) && is_seen(path));
    let base =
        head.update(&head.edits_towards(&mapped.map(|(path, id)| (path.clone(), *id)).collect()), &blobs)?;
    let sources = Either(&files, &blobs);
    let comparison = Comparison::new(Arc::new(base), head, &sources)?;

    let paths = BTreeSet::from_iter(on_disk.iter().chain(committed.keys().filter(|path| is_seen(path))));
    let changed = paths.into_par_iter().filter_map(|path| {
        let is_same = match committed.get(path) {
            Some(id) if files.mapped.get(path) == Some(id) => Ok(true),
            Some(id) => is_as_committed(&root, path, *id, &blobs),
            None => Ok(false),
        };
        is_same.map(|is_same| (!is_same).then(|| path.clone())).transpose()
    });
    let changed: Vec<_> = changed.collect::<Result<_>>()?;
    let read = |path: &str, _| {
        read_source(&root.join(path)).map_err(|cause| Error::Unreadable(unreadable(path, &cause)))
    };
    Ok(comparison.test_facts(&changed, &sources, (&Texts::on_disk(on_disk), &read), OtherTests::Listed)?)
}

fn unreadable(path: &str, cause: &std::io::Error) -> String {
    format!("Cannot read {path:?}: {cause}. Check its permissions.")
}

/// A checkout may have changed its line endings, or put the real file in place of a pointer to it.
fn is_as_committed(root: &Path, path: &str, id: ContentId, blobs: &Blobs) -> Result<bool> {
    let file = root.join(path);
    let Some(found) = file.symlink_metadata().ok().filter(std::fs::Metadata::is_file) else {
        return Ok(false);
    };
    let size = blobs.with(|reader| reader.size(id.into()))?;
    if size > MAX_COMPARED_BYTES {
        return Ok(size == found.len());
    }
    let mut bytes = Vec::new();
    // With CRLF a file is at most twice as long.
    let read = shadowlens_platform::open_regular(&file)
        .and_then(|file| file.take(size * 2 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Failure::bad_request(unreadable(path, &cause)))?;
    if shadowlens_history::blob_id(&bytes) == id {
        return Ok(true);
    }
    let committed = blobs.read(id)?;
    if committed.starts_with(LFS_POINTER) && !bytes.starts_with(LFS_POINTER) {
        return Ok(committed.trim_ascii_end().ends_with(format!("size {}", found.len()).as_bytes()));
    }
    let is_kept = |byte: &&u8| **byte != b'\r';
    Ok(bytes.iter().filter(is_kept).eq(committed.iter().filter(is_kept)))
}
