//! The paths of a project's sources and the text of its manifests, as resolvers see them.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::names::Names;
pub use crate::numbering::FileId;
use crate::numbering::{Paths, Shift};

/// A folder's position among all, by path.
pub type FolderId = u32;
/// The text of each manifest, by path.
pub type Configs = Arc<BTreeMap<Arc<str>, Arc<str>>>;

const PARTS: usize = 32;

#[derive(Default, Clone)]
pub struct Tree {
    pub paths: Paths,
    pub configs: Configs,
    /// Every folder with a source in or below it.
    pub folders: Vec<Arc<Folder>>,
    /// In parts, so that a patched tree shares most.
    files: [Arc<FxHashMap<Arc<str>, FileId>>; PARTS],
    folder_ids: Arc<FxHashMap<Box<str>, FolderId>>,
    folders_by_name: Arc<OnceLock<Names<FolderId>>>,
}

#[derive(Clone)]
pub struct Folder {
    /// Empty for the root.
    pub path: Box<str>,
    pub files: Vec<FileId>,
}

fn part_of(path: &str) -> usize {
    path.len() % PARTS
}

impl Tree {
    pub fn new(paths: Paths, configs: Configs) -> Self {
        let (mut files, mut by_folder) = (<[FxHashMap<_, _>; PARTS]>::default(), FxHashMap::default());
        for (file, path) in paths.entries() {
            files[part_of(path)].insert(path.clone(), file);
            for folder in folders_above(path) {
                if by_folder.contains_key(folder) {
                    break;
                }
                by_folder.insert(folder, Vec::new());
            }
            by_folder.entry(parent(path)).or_default().push(file);
        }
        let folder = |(path, files): (&str, _)| Arc::new(Folder { path: path.into(), files });
        let mut folders = Vec::from_iter(by_folder.into_iter().map(folder));
        folders.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        let folder_ids = Arc::new(folders.iter().map(|folder| folder.path.clone()).zip(0..).collect());
        Self {
            paths,
            configs,
            folders,
            files: files.map(Arc::new),
            folder_ids,
            folders_by_name: Arc::default(),
        }
    }

    /// With `paths`, which differ from its own by `shift`.
    pub fn shifted(&self, paths: Paths, shift: &Shift) -> Self {
        self.with_same_folders(&paths, shift).unwrap_or_else(|| Self::new(paths, self.configs.clone()))
    }

    fn with_same_folders(&self, paths: &Paths, shift: &Shift) -> Option<Self> {
        let mut tree = Self { paths: paths.clone(), ..self.clone() };
        for &file in &shift.gone {
            let path = self.path(file);
            Arc::make_mut(&mut tree.files[part_of(path)]).remove(path);
            let beside = &mut Arc::make_mut(&mut tree.folders[self.folder(parent(path))? as usize]).files;
            beside.retain(|other| *other != file);
            beside.first()?;
        }
        for &file in &shift.come {
            let path = &paths[file];
            Arc::make_mut(&mut tree.files[part_of(path)]).insert(path.clone(), file);
            let beside = &mut Arc::make_mut(&mut tree.folders[self.folder(parent(path))? as usize]).files;
            beside.insert(beside.partition_point(|other| *other < file), file);
        }
        Some(tree)
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.paths[file]
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.files[part_of(path)].get(path).copied()
    }

    /// Whether a folder lies beside the file, named as it is up to some dot. Code within may then reach it as `.`.
    pub fn has_folder_named_like(&self, path: &str) -> bool {
        let mut dots = path.rmatch_indices('.').take_while(|(at, _)| *at > parent(path).len());
        dots.any(|(at, _)| self.folder(&path[..at]).is_some())
    }

    /// In the folder itself.
    pub fn files_in(&self, folder: &str) -> &[FileId] {
        self.folder(folder).map_or(&[], |folder| &self.folders[folder as usize].files)
    }

    pub fn folder(&self, path: &str) -> Option<FolderId> {
        self.folder_ids.get(path).copied()
    }

    /// The paths of the folders with this name.
    pub fn folders_named(&self, name: &str) -> impl Iterator<Item = &str> {
        let all = self.folders.iter().map(|folder| file_name(&folder.path)).zip(0..);
        let named = self.folders_by_name.get_or_init(|| Names::new(all)).get(name);
        named.iter().map(|folder| &*self.folders[*folder as usize].path)
    }

    /// In the folder and all below it.
    pub fn files_under<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = FileId> {
        let (_, from_folder) = self.paths.split(move |path| **path < *folder);
        let alike = from_folder.take_while(move |(_, path)| path.starts_with(folder));
        alike.filter(move |(_, path)| is_under(parent(path), folder)).map(|(file, _)| file)
    }

    /// The folder and text of each manifest with this file name.
    pub fn manifests<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.configs
            .iter()
            .filter(move |(path, _)| file_name(path) == name)
            .map(|(path, text)| (parent(path), &**text))
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// From the path's own folder up to the root.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// Whether a folder above `path` has this name.
pub fn is_in_folder(path: &str, name: &str) -> bool {
    folders_above(path).any(|folder| file_name(folder) == name)
}

pub fn shared_folders(one: &str, other: &str) -> usize {
    one.split('/').zip(other.split('/')).take_while(|(left, right)| left == right).count()
}

/// Whether `path` is `folder` or lies below it.
pub fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// With `.` and `..` worked out. What leaves the project keeps its `..`, and so matches nothing.
pub fn join(folder: &str, relative: &str) -> String {
    let mut path = folder.to_owned();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && !path.is_empty() && file_name(&path) != ".." {
            path.truncate(parent(&path).len());
        } else {
            path.extend((!path.is_empty()).then_some('/'));
            path.push_str(part);
        }
    }
    path
}
