//! Asks a finished map what its links do not keep.

use super::eval::Evaluator;
use super::project::Project;
use super::value::{Sym, Value};
use crate::facts::{How, Reference};
use crate::map::CodeMap;
use crate::tree::FileId;

impl CodeMap {
    /// Asks about names as this file sees them.
    pub(crate) fn evaluate<T>(&self, file: FileId, ask: impl FnOnce(&mut Evaluator<'_>) -> T) -> T {
        ask(&mut Evaluator::new(&Project::of(self, file)))
    }

    /// What the type declares or inherits by this name.
    pub(crate) fn members_named(&self, of: Sym, name: &str) -> Vec<Sym> {
        let project = Project::of(self, of.file);
        Evaluator::new(&project).type_member(&Value::Instance(of, None), 0, name).symbols().collect()
    }

    /// Each line of the file that uses the symbol.
    pub(crate) fn uses_in(&self, file: FileId, symbol: Sym) -> Vec<&Reference> {
        self.evaluate(file, |evaluator| {
            let named = self.facts(file).every_reference().filter(|used| used.how != How::PATH);
            named.filter(|used| evaluator.resolve(file, used.expr).symbols().any(|to| to == symbol)).collect()
        })
    }

    /// Each line of the file that has this name on a value of unknown type.
    pub(crate) fn unresolved_in(&self, file: FileId, name: &str) -> Vec<&Reference> {
        let facts = self.facts(file);
        let is_named = |used: &&Reference| {
            !used.how.has_any(How::IMPORTS.and(How::QUIET).and(How::PATH))
                && facts
                    .expr(used.expr)
                    .name()
                    .is_some_and(|own| facts.name(own).trim_start_matches('.') == name)
        };
        let mut named = Vec::from_iter(facts.every_reference().filter(is_named));
        self.evaluate(file, |evaluator| {
            named.retain(|used| evaluator.resolve(file, used.expr) == Value::Unknown)
        });
        named
    }
}
