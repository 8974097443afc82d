//! Commands and images in Makefiles, tox, CI and container files. These are read line by line.

use std::sync::LazyLock;

use regex::Regex;
use shadowlens_codemap::file_name;

use super::Reading;
use super::unread::Unread;
use crate::regex;

static TARGET: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)^([A-Za-z][\w-]*)[ \t]*:(?:$|[\s\w$])"));
static IMAGE: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^\s*(?:(?i:FROM)\s+(?:--\S+\s+)*|image:\s*["']?)([^\s"']+)"#));

static BUILDS_OR_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?-u)(?:^|[\s/:_-])(?:tests?|tests-start|runtests|build|lint|check|typecheck|vet|clippy|fmt|verify|compile|pytest|unittest|tox|nox|",
        r"mypy|pyright|ruff|flake8|tsc|eslint|biome|jest|vitest|mocha|rspec|rubocop|phpunit|phpstan|ctest|cmake|mvnw?|gradlew?|",
        r"golangci-lint|shellcheck)(?:$|[\s:]|\.(?:sh|py)\b)|^make\b",
    ))
});
static ONLY_PREPARES: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^(?:#|//|[A-Za-z_.]+\(|[A-Za-z_]+=[^ ]*(?:$|\()|(?:const|let|await|return|echo|printf|if|for|test|set|cd|git|gh|export|mkdir|cp|mv|rm|ls|cat|curl|wget|rustup|sudo) )",
        r"|(?:apt-get|pip|brew|choco|go|cargo|tool) install ",
    ))
});

pub(super) fn read_targets(file: &mut Reading<'_>) -> Result<(), Unread> {
    let program = if file_name(file.path).ends_with("ustfile") { "just" } else { "make" };
    for ((number, line), next) in file.lines().zip(file.text.lines().skip(1).chain([""])) {
        let first_step = if next.starts_with([' ', '\t']) { next } else { "" };
        file.all.commands.extend(
            TARGET.captures(line).map(|it| file.fact(&format!("{program} {}", &it[1]), first_step, number)),
        );
    }
    Ok(())
}

pub(super) fn read_tox(file: &mut Reading<'_>) -> Result<(), Unread> {
    let mut command = None;
    for ((number, line), next) in file.lines().zip(file.text.lines().skip(1).chain([""])) {
        if let Some(section) = line.trim_end().strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            command = section.strip_prefix("testenv").map(|name| format!("tox{}", name.replace(':', " -e ")));
        } else if let Some((name, (_, value))) =
            command.as_ref().zip(line.split_once('=').filter(|it| it.0.trim_end() == "commands"))
        {
            let (value, number) = if value.trim().is_empty() { (next, number + 1) } else { (value, number) };
            file.all.commands.push(file.fact(name, value, number));
        }
    }
    Ok(())
}

/// The commands that build, test or check: in YAML those of each `run` or `script`, and in a shell script all.
pub(super) fn read_ci(file: &mut Reading<'_>) -> Result<(), Unread> {
    let is_script = file.text.starts_with("#!");
    // The indent of the key whose block is being read.
    let mut block = None;
    for (number, line) in file.lines().filter(|(_, line)| !line.trim().is_empty()) {
        let rest = line.trim_start_matches([' ', '\t', '-']);
        let indent = line.len() - rest.len();
        block = block.filter(|outer| indent > *outer);
        let command = match rest.split_once(':') {
            _ if is_script || block.is_some() => rest,
            Some(("run" | "script", value)) => {
                block = Some(indent);
                value.trim()
            }
            _ => continue,
        };
        let command = command.trim_end().trim_end_matches('\\');
        if BUILDS_OR_TESTS.is_match(command) && !ONLY_PREPARES.is_match(command) {
            file.all.ci_commands.push(file.fact("CI", command, number));
        }
    }
    Ok(())
}

pub(super) fn read_procfile(file: &mut Reading<'_>) -> Result<(), Unread> {
    for (number, line) in file.lines().filter(|(_, line)| !line.starts_with('#')) {
        file.all
            .entry_points
            .extend(line.split_once(':').map(|(name, command)| file.fact(name, command, number)));
    }
    Ok(())
}

pub(super) fn read_images(file: &mut Reading<'_>) -> Result<(), Unread> {
    for (number, line) in file.lines() {
        file.all.images.extend(IMAGE.captures(line).map(|it| file.fact("image", &it[1], number)));
    }
    Ok(())
}
