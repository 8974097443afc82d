//! Signatures, arguments, and what makes a name's absence unsure.

use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::Ranged;

use super::{Reader, Scope, at, last_name};
use crate::contracts::{Arguments, Parameter, Passing, Receiver, Signature};
use crate::facts::{DefId, ExprId, TOP};
use crate::lang::strictness::{Members, Strictness};

pub const STRICTNESS: Strictness = Strictness {
    closes_modules: true,
    members: |_| Members::Dynamic,
    is_built_in: |name| {
        name.starts_with("__") || ruff_python_stdlib::builtins::is_python_builtin(name, u8::MAX, true)
    },
    doubts_arguments: |_| None,
    may_be_dialect: |_| false,
    ..Strictness::LENIENT
};

/// Decorators that leave a function's parameters, or a class's members, as they are written.
const PLAIN_DECORATORS: &str = "staticmethod classmethod abstractmethod overload override final cache lru_cache contextmanager asynccontextmanager dataclass";
/// A module with one of these may make names as it runs.
const MAKES_NAMES: [&str; 9] = [
    "globals()",
    "locals()",
    "vars()",
    "sys.modules",
    "exec(",
    "__path__",
    "global_enum",
    "._convert_(",
    "__builtins__",
];
const CATCHES_MISFITS: [&str; 6] =
    ["ImportError", "ModuleNotFoundError", "AttributeError", "NameError", "TypeError", "Exception"];
const TESTS_THE_SETTING: [&str; 7] = ["hasattr", "version", "VERSION", "platform", "find_spec", "PY2", "PY3"];

impl Reader<'_> {
    pub(super) fn note_signature(&mut self, def: DefId, function: &ast::StmtFunctionDef) {
        let declared = &function.parameters;
        let groups = [
            (&declared.posonlyargs, Passing::Position),
            (&declared.args, Passing::Either),
            (&declared.kwonlyargs, Passing::Keyword),
        ];
        let all = groups
            .into_iter()
            .flat_map(|(group, passing)| group.iter().map(move |parameter| (parameter, passing)));
        let parameters = all.map(|(parameter, passing)| Parameter {
            name: self.out.name(parameter.name()),
            passing,
            is_optional: parameter.default.is_some(),
            annotation: None,
        });
        let parameters = parameters.collect();
        let has = |name| function.decorator_list.iter().any(|decorator| decorator_name(decorator) == name);
        self.out.facts.contracts.required.extend(has("abstractmethod").then_some(def));
        let receiver = if self.scope == Scope::Module || has("staticmethod") {
            Receiver::None
        } else if has("classmethod") {
            Receiver::Class
        } else {
            Receiver::Instance
        };
        let signature = Signature {
            parameters,
            receiver,
            takes_more: declared.vararg.is_some(),
            takes_any_keyword: declared.kwarg.is_some(),
            gathers_keywords: false,
            is_async: function.is_async,
            is_wrapped: !are_plain(&function.decorator_list) || &*function.name == "__new__",
            returns: Vec::new(),
        };
        self.out.facts.contracts.signatures.push((def, signature));
    }

    pub(super) fn note_call(&mut self, callee: ExprId, call: &ast::ExprCall) {
        let ast::Arguments { args, keywords, .. } = &call.arguments;
        let positional = args.iter().filter(|argument| !argument.is_starred_expr()).count();
        let named: Box<[_]> =
            keywords.iter().filter_map(|keyword| Some(self.out.name(keyword.arg.as_ref()?))).collect();
        let has_spread = positional < args.len() || named.len() < keywords.len();
        let name_end = u32::from(call.func.end()).saturating_sub(1);
        self.out.note_call(
            callee,
            Arguments { positional: positional as u32, keywords: named, has_spread },
            name_end,
        );
    }

    pub(super) fn note_class(&mut self, def: DefId, class: &ast::StmtClassDef) {
        self.note_fields(def, class);
        let is_hook = |statement: &Stmt| {
            statement.as_function_def_stmt().is_some_and(|method| method.name.starts_with("__getattr"))
        };
        if !are_plain(&class.decorator_list) || !class.keywords().is_empty() || class.body.iter().any(is_hook)
        {
            self.out.facts.contracts.open_scopes.push(def);
        }
    }

    pub(super) fn note_guard(&mut self, statement: &Stmt) {
        let has_any = |text: &str, marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
        let guarded = match statement {
            Stmt::Try(attempt) => {
                let catches = attempt.handlers.iter().any(|ast::ExceptHandler::ExceptHandler(handler)| {
                    handler.type_.as_deref().is_none_or(|caught| has_any(self.text(caught), &CATCHES_MISFITS))
                });
                // A handler's fallback may never run.
                attempt.handlers.last().filter(|_| catches).map(Ranged::end)
            }
            Stmt::With(with) => {
                let expects = with.items.iter().any(|item| has_any(self.text(item), &CATCHES_MISFITS));
                expects.then(|| with.end())
            }
            Stmt::If(branch) => has_any(self.text(&*branch.test), &TESTS_THE_SETTING).then(|| branch.end()),
            Stmt::Global(global) => {
                let names = Vec::from_iter(global.names.iter().map(|name| self.out.name(name)));
                self.out.facts.contracts.late_names.extend(names);
                None
            }
            _ => None,
        };
        if let Some(end) = guarded {
            self.out.guard(at(statement)..end.into());
        }
    }

    pub(super) fn note_module(&mut self) {
        let has_hook = self
            .out
            .facts
            .bindings
            .iter()
            .any(|binding| binding.scope == TOP && self.out.facts.name(binding.name) == "__getattr__");
        if has_hook || MAKES_NAMES.iter().any(|mark| self.source.contains(mark)) {
            self.out.facts.contracts.open_scopes.push(TOP);
        }
    }
}

pub(super) fn decorator_name(decorator: &ast::Decorator) -> &str {
    last_name(decorator.expression.as_call_expr().map_or(&decorator.expression, |call| &call.func))
}

fn are_plain(decorators: &[ast::Decorator]) -> bool {
    decorators
        .iter()
        .all(|decorator| PLAIN_DECORATORS.split(' ').any(|plain| plain == decorator_name(decorator)))
}
