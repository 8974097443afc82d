//! `shadowlens bisect`: the snapshot at which a command began to fail, found in a scratch copy.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use shadowlens_api::timeline::GetDiff;
use shadowlens_api::timeline::GetLog;
use shadowlens_api::timeline::{Browse, Diff, Logged};
use shadowlens_history::{Filter, Reader};
use shadowlens_home::Home;

use super::browse::say_change;
use super::project::{Chosen, utc_offset};
use super::scratch::{self, Scratch};
use crate::output::{ago, complain, say};

/// As for `git bisect run`.
const CANNOT_TELL: i32 = 125;
const DEPENDENCIES: [&str; 9] =
    ["node_modules", ".venv", "venv", "env", "vendor", "Pods", ".yarn", "bower_components", "deps"];
/// Ignored files up to this size, such as `.env`, are copied too.
const MAX_SETTINGS_BYTES: u64 = 1 << 20;

#[derive(Args)]
pub struct Options {
    /// Look no further back than this. Such as "turn 2", "before turn 2", a checkpoint's title, a hash or a time
    #[arg(long, value_name = "MOMENT")]
    good: Option<String>,
    /// Another ignored folder that the command needs
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// Show the command's output
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    project: Chosen,
    /// It passes with exit code 0, and cannot tell with 125
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

struct Bench<'a> {
    options: &'a Options,
    root: &'a Path,
    reader: Reader,
    scratch: Scratch,
    /// The project's copy, and the folder in it where the command runs.
    copy: PathBuf,
    start: PathBuf,
    /// Where ignored files wait between runs, and their paths.
    kept: PathBuf,
    carried: Vec<PathBuf>,
}

pub async fn bisect(home: Home, options: Options) -> Result<()> {
    let project = options.project.open(home)?;
    let (root, browse) = (project.listing.root(), || Browse {
        utc_offset: utc_offset(),
        names_only: true,
        ..Browse::default()
    });
    let mut good = Vec::new();
    if let Some(typed) = &options.good {
        let asked = Browse { to: Some(super::project::moment(typed)), limit: Some(1), ..browse() };
        good = project.ask::<GetLog>(asked).await?.snapshots;
    }
    let from = good.first().map(|good| good.stamp.snapshot.clone());
    let mut snapshots = project.ask::<GetLog>(Browse { from, ..browse() }).await?.snapshots;
    snapshots.extend(good);
    let is_needed = |path: &PathBuf| match root.join(path).metadata() {
        Ok(found) if found.is_dir() => {
            DEPENDENCIES.iter().any(|name| path.ends_with(name)) || options.with.iter().any(|it| it == path)
        }
        found => found.is_ok_and(|it| it.is_file() && it.len() <= MAX_SETTINGS_BYTES),
    };
    let scratch = Scratch::create()?;
    let (copy, kept) = (scratch.folder.join("work").join(&project.listing.name), scratch.folder.join("kept"));
    let carried: Vec<_> =
        Filter::load(&project.location)?.left_out()?.into_iter().filter(is_needed).collect();
    carried.iter().try_for_each(|path| {
        copy_all(&root.join(path), &kept.join(path), (root, &copy), &scratch)
            .with_context(|| format!("Cannot copy {}", path.display()))
    })?;
    let bench = Bench {
        options: &options,
        root,
        reader: Reader::open(&project.location)?,
        start: copy.join(project.paths(&[".".to_owned()]).concat()),
        copy,
        kept,
        scratch,
        carried,
    };

    let (bad, good) = bench.search(&snapshots)?;
    drop(bench);
    let first = &snapshots[bad].stamp;
    let unsure = if good > bad + 1 {
        format!(", or in one of the {} before it where it could not tell", good - bad - 1)
    } else {
        String::new()
    };
    say(format!(
        "It began to fail in {:.8} {:?}, {}{unsure}:",
        first.snapshot,
        first.title,
        ago(first.time)
    ))?;
    let (from, to) = (snapshots[good].stamp.snapshot.clone(), first.snapshot.clone());
    let diff: Diff =
        project.ask::<GetDiff>(Browse { from: Some(from.clone()), to: Some(to.clone()), ..browse() }).await?;
    diff.files.items.iter().try_for_each(|it| say_change(&it.file))?;
    Ok(say(format!(
        "`shadowlens diff {from:.8} {to:.8}` shows the change, and `shadowlens restore {from:.8}` goes back before it."
    ))?)
}

impl Bench<'_> {
    /// The positions of a failing snapshot, and of the passing one before it. Steps back grow until
    /// one passes, since the cause is mostly recent and the oldest snapshots may fail for other reasons.
    fn search(&self, snapshots: &[Logged]) -> Result<(usize, usize)> {
        ensure!(
            self.passes(&snapshots[0])? == Some(false),
            "The command does not fail on the files as they are, so there is nothing to find."
        );
        let (mut bad, mut good, mut open, mut step) = (0, None, Vec::from_iter(1..snapshots.len()), 1);
        while !open.is_empty() {
            let at = open.remove(if good.is_some() { open.len() / 2 } else { step.min(open.len()) - 1 });
            match self.passes(&snapshots[at])? {
                Some(true) => good = Some(at),
                Some(false) => (bad, step) = (at, step * 2),
                None => {}
            }
            open.retain(|it| *it > bad && good.is_none_or(|good| *it < good));
        }
        let Some(good) = good else {
            bail!(
                "The command passes in none of the snapshots that were tried, back to the oldest. See why with --verbose; --with copies an ignored folder that it needs."
            )
        };
        Ok((bad, good))
    }

    fn passes(&self, snapshot: &Logged) -> Result<Option<bool>> {
        self.move_carried(&self.kept, &self.copy)?;
        self.reader.export(&self.reader.resolve(&snapshot.stamp.snapshot)?, self.root, &self.copy)?;
        fs::create_dir_all(&self.start)?;
        let (program, output) = (&self.options.command[0], || {
            if self.options.verbose { Stdio::from(io::stderr()) } else { Stdio::null() }
        });
        let is_path = program.contains(std::path::is_separator);
        let mut command = Command::new(if is_path {
            self.start.join(program)
        } else {
            shadowlens_platform::program_named(program)
        });
        command
            .args(&self.options.command[1..])
            .current_dir(&self.start)
            .env("PWD", &self.start)
            .stdin(Stdio::null())
            .stdout(output())
            .stderr(output());
        self.scratch.check()?;
        let verdict = match command.spawn() {
            Ok(child) => {
                let status = self.scratch.wait_for(child)?;
                Some(status.success()).filter(|_| status.code() != Some(CANNOT_TELL))
            }
            // A script of the project may not exist yet in this snapshot.
            Err(_) if is_path => None,
            Err(error) => bail!("Cannot run {program:?}: {error}. For shell syntax, write `-- sh -c '…'`."),
        };
        complain(format!(
            "{:.8} {}",
            snapshot.stamp.snapshot,
            verdict.map_or("cannot tell", |passes| if passes { "passes" } else { "fails" })
        ));
        self.move_carried(&self.copy, &self.kept)?;
        scratch::remove(&self.copy)?;
        Ok(verdict)
    }

    fn move_carried(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir_all(to)?;
        let mut present = self.carried.iter().filter(|path| from.join(path).symlink_metadata().is_ok());
        present.try_for_each(|path| {
            fs::create_dir_all(to.join(path).parent().unwrap_or(to))
                .and_then(|()| shadowlens_platform::rename(from.join(path), to.join(path)))
        })
    }
}

/// A copy, not a link: the command may write there, and a workspace's links must lead into the copy.
fn copy_all(from: &Path, to: &Path, (root, copy): (&Path, &Path), scratch: &Scratch) -> io::Result<()> {
    scratch.check()?;
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    match from.symlink_metadata()?.file_type() {
        kind if kind.is_dir() => fs::create_dir(to).and_then(|()| {
            fs::read_dir(from)?.try_for_each(|entry| {
                entry.and_then(|entry| {
                    copy_all(&entry.path(), &to.join(entry.file_name()), (root, copy), scratch)
                })
            })
        }),
        kind if kind.is_symlink() && shadowlens_platform::HAS_LINKS => {
            let target = fs::read_link(from)?;
            let target = target.strip_prefix(root).map_or(target.clone(), |inside| copy.join(inside));
            shadowlens_platform::create_link(to, target.as_os_str().as_encoded_bytes())
        }
        kind if kind.is_file() => fs::copy(from, to).map(drop),
        _ => Ok(()),
    }
}
