//! Lists, reads and searches the files as they are or as a snapshot has them.

use std::sync::{Arc, Mutex};

use shadowlens_api::inspect::{At, FilesAnswer, FilesQuery, Found, Scope, SearchQuery};
use shadowlens_codemap::{CodeMap, ContentId, Sources};
use shadowlens_history::{Filter, IGNORE_FILE, ObjectId, Reader, Snapshot};
use shadowlens_inspect::{Error, File, Store, View};

use crate::code::{Blobs, Maps};
use crate::failure::Result;
use crate::lock::lock;
use crate::project::{Feature, Project, paths, skipped_file};
use crate::timeline::snapshot_at;

const UNREAD_LISTED: usize = 10;

/// The files of the tree that was last asked about.
#[derive(Default)]
pub struct LastListing(Mutex<Option<(ObjectId, Arc<[File]>)>>);

impl Feature for LastListing {}

pub struct Inspected<'a> {
    project: &'a Project,
    pub snapshot: Snapshot,
    pub blobs: Blobs,
    pub files: Arc<[File]>,
    is_present: bool,
}

pub fn list(reader: &Reader, tree: Option<ObjectId>) -> Result<Vec<File>> {
    let mut files = Vec::from_iter(reader.changes(None, tree)?.into_iter().filter_map(|change| {
        let version = change.after.filter(|version| version.is_regular_file() || version.is_link())?;
        Some(File {
            path: change.path.to_string(),
            id: version.id.as_bytes().try_into().ok()?,
            is_link: version.is_link(),
        })
    }));
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

pub fn inspect<'a>(project: &'a Project, asked: &At) -> Result<Inspected<'a>> {
    let (view, last_listing) = (project.view()?, &project.feature::<LastListing>().0);
    let reader = view.reader.clone();
    let snapshot = match &asked.at {
        Some(typed) => snapshot_at(project, &reader, typed, asked.utc_offset)?,
        None => Snapshot { skipped: view.skipped().to_vec(), ..view.latest().clone() },
    };
    let (tree, is_present) = (snapshot.tree, asked.at.is_none());
    let known = lock(last_listing).clone().filter(|(known, _)| *known == tree);
    let mut files = known.map_or_else(|| list(&reader, Some(tree)).map(Arc::from), |(_, files)| Ok(files))?;
    *lock(last_listing) = Some((tree, files.clone()));
    if !is_present {
        // An older snapshot may hold what has since been named a secret.
        let filter = Filter::load(&project.location())?;
        files = files.iter().filter(|file| !filter.keeps_back(&file.path)).cloned().collect();
    }
    Ok(Inspected { project, snapshot, blobs: Blobs::new(reader), files, is_present })
}

fn inspect_scope<'a>(project: &'a Project, scope: &mut Scope) -> Result<Inspected<'a>> {
    scope.path = scope.path.as_ref().map(|typed| paths::inside(project.root(), typed)).transpose()?;
    inspect(project, &scope.at)
}

pub fn files(project: &Project, mut asked: FilesQuery) -> Result<FilesAnswer> {
    let inspected = inspect_scope(project, &mut asked.scope)?;
    Ok(FilesAnswer { snapshot: inspected.snapshot.id.to_string(), ..inspected.view().answer(&asked)? })
}

pub fn search(project: &Project, mut asked: SearchQuery) -> Result<Found> {
    let inspected = inspect_scope(project, &mut asked.scope)?;
    let mut found = Found { snapshot: inspected.snapshot.id.to_string(), ..inspected.view().search(&asked)? };
    let unsaved = inspected.snapshot.skipped.iter().map(skipped_file);
    for file in unsaved.filter(|file| {
        asked.scope.path.as_ref().is_none_or(|path| shadowlens_codemap::is_under(&file.path, path))
    }) {
        found.unread.total += 1;
        found.unread.items.extend((found.unread.items.len() < UNREAD_LISTED).then_some(file));
    }
    Ok(found)
}

impl Inspected<'_> {
    pub fn view(&self) -> View<'_> {
        View { files: &self.files, store: self, root: self.project.root(), is_on_disk: self.is_present }
    }
}

impl Sources for Inspected<'_> {
    fn read(&self, id: ContentId) -> std::result::Result<Vec<u8>, shadowlens_codemap::Error> {
        self.blobs.read(id)
    }
}

impl Store for Inspected<'_> {
    fn size(&self, id: ContentId) -> std::result::Result<u64, Error> {
        self.blobs.with(|reader| reader.size(id.into())).map_err(|error| Error::Failed(error.to_string()))
    }

    fn map(&self) -> std::result::Result<Arc<CodeMap>, Error> {
        let map = self.project.feature::<Maps>().of_tree(Some(self.snapshot.tree), &self.blobs);
        map.map_err(|failure| Error::Failed(failure.to_string()))
    }

    fn why_left_out(&self, path: &str) -> Option<String> {
        let root = self.project.root();
        if let Some(skipped) = self
            .snapshot
            .skipped
            .iter()
            .find(|skipped| shadowlens_codemap::is_under(path, &skipped.path.to_string()))
        {
            return Some(format!(
                "{path:?} is in no snapshot, so it is not read: {}.",
                skipped.reason.trim_end_matches('.')
            ));
        }
        let filter = Filter::load(&self.project.location()).ok()?;
        if filter.keeps_back(path) {
            return Some(format!(
                "{path:?} is named by {IGNORE_FILE}, and may be a secret, so it is not read. Ask the user."
            ));
        }
        let is_inside = paths::inside(root, path).is_ok_and(|inside| inside == path);
        let found = is_inside.then(|| root.join(path).symlink_metadata().ok()).flatten()?;
        // The rules for a folder show in what they do to a file in it.
        let probe = if found.is_dir() { format!("{path}/file") } else { path.to_owned() };
        (!filter.would_store(probe.as_ref())).then(|| {
            format!("{path:?} is ignored, by .gitignore or {IGNORE_FILE}, so it is not read. Ask the user.")
        })
    }
}
