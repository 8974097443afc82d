//! The tests that reach a change: a walk from what changed to all that may run it.
//!
//! A call whose receiver has no known type may run any method of that name, but only on a value that some code made.
//! So there are two walks. One goes from a method to every call of its name, the other to every use of its type.
//! Each alone errs towards too many tests, so a test is picked only if both come to it.
//!
//! Invariant: each walk visits a symbol once, however many symbols changed and however many tests there are.

mod by_text;
mod dispatch;
mod files;
mod steps;
mod unbound;
mod walks;

use std::collections::BTreeSet;

pub use files::Importers;
use shadowlens_api::Listed;
use shadowlens_api::picks::TestFacts;
use steps::Steps;
use walks::Reach;

use crate::error::Error;
use crate::link::Sym;
use crate::map::{CodeMap, Sources};
use crate::mentions::{ReadText, Texts};
use crate::tree::FileId;

const LISTED: usize = 1000;

/// Something whose behaviour the change may have altered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    /// With `TOP`, what a file does when it is loaded.
    Symbol(Sym),
    /// A call of this member, which an override may answer.
    CallOf(Sym),
    /// A call of any member with this number among the members' names.
    Name(u32),
    /// Any symbol of the file.
    Whole(FileId),
    /// The file as an object that holds its exports.
    Exports(FileId),
    /// The file as a framework loads it.
    Entry(FileId),
    /// The tests that drive a framework, in the language of the registry at this position.
    Drivers(usize),
    /// A file that is no code, by its position among those that were met.
    Data(usize),
    Test(FileId),
}

/// What is told of the tests that do not reach a change. After a changed setting they are always listed.
#[derive(Clone, Copy, PartialEq)]
pub enum OtherTests {
    Listed,
    Counted,
}

#[derive(Default)]
pub struct Seeds {
    /// Each is reported if no test reaches it.
    pub changed: Vec<Sym>,
    pub nodes: Vec<Node>,
    /// Paths of changed files that are no code.
    pub data: Vec<String>,
    pub settings: Vec<String>,
}

pub fn facts(
    map: &CodeMap,
    Seeds { mut changed, nodes, data, mut settings }: Seeds,
    sources: &dyn Sources,
    (texts, read): (&Texts, &ReadText<'_>),
    wanted: OtherTests,
) -> Result<TestFacts, Error> {
    let mut steps = Steps::new(map, sources);
    if steps.files.runnable().next().is_none() {
        return Ok(TestFacts::default());
    }
    let mut search = by_text::Search::new(map, sources, texts, read);
    let data = search.follow_changed(data, &mut steps, &mut settings)?;
    let mut starts = nodes;
    starts.extend(data.iter().map(|(_, node)| *node));
    let erased = Vec::from_iter(changed.extract_if(.., |symbol| steps.is_erased(*symbol)));
    starts.extend(erased.into_iter().flat_map(|symbol| steps.tests_of_type(symbol)));
    starts.extend(changed.iter().copied().map(Node::Symbol));

    changed.retain(|symbol| !map.is_test(*symbol));
    let mut reach = Reach::from(&starts, &mut steps)?;
    // Text is searched only when the map alone leaves something untested, since that reads the whole project once.
    let is_unreached = |reach: &Reach, symbol: &Sym| !reach.tested.contains(&Node::Symbol(*symbol));
    if changed.iter().any(|symbol| is_unreached(&reach, symbol))
        && search.follow_dead_ends(&mut steps, &reach.tested)?
    {
        reach = Reach::from(&starts, &mut steps)?;
    }

    let unreached = BTreeSet::from_iter(changed.into_iter().filter(|symbol| is_unreached(&reach, symbol)));
    let is_told = |symbol: &Sym| {
        unreached.contains(&Sym { def: map.facts(symbol.file).def(symbol.def).parent, ..*symbol })
    };
    let mut unreached = Vec::from_iter(unreached.iter().copied().filter(|symbol| !is_told(symbol)));
    unreached.sort_by_key(|symbol| (symbol.file, map.line(*symbol)));
    let unfollowed = Vec::from_iter(data.into_iter().filter(|(_, node)| !reach.tested.contains(node)));
    let (reaching, mut others): (Vec<_>, Vec<_>) =
        steps.files.runnable().partition(|file| reach.tests.contains(file));
    let paths = |files: Vec<FileId>| files.into_iter().map(|file| map.path(file).to_owned()).collect();
    settings.sort();
    let is_counted = wanted == OtherTests::Counted && settings.is_empty();
    let counted = if is_counted { others.drain(..).len() as u64 } else { 0 };
    Ok(TestFacts {
        reaching: paths(reaching),
        others: paths(others),
        counted,
        settings,
        unreached: Listed::first(LISTED, unreached.into_iter().map(|symbol| map.describe(symbol))),
        unfollowed: Listed::first(LISTED, unfollowed.into_iter().map(|(path, _)| path)),
    })
}
