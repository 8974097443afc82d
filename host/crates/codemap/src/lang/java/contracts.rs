//! Parameters, arguments, and what the compiler surely refuses.

use tree_sitter::Node;

use crate::contracts::Passing;
use crate::lang::shaped::{Calling, Gives, Takes, listed};
use crate::lang::strictness::{Members, Strictness};
use crate::lang::syntax::NodeExt;

/// Of every object, enum and record, and the types of `java.lang` that a project may well hide.
const BUILT_IN: &str = "equals hashCode toString clone finalize getClass notify notifyAll wait values valueOf name ordinal \
    compareTo Boolean Byte Character Class Comparable Double Enum Float Integer Iterable Long Math Module Number Object \
    Package Process Readable Record Runnable Runtime Short String StringBuilder System Thread Throwable Void";

pub const STRICTNESS: Strictness = Strictness {
    members: |_| Members::Declared,
    is_built_in: |name| {
        name.ends_with("Exception")
            || name.ends_with("Error")
            || BUILT_IN.split_whitespace().any(|known| known == name)
    },
    doubts_arguments: |_| None,
    inherits_overloads: true,
    needs_type: |_| true,
    hides: |home, user| home != user && user.ends_with(".java"),
    ..Strictness::LENIENT
};

pub const CALLING: Calling = Calling {
    parameters,
    arguments: |call, _| listed(call, "arguments").iter().map(|_| Gives::Value).collect(),
    is_open: |declaration, source| declaration.kind() == "record_declaration" || source.contains("lombok"),
    ..Calling::ANY
};

fn parameters<'t>(function: Node<'t>, _: &str) -> Vec<Takes<'t>> {
    if function.kind() == "compact_constructor_declaration" {
        return vec![Takes::More];
    }
    let declared =
        listed(function, "parameters").into_iter().filter(|node| node.kind() != "receiver_parameter");
    let each = declared.map(|node| match node.field("name") {
        Some(name) => {
            Takes::One { name, passing: Passing::Position, is_optional: false, declared: node.field("type") }
        }
        None => Takes::More,
    });
    each.collect()
}
