//! `POST /files` and `POST /search`, for the files as they are or as a snapshot has them.

use std::sync::{Arc, Mutex};

use shadowlens_api::inspect::{At, FilesAnswer, FilesQuery, Found, Scope, SearchQuery};
use shadowlens_codemap::{CodeMap, ContentId, Sources};
use shadowlens_history::{Filter, IGNORE_FILE, ObjectId, Reader, Snapshot};
use shadowlens_inspect::{File, Store, View};

use crate::failure::Result;
use crate::project::{Project, skipped_file};
use crate::sources::Blobs;
use crate::{lock, paths};

const UNREAD_LISTED: usize = 10;

/// The files of the tree that was last asked about.
pub type LastListing = Mutex<Option<(ObjectId, Arc<[File]>)>>;

pub struct Inspected<'a> {
    project: &'a Project,
    pub snapshot: Snapshot,
    pub blobs: Blobs,
    pub files: Arc<[File]>,
    is_present: bool,
}

pub fn list(reader: &Reader, tree: Option<ObjectId>) -> Result<Vec<File>> {
    let mut files = Vec::from_iter(reader.changes(None, tree)?.into_iter().filter_map(|it| {
        let version = it.after.filter(|it| it.is_regular_file() || it.is_link())?;
        Some(File {
            path: it.path.to_string(),
            id: version.id.as_bytes().try_into().ok()?,
            is_link: version.is_link(),
        })
    }));
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

impl Project {
    pub fn inspect(&self, asked: &At) -> Result<Inspected<'_>> {
        let (recorded, reader) = (self.writing().catch_up()?, self.reader()?);
        let snapshot = match &asked.at {
            Some(typed) => self.snapshot_at(&reader, typed, asked.utc_offset)?,
            None => Snapshot { skipped: recorded.skipped, ..recorded.latest.clone() },
        };
        let (tree, is_present) = (snapshot.tree, asked.at.is_none());
        let known = lock(&self.last_listing).clone().filter(|(known, _)| *known == tree);
        let mut files =
            known.map_or_else(|| list(&reader, Some(tree)).map(Arc::from), |(_, files)| Ok(files))?;
        *lock(&self.last_listing) = Some((tree, files.clone()));
        if !is_present {
            // An older snapshot may hold what has since been named a secret.
            let filter = Filter::load(self.listing.root())?;
            files = files.iter().filter(|it| !filter.keeps_back(&it.path)).cloned().collect();
        }
        Ok(Inspected { project: self, snapshot, blobs: Blobs::new(reader), files, is_present })
    }

    fn inspect_scope(&self, scope: &mut Scope) -> Result<Inspected<'_>> {
        scope.path =
            scope.path.as_ref().map(|typed| paths::inside(self.listing.root(), typed)).transpose()?;
        self.inspect(&scope.at)
    }

    pub fn files(&self, mut asked: FilesQuery) -> Result<FilesAnswer> {
        let inspected = self.inspect_scope(&mut asked.scope)?;
        Ok(FilesAnswer { snapshot: inspected.snapshot.id.to_string(), ..inspected.view().answer(&asked)? })
    }

    pub fn search(&self, mut asked: SearchQuery) -> Result<Found> {
        let inspected = self.inspect_scope(&mut asked.scope)?;
        let mut found =
            Found { snapshot: inspected.snapshot.id.to_string(), ..inspected.view().search(&asked)? };
        let unsaved = inspected.snapshot.skipped.iter().map(skipped_file);
        for file in unsaved.filter(|it| {
            asked.scope.path.as_ref().is_none_or(|path| shadowlens_codemap::is_under(&it.path, path))
        }) {
            found.unread.total += 1;
            found.unread.items.extend((found.unread.items.len() < UNREAD_LISTED).then_some(file));
        }
        Ok(found)
    }
}

impl Inspected<'_> {
    pub fn view(&self) -> View<'_> {
        View {
            files: &self.files,
            store: self,
            root: self.project.listing.root(),
            is_on_disk: self.is_present,
        }
    }
}

impl Sources for Inspected<'_> {
    fn read(&self, id: ContentId) -> std::result::Result<Vec<u8>, String> {
        self.blobs.read(id)
    }
}

impl Store for Inspected<'_> {
    fn size(&self, id: ContentId) -> std::result::Result<u64, String> {
        self.blobs.with(|reader| reader.size(id.into())).map_err(|error| error.to_string())
    }

    fn map(&self) -> std::result::Result<Arc<CodeMap>, String> {
        self.project.maps.of_tree(Some(self.snapshot.tree), &self.blobs).map_err(|failure| failure.message)
    }

    fn why_left_out(&self, path: &str) -> Option<String> {
        let root = self.project.listing.root();
        if let Some(skipped) =
            self.snapshot.skipped.iter().find(|it| shadowlens_codemap::is_under(path, &it.path.to_string()))
        {
            return Some(format!(
                "{path:?} is in no snapshot, so it is not read: {}.",
                skipped.reason.trim_end_matches('.')
            ));
        }
        let filter = Filter::load(root).ok()?;
        if filter.keeps_back(path) {
            return Some(format!(
                "{path:?} is named by {IGNORE_FILE}, and may be a secret, so it is not read. Ask the user."
            ));
        }
        let is_inside = paths::inside(root, path).is_ok_and(|it| it == path);
        let found = is_inside.then(|| root.join(path).symlink_metadata().ok()).flatten()?;
        // The rules for a folder show in what they do to a file in it.
        let probe = if found.is_dir() { format!("{path}/file") } else { path.to_owned() };
        (!filter.would_store(probe.as_ref())).then(|| {
            format!("{path:?} is ignored, by .gitignore or {IGNORE_FILE}, so it is not read. Ask the user.")
        })
    }
}
