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
    use std::fs::{File, Metadata, OpenOptions};
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::MetadataExt;
    use std::path::{Path, PathBuf};
    use std::sync::atomic::{AtomicUsize, Ordering};

    use rustix::fs::inotify::{self, WatchFlags};

    use super::super::queue::Queue;

    /// Of all projects.
    static SET: AtomicUsize = AtomicUsize::new(0);

    pub struct Tripwires {
        queue: Queue,
        files: HashMap<i32, PathBuf>,
        /// Editors need watches too, so half of the user's allowance is left to them.
        allowance: usize,
    }

    impl Tripwires {
        pub fn new() -> Option<Self> {
            let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?;
            let allowance = limit.trim().parse::<usize>().ok()? / 2;
            Some(Self { queue: Queue::new().ok()?, files: HashMap::new(), allowance })
        }

        /// The file as it is, if nobody can change it from now on without tripping its wire.
        pub fn set(&mut self, path: &Path) -> Option<Metadata> {
            if SET.load(Ordering::Relaxed) >= self.allowance {
                return None;
            }
            let file = crate::without_following(OpenOptions::new().read(true)).open(path).ok()?;
            // Two names of one file would trip each other's wire.
            file.metadata().ok().filter(|found| found.is_file() && found.nlink() == 1)?;
            // Once is enough, so a program that reads the whole project again is not slowed.
            let events = WatchFlags::OPEN | WatchFlags::MODIFY | WatchFlags::ATTRIB | WatchFlags::ONESHOT;
            let watch = inotify::add_watch(&self.queue.0, path, events | WatchFlags::DONT_FOLLOW).ok()?;
            if self.files.insert(watch, path.to_owned()).is_none() {
                SET.fetch_add(1, Ordering::Relaxed);
            }
            file.metadata().ok().filter(|_| has_writer(&file) == Some(false))
        }

        /// The files whose wires have been tripped, and are gone. `None` if too many were to tell.
        pub fn take_tripped(&mut self) -> Option<Vec<PathBuf>> {
            let mut tripped = Vec::new();
            let is_whole = self.queue.drain(|event| tripped.extend(self.files.remove(&event.wd())));
            SET.fetch_sub(tripped.len(), Ordering::Relaxed);
            is_whole.then_some(tripped)
        }
    }

    impl Drop for Tripwires {
        fn drop(&mut self) {
            SET.fetch_sub(self.files.len(), Ordering::Relaxed);
        }
    }

    /// Whether any program has the file open or mapped for writing. `None` if the system will not tell,
    /// as of another user's file. It grants a lease only if none has (`fcntl(2)`, "Leases").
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
