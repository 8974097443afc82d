//! Where in the head a change takes effect, for finding the tests that reach it.

use rustc_hash::FxHashSet;
use shadowlens_api::picks::TestFacts;
use shadowlens_api::text::decode;

use super::{BASE, Change, Comparison, FileChange, HEAD, SymbolChange};
use crate::error::Error;
use crate::facts::{DefId, How, ImportMode, TOP};
use crate::link::{Sym, is_unreadable};
use crate::map::Sources;
use crate::mentions::{ReadText, Texts};
use crate::reach::{self, Node, OtherTests, Seeds};
use crate::tree::FileId;

/// Each begins a line that may only open a list of imports, or name the file's package.
const OPENERS: [&str; 6] = ["import", "from", "export", "use", "using", "package"];
const COMMENT_STARTS: [&str; 4] = ["//", "# ", "/*", "*"];

impl Comparison {
    /// `changed` has the path of each changed file, code or not. `texts` are the files of the head.
    pub fn test_facts(
        &self,
        changed: &[String],
        sources: &dyn Sources,
        texts: (&Texts, &ReadText<'_>),
        others: OtherTests,
    ) -> Result<TestFacts, Error> {
        let mut seeds = Seeds::default();
        self.symbols.iter().for_each(|symbol| self.seed_symbol(symbol, &mut seeds));
        let with_changed_symbols = FxHashSet::from_iter(seeds.changed.iter().map(|symbol| symbol.file));
        let importers = reach::Importers::new(&self.maps[BASE]);
        for file in &self.files {
            let is_edited = file.sides[HEAD].is_some_and(|new| with_changed_symbols.contains(&new));
            let former_importers = |old: FileId| importers.of(old).to_vec();
            seeds.nodes.extend(self.seeds_of_file(file, is_edited, &former_importers, sources)?);
        }
        let is_code = |path: &str| self.maps.iter().any(|map| map.layout.tree.file(path).is_some());
        let is_only_reworded = |path: &str| {
            let change =
                self.maps[HEAD].layout.tree.file(path).and_then(|file| self.file_at[HEAD].get(&file));
            change.is_some_and(|at| matches!(self.files[*at].change, Change::Spacing | Change::Comments))
        };
        for path in changed.iter().filter(|path| !is_only_reworded(path)) {
            if crate::lang::is_test_setting(path) {
                seeds.settings.push(path.clone());
            } else if !is_code(path) {
                seeds.data.push(path.clone());
            }
        }
        reach::facts(&self.maps[HEAD], seeds, sources, texts, others)
    }

    fn seed_symbol(&self, SymbolChange { sides, change }: &SymbolChange, seeds: &mut Seeds) {
        let [base, head] = &self.maps;
        if Self::newest(sides).1.def == TOP
            || matches!(change, Change::Unchanged | Change::Spacing | Change::Comments)
        {
            return;
        }
        seeds.changed.extend(sides[HEAD]);
        if let (Some(new), Change::Signature) = (sides[HEAD], change) {
            let overriders = head.graph().users(new).iter().filter(|user| user.how.has_any(How::OVERRIDES));
            seeds.nodes.extend(overriders.map(|user| Node::Symbol(user.from)));
        }
        // What used it may no longer bind, and then has no link to it at the head.
        let Some(old) = sides[BASE].filter(|_| !matches!(change, Change::Code | Change::Signature)) else {
            return;
        };
        let users = base.graph().users(old).iter().filter_map(|user| {
            let now = self.other_symbol(BASE, user.from)?;
            let is_still_bound = || {
                sides[HEAD].is_some_and(|new| head.links[now.file].edges.iter().any(|edge| edge.to == new))
            };
            (user.how != How::IMPORTS || !is_still_bound()).then_some(now)
        });
        let parent = base.facts(old.file).def(old.def).parent;
        let owner = (parent != TOP).then(|| self.other_symbol(BASE, Sym { def: parent, ..old })).flatten();
        seeds.nodes.extend(users.chain(owner).map(Node::Symbol));
    }

    /// For what a file does when it is loaded.
    fn seeds_of_file(
        &self,
        FileChange { sides, change }: &FileChange,
        has_changed_symbols: bool,
        former_importers: &dyn Fn(FileId) -> Vec<FileId>,
        sources: &dyn Sources,
    ) -> Result<Vec<Node>, Error> {
        let [base, head] = &self.maps;
        let loaded = |file| Node::Symbol(Sym { file, def: TOP });
        if let Some(old) =
            sides[BASE].filter(|old| sides[HEAD].is_none_or(|new| head.path(new) != base.path(*old)))
        {
            let importers = former_importers(old).into_iter().filter_map(|file| self.other_file(BASE, file));
            return Ok(importers.chain(sides[HEAD]).map(loaded).collect());
        }
        let Some(new) = sides[HEAD].filter(|_| *change >= Change::Code) else { return Ok(Vec::new()) };
        let [before, after] = [BASE, HEAD]
            .map(|side| sides[side].map_or(&[][..], |file| &self.digests[side][&file].part(TOP).code[..]));
        if !has_changed_symbols && before != after || is_unreadable(head.facts(new)) {
            return Ok(vec![loaded(new)]);
        } else if before == after {
            return Ok(Vec::new());
        }
        let statements =
            |side: usize| sides[side].map_or(Ok(Vec::new()), |file| self.statements(side, file, sources));
        let passes_names_on = |old: FileId| {
            let imported = FxHashSet::from_iter(base.links[old].files.iter().map(|link| link.to));
            let mut links = former_importers(old).into_iter().flat_map(|file| &base.links[file].files);
            links.any(|link| link.is_followed && imported.contains(&link.to))
        };
        let mut rest = after.iter();
        let only_gains_imports = before.iter().all(|token| rest.any(|other| other == token));
        Ok(match statements(BASE)? == statements(HEAD)? {
            // A new import serves the symbols that changed with it.
            true if only_gains_imports => Vec::new(),
            true if !sides[BASE].is_some_and(passes_names_on) => vec![Node::Whole(new)],
            _ => vec![loaded(new)],
        })
    }

    /// The lines outside all symbols that do more than import a name. In doubt, a line does.
    fn statements(&self, side: usize, file: FileId, sources: &dyn Sources) -> Result<Vec<String>, Error> {
        let (map, facts) = (&self.maps[side], self.maps[side].facts(file));
        let outermost = (0..facts.defs.len() as DefId).filter(|def| facts.def(*def).parent == TOP);
        let spans = outermost.filter_map(|def| self.lines(side, Sym { file, def }));
        let in_symbols = FxHashSet::from_iter(spans.flat_map(|lines| lines.start..=lines.end));
        let (imports, uses): (Vec<_>, Vec<_>) = facts
            .every_reference()
            .filter(|used| used.from == TOP)
            .partition(|used| used.how.has_any(How::IMPORTS.and(How::PATH)));
        let eager = facts.imports.iter().filter(|import| import.mode != ImportMode::Lazy);
        let mut importing =
            FxHashSet::from_iter(eager.map(|import| import.line).chain(imports.iter().map(|used| used.line)));
        uses.iter().for_each(|used| _ = importing.remove(&used.line));

        let bytes = sources.read(map.contents[file])?;
        let is_statement = |(number, line): &(u32, &str)| {
            let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
            let is_opener = OPENERS.contains(&first) && (line.ends_with(['{', '(']) || first == "package");
            let binds_no_name =
                first == "import" && rest.starts_with(['"', '\'']) || first.starts_with("require(");
            let is_inert = is_opener
                || line.chars().all(|letter| "(){};".contains(letter))
                || COMMENT_STARTS.iter().any(|start| line.starts_with(start));
            !in_symbols.contains(number) && !is_inert && (binds_no_name || !importing.contains(number))
        };
        Ok((1..)
            .zip(decode(&bytes).lines().map(str::trim))
            .filter(is_statement)
            .map(|(_, line)| line.to_owned())
            .collect())
    }
}
