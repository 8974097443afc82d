//! `shadowlens tests`: the `pick_tests` tool's answer, as arguments for a test runner.
//!
//! Only paths go to standard output. All that qualifies them goes to standard error.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use serde_json::json;
use shadowlens_api::Listed;
use shadowlens_api::picks::TestsToRun;
use shadowlens_home::Home;

use super::checkout::{self, Checkout};
use super::project::Chosen;
use crate::cli::Serving;
use crate::output::{complain, count, say, say_json};
use crate::tools::answer_from_toolset;

const LISTED: usize = 20;

#[derive(Args)]
pub struct Options {
    /// Take the files on disk against where HEAD left this commit of your own git [default: the latest turn or session, with later edits]
    #[arg(long, value_name = "COMMIT")]
    base: Option<String>,
    /// Print JSON, with paths from the project's root
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Chosen,
}

pub async fn tests(home: Home, serving: &Serving, options: &Options) -> Result<()> {
    let folder = options.project.folder();
    let (root, sandbox, repo) = if options.base.is_some() {
        let root = match folder.is_dir() || !options.project.is_named() {
            true => checkout::root_around(&home, &folder)?,
            false => options.project.find(&home)?.listing.root().to_owned(),
        };
        ensure!(root.is_dir(), "{} is not a folder. Name the project's with --project.", root.display());
        let Checkout { sandbox, name } = Checkout::serve(home, serving, &root).await?;
        (root, sandbox, name)
    } else {
        let found = options.project.find(&home);
        let listing =
            found.map_err(|error| anyhow!("{error} With --base COMMIT, no tracking is needed."))?.listing;
        (listing.root().to_owned(), serving.sandbox(home)?, listing.path)
    };
    let arguments = json!({ "repo": repo, "base": options.base });
    let tests: TestsToRun = answer_from_toolset(sandbox, serving, ("tests", "pick_tests"), arguments).await?;
    if options.json {
        return Ok(say_json(&tests)?);
    }
    let within =
        folder.strip_prefix(&root).ok().filter(|_| !options.project.is_named()).unwrap_or(Path::new(""));
    for file in &tests.files.items {
        let path = shadowlens_platform::with_slashes(&seen_from(within, Path::new(file)));
        // A runner would take it for an option.
        let path = if path.starts_with('-') { format!("./{path}") } else { path };
        ensure!(!path.contains('\n'), "{path:?} has a line break in its name. Use --json.");
        say(path)?;
    }
    explain(&tests);
    Ok(())
}

/// Both are from the project's root.
fn seen_from(folder: &Path, file: &Path) -> PathBuf {
    let shared = folder.iter().zip(file).take_while(|(one, other)| one == other).count();
    folder.iter().skip(shared).map(|_| "..".as_ref()).chain(file.iter().skip(shared)).collect()
}

fn explain(tests: &TestsToRun) {
    let all = count(tests.of, "test file");
    match (tests.of, tests.all_because.total) {
        (0, _) => complain("The project has no test files that the map knows."),
        (_, 0) => complain(format!("Picked {} of {all}.", tests.files.total)),
        _ => section(
            &format!("Picked all ({all}), since configuration changed"),
            &tests.all_because,
            String::clone,
        ),
    }
    section("Changed, and no test is seen to reach", &tests.unreached, |symbol| {
        format!("{}:{}: {}", symbol.file, symbol.line, symbol.name)
    });
    section("Changed, no code, and no test is seen to use", &tests.unfollowed, String::clone);
}

fn section<T>(heading: &str, list: &Listed<T>, show: impl Fn(&T) -> String) {
    if list.total > 0 {
        complain(format!("{heading}:"));
        list.items.iter().take(LISTED).for_each(|item| complain(format!("  {}", show(item))));
    }
    if list.total > LISTED as u64 {
        complain(format!("  and {} more, which --json lists", list.total - LISTED as u64));
    }
}
