//! Keeps an answer short enough for an assistant, and says when that cut it.

use serde::Serialize;
use shadowlens_api::Listed;
use shadowlens_api::rules::RuleCheck;

use crate::host::Host;
use crate::tool::Answer;

/// In UTF-16 units, as JavaScript clients count.
pub const MAX_CHARS: usize = 25_000;

pub fn chars(text: &str) -> usize {
    text.encode_utf16().count()
}

pub trait Shrink: Serialize {
    fn text(&self) -> String;

    /// Keeps at most `items` in each list, and notes in the answer how to get the rest.
    fn shrink(&mut self, items: usize);

    /// The answer, with lists cut ever shorter until each of its two parts fits.
    fn fitted(mut self, host: &dyn Host) -> Answer
    where
        Self: Sized,
    {
        let mut lengths =
            [400, 200, 100, 50, 30, 20, 12, 8, 5, 3, 2, 1, 0].into_iter().filter(|_| host.size_capped());
        loop {
            let answer = Answer::new(self.text(), &self);
            let fits = answer.structured.iter().chain([&answer.text]).all(|part| chars(part) <= MAX_CHARS);
            match lengths.next() {
                Some(items) if !fits => self.shrink(items),
                _ => return answer,
            }
        }
    }
}

pub trait Keep {
    fn keep(&mut self, items: usize);
}

impl<T> Keep for Listed<T> {
    fn keep(&mut self, items: usize) {
        self.items.truncate(items);
    }
}

impl<T> Keep for Vec<T> {
    fn keep(&mut self, items: usize) {
        self.truncate(items);
    }
}

impl<T: Keep> Keep for Option<T> {
    fn keep(&mut self, items: usize) {
        self.iter_mut().for_each(|list| list.keep(items));
    }
}

pub fn keep<const N: usize>(items: usize, lists: [&mut dyn Keep; N]) {
    lists.into_iter().for_each(|list| list.keep(items));
}

/// Links go first, since a rule that is cut would look like one that names nothing.
pub fn keep_in_check(check: &mut RuleCheck, items: usize) {
    check.matches.iter_mut().for_each(|found| keep(items, [&mut found.links, &mut found.steps]));
    check.file.iter_mut().for_each(|edit| keep(items.max(10), [&mut edit.added, &mut edit.removed]));
    keep(items.max(5), [&mut check.unread, &mut check.unknown]);
    if items == 0 {
        let left_out = check.matches.split_off(check.matches.len().min(20));
        check.rules = check.rules.saturating_sub(left_out.len() as u64);
    }
}
