//! Declarations and types.

use tree_sitter::Node;

use super::Reader;
use crate::facts::{DefId, Expr, ExprId, Extension, FOREIGN, How, ImportMode, Kind, TOP, UNKNOWN};
use crate::lang::syntax::NodeExt;

impl<'s> Reader<'s> {
    pub(super) fn top_level(&mut self, parent: Node<'_>) {
        for node in parent.parts() {
            match node.kind() {
                "package_clause" => {
                    self.out.facts.package = node.named_child(0).map(|it| self.out.name(it.text(self.source)))
                }
                "import_spec" => self.import(node),
                "function_declaration" | "method_declaration" => _ = self.function_declaration(node),
                "type_spec" | "type_alias" => self.type_declaration(node, true),
                "const_spec" | "var_spec" => self.variables(node),
                kind if (kind.ends_with("_declaration")
                    || kind.ends_with("_spec_list")
                    || node.is_error())
                    && self.out.enter() =>
                {
                    self.top_level(node);
                    self.out.leave();
                }
                _ => _ = self.value(node),
            }
        }
    }

    fn import(&mut self, node: Node<'_>) {
        let Some(path) = node.field("path") else { return };
        let name = node.field("name").map(|it| it.text(self.source));
        let mode = if name == Some("_") { ImportMode::Lazy } else { ImportMode::Eager };
        let import = self.out.import(path.text(self.source).trim_matches(['"', '`']), None, mode, path.at());
        let package = self.out.expr(Expr::Import(import));
        match name {
            Some(".") => self.out.facts.globs.push((TOP, package)),
            Some(name) if name != "_" => self.locals.declare(name, package),
            _ => {}
        }
    }

    fn symbol(&mut self, parent: DefId, name: Node<'_>, kind: Kind) -> DefId {
        let text = name.text(self.source);
        let def = self.out.define_member(parent, text, kind, name.at());
        self.out.def(def).is_exported = text.starts_with(char::is_uppercase);
        def
    }

    fn function_declaration(&mut self, node: Node<'_>) -> Option<()> {
        let name = node.field("name")?;
        let receiver =
            node.field("receiver").and_then(|it| it.parts().first()?.field("type")).map(without_pointer);
        let def = match receiver.map(|it| it.field("type").unwrap_or(it).text(self.source)) {
            None => self.symbol(TOP, name, Kind::Function),
            Some(owner) => {
                let (of, owner, text) =
                    (self.out.lookup(TOP, owner), self.out.name(owner), name.text(self.source));
                let def = self.out.define(TOP, Some(owner), text, Kind::Method, name.at());
                self.out.def(def).is_exported = text.starts_with(char::is_uppercase);
                self.out.facts.extensions.push(Extension {
                    name: owner,
                    of,
                    base: UNKNOWN,
                    members: vec![def],
                    namespace: None,
                });
                def
            }
        };
        self.out.span(def, node.bytes(), node.field("body").map(NodeExt::at));
        self.note_signature(def, node, receiver.is_some());
        self.out.from = def;
        let value = self.block(|this| {
            this.type_parameters(receiver.and_then(|it| it.field("type_arguments")), true);
            node.field("receiver").map(|receiver| this.parameters(receiver));
            this.function(node)
        });
        self.out.assign(def, value);
        self.out.from = TOP;
        Some(())
    }

    /// A declaration, a literal, a function type or an interface's method.
    pub(super) fn function(&mut self, node: Node<'_>) -> ExprId {
        self.block(|this| {
            this.type_parameters(node.field("type_parameters"), false);
            let parameters = node.field("parameters").map(|list| this.parameters(list)).unwrap_or_default();
            let results = match node.field("result") {
                Some(list) if list.kind() == "parameter_list" => this.parameters(list),
                single => single.map(|it| this.typed(it)).into_iter().collect(),
            };
            let outer = std::mem::replace(&mut this.results, results);
            node.field("body").map(|body| this.value(body));
            let results = std::mem::replace(&mut this.results, outer);
            let returns = match results[..] {
                [] => FOREIGN,
                [single] => single,
                _ => {
                    let numbered = results
                        .iter()
                        .enumerate()
                        .map(|(at, value)| (this.out.name(&at.to_string()), *value))
                        .collect();
                    this.out.expr(Expr::Record(numbered))
                }
            };
            this.out.function(parameters, returns)
        })
    }

    /// All types are read before any name is declared, since `user *user.User` is common.
    fn parameters(&mut self, list: Node<'_>) -> Vec<ExprId> {
        let mut named = Vec::new();
        for parameter in list.parts() {
            let value = parameter.field("type").map_or(UNKNOWN, |it| self.typed(it));
            let value = if parameter.kind() == "variadic_parameter_declaration" {
                self.out.container(value)
            } else {
                value
            };
            let names = parameter.fields("name");
            named.extend(names.is_empty().then_some(("_", value)));
            named.extend(names.iter().map(|name| (name.text(self.source), value)));
        }
        named.iter().for_each(|(name, value)| self.locals.declare(name, *value));
        named.into_iter().map(|(_, value)| value).collect()
    }

    fn type_parameters(&mut self, list: Option<Node<'_>>, are_of_type: bool) {
        let parameters = list.map(NodeExt::parts).unwrap_or_default();
        let named = parameters.iter().flat_map(|it| {
            let names = if it.kind() == "type_elem" { it.parts() } else { it.fields("name") };
            names.into_iter().map(|name| (name.text(self.source), it.field("type")))
        });
        let named: Vec<_> = named.collect();
        named.iter().for_each(|(name, _)| self.types.declare(name, UNKNOWN));
        for (position, (name, bound)) in (0..).zip(named) {
            let bound = bound.map_or(UNKNOWN, |it| self.typed(it));
            self.types.declare(
                name,
                if are_of_type { self.out.expr(Expr::TypeParameter(position, bound)) } else { bound },
            );
        }
    }

    pub(super) fn type_declaration(&mut self, node: Node<'_>, is_top: bool) {
        let (Some(name), Some(shape)) = (node.field("name"), node.field("type")) else { return };
        if !is_top {
            self.types.declare(name.text(self.source), UNKNOWN);
            let value = self.typed(shape);
            return self.types.declare(name.text(self.source), value);
        }
        let kind = match shape.kind() {
            "struct_type" => Kind::Struct,
            "interface_type" => Kind::Interface,
            _ => Kind::Type,
        };
        let def = self.symbol(TOP, name, kind);
        self.out.span(def, node.bytes(), Some(shape.at()).filter(|_| kind != Kind::Type));
        self.out.from = def;
        self.block(|this| {
            this.type_parameters(node.field("type_parameters"), true);
            let underlying =
                if kind == Kind::Type { vec![this.typed(shape)] } else { this.members(Some(def), shape) };
            match node.kind() {
                "type_alias" if kind == Kind::Type => this.out.def(def).alias = underlying[0],
                _ => (this.out.def(def).is_type, this.out.def(def).bases) = (true, underlying),
            }
        });
        self.out.from = TOP;
    }

    /// Makes the members symbols of `owner`. Returns what is embedded, and without an owner a record of them.
    fn members(&mut self, owner: Option<DefId>, shape: Node<'_>) -> Vec<ExprId> {
        let (mut parts, mut fields, outer) = (Vec::new(), Vec::new(), self.out.from);
        let list =
            shape.parts().into_iter().find(|it| it.kind() == "field_declaration_list").unwrap_or(shape);
        for member in list.parts() {
            let (names, is_method) = (member.fields("name"), member.kind() == "method_elem");
            let kind = if is_method { Kind::Method } else { Kind::Property };
            let defs: Vec<_> = owner
                .iter()
                .flat_map(|owner| names.iter().map(move |name| (*owner, *name)))
                .map(|(owner, name)| self.symbol(owner, name, kind))
                .collect();
            self.out.from = defs.first().copied().unwrap_or(outer);
            let declared = member.field("type").unwrap_or(member);
            let value = if is_method {
                self.function(member)
            } else {
                self.type_named(declared, if names.is_empty() { How::EXTENDS } else { How::TYPE })
            };
            for def in &defs {
                if is_method {
                    self.note_signature(*def, member, true);
                    self.out.facts.contracts.required.push(*def);
                }
                self.out.span(*def, member.bytes(), None);
                self.out.assign(*def, value);
            }
            // An embedded type is also a field of its name.
            let embedded = declared
                .text(self.source)
                .split('[')
                .next()
                .and_then(|it| it.rsplit(['.', '*']).next())
                .filter(|_| names.is_empty());
            parts.extend(embedded.map(|_| value));
            for name in
                names.iter().map(|it| it.text(self.source)).filter(|_| owner.is_none()).chain(embedded)
            {
                match owner {
                    Some(owner) => self.out.bind(owner, name, value),
                    None => fields.push((self.out.name(name), value)),
                }
            }
        }
        self.out.from = outer;
        parts.extend((!fields.is_empty()).then(|| self.out.expr(Expr::Record(fields.into()))));
        parts
    }

    fn variables(&mut self, node: Node<'_>) {
        let kind = if node.kind() == "const_spec" { Kind::Constant } else { Kind::Variable };
        let names = node.fields("name").into_iter();
        let defs: Vec<_> =
            names.map(|it| (it.text(self.source) != "_").then(|| self.symbol(TOP, it, kind))).collect();
        self.out.from = defs.iter().flatten().next().copied().unwrap_or(TOP);
        let values = self.initial_values(node, defs.len());
        for (at, def) in defs.into_iter().enumerate().filter_map(|(at, def)| Some((at, def?))) {
            self.out.span(def, node.bytes(), None);
            self.out.assign(def, values.get(at).copied().unwrap_or(UNKNOWN));
        }
        self.out.from = TOP;
    }

    pub(super) fn initial_values(&mut self, spec: Node<'_>, names: usize) -> Vec<ExprId> {
        let declared = spec.field("type").map(|it| self.typed(it));
        let values = self.values(spec.field("value"));
        for value in &values {
            self.note_claim(*value, spec, |_| declared.unwrap_or(UNKNOWN));
        }
        declared.map_or_else(|| self.spread(values, names), |value| vec![value; names])
    }

    pub(super) fn typed(&mut self, node: Node<'_>) -> ExprId {
        self.type_named(node, How::TYPE)
    }

    fn type_named(&mut self, node: Node<'_>, how: How) -> ExprId {
        if !self.out.enter() {
            return UNKNOWN;
        }
        let value = match node.kind() {
            "type_identifier" | "identifier" if let Some(local) = self.types.get(node.text(self.source)) => {
                local
            }
            "type_identifier" | "identifier" | "qualified_type" | "selector_expression" => {
                let of = self.type_name(node, how);
                self.out.instance(of)
            }
            "generic_type" => {
                let of = node.field("type").map_or(UNKNOWN, |it| self.type_name(it, how));
                let arguments = node.field("type_arguments").map(NodeExt::parts).unwrap_or_default();
                let arguments = arguments.into_iter().map(|it| self.typed(it)).collect();
                self.out.expr(Expr::Instance(of, arguments))
            }
            "slice_type" | "array_type" | "implicit_length_array_type" | "map_type" | "channel_type" => {
                node.field("length").map(|it| self.value(it));
                node.field("key").map(|it| self.typed(it));
                let element =
                    node.field("element").or(node.field("value")).map_or(UNKNOWN, |it| self.typed(it));
                self.out.container(element)
            }
            "function_type" => self.function(node),
            "struct_type" | "interface_type" => {
                let parts = self.members(None, node);
                self.out.any(parts)
            }
            _ => {
                let parts = node.parts().into_iter().map(|it| self.type_named(it, how)).collect();
                self.out.any(parts)
            }
        };
        self.out.leave();
        value
    }

    fn type_name(&mut self, node: Node<'_>, how: How) -> ExprId {
        match (node.field("package").or(node.field("operand")), node.field("name").or(node.field("field"))) {
            (Some(package), Some(name)) => {
                let text = package.text(self.source);
                let renamed =
                    self.locals.get(text).filter(|it| matches!(self.out.facts.expr(*it), Expr::Import(_)));
                let package = renamed.unwrap_or_else(|| self.out.lookup(TOP, text));
                self.out.use_member(package, name.text(self.source), how, name.at())
            }
            _ => {
                let named = self.out.lookup(TOP, node.text(self.source));
                self.out.refer(named, how, node.at())
            }
        }
    }
}

pub(super) fn without_pointer(node: Node<'_>) -> Node<'_> {
    node.named_child(0).filter(|_| node.kind() == "pointer_type").unwrap_or(node)
}
