//! C and C++. Macros are not expanded, and every branch of an `#if` is read.

use tree_sitter::Node;

use super::descriptor::Language;
use super::framework::{Entry, Framework};
use super::shaped::{Brings, Grammar, Shape, Variable, dotted};
use super::syntax::NodeExt;
use super::traits::{Scoping, Traits};
use crate::facts::Kind;
use crate::tree::file_name;

mod contracts;
mod includes;
mod preprocessor;
mod testing;
mod tokens;

use includes::Includes;

pub static LANGUAGE: Language = Language {
    dialects: &[("C or C++", &["c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "inl", "ipp"])],
    is_generated: |_| false,
    shares_names_with: None,
    ecosystem: None,
    traits: &GRAMMAR.traits,
    facts: |path, source| GRAMMAR.facts(path, source),
    lexemes: |path, source| GRAMMAR.lexemes(path, source),
    resolver: |family| Box::new(Includes::new(family)),
    is_manifest: |path| file_name(path) == "compile_commands.json",
    testing: testing::TESTING,
    has_test_path: |_, path| {
        path.split('/').any(|name| name == "test" || name.contains("_test.") || name.contains("_unittest."))
    },
};

static GRAMMAR: Grammar = Grammar {
    traits: Traits {
        frameworks: &[&Framework::of_language(
            "the C runtime",
            &[Entry::new("program").named("main wmain WinMain DllMain")],
        )],
        links_by_reference: false,
        element_methods: &["at", "front", "back"],
        package_of: |name| name.split(['/', '.']).next().unwrap_or(name),
        package_path: str::to_owned,
        is_header: |path| path.rsplit('.').next().is_some_and(|extension| !extension.starts_with('c')),
        has_overloads: |path| !path.ends_with(".c"),
        strictness: contracts::STRICTNESS,
        ..Traits::namespaced(Scoping::Included, "constructor")
    },
    parser: |path| {
        if path.ends_with(".c") { tree_sitter_c::LANGUAGE.into() } else { tree_sitter_cpp::LANGUAGE.into() }
    },
    shape: |node, source| shape(node, source).unwrap_or(Shape::Plain),
    calling: contracts::CALLING,
    readable: preprocessor::readable,
    has_implicit_this: true,
    has_extension_calls: false,
    has_extension_properties: false,
};

/// From a declarator down to its name.
fn layers(declarator: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(declarator), |it| {
        it.kind()
            .ends_with("_declarator")
            .then(|| it.field("declarator").or_else(|| it.parts().pop()))
            .flatten()
    })
}

fn name_in(declarator: Node<'_>) -> Option<Node<'_>> {
    layers(declarator).last().filter(|it| {
        it.kind().ends_with("identifier") || it.kind().ends_with("_name") || it.kind() == "template_function"
    })
}

/// A pointer to a function is a variable.
fn is_function(declarator: Node<'_>) -> bool {
    layers(declarator)
        .filter(|it| it.kind().ends_with("_declarator"))
        .last()
        .is_some_and(|it| it.kind() == "function_declarator")
}

fn shape<'t>(node: Node<'t>, source: &str) -> Option<Shape<'t>> {
    let (name, declared, declarator) =
        (|| node.field("name"), || node.field("type"), || node.field("declarator"));
    Some(match node.kind() {
        "identifier" | "qualified_identifier" | "template_function" => Shape::Name,
        "type_identifier" | "template_type" => Shape::TypeName,
        "this" => Shape::This,
        "primitive_type" | "string_literal" | "number_literal" | "sized_type_specifier" => Shape::Literal,
        "friend_declaration" | "preproc_call" | "attribute_specifier" => Shape::Skip,
        "compound_statement" | "for_statement" | "template_declaration" => Shape::Block,
        "lambda_expression" | "catch_clause" => Shape::Lambda,
        "call_expression" => Shape::Call { callee: node.field("function")? },
        "field_expression" => Shape::Member { of: node.field("argument"), name: node.field("field")? },
        "new_expression" | "compound_literal_expression" => Shape::New { of: declared()? },
        "cast_expression" | "type_descriptor" => Shape::Cast { to: declared()? },
        "subscript_expression" => Shape::Same(node.field("argument")?),
        "preproc_include" => Shape::Imports(vec![(
            node.field("path").filter(|it| it.kind() != "identifier")?.text(source).trim().to_owned(),
            Brings::Included,
        )]),
        "preproc_def" | "preproc_function_def" => {
            Shape::Macro { name: name()?, parameters: node.field("parameters"), body: node.field("value") }
        }
        "namespace_definition" if name().is_none() => Shape::Internal,
        "namespace_alias_definition" => Shape::Imports(vec![(
            dotted(node.parts().pop()?.text(source)),
            Brings::Name(Some(name()?.text(source).to_owned())),
        )]),
        "namespace_definition" if node.child_of("inline").is_none() => {
            Shape::Namespace { name: name()?, has_body: true }
        }
        "using_declaration" => {
            let brings = if node.child_of("namespace").is_some() { Brings::All } else { Brings::Name(None) };
            Shape::Imports(vec![(dotted(node.parts().pop()?.text(source)), brings)])
        }
        "alias_declaration" => Shape::Alias { name: name()?, of: declared() },
        "type_definition" => Shape::Alias { name: name_in(declarator()?)?, of: declared() },
        "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier"
            if node.field("body").is_none() =>
        {
            Shape::Cast { to: name()? }
        }
        // The names of a plain enum belong to the scope around it.
        "enum_specifier" if node.child_of("class").is_none() => {
            Shape::Alias { name: name()?, of: node.field("body") }
        }
        "enumerator" => Shape::constant(name()?, node.field("value")),
        kind @ ("struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier") => {
            let typedef =
                || name_in(node.parent().filter(|it| it.kind() == "type_definition")?.field("declarator")?);
            let bases = node
                .child_of("base_class_clause")
                .into_iter()
                .flat_map(NodeExt::parts)
                .filter(|it| it.kind() != "access_specifier");
            let kind = if kind == "class_specifier" {
                Kind::Class
            } else if kind == "enum_specifier" {
                Kind::Enum
            } else {
                Kind::Struct
            };
            Shape::Type { kind, name: name().or_else(typedef), bases: bases.collect() }
        }
        "type_parameter_declaration"
        | "variadic_type_parameter_declaration"
        | "optional_type_parameter_declaration" => {
            Shape::Generic { name: node.child_of("type_identifier")?, bound: None }
        }
        "function_definition" | "declaration" | "field_declaration"
            if let Some(name) = declarator().filter(|it| is_function(*it)).and_then(name_in) =>
        {
            Shape::Function {
                name: Some(name),
                returns: declared(),
                receiver: None,
                body: node.field("body"),
            }
        }
        "declaration" | "field_declaration" | "parameter_declaration" | "optional_parameter_declaration" => {
            let all = node
                .fields("declarator")
                .into_iter()
                .filter_map(|it| Some(Variable::new(name_in(it)?, it.field("value"))));
            Shape::Variables { kind: Kind::Variable, declared: declared(), all: all.collect() }
        }
        "for_range_loop" => Shape::ForEach {
            name: declarator().and_then(name_in),
            declared: declared(),
            over: node.field("right")?,
        },
        _ => return None,
    })
}
