//! The file that keeps a map between starts: the build that wrote it, the tree, and the map.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use shadowlens_codemap::CodeMap;
use shadowlens_history::ObjectId;
use shadowlens_home::endpoint::Build;
use shadowlens_home::files;

pub fn save(cache: &Path, tree: ObjectId, map: &CodeMap) -> Option<()> {
    let header = [&build()?[..], tree.as_bytes()].concat();
    files::replace_with(cache, |file| file.write_all(&header).and_then(|()| map.encode(file))).ok()
}

/// `None` if there is none, or it is damaged or another build's.
pub fn load(cache: &Path) -> Option<(ObjectId, Arc<CodeMap>)> {
    let (mut file, build, mut tree) = (shadowlens_platform::open_regular(cache).ok()?, build()?, [0; 20]);
    let mut written_by = vec![0; build.len()];
    file.read_exact(&mut written_by).ok().filter(|()| written_by == build)?;
    file.read_exact(&mut tree).ok()?;
    Some((tree.into(), Arc::new(CodeMap::decode(&mut file)?)))
}

fn build() -> Option<Vec<u8>> {
    serde_json::to_vec(Build::of_this_process()).ok()
}
