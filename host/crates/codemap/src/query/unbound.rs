//! What may reach a target though the map binds no use of it: text that names it, and frameworks.

use shadowlens_api::map::{Context, ContextQuery, Target};

use super::{Disk, Query};
use crate::error::Error;
use crate::facts::TOP;
use crate::link::Sym;
use crate::mentions::{ReadText, Sought, Texts};

const MENTIONS: usize = 5;

impl Query<'_> {
    /// Completes what `context` answered to the same question.
    pub fn add_unbound(
        &self,
        context: &mut Context,
        (asked, disk): (&ContextQuery, &Disk<'_>),
        texts: &Texts,
        read: &ReadText<'_>,
    ) -> Result<(), Error> {
        let map = self.map;
        // Looking for one that is missing takes long, since it is compared with all.
        let find = |at: usize| match asked.files.get(at) {
            Some(typed) => map.find_file(typed, disk).ok().map(|file| Sym { file, def: TOP }),
            None => {
                map.find_symbol(asked.symbols.get(at - asked.files.len())?, disk).ok().map(|found| found[0])
            }
        };
        let (mut sought, mut lists) = (Vec::new(), Vec::new());
        for (at, target) in context.targets.iter_mut().enumerate() {
            let found = matches!(target, Target::Symbol(_) | Target::File(_)).then(|| find(at)).flatten();
            match (target, found) {
                (Target::Symbol(target), Some(symbol)) => {
                    target.entry_point = map.entry_point(symbol, self.sources)?;
                    sought.push(Sought::symbol(map, symbol));
                    lists.push(&mut target.mentions);
                }
                (Target::File(target), Some(file)) => {
                    target.entry_point = map.entry_point(file, self.sources)?;
                    sought.push(Sought::file(map, file.file, target.imported_by.total > 0));
                    lists.push(&mut target.mentions);
                }
                _ => {}
            }
        }
        for (list, places) in lists.into_iter().zip(map.mentions(&sought, texts, read)?) {
            *list = Some(self.page.of(MENTIONS, places, |(_, place)| place));
        }
        Ok(())
    }
}
