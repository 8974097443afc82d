//! From a name that a file or symbol once had to the last one that it was given.

use std::time::Instant;

use shadowlens_api::lens::ChangedSymbol;
use shadowlens_api::text::decode;
use shadowlens_codemap::is_mapped;
use shadowlens_history::{Change, Step};

use super::trail::{Trail, is_spelled};
use crate::failure::Result;

impl Trail<'_> {
    /// Walks back to the step that lost the name, then forward through every later rename and move. Past the
    /// deadline it keeps the names that it has.
    pub fn take_last_names(&mut self, deadline: Instant) -> Result<()> {
        let mut later = Vec::new();
        for step in self.reader.steps()? {
            let step = step?;
            if Instant::now() > deadline {
                break;
            } else if self.step_forward(&step)? {
                for step in later.iter().rev().take_while(|_| Instant::now() <= deadline) {
                    self.step_forward(step)?;
                }
                break;
            }
            later.push(step);
        }
        Ok(())
    }

    /// Takes the names that the step leaves. False unless it edits a file that had what is followed.
    fn step_forward(&mut self, step: &Step) -> Result<bool> {
        let Some(base) = &step.base else { return Ok(false) };
        let mut suspects = match &self.file {
            Some(path) => {
                let (before, after) =
                    (self.reader.find(base.tree, path)?, self.reader.find(step.snapshot.tree, path)?);
                vec![Change { path: path.as_str().into(), before, after }]
            }
            None => self.reader.changes_in(step)?,
        };
        suspects.retain(|change| {
            change.before != change.after && change.before.is_some_and(|version| version.is_regular_file())
        });
        let Some(symbol) = self.symbol.clone() else {
            let Some(own) = suspects.pop() else { return Ok(false) };
            if own.after.is_none() {
                self.file = self.new_path(own, step)?.or(self.file.take());
            }
            return Ok(true);
        };
        let word = symbol.rsplit('.').next().unwrap_or(&symbol);
        suspects.retain(|change| {
            is_mapped(&change.path.to_string())
                && self.reader.content(change.before).is_ok_and(|text| decode(&text).contains(word))
        });
        let Some(mut found) = self.successor(&symbol, &suspects)? else { return Ok(false) };
        // Only a symbol that leaves its file needs the other files looked at.
        if found.head.is_none() {
            let mut all = self.reader.changes_in(step)?;
            all.retain(|change| is_mapped(&change.path.to_string()));
            found = self.successor(&symbol, &all)?.unwrap_or(found);
        }
        (self.file, self.symbol) = (Some(found.path), Some(found.name));
        Ok(true)
    }

    fn successor(&self, name: &str, changes: &[Change]) -> Result<Option<ChangedSymbol>> {
        if changes.is_empty() {
            return Ok(None);
        }
        let was_followed = |symbol: &ChangedSymbol| {
            symbol.base.is_some()
                && (self.file.is_none() || self.file == symbol.base_path)
                && is_spelled(symbol.base_name.as_ref().unwrap_or(&symbol.name), name)
        };
        let candidates = self.compare(changes)?.symbols().filter(was_followed).collect::<Vec<_>>();
        // A function comes before a method of its name.
        Ok(candidates
            .into_iter()
            .min_by_key(|symbol| symbol.base_name.as_ref().unwrap_or(&symbol.name).len()))
    }

    fn new_path(&self, gone: Change, step: &Step) -> Result<Option<String>> {
        let mut added = self.reader.changes_in(step)?;
        added.retain(|change| change.before.is_none());
        if let Some(same) = added.iter().find(|new| new.after == gone.before) {
            return Ok(Some(same.path.to_string()));
        }
        let old_path = gone.path.to_string();
        added.push(gone);
        let compared = self.compare(&added)?;
        let pair = compared.paths().find(|[old, _]| *old == Some(&old_path));
        Ok(pair.and_then(|[_, new]| new.map(str::to_owned)))
    }
}
