//! The paths of a project's sources and the text of its manifests, as resolvers see them.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::names::Names;

/// A source file's position among all, by path.
pub type FileId = u32;
pub type FolderId = u32;

#[derive(Default)]
pub struct Tree {
    pub paths: Vec<Arc<str>>,
    /// By path.
    pub configs: BTreeMap<Arc<str>, Arc<str>>,
    /// Every folder with a source in or below it.
    pub folders: Vec<Folder>,
    files: FxHashMap<Arc<str>, FileId>,
    folder_ids: FxHashMap<Box<str>, FolderId>,
    folders_by_name: OnceLock<Names<FolderId>>,
}

pub struct Folder {
    /// Empty for the root.
    pub path: Box<str>,
    pub files: Vec<FileId>,
}

impl Tree {
    pub fn new(paths: Vec<Arc<str>>, configs: BTreeMap<Arc<str>, Arc<str>>) -> Self {
        let mut tree = Self { configs, ..Self::default() };
        tree.files.reserve(paths.len());
        for (id, path) in (0..).zip(&paths) {
            tree.files.insert(path.clone(), id);
            for folder in folders_above(path) {
                if tree.folder_ids.contains_key(folder) {
                    break;
                }
                tree.folder_ids.insert(folder.into(), tree.folders.len() as FolderId);
                tree.folders.push(Folder { path: folder.into(), files: Vec::new() });
            }
            tree.folders[tree.folder_ids[parent(path)] as usize].files.push(id);
        }
        Self { paths, ..tree }
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.paths[file as usize]
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.files.get(path).copied()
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
        let first = self.paths.partition_point(|path| **path < *folder) as FileId;
        let alike =
            (first..self.paths.len() as FileId).take_while(move |file| self.path(*file).starts_with(folder));
        alike.filter(move |file| is_under(parent(self.path(*file)), folder))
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
