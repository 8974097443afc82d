//! `shadowlens docs`.

mod markdown;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};
use serde_json::json;
use shadowlens_api::docs::{Page, State};
use shadowlens_home::{Home, paths};

use super::project::Chosen;
use crate::cli::Serving;
use crate::output::{complain, count, say, say_json};
use crate::tools::Tools;
use markdown::{AREAS_FOLDER, MARK, Manual, UNWRITTEN};

const NAMED_CHANGES: usize = 5;

#[derive(Args)]
pub struct Options {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    project: Chosen,
}

#[derive(Subcommand)]
enum Action {
    /// Write every page as Markdown with Mermaid diagrams, to be committed
    Export {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Exit with 1 if a page is behind the code, and with 2 if that cannot be told
    Check {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Serialize, Deserialize)]
struct Pages {
    repo: String,
    pages: Vec<Page>,
}

pub async fn docs(home: Home, serving: Serving, Options { action, project }: Options) -> Result<ExitCode> {
    let read = async {
        let project = project.open(home.clone())?;
        let tools =
            Tools::load(home, &Serving { toolsets: Some(vec!["docs".to_owned()]), ..serving }).await?;
        let pages = tools.answer::<Pages>("get_docs", json!({ "every": true, "repo": project.listing.path }));
        anyhow::Ok((crate::progress::on_terminal("Reading the docs", pages).await?, project))
    };
    match (action, read.await) {
        (Action::Export { folder }, read) => {
            let (pages, project) = read?;
            export(&pages, project.listing.root(), &paths::real(&std::path::absolute(folder)?))?;
            Ok(ExitCode::SUCCESS)
        }
        (Action::Check { json }, Ok((pages, _))) => check(pages, json),
        (Action::Check { .. }, Err(error)) => {
            complain(error);
            Ok(ExitCode::from(2))
        }
    }
}

fn check(mut all: Pages, json: bool) -> Result<ExitCode> {
    // Its words stay on offer, but it is no fault once each area that took its files has been written since.
    let awaited = HashSet::<String>::from_iter(all.pages.iter().filter_map(|gone| {
        let (id, written) =
            (gone.page.area.as_ref()?, &gone.words.as_ref().filter(|_| gone.facts.is_none())?.time);
        let mut heirs = all.pages.iter().filter(|page| page.former.iter().any(|former| former.area == *id));
        heirs.any(|heir| heir.words.as_ref().is_none_or(|words| words.time < *written)).then(|| id.clone())
    }));
    all.pages.retain(|page| {
        page.facts.is_some() || page.page.area.as_ref().is_some_and(|id| awaited.contains(id))
    });
    let wordless = all.pages.extract_if(.., |page| page.words.is_none()).count() as u64;
    let in_state =
        |states: &[State]| all.pages.iter().filter(|page| states.contains(&page.state)).count() as u64;
    let (behind, unknown) = (in_state(&[State::Behind, State::NotInMap]), in_state(&[State::NotCounted]));
    if all.pages.is_empty() {
        complain(
            "No page has words on this machine, so nothing was checked. Words are not read from an export.",
        );
    }
    if json {
        say_json(&all)?;
    } else {
        all.pages.iter().filter_map(complaint).try_for_each(say)?;
        let written = count(all.pages.len() as u64, "page");
        say(format!("Checked {written}: {behind} behind. Without words: {wordless}."))?;
    }
    Ok(ExitCode::from(if behind > 0 {
        1
    } else if unknown > 0 {
        2
    } else {
        0
    }))
}

fn complaint(page: &Page) -> Option<String> {
    let title = page.page.area.as_ref().map_or("The overview".to_owned(), |id| format!("{id:?}"));
    Some(match page.state {
        State::NotInMap => {
            format!("{title} is no area any more. Have the pages of its files' new areas written.")
        }
        State::NotCounted => format!("{title} could not be checked. {}", page.count_failure.as_ref()?),
        State::Behind => {
            let changes = page.changes.as_ref()?;
            let symbols =
                changes.symbols.items.iter().map(|symbol| format!("{} in {}", symbol.name, symbol.path));
            let links = changes.gone_links.iter().map(|link| format!("the link to {link} leads nowhere"));
            let turnover = [("area", &changes.areas), ("layer", &changes.layers)].into_iter().flat_map(
                |(kind, names)| {
                    let lists =
                        names.iter().flat_map(|names| [("new", &names.added), ("gone", &names.removed)]);
                    lists.flat_map(move |(what, names)| {
                        names.iter().map(move |name| format!("the {kind} {name} is {what}"))
                    })
                },
            );
            let each = symbols.chain(changes.dependencies.clone()).chain(links).chain(turnover);
            let lines = String::from_iter(
                each.take(NAMED_CHANGES).map(|line| format!("\n  {}", line.replace('\n', "\\n"))),
            );
            format!("{title} is behind by {}:{lines}", count(changes.count, "change"))
        }
        _ => return None,
    })
}

/// Only files that an export wrote are ever replaced or removed.
fn export(all: &Pages, root: &Path, folder: &Path) -> Result<()> {
    let depth = folder.strip_prefix(root).ok().map(|inside| inside.iter().count());
    let files = Manual::new(&all.repo, &all.pages, depth).files();
    let is_ours = |path: &Path| {
        path.symlink_metadata().is_ok_and(|found| found.is_file())
            && fs::read(path).is_ok_and(|bytes| shadowlens_api::text::decode(&bytes).starts_with(MARK))
    };
    for path in files.keys().map(|name| folder.join(name)) {
        ensure!(
            path.symlink_metadata().is_err() || is_ours(&path),
            "{} was not written by `docs export`, so nothing was written. Choose another folder, or move that file.",
            paths::display(&path)
        );
    }
    let has_words = |text: &str| !text.lines().any(|line| line == UNWRITTEN);
    for path in files.iter().filter(|(_, text)| !has_words(text)).map(|(name, _)| folder.join(name)) {
        ensure!(
            !fs::read(&path).is_ok_and(|bytes| has_words(&shadowlens_api::text::decode(&bytes))),
            "{} has words that this machine lacks, so nothing was written. Export where they were written, or delete that file.",
            paths::display(&path)
        );
    }
    let cannot_write =
        |path: &Path| format!("Cannot write {}. Check the path and its permissions.", paths::display(path));
    let areas = folder.join(AREAS_FOLDER);
    fs::create_dir_all(&areas).with_context(|| cannot_write(&areas))?;
    for (name, text) in &files {
        let path = folder.join(name);
        fs::write(&path, text).with_context(|| cannot_write(&path))?;
    }
    for entry in fs::read_dir(&areas)?.flatten() {
        let name = format!("{AREAS_FOLDER}/{}", entry.file_name().to_string_lossy());
        if !files.contains_key(&name) && is_ours(&entry.path()) {
            fs::remove_file(entry.path()).with_context(|| cannot_write(&entry.path()))?;
        }
    }
    Ok(say(format!(
        "Wrote {} to {}. Start at README.md.",
        count(files.len() as u64, "page"),
        paths::display(folder)
    ))?)
}
