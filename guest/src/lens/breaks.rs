//! What a change leaves behind and what it got wrong, as part of an answer.
//!
//! Invariant: a break is certain only if one of its uses has no doubt, and only such uses are sure findings.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::Serialize;
use shadowlens_api::Listed;
use shadowlens_api::breaks::{BreakFacts, BrokenSymbol, GetBreakFacts, Misfit, Problem, Signatures};
use shadowlens_api::lens::{Break, Change, Range};
use shadowlens_api::map::Symbol;
use shadowlens_api::text::code;

use super::reasons;
use crate::host::{Host, Project};
use crate::size::keep;
use crate::text::map::symbol;
use crate::text::{self, name, say};
use crate::{Failure, app};

const DEPENDENTS: usize = 10;
/// A line to edit takes less room than a dependent, and matters more.
const USES_FOR_A_DEPENDENT: usize = 10;

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Breaks {
    /// Absent if that was not looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    breaks: Option<Vec<JudgedBreak>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_breaks: Option<u64>,
    /// What the range newly got wrong in its own code.
    #[serde(skip_serializing_if = "Option::is_none")]
    problems: Option<Vec<Problem>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_problems: Option<u64>,
    /// Symbols whose last use the range removed, with no mention left. Only a Lens has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    unused: Option<Listed<Symbol>>,
    /// Not cut with the lists above.
    #[serde(skip)]
    sure_findings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct JudgedBreak {
    #[serde(flatten)]
    summary: Break,
    /// Some use surely can no longer bind or be called so.
    certain: bool,
    /// The lines to edit.
    uses: Listed<JudgedUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signatures: Option<Signatures>,
    /// Each use only needs another path in its import.
    #[serde(skip)]
    is_lost_file: bool,
}

#[derive(Serialize, JsonSchema)]
struct JudgedUse {
    file: String,
    line: u32,
    reason: String,
    certain: bool,
}

/// For a project that the engine owns.
pub fn of_range(host: &dyn Host, project: &Project, range: &Range) -> Result<Breaks, Failure> {
    Ok(Breaks::new(app::ask::<GetBreakFacts>(host, project, &range.clone().into())?, host))
}

impl Breaks {
    pub fn new(facts: BreakFacts, host: &dyn Host) -> Self {
        let mut breaks = Self::judge(facts);
        if host.size_capped() {
            breaks.keep(DEPENDENTS);
        }
        breaks
    }

    pub fn with_unused(self, unused: Listed<Symbol>) -> Self {
        Self { unused: (unused.total > 0).then_some(unused), ..self }
    }

    fn judge(BreakFacts { breaks, faults }: BreakFacts) -> Self {
        let more_breaks = more(breaks.total - breaks.items.len() as u64);
        let more_problems = more(faults.total - faults.items.len() as u64);
        let breaks = Vec::from_iter(breaks.items.into_iter().map(JudgedBreak::new));
        let problems = Vec::from_iter(faults.items.into_iter().map(reasons::problem));
        let sure_uses = breaks.iter().flat_map(|found| &found.uses.items).filter(|used| used.certain);
        let mut sure_findings =
            Vec::from_iter(problems.iter().map(problem_line).chain(sure_uses.map(JudgedUse::line)));
        let mut seen = HashSet::new();
        sure_findings.retain(|finding| seen.insert(finding.clone()));
        Self {
            breaks: Some(breaks),
            more_breaks,
            problems: Some(problems),
            more_problems,
            unused: None,
            sure_findings,
        }
    }

    /// `file:line: reason` for each problem, then for each use that is surely broken.
    pub fn sure_findings(&self) -> Vec<String> {
        self.sure_findings.clone()
    }

    pub fn keep(&mut self, items: usize) {
        for found in self.breaks.iter_mut().flatten() {
            keep(items.max(1), [&mut found.summary.dependents, &mut found.summary.tests]);
            found.uses.items.truncate((items * USES_FOR_A_DEPENDENT).max(1));
        }
        keep(5 + items, [&mut self.unused]);
        cut(&mut self.breaks, &mut self.more_breaks, 5 + items);
        cut(&mut self.problems, &mut self.more_problems, 5 + items);
    }

    pub fn text(&self, text: &mut String) {
        if let Some(problems) = &self.problems {
            let total = problems.len() as u64 + self.more_problems.unwrap_or(0);
            text::section(text, "Problems", &Listed { items: problems.clone(), total }, problem_line);
        }
        let mut lost_files = BTreeMap::<_, Vec<_>>::new();
        for found in self.breaks.iter().flatten() {
            if found.is_lost_file {
                lost_files.entry(&found.summary.symbol.file).or_default().push(found);
            } else {
                say!(text, "{}", found.heading());
                lines_to_edit(text, &[found]);
            }
        }
        for (file, all) in lost_files {
            say!(text, "{} is no longer there.", name(file));
            lines_to_edit(text, &all);
        }
        if let Some(more) = self.more_breaks {
            say!(text, "{more} more symbols have dependents that were not updated.");
        }
        if let Some(unused) = &self.unused {
            text::section(text, "No longer used or mentioned in this project", unused, symbol);
        }
    }
}

impl JudgedBreak {
    fn new(BrokenSymbol { summary, uses, signatures }: BrokenSymbol) -> Self {
        let is_lost_file = uses.items.iter().all(|used| matches!(used.misfit, Misfit::NoModule { .. }));
        let judged = uses.items.iter().map(|used| JudgedUse {
            file: used.file.clone(),
            line: used.line,
            reason: reasons::of_use(&summary, used),
            certain: used.doubt.is_none(),
        });
        let uses = Listed { items: Vec::from_iter(judged), total: uses.total };
        Self { certain: uses.items.iter().any(|used| used.certain), summary, uses, signatures, is_lost_file }
    }

    fn heading(&self) -> String {
        let found = &self.summary;
        let now = found.now.as_ref().map(symbol).unwrap_or_default();
        let what = match found.change {
            Change::Renamed => format!("was renamed to {now}"),
            Change::Moved => format!("moved to {now}"),
            Change::Unexported => "is no longer exported".to_owned(),
            Change::Signature => match &self.signatures {
                Some(Signatures { old, new }) => {
                    format!("has a new signature: {} is now {}", code(old), code(new))
                }
                None => "has a new declaration".to_owned(),
            },
            _ => "was removed".to_owned(),
        };
        format!("{} {what}.", symbol(&found.symbol))
    }
}

/// Under each reason its files, each with its lines. What is certain comes first.
fn lines_to_edit(text: &mut String, breaks: &[&JudgedBreak]) {
    let mut by_reason = BTreeMap::<_, BTreeMap<_, BTreeSet<_>>>::new();
    for used in breaks.iter().flat_map(|found| &found.uses.items) {
        by_reason
            .entry((!used.certain, &used.reason))
            .or_default()
            .entry(&used.file)
            .or_default()
            .insert(used.line);
    }
    for ((is_doubted, reason), files) in by_reason {
        say!(text, "  {}: {reason}", if is_doubted { "May be broken" } else { "Broken" });
        for (file, lines) in files {
            say!(text, "    {}:{}", name(file), Vec::from_iter(lines.iter().map(u32::to_string)).join(", "));
        }
    }
    let left_out: u64 = breaks.iter().map(|found| found.uses.total - found.uses.items.len() as u64).sum();
    if left_out > 0 {
        say!(text, "  and {left_out} more, which get_lens lists once these are mended");
    }
}

impl JudgedUse {
    fn line(&self) -> String {
        format!("{}:{}: {}", name(&self.file), self.line, self.reason)
    }
}

fn problem_line(problem: &Problem) -> String {
    format!("{}:{}: {}", name(&problem.file), problem.line, problem.text)
}

fn more(left_out: u64) -> Option<u64> {
    (left_out > 0).then_some(left_out)
}

fn cut<T>(list: &mut Option<Vec<T>>, left_out: &mut Option<u64>, most: usize) {
    let Some(list) = list else { return };
    *left_out = more(left_out.unwrap_or(0) + list.len().saturating_sub(most) as u64);
    list.truncate(most);
}
