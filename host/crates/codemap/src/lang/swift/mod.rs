//! Swift. The files of a package target share one scope, and extensions add to a type from anywhere.

use tree_sitter::Node;

use super::descriptor::Language;
use super::framework::{Entry, Framework};
use super::shaped::{Brings, Grammar, Shape, Variable, dotted};
use super::syntax::NodeExt;
use super::traits::{Scoping, Traits};
use crate::facts::Kind;
use crate::tree::file_name;

mod contracts;
mod targets;
mod testing;

use targets::Targets;

pub static LANGUAGE: Language = Language {
    dialects: &[("Swift", &["swift"])],
    is_generated: |_| false,
    shares_names_with: None,
    ecosystem: None,
    traits: &GRAMMAR.traits,
    facts: |path, source| GRAMMAR.facts(path, source),
    lexemes: |path, source| GRAMMAR.lexemes(path, source),
    resolver: |family| Box::new(Targets::new(family.tree)),
    is_manifest: |path| file_name(path) == "Package.swift",
    testing: testing::TESTING,
    has_test_path: |_, path| {
        path.split('/').any(|name| name.ends_with("Tests") || name.ends_with("Tests.swift"))
    },
};

static GRAMMAR: Grammar = Grammar {
    traits: Traits {
        frameworks: &[&Framework::of_language(
            "Swift",
            &[Entry::new("program").at("main.swift"), Entry::new("program").decorated("main")],
        )],
        extends_foreign_types: true,
        ..Traits::namespaced(Scoping::Flat, "init")
    },
    parser: |_| tree_sitter_swift::LANGUAGE.into(),
    shape: |node, source| shape(node, source).unwrap_or(Shape::Plain),
    calling: contracts::CALLING,
    readable: |source| source.into(),
    has_implicit_this: true,
    has_extension_calls: false,
    has_extension_properties: false,
};

fn is_type(node: &Node<'_>) -> bool {
    node.kind().ends_with("_type") || node.kind() == "type_annotation"
}

fn shape<'t>(node: Node<'t>, source: &str) -> Option<Shape<'t>> {
    let (name, declared) = (|| node.field("name"), || node.parts().into_iter().find(is_type));
    let bases = || Vec::from_iter(node.parts().into_iter().filter(|it| it.kind() == "inheritance_specifier"));
    Some(match node.kind() {
        "simple_identifier" => Shape::Name,
        "user_type" | "type_identifier" => Shape::TypeName,
        "array_type" => Shape::Array,
        "self_expression" => Shape::This,
        "super_expression" => Shape::Super,
        "value_argument_label" | "directive" | "statement_label" => Shape::Skip,
        // The type of `.name` follows from its place, which is not worked out.
        "prefix_expression"
            if node.child_of(".").is_some() && node.field("target")?.kind() == "simple_identifier" =>
        {
            Shape::Skip
        }
        "statements" | "switch_entry" => Shape::Block,
        "lambda_literal" | "computed_property" | "subscript_declaration" | "deinit_declaration" => {
            Shape::Lambda
        }
        "if_statement" | "guard_statement" | "while_statement" | "pattern" => {
            let all = node.fields("bound_identifier").into_iter().map(|it| {
                Variable::new(
                    it,
                    it.next_sibling()
                        .filter(|it| it.kind() == "=")
                        .map_or(Some(it), |it| it.next_named_sibling()),
                )
            });
            Shape::Variables {
                kind: Kind::Variable,
                declared: None,
                all: Some(Vec::from_iter(all)).filter(|all| !all.is_empty())?,
            }
        }
        "call_expression" => Shape::Call { callee: node.named_child(0)? },
        "constructor_expression" => Shape::New { of: declared()? },
        "navigation_expression" => {
            Shape::Member { of: node.field("target"), name: node.field("suffix")?.field("suffix")? }
        }
        "postfix_expression" => Shape::Same(node.field("target")?),
        "as_expression" => Shape::Cast { to: declared()? },
        "import_declaration" => Shape::Imports(vec![(
            dotted(node.child_of("identifier")?.named_child(0)?.text(source)),
            Brings::All,
        )]),
        "class_declaration" | "protocol_declaration" => match node.field("declaration_kind")?.kind() {
            "extension" => Shape::Extension { of: name()?, bases: bases() },
            "struct" => Shape::Type { kind: Kind::Struct, name: name(), bases: bases() },
            "enum" => Shape::Type { kind: Kind::Enum, name: name(), bases: bases() },
            "protocol" => Shape::Type { kind: Kind::Interface, name: name(), bases: bases() },
            _ => Shape::Type { kind: Kind::Class, name: name(), bases: bases() },
        },
        "enum_entry" => Shape::Variables {
            kind: Kind::Constant,
            declared: None,
            all: node.fields("name").into_iter().map(|it| Variable::new(it, None)).collect(),
        },
        "typealias_declaration" | "associatedtype_declaration" => {
            Shape::Alias { name: name()?, of: declared() }
        }
        "type_parameter" => Shape::Generic { name: node.child_of("type_identifier")?, bound: declared() },
        "function_declaration" | "protocol_function_declaration" => Shape::Function {
            name: Some(name()?),
            returns: declared(),
            receiver: None,
            body: node.field("body"),
        },
        "init_declaration" => {
            Shape::Function { name: None, returns: None, receiver: None, body: node.field("body") }
        }
        "parameter" | "lambda_parameter" => node
            .field("external_name")
            .into_iter()
            .fold(Shape::variable(name()?, declared(), None), Shape::passing),
        "property_declaration" | "protocol_property_declaration" => {
            let pattern = name()?;
            Shape::variable(pattern.field("bound_identifier")?, declared(), node.field("value"))
                .passing(pattern)
        }
        "for_statement" => {
            Shape::ForEach { name: node.field("item"), declared: None, over: node.field("collection")? }
        }
        _ => return None,
    })
}
