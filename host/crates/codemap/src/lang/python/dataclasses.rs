//! The constructor that Python writes for a dataclass or a named tuple, as a signature of the class.

use ruff_python_ast::{self as ast, Expr as Py, Stmt};

use super::{Reader, last_name};
use crate::contracts::{Parameter, Passing, Signature};
use crate::facts::DefId;

fn flag(call: Option<&ast::ExprCall>, name: &str) -> Option<bool> {
    Some(call?.arguments.find_keyword(name)?.value.as_boolean_literal_expr()?.value)
}

impl Reader<'_> {
    /// A class with other bases or decorators may have more fields, and gets none.
    pub(super) fn note_fields(&mut self, def: DefId, class: &ast::StmtClassDef) {
        let options = match (&class.decorator_list[..], class.bases()) {
            ([], [base]) if last_name(base) == "NamedTuple" => None,
            ([only], []) if super::contracts::decorator_name(only) == "dataclass" => {
                only.expression.as_call_expr()
            }
            _ => return,
        };
        if flag(options, "init") == Some(false) || !class.keywords().is_empty() {
            return;
        }
        let (mut parameters, mut is_keyword_only) = (Vec::new(), flag(options, "kw_only") == Some(true));
        for declared in class.body.iter().filter_map(Stmt::as_ann_assign_stmt) {
            let annotation = self.text(&*declared.annotation);
            let value = declared.value.as_deref();
            let field = value.and_then(Py::as_call_expr).filter(|call| last_name(&call.func) == "field");
            if annotation.ends_with("KW_ONLY") {
                is_keyword_only = true;
            } else if !annotation.contains("ClassVar") && flag(field, "init") != Some(false) {
                let has_default = |call: &ast::ExprCall| {
                    let mut names = call.arguments.keywords.iter().map(|keyword| keyword.arg.as_ref());
                    names.any(|name| name.is_none_or(|name| name.starts_with("default")))
                };
                let is_named = flag(field, "kw_only").unwrap_or(is_keyword_only);
                parameters.push(Parameter {
                    name: self.out.name(self.text(&*declared.target)),
                    passing: if is_named { Passing::Keyword } else { Passing::Either },
                    is_optional: field.map_or(value.is_some(), has_default),
                    annotation: None,
                });
            }
        }
        parameters.sort_by_key(|parameter| parameter.passing == Passing::Keyword);
        // Pydantic's dataclasses know aliases, and drop what they do not know.
        let is_wrapped = self.source.contains("pydantic");
        self.out
            .facts
            .contracts
            .signatures
            .push((def, Signature { parameters, is_wrapped, ..Signature::default() }));
    }
}
