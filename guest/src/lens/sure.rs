//! What is surely wrong with a range: its problems, its certain breaks and the rules that it newly breaks.

use shadowlens_api::Listed;
use shadowlens_api::lens::Range;
use shadowlens_api::route::Route;
use shadowlens_api::rules::{GetLinkFacts, GetLinks, GetMeanings, GetRulesFile, RulesQuery};

use super::breaks;
use crate::host::{Host, Project};
use crate::rules::Rules;
use crate::text::{name, quoted};
use crate::{Failure, app};

const LISTED: usize = 15;

pub const GRANTS: &[&str] = &[
    shadowlens_api::breaks::GetBreakFacts::GRANT,
    GetRulesFile::GRANT,
    GetMeanings::GRANT,
    GetLinks::GRANT,
    GetLinkFacts::GRANT,
];

/// Each is `file:line: reason`.
pub fn findings(host: &dyn Host, project: &Project, range: &Range) -> Result<Listed<String>, Failure> {
    let mut found = breaks::of_range(host, project, range)?.sure_findings();
    let scope = RulesQuery { range: Some(range.clone()), ..RulesQuery::default() };
    let source = app::ask::<GetRulesFile>(host, project, &scope)?;
    // A rules file that cannot be read is no finding, and hides none.
    if let Some(rules) = Rules::load(host, project, &source, scope).unwrap_or_default() {
        for (rule, (links, _)) in rules.read.rules.iter().zip(rules.findings()?.named) {
            let because = rule
                .because
                .as_ref()
                .map(|reason| format!(" because {}", quoted(reason)))
                .unwrap_or_default();
            for (link, evidence) in links.iter().zip(rules.evidence(&links)?) {
                let (from, to, rule) = (name(&link.from), name(&link.to), quoted(&rule.text));
                found.push(format!("{from}:{}: using {to} breaks the rule {rule}{because}", evidence.line));
            }
        }
    }
    Ok(Listed::first(LISTED, found.into_iter()))
}
