//! One file of one snapshot, for people.

use shadowlens_api::browsing::{FileQuery, FileText};
use shadowlens_api::text::decode;
use shadowlens_history::is_binary;

use super::changes::stamp;
use crate::failure::{Failure, Result};
use crate::project::{Project, paths};

const MAX_MIB: u64 = 16;

/// `None` for a binary file. UTF-16 is known by its mark.
pub fn text_of(bytes: &[u8]) -> Option<String> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => Some(encoding.decode_with_bom_removal(bytes).0.into_owned()),
        None => (!is_binary(bytes)).then(|| decode(bytes).into_owned()),
    }
}

pub fn file_text(project: &Project, asked: FileQuery) -> Result<FileText> {
    let (view, path) = (project.view()?, paths::inside(project.root(), &asked.path)?);
    let reader = &view.reader;
    let snapshot = asked.at.map_or_else(|| Ok(view.latest().clone()), |hash| reader.resolve(&hash))?;
    let version = reader.file(snapshot.tree, path.as_bytes())?.ok_or_else(|| {
        Failure::bad_request(format!(
            "{path:?} is no file of the snapshot {}. It was removed or renamed, or an ignore rule leaves it out.",
            snapshot.id.to_hex_with_len(8)
        ))
    })?;
    if version.is_regular_file() && reader.size(version.id)? > MAX_MIB << 20 {
        return Err(Failure::bad_request(format!(
            "{path:?} is larger than {MAX_MIB} MiB. Open it in an editor."
        )));
    }
    Ok(FileText {
        at: stamp(&snapshot),
        is_current: reader.file(view.latest().tree, path.as_bytes())? == Some(version),
        text: text_of(&reader.content(Some(version))?),
    })
}
