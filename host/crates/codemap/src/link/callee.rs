//! The functions that a call runs.

use super::eval::Evaluator;
use super::value::{Sym, Value};
use crate::facts::{Expr, ExprId, Kind};
use crate::tree::FileId;

pub struct Callee {
    /// For a class, its constructor, or else the class.
    pub symbols: Vec<Sym>,
    /// Whether a type, and no value, stands before the dot. `None` if that is not known.
    pub is_on_type: Option<bool>,
    /// If that is what is called.
    pub class: Option<Sym>,
}

impl Evaluator<'_> {
    pub fn callee(&mut self, file: FileId, expr: ExprId) -> Callee {
        let symbols = Vec::from_iter(self.resolve(file, expr).symbols());
        if let [class] = symbols[..]
            && self.facts(class.file).def(class.def).kind == Kind::Class
        {
            let constructor =
                self.type_member(&Value::Instance(class, None), 0, self.project.language.traits.constructor);
            let mut symbols = Vec::from_iter(constructor.symbols());
            if symbols.is_empty() {
                symbols.push(class);
            }
            return Callee { symbols, is_on_type: Some(false), class: Some(class) };
        }
        let Expr::Member(of, _) = self.facts(file).expr(expr) else {
            return Callee { symbols, is_on_type: None, class: None };
        };
        let holder = self.resolve(file, *of);
        let is_alias =
            holder.symbols().any(|symbol| self.facts(symbol.file).def(symbol.def).kind == Kind::Type);
        let is_on_type = match self.content(&holder) {
            _ if is_alias => None,
            Value::Type(_) => Some(true),
            Value::Instance(..) | Value::Super(_) => Some(false),
            _ => None,
        };
        Callee { symbols, is_on_type, class: None }
    }
}
