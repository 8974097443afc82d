//! From an annotation to a value of that type.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{Expr as Py, Operator};

use super::{Reader, last_name};
use crate::facts::{Expr, ExprId, FOREIGN, How, UNKNOWN};

impl Reader<'_> {
    pub(super) fn annotation(&mut self, annotation: &Py) -> ExprId {
        self.type_named(annotation, How::TYPE)
    }

    pub(super) fn type_named(&mut self, annotation: &Py, how: How) -> ExprId {
        if !self.out.enter() {
            return UNKNOWN;
        }
        let value = match annotation {
            Py::StringLiteral(quoted) => {
                let parsed = quoted
                    .as_single_part_string()
                    .map(|it| ruff_python_parser::parse_string_annotation(self.source, it));
                parsed.and_then(Result::ok).map_or(UNKNOWN, |parsed| self.annotation(parsed.expr()))
            }
            Py::BinOp(union) if union.op == Operator::BitOr => {
                let sides = vec![self.annotation(&union.left), self.annotation(&union.right)];
                self.out.any(sides)
            }
            Py::List(parameters) => {
                parameters.iter().for_each(|it| _ = self.annotation(it));
                UNKNOWN
            }
            Py::Subscript(generic) => {
                let arguments = generic
                    .slice
                    .as_tuple_expr()
                    .map_or(std::slice::from_ref(&*generic.slice), |it| &it.elts);
                let of = self.value(&generic.value, how);
                self.generic(of, last_name(&generic.value), arguments)
            }
            _ => {
                let of = self.value(annotation, how);
                match (last_name(annotation), self.scope, self.method) {
                    ("Any" | "object" | "Final" | "TypeAlias", ..) => UNKNOWN,
                    ("Self", super::Scope::Class(Some(class)), _)
                    | ("Self", _, Some(super::Method { class, .. })) => self.out.instance_of_def(class),
                    _ => self.out.instance(of),
                }
            }
        };
        self.out.leave();
        value
    }

    fn generic(&mut self, of: ExprId, name: &str, arguments: &[Py]) -> ExprId {
        let typed = match name {
            "Literal" => 0,
            "Annotated" => 1,
            _ => arguments.len(),
        };
        arguments.iter().skip(typed).for_each(|it| self.visit_expr(it));
        if let ("type" | "Type", [class @ (Py::Name(_) | Py::Attribute(_))]) = (name, arguments) {
            let class = self.value(class, How::TYPE);
            return self.out.held(class);
        }
        let values: Vec<_> = arguments.iter().take(typed).map(|it| self.annotation(it)).collect();
        let (first, last) =
            (values.first().copied().unwrap_or(UNKNOWN), values.last().copied().unwrap_or(UNKNOWN));
        let standard = match name.to_lowercase().as_str() {
            "literal" => FOREIGN,
            "optional" | "union" | "annotated" | "classvar" | "final" | "required" | "notrequired" => {
                return self.out.any(values);
            }
            "awaitable" | "coroutine" => last,
            "callable" => self.out.function(Vec::new(), last),
            "dict" | "defaultdict" | "ordereddict" | "mapping" | "mutablemapping" => self.out.container(last),
            "list" | "set" | "frozenset" | "tuple" | "deque" | "sequence" | "mutablesequence"
            | "collection" | "iterable" | "iterator" | "generator" | "asynciterable" | "asynciterator"
            | "asyncgenerator" => self.out.container(first),
            _ => UNKNOWN,
        };
        let own = self.out.expr(Expr::Instance(of, values.into()));
        self.out.either(own, standard)
    }
}
