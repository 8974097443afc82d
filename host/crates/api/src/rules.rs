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

open_enums! {
    pub enum Form { Never, Only, Nothing }
}

answer_types! {
    pub struct Rule {
        pub line: u32,
        /// Without the reason.
        pub text: String,
        /// `never`, `only` or `nothing`.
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
    /// A name in a rule that is neither a path nor a package.
    pub struct UnknownName {
        pub line: u32,
        pub name: String,
        pub near: Vec<String>,
    }

    /// What `check_rules` answers.
    pub struct Report {
        /// None without a rules file.
        pub rules: Option<RulesRead>,
        /// The commit of the project's own git whose links are left out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub base: Option<String>,
        pub matches: Vec<Named>,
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
}

/// A page of all links, or of those that a range adds and removes.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LinkPage {
    /// What the numbers below stand for, each with whether it is a package.
    pub ends: Vec<(String, bool)>,
    pub added: Vec<[u32; 2]>,
    /// For a position in `added`: the same link before a file was moved.
    pub former: Vec<(usize, [u32; 2])>,
    pub removed: Vec<[u32; 2]>,
    /// The next page's offset.
    pub next: Option<usize>,
    pub base: Option<String>,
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

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meaning {
    /// The file or folder that a name stands for, if it is code of the project.
    pub path: Option<String>,
    pub is_package: bool,
    pub is_known: bool,
    pub near: Vec<String>,
}

/// One item for each that was asked about.
#[derive(Debug, Serialize, Deserialize)]
pub struct Each<T> {
    pub items: Vec<T>,
}
