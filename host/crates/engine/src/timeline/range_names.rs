//! The range that a person means by moments, branches or commits.
//!
//! A name is a snapshot's if it can be, as in `restore`. But once one end is a commit, `HEAD` is git's too.

use shadowlens_api::Listed;
use shadowlens_api::lens::Range;
use shadowlens_api::ranges::{Commits, FindRangeWithGit, FoundRange, GIT_PREFIX, RangeNames};
use shadowlens_api::route::Route;
use shadowlens_history::{Checkout, End, Filter, ObjectId, OwnCommits, OwnRange, Snapshot};

use super::Reach;
use super::moments::snapshot_at;
use super::turn_names::{Asker, named_turn};
use crate::code::Span;
use crate::failure::{Failure, Result};
use crate::project::{Project, View};
use crate::sessions::turns;

const MESSAGES: usize = 50;
const KEPT_BACK_LISTED: usize = 10;

struct Naming<'a> {
    project: &'a Project,
    view: View,
    utc_offset: i32,
    reach: Reach,
}

/// An end, as far as its name tells.
enum Named<'a> {
    Start,
    Snapshot(Box<Snapshot>),
    Commit(&'a str),
}

pub fn find(project: &Project, asked: &RangeNames, reach: Reach) -> Result<FoundRange> {
    if let Some(span) = Span::of_own_branch(project)? {
        return Ok(FoundRange { range: span.range(), commits: None });
    }
    // The status reports turns that cannot be read.
    let _ = turns::bring_up_to_date(project);
    let naming = Naming { project, view: project.view()?, utc_offset: asked.utc_offset, reach };
    let typed = [&asked.base, &asked.head].map(|name| name.as_deref().map(str::trim));
    if let [None, Some(head)] = typed
        && let Some(range) = named_turn(project, head, Asker::Anyone)?.and_then(|turn| turn.range)
    {
        return Ok(FoundRange { range: Range { base: Some(range.base), head: range.head }, commits: None });
    }
    let snapshots = |base: Option<Snapshot>, head: &Snapshot| {
        let range = Range { base: base.map(|base| base.id.to_string()), head: head.id.to_string() };
        Ok(FoundRange { range, commits: None })
    };
    let [base, head] = naming.ends(typed)?;
    match (base, head.unwrap_or_else(|| Named::Snapshot(Box::new(naming.view.latest().clone())))) {
        (_, Named::Start) => {
            Err(Failure::bad_request("`head` is empty. Name the end of the range, or leave it out."))
        }
        (None, Named::Snapshot(head)) => snapshots(naming.view.reader.start_of_work(&head)?, &head),
        (Some(Named::Start), Named::Snapshot(head)) => snapshots(None, &head),
        (Some(Named::Snapshot(base)), Named::Snapshot(head)) => snapshots(Some(*base), &head),
        (base, head) => naming.copy(base, head),
    }
}

impl Naming<'_> {
    fn snapshot(&self, name: &str) -> Result<Snapshot> {
        snapshot_at(self.project, &self.view.reader, name, self.utc_offset)
    }

    fn ends<'a>(&self, typed: [Option<&'a str>; 2]) -> Result<[Option<Named<'a>>; 2]> {
        // write_lens_words must be given both.
        let typed = match typed {
            [Some(base), Some(head)]
                if base.ends_with(&format!("..{head}")) || (base == head && base.contains("..")) =>
            {
                [Some(base), None]
            }
            [Some(""), Some(head)] if head.contains("..") && self.snapshot(head).is_err() => {
                [None, Some(head)]
            }
            other => other,
        };
        if let [Some(only), None] | [None, Some(only)] = typed
            && let revisions = only.strip_prefix(GIT_PREFIX).unwrap_or(only)
            && let Some((base, head)) = revisions.split_once("...").or(revisions.split_once(".."))
            && self.snapshot(only).is_err()
        {
            return Ok(
                [base, head].map(|name| Some(Named::Commit(if name.is_empty() { "HEAD" } else { name })))
            );
        }
        let [base, head] = typed.map(|name| name.map(|name| self.end(name)).transpose());
        let mut ends = [base?, head?];
        if ends.iter().any(|end| matches!(end, Some(Named::Commit(_)))) {
            for (end, name) in ends.iter_mut().zip(typed) {
                if let Some(name) = name.filter(|name| *name == "HEAD" || name.starts_with("HEAD~")) {
                    *end = Some(Named::Commit(name));
                }
            }
        }
        Ok(ends)
    }

    fn end<'a>(&self, name: &'a str) -> Result<Named<'a>> {
        if name.is_empty() {
            return Ok(Named::Start);
        } else if let Some(revision) = name.strip_prefix(GIT_PREFIX) {
            return Ok(Named::Commit(revision));
        }
        match self.snapshot(name) {
            Ok(snapshot) => Ok(Named::Snapshot(Box::new(snapshot))),
            Err(Failure::BadRequest(no_snapshot)) if Checkout::of(self.project.root()).is_some() => {
                let found = self.own_git(name).and_then(|own| Ok(own.commit(name)?));
                found
                    .map(|_| Named::Commit(name))
                    .map_err(|no_commit| Failure::bad_request(format!("{no_snapshot} {no_commit}")))
            }
            Err(failure) => Err(failure),
        }
    }

    fn own_git(&self, name: &str) -> Result<OwnCommits> {
        if self.reach == Reach::Snapshots {
            let grant = FindRangeWithGit::GRANT;
            return Err(Failure::bad_request(format!(
                "The project's own git was not read, since the policy does not grant {grant}."
            )));
        }
        Ok(OwnCommits::open(self.project.root(), name)?)
    }

    /// At least one of the two is a commit.
    fn copy(&self, base: Option<Named<'_>>, head: Named<'_>) -> Result<FoundRange> {
        let head_name = if let Named::Commit(name) = head { name } else { "HEAD" };
        let (own, latest) = (self.own_git(head_name)?, self.view.latest());
        let as_end =
            |commit: ObjectId| Ok::<_, Failure>(own.snapshot(commit)?.map_or(End::Start, End::Commit));
        let (tip, head) = match head {
            Named::Snapshot(snapshot) => {
                let checked_out =
                    snapshot.note.checkout.as_ref().and_then(|checkout| checkout.commit.as_deref());
                let then = checked_out.filter(|_| snapshot.id != latest.id);
                (own.commit(then.unwrap_or(head_name))?, End::Snapshot(*snapshot))
            }
            _ => own.commit(head_name).map(|tip| as_end(tip).map(|end| (tip, end)))??,
        };
        let (fork, base) = match base {
            Some(Named::Start) => (None, End::Start),
            Some(Named::Snapshot(snapshot)) => (Some(tip), End::Snapshot(*snapshot)),
            Some(Named::Commit(name)) => {
                own.fork(name, &tip.to_string()).map(|fork| as_end(fork).map(|end| (Some(fork), end)))??
            }
            None if head.commit().is_some_and(|commit| commit.parent.is_none()) => (None, End::Start),
            None => own
                .commit(&format!("{head_name}^"))
                .map(|parent| as_end(parent).map(|end| (Some(parent), end)))??,
        };
        if matches!(head, End::Start) {
            return Err(Failure::bad_request(format!(
                "{head_name:?} does not have the project's folder. Name a later commit."
            )));
        }
        let notes = own.between(fork, tip, MESSAGES)?.into_iter().map(|commit| commit.note).collect();
        let (both, filter) =
            (own.reader().0.with_objects_of(&self.view.reader), Filter::load(&self.project.location())?);
        let range = OwnRange { both: &both, filter: &filter, latest, base, head, notes };

        let ends_now = match &range.head {
            End::Snapshot(snapshot) => snapshot.tree == latest.tree,
            _ => own.commit("HEAD").is_ok_and(|checked_out| checked_out == tip),
        };
        let uncommitted =
            own.snapshot(tip)?.filter(|_| ends_now).map(|commit| range.edits_between(latest, &commit));
        let commits = Commits {
            base: range.base.commit().map(|commit| commit.id.to_string()),
            head: range.head.commit().map(|commit| commit.id.to_string()),
            uncommitted: uncommitted.transpose()?.map_or(0, |files| files.len() as u64),
            kept_back: Listed::first(KEPT_BACK_LISTED, range.kept_back()?.into_iter()),
        };
        let (base, head) = self.project.writer().history().copy_range(&range)?;
        Ok(FoundRange {
            range: Range { base: base.map(|id| id.to_string()), head: head.to_string() },
            commits: Some(commits),
        })
    }
}
