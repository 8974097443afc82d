//! Evaluates a file's expressions against the whole project.
//!
//! Invariant: another file's facts are read only through `facts`, which notes the dependency. That
//! is what lets an edit relink only the files that it can affect.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::project::{Project, extension_key};
use super::value::{Arguments, Sym, Value};
use crate::facts::{CALL, Expr, ExprId, Facts, Kind, TOP, UNKNOWN, WHOLE_MODULE};
use crate::lang::Accessors;
use crate::resolve::{Export, Target};
use crate::tree::FileId;

const MAX_DEPTH: u32 = 150;
/// Steps for one reference, so that no tangle of types takes long.
const FUEL: u32 = 20_000;

pub struct Evaluator<'a> {
    pub project: &'a Project<'a>,
    /// The files, and names of extended types, that the results rest on.
    pub consulted: FxHashSet<u32>,
    /// It tells an untyped value's class by the members that are used on it.
    pub(super) infers: bool,
    /// It takes each scope to have only the names that are spelled out.
    pub(super) ignores_macros: bool,
    /// `None` while it is being worked out.
    memo: FxHashMap<(FileId, ExprId), Option<Value>>,
    pub(super) lineages: FxHashMap<Sym, Rc<[Value]>>,
    pub(super) searching: Vec<(Sym, &'a str)>,
    /// How often a cycle or a limit cut evaluation short. What was cut is not remembered.
    pub(super) cuts: u32,
    depth: u32,
    fuel: u32,
}

impl<'a> Evaluator<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        let (consulted, memo, lineages, searching) = Default::default();
        Self {
            project,
            consulted,
            infers: false,
            ignores_macros: false,
            memo,
            lineages,
            searching,
            cuts: 0,
            depth: 0,
            fuel: FUEL,
        }
    }

    /// Forgets each value that inferring may change.
    pub(super) fn begin_to_infer(&mut self) {
        self.infers = true;
        let facts = self.project.facts;
        self.memo.retain(|(file, expr), value| {
            value.as_ref().is_some_and(|value| *value != Value::Unknown)
                && !matches!(facts[*file].expr(*expr), Expr::Untyped(..))
        });
    }

    pub fn facts(&mut self, file: FileId) -> &'a Facts {
        self.consulted.insert(file);
        &self.project.facts[file]
    }

    /// The extensions, anywhere in the project, of types with this name.
    pub(super) fn extensions_named(&mut self, name: &str) -> &'a [(FileId, u32)] {
        self.consulted.insert(extension_key(name));
        self.project.extensions.get(name)
    }

    /// By the rules of the language of `file`. A file of this name may come or go, so the name is noted.
    pub(super) fn inner_module(&mut self, file: FileId, module: &Target, name: &str) -> Option<Target> {
        self.consulted.insert(extension_key(name));
        self.project.layout.resolver(file).inner(&self.project.layout.tree, module, name)
    }

    /// Evaluates with a fresh budget.
    pub fn resolve(&mut self, file: FileId, expr: ExprId) -> Value {
        self.fuel = FUEL;
        let value = self.eval(file, expr, &None);
        self.memo.insert((file, expr), Some(value.clone()));
        value
    }

    /// Runs one step of a search that may recurse, unless the budget is spent.
    pub(super) fn step(&mut self, step: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth >= MAX_DEPTH || self.fuel == 0 {
            self.cuts += 1;
            return Value::Unknown;
        }
        (self.depth, self.fuel) = (self.depth + 1, self.fuel - 1);
        let value = step(self);
        self.depth -= 1;
        value
    }

    pub fn eval(&mut self, file: FileId, expr: ExprId, arguments: &Arguments) -> Value {
        if expr == UNKNOWN {
            return Value::Unknown;
        } else if arguments.is_some() {
            return self.step(|this| this.compute(file, expr, arguments));
        }
        match self.memo.get(&(file, expr)) {
            Some(Some(value)) => return value.clone(),
            Some(None) => {
                self.cuts += 1;
                return Value::Unknown;
            }
            None => self.memo.insert((file, expr), None),
        };
        let cuts = self.cuts;
        let value = self.step(|this| this.compute(file, expr, &None));
        if self.cuts == cuts {
            self.memo.insert((file, expr), Some(value.clone()))
        } else {
            self.memo.remove(&(file, expr))
        };
        value
    }

    fn compute(&mut self, file: FileId, expr: ExprId, arguments: &Arguments) -> Value {
        let facts = self.facts(file);
        match facts.expr(expr) {
            Expr::Unknown => Value::Unknown,
            Expr::Foreign => Value::Foreign,
            Expr::Def(def) => Value::Symbol(Sym { file, def: *def }, arguments.clone()),
            Expr::Import(import) => self.import(file, *import),
            Expr::Required(import) => {
                let module = self.import(file, *import);
                self.member(&module, WHOLE_MODULE).or(module)
            }
            Expr::Scope(scope) => Value::Module(file, *scope),
            Expr::Lookup(scope, name) => self.lookup(file, *scope, facts.name(*name)),
            Expr::Visible(visible) => self.visible(file, visible),
            Expr::Scopes(_) => Value::Unknown,
            Expr::Member(of, name) => {
                let of = self.eval(file, *of, arguments);
                self.member(&of, facts.name(*name))
            }
            Expr::Call(callee) => {
                let callee = self.eval(file, *callee, arguments);
                self.call(&callee)
            }
            Expr::Instance(of, given) => {
                let of = self.eval(file, *of, &None);
                let given: Rc<[Value]> = given.iter().map(|it| self.eval(file, *it, arguments)).collect();
                self.instance(&of, &given.iter().any(Value::is_known).then_some(given))
            }
            Expr::TypeParameter(position, bound) => {
                let given =
                    arguments.as_ref().and_then(|all| all.get(*position as usize)).filter(|it| it.is_known());
                given.cloned().unwrap_or_else(|| self.eval(file, *bound, &None))
            }
            Expr::Super(class) => Value::Super(Sym { file, def: *class }),
            Expr::Function { .. } | Expr::Record(_) => Value::Shape(file, expr, arguments.clone()),
            Expr::Parameter(function, position) => {
                let function = self.eval(file, *function, arguments);
                self.parameter(&function, *position as usize)
            }
            Expr::Container(element) => Value::Container(Rc::new(self.eval(file, *element, arguments))),
            Expr::Element(container) => {
                let container = self.eval(file, *container, arguments);
                self.element(&container)
            }
            Expr::Either(one, other) => {
                self.eval(file, *one, arguments).or(self.eval(file, *other, arguments))
            }
            Expr::Otherwise(first, second) => match self.eval(file, *first, arguments) {
                found if found.is_known() => found,
                _ => self.eval(file, *second, arguments),
            },
            Expr::Untyped(value, duck) => {
                let known = self.eval(file, *value, arguments);
                self.untyped(file, *value, known, *duck)
            }
            Expr::Having(members) => self.having(file, members),
            Expr::Same(value) => {
                let value = self.eval(file, *value, arguments);
                self.content(&value)
            }
        }
    }

    pub(super) fn import(&mut self, file: FileId, import: u32) -> Value {
        let facts = self.facts(file);
        let specifier = facts.name(facts.imports[import as usize].specifier);
        let layout = self.project.layout;
        let (resolver, tree) = (layout.resolver(file), &layout.tree);
        let each =
            resolver.each_imported(tree, file, specifier).into_iter().map(|other| Value::Module(other, TOP));
        match Vec::from_iter(each) {
            several if several.is_empty() => Self::module(&resolver.import(tree, file, specifier), file),
            several => Value::Any(several.into()),
        }
    }

    pub(super) fn module(target: &Target, seen_from: FileId) -> Value {
        match target {
            Target::Module(file, scope) => Value::Module(*file, *scope),
            Target::Folder(folder) => Value::Folder(*folder, seen_from),
            Target::External { .. } | Target::Asset | Target::Data(_) => Value::Foreign,
            Target::Missing => Value::Unknown,
        }
    }

    /// What a named symbol holds.
    pub fn content(&mut self, value: &Value) -> Value {
        value.map(|value| {
            let Value::Symbol(symbol, arguments) = value else { return value.clone() };
            let facts = self.facts(symbol.file);
            let def = facts.def(symbol.def);
            if def.kind == Kind::Module {
                return Value::Module(symbol.file, symbol.def);
            }
            let held = self.eval(symbol.file, def.value, arguments);
            let held = self.step(|this| this.content(&held));
            let first_member = facts.bindings.partition_point(|binding| binding.scope < symbol.def);
            let has_members =
                facts.bindings.get(first_member).is_some_and(|binding| binding.scope == symbol.def);
            match def.kind {
                _ if def.is_type || has_members => Value::Type(*symbol).or(held),
                Kind::Type => self.eval(symbol.file, def.alias, &None),
                _ => held,
            }
        })
    }

    pub fn instance(&mut self, of: &Value, arguments: &Arguments) -> Value {
        of.map(|of| match of {
            Value::Type(symbol) => Value::Instance(*symbol, arguments.clone()),
            Value::Symbol(symbol, _) => {
                let def = self.facts(symbol.file).def(symbol.def);
                if def.is_type {
                    Value::Instance(*symbol, arguments.clone())
                } else if def.kind == Kind::Type || def.alias != UNKNOWN {
                    self.eval(symbol.file, def.alias, arguments)
                } else {
                    let held = self.content(of);
                    self.step(|this| this.instance(&held, arguments))
                }
            }
            Value::Foreign | Value::Extended(..) => of.clone(),
            _ => Value::Unknown,
        })
    }

    fn call(&mut self, callee: &Value) -> Value {
        self.content(callee).map(|callee| match callee {
            Value::Type(symbol) if self.facts(symbol.file).def(symbol.def).is_type => {
                Value::Instance(*symbol, None)
            }
            Value::Shape(file, expr, arguments) => match self.facts(*file).expr(*expr) {
                Expr::Function { returns, .. } => self.eval(*file, *returns, arguments),
                _ => Value::Unknown,
            },
            // Only the accessor of a record's field, or of Kotlin's property, is called so.
            Value::Instance(..) | Value::Container(_)
                if self.project.language.traits.accessors == Accessors::Methods =>
            {
                callee.clone()
            }
            Value::Instance(..) => {
                let signature = self.member(callee, CALL);
                self.step(|this| this.call(&signature))
            }
            Value::Extended(..) => callee.clone(),
            Value::Returning(value) => (**value).clone(),
            _ => Value::Unknown,
        })
    }

    fn parameter(&mut self, function: &Value, position: usize) -> Value {
        self.content(function).map(|function| {
            let signature = match function {
                Value::Shape(file, expr, arguments) => {
                    let Expr::Function { parameters, .. } = self.facts(*file).expr(*expr) else {
                        return Value::Unknown;
                    };
                    return self.eval(*file, parameters.get(position).copied().unwrap_or(UNKNOWN), arguments);
                }
                Value::Type(class) | Value::Super(class) => {
                    self.member(function, self.project.layout.language(class.file).traits.constructor)
                }
                Value::Instance(..) => self.member(function, CALL),
                _ => return Value::Unknown,
            };
            self.step(|this| this.parameter(&signature, position))
        })
    }

    fn element(&mut self, container: &Value) -> Value {
        self.content(container).map(|container| match container {
            Value::Container(element) => (**element).clone(),
            Value::Instance(..) => {
                self.lineage(container).iter().fold(Value::Unknown, |all, base| match base {
                    Value::Container(element) => all.or((**element).clone()),
                    _ => all,
                })
            }
            _ => Value::Unknown,
        })
    }

    /// A bare name: in its module, in the package that the file shares, or a module in scope everywhere.
    fn lookup(&mut self, file: FileId, scope: u32, name: &'a str) -> Value {
        let layout = self.project.layout;
        if name.ends_with('!') {
            return self.published(file, name).or(self.provided(file, name));
        }
        let in_package = || {
            layout.tree.folder(crate::tree::parent(layout.tree.path(file))).map(|it| Value::Folder(it, file))
        };
        let package = in_package().filter(|_| layout.language(file).traits.folder_is_scope);
        let in_package = package.as_ref().map(|package| self.member(package, name)).filter(Value::is_known);
        let found = in_package.or_else(|| self.in_module(Sym { file, def: scope }, name, false));
        if let Some(found) = found.as_ref().filter(|found| found.is_known()) {
            return found.clone();
        }
        let unbound = layout.resolver(file).unbound(file, name).map(|target| Self::module(&target, file));
        let imported = || package.and_then(|_| self.package_named(file, name));
        unbound.or_else(imported).or(found).unwrap_or(Value::Foreign)
    }

    /// A global that a framework imports by itself, or that another script of the page declares.
    pub(super) fn provided(&mut self, file: FileId, global: &'a str) -> Value {
        let (layout, Some(name)) = (self.project.layout, global.strip_suffix('!')) else {
            return Value::Unknown;
        };
        let providers = layout.resolver(file).providers(&layout.tree, file, name);
        providers.into_iter().fold(Value::Unknown, |found, (provider, export)| {
            let key = match export {
                Export::Named => name,
                Export::Default => "default",
                Export::Global => global,
            };
            found.or(self.in_module(Sym { file: provider, def: TOP }, key, false).unwrap_or(Value::Unknown))
        })
    }

    /// Go imports a package by its path, and its name is whatever its files say.
    fn package_named(&mut self, file: FileId, name: &str) -> Option<Value> {
        (0..self.facts(file).imports.len() as u32).find_map(|import| {
            let package = self.import(file, import);
            let Value::Folder(folder, _) = package else { return None };
            let mut files =
                self.project.layout.tree.folders[folder as usize].files.iter().map(|it| self.facts(*it));
            files.any(|facts| facts.package.is_some_and(|it| facts.name(it) == name)).then_some(package)
        })
    }

    /// A global of TypeScript, or a Rust macro. That is in scope by the order of modules, and its crate
    /// is a close bound on that.
    fn published(&mut self, file: FileId, name: &str) -> Value {
        let resolver = self.project.layout.resolver(file);
        let all = self.extensions_named(name);
        let is_own = all.iter().any(|(home, _)| *home == file);
        all.iter().fold(Value::Foreign, |found, &(home, extension)| {
            let facts = self.facts(home);
            let def = facts.extensions[extension as usize].members.first().copied().unwrap_or(TOP);
            let in_crate = resolver.unbound(file, "crate") == resolver.unbound(home, "crate");
            let is_near = if is_own { home == file } else { in_crate || facts.def(def).is_exported };
            let is_in_scope =
                is_near && self.project.layout.language(home) == self.project.layout.language(file);
            if is_in_scope { found.or(Value::Symbol(Sym { file: home, def }, None)) } else { found }
        })
    }
}
