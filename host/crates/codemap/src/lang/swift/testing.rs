//! How tests of Swift are found and run.

use crate::lang::testing::Testing;

pub const TESTING: Testing = Testing {
    settings: "Package.resolved *.pbxproj *.xctestplan",
    implicit: "deinit subscript description callAsFunction",
    ..Testing::BY_NAME
};
