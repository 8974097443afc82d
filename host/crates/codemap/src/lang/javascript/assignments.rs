//! Assignments, some of which declare: CommonJS exports, prototypes and `this.x`.

use oxc_ast::ast::{self, AssignmentTarget, Expression};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::declarations::body_of;
use super::outline::kind_of;
use super::{NO_THIS, Reader, This, key_name};
use crate::facts::{DefId, Expr, ExprId, How, Kind, TOP, UNKNOWN, WHOLE_MODULE};

impl Reader<'_> {
    pub(super) fn assignment(&mut self, assignment: &ast::AssignmentExpression<'_>) -> ExprId {
        let (value, span) = (&assignment.right, assignment.span);
        let target = match &assignment.left {
            AssignmentTarget::StaticMemberExpression(target) => target,
            AssignmentTarget::AssignmentTargetIdentifier(name) => {
                let expected = self.name(name, How::VALUE);
                let value = self.held(value, expected);
                self.assign(self.symbol_of(name), value);
                return value;
            }
            other => {
                self.visit_assignment_target(other);
                return self.value(value, UNKNOWN);
            }
        };
        let name = &*target.property.name;
        if name == "exports" && self.is_global(&target.object, "module") {
            return self.export_whole(value, span);
        } else if self.is_exports(&target.object) {
            let module = self.out.expr(Expr::Scope(TOP));
            self.export(TOP, "default", module);
            return self.export_value(name, value, span);
        } else if let Some(owner) = self.owner(&target.object).filter(|_| self.returns.is_none()) {
            let this = self.this_of(owner);
            match value {
                Expression::ObjectExpression(object) if name == "prototype" => {
                    self.object_members(owner, object, UNKNOWN);
                    return UNKNOWN;
                }
                // In `a.x = a.y = function () {}`, both are methods.
                _ if kind_of(last_assigned(value), Kind::Property) == Kind::Method => {
                    let def = self.out.define_member(owner, name, Kind::Method, target.property.span.start);
                    let value = self.within(Some(def), span, body_of(value), |reader| {
                        reader.method_value(value, this, UNKNOWN)
                    });
                    self.out.assign(def, value);
                    return value;
                }
                _ => {}
            }
        }
        let of = self.value(&target.object, UNKNOWN);
        let member = self.out.use_member(of, name, How::VALUE, target.property.span.start);
        let value = self.held(value, member);
        if let (Expression::ThisExpression(_), Some(class)) = (&target.object, self.this.class) {
            let known = self.out.find(class, name);
            let def = known.or_else(|| {
                (!self.is_typescript).then(|| self.out.define_member(class, name, Kind::Property, span.start))
            });
            if let Some(def) = def.filter(|def| !self.is_typescript || self.out.def(*def).value == UNKNOWN) {
                self.out.def(def).is_assigned |= known.is_none();
                self.out.assign(def, value);
            }
        }
        value
    }

    pub(super) fn is_global(&self, value: &Expression<'_>, name: &str) -> bool {
        matches!(value, Expression::Identifier(it) if it.name == name && self.symbol_of(it).is_none())
    }

    pub(super) fn is_exports(&self, value: &Expression<'_>) -> bool {
        self.is_global(value, "exports")
            || matches!(value, Expression::StaticMemberExpression(it) if it.property.name == "exports" && self.is_global(&it.object, "module"))
    }

    /// The symbol of this file in `A` or `A.prototype`.
    fn owner(&self, value: &Expression<'_>) -> Option<DefId> {
        match value {
            Expression::Identifier(name) => self.defs.get(&self.symbol_of(name)?).copied(),
            Expression::StaticMemberExpression(it) if it.property.name == "prototype" => {
                self.owner(&it.object)
            }
            _ => None,
        }
    }

    /// Exports a name as it is. Any other value becomes a symbol.
    pub(super) fn export_value(&mut self, name: &str, value: &Expression<'_>, span: Span) -> ExprId {
        let inner = value.get_inner_expression();
        let exported = match inner {
            Expression::Identifier(local) => {
                if let Expression::TSAsExpression(cast) = value {
                    self.typed(&cast.type_annotation);
                }
                self.meaning(local)
            }
            // Compilers begin a module with `exports.a = exports.b = void 0`.
            _ if self.required_by(inner).is_some()
                || matches!(inner, Expression::AssignmentExpression(_))
                || inner.is_void() =>
            {
                self.value(value, UNKNOWN)
            }
            _ => {
                let own_name = match inner {
                    _ if name != "default" => None,
                    Expression::FunctionExpression(it) => it.id.as_ref(),
                    Expression::ClassExpression(it) => it.id.as_ref(),
                    _ => None,
                };
                let def = self.out.define(
                    TOP,
                    None,
                    own_name.map_or(name, |it| &it.name),
                    kind_of(value, Kind::Constant),
                    span.start,
                );
                self.note_value(Some(def), value);
                let held = self
                    .within(Some(def), span, body_of(value), |this| this.initializer(def, value, UNKNOWN));
                self.out.assign(def, held);
                // Whoever uses `memo(Card)` uses `Card`.
                let wrapped =
                    wrapped_component(inner).and_then(|it| self.defs.get(&self.symbol_of(it)?)).copied();
                let all = wrapped.into_iter().chain([def]).map(|def| self.out.expr(Expr::Def(def))).collect();
                self.out.def(def).is_exported = true;
                self.out.any(all)
            }
        };
        self.export(TOP, name, exported);
        exported
    }

    /// `Object.assign(module.exports, {…})`.
    pub(super) fn export_assigned(&mut self, call: &ast::CallExpression<'_>) -> Option<ExprId> {
        let [target, added] = &call.arguments[..] else { return None };
        let is_it = call.callee.is_specific_member_access("Object", "assign")
            && self.is_exports(target.as_expression()?);
        Some(self.export_whole(
            added.as_expression().filter(|it| is_it && matches!(it, Expression::ObjectExpression(_)))?,
            call.span,
        ))
    }

    /// `module.exports = value`.
    pub(super) fn export_whole(&mut self, value: &Expression<'_>, span: Span) -> ExprId {
        let Expression::ObjectExpression(object) = value.get_inner_expression() else {
            let whole = self.export_value("default", value, span);
            self.export(TOP, WHOLE_MODULE, whole);
            self.out.facts.globs.push((TOP, whole));
            return whole;
        };
        // In `const api = module.exports = {}`, what is added to `api` is exported.
        if self.out.from != TOP {
            let variable = self.out.expr(Expr::Def(self.out.from));
            self.out.facts.globs.push((TOP, variable));
        }
        let module = self.out.expr(Expr::Scope(TOP));
        self.export(TOP, "default", module);
        self.with_this(This { value: module, ..NO_THIS }, |this| {
            for property in &object.properties {
                match property {
                    ast::ObjectPropertyKind::ObjectProperty(it) if let Some(name) = key_name(&it.key) => {
                        _ = this.export_value(&name, &it.value, it.span())
                    }
                    ast::ObjectPropertyKind::SpreadProperty(spread) => {
                        let all = this.value(&spread.argument, UNKNOWN);
                        this.out.facts.globs.push((TOP, all));
                    }
                    _ => this.visit_object_property_kind(property),
                }
            }
        });
        module
    }
}

fn last_assigned<'e, 'a>(value: &'e Expression<'a>) -> &'e Expression<'a> {
    let inner = |it: &&'e Expression<'a>| {
        if let Expression::AssignmentExpression(it) = it { Some(&it.right) } else { None }
    };
    std::iter::successors(Some(value), inner).last().unwrap_or(value)
}

fn wrapped_component<'e, 'a>(value: &'e Expression<'a>) -> Option<&'e ast::IdentifierReference<'a>> {
    let Expression::CallExpression(call) = value else { return None };
    let wrapped = call.arguments.first()?.as_expression()?;
    wrapped
        .get_identifier_reference()
        .filter(|it| it.name.starts_with(char::is_uppercase))
        .or_else(|| wrapped_component(wrapped))
}
