//! What a language surely refuses. With the default, no use is known to be broken.

use shadowlens_api::breaks::Doubt;

use crate::facts::How;

#[derive(Clone, Copy)]
pub struct Strictness {
    /// A module or package has only the names that its facts show, unless they call it open.
    pub closes_modules: bool,
    /// What holds of a member that a type in this file lacks.
    pub members: fn(path: &str) -> Members,
    /// Whether a bare name, or a member, may exist with no declaration in the project.
    pub is_built_in: fn(name: &str) -> bool,
    /// Why a call in this file may work with the wrong arguments.
    pub doubts_arguments: fn(path: &str) -> Option<Doubt>,
    /// A call may mean an overload in a base, and constructors are not inherited.
    pub inherits_overloads: bool,
    /// A method meets its interface though it leaves out the last parameters.
    pub lets_implementers_take_fewer: bool,
    /// Members of a promise, which the map takes for the module that it gives.
    pub of_promised_module: &'static [&'static str],
    /// A macro cannot make a name that is also spelled out.
    pub refuses_namesakes: bool,
    /// Whether this use of a type fails if the type's namespace lacks it.
    pub needs_type: fn(how: How) -> bool,
    /// Names of functions and types that differ only in case are the same.
    pub ignores_case: bool,
    /// Whether the file at `user` is surely refused a private name of the one at `home`.
    pub hides: fn(home: &str, user: &str) -> bool,
    /// Whether this source may be in a dialect that the parser does not know.
    pub may_be_dialect: fn(source: &str) -> bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Members {
    /// It may come from anywhere.
    Open,
    /// Values gain attributes as they run, so only the call of a method is known to fail.
    Dynamic,
    Declared,
}

impl Strictness {
    pub const LENIENT: Self = Self {
        closes_modules: false,
        members: |_| Members::Open,
        is_built_in: |_| false,
        doubts_arguments: |_| Some(Doubt::NeedsCompiler),
        inherits_overloads: false,
        lets_implementers_take_fewer: false,
        of_promised_module: &[],
        refuses_namesakes: false,
        needs_type: |_| false,
        ignores_case: false,
        hides: |_, _| false,
        // Each branch of a preprocessor may open the same block.
        may_be_dialect: |source| source.contains("#el"),
    };
}
