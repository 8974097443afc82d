//! A project folder, and plain git as the judge of its history.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub struct Project {
    pub root: PathBuf,
}

impl Project {
    pub fn create(root: PathBuf) -> Self {
        fs::create_dir_all(&root).unwrap();
        Self { root }
    }

    pub fn name(&self) -> &str {
        self.root.file_name().unwrap().to_str().unwrap()
    }

    pub fn path(&self) -> &str {
        self.root.to_str().unwrap()
    }

    /// Names the project's files in the state folder.
    pub fn key(&self) -> String {
        shadowlens_home::sha256_hex(self.path().as_bytes())[..32].to_owned()
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.root.join(file)).unwrap()
    }

    /// The history's folder: where the pointer leads, or else in the project.
    pub fn store(&self) -> PathBuf {
        let in_project = self.root.join(".shadowgit.git");
        let pointer = fs::read_to_string(&in_project).unwrap_or_default();
        pointer.strip_prefix("gitdir: ").map_or(in_project, |store| store.trim_end().into())
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Runs git on the project's own repository.
    #[track_caller]
    pub fn own_git(&self, args: &[&str]) -> String {
        let output = Command::new("git")
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("TZ", "UTC")
            .args([
                "-c",
                "user.name=ShadowGit",
                "-c",
                "user.email=app@shadowgit.local",
                "-c",
                "core.quotePath=false",
            ])
            .args(args)
            .current_dir(&self.root)
            .output()
            .unwrap();
        assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    /// Runs git on the shadow history.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.own_git(&[&["--git-dir=.shadowgit.git", "--work-tree=."], args].concat())
    }

    /// Takes a snapshot with plain git, as the ShadowGit app does, and returns its hash.
    pub fn snapshot_like_shadowgit(&self, title: &str) -> String {
        if !self.store().exists() {
            self.git(&["init", "-q"]);
            self.write(".shadowgit.git/info/exclude", "/.shadowgit.git/\n");
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", title]);
        self.git(&["rev-parse", "HEAD"])
    }
}
