//! For an objective that renames or removes one symbol: every file that spells its name and may mean it.

use std::collections::{BTreeSet, HashSet};

use shadowlens_api::pack::{EditSite, EditSites};
use shadowlens_codemap::{CodeMap, Defined};

use crate::view::{File, View};
use crate::{Result, first, purposes};

const FILES: usize = 80;
const LINES: usize = 8;
const VERBS: [&str; 5] = ["rename", "remove", "delete", "drop", "replace"];
/// In an objective these say what kind of thing is meant, and are not its name.
pub const KINDS: &str =
    "field property attribute column method function class variable constant parameter argument member type";
const FILLER: &str = "the a an of on in from and for all its";

/// The symbols that an objective is about.
pub struct Subject<'a> {
    pub name: &'a str,
    /// As the objective spells it.
    owner: Option<&'a str>,
    pub symbols: Vec<Defined<'a>>,
}

fn is_listed(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

fn is_part_of_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Types of one family are named alike: `Item` stands for `ItemBase` and `ItemPublic` too.
pub fn subject<'a>(map: &'a CodeMap, objective: &'a str) -> Option<Subject<'a>> {
    let words = objective.split(|letter| !is_part_of_name(letter)).filter(|word| !word.is_empty());
    let after_verb =
        words.skip_while(|word| !VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(word))).skip(1);
    // What follows these is the new name.
    let words = after_verb.take_while(|word| !is_listed("to with by into", word));
    let words = Vec::from_iter(words.filter(|word| !is_listed(FILLER, word) && !is_listed(KINDS, word)));
    let named = Vec::from_iter(
        map.definitions().filter(|symbol| !symbol.is_test() && words.contains(&symbol.last_name())),
    );
    let of = |name: &'a str, owner: Option<&'a str>| {
        let is_owned = |symbol: &Defined<'_>| {
            owner.is_none_or(|owner| symbol.is_member() && symbol.name().starts_with(owner))
        };
        let symbols = Vec::from_iter(
            named.iter().copied().filter(|symbol| symbol.last_name() == name && is_owned(symbol)),
        );
        (!symbols.is_empty()).then_some(Subject { name, owner, symbols })
    };
    let pairs = words
        .iter()
        .flat_map(|name| words.iter().filter(move |owner| *owner != name).map(move |owner| (*name, *owner)));
    let mut members = pairs.filter_map(|(name, owner)| of(name, Some(owner)));
    members.next().or_else(|| of(words.first()?, None))
}

impl View<'_> {
    /// A file counts if the map binds a use in it, or if it names the owner too. With no owner, the name is enough.
    pub(crate) fn edit_sites(&self, subject: &Subject<'_>, generated: &BTreeSet<&str>) -> Result<EditSites> {
        let uses = subject
            .symbols
            .iter()
            .flat_map(|symbol| symbol.uses().map(|usage| usage.file).chain([symbol.file()]));
        let bound = HashSet::<_>::from_iter(uses);
        let owner = subject.owner.map(str::to_lowercase);
        let read = |path: &str, text: &str| {
            let spells_it = |line: &str| {
                line.split(|letter| !is_part_of_name(letter)).any(|word| spelt_alike(word, subject.name))
            };
            let lines = Vec::from_iter(
                (1..).zip(text.lines()).filter(|(_, line)| spells_it(line)).map(|(number, _)| number),
            );
            let is_tied =
                bound.contains(path) || owner.as_ref().is_none_or(|owner| names_owner(path, text, owner));
            let site = EditSite {
                file: path.to_owned(),
                is_bound: bound.contains(path),
                is_generated: generated.contains(path),
                lines: first(LINES, lines),
            };
            (site.lines.total > 0).then_some((site, is_tied))
        };
        let files: Vec<&File> = self.regular().filter(|file| !purposes::is_lock_file(&file.path)).collect();
        let found = self.each_text(&files, read)?.0.into_iter().flatten();
        let (mut tied, others): (Vec<_>, Vec<_>) = found.partition(|(_, is_tied)| *is_tied);
        tied.sort_by_key(|(site, _)| {
            (site.is_generated, !site.is_bound, !shadowlens_codemap::is_mapped(&site.file))
        });
        Ok(EditSites {
            name: subject.name.to_owned(),
            owner: subject.owner.map(str::to_owned),
            files: first(FILES, tied.into_iter().map(|(site, _)| site)),
            others: others.len() as u64,
        })
    }
}

/// A field is `due_date` on one side of an API and `dueDate` on the other, and `Due_date` in a label.
fn spelt_alike(word: &str, name: &str) -> bool {
    let folded = |text: &str| {
        Vec::from_iter(text.bytes().filter(|byte| *byte != b'_').map(|byte| byte.to_ascii_lowercase()))
    };
    word.len().abs_diff(name.len()) < 4
        && word.bytes().next().map(|byte| byte | 32) == name.bytes().next().map(|byte| byte | 32)
        && folded(word) == folded(name)
}

/// In its path, or at the start of a name. So `ItemPublic` and `"item"` do, but `FormItem` and `items-center` do not.
fn names_owner(path: &str, text: &str, owner: &str) -> bool {
    let begins_with_it = |word: &str| {
        let is_whole = |rest: &str| {
            rest.is_empty() || rest.starts_with(|letter: char| letter.is_uppercase() || letter == '_')
        };
        word.split_at_checked(owner.len())
            .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(owner) && is_whole(rest))
    };
    path.to_lowercase().contains(owner)
        || text.split(|letter| !is_part_of_name(letter) && letter != '-').any(begins_with_it)
}
