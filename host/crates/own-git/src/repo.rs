//! Finds a repository within a project, and runs git in it with the user's own configuration.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use shadowlens_history::{Filter, Location};
use shadowlens_home::paths;
use tempfile::TempDir;
use tokio::process::Command;

use crate::arguments::relative;
use crate::{Allowed, Error, Output, Result, Target, process, refuse};

/// Of git's variables, only those that say who the user is and where their settings are.
const INHERITED: [&str; 5] =
    ["GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"];
/// Each of these would otherwise start a program, reach a remote or change the output's form.
const FIXED: [(&str, &str); 13] = [
    ("core.fsmonitor", "false"),
    ("core.quotePath", "false"),
    ("color.ui", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("log.showSignature", "false"),
    ("log.follow", "false"),
    ("commit.verbose", "false"),
    ("submodule.recurse", "false"),
    ("diff.ignoreSubmodules", "dirty"),
    ("status.submoduleSummary", "false"),
    ("advice.statusHints", "false"),
    ("advice.addIgnoredFile", "false"),
];

pub const SHALLOW: &str =
    "This is a shallow clone: it lacks older commits until the user runs `git fetch --unshallow`.";

pub struct Repo {
    /// The project's folder.
    pub root: PathBuf,
    pub history: Location,
    /// The repository's working tree, at or below it.
    pub top: PathBuf,
    /// The file that was given as the path, from `top`.
    pub file: Option<String>,
    pub git_dir: PathBuf,
    pub hooks: PathBuf,
    /// All keys and values, as the user's git has them.
    pub config: Vec<(String, String)>,
    pub allowed: Allowed,
    pub overrides: Vec<(String, String)>,
    scratch: TempDir,
}

impl Repo {
    /// The folder of the target, whether or not it is a repository.
    pub fn at(Target { home, project, path, allowed }: &Target) -> Result<Self> {
        let (root, history) = (project.root.clone(), project.clone());
        let inside =
            shadowlens_platform::strip_folder(Path::new(path), &root).and_then(Path::to_str).unwrap_or(path);
        let top = paths::real(&root.join(relative(inside)?));
        if !top.starts_with(&root) || !top.exists() {
            refuse!("{path:?} is not in the project. Give a `path` from its root, or none.");
        }
        let scratch = home
            .scratch()
            .map_err(io::Error::other)
            .and_then(tempfile::tempdir_in)
            .map_err(Error::CannotPrepare)?;
        let (git_dir, hooks, config, overrides) = Default::default();
        Ok(Self {
            root,
            history,
            top,
            file: None,
            git_dir,
            hooks,
            config,
            allowed: *allowed,
            overrides,
            scratch,
        })
    }

    pub async fn open(target: &Target) -> Result<Self> {
        let mut repo = Self::at(target)?;
        let Some(top) = repo.nearest() else {
            refuse!("The project is not a git repository. Make it one with {{\"action\": \"init\"}}.");
        };
        if !top.starts_with(&repo.root) {
            refuse!(
                "The repository {} reaches beyond the project. Run `shadowlens track` there, and pass it as `repo`.",
                paths::display(&top)
            );
        }
        repo.file = repo
            .top
            .strip_prefix(&top)
            .ok()
            .filter(|_| repo.top.is_file())
            .map(shadowlens_platform::with_slashes);
        repo.top = top;
        let (places, config) = tokio::try_join!(
            repo.list(
                &[
                    "rev-parse",
                    "--path-format=absolute",
                    "--show-toplevel",
                    "--git-dir",
                    "--git-path",
                    "hooks"
                ],
                None
            ),
            repo.list(&["config", "--list", "-z"], None),
        )?;
        let places = Vec::from_iter(places.concat().lines().map(PathBuf::from));
        let Some([_, git_dir, hooks]) =
            <[_; 3]>::try_from(places).ok().filter(|[top, ..]| paths::real(top) == repo.top)
        else {
            refuse!("The repository's working tree is elsewhere (core.worktree), so it is left alone.");
        };
        let pair = |entry: &String| {
            entry
                .split_once('\n')
                .map_or((entry.clone(), "true".into()), |(key, value)| (key.into(), value.into()))
        };
        Ok(Self { git_dir, hooks, config: config.iter().map(pair).collect(), ..repo })
    }

    pub fn nearest(&self) -> Option<PathBuf> {
        self.top.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
    }

    pub fn command(&self, args: &[impl AsRef<str>], index: Option<&Path>) -> Result<Command> {
        let mut command = Command::new(process::program()?);
        let is_inherited =
            |name: &str| !name.starts_with("GIT_") || INHERITED.iter().any(|prefix| name.starts_with(prefix));
        command
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| is_inherited(&name.to_string_lossy())));
        let settings =
            FIXED.into_iter().chain(self.overrides.iter().map(|(key, value)| (key.as_str(), value.as_str())));
        for (at, (key, value)) in settings.enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{at}"), key).env(format!("GIT_CONFIG_VALUE_{at}"), value);
        }
        command
            .env("GIT_CONFIG_COUNT", (FIXED.len() + self.overrides.len()).to_string())
            .envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_NO_LAZY_FETCH", "1")])
            .envs([("GIT_ALLOW_PROTOCOL", ""), ("GIT_EDITOR", ":"), ("LANGUAGE", "en")])
            .envs(index.map(|index| ("GIT_INDEX_FILE", index)))
            .args(args.iter().map(AsRef::as_ref))
            .current_dir(&self.top)
            .stdin(Stdio::null())
            .kill_on_drop(true);
        Ok(command)
    }

    /// The NUL-separated output of a command that must succeed.
    pub async fn list(&self, args: &[impl AsRef<str>], index: Option<&Path>) -> Result<Vec<String>> {
        listing(process::finish(&mut self.command(args, index)?, usize::MAX).await?)
    }

    /// For git's standard input.
    pub fn input(&self, bytes: &[u8]) -> Result<std::fs::File> {
        let mut file = tempfile::tempfile_in(self.scratch.path()).map_err(Error::CannotPrepare)?;
        file.write_all(bytes).and_then(|()| file.rewind()).map_err(Error::CannotPrepare)?;
        Ok(file)
    }

    /// A path in a folder that goes with this value.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// It keeps the original's time, by which git tells whether to trust a file's.
    pub fn copy_of_index(&self) -> Result<PathBuf> {
        let (index, copy) = (self.git_dir.join("index"), self.scratch("index"));
        if let Ok(time) = index.metadata().and_then(|found| found.modified()) {
            shadowlens_platform::open_regular(&index).map_err(Error::CannotPrepare)?;
            std::fs::copy(&index, &copy).map_err(Error::CannotPrepare)?;
            std::fs::File::options()
                .write(true)
                .open(&copy)
                .and_then(|file| file.set_modified(time))
                .map_err(Error::CannotPrepare)?;
        }
        Ok(copy)
    }

    pub fn in_project(&self, path: &str) -> String {
        let full = self.top.join(path);
        shadowlens_platform::with_slashes(full.strip_prefix(&self.root).unwrap_or(&full))
    }

    /// Those of these files that the project's ignore file keeps back.
    pub fn kept_back(&self, mut files: Vec<String>) -> Result<Vec<String>> {
        let filter = Filter::load(&self.history)?;
        files.retain(|file| filter.keeps_back(&self.in_project(file)));
        check_spelling(&files)?;
        Ok(files)
    }

    /// In a shallow clone, the commits whose parents it lacks.
    pub fn shallow_ends(&self) -> Option<String> {
        let common = std::fs::read_to_string(self.git_dir.join("commondir")).unwrap_or_default();
        std::fs::read_to_string(self.git_dir.join(common.trim()).join("shallow")).ok()
    }

    /// Its hash. A blob or a tree would let a patch get round the files that are kept back.
    pub async fn commit_named(&self, rev: &str) -> Result<String> {
        match self.list(&["rev-parse", "--verify", "--quiet", &format!("{rev}^{{commit}}")], None).await {
            Ok(hash) => Ok(hash.concat().trim().to_owned()),
            Err(_) if rev == "HEAD" => {
                refuse!("The repository has no commit yet. Stage files with add, then commit.")
            }
            Err(_) if self.shallow_ends().is_some() => refuse!("{rev:?} names no commit here. {SHALLOW}"),
            Err(_) => refuse!("{rev:?} names no commit. The actions log and branch list them."),
        }
    }
}

/// A name that is not UTF-8 cannot be given back to git, and so cannot be guarded.
pub fn check_spelling(files: &[String]) -> Result<()> {
    match files.iter().find(|file| file.contains(char::REPLACEMENT_CHARACTER)) {
        Some(file) => {
            refuse!("The name of {file:?} is not UTF-8. Name the other paths, or ask the user to run git.")
        }
        None => Ok(()),
    }
}

pub fn literal(file: &str) -> String {
    format!(":(top,literal){file}")
}

pub fn listing(output: Output) -> Result<Vec<String>> {
    if output.exit_code != 0 {
        return Err(Error::GitFailed { stderr: String::from_utf8_lossy(&output.stderr).trim().to_owned() });
    }
    let entries = output.stdout.split(|byte| *byte == 0).filter(|entry| !entry.is_empty());
    Ok(entries.map(|entry| String::from_utf8_lossy(entry).into_owned()).collect())
}

/// The words of a command, then `--` and its paths.
pub fn with_paths(words: &[&str], pathspecs: &[String]) -> Vec<String> {
    words.iter().chain(&["--"]).map(|word| (*word).to_owned()).chain(pathspecs.iter().cloned()).collect()
}
