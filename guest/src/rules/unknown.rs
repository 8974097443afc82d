//! What the names in the rules mean, and which of them match nothing.

use std::collections::{BTreeMap, BTreeSet};

use shadowlens_api::rules::{Form, GetMeanings, Meaning, Rule, RulesQuery, UnknownName};

use super::matching::{PACKAGE, names_in, spelt_out, stem};
use crate::host::{Host, Project};
use crate::{Failure, app, text};

/// By each name up to its first wildcard, and by each pattern as it is spelt out.
pub fn meanings(
    host: &dyn Host,
    project: &Project,
    scope: &RulesQuery,
    rules: &[Rule],
) -> Result<BTreeMap<String, Meaning>, Failure> {
    let ask = |names: BTreeSet<String>| -> Result<BTreeMap<_, _>, Failure> {
        let asked = RulesQuery { names: Vec::from_iter(names), ..scope.clone() };
        let each = app::ask::<GetMeanings>(host, project, &asked)?;
        Ok(asked.names.into_iter().zip(each.items).collect())
    };
    let names = || rules.iter().flat_map(names_in);
    let mut meanings = ask(names().map(stem).filter(|stem| !stem.is_empty()).map(str::to_owned).collect())?;
    let patterns = names().filter(|name| stem(name) != *name).map(|name| spelt_out(name, &meanings));
    let patterns = BTreeSet::from_iter(patterns);
    if !patterns.is_empty() {
        meanings.extend(ask(patterns)?);
    }
    Ok(meanings)
}

pub fn in_rule(rule: &Rule, meanings: &BTreeMap<String, Meaning>) -> Vec<UnknownName> {
    let mut seen = BTreeSet::new();
    let unknown = names_in(rule).filter(|name| seen.insert(*name)).filter_map(|name| {
        let whole = meanings.get(&spelt_out(name, meanings)).filter(|_| stem(name) != name);
        let is_restricted = rule.from.iter().any(|subject| subject == name) && rule.form != Form::Only;
        let (reason, near) = match meanings.get(stem(name)) {
            Some(meaning) if !meaning.is_known => (None, meaning.near.clone()),
            _ if whole.is_some_and(|pattern| !pattern.is_known) => {
                (Some("matches no file, folder or package of the project".to_owned()), Vec::new())
            }
            Some(meaning) if meaning.is_exempt && is_restricted => {
                (Some("holds only tests, which rules leave out".to_owned()), Vec::new())
            }
            Some(Meaning { unaccounted, .. }) if !unaccounted.is_empty() => {
                let reason = format!(
                    "is declared, but nothing is imported by that name. Write the name that imports use (perhaps {}), \
                     or {} if this is it",
                    text::names(unaccounted),
                    text::name(&format!("{PACKAGE}{name}"))
                );
                (Some(reason), Vec::new())
            }
            _ => return None,
        };
        Some(UnknownName { line: rule.line, name: name.to_owned(), near, reason })
    });
    unknown.collect()
}
