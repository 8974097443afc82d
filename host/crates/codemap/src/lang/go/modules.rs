//! Finds a Go package by its import path, through the project's `go.mod` files.

use crate::facts::Facts;
use crate::lookups::AllFacts;
use crate::resolve::{Reach, Resolver, Target};
use crate::tree::{FileId, Tree, file_name, is_under, join, parent};

/// As they end a file's name. Systems that also build another's files, such as Android, are left out.
const SYSTEMS: &str = "aix darwin dragonfly freebsd js linux netbsd openbsd plan9 solaris wasip1 windows";
const ARCHITECTURES: &str =
    "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm";

pub struct Modules {
    /// Each module's path and folder.
    all: Vec<(String, String)>,
}

impl Modules {
    pub fn new(tree: &Tree) -> Self {
        let read = |(folder, text): (&str, &str)| {
            let declared = text
                .lines()
                .find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next())?;
            Some((declared.trim_matches('"').to_owned(), folder.to_owned()))
        };
        Self { all: tree.manifests("go.mod").filter_map(read).collect() }
    }
}

impl Resolver for Modules {
    fn import(&self, tree: &Tree, from: FileId, specifier: &str) -> Target {
        // The packages of Go's own `std` module are imported without its name.
        let prefix = |module: &str| if module == "std" { 0 } else { module.len() };
        let providers = self.all.iter().filter(|(module, _)| is_under(specifier, &module[..prefix(module)]));
        let best =
            providers.max_by_key(|(module, folder)| (prefix(module), is_under(tree.path(from), folder)));
        let found =
            best.and_then(|(module, folder)| tree.folder(&join(folder, &specifier[prefix(module)..])));
        match found {
            Some(folder) => Target::Folder(folder),
            None if best.is_some_and(|(module, _)| prefix(module) > 0) => Target::Missing,
            None => Target::External {
                name: specifier.to_owned(),
                is_standard: specifier.split('/').next().is_some_and(|host| !host.contains('.')),
            },
        }
    }

    fn reach_of<'a>(&self, _: &Tree, path: &'a str, _: &Facts) -> Reach<'a> {
        // An import ends in the folder's name, unless it is the module's own.
        let is_at_root = self.all.iter().any(|(_, folder)| folder == parent(path));
        if is_at_root { Reach::Imports } else { Reach::ImportsNaming(file_name(parent(path))) }
    }

    fn takes_whole_folders(&self) -> bool {
        true
    }

    fn expected_at(&self, tree: &Tree, _: &AllFacts, _: FileId, specifier: &str) -> Vec<String> {
        let providers = self.all.iter().filter(|(module, _)| is_under(specifier, module));
        let Some((module, folder)) = providers.max_by_key(|(module, _)| module.len()) else {
            return Vec::new();
        };
        // Another module's path may begin with this one's.
        let mut required = tree.manifests("go.mod").flat_map(|(_, text)| text.split_whitespace());
        if required.any(|other| other.len() > module.len() && is_under(specifier, other)) {
            return Vec::new();
        }
        vec![join(folder, &specifier[module.len()..])]
    }

    fn are_built_together(&self, tree: &Tree, one: FileId, other: FileId) -> bool {
        [SYSTEMS, ARCHITECTURES].iter().all(|names| {
            let named = |file| {
                file_name(tree.path(file))
                    .split(['_', '.'])
                    .skip(1)
                    .find(|part| names.split(' ').any(|it| it == *part))
            };
            named(one).zip(named(other)).is_none_or(|(one, other)| one == other)
        })
    }

    fn packages(&self) -> Vec<(String, String)> {
        self.all.clone()
    }
}

/// Most hosts name a module by owner and repository.
pub fn module_of(import: &str) -> &str {
    let has_owner = ["github.com/", "gitlab.com/", "bitbucket.org/", "golang.org/x/"]
        .iter()
        .any(|host| import.starts_with(host));
    import.match_indices('/').nth(if has_owner { 2 } else { 1 }).map_or(import, |(end, _)| &import[..end])
}
