//! Kotlin, which shares its packages with Java.

use tree_sitter::Node;

use super::descriptor::Language;
use super::java;
use super::shaped::{Brings, Grammar, Shape, Variable, dotted};
use super::syntax::NodeExt;
use super::traits::{Accessors, Traits};
use crate::facts::Kind;

mod contracts;

pub static LANGUAGE: Language = Language {
    dialects: &[("Kotlin", &["kt"])],
    shares_names_with: Some(&java::LANGUAGE),
    traits: &GRAMMAR.traits,
    facts: |path, source| GRAMMAR.facts(path, source),
    lexemes: |path, source| GRAMMAR.lexemes(path, source),
    ..java::LANGUAGE
};

static GRAMMAR: Grammar = Grammar {
    traits: Traits {
        accessors: Accessors::Properties,
        call_method: Some("invoke"),
        strictness: contracts::STRICTNESS,
        ..java::GRAMMAR.traits
    },
    parser: |_| tree_sitter_kotlin_ng::LANGUAGE.into(),
    shape: |node, source| shape(node, source).unwrap_or(Shape::Plain),
    calling: contracts::CALLING,
    readable: |source| readable(source).into(),
    has_extension_calls: true,
    has_extension_properties: true,
    ..java::GRAMMAR
};

/// The grammar wants a line's end after a class's last member, and takes the common name `dynamic` for a keyword.
fn readable(source: &str) -> String {
    let mut readable = String::with_capacity(source.len());
    for line in source.split_inclusive('\n') {
        let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
        let parts = code.split_inclusive('"').enumerate();
        readable
            .extend(parts.map(|(at, it)| if at % 2 == 0 { it.replace(" }", "\n}") } else { it.to_owned() }));
        readable.push_str(comment);
    }
    readable.replace("dynamic", "dynamiC")
}

fn is_type(node: &Node<'_>) -> bool {
    node.kind().ends_with("_type")
}

fn shape<'t>(node: Node<'t>, source: &str) -> Option<Shape<'t>> {
    let (identifier, last) = (|| node.child_of("identifier"), || node.parts().pop());
    let declared = |of: Node<'t>| of.parts().into_iter().find(is_type);
    let assigned = || node.child_of("=")?.next_named_sibling();
    let bases = || {
        Vec::from_iter(
            node.child_of("delegation_specifiers")
                .into_iter()
                .flat_map(NodeExt::parts)
                .filter_map(|it| declared(it).or_else(|| declared(it.named_child(0)?))),
        )
    };
    Some(match node.kind() {
        "identifier" => Shape::Name,
        "user_type" => Shape::TypeName,
        "this_expression" => Shape::This,
        "super_expression" => Shape::Super,
        "number_literal" => Shape::Literal,
        "label" | "file_annotation" => Shape::Skip,
        "block" | "when_expression" => Shape::Block,
        "lambda_literal" | "anonymous_function" | "anonymous_initializer" | "getter" => Shape::Lambda,
        "setter" | "catch_block" => Shape::Parameters(vec![identifier()?]),
        "call_expression" => Shape::Call { callee: node.named_child(0)? },
        "navigation_expression" => Shape::Member { of: node.named_child(0), name: last()? },
        "infix_expression" => Shape::Method { of: node.named_child(0), name: node.named_child(1)? },
        "unary_expression" if node.child_of("!!").is_some() => Shape::Same(node.field("argument")?),
        "as_expression" => Shape::Cast { to: node.field("right")? },
        "index_expression" => Shape::Index { of: node.named_child(0)? },
        "value_argument" => Shape::labelled(assigned().and(identifier())?),
        "package_header" => Shape::Namespace { name: last()?, has_body: false },
        "import" => {
            let brings = if node.child_of("*").is_some() {
                Brings::All
            } else {
                Brings::Name(node.child_of("as").and(last()).map(|it| it.text(source).to_owned()))
            };
            Shape::Imports(vec![(dotted(node.named_child(0)?.text(source)), brings)])
        }
        "class_declaration" | "object_declaration" => {
            let kind = if node.child_of("interface").is_some() {
                Kind::Interface
            } else if node.child_of("enum_class_body").is_some() {
                Kind::Enum
            } else {
                Kind::Class
            };
            Shape::Type { kind, name: node.field("name"), bases: bases() }
        }
        "object_literal" => Shape::Type { kind: Kind::Class, name: None, bases: bases() },
        "enum_entry" => Shape::constant(identifier()?, None),
        "type_alias" => Shape::Alias { name: identifier()?, of: declared(node) },
        "type_parameter" => Shape::Generic { name: identifier()?, bound: declared(node) },
        "function_declaration" => {
            let name = node.field("name")?;
            let (before, after): (Vec<_>, Vec<_>) =
                node.parts().into_iter().filter(is_type).partition(|it| it.at() < name.at());
            Shape::Function {
                name: Some(name),
                returns: after.first().copied(),
                receiver: before.first().copied(),
                body: node.child_of("function_body"),
            }
        }
        "secondary_constructor" => {
            Shape::Function { name: None, returns: None, receiver: None, body: node.child_of("block") }
        }
        "class_parameter" | "parameter" | "variable_declaration" => {
            Shape::variable(identifier()?, declared(node), assigned())
        }
        "property_declaration" if let Some(receiver) = declared(node) => {
            let variable = node.child_of("variable_declaration")?;
            Shape::ExtensionProperty {
                receiver,
                name: variable.named_child(0)?,
                declared: declared(variable),
            }
            .passing(variable)
        }
        "property_declaration" => {
            let variable = node.child_of("variable_declaration")?;
            Shape::Variables {
                kind: Kind::Variable,
                declared: declared(variable),
                all: vec![Variable::new(variable.named_child(0)?, assigned())],
            }
            .passing(variable)
        }
        "for_statement" => Shape::ForEach {
            name: node.child_of("variable_declaration"),
            declared: None,
            over: node.child_of("in")?.next_named_sibling()?,
        },
        _ => return None,
    })
}
