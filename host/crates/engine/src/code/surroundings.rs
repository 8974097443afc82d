//! The files that an import may find though no map holds them: ignored, generated, too large, or no source.
//!
//! Ignored files are in no snapshot, so the disk and the ignore rules of today speak for every range.

use std::path::Path;
use std::sync::OnceLock;

use shadowlens_codemap::{Surroundings, language_name, parent};
use shadowlens_history::{Filter, Location, Snapshot};

use super::sources::{Blobs, content_of};
use super::span::Span;

/// In a path, these words mark what a build writes.
const GENERATED: [&str; 9] =
    ["generated", "gen", "codegen", "pb", "pb2", "dist", "build", "node_modules", "_version"];
/// `cart.css` is not what `./cart` means.
const COMPANIONS: [&str; 9] = ["css", "scss", "less", "html", "md", "snap", "orig", "bak", "pyc"];
/// A bundler may take `cart.ios.ts` or `cart.vue` for it.
const VARIANTS: [&str; 10] =
    ["ios", "android", "native", "web", "browser", "node", "server", "client", "vue", "svelte"];
/// Each may bring a package, or a generator, that takes the place of a source.
const BUILD_FILES: [&str; 5] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "gradle/libs.versions.toml", "composer.json"];

pub struct OutsideTheMap<'a> {
    location: Location,
    base: Option<&'a Snapshot>,
    head: &'a Snapshot,
    blobs: &'a Blobs,
    /// `None` if the rules cannot be read. Any file may then be ignored.
    filter: OnceLock<Option<Filter>>,
}

impl<'a> OutsideTheMap<'a> {
    pub fn new(Span { project, base, head, blobs, .. }: &'a Span<'_>) -> Self {
        Self { location: project.location(), base: base.as_ref(), head, blobs, filter: OnceLock::new() }
    }

    /// Also true behind a link.
    fn is_left_out(&self, path: &str) -> bool {
        let filter = self.filter.get_or_init(|| Filter::load(&self.location).ok());
        filter.as_ref().is_none_or(|filter| !filter.would_store(Path::new(path)))
            || self.head.skipped.iter().any(|skipped| skipped.path == path)
    }

    fn files_in(&self, folder: &str) -> impl Iterator<Item = String> {
        let entries = std::fs::read_dir(self.location.root.join(folder)).into_iter().flatten().flatten();
        entries.filter_map(move |entry| {
            let path = format!("{folder}/{}", entry.file_name().to_str()?).trim_start_matches('/').to_owned();
            (!entry.file_type().ok()?.is_dir()).then_some(path)
        })
    }

    fn is_unmapped(&self, path: &str) -> bool {
        language_name(path).is_none() || self.location.root.join(path).is_symlink() || self.is_left_out(path)
    }

    fn is_stored_file(&self, path: &str) -> bool {
        let found = self.blobs.with(|reader| reader.find(self.head.tree, path));
        found.map_or(true, |version| version.is_some_and(|version| !version.is_folder()))
    }

    /// `cart.json`, `cart.ios.ts` or `cart.cpython-312.so` for `cart`.
    fn has_variant(&self, stem: &str) -> bool {
        self.files_in(parent(stem)).any(|path| {
            let Some(rest) = path.strip_prefix(stem).and_then(|rest| rest.strip_prefix('.')) else {
                return false;
            };
            let has_any = |words: &[&str]| rest.split('.').any(|part| words.contains(&part));
            !has_any(&COMPANIONS) && (has_any(&VARIANTS) || self.is_unmapped(&path))
        })
    }
}

impl Surroundings for OutsideTheMap<'_> {
    fn may_supply(&self, stem: &str, importer: &str) -> bool {
        let ending = importer.rsplit('.').next().unwrap_or_default();
        let (as_file, in_folder) = (format!("{stem}.{ending}"), format!("{stem}/index.{ending}"));
        stem.starts_with("..")
            || is_generated(stem, importer)
            || self.is_stored_file(stem)
            || self.is_stored_file(&as_file)
            // A package may be all compiled, or made from other sources.
            || self.files_in(stem).any(|path| [".so", ".pyd", ".pyx", ".proto"].iter().any(|end| path.ends_with(end)))
            || [stem, &as_file, &in_folder].into_iter().any(|path| self.is_left_out(path))
            || self.has_variant(stem)
            || self.has_variant(&format!("{stem}/index"))
            || self.has_variant(&format!("{stem}/__init__"))
            || self.location.root.join(stem).join("package.json").exists()
            || self.location.root.join(stem).is_symlink()
    }

    fn has_new_build(&self, source: &str) -> bool {
        let Some(base) = self.base else { return true };
        let folders = source.rmatch_indices('/').map(|(end, _)| &source[..=end]).chain([""]);
        folders.flat_map(|folder| BUILD_FILES.map(|name| format!("{folder}{name}"))).any(|path| {
            let [before, now] = [base, self.head].map(|snapshot| {
                self.blobs
                    .with(|reader| reader.find(snapshot.tree, &path))
                    .ok()
                    .map(|found| found.and_then(content_of))
            });
            now.is_none() || before != now
        })
    }

    fn has_unseen_siblings(&self, source: &str) -> bool {
        let ending = Path::new(source).extension();
        self.files_in(parent(source))
            .any(|path| Path::new(&path).extension() == ending && self.is_unmapped(&path))
    }
}

/// By a word that the importer's own path lacks.
fn is_generated(stem: &str, importer: &str) -> bool {
    let has = |path: &str, word: &str| {
        path.split(['/', '.', '-']).any(|part| part == word || part.split('_').any(|piece| piece == word))
    };
    GENERATED.iter().any(|word| has(stem, word) && !has(parent(importer), word))
}
