//! How tests of Java and Kotlin are found and run.

use crate::lang::testing::Testing;

pub const TESTING: Testing = Testing {
    settings: "settings.gradle* gradle.properties libs.versions.toml application*.properties application*.yml application*.yaml",
    implicit: "toString equals hashCode compareTo iterator close run call invoke",
    reflection: "getMethod getDeclaredMethod getMethods getDeclaredMethods",
    drivers: "MockMvc WebTestClient TestRestTemplate SpringBootTest QuarkusTest MicronautTest",
    ..Testing::BY_NAME
};
