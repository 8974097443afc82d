//! Lombok: each method that it generates for a field stands for that field.

use tree_sitter::Node;

use crate::builder::Builder;
use crate::facts::{DefId, Expr, ExprId, TOP};
use crate::lang::syntax::NodeExt;

pub fn generate(out: &mut Builder, root: Node<'_>, source: &str) {
    if !source.contains("lombok.") {
        return;
    }
    let mut pending = Vec::from_iter(root.parts().into_iter().map(|node| (node, TOP)));
    while let Some((class, outer)) = pending.pop() {
        let def = class.field("name").and_then(|name| out.find(outer, name.text(source)));
        let (Some(def), Some(body)) = (def, class.field("body")) else { continue };
        // An enum keeps its fields one level down.
        let members = body.child_of("enum_body_declarations").unwrap_or(body).parts();
        let components = class.field("parameters").into_iter().flat_map(NodeExt::parts);
        let fields =
            members.iter().copied().filter(|member| member.kind() == "field_declaration").chain(components);
        let mut built = Vec::new();
        for field in fields {
            built.extend(accessors(out, (class, def), field, source));
        }
        let is_built = |node: &Node<'_>| {
            ["Builder", "SuperBuilder"].iter().any(|name| annotation(*node, name, source).is_some())
        };
        if is_built(&class) || members.iter().any(is_built) {
            builder(out, def, &built);
        }
        pending.extend(
            members
                .into_iter()
                .filter(|member| member.kind() != "method_declaration")
                .map(|member| (member, def)),
        );
    }
}

/// With its arguments.
fn annotation<'s>(declaration: Node<'_>, name: &str, source: &'s str) -> Option<&'s str> {
    let is_it = |node: &Node<'_>| {
        node.field("name").is_some_and(|own| own.text(source).rsplit('.').next() == Some(name))
    };
    Some(declaration.child_of("modifiers")?.parts().into_iter().find(is_it)?.text(source))
}

/// Gives the fields that one declaration makes, unless they are static.
fn accessors<'s>(
    out: &mut Builder,
    (class, def): (Node<'_>, DefId),
    field: Node<'_>,
    source: &'s str,
) -> Vec<(&'s str, ExprId)> {
    let has_word = |word| field.child_of("modifiers").is_some_and(|all| all.child_of(word).is_some());
    let is_asked = |own, wider: &[&str]| {
        let of_class = || {
            [own]
                .iter()
                .chain(wider)
                .find_map(|name| annotation(class, name, source))
                .filter(|_| !has_word("static"))
        };
        annotation(field, own, source).or_else(of_class).is_some_and(|text| !text.contains("NONE"))
    };
    let style =
        annotation(field, "Accessors", source).or(annotation(class, "Accessors", source)).unwrap_or_default();
    let is_boolean = field.field("type").is_some_and(|declared| declared.text(source) == "boolean");
    let declarators = field.fields("declarator").into_iter().chain([field]);
    let mut made = Vec::new();
    for name in declarators.filter_map(|declarator| Some(declarator.field("name")?.text(source))) {
        let Some(value) = out.find(def, name).map(|member| out.expr(Expr::Def(member))) else { continue };
        // A `boolean isOpen` has `isOpen()` and `setOpen()`.
        let stem = name
            .strip_prefix("is")
            .filter(|rest| is_boolean && rest.starts_with(char::is_uppercase))
            .unwrap_or(name);
        let (first, rest) = stem.split_at(stem.ceil_char_boundary(1));
        let itself = out.instance_of_def(def);
        let chained = out.function(Vec::new(), itself);
        let chained = out.either(value, chained);
        let all = [
            (if is_boolean { "is" } else { "get" }, is_asked("Getter", &["Data", "Value"]), value),
            (
                "set",
                is_asked("Setter", &["Data"]) && !has_word("final"),
                if style.contains("chain") { chained } else { value },
            ),
            ("with", is_asked("With", &[]), chained),
        ];
        for (start, _, meaning) in all.into_iter().filter(|(_, is_made, _)| *is_made) {
            let method = format!("{start}{}{rest}", first.to_uppercase());
            if out.find(def, &method).is_none() {
                out.bind(def, &method, meaning);
            }
        }
        made.extend((!has_word("static")).then_some((name, value)));
    }
    made
}

fn builder(out: &mut Builder, class: DefId, fields: &[(&str, ExprId)]) {
    let (builder, instance) = (out.slot(), out.instance_of_def(class));
    let (step, build) = (out.function(Vec::new(), builder), out.function(Vec::new(), instance));
    let mut methods = vec![(out.name("build"), build)];
    methods.extend(fields.iter().map(|(name, field)| (out.name(name), out.either(*field, step))));
    let record = out.expr(Expr::Record(methods.into()));
    out.widen(builder, record);
    ["builder", "toBuilder"].into_iter().for_each(|name| out.bind(class, name, step));
}
