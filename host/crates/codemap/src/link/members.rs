//! Finds a name in a module, a package or a type.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::eval::Evaluator;
use super::value::{Arguments, Sym, Value};
use crate::facts::{Expr, Extension, Facts, TOP, UNKNOWN};
use crate::lang::Accessors;
use crate::resolve::Target;
use crate::tree::{FileId, FolderId};

const MAX_LINEAGE: usize = 200;

impl<'a> Evaluator<'a> {
    pub fn member(&mut self, of: &Value, name: &'a str) -> Value {
        self.content(of).map(|of| match of {
            Value::Module(file, scope) => self.module_member(Sym { file: *file, def: *scope }, name),
            Value::Folder(folder, from) => self.package_member(*folder, *from, name),
            Value::Type(symbol) => self.type_member(&Value::Instance(*symbol, None), 0, name),
            Value::Instance(..) => self.type_member(of, 0, name),
            Value::Super(class) => self.type_member(&Value::Instance(*class, None), 1, name),
            Value::Shape(file, expr, arguments) => {
                let facts = self.facts(*file);
                let Expr::Record(fields) = facts.expr(*expr) else { return Value::Foreign };
                let field = fields.iter().find(|(field, _)| facts.name(*field) == name);
                field.map_or(Value::Unknown, |(_, value)| self.eval(*file, *value, arguments))
            }
            Value::Container(element) => {
                let traits = self.project.language.traits;
                match (traits.element_methods.contains(&name), traits.container_methods.contains(&name)) {
                    (true, _) => Value::Returning(element.clone()),
                    (_, true) => Value::Returning(Rc::new(of.clone())),
                    _ => Value::Foreign,
                }
            }
            Value::Extended(file, of) => self.added_member(*file, *of, name),
            Value::Foreign | Value::Returning(_) => Value::Foreign,
            Value::Unknown | Value::Symbol(..) | Value::Any(_) => Value::Unknown,
        })
    }

    fn module_member(&mut self, module: Sym, name: &'a str) -> Value {
        let found = self.in_module(module, name, false).unwrap_or(Value::Unknown);
        if found.is_known() {
            return found;
        } else if name == "super" && module.def != TOP {
            return Value::Module(module.file, self.facts(module.file).def(module.def).parent);
        }
        let layout = self.project.layout;
        let inner = self.inner_module(module.file, &Target::Module(module.file, module.def), name);
        match inner {
            Some(inner) => Self::module(&inner, module.file),
            None if found == Value::Unknown && layout.language(module.file).traits.links_by_reference => {
                self.exported_macro(module, name)
            }
            None => found,
        }
    }

    /// `#[macro_export]` puts a Rust macro at its crate's root, wherever it is written.
    fn exported_macro(&mut self, root: Sym, name: &str) -> Value {
        let resolver = self.project.layout.resolver(root.file);
        self.extensions_named(&format!("{name}!")).iter().fold(Value::Unknown, |found, &(file, extension)| {
            let def = self.facts(file).extensions[extension as usize].members[0];
            let is_here = resolver.unbound(file, "crate") == Some(Target::Module(root.file, root.def));
            if is_here { found.or(Value::Symbol(Sym { file, def }, None)) } else { found }
        })
    }

    /// `None` if the module has no such name.
    pub(super) fn in_module(&mut self, module: Sym, name: &'a str, through_star: bool) -> Option<Value> {
        let facts = self.facts(module.file);
        let bound = facts.bound(module.def, name).filter(|binding| binding.is_starred || !through_star);
        let found = bound.map(|binding| self.eval(module.file, binding.expr, &None)).reduce(Value::or);
        if found.is_some() || facts.globs.is_empty() || self.searching.contains(&(module, name)) {
            return found;
        }
        self.searching.push((module, name));
        // In Python the last one wins. Two that clash in Rust are for different builds, so both count.
        let wanted = if self.project.language.traits.links_by_reference { usize::MAX } else { 1 };
        let globs = facts.globs.iter().rev().filter(|(scope, _)| *scope == module.def);
        let found = globs.map(|(_, glob)| {
            let glob = self.eval(module.file, *glob, &None);
            self.step(|this| {
                this.content(&glob).map(|source| match source {
                    Value::Module(file, def) => {
                        this.in_module(Sym { file: *file, def: *def }, name, true).unwrap_or(Value::Unknown)
                    }
                    _ => this.member(source, name),
                })
            })
        });
        let found = found.filter(Value::is_known).take(wanted).reduce(Value::or);
        self.searching.pop();
        found
    }

    fn package_member(&mut self, folder: FolderId, from: FileId, name: &'a str) -> Value {
        let layout = self.project.layout;
        if !layout.language(from).traits.folder_is_scope {
            let inner = self.inner_module(from, &Target::Folder(folder), name);
            return inner.map_or(Value::Unknown, |inner| Self::module(&inner, from));
        }
        let files = &layout.tree.folders[folder as usize].files;
        let own = self.facts(from);
        let own_package = own.package.filter(|_| files.contains(&from)).map(|package| own.name(package));
        // Tests see each other, and nothing else sees them.
        let sees = |file: FileId| !layout.is_test[file] || layout.is_test[from];
        files.iter().filter(|file| sees(**file)).fold(Value::Unknown, |found, &file| {
            let facts = self.facts(file);
            let package = facts.package.map(|package| facts.name(package));
            let is_member = match own_package {
                Some(own) => package == Some(own) || package == own.strip_suffix("_test"),
                None => package.is_some_and(|package| package != "main"),
            };
            let bound = facts
                .bound(TOP, name)
                .filter(|_| is_member && layout.resolver(from).are_built_together(&layout.tree, from, file));
            bound.fold(found, |found, binding| found.or(self.eval(file, binding.expr, &None)))
        })
    }

    /// Kotlin reads Java's `getName()` as `name`, and Java reads Kotlin's `name` as `getName()`.
    fn accessor(&mut self, symbol: Sym, arguments: &Arguments, name: &str) -> Value {
        let (head, rest) = name.strip_prefix("get").unwrap_or(name).split_at_checked(1).unwrap_or_default();
        match (
            self.project.language.traits.accessors,
            self.project.layout.language(symbol.file).traits.accessors,
        ) {
            (Accessors::Properties, Accessors::Methods) if !name.starts_with("get") => {
                let getter = self.own_member(symbol, arguments, &format!("get{}{rest}", head.to_uppercase()));
                getter.or(self.own_member(symbol, arguments, &format!("is{}{rest}", head.to_uppercase())))
            }
            (Accessors::Methods, Accessors::Properties) if name.starts_with("get") => {
                self.own_member(symbol, arguments, &(head.to_lowercase() + rest))
            }
            _ => Value::Unknown,
        }
    }

    /// Looks along the lineage, after skipping its first `skip` types.
    pub fn type_member(&mut self, instance: &Value, skip: usize, name: &'a str) -> Value {
        let mut found = Value::Unknown;
        for ancestor in self.lineage(instance).iter().skip(skip) {
            let own = match ancestor {
                Value::Instance(symbol, arguments) => {
                    self.own_member(*symbol, arguments, name).or(self.accessor(*symbol, arguments, name))
                }
                Value::Unknown => continue,
                other => self.member(other, name),
            };
            let only_assigned = |symbol: Sym| self.project.facts[symbol.file].def(symbol.def).is_assigned;
            let is_final = own.is_known() && !own.symbols().any(only_assigned);
            found = found.or(own);
            if is_final {
                break;
            }
        }
        found
    }

    fn own_member(&mut self, symbol: Sym, arguments: &Arguments, name: &str) -> Value {
        let bound = self.facts(symbol.file).bound(symbol.def, name);
        let own = bound
            .fold(Value::Unknown, |all, binding| all.or(self.eval(symbol.file, binding.expr, arguments)));
        let has_it = |facts: &'a Facts, extension: &Extension| {
            extension.members.iter().copied().find(|member| facts.name(facts.def(*member).name) == name)
        };
        let mut extended = self.extensions(symbol, has_it);
        // A type's own method hides one of that name from a trait.
        if extended.iter().any(|(_, extension, _)| extension.base == UNKNOWN) {
            extended.retain(|(_, extension, _)| extension.base == UNKNOWN);
        }
        extended
            .into_iter()
            .fold(own, |all, (file, _, def)| all.or(Value::Symbol(Sym { file, def }, arguments.clone())))
    }

    /// The type's extensions in which `pick` finds something.
    fn extensions<T>(
        &mut self,
        symbol: Sym,
        pick: impl Fn(&'a Facts, &Extension) -> Option<T>,
    ) -> Vec<(FileId, &'a Extension, T)> {
        if !self.project.layout.language(symbol.file).traits.extends_types {
            return Vec::new();
        }
        let facts = self.facts(symbol.file);
        let namesakes = self.extensions_named(facts.name(facts.def(symbol.def).name)).iter();
        let extensions = namesakes.filter_map(|&(file, at)| {
            // Noted by the type's name, which any change to such a file's extensions marks.
            let facts = &*self.project.facts[file];
            let extension = &facts.extensions[at as usize];
            let picked = pick(facts, extension)?;
            self.eval(file, extension.of, &None)
                .symbols()
                .any(|it| it == symbol)
                .then_some((file, extension, picked))
        });
        extensions.collect()
    }

    /// The instance, then those of its bases, each after all that extend it.
    pub(super) fn lineage(&mut self, instance: &Value) -> Rc<[Value]> {
        let Value::Instance(symbol, arguments) = instance else { return Rc::new([instance.clone()]) };
        if let Some(known) = self.lineages.get(symbol).filter(|_| arguments.is_none()) {
            return known.clone();
        } else if self.searching.contains(&(*symbol, "")) {
            self.cuts += 1;
            return Rc::new([instance.clone()]);
        }
        self.searching.push((*symbol, ""));
        // Depth first from the last base, and then turned round. It does not recurse, so a long chain is cut
        // at one length wherever it is entered.
        let (cuts, mut lineage, mut seen) = (self.cuts, Vec::new(), FxHashSet::from_iter([*symbol]));
        let mut open = vec![(instance.clone(), self.bases(*symbol, arguments))];
        while let Some((_, bases)) = open.last_mut() {
            match bases.pop() {
                Some(Value::Instance(base, arguments)) => {
                    if seen.len() < MAX_LINEAGE && seen.insert(base) {
                        let bases = self.bases(base, &arguments);
                        open.push((Value::Instance(base, arguments), bases));
                    }
                }
                Some(other) => lineage.push(other),
                None => lineage.extend(open.pop().map(|(done, _)| done)),
            }
        }
        lineage.reverse();
        self.searching.pop();
        let lineage: Rc<[Value]> = lineage.into();
        if arguments.is_none() && self.cuts == cuts {
            self.lineages.insert(*symbol, lineage.clone());
        }
        lineage
    }

    /// What the type itself extends or implements.
    fn bases(&mut self, symbol: Sym, arguments: &Arguments) -> Vec<Value> {
        let declared = self.facts(symbol.file).def(symbol.def).bases.iter().map(|base| (symbol.file, *base));
        let implemented =
            self.extensions(symbol, |_, added| Some(added.base).filter(|base| *base != UNKNOWN));
        let all = declared.chain(implemented.into_iter().map(|(file, _, base)| (file, base)));
        all.flat_map(|(file, base)| self.eval(file, base, arguments).alternatives().to_vec()).collect()
    }
}
