//! What the refs, stores and signals of Vue, Svelte and Angular hold.

use oxc_ast::ast;

use super::Reader;
use super::template::UNWRAPPED;
use crate::facts::{Expr, ExprId, UNKNOWN};

impl Reader<'_> {
    /// `named` is the call's first type argument, and `first` its first argument.
    pub(super) fn reactive(
        &mut self,
        call: &ast::CallExpression<'_>,
        named: Option<ExprId>,
        first: ExprId,
    ) -> ExprId {
        let function = match &call.callee {
            ast::Expression::StaticMemberExpression(member)
                if matches!(&*member.property.name, "required" | "raw") =>
            {
                &member.object
            }
            other => other,
        };
        let Some(function) = function.get_identifier_reference() else { return UNKNOWN };
        let library = match self.symbol_of(function).map(|symbol| self.names.get(&symbol)) {
            // A compiler or Nuxt supplies it.
            None => "vue",
            Some(Some(meaning))
                if let Expr::Member(module, _) = self.out.facts.expr(*meaning)
                    && let Expr::Import(import) = self.out.facts.expr(*module) =>
            {
                self.out.facts.name(self.out.facts.imports[*import as usize].specifier)
            }
            _ => return UNKNOWN,
        };
        let is_angular = match library {
            "@angular/core" => true,
            "vue" | "svelte/store" => false,
            _ => return UNKNOWN,
        };
        let held = match &*function.name {
            "computed" => named.unwrap_or_else(|| self.out.call(first)),
            _ => named.unwrap_or(first),
        };
        match (&*function.name, is_angular) {
            ("inject", true) => self.out.instance(first),
            ("signal" | "computed" | "input" | "model", true) => self.out.function(Vec::new(), held),
            ("ref" | "shallowRef" | "computed" | "defineModel" | "writable" | "readable", false) => {
                let fields = ["value", UNWRAPPED].map(|name| (self.out.name(name), held));
                self.out.expr(Expr::Record(fields.into()))
            }
            ("defineProps", false) => {
                self.props = named.unwrap_or(UNKNOWN);
                self.props
            }
            ("reactive" | "shallowReactive" | "withDefaults" | "$state" | "$derived", false) => held,
            _ => UNKNOWN,
        }
    }
}
