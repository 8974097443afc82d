//! Ruby. A constant is found by its nesting, wherever it is defined, which also covers autoloading.

use tree_sitter::Node;

use super::descriptor::Language;
use super::shaped::{Brings, Grammar, Shape, Variable};
use super::syntax::NodeExt;
use super::traits::{Scoping, Traits};
use crate::facts::Kind;
use crate::tree::file_name;

mod contracts;
mod frameworks;
mod rails;
mod requires;
mod testing;

use requires::Requires;

pub static LANGUAGE: Language = Language {
    dialects: &[("Ruby", &["rb", "rake"])],
    is_generated: |_| false,
    shares_names_with: None,
    ecosystem: None,
    traits: &GRAMMAR.traits,
    facts: |path, source| GRAMMAR.facts(path, source),
    lexemes: |path, source| GRAMMAR.lexemes(path, source),
    resolver: |family| Box::new(Requires::new(family.tree)),
    is_manifest: |path| file_name(path) == "Gemfile" || path.ends_with(".gemspec"),
    testing: testing::TESTING,
    has_test_path: |_, path| {
        path.ends_with("_spec.rb")
            || path.ends_with("_test.rb")
            || path
                .split('/')
                .take_while(|name| !matches!(*name, "lib" | "app"))
                .any(|name| matches!(name, "test" | "spec"))
    },
};

static GRAMMAR: Grammar = Grammar {
    traits: Traits {
        frameworks: frameworks::ALL,
        implying: Some(&frameworks::RAILS),
        interpreters: &["ruby", "jruby"],
        reopens_types: true,
        package_of: |name| name.split('/').next().unwrap_or(name),
        strictness: contracts::STRICTNESS,
        ..Traits::namespaced(Scoping::Constants, "initialize")
    },
    parser: |_| tree_sitter_ruby::LANGUAGE.into(),
    shape: |node, source| shape(node, source).unwrap_or(Shape::Plain),
    calling: contracts::CALLING,
    readable: |source| source.into(),
    has_implicit_this: true,
    has_extension_calls: false,
    has_extension_properties: false,
};

fn shape<'t>(node: Node<'t>, source: &str) -> Option<Shape<'t>> {
    let name = || node.field("name");
    let parameters = || {
        node.field("parameters")
            .into_iter()
            .flat_map(NodeExt::parts)
            .map(|it| it.field("name").unwrap_or(it))
            .collect()
    };
    Some(match node.kind() {
        "identifier" | "constant" => Shape::Name,
        "scope_resolution"
            if node.text(source).chars().all(|it| it.is_alphanumeric() || "_:".contains(it)) =>
        {
            Shape::Name
        }
        "scope_resolution" => Shape::Member { of: node.field("scope"), name: name()? },
        "instance_variable" => Shape::Member { of: None, name: node },
        "self" => Shape::This,
        "integer" | "simple_symbol" => Shape::Literal,
        "alias" | "undef" => Shape::Skip,
        "block" | "do_block" | "lambda" => Shape::Parameters(parameters()),
        "method_parameters" => Shape::Variables {
            kind: Kind::Variable,
            declared: None,
            all: node
                .parts()
                .into_iter()
                .map(|it| Variable::new(it.field("name").unwrap_or(it), None))
                .collect(),
        },
        "exception_variable" => Shape::Assign { name: node.named_child(0)?, is_member: false, value: None },
        "class" | "module" => Shape::Type {
            kind: if node.kind() == "class" { Kind::Class } else { Kind::Trait },
            name: name(),
            bases: Vec::from_iter(node.field("superclass")),
        },
        "method" | "singleton_method" => {
            Shape::Function { name: Some(name()?), returns: None, receiver: None, body: node.field("body") }
        }
        "assignment" | "operator_assignment" => match node.field("left")? {
            left if matches!(left.kind(), "constant" | "scope_resolution") => {
                Shape::constant(left, node.field("right"))
            }
            left if matches!(left.kind(), "identifier" | "instance_variable") => Shape::Assign {
                name: left,
                is_member: left.kind() != "identifier",
                value: node.field("right"),
            },
            _ => return None,
        },
        "call" => call(node, source)?,
        _ => return None,
    })
}

fn call<'t>(node: Node<'t>, source: &str) -> Option<Shape<'t>> {
    let (of, name) = (node.field("receiver"), node.field("method")?);
    let arguments = node.field("arguments").map(NodeExt::parts).unwrap_or_default();
    let path = || {
        arguments
            .last()
            .filter(|it| it.kind() == "string" && it.named_child_count() == 1)
            .map(|it| it.text(source).trim_matches(['"', '\'']))
    };
    Some(match (name.text(source), of) {
        ("require" | "autoload", None) if let Some(path) = path() => {
            Shape::Imports(vec![(path.to_owned(), Brings::Required)])
        }
        ("require_relative", None) if let Some(path) = path() => {
            Shape::Imports(vec![(format!("./{path}"), Brings::Required)])
        }
        ("include" | "extend" | "prepend", None) => Shape::Mixes(
            arguments.into_iter().filter(|it| matches!(it.kind(), "constant" | "scope_resolution")).collect(),
        ),
        ("attr_reader" | "attr_accessor" | "attr_writer", None) => {
            let symbols = arguments.into_iter().filter(|it| it.kind() == "simple_symbol");
            Shape::Variables {
                kind: Kind::Property,
                declared: None,
                all: symbols.map(|it| Variable::new(it, None)).collect(),
            }
            .passing(name)
        }
        ("new", Some(of)) if matches!(of.kind(), "constant" | "scope_resolution") => {
            Shape::New { of }.passing(name)
        }
        _ => Shape::Method { of, name }.implying(rails::implied(node, source)),
    })
}
