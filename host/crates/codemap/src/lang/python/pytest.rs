//! pytest: a parameter of a test or fixture asks for the nearest fixture of its name.
//!
//! A fixture is bound under a key that no code can spell, so that nothing else is taken for one.

use ruff_python_ast::{self as ast, Expr as Py, Stmt};

use super::{Reader, Scope, at, last_name};
use crate::facts::{DefId, Expr, ExprId, How, ImportMode, TOP, UNKNOWN};
use crate::tree::{file_name, folders_above};

/// Stands for each fixture that runs without being asked for.
const AUTOUSE: &str = "*";

pub struct Fixtures {
    /// The folders, from the file's own up, that may have a `conftest.py`.
    depth: usize,
    is_conftest: bool,
    /// The file, then each `conftest.py`. Made on first need.
    modules: Vec<ExprId>,
}

impl Fixtures {
    /// `None` for a file that pytest has no part in.
    pub fn of(path: &str, source: &str) -> Option<Self> {
        let name = file_name(path);
        let is_conftest = name == "conftest.py";
        let is_collected = name.starts_with("test_") || name.ends_with("_test.py");
        let takes_part =
            is_conftest || source.contains("pytest") || (is_collected && !source.contains("TestCase"));
        takes_part.then(|| Self { depth: folders_above(path).count(), is_conftest, modules: Vec::new() })
    }
}

fn key(name: &str) -> String {
    format!("fixture {name}")
}

fn strings(value: &Py) -> Vec<&ast::ExprStringLiteral> {
    match value {
        Py::List(ast::ExprList { elts, .. }) | Py::Tuple(ast::ExprTuple { elts, .. }) => {
            elts.iter().filter_map(Py::as_string_literal_expr).collect()
        }
        _ => Vec::from_iter(value.as_string_literal_expr()),
    }
}

impl<'s> Reader<'s> {
    /// Declares the function if it is a fixture, and gives its parameters what their fixtures give.
    pub(super) fn note_fixtures(
        &mut self,
        function: &ast::StmtFunctionDef,
        def: Option<DefId>,
        parameters: &mut [(&'s str, ExprId)],
    ) {
        let Some(def) = def.filter(|_| self.fixtures.is_some()) else { return };
        let decorators = || function.decorator_list.iter().map(|decorator| &decorator.expression);
        let calls = |name| {
            decorators().filter_map(Py::as_call_expr).filter(move |call| last_name(&call.func) == name)
        };
        let option = |name| Some(&calls("fixture").next()?.arguments.find_keyword(name)?.value);
        let is_fixture =
            calls("fixture").next().is_some() || decorators().any(|bare| last_name(bare) == "fixture");
        let renamed = option("name").and_then(Py::as_string_literal_expr).map(|name| name.value.to_str());
        let own_name = is_fixture.then(|| renamed.unwrap_or(&function.name));
        if let Some(name) = own_name {
            let (scope, itself) = (self.out.def(def).parent, self.out.expr(Expr::Def(def)));
            self.out.bind(scope, &key(name), itself);
            if option("autouse").and_then(Py::as_boolean_literal_expr).is_some_and(|flag| flag.value) {
                self.out.bind(scope, &key(AUTOUSE), itself);
            }
        } else if function.name.starts_with("test") {
            for holder in self.fixture_holders(at(function)) {
                self.out.use_member(holder, &key(AUTOUSE), How::GIVES, at(&function.name));
            }
        } else {
            return;
        }
        let direct = calls("parametrize").filter(|call| call.arguments.find_keyword("indirect").is_none());
        let given = direct.filter_map(|call| call.arguments.args.first()).flat_map(strings);
        let given = Vec::from_iter(given.flat_map(|names| names.value.to_str().split(',').map(str::trim)));
        for (declared, (name, value)) in function.parameters.iter().zip(parameters) {
            if !declared.is_variadic()
                && declared.default().is_none()
                && *name != "self"
                && !given.contains(name)
            {
                // A fixture that asks for its own name gets the one that it overrides.
                let fixture = self.fixture(name, own_name == Some(name), at(declared.name()));
                let returned = self.out.call(fixture);
                let yielded = self.out.element(returned);
                if declared.annotation().is_none() {
                    *value = self.out.either(returned, yielded);
                }
            }
        }
    }

    pub(super) fn note_pytest_call(&mut self, call: &ast::ExprCall) {
        match (last_name(&call.func), &*call.arguments.args) {
            ("usefixtures" | "getfixturevalue", names) => {
                for name in names.iter().filter_map(Py::as_string_literal_expr) {
                    self.fixture(name.value.to_str(), false, at(name));
                }
            }
            // `patch.object(Cart, "save")` and `monkeypatch.setattr(Cart, "save", …)`.
            (
                "object" | "setattr" | "delattr" | "spy",
                [of @ (Py::Name(_) | Py::Attribute(_)), Py::StringLiteral(name), ..],
            ) if ["patch", "mocker"].iter().any(|word| self.text(&*call.func).contains(word)) => {
                let of = self.value(of, How::VALUE);
                self.out.use_member(of, name.value.to_str(), How::GIVES, at(name));
            }
            _ => {}
        }
    }

    /// An import of a fixture makes it the importer's too.
    pub(super) fn note_imported_fixture(&mut self, module: ExprId, name: &str) {
        if self.fixtures.is_some() && self.scope == Scope::Module && name.starts_with(char::is_lowercase) {
            let fixture = self.out.member(module, &key(name));
            self.out.bind(TOP, &key(name), fixture);
        }
    }

    pub(super) fn note_plugins(&mut self, statement: &Stmt) {
        if let (Stmt::Assign(assignment), Some(_)) = (statement, &self.fixtures)
            && assignment.targets.first().is_some_and(|target| self.text(target) == "pytest_plugins")
        {
            for plugin in strings(&assignment.value) {
                let module = self.implied_module(plugin.value.to_str(), ImportMode::Lazy, at(plugin));
                self.out.facts.globs.push((TOP, module));
            }
        }
    }

    fn fixture(&mut self, name: &str, skips_nearest: bool, offset: u32) -> ExprId {
        let holders = self.fixture_holders(offset).into_iter().skip(usize::from(skips_nearest));
        let found = holders.rev().fold(UNKNOWN, |farther, holder| {
            let nearer = self.out.member(holder, &key(name));
            self.out.otherwise(nearer, farther)
        });
        self.out.refer(found, How::GIVES, offset)
    }

    /// The nearest first.
    fn fixture_holders(&mut self, offset: u32) -> Vec<ExprId> {
        let Some(mut fixtures) = self.fixtures.take() else { return Vec::new() };
        if fixtures.modules.is_empty() {
            fixtures.modules.push(self.out.expr(Expr::Scope(TOP)));
            for up in usize::from(fixtures.is_conftest)..fixtures.depth {
                let conftest = format!("{}conftest", ".".repeat(up + 1));
                fixtures.modules.push(self.implied_module(&conftest, ImportMode::Declaration, offset));
            }
        }
        let class =
            if let Scope::Class(class) = self.scope { class } else { self.method.map(|method| method.class) };
        let class = class.map(|class| self.out.instance_of_def(class));
        let holders = class.into_iter().chain(fixtures.modules.iter().copied()).collect();
        self.fixtures = Some(fixtures);
        holders
    }
}
