//! Rules, and checks against them, as prose.

use shadowlens_api::lens::Range;
use shadowlens_api::rules::{CheckpointRules, Rule, RuleCheck, RuleFor, RulesRead};

use super::{count, join, names, quoted, say, short, some_of};

fn rule(rule: &Rule) -> String {
    let reason = rule.because.as_ref().map(|reason| format!(" because {}", quoted(reason)));
    format!("line {}: {}{}", rule.line, quoted(&rule.text), reason.unwrap_or_default())
}

pub fn range(range: &Range) -> String {
    format!("{}..{}", range.base.as_deref().map_or("(start)".to_owned(), short), short(&range.head))
}

/// The arguments that name a range in another call.
pub fn range_arguments(range: &Range) -> String {
    format!(
        "base {} and head {}",
        range.base.as_deref().map_or("null".to_owned(), quoted),
        quoted(&range.head)
    )
}

pub fn read(text: &mut String, read: &RulesRead) {
    say!(text, "Rules in .shadowgit-rules ({}):", read.rules.len());
    read.rules.iter().for_each(|it| say!(text, "  {}", rule(it)));
    for unread in &read.unread {
        say!(text, "  line {} is not read as a rule: {}", unread.line, quoted(&unread.text));
    }
    if let Some(line) = read.cut_at {
        say!(text, "  Reading stopped at line {line}: the limits are 100 rules and 64 KB.");
    }
}

pub fn for_files(text: &mut String, rules: &[RuleFor]) {
    rules.iter().for_each(|it| say!(text, "Rule, {}. Holds for {}.", rule(&it.rule), names(&it.files)));
}

pub fn failure(text: &mut String, failure: Option<&String>) {
    if let Some(failure) = failure {
        say!(text, "The rules could not be read: {}", quoted(failure));
    }
}

pub fn check(text: &mut String, check: &RuleCheck, over: &Range) {
    say!(text, "Checked {} against the links added in {}.", count(check.rules, "rule"), range(over));
    for found in &check.matches {
        let steps =
            if found.steps.is_empty() { String::new() } else { format!(" (steps {})", names(&found.steps)) };
        say!(text, "Rule, {}, names {}{steps}:", rule(&found.rule), count(found.count, "link"));
        say!(text, "  {}", some_of(found.links.iter().map(|link| quoted(link)), found.count));
    }
    match check.rules.saturating_sub(check.matches.len() as u64) {
        0 => {}
        1 => say!(text, "1 rule names nothing."),
        quiet => say!(text, "{quiet} rules name nothing."),
    }
    for (verb, rules) in
        check.file.iter().flat_map(|edit| [("added to", &edit.added), ("removed from", &edit.removed)])
    {
        if !rules.is_empty() {
            say!(text, "Rules {verb} .shadowgit-rules: {}", join(rules.iter().map(|it| quoted(it))));
        }
    }
}

pub fn checkpoint(text: &mut String, rules: &CheckpointRules) {
    match rules {
        CheckpointRules::Checked { range, check: found } => check(text, found, range),
        CheckpointRules::Running { range } => {
            say!(
                text,
                "The rules check is still running. Read it with get_lens, {}.",
                range_arguments(range)
            );
        }
        CheckpointRules::Failed { error, .. } => say!(text, "The rules were not checked: {}", quoted(error)),
    }
}
