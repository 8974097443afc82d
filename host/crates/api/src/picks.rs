//! Which tests reach a change.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::map::Symbol;
use crate::route::{Spec, routes};
use crate::{Listed, answer_types};

routes! {
    GetTestFacts(TestsQuery) -> TestFacts =
        Spec::get("/changes/tests").grant("app.changes").patience(Duration::from_secs(15));
    /// For the files on disk, against a commit of the project's own git.
    GetTestFactsSinceCommit(SinceCommit) -> TestFacts = Spec::post("/git/changes/tests").grant("app.git.changes.tests");
}

/// Without `head` it means the latest turn or session, and the edits since.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TestsQuery {
    pub base: Option<String>,
    pub head: Option<String>,
    /// The other tests are only counted, unless a setting changed.
    pub counts_others: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SinceCommit {
    pub revision: String,
    pub start_folder: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TestFacts {
    /// The runnable test files that reach the change, by path.
    pub reaching: Vec<String>,
    /// The rest of the runnable test files.
    pub others: Vec<String>,
    /// How many of those were counted in place of being listed.
    #[serde(default)]
    pub counted: u64,
    /// Changed manifests, lock files and other configuration.
    pub settings: Vec<String>,
    /// Changed symbols that no test is seen to reach.
    pub unreached: Listed<Symbol>,
    /// Likewise, changed files that are neither code, configuration nor documentation.
    pub unfollowed: Listed<String>,
}

answer_types! {
    pub struct TestsToRun {
        pub files: Listed<String>,
        /// How many runnable test files the project has.
        pub of: u64,
        /// Changed configuration. With any, `files` are all.
        pub all_because: Listed<String>,
        /// Changed symbols that no test is seen to reach.
        pub unreached: Listed<Symbol>,
        /// Changed files that are no code, and that no test is seen to use.
        pub unfollowed: Listed<String>,
    }
}
