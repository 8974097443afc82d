//! Tells, without reading a text again, that a spelling is not in it.
//!
//! Invariant: a text in which a spelling fits has every mark of at least one of that spelling's clues.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

/// What follows a folder's name where the rest of the path is computed.
pub(super) const COMPUTED: [&str; 7] = ["/*", "/${", "/#{", "/{", ".{", "/\" +", "/' +"];
const BITS_FOR_A_MARK: usize = 16;
/// Different ones in some dozens of files, as a rule. With more, the filter only lets more through.
const MARKS_OF_A_GROUP: usize = 8192;

/// Other letters part words here, so that a name is found in prose that has no spaces.
pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.as_bytes().split(|byte| !is_word_byte(*byte)).filter(|word| !word.is_empty())
}

/// Whether `part` is in `text` with no word cut at either end.
pub fn has_as_words(text: &str, part: &str) -> bool {
    let is_within_word = |at: usize| {
        at > 0 && text.as_bytes().get(at - 1..=at).is_some_and(|pair| pair.iter().copied().all(is_word_byte))
    };
    let mut starts = (0..(text.len() + 1).saturating_sub(part.len()))
        .filter(|at| text.as_bytes()[*at..].starts_with(part.as_bytes()));
    starts.any(|at| !is_within_word(at) && !is_within_word(at + part.len()))
}

/// A word, or a word in the company that a path keeps. Names of files and folders are too common to go by alone.
#[derive(Hash)]
pub(super) enum Mark<'a> {
    Word(&'a [u8]),
    /// With one dot or slash between them.
    Joined(&'a [u8], &'a [u8]),
    AfterSlash(&'a [u8]),
    BeforeComputed(&'a [u8]),
}

impl Mark<'_> {
    pub fn sum(&self) -> Sum {
        let mut hasher = FxHasher::default();
        self.hash(&mut hasher);
        let hash = hasher.finish();
        Sum { place: hash >> 32, bits: (0..5).fold(0, |bits, at| bits | 1 << (hash >> (6 * at) & 63)) }
    }
}

#[derive(Clone, Copy)]
pub struct Sum {
    /// How far into a filter its cell lies, in parts of 2³².
    place: u64,
    bits: u64,
}

/// The sums of marks that stand together.
pub type Clue = Vec<Sum>;

pub fn clue_of(text: &str) -> Clue {
    words(text).map(|word| Mark::Word(word).sum()).collect()
}

/// A Bloom filter of a text's marks, whose bits for a mark lie in one cell.
#[derive(Clone)]
pub struct WordFilter(Box<[u64]>);

impl WordFilter {
    fn with_room(marks: usize) -> Self {
        Self(vec![0; 1 + marks * BITS_FOR_A_MARK / 64].into())
    }

    /// An empty one for some dozens of texts.
    pub(super) fn for_group() -> Self {
        Self::with_room(MARKS_OF_A_GROUP)
    }

    /// For those of some dozens of files.
    pub fn of_names<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut filter = Self::with_room(MARKS_OF_A_GROUP / 2);
        names.flat_map(words).for_each(|word| filter.add(Mark::Word(word).sum()));
        filter
    }

    /// `group` takes the marks too.
    pub(super) fn of(text: &str, mut group: Option<&mut Self>) -> Self {
        // About one new mark comes with each 24 bytes of code.
        let mut filter = Self::with_room(text.len() / 24);
        let mut add = |mark: Mark<'_>| {
            let sum = mark.sum();
            filter.add(sum);
            group.iter_mut().for_each(|group| group.add(sum));
        };
        let (mut at, mut gap, mut previous) = (0, &[][..], None);
        for run in text.as_bytes().chunk_by(|one, next| is_word_byte(*one) == is_word_byte(*next)) {
            at += run.len();
            if !is_word_byte(run[0]) {
                gap = run;
                continue;
            }
            add(Mark::Word(run));
            if let (Some(previous), b"." | b"/" | b"\\") = (previous.replace(run), gap) {
                add(Mark::Joined(previous, run));
            }
            if matches!(gap.last(), Some(b'/' | b'\\')) {
                add(Mark::AfterSlash(run));
            }
            if text[at..].starts_with(['/', '.']) && COMPUTED.iter().any(|open| text[at..].starts_with(open))
            {
                add(Mark::BeforeComputed(run));
            }
        }
        filter
    }

    fn add(&mut self, sum: Sum) {
        self.0[self.cell(sum)] |= sum.bits;
    }

    #[inline]
    pub fn may_have(&self, clue: &[Sum]) -> bool {
        clue.iter().all(|sum| self.0[self.cell(*sum)] & sum.bits == sum.bits)
    }

    fn cell(&self, sum: Sum) -> usize {
        ((sum.place * self.0.len() as u64) >> 32) as usize
    }
}
