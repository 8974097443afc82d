//! Kills the engine at random moments of a checkpoint, a restore, `track --move` and repacking, and
//! checks that nothing acknowledged is lost.
//!
//! `SHADOWLENS` names the binary, and `SHADOWLENS_KILLS` says how many kills. Every other project has
//! its state folder in `/dev/shm`, on another file system.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::bench::{Bench, run as run_command};
use crate::mcp::Client;

const KILLS: usize = 2000;
const FILES: usize = 24;
/// So many projects are worked on at once, since each mostly waits for the disk.
const WORKERS: usize = 4;
const OTHER_DISK: &str = "/dev/shm";
const SETTINGS: &str = "interval_seconds = 0.01\nrepack_after_objects = 30\n";
/// How long to wait for the work that a kill is aimed at to begin.
const AIMING: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Checkpoint,
    Restore,
    Move,
    Repack,
}

/// The kills of one project. Its history starts inside it, and is in the state folder after the moves.
const LIFE: [Work; 20] = {
    use Work::{Checkpoint as C, Move as M, Repack as P, Restore as R};
    [M, M, M, M, M, C, R, P, C, R, P, C, R, P, C, R, P, C, R, P]
};

type Files = BTreeMap<String, String>;

pub fn run(bench: &Bench) -> Result<()> {
    let wanted = std::env::var("SHADOWLENS_KILLS").map_or(Ok(KILLS), |number| number.parse())?;
    ensure!(
        fs::metadata(OTHER_DISK)?.dev() != fs::metadata(bench.home.path())?.dev(),
        "{OTHER_DISK} and the temporary folder are on one file system. Set TMPDIR to a folder on another."
    );
    // Caches the component's code once for all.
    Client::start(bench.shadowlens(bench.home.path(), &[]))?.call("list_repos", json!({}))?;
    let (began, next) = (Instant::now(), AtomicUsize::new(0));
    let work = || {
        let mut kills = Vec::new();
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let count = wanted.saturating_sub(number * LIFE.len()).min(LIFE.len());
            if count == 0 {
                return Ok(kills);
            }
            let lived = Trial::start(bench, number).and_then(|mut trial| trial.live(&LIFE[..count]));
            let lived = lived.inspect_err(|_| next.store(wanted, Ordering::Relaxed));
            kills.extend(lived.with_context(|| format!("project {number}"))?);
        }
    };
    let kills = std::thread::scope(|threads| {
        let workers = Vec::from_iter((0..WORKERS).map(|_| threads.spawn(work)));
        let outcomes = workers.into_iter().map(|worker| worker.join().ok().context("a worker panicked")?);
        outcomes.collect::<Result<Vec<_>>>()
    })?
    .concat();

    println!(
        "| Killed during | Kills | Before it ended | State folder on another file system |\n|---|---|---|---|"
    );
    for work in [Work::Checkpoint, Work::Restore, Work::Move, Work::Repack] {
        let count =
            |counts: fn(&Kill) -> bool| kills.iter().filter(|kill| kill.work == work && counts(kill)).count();
        let (all, cut, apart) =
            (count(|_| true), count(|kill| kill.cut_short), count(|kill| kill.on_other_disk));
        println!("| {work:?} | {all} | {cut} | {apart} |");
    }
    println!("\n{} kills in {} s. Nothing acknowledged was lost.", kills.len(), began.elapsed().as_secs());
    Ok(())
}

#[derive(Clone)]
struct Kill {
    work: Work,
    /// It left the work half done.
    cut_short: bool,
    on_other_disk: bool,
}

/// One project with its own state folder and engine.
struct Trial<'a> {
    bench: &'a Bench,
    project: TempDir,
    state: TempDir,
    client: Client,
    random: fastrand::Rng,
    acknowledged: Vec<(String, Files)>,
    /// How long the last whole checkpoint took. Kills are spread over times like it.
    pace: Duration,
}

impl<'a> Trial<'a> {
    fn start(bench: &'a Bench, number: usize) -> Result<Self> {
        let project = TempDir::new_in(bench.home.path())?;
        let state = TempDir::new_in(if number % 2 == 1 { Path::new(OTHER_DISK) } else { bench.home.path() })?;
        fs::write(state.path().join("settings.toml"), SETTINGS)?;
        symlink(bench.home.path().join("state/compiled"), state.path().join("compiled"))?;
        let mut server = bench.shadowlens(project.path(), &[]);
        server.env("SHADOWLENS_HOME", state.path());
        let (client, random) = (Client::start(server)?, fastrand::Rng::with_seed(number as u64));
        let mut trial =
            Self { bench, project, state, client, random, acknowledged: Vec::new(), pace: Duration::ZERO };
        trial.edit()?;
        run_command(&mut trial.shadowlens(&["track", "--in-project"]))?;
        for _ in 0..3 {
            trial.edit()?;
            trial.checkpoint()?;
        }
        Ok(trial)
    }

    fn live(&mut self, life: &[Work]) -> Result<Vec<Kill>> {
        let on_other_disk = self.state.path().starts_with(OTHER_DISK);
        let mut kills = Vec::new();
        for (round, &work) in life.iter().enumerate() {
            let cut_short = self
                .round(work)
                .with_context(|| format!("kill {round}, during {work:?}\n{}", self.evidence()))?;
            kills.push(Kill { work, cut_short, on_other_disk });
            if work == Work::Move && life.get(round + 1) != Some(&Work::Move) {
                run_command(&mut self.shadowlens(&["track", "--move"]))?;
                let copies =
                    ["histories", "mirrors"].map(|folder| names(&self.state.path().join(folder)).len());
                ensure!(copies == [1, 0] && self.pointer().is_file(), "the move left {copies:?} copies");
            }
        }
        self.verify()?;
        Ok(kills)
    }

    /// One kill, and the recovery from it. Returns whether it left the work half done.
    fn round(&mut self, work: Work) -> Result<bool> {
        self.edit()?;
        let cut_short = match work {
            Work::Checkpoint => self.kill_checkpoint()?,
            Work::Restore => self.kill_restore()?,
            Work::Move => self.kill_move()?,
            Work::Repack => self.kill_repack()?,
        };
        self.checkpoint()?;
        let strays = strays(self.project.path());
        ensure!(strays.is_empty(), "the project was left with {strays:?}");
        Ok(cut_short)
    }

    fn kill_checkpoint(&mut self) -> Result<bool> {
        let killer = self.killer(1.2)?;
        let answer = self.call_while("checkpoint", json!({ "title": "Killed" }), || killer.fire())?;
        answer.iter().try_for_each(|answer| self.acknowledge(answer))?;
        Ok(answer.is_none())
    }

    fn kill_restore(&mut self) -> Result<bool> {
        let (commit, target) = self.acknowledged[self.random.usize(..self.acknowledged.len())].clone();
        let (root, before, killer) = (self.project.path().to_owned(), self.files(), self.killer(2.0)?);
        let waits_for_a_write = self.random.bool();
        let answer = self.call_while("restore", json!({ "to": commit }), || {
            wait_until(|| !waits_for_a_write || files(&root) != before);
            killer.fire()
        })?;
        let now = self.files();
        ensure!(answer.is_none() || now == target, "an acknowledged restore is not whole");
        let is_old_or_new = |path: &String| [before.get(path), target.get(path)].contains(&now.get(path));
        ensure!(before.keys().chain(target.keys()).all(is_old_or_new), "a file is neither old nor new");
        if now != before {
            run_command(&mut self.shadowlens(&["undo"]))?;
            ensure!(self.files() == before, "undo did not bring back the files from before the restore");
        }
        Ok(answer.is_none())
    }

    fn kill_move(&mut self) -> Result<bool> {
        if self.pointer().is_file() {
            self.put_history_back()?;
        }
        let (killer, list) = (self.killer(1.0)?, self.state.path().join("projects.json"));
        let is_at = |step: &str| fs::read_to_string(&list).is_ok_and(|text| text.contains(step));
        let step = ["leaving", "arrived"][self.random.usize(..2)];
        let mut command =
            self.shadowlens(&["track", "--move"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        wait_until(|| is_at(step) || is_at("stateFolder"));
        killer.fire()?;
        Ok(!command.wait()?.success())
    }

    /// Undoes a move that got through, so that the next kill has one to hit.
    fn put_history_back(&mut self) -> Result<()> {
        run_command(&mut self.shadowlens(&["stop"]))?;
        let (store, file) = (self.store(), self.state.path().join("projects.json"));
        fs::remove_file(self.pointer())?;
        run_command(Command::new("mv").arg(store).arg(self.pointer()))?;
        let mut list: Value = serde_json::from_slice(&fs::read(&file)?)?;
        list["projects"][0]["storage"] = json!("inProject");
        fs::write(file, list.to_string())?;
        self.checkpoint().context("after the history was put back")
    }

    fn kill_repack(&mut self) -> Result<bool> {
        let (store, killer) = (self.store(), self.killer(0.5)?);
        let is_repacking =
            || names(&store).iter().any(|name| name.starts_with("tmp_") && store.join(name).is_dir());
        self.checkpoint()?;
        self.edit()?;
        wait_until(is_repacking);
        killer.fire()?;
        Ok(is_repacking())
    }

    /// The call's answer, if it succeeded.
    fn call_while(
        &mut self,
        tool: &str,
        arguments: Value,
        kill: impl FnOnce() -> Result<()> + Send,
    ) -> Result<Option<Value>> {
        std::thread::scope(|threads| {
            let killing = threads.spawn(kill);
            let answer = self.client.call(tool, arguments).ok();
            killing.join().ok().context("the killer panicked")??;
            Ok(answer)
        })
    }

    /// Waits for up to `share` of the time of a checkpoint.
    fn killer(&mut self, share: f64) -> Result<Killer> {
        let state = self.state.path().to_owned();
        let pid = engine_pid(&state).context("no engine runs")?;
        // It is started now, since that takes longer than some of the steps to hit.
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("read go && kill -KILL {pid}")]).stdin(Stdio::piped());
        let delay = self.pace.mul_f64(share * self.random.f64().powi(2));
        Ok(Killer { shell: shell.spawn()?, state, pid, delay })
    }

    fn edit(&mut self) -> Result<()> {
        for number in 0..FILES {
            let path = self.project.path().join(file_name(number));
            match self.random.u8(..10) {
                0 if path.exists() => fs::remove_file(path)?,
                0..6 => {
                    fs::create_dir_all(path.parent().context("no folder")?)?;
                    fs::write(path, format!("{}\n", self.random.u64(..)).repeat(50))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn checkpoint(&mut self) -> Result<()> {
        let began = Instant::now();
        let answer = self.client.call("checkpoint", json!({ "title": "Whole" }))?;
        self.pace = began.elapsed();
        self.acknowledge(&answer)
    }

    fn acknowledge(&mut self, answer: &Value) -> Result<()> {
        let saved = &answer["structuredContent"];
        let commit = saved["commit"].as_str().or(saved["saved_in"].as_str()).context("no commit")?;
        self.acknowledged.push((commit.to_owned(), self.files()));
        Ok(())
    }

    /// What git and the engine's log say of a failure, since the folders go with the trial.
    fn evidence(&self) -> String {
        let fsck =
            self.bench.command("git", self.project.path(), &["--git-dir=.shadowgit.git", "fsck"]).output();
        let fsck = fsck.map(|ran| [ran.stdout, ran.stderr].concat()).unwrap_or_default();
        let log = fs::read_to_string(self.state.path().join("engine.log")).unwrap_or_default();
        format!("git fsck:\n{}\nengine.log:\n{log}", String::from_utf8_lossy(&fsck))
    }

    /// Plain git judges the history.
    fn verify(&self) -> Result<()> {
        run_command(&mut self.shadowlens(&["stop"]))?;
        let git = |args: &[&str]| {
            let args = [&["--git-dir=.shadowgit.git"], args].concat();
            run_command(&mut self.bench.command("git", self.project.path(), &args))
        };
        git(&["fsck", "--strict", "--no-dangling"])?;
        let reachable = git(&["rev-list", "--all"])?;
        let (mut versions, mut expected) = (vec!["show".to_owned()], String::new());
        for (commit, files) in &self.acknowledged {
            ensure!(reachable.contains(commit), "the acknowledged snapshot {commit} is lost");
            versions.extend(files.keys().map(|path| format!("{commit}:{path}")));
            expected.extend(files.values().map(String::as_str));
        }
        let stored = git(&Vec::from_iter(versions.iter().map(String::as_str)))?;
        ensure!(stored == expected, "an acknowledged snapshot has other files");
        Ok(())
    }

    fn shadowlens(&self, args: &[&str]) -> Command {
        let mut command = self.bench.shadowlens(self.project.path(), args);
        command.env("SHADOWLENS_HOME", self.state.path());
        command
    }

    fn pointer(&self) -> PathBuf {
        self.project.path().join(".shadowgit.git")
    }

    fn store(&self) -> PathBuf {
        let pointer = fs::read_to_string(self.pointer()).unwrap_or_default();
        pointer.strip_prefix("gitdir: ").map_or_else(|| self.pointer(), |store| store.trim_end().into())
    }

    fn files(&self) -> Files {
        files(self.project.path())
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        let _ = self.shadowlens(&["stop"]).output();
    }
}

struct Killer {
    shell: std::process::Child,
    state: PathBuf,
    pid: u64,
    delay: Duration,
}

impl Killer {
    /// Returns once the engine is dead.
    fn fire(mut self) -> Result<()> {
        std::thread::sleep(self.delay);
        std::io::Write::write_all(self.shell.stdin.as_mut().context("no stdin")?, b"\n")?;
        ensure!(self.shell.wait()?.success(), "the engine had died by itself");
        // Its lock and port last until its last thread, and any child that it was starting, let go of them.
        let lock = self.state.join("engine.lock");
        let is_free = || fs::File::open(&lock).is_ok_and(|lock| lock.try_lock_shared().is_ok());
        let is_dead = || is_free() || engine_pid(&self.state) != Some(self.pid);
        if !(0..30).any(|_| wait_until(is_dead)) {
            bail!("process {} outlived its kill", self.pid);
        }
        Ok(())
    }
}

fn engine_pid(state: &Path) -> Option<u64> {
    serde_json::from_slice::<Value>(&fs::read(state.join("engine.json")).ok()?).ok()?["pid"].as_u64()
}

/// Whether it happened in time.
fn wait_until(happened: impl Fn() -> bool) -> bool {
    let began = Instant::now();
    while began.elapsed() < AIMING {
        if happened() {
            return true;
        }
        std::thread::sleep(Duration::from_micros(300));
    }
    false
}

fn file_name(number: usize) -> String {
    format!("d{}/f{number}", number % 5)
}

fn files(root: &Path) -> Files {
    let read = |path: String| Some((path.clone(), fs::read_to_string(root.join(path)).ok()?));
    (0..FILES).map(file_name).filter_map(read).collect()
}

/// What the project holds beside its own files and its history.
fn strays(root: &Path) -> Vec<String> {
    let own = Vec::from_iter((0..FILES).map(file_name));
    let paths = names(root).into_iter().filter(|name| name != ".shadowgit.git").flat_map(|name| {
        if root.join(&name).is_dir() {
            Vec::from_iter(names(&root.join(&name)).iter().map(|file| format!("{name}/{file}")))
        } else {
            vec![name]
        }
    });
    paths.filter(|path| !own.contains(path)).collect()
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}
