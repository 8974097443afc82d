//! PHP. A class is found by its namespace, which is also what PSR-4 autoloading goes by.

mod frameworks;
mod laravel;
mod requires;
mod testing;

use tree_sitter::Node;

use super::descriptor::Language;
use super::shaped::{Brings, Grammar, Shape, Variable, dotted};
use super::syntax::NodeExt;
use super::traits::{Scoping, Traits};
use crate::facts::Kind;
use crate::tree::file_name;

mod contracts;

pub static LANGUAGE: Language = Language {
    dialects: &[("PHP", &["php"])],
    is_generated: |_| false,
    shares_names_with: None,
    ecosystem: None,
    traits: &GRAMMAR.traits,
    facts: |path, source| GRAMMAR.facts(path, source),
    lexemes: |path, source| GRAMMAR.lexemes(path, source),
    resolver: |family| Box::new(requires::Requires::new(family)),
    is_manifest: |path| file_name(path) == "composer.json",
    // A name such as `NullTest.php` says nothing alone: template engines and validators have those too.
    testing: testing::TESTING,
    has_test_path: |_, path| {
        path.contains("Test/Unit/") || path.split('/').any(|name| matches!(name, "Tests" | "test"))
    },
};

static GRAMMAR: Grammar = Grammar {
    traits: Traits {
        frameworks: frameworks::ALL,
        implying: Some(&frameworks::LARAVEL),
        call_method: Some("__invoke"),
        interpreters: &["php"],
        has_markup: |path| path.ends_with(".blade.php"),
        strictness: contracts::STRICTNESS,
        ..Traits::namespaced(Scoping::FlatWithRoot, "__construct")
    },
    parser: |_| tree_sitter_php::LANGUAGE_PHP.into(),
    shape: |node, source| shape(node, source).unwrap_or(Shape::Plain),
    calling: contracts::CALLING,
    readable: |source| source.into(),
    has_implicit_this: false,
    has_extension_calls: false,
    has_extension_properties: false,
};

/// The text of a string in which nothing is computed.
fn plain_string<'s>(node: Node<'_>, source: &'s str) -> Option<&'s str> {
    let is_plain =
        node.parts().iter().all(|part| matches!(part.kind(), "string_content" | "escape_sequence"));
    (matches!(node.kind(), "string" | "encapsed_string") && is_plain)
        .then(|| node.text(source).trim_matches(['\'', '"']))
}

fn shape<'t>(node: Node<'t>, source: &str) -> Option<Shape<'t>> {
    let (name, declared, text) = (|| node.field("name"), || node.field("type"), node.text(source));
    let declaration = |kind| {
        let bases = node
            .parts()
            .into_iter()
            .filter(|it| matches!(it.kind(), "base_clause" | "class_interface_clause"));
        Shape::Type { kind, name: name(), bases: bases.collect() }
    };
    Some(match node.kind() {
        "variable_name" if text == "$this" => Shape::This,
        "relative_scope" | "name" if text == "parent" => Shape::Super,
        "relative_scope" => Shape::This,
        "primitive_type" if matches!(text, "self" | "static") => Shape::This,
        "name" | "qualified_name" | "variable_name" => Shape::Name,
        "string" | "primitive_type" | "integer" => Shape::Literal,
        "declare_statement" | "goto_statement" | "named_label_statement" => Shape::Skip,
        "anonymous_function" | "arrow_function" => Shape::Lambda,
        "named_type" => Shape::TypeName,
        "function_call_expression" => Shape::Call { callee: node.field("function")? },
        "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
            Shape::Method { of: node.named_child(0), name: name()? }
                .implying(laravel::route(node, source).unwrap_or_default())
        }
        "array_creation_expression" if node.named_child_count() == 2 => {
            Shape::Plain.implying(vec![laravel::callable(node, source)?])
        }
        "require_expression"
        | "require_once_expression"
        | "include_expression"
        | "include_once_expression" => {
            Shape::Imports(vec![(requires::specifier(node, source)?, Brings::Required)])
        }
        "member_access_expression"
        | "nullsafe_member_access_expression"
        | "scoped_property_access_expression"
        | "class_constant_access_expression" => {
            Shape::Member { of: node.named_child(0), name: node.parts().pop()? }
        }
        "object_creation_expression" => Shape::New {
            of: node
                .named_child(0)
                .filter(|it| it.kind().ends_with("name") && it.kind() != "variable_name")?,
        },
        "subscript_expression" => Shape::Index { of: node.named_child(0)? },
        "assignment_expression" => match node.field("left")? {
            left if left.kind() == "variable_name" => {
                Shape::Assign { name: left, is_member: false, value: node.field("right") }
            }
            left => Shape::Assign {
                name: left.field("name").filter(|it| {
                    it.kind() == "name" && left.field("object").is_some_and(|it| it.text(source) == "$this")
                })?,
                is_member: true,
                value: node.field("right"),
            },
        },
        "argument" => Shape::labelled(name()?),
        "attribute" => Shape::Annotation { name: node.named_child(0)?, suffix: "" },
        "namespace_definition" => Shape::Namespace { name: name()?, has_body: node.field("body").is_some() },
        "namespace_use_declaration" => {
            let prefix =
                node.child_of("namespace_name").map(|it| dotted(it.text(source)) + ".").unwrap_or_default();
            let clauses = node
                .field("body")
                .unwrap_or(node)
                .parts()
                .into_iter()
                .filter(|it| it.kind() == "namespace_use_clause");
            let all = clauses.filter_map(|it| {
                Some((
                    prefix.clone() + &dotted(it.named_child(0)?.text(source)),
                    Brings::Name(it.field("alias").map(|it| it.text(source).to_owned())),
                ))
            });
            Shape::Imports(all.collect())
        }
        "use_declaration" => {
            Shape::Mixes(node.parts().into_iter().filter(|it| it.kind().ends_with("name")).collect())
        }
        "class_declaration" | "anonymous_class" => declaration(Kind::Class),
        "interface_declaration" => declaration(Kind::Interface),
        "trait_declaration" => declaration(Kind::Trait),
        "enum_declaration" => declaration(Kind::Enum),
        "enum_case" | "const_element" => Shape::constant(node.child_of("name")?, None),
        "method_declaration" | "function_definition" => Shape::Function {
            name: Some(name()?),
            returns: node.field("return_type"),
            receiver: None,
            body: node.field("body"),
        },
        "property_declaration" => {
            let all = node
                .parts()
                .into_iter()
                .filter_map(|it| Some(Variable::new(it.field("name")?, it.field("default_value"))));
            Shape::Variables { kind: Kind::Variable, declared: declared(), all: all.collect() }
        }
        "property_promotion_parameter" => Shape::Variables {
            kind: Kind::Variable,
            declared: declared(),
            all: vec![Variable { is_member: true, ..Variable::new(name()?, None) }],
        },
        "simple_parameter" | "variadic_parameter" | "catch_clause" => {
            Shape::variable(name()?, declared(), None)
        }
        _ => return None,
    })
}
