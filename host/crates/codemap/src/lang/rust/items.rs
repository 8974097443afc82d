//! Items: functions, types, traits, `impl` blocks and modules.

use std::mem::replace;

use tree_sitter::Node;

use super::{Reader, field_key};
use crate::facts::{DefId, Expr, ExprId, Extension, How, ImportMode, Kind, Name, UNKNOWN};
use crate::lang::syntax::NodeExt;

/// Where items stand.
pub enum Place {
    Module,
    Trait(DefId),
    /// With the name of the type, and the members so far.
    Impl(Name, Vec<DefId>),
    /// In a function, where an item is no symbol.
    Local,
}

impl<'s> Reader<'s> {
    pub(super) fn items(&mut self, parent: Node<'_>, place: &mut Place) {
        if !self.out.enter() {
            return;
        }
        let mut attributes = Vec::new();
        for node in parent.parts() {
            if node.kind() == "attribute_item" {
                attributes.extend(node.named_child(0));
                continue;
            }
            let is_test = attributes.iter().any(|it| is_test_attribute(it.text(self.source)));
            let outer = self.out.in_test;
            self.out.in_test |= is_test;
            self.item(node, &attributes, place);
            self.out.in_test = outer;
            attributes.clear();
        }
        self.out.leave();
    }

    pub(super) fn item(&mut self, node: Node<'_>, attributes: &[Node<'_>], place: &mut Place) {
        let kind = match (node.kind(), &*place) {
            ("function_item" | "function_signature_item", Place::Trait(_) | Place::Impl(..)) => Kind::Method,
            ("function_item" | "function_signature_item", _) => Kind::Function,
            ("struct_item" | "union_item", _) => Kind::Struct,
            ("enum_item", _) => Kind::Enum,
            ("trait_item", _) => Kind::Trait,
            ("type_item" | "associated_type", _) => Kind::Type,
            ("const_item", _) => Kind::Constant,
            ("static_item", _) => Kind::Variable,
            ("macro_definition", _) => Kind::Macro,
            ("mod_item", _) => return self.module(node, attributes, place),
            ("impl_item", _) => return self.block(|this| this.implementation(node, place)),
            ("use_declaration" | "extern_crate_declaration", _) => return self.use_declaration(node, place),
            ("macro_invocation", _) => return self.item_macro(node, place),
            ("expression_statement" | "foreign_mod_item" | "declaration_list" | "ERROR", _) => {
                return self.items(node, place);
            }
            _ => {
                self.value(node);
                return;
            }
        };
        let Some(name) = node.field("name") else { return };
        let (text, outer) = (name.text(self.source).trim_start_matches("r#"), self.out.from);
        let def = match place {
            _ if text == "_" => None,
            Place::Module => Some(self.out.define_member(self.module, text, kind, name.at())),
            Place::Trait(owner) => Some(self.out.define_member(*owner, text, kind, name.at())),
            Place::Impl(owner, members) => {
                members.push(self.out.define(self.module, Some(*owner), text, kind, name.at()));
                members.last().copied()
            }
            Place::Local => None,
        };
        if let Some(def) = def {
            let start = attributes.first().map_or(node.at(), |it| it.at().saturating_sub(1));
            self.out.span(def, start..node.bytes().end, node.field("body").map(NodeExt::at));
            let is_public = node.named_child(0).is_some_and(|it| it.kind() == "visibility_modifier");
            self.out.def(def).is_exported |=
                is_public || attributes.iter().any(|it| it.text(self.source).starts_with("macro_export"));
            self.note_item(def, kind, node, attributes);
            self.out.from = def;
        }
        attributes.iter().for_each(|attribute| self.attribute(*attribute));
        let value = self.block(|this| this.definition(node, kind, def));
        self.out.from = outer;
        match def {
            Some(def) if kind == Kind::Macro => self.out.publish(def, text),
            Some(def) if kind == Kind::Type => self.out.def(def).alias = value,
            Some(def) => self.out.assign(def, value),
            None => self.items.declare(text, if kind == Kind::Type { UNKNOWN } else { value }),
        }
    }

    fn definition(&mut self, node: Node<'_>, kind: Kind, def: Option<DefId>) -> ExprId {
        let is_type = matches!(kind, Kind::Struct | Kind::Enum | Kind::Trait);
        self.generic_parameters(node, is_type || kind == Kind::Type);
        if !is_type {
            return match kind {
                Kind::Function | Kind::Method => self.function(node),
                Kind::Macro => self.macro_rules(node),
                _ => {
                    node.field("value").map(|it| self.value(it));
                    node.field("type").or(node.field("bounds")).map_or(UNKNOWN, |it| self.typed(it))
                }
            };
        }
        let own = def.map_or(UNKNOWN, |def| self.out.expr(Expr::Def(def)));
        let outer = (replace(&mut self.own_type, own), replace(&mut self.own_value, self.out.instance(own)));
        let bounds = node.field("bounds").map(NodeExt::parts).unwrap_or_default();
        let bases: Vec<_> = bounds.into_iter().map(|it| self.type_named(it, How::EXTENDS)).collect();
        def.into_iter().for_each(|def| self.out.def(def).bases.extend(&bases));
        match (kind, node.field("body")) {
            (Kind::Trait, Some(body)) => self.items(body, &mut def.map_or(Place::Local, Place::Trait)),
            (Kind::Enum, Some(body)) => {
                body.parts().into_iter().for_each(|variant| self.variant(variant, def))
            }
            (_, Some(body)) => {
                let fields = self.fields(body, def);
                def.into_iter()
                    .for_each(|def| fields.iter().for_each(|(name, value)| self.out.bind(def, name, *value)));
            }
            _ => {}
        }
        (self.own_type, self.own_value) = outer;
        UNKNOWN
    }

    /// Named fields become symbols of `owner`. Returns each field's key and meaning.
    fn fields(&mut self, list: Node<'_>, owner: Option<DefId>) -> Vec<(String, ExprId)> {
        if list.kind() == "ordered_field_declaration_list" {
            return list
                .fields("type")
                .into_iter()
                .enumerate()
                .map(|(at, it)| (field_key(&at.to_string()), self.typed(it)))
                .collect();
        }
        let fields = list.parts().into_iter().filter_map(|field| {
            field
                .named_child(0)
                .filter(|_| field.kind() == "attribute_item")
                .into_iter()
                .for_each(|it| self.attribute(it));
            let (name, outer) = (field.field("name")?, self.out.from);
            let def = owner
                .map(|owner| self.out.define(owner, None, name.text(self.source), Kind::Property, name.at()));
            self.out.from = def.unwrap_or(outer);
            let mut value = field.field("type").map_or(UNKNOWN, |it| self.typed(it));
            self.out.from = outer;
            if let Some(def) = def {
                self.out.span(def, field.bytes(), None);
                self.out.assign(def, value);
                value = self.out.expr(Expr::Def(def));
            }
            Some((field_key(name.text(self.source)), value))
        });
        fields.collect()
    }

    /// A variant holds an instance of its enum, a function that makes one, and its fields.
    fn variant(&mut self, node: Node<'_>, owner: Option<DefId>) {
        let Some(name) = node.field("name") else { return };
        let (def, outer) = (
            owner.map(|owner| {
                self.out.define_member(owner, name.text(self.source), Kind::Constant, name.at())
            }),
            self.out.from,
        );
        self.out.from = def.unwrap_or(outer);
        node.field("value").map(|it| self.value(it));
        let fields = node.field("body").map(|list| self.fields(list, None)).unwrap_or_default();
        self.out.from = outer;
        let Some(def) = def else { return };
        let fields = fields.iter().map(|(name, value)| (self.out.name(name), *value)).collect();
        let parts = vec![
            self.own_value,
            self.out.function(Vec::new(), self.own_value),
            self.out.expr(Expr::Record(fields)),
        ];
        let value = self.out.any(parts);
        self.out.span(def, node.bytes(), None);
        self.out.assign(def, value);
    }

    fn function(&mut self, node: Node<'_>) -> ExprId {
        let mut parameters = Vec::new();
        for parameter in node.field("parameters").map(NodeExt::parts).unwrap_or_default() {
            let Some(value) = parameter.field("type").map(|it| self.typed(it)) else { continue };
            parameter.field("pattern").into_iter().for_each(|pattern| self.pattern(pattern, value));
            parameters.push(value);
        }
        let returns = node.field("return_type").map_or(UNKNOWN, |it| self.typed(it));
        node.field("body").map(|body| self.value(body));
        self.out.function(parameters, returns)
    }

    /// Those of a type are filled in by its instances. Others stand for their bounds.
    fn generic_parameters(&mut self, item: Node<'_>, are_of_type: bool) {
        let parameters = item.field("type_parameters").map(NodeExt::parts).unwrap_or_default();
        let named: Vec<_> = parameters
            .iter()
            .filter(|it| it.kind() != "lifetime_parameter")
            .filter_map(|it| it.field("name"))
            .collect();
        let slots: Vec<_> = named.iter().map(|name| (name.text(self.source), self.out.slot())).collect();
        for (position, (name, slot)) in (0..).zip(&slots) {
            self.generics.declare(
                name,
                if are_of_type { self.out.expr(Expr::TypeParameter(position, *slot)) } else { *slot },
            );
        }
        let clauses =
            item.parts().into_iter().filter(|it| it.kind() == "where_clause").flat_map(NodeExt::parts);
        let mut bounds = vec![Vec::new(); slots.len()];
        for part in parameters.into_iter().chain(clauses) {
            let value = part.field("bounds").map_or(UNKNOWN, |it| self.typed(it));
            ["left", "default_type", "type"]
                .into_iter()
                .filter_map(|it| part.field(it))
                .for_each(|it| _ = self.typed(it));
            let bounded = part.field("name").or(part.field("left")).map(|it| it.text(self.source));
            slots
                .iter()
                .position(|(name, _)| Some(*name) == bounded)
                .into_iter()
                .for_each(|at| bounds[at].push(value));
        }
        for ((_, slot), bounds) in slots.into_iter().zip(bounds) {
            let value = self.out.any(bounds);
            self.out.widen(slot, value);
        }
    }

    fn implementation(&mut self, node: Node<'_>, place: &Place) {
        let Some(written) = node.field("type") else { return };
        self.generic_parameters(node, true);
        let base = node.field("trait").map_or(UNKNOWN, |it| self.type_named(it, How::IMPLEMENTS));
        let named = std::iter::successors(Some(written), |it| it.field("type")).last().unwrap_or(written);
        let (value, of) = (self.typed(written), self.path(named, How::TYPE));
        let outer = (replace(&mut self.own_type, of), replace(&mut self.own_value, value));
        let name = self.out.name(named.field("name").unwrap_or(named).text(self.source));
        let mut inner =
            if matches!(place, Place::Local) { Place::Local } else { Place::Impl(name, Vec::new()) };
        node.field("body").into_iter().for_each(|body| self.items(body, &mut inner));
        (self.own_type, self.own_value) = outer;
        let Place::Impl(_, members) = inner else { return };
        self.note_claim(node, value, base, &members);
        // What a type derefs to lends it its methods.
        let is_deref = node.field("trait").is_some_and(|it| it.text(self.source).ends_with("Deref"));
        let target = members
            .iter()
            .map(|it| self.out.facts.def(*it).alias)
            .find(|alias| is_deref && *alias != UNKNOWN);
        self.out.facts.extensions.extend(target.map(|base| Extension {
            name,
            of,
            base,
            members: Vec::new(),
            namespace: None,
        }));
        self.out.facts.extensions.push(Extension { name, of, base, members, namespace: None });
    }

    fn module(&mut self, node: Node<'_>, attributes: &[Node<'_>], place: &Place) {
        let Some(name) = node.field("name") else { return };
        let text = name.text(self.source).trim_start_matches("r#");
        let path = attributes
            .iter()
            .find_map(|it| it.field("value").filter(|_| it.text(self.source).starts_with("path")));
        let path = path.map(|it| it.text(self.source).trim_matches('"'));
        let inner_path = format!("{}{}", self.module_path, path.unwrap_or(text));
        match node.field("body") {
            Some(body) if matches!(place, Place::Local) => {
                self.block(|this| this.items(body, &mut Place::Local))
            }
            Some(body) => {
                let def = self.out.define_member(self.module, text, Kind::Module, name.at());
                let outer = (
                    replace(&mut self.module, def),
                    replace(&mut self.module_path, inner_path + "/"),
                    self.out.from,
                );
                // Only a test module takes the uses in it, so that they count as tests.
                self.out.from = if self.out.in_test { def } else { outer.2 };
                self.items(body, &mut Place::Module);
                (self.module, self.module_path, self.out.from) = outer;
            }
            None => {
                let import = self.out.import(
                    &inner_path,
                    Some(if path.is_some() { "path" } else { "" }),
                    ImportMode::Declaration,
                    name.at(),
                );
                let module = self.out.expr(Expr::Import(import));
                self.out.bind(self.module, text, module);
            }
        }
    }
}

fn is_test_attribute(text: &str) -> bool {
    let name = text.split('(').next().unwrap_or(text);
    name == "test" || name.ends_with("::test") || text == "cfg(test)" || text.starts_with("cfg(all(test,")
}
