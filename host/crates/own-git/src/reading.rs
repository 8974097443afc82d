//! Queries. None changes the repository, not even its index.

use crate::arguments::{pathspecs, revision};
use crate::repo::{Repo, SHALLOW, with_paths};
use crate::{Detail, Output, Query, Result, Selection, Target, process};

const NO_PROGRAMS: [&str; 5] =
    ["--no-ext-diff", "--no-textconv", "--submodule=short", "--ignore-submodules=dirty", "--no-color"];
const HEADER: &str = "--format=commit %H%d%nAuthor: %an <%ae>%nDate:   %aI%n%n%w(0,4,4)%B%w(0,0,0)%x00";

/// The output is cut after `max_output` bytes.
pub async fn read(target: &Target, query: &Query, max_output: usize) -> Result<Output> {
    let mut repo = Repo::open(target).await?;
    repo.switch_off(true, false);
    let (count, commit);
    let mut notes = Vec::new();
    let (mut words, Selection { rev, paths, detail }) = match query {
        Query::Branches => {
            return process::finish(
                &mut repo.command(&["branch", "--all", "-vv", "--no-color"], None)?,
                max_output,
            )
            .await;
        }
        Query::Status(selection) => {
            let format = if selection.detail == Detail::Patch { "--porcelain=v2" } else { "--porcelain=v1" };
            (
                vec!["status", format, "--branch", "--untracked-files=normal", "--ignore-submodules=dirty"],
                selection,
            )
        }
        Query::Log { selection, limit } => {
            count = format!("--max-count={limit}");
            let format =
                if selection.detail == Detail::Patch { "--format=%H|%s|%an|%ar" } else { "--format=%h%d %s" };
            (vec!["log", "--no-color", format, &count], selection)
        }
        Query::Diff(selection) => ([&["diff"], &NO_PROGRAMS[..]].concat(), selection),
        Query::DiffStaged(selection) => ([&["diff", "--cached"], &NO_PROGRAMS[..]].concat(), selection),
        Query::Show(selection) => (
            [&["log", "-1", "--always", "--root", "--diff-merges=first-parent"], &NO_PROGRAMS[..]].concat(),
            selection,
        ),
    };
    let is_show = matches!(query, Query::Show(_));
    match rev.as_deref().map(revision).transpose()? {
        Some(rev) if is_show => {
            commit = repo.commit_named(rev).await?;
            if repo.shallow_ends().is_some_and(|ends| ends.contains(&commit)) {
                notes.push(format!("Its parent is missing, so every file seems to be added. {SHALLOW}"));
            }
            // Without --sparse, paths would pick an older commit that touches them.
            words.extend(["--sparse", &commit]);
        }
        _ if matches!(query, Query::Status(_)) => {}
        None if matches!(query, Query::Log { .. }) => drop(repo.commit_named("HEAD").await?),
        None => {}
        Some(range) => {
            for end in range.split("...").flat_map(|part| part.split("..")).filter(|end| !end.is_empty()) {
                repo.commit_named(revision(end)?).await?;
            }
            words.push(range);
        }
    }
    let mut paths = pathspecs(if paths.is_empty() { repo.file.as_slice() } else { paths }, "")?;
    let index = matches!(query, Query::Diff(_)).then(|| repo.copy_of_index()).transpose()?;
    if matches!(query, Query::Log { .. }) && repo.shallow_ends().is_some() {
        notes.push(SHALLOW.to_owned());
    }
    if !matches!(query, Query::Status(_) | Query::Log { .. }) {
        if *detail == Detail::Patch {
            let listing = [&words[..], &["--name-only", "--no-renames", "-z", "--format="]].concat();
            let changed = repo.list(&with_paths(&listing, &paths), index.as_deref()).await?;
            let renames = [
                &words[..],
                &["--name-status", "--find-renames", "--diff-filter=R", "-z", "--format=", "--"],
            ]
            .concat();
            let renames = repo.list(&renames, index.as_deref()).await?;
            // A secret is still one under its new name.
            let renames = renames.as_chunks().0;
            let secrets = repo.kept_back(renames.iter().map(|[_, old, _]| old.clone()).collect())?;
            let renamed =
                renames.iter().filter(|[_, old, new]| secrets.contains(old) && changed.contains(new));
            let kept = Vec::from_iter(
                renamed.map(|[_, _, new]| new.clone()).chain(repo.kept_back(changed.clone())?),
            );
            notes.extend(kept.first().map(|first| {
                format!("Changes to {} file(s) that .shadowgit-ignore names are not shown, the first being {first:?}.", kept.len())
            }));
            paths.extend(kept.iter().map(|file| format!(":(top,exclude,literal){file}")));
        }
        words.push(match detail {
            Detail::Stat => "--stat=160",
            Detail::Names => "--name-only",
            Detail::Patch => "--patch",
        });
        words.extend(is_show.then_some(HEADER));
    }
    if matches!(query, Query::Status(_)) {
        let marks = [
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
        ];
        let under_way = marks.iter().filter(|(mark, _)| repo.git_dir.join(mark).exists());
        notes.extend(under_way.map(|(_, what)| format!("A {what} is under way.")));
        notes.extend(
            (repo.top != repo.root).then(|| format!("This is the repository at {:?}.", repo.in_project(""))),
        );
    }
    if matches!(query, Query::Status(_) | Query::Diff(_)) && repo.lacks_filters().await? {
        notes.push(
            "The policy lets no filter run, such as Git LFS, so a filtered file may look changed.".to_owned(),
        );
    }
    let output =
        process::finish(&mut repo.command(&with_paths(&words, &paths), index.as_deref())?, max_output)
            .await?;
    Ok(Output { notes, ..output })
}
