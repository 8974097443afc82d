//! What a framework can tell a symbol by: its names, decorators and bases.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadowlens_api::map::EntryPoint;

use super::entry_points::{INERT, entry_point, is_listed};
use crate::facts::{DefId, Expr, ExprId, Extension, Facts, How, Kind, Reference, TOP, UNKNOWN};
use crate::lang::Entry;
use crate::link::Sym;
use crate::map::CodeMap;
use crate::tree::FileId;

const INHERITS: How = How::EXTENDS.and(How::IMPLEMENTS);

/// A symbol, as a framework tells its own.
pub struct Subject {
    pub names: Vec<String>,
    decorators: Vec<String>,
    /// All the way up. Each with whether it lies outside the project.
    bases: Rc<[(String, bool)]>,
    pub kind: Kind,
    pub is_member: bool,
    pub is_public: bool,
}

/// Makes those of one file, at a cost that follows their number.
pub struct Subjects<'a> {
    map: &'a CodeMap,
    /// A line may hold thousands of symbols, so each is read once.
    lines: Vec<Line>,
    /// The names in lines such as `#[get("/")]`, in their order.
    attributes: Vec<String>,
    /// Each line that says who may see the members below it, with its word.
    sections: Vec<(u32, &'a str)>,
    /// For each file, the uses of decorators and bases, by the symbol that has them.
    headings: FxHashMap<FileId, Vec<&'a Reference>>,
    bases: FxHashMap<Sym, Rc<[(String, bool)]>>,
    /// For each member of one, the first that has it.
    extensions: Option<FxHashMap<DefId, &'a Extension>>,
}

#[derive(Clone, Default)]
struct Line {
    says_private: bool,
    /// Those among the comments and attributes just above it.
    attributes: Range<usize>,
}

impl<'a> Subjects<'a> {
    pub fn new(map: &'a CodeMap, source: &'a str) -> Self {
        let (mut lines, mut attributes, mut sections) = (Vec::new(), Vec::new(), Vec::new());
        let mut first_above = 0;
        for (number, line) in (1..).zip(source.lines().map(str::trim)) {
            let says_private =
                line.contains("private") && line.split_whitespace().any(|word| word == "private");
            lines.push(Line { says_private, attributes: first_above..attributes.len() });
            attributes.extend(attribute_name(line));
            if !line.starts_with(['#', '/']) {
                first_above = attributes.len();
            }
            sections.extend(["public", "private", "protected"].contains(&line).then_some((number, line)));
        }
        let (headings, bases, extensions) = Default::default();
        Self { map, lines, attributes, sections, headings, bases, extensions }
    }

    pub fn of(&mut self, symbol: Sym) -> Subject {
        let (map, facts) = (self.map, self.map.facts(symbol.file));
        let def = facts.def(symbol.def);
        let name = facts.name(def.name);
        let is_default =
            facts.bound(TOP, "default").any(|binding| *facts.expr(binding.expr) == Expr::Def(symbol.def));
        let decorators = self.named_by(symbol, How::DECORATOR);
        let owner = if def.is_type || def.parent == TOP { symbol.def } else { def.parent };
        let mut bases = self.bases(Sym { def: owner, ..symbol });
        let line = self.lines.get(def.line as usize - 1).cloned().unwrap_or_default();
        let attributes = self.attributes[line.attributes].iter().rev().cloned();
        let extensions = self.extensions.get_or_insert_with(|| {
            let all = facts.extensions.iter().rev();
            all.flat_map(|extension| extension.members.iter().map(move |member| (*member, extension)))
                .collect()
        });
        let implemented = extensions.get(&symbol.def).filter(|extension| extension.base != UNKNOWN);
        if let Some(name) = implemented.and_then(|extension| spelling(facts, extension.base)) {
            let overrides = map.uses(symbol).any(|edge| edge.how.has_any(How::OVERRIDES));
            bases = bases.iter().cloned().chain([(name, !overrides)]).collect();
        }
        let is_member = def.owner.is_some() || (def.parent != TOP && !def.is_type);
        let up_to_it = &self.sections[..self.sections.partition_point(|(line, _)| *line <= def.line)];
        let section = up_to_it.last().filter(|(line, _)| *line > facts.def(owner).line);
        let is_hidden = name.starts_with(['_', '#'])
            || line.says_private
            || section.is_some_and(|(_, word)| *word != "public");
        Subject {
            names: [name].into_iter().chain(is_default.then_some("default")).map(str::to_owned).collect(),
            decorators: decorators.into_iter().map(|(name, _)| name).chain(attributes).collect(),
            bases,
            kind: def.kind,
            is_member,
            is_public: if is_member { !is_hidden } else { def.is_exported },
        }
    }

    /// What a symbol names in this way, each with whether it lies outside the project.
    fn named_by(&mut self, symbol: Sym, how: How) -> Vec<(String, bool)> {
        let (map, facts) = (self.map, self.map.facts(symbol.file));
        let headings = self.headings.entry(symbol.file).or_insert_with(|| {
            let in_headings =
                facts.references.iter().filter(|used| used.how.has_any(INHERITS.and(How::DECORATOR)));
            let mut all = Vec::from_iter(in_headings);
            all.sort_by_key(|used| used.from);
            all
        });
        let own = headings[headings.partition_point(|used| used.from < symbol.def)..].iter();
        let written = own.take_while(|used| used.from == symbol.def).filter(|used| used.how.has_any(how));
        let named = written.filter_map(|used| {
            let name = spelling(facts, used.expr)?;
            let is_it = |to: Sym| map.name(to).rsplit('.').next() == Some(&name) || name == "default";
            let is_outside = !map.uses(symbol).any(|edge| edge.how.has_any(how) && is_it(edge.to));
            Some((name, is_outside))
        });
        named.collect()
    }

    pub fn bases(&mut self, class: Sym) -> Rc<[(String, bool)]> {
        if let Some(known) = self.bases.get(&class) {
            return known.clone();
        }
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::from_iter([class]), vec![class]);
        while let Some(class) = pending.pop() {
            found.extend(self.named_by(class, INHERITS));
            let above = self.map.uses(class).filter(|edge| edge.how.has_any(INHERITS));
            pending.extend(above.map(|edge| edge.to).filter(|base| seen.insert(*base)));
        }
        self.bases.entry(class).or_insert(found.into()).clone()
    }
}

impl Subject {
    pub fn fits(&self, entry: &Entry) -> bool {
        let has = |words: &str, own: &mut dyn Iterator<Item = &String>| {
            words.is_empty() || own.filter(|name| is_listed(words, name)).count() > 0
        };
        let is_picked_out = !entry.names.is_empty() || !entry.decorators.is_empty();
        let is_reached = match (self.is_member, entry.bases.is_empty()) {
            (true, true) => is_picked_out && (self.kind == Kind::Method || !entry.decorators.is_empty()),
            (true, false) => is_picked_out || (self.is_public && self.kind == Kind::Method),
            (false, _) => is_picked_out || self.is_public,
        };
        is_reached
            && has(entry.names, &mut self.names.iter())
            && has(entry.decorators, &mut self.decorators.iter())
            && has(entry.bases, &mut self.bases.iter().map(|(name, _)| name))
    }

    /// A decorator may register what it is given, and a base from a library may call any member.
    pub fn guess(&self) -> Option<EntryPoint> {
        let decorator = self.decorators.iter().rfind(|name| !is_listed(INERT, name) && *name != "Override");
        let base = self.bases.iter().find(|(name, is_outside)| *is_outside && !is_listed(INERT, name));
        let is_for_bases = self.is_public || self.names[0].starts_with('_') && self.kind == Kind::Method;
        let base = base.filter(|_| self.is_member && is_for_bases);
        decorator
            .map(|name| entry_point(name, "decorated", false))
            .or(base.map(|(name, _)| entry_point(name, "override", false)))
    }
}

fn spelling(facts: &Facts, expr: ExprId) -> Option<String> {
    match facts.expr(expr) {
        Expr::Instance(of, _) => spelling(facts, *of),
        Expr::Either(one, other) => spelling(facts, *one).or_else(|| spelling(facts, *other)),
        Expr::Def(def) => Some(facts.name(facts.def(*def).name).to_owned()),
        named => named.name().map(|name| facts.name(name).trim_end_matches('!').to_owned()),
    }
}

/// The `get` of `#[rocket::get("/")]`.
fn attribute_name(line: &str) -> Option<String> {
    let path = line.strip_prefix("#[")?.trim_start_matches("unsafe(").split(['(', ')', ']', ' ']).next()?;
    path.rsplit([':', '\\']).next().map(str::to_owned)
}
