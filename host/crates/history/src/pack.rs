//! Writes a pack and its index, in the version 2 formats of `gitformat-pack`.
//!
//! gix can index a pack only by inflating it again, and we know every id already.

use std::cell::RefCell;
use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::objs::Kind;
use gix::odb::pack::data::{self, entry::Header};
use gix::zlib::stream::deflate::{Compress, FlushCompress};
use gix::zlib::{Compression, Status};
use shadowlens_platform as platform;
use tempfile::NamedTempFile;

use crate::{HASH, store};

const BUFFER_BYTES: usize = 256 << 10;
/// An offset with this bit set is a position in the table of 64-bit offsets.
const LARGE_OFFSET: u64 = 1 << 31;

pub(crate) struct PackEntry {
    id: ObjectId,
    bytes: Vec<u8>,
}

impl PackEntry {
    pub fn whole(id: ObjectId, kind: Kind, content: &[u8]) -> io::Result<Self> {
        let header = match kind {
            Kind::Blob => Header::Blob,
            Kind::Tree => Header::Tree,
            Kind::Commit => Header::Commit,
            Kind::Tag => Header::Tag,
        };
        let mut bytes = Vec::new();
        header.write_to(content.len() as u64, &mut bytes)?;
        Ok(Self { id, bytes: deflate(bytes, &[content])? })
    }
}

/// Appends one zlib stream of `parts` to `out`.
pub(crate) fn deflate(mut out: Vec<u8>, parts: &[&[u8]]) -> io::Result<Vec<u8>> {
    thread_local! {
        // Setting one up costs more than compressing a typical file.
        static COMPRESSOR: RefCell<Compress> = RefCell::new(Compress::new(Compression::BEST_SPEED));
    }
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.reset();
        let start = out.len();
        // Level 1 spends at most nine bits on a byte.
        let size: usize = parts.iter().map(|part| part.len()).sum();
        out.resize(start + size + size / 7 + 64, 0);
        let mut status = Status::Ok;
        for (at, part) in parts.iter().enumerate() {
            let flush = if at + 1 == parts.len() { FlushCompress::Finish } else { FlushCompress::None };
            let room = &mut out[start + compressor.total_out() as usize..];
            status = compressor.compress(part, room, flush).map_err(io::Error::other)?;
        }
        out.truncate(start + compressor.total_out() as usize);
        let is_whole = status == Status::StreamEnd && compressor.total_in() == size as u64;
        if is_whole { Ok(out) } else { Err(io::Error::other("compression stopped short")) }
    })
}

struct Placed {
    id: ObjectId,
    offset: u64,
    crc: u32,
}

pub(crate) struct PackWriter {
    folder: PathBuf,
    file: BufWriter<NamedTempFile>,
    length: u64,
    placed: Vec<Placed>,
}

impl PackWriter {
    pub fn create(folder: &Path) -> io::Result<Self> {
        let mut file = BufWriter::with_capacity(BUFFER_BYTES, store::temporary_in(folder)?);
        // The count is not known yet.
        file.write_all(&[0; data::header::SIZE])?;
        Ok(Self { folder: folder.to_owned(), file, length: data::header::SIZE as u64, placed: Vec::new() })
    }

    pub fn add(&mut self, entry: &PackEntry) -> io::Result<()> {
        self.file.write_all(&entry.bytes)?;
        self.placed.push(Placed { id: entry.id, offset: self.length, crc: crc32fast::hash(&entry.bytes) });
        self.length += entry.bytes.len() as u64;
        Ok(())
    }

    /// Returns the pack's path. The index is named last, since that is what makes readers see it.
    pub fn finish(mut self) -> io::Result<PathBuf> {
        let mut pack = self.file.into_inner()?;
        pack.rewind()?;
        pack.write_all(&data::header::encode(data::Version::V2, self.placed.len() as u32))?;
        pack.rewind()?;
        let mut hasher = gix::hash::io::Write::new(io::sink(), HASH);
        io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, &mut pack), &mut hasher)?;
        let checksum = hasher.hash.try_finalize().map_err(io::Error::other)?;
        pack.write_all(checksum.as_bytes())?;

        self.placed.sort_unstable_by_key(|placed| placed.id);
        let mut index = store::temporary_in(&self.folder)?;
        index.write_all(&encode_index(&self.placed, checksum)?)?;
        let path = self.folder.join(format!("pack-{checksum}.pack"));
        store::publish(pack, &path)?;
        store::publish(index, &path.with_extension("idx"))?;
        platform::sync_names(&self.folder).map(|()| path)
    }
}

fn encode_index(sorted: &[Placed], pack_checksum: ObjectId) -> io::Result<Vec<u8>> {
    let mut out = b"\xfftOc\0\0\0\x02".to_vec();
    for byte in 0..=u8::MAX {
        out.extend((sorted.partition_point(|placed| placed.id.first_byte() <= byte) as u32).to_be_bytes());
    }
    out.extend(sorted.iter().flat_map(|placed| placed.id.as_bytes()));
    out.extend(sorted.iter().flat_map(|placed| placed.crc.to_be_bytes()));
    let mut large = Vec::new();
    for &Placed { offset, .. } in sorted {
        let short = if offset < LARGE_OFFSET { offset } else { LARGE_OFFSET | large.len() as u64 };
        large.extend((offset >= LARGE_OFFSET).then_some(offset));
        out.extend((short as u32).to_be_bytes());
    }
    out.extend(large.iter().flat_map(|offset| offset.to_be_bytes()));
    out.extend(pack_checksum.as_bytes());
    let mut hasher = gix::hash::hasher(HASH);
    hasher.update(&out);
    out.extend(hasher.try_finalize().map_err(io::Error::other)?.as_bytes());
    Ok(out)
}
