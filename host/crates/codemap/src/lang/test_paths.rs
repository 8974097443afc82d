//! Where test code lies in every language.

use super::descriptor::Language;
use crate::tree::{Tree, file_name, folders_above, parent};

/// An application may have folders of these names too.
const AMBIGUOUS: [&str; 2] = ["fixtures", "test"];

fn is_plain(name: &str) -> bool {
    matches!(name, "tests" | "__tests__" | "__fixtures__" | "e2e" | "testdata")
}

/// Whether all in this folder is test code, in any language.
pub fn is_test_folder(folder: &str) -> bool {
    // Builds that have `src/main` keep their tests beside it.
    let outside_main = folder.split("src/main/").next().unwrap_or(folder);
    folder.split('/').any(is_plain) || outside_main.split('/').any(|name| name == "fixtures")
}

/// Whether this is test code whatever imports it, so that rules need not read it.
pub fn is_surely_test(path: &str) -> bool {
    super::of(path).is_some() && parent(path).split('/').any(is_plain)
}

impl Language {
    pub fn is_test(&self, tree: &Tree, path: &str) -> bool {
        is_test_folder(parent(path)) || (self.has_test_path)(tree, path)
    }

    /// For a test that only a folder of an ambiguous name makes one: its path from the last such folder.
    pub fn within_ambiguous_folder<'a>(&self, tree: &Tree, path: &'a str) -> Option<&'a str> {
        let last = folders_above(path).find(|folder| AMBIGUOUS.contains(&file_name(folder)))?;
        let without = Vec::from_iter(path.split('/').filter(|name| !AMBIGUOUS.contains(name))).join("/");
        (!self.is_test(tree, &without)).then(|| &path[last.len() + 1..])
    }
}
