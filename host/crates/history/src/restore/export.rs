//! A snapshot's files in a folder other than the project's.

use std::fs;
use std::path::Path;

use gix::bstr::ByteSlice;
use gix::objs::tree::EntryKind;

use super::entries::{create, is_safe};
use crate::{Error, Reader, Result, Snapshot};

impl Reader {
    /// Writes a snapshot's files into a scratch folder, beside what is there. Links into `root` lead into that folder.
    pub fn export(&self, snapshot: &Snapshot, root: &Path, folder: &Path) -> Result<()> {
        let files =
            self.changes(None, Some(snapshot.tree))?.into_iter().filter(|file| is_safe(file.path.as_bstr()));
        let mut files: Vec<_> =
            files.filter_map(|file| Some((folder.join(file.path.to_path_lossy()), file.after?))).collect();
        // Links come last, so that nothing is written through one.
        files.sort_by_key(|(_, version)| version.kind == EntryKind::Link);
        for (path, version) in files {
            let mut content = self.content(Some(version))?;
            if let (EntryKind::Link, Ok(inside)) = (version.kind, content.to_path_lossy().strip_prefix(root))
            {
                content = folder.join(inside).into_os_string().into_encoded_bytes();
            }
            if path.ancestors().take_while(|above| *above != folder).all(|above| !above.is_symlink())
                && !path.exists()
            {
                fs::create_dir_all(path.parent().unwrap_or(folder))
                    .and_then(|()| create(&path, version.kind, &content, None))
                    .map_err(Error::io(&path))?;
            }
        }
        Ok(())
    }
}
