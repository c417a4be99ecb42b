//! Each record of each archive in `fixtures/stored` is read by today's types with nothing dropped.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use fleet::automation::{Revision, Run, RunId};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use store::{Store, Table};
use testkit::stored;

use super::tables::{AUDIT, EVENTS, Stored};

thread_local! {
    static COMPARED: RefCell<BTreeSet<&'static str>> = RefCell::default();
}

fn as_written(store: &Store, table: &'static str) -> Vec<Option<Value>> {
    store.all(Table::new(table, u16::MAX)).unwrap()
}

pub fn compare<R: Serialize + DeserializeOwned>(store: &Store, table: &Table<R>) {
    for written in as_written(store, table.name) {
        let (name, written) = (table.name, written.expect("JSON"));
        let read: R = serde_json::from_str(&written.to_string())
            .unwrap_or_else(|error| panic!("a record of {name} cannot be read ({error}): {written}"));
        if let Some(loss) = stored::loss(&written, &json!(read)) {
            panic!("{name}{loss}, in {written}");
        }
    }
    COMPARED.with_borrow_mut(|names| names.insert(table.name));
}

/// The names that deckd's code gives its tables.
fn tables_in(path: &Path) -> Vec<&'static str> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|it| tables_in(&it.unwrap().path())).collect(),
        Err(_) if path.ends_with(file!()) => Vec::new(),
        Err(_) => {
            let code = fs::read_to_string(path).unwrap_or_default().leak();
            code.split("Table::new(\"").skip(1).filter_map(|rest| rest.split('"').next()).collect()
        }
    }
}

#[test]
fn every_stored_record_is_read_whole_and_every_table_has_some() {
    let mut tables = BTreeSet::new();
    for name in tables_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        assert!(tables.insert(name), "two tables are called {name}");
    }
    for archive in stored::archives() {
        let folder = tempfile::tempdir().unwrap();
        stored::unpack(&archive, folder.path());
        let store = &Store::open(&folder.path().join("fm/store.redb")).unwrap();
        Stored::read(store).unwrap();
        // Those that are read only when they are asked for.
        compare(store, &EVENTS);
        compare(store, &AUDIT);
        compare(store, &Table::<Revision>::new("revisions", 1));
        compare(store, &Table::<Run>::new("runs", 1));
        compare(store, &Table::<(RunId, String)>::new("payloads", 1));
        compare(store, &Table::<fleet::decisions::Decision>::new("decisions", 1));
        compare(store, &Table::<fleet::memory::Edit>::new("memory_edits", 1));
        let compared = COMPARED.take();
        let unread = Vec::from_iter(tables.symmetric_difference(&compared));
        assert!(unread.is_empty(), "add these tables to the list above, or take them out: {unread:?}");

        if archive == stored::own_archive() {
            let empty = Vec::from_iter(tables.iter().filter(|it| as_written(store, it).is_empty()));
            assert!(empty.is_empty(), "have `cargo xtask fixture` fill these tables: {empty:?}");
        }
    }
    assert!(stored::own_archive().exists(), "this version has no archive; run `cargo xtask fixture`");
}
