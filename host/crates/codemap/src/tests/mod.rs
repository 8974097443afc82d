//! Small projects whose text says what must be found.
//!
//! A project is files under `--- path` lines. A line that ends in `⇒ a.ts:f, b.ts:C.m` uses exactly
//! those symbols of other files, and any other line uses none.

mod breaks;
mod c;
mod components;
mod csharp;
mod every_language;
mod go;
mod javascript;
mod jvm;
mod links;
mod mentions;
mod other_frameworks;
mod php;
mod python;
mod python_frameworks;
mod queries;
mod random_edits;
mod ruby;
mod rust;
mod swift;
mod web_frameworks;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use crate::error::Error;
use crate::facts::How;
use crate::{CodeMap, ContentId, Edit, Page, Query, Sources};

#[derive(Default)]
struct Files {
    contents: BTreeMap<ContentId, Vec<u8>>,
}

impl Sources for Files {
    fn read(&self, id: ContentId) -> Result<Vec<u8>, Error> {
        Ok(self.contents[&id].clone())
    }
}

impl Files {
    fn edit(&mut self, path: &str, text: Option<&[u8]>) -> Edit {
        let content = text.map(|text| {
            let mut id = [0; 20];
            id[..8].copy_from_slice(&rustc_hash::FxBuildHasher.hash_one(text).to_le_bytes());
            self.contents.insert(id, text.to_vec());
            id
        });
        Edit { path: path.to_owned(), content }
    }
}

struct Project {
    map: CodeMap,
    files: Files,
}

fn split(project: &str) -> Vec<(&str, &str)> {
    project.split("\n--- ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, ""))).collect()
}

fn without_marks(text: &str) -> String {
    text.lines().map(|line| line.split('⇒').next().unwrap().to_owned() + "\n").collect()
}

impl Project {
    fn of(project: &str) -> Self {
        Self::of_files(split(project).into_iter().map(|(path, text)| (path, without_marks(text))))
    }

    fn of_files<'a>(all: impl IntoIterator<Item = (&'a str, impl AsRef<[u8]>)>) -> Self {
        let mut files = Files::default();
        let edits: Vec<_> =
            all.into_iter().map(|(path, text)| files.edit(path, Some(text.as_ref()))).collect();
        Self { map: CodeMap::default().update(&edits, &files).unwrap(), files }
    }

    fn query(&self) -> Query<'_> {
        Query { map: &self.map, sources: &self.files, page: Page::default() }
    }

    /// Each as `from -> to`, files and external packages alike.
    fn imports(&self) -> Vec<String> {
        let of_file = |file| {
            let links = &self.map.links[file];
            let files =
                links.files.iter().filter(|link| !link.is_followed).map(|link| self.map.path(link.to));
            files
                .chain(links.packages.iter().map(|it| it.name.as_str()))
                .map(move |to| format!("{} -> {to}", self.map.path(file)))
        };
        self.map.files().flat_map(of_file).collect()
    }
}

/// Compares each line's marks with its uses. A symbol's second use of the same thing has no mark,
/// and neither has an import.
#[track_caller]
fn check(text: &str) -> Project {
    let project = Project::of(text);
    let (map, mut found, mut wanted) = (&project.map, BTreeSet::new(), BTreeSet::new());
    for (file, links) in map.links.entries() {
        for edge in links.edges.iter().filter(|edge| edge.to.file != file && edge.how != How::IMPORTS) {
            let home = crate::tree::file_name(map.path(edge.to.file));
            found.insert(format!("{}:{} uses {home}:{}", map.path(file), edge.line, map.name(edge.to)));
        }
    }
    for (path, text) in split(text) {
        for (line, marks) in
            (1..).zip(text.lines()).filter_map(|(number, line)| Some((number, line.split_once('⇒')?.1)))
        {
            wanted.extend(marks.split(',').map(|mark| format!("{path}:{line} uses {}", mark.trim())));
        }
    }
    assert!(found == wanted, "wrong: {:#?}\nmissed: {:#?}", &found - &wanted, &wanted - &found);
    project
}
