//! JSX: a tag uses its component, and its attributes the component's props.

use oxc_ast::ast;
use oxc_ast_visit::Visit;

use super::Reader;
use crate::facts::{ExprId, How, UNKNOWN};

impl Reader<'_> {
    pub(super) fn jsx(&mut self, element: &ast::JSXOpeningElement<'_>) {
        let component = match &element.name {
            ast::JSXElementName::IdentifierReference(name) => self.name(name, How::JSX),
            ast::JSXElementName::MemberExpression(member) => self.jsx_member(member, How::JSX),
            _ => UNKNOWN,
        };
        element.type_arguments.iter().for_each(|it| self.visit_ts_type_parameter_instantiation(it));
        let props = self.out.parameter(component, 0);
        for item in &element.attributes {
            let Some(attribute) = item.as_attribute() else {
                self.visit_jsx_attribute_item(item);
                continue;
            };
            let expected =
                self.given_member(props, &attribute.name.get_identifier().name, attribute.span.start);
            match &attribute.value {
                Some(ast::JSXAttributeValue::ExpressionContainer(it)) => {
                    _ = it.expression.as_expression().map(|it| self.value(it, expected))
                }
                other => other.iter().for_each(|value| self.visit_jsx_attribute_value(value)),
            }
        }
    }

    fn jsx_member(&mut self, member: &ast::JSXMemberExpression<'_>, how: How) -> ExprId {
        let of = match &member.object {
            ast::JSXMemberExpressionObject::IdentifierReference(name) => self.name(name, How::VALUE),
            ast::JSXMemberExpressionObject::MemberExpression(inner) => self.jsx_member(inner, How::VALUE),
            ast::JSXMemberExpressionObject::ThisExpression(_) => self.this.value,
        };
        self.out.use_member(of, &member.property.name, how, member.property.span.start)
    }
}
