//! Which target of a package each file is in. Files outside all, as those of an Xcode project are, form one module.

use rustc_hash::FxHashMap;

use crate::facts::Facts;
use crate::resolve::{Reach, Resolver, Target};
use crate::tree::{FileId, Tree, folders_above, join};

const STANDARD: &[&str] =
    &["Swift", "Foundation", "Dispatch", "UIKit", "AppKit", "SwiftUI", "Combine", "Darwin", "Glibc"];
const KINDS: [&str; 5] = [".target(", ".executableTarget(", ".testTarget(", ".macro(", ".plugin("];
/// Where a target that names no path is looked for.
const FOLDERS: [&str; 6] = ["Sources", "Source", "src", "srcs", "Tests", "Plugins"];

pub struct Targets {
    by_folder: FxHashMap<String, String>,
}

impl Targets {
    pub fn new(tree: &Tree) -> Self {
        let mut by_folder = FxHashMap::default();
        for (package, manifest) in tree.manifests("Package.swift") {
            let calls = KINDS.iter().flat_map(|kind| manifest.match_indices(kind));
            for arguments in calls.map(|(at, kind)| own_arguments(&manifest[at + kind.len()..])) {
                let Some(name) = string_after(&arguments, "name:") else { continue };
                let folders = match string_after(&arguments, "path:") {
                    Some(path) => vec![join(package, path)],
                    None => FOLDERS.map(|folder| join(package, &format!("{folder}/{name}"))).into(),
                };
                by_folder.extend(folders.into_iter().map(|folder| (folder, name.replace('-', "_"))));
            }
        }
        Self { by_folder }
    }
}

/// The text up to the closing bracket, without what lies in further brackets.
fn own_arguments(call: &str) -> String {
    let mut depth = 0;
    let letters = call.chars().map_while(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        (depth >= 0).then_some((depth == 0).then_some(letter))
    });
    letters.flatten().collect()
}

fn string_after<'t>(text: &'t str, label: &str) -> Option<&'t str> {
    text.split_once(label)?.1.trim_start().strip_prefix('"')?.split('"').next()
}

impl Resolver for Targets {
    fn import(&self, _: &Tree, _: FileId, module: &str) -> Target {
        if self.by_folder.values().any(|name| name == module) {
            return Target::Asset;
        }
        Target::External { name: module.to_owned(), is_standard: STANDARD.contains(&module) }
    }

    fn reach_of<'a>(&self, _: &Tree, path: &'a str, _: &Facts) -> Reach<'a> {
        Reach::by_stem(path, Reach::ImportsNaming)
    }

    fn namespace(&self, tree: &Tree, file: FileId) -> Option<&str> {
        folders_above(tree.path(file)).find_map(|folder| self.by_folder.get(folder)).map(String::as_str)
    }
}
