//! Rules, and checks against them, as prose.

use shadowlens_api::lens::Range;
use shadowlens_api::rules::{
    CheckpointRules, FORMS, Report, Rule, RuleCheck, RuleFor, RulesEdit, RulesRead, UnknownName, UnreadLine,
};

use super::map::{gaps, near};
use super::{count, join, names, quoted, say, section, short, some_of};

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
    faults(text, &read.unread, &read.unknown, read.cut_at);
}

fn faults(text: &mut String, unread: &[UnreadLine], unknown: &[UnknownName], cut_at: Option<u32>) {
    for it in unknown {
        let reason = it.reason.as_deref().unwrap_or("is neither a path nor a package of the project");
        say!(text, "  line {}: {} {reason}.{}", it.line, quoted(&it.name), near(&it.near));
    }
    for unread in unread {
        say!(text, "  line {} is not read as a rule: {}", unread.line, quoted(&unread.text));
    }
    if !unread.is_empty() {
        say!(text, "  {FORMS}");
    }
    if let Some(line) = cut_at {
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
    quiet(text, check.rules.saturating_sub(check.matches.len() as u64));
    faults(text, &check.unread, &check.unknown, check.cut_at);
    edited(text, check.file.as_ref());
}

fn edited(text: &mut String, edit: Option<&RulesEdit>) {
    for (verb, rules) in
        edit.iter().flat_map(|edit| [("added to", &edit.added), ("removed from", &edit.removed)])
    {
        if !rules.is_empty() {
            say!(text, "Rules {verb} .shadowgit-rules: {}", join(rules.iter().map(|it| quoted(it))));
        }
    }
}

pub fn report(repo: &str, report: &Report) -> String {
    let Some(read) = &report.rules else {
        let mut text = format!(
            "{repo} has no .shadowgit-rules. A line of it reads: src/ui never depends on src/db because …"
        );
        edited(&mut text, report.file.as_ref());
        return text;
    };
    let links = report
        .base
        .as_ref()
        .map_or("all links".to_owned(), |base| format!("the links added since {}", short(base)));
    let mut text = format!("Checked {} against {links} in {repo}.", count(read.rules.len() as u64, "rule"));
    for named in &report.matches {
        section(&mut text, &format!("Rule, {}, names", rule(&named.rule)), &named.links, |it| {
            format!("line {}: {}", it.line, quoted(&it.text))
        });
        if named.gone > 0 {
            say!(text, "Gone since then: {} that line {} named.", count(named.gone, "link"), named.rule.line);
        }
    }
    quiet(
        &mut text,
        read.rules.len().saturating_sub(report.matches.iter().filter(|it| it.links.total > 0).count()) as u64,
    );
    faults(&mut text, &read.unread, &read.unknown, read.cut_at);
    edited(&mut text, report.file.as_ref());
    gaps(&mut text, report.gaps.as_ref());
    text
}

fn quiet(text: &mut String, rules: u64) {
    match rules {
        0 => {}
        1 => say!(text, "1 rule names nothing."),
        _ => say!(text, "{rules} rules name nothing."),
    }
}

pub fn checkpoint(text: &mut String, rules: &CheckpointRules) {
    match rules {
        CheckpointRules::Checked { range, check: found } => check(text, found, range),
        CheckpointRules::Running { range } => {
            say!(text, "The check is still running. Read it with get_lens, {}.", range_arguments(range));
        }
        CheckpointRules::Failed { error, .. } => say!(text, "The change was not checked: {}", quoted(error)),
    }
}
