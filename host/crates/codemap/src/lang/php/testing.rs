//! How tests of PHP are found and run.

use crate::lang::testing::Testing;

pub const TESTING: Testing = Testing {
    settings: "phpunit.xml*",
    preloaded: "bootstrap.php Pest.php",
    implicit: "__* setUp tearDown",
    reflection: "call_user_func* method_exists",
    drivers: "get post put patch delete *Json artisan createClient",
    ..Testing::BY_NAME
};
