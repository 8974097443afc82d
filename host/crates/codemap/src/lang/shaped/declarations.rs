//! Namespaces, imports, types, functions and variables.

use std::mem::replace;

use tree_sitter::Node;

use super::{Brings, Place, Reader, Variable, dotted};
use crate::facts::{
    DefId, Expr, ExprId, Extension, GLOBAL_USING, How, INCLUDE, ImportMode, Kind, NAMESPACE, SKIPPED, TOP,
    UNKNOWN, Wants,
};
use crate::lang::syntax::NodeExt;
use crate::lang::traits::Scoping;

impl<'s> Reader<'s> {
    pub(super) fn enter_namespace(&mut self, name: &str, at: u32) {
        if !name.is_empty() {
            self.namespace = if self.namespace.is_empty() {
                name.to_owned()
            } else {
                format!("{}.{name}", self.namespace)
            };
            if self.grammar.traits.scoping != Scoping::Included
                && self.grammar.traits.scoping != Scoping::Constants
            {
                self.out.import(&self.namespace, Some(NAMESPACE), ImportMode::Declaration, at);
            }
        }
    }

    pub(super) fn import(&mut self, path: &str, brings: Brings, at: u32) {
        let path = if matches!(brings, Brings::Included | Brings::Required) {
            path
        } else {
            path.trim_start_matches('.')
        };
        if self.grammar.traits.scoping != Scoping::Included || matches!(brings, Brings::Included) {
            let mode = if self.place == Place::Top { ImportMode::Eager } else { ImportMode::Lazy };
            self.out.import(path, matches!(brings, Brings::Included).then_some(INCLUDE), mode, at);
        }
        // Only where namespaces nest can an import be relative to one.
        let start = if self.grammar.traits.scoping.nests() { "" } else { "." };
        match brings {
            Brings::Name(alias) => {
                let scopes = replace(&mut self.scopes, UNKNOWN);
                let value = self.path(&format!("{start}{path}"), Wants::Import, Some((How::IMPORTS, at)));
                self.scopes = scopes;
                self.out.bind(
                    TOP,
                    alias.as_deref().unwrap_or(path.rsplit('.').next().unwrap_or(path)),
                    value,
                );
            }
            Brings::All => {
                let (name, value) = (
                    self.out.name(path),
                    self.path(&format!("{start}{path}"), Wants::Import, Some((How::IMPORTS, at))),
                );
                self.out.facts.opens.push(name);
                self.out.facts.globs.push((TOP, value));
            }
            Brings::AllEverywhere => {
                _ = self.out.import(path, Some(GLOBAL_USING), ImportMode::Declaration, at)
            }
            Brings::Included | Brings::Required => {}
        }
    }

    /// Declares a symbol here, unless this is inside a function.
    fn symbol(&mut self, whole: Node<'_>, name: &str, kind: Kind, at: u32) -> Option<DefId> {
        let def = match self.place {
            Place::Local(_) => return None,
            Place::Top => self.published(whole, name, kind, at),
            Place::Type(owner) => self.out.define_member(owner, name, as_member(kind), at),
            Place::Extension(owner, extension) => {
                let def = self.out.define(TOP, Some(owner), name, as_member(kind), at);
                self.out.facts.extensions[extension].members.push(def);
                def
            }
        };
        if self.place != Place::Top {
            self.out.def(def).is_exported |= !self.has_word(whole, at, &["private", "fileprivate"]);
        }
        Some(def)
    }

    fn published(&mut self, whole: Node<'_>, name: &str, kind: Kind, at: u32) -> DefId {
        let def = self.out.define(TOP, None, name, kind, at);
        let hiding: &[&str] = if self.grammar.traits.scoping == Scoping::Included {
            &["static"]
        } else {
            &["private", "fileprivate"]
        };
        self.out.def(def).is_exported |= !self.is_internal && !self.has_word(whole, at, hiding);
        self.out.publish_in(def, name, &self.full_namespace());
        def
    }

    fn full_namespace(&self) -> String {
        self.namespace.replace(SKIPPED, ".")
    }

    /// Whether one of these words stands before the name.
    pub(super) fn has_word(&self, whole: Node<'_>, name_at: u32, words: &[&str]) -> bool {
        let before = self.source.get(whole.start_byte()..name_at as usize).unwrap_or_default();
        before.split_whitespace().any(|word| words.contains(&word))
    }

    /// Walks the rest of a declaration, whose uses are then `def`'s.
    fn within<T>(
        &mut self,
        def: Option<DefId>,
        place: Place,
        this: Option<ExprId>,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer =
            (self.out.from, replace(&mut self.place, place), self.scopes, self.selves.len(), self.base);
        self.out.from = def.unwrap_or(outer.0);
        if let Some(this) = this {
            self.selves.push(this);
            self.scopes = self.out.expr(Expr::Scopes(self.selves.iter().rev().copied().collect()));
        }
        let result = self.block(walk);
        self.selves.truncate(outer.3);
        (self.out.from, self.place, self.scopes, self.base) = (outer.0, outer.1, outer.2, outer.4);
        result
    }

    fn local(&self) -> Place {
        match self.place {
            Place::Type(class) => Place::Local(Some(class)),
            local @ Place::Local(_) => local,
            _ => Place::Local(None),
        }
    }

    pub(super) fn type_declaration(
        &mut self,
        node: Node<'_>,
        kind: Kind,
        name: Option<Node<'_>>,
        bases: &[Node<'_>],
    ) -> ExprId {
        let (outer_namespace, is_namespace) =
            (self.namespace.clone(), self.grammar.traits.scoping == Scoping::Constants);
        let path = name.map(|it| dotted(self.take(it)));
        let (qualifier, own) =
            path.as_deref().map_or(("", ""), |path| path.rsplit_once('.').unwrap_or(("", path)));
        let mut def = None;
        if let Some(name) = name.filter(|_| !own.is_empty()) {
            self.enter_namespace(qualifier.trim_start_matches('.'), name.at());
            def = if is_namespace {
                Some(self.published(node, own, kind, name.at()))
            } else {
                self.symbol(node, own, kind, name.at())
            };
            if def.is_none() {
                self.generics.declare(name.text(self.source), UNKNOWN);
            }
        }
        // Where a type may be declared in several places, its members are those of them all.
        let is_shared = self.grammar.traits.reopens_types && (self.place == Place::Top || is_namespace);
        let itself = def.map(|def| {
            if is_shared {
                self.path(&format!(".{}.{own}", self.full_namespace()), Wants::Import, None)
            } else {
                self.out.expr(Expr::Def(def))
            }
        });
        let namespace = replace(&mut self.namespace, outer_namespace.clone());
        let bases = self.within(def, self.place, None, |this| {
            this.type_parameters(node);
            Vec::from_iter(bases.iter().map(|base| this.typed(*base, How::EXTENDS)))
        });
        let base = self.out.any(bases.clone());
        let this = itself.map_or(base, |itself| self.out.instance(itself));
        if let Some(def) = def {
            self.out.span(def, node.bytes(), node.field("body").map(NodeExt::at));
            self.out.def(def).bases.extend(bases);
            self.note_type(def, node, name.unwrap_or(node).at());
        }
        self.namespace = namespace;
        if is_namespace && !qualifier.is_empty() {
            let path = format!("{qualifier}.{own}").trim_start_matches('.').replace('.', SKIPPED);
            self.namespace.clone_from(&outer_namespace);
            self.enter_namespace(&path, 0);
        } else if is_namespace {
            self.enter_namespace(own, 0);
        }
        self.within(def, def.map_or(Place::Local(None), Place::Type), Some(this), |this| {
            this.base = def.map_or(base, |def| this.out.expr(Expr::Super(def)));
            node.parts()
                .into_iter()
                .filter(|it| it.kind().starts_with("type_parameter"))
                .for_each(|it| _ = this.taken.remove(&it.id()));
            this.children(node)
        });
        self.namespace = outer_namespace;
        this
    }

    /// Opens an extension of the type at `path`, and gives its place and an instance.
    fn extend(&mut self, path: &str, base: ExprId, at: u32) -> (Place, ExprId) {
        let (of, name) = (
            self.path(path, Wants::Type, Some((How::TYPE, at))),
            self.out.name(path.rsplit('.').next().unwrap_or(path)),
        );
        self.out.facts.extensions.push(Extension { name, of, base, members: Vec::new(), namespace: None });
        (Place::Extension(name, self.out.facts.extensions.len() - 1), self.out.instance(of))
    }

    pub(super) fn extension(&mut self, node: Node<'_>, of: Node<'_>, bases: &[Node<'_>]) -> ExprId {
        let bases = bases.iter().map(|base| self.typed(*base, How::IMPLEMENTS)).collect();
        let (base, path) = (self.out.any(bases), dotted(self.take(of)));
        let (place, this) = self.extend(&path, base, of.at());
        self.within(None, place, Some(this), |this| this.children(node))
    }

    pub(super) fn alias(&mut self, node: Node<'_>, name: Node<'_>, of: Option<Node<'_>>) -> ExprId {
        let text = self.take(name);
        let def = self.symbol(node, text, Kind::Type, name.at());
        let value =
            self.within(def, self.place, None, |this| of.map_or(UNKNOWN, |it| this.typed(it, How::TYPE)));
        match def {
            Some(def) => {
                self.out.span(def, node.bytes(), None);
                self.out.def(def).alias = value;
            }
            None => self.generics.declare(text, value),
        }
        self.within(def, self.local(), None, |this| this.children(node))
    }

    pub(super) fn function(
        &mut self,
        node: Node<'_>,
        name: Option<Node<'_>>,
        [returns, receiver, body]: [Option<Node<'_>>; 3],
    ) -> ExprId {
        let (outer, at) = (self.place, name.unwrap_or(node).at());
        let written = name.map(|it| self.take(it)).unwrap_or_default();
        let path = if written.contains("operator")
            || !written.starts_with(|it: char| it.is_alphanumeric() || it == '_')
        {
            written.to_owned()
        } else {
            dotted(written)
        };
        let (owner, own) =
            path.rsplit_once('.').filter(|_| !written.contains("operator")).unwrap_or(("", &path));
        let mut this = None;
        if !owner.is_empty() && outer == Place::Top {
            let extended = self.extend(owner, UNKNOWN, at);
            (self.place, this) = (extended.0, Some(extended.1));
        }
        let type_name = match self.place {
            Place::Type(class) => self.out.facts.name(self.out.facts.def(class).name),
            Place::Extension(name, _) => self.out.facts.name(name),
            _ => "",
        };
        let own = if name.is_none() || own == type_name { self.grammar.traits.constructor } else { own };
        let known = self.out.facts.defs.len();
        let def = self.symbol(node, own, Kind::Function, at);
        if let Some(def) = def {
            let is_defined = body.is_some() || ((def as usize) < known && !self.out.def(def).is_declaration);
            let is_declaration = !is_defined && self.grammar.traits.scoping == Scoping::Included;
            self.out.def(def).is_declaration = is_declaration;

            self.out.span(def, node.bytes(), body.map(NodeExt::at));
            self.note_function(def, node, at, [returns, body]);
            // `a::f` may be a function of a namespace, and an extension is found from wherever it is in scope.
            if !owner.is_empty() || (receiver.is_some() && outer != Place::Top) {
                self.out.publish_in(def, own, [&self.namespace, owner].join(".").trim_matches('.'));
            }
        }
        let place = self.local();
        self.place = outer;
        let value = self.within(def, place, this, |reader| {
            reader.type_parameters(node);
            let declared = returns.map(|it| reader.typed(it, How::TYPE));
            let is_parameter = |it: &Node<'_>| name.is_some_and(|name| it.at() > name.at());
            let extended = receiver.map(|it| reader.typed(it, How::TYPE));
            if let Some(def) = def {
                reader.out.def(def).receivers.extend(extended);
            }
            let this = extended.filter(|_| !receiver.is_some_and(|it| is_parameter(&it)));
            let last = reader.within(None, place, this, |reader| reader.children(node));
            reader.out.function(Vec::new(), declared.unwrap_or(last))
        });
        match def {
            Some(def) => self.out.assign(def, value),
            None => self.locals.declare(written, value),
        }
        UNKNOWN
    }

    pub(super) fn extension_property(
        &mut self,
        node: Node<'_>,
        receiver: Node<'_>,
        name: Node<'_>,
        declared: Option<Node<'_>>,
    ) -> ExprId {
        let text = self.take(name);
        let def = self.symbol(node, text, Kind::Property, name.at());
        self.within(def, self.local(), None, |reader| {
            reader.type_parameters(node);
            let this = reader.typed(receiver, How::TYPE);
            let value = declared.map_or(UNKNOWN, |it| reader.typed(it, How::TYPE));
            if let Some(def) = def {
                reader.out.span(def, node.bytes(), None);
                reader.out.assign(def, value);
                reader.out.def(def).receivers.push(this);
            }
            reader.within(None, reader.place, Some(this), |reader| reader.children(node));
        });
        UNKNOWN
    }

    fn type_parameters(&mut self, node: Node<'_>) {
        for parameters in node.parts().into_iter().filter(|it| it.kind().starts_with("type_parameter")) {
            self.part(parameters);
        }
    }

    /// The body is not parsed, so each word in it may be a use.
    pub(super) fn macro_definition(
        &mut self,
        node: Node<'_>,
        name: Node<'_>,
        parameters: Option<Node<'_>>,
        body: Option<Node<'_>>,
    ) {
        let def = self.published(node, name.text(self.source), Kind::Macro, name.at());
        self.out.span(
            def,
            node.at()..node.at() + node.text(self.source).trim_end().len() as u32,
            body.map(NodeExt::at),
        );
        let (source, outer) = (self.source, replace(&mut self.out.from, def));
        let hidden =
            Vec::from_iter(parameters.into_iter().flat_map(NodeExt::parts).map(|it| it.text(source)));
        let code = body
            .map_or("", |it| it.text(source))
            .split("*/")
            .filter_map(|part| part.split("/*").next())
            .flat_map(|part| part.split('"').step_by(2))
            .flat_map(|part| part.split(|it: char| !it.is_alphanumeric() && !"_.>".contains(it)));
        for word in code
            .filter_map(|chain| chain.split(['.', '>']).next())
            .filter(|it| it.starts_with(|it: char| !it.is_numeric()) && !hidden.contains(it))
        {
            self.path(word, Wants::Any, Some((How::GIVES, name.at())));
        }
        self.out.from = outer;
    }

    pub(super) fn variables(
        &mut self,
        node: Node<'_>,
        kind: Kind,
        declared: Option<Node<'_>>,
        all: &[Variable<'_>],
    ) -> ExprId {
        let outer = self.place;
        let defs = all.iter().map(|it| {
            if let (Place::Local(Some(class)), true) = (outer, it.is_member) {
                self.place = Place::Type(class);
            }
            let name = self.take(it.name).trim_start_matches(['$', ':', '@']);
            // Ruby's `A::B = 1` declares `B` in `A`.
            let (qualifier, name) =
                name.rsplit_once("::").filter(|_| kind == Kind::Constant).unwrap_or(("", name));
            let outer_namespace = (!qualifier.is_empty()).then(|| self.namespace.clone());
            self.enter_namespace(&dotted(qualifier), it.name.at());
            let is_constant = kind == Kind::Variable && !name.contains(char::is_lowercase);
            let def = self.symbol(node, name, if is_constant { Kind::Constant } else { kind }, it.name.at());
            self.place = outer;
            let is_published = self.grammar.traits.scoping == Scoping::Constants
                && kind == Kind::Constant
                && outer != Place::Top;
            def.into_iter()
                .filter(|_| is_published)
                .for_each(|def| self.out.publish_in(def, name, &self.full_namespace()));
            outer_namespace.into_iter().for_each(|outer| self.namespace = outer);
            def
        });
        let defs: Vec<_> = defs.collect();
        let first = defs.first().copied().flatten();
        let declared = self
            .within(first, self.place, None, |this| declared.map_or(UNKNOWN, |it| this.typed(it, How::TYPE)));
        for (variable, def) in all.iter().zip(defs) {
            let found = self
                .within(def, self.local(), None, |this| variable.value.map_or(UNKNOWN, |it| this.part(it)));
            let value = if declared != UNKNOWN {
                declared
            } else if variable.value.is_some() {
                self.out.held(found)
            } else {
                replace(&mut self.hint, UNKNOWN)
            };
            if let Some(def) = def {
                self.out.def(def).is_declaration = self.has_word(node, variable.name.at(), &["extern"]);
                self.out.span(def, node.bytes(), None);
                self.out.assign(def, value);
            }
            if def.is_none() || variable.is_member {
                self.locals.declare(variable.name.text(self.source), value);
            }
        }
        // A local's scope goes on after this node, and so does that of any declared within it.
        match first {
            Some(_) => self.within(first, self.local(), None, |this| this.children(node)),
            None => self.children(node),
        };
        UNKNOWN
    }

    pub(super) fn assign(&mut self, name: Node<'_>, is_member: bool, value: Option<Node<'_>>) -> ExprId {
        let found = value.map_or(UNKNOWN, |it| self.part(it));
        let (text, value) = (self.take(name), self.out.held(found));
        match self.place {
            Place::Local(Some(class)) | Place::Type(class) if is_member => {
                let own = text.trim_start_matches('@');
                let is_new = self.out.find(class, own).is_none();
                let def = self.out.define_member(class, own, Kind::Property, name.at());
                self.out.def(def).is_assigned |= is_new;
                self.out.assign(def, value);
                let this = self.this();
                self.out.use_member(this, own, How::VALUE, name.at());
            }
            _ => {
                let earlier = self.locals.get(text).unwrap_or(UNKNOWN);
                self.locals.declare(text, self.out.either(earlier, value));
            }
        }
        value
    }
}

fn as_member(kind: Kind) -> Kind {
    match kind {
        Kind::Function => Kind::Method,
        Kind::Variable => Kind::Property,
        other => other,
    }
}
