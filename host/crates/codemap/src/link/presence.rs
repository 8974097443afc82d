//! Tells why a name binds to no symbol. Linking only needs to know that it does not.

use super::eval::Evaluator;
use super::value::{Sym, Value};
use crate::facts::{DefId, Expr, ExprId, FOREIGN, Facts, Import, TOP, Visible, WHOLE_MODULE, Wants};
use crate::lang::{Members, Scoping};
use crate::resolve::Target;
use crate::tree::{FileId, FolderId, file_name, parent};

/// Of names that stand for other names.
const MAX_HOPS: u32 = 16;

#[derive(Debug, Clone, PartialEq)]
pub enum Presence {
    /// Something has the name, or the fault lies in another place.
    Present,
    /// A file that might have it does not parse.
    Unreadable,
    Unsure,
    /// This module does not have it.
    NotInModule(FileId),
    /// Nothing in scope has it.
    NotInScope,
    /// Nothing that these types declare or inherit has it.
    NotInTypes(Vec<Sym>),
    /// It comes through the import at this position, which leads out of the project or nowhere.
    Behind(u32),
}

impl Presence {
    /// Of two places that may each have the name, the one that says less.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Present, _) | (_, Self::Present) => Self::Present,
            (Self::Unreadable, _) | (_, Self::Unreadable) => Self::Unreadable,
            (Self::Unsure, _) | (_, Self::Unsure) => Self::Unsure,
            (Self::NotInTypes(one), Self::NotInTypes(other)) => Self::NotInTypes([one, other].concat()),
            (Self::NotInTypes(_), _) | (_, Self::NotInTypes(_)) => Self::Unsure,
            (first, _) => first,
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn presence(&mut self, file: FileId, expr: ExprId) -> Presence {
        self.presence_within(file, expr, MAX_HOPS)
    }

    pub fn presence_without_macros(&mut self, file: FileId, expr: ExprId) -> Presence {
        self.ignores_macros = true;
        let presence = self.presence(file, expr);
        self.ignores_macros = false;
        presence
    }

    fn is_open(&self, file: FileId, scope: DefId) -> bool {
        !self.ignores_macros && self.project.facts[file].contracts.open_scopes.contains(&scope)
    }

    fn presence_within(&mut self, file: FileId, expr: ExprId, hops: u32) -> Presence {
        let facts = self.facts(file);
        if self.resolve(file, expr).is_known() {
            return Presence::Present;
        }
        let Some(hops) = hops.checked_sub(1) else { return Presence::Unsure };
        match facts.expr(expr) {
            Expr::Import(import) | Expr::Required(import) => Presence::Behind(*import),
            Expr::Lookup(scope, name) => self.bare_name(Sym { file, def: *scope }, facts.name(*name), hops),
            Expr::Member(of, name) => self.as_member(file, *of, facts.name(*name), hops),
            Expr::Visible(visible) => match visible.qualifier {
                _ if matches!(visible.wants, Wants::Extension(_)) => Presence::Present,
                Some(of) if self.resolve(file, of).is_known() => {
                    self.as_member(file, of, facts.name(visible.name), hops)
                }
                None if visible.wants == Wants::Any => self.in_types_around(file, visible),
                _ => Presence::Unsure,
            },
            Expr::Untyped(value, _) => self.presence_within(file, *value, hops),
            Expr::Foreign => Presence::Present,
            _ => Presence::Unsure,
        }
    }

    fn as_member(&mut self, file: FileId, of: ExprId, name: &'a str, hops: u32) -> Presence {
        let holder = self.resolve(file, of);
        let holder = self.content(&holder);
        if holder.is_known() {
            // It may be an extension method now.
            let is_published = self.project.language.traits.scoping != Scoping::Modules
                && !self.extensions_named(&format!("{name}!")).is_empty();
            let each = holder.alternatives().iter().map(|holder| self.in_holder(holder, name));
            return each
                .chain(is_published.then_some(Presence::Unsure))
                .reduce(Presence::or)
                .unwrap_or(Presence::Unsure);
        }
        match self.presence_within(file, of, hops) {
            Presence::Present if holder == Value::Unknown => Presence::Unsure,
            Presence::NotInModule(_) | Presence::NotInScope | Presence::NotInTypes(_) => Presence::Present,
            outer => outer,
        }
    }

    fn in_types_around(&mut self, file: FileId, visible: &Visible) -> Presence {
        let facts = self.facts(file);
        let name = facts.name(visible.name);
        let may_be_imported = !facts.globs.is_empty()
            || facts.bound(TOP, name).next().is_some()
            || self.project.language.traits.scoping.nests();
        let (Expr::Scopes(scopes), false) = (facts.expr(visible.scopes), may_be_imported) else {
            return Presence::Unsure;
        };
        let each = scopes.iter().map(|scope| {
            let holder = self.resolve(file, *scope);
            self.in_holder(&holder, name)
        });
        each.reduce(Presence::or).unwrap_or(Presence::Unsure)
    }

    fn bare_name(&mut self, module: Sym, name: &'a str, hops: u32) -> Presence {
        let (layout, facts) = (self.project.layout, self.facts(module.file));
        let bound = facts
            .bound(module.def, name)
            .map(|binding| self.presence_within(module.file, binding.expr, hops));
        if let Some(presence) = bound.reduce(Presence::or) {
            return presence;
        } else if layout.resolver(module.file).unbound(module.file, name).is_some() {
            return Presence::Present;
        }
        let traits = layout.language(module.file).traits;
        let is_its_package = |import: &Import| file_name(facts.name(import.specifier)) == name;
        if let Some(import) = facts.imports.iter().position(is_its_package).filter(|_| traits.folder_is_scope)
        {
            return Presence::Behind(import as u32);
        }
        let package =
            layout.tree.folder(parent(layout.tree.path(module.file))).filter(|_| traits.folder_is_scope);
        let own = self.in_scope(module, name, &mut Vec::new());
        let found = package.into_iter().map(|package| self.in_package(package, name)).fold(own, Presence::or);
        match found {
            // A global of JavaScript is known to nobody, while another language lists its own.
            Presence::NotInModule(_) if name.ends_with('!') => Presence::Unsure,
            Presence::NotInModule(_) if (traits.strictness.is_built_in)(name) => Presence::Present,
            Presence::NotInModule(_) => Presence::NotInScope,
            found => found,
        }
    }

    fn in_holder(&mut self, holder: &Value, name: &'a str) -> Presence {
        let traits = self.project.language.traits;
        match holder {
            Value::Module(..) if name.starts_with("__") && (traits.strictness.is_built_in)(name) => {
                Presence::Present
            }
            Value::Module(..) if traits.strictness.of_promised_module.contains(&name) => Presence::Present,
            Value::Module(file, def) => self.in_scope(Sym { file: *file, def: *def }, name, &mut Vec::new()),
            Value::Folder(folder, _) if traits.folder_is_scope => self.in_package(*folder, name),
            Value::Type(symbol) | Value::Instance(symbol, _) => self.in_type(*symbol, 0, name),
            Value::Super(symbol) => self.in_type(*symbol, 1, name),
            Value::Container(_) | Value::Returning(_) => Presence::Present,
            _ => Presence::Unsure,
        }
    }

    /// `seen` holds the modules that star imports have led through.
    fn in_scope(&mut self, module: Sym, name: &'a str, seen: &mut Vec<Sym>) -> Presence {
        let (layout, facts) = (self.project.layout, self.facts(module.file));
        let is_through_star = !seen.is_empty();
        if seen.contains(&module) {
            return Presence::NotInModule(module.file);
        }
        seen.push(module);
        let target = Target::Module(module.file, module.def);
        if facts.bound(module.def, name).any(|binding| binding.is_starred || !is_through_star)
            || facts.contracts.late_names.iter().any(|late| facts.name(*late) == name)
            || layout.resolver(module.file).inner(&layout.tree, &target, name).is_some()
        {
            return Presence::Present;
        } else if is_unreadable(facts) {
            return Presence::Unreadable;
        }
        let is_open = !layout.language(module.file).traits.strictness.closes_modules
            || self.is_open(module.file, module.def)
            || facts.bound(TOP, WHOLE_MODULE).next().is_some()
            || layout.resolver(module.file).has_declarations_beside(&layout.tree, module.file);
        let mut presence = if is_open { Presence::Unsure } else { Presence::NotInModule(module.file) };
        for (_, glob) in facts.globs.iter().filter(|(scope, _)| *scope == module.def) {
            let source = self.resolve(module.file, *glob);
            presence = presence.or(match self.content(&source) {
                Value::Module(file, def) => self.in_scope(Sym { file, def }, name, seen),
                _ => Presence::Unsure,
            });
        }
        presence
    }

    fn in_package(&mut self, folder: FolderId, name: &'a str) -> Presence {
        let layout = self.project.layout;
        let files = layout.tree.folders[folder as usize].files.iter();
        let files = files.filter(|file| layout.language(**file) == self.project.language);
        let each = files.map(|&file| self.in_scope(Sym { file, def: TOP }, name, &mut Vec::new()));
        each.reduce(Presence::or).unwrap_or(Presence::Unsure)
    }

    /// Looks along the lineage, after skipping its first `skip` types.
    pub fn in_type(&mut self, symbol: Sym, skip: usize, name: &'a str) -> Presence {
        let layout = self.project.layout;
        let is_built_in = (self.project.language.traits.strictness.is_built_in)(name);
        let mut presence = if is_built_in { Presence::Unsure } else { Presence::NotInTypes(vec![symbol]) };
        for ancestor in self.lineage(&Value::Instance(symbol, None)).iter().skip(skip) {
            let Value::Instance(ancestor, _) = ancestor else {
                presence = presence.or(Presence::Unsure);
                continue;
            };
            let (facts, traits) = (self.facts(ancestor.file), layout.language(ancestor.file).traits);
            let def = facts.def(ancestor.def);
            // Its methods may stand in other files, and be made by a macro there.
            let mut parts = self
                .extensions_named(facts.name(def.name))
                .iter()
                .map(|(file, _)| *file)
                .chain([ancestor.file]);
            let has_macros = |file: FileId| traits.extends_types && self.is_open(file, TOP);
            if facts.bound(ancestor.def, name).next().is_some() {
                return Presence::Present;
            } else if parts.clone().any(|file| is_unreadable(&self.project.facts[file])) {
                presence = presence.or(Presence::Unreadable);
            } else if !def.is_type
                || def.bases.contains(&FOREIGN)
                || self.is_open(ancestor.file, ancestor.def)
                || (traits.strictness.members)(layout.tree.path(ancestor.file)) == Members::Open
                || parts.any(has_macros)
            {
                presence = presence.or(Presence::Unsure);
            }
        }
        presence
    }
}

pub fn is_unreadable(facts: &Facts) -> bool {
    facts.has_syntax_errors || facts.skipped.is_some()
}
