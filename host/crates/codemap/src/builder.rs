//! Collects a file's facts while a language walks its syntax.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::contracts::{Arguments, Call, SyntaxError};
use crate::extract::Origins;
use crate::facts::{
    Binding, Def, DefId, Expr, ExprId, Extension, FOREIGN, Facts, How, Import, ImportMode, Kind,
    MAX_ALTERNATIVES, Name, Reference, Span, TOP, UNKNOWN,
};

/// Deeper syntax is taken for generated code, and the file is skipped.
pub const MAX_NESTING: u32 = 2000;

pub struct Builder {
    pub facts: Facts,
    /// The symbol whose code is being walked.
    pub from: DefId,
    /// New symbols are test code.
    pub in_test: bool,
    /// Set while the code being walked was put together from pieces of the file.
    pub origins: Origins,
    line_starts: Vec<u32>,
    names: FxHashMap<Box<str>, Name>,
    exprs: FxHashMap<Expr, ExprId>,
    defs: FxHashMap<(DefId, Option<Name>, Name), DefId>,
    /// With the line of the latest.
    references: FxHashMap<(DefId, ExprId, How), u32>,
    depth: u32,
    is_too_deep: bool,
}

impl Builder {
    pub fn new(source: &str) -> Self {
        let breaks = source.match_indices('\n').map(|(at, _)| at as u32 + 1);
        Self {
            facts: Facts { exprs: vec![Expr::Unknown, Expr::Foreign], ..Facts::default() },
            from: TOP,
            in_test: false,
            origins: Origins::default(),
            line_starts: [0].into_iter().chain(breaks).collect(),
            names: FxHashMap::default(),
            exprs: FxHashMap::default(),
            defs: FxHashMap::default(),
            references: FxHashMap::default(),
            depth: 0,
            is_too_deep: false,
        }
    }

    /// Goes one level down, unless that is too deep. Each `true` is followed by `leave`.
    pub fn enter(&mut self) -> bool {
        self.is_too_deep |= self.depth >= MAX_NESTING;
        self.depth += u32::from(!self.is_too_deep);
        !self.is_too_deep
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn line(&self, offset: u32) -> u32 {
        let offset = self.origins.locate(offset);
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    pub fn name(&mut self, text: &str) -> Name {
        if let Some(name) = self.names.get(text) {
            return *name;
        }
        let name = Name(self.facts.name_ends.len() as u32);
        self.facts.text.push_str(text);
        self.facts.name_ends.push(self.facts.text.len() as u32);
        self.names.insert(text.into(), name);
        name
    }

    pub fn expr(&mut self, expr: Expr) -> ExprId {
        match expr {
            Expr::Call(inner)
            | Expr::Element(inner)
            | Expr::Parameter(inner, _)
            | Expr::Instance(inner, _)
            | Expr::Same(inner)
                if inner == UNKNOWN =>
            {
                UNKNOWN
            }
            Expr::Call(FOREIGN)
            | Expr::Member(FOREIGN, _)
            | Expr::Instance(FOREIGN, _)
            | Expr::Same(FOREIGN) => FOREIGN,
            Expr::Either(one, other) if one == other || other == UNKNOWN => one,
            Expr::Either(UNKNOWN, other) => other,
            expr => *self.exprs.entry(expr).or_insert_with_key(|expr| {
                self.facts.exprs.push(expr.clone());
                ExprId(self.facts.exprs.len() as u32 - 1)
            }),
        }
    }

    /// Stands for a value that is used before it is declared. `widen` completes it.
    pub fn slot(&mut self) -> ExprId {
        self.facts.exprs.push(Expr::Same(UNKNOWN));
        ExprId(self.facts.exprs.len() as u32 - 1)
    }

    /// Adds to what a slot may hold. Any other expression stays as it is.
    pub fn widen(&mut self, slot: ExprId, value: ExprId) {
        let held = self.facts.expr(slot);
        if let (&Expr::Same(earlier), true) = (held, self.exprs.get(held) != Some(&slot)) {
            self.facts.exprs[slot.0 as usize] = Expr::Same(self.either(earlier, value));
        }
    }

    pub fn member(&mut self, of: ExprId, name: &str) -> ExprId {
        let name = self.name(name);
        self.expr(Expr::Member(of, name))
    }

    pub fn lookup(&mut self, scope: DefId, name: &str) -> ExprId {
        let name = self.name(name);
        self.expr(Expr::Lookup(scope, name))
    }

    pub fn instance(&mut self, of: ExprId) -> ExprId {
        self.expr(Expr::Instance(of, Box::default()))
    }

    pub fn instance_of_def(&mut self, def: DefId) -> ExprId {
        let class = self.expr(Expr::Def(def));
        self.instance(class)
    }

    pub fn either(&mut self, one: ExprId, other: ExprId) -> ExprId {
        self.expr(Expr::Either(one, other))
    }

    pub fn otherwise(&mut self, first: ExprId, second: ExprId) -> ExprId {
        if second == UNKNOWN { first } else { self.expr(Expr::Otherwise(first, second)) }
    }

    /// One of these values. Those past the first few are left out, as linking would leave them.
    pub fn any(&mut self, values: Vec<ExprId>) -> ExprId {
        values.into_iter().take(MAX_ALTERNATIVES).fold(UNKNOWN, |all, value| self.either(all, value))
    }

    pub fn call(&mut self, callee: ExprId) -> ExprId {
        self.expr(Expr::Call(callee))
    }

    pub fn container(&mut self, element: ExprId) -> ExprId {
        self.expr(Expr::Container(element))
    }

    pub fn element(&mut self, container: ExprId) -> ExprId {
        self.expr(Expr::Element(container))
    }

    pub fn parameter(&mut self, function: ExprId, position: usize) -> ExprId {
        self.expr(Expr::Parameter(function, position as u32))
    }

    pub fn function(&mut self, mut parameters: Vec<ExprId>, returns: ExprId) -> ExprId {
        parameters.truncate(parameters.iter().rposition(|it| *it != UNKNOWN).map_or(0, |last| last + 1));
        self.expr(Expr::Function { parameters: parameters.into(), returns })
    }

    /// Notes a use of a member, and returns it.
    pub fn use_member(&mut self, of: ExprId, name: &str, how: How, offset: u32) -> ExprId {
        if of == FOREIGN {
            return FOREIGN;
        }
        let member = self.member(of, name);
        self.refer(member, how, offset)
    }

    /// For a method of a class that is no symbol. `bases` is an instance of those.
    pub fn redefine(&mut self, bases: ExprId, name: &str, offset: u32) {
        if bases != UNKNOWN {
            self.use_member(bases, name, How::GIVES.and(How::REDEFINES), offset);
        }
    }

    /// Makes a symbol reachable from any file as `name!`.
    pub fn publish(&mut self, def: DefId, name: &str) {
        self.publish_in(def, name, "");
    }

    pub fn publish_in(&mut self, def: DefId, name: &str, namespace: &str) {
        let (name, namespace) = (self.name(&format!("{name}!")), Some(self.name(namespace)));
        self.facts.extensions.push(Extension {
            name,
            of: UNKNOWN,
            base: UNKNOWN,
            members: vec![def],
            namespace,
        });
    }

    /// What a local variable holds once `value` is assigned to it.
    pub fn held(&mut self, value: ExprId) -> ExprId {
        if self.is_name(value) { self.expr(Expr::Same(value)) } else { value }
    }

    fn is_name(&self, expr: ExprId) -> bool {
        matches!(
            self.facts.expr(expr),
            Expr::Def(_)
                | Expr::Visible(_)
                | Expr::Lookup(..)
                | Expr::Member(..)
                | Expr::Required(_)
                | Expr::Otherwise(..)
        )
    }

    /// Declares a symbol whose name is at `offset`, or finds the one that it merges with.
    pub fn define(
        &mut self,
        parent: DefId,
        owner: Option<Name>,
        name: &str,
        kind: Kind,
        offset: u32,
    ) -> DefId {
        let (name, line) = (self.name(name), self.line(offset));
        let id = *self.defs.entry((parent, owner, name)).or_insert(self.facts.defs.len() as DefId);
        if id as usize == self.facts.defs.len() {
            let is_test = self.in_test;
            let (is_exported, is_type, is_assigned, bases) = (false, false, false, Vec::new());
            let (value, alias) = (UNKNOWN, UNKNOWN);
            self.facts.defs.push(Def {
                name,
                kind,
                parent,
                owner,
                line,
                is_exported,
                is_test,
                is_type,
                is_assigned,
                is_declaration: false,
                receivers: Vec::new(),
                value,
                alias,
                bases,
            });
        }
        let def = self.def(id);
        def.is_type |=
            matches!(kind, Kind::Class | Kind::Struct | Kind::Enum | Kind::Interface | Kind::Trait);
        if kind == Kind::Class || matches!(def.kind, Kind::Module | Kind::Type) {
            def.kind = kind;
        }
        id
    }

    /// As `define`, and makes it reachable by its name in its parent.
    pub fn define_member(&mut self, parent: DefId, name: &str, kind: Kind, offset: u32) -> DefId {
        let known = self.facts.defs.len();
        let def = self.define(parent, None, name, kind, offset);
        if def as usize == known {
            let expr = self.expr(Expr::Def(def));
            self.bind(parent, name, expr);
        }
        def
    }

    pub fn find(&self, parent: DefId, name: &str) -> Option<DefId> {
        self.defs.get(&(parent, None, *self.names.get(name)?)).copied()
    }

    pub fn def(&mut self, id: DefId) -> &mut Def {
        &mut self.facts.defs[id as usize]
    }

    /// Adds to what a symbol may hold.
    pub fn assign(&mut self, def: DefId, value: ExprId) {
        let earlier = self.def(def).value;
        self.def(def).value = self.either(earlier, value);
    }

    pub fn span(&mut self, def: DefId, whole: Range<u32>, body: Option<u32>) {
        let last = whole.end.saturating_sub(1);
        if let (Some(start), Some(in_file)) = (self.origins.exactly(whole.start), self.origins.exactly(last))
        {
            let end = in_file + (whole.end - last);
            self.facts.spans.push(Span {
                def,
                start,
                body: body.map_or(end, |body| self.origins.locate(body)),
                end,
            });
        }
    }

    pub fn bind(&mut self, scope: DefId, name: &str, expr: ExprId) {
        let name = self.name(name);
        self.facts.bindings.push(Binding { scope, name, expr, is_starred: true });
    }

    /// Returns its position, for [`Expr::Import`].
    pub fn import(&mut self, specifier: &str, member: Option<&str>, mode: ImportMode, offset: u32) -> u32 {
        let import = Import {
            specifier: self.name(specifier),
            member: member.map(|it| self.name(it)),
            line: self.line(offset),
            mode,
        };
        self.facts.imports.push(import);
        self.facts.imports.len() as u32 - 1
    }

    /// Notes a use of `expr`, if it is a name, and returns it.
    pub fn refer(&mut self, expr: ExprId, how: How, offset: u32) -> ExprId {
        if self.is_name(expr) {
            let reference = Reference { from: self.from, expr, how, line: self.line(offset) };
            match self.references.insert((self.from, expr, how), reference.line) {
                None => self.facts.references.push(reference),
                Some(latest) if latest != reference.line => self.facts.repeats.push(reference),
                Some(_) => {}
            }
        }
        expr
    }

    /// Notes what a call gives, if it calls a name, which ends at `offset`.
    pub fn note_call(&mut self, callee: ExprId, arguments: Arguments, offset: u32) {
        if self.is_name(callee) {
            let call = Call { from: self.from, callee, line: self.line(offset), arguments };
            self.facts.contracts.calls.push(call);
        }
    }

    /// Marks code that is written to fail, or that may never run.
    pub fn guard(&mut self, bytes: Range<u32>) {
        let lines = self.line(bytes.start)..=self.line(bytes.end);
        self.facts.contracts.guarded.push(lines);
    }

    pub fn syntax_error(&mut self, message: String, offset: u32) {
        self.facts.contracts.syntax_error = Some(SyntaxError { line: self.line(offset), message });
    }

    pub fn finish(self) -> Facts {
        if self.is_too_deep {
            return Facts::too_deep();
        }
        let mut facts = self.facts;
        let mut bindings = std::mem::take(&mut facts.bindings);
        bindings.sort_by(|a, b| (a.scope, facts.name(a.name)).cmp(&(b.scope, facts.name(b.name))));
        bindings.dedup();
        // A copy has no spare capacity, and facts are kept for long.
        Facts { bindings, ..facts }.clone()
    }
}

impl Facts {
    pub fn skipped(reason: String) -> Self {
        Self { skipped: Some(reason), ..Self::default() }
    }

    pub fn too_deep() -> Self {
        Self::skipped(format!("its code is nested more than {MAX_NESTING} deep"))
    }
}
