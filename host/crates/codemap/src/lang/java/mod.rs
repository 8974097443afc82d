//! Java: packages, single, wildcard and static imports.

mod frameworks;
mod lombok;
mod testing;

use tree_sitter::Node;

use super::descriptor::Language;
use super::shaped::{Brings, Grammar, Namespaces, Shape, Variable, dotted};
use super::syntax::NodeExt;
use super::traits::{Accessors, Scoping, Traits};
use crate::builder::Builder;
use crate::facts::Kind;
use crate::tree::file_name;

mod contracts;

const STANDARD: &[&str] = &["java", "javax", "jdk", "kotlin"];

pub static LANGUAGE: Language = Language {
    dialects: &[("Java", &["java"])],
    is_generated: |_| false,
    shares_names_with: None,
    ecosystem: None,
    traits: &GRAMMAR.traits,
    facts: |path, source| GRAMMAR.read(path, source, Builder::new(source), lombok::generate),
    lexemes: |path, source| GRAMMAR.lexemes(path, source),
    resolver: |family| Box::new(Namespaces::new(family, STANDARD, [])),
    is_manifest: |path| matches!(file_name(path), "pom.xml" | "build.gradle" | "build.gradle.kts"),
    testing: testing::TESTING,
    has_test_path: |_, path| is_test(path),
};

pub const GRAMMAR: Grammar = Grammar {
    traits: Traits {
        element_methods: &["get", "next", "poll", "remove", "orElseThrow", "first", "last", "getValue"],
        container_methods: &["values", "iterator", "stream", "filter"],
        package_of: |name| {
            let mut dots = name.match_indices('.').map(|(at, _)| at).enumerate();
            let end = dots.find(|(count, at)| *count == 2 || name[at + 1..].starts_with(char::is_uppercase));
            end.map_or(name, |(_, at)| &name[..at])
        },
        frameworks: frameworks::ALL,
        accessors: Accessors::Methods,
        strictness: contracts::STRICTNESS,
        ..Traits::namespaced(Scoping::Flat, "constructor")
    },
    parser: |_| tree_sitter_java::LANGUAGE.into(),
    shape: |node, source| shape(node, source).unwrap_or(Shape::Plain),
    calling: contracts::CALLING,
    readable: |source| source.into(),
    has_implicit_this: true,
    has_extension_calls: false,
    has_extension_properties: false,
};

/// By the source set, as Maven and Gradle lay them out. A package may be called `test` too.
fn is_test(path: &str) -> bool {
    let set = path.split('/').skip_while(|name| *name != "src").nth(1).filter(|set| !set.contains('.'));
    path.starts_with("test/") || set.is_some_and(|set| set.starts_with("test") || set.contains("Test"))
}

fn shape<'t>(node: Node<'t>, source: &str) -> Option<Shape<'t>> {
    let (name, declared) = (|| node.field("name"), || node.field("type"));
    let declaration = |kind| {
        let lists = node
            .parts()
            .into_iter()
            .filter(|it| matches!(it.kind(), "superclass" | "super_interfaces" | "extends_interfaces"));
        Shape::Type { kind, name: name(), bases: lists.collect() }
    };
    Some(match node.kind() {
        "identifier" | "scoped_identifier" => Shape::Name,
        "type_identifier" | "scoped_type_identifier" | "generic_type" => Shape::TypeName,
        "array_type" => Shape::Array,
        "this" => Shape::This,
        "super" => Shape::Super,
        "string_literal" | "integral_type" | "boolean_type" | "void_type" => Shape::Literal,
        "break_statement" | "continue_statement" | "module_declaration" => Shape::Skip,
        "block" | "for_statement" | "catch_clause" | "try_with_resources_statement" | "switch_block" => {
            Shape::Block
        }
        "method_invocation" => Shape::Method { of: node.field("object"), name: name()? },
        "field_access" => Shape::Member { of: node.field("object"), name: node.field("field")? },
        "method_reference" => Shape::Member {
            of: node.named_child(0),
            name: node.parts().pop().filter(|_| node.named_child_count() > 1)?,
        },
        "object_creation_expression" if node.child_of("class_body").is_some() => {
            Shape::Type { kind: Kind::Class, name: None, bases: vec![declared()?] }
        }
        "object_creation_expression" => Shape::New { of: declared()? },
        "cast_expression" => Shape::Cast { to: declared()? },
        "array_access" => Shape::Index { of: node.field("array")? },
        "lambda_expression"
            if let Some(only) = node.field("parameters").filter(|it| it.kind() == "identifier") =>
        {
            Shape::Parameters(vec![only])
        }
        "lambda_expression" => Shape::Parameters(
            node.field("parameters")
                .filter(|it| it.kind() == "inferred_parameters")
                .map(NodeExt::parts)
                .unwrap_or_default(),
        ),
        "annotation" | "marker_annotation" => Shape::Annotation { name: name()?, suffix: "" },
        "element_value_pair" => Shape::labelled(node.field("key")?),
        "package_declaration" => Shape::Namespace { name: node.parts().pop()?, has_body: false },
        "import_declaration" => {
            let brings = if node.child_of("asterisk").is_some() { Brings::All } else { Brings::Name(None) };
            Shape::Imports(vec![(dotted(node.parts().first()?.text(source)), brings)])
        }
        "class_declaration" | "record_declaration" => declaration(Kind::Class),
        "interface_declaration" | "annotation_type_declaration" => declaration(Kind::Interface),
        "enum_declaration" => declaration(Kind::Enum),
        "enum_constant" => Shape::constant(name()?, None),
        "type_parameter" => {
            Shape::Generic { name: node.child_of("type_identifier")?, bound: node.child_of("type_bound") }
        }
        "method_declaration"
        | "constructor_declaration"
        | "compact_constructor_declaration"
        | "annotation_type_element_declaration" => {
            Shape::Function { name: name(), returns: declared(), receiver: None, body: node.field("body") }
        }
        "static_initializer" => Shape::Lambda,
        "field_declaration" | "local_variable_declaration" | "constant_declaration" => {
            let all = node
                .fields("declarator")
                .into_iter()
                .filter_map(|it| Some(Variable::new(it.field("name")?, it.field("value"))));
            Shape::Variables { kind: Kind::Variable, declared: declared(), all: all.collect() }
        }
        "formal_parameter" | "resource" => Shape::variable(name()?, declared(), node.field("value")),
        "spread_parameter" => Shape::variable(node.child_of("variable_declarator")?, None, None),
        "catch_formal_parameter" => Shape::variable(name()?, node.child_of("catch_type"), None),
        "instanceof_expression" => Shape::variable(name()?, node.field("right"), None),
        "enhanced_for_statement" => {
            Shape::ForEach { name: name(), declared: declared(), over: node.field("value")? }
        }
        _ => return None,
    })
}
