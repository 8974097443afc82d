//! Comments that a compiler, checker or bundler obeys. To change one is to change code.

use std::sync::LazyLock;

const OPENINGS: &str = "go:|+build |nolint|lint:ignore|lint:file-ignore|nosec|@ts-|eslint-|eslint |biome-ignore|oxlint-|\
    deno-lint-|tslint:|prettier-ignore|@flow|@jsx|<reference |@vite-ignore|webpackIgnore|webpackChunkName|__PURE__|@__PURE__|\
    @vitest-environment|@jest-environment|istanbul ignore|c8 ignore|v8 ignore|svelte-ignore|noqa|NOQA|type: |type:ignore|pylint:|\
    pyright:|mypy:|ty: ignore|ruff:|flake8:|pragma: |fmt: |-*- coding|rubocop:|frozen_string_literal:|typed: |@phpstan-ignore|\
    @psalm-suppress|phpcs:|swiftlint:|NOLINT|NOSONAR|noinspection |ktlint-|ReSharper disable";

static EACH_OPENING: LazyLock<Vec<&str>> = LazyLock::new(|| OPENINGS.split('|').collect());

pub fn is_directive(comment: &str) -> bool {
    // A docstring is no place for one, and neither is the inside of a long comment.
    let first_line = comment.lines().next().filter(|line| line.starts_with(['#', '/'])).unwrap_or_default();
    let mut parts = first_line.split('#').flat_map(|part| part.split("//"));
    comment.starts_with("#!/")
        || parts.any(|part| {
            let words = part.trim_start_matches(['/', '*', ' ', '\t']);
            EACH_OPENING.iter().any(|opening| words.starts_with(opening))
        })
}
