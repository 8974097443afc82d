//! C#: namespaces, usings of every kind, partial classes and extension methods.

mod frameworks;
mod razor;
mod testing;

use tree_sitter::Node;

use super::descriptor::Language;
use super::shaped::{Brings, Grammar, Namespaces, Shape, Variable, dotted};
use super::syntax::NodeExt;
use super::traits::{Scoping, Traits};
use crate::facts::Kind;
use crate::tree::{Tree, parent};

mod contracts;

const STANDARD: &[&str] = &["System"];

pub static LANGUAGE: Language = Language {
    dialects: &[("C#", &["cs"]), ("Razor", &["razor", "cshtml"])],
    is_generated: |_| false,
    shares_names_with: None,
    ecosystem: None,
    traits: &GRAMMAR.traits,
    facts: |path, source| {
        if razor::is_razor(path) {
            GRAMMAR.facts_of_extract(path, source, razor::class(path, source))
        } else {
            GRAMMAR.facts(path, source)
        }
    },
    lexemes: |path, source| if razor::is_razor(path) { Vec::new() } else { GRAMMAR.lexemes(path, source) },
    resolver: |family| {
        Box::new(razor::Places::new(family, Namespaces::new(family, STANDARD, projects(family.tree))))
    },
    is_manifest: |path| is_project(path) || razor::is_imports(path),
    testing: testing::TESTING,
    has_test_path: |_, path| {
        path.split('/')
            .rev()
            .skip(1)
            .any(|folder| folder == "test" || folder.ends_with("Tests") || folder.ends_with(".Test"))
    },
};

static GRAMMAR: Grammar = Grammar {
    traits: Traits {
        element_methods: &[
            "First",
            "FirstOrDefault",
            "Last",
            "Single",
            "SingleOrDefault",
            "Peek",
            "Pop",
            "Dequeue",
        ],
        container_methods: &["Where", "ToList", "ToArray", "OrderBy"],
        frameworks: frameworks::ALL,
        has_markup: razor::is_razor,
        reopens_types: true,
        strictness: contracts::STRICTNESS,
        ..Traits::namespaced(Scoping::Nested, "constructor")
    },
    parser: |_| tree_sitter_c_sharp::LANGUAGE.into(),
    shape: |node, source| shape(node, source).unwrap_or(Shape::Plain),
    calling: contracts::CALLING,
    readable: |source| source.into(),
    has_implicit_this: true,
    has_extension_calls: true,
    has_extension_properties: false,
};

fn is_project(path: &str) -> bool {
    path.ends_with(".csproj")
}

/// Each project's folder, with the namespaces that it opens in all its files.
fn projects(tree: &Tree) -> impl Iterator<Item = (String, Vec<String>)> {
    tree.configs.iter().filter(|(path, _)| is_project(path)).map(|(path, text)| {
        let usings = text.split("<Using Include=\"").skip(1).filter_map(|rest| rest.split('"').next());
        (parent(path).to_owned(), usings.map(str::to_owned).collect())
    })
}

fn shape<'t>(node: Node<'t>, source: &str) -> Option<Shape<'t>> {
    let (name, declared) = (|| node.field("name"), || node.field("type"));
    let declaration = |kind| {
        let bases = node
            .child_of("base_list")
            .into_iter()
            .flat_map(NodeExt::parts)
            .filter(|it| it.kind() != "argument_list");
        Shape::Type { kind, name: name(), bases: bases.map(|it| it.field("type").unwrap_or(it)).collect() }
    };
    Some(match node.kind() {
        "identifier" | "generic_name" => Shape::Name,
        "qualified_name" | "alias_qualified_name" => Shape::TypeName,
        "array_type" => Shape::Array,
        "this" => Shape::This,
        "base" => Shape::Super,
        "predefined_type" | "string_literal" => Shape::Literal,
        "goto_statement" | "preproc_region" | "preproc_pragma" | "preproc_define" => Shape::Skip,
        "block" | "for_statement" | "catch_clause" | "using_statement" => Shape::Block,
        "invocation_expression" => Shape::Call { callee: node.field("function")? },
        "member_access_expression" => Shape::Member { of: node.field("expression"), name: name()? },
        "member_binding_expression" => {
            let access = std::iter::successors(node.parent(), Node::parent)
                .find(|it| it.kind() == "conditional_access_expression")?;
            Shape::Member { of: access.field("condition"), name: name()? }
        }
        "object_creation_expression" | "array_creation_expression" => Shape::New { of: declared()? },
        "cast_expression" | "typeof_expression" | "default_expression" => Shape::Cast { to: declared()? },
        "as_expression" | "is_expression" => Shape::Cast { to: node.field("right")? },
        "element_access_expression" => Shape::Index { of: node.field("expression")? },
        "lambda_expression" => Shape::Parameters(Vec::from_iter(
            node.field("parameters").filter(|it| it.kind() == "implicit_parameter"),
        )),
        "anonymous_method_expression" => Shape::Lambda,
        "argument" | "attribute_argument" => Shape::labelled(name()?),
        "assignment_expression" if node.parent()?.kind() == "initializer_expression" => {
            match node.parent()?.parent()?.field("type") {
                Some(made) => Shape::Member {
                    of: Some(made),
                    name: node.field("left").filter(|it| it.kind() == "identifier")?,
                },
                None => Shape::labelled(node.field("left")?),
            }
        }
        "attribute" => Shape::Annotation { name: name()?, suffix: "Attribute" },
        "namespace_declaration" | "file_scoped_namespace_declaration" => {
            Shape::Namespace { name: name()?, has_body: node.field("body").is_some() }
        }
        "using_directive" => {
            let brings = match name().filter(|_| node.child_of("=").is_some()) {
                Some(alias) => Brings::Name(Some(alias.text(source).to_owned())),
                None if node.child_of("global").is_some() => Brings::AllEverywhere,
                None => Brings::All,
            };
            Shape::Imports(vec![(dotted(node.parts().pop()?.text(source)), brings)])
        }
        "class_declaration" | "record_declaration" => declaration(Kind::Class),
        "struct_declaration" => declaration(Kind::Struct),
        "interface_declaration" => declaration(Kind::Interface),
        "enum_declaration" => declaration(Kind::Enum),
        "delegate_declaration" => Shape::Alias { name: name()?, of: declared() },
        "enum_member_declaration" => Shape::constant(name()?, node.field("value")),
        "type_parameter" => Shape::Generic { name: name()?, bound: None },
        "method_declaration" | "constructor_declaration" | "local_function_statement" => {
            let first = node
                .field("parameters")
                .and_then(|it| it.named_child(0))
                .filter(|it| it.text(source).starts_with("this "));
            Shape::Function {
                name: name(),
                returns: node.field("returns").or(declared()),
                receiver: first.and_then(|it| it.field("type")),
                body: node.field("body"),
            }
        }
        "operator_declaration"
        | "conversion_operator_declaration"
        | "indexer_declaration"
        | "destructor_declaration" => Shape::Lambda,
        "property_declaration"
        | "event_declaration"
        | "parameter"
        | "catch_declaration"
        | "declaration_pattern"
        | "declaration_expression" => Shape::variable(name()?, declared(), node.field("value")),
        "variable_declaration" => {
            let all = node.parts().into_iter().filter(|it| it.kind() == "variable_declarator");
            let all = all.filter_map(|it| {
                Some(Variable::new(
                    it.field("name")?,
                    it.child_of("=").and_then(|it| it.next_named_sibling()),
                ))
            });
            Shape::Variables { kind: Kind::Variable, declared: declared(), all: all.collect() }
        }
        "foreach_statement" => {
            Shape::ForEach { name: node.field("left"), declared: declared(), over: node.field("right")? }
        }
        _ => return None,
    })
}
