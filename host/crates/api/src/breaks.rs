//! What a range of snapshots left broken, as facts. A guest judges how sure each is, and words it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::lens::{Break, LensQuery};
use crate::route::{Spec, routes};
use crate::{Listed, answer_types, open_enums};

routes! {
    GetBreakFacts(LensQuery) -> BreakFacts =
        Spec::get("/changes/facts").grant("app.changes").patience(Duration::from_secs(15));
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BreakFacts {
    pub breaks: Listed<BrokenSymbol>,
    pub faults: Listed<Fault>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BrokenSymbol {
    #[serde(flatten)]
    pub summary: Break,
    /// With imports and tests. Those without a doubt come first.
    pub uses: Listed<BrokenUse>,
    pub signatures: Option<Signatures>,
}

/// A place at the head that no longer fits its symbol.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BrokenUse {
    pub file: String,
    pub line: u32,
    pub misfit: Misfit,
    /// Why the code may work all the same.
    pub doubt: Option<Doubt>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Misfit {
    /// The name is not where the use looks for it.
    Unbound,
    /// The import that brought it leads to no file.
    NoModule {
        specifier: String,
    },
    Private,
    MissingArgument {
        parameter: String,
    },
    ExtraArguments {
        given: u32,
        most: u32,
    },
    UnknownKeyword {
        keyword: String,
    },
    /// By position and by keyword.
    GivenTwice {
        parameter: String,
    },
    /// The declaration changed in another way, such as in a type.
    Redeclared,
    /// It reads a getter that became a method.
    NowMethod,
    /// It calls a method that became a getter.
    NowProperty,
    /// It overrode the symbol, and now overrides nothing.
    Stranded,
    /// The type lacks a member that the interface, trait or abstract class asks for.
    Unimplemented {
        implementer: String,
        interface: String,
        member: String,
    },
    /// The type has the member, with another number of parameters.
    Mismatched {
        implementer: String,
        interface: String,
        member: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// The code expects it to fail, as in a `try` or under `@ts-expect-error`.
    Guarded,
    /// Something that the map does not see may supply or wrap it.
    Unseen,
    /// Text that the map does not bind names it, and may mean something else.
    OnlyMentioned,
    /// The language lets such a call run.
    Tolerated,
    /// Only a compiler could tell.
    NeedsCompiler,
    /// The name stands on a value whose type is not known.
    UnknownType,
}

/// Something that is wrong at the head, and was not at the base.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub file: String,
    pub line: u32,
    pub cause: Cause,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// In the parser's words.
    Syntax {
        message: String,
    },
    UnmatchedBracket {
        bracket: char,
    },
    NoModule {
        specifier: String,
    },
    /// A manifest still names it, and its source is gone.
    NoEntryPoint {
        entry: String,
        source: String,
    },
    NoName {
        name: String,
        module: String,
    },
}

open_enums! {
    pub enum ProblemKind { Syntax, Import, Name }
}

answer_types! {
    /// A declaration before and after, without its body.
    pub struct Signatures {
        pub old: String,
        pub new: String,
    }

    /// A fault as tools answer it.
    pub struct Problem {
        /// `syntax`, `import` or `name`.
        pub kind: ProblemKind,
        pub file: String,
        pub line: u32,
        pub text: String,
    }
}
