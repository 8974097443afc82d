//! Finds a name in the types around it, then among imports, then in the namespaces in scope.

use super::eval::Evaluator;
use super::value::{Sym, Value};
use crate::facts::{Expr, ExprId, Facts, Kind, Name, SKIPPED, TOP, UNKNOWN, Visible, Wants};
use crate::lang::Scoping;
use crate::tree::{FileId, shared_folders};

impl<'a> Evaluator<'a> {
    pub(super) fn visible(&mut self, file: FileId, visible: &'a Visible) -> Value {
        let (facts, scoping) = (self.facts(file), self.project.layout.language(file).traits.scoping);
        let name = facts.name(visible.name);
        if let Wants::Extension(member) = visible.wants {
            let own = self.eval(file, member, &None);
            if own.is_known() {
                return Value::Unknown;
            }
        }
        if let Some(qualifier) = visible.qualifier {
            let of = self.eval(file, qualifier, &None);
            let member = self.member(&of, name);
            let is_value = of.symbols().any(|it| !self.facts(it.file).def(it.def).is_type);
            return if member.is_known() || is_value {
                member
            } else {
                self.in_namespaces(file, visible).unwrap_or(member)
            };
        }
        let scopes = if let Expr::Scopes(all) = facts.expr(visible.scopes) { &all[..] } else { &[] };
        for scope in scopes {
            let scope = self.eval(file, *scope, &None);
            let member = self.member(&scope, name);
            if let Some(found) = self.wanted(file, &member, visible.wants) {
                return found;
            } else if member.is_known() && visible.wants == Wants::Any {
                // A member that a framework gives the type is no symbol.
                return member;
            }
        }
        if visible.wants != Wants::Import
            && let Some(imported) =
                facts.bound(TOP, name).map(|it| self.eval(file, it.expr, &None)).reduce(Value::or)
        {
            return self.wanted(file, &imported, visible.wants).unwrap_or(Value::Foreign);
        }
        let from_types = |this: &mut Self| {
            let member = this
                .in_module(Sym { file, def: TOP }, name, false)
                .filter(|_| visible.wants != Wants::Import)?;
            this.wanted(file, &member, visible.wants)
        };
        let is_method = scoping == Scoping::Constants && !name.starts_with(char::is_uppercase);
        let found = self
            .in_namespaces(file, visible)
            .or_else(|| (visible.wants != Wants::Import).then(|| from_types(self)).flatten());
        found.unwrap_or_else(|| {
            if self.project.language.traits.extends_foreign_types && !self.extensions_named(name).is_empty() {
                Value::Extended(file, visible.name)
            } else if is_method {
                Value::Unknown
            } else {
                Value::Foreign
            }
        })
    }

    /// A member that Swift code in this file's target, or in one that it imports, adds to a foreign type.
    pub(super) fn added_member(&mut self, file: FileId, of: Name, name: &str) -> Value {
        let (layout, facts) = (self.project.layout, self.facts(file));
        let target = |file: FileId| layout.resolver(file).namespace(&layout.tree, file);
        let mut found = Value::Foreign;
        for &(home, at) in self.extensions_named(facts.name(of)) {
            let adding = &self.project.facts[home];
            let extension = &adding.extensions[at as usize];
            let def = extension.members.iter().find(|it| adding.name(adding.def(**it).name) == name);
            let Some(&def) = def.filter(|it| home == file || adding.def(**it).is_exported) else { continue };
            let is_in_scope = target(home) == target(file)
                || facts.opens.iter().any(|it| Some(facts.name(*it)) == target(home));
            if is_in_scope
                && (!layout.is_test[home] || layout.is_test[file])
                && matches!(self.eval(home, extension.of, &None), Value::Extended(..))
            {
                found = found.or(Value::Symbol(Sym { file: home, def }, None));
            }
        }
        found
    }

    /// False where the types of the extension and of the value before the dot are known to differ.
    fn extends(&mut self, extension: Sym, file: FileId, member: ExprId) -> bool {
        let of = match self.facts(file).expr(member) {
            Expr::Member(of, _) => *of,
            Expr::Visible(visible) => visible.qualifier.unwrap_or(UNKNOWN),
            _ => UNKNOWN,
        };
        let of = self.eval(file, of, &None);
        let given = self.content(&of);
        self.facts(extension.file).def(extension.def).receivers.iter().any(|receiver| {
            let Value::Instance(wanted, _) = self.eval(extension.file, *receiver, &None) else { return true };
            given.alternatives().iter().any(|given| match given {
                Value::Instance(..) => self
                    .lineage(given)
                    .iter()
                    .any(|it| matches!(it, Value::Instance(base, _) if *base == wanted)),
                Value::Container(_) => false,
                _ => true,
            })
        })
    }

    fn wanted(&mut self, file: FileId, found: &Value, wants: Wants) -> Option<Value> {
        let found = found.map(|value| {
            let Value::Symbol(symbol, _) = value else { return Value::Unknown };
            let def = self.facts(symbol.file).def(symbol.def);
            let fits = match wants {
                Wants::Any | Wants::Import => true,
                Wants::Type => {
                    def.is_type
                        || matches!(def.kind, Kind::Type | Kind::Macro)
                        || self.project.language.traits.scoping == Scoping::Constants
                }
                Wants::Extension(member) => self.extends(*symbol, file, member),
            };
            if fits { value.clone() } else { Value::Unknown }
        });
        found.is_known().then_some(found)
    }

    fn in_namespaces(&mut self, file: FileId, visible: &Visible) -> Option<Value> {
        let (layout, facts) = (self.project.layout, self.facts(file));
        let (language, name) = (layout.language(file), facts.name(visible.name));
        let namesakes = self
            .extensions_named(&format!("{name}!"))
            .iter()
            .filter(|(home, _)| layout.language(*home).family() == language.family());
        let namesakes = namesakes.filter(|(home, _)| !layout.is_test[*home] || layout.is_test[file]);
        let mut namesakes = namesakes.peekable();
        namesakes.peek()?;

        let (qualifier, is_absolute) = qualifier(facts, visible);
        let (scoping, resolver) = (language.traits.scoping, layout.resolver(file));
        let written = resolver.namespace(&layout.tree, file).unwrap_or(facts.name(visible.within));
        let within = written.replace(SKIPPED, ".");
        let outer_ends =
            written.rmatch_indices('.').map(|(at, _)| at).chain((!written.is_empty()).then_some(0));
        let mut outwards = [written.len()].into_iter().chain(outer_ends).map(|end| &within[..end]);
        let mut prefixes: Vec<&str> =
            if scoping.nests() { outwards.collect() } else { Vec::from_iter(outwards.next()) };
        let nearest = prefixes.len();
        prefixes
            .extend((scoping == Scoping::FlatWithRoot || !qualifier.is_empty() || is_absolute).then_some(""));
        prefixes.extend(
            facts
                .opens
                .iter()
                .map(|it| facts.name(*it))
                .chain(resolver.opens(&layout.tree, file).iter().map(String::as_str)),
        );
        // The first name of a qualifier may be an import, as `A` in `use Shop\A; A\Cart`. Java knows Kotlin's functions as `FileKt.f`.
        let (first, rest) = qualifier.split_at(qualifier.find('.').unwrap_or(qualifier.len()));
        let imported = facts.bound(TOP, first).find_map(|it| {
            if let Expr::Visible(it) = facts.expr(it.expr) { Some(path(facts, it) + rest) } else { None }
        });
        let qualifier = imported.unwrap_or(qualifier);
        let qualifier = if qualifier.ends_with("Kt") {
            qualifier.rsplit_once('.').map_or("", |(package, _)| package)
        } else {
            &qualifier
        };
        let rank = |namespace: &str| {
            let start = namespace
                .strip_suffix(qualifier)
                .filter(|it| qualifier.is_empty() || it.is_empty() || it.ends_with('.'))?;
            prefixes.iter().position(|it| *it == start.trim_end_matches('.')).map(|at| at.min(nearest))
        };

        let mut ranked = Vec::new();
        for &(home, at) in namesakes {
            let (facts, extension) =
                (&self.project.facts[home], &self.project.facts[home].extensions[at as usize]);
            let symbol = Sym { file: home, def: extension.members[0] };
            let is_reachable =
                home == file || facts.def(symbol.def).is_exported || scoping == Scoping::Included;
            let declared = extension.namespace.map(|it| facts.name(it));
            let rank =
                resolver.namespace(&layout.tree, home).or(declared).and_then(rank).filter(|_| is_reachable);
            ranked.extend(
                rank.filter(|_| self.wanted(file, &Value::Symbol(symbol, None), visible.wants).is_some())
                    .map(|rank| (rank, symbol)),
            );
        }
        if scoping == Scoping::Included {
            self.keep_included(file, &mut ranked);
        }
        // Of two types with one full name, the nearer is meant, unless both are parts of one.
        let distance = |symbol: Sym| {
            let is_type =
                self.project.facts[symbol.file].def(symbol.def).is_type && !language.traits.reopens_types;
            std::cmp::Reverse(if is_type {
                shared_folders(layout.tree.path(file), layout.tree.path(symbol.file))
            } else {
                0
            })
        };
        let best = ranked.iter().map(|(rank, symbol)| (*rank, distance(*symbol))).min()?;
        ranked
            .iter()
            .filter(|(rank, symbol)| (*rank, distance(*symbol)) == best)
            .map(|(_, it)| Value::Symbol(*it, None))
            .reduce(Value::or)
    }

    /// C sees what the file includes. A declaration there stands for its definition too.
    fn keep_included(&mut self, file: FileId, ranked: &mut Vec<(usize, Sym)>) {
        let layout = self.project.layout;
        let def = |symbol: Sym| self.project.facts[symbol.file].def(symbol.def);
        let sees = |from: FileId, other: FileId| {
            from == other || layout.resolver(from).are_built_together(&layout.tree, from, other)
        };
        let traits = layout.language(file).traits;
        let is_header = |file: FileId| (traits.is_header)(layout.tree.path(file));
        let seen: Vec<_> = ranked.iter().map(|(_, it)| *it).filter(|it| sees(file, it.file)).collect();
        if seen.iter().any(|it| it.file == file && !def(*it).is_exported) {
            return ranked.retain(|(_, it)| it.file == file);
        } else if seen.is_empty() && ranked.len() == 1 && is_header(file) && is_header(ranked[0].1.file) {
            // A header may count on what its includers include first.
            return;
        }
        let is_definition = |it: Sym| {
            def(it).is_exported
                && !def(it).is_declaration
                && matches!(def(it).kind, Kind::Function | Kind::Method | Kind::Variable | Kind::Constant)
        };
        // Without overloads, a file's own definition is the only one.
        if !(traits.has_overloads)(layout.tree.path(file))
            && seen.iter().any(|it| it.file == file && is_definition(*it))
        {
            return ranked.retain(|(_, it)| seen.contains(it));
        }
        let declarations = Vec::from_iter(seen.iter().filter(|it| def(**it).is_declaration));
        let is_joined = |it: Sym| {
            is_definition(it)
                && declarations.iter().any(|known| known.file == file || sees(it.file, known.file))
        };
        let has_joined =
            ranked.iter().any(|(_, it)| is_joined(*it)) || seen.iter().any(|it| is_definition(*it));
        ranked.retain(|(_, it)| {
            seen.contains(it)
                || is_joined(*it)
                || (!has_joined && !declarations.is_empty() && is_definition(*it))
        });
    }
}

fn path(facts: &Facts, visible: &Visible) -> String {
    [qualifier(facts, visible).0.as_str(), facts.name(visible.name)]
        .join(".")
        .trim_start_matches('.')
        .to_owned()
}

/// The names before the last, and whether they start from the root.
fn qualifier(facts: &Facts, visible: &Visible) -> (String, bool) {
    let before = |it: &&Visible| {
        if let Expr::Visible(outer) = facts.expr(it.qualifier?) { Some(&**outer) } else { None }
    };
    let mut chain = Vec::from_iter(std::iter::successors(Some(visible), before).take(MAX_QUALIFIERS));
    let is_absolute = chain.last().is_some_and(|first| first.wants == Wants::Import);
    chain.reverse();
    chain.pop();
    (Vec::from_iter(chain.iter().map(|it| facts.name(it.name))).join("."), is_absolute)
}

const MAX_QUALIFIERS: usize = 30;
