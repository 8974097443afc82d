//! Signatures, arguments, and what makes a name's absence unsure.

use tree_sitter::Node;

use super::Reader;
use crate::contracts::{Arguments, Claim, Parameter, Passing, Receiver, Signature};
use crate::facts::{DefId, ExprId, Kind, TOP, UNKNOWN};
use crate::lang::strictness::{Members, Strictness};
use crate::lang::syntax::NodeExt;
use crate::tree::{file_name, is_under, parent};

/// From the prelude, the standard derives and blanket implementations.
const STANDARD: &str = "Result Option Box Vec String Default Iterator From Into drop default clone clone_from eq ne cmp \
    partial_cmp lt le gt ge max min clamp hash fmt from into try_from try_into to_string to_owned borrow borrow_mut type_id";
/// Attributes and derives that add no name but those.
const PLAIN_WORDS: &str =
    "derive Debug Clone Copy Default PartialEq Eq PartialOrd Ord Hash Serialize Deserialize";
const PLAIN_ATTRIBUTES: [&str; 10] = [
    "allow",
    "expect",
    "cfg(",
    "doc",
    "inline",
    "must_use",
    "non_exhaustive",
    "repr",
    "serde",
    "track_caller",
];

pub const STRICTNESS: Strictness = Strictness {
    closes_modules: true,
    members: |_| Members::Declared,
    is_built_in: |name| name.ends_with('!') || STANDARD.split_whitespace().any(|standard| standard == name),
    doubts_arguments: |_| None,
    refuses_namesakes: true,
    hides: |home, user| {
        let owns_folder = matches!(file_name(home), "mod.rs" | "lib.rs" | "main.rs");
        home != user && !is_under(user, if owns_folder { parent(home) } else { home.trim_end_matches(".rs") })
    },
    ..Strictness::LENIENT
};

impl Reader<'_> {
    pub(super) fn note_item(&mut self, def: DefId, kind: Kind, item: Node<'_>, attributes: &[Node<'_>]) {
        let is_plain = attributes.iter().all(|attribute| is_plain(attribute.text(self.source)));
        let parent = self.out.facts.def(def).parent;
        let is_in_trait = parent != TOP && self.out.facts.def(parent).kind == Kind::Trait;
        let is_conditional =
            attributes.iter().any(|attribute| attribute.text(self.source).starts_with("cfg"));
        // One with `where Self: Sized` may be left out.
        if is_in_trait
            && item.kind() == "function_signature_item"
            && !is_conditional
            && item.child_of("where_clause").is_none()
        {
            self.out.facts.contracts.required.push(def);
        }
        if matches!(kind, Kind::Function | Kind::Method) {
            let signature =
                Signature { is_wrapped: !is_plain || self.macro_depth > 0, ..self.signature_of(item) };
            self.out.facts.contracts.signatures.push((def, signature));
        } else if !is_plain {
            // A macro may add members, and items beside it.
            self.out.facts.contracts.open_scopes.extend([def, self.module]);
        }
    }

    /// Unless a macro may add to the `impl`.
    pub(super) fn note_claim(
        &mut self,
        block: Node<'_>,
        implementer: ExprId,
        interface: ExprId,
        members: &[DefId],
    ) {
        let above = std::iter::successors(block.prev_named_sibling(), Node::prev_named_sibling);
        let mut attributes = above
            .take_while(|node| node.kind() == "attribute_item" || node.is_extra())
            .filter(|node| !node.is_extra());
        let has_macro = attributes.any(|node| {
            node.named_child(0)
                .map(|inner| inner.text(self.source))
                .is_some_and(|text| !is_plain(text) && !text.contains("async_trait"))
        });
        let items = block.field("body").map(NodeExt::parts).unwrap_or_default();
        let is_made = |item: &Node<'_>| matches!(item.kind(), "macro_invocation" | "expression_statement");
        if interface != UNKNOWN && !has_macro && !items.iter().any(is_made) && self.macro_depth == 0 {
            let claim = Claim {
                line: self.out.line(block.at()),
                implementer,
                interface,
                members: Some(members.to_vec()),
            };
            self.out.facts.contracts.claims.push(claim);
        }
    }

    fn signature_of(&mut self, function: Node<'_>) -> Signature {
        let mut signature = Signature {
            returns: Vec::from_iter(function.field("return_type").map(NodeExt::bytes)),
            is_async: function
                .child_of("function_modifiers")
                .is_some_and(|words| words.child_of("async").is_some()),
            ..Signature::default()
        };
        for parameter in function.field("parameters").map(NodeExt::parts).unwrap_or_default() {
            if matches!(parameter.kind(), "attribute_item" | "variadic_parameter") {
                // `#[cfg]` may take a parameter away.
                signature.takes_more = true;
                signature.parameters.clear();
                break;
            }
            let name = parameter.field("pattern").map_or("self", |pattern| pattern.text(self.source));
            if name == "self" {
                signature.receiver = Receiver::Instance;
            }
            signature.parameters.push(Parameter {
                name: self.out.name(name),
                passing: Passing::Position,
                is_optional: false,
                annotation: parameter.field("type").map(NodeExt::bytes),
            });
        }
        signature
    }

    pub(super) fn note_call(&mut self, callee: ExprId, function: Node<'_>, arguments: &[Node<'_>]) {
        let has_attributes = arguments.iter().any(|argument| argument.kind() == "attribute_item");
        // What a macro is given need not be a call.
        if !has_attributes && self.macro_depth == 0 {
            let given = Arguments { positional: arguments.len() as u32, ..Arguments::default() };
            self.out.note_call(callee, given, function.bytes().end.saturating_sub(1));
        }
    }
}

fn is_plain(attribute: &str) -> bool {
    let mut words = attribute.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    PLAIN_ATTRIBUTES.iter().any(|start| attribute.starts_with(start))
        || words.all(|word| PLAIN_WORDS.split(' ').any(|plain| plain == word))
}
