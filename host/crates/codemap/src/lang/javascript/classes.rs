//! Classes and their members.

use oxc_ast::ast::{self, ClassElement, MethodDefinitionKind};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::declarations::body_of;
use super::outline::kind_of;
use super::{Reader, This, key_name};
use crate::facts::{DefId, Expr, ExprId, How, Kind, UNKNOWN};

impl Reader<'_> {
    /// Without `def` the class is no symbol, and stands for its base.
    pub(super) fn class(&mut self, class: &ast::Class<'_>, def: Option<DefId>) -> ExprId {
        self.visit_decorators(&class.decorators);
        self.type_parameters(class.type_parameters.as_deref(), true);
        let (mut bases, mut extended) = (Vec::new(), UNKNOWN);
        if let Some(heritage) = &class.heritage {
            extended = self.used(&heritage.expression, How::EXTENDS);
            let name = heritage.expression.get_identifier_reference().map_or("", |it| &it.name);
            bases.push(self.generic(extended, name, heritage.type_arguments.as_deref()));
        }
        for implemented in &class.implements {
            bases.push(self.type_reference(
                &implemented.expression,
                implemented.type_arguments.as_deref(),
                How::IMPLEMENTS,
            ));
        }
        let itself = def.map_or(extended, |def| self.out.expr(Expr::Def(def)));
        let itself = self.out.held(itself);
        if let Some(name) = class.id.as_ref().filter(|name| self.def_of(name).is_none()) {
            self.assign(name.symbol_id.get(), itself);
        }
        let this = match def {
            Some(def) => {
                self.out.def(def).bases.extend(bases);
                self.note_component(class, def);
                if class.body.body.iter().any(|element| matches!(element, ClassElement::TSIndexSignature(_)))
                {
                    self.out.facts.contracts.open_scopes.push(def);
                }
                if class.r#abstract || class.declare {
                    self.out.facts.contracts.abstract_types.push(def);
                }
                self.this_of(def)
            }
            None => {
                let base = self.out.any(bases);
                let keys = class.body.body.iter().filter_map(ClassElement::property_key);
                for (name, key) in keys.filter_map(|key| Some((key_name(key)?, key))) {
                    if name != "constructor" {
                        self.out.redefine(base, &name, key.span().start);
                    }
                }
                This { value: base, base, class: None }
            }
        };
        let members: Vec<_> =
            class.body.body.iter().map(|element| self.class_member(def?, element)).collect();
        self.with_this(this, |this| {
            for (element, member) in class.body.body.iter().zip(members) {
                this.class_element(element, member);
            }
        });
        itself
    }

    fn class_member(&mut self, class: DefId, element: &ClassElement<'_>) -> Option<DefId> {
        let kind = match element {
            ClassElement::MethodDefinition(it) if !it.kind.is_accessor() => Kind::Method,
            ClassElement::PropertyDefinition(it) if let Some(value) = &it.value => {
                kind_of(value, Kind::Property)
            }
            _ => Kind::Property,
        };
        let key = element.property_key()?;
        let def = self.out.define_member(class, &key_name(key)?, kind, key.span().start);
        self.out.def(def).is_exported = element.accessibility() != Some(ast::TSAccessibility::Private);
        self.note_member(def, element);
        Some(def)
    }

    fn class_element(&mut self, element: &ClassElement<'_>, def: Option<DefId>) {
        let body = match element {
            ClassElement::MethodDefinition(it) => it.value.body.as_ref().map(|body| body.span),
            ClassElement::PropertyDefinition(it) => it.value.as_ref().and_then(body_of),
            _ => None,
        };
        match element {
            ClassElement::MethodDefinition(method) if !method.kind.is_accessor() => {
                self.note_function(def, &method.value);
            }
            ClassElement::PropertyDefinition(property) if property.type_annotation.is_none() => {
                property.value.iter().for_each(|value| self.note_value(def, value));
            }
            ClassElement::PropertyDefinition(property) => {
                self.note_declared(def, property.type_annotation.as_deref())
            }
            _ => {}
        }
        let value = self.within(def, element.span(), body, |this| {
            element.property_key().into_iter().for_each(|key| this.visit_property_key(key));
            let (decorators, annotation, value) = match element {
                ClassElement::PropertyDefinition(it) => (&it.decorators, &it.type_annotation, &it.value),
                ClassElement::AccessorProperty(it) => (&it.decorators, &it.type_annotation, &it.value),
                ClassElement::MethodDefinition(method) => {
                    this.visit_decorators(&method.decorators);
                    let function = this.function(&method.value, UNKNOWN);
                    return match method.kind {
                        MethodDefinitionKind::Get => this.out.call(function),
                        MethodDefinitionKind::Set => UNKNOWN,
                        _ => function,
                    };
                }
                _ => {
                    this.visit_class_element(element);
                    return UNKNOWN;
                }
            };
            this.visit_decorators(decorators);
            let declared = annotation.as_ref().map(|it| this.typed(&it.type_annotation));
            let found = value
                .as_ref()
                .map_or(UNKNOWN, |it| this.method_value(it, this.this, declared.unwrap_or(UNKNOWN)));
            declared.unwrap_or(found)
        });
        def.into_iter().for_each(|def| self.out.assign(def, value));
    }
}
