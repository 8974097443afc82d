//! The files that a tool wrote, and the command that is likely to write them again.

use std::collections::{BTreeMap, BTreeSet};

use globset::{GlobBuilder, GlobSet};
use shadowlens_api::inspect::Fact;
use shadowlens_api::pack::Generated;
use shadowlens_api::text::decode;
use shadowlens_codemap::{CodeMap, file_name, generated_mark, is_under, parent};

use crate::view::View;
use crate::{Result, fact};

/// Too common in names and marks to tie a command to a file.
const VAGUE: &str = "src lib app gen generate generated auto automatically this file was code not edit run npm bun pnpm yarn bash make scripts";

/// The patterns that `.gitattributes` marks as `linguist-generated`.
pub struct GeneratedPaths(GlobSet);

impl GeneratedPaths {
    pub fn of_attributes(bytes: &[u8]) -> Self {
        let text = decode(bytes);
        let globs = text.lines().filter_map(|line| {
            let mut words = line.split_whitespace();
            let pattern = words.next().filter(|pattern| !pattern.starts_with('#'))?;
            words.find(|word| matches!(*word, "linguist-generated" | "linguist-generated=true"))?;
            let whole = if pattern.contains('/') {
                pattern.trim_start_matches('/').to_owned()
            } else {
                format!("**/{pattern}")
            };
            GlobBuilder::new(&whole).literal_separator(true).build().ok()
        });
        Self(GlobSet::new(globs).unwrap_or_default())
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}

impl<'a> View<'a> {
    pub(crate) fn generated_files(&self, map: &CodeMap) -> Result<BTreeSet<&'a str>> {
        let attributes = self.file(".gitattributes").map(|file| self.store.read(file.id)).transpose()?;
        let listed = GeneratedPaths::of_attributes(&attributes.unwrap_or_default());
        let paths = self.regular().map(|file| file.path.as_str());
        Ok(paths.filter(|path| map.is_generated_file(path) || listed.has(path)).collect())
    }

    /// By the outermost folder that holds little else, the largest first.
    pub(crate) fn generated_groups(
        &self,
        generated: &BTreeSet<&str>,
        commands: &[Fact],
    ) -> Result<Vec<Generated>> {
        let (mut groups, mut known) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for path in generated {
            let mut is_all_generated = |folder| {
                *known.entry(folder).or_insert_with(|| {
                    let files = self.under(folder);
                    files.iter().filter(|file| generated.contains(file.path.as_str())).count() * 5
                        >= files.len() * 4
                })
            };
            let folder =
                path.match_indices('/').map(|(end, _)| &path[..end]).find(|folder| is_all_generated(*folder));
            groups.entry(folder.unwrap_or(path)).or_default().push(*path);
        }
        let mut all = Vec::new();
        for (path, files) in groups {
            let content = self.file(files[0]).map(|file| self.store.read(file.id)).transpose()?;
            let (line, words) = generated_mark(&content.unwrap_or_default()).unwrap_or((1, String::new()));
            let command = writer_of(path, &words, commands).cloned();
            all.push(Generated {
                path: path.to_owned(),
                files: files.len() as u64,
                mark: fact("mark", &words, files[0], line),
                command,
            });
        }
        all.sort_by_key(|group| std::cmp::Reverse(group.files));
        Ok(all)
    }
}

fn words(text: &str) -> BTreeSet<String> {
    let all = text.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase);
    all.filter(|word| word.len() > 2 && VAGUE.split(' ').all(|vague| vague != word)).collect()
}

/// A command that speaks of generating, and shares a word with the files' name or their mark. A shell script comes
/// before a package's, since it tends to run that and what must precede it.
fn writer_of<'a>(path: &str, mark: &str, commands: &'a [Fact]) -> Option<&'a Fact> {
    let own = words(&format!("{} {mark}", file_name(path)));
    let fitting = commands.iter().filter(|command| {
        let is_near = command.file.ends_with(".sh") || is_under(path, parent(&command.file));
        let said = format!("{} {}", command.name, command.value);
        is_near && ["gen", "proto"].iter().any(|word| said.contains(word)) && !words(&said).is_disjoint(&own)
    });
    fitting.min_by_key(|command| !command.file.ends_with(".sh"))
}
