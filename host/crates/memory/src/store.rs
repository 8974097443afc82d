//! The SQLite file: one row of JSON for each entry, and the full-text index.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, params};
use rustc_hash::FxHashMap;
use shadowlens_api::memory::{Anchor, Entry};

use crate::{Error, Result, refuse, words};

/// The file's `user_version` is how many of these it has had. Append; never edit one that was released.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE entries (number INTEGER PRIMARY KEY, body TEXT NOT NULL) STRICT;
    CREATE TABLE followed (one INTEGER PRIMARY KEY CHECK (one = 1), tree TEXT NOT NULL) STRICT;
    CREATE VIRTUAL TABLE words USING fts5(text, tokenize = 'porter unicode61 remove_diacritics 2');
    CREATE VIRTUAL TABLE spelt USING fts5(text, tokenize = 'unicode61 remove_diacritics 2');
"];
/// A stem cannot be found by every start of its word, so words are also kept as they are spelt.
const INDEXES: [&str; 2] = ["words", "spelt"];
const MAX_ENTRIES: usize = 100_000;

/// An entry's row, which tells the order in which entries came.
pub(crate) type Number = i64;

pub struct Memory {
    path: PathBuf,
    connection: Connection,
    pub(crate) entries: BTreeMap<Number, Entry>,
    pub(crate) numbers: FxHashMap<String, Number>,
    /// The tree of files that the anchors describe.
    followed: Option<String>,
}

impl Memory {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_with(path, MIGRATIONS)
    }

    pub(crate) fn open_with(path: &Path, migrations: &[&str]) -> Result<Self> {
        // SQLite gives its journal the permissions of this file.
        shadowlens_home::files::open_private(path)?;
        let failed = |cause| Error::Storage { path: path.to_owned(), cause };
        let mut connection = Connection::open(path).map_err(failed)?;
        let found: u32 =
            connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(failed)?;
        let known = migrations.len() as u32;
        if found > known {
            return Err(shadowlens_home::Error::NewerFormat { path: path.to_owned(), found, known }.into());
        }
        connection.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON;").map_err(failed)?;
        if found < known {
            migrate(&mut connection, &migrations[found as usize..], known).map_err(failed)?;
        }
        let entries = read_entries(&connection).map_err(failed)?;
        let followed = connection.query_row("SELECT tree FROM followed", [], |row| row.get(0)).optional();
        Ok(Self {
            path: path.to_owned(),
            followed: followed.map_err(failed)?,
            numbers: entries.iter().map(|(number, entry)| (entry.id.clone(), *number)).collect(),
            entries,
            connection,
        })
    }

    fn failed(&self, cause: rusqlite::Error) -> Error {
        Error::Storage { path: self.path.clone(), cause }
    }

    pub(crate) fn get(&self, id: &str) -> Result<&Entry> {
        match self.numbers.get(id.trim()) {
            Some(number) => Ok(&self.entries[number]),
            None => {
                refuse!("No entry has the id {id:?}. `recall` and `shadowlens memory list` give the ids.")
            }
        }
    }

    /// Adds or replaces each, by id.
    pub(crate) fn save(&mut self, entries: Vec<Entry>) -> Result<()> {
        self.save_following(entries, self.followed.clone())
    }

    pub(crate) fn save_following(&mut self, entries: Vec<Entry>, tree: Option<String>) -> Result<()> {
        let new = entries.iter().filter(|entry| !self.numbers.contains_key(&entry.id)).count();
        if new > 0 && self.entries.len() + new > MAX_ENTRIES {
            refuse!(
                "A project's memory holds at most {MAX_ENTRIES} entries. `shadowlens memory forget` erases some."
            );
        }
        let mut free = self.entries.last_key_value().map_or(1, |(last, _)| last + 1)..;
        let number =
            |entry: Entry| Some((self.numbers.get(&entry.id).copied().or_else(|| free.next())?, entry));
        let rows: Vec<_> = entries.into_iter().filter_map(number).collect();
        // A tree alone need not be stored: following from an older one comes to the same.
        if !rows.is_empty() {
            self.write(&rows, tree.as_deref()).map_err(|cause| self.failed(cause))?;
        }
        self.numbers.extend(rows.iter().map(|(number, entry)| (entry.id.clone(), *number)));
        self.entries.extend(rows);
        self.followed = tree;
        Ok(())
    }

    fn write(&mut self, rows: &[(Number, Entry)], tree: Option<&str>) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction()?;
        for (number, entry) in rows {
            let body = serde_json::to_string(entry)
                .map_err(|it| rusqlite::Error::ToSqlConversionFailure(it.into()))?;
            transaction
                .prepare_cached("REPLACE INTO entries VALUES (?, ?)")?
                .execute(params![number, body])?;
            let text = words::indexed(entry);
            if self.entries.get(number).is_none_or(|before| words::indexed(before) != text) {
                for index in INDEXES {
                    transaction
                        .prepare_cached(&format!("REPLACE INTO {index} (rowid, text) VALUES (?, ?)"))?
                        .execute(params![number, text])?;
                }
            }
        }
        transaction.execute("DELETE FROM followed", [])?;
        tree.map(|tree| transaction.execute("INSERT INTO followed VALUES (1, ?)", [tree])).transpose()?;
        transaction.commit()
    }

    /// Leaves nothing of them in the file.
    pub fn erase(&mut self, ids: &[String]) -> Result<()> {
        let numbers: Vec<_> =
            ids.iter().map(|id| Ok(self.numbers[&self.get(id)?.id])).collect::<Result<_>>()?;
        self.delete(&numbers).map_err(|cause| self.failed(cause))?;
        for entry in numbers.iter().filter_map(|number| self.entries.remove(number)) {
            self.numbers.remove(&entry.id);
        }
        Ok(())
    }

    fn delete(&mut self, numbers: &[Number]) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction()?;
        for number in numbers {
            transaction.execute("DELETE FROM entries WHERE number = ?", [number])?;
            for index in INDEXES {
                transaction.execute(&format!("DELETE FROM {index} WHERE rowid = ?"), [number])?;
            }
        }
        // Until its segments are merged, the index only marks words as deleted.
        for index in INDEXES {
            transaction.execute(&format!("INSERT INTO {index} ({index}) VALUES ('optimize')"), [])?;
        }
        transaction.commit()
    }

    /// The BM25 score of each entry that matches. Lower is better.
    pub(crate) fn scores(&self, expression: Option<String>) -> Result<FxHashMap<Number, f64>> {
        expression.map_or(Ok(FxHashMap::default()), |expression| self.scores_in(INDEXES[0], &expression))
    }

    /// The same for the entries that match each term, in either index.
    pub(crate) fn scores_of_all(&self, terms: &[String]) -> Result<FxHashMap<Number, f64>> {
        let mut all: Option<FxHashMap<_, _>> = None;
        for term in terms {
            let mut found = self.scores_in(INDEXES[1], term)?;
            found.extend(self.scores_in(INDEXES[0], term)?);
            let summed = |(number, score)| {
                Some((number, score + all.as_ref().map_or(Some(&0.0), |all| all.get(&number))?))
            };
            all = Some(found.into_iter().filter_map(summed).collect());
        }
        Ok(all.unwrap_or_default())
    }

    fn scores_in(&self, index: &str, expression: &str) -> Result<FxHashMap<Number, f64>> {
        let search = || {
            let mut query = self
                .connection
                .prepare_cached(&format!("SELECT rowid, bm25({index}) FROM {index} WHERE {index} MATCH ?"))?;
            query
                .query_map([expression], |row| Ok((row.get(0)?, row.get(1)?)))?
                .collect::<rusqlite::Result<_>>()
        };
        search().map_err(|cause| self.failed(cause))
    }

    pub fn followed(&self) -> Option<&str> {
        self.followed.as_deref()
    }

    pub fn has_anchors(&self) -> bool {
        self.entries.values().any(|entry| !entry.code.is_empty())
    }

    /// Brings the anchors up to `tree`. `revise` is given those that may have changed.
    pub fn follow<E: From<Error>>(
        &mut self,
        tree: String,
        is_affected: impl Fn(&Anchor) -> bool,
        revise: impl FnOnce(Vec<&mut Anchor>) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut entries =
            Vec::from_iter(self.entries.values().filter(|it| it.code.iter().any(&is_affected)).cloned());
        revise(entries.iter_mut().flat_map(|it| &mut it.code).filter(|it| is_affected(it)).collect())?;
        entries.retain(|entry| *entry != self.entries[&self.numbers[&entry.id]]);
        Ok(self.save_following(entries, Some(tree))?)
    }
}

fn migrate(connection: &mut Connection, steps: &[&str], version: u32) -> rusqlite::Result<()> {
    let transaction = connection.transaction()?;
    steps.iter().try_for_each(|step| transaction.execute_batch(step))?;
    transaction.pragma_update(None, "user_version", version)?;
    transaction.commit()
}

fn read_entries(connection: &Connection) -> rusqlite::Result<BTreeMap<Number, Entry>> {
    let mut query = connection.prepare("SELECT number, body FROM entries")?;
    let rows = query.query_map([], |row| {
        let entry = serde_json::from_str(row.get_ref(1)?.as_str()?);
        let malformed = |it: serde_json::Error| rusqlite::types::FromSqlError::Other(it.into());
        Ok((row.get(0)?, entry.map_err(malformed)?))
    });
    rows?.collect()
}
