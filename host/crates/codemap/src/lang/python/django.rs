//! Django: the strings that name code, in settings, URLconfs and relations between models.
//!
//! They are read in any project. Their imports lead somewhere only in one that uses Django.

use ruff_python_ast::{self as ast, Expr as Py, Stmt};

use super::{Reader, Scope, at, last_name};
use crate::facts::{Expr, ExprId, How, IMPLIED, ImportMode, TOP};
use crate::tree::{FileId, Tree, folders_above, is_under, join, parent};

/// Before a module's dotted name.
pub const MODULE: &str = "django:";
/// Before an app's label, for its models. Without a label it is the file's own app.
pub const MODELS: &str = "models:";

pub fn is_settings(path: &str, source: &str) -> bool {
    path.contains("settings") || ["\nINSTALLED_APPS", "\nMIDDLEWARE"].iter().any(|name| source.contains(name))
}

/// The `models` module of an app, without its ending. An app's label is the name of its package.
pub fn models_of(tree: &Tree, root: &str, from: FileId, label: &str) -> Vec<String> {
    let apps: Vec<&str> = if label.is_empty() {
        folders_above(tree.path(from)).take(3).collect()
    } else {
        tree.folders_named(label).filter(|path| is_under(parent(path), root)).collect()
    };
    apps.into_iter().map(|app| join(app, "models")).collect()
}

impl Reader<'_> {
    /// After the statement has been walked.
    pub(super) fn note_setting(&mut self, statement: &Stmt) {
        let (target, values) = match statement {
            _ if self.scope == Scope::Function => return,
            Stmt::Assign(ast::StmtAssign { targets, value, .. }) if let [target] = &targets[..] => {
                (target, std::slice::from_ref(&**value))
            }
            Stmt::AugAssign(ast::StmtAugAssign { target, value, .. })
            | Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                (&**target, std::slice::from_ref(&**value))
            }
            Stmt::Expr(added)
                if let Py::Call(call) = &*added.value
                    && let Py::Attribute(method) = &*call.func
                    && matches!(&*method.attr, "append" | "insert" | "extend" | "update") =>
            {
                (&*method.value, &call.arguments.args[..])
            }
            _ => return,
        };
        let name = self.text(target).split(['[', '.']).next().unwrap_or_default();
        let is_setting = self.is_settings && !name.contains(char::is_lowercase);
        if !is_setting
            && !name.starts_with("handler4")
            && !matches!(name, "handler500" | "default_app_config")
        {
            return;
        }
        let outer = self.out.from;
        self.out.from = self.out.find(TOP, name).unwrap_or(outer);
        let mut pending = Vec::from_iter(values);
        while let Some(value) = pending.pop() {
            match value {
                Py::StringLiteral(text) if name.ends_with("_MODEL") => self.model(text),
                Py::StringLiteral(text) if name.ends_with("APPS") || name.ends_with("URLCONF") => {
                    self.dotted(text)
                }
                Py::StringLiteral(text) if text.value.to_str().contains('.') => self.dotted(text),
                Py::List(ast::ExprList { elts, .. }) | Py::Tuple(ast::ExprTuple { elts, .. }) => {
                    pending.extend(elts)
                }
                Py::Dict(entries) => pending.extend(entries.iter_values()),
                Py::BinOp(sum) => pending.extend([&*sum.left, &*sum.right]),
                Py::If(choice) => pending.extend([&*choice.body, &*choice.orelse]),
                _ => {}
            }
        }
        self.out.from = outer;
    }

    pub(super) fn note_django_call(&mut self, call: &ast::ExprCall) {
        let keyword = |name| call.arguments.find_keyword(name).map(|keyword| &keyword.value);
        match (last_name(&call.func), &*call.arguments.args) {
            ("include" | "import_string", [Py::StringLiteral(path), ..]) => self.dotted(path),
            ("include", [Py::Tuple(pair), ..]) if let Some(Py::StringLiteral(path)) = pair.elts.first() => {
                self.dotted(path);
            }
            ("setdefault", [Py::StringLiteral(key), Py::StringLiteral(path)])
                if key.value.to_str() == "DJANGO_SETTINGS_MODULE" =>
            {
                self.dotted(path);
            }
            ("ForeignKey" | "OneToOneField" | "ManyToManyField", given) if self.scope != Scope::Function => {
                // A migration names a model as it once was.
                let is_of_model = !self.source.contains("migrations.Migration");
                let named = [given.first().or(keyword("to")), keyword("through")].into_iter().flatten();
                named
                    .filter_map(Py::as_string_literal_expr)
                    .filter(|_| is_of_model)
                    .for_each(|text| self.model(text));
            }
            ("get_model", [Py::StringLiteral(label)]) => self.model(label),
            _ => {}
        }
    }

    /// A module, or a name in one.
    fn dotted(&mut self, text: &ast::ExprStringLiteral) {
        let path = text.value.to_str();
        if path.split('.').all(is_identifier) {
            self.implied_module(&format!("{MODULE}{path}"), ImportMode::Lazy, at(text));
            if let Some((module, name)) = path.rsplit_once('.') {
                let module =
                    self.implied_module(&format!("{MODULE}{module}"), ImportMode::Declaration, at(text));
                self.out.use_member(module, name, How::GIVES, at(text));
            }
        }
    }

    /// `Model` or `app.Model`.
    fn model(&mut self, text: &ast::ExprStringLiteral) {
        let (label, name) = text.value.to_str().split_once('.').unwrap_or(("", text.value.to_str()));
        let models = self.implied_module(&format!("{MODELS}{label}"), ImportMode::Declaration, at(text));
        self.out.use_member(models, name, How::GIVES, at(text));
    }

    pub(super) fn implied_module(&mut self, specifier: &str, mode: ImportMode, offset: u32) -> ExprId {
        let import = self.out.import(&format!("{IMPLIED}{specifier}"), None, mode, offset);
        self.out.expr(Expr::Import(import))
    }
}

fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}
