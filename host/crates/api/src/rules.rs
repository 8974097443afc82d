//! Architecture rules, and what they name.

use crate::answer_types;
use crate::lens::Range;

answer_types! {
    pub struct Rule {
        pub line: u32,
        /// Without the reason.
        pub text: String,
        /// `never`, `only` or `nothing`.
        pub form: String,
        pub from: Vec<String>,
        pub to: Vec<String>,
        pub because: Option<String>,
    }

    pub struct RulesRead {
        pub rules: Vec<Rule>,
        /// Lines that are no rule.
        pub unread: Vec<UnreadLine>,
        /// The first line past the limits.
        pub cut_at: Option<u32>,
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
