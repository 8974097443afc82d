//! How tests of Go are found and run.

use crate::lang::testing::Testing;
use crate::query::is_listed;

pub const TESTING: Testing = Testing {
    is_runnable: |path, facts| {
        path.ends_with("_test.go")
            && facts.defs.iter().any(|def| is_listed("Test* Example* Fuzz* Benchmark*", facts.name(def.name)))
    },
    settings: "go.sum go.work go.work.sum",
    implicit: "init TestMain String Error Unwrap Is As ServeHTTP Marshal* Unmarshal* Read Write Close Len Less Swap Scan Value \
        RoundTrip Push Pop Format GoString Seek Flush WriteTo ReadFrom WriteHeader LogValue",
    reflection: "MethodByName",
    ..Testing::BY_NAME
};
