//! Proof that nobody has opened a file, by whatever path. Only Linux can give it.
//!
//! A folder's watch hears nothing of a write through a memory map, or through a hard link that lies
//! elsewhere. Either needs the file to be opened first, and a watch on the file itself hears that.

cfg_select! {
    target_os = "linux" => {
        pub use linux::{Tripwires, has_writer};
    }
    _ => {
        pub use elsewhere::{Tripwires, has_writer};
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::HashMap;
    use std::fs::{self, File, Metadata, OpenOptions};
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::MetadataExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::inotify::{self, WatchFlags};
    use rustix::io::Errno;

    use super::super::queue::Queue;

    /// From `statfs(2)`: ext4, XFS, Btrfs, F2FS, ZFS and tmpfs. A file system that is laid over another, as
    /// in a container, grants a lease on a file that is still mapped.
    const PLAIN_FILE_SYSTEMS: [u32; 6] =
        [0xef53, 0x5846_5342, 0x9123_683e, 0xf2f5_2010, 0x2fc1_2fc1, 0x0102_1994];

    pub struct Tripwires {
        queue: Queue,
        files: HashMap<i32, PathBuf>,
        /// Editors need watches too, so it is half of those that were free.
        allowance: usize,
        has_run_out: bool,
    }

    impl Tripwires {
        /// It looks at each of the user's processes, which can take a moment.
        pub fn new() -> Option<Self> {
            let limits = ["/proc/sys/fs/inotify/max_user_watches", "/proc/sys/user/max_inotify_watches"];
            let limit =
                limits.iter().filter_map(|file| fs::read_to_string(file).ok()?.trim().parse::<usize>().ok());
            let allowance = limit.min()?.saturating_sub(watches_in_use()) / 2;
            Some(Self { queue: Queue::new().ok()?, files: HashMap::new(), allowance, has_run_out: false })
        }

        /// The file as it is, if nobody can change it from now on without tripping its wire.
        pub fn set(&mut self, path: &Path) -> Option<Metadata> {
            if self.has_run_out || self.files.len() >= self.allowance {
                return None;
            }
            let file = crate::without_following(OpenOptions::new().read(true)).open(path).ok()?;
            // Two names of one file would trip each other's wire.
            file.metadata().ok().filter(|found| found.is_file() && found.nlink() == 1)?;
            rustix::fs::fstatfs(&file)
                .ok()
                .filter(|disk| PLAIN_FILE_SYSTEMS.contains(&(disk.f_type as u32)))?;
            // Once is enough, so a program that reads the whole project again is not slowed.
            let events = WatchFlags::OPEN | WatchFlags::MODIFY | WatchFlags::ATTRIB | WatchFlags::ONESHOT;
            let watch = inotify::add_watch(&self.queue.0, path, events | WatchFlags::DONT_FOLLOW);
            self.has_run_out = watch == Err(Errno::NOSPC);
            let watch = watch.ok()?;
            self.files.insert(watch, path.to_owned());
            if has_writer(&file) != Some(false) {
                let _ = inotify::remove_watch(&self.queue.0, watch);
                return None;
            }
            file.metadata().ok()
        }

        /// The files whose wires have been tripped, and are gone. `None` if all must be given up: too many
        /// were tripped to tell, or other programs need the watches.
        pub fn take_tripped(&mut self) -> Option<Vec<PathBuf>> {
            let mut tripped = Vec::new();
            let is_whole = self.queue.drain(|event| tripped.extend(self.files.remove(&event.wd())));
            (is_whole && !self.has_run_out).then_some(tripped)
        }
    }

    /// The system tells this only for each descriptor, in a line for each watch (`proc_pid_fdinfo(5)`).
    fn watches_in_use() -> usize {
        let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let of_process = |process: PathBuf| {
            let is_queue =
                |link: &fs::DirEntry| fs::read_link(link.path()).is_ok_and(|to| to == *"anon_inode:inotify");
            let queues = entries(process.join("fd")).filter(is_queue);
            let lists = queues
                .filter_map(|link| fs::read_to_string(process.join("fdinfo").join(link.file_name())).ok());
            lists.map(|list| list.matches("inotify wd:").count()).sum::<usize>()
        };
        let is_process =
            |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit);
        entries("/proc".into()).filter(is_process).map(|process| of_process(process.path())).sum()
    }

    /// Whether any program has the file open or mapped for writing. `None` if the system will not tell,
    /// as of another user's file. It grants a lease only if none has (`fcntl(2)`, "Leases"). In the
    /// microsecond of that lease a writer's `open` waits, or fails if it asked never to wait.
    #[expect(unsafe_code, reason = "neither the standard library nor rustix has leases")]
    pub fn has_writer(file: &File) -> Option<bool> {
        const F_SETSIG: libc::c_int = 10;
        // SAFETY: the descriptor is open, and these commands take a number.
        let ask =
            |command, number: libc::c_int| unsafe { libc::fcntl(file.as_raw_fd(), command, number) } == 0;
        // A writer that comes during the lease sends a signal. The usual one would end this process.
        if ask(F_SETSIG, libc::SIGURG) && ask(libc::F_SETLEASE, libc::F_RDLCK) {
            return ask(libc::F_SETLEASE, libc::F_UNLCK).then_some(false);
        }
        (std::io::Error::last_os_error().raw_os_error() == Some(libc::EAGAIN)).then_some(true)
    }
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::fs::{File, Metadata};
    use std::path::{Path, PathBuf};

    pub enum Tripwires {}

    impl Tripwires {
        pub fn new() -> Option<Self> {
            None
        }

        pub fn set(&mut self, _: &Path) -> Option<Metadata> {
            match *self {}
        }

        pub fn take_tripped(&mut self) -> Option<Vec<PathBuf>> {
            match *self {}
        }
    }

    pub fn has_writer(_: &File) -> Option<bool> {
        None
    }
}
