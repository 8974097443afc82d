//! Keeps a store small: old snapshots beside `HEAD` expire, and git packs the rest with deltas.
//!
//! Git runs in a throwaway directory that only borrows the objects, so it obeys nothing in the store.
//! The slow part holds no lock, and what was written meanwhile is packed after it.
//!
//! Invariant: nothing is removed until the published packs are seen to hold every tip. A sweep can take the
//! throwaway directory away at any moment.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::odb::pack::index::File as PackIndex;
use shadowlens_platform as platform;

use crate::mirror::Mirror;
use crate::store::{self, Store};
use crate::{Error, HASH, History, Reader, Result, if_present, read_if_present, refs};

/// With more packs than this, or with the small ones over a quarter of the largest, all become one.
const MAX_PACKS: usize = 12;

/// Works on a store without the [`History`], so that snapshots go on meanwhile.
pub struct Repacker {
    store: Store,
    mirror: Option<Mirror>,
}

impl History {
    pub fn repacker(&self) -> Result<Repacker> {
        Ok(Repacker { store: self.store()?, mirror: self.mirror.clone() })
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

impl Repacker {
    /// Does whatever is due. Snapshots beside `HEAD` from before `expiry` go.
    pub fn tidy(&self, loose_limit: usize, expiry: i64, stop: &AtomicBool) -> Result<()> {
        let has_expired = self.expire(expiry)?;
        let sizes: Vec<_> = self.packs().iter().filter_map(|it| Some(it.metadata().ok()?.len())).collect();
        let largest = sizes.iter().copied().max().unwrap_or(0);
        match self.loose().len() >= loose_limit {
            true if sizes.len() < MAX_PACKS
                && (sizes.iter().sum::<u64>() - largest) * 4 <= largest
                && !has_expired =>
            {
                self.pack_loose(stop)
            }
            false if sizes.len() <= MAX_PACKS && !has_expired => Ok(()),
            _ => {
                let tips = self.tips()?;
                let pack = self.pack(&tips, &BTreeSet::new(), &[], stop)?;
                let _writing = self.store.lock()?;
                self.keep_only(pack, &tips, stop)
            }
        }
    }

    /// For a caller that holds the lock. Nothing unreachable is left.
    pub(crate) fn repack_now(&self) -> Result<()> {
        let (tips, stop) = (self.tips()?, AtomicBool::new(false));
        self.keep_only(self.pack(&tips, &BTreeSet::new(), &[], &stop)?, &tips, &stop)
    }

    /// They go a day's worth at a time, since each time costs a whole repack.
    fn expire(&self, expiry: i64) -> Result<bool> {
        let (_writing, reader) = (self.store.lock()?, Reader::of(&self.store)?);
        let current = reader.head()?.map(|head| refs::aside(head.id));
        let chains = reader
            .refs
            .all()?
            .into_iter()
            .filter(|(name, _)| name.starts_with(refs::ASIDE) && Some(name) != current.as_ref());
        let old: Vec<_> = chains
            .filter_map(|(name, tip)| Some((name, reader.snapshot(tip).ok()?.time)))
            .filter(|(_, time)| *time < expiry)
            .collect();
        let slack = (gix::date::Time::now_utc().seconds - expiry).min(86_400) / 2;
        let is_due = old.iter().any(|(_, time)| *time < expiry - slack);
        if is_due {
            let mut all = reader.refs.all()?;
            old.iter().for_each(|(name, _)| _ = all.remove(name));
            reader.refs.replace_all(&all)?;
        }
        Ok(is_due)
    }

    fn packs(&self) -> Vec<PathBuf> {
        entries(&self.store.objects().join("pack"))
            .into_iter()
            .filter(|it| it.extension().is_some_and(|it| it == "pack"))
            .collect()
    }

    fn loose(&self) -> Vec<(ObjectId, PathBuf)> {
        let files = (0..=u8::MAX).flat_map(|byte| {
            entries(&self.store.objects().join(format!("{byte:02x}"))).into_iter().map(move |it| (byte, it))
        });
        files
            .filter_map(|(byte, path)| {
                Some((
                    ObjectId::from_hex(format!("{byte:02x}{}", path.file_name()?.display()).as_bytes())
                        .ok()?,
                    path,
                ))
            })
            .collect()
    }

    /// With what the log of `HEAD` names, which differs only if someone used plain git on the store.
    fn tips(&self) -> Result<BTreeSet<ObjectId>> {
        let reader = Reader::of(&self.store)?;
        let log = read_if_present(&self.store.dir.join("logs/HEAD"))?.unwrap_or_default();
        let by_hand = log
            .lines()
            .filter(|line| !line.contains_str(" Shadowlens <> "))
            .flat_map(|line| line.fields().take(2));
        let logged = by_hand.filter_map(|hex| Some(reader.snapshot(ObjectId::from_hex(hex).ok()?).ok()?.id));
        Ok(reader.refs.all()?.into_values().chain(reader.head()?.map(|head| head.id)).chain(logged).collect())
    }

    fn pack_loose(&self, stop: &AtomicBool) -> Result<()> {
        let pack = self.pack(&self.tips()?, &BTreeSet::new(), &["--unpacked", "--incremental"], stop)?;
        let _writing = self.store.lock()?;
        let Some(pack) = self.publish(pack)? else { return Ok(()) };
        let index = self.index_of(&pack)?;
        let (packed, left): (Vec<_>, Vec<_>) =
            self.loose().into_iter().partition(|(id, _)| index.lookup(id).is_some());
        let names: Vec<_> =
            packed.iter().filter_map(|(_, path)| path.strip_prefix(&self.store.dir).ok()).collect();
        if let Some(mirror) = &self.mirror {
            mirror.catch_up(&self.store)?;
            names.iter().for_each(|name| _ = fs::remove_file(mirror.0.dir.join(name)));
        }
        names.iter().for_each(|name| _ = fs::remove_file(self.store.dir.join(name)));
        // What no ref reaches would otherwise set off a repack at every look.
        if left.len() > packed.len() { self.repack_now() } else { self.remove_empty_folders() }
    }

    fn keep_only(&self, pack: Packed, packed_tips: &BTreeSet<ObjectId>, stop: &AtomicBool) -> Result<()> {
        let tips = self.tips()?;
        let since = self.pack(&(&tips - packed_tips), packed_tips, &[], stop)?;
        let kept: Vec<_> = [self.publish(pack)?, self.publish(since)?].into_iter().flatten().collect();
        let indexes = kept.iter().map(|pack| self.index_of(pack)).collect::<Result<Vec<_>>>()?;
        if let Some(tip) = tips.iter().find(|tip| indexes.iter().all(|index| index.lookup(tip).is_none())) {
            let cause = std::io::Error::other(format!("the new packs lack {tip}"));
            return Err(Error::Repack { store: self.store.dir.clone(), cause });
        }
        let (reader, objects) = (Reader::of(&self.store)?, self.store.objects());
        reader.refs.replace_all(&reader.refs.all()?)?;
        let mut old = entries(&objects.join("pack"));
        old.retain(|file| !kept.iter().any(|pack| pack.file_stem() == file.file_stem()));
        old.sort_by_key(|file| file.extension().is_none_or(|it| it != "idx"));
        let graphs = entries(&objects.join("info/commit-graphs"))
            .into_iter()
            .chain([objects.join("info/commit-graph"), objects.join("info/packs")]);
        for file in graphs.chain(old).chain(self.loose().into_iter().map(|(_, path)| path)) {
            if_present(platform::remove_file(&file)).map_err(Error::io(&file))?;
        }
        self.mirror.iter().try_for_each(|mirror| mirror.make_equal(&self.store))?;
        self.remove_empty_folders()
    }

    fn index_of(&self, pack: &Path) -> Result<PackIndex> {
        PackIndex::at(pack.with_extension("idx"), HASH).map_err(|error| self.store.damaged(error))
    }

    fn remove_empty_folders(&self) -> Result<()> {
        let stores = self.mirror.iter().map(|mirror| &mirror.0).chain([&self.store]);
        stores.for_each(|store| {
            (0..=u8::MAX).for_each(|byte| _ = fs::remove_dir(store.objects().join(format!("{byte:02x}"))))
        });
        Ok(())
    }

    fn pack(
        &self,
        tips: &BTreeSet<ObjectId>,
        known: &BTreeSet<ObjectId>,
        flags: &[&str],
        stop: &AtomicBool,
    ) -> Result<Packed> {
        let run = || {
            let folder = tempfile::Builder::new().prefix(store::TEMPORARY).tempdir_in(&self.store.dir)?;
            let at = |name: &str| folder.path().join(name);
            ["objects/info", "objects/pack", "refs"].iter().try_for_each(|it| fs::create_dir_all(at(it)))?;
            let revisions = tips
                .iter()
                .map(|tip| format!("{tip}\n"))
                .chain(known.iter().map(|tip| format!("^{tip}\n")))
                .collect::<String>();
            let files = [
                ("HEAD", "ref: refs/heads/main\n"),
                ("objects/info/alternates", "../../objects\n"),
                ("revisions", &revisions),
            ];
            files.iter().try_for_each(|(name, text)| fs::write(at(name), text))?;
            let mut git = Command::new("git");
            git.env_clear()
                .envs(
                    ["PATH", "SYSTEMROOT"]
                        .into_iter()
                        .filter_map(|name| Some((name, std::env::var_os(name)?))),
                )
                .env("GIT_CONFIG_NOSYSTEM", "1")
                .env("GIT_DIR", folder.path());
            git.args([
                "-c",
                "pack.writeReverseIndex=false",
                "pack-objects",
                "-q",
                "--revs",
                "--non-empty",
                "--delta-base-offset",
                "--threads=1",
                "--window-memory=256m",
            ]);
            git.args(flags)
                .arg(at("objects/pack/pack"))
                .stdin(File::open(at("revisions"))?)
                .stdout(Stdio::piped())
                .stderr(File::create(at("errors"))?);
            let mut git = git.spawn()?;
            while git.try_wait()?.is_none() {
                if stop.load(Ordering::Relaxed) {
                    git.kill()?;
                }
                std::thread::sleep(Duration::from_millis(3));
            }
            let ran = git.wait_with_output()?;
            if ran.status.success() {
                let name = ran.stdout.lines().next().map(|hash| format!("pack-{}.pack", hash.as_bstr()));
                Ok(Packed { pack: name.map(|name| at("objects/pack").join(name)), _folder: folder })
            } else {
                Err(std::io::Error::other(fs::read_to_string(at("errors"))?.trim()))
            }
        };
        run().map_err(|cause| Error::Repack { store: self.store.dir.clone(), cause })
    }

    /// `None` if there was nothing to pack. The index is named last, since that makes readers see it.
    fn publish(&self, packed: Packed) -> Result<Option<PathBuf>> {
        let Some(pack) = &packed.pack else { return Ok(None) };
        let packs = self.store.folder("objects/pack")?;
        let target = packs.join(pack.file_name().unwrap_or_default());
        let publish = |ending| {
            platform::sync_file(&pack.with_extension(ending))
                .and_then(|()| platform::rename(pack.with_extension(ending), target.with_extension(ending)))
        };
        ["pack", "idx"]
            .into_iter()
            .try_for_each(publish)
            .and_then(|()| platform::sync_folder(&packs))
            .map_err(Error::io(&packs))?;
        Ok(Some(target))
    }
}

struct Packed {
    /// As git named it. `None` if there was nothing to pack.
    pack: Option<PathBuf>,
    _folder: tempfile::TempDir,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::Project;

    #[test]
    fn a_repack_whose_pack_was_swept_away_removes_nothing() {
        let mut project = Project::with(&[("a.txt", "a")]);
        project.save();
        let (repacker, stop) = (project.history.repacker().unwrap(), AtomicBool::new(false));
        let tips = repacker.tips().unwrap();
        let swept = repacker.pack(&tips, &BTreeSet::new(), &[], &stop).unwrap();
        repacker.store.sweep().unwrap();
        let empty = repacker.pack(&BTreeSet::new(), &BTreeSet::new(), &[], &stop).unwrap();
        for pack in [swept, empty] {
            assert!(repacker.keep_only(pack, &tips, &stop).is_err());
            assert_eq!(project.stored_bytes("a.txt"), b"a");
        }
    }
}
