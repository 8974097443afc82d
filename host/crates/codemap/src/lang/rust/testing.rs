//! How tests of Rust are found and run.

use crate::lang::testing::Testing;

pub const TESTING: Testing = Testing {
    is_runnable: |_, facts| facts.defs.iter().any(|def| def.is_test),
    settings: "build.rs rust-toolchain*",
    ..Testing::BY_NAME
};
