//! Divides a project into areas and layers along its own folders, so that they carry the names
//! that its authors gave them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::map::CodeMap;
use crate::tree::{FileId, file_name, folders_above, is_under, parent};

/// A folder with more symbols than this, and than a twelfth of the project, is split.
const AREA_SYMBOLS: u64 = 40;
const AREA_SHARE: u64 = 12;
/// Folder names that say nothing of what is in them.
const GENERIC: [&str; 4] = ["src", "lib", "source", "internal"];

#[derive(PartialEq)]
pub struct Area {
    pub label: String,
    pub path: String,
    pub files: Vec<FileId>,
    pub symbols: u64,
}

#[derive(PartialEq)]
pub struct Layer {
    pub name: String,
    /// `package`, `folder` or `none`.
    pub kind: &'static str,
    /// Those with symbols.
    pub files: u64,
}

#[derive(PartialEq)]
pub struct Areas {
    /// Largest first.
    pub areas: Vec<Area>,
    /// By name.
    pub layers: Vec<Layer>,
    /// For each file that is no test, its area and layer.
    places: Vec<(u32, u32)>,
}

impl Areas {
    pub fn new(map: &CodeMap) -> Self {
        let files: Vec<_> =
            map.files().map(|file| (file, map.path(file), map.symbols(file).count() as u64)).collect();
        let mut sizes: FxHashMap<&str, u64> = FxHashMap::default();
        for (_, path, symbols) in &files {
            folders_above(path).for_each(|folder| *sizes.entry(folder).or_default() += symbols);
        }
        let total = sizes.get("").copied().unwrap_or(0);
        // The deepest folder that holds nearly everything, so that a stray config file does not decide.
        let holders =
            sizes.iter().filter(|(_, size)| **size * 10 >= total * 9 && total > 0).map(|(folder, _)| *folder);
        let root = holders.max_by_key(|folder| folder.len()).unwrap_or("");
        let mut packages: FxHashMap<_, _> =
            map.layout.packages().into_iter().map(|(name, folder)| (folder, name)).collect();
        packages.retain(|folder, _| sizes.contains_key(folder.as_str()));
        // Folders that only gather others, as `packages` and `internal` do, name no area.
        let holding_files: FxHashSet<_> = files.iter().map(|(_, path, _)| parent(path)).collect();
        let above_packages: FxHashSet<_> = packages.keys().flat_map(|folder| folders_above(folder)).collect();
        let gathers = |folder: &str| {
            above_packages.contains(folder)
                || (!holding_files.contains(folder)
                    && GENERIC.contains(&file_name(folder))
                    && (parent(folder).is_empty() || !packages.contains_key(parent(folder))))
        };
        let is_split = |folder: &str| {
            is_under(root, folder) || gathers(folder) || sizes[folder] > AREA_SYMBOLS.max(total / AREA_SHARE)
        };
        let stands_alone = |folder: &str| {
            sizes[folder]
                >= if is_under(root, parent(folder)) || gathers(parent(folder)) {
                    1.max(total / 1000)
                } else {
                    5.max(total / 300)
                }
        };

        let mut by_folder: BTreeMap<&str, (Vec<FileId>, u64)> = BTreeMap::new();
        for (file, path, symbols) in &files {
            let downwards: Vec<_> = folders_above(path).collect();
            let deeper = downwards
                .iter()
                .rev()
                .skip(1)
                .take_while(|folder| is_split(parent(folder)) && stands_alone(folder));
            let (files, size) = by_folder.entry(deeper.last().copied().unwrap_or("")).or_default();
            files.push(*file);
            *size += symbols;
        }
        let labels = labels(&by_folder.keys().copied().collect::<Vec<_>>());
        let areas = by_folder.into_iter().zip(labels);
        let mut areas: Vec<_> = areas
            .map(|((path, (files, symbols)), label)| Area { label, path: path.to_owned(), files, symbols })
            .collect();
        areas.sort_by(|a, b| (Reverse(a.symbols), &a.label).cmp(&(Reverse(b.symbols), &b.label)));

        let mut places = vec![(0, 0); map.facts.len()];
        (0..)
            .zip(&areas)
            .for_each(|(at, area)| area.files.iter().for_each(|file| places[*file as usize].0 = at));

        let mut by_layer: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (file, path, symbols) in &files {
            let package =
                folders_above(path).find_map(|folder| packages.get(folder)).filter(|_| packages.len() > 1);
            let folder = folders_above(path)
                .find(|it| !it.is_empty() && !is_under(root, it) && is_under(root, parent(it)));
            let layer =
                package.map(|name| (name.as_str(), "package")).or(folder.map(|it| (file_name(it), "folder")));
            by_layer.entry(layer.unwrap_or(("", "none"))).or_default().push((*file, *symbols));
        }
        let layers = (0..).zip(by_layer).map(|(at, ((name, kind), files))| {
            files.iter().for_each(|(file, _)| places[*file as usize].1 = at);
            Layer {
                name: name.to_owned(),
                kind,
                files: files.iter().filter(|(_, symbols)| *symbols > 0).count() as u64,
            }
        });
        Self { areas, layers: layers.collect(), places }
    }

    pub fn position(&self, file: FileId) -> usize {
        self.places[file as usize].0 as usize
    }

    pub fn area(&self, file: FileId) -> &Area {
        &self.areas[self.position(file)]
    }

    pub fn layer(&self, file: FileId) -> &Layer {
        &self.layers[self.places[file as usize].1 as usize]
    }
}

/// For each folder, the shortest end of its path that is unique and says something.
fn labels(folders: &[&str]) -> Vec<String> {
    let ending = |folder: &str, length: usize| {
        let parts: Vec<_> = folder.split('/').collect();
        let telling = parts.iter().rposition(|part| !GENERIC.contains(part)).unwrap_or(parts.len() - 1);
        if folder.is_empty() {
            "(root)".to_owned()
        } else {
            // Once nothing above tells two apart, the whole path does.
            if length > telling + 1 {
                folder.to_owned()
            } else {
                parts[telling + 1 - length..=telling].join("/")
            }
        }
    };
    let mut lengths = vec![1; folders.len()];
    loop {
        let labels: Vec<_> =
            folders.iter().zip(&lengths).map(|(folder, length)| ending(folder, *length)).collect();
        let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
        labels.iter().for_each(|label| *uses.entry(label).or_default() += 1);
        let can_grow = |at: &usize| {
            uses[labels[*at].as_str()] > 1 && labels[*at] != folders[*at] && !folders[*at].is_empty()
        };
        let clashing: Vec<_> = (0..folders.len()).filter(can_grow).collect();
        if clashing.is_empty() {
            return labels;
        }
        clashing.into_iter().for_each(|at| lengths[at] += 1);
    }
}
