//! Searches for text, with ripgrep's engine.
//!
//! All files are counted first, and only those on the page are then quoted, so memory does not grow with the matches.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkMatch};
use rayon::prelude::*;
use shadowlens_api::Listed;
use shadowlens_api::inspect::{Found, Hit, SearchKind, SearchQuery};
use shadowlens_api::projects::SkippedFile;

use crate::reading::{MAX_BYTES, TOO_LARGE};
use crate::search::UNREAD;
use crate::view::{File, View};
use crate::{Error, Result, around, first, refuse};

const MAX_QUERY_BYTES: usize = 2000;
const MAX_COMPILED_BYTES: usize = 2 << 20;
const PATIENCE: Duration = Duration::from_secs(10);

/// Fails with `TimedOut` or `FileTooLarge`.
struct Bounded {
    inner: Box<dyn Read>,
    read: u64,
    deadline: Instant,
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.read += count as u64;
        match () {
            () if self.read > MAX_BYTES => Err(io::Error::new(io::ErrorKind::FileTooLarge, TOO_LARGE)),
            () if Instant::now() > self.deadline => Err(io::ErrorKind::TimedOut.into()),
            () => Ok(count),
        }
    }
}

struct EachMatch<F>(F);

impl<F: FnMut(&SinkMatch<'_>) -> bool> Sink for EachMatch<F> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> io::Result<bool> {
        Ok(self.0(found))
    }
}

fn matcher(query: &str, asked: &SearchQuery) -> Result<RegexMatcher> {
    if query.len() > MAX_QUERY_BYTES || query.contains(['\n', '\r']) {
        refuse!("`query` must be one line of at most {MAX_QUERY_BYTES} bytes. Search for a part of it.");
    }
    let mut builder = RegexMatcherBuilder::new();
    builder.fixed_strings(asked.kind == SearchKind::Text).case_insensitive(asked.ignore_case);
    builder.multi_line(true).crlf(true).line_terminator(Some(b'\n')).size_limit(MAX_COMPILED_BYTES);
    builder.build(query).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ").trim_end_matches('.');
        Error::Refused(format!("`query` cannot be used: {cause}. Write a simpler expression in ripgrep's syntax, or use the kind text."))
    })
}

impl View<'_> {
    pub(crate) fn grep(&self, query: &str, asked: &SearchQuery, files: &[&File]) -> Result<Found> {
        let (matcher, deadline) = (matcher(query, asked)?, Instant::now() + PATIENCE);
        let searcher = |numbers| {
            SearcherBuilder::new().line_number(numbers).binary_detection(BinaryDetection::quit(0)).build()
        };
        let search = |searcher: &mut Searcher,
                      matcher: &RegexMatcher,
                      file: &File,
                      each: &mut dyn FnMut(&SinkMatch<'_>) -> bool| {
            match searcher.search_reader(
                matcher,
                Bounded { inner: self.open(file)?, read: 0, deadline },
                EachMatch(each),
            ) {
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                    refuse!(
                        "The search was stopped after {} s. Narrow it with `path` or `pattern`, or simplify it.",
                        PATIENCE.as_secs()
                    )
                }
                outcome => Ok(outcome
                    .map_err(|error| SkippedFile { path: file.path.clone(), reason: error.to_string() })),
            }
        };
        let count = |(searcher, matcher): &mut (Searcher, RegexMatcher), file: &&File| {
            let mut lines = 0;
            let mut each = |_: &SinkMatch<'_>| {
                lines += 1;
                true
            };
            Ok(search(searcher, matcher, file, &mut each)?.map(|()| lines))
        };
        let counts: Vec<_> =
            files.par_iter().map_init(|| (searcher(false), matcher.clone()), count).collect::<Result<_>>()?;

        let (mut items, mut total, mut unread, mut searcher) = (Vec::new(), 0, Vec::new(), searcher(true));
        let wanted = asked.scope.offset..asked.scope.offset.saturating_add(asked.scope.limit);
        for (file, count) in files.iter().zip(counts) {
            let mut number = total;
            total += count.unwrap_or_else(|skipped| {
                unread.push(skipped);
                0
            });
            let is_on_page = number.max(wanted.start) < total.min(wanted.end);
            let mut each = |found: &SinkMatch<'_>| {
                items.extend(wanted.contains(&number).then(|| hit(file, &matcher, found)));
                number += 1;
                number < wanted.end
            };
            if is_on_page {
                unread.extend(search(&mut searcher, &matcher, file, &mut each)?.err());
            }
        }
        Ok(Found {
            matches: Some(Listed { items, total: total as u64 }),
            unread: first(UNREAD, unread),
            ..Found::default()
        })
    }
}

fn hit(file: &File, matcher: &RegexMatcher, found: &SinkMatch<'_>) -> Hit {
    let at = matcher.find(found.bytes()).ok().flatten().map_or(0, |it| it.start());
    let line = found.line_number().unwrap_or_default() as u32;
    Hit {
        file: file.path.clone(),
        line,
        text: around(&String::from_utf8_lossy(found.bytes()), at),
        ..Hit::default()
    }
}
