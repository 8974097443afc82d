//! The routes of context packs.

mod folder;
mod past;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::response::Response;
use shadowlens_api::inspect::At;
use shadowlens_api::pack::{Basis, Evidence, Export, Freshness, Objective, Read, Stored, Survey, Write};

use crate::failure::{Failure, Result};
use crate::http::{Call, success};
use crate::inspecting::{self, Inspected};
use crate::project::Project;
use crate::{lock, paths};
use folder::PackFolder;
use past::OwnGit;

/// The files whose history a bundle tells.
const LEADING_FILES: usize = 4;
const BUNDLE_CHANGES: usize = 6;
/// Keeps the pack's snapshot from expiring.
const SHELVED_AS: &str = "pack";

type Draft = Arc<(Survey, BTreeMap<String, String>)>;

#[derive(Default)]
pub struct Packs {
    /// The last survey with its JSON artifacts, until its pages come.
    draft: Mutex<Option<Draft>>,
    /// Held while the folder is read or written.
    folder: Mutex<()>,
}

impl Project {
    pub fn answer_pack(&self, route: &str, call: &Call) -> Result<Response> {
        let git = || OwnGit::open(self.listing.root(), route.starts_with("/git/"));
        Ok(match route.trim_start_matches("/git") {
            "/pack/read" => match call.input()? {
                Read::Survey(at) => {
                    let draft = draft(&self.inspect(&at)?, &git())?;
                    success(&lock(&self.packs.draft).insert(draft).0)
                }
                Read::Evidence(asked) => success(self.bundle_evidence(asked, &git())?),
                Read::Freshness => success(self.freshness(&git())?),
                Read::Citations { text, at } => success(self.inspect(&at)?.view().check_citations(&text)?),
                Read::Validate => success(self.with_pack(PackFolder::validate)?),
                Read::List => success(self.with_pack(PackFolder::list)?),
                Read::Artifact { name, start_line, max_chars } => {
                    let text = self.with_pack(|pack| pack.read(&name))?;
                    success(shadowlens_inspect::excerpt(
                        &name,
                        &text,
                        start_line.unwrap_or(1)..=u32::MAX,
                        max_chars,
                    )?)
                }
            },
            "/pack/write" => success(match call.input()? {
                Write::Pack { basis, pages } => self.write_pack(basis, pages, &git())?,
                Write::Bundle { name, text } => {
                    self.with_pack(|pack| pack.write_bundle(&name, &text).and_then(|()| pack.list()))?
                }
            }),
            "/admin/pack/export" => {
                let Export { folder } = call.input()?;
                success(self.with_pack(|pack| pack.export(Path::new(&folder)))?)
            }
            _ => return Err(Failure::unknown_route()),
        })
    }

    /// Packs quote the files, so they go when a file is purged or the history is deleted.
    pub fn discard_packs(&self) -> Result<()> {
        *lock(&self.packs.draft) = None;
        self.with_pack(PackFolder::discard)
    }

    fn with_pack<T>(&self, work: impl FnOnce(&PackFolder) -> Result<T>) -> Result<T> {
        let _alone = lock(&self.packs.folder);
        work(&PackFolder { home: self.home.file("packs").join(self.listing.key()) })
    }

    fn write_pack(&self, basis: Basis, pages: BTreeMap<String, String>, git: &OwnGit) -> Result<Stored> {
        let known = lock(&self.packs.draft).take().filter(|it| it.0.basis == basis);
        let anew = || draft(&self.inspect(&At { at: Some(basis.snapshot.clone()), utc_offset: 0 })?, git);
        let draft = known.map_or_else(anew, Ok)?;
        if draft.0.basis != basis {
            return Err(Failure::bad_request(
                "A commit was made while the pack was written. Generate it again.",
            ));
        }
        let (reader, note) = (self.reader()?, basis.snapshot.clone().into_bytes());
        if reader.shelved(SHELVED_AS)?.as_ref() != Some(&note) {
            self.writing()
                .recorder
                .history
                .shelve(&[(SHELVED_AS.to_owned(), note)], &[reader.resolve(&basis.snapshot)?.id])?;
        }
        self.with_pack(|pack| pack.write(basis, &pages, &draft.1).and_then(|()| pack.list()))
    }

    fn freshness(&self, git: &OwnGit) -> Result<Freshness> {
        let (made_from, present) =
            (self.with_pack(PackFolder::manifest)?.basis, self.inspect(&At::default())?);
        let (reader, now) = (self.reader()?, git.basis(&present.snapshot));
        let before = inspecting::list(&reader, Some(reader.resolve(&made_from.snapshot)?.tree))?;
        let changed_files = past::differences(&before, &present.files);
        let fresh =
            changed_files.total == 0 && Basis { snapshot: now.snapshot.clone(), ..made_from.clone() } == now;
        Ok(Freshness { fresh, made_from, now, changed_files })
    }

    fn bundle_evidence(&self, mut asked: Objective, git: &OwnGit) -> Result<Evidence> {
        asked.files = paths::all_inside(self.listing.root(), &asked.files)?;
        let (inspected, reader) = (self.inspect(&asked.at)?, self.reader()?);
        let mut evidence =
            Evidence { snapshot: inspected.snapshot.id.to_string(), ..inspected.view().evidence(&asked)? };
        let leading =
            Vec::from_iter(evidence.files.items.iter().take(LEADING_FILES).map(|it| it.file.clone()));
        evidence.partners = self.evidence(&reader, git.is_allowed())?.partners(&leading);
        evidence.partners.retain(|partner| inspected.files.iter().any(|it| it.path == partner.partner));
        evidence.changes = [past::checkpoints(&reader, &inspected.snapshot)?, git.commits()?].concat();
        evidence.changes.iter_mut().for_each(|it| it.files.items.retain(|file| leading.contains(file)));
        evidence.changes.retain(|it| !it.files.items.is_empty());
        evidence.changes.truncate(BUNDLE_CHANGES);
        Ok(evidence)
    }
}

/// A survey reads no file from disk, so that an edit meanwhile cannot get into it.
fn draft(inspected: &Inspected<'_>, git: &OwnGit) -> Result<Draft> {
    Ok(Arc::new(inspected.view().survey(git.basis(&inspected.snapshot), git.past(inspected)?)?))
}
