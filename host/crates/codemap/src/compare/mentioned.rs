//! Text that still names a symbol that was removed or renamed. It is never a certain break.

use std::collections::BTreeSet;

use shadowlens_api::Listed;
use shadowlens_api::breaks::{BreakFacts, BrokenSymbol, BrokenUse, Doubt, Misfit};
use shadowlens_api::lens::{Break, Change};
use shadowlens_api::map::Place;
use shadowlens_api::text::decode;

use super::{BASE, Comparison, HEAD};
use crate::error::Error;
use crate::facts::TOP;
use crate::link::Sym;
use crate::mentions::{ReadText, Sought, Texts, Weight, is_plain_word};

/// Each costs a look at every file's words.
const MAX_NAMES: usize = 500;
const MENTIONS: usize = 50;
const FILES_OF_A_COMMON_WORD: usize = 5;

impl Comparison {
    /// Whether `add_mentions` has anything to look for.
    pub fn has_lost_names(&self) -> bool {
        self.lost_names().next().is_some()
    }

    /// Where another symbol has the name, the text may well mean that one.
    fn lost_names(&self) -> impl Iterator<Item = (Sym, Change)> {
        let [base, head] = &self.maps;
        let lost =
            self.symbols.iter().filter(|symbol| matches!(symbol.change, Change::Removed | Change::Renamed));
        lost.filter_map(|symbol| Some((symbol.sides[BASE]?, symbol.change))).filter(move |(symbol, _)| {
            symbol.def != TOP
                && !base.is_test(*symbol)
                && head.named(self.lost_name(*symbol)).next().is_none()
        })
    }

    fn lost_name(&self, symbol: Sym) -> &str {
        let facts = self.maps[BASE].facts(symbol.file);
        facts.name(facts.def(symbol.def).name)
    }

    /// In a source that the range edited. Such a line knows of the loss, as the shim of a deprecated name does.
    fn is_new_line(&self, place: &Place, read: &ReadText<'_>) -> bool {
        let edited =
            self.maps[HEAD].layout.tree.file(&place.file).and_then(|file| self.file_at[HEAD].get(&file));
        let Some([Some(old), Some(new)]) = edited.map(|at| self.files[*at].sides) else { return false };
        let [Ok(before), Ok(now)] = [(BASE, old), (HEAD, new)]
            .map(|(side, file)| read(self.maps[side].path(file), Some(self.maps[side].contents[file])))
        else {
            return false;
        };
        let (before, now) = (decode(&before), decode(&now));
        now.lines().nth(place.line as usize - 1).is_some_and(|line| !before.contains(line.trim()))
    }

    /// `texts` are those of the head.
    pub fn add_mentions(
        &self,
        facts: &mut BreakFacts,
        texts: &Texts,
        read: &ReadText<'_>,
    ) -> Result<(), Error> {
        let (base, head) = (&self.maps[BASE], &self.maps[HEAD]);
        let lost = Vec::from_iter(
            self.lost_names().filter(|(symbol, _)| self.lost_name(*symbol) != "default").take(MAX_NAMES),
        );
        let sought = Vec::from_iter(lost.iter().map(|(symbol, _)| Sought::lost(base, *symbol)));
        // A symbol that is not listed may have its break among those that were cut.
        let is_cut = facts.breaks.total > facts.breaks.items.len() as u64;
        for ((symbol, change), mentions) in lost.into_iter().zip(head.mentions(&sought, texts, read)?) {
            let described = base.describe(symbol);
            let known = facts.breaks.items.iter().position(|found| found.summary.symbol == described);
            let def = base.facts(symbol.file).def(symbol.def);
            // A member called `name`, a private `limit` or a common word is in all sorts of text by chance.
            let files = BTreeSet::from_iter(mentions.iter().map(|(_, place)| &place.file)).len();
            let is_telling = if is_plain_word(self.lost_name(symbol)) {
                def.parent == TOP && def.is_exported && files < FILES_OF_A_COMMON_WORD
            } else {
                def.parent == TOP
                    || self.change_of(BASE, Sym { def: def.parent, ..symbol }) != Change::Removed
            };
            let is_left_over =
                |(weight, place): &(Weight, Place)| *weight == Weight::Code && !self.is_new_line(place, read);
            let stands_alone = is_telling && !is_cut && mentions.iter().any(is_left_over);
            if known.is_none() && stands_alone {
                let now = self.other_symbol(BASE, symbol).map(|now| head.describe(now));
                let (dependents, tests) = Default::default();
                let summary = Break { symbol: described, change, now, dependents, files: 0, tests };
                facts.breaks.items.push(BrokenSymbol { summary, uses: Listed::default(), signatures: None });
                facts.breaks.total += 1;
            } else if known.is_none() {
                continue;
            }
            let last = facts.breaks.items.len() - 1;
            let uses = &mut facts.breaks.items[known.unwrap_or(last)].uses;
            let is_new = |place: &Place| {
                !uses.items.iter().any(|used| (&used.file, used.line) == (&place.file, place.line))
            };
            let places =
                mentions.into_iter().filter(|(weight, place)| *weight != Weight::Prose && is_new(place));
            let places = Vec::from_iter(places.map(|(_, place)| place));
            uses.total += places.len() as u64;
            uses.items.extend(places.into_iter().take(MENTIONS).map(|Place { file, line }| BrokenUse {
                file,
                line,
                misfit: Misfit::Unbound,
                doubt: Some(Doubt::OnlyMentioned),
            }));
        }
        Ok(())
    }
}
