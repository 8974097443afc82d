//! Running apart from whoever started us, and in the background.

use std::io;
use std::path::Path;

use tokio::process::{Child, Command};

/// Runs `program` so that it is no descendant of ours once its [`Child`] is dropped. Until then, the
/// child ends when it does. Some clients end every descendant of their server, whatever its session.
pub fn command_for_daemon(program: &Path) -> io::Result<Command> {
    // The shell would report a missing program only in its output.
    program.metadata()?;
    if cfg!(windows) {
        return Ok(Command::new(program));
    }
    let mut shell = Command::new("/bin/sh");
    // Without the `exit`, the shell may turn into the program.
    shell.args(["-c", r#""$@"; exit"#, "sh"]).arg(program).kill_on_drop(true);
    Ok(shell)
}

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

/// Catches the signals that ask a command to end, but for those that it was started to ignore, as by
/// `nohup`. The future gives the exit code that a shell would report.
#[cfg(unix)]
pub fn interrupted() -> io::Result<impl Future<Output = i32> + Send> {
    use std::task::Poll;
    use tokio::signal::unix::{SignalKind, signal};
    let mut caught = Vec::new();
    for number in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
        if !is_ignored(number) {
            caught.push((number, signal(SignalKind::from_raw(number))?));
        }
    }
    Ok(std::future::poll_fn(move |task| {
        let first = caught
            .iter_mut()
            .find_map(|(number, signal)| signal.poll_recv(task).is_ready().then_some(*number));
        first.map_or(Poll::Pending, |number| Poll::Ready(128 + number))
    }))
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "neither the standard library nor rustix tells how a signal is handled")]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Catches Ctrl-C. The future gives the exit code that a Unix shell would report.
#[cfg(windows)]
pub fn interrupted() -> io::Result<impl Future<Output = i32> + Send> {
    let mut caught = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        caught.recv().await;
        130
    })
}

/// Whether the terminal on stdout obeys colour codes. A Windows console has to be asked to.
#[cfg_attr(windows, expect(unsafe_code, reason = "the standard library cannot set a console's mode"))]
pub fn enable_colour() -> bool {
    cfg_select! {
        windows => {
            use std::os::windows::io::AsRawHandle;
            use windows_sys::Win32::System::Console::{
                ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode, SetConsoleMode,
            };
            let (output, mut mode) = (io::stdout().as_raw_handle(), 0);
            // SAFETY: `mode` outlives the call. Both fail harmlessly on a terminal that is a pipe, as Git Bash's is.
            unsafe {
                GetConsoleMode(output, &mut mode) == 0
                    || SetConsoleMode(output, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0
            }
        }
        _ => true,
    }
}

/// Only on Linux does a priority belong to one thread.
pub fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(None, 19);
}
