//! Text that names a symbol or file where the map binds nothing: templates, config, strings, scripts
//! and other languages.
//!
//! Invariant: a mention is never a use. It is searched for when asked, and no link rests on it.

mod spellings;
mod texts;
mod words;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;
use rayon::prelude::*;
use shadowlens_api::map::Place;
pub use spellings::is_plain_word;
use spellings::{Form, Spelling};
use texts::{Group, Text, text_of};
pub use texts::{ReadText, Texts};
pub use words::{WordFilter, clue_of, has_as_words};

use crate::error::Error;
use crate::facts::{Expr, TOP};
use crate::lang::{Language, Lexeme};
use crate::link::Sym;
use crate::map::CodeMap;
use crate::resolve::Target;
use crate::tree::{FileId, file_name};
use crate::workers::workers;

const PROSE_ENDINGS: [&str; 7] = ["md", "markdown", "rst", "txt", "adoc", "po", "pot"];
/// How much of a line is looked at on either side, so that one long line costs no more than many short ones.
const CONTEXT_BYTES: usize = 200;
const WHOLE_FILE: Range<usize> = 0..usize::MAX;

/// What to look for. It may come from another map than the one that it is looked for in.
pub struct Sought {
    spellings: Vec<Spelling>,
    language: &'static Language,
    home: String,
    /// The bytes of its home that are the thing itself.
    own_text: Vec<Range<usize>>,
}

/// The likeliest to be run comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Code,
    Test,
    Prose,
}

impl Sought {
    pub fn symbol(map: &CodeMap, symbol: Sym) -> Self {
        let facts = map.facts(symbol.file);
        let spans = facts.spans.iter().filter(|span| span.def == symbol.def);
        Self {
            spellings: spellings::of_symbol(map, symbol),
            language: map.layout.language(symbol.file),
            home: map.path(symbol.file).to_owned(),
            own_text: spans.map(|span| span.start as usize..span.end as usize).collect(),
        }
    }

    /// A symbol of an earlier map, which its file no longer has.
    pub fn lost(map: &CodeMap, symbol: Sym) -> Self {
        Self { own_text: Vec::new(), ..Self::symbol(map, symbol) }
    }

    /// A file that is no code, by its name.
    pub fn data(path: &str) -> Self {
        let spelling = Spelling::new(file_name(path).to_owned(), Form::Name { is_member: true });
        let own_text = vec![WHOLE_FILE];
        // Code of any language names it in a string, so which one is given here does not matter.
        Self { spellings: vec![spelling], language: crate::lang::ALL[0], home: path.to_owned(), own_text }
    }

    /// A file that nothing imports may still be reached by the name of a symbol in it.
    pub fn file(map: &CodeMap, file: FileId, is_imported: bool) -> Self {
        let (facts, path) = (map.facts(file), map.path(file));
        let stem = file_name(path).split('.').next().unwrap_or_default().replace(['_', '-'], "");
        let stands_for_it = |symbol: &Sym| {
            let def = facts.def(symbol.def);
            let name = facts.name(def.name);
            let is_telling = !is_plain_word(name) || (def.is_type && name.eq_ignore_ascii_case(&stem));
            def.parent == TOP && def.owner.is_none() && is_telling && !is_imported
        };
        let named =
            map.symbols(file).filter(stands_for_it).flat_map(|symbol| spellings::of_symbol(map, symbol));
        Self {
            spellings: spellings::of_path(map, file).into_iter().chain(named).collect(),
            language: map.layout.language(file),
            home: path.to_owned(),
            own_text: vec![WHOLE_FILE],
        }
    }
}

impl CodeMap {
    /// For each, its mentions in `texts`, which are the files of this map's tree.
    pub(crate) fn mentions<'t>(
        &self,
        sought: &[Sought],
        texts: &'t Texts,
        read: &ReadText<'_>,
    ) -> Result<Vec<Vec<(Weight, Place)>>, Error> {
        let spellings = Vec::from_iter(sought.iter().flat_map(|one| &one.spellings));
        let is_passed_by = |group: &Group| {
            group.words.get().is_some_and(|words| !spellings.iter().any(|it| it.may_be_among(words)))
        };
        let may_hold_one =
            |group: &&Group| !spellings.is_empty() && (group.has_newer || !is_passed_by(group));
        let search = |group: &'t Group| {
            let (mut found, mut all_words) =
                (Vec::new(), group.words.get().is_none().then(WordFilter::for_group));
            let only_newer = all_words.is_none() && is_passed_by(group);
            for (path, known) in group.files.iter().filter(|(_, text)| text.is_newer || !only_newer) {
                let is_ruled_out = |words| !spellings.iter().any(|spelling| spelling.may_be_in(path, words));
                if all_words.is_none() && known.words.get().is_some_and(is_ruled_out) {
                    continue;
                }
                let bytes = read(path, known.content)?;
                let text = text_of(&bytes);
                if all_words.is_some() || known.words.get().is_none() {
                    let words = WordFilter::of(&text, all_words.as_mut());
                    known.words.get_or_init(|| words);
                }
                let file =
                    Searched { map: self, path, text: &text, known, source: self.layout.tree.file(path) };
                found.push((&**path, Vec::from_iter(sought.iter().map(|one| file.lines(one)))));
            }
            all_words.map(|words| group.words.set(words));
            Ok(found)
        };
        let groups = Vec::from_iter(texts.groups.iter().map(Arc::as_ref).filter(may_hold_one));
        let found = || groups.into_par_iter().map(search).collect::<Result<Vec<_>, Error>>();
        let found = workers()?.install(found)?;
        let of_one = |at: usize| {
            let in_files = found.iter().flatten().flat_map(|(path, lines)| {
                lines[at].iter().map(move |(line, weight)| (*weight, *path, *line))
            });
            let mut all = Vec::from_iter(in_files);
            all.sort_unstable();
            all.into_iter()
                .map(|(weight, file, line)| (weight, Place { file: file.to_owned(), line }))
                .collect()
        };
        Ok((0..sought.len()).map(of_one).collect())
    }
}

struct Searched<'a> {
    map: &'a CodeMap,
    path: &'a str,
    text: &'a str,
    known: &'a Text,
    /// `None` if it is not on the map.
    source: Option<FileId>,
}

impl Searched<'_> {
    fn lines(&self, sought: &Sought) -> BTreeMap<u32, Weight> {
        let (mut found, text) = (BTreeMap::new(), self.text);
        // Each of its thousands of names would cost a pass over it.
        if self.path == sought.home && sought.own_text == [WHOLE_FILE] {
            return found;
        }
        let source = self.source.filter(|file| self.map.facts(*file).skipped.is_none());
        let may_be_here =
            |it: &&Spelling| self.known.words.get().is_none_or(|words| it.may_be_in(self.path, words));
        for spelling in sought.spellings.iter().filter(may_be_here) {
            let (mut line, mut counted, mut bound) = (1, 0, None);
            for at in memmem::find_iter(text.as_bytes(), &spelling.text).filter(|_| !spelling.text.is_empty())
            {
                line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..at]).count() as u32;
                counted = at;
                let end = at + spelling.text.len();
                let before = &text[text.ceil_char_boundary(at.saturating_sub(CONTEXT_BYTES))..at];
                let before = before.rsplit('\n').next().unwrap_or_default();
                let after = &text[end..text.floor_char_boundary(end + CONTEXT_BYTES)];
                let is_itself =
                    self.path == sought.home && sought.own_text.iter().any(|own| own.contains(&at));
                if is_itself || !spelling.fits(self.path, before, after) {
                    continue;
                }
                let counts = source.map_or(!matches!(spelling.form, Form::Folder), |file| {
                    let bound = bound.get_or_insert_with(|| self.bound(file, sought, spelling));
                    bound.lines.binary_search(&line).is_err()
                        && self.is_unbound(file, at, before, bound.code_counts)
                });
                if counts {
                    let weight = self.weight(spelling, before, after);
                    found
                        .entry(line)
                        .and_modify(|known: &mut Weight| *known = weight.min(*known))
                        .or_insert(weight);
                }
            }
        }
        found
    }

    fn weight(&self, spelling: &Spelling, before: &str, after: &str) -> Weight {
        // As in `card-title`, too.
        let is_in_sentence = is_plain_word(&spelling.text)
            && (before.strip_suffix([' ', '-']).is_some_and(|start| start.ends_with(char::is_alphabetic))
                || after.strip_prefix([' ', '-']).is_some_and(|rest| rest.starts_with(char::is_alphabetic)));
        let is_prose = self.path.rsplit_once('.').is_some_and(|(_, ending)| PROSE_ENDINGS.contains(&ending));
        let is_test = self
            .source
            .map_or_else(|| crate::lang::is_test_folder(self.path), |file| self.map.layout.is_test[file]);
        match (is_in_sentence || is_prose, is_test) {
            (true, _) => Weight::Prose,
            (_, true) => Weight::Test,
            _ => Weight::Code,
        }
    }

    fn is_unbound(&self, file: FileId, at: usize, before: &str, code_counts: bool) -> bool {
        let lexemes = self.known.lexemes.get_or_init(|| {
            let mut all = (self.map.layout.language(file).lexemes)(self.path, self.text);
            all.retain(|(range, _)| !range.is_empty());
            all.sort_by_key(|(range, _)| range.start);
            all.shrink_to_fit();
            all
        });
        let nearest = lexemes[..lexemes.partition_point(|(range, _)| range.start <= at)].last();
        match nearest.filter(|(range, _)| range.contains(&at)).map(|(_, lexeme)| lexeme) {
            Some(Lexeme::Literal) => true,
            // Tools read the types and annotations that follow a tag.
            Some(Lexeme::Comment) => {
                before.split_once('@').is_some_and(|(_, tag)| tag.split(' ').count() <= 2) && code_counts
            }
            // A word such as `:save` is a name held as data.
            _ => {
                code_counts
                    || before.strip_suffix(':').is_some_and(|start| start.ends_with([' ', '(', '[', '&']))
            }
        }
    }

    fn bound(&self, file: FileId, sought: &Sought, spelling: &Spelling) -> Bound {
        let (map, layout) = (self.map, &self.map.layout);
        let (facts, language, name) = (map.facts(file), layout.language(file), spelling.text.as_str());
        let is_named =
            |symbol: Sym| map.facts(symbol.file).name(map.facts(symbol.file).def(symbol.def).name) == name;
        let edges = map.links[file].edges.iter();
        let mut lines = Vec::from_iter(edges.filter(|edge| is_named(edge.to)).map(|edge| edge.line));
        let has_own = !lines.is_empty()
            || facts.defs.iter().any(|def| facts.name(def.name) == name)
            || facts.bound(TOP, name).next().is_some();
        let is_path = matches!(spelling.form, Form::Path(_));
        let settled = facts.imports.iter().filter(|import| {
            let specifier = facts.name(import.specifier);
            specifier.contains(name)
                && match layout.resolver(file).import(&layout.tree, file, specifier) {
                    Target::Module(..) | Target::Folder(_) | Target::Data(_) => true,
                    // It may be an alias that the map does not know.
                    Target::External { .. } | Target::Missing | Target::Asset => !is_path,
                }
        });
        lines.extend(settled.map(|import| import.line));
        lines.sort_unstable();

        let is_free = || {
            facts.references.iter().any(|reference| match facts.expr(reference.expr) {
                Expr::Lookup(_, used) => facts.name(*used).trim_end_matches('!') == name,
                Expr::Visible(used) => used.qualifier.is_none() && facts.name(used.name) == name,
                _ => false,
            })
        };
        let has_markup = (language.traits.has_markup)(self.path);
        let code_counts = match spelling.form {
            Form::Name { is_member } => {
                let is_beyond_the_map =
                    language.family() != sought.language.family() || has_markup || facts.has_syntax_errors;
                !has_own && (is_beyond_the_map || (!is_member && is_free()))
            }
            Form::After(_) => has_markup && !has_own,
            Form::Path(_) | Form::Folder => false,
        };
        Bound { lines, code_counts }
    }
}

/// What the map has made of a spelling in one source.
struct Bound {
    /// Sorted. On these it leads to a symbol or a module.
    lines: Vec<u32>,
    /// It binds the name nowhere in this file, and code here could mean the thing.
    code_counts: bool,
}
