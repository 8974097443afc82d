//! Steps that only text shows: code that names a template or a data file, and strings that name a symbol.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use shadowlens_api::map::Place;

use super::Node;
use super::steps::Steps;
use crate::error::Error;
use crate::facts::TOP;
use crate::lang::{is_test_folder, is_test_setting};
use crate::link::Sym;
use crate::map::{CodeMap, Sources};
use crate::mentions::{ReadText, Sought, Texts, Weight};
use crate::query::is_listed;
use crate::tree::{FileId, file_name, parent};

/// In one search.
const MAX_SOUGHT: usize = 100;
/// As from a partial to a template, to the template that extends it, to code.
const MAX_HOPS: usize = 4;
const PROSE: &str = "*.md *.markdown *.rst *.adoc";
const DOCUMENTS: &str = "AGENTS* CLAUDE* CONTRIBUTING* AUTHORS* CHANGE* COPYING* LICENSE* NOTICE* README*";
const CONFIGURATION: &str = "*.cfg *.conf *.ini *.json *.properties *.toml *.yaml *.yml";

pub struct Search<'a> {
    map: &'a CodeMap,
    sources: &'a dyn Sources,
    texts: &'a Texts,
    read: &'a ReadText<'a>,
    /// The files that are no code, in the order in which they were met.
    data: Vec<String>,
    positions: FxHashMap<String, usize>,
    /// How many of them have been searched for.
    searched: usize,
    /// For each source that had a mention, where its lines begin.
    line_starts: FxHashMap<FileId, Vec<u32>>,
}

fn is_for_tests(path: &str) -> bool {
    path.ends_with(".snap")
        || is_test_folder(parent(path))
        || path.split('/').any(|name| matches!(name, "test" | "spec"))
}

/// Documentation, and what belongs to editors, linters and CI.
fn is_aside(path: &str) -> bool {
    let is_in_docs = path.split('/').next().is_some_and(|top| matches!(top, "doc" | "docs"));
    let is_hidden = path.split('/').any(|name| name.starts_with('.'));
    !is_for_tests(path) && (is_in_docs || is_hidden || is_listed(DOCUMENTS, file_name(path)))
}

fn is_prose(path: &str) -> bool {
    !is_for_tests(path) && is_listed(PROSE, file_name(path))
}

impl<'a> Search<'a> {
    pub fn new(map: &'a CodeMap, sources: &'a dyn Sources, texts: &'a Texts, read: &'a ReadText<'a>) -> Self {
        let (data, positions, line_starts) = Default::default();
        Self { map, sources, texts, read, data, positions, searched: 0, line_starts }
    }

    /// Gives each file that may bear on a test, with its node. One that looks like configuration, and that nothing names, goes to `settings`.
    pub fn follow_changed(
        &mut self,
        paths: Vec<String>,
        steps: &mut Steps<'_>,
        settings: &mut Vec<String>,
    ) -> Result<Vec<(String, Node)>, Error> {
        let kept = paths.into_iter().filter(|path| !is_aside(path));
        let mut changed = Vec::from_iter(kept.map(|path| (path.clone(), self.node_of(&path))));
        self.follow_data(steps)?;
        let is_unnamed = |steps: &Steps<'_>, node: &Node| steps.mentioned.get(node).is_none_or(Vec::is_empty);
        // Tests often read a whole folder of samples.
        for (path, node) in changed.iter().filter(|(path, _)| is_for_tests(path)) {
            if is_unnamed(steps, node) {
                steps.mentioned.insert(*node, steps.files.tests_around(path));
            }
        }
        let is_setting = |(path, node): &mut (String, Node)| {
            is_unnamed(steps, node) && is_listed(CONFIGURATION, file_name(path))
        };
        // Prose counts only as the data of some code, such as a prompt.
        changed.retain(|(path, node)| !is_prose(path) || !is_unnamed(steps, node));
        settings.extend(changed.extract_if(.., is_setting).map(|(path, _)| path));
        Ok(changed)
    }

    /// Whether any has a mention.
    pub fn follow_dead_ends(
        &mut self,
        steps: &mut Steps<'_>,
        tested: &FxHashSet<Node>,
    ) -> Result<bool, Error> {
        let untested = steps.dead_ends.iter().filter(|symbol| !tested.contains(&Node::Symbol(**symbol)));
        let dead_ends = Vec::from_iter(untested.copied().take(MAX_SOUGHT));
        let files = BTreeSet::from_iter(dead_ends.iter().map(|symbol| symbol.file));
        // A test may run a script by its path.
        let scripts = files.into_iter().filter(|file| steps.files.importers(*file).is_empty());
        let scripts = scripts.map(|file| (Sought::file(self.map, file, true), Node::Entry(file)));
        let symbols = dead_ends.iter().filter(|symbol| symbol.def != TOP);
        let named = symbols.map(|symbol| (Sought::symbol(self.map, *symbol), Node::Symbol(*symbol)));
        let (sought, nodes): (Vec<_>, Vec<_>) = named.chain(scripts).unzip();
        let mut has_any = false;
        for (node, users) in nodes.into_iter().zip(self.users(&sought)?) {
            has_any |= !users.is_empty();
            steps.mentioned.entry(node).or_default().extend(users);
        }
        self.follow_data(steps)?;
        Ok(has_any)
    }

    fn follow_data(&mut self, steps: &mut Steps<'_>) -> Result<(), Error> {
        for _ in 0..MAX_HOPS {
            let waiting = std::mem::replace(&mut self.searched, self.data.len())..self.data.len();
            if waiting.is_empty() {
                break;
            }
            let sought = Vec::from_iter(
                self.data[waiting.clone()].iter().take(MAX_SOUGHT).map(|path| Sought::data(path)),
            );
            for (at, users) in waiting.clone().zip(self.users(&sought)?) {
                steps.mentioned.insert(Node::Data(at), users);
            }
            for (file, links) in self.map.links.entries() {
                let imported =
                    links.packages.iter().filter_map(|link| self.positions.get(link.name.strip_prefix('/')?));
                for at in imported.filter(|at| waiting.contains(*at)) {
                    steps.mentioned.entry(Node::Data(*at)).or_default().push(Node::Whole(file));
                }
            }
        }
        Ok(())
    }

    fn node_of(&mut self, path: &str) -> Node {
        Node::Data(*self.positions.entry(path.to_owned()).or_insert_with(|| {
            self.data.push(path.to_owned());
            self.data.len() - 1
        }))
    }

    /// For each, what holds a mention of it outside prose.
    fn users(&mut self, sought: &[Sought]) -> Result<Vec<Vec<Node>>, Error> {
        let mut each = Vec::new();
        for mentions in self.map.mentions(sought, self.texts, self.read)? {
            let places = mentions
                .into_iter()
                .filter(|(weight, place)| *weight != Weight::Prose && !is_test_setting(&place.file));
            let users = places.map(|(_, place)| self.holder(&place)).filter_map(Result::transpose);
            each.push(users.collect::<Result<_, _>>()?);
        }
        Ok(each)
    }

    fn holder(&mut self, place: &Place) -> Result<Option<Node>, Error> {
        let Some(file) = self.map.layout.tree.file(&place.file) else {
            return Ok((!is_aside(&place.file) && !is_prose(&place.file)).then(|| self.node_of(&place.file)));
        };
        if !self.line_starts.contains_key(&file) {
            let bytes = self.sources.read(self.map.contents[file])?;
            let text = shadowlens_api::text::decode(&bytes);
            let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1));
            self.line_starts.insert(file, starts.collect());
        }
        let [start, end] = [place.line - 1, place.line]
            .map(|line| self.line_starts[&file].get(line as usize).copied().unwrap_or(u32::MAX));
        let around = self.map.facts(file).spans.iter().filter(|span| span.start < end && start < span.end);
        let def = around.max_by_key(|span| span.start).map_or(TOP, |span| span.def);
        Ok(Some(Node::Symbol(Sym { file, def })))
    }
}
