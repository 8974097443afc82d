//! The routes of context packs.

mod folder;
mod past;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use shadowlens_api::inspect::At;
use shadowlens_api::pack::{
    Basis, Evidence, Export, Freshness, Objective, Read, ReadAnswer, Stored, Survey, Write,
};
use shadowlens_home::Home;
use shadowlens_home::projects::Listing;

use super::files::{self, Inspected, inspect};
use crate::failure::{Failure, Result};
use crate::lock::lock;
use crate::memory::{self, Counting};
use crate::project::{Feature, Forget, Project, paths};
use folder::PackFolder;
use past::OwnGit;

/// The files whose history a bundle tells.
const LEADING_FILES: usize = 4;
const BUNDLE_CHANGES: usize = 6;
/// Keeps the pack's snapshot from expiring.
const ATTACHMENT: &str = "pack";

type Draft = Arc<(Survey, BTreeMap<String, String>)>;

pub struct Packs {
    /// The last survey with its JSON artifacts, until its pages come.
    draft: Mutex<Option<Draft>>,
    /// Held while the folder is read or written.
    folder: Mutex<PackFolder>,
}

impl Packs {
    pub fn new(home: &Home, project: &Listing) -> Self {
        let folder = PackFolder { home: home.file("packs").join(project.key()) };
        Self { draft: Mutex::default(), folder: Mutex::new(folder) }
    }
}

impl Feature for Packs {
    /// Packs quote the files.
    fn forget(&self, _: Forget) -> Result<()> {
        *lock(&self.draft) = None;
        lock(&self.folder).discard()
    }
}

pub fn read(project: &Project, asked: Read, counting: Counting) -> Result<ReadAnswer> {
    let git = || OwnGit::open(project.location(), counting);
    Ok(match asked {
        Read::Survey(at) => {
            let draft = draft(&inspect(project, &at)?, &git())?;
            lock(&project.feature::<Packs>().draft).insert(draft).0.clone().into()
        }
        Read::Evidence(asked) => bundle_evidence(project, asked, &git())?.into(),
        Read::Freshness => freshness(project, &git())?.into(),
        Read::Citations { text, at } => inspect(project, &at)?.view().check_citations(&text)?.into(),
        Read::Validate => with_pack(project, PackFolder::validate)?.into(),
        Read::List => with_pack(project, PackFolder::list)?.into(),
        Read::Artifact { name, start_line, max_chars } => {
            let text = with_pack(project, |pack| pack.read(&name))?;
            shadowlens_inspect::excerpt(&name, &text, start_line.unwrap_or(1)..=u32::MAX, max_chars)?.into()
        }
    })
}

pub fn write(project: &Project, asked: Write, counting: Counting) -> Result<Stored> {
    match asked {
        Write::Pack { basis, pages } => {
            write_pack(project, basis, pages, &OwnGit::open(project.location(), counting))
        }
        Write::Bundle { name, text } => {
            with_pack(project, |pack| pack.write_bundle(&name, &text).and_then(|()| pack.list()))
        }
    }
}

pub fn export(project: &Project, asked: Export) -> Result<Stored> {
    with_pack(project, |pack| pack.export(Path::new(&asked.folder)))
}

fn with_pack<T>(project: &Project, work: impl FnOnce(&PackFolder) -> Result<T>) -> Result<T> {
    work(&lock(&project.feature::<Packs>().folder))
}

fn write_pack(
    project: &Project,
    basis: Basis,
    pages: BTreeMap<String, String>,
    git: &OwnGit,
) -> Result<Stored> {
    let known = lock(&project.feature::<Packs>().draft).take().filter(|draft| draft.0.basis == basis);
    let anew = || draft(&inspect(project, &At { at: Some(basis.snapshot.clone()), utc_offset: 0 })?, git);
    let draft = known.map_or_else(anew, Ok)?;
    if draft.0.basis != basis {
        return Err(Failure::bad_request("A commit was made while the pack was written. Generate it again."));
    }
    let (reader, note) = (project.reader()?, basis.snapshot.clone().into_bytes());
    if reader.attachment(ATTACHMENT)?.as_ref() != Some(&note) {
        project
            .writer()
            .history()
            .attach(&[(ATTACHMENT.to_owned(), note)], &[reader.resolve(&basis.snapshot)?.id])?;
    }
    with_pack(project, |pack| pack.write(basis, &pages, &draft.1).and_then(|()| pack.list()))
}

fn freshness(project: &Project, git: &OwnGit) -> Result<Freshness> {
    let (made_from, present) =
        (with_pack(project, PackFolder::manifest)?.basis, inspect(project, &At::default())?);
    let (reader, now) = (project.reader()?, git.basis(&present.snapshot));
    let before = files::list(&reader, Some(reader.resolve(&made_from.snapshot)?.tree))?;
    let changed_files = past::differences(&before, &present.files);
    let fresh =
        changed_files.total == 0 && Basis { snapshot: now.snapshot.clone(), ..made_from.clone() } == now;
    Ok(Freshness { fresh, made_from, now, changed_files })
}

fn bundle_evidence(project: &Project, mut asked: Objective, git: &OwnGit) -> Result<Evidence> {
    asked.files = paths::all_inside(project.root(), &asked.files)?;
    let (inspected, reader) = (inspect(project, &asked.at)?, project.reader()?);
    let mut evidence =
        Evidence { snapshot: inspected.snapshot.id.to_string(), ..inspected.view().evidence(&asked)? };
    let leading =
        Vec::from_iter(evidence.files.items.iter().take(LEADING_FILES).map(|ranked| ranked.file.clone()));
    evidence.partners = memory::evidence(project, &reader, git.counting())?.partners(&leading);
    evidence.partners.retain(|partner| inspected.files.iter().any(|file| file.path == partner.partner));
    evidence.changes = [past::checkpoints(&reader, &inspected.snapshot)?, git.commits()?].concat();
    evidence.changes.iter_mut().for_each(|change| change.files.items.retain(|file| leading.contains(file)));
    evidence.changes.retain(|change| !change.files.items.is_empty());
    evidence.changes.truncate(BUNDLE_CHANGES);
    Ok(evidence)
}

/// A survey reads no file from disk, so that an edit meanwhile cannot get into it.
fn draft(inspected: &Inspected<'_>, git: &OwnGit) -> Result<Draft> {
    Ok(Arc::new(inspected.view().survey(git.basis(&inspected.snapshot), git.past(inspected)?)?))
}
