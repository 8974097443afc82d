//! Running apart from whoever started us, and in the background.

use std::io;

use tokio::process::{Child, Command};

/// The child's half of detaching: Ctrl-C, or the end of its parent, no longer reaches it.
pub fn leave_session() {
    #[cfg(unix)]
    let _ = rustix::process::setsid();
}

/// The parent's half of detaching. On Windows a child would share our console, inherit our pipes, and
/// end with the job object in which a client has put us.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library cannot keep handles from a child")]
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    use std::os::windows::io::AsRawHandle;
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW,
    };
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: this changes one flag of a handle of our own, and fails harmlessly on one that is closed.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    let apart = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;
    match command.creation_flags(apart | CREATE_BREAKAWAY_FROM_JOB).spawn() {
        // The job lacks `JOB_OBJECT_LIMIT_BREAKAWAY_OK`.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            command.creation_flags(apart).spawn()
        }
        outcome => outcome,
    }
}

/// The parent's half of detaching. Here [`leave_session`] does it all.
#[cfg(not(windows))]
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

/// Returns when the system asks this process to end.
pub async fn terminated() -> io::Result<()> {
    cfg_select! {
        unix => {
            use tokio::signal::unix::{SignalKind, signal};
            signal(SignalKind::terminate())?.recv().await;
            Ok(())
        }
        _ => tokio::signal::ctrl_c().await,
    }
}

/// Only on Linux does a priority belong to one thread.
pub fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(None, 19);
}
