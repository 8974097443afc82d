//! Divides a project into areas and layers along its own folders, so that they carry the names
//! that its authors gave them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::map::CodeMap;
use crate::tree::{FileId, file_name, folders_above, parent};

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
    /// For each file that is no test, its symbols.
    counts: Vec<u32>,
    shape: Arc<Shape>,
}

/// All that rests on the layout alone, so that an edit leaves only sums to be done again.
#[derive(PartialEq)]
struct Shape {
    /// Those above a file that is no test, by path. So the root is first, and each comes after its parent.
    folders: Vec<Folder>,
    /// The files that are no tests, each with its folder's position.
    files: Vec<(FileId, usize)>,
}

#[derive(PartialEq)]
struct Folder {
    path: String,
    parent: usize,
    /// It only gathers others, as `packages` and `internal` do, and so names no area.
    gathers: bool,
    /// The nearest around it, if the project has several.
    package: Option<String>,
}

impl Shape {
    fn new(map: &CodeMap) -> Self {
        let holding_files = FxHashSet::from_iter(map.files().map(|file| parent(map.path(file))));
        let all = FxHashSet::from_iter(
            holding_files.iter().flat_map(|folder| folders_above(folder).chain([*folder])),
        );
        let mut paths = Vec::from_iter(all);
        paths.sort_unstable();
        let positions = FxHashMap::from_iter(paths.iter().copied().zip(0..));
        let mut packages =
            FxHashMap::from_iter(map.layout.packages().into_iter().map(|(name, folder)| (folder, name)));
        packages.retain(|folder, _| positions.contains_key(folder.as_str()));
        let above_packages = FxHashSet::from_iter(packages.keys().flat_map(|folder| folders_above(folder)));
        let folder = |path: &str| Folder {
            path: path.to_owned(),
            parent: positions[parent(path)],
            gathers: above_packages.contains(path)
                || (!holding_files.contains(path)
                    && GENERIC.contains(&file_name(path))
                    && (parent(path).is_empty() || !packages.contains_key(parent(path)))),
            package: [path]
                .into_iter()
                .chain(folders_above(path))
                .filter(|_| packages.len() > 1)
                .find_map(|it| packages.get(it))
                .cloned(),
        };
        let files = map.files().map(|file| (file, positions[parent(map.path(file))])).collect();
        Self { folders: paths.iter().copied().map(folder).collect(), files }
    }
}

impl Areas {
    pub fn new(map: &CodeMap) -> Self {
        let mut counts = vec![0; map.facts.len()];
        map.files().for_each(|file| counts[file as usize] = map.symbols(file).count() as u32);
        Self::with_counts(Arc::new(Shape::new(map)), counts)
    }

    /// For a map of the same layout, in which these files changed. They are no tests.
    pub fn patched(self: &Arc<Self>, map: &CodeMap, changed: impl Iterator<Item = FileId>) -> Arc<Self> {
        let mut counts = self.counts.clone();
        changed.for_each(|file| counts[file as usize] = map.symbols(file).count() as u32);
        if counts == self.counts {
            self.clone()
        } else {
            Arc::new(Self::with_counts(self.shape.clone(), counts))
        }
    }

    fn with_counts(shape: Arc<Shape>, counts: Vec<u32>) -> Self {
        let Shape { folders, files } = &*shape;
        let count = |file: FileId| u64::from(counts[file as usize]);
        let mut sizes = vec![0; folders.len()];
        files.iter().for_each(|(file, at)| sizes[*at] += count(*file));
        (1..folders.len()).rev().for_each(|at| sizes[folders[at].parent] += sizes[at]);
        let total = sizes.first().copied().unwrap_or(0);
        // Nearly everything, so that a stray config file does not decide where the code begins.
        let holds_all = |at: usize| at == 0 || (sizes[at] * 10 >= total * 9 && total > 0);
        let is_top = |at: usize| holds_all(at) || folders[at].gathers;

        // For each folder, the folders that are its area and that name its layer.
        let mut homes = vec![(0, None); folders.len()];
        for (at, Folder { parent, .. }) in folders.iter().enumerate().skip(1) {
            let (area, layer) = homes[*parent];
            let is_split = is_top(*parent) || sizes[*parent] > AREA_SYMBOLS.max(total / AREA_SHARE);
            let least = if is_top(*parent) { 1.max(total / 1000) } else { 5.max(total / 300) };
            let stands_alone = area == *parent && is_split && sizes[at] >= least;
            homes[at] = (if stands_alone { at } else { area }, layer.or((!holds_all(at)).then_some(at)));
        }

        let mut members = vec![Vec::new(); folders.len()];
        files.iter().for_each(|(file, at)| members[homes[*at].0].push(*file));
        let named = folders.iter().map(|folder| folder.path.as_str()).zip(members);
        let (paths, members): (Vec<_>, Vec<_>) = named.filter(|(_, files)| !files.is_empty()).unzip();
        let areas = labels(&paths).into_iter().zip(paths).zip(members).map(|((label, path), files)| Area {
            label,
            path: path.to_owned(),
            symbols: files.iter().copied().map(count).sum(),
            files,
        });
        let mut areas = Vec::from_iter(areas);
        areas.sort_by(|a, b| (Reverse(a.symbols), &a.label).cmp(&(Reverse(b.symbols), &b.label)));
        let mut places = vec![(0, 0); counts.len()];
        for (at, area) in (0..).zip(&areas) {
            area.files.iter().for_each(|file| places[*file as usize].0 = at);
        }

        let mut by_layer: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for siblings in files.chunk_by(|one, next| one.1 == next.1) {
            let at = siblings[0].1;
            let package = folders[at].package.as_deref().map(|name| (name, "package"));
            let layer = package.or(homes[at].1.map(|top| (file_name(&folders[top].path), "folder")));
            by_layer
                .entry(layer.unwrap_or(("", "none")))
                .or_default()
                .extend(siblings.iter().map(|(file, _)| *file));
        }
        let layers = (0..).zip(by_layer).map(|(at, ((name, kind), files))| {
            files.iter().for_each(|file| places[*file as usize].1 = at);
            Layer {
                name: name.to_owned(),
                kind,
                files: files.iter().filter(|file| count(**file) > 0).count() as u64,
            }
        });
        Self { areas, layers: layers.collect(), places, counts, shape }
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
