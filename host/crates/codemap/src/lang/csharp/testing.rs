//! How tests of C# are found and run.

use crate::lang::testing::Testing;

pub const TESTING: Testing = Testing {
    settings: "*.sln *.slnx *.props *.targets *.runsettings global.json appsettings*.json",
    implicit: "ToString Equals GetHashCode GetEnumerator Dispose DisposeAsync Deconstruct",
    reflection: "GetMethod GetMethods",
    drivers: "WebApplicationFactory TestServer CreateClient HttpClient",
    ..Testing::BY_NAME
};
