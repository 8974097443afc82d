//! The files of one snapshot, and what a typed path or glob means among them.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use globset::GlobBuilder;
use shadowlens_api::inspect::Scope;
use shadowlens_codemap::{CodeMap, ContentId, Sources, file_name, is_test_folder, near, parent};

use crate::{Error, Result, refuse};

const MAX_LINKS: usize = 16;
const MAX_GLOB_CHARS: usize = 1000;

#[derive(Clone)]
pub struct File {
    pub path: String,
    pub id: ContentId,
    pub is_link: bool,
}

pub trait Store: Sources {
    fn size(&self, id: ContentId) -> Result<u64>;
    /// Made on first need.
    fn map(&self) -> Result<Arc<CodeMap>>;
    /// Why the snapshot lacks this path, unless there simply is no such file.
    fn why_left_out(&self, path: &str) -> Option<String>;
}

pub struct View<'a> {
    /// Sorted by path.
    pub files: &'a [File],
    pub store: &'a dyn Store,
    pub root: &'a Path,
    /// Whether the files on disk are these, and so can be searched there, which is quicker.
    pub is_on_disk: bool,
}

impl<'a> View<'a> {
    pub(crate) fn file(&self, path: &str) -> Option<&'a File> {
        self.files.binary_search_by(|it| it.path.as_str().cmp(path)).ok().map(|at| &self.files[at])
    }

    /// The file at `path`, or all below it.
    pub(crate) fn under(&self, path: &str) -> &'a [File] {
        if let Some(file) = self.file(path) {
            return std::slice::from_ref(file);
        }
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        let rest = &self.files[self.files.partition_point(|it| it.path < prefix)..];
        &rest[..rest.partition_point(|it| it.path.starts_with(&prefix))]
    }

    pub(crate) fn regular(&self) -> impl Iterator<Item = &'a File> + use<'a> {
        self.files.iter().filter(|it| !it.is_link)
    }

    /// Where a path from the root leads, through any links. Fails unless something is there.
    pub(crate) fn locate(&self, typed: &str) -> Result<String> {
        let (mut path, mut links) = (String::new(), 0);
        let mut parts = Vec::from_iter(typed.rsplit('/').map(str::to_owned));
        let outward =
            || format!("{typed:?} is behind a link that leads out of the project, so it is not read.");
        while let Some(part) = parts.pop() {
            path = match part.as_str() {
                "" | "." => continue,
                ".." if path.is_empty() => return Err(Error::Refused(outward())),
                ".." => parent(&path).to_owned(),
                _ if path.is_empty() => part,
                _ => format!("{path}/{part}"),
            };
            let Some(link) = self.file(&path).filter(|it| it.is_link) else { continue };
            links += 1;
            if links > MAX_LINKS {
                refuse!("{typed:?} is behind links that go in a circle. Mend them, or name the file itself.");
            }
            let target = String::from_utf8_lossy(&self.store.read(link.id)?).into_owned();
            let (from, rest) = match Path::new(&target).strip_prefix(self.root) {
                Ok(inside) => ("", shadowlens_platform::with_slashes(inside)),
                Err(_) if Path::new(&target).has_root() => return Err(Error::Refused(outward())),
                Err(_) => (parent(&path), target.clone()),
            };
            parts.extend(rest.rsplit('/').map(str::to_owned));
            path = from.to_owned();
        }
        if path.is_empty() || !self.under(&path).is_empty() {
            return Ok(path);
        }
        Err(Error::Refused(self.store.why_left_out(&path).unwrap_or_else(|| {
            let close =
                near(file_name(&path), self.files.iter().map(|it| (file_name(&it.path), || it.path.clone())));
            let remedy = if close.is_empty() {
                "The action find of files looks for a name.".to_owned()
            } else {
                format!("Near: {close:?}.")
            };
            format!("There is no {path:?}. {remedy}")
        })))
    }

    /// A glob without a slash is matched against names, and one with a slash against paths from the root or from `path`.
    pub(crate) fn select(&self, scope: &Scope) -> Result<Vec<&'a File>> {
        let folder = self.locate(scope.path.as_deref().unwrap_or_default())?;
        let mut files = Vec::from_iter(self.under(&folder));
        let Some(typed) = scope.pattern.as_deref().map(str::trim) else { return Ok(files) };
        if typed.len() > MAX_GLOB_CHARS {
            refuse!("`pattern` is longer than {MAX_GLOB_CHARS} characters. Shorten it.");
        }
        let (is_negated, pattern) = typed.strip_prefix('!').map_or((false, typed), |rest| (true, rest));
        let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
        let whole = if pattern.ends_with('/') { format!("**/{pattern}**") } else { pattern.to_owned() };
        let glob = GlobBuilder::new(&whole).literal_separator(true).build().map_err(|error| {
            Error::Refused(format!("`pattern` is no glob: {}. Write one such as src/**/*.ts.", error.kind()))
        })?;
        let glob = globset::GlobSet::new([glob])
            .map_err(|_| Error::Refused("`pattern` is too complex. Shorten it.".to_owned()))?;
        let matches = |path: &str| match whole.contains('/') {
            true => glob.is_match(path) || glob.is_match(path[folder.len()..].trim_start_matches('/')),
            false => glob.is_match(file_name(path)),
        };
        files.retain(|it| matches(&it.path) != is_negated);
        let named = [pattern.trim_start_matches("**/"), pattern.split("/*").next().unwrap_or_default()];
        let why =
            || named.iter().filter(|it| self.under(it).is_empty()).find_map(|it| self.store.why_left_out(it));
        files.is_empty().then(why).flatten().map_or(Ok(files), |why| Err(Error::Refused(why)))
    }

    pub(crate) fn open(&self, file: &File) -> Result<Box<dyn Read>> {
        Ok(match self.is_on_disk.then(|| shadowlens_platform::open_regular(self.root.join(&file.path))) {
            Some(Ok(opened)) => Box::new(opened),
            _ => Box::new(Cursor::new(self.store.read(file.id)?)),
        })
    }
}

/// Tests, examples and other people's code, which say little about the project itself.
pub fn is_aside(path: &str) -> bool {
    let is_named_so =
        |name| matches!(name, "test" | "spec" | "examples" | "example" | "vendor" | "third_party");
    is_test_folder(parent(path)) || parent(path).split('/').any(is_named_so)
}
