//! Whether a file surely does not parse, and the comparison that looks past the time when it did not.

use std::sync::Arc;

use shadowlens_api::breaks::Cause;
use shadowlens_api::text::decode;

use super::{BASE, Comparison, HEAD};
use crate::error::Error;
use crate::facts::Facts;
use crate::lang::{Language, Lexeme};
use crate::map::{CodeMap, ContentId, Edit, Sources};
use crate::tree::FileId;
use crate::workers::workers;

impl Comparison {
    /// Puts the last version that parsed in place of each file of the base that the range mended or removed, so that
    /// what was lost meanwhile shows now. `earlier` gives a path's versions, newest first. `None` if there is no such file.
    pub fn past_syntax_errors(
        &self,
        sources: &dyn Sources,
        earlier: &(dyn Fn(&str) -> Result<Vec<ContentId>, Error> + Sync),
    ) -> Result<Option<Self>, Error> {
        let [base, head] = &self.maps;
        let mut edits = Vec::new();
        for file in &self.files {
            let Some(old) = file.sides[BASE].filter(|old| base.facts(*old).has_syntax_errors) else {
                continue;
            };
            if file.sides[HEAD].is_some_and(|new| head.facts(new).has_syntax_errors) {
                continue;
            }
            let (path, language) = (base.path(old), base.layout.language(old));
            let last_sound = workers()?.install(|| {
                if syntax_fault(base, old, sources)?.is_some() {
                    for version in earlier(path)? {
                        if !language.read(path, &sources.read(version)?).has_syntax_errors {
                            return Ok(Some(version));
                        }
                    }
                }
                Ok::<_, Error>(None)
            })?;
            edits.extend(last_sound.map(|version| Edit { path: path.to_owned(), content: Some(version) }));
        }
        if edits.is_empty() {
            return Ok(None);
        }
        Self::new(Arc::new(base.update(&edits, sources)?), head.clone(), sources).map(Some)
    }
}

/// With its line. Needs a deep stack: see `map::workers`.
pub fn syntax_fault(
    map: &CodeMap,
    file: FileId,
    sources: &dyn Sources,
) -> Result<Option<(u32, Cause)>, Error> {
    let (facts, language): (&Facts, _) = (map.facts(file), map.layout.language(file));
    if !facts.has_syntax_errors {
        return Ok(None);
    }
    let bytes = sources.read(map.contents[file])?;
    let source = decode(&bytes);
    Ok(match &facts.contracts.syntax_error {
        _ if (language.traits.strictness.may_be_dialect)(&source) => None,
        Some(error) => Some((error.line, Cause::Syntax { message: error.message.clone() })),
        // An error of a tree-sitter grammar may be the grammar's own.
        None => unmatched_bracket(language, map.path(file), &source).map(|(at, bracket)| {
            (source[..at].matches('\n').count() as u32 + 1, Cause::UnmatchedBracket { bracket })
        }),
    })
}

fn unmatched_bracket(language: &Language, path: &str, source: &str) -> Option<(usize, char)> {
    let mut is_code = vec![true; source.len()];
    for (range, lexeme) in (language.lexemes)(path, source) {
        if let (Lexeme::Comment | Lexeme::Literal, Some(bytes)) = (lexeme, is_code.get_mut(range)) {
            bytes.fill(false);
        }
    }
    let is_quoted = |at: usize| source[..at].ends_with('\'') && source[at + 1..].starts_with('\'');
    let mut open = Vec::new();
    for (at, letter) in source.char_indices().filter(|(at, _)| is_code[*at]) {
        match letter {
            '(' | '[' | '{' if !is_quoted(at) => open.push((at, letter)),
            ')' | ']' | '}' if !is_quoted(at) => match (open.pop(), letter) {
                (Some((_, '(')), ')') | (Some((_, '[')), ']') | (Some((_, '{')), '}') => {}
                (opener, _) => return opener.or(Some((at, letter))),
            },
            _ => {}
        }
    }
    open.pop()
}
