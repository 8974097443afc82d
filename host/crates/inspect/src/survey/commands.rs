//! The commands that build and test a project, spelt with its own package manager.

use shadowlens_api::inspect::Fact;
use shadowlens_codemap::{file_name, is_under, parent};

use crate::fact;
use crate::manifests::Manifests;
use crate::view::{File, View};

const NODE_MANAGERS: [(&str, &str); 5] = [
    ("bun.lock", "bun run"),
    ("bun.lockb", "bun run"),
    ("pnpm-lock.yaml", "pnpm run"),
    ("yarn.lock", "yarn run"),
    ("package-lock.json", "npm run"),
];
const PYTHON_MANAGERS: [(&str, &str); 4] = [
    ("uv.lock", "uv run"),
    ("poetry.lock", "poetry run"),
    ("pdm.lock", "pdm run"),
    ("Pipfile.lock", "pipenv run"),
];
/// Tools that need no script, by the dependency that brings each.
const PYTHON_TOOLS: [(&str, &str); 2] = [("pytest", "pytest"), ("ruff", "ruff check")];
const BY_MANIFEST: [(&str, [&str; 2]); 4] = [
    ("Cargo.toml", ["cargo test", "cargo build"]),
    ("go.mod", ["go test ./...", "go build ./..."]),
    ("pom.xml", ["mvn test", "mvn package"]),
    ("gradlew", ["./gradlew test", "./gradlew build"]),
];
/// The most wanted first.
const TASKS: [&[&str]; 4] =
    [&["test", "pytest", "tox"], &["build", "package"], &["lint", "check"], &["dev", "start"]];

impl View<'_> {
    /// Those that the files declare, and those that their kind implies.
    pub(crate) fn commands(&self, manifests: &Manifests, own: &[&File]) -> Vec<Fact> {
        let mut commands = manifests.commands.clone();
        for command in &mut commands {
            if let Some(script) = command.name.strip_prefix("npm run ") {
                let declared = manifests.toolchain.iter().filter(|tool| tool.name == "packageManager");
                let mut declared = declared.filter(|tool| is_under(&command.file, parent(&tool.file)));
                let named = declared
                    .next_back()
                    .and_then(|tool| Some(format!("{} run", tool.value.split_once('@')?.0)));
                let manager = named.as_deref().or(self.manager(&command.file, &NODE_MANAGERS));
                command.name = format!("{} {script}", manager.unwrap_or("npm run"));
            }
        }
        for (package, tool) in PYTHON_TOOLS {
            let mut declared = manifests.declared.iter().map(|(_, entry)| entry);
            commands.extend(
                declared.find(|entry| entry.name == package && entry.file.ends_with("pyproject.toml")).map(
                    |entry| {
                        let manager = self.manager(&entry.file, &PYTHON_MANAGERS).unwrap_or_default();
                        fact(&format!("{manager} {tool}"), "", &entry.file, entry.line)
                    },
                ),
            );
        }
        for (manifest, implied) in BY_MANIFEST {
            let all = own.iter().filter(|file| file_name(&file.path) == manifest);
            let outermost = all.min_by_key(|file| file.path.matches('/').count());
            commands
                .extend(outermost.iter().flat_map(|file| implied.map(|name| fact(name, "", &file.path, 1))));
        }
        let scripts = own
            .iter()
            .filter(|file| file.path.ends_with(".sh") && file_name(parent(&file.path)) == "scripts");
        commands.extend(
            scripts.map(|file| fact(&format!("bash scripts/{}", file_name(&file.path)), "", &file.path, 1)),
        );
        commands
    }

    /// By the nearest lock file at or above a manifest.
    fn manager(&self, manifest: &str, managers: &[(&str, &'static str)]) -> Option<&'static str> {
        let mut folders = manifest.rmatch_indices('/').map(|(end, _)| &manifest[..=end]).chain([""]);
        folders.find_map(|folder| {
            Some(managers.iter().find(|(lock, _)| self.file(&format!("{folder}{lock}")).is_some())?.1)
        })
    }
}

/// Lower for a command that a newcomer needs sooner. A task itself comes before its variants, such as `test:ui`.
pub fn rank(command: &Fact) -> (usize, usize) {
    let words = Vec::from_iter(command.name.split([' ', '/']).map(|word| word.trim_end_matches(".sh")));
    let is_variant = words.contains(&"-e");
    let task =
        TASKS.iter().position(|names| names.iter().any(|name| words.contains(name))).filter(|_| !is_variant);
    (task.unwrap_or(TASKS.len()), command.file.matches('/').count())
}

/// Lower for a step of CI that tests, in a workflow that is named for it.
pub fn ci_rank(step: &Fact) -> (bool, bool) {
    let workflow = file_name(&step.file);
    (
        !["test", "ci", "build", "run"].iter().any(|word| workflow.contains(word)),
        !step.value.contains("test") && !step.value.contains("tox"),
    )
}
