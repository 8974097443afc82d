//! A file's symbols with their lines, and checksums that tell whether their code is still the same.

use std::collections::BTreeMap;

use rayon::prelude::*;
use shadowlens_api::lens::Lines;

use super::digest::Digest;
use crate::error::Error;
use crate::facts::TOP;
use crate::map::{CodeMap, Sources};
use crate::tree::FileId;
use crate::workers::workers;

/// The checksums leave out comments and spacing.
pub struct Outline {
    pub code: u32,
    /// By whole name.
    pub symbols: BTreeMap<String, Outlined>,
}

#[derive(Default)]
pub struct Outlined {
    /// One for each time that it is declared.
    pub lines: Vec<Lines>,
    /// With its members, and without its own name.
    pub code: u32,
}

impl CodeMap {
    /// By path, for those that are on the map.
    pub fn outlines(
        &self,
        paths: &[&str],
        sources: &dyn Sources,
    ) -> Result<BTreeMap<String, Outline>, Error> {
        let files = Vec::from_iter(paths.iter().filter_map(|path| self.layout.tree.file(path)));
        let outlined = |file: FileId| Ok((self.path(file).to_owned(), self.outline(file, sources)?));
        workers()?.install(|| files.into_par_iter().map(outlined).collect())
    }

    fn outline(&self, file: FileId, sources: &dyn Sources) -> Result<Outline, Error> {
        let (facts, digest) = (self.facts(file), Digest::of(self, file, sources)?);
        let mut symbols = BTreeMap::<String, Outlined>::new();
        for def in 0..facts.defs.len() as u32 {
            let part = digest.part(def);
            let code =
                crc32fast::hash(&Vec::from_iter(part.code.iter().flat_map(|token| token.to_le_bytes())));
            symbols.entry(facts.full_name(def)).or_default().lines.extend(part.lines);
            let around =
                std::iter::successors(Some(def), |def| Some(facts.def(*def).parent).filter(|it| *it != TOP));
            for owner in around {
                let owner = symbols.entry(facts.full_name(owner)).or_default();
                owner.code = owner.code.wrapping_add(code);
            }
        }
        symbols.retain(|_, symbol| !symbol.lines.is_empty());
        Ok(Outline { code: digest.code, symbols })
    }
}
