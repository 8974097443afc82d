//! How tests of C and C++ are found and run.

use crate::lang::testing::Testing;

pub const TESTING: Testing = Testing {
    settings: "CMakeLists.txt *.cmake Makefile meson.build configure.ac conanfile.* vcpkg.json",
    implicit: "operator* ~* begin end",
    ..Testing::BY_NAME
};
