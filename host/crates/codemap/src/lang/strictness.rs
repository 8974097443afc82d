//! What a language surely refuses. With the default, no use is known to be broken.

#[derive(Clone, Copy)]
pub struct Strictness {
    /// A module or package has only the names that its facts show, unless they call it open.
    pub closes_modules: bool,
    /// What holds of a member that a type in this file lacks.
    pub members: fn(path: &str) -> Members,
    /// Whether a bare name, or a member, may exist with no declaration in the project.
    pub is_built_in: fn(name: &str) -> bool,
    /// Whether a call in this file fails with too many or too few arguments.
    pub counts_arguments: fn(path: &str) -> bool,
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
        counts_arguments: |_| false,
        hides: |_, _| false,
        // Each branch of a preprocessor may open the same block.
        may_be_dialect: |source| source.contains("#el"),
    };
}
