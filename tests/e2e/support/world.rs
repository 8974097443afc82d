//! A scratch machine: a home folder with its own state folder and ShadowGit storage.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{Client, MockApp, Project};

pub struct World {
    _scratch: tempfile::TempDir,
    pub home: PathBuf,
    pub state: PathBuf,
    /// The folder of ShadowGit's `repos.json`.
    pub shadowgit: PathBuf,
    /// Stands in for the ShadowGit app. It answers 404 until told otherwise.
    pub app: MockApp,
    /// Where servers and commands start. The home folder at first.
    pub cwd: PathBuf,
    env: BTreeMap<String, OsString>,
}

/// A finished command.
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl World {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap().join("home");
        let (state, shadowgit) = (home.join("state"), home.join("shadowgit"));
        fs::create_dir_all(&state).unwrap();
        fs::create_dir_all(&shadowgit).unwrap();
        share_compiled_code(&state);

        let app = MockApp::start();
        let api = app.url();
        let mut world =
            Self { _scratch: scratch, cwd: home.clone(), home, state, shadowgit, app, env: BTreeMap::new() };
        world.set_env("PATH", std::env::var_os("PATH").unwrap());
        world.set_env("TZ", "UTC");
        world.set_env("HOME", world.home.clone());
        world.set_env("SHADOWLENS_HOME", world.state.clone());
        world.set_env("SHADOWGIT_STORAGE_DIR", world.shadowgit.clone());
        world.set_env("SHADOWGIT_SESSION_API", api);
        world
    }

    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.env.insert(name.to_owned(), value.as_ref().to_owned());
    }

    /// Makes an empty folder below the home folder.
    pub fn project(&self, path: &str) -> Project {
        Project::create(self.home.join(path))
    }

    /// Makes a project of these files and has the engine track it.
    pub fn tracked(&self, path: &str, files: &[(&str, &str)]) -> Project {
        let project = self.project(path);
        for (file, text) in files {
            project.write(file, text);
        }
        self.run(&["track", project.path()]).ok();
        project
    }

    /// Writes ShadowGit's `repos.json`.
    pub fn list_in_shadowgit(&self, projects: &[&Project]) {
        let repos: Vec<Value> =
            projects.iter().map(|p| json!({ "name": p.name(), "path": p.path() })).collect();
        fs::write(self.shadowgit.join("repos.json"), json!(repos).to_string()).unwrap();
    }

    /// Writes a file in the state folder, such as `settings.toml`.
    pub fn write_state(&self, file: &str, text: &str) {
        fs::write(self.state.join(file), text).unwrap();
    }

    /// Unpacks an archive of the project `shop` and a state folder, and starts later commands in that project.
    ///
    /// In the state folder, `KEY` and `PROJECT` stand for what depends on the project's path.
    pub fn unpack(&mut self, archive: &Path) -> Project {
        let mut tar = Command::new("tar");
        tar.args(["--no-same-owner", "-xzf"]).arg(archive).arg("-C").arg(&self.home);
        assert!(tar.status().unwrap().success());
        let project = self.project("shop");
        self.replace_in_state(("KEY", &project.key()), ("PROJECT", project.path()));
        self.cwd = project.root.clone();
        project
    }

    /// Replaces a project's key in the names of the state folder's files, and its path in their text.
    pub fn replace_in_state(&self, (old_key, new_key): (&str, &str), (old_path, new_path): (&str, &str)) {
        for file in ["memory/KEY.sqlite", "sessions/KEY.json", "packs/KEY", "mirrors/KEY", "maps/KEY"] {
            let [old, new] = [old_key, new_key].map(|key| self.state.join(file.replace("KEY", key)));
            if old.exists() {
                fs::rename(old, new).unwrap();
            }
        }
        for file in ["projects.json", "audit.jsonl"] {
            let text = fs::read_to_string(self.state.join(file)).unwrap();
            self.write_state(file, &text.replace(old_path, new_path));
        }
    }

    /// The audit log's entries that these flags choose.
    pub fn audit_log(&self, flags: &[&str]) -> Vec<Value> {
        let lines = self.run(&[&["audit-log", "--json"], flags].concat()).ok();
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The process id of the engine that this world started.
    pub fn engine_pid(&self) -> u32 {
        self.run(&["status", "--json"]).json()["engine"]["pid"].as_u64().unwrap() as u32
    }

    pub fn kill_engine(&self) {
        assert!(super::signal(self.engine_pid(), "-KILL"));
        let lock = fs::File::open(self.state.join("engine.lock")).unwrap();
        super::eventually("the engine dies", || lock.try_lock_shared().is_ok());
        lock.unlock().unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.program(released_binary().unwrap_or(env!("CARGO_BIN_EXE_shadowlens").into()), args)
    }

    /// Any program, in this world's folder and environment.
    pub fn program(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).env_clear().envs(&self.env).current_dir(&self.cwd).stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        let output = self.command(args).output().unwrap();
        Ran {
            code: output.status.code().expect("killed by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Starts a server and shakes hands as "Test Client".
    pub fn serve(&self) -> Client {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, flags: &[&str]) -> Client {
        let mut client = Client::spawn(self.command(flags));
        client.initialize(json!({ "name": "test-client", "title": "Test Client", "version": "1" }));
        client
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.cwd = self.home.clone();
        let _ = self.command(&["stop"]).output();
    }
}

impl Ran {
    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The message of a command that must have failed.
    #[track_caller]
    pub fn error(self) -> String {
        assert_ne!(self.code, 0, "expected a failure, got: {}", self.stdout);
        self.stderr
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }
}

/// The binary that runs in place of this build, to record `released/fixtures`.
pub fn released_binary() -> Option<OsString> {
    std::env::var_os("RECORD_RELEASED")
}

/// Compiling the component takes seconds in a debug build, so all tests share one cache.
fn share_compiled_code(state: &Path) {
    let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled");
    fs::create_dir_all(&shared).unwrap();
    std::os::unix::fs::symlink(shared, state.join("compiled")).unwrap();
}
