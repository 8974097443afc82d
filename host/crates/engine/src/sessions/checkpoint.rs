//! Snapshots that someone asks for.

use shadowlens_api::lens::Range;
use shadowlens_api::projects::SnapshotStamp;
use shadowlens_api::sessions::{Checkpoint, CheckpointSaved, NothingToSave};
use shadowlens_history::{Kind, Line, Note, Reader, Recorded, Snapshot};

use super::lifecycle::open_session;
use crate::failure::{Failure, Result};
use crate::project::{Project, Search, Writer, credited_base, skipped_files, stamp};

/// An automatic snapshot this close before a checkpoint took some of its edits first.
const SAME_WORK_SECONDS: i64 = 600;

pub fn save(project: &Project, request: Checkpoint) -> Result<CheckpointSaved> {
    if request.title.trim().is_empty() {
        return Err(Failure::bad_request("A checkpoint needs a title. Say what the step did."));
    }
    let mut writer = project.writer();
    let mut note = Note::new(Kind::Checkpoint, &request.title);
    note.body = request.message.unwrap_or_default();
    note.author = request.author.unwrap_or(note.author);
    note.session = project.session_id();
    let recorded = writer.record(Search::KnownFiles, Line::Head, &note)?;

    let commit = recorded.head.id.to_string();
    let skipped = Some(skipped_files(&recorded.skipped)).filter(|skipped| skipped.total > 0);
    let reader = project.reader()?;
    // The commit is reported whatever becomes of this.
    let base = base_of_check(project, &reader, &recorded).ok().flatten();
    let range = base.map(|base| Range { base: Some(base), head: commit.clone() });
    if !recorded.moved_head {
        return Err(Failure::NothingToSave(Box::new(NothingToSave {
            saved_in: Some(commit),
            range,
            skipped,
        })));
    }
    let files_changed = files_changed(&mut writer, &reader, &recorded.head)?;
    Ok(CheckpointSaved { commit, files_changed, range, skipped })
}

/// Edits from before a git command count, and what it brought does not. A checkpoint that only
/// gives a title to what was saved automatically counts the files of that work.
fn files_changed(writer: &mut Writer<'_>, reader: &Reader, checkpoint: &Snapshot) -> Result<u64> {
    let is_for_git = |snapshot: &Snapshot| snapshot.note.kind == Kind::Git || snapshot.is_before_git();
    let base = reader.ancestry(checkpoint.clone()).skip(1).find(|read| !read.as_ref().is_ok_and(is_for_git));
    let base = base.transpose()?.map(|base| credited_base(writer, &base, checkpoint)).transpose()?;
    let since = |base: Option<Snapshot>| reader.changes(base.map(|base| base.tree), Some(checkpoint.tree));
    let mut changes = since(base)?;
    if changes.is_empty() {
        changes = since(reader.start_of_work(checkpoint)?)?;
    }
    Ok(changes.len() as u64)
}

/// A checkpoint is checked over the session so far, else over its own work.
fn base_of_check(project: &Project, reader: &Reader, recorded: &Recorded) -> Result<Option<String>> {
    if let Some(session) = open_session(project)? {
        return Ok(Some(session.base));
    }
    let (head, now) = (&recorded.head, jiff::Timestamp::now().as_second());
    let is_same_work = |snapshot: &Snapshot| {
        (recorded.moved_head && snapshot.id == head.id)
            || (matches!(snapshot.note.kind, Kind::Automatic | Kind::Git)
                && now - snapshot.time < SAME_WORK_SECONDS)
    };
    let base =
        reader.ancestry(head.clone()).find(|read| !read.as_ref().is_ok_and(is_same_work)).transpose()?;
    Ok(base.filter(|base| base.id != head.id).map(|base| base.id.to_string()))
}

pub fn save_before_change(project: &Project, asked: Checkpoint) -> Result<SnapshotStamp> {
    let mut writer = project.writer();
    let note = Note { session: project.session_id(), ..Note::new(Kind::Restore, &asked.title) };
    Ok(stamp(&writer.record(Search::KnownFiles, Line::Head, &note)?.head))
}
