//! Where test code lies in every language.

use super::descriptor::Language;
use crate::tree::{Tree, parent};

/// Whether all in this folder is test code, in any language.
pub fn is_test_folder(folder: &str) -> bool {
    folder
        .split('/')
        .any(|name| matches!(name, "tests" | "__tests__" | "fixtures" | "__fixtures__" | "e2e" | "testdata"))
}

impl Language {
    pub fn is_test(&self, tree: &Tree, path: &str) -> bool {
        is_test_folder(parent(path)) || (self.has_test_path)(tree, path)
    }
}
