//! Text as the full-text index takes it. FTS5 folds case, accents and English endings; this adds
//! the parts of identifiers, and scripts that are written without spaces.

use std::collections::BTreeSet;

use shadowlens_api::memory::Entry;

const MAX_TERMS: usize = 32;
/// These would make every entry seem to be about every task.
const FILLER: &str = "a about all also an and any are as at be but by can do for from has have how i if in into is it its \
    not of on or our should so that the their then there this to use was we what when which will with you";

/// Kana, Chinese characters and Thai.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{e00}'..='\u{e7f}')
}

fn spaced(text: &str) -> String {
    let mut spaced = String::new();
    for letter in text.chars() {
        if is_unspaced(letter) { spaced.extend([' ', letter, ' ']) } else { spaced.push(letter) }
    }
    spaced
}

/// Combining accents belong to their word.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '\u{300}'..='\u{36f}'))
        .filter(|word| !word.is_empty())
}

/// `retry` and `Policy` of `retryPolicy`, and likewise of `HTTPServer`. Nothing for a word of one part.
fn parts(word: &str) -> Vec<&str> {
    let humps = word.char_indices().zip(word.char_indices().skip(1));
    let goes_on_lower =
        |at: usize| word[at..].chars().skip(1).take(2).filter(|it| it.is_lowercase()).count() == 2;
    let starts = humps.filter(|((_, before), (at, letter))| {
        letter.is_uppercase() && (before.is_lowercase() || goes_on_lower(*at))
    });
    let bounds = Vec::from_iter([0].into_iter().chain(starts.map(|(_, (at, _))| at)).chain([word.len()]));
    bounds.windows(2).map(|part| &word[part[0]..part[1]]).filter(|part| *part != word).collect()
}

pub fn written(entry: &Entry) -> String {
    let keys =
        entry.content.decision().into_iter().flat_map(|it| it.conditions()).map(|(_, it)| it.key.as_str());
    let symbols = entry.code.iter().filter_map(|anchor| anchor.symbol.as_deref());
    Vec::from_iter(entry.content.texts().into_iter().map(|(_, text)| text).chain(keys).chain(symbols))
        .join("\n")
}

pub fn indexed(entry: &Entry) -> String {
    let text = written(entry);
    format!("{}\n{}", spaced(&text), Vec::from_iter(words(&text).flat_map(parts)).join(" "))
}

/// For each word, what matches the words that begin with it.
pub fn prefixes(text: &str) -> Vec<String> {
    words(text).map(|word| format!("\"{}\"*", spaced(word))).collect()
}

/// Matches entries that share a telling word with the text.
pub fn any_of(text: &str) -> Option<String> {
    let (mut seen, mut terms) = (BTreeSet::from_iter(FILLER.split(' ').map(str::to_owned)), Vec::new());
    for word in words(text).flat_map(|word| [vec![word], parts(word)].concat()) {
        let letters = Vec::from_iter(word.chars());
        let pairs =
            letters.windows(2).filter(|pair| pair.iter().all(|it| is_unspaced(*it))).map(String::from_iter);
        terms.extend(pairs.chain([word.to_lowercase()]).filter(|term| seen.insert(term.clone())));
    }
    let terms = Vec::from_iter(terms.iter().take(MAX_TERMS).map(|term| format!("\"{}\"", spaced(term))));
    (!terms.is_empty()).then(|| terms.join(" OR "))
}
