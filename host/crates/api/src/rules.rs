//! Architecture rules, and what they name.

use serde::{Deserialize, Serialize};

use crate::lens::Range;
use crate::links::LinkFacts;
use crate::map::Gaps;
use crate::route::{Spec, routes};
use crate::{Listed, answer_types, open_enums};

routes! {
    GetRulesFile(RulesQuery) -> RulesSource = Spec::post("/rules/file").grant("app.rules.file");
    GetMeanings(RulesQuery) -> Each<Meaning> = Spec::post("/rules/names").grant("app.rules.names");
    GetLinks(RulesQuery) -> LinkPage = Spec::post("/rules/links").grant("app.rules.links");
    /// Against a commit of the project's own git.
    GetLinksSinceCommit(RulesQuery) -> LinkPage = Spec::post("/git/rules/links").grant("app.git.rules.links");
    /// None for a link that the map lacks.
    GetLinkFacts(RulesQuery) -> Each<Option<LinkFacts>> = Spec::post("/rules/facts").grant("app.rules.evidence");
    /// The same facts, as sentences.
    GetEvidence(RulesQuery) -> Each<Evidence> = Spec::post("/rules/evidence").grant("app.rules.evidence");
}

/// For whoever typed a line that is no rule.
pub const FORMS: &str = "A rule reads `A never depends on B`, `A only depends on B`, `only A depends on B`, \
    `nothing depends on B`, `no cycles`, `no cycles in A` or `no cycles between A, B`, then optionally `except C` and `because …`.";

open_enums! {
    pub enum Form { Never, Only, Nothing, OnlyOn, Cycles, CyclesBetween }
}

answer_types! {
    pub struct Rule {
        pub line: u32,
        /// Without the reason.
        pub text: String,
        /// `never`, `only`, `nothing`, `only-on`, `cycles` or `cycles-between`.
        pub form: Form,
        pub from: Vec<String>,
        pub to: Vec<String>,
        /// Each is a name, or one link as `a -> b`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub except: Vec<String>,
        pub because: Option<String>,
    }

    #[derive(Default)]
    pub struct RulesRead {
        pub rules: Vec<Rule>,
        /// Lines that are no rule.
        pub unread: Vec<UnreadLine>,
        /// The first line past the limits.
        pub cut_at: Option<u32>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub unknown: Vec<UnknownName>,
    }

    pub struct UnreadLine {
        pub line: u32,
        pub text: String,
    }

    /// A rule, with those of the asked files that it holds for.
    pub struct RuleFor {
        pub rule: Rule,
        pub files: Vec<String>,
    }

    pub struct RuleCheck {
        /// How many were checked.
        pub rules: u64,
        pub matches: Vec<RuleMatch>,
        /// How the range edits the rules file, if it does.
        pub file: Option<RulesEdit>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub unknown: Vec<UnknownName>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub unread: Vec<UnreadLine>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub cut_at: Option<u32>,
    }

    pub struct RuleMatch {
        pub rule: Rule,
        pub count: u64,
        /// The first of `count`.
        pub links: Vec<String>,
        pub steps: Vec<String>,
    }

    pub struct RulesEdit {
        pub added: Vec<String>,
        pub removed: Vec<String>,
    }

    #[serde(tag = "status")]
    pub enum CheckpointRules {
        Checked { range: Range, check: RuleCheck },
        Running { range: Range },
        Failed { range: Option<Range>, error: String },
    }
}

answer_types! {
    /// A name in a rule that matches nothing.
    pub struct UnknownName {
        pub line: u32,
        pub name: String,
        pub near: Vec<String>,
        /// What to say of it, if not that it is neither a path nor a package.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub reason: Option<String>,
    }

    /// What `suggest_rules` answers.
    pub struct Suggestions {
        /// Lines for the rules file. None of them names a link.
        pub rules: Vec<String>,
        /// How many more the file has no room for.
        pub more: u64,
    }

    /// What `check_rules` answers.
    #[derive(Default)]
    pub struct Report {
        /// None without a rules file.
        pub rules: Option<RulesRead>,
        /// The commit of the project's own git whose links are left out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub base: Option<String>,
        pub matches: Vec<Named>,
        /// How the rules differ from those of the base, if they do.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub file: Option<RulesEdit>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub gaps: Option<Gaps>,
    }

    pub struct Named {
        pub rule: Rule,
        pub links: Listed<NamedLink>,
        /// Links that the rule names at the base, and that are gone.
        pub gone: u64,
    }

    pub struct NamedLink {
        pub file: String,
        pub line: u32,
        pub to: String,
        pub text: String,
    }
}

/// The rules file as it is on disk. It is part of the engine's answers, for the guest to read.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RulesSource {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules_text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules_unreadable: Option<String>,
    /// Its text before and after, if a range edits it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules_edit: Option<[String; 2]>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RulesQuery {
    /// Without it, the files as they are now.
    pub range: Option<Range>,
    pub start_folder: Option<String>,
    /// For `/rules/names`.
    pub names: Vec<String>,
    /// For `/rules/facts` and `/rules/evidence`.
    pub links: Vec<Link>,
    /// For `/git/rules/links`: a commit of the project's own git.
    pub revision: Option<String>,
    /// For `/rules/links`: every link at the range's head, and not just those that it adds.
    pub all: bool,
    pub offset: usize,
}

/// A file's import of another, or of an external package.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    pub from: String,
    /// A package has `/` before each subpath, in any language.
    pub to: String,
    pub is_package: bool,
    #[serde(default)]
    pub way: Way,
}

/// How a link gets to its end.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Way {
    pub timing: Timing,
    /// The file that the import names, if that passes the name on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
    /// The package without its subpath, unless it is of the standard library.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// What may stand before a module of the standard library, as `node:` does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefix: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Timing {
    /// Loading the one file loads the other.
    #[default]
    OnLoad,
    /// An import of types, one in a function, or a name that another file passes on.
    Later,
    /// A use of a name, in a language whose files do not import each other.
    ByName,
}

/// A page of all links, or of those that a range adds and removes.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LinkPage {
    /// What the numbers below stand for, each with whether it is a package.
    pub ends: Vec<(String, bool)>,
    /// For a position in `ends`, unless it is the default. A name is there once for each way to it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ways: Vec<(u32, Way)>,
    pub added: Vec<[u32; 2]>,
    /// For a position in `added`: the same link before a file was moved.
    pub former: Vec<(usize, [u32; 2])>,
    pub removed: Vec<[u32; 2]>,
    /// The next page's offset.
    pub next: Option<usize>,
    pub base: Option<String>,
    /// The rules file of that commit. Empty if it has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules_at_base: Option<String>,
    pub gaps: Option<Gaps>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    pub line: u32,
    /// The import, and each call that goes with it.
    pub count: u64,
    /// The first of those.
    pub sentences: Vec<String>,
}

/// For a pattern, only `is_known` is told.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meaning {
    /// The file or folder that a name stands for, if it is code of the project.
    pub path: Option<String>,
    pub is_package: bool,
    pub is_known: bool,
    pub near: Vec<String>,
    /// For a package that is imported by other names than its own, as `pyjwt` is by `jwt`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub imported_as: Vec<String>,
    /// For one that is declared and not seen to be imported: imports that no declared package accounts for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unaccounted: Vec<String>,
    /// All the code at `path` is test code, which rules leave out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_exempt: bool,
}

/// One item for each that was asked about.
#[derive(Debug, Serialize, Deserialize)]
pub struct Each<T> {
    pub items: Vec<T>,
}
