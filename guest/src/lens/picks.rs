//! The tests to run for a change, as part of an answer.

use schemars::JsonSchema;
use serde::Serialize;
use shadowlens_api::Listed;
use shadowlens_api::lens::Range;
use shadowlens_api::picks::{GetTestFacts, TestFacts, TestsQuery, TestsToRun};

use crate::app::{self, AppError, Cause};
use crate::host::{Host, Project, Response};
use crate::size::keep;
use crate::text::map::symbol;
use crate::text::{count, listed, name, quoted, say};

const FILES: usize = 40;
/// A list that is cut cannot be run, so it only shows where the tests lie.
const SAMPLE: usize = 5;
const OTHERS: usize = 10;

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Picks {
    /// Absent if the project has no tests, or the change bears on none.
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<TestsToRun>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests_failure: Option<String>,
}

/// What a setting changes, the map cannot tell, so it means all.
pub fn judge(facts: TestFacts) -> TestsToRun {
    let TestFacts { mut reaching, others, counted, settings, unreached, unfollowed } = facts;
    let of = (reaching.len() + others.len()) as u64 + counted;
    if !settings.is_empty() {
        reaching.extend(others);
        reaching.sort();
    }
    let whole = |items: Vec<String>| Listed { total: items.len() as u64, items };
    TestsToRun { files: whole(reaching), of, all_because: whole(settings), unreached, unfollowed }
}

pub fn is_still_running(error: &AppError) -> bool {
    matches!(error.cause, Cause::Refused(Response { status: 202, .. }))
}

impl Picks {
    /// For a project that the engine owns. A failure here hides nothing else of the answer.
    pub fn of_range(host: &dyn Host, project: &Project, range: &Range) -> Self {
        let failed = |why: String| Self { tests: None, tests_failure: Some(why) };
        let asked =
            TestsQuery { base: range.base.clone(), head: Some(range.head.clone()), counts_others: true };
        let mut tests = match app::ask::<GetTestFacts>(host, project, &asked) {
            Ok(facts) => judge(facts),
            Err(error) if is_still_running(&error) => {
                return failed("It takes longer. Run `shadowlens tests`.".to_owned());
            }
            Err(error) => return failed(error.into()),
        };
        if host.size_capped() {
            cut(&mut tests, FILES);
            if tests.files.total > FILES as u64 {
                tests.files.items.truncate(SAMPLE);
            }
        }
        let has_news = tests.files.total + tests.unreached.total + tests.unfollowed.total > 0;
        Self { tests: has_news.then_some(tests), tests_failure: None }
    }

    pub fn keep(&mut self, items: usize) {
        self.tests.iter_mut().for_each(|tests| cut(tests, items));
    }

    pub fn text(&self, text: &mut String) {
        self.tests.iter().for_each(|tests| describe(text, tests));
        self.tests_failure
            .iter()
            .for_each(|why| say!(text, "The tests to run are not known: {}", quoted(why)));
    }
}

pub fn cut(tests: &mut TestsToRun, items: usize) {
    keep(items, [&mut tests.files]);
    keep(items.clamp(1, OTHERS), [&mut tests.all_because, &mut tests.unreached, &mut tests.unfollowed]);
}

pub fn describe(text: &mut String, tests: &TestsToRun) {
    let paths = |paths: &Listed<String>| listed(paths, |path| name(path));
    let (picked, all) = (tests.files.total, count(tests.of, "test file"));
    if tests.all_because.total > 0 {
        say!(text, "Tests to run: all ({all}), since configuration changed: {}.", paths(&tests.all_because));
    } else {
        let rest =
            if tests.files.items.len() as u64 == picked { "" } else { " `shadowlens tests` lists all." };
        say!(text, "Tests to run ({picked} of {all}): {}.{rest}", paths(&tests.files));
    }
    if tests.unreached.total > 0 {
        say!(text, "Changed, and no test is seen to reach: {}.", listed(&tests.unreached, symbol));
    }
    if tests.unfollowed.total > 0 {
        say!(text, "Changed, no code, and no test is seen to use: {}.", paths(&tests.unfollowed));
    }
}
