//! Statements, and the definitions and imports among them.

use std::mem::{replace, take};

use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::Ranged;

use super::{Method, Reader, Scope, at, last_name};
use crate::facts::{DefId, Expr, ExprId, How, ImportMode, Kind, TOP, UNKNOWN};

impl<'s> Reader<'s> {
    pub(super) fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::FunctionDef(it) => {
                self.define(statement, &it.name, Kind::Function, &it.body, |this, def| this.function(it, def))
            }
            Stmt::ClassDef(it) => {
                self.define(statement, &it.name, Kind::Class, &it.body, |this, def| this.class(it, def))
            }
            Stmt::Import(import) => import.names.iter().for_each(|alias| self.import(alias)),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Assign(it) => self.assignment(statement, &it.targets, None, Some(&it.value)),
            Stmt::AnnAssign(it) => self.assignment(
                statement,
                std::slice::from_ref(&it.target),
                Some(&it.annotation),
                it.value.as_deref(),
            ),
            Stmt::AugAssign(it) => {
                self.note_all(&it.target, &it.value);
                visitor::walk_stmt(self, statement);
            }
            Stmt::TypeAlias(it) => self.define(statement, &*it.name, Kind::Type, &[], |this, def| {
                let alias = this.annotation(&it.value);
                def.into_iter().for_each(|def| this.out.def(def).alias = alias);
                UNKNOWN
            }),
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => {
                let value = self.value(value, How::VALUE);
                self.returns.extend(Some(self.out.held(value)).filter(|it| *it != UNKNOWN));
            }
            Stmt::For(it) => self.branch(|this| {
                this.iterate(&it.target, &it.iter);
                this.visit_body(&it.body);
                this.visit_body(&it.orelse);
            }),
            Stmt::With(it) => {
                for item in &it.items {
                    let manager = self.value(&item.context_expr, How::VALUE);
                    if let Some(target) = &item.optional_vars {
                        let enter = self.implied(
                            manager,
                            if it.is_async { "__aenter__" } else { "__enter__" },
                            at(item),
                        );
                        // `contextmanager` turns what a generator yields into the value.
                        let entered = vec![self.out.call(enter), self.out.element(manager)];
                        let entered = self.out.any(entered);
                        self.store(target, entered);
                    }
                }
                self.visit_body(&it.body);
            }
            Stmt::If(it) if last_name(&it.test) == "TYPE_CHECKING" => {
                let mode = replace(&mut self.import_mode, ImportMode::TypesOnly);
                self.visit_body(&it.body);
                self.import_mode = mode;
                self.branch(|this| {
                    it.elif_else_clauses.iter().for_each(|it| this.visit_elif_else_clause(it))
                });
            }
            Stmt::Try(it) => self.branch(|this| {
                this.visit_body(&it.body);
                for ast::ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    let caught = handler.type_.as_ref().map_or(UNKNOWN, |it| this.instance_of_any(it));
                    handler.name.iter().for_each(|name| this.bind(this.text(name), caught));
                    this.visit_body(&handler.body);
                }
                this.visit_body(&it.orelse);
                this.visit_body(&it.finalbody);
            }),
            Stmt::If(_) | Stmt::While(_) | Stmt::Match(_) => {
                self.branch(|this| visitor::walk_stmt(this, statement))
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn branch(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = replace(&mut self.in_branch, true);
        walk(self);
        self.in_branch = outer;
    }

    /// The symbol that a definition of this name makes here, if it makes one.
    fn symbol(&mut self, name: &impl Ranged, kind: Kind) -> Option<DefId> {
        let (parent, kind) = match (self.scope, kind) {
            _ if name.range().is_empty() => return None,
            (Scope::Module, _) => (TOP, kind),
            (Scope::Class(Some(class)), Kind::Function) => (class, Kind::Method),
            (Scope::Class(Some(class)), Kind::Variable) => (class, Kind::Property),
            (Scope::Class(Some(class)), _) => (class, kind),
            _ => return None,
        };
        let (def, line) =
            (self.out.define_member(parent, self.text(name), kind, at(name)), self.out.line(at(name)));
        // A method above may have assigned to it.
        let symbol = self.out.def(def);
        if take(&mut symbol.is_assigned) {
            (symbol.kind, symbol.line) = (kind, line);
        }
        Some(def)
    }

    /// Gives `name` what `walk` returns. Uses within `walk` are the new symbol's.
    pub(super) fn define(
        &mut self,
        whole: &Stmt,
        name: &impl Ranged,
        kind: Kind,
        body: &[Stmt],
        walk: impl FnOnce(&mut Self, Option<DefId>) -> ExprId,
    ) {
        let (def, outer) = (self.symbol(name, kind), self.out.from);
        self.out.from = def.unwrap_or(outer);
        let value = walk(self, def);
        self.out.from = outer;
        match def {
            Some(def) => {
                self.out.span(def, at(whole)..whole.end().into(), body.first().map(at));
                self.out.assign(def, value);
                if self.scope != Scope::Module {
                    self.class_names.declare(self.text(name), self.out.expr(Expr::Def(def)));
                }
            }
            None => {
                let value = self.out.held(value);
                self.bind(self.text(name), value);
            }
        }
    }

    /// Binds a name without making a symbol.
    pub(super) fn bind(&mut self, name: &'s str, value: ExprId) {
        match self.scope {
            Scope::Module => self.out.bind(TOP, name, value),
            Scope::Class(_) => self.class_names.declare(name, value),
            Scope::Function => {
                let earlier = self.locals.get(name).filter(|_| self.in_branch).unwrap_or(UNKNOWN);
                self.locals.declare(name, self.out.either(earlier, value));
            }
        }
    }

    fn function(&mut self, function: &ast::StmtFunctionDef, def: Option<DefId>) -> ExprId {
        let decorated = |names: &[&str]| {
            function.decorator_list.iter().any(|it| names.contains(&last_name(&it.expression)))
        };
        function.decorator_list.iter().for_each(|it| self.decorator(it));
        let block = self.locals.open();
        self.type_parameters(function.type_params.as_deref());
        let mut parameters = self.parameters(&function.parameters);
        self.note_fixtures(function, def, &mut parameters);
        let declared = function.returns.as_ref().map(|it| self.annotation(it));

        if self.scope == Scope::Class(None) && !function.name.starts_with("__") {
            self.out.redefine(
                self.class_names.get(BASES).unwrap_or(UNKNOWN),
                &function.name,
                at(&function.name),
            );
        }

        let method = self.method;
        if let (Scope::Class(class), Some((receiver, value))) =
            (self.scope, parameters.first_mut().filter(|_| !decorated(&["staticmethod"])))
        {
            self.method = class.map(|class| Method { class, receiver });
            *value = match class {
                Some(class)
                    if decorated(&["classmethod", "classproperty"]) || &*function.name == "__new__" =>
                {
                    self.class_value(class)
                }
                Some(class) => self.out.instance_of_def(class),
                None => self.class_names.get(BASES).unwrap_or(UNKNOWN),
            };
        }
        if let Some(def) = def {
            self.note_signature(def, function);
            let receivers = usize::from(self.scope != Scope::Module && !decorated(&["staticmethod"]));
            let declared = function
                .parameters
                .iter()
                .zip(&mut parameters)
                .skip(receivers)
                .filter(|(it, _)| !it.is_variadic());
            let slots = declared.map(|(declared, (name, value))| {
                let slot = declared.annotation().is_none().then(|| self.out.slot());
                slot.into_iter().for_each(|slot| self.out.widen(slot, replace(value, slot)));
                (*name, slot)
            });
            let slots = slots.collect();
            self.arguments.parameters.insert(def, slots);
        }
        let mut bound = Bound::default();
        bound.visit_body(&function.body);
        bound.names.into_iter().for_each(|name| self.locals.declare(self.text(name), UNKNOWN));
        parameters.iter().for_each(|(name, value)| self.locals.declare(name, *value));

        let lazy = self.import_mode.max(ImportMode::Lazy);
        let outer = (
            replace(&mut self.scope, Scope::Function),
            take(&mut self.class_names),
            take(&mut self.in_branch),
        );
        let (mode, returns) = (replace(&mut self.import_mode, lazy), take(&mut self.returns));
        self.visit_body(&function.body);
        let found = replace(&mut self.returns, returns);
        (self.scope, self.class_names, self.in_branch) = outer;
        (self.method, self.import_mode) = (method, mode);
        self.locals.close(block);

        let returns = declared.filter(|it| *it != UNKNOWN).unwrap_or_else(|| self.out.any(found));
        let is_property = function
            .decorator_list
            .iter()
            .map(|it| last_name(&it.expression))
            .any(|it| it.ends_with("property") || it == "setter");
        self.out.facts.contracts.getters.extend(def.filter(|_| is_property));
        if is_property { returns } else { self.out.function(Vec::new(), returns) }
    }

    pub(super) fn class_value(&mut self, class: DefId) -> ExprId {
        let class = self.out.expr(Expr::Def(class));
        self.out.held(class)
    }

    pub(super) fn parameters(&mut self, parameters: &ast::Parameters) -> Vec<(&'s str, ExprId)> {
        let values = parameters.iter().map(|parameter| {
            let default = parameter.default().map(|it| self.value(it, How::VALUE));
            let default = default
                .filter(|_| parameter.default().is_some_and(|it| !it.is_literal_expr()))
                .map(|it| self.out.held(it));
            let value = parameter.annotation().map(|it| self.annotation(it)).or(default).unwrap_or(UNKNOWN);
            (
                self.text(parameter.name()),
                if parameter.is_variadic() { self.out.container(value) } else { value },
            )
        });
        values.collect()
    }

    fn type_parameters(&mut self, parameters: Option<&ast::TypeParams>) {
        for parameter in parameters.into_iter().flat_map(|it| &it.type_params) {
            let bound = parameter
                .as_type_var()
                .and_then(|it| it.bound.as_ref())
                .map_or(UNKNOWN, |it| self.value(it, How::TYPE));
            self.locals.declare(self.text(parameter.name()), self.out.held(bound));
        }
    }

    fn decorator(&mut self, decorator: &ast::Decorator) {
        match &decorator.expression {
            ast::Expr::Call(call) => {
                self.patched(call);
                let callee = self.value(&call.func, How::DECORATOR);
                self.note_call(callee, call);
                self.visit_arguments(&call.arguments);
            }
            other => _ = self.value(other, How::DECORATOR),
        }
    }

    fn class(&mut self, class: &ast::StmtClassDef, def: Option<DefId>) -> ExprId {
        class.decorator_list.iter().for_each(|it| self.decorator(it));
        let block = self.locals.open();
        self.type_parameters(class.type_params.as_deref());
        let bases: Vec<_> = class.bases().iter().map(|base| self.base(base)).collect();
        // What made such a base may have added members.
        let is_made = class.bases().iter().any(ast::Expr::is_call_expr);
        self.out.facts.contracts.open_scopes.extend(def.filter(|_| is_made));
        class.keywords().iter().for_each(|keyword| self.visit_keyword(keyword));
        let outer = (replace(&mut self.scope, Scope::Class(def)), take(&mut self.class_names));
        match def {
            Some(def) => {
                self.note_class(def, class);
                self.out.def(def).bases.extend(bases);
            }
            None => self.class_names.declare(BASES, self.out.any(bases)),
        }
        self.visit_body(&class.body);
        (self.scope, self.class_names) = outer;
        self.locals.close(block);
        UNKNOWN
    }

    fn import(&mut self, alias: &ast::Alias) {
        let import = self.out.import(&alias.name, None, self.import_mode, at(alias));
        let (name, import) = match (&alias.asname, self.text(&alias.name).split_once('.')) {
            (Some(name), _) => (self.text(name), import),
            (None, Some((top, _))) => (top, self.out.import(top, None, ImportMode::Declaration, at(alias))),
            (None, None) => (self.text(&alias.name), import),
        };
        let module = self.out.expr(Expr::Import(import));
        self.bind(name, module);
    }

    fn import_from(&mut self, from: &ast::StmtImportFrom) {
        let specifier = ".".repeat(from.level as usize) + from.module.as_deref().unwrap_or_default();
        for alias in &from.names {
            let member = Some(&*alias.name).filter(|name| *name != "*");
            let import = self.out.import(&specifier, member, self.import_mode, at(alias));
            let module = self.out.expr(Expr::Import(import));
            match member {
                Some(member) => {
                    let value = self.out.use_member(module, member, How::IMPORTS, at(alias));
                    self.note_imported_fixture(module, member);
                    self.bind(self.text(alias.asname.as_ref().unwrap_or(&alias.name)), value);
                }
                None => self.out.facts.globs.push((TOP, module)),
            }
        }
    }

    /// A class that a method of a class makes, as in `Manager.from_queryset(…)`, is taken to extend that class.
    fn base(&mut self, written: &ast::Expr) -> ExprId {
        let base = self.type_named(written, How::EXTENDS);
        let facts = &self.out.facts;
        if let Expr::Instance(made, _) = facts.expr(base)
            && let Expr::Call(factory) = facts.expr(*made)
            && let Expr::Member(class, _) = facts.expr(*factory)
        {
            let maker = self.out.instance(*class);
            return self.out.otherwise(base, maker);
        }
        base
    }
}

/// Among the names of a class that is no symbol: an instance of its bases.
const BASES: &str = "";

/// The names that a function assigns anywhere, and so are local all through it.
#[derive(Default)]
struct Bound<'ast> {
    names: Vec<&'ast ast::ExprName>,
    /// Declared `global` or `nonlocal`.
    outer: Vec<&'ast str>,
}

impl<'ast> Bound<'ast> {
    fn target(&mut self, target: &'ast ast::Expr) {
        match target {
            ast::Expr::Name(name) if !self.outer.contains(&&*name.id) => self.names.push(name),
            ast::Expr::Tuple(ast::ExprTuple { elts, .. }) | ast::Expr::List(ast::ExprList { elts, .. }) => {
                elts.iter().for_each(|it| self.target(it))
            }
            ast::Expr::Starred(starred) => self.target(&starred.value),
            _ => {}
        }
    }
}

impl<'ast> StatementVisitor<'ast> for Bound<'ast> {
    fn visit_stmt(&mut self, statement: &'ast Stmt) {
        match statement {
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => return,
            Stmt::Global(ast::StmtGlobal { names, .. }) | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.outer.extend(names.iter().map(ast::Identifier::as_str));
            }
            Stmt::Assign(it) => it.targets.iter().for_each(|target| self.target(target)),
            Stmt::AnnAssign(ast::StmtAnnAssign { target, .. }) | Stmt::For(ast::StmtFor { target, .. }) => {
                self.target(target)
            }
            Stmt::With(it) => {
                it.items.iter().filter_map(|item| item.optional_vars.as_ref()).for_each(|it| self.target(it))
            }
            _ => {}
        }
        statement_visitor::walk_stmt(self, statement);
    }
}
