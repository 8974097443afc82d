//! Decides which paths a snapshot stores.
//!
//! A path is left out if `.shadowgit-ignore` names it, or if git's rules do (`.gitignore` files,
//! `info/exclude`, the global ignore file) and its repository does not track it. Git directories are
//! always left out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::{BString, ByteSlice};
use gix::glob::pattern::Case;
use rayon::prelude::*;
use shadowlens_platform as platform;

use crate::own_repo::{OwnRepo, Tracked};
use crate::remembered::Remembered;
use crate::store::Store;
use crate::tree::{Folder, Node};
use crate::{Error, IGNORE_FILE, Location, Result, STORE_DIR, global_ignore, ignore_file, read_if_present};

const GITIGNORE: &str = ".gitignore";
const CASE: Case = if platform::IGNORES_CASE { Case::Fold } else { Case::Sensitive };

#[derive(Clone)]
pub(crate) struct Patterns {
    text: Arc<[u8]>,
    parsed: Arc<gix::ignore::Search>,
}

impl Patterns {
    pub fn parse(text: &[u8], known: Option<&Self>) -> Self {
        known.filter(|known| *known.text == *text).cloned().unwrap_or_else(|| {
            let mut parsed = gix::ignore::Search::default();
            let _ = parsed.add_patterns_buffer(text, "", None, Default::default());
            Self { text: text.into(), parsed: Arc::new(parsed) }
        })
    }

    pub fn last_match(&self, path: &[u8], is_folder: bool) -> Option<&gix::glob::Pattern> {
        self.parsed
            .pattern_matching_relative_path(path.as_bstr(), Some(is_folder), CASE)
            .map(|found| found.pattern)
    }

    fn ignores(&self, path: &[u8], is_folder: bool) -> Option<bool> {
        self.last_match(path, is_folder).map(|pattern| !pattern.is_negative())
    }

    /// For the patterns of `.shadowgit-ignore`: whether they name it even against the project's own git.
    fn insist_on(&self, path: &[u8], is_folder: bool) -> bool {
        let named = self.last_match(path, is_folder).filter(|pattern| !pattern.is_negative());
        named.is_some_and(|pattern| !ignore_file::is_clutter(&pattern.to_string()))
    }
}

impl PartialEq for Patterns {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// What git's files say at one folder.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct GitRules {
    gitignore: Option<Patterns>,
    /// `gitignore` is only remembered.
    is_gone: bool,
    /// Where a repository's working tree begins.
    repo: Option<(Patterns, Tracked)>,
}

impl GitRules {
    /// `has` tells whether the folder has an entry of that name, which spares most folders a read.
    /// `prefix` is its path from the project's root, with a closing slash.
    pub fn load(
        folder: &Path,
        prefix: &[u8],
        has: impl Fn(&str) -> bool,
        remembered: &Remembered,
        known: Option<&Self>,
    ) -> Result<Self> {
        let mut rules = Self::default();
        let present = if has(GITIGNORE) { read_if_present(&folder.join(GITIGNORE))? } else { None };
        if let Some(text) = present.as_deref().or_else(|| remembered.text_of(&gitignore_in(prefix))) {
            rules.is_gone = present.is_none();
            rules.gitignore = Some(Patterns::parse(text, known.and_then(|known| known.gitignore.as_ref())));
        }
        if has(".git")
            && let Some(repo) = OwnRepo::at(folder)
        {
            let known = known.and_then(|known| known.repo.as_ref());
            let excludes = Patterns::parse(&repo.excludes(folder)?, known.map(|(excludes, _)| excludes));
            rules.repo = Some((excludes, repo.tracked(known.map(|(_, tracked)| tracked))));
        }
        Ok(rules)
    }

    fn ignores(&self, path: &[u8], is_folder: bool) -> Option<bool> {
        let mut sources = self.gitignore.iter().chain(self.repo.iter().map(|(excludes, _)| excludes));
        sources.find_map(|patterns| patterns.ignores(path, is_folder))
    }

    fn gitignore_text(&self, prefix: &[u8]) -> Option<(BString, Arc<[u8]>)> {
        self.gitignore.as_ref().map(|patterns| (gitignore_in(prefix), patterns.text.clone()))
    }
}

fn gitignore_in(prefix: &[u8]) -> BString {
    [prefix, GITIGNORE.as_bytes()].concat().into()
}

/// The way from the project's root to a folder above it. The nearest is number 0.
fn way_up(number: usize) -> Vec<u8> {
    b"../".repeat(number + 1)
}

fn collect_gitignores(
    folder: &Folder,
    noted: Option<&Folder>,
    prefix: &[u8],
    found: &mut Vec<(BString, Arc<[u8]>)>,
) {
    if noted.is_some_and(|noted| std::ptr::eq(noted, folder)) {
        return;
    }
    found.extend(folder.rules.as_ref().and_then(|(rules, _)| rules.gitignore_text(prefix)));
    for (name, node) in &folder.entries {
        if let Node::Folder(inner) = node {
            let noted = noted.and_then(|noted| noted.folder(name));
            collect_gitignores(inner, noted, &[prefix, name, b"/"].concat(), found);
        }
    }
}

/// The rules of a folder and, through `outer`, of those above it.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a> {
    pub rules: &'a GitRules,
    /// The length of the folder's path from the project's root, with its closing slash.
    pub path_len: usize,
    pub outer: Option<&'a Level<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Stored,
    /// Ignored, yet tracked by git. In such a folder only tracked paths are stored.
    Tracked,
    LeftOut,
    /// See [`crate::withheld`].
    Withheld,
    /// By an ignore file of this name that is gone. See [`crate::remembered`].
    Remembered(&'static str),
}

impl Verdict {
    pub fn is_stored(self) -> bool {
        matches!(self, Self::Stored | Self::Tracked)
    }
}

/// The rules that hold for a whole project.
#[derive(Clone, PartialEq)]
pub struct Filter {
    root: PathBuf,
    own: Patterns,
    /// The text of `.shadowgit-ignore`.
    own_file: Option<String>,
    /// Those of a `.shadowgit-ignore` that is gone.
    former_own: Option<Patterns>,
    /// Where no repository brings the global ignore file with it.
    global: Option<Patterns>,
    pub(crate) remembered: Remembered,
    pub(crate) withheld: std::collections::BTreeSet<BString>,
    /// For a subfolder of a repository: the folders above, innermost first, each with the way from
    /// it down to the project.
    above: Vec<(BString, GitRules)>,
}

impl Filter {
    pub fn load(location: &Location) -> Result<Self> {
        Self::reload(location, None)
    }

    pub(crate) fn reload(location: &Location, known: Option<&Self>) -> Result<Self> {
        let root = location.root.as_path();
        let remembered = Remembered::read(&location.store_dir())?;
        let own_file = ignore_file::read(root)?;
        let parse = |text: &str, known| Patterns::parse(ignore_file::patterns(text).as_bytes(), known);
        let own = parse(own_file.as_deref().unwrap_or_default(), known.map(|known| &known.own));
        let former_own = remembered.text_of(IGNORE_FILE.as_bytes()).filter(|_| own_file.is_none());
        let former_own = former_own
            .map(|text| parse(&text.to_str_lossy(), known.and_then(|known| known.former_own.as_ref())));
        let mut above = Vec::new();
        if let Some((top, _)) = OwnRepo::around(root) {
            let mut way = BString::default();
            for (inner, folder) in
                root.ancestors().zip(root.ancestors().skip(1)).take_while(|(inner, _)| *inner != top)
            {
                way = [inner.file_name().unwrap_or_default().as_encoded_bytes(), b"/", &way].concat().into();
                let known = known.and_then(|known| known.above.get(above.len())).map(|(_, rules)| rules);
                let rules = GitRules::load(folder, &way_up(above.len()), |_| true, &remembered, known)?;
                above.push((way.clone(), rules));
            }
        }
        // A repository that ignores the project, as one of dotfiles ignores `*`, has no say in it.
        let ignores_project = |(way, rules): &(BString, GitRules)| {
            way.find_iter("/").any(|end| rules.ignores(&way[..end], true) == Some(true))
        };
        if above.iter().any(ignores_project) {
            above.clear();
        }
        let global = (above.is_empty() && OwnRepo::at(root).is_none()).then(|| {
            Patterns::parse(&global_ignore::read(None), known.and_then(|known| known.global.as_ref()))
        });
        let withheld = crate::withheld::WITHHELD.read(&location.store_dir())?;
        Ok(Self { root: root.to_owned(), own, own_file, former_own, global, remembered, withheld, above })
    }

    /// Notes the ignore files that `tree` was chosen by. Those of `noted` are known already.
    pub(crate) fn remember(&mut self, store: &Store, tree: &Folder, noted: Option<&Folder>) -> Result<()> {
        let above = self.above.iter().enumerate();
        let mut seen =
            Vec::from_iter(above.filter_map(|(number, (_, rules))| rules.gitignore_text(&way_up(number))));
        seen.extend(self.own_file.iter().map(|text| (IGNORE_FILE.into(), text.as_bytes().into())));
        collect_gitignores(tree, noted, &[], &mut seen);
        self.remembered.update(store, &self.root, seen)
    }

    fn was_named(&self, path: &[u8], is_folder: bool) -> bool {
        self.former_own.as_ref().is_some_and(|former| former.insist_on(path, is_folder))
    }

    /// `path` is from the project's root, and `within` is the verdict on its folder.
    pub(crate) fn judge(&self, level: &Level<'_>, within: Verdict, path: &[u8], is_folder: bool) -> Verdict {
        if path.rsplit_str("/").next().is_some_and(|name| {
            name == b".git" || name == STORE_DIR.as_bytes() || crate::scan::is_passing(name)
        }) {
            return Verdict::LeftOut;
        }
        let own = self.own.last_match(path, is_folder).filter(|pattern| !pattern.is_negative());
        if own.is_some_and(|pattern| !ignore_file::is_clutter(&pattern.to_string())) {
            return Verdict::LeftOut;
        }
        let by_git = || {
            let ask = |rules: &GitRules, path: &[u8]| {
                let is_remembered = rules.is_gone
                    && rules
                        .gitignore
                        .as_ref()
                        .is_some_and(|former| former.ignores(path, is_folder).is_some());
                let verdict = if is_remembered { Verdict::Remembered(GITIGNORE) } else { Verdict::LeftOut };
                rules.ignores(path, is_folder).map(|ignores| ignores.then_some(verdict))
            };
            let global = || self.global.as_ref()?.ignores(path, is_folder)?.then_some(Verdict::LeftOut);
            self.innermost(level, path, ask).unwrap_or_else(global)
        };
        let ignored =
            if own.is_some() || within == Verdict::Tracked { Some(Verdict::LeftOut) } else { by_git() };
        let is_tracked =
            || self.innermost(level, path, |rules, path| Some(rules.repo.as_ref()?.1.covers(path)));
        match ignored {
            Some(verdict) if is_tracked() != Some(true) || self.withheld.contains(path) => verdict,
            _ if self.was_named(path, is_folder) => Verdict::Remembered(IGNORE_FILE),
            Some(_) => Verdict::Tracked,
            None if self.withheld.contains(path) => Verdict::Withheld,
            None => Verdict::Stored,
        }
    }

    /// The answer of the nearest folder that has one. Each is asked with the path from itself.
    fn innermost<T>(
        &self,
        level: &Level<'_>,
        path: &[u8],
        ask: impl Fn(&GitRules, &[u8]) -> Option<T>,
    ) -> Option<T> {
        let mut levels = std::iter::successors(Some(level), |level| level.outer);
        let inside = levels.find_map(|level| ask(level.rules, &path[level.path_len..]));
        inside.or_else(|| {
            self.above.iter().find_map(|(way, rules)| ask(rules, &[way.as_bytes(), path].concat()))
        })
    }

    /// The regular files that a snapshot would store, without reading any.
    pub fn stored_files(&self) -> Result<Vec<String>> {
        Ok(self
            .survey()?
            .into_iter()
            .filter(|(_, verdict)| verdict.is_stored())
            .map(|(path, _)| path.to_string())
            .collect())
    }

    /// The topmost files and folders that it would leave out, git directories aside.
    pub fn left_out(&self) -> Result<Vec<PathBuf>> {
        Ok(self
            .survey()?
            .into_iter()
            .filter(|(_, verdict)| !verdict.is_stored())
            .map(|(path, _)| path.to_path_lossy().into_owned())
            .collect())
    }

    /// Both of these.
    pub(crate) fn survey(&self) -> Result<Vec<(BString, Verdict)>> {
        self.list(&self.root, &[], None, Verdict::Stored)
    }

    fn list(
        &self,
        folder: &Path,
        prefix: &[u8],
        outer: Option<&Level<'_>>,
        within: Verdict,
    ) -> Result<Vec<(BString, Verdict)>> {
        let entries = std::fs::read_dir(folder).and_then(|all| {
            all.map(|it| it.and_then(|it| Ok((it.file_name(), it.file_type()?))))
                .collect::<std::io::Result<Vec<_>>>()
        });
        let entries = entries.map_err(Error::io(folder))?;
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if outer.is_some() && has(".git") && is_linked_worktree(folder) {
            return Ok(Vec::new());
        }
        let rules = GitRules::load(folder, prefix, has, &self.remembered, None)?;
        let level = Level { rules: &rules, path_len: prefix.len(), outer };
        let found =
            entries.par_iter().filter(|(name, _)| name != ".git" && name != STORE_DIR).map(|(name, kind)| {
                let path = [prefix, name.as_encoded_bytes()].concat();
                match self.judge(&level, within, &path, kind.is_dir()) {
                    verdict if verdict.is_stored() && kind.is_dir() => self.list(
                        &folder.join(name),
                        &[&path, b"/".as_slice()].concat(),
                        Some(&level),
                        verdict,
                    ),
                    verdict => Ok(Vec::from_iter(
                        (kind.is_file() || !verdict.is_stored()).then(|| (path.into(), verdict)),
                    )),
                }
            });
        Ok(found.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Whether it stays out of snapshots even if git tracks it, as secrets do. Nothing is read for this.
    pub fn keeps_back(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| (&path[..at], true));
        folders.chain([(path, false)]).any(|(path, is_folder)| {
            self.own.insist_on(path.as_bytes(), is_folder)
                || self.was_named(path.as_bytes(), is_folder)
                || self.withheld.contains(path.as_bytes())
                || path.rsplit('/').next() == Some(STORE_DIR)
        })
    }

    /// Whether the rules let a snapshot store this file. Nothing behind a link is stored.
    pub fn would_store(&self, path: &Path) -> bool {
        let names: Vec<_> = path.iter().collect();
        self.admits(&self.root, &[], &names, None, Verdict::Stored)
    }

    fn admits(
        &self,
        folder: &Path,
        prefix: &[u8],
        names: &[&std::ffi::OsStr],
        outer: Option<&Level<'_>>,
        within: Verdict,
    ) -> bool {
        let (Some((name, rest)), Ok(rules)) =
            (names.split_first(), GitRules::load(folder, prefix, |_| true, &self.remembered, None))
        else {
            return false;
        };
        let level = Level { rules: &rules, path_len: prefix.len(), outer };
        let path = [prefix, name.as_encoded_bytes()].concat();
        let inner = folder.join(name);
        match self.judge(&level, within, &path, !rest.is_empty()) {
            Verdict::LeftOut | Verdict::Withheld | Verdict::Remembered(_) => false,
            _ if rest.is_empty() => true,
            _ if inner.is_symlink() || is_linked_worktree(&inner) => false,
            verdict => self.admits(&inner, &[&path, b"/".as_slice()].concat(), rest, Some(&level), verdict),
        }
    }
}

pub fn is_linked_worktree(folder: &Path) -> bool {
    OwnRepo::at(folder).is_some_and(|repo| repo.is_linked_worktree())
}

/// What plain git needs in `info/exclude` to pass over the files that snapshots leave out.
pub fn exclude_patterns(location: &Location) -> Result<Vec<u8>> {
    let (root, filter) = (&location.root, Filter::load(location)?);
    let mut text = Vec::new();
    for (way, rules) in filter.above.iter().rev() {
        let sources = rules.repo.iter().map(|(excludes, _)| excludes).chain(&rules.gitignore);
        for line in sources.flat_map(|patterns| patterns.text.lines()) {
            if !line.trim_end_with(|letter| letter == '/').contains(&b'/') || line.starts_with(b"**/") {
                text.extend([line, b"\n"].concat());
            } else if let Some(rest) = line.strip_prefix(b"/").unwrap_or(line).strip_prefix(way.as_bytes()) {
                text.extend([b"/", rest, b"\n"].concat());
            }
        }
    }
    if let Some(repo) = OwnRepo::at(root) {
        text.extend(repo.excludes(root)?);
    }
    text.extend(filter.global.iter().flat_map(|global| global.text.iter()));
    if let Some(former) = &filter.former_own {
        text.extend([b"\n".as_slice(), &former.text].concat());
    }
    Ok([&text, b"\n".as_slice(), &filter.own.text, STORE_DIR.as_bytes(), b"\n"].concat())
}
