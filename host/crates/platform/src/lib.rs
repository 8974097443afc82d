//! All that differs between Linux, macOS and Windows.
//!
//! Invariant: no other crate asks which system it runs on. Each item here exists on every system, and
//! says what it does where a system lacks the means.

mod access;
mod files;
mod in_use;
mod paths;
mod process;
mod regular;
mod rename;
mod sync;
mod watching;

pub use access::{
    belongs_to_another_user, is_executable, is_private, make_private, private_file_options,
    private_folder_builder, set_mode,
};
pub use files::{
    Inode, Timestamp, create_file, create_link, exchange, is_remote, with_slashes, without_following,
};
pub use in_use::open_for_writing;
pub use paths::{canonical, from_editor, program_named, strip_folder};
pub use process::{
    command_for_daemon, enable_colour, interrupted, leave_session, lower_thread_priority, spawn_detached,
    terminated,
};
pub use regular::{
    is_special, open_regular, open_regular_with, read_regular, read_regular_text, without_waiting,
};
pub use rename::{is_held_open, persist, remove_file, remove_folder, rename, retry_while_in_use};
pub use sync::{order_writes, start_writing_out, sync_content, sync_file, sync_folder, sync_names};
#[cfg(feature = "cookies")]
pub use watching::watch_with_cookies;
pub use watching::{Report, Tripwires, Watcher, has_writer, is_cookie, watch};

/// Whether disks usually take `a` and `A` for one name.
pub const IGNORES_CASE: bool = !cfg!(target_os = "linux");
/// Whether a path may begin with `C:`, and names such as `NUL` are reserved.
pub const HAS_WINDOWS_PATHS: bool = cfg!(windows);
/// Whether a file says if it may be run.
pub const HAS_EXECUTABLE_BIT: bool = cfg!(unix);
/// Whether any user may make a symbolic link.
pub const HAS_LINKS: bool = cfg!(unix);
/// Elsewhere the ShadowGit app keeps its files in the folder for local data.
pub const SHADOWGIT_LIVES_IN_HOME: bool = cfg!(target_os = "macos");

/// What starts programs at login.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ServiceManager {
    Launchd,
    Systemd,
}

/// `None` where we know of none.
pub const SERVICE_MANAGER: Option<ServiceManager> = if cfg!(target_os = "macos") {
    Some(ServiceManager::Launchd)
} else if cfg!(unix) {
    Some(ServiceManager::Systemd)
} else {
    None
};
