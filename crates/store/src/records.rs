//! Records, stored as JSON beside the version of their type.

use std::marker::PhantomData;

use memchr::memmem::Finder;
use redb::{ReadableDatabase, ReadableTable, TableDefinition};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Changes, Error, Result, Store, guarded};

/// A table of `R`. Its version goes up when an older fm would misread a record.
#[derive(Clone)]
pub struct Table<R> {
    pub name: &'static str,
    definition: TableDefinition<'static, u64, (u16, &'static [u8])>,
    version: u16,
    mention: Option<Finder<'static>>,
    record: PhantomData<R>,
}

impl<R> Table<R> {
    pub const fn new(name: &'static str, version: u16) -> Table<R> {
        Table { name, definition: TableDefinition::new(name), version, mention: None, record: PhantomData }
    }

    /// Reading and removing then pass over the records whose JSON lacks `text`, several times as fast as decoding them.
    pub fn mentioning(self, text: &str) -> Table<R> {
        Table { mention: Some(Finder::new(text).into_owned()), ..self }
    }

    fn passes_over(&self, json: &[u8]) -> bool {
        self.mention.as_ref().is_some_and(|it| it.find(json).is_none())
    }
}

impl Store {
    /// Every record, in the order of their keys. One that is damaged costs only itself, and is `None`.
    pub fn all<R: DeserializeOwned>(&self, table: Table<R>) -> Result<Vec<Option<R>>> {
        self.last(table, 0..u64::MAX, usize::MAX, |_| true)
    }

    /// As [`Store::all`], for at most the last `limit` records with these keys that are `wanted`.
    pub fn last<R: DeserializeOwned>(
        &self,
        table: Table<R>,
        keys: std::ops::Range<u64>,
        limit: usize,
        wanted: impl Fn(&R) -> bool,
    ) -> Result<Vec<Option<R>>> {
        guarded(|| {
            let records = match self.0.begin_read()?.open_table(table.definition) {
                Err(redb::TableError::TableDoesNotExist(_)) => return Ok(Vec::new()),
                records => records?,
            };
            let read = |(version, json): (u16, &[u8])| match version > table.version {
                true => Err(Error::Newer),
                false => Ok(serde_json::from_slice(json).ok()),
            };
            let newest_first = records
                .range(keys)?
                .rev()
                .filter(|entry| !entry.as_ref().is_ok_and(|it| table.passes_over(it.1.value().1)))
                .map(|entry| read(entry?.1.value()));
            let newest_first =
                newest_first.filter(|record| !matches!(record, Ok(Some(record)) if !wanted(record)));
            let mut found = newest_first.take(limit).collect::<Result<Vec<_>>>()?;
            found.reverse();
            Ok(found)
        })
    }
}

impl Changes {
    /// Removes the records with these keys that are `unwanted`.
    pub fn remove_where<R: DeserializeOwned>(
        &self,
        table: Table<R>,
        keys: std::ops::Range<u64>,
        unwanted: impl Fn(&R) -> bool,
    ) -> Result<()> {
        let keep = |_, (_, json): (u16, &[u8])| {
            table.passes_over(json) || serde_json::from_slice(json).is_ok_and(|record| !unwanted(&record))
        };
        Ok(self.0.open_table(table.definition)?.retain_in(keys, keep)?)
    }

    pub fn remove_all<R>(&self, table: Table<R>, keys: std::ops::Range<u64>) -> Result<()> {
        Ok(self.0.open_table(table.definition)?.retain_in(keys, |_, _| false)?)
    }

    pub fn put<R: Serialize>(&self, table: Table<R>, key: u64, record: &R) -> Result<()> {
        let json = serde_json::to_vec(record).map_err(|error| Error::Unavailable(error.to_string()))?;
        self.0.open_table(table.definition)?.insert(key, (table.version, &json[..]))?;
        Ok(())
    }

    pub fn remove<R>(&self, table: Table<R>, key: u64) -> Result<()> {
        self.0.open_table(table.definition)?.remove(key)?;
        Ok(())
    }
}
