//! A briefing, and what a session has done.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use shadowlens_api::Listed;
use shadowlens_api::lens::Range;
use shadowlens_api::memory::{
    BriefQuery, Briefing, CloseSession, Content, Fragile, Partner, Record, SessionOutcome, SessionSummary,
    Work,
};
use shadowlens_history::{Kind, Snapshot, is_within};
use shadowlens_memory::evidence::Evidence;
use shadowlens_memory::now;

use super::anchors::Files;
use super::mining::{Counting, evidence};
use super::store::{with_fresh_memory, with_memory};
use crate::failure::Result;
use crate::project::{Project, paths};
use crate::sessions::{self, Session};

const SUMMED_UP: usize = 10;

/// The evidence about files that still exist.
struct LiveEvidence<'a> {
    evidence: &'a Evidence,
    files: &'a Files,
    exists: RefCell<HashMap<String, bool>>,
}

pub fn briefing(project: &Project, asked: BriefQuery, counting: Counting) -> Result<Briefing> {
    let (mut named, session) =
        (paths::all_inside(project.root(), &asked.files)?, sessions::open_session(project)?);
    let evidence = evidence(project, &project.reader()?, counting)?;
    with_fresh_memory(project, |memory, files| {
        let (live, limit) = (LiveEvidence::new(&evidence, files), asked.limit);
        let mut work = session.as_ref().map(|session| live.work(project, session, limit)).transpose()?;
        let given = named.clone();
        if let Some(work) = &mut work {
            named.extend(work.files_changed.items.iter().cloned());
            work.files_changed.items.truncate(limit);
        }
        let task = asked.task.clone().or(session.as_ref().map(|session| session.description.clone()));
        let related_only = asked.related_only && (task.is_some() || !named.is_empty());
        // The pulse tells the partners of what the session changed.
        let co_change = match &given[..] {
            [] if !related_only => live.first_pairs(limit),
            given => Listed::first(limit, live.partners(given).into_iter()),
        };
        let is_among = |paths: &[String], fragile: &Fragile| {
            paths.iter().any(|path| is_within(fragile.file.as_bytes(), path.as_bytes()))
        };
        let is_in_task =
            |fragile: &Fragile| task.as_deref().is_some_and(|task| names_file(task, &fragile.file));
        let mut fragile = live.fragile();
        fragile.retain(|fragile| !related_only || is_among(&named, fragile) || is_in_task(fragile));
        fragile.sort_by_key(|fragile| !is_among(&given, fragile));
        let asked = BriefQuery { task, files: named, related_only, ..asked };
        Ok(Briefing {
            known: memory.working_set(&asked, session.as_ref().map(|session| session.id.as_str()), now())?,
            fragile_files: Listed::first(limit, fragile.into_iter()),
            co_change,
            mined: evidence.mined.clone(),
            work,
        })
    })
}

/// Whether a word of the task is the file's name, without its ending.
fn names_file(task: &str, path: &str) -> bool {
    let stem = shadowlens_codemap::file_name(path).split('.').next().unwrap_or_default();
    let mut words = task.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter));
    !stem.is_empty() && words.any(|word| word.eq_ignore_ascii_case(stem))
}

pub fn session_summary(project: &Project, asked: CloseSession, counting: Counting) -> Result<SessionSummary> {
    let is_meant = |session: &&Session| asked.session_id.as_ref().is_none_or(|id| *id == session.id);
    let session = sessions::read(project, |sessions| sessions.all().rfind(is_meant).cloned())?;
    // With no id, the outcome is of the last session only if that ended without one, as by expiring.
    let has_outcome = |id: &str| with_memory(project, |memory| Ok(memory.has_outcome(id)));
    let is_closed = session
        .as_ref()
        .filter(|_| asked.session_id.is_none())
        .map(|session| has_outcome(&session.id))
        .transpose()?;
    let session = session.filter(|_| is_closed != Some(true));
    let id = session.as_ref().map(|session| session.id.clone());
    // First, so that no failure of the summary can lose it.
    if let Some(outcome) = asked.outcome {
        let task =
            session.as_ref().map_or("Work outside a session", |session| &session.description).to_owned();
        let record = Record { author: asked.author, session: id.clone(), ..Record::default() };
        let content = Content::Session(SessionOutcome { task, outcome });
        with_memory(project, |memory| Ok(memory.add(content, Vec::new(), record, now())?))?;
    }
    let evidence = evidence(project, &project.reader()?, counting)?;
    with_fresh_memory(project, |memory, files| {
        let mut work = session
            .map(|session| LiveEvidence::new(&evidence, files).work(project, &session, SUMMED_UP))
            .transpose()?;
        work.iter_mut().for_each(|work| work.files_changed.items.truncate(SUMMED_UP));
        Ok(SessionSummary { work, carried_forward: memory.of_session(id.as_deref(), SUMMED_UP, now()) })
    })
}

impl<'a> LiveEvidence<'a> {
    fn new(evidence: &'a Evidence, files: &'a Files) -> Self {
        Self { evidence, files, exists: RefCell::default() }
    }

    fn exists(&self, path: &str) -> bool {
        *self
            .exists
            .borrow_mut()
            .entry(path.to_owned())
            .or_insert_with(|| self.files.find(path).is_ok_and(|found| found.is_some()))
    }

    fn fragile(&self) -> Vec<Fragile> {
        self.evidence.fragile().into_iter().filter(|fragile| self.exists(&fragile.file)).collect()
    }

    fn partners(&self, paths: &[String]) -> Vec<Partner> {
        self.evidence.partners(paths).into_iter().filter(|pair| self.exists(&pair.partner)).collect()
    }

    fn first_pairs(&self, limit: usize) -> Listed<Partner> {
        let all = Vec::from_iter(
            self.evidence.pairs().iter().filter(|pair| self.exists(&pair.file) && self.exists(&pair.partner)),
        );
        Listed::first(limit, all.into_iter().cloned())
    }

    /// All changed files are listed, whatever the limit.
    fn work(&self, project: &Project, session: &Session, limit: usize) -> Result<Work> {
        let reader = &self.files.reader;
        let base = reader.resolve(&session.base)?;
        let head =
            session.head.as_ref().map_or(Ok(self.files.snapshot.clone()), |head| reader.resolve(head))?;
        let own = reader
            .ancestry(head.clone())
            .take_while(|read| !read.as_ref().is_ok_and(|snapshot| snapshot.id == base.id));
        let mut checkpoints: Vec<Snapshot> = own.collect::<std::result::Result<_, _>>()?;
        checkpoints.retain(|snapshot| snapshot.note.kind == Kind::Checkpoint);
        let changed_since = |since: &Snapshot| -> Result<_> {
            let since = project.credited_base(reader, since, &head)?;
            Ok(reader.changes(Some(since.tree), Some(head.tree))?)
        };
        let changed = Vec::from_iter(changed_since(&base)?.iter().map(|change| change.path.to_string()));
        let touched = HashSet::<_>::from_iter(&changed);
        let fragile =
            Vec::from_iter(self.fragile().into_iter().filter(|fragile| touched.contains(&fragile.file)));
        let (started, until) = (
            session.started_at.as_second(),
            if session.head.is_some() { head.time } else { now().as_second() },
        );
        let minutes_since = |time: i64| (until - time).max(0) as u64 / 60;
        Ok(Work {
            task: session.description.clone(),
            range: Range { base: Some(base.id.to_string()), head: head.id.to_string() },
            minutes: minutes_since(started),
            checkpoints: checkpoints.len() as u32,
            minutes_since_checkpoint: minutes_since(
                checkpoints.first().map_or(started, |checkpoint| checkpoint.time),
            ),
            files_since_checkpoint: changed_since(checkpoints.first().unwrap_or(&base))?.len() as u64,
            fragile_touched: Listed::first(limit, fragile.into_iter()),
            partners_untouched: Listed::first(limit, self.partners(&changed).into_iter()),
            files_changed: Listed::first(usize::MAX, changed.into_iter()),
        })
    }
}
