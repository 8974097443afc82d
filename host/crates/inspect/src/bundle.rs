//! Ranks files and symbols for an objective.
//!
//! A file scores BM25 (k = 1.2, b = 0.5), plus half the weight of each term in its path. Tests, documents and
//! generated files count for less. A symbol scores the terms in its name, plus its file's score.

use std::collections::HashMap;
use std::io::Read;

use rayon::prelude::*;
use shadowlens_api::inspect::Hit;
use shadowlens_api::pack::{Evidence, Objective, RankedFile, RankedSymbol};
use shadowlens_codemap::{CodeMap, Defined, SymbolKind};

use crate::edit_sites::{self, KINDS};
use crate::view::{File, View};
use crate::{Error, Result, around, excerpt, first, place, refuse, symbols};

const MAX_TERMS: usize = 24;
const MAX_FILE_BYTES: u64 = 1 << 20;
const FILES: usize = 24;
const SYMBOLS: usize = 12;
const LINES: usize = 3;
const USES: usize = 6;
const SOURCE_CHARS: usize = 2000;
const COMMON: &str = "the and for with that this from into when where which what how why not are was has have does add fix make use \
    should can new all any its but out get set also then than there their our you need want instead without after before so support \
    rename remove delete replace";

struct Term {
    /// In lower case and without its ending.
    stem: String,
    files: u64,
    /// Higher the fewer files have it.
    weight: f64,
}

fn stems(asked: &Objective, has_subject: bool) -> Vec<String> {
    let words =
        asked.objective.split(|it: char| !it.is_alphanumeric() && it != '_').map(str::to_ascii_lowercase);
    let is_among = |list: &str, word: &str| list.split_whitespace().any(|listed| listed == word);
    let mut words = Vec::from_iter(words.filter(|word| word.len() > 2 && !is_among(COMMON, word)));
    if has_subject {
        words.retain(|word| !is_among(KINDS, word));
    }
    let stem = |word: String| {
        ["ing", "ies", "ed", "es", "s", "e"]
            .iter()
            .find_map(|it| word.strip_suffix(it).filter(|rest| rest.len() > 3))
            .unwrap_or(&word)
            .to_owned()
    };
    let mut all = Vec::new();
    for stem in asked.terms.iter().map(|it| it.trim().to_ascii_lowercase()).chain(words.into_iter().map(stem))
    {
        if !stem.is_empty() && !all.contains(&stem) && all.len() < MAX_TERMS {
            all.push(stem);
        }
    }
    all
}

fn weight_in(terms: &[Term], text: &str) -> f64 {
    let lower = text.to_ascii_lowercase();
    terms
        .iter()
        .filter(|it| occurrences(text.as_bytes(), lower.as_bytes(), &it.stem) > 0)
        .map(|it| it.weight)
        .sum()
}

/// Those at the start of a word, or of a part of an identifier.
fn occurrences(text: &[u8], lower: &[u8], stem: &str) -> usize {
    let is_start =
        |at: &usize| *at == 0 || !text[at - 1].is_ascii_alphanumeric() || text[*at].is_ascii_uppercase();
    memchr::memmem::find_iter(lower, stem).filter(is_start).count()
}

impl View<'_> {
    /// Without the history.
    pub fn evidence(&self, asked: &Objective) -> Result<Evidence> {
        let map = self.store.map()?;
        let (subject, generated) = (edit_sites::subject(&map, &asked.objective), self.generated_files(&map)?);
        let stems = stems(asked, subject.is_some());
        let edit_sites = subject.as_ref().map(|subject| self.edit_sites(subject, &generated)).transpose()?;
        let seeds = asked.files.iter().map(|it| self.locate(it)).collect::<Result<Vec<_>>>()?;
        if stems.is_empty() && seeds.is_empty() {
            refuse!(
                "The objective has no word to look for. Say what should change, or give `terms` or `files`."
            );
        }
        let is_seed = |path: &str| seeds.iter().any(|it| it == path);
        let is_document = |path: &str| {
            [".md", ".rst", ".txt", ".sql", ".html", ".css", ".toml", ".yml", ".yaml"]
                .iter()
                .any(|it| path.ends_with(it))
        };
        let files =
            Vec::from_iter(self.regular().filter(|it| {
                map.is_test_file(&it.path).is_some() || is_document(&it.path) || is_seed(&it.path)
            }));
        let counts = files.par_iter().map(|file| self.count(file, &stems)).collect::<Result<Vec<_>>>()?;
        let terms = Vec::from_iter(stems.into_iter().enumerate().map(|(at, stem)| {
            let with_it = counts.iter().filter(|(_, counts)| counts[at] > 0).count();
            Term {
                stem,
                files: with_it as u64,
                weight: (1.0 + files.len() as f64 / (with_it as f64 + 0.5)).ln(),
            }
        }));
        let mean = counts.iter().map(|(bytes, _)| *bytes as f64).sum::<f64>() / files.len() as f64;
        let scored = files.iter().zip(&counts).map(|(file, (bytes, counts))| {
            let damping = 1.2 * (0.5 + 0.5 * *bytes as f64 / mean.max(1.0));
            let text: f64 = terms
                .iter()
                .zip(counts)
                .map(|(term, count)| term.weight * *count as f64 / (*count as f64 + damping))
                .sum();
            let share = match map.is_test_file(&file.path) {
                _ if generated.contains(file.path.as_str()) => 0.1,
                Some(false) => 1.0,
                _ => 0.5,
            };
            let nearness =
                if seeds.iter().any(|it| shadowlens_codemap::is_under(&file.path, it)) { 2.0 } else { 1.0 };
            (file.path.as_str(), (text + weight_in(&terms, &file.path) / 2.0) * share * nearness)
        });
        let scores = HashMap::<_, _>::from_iter(scored);
        let mut symbols = subject
            .map_or_else(|| rank_symbols(&map, &asked.objective, &terms, &scores), |subject| subject.symbols);
        symbols.sort_by_key(|symbol| generated.contains(symbol.file()));
        symbols.truncate(SYMBOLS);
        let mut ranked = Vec::from_iter(
            files.iter().zip(&counts).filter(|(it, _)| scores[it.path.as_str()] > 0.0 || is_seed(&it.path)),
        );
        if let Some(sites) = &edit_sites {
            ranked.retain(|(file, _)| {
                is_seed(&file.path) || sites.files.items.iter().any(|site| site.file == file.path)
            });
        }
        let mut groups = Vec::new();
        if !generated.is_empty() {
            let all = Vec::from_iter(self.regular());
            groups = self.generated_groups(&generated, &self.commands(&self.manifests(&all)?, &all))?;
        }
        let key = |file: &File| {
            (
                is_seed(&file.path),
                symbols.first().is_some_and(|it| it.file() == file.path),
                scores[file.path.as_str()],
            )
        };
        ranked.sort_by(|a, b| key(b.0).partial_cmp(&key(a.0)).unwrap_or(std::cmp::Ordering::Equal));
        let listed = edit_sites.iter().flat_map(|sites| &sites.files.items).map(|site| &site.file);
        let listed = Vec::from_iter(listed.chain(ranked.iter().take(FILES).map(|(file, _)| &file.path)));
        groups.retain(|group| {
            listed.iter().any(|path| **path == group.path || shadowlens_codemap::is_under(path, &group.path))
        });
        let shown = ranked.iter().take(FILES.max(seeds.len())).map(|(file, (_, counts))| {
            Ok(RankedFile {
                file: file.path.clone(),
                is_seed: is_seed(&file.path),
                is_test: map.is_test_file(&file.path) == Some(true),
                terms: terms
                    .iter()
                    .zip(counts)
                    .filter(|(_, count)| **count > 0)
                    .map(|(it, _)| it.stem.clone())
                    .collect(),
                lines: best_lines(&file.path, &self.decoded(file)?.unwrap_or_default(), &terms),
            })
        });
        Ok(Evidence {
            snapshot: String::new(),
            edit_sites,
            generated: groups,
            files: shadowlens_api::Listed {
                items: shown.collect::<Result<_>>()?,
                total: ranked.len() as u64,
            },
            symbols: self.with_sources(&map, &symbols)?,
            terms: terms.iter().map(|it| (it.stem.clone(), it.files)).collect(),
            partners: Vec::new(),
            changes: Vec::new(),
        })
    }

    /// The file's size, and how often it has each stem.
    fn count(&self, file: &File, stems: &[String]) -> Result<(usize, Vec<usize>)> {
        let mut bytes = Vec::new();
        self.open(file)?
            .take(MAX_FILE_BYTES)
            .read_to_end(&mut bytes)
            .map_err(|error| Error::Failed(format!("Cannot read {:?}: {error}. Ask again.", file.path)))?;
        let lower = bytes.to_ascii_lowercase();
        Ok((bytes.len(), stems.iter().map(|it| occurrences(&bytes, &lower, it)).collect()))
    }

    fn with_sources(&self, map: &CodeMap, symbols: &[Defined<'_>]) -> Result<Vec<RankedSymbol>> {
        let mut all = Vec::new();
        for (symbol, lines) in symbols.iter().zip(self.lines_of(map, symbols)?) {
            let Some(Ok(text)) = self.file(symbol.file()).map(|it| self.decoded(it)).transpose()? else {
                continue;
            };
            let uses = |is_test| {
                let is_inside = |file, line| file == symbol.file() && lines.contains(&line);
                let mut uses = Vec::from_iter(
                    symbol.uses().filter(|it| it.is_test == is_test && !is_inside(it.file, it.line)),
                );
                uses.dedup_by_key(|it| it.file);
                first(USES, uses.iter().map(|it| place(it.file, it.line)))
            };
            let (dependents, tests) = (uses(false), uses(true));
            all.push(RankedSymbol {
                name: symbol.name(),
                source: excerpt(symbol.file(), &text, lines, Some(SOURCE_CHARS))?,
                dependents,
                tests,
            });
        }
        Ok(all)
    }
}

fn rank_symbols<'a>(
    map: &'a CodeMap,
    objective: &str,
    terms: &[Term],
    files: &HashMap<&str, f64>,
) -> Vec<Defined<'a>> {
    let words = objective
        .split(|it: char| !it.is_alphanumeric() && !"_.:".contains(it))
        .map(|it| it.trim_matches(['.', ':']));
    // A plain word is spelt as a name only by chance, unless few things have that name.
    let is_code = |word: &str| word.contains(['_', '.', ':']) || word.chars().skip(1).any(char::is_uppercase);
    let is_rare = |word: &str| {
        terms.iter().any(|it| word.starts_with(&it.stem) && it.files * 50 <= files.len().max(100) as u64)
    };
    let named = Vec::from_iter(
        words
            .filter(|it| is_code(it) || is_rare(it))
            .take(MAX_TERMS)
            .flat_map(|it| symbols::named(map, it, false)),
    );
    let whole: f64 = terms.iter().map(|it| it.weight).sum();
    let scored = map
        .definitions()
        .filter(|symbol| !symbol.is_test() && symbol.kind() != SymbolKind::Property)
        .filter_map(|symbol| {
            let own = Some(weight_in(terms, symbol.last_name())).filter(|it| *it > 0.0)?;
            let is_named = named.iter().any(|it| (it.file(), it.line()) == (symbol.file(), symbol.line()));
            let home = files.get(symbol.file()).copied().unwrap_or_default();
            Some((own + weight_in(terms, &symbol.name()) + home + if is_named { whole } else { 0.0 }, symbol))
        });
    let mut scored = Vec::from_iter(scored);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = scored.first().map_or(0.0, |best| best.0 / 3.0);
    scored.into_iter().take(SYMBOLS).filter(|it| it.0 >= least).map(|(_, symbol)| symbol).collect()
}

fn best_lines(file: &str, text: &str, terms: &[Term]) -> Vec<Hit> {
    let mut lines = Vec::from_iter(
        (1..)
            .zip(text.lines())
            .map(|(number, line)| (weight_in(terms, line), number, line))
            .filter(|it| it.0 > 0.0),
    );
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));
    lines
        .iter()
        .take(LINES)
        .map(|&(_, line, text)| Hit { file: file.to_owned(), line, text: around(text, 0), ..Hit::default() })
        .collect()
}
