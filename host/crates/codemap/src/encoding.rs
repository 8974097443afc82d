//! A map as bytes, for a cache that only the same build reads.
//!
//! It is a row of frames, each with its length and checksum. They are written and read one by one, so the bytes
//! are never all in memory beside the map.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::facts::Facts;
use crate::layout::Layout;
use crate::link::Links;
use crate::map::{CodeMap, ContentId};
use crate::per_file::PerFile;
use crate::tree::{Configs, FileId, Tree};

/// The first frame. Each further one has a run of files.
#[derive(Serialize, Deserialize)]
struct Opening {
    configs: Configs,
    claimable: Arc<BTreeMap<String, ContentId>>,
    runs: usize,
}

#[derive(Serialize, Deserialize)]
struct File {
    id: FileId,
    path: Arc<str>,
    content: ContentId,
    facts: Arc<Facts>,
    links: Arc<Links>,
}

impl CodeMap {
    pub fn encode(&self, out: &mut dyn Write) -> io::Result<()> {
        let (tree, claimable) = (&self.layout.tree, self.claimable.clone());
        write_frame(
            out,
            &Opening { configs: tree.configs.clone(), claimable, runs: tree.paths.runs().len() },
        )?;
        let file = |(id, path): (FileId, &Arc<str>)| {
            let (facts, links) = (self.facts[id].clone(), self.links[id].clone());
            File { id, path: path.clone(), content: self.contents[id], facts, links }
        };
        tree.paths.runs().iter().try_for_each(|run| write_frame(out, &Vec::from_iter(run.files().map(file))))
    }

    /// `None` if the bytes are damaged or cut short.
    pub fn decode(input: &mut (dyn Read + Send)) -> Option<Self> {
        let Opening { configs, claimable, runs } = postcard::from_bytes(&read_frame(input)?).ok()?;
        let frames = (0..runs).map(|_| read_frame(input)).par_bridge();
        let runs: Vec<Vec<File>> =
            frames.map(|frame| postcard::from_bytes(&frame?).ok()).collect::<Option<_>>()?;
        let mut files = Vec::from_iter(runs.into_iter().flatten().map(|file| (file.id, file)));
        files.sort_by_key(|(id, _)| *id);
        let files: PerFile<_> = files.into_iter().collect();
        let (paths, contents) = (files.map(|_, file| file.path.clone()), files.map(|_, file| file.content));
        let (facts, links) =
            (files.map(|_, file| file.facts.clone()), files.map(|_, file| file.links.clone()));
        let layout = Arc::new(Layout::new(Tree::new(paths, configs), &facts));
        let map = Self { claimable, ..Self::new(layout, contents, facts, links) };
        // Whatever is asked next needs it, or patches it.
        map.graph();
        Some(map)
    }
}

fn write_frame(out: &mut dyn Write, content: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(content).map_err(io::Error::other)?;
    let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;
    out.write_all([length, crc32fast::hash(&bytes)].map(u32::to_le_bytes).as_flattened())?;
    out.write_all(&bytes)
}

fn read_frame(input: &mut dyn Read) -> Option<Vec<u8>> {
    let (mut head, mut bytes) = ([[0; 4]; 2], Vec::new());
    input.read_exact(head.as_flattened_mut()).ok()?;
    let [length, checksum] = head.map(u32::from_le_bytes);
    bytes.try_reserve_exact(length as usize).ok()?;
    input.take(length.into()).read_to_end(&mut bytes).ok()?;
    (crc32fast::hash(&bytes) == checksum).then_some(bytes)
}
