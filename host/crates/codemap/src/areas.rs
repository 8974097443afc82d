//! Divides a project into areas and layers along its own folders, so that they carry the names
//! that its authors gave them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::map::CodeMap;
use crate::per_file::PerFile;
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
    /// For each folder, its area and layer.
    places: Vec<(u32, u32)>,
    /// The files that are no tests.
    members: PerFile<Member>,
    shape: Arc<Shape>,
}

#[derive(Clone, PartialEq)]
struct Member {
    /// Its position in the shape.
    folder: usize,
    symbols: u32,
}

/// All that rests on the folders alone, so that an edit or a new file leaves only sums to be done again.
#[derive(PartialEq)]
struct Shape {
    /// Those above a file that is no test, by path. So the root is first, and each comes after its parent.
    folders: Vec<Folder>,
    packages: Vec<(String, String)>,
}

#[derive(PartialEq)]
struct Folder {
    path: String,
    parent: usize,
    holds_files: bool,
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
        let all_packages = map.layout.packages();
        let mut packages =
            FxHashMap::from_iter(all_packages.iter().cloned().map(|(name, folder)| (folder, name)));
        packages.retain(|folder, _| positions.contains_key(folder.as_str()));
        let above_packages = FxHashSet::from_iter(packages.keys().flat_map(|folder| folders_above(folder)));
        let folder = |path: &str| Folder {
            path: path.to_owned(),
            parent: positions[parent(path)],
            holds_files: holding_files.contains(path),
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
        Self { folders: paths.iter().copied().map(folder).collect(), packages: all_packages }
    }

    /// `None` if it has no such folder.
    fn member(&self, map: &CodeMap, file: FileId) -> Option<Member> {
        let path = parent(map.path(file));
        let folder = self.folders.binary_search_by(|folder| folder.path.as_str().cmp(path)).ok()?;
        Some(Member { folder, symbols: map.symbols(file).count() as u32 })
    }
}

impl Areas {
    pub fn new(map: &CodeMap) -> Self {
        let shape = Shape::new(map);
        let members = map.files().filter_map(|file| Some((file, shape.member(map, file)?))).collect();
        Self::of(Arc::new(shape), members)
    }

    /// For a map that has the files `new` in the place of `old`, none of them a test. `None` if its shape is another.
    pub fn patched(&self, map: &CodeMap, old: &[FileId], new: &[FileId]) -> Option<Self> {
        let mut members = self.members.clone();
        old.iter().for_each(|file| members.remove(*file));
        for &file in new {
            members.set(file, self.shape.member(map, file)?);
        }
        let mut holds_files = vec![false; self.shape.folders.len()];
        members.iter().for_each(|member| holds_files[member.folder] = true);
        let has_same_shape = self.shape.folders.iter().map(|folder| folder.holds_files).eq(holds_files)
            && self.shape.packages == map.layout.packages();
        has_same_shape.then(|| Self::of(self.shape.clone(), members))
    }

    fn of(shape: Arc<Shape>, members: PerFile<Member>) -> Self {
        let folders = &shape.folders;
        let (mut sizes, mut with_symbols) = (vec![0; folders.len()], vec![0; folders.len()]);
        for Member { folder, symbols } in members.iter() {
            sizes[*folder] += u64::from(*symbols);
            with_symbols[*folder] += u64::from(*symbols > 0);
        }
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

        let mut by_home = vec![(Vec::new(), 0); folders.len()];
        for (file, member) in members.entries() {
            let (files, symbols) = &mut by_home[homes[member.folder].0];
            files.push(file);
            *symbols += u64::from(member.symbols);
        }
        let filled =
            Vec::from_iter(by_home.into_iter().enumerate().filter(|(_, (files, _))| !files.is_empty()));
        let paths = Vec::from_iter(filled.iter().map(|(home, _)| folders[*home].path.as_str()));
        let areas = labels(&paths).into_iter().zip(filled).map(|(label, (home, (files, symbols)))| {
            (home, Area { label, path: folders[home].path.clone(), files, symbols })
        });
        let mut areas = Vec::from_iter(areas);
        areas.sort_by(|(_, a), (_, b)| (Reverse(a.symbols), &a.label).cmp(&(Reverse(b.symbols), &b.label)));
        let mut positions = vec![0; folders.len()];
        (0..).zip(&areas).for_each(|(at, (home, _))| positions[*home] = at);
        let mut places = Vec::from_iter(homes.iter().map(|(home, _)| (positions[*home], 0)));

        let mut by_layer: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (at, folder) in folders.iter().enumerate().filter(|(_, folder)| folder.holds_files) {
            let package = folder.package.as_deref().map(|name| (name, "package"));
            let layer = package.or_else(|| homes[at].1.map(|top| (file_name(&folders[top].path), "folder")));
            by_layer.entry(layer.unwrap_or(("", "none"))).or_default().push(at);
        }
        let layers = (0..).zip(by_layer).map(|(at, ((name, kind), folders))| {
            folders.iter().for_each(|folder| places[*folder].1 = at);
            Layer { name: name.to_owned(), kind, files: folders.iter().map(|it| with_symbols[*it]).sum() }
        });
        let (layers, areas) = (layers.collect(), areas.into_iter().map(|(_, area)| area).collect());
        Self { areas, layers, places, members, shape }
    }

    /// A test counts as being in the first.
    fn place(&self, file: FileId) -> (u32, u32) {
        self.members.get(file).map_or((0, 0), |member| self.places[member.folder])
    }

    pub fn position(&self, file: FileId) -> usize {
        self.place(file).0 as usize
    }

    pub fn area(&self, file: FileId) -> &Area {
        &self.areas[self.position(file)]
    }

    pub fn layer(&self, file: FileId) -> &Layer {
        &self.layers[self.place(file).1 as usize]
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
