//! Plays the writes that a watcher can miss, and compares each checkpoint with the disk.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use memmap2::MmapMut;
use shadowlens_history::{Kind, Line, Note, STORE_DIR};
use shadowlens_home::Home;
use shadowlens_home::projects::Listing;
use shadowlens_platform::Tripwires;

use super::settings::SettingsFile;
use super::watch::{StartWatcher, Watch};
use super::{Origin, Project, Search};

/// Longer than a stamp takes to settle.
const SETTLING: Duration = Duration::from_millis(70);

type Files = BTreeMap<String, Vec<u8>>;

struct Stage {
    project: Project,
    outside: PathBuf,
    random: fastrand::Rng,
    links: Vec<PathBuf>,
    maps: Vec<(MmapMut, File)>,
    files: Vec<PathBuf>,
    _scratch: tempfile::TempDir,
}

impl Stage {
    fn new(seed: u64, start: StartWatcher) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let outside = scratch.path().canonicalize().unwrap();
        let root = outside.join("above/shop");
        let files = Vec::from_iter((0..24).map(|number| root.join(format!("{}/inner/{number}", number % 8))));
        for file in &files {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "00000000").unwrap();
        }
        fs::write(root.join("0/.gitignore"), "noise*").unwrap();
        let home = Home::open(&outside.join("state")).unwrap();
        let (listing, settings) =
            (Listing::new("shop", root.to_str().unwrap()), Arc::new(SettingsFile::new(&home)));
        let mut project = Project::new(listing, Origin::Tracked, &home, &settings, Vec::new());
        project.watch = Watch::start(&root, Some(start));
        project.writer().history().create_store().unwrap();
        let random = fastrand::Rng::with_seed(seed);
        Self { project, outside, random, links: Vec::new(), maps: Vec::new(), files, _scratch: scratch }
    }

    fn checkpoint(&self) -> Files {
        let note = Note::new(Kind::Checkpoint, "Step");
        self.saved(self.project.writer().record(Search::KnownFiles, Line::Head, &note).unwrap().head.tree)
    }

    fn saved(&self, tree: shadowlens_history::ObjectId) -> Files {
        let reader = self.project.reader().unwrap();
        let files = reader.changes(None, Some(tree)).unwrap().into_iter();
        files.map(|file| (file.path.to_string(), reader.blob(file.after.unwrap().id).unwrap())).collect()
    }

    fn on_disk(&self) -> Files {
        let (mut found, mut paths) = (Files::new(), vec![self.project.root().to_owned()]);
        while let Some(path) = paths.pop() {
            let name = path.file_name().unwrap().to_str().unwrap();
            if name == STORE_DIR || name.starts_with("noise") {
                continue;
            } else if path.is_dir() {
                paths.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            } else {
                let inside = path.strip_prefix(self.project.root()).unwrap();
                found.insert(inside.to_str().unwrap().to_owned(), fs::read(&path).unwrap());
            }
        }
        found
    }

    /// Leaves no file in doubt that need not be.
    fn come_to_rest(&self) {
        std::thread::sleep(SETTLING);
        self.checkpoint();
        self.checkpoint();
        self.project.doubts.wire();
    }

    /// Always of one length, so that no size gives a write away.
    fn text(&mut self) -> String {
        format!("{:08x}", self.random.u32(..))
    }

    fn reported_write(&mut self) {
        let (at, text) = (self.random.usize(..self.files.len()), self.text());
        let file = self.files[at].clone();
        match self.random.u8(..4) {
            0 => {
                let modified = file.metadata().unwrap().modified().unwrap();
                overwrite(&file, &text).set_modified(modified).unwrap();
            }
            1 => {
                fs::write(self.outside.join("draft"), text).unwrap();
                fs::rename(self.outside.join("draft"), file).unwrap();
            }
            2 => {
                let (from, to) = (self.outside.join(&text), self.project.root().join(&text));
                fs::create_dir_all(from.join("inner")).unwrap();
                fs::write(from.join("inner/new"), &text).unwrap();
                fs::rename(from, &to).unwrap();
                self.files.push(to.join("inner/new"));
            }
            _ => {
                let (from, to) = (file.parent().unwrap(), file.parent().unwrap().with_file_name(text));
                fs::rename(from, &to).unwrap();
                for moved in self.files.iter_mut().filter(|other| other.starts_with(from)) {
                    *moved = to.join(moved.file_name().unwrap());
                }
            }
        }
    }

    #[expect(unsafe_code, reason = "a memory map is what is tested")]
    fn hidden_write(&mut self) {
        let (at, text) = (self.random.usize(..self.files.len()), self.text());
        match self.random.u8(..5) {
            0 => fs::hard_link(&self.files[at], self.links.push_mut(self.outside.join(&text))).unwrap(),
            1 => {
                let file = File::options().read(true).write(true).open(&self.files[at]).unwrap();
                // SAFETY: no step changes the length of a file.
                self.maps.push((unsafe { MmapMut::map_mut(&file) }.unwrap(), file));
            }
            _ => {}
        }
        self.links.iter().filter(|_| self.random.bool()).for_each(|link| drop(overwrite(link, &text)));
        self.maps
            .iter_mut()
            .filter(|_| self.random.bool())
            .for_each(|(map, _)| map.copy_from_slice(text.as_bytes()));
        self.maps.retain(|_| self.random.u8(..8) > 0);
    }

    /// Two files take turns, since the kernel merges events that are alike.
    fn overflow(&self) {
        let limit = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events");
        let limit = limit.map_or(0, |limit| limit.trim().parse::<usize>().unwrap().min(1 << 16));
        let noise =
            ["noise1", "noise2"].map(|name| File::create(self.project.root().join("0").join(name)).unwrap());
        noise.iter().cycle().take(limit + 2).for_each(|mut file| file.write_all(b"x").unwrap());
    }
}

fn overwrite(path: &Path, text: &str) -> File {
    let mut file = File::options().write(true).open(path).unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

fn play(start: StartWatcher) {
    for seed in 0..3 {
        let mut stage = Stage::new(seed, start);
        for step in 0..24 {
            if stage.random.u8(..3) > 0 {
                stage.come_to_rest();
            }
            if step == 12 {
                stage.overflow();
                stage.reported_write();
            }
            (0..stage.random.u8(..2)).for_each(|_| stage.reported_write());
            stage.hidden_write();
            // An automatic snapshot may come between a write and the checkpoint.
            if stage.random.u8(..4) == 0 {
                stage.project.view().unwrap();
                stage.hidden_write();
            }
            assert_eq!(stage.checkpoint(), stage.on_disk(), "seed {seed}, step {step}");
        }
    }
}

#[test]
fn each_checkpoint_equals_the_disk() {
    play(shadowlens_platform::watch);
}

#[test]
fn each_checkpoint_equals_the_disk_with_cookies() {
    play(shadowlens_platform::watch_with_cookies);
}

#[test]
fn with_cookies_a_view_holds_the_last_edit_and_scans_only_after_one() {
    let mut stage = Stage::new(0, shadowlens_platform::watch_with_cookies);
    stage.checkpoint();
    let full_scan = stage.project.writer().last_full_scan();
    for _ in 0..50 {
        let text = stage.text();
        overwrite(&stage.files[stage.random.usize(..24)], &text);
        let seen = stage.project.view().unwrap();
        assert_eq!(stage.saved(seen.latest().tree), stage.on_disk());
        assert!(Arc::ptr_eq(&seen.recorded, &stage.project.view().unwrap().recorded));
    }
    assert_eq!(stage.project.writer().last_full_scan(), full_scan);
}

#[test]
fn only_files_that_were_opened_are_in_doubt() {
    let stage = Stage::new(0, shadowlens_platform::watch);
    if Tripwires::new().and_then(|mut wires| wires.set(&stage.files[0])).is_none() {
        return eprintln!("Skipped: the temporary folder's file system takes no tripwires.");
    }
    stage.come_to_rest();
    assert_eq!(stage.project.doubts.doubted(), [] as [PathBuf; 0]);
    let held = File::options().write(true).open(&stage.files[1]).unwrap();
    fs::read(&stage.files[2]).unwrap();
    stage.project.doubts.wire();
    assert_eq!(stage.project.doubts.doubted(), stage.files[1..2]);
    drop(held);
}

#[test]
fn a_project_whose_parent_was_replaced_is_still_followed() {
    let stage = Stage::new(0, shadowlens_platform::watch);
    stage.come_to_rest();
    let [above, copy, old] = ["above", "copy", "old"].map(|name| stage.outside.join(name));
    assert!(std::process::Command::new("cp").arg("-a").args([&above, &copy]).status().unwrap().success());
    stage.come_to_rest();
    fs::rename(&above, old).and_then(|()| fs::rename(copy, &above)).unwrap();
    for text in ["11111111", "22222222"] {
        overwrite(&stage.files[3], text);
        assert_eq!(stage.checkpoint(), stage.on_disk());
    }
}

#[test]
#[expect(unsafe_code, reason = "a memory map is what is tested")]
fn a_large_file_is_saved_once_its_memory_map_is_closed() {
    let stage = Stage::new(0, shadowlens_platform::watch);
    let file = File::options().read(true).write(true).open(&stage.files[0]).unwrap();
    file.set_len(1 << 20).unwrap();
    // SAFETY: nothing changes the length of the file from now on.
    let mut map = unsafe { MmapMut::map_mut(&file) }.unwrap();
    map[0] = b'1';
    stage.come_to_rest();
    map[0] = b'2';
    drop((map, file));
    assert!(stage.checkpoint() == stage.on_disk());
}
