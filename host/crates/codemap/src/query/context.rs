//! Where files and symbols sit, and what depends on them.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use shadowlens_api::Listed;
use shadowlens_api::map::{
    Context, ContextQuery, Dependent, FileTarget, Landing, Place, Reach, SymbolTarget, Target, Use, Used,
};
use shadowlens_api::text::{BOM, decode};

use super::{Disk, FEW, Query};
use crate::error::Error;
use crate::facts::{How, TOP};
use crate::graph::User;
use crate::link::Sym;
use crate::processes;
use crate::tree::FileId;

const DEPENDENTS: usize = 20;
const OTHERS: usize = 10;
const HOPS: usize = 3;
const MAX_LINE_CHARS: usize = 100;

impl Query<'_> {
    pub fn context(&self, asked: &ContextQuery, disk: &Disk<'_>) -> Result<Context, Error> {
        let map = self.map;
        let (mut targets, mut homes, mut symbols) = (Vec::new(), Vec::new(), BTreeSet::new());
        for typed in &asked.files {
            let found = map.find_file(typed, disk).inspect(|file| {
                homes.push(*file);
                symbols.extend(map.symbols(*file).chain([Sym { file: *file, def: TOP }]));
            });
            targets.push(found.map_or_else(|unresolved| unresolved, |file| self.file_target(typed, file)));
        }
        for wanted in &asked.symbols {
            targets.push(match map.find_symbol(wanted, disk) {
                Ok(found) => {
                    homes.push(found[0].file);
                    symbols.extend(&found);
                    self.symbol_target(&wanted.name, &found)?
                }
                Err(unresolved) => unresolved,
            });
        }
        let landing = (homes.len() > 1).then(|| {
            let dependents = self.dependents_outside(&symbols);
            Ok::<_, Error>(Landing {
                areas: map.by_area(homes),
                dependents_by_area: map.by_area(dependents.iter().map(|user| user.from.file)),
                dependents: self.dependents(dependents)?,
                reach: self.reach(&symbols),
            })
        });
        Ok(Context { targets, landing: landing.transpose()? })
    }

    fn symbol_target(&self, typed: &str, namesakes: &[Sym]) -> Result<Target, Error> {
        let (symbol, set) = (namesakes[0], namesakes.iter().copied().collect());
        let (map, facts) = (self.map, self.map.facts(symbol.file));
        let is_inside = |other: Sym| {
            other.file == symbol.file
                && namesakes.iter().any(|it| it.file == other.file && facts.is_within(other.def, it.def))
        };
        let mut uses: BTreeMap<_, (Sym, How)> = BTreeMap::new();
        for edge in map
            .symbols(symbol.file)
            .filter(|it| is_inside(*it))
            .flat_map(|it| map.uses(it))
            .filter(|it| !is_inside(it.to))
        {
            let (_, how) =
                uses.entry((edge.to.file, map.line(edge.to), edge.to.def)).or_insert((edge.to, edge.how));
            *how = how.and(edge.how);
        }
        let dependents = self.dependents_outside(&set);
        Ok(Target::Symbol(Box::new(SymbolTarget {
            target: typed.to_owned(),
            symbol: map.describe(symbol),
            uses_by_area: map.by_area(uses.values().map(|(used, _)| used.file)),
            uses: self.page.of(OTHERS, uses.into_values(), |(used, how)| Used {
                symbol: map.describe(used),
                how: how.names(),
            }),
            dependents_by_area: map.by_area(dependents.iter().map(|user| user.from.file)),
            dependents: self.dependents(dependents)?,
            reach: self.reach(&set),
            processes: self
                .page
                .of(FEW, processes::through(map, symbol), |process| processes::label(map, &process)),
            tests: Some(self.paths(OTHERS, self.tests(set.iter().copied()))),
            possible: Some(self.possible(symbol)),
            mentions: None,
            entry_point: None,
        })))
    }

    fn file_target(&self, typed: &str, file: FileId) -> Target {
        let (map, areas) = (self.map, &self.map.graph().areas);
        let importers = map.links.importing(file).map(|(importer, _)| importer);
        let (testing, importers): (Vec<_>, Vec<_>) =
            importers.partition(|importer| map.layout.is_test[*importer]);
        let mut symbols: Vec<_> = map.symbols(file).collect();
        symbols.sort_by_key(|symbol| map.line(*symbol));
        let dependents =
            self.dependents_outside(&symbols.iter().copied().chain([Sym { file, def: TOP }]).collect());
        let mut tests = self.tests(symbols.iter().copied());
        tests.extend(testing);
        let imports = map.links[file].files.iter().filter(|link| !link.is_followed).map(|link| link.to);
        Target::File(Box::new(FileTarget {
            target: typed.to_owned(),
            file: map.path(file).to_owned(),
            area: areas.area(file).label.clone(),
            layer: symbols.first().map(|_| areas.layer(file).name.clone()),
            symbols: self.page.of(DEPENDENTS, symbols, |symbol| map.describe(symbol)),
            imports: self.paths(DEPENDENTS, imports),
            imported_by: self.paths(DEPENDENTS, importers),
            dependents_by_area: map.by_area(dependents.iter().map(|user| user.from.file)),
            tests: Some(self.paths(OTHERS, tests)),
            mentions: None,
            entry_point: None,
        }))
    }

    fn tests(&self, symbols: impl Iterator<Item = Sym>) -> BTreeSet<FileId> {
        let users = symbols.flat_map(|symbol| self.map.graph().users(symbol));
        users.filter(|user| self.map.is_test(user.from)).map(|user| user.from.file).collect()
    }

    fn possible(&self, symbol: Sym) -> Listed<Place> {
        let place = |(file, line)| Place { file: self.map.path(file).to_owned(), line };
        let inferred = self.map.graph().users(symbol).iter().filter(|user| user.how.has_any(How::INFERRED));
        let listed = BTreeSet::from_iter(inferred.map(|user| (user.from.file, user.line)));
        self.page.of(FEW, &self.map.possible_uses(symbol) - &listed, place)
    }

    fn dependents_outside(&self, set: &BTreeSet<Sym>) -> Vec<User> {
        let mut merged: BTreeMap<_, User> = BTreeMap::new();
        let users =
            set.iter().filter(|symbol| symbol.def != TOP).flat_map(|symbol| self.map.dependents(*symbol));
        for user in users.filter(|user| !set.contains(&user.from)) {
            let known =
                merged.entry((user.from.file, self.map.line(user.from), user.from.def)).or_insert(user);
            (known.how, known.line) = (known.how.and(user.how), known.line.min(user.line));
        }
        merged.into_values().collect()
    }

    pub(crate) fn dependents(&self, users: Vec<User>) -> Result<Listed<Dependent>, Error> {
        let (map, page) = (self.map, self.page.of(DEPENDENTS, users, |user| user));
        let mut items = Vec::new();
        for users in page.items.chunk_by(|a, b| a.from.file == b.from.file) {
            let file = users[0].from.file;
            let source = self.sources.read(map.contents[file])?;
            let last = users.iter().map(|user| user.line as usize).max().unwrap_or(0);
            let source = decode(&source);
            let lines: Vec<_> = source.split('\n').take(last).collect();
            items.extend(users.iter().map(|user| {
                let line =
                    lines.get(user.line as usize - 1).map_or("", |line| line.trim_start_matches(BOM).trim());
                let cut = line.chars().nth(MAX_LINE_CHARS).map(|_| '…');
                let first_use = Some(Use {
                    line: Some(user.line),
                    text: Some(line.chars().take(MAX_LINE_CHARS).chain(cut).collect()),
                });
                let how = user.how.names();
                match user.from.def {
                    TOP => Dependent::File {
                        file: map.path(file).to_owned(),
                        area: map.graph().areas.area(file).label.clone(),
                        how,
                        first_use,
                    },
                    _ => Dependent::Symbol { symbol: map.describe(user.from), how, first_use },
                }
            }));
        }
        Ok(Listed { items, total: page.total })
    }

    fn reach(&self, set: &BTreeSet<Sym>) -> Reach {
        let mut seen: FxHashSet<_> = set.iter().copied().collect();
        let mut frontier: Vec<_> = set.iter().copied().filter(|symbol| symbol.def != TOP).collect();
        let (mut by_hop, mut files) = (Vec::new(), FxHashSet::default());
        for _ in 0..HOPS {
            let users = frontier.iter().flat_map(|symbol| self.map.graph().users(*symbol));
            let users = users
                .filter(|user| user.how != How::IMPORTS && !self.map.is_test(user.from))
                .map(|user| user.from);
            let new = users.filter(|user| seen.insert(*user)).inspect(|user| files.extend([user.file]));
            frontier = new.filter(|user| user.def != TOP).collect();
            by_hop.push(frontier.len() as u64);
        }
        Reach {
            symbols: by_hop.iter().sum(),
            by_hop,
            files: files.len() as u64,
            by_area: self.map.by_area(files),
        }
    }
}
