//! What an edit breaks, and what it gets wrong. An edit is the files that differ; one whose text is `gone` is removed.

mod calls;
mod interfaces;
mod names;
mod problems;

use std::sync::Arc;

use super::{Files, Project, split};
use crate::{Comparison, Surroundings};

/// All under `generated` is ignored.
pub struct Ignoring;

impl Surroundings for Ignoring {
    fn may_supply(&self, stem: &str, _: &str) -> bool {
        stem.contains("generated")
    }

    fn has_unseen_siblings(&self, source: &str) -> bool {
        source.contains("generated")
    }

    fn has_new_build(&self, _: &str) -> bool {
        false
    }
}

fn findings(comparison: &Comparison, files: &Files) -> Vec<String> {
    let facts = comparison.break_facts(files, &Ignoring).unwrap();
    let uses = facts.breaks.items.iter().flat_map(|found| {
        found.uses.items.iter().map(|used| {
            let doubt = used.doubt.map(|doubt| format!(", {doubt:?}")).unwrap_or_default();
            format!("{}:{} {} {:?}{doubt}", used.file, used.line, found.summary.symbol.name, used.misfit)
        })
    });
    let faults =
        facts.faults.items.iter().map(|fault| format!("{}:{} {:?}", fault.file, fault.line, fault.cause));
    uses.chain(faults).map(|line| line.replace('"', "")).collect()
}

fn compare(base: &str, edit: &str) -> (Comparison, Files) {
    let Project { map, mut files } = Project::of(base);
    let edits = split(edit).into_iter().map(|(path, text)| {
        files.edit(path, (text.trim() != "gone").then_some(format!("{text}\n").as_bytes()))
    });
    let head = map.update(&Vec::from_iter(edits), &files).unwrap();
    (Comparison::new(Arc::new(map), Arc::new(head), &files).unwrap(), files)
}

#[track_caller]
fn check(base: &str, cases: &[(&str, &[&str])]) {
    let wrong = cases.iter().filter_map(|(edit, wanted)| {
        let (comparison, files) = compare(base, &format!("\n--- {edit}"));
        let found = findings(&comparison, &files);
        (found != *wanted).then(|| format!("{edit}\n  gave {found:?}\n"))
    });
    let wrong = String::from_iter(wrong);
    assert!(wrong.is_empty(), "{wrong}");
}

const TYPESCRIPT: &str = "
--- lib.ts
export function pay(card: string) { return card.length * 100 + card.length * 3; }
--- app.ts
import { pay } from './lib';
export function run() {
  pay('a');
  pay('b');
}";

const PYTHON: &str = "
--- lib.py
def pay(card, cents): pass
class Cart:
    def add(self, item): pass
--- app.py
from lib import pay, Cart
pay('a', cents=1)
Cart().add(1)
Cart.add(Cart(), 1)";

/// `declaration` has `PARAMETERS` in it, and each case says what stands there next.
#[track_caller]
fn check_parameters(declaration: &str, before: &str, caller: &str, cases: &[(&str, &[&str])]) {
    let base = format!("\n--- {}\n--- {caller}", declaration.replace("PARAMETERS", before));
    for (parameters, wanted) in cases {
        check(&base, &[(&declaration.replace("PARAMETERS", parameters), wanted)]);
    }
}
