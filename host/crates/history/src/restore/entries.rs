//! One file, link or folder on disk, in git's terms.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use gix::bstr::{BStr, ByteSlice};
use gix::objs::tree::EntryKind;
use shadowlens_platform as platform;

use crate::{STORE_DIR, Version, if_present, scan};

/// A history may have come with a clone, and name any path.
pub(super) fn is_safe(path: &BStr) -> bool {
    path.split_str("/").all(|name| {
        scan::is_valid_name(name.as_bstr(), false)
            && !name.eq_ignore_ascii_case(STORE_DIR.as_bytes())
            && !super::is_staged(name)
    })
}

pub(crate) fn version_at(path: &Path) -> io::Result<Option<Version>> {
    let Some((kind, found)) =
        if_present(path.symlink_metadata())?.and_then(|found| Some((scan::kind_of(&found)?, found)))
    else {
        return Ok(None);
    };
    let id = match kind {
        EntryKind::Link => crate::blob_id(&scan::read(path, &found, 0)?).into(),
        _ => {
            let mut hasher = gix::hash::io::Write::new(io::sink(), crate::HASH);
            hasher.write_all(&gix::objs::encode::loose_header(gix::objs::Kind::Blob, found.len()))?;
            io::copy(
                &mut platform::without_following(fs::OpenOptions::new().read(true)).open(path)?,
                &mut hasher,
            )?;
            hasher.hash.try_finalize().map_err(io::Error::other)?
        }
    };
    Ok(Some(Version { id, kind }))
}

pub(super) fn remove_empty(folder: &Path) -> io::Result<()> {
    fs::read_dir(folder)?.try_for_each(|entry| {
        entry.and_then(|entry| if entry.file_type()?.is_dir() { remove_empty(&entry.path()) } else { Ok(()) })
    })?;
    fs::remove_dir(folder)
}

/// A file that replaces another keeps who may read it.
pub(super) fn create(
    path: &Path,
    kind: EntryKind,
    content: &[u8],
    replaced: Option<&fs::Metadata>,
) -> io::Result<()> {
    match kind {
        EntryKind::Link => platform::create_link(path, content),
        _ => platform::create_file(path, content, kind == EntryKind::BlobExecutable, replaced),
    }
}
