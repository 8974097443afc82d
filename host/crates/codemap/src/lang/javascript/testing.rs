//! How tests of JavaScript are found and run.

use crate::lang::testing::Testing;
use crate::query::is_listed;
use crate::tree::file_name;

pub const TESTING: Testing = Testing {
    is_runnable: |path, facts| {
        let name = file_name(path);
        // Mocha, Jest and Node also take any file in a folder of tests.
        let declares_tests = || {
            facts.names().any(|name| {
                matches!(
                    name.trim_end_matches('!'),
                    "describe" | "it" | "test" | "node:test" | "ava" | "tape"
                )
            })
        };
        let is_aside = || {
            is_listed("setup* helper* util*", name)
                || path.split('/').any(|folder| folder.trim_matches('_') == "fixtures")
        };
        [".test.", ".spec.", ".test-d.", ".cy."].iter().any(|mark| name.contains(mark))
            || (!is_aside() && declares_tests())
    },
    settings: "vitest.config.* vitest.workspace.* jest.config.* playwright.config.* cypress.config.* karma.conf.* babel.config.* \
        .mocharc* .swcrc .nvmrc .node-version angular.json bunfig.toml deno.json* npm-shrinkwrap.json pnpm-workspace.yaml",
    preloaded: "vitest.setup.* jest.setup.* setupTests.* test-setup.*",
    implicit: "[* toString toJSON valueOf then next handleEvent",
    drivers: "cy goto @playwright/test @nuxt/test-utils*",
    injected: Some(["jsx-runtime.* jsx-dev-runtime.*", "*.jsx *.tsx"]),
    erases_types: true,
    ..Testing::BY_NAME
};
