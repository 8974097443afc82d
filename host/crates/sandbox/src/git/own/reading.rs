//! Queries. None changes the repository, not even its index.

use shadowlens_home::projects::Project;

use super::repo::{Repo, with_paths};
use super::{pathspecs, revision};
use crate::Sandbox;
use crate::bindings::git::{Detail, Output, OwnQuery, RunError, Selection};
use crate::git::process;

const NO_PROGRAMS: [&str; 5] =
    ["--no-ext-diff", "--no-textconv", "--submodule=short", "--ignore-submodules=dirty", "--no-color"];
const HEADER: &str = "--format=commit %H%d%nAuthor: %an <%ae>%nDate:   %aI%n%n%w(0,4,4)%B%w(0,0,0)%x00";

pub async fn read(
    sandbox: &Sandbox,
    project: &Project,
    path: &str,
    query: &OwnQuery,
) -> Result<Output, RunError> {
    let mut repo = Repo::open(sandbox, project, path).await?;
    repo.switch_off(true, false);
    let max_output = sandbox.policy.limits.git_output_kib as usize * 1024;
    let (count, commit);
    let (mut words, Selection { rev, paths, detail }) = match query {
        OwnQuery::Branches => {
            return process::finish(
                &mut repo.command(&["branch", "--all", "-vv", "--no-color"], None)?,
                max_output,
            )
            .await;
        }
        OwnQuery::Status(it) => {
            let format = if it.detail == Detail::Patch { "--porcelain=v2" } else { "--porcelain=v1" };
            (vec!["status", format, "--branch", "--untracked-files=normal", "--ignore-submodules=dirty"], it)
        }
        OwnQuery::Log((it, limit)) => {
            count = format!("--max-count={limit}");
            let format =
                if it.detail == Detail::Patch { "--format=%H|%s|%an|%ar" } else { "--format=%h%d %s" };
            (vec!["log", "--no-color", format, &count], it)
        }
        OwnQuery::Diff(it) => ([&["diff"], &NO_PROGRAMS[..]].concat(), it),
        OwnQuery::DiffStaged(it) => ([&["diff", "--cached"], &NO_PROGRAMS[..]].concat(), it),
        OwnQuery::Show(it) => (
            [&["log", "-1", "--always", "--root", "--diff-merges=first-parent"], &NO_PROGRAMS[..]].concat(),
            it,
        ),
    };
    let is_show = matches!(query, OwnQuery::Show(_));
    match rev.as_deref().map(revision).transpose()? {
        Some(rev) if is_show => {
            commit = repo.commit_named(rev).await?;
            // Without --sparse, paths would pick an older commit that touches them.
            words.extend(["--sparse", &commit]);
        }
        _ if matches!(query, OwnQuery::Status(_)) => {}
        None if matches!(query, OwnQuery::Log(_)) => drop(repo.commit_named("HEAD").await?),
        None => {}
        Some(range) => {
            for end in range.split("...").flat_map(|it| it.split("..")).filter(|it| !it.is_empty()) {
                repo.commit_named(revision(end)?).await?;
            }
            words.push(range);
        }
    }
    let mut paths = pathspecs(if paths.is_empty() { repo.file.as_slice() } else { paths }, "")?;
    let index = matches!(query, OwnQuery::Diff(_)).then(|| repo.copy_of_index()).transpose()?;
    let mut notes = Vec::new();
    if !matches!(query, OwnQuery::Status(_) | OwnQuery::Log(_)) {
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
            let secrets = repo.kept_back(renames.chunks_exact(3).map(|it| it[1].clone()).collect())?;
            let renamed =
                renames.chunks_exact(3).filter(|it| secrets.contains(&it[1]) && changed.contains(&it[2]));
            let kept =
                Vec::from_iter(renamed.map(|it| it[2].clone()).chain(repo.kept_back(changed.clone())?));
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
    if matches!(query, OwnQuery::Status(_)) {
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
    if matches!(query, OwnQuery::Status(_) | OwnQuery::Diff(_)) && repo.lacks_filters().await? {
        notes.push(
            "The policy lets no filter run, such as Git LFS, so a filtered file may look changed.".to_owned(),
        );
    }
    let output =
        process::finish(&mut repo.command(&with_paths(&words, &paths), index.as_deref())?, max_output)
            .await?;
    Ok(Output { notes, ..output })
}
