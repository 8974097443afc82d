//! What picking tests needs to know of a language.

use crate::facts::Facts;
use crate::query::is_listed;
use crate::tree::file_name;

const LOCK_FILES: &str = "*.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json";

/// Each list is of words, which may have one `*`.
#[derive(Clone, Copy)]
pub struct Testing {
    /// Whether a runner takes this file of test code as an argument. Helpers and fixtures are not runnable.
    pub is_runnable: fn(path: &str, facts: &Facts) -> bool,
    /// Names of files, besides the manifests, that say how code is built or tests are run.
    pub settings: &'static str,
    /// Names of files that a runner loads before each test in or below their folder.
    pub preloaded: &'static str,
    /// Symbols that run though no code names them.
    pub implicit: &'static str,
    /// Names that let code call a member by a computed name.
    pub reflection: &'static str,
    /// Names by which a test drives an application through its framework.
    pub drivers: &'static str,
    /// Files that a compiler imports unasked, and the files into which it does.
    pub injected: Option<[&'static str; 2]>,
    /// Types have no part in what runs.
    pub erases_types: bool,
}

impl Testing {
    /// Tests are classes or files that are named as such.
    pub const BY_NAME: Self = Self {
        is_runnable: |path, _| {
            let stem = file_name(path).split('.').next().unwrap_or_default();
            is_listed("*Test *Tests *Spec *Specs *IT *Facts *_test *_tests *_unittest *_spec test_*", stem)
        },
        settings: "",
        preloaded: "",
        implicit: "",
        reflection: "",
        drivers: "",
        injected: None,
        erases_types: false,
    };
}

/// Whether a change to this file may change the outcome of any test.
pub fn is_test_setting(path: &str) -> bool {
    let name = file_name(path);
    super::is_config(path)
        || is_listed(LOCK_FILES, name)
        || super::ALL.iter().any(|language| is_listed(language.testing.settings, name))
}
