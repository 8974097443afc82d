//! The uses in an expression, and what it gives.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr as Py};

use super::arguments::Passed;
use super::{Reader, at, last_name};
use crate::facts::{Expr, ExprId, FOREIGN, How, ImportMode, TOP, UNKNOWN};

impl Reader<'_> {
    /// `how` is the use of the expression as a whole.
    pub(super) fn value(&mut self, expr: &Py, how: How) -> ExprId {
        if !self.out.enter() {
            return UNKNOWN;
        }
        let value = match expr {
            Py::Name(name) => {
                let local = self.class_names.get(&name.id).or_else(|| self.locals.get(&name.id));
                let value = local.unwrap_or_else(|| self.out.lookup(TOP, &name.id));
                self.out.refer(value, how, at(name))
            }
            Py::Attribute(it) => {
                let of = self.value(&it.value, How::VALUE);
                match self
                    .method
                    .filter(|method| &*it.attr == "__class__" && self.text(&*it.value) == method.receiver)
                {
                    Some(method) => self.class_value(method.class),
                    None => {
                        let of = self.or_duck(&it.value, of);
                        self.out.use_member(of, &it.attr, how, at(&it.attr))
                    }
                }
            }
            Py::Call(call) => self.call(call),
            Py::Await(it) => self.value(&it.value, How::VALUE),
            Py::Named(it) => {
                let value = self.value(&it.value, How::VALUE);
                let held = self.out.held(value);
                self.bind(self.text(&*it.target), held);
                held
            }
            Py::BoolOp(it) => self.any_of(&it.values),
            Py::If(it) => {
                self.visit_expr(&it.test);
                self.any_of([&*it.body, &*it.orelse])
            }
            Py::List(ast::ExprList { elts, .. })
            | Py::Tuple(ast::ExprTuple { elts, .. })
            | Py::Set(ast::ExprSet { elts, .. }) => {
                let element = self.any_of(elts);
                self.out.container(element)
            }
            Py::Dict(it) => {
                it.iter_keys().flatten().for_each(|key| self.visit_expr(key));
                let element = self.any_of(it.iter_values());
                self.out.container(element)
            }
            Py::ListComp(ast::ExprListComp { elt, generators, .. })
            | Py::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Py::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(generators, None, elt)
            }
            Py::DictComp(it) => self.comprehension(&it.generators, it.key.as_deref(), &it.value),
            Py::Subscript(it) => {
                let of = self.value(&it.value, How::VALUE);
                self.visit_expr(&it.slice);
                let item = self.implied(of, "__getitem__", at(it));
                let item = vec![
                    self.out.call(item),
                    if it.slice.is_slice_expr() { self.out.held(of) } else { self.out.element(of) },
                ];
                self.out.any(item)
            }
            Py::Lambda(it) => {
                let block = self.locals.open();
                let parameters = it.parameters.as_ref().map(|it| self.parameters(it)).unwrap_or_default();
                parameters.into_iter().for_each(|(name, value)| self.locals.declare(name, value));
                let returns = self.any_of([&*it.body]);
                self.locals.close(block);
                self.out.function(Vec::new(), returns)
            }
            Py::Yield(ast::ExprYield { value: Some(value), .. }) => {
                let element = self.any_of([&**value]);
                self.returns.push(self.out.container(element));
                UNKNOWN
            }
            Py::StringLiteral(_) | Py::BytesLiteral(_) | Py::NumberLiteral(_) => FOREIGN,
            _ => {
                visitor::walk_expr(self, expr);
                if expr.is_f_string_expr() { FOREIGN } else { UNKNOWN }
            }
        };
        self.out.leave();
        value
    }

    /// A method that syntax calls, such as `__iter__`.
    pub(super) fn implied(&mut self, of: ExprId, method: &str, offset: u32) -> ExprId {
        if of == UNKNOWN {
            UNKNOWN
        } else {
            self.out.use_member(of, method, How::CALLS.and(How::QUIET), offset)
        }
    }

    /// A call such as `mock.patch("a.b.c")` uses what its strings name.
    pub(super) fn patched(&mut self, call: &ast::ExprCall) {
        self.note_django_call(call);
        self.note_pytest_call(call);
        let ("patch" | "setattr", Some(Py::StringLiteral(path))) =
            (last_name(&call.func), call.arguments.args.first())
        else {
            return;
        };
        let mut names = path.value.to_str().split('.');
        let top = names
            .next()
            .filter(|it| !it.is_empty())
            .map(|top| self.out.import(top, None, ImportMode::Declaration, at(path)));
        let top = top.map_or(FOREIGN, |import| self.out.expr(Expr::Import(import)));
        names.fold(top, |of, name| self.out.use_member(of, name, How::GIVES, at(path)));
    }

    fn any_of<'e>(&mut self, all: impl IntoIterator<Item = &'e Py>) -> ExprId {
        let values = all.into_iter().filter_map(|expr| {
            let value = self.value(expr, How::VALUE);
            // A literal among them is a fallback, and says nothing of the others.
            (value != FOREIGN && value != UNKNOWN).then(|| self.out.held(value))
        });
        let values = values.collect();
        self.out.any(values)
    }

    /// An instance of a class, or of one in a tuple, as `except` and `isinstance` take them.
    pub(super) fn instance_of_any(&mut self, classes: &Py) -> ExprId {
        let classes = match classes {
            Py::Tuple(tuple) => self.any_of(tuple),
            class => self.value(class, How::VALUE),
        };
        self.out.instance(classes)
    }

    fn comprehension(&mut self, generators: &[ast::Comprehension], key: Option<&Py>, element: &Py) -> ExprId {
        let block = self.locals.open();
        let outer =
            (std::mem::replace(&mut self.scope, super::Scope::Function), std::mem::take(&mut self.in_branch));
        for generator in generators {
            self.iterate(&generator.target, &generator.iter);
            generator.ifs.iter().for_each(|condition| self.visit_expr(condition));
        }
        key.into_iter().for_each(|key| self.visit_expr(key));
        let element = self.any_of([element]);
        (self.scope, self.in_branch) = outer;
        self.locals.close(block);
        self.out.container(element)
    }

    pub(super) fn iterate(&mut self, target: &Py, over: &Py) {
        let paired = over.as_call_expr().and_then(|call| match (&*call.func, &*call.arguments.args) {
            (Py::Attribute(method), []) if &*method.attr == "items" => Some((&*method.value, Some(method))),
            (Py::Name(function), [counted]) if &*function.id == "enumerate" => Some((counted, None)),
            _ => None,
        });
        let (targets, container) = match (target, paired) {
            (Py::Tuple(pair), Some((container, method))) if pair.len() == 2 => {
                let container = self.value(container, How::VALUE);
                method
                    .into_iter()
                    .for_each(|it| _ = self.out.use_member(container, &it.attr, How::CALLS, at(&it.attr)));
                (&pair.elts[..], container)
            }
            _ => (std::slice::from_ref(target), self.value(over, How::VALUE)),
        };
        let iterator = self.implied(container, "__iter__", at(over));
        let containers = vec![self.out.held(container), self.out.call(iterator)];
        let containers = self.out.any(containers);
        let element = if container == UNKNOWN { UNKNOWN } else { self.out.element(containers) };
        for (position, target) in targets.iter().enumerate() {
            self.declare_all(target);
            self.store(target, if position + 1 == targets.len() { element } else { UNKNOWN });
        }
    }

    fn declare_all(&mut self, target: &Py) {
        match target {
            Py::Name(name) if self.scope == super::Scope::Function => {
                self.locals.declare(self.text(name), UNKNOWN)
            }
            Py::Tuple(ast::ExprTuple { elts, .. }) | Py::List(ast::ExprList { elts, .. }) => {
                elts.iter().for_each(|it| self.declare_all(it))
            }
            Py::Starred(starred) => self.declare_all(&starred.value),
            _ => {}
        }
    }

    fn call(&mut self, call: &ast::ExprCall) -> ExprId {
        self.patched(call);
        let callee = self.value(&call.func, How::CALLS);
        self.note_call(callee, call);
        let mut called = self.out.call(callee);
        if call.func.is_name_expr()
            && matches!(self.out.facts.expr(callee), Expr::Call(_) | Expr::Instance(..))
        {
            let method = self.implied(callee, "__call__", at(&*call.func));
            let result = self.out.call(method);
            called = self.out.either(called, result);
        }
        for keyword in &call.arguments.keywords {
            let value = self.value(&keyword.value, How::VALUE);
            // A keyword to a class may be one of its fields, as in a dataclass.
            if let Some(name) =
                keyword.arg.as_ref().filter(|_| last_name(&call.func).starts_with(char::is_uppercase))
            {
                self.out.use_member(called, name, How::GIVES.and(How::KEYWORD), at(name));
            }
            keyword
                .arg
                .iter()
                .for_each(|name| self.arguments.pass(callee, Passed::Named(self.text(name)), value));
        }
        let is_receiver =
            |this: &Self, expr: &Py| this.method.filter(|method| this.text(expr) == method.receiver);
        match (last_name(&call.func), &*call.arguments.args, &*call.func) {
            ("isinstance", [Py::Name(name), classes], Py::Name(_))
                if let Some(earlier) = self.locals.get(&name.id) =>
            {
                let (earlier, narrowed) = (self.out.held(earlier), self.instance_of_any(classes));
                self.locals.declare(self.text(name), self.out.either(earlier, narrowed));
                FOREIGN
            }
            ("cast", [declared, value], _) => {
                self.visit_expr(value);
                self.annotation(declared)
            }
            ("type", [value], Py::Name(_)) if let Some(method) = is_receiver(self, value) => {
                self.class_value(method.class)
            }
            ("import_module", [Py::StringLiteral(name)], _) if !name.value.to_str().starts_with('.') => {
                let import = self.out.import(
                    name.value.to_str(),
                    None,
                    self.import_mode.max(ImportMode::Lazy),
                    at(name),
                );
                self.out.expr(Expr::Import(import))
            }
            (name, arguments, function) => {
                let values: Vec<_> = arguments.iter().map(|it| self.value(it, How::VALUE)).collect();
                values
                    .iter()
                    .enumerate()
                    .for_each(|(at, value)| self.arguments.pass(callee, Passed::At(at), *value));
                let first = self.out.held(values.first().copied().unwrap_or(UNKNOWN));
                let passed_on = match (name, function) {
                    ("super", Py::Name(_)) => {
                        return self.method.map_or(UNKNOWN, |it| self.out.expr(Expr::Super(it.class)));
                    }
                    ("list" | "tuple" | "set" | "sorted" | "reversed" | "iter", Py::Name(_))
                    | ("copy" | "deepcopy" | "partial", _) => first,
                    ("next", Py::Name(_)) => self.out.element(first),
                    ("append" | "extend", Py::Attribute(method)) => {
                        arguments.iter().for_each(|added| self.note_all(&method.value, added));
                        if name == "append" {
                            self.put_in(&method.value, first);
                        }
                        UNKNOWN
                    }
                    _ => return called,
                };
                self.out.either(called, passed_on)
            }
        }
    }
}
