//! The only crate that knows redb: tables of versioned records, and numbered blocks of history.

mod blocks;
mod records;

use std::os::unix::fs::OpenOptionsExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition, WriteTransaction};

pub use blocks::Block;
pub use records::Table;

/// The layout of the tables and of history blocks. A change needs a migration in [`Store::open`].
pub const FORMAT: u32 = 1;
const META: TableDefinition<&str, u32> = TableDefinition::new("meta");
/// redb's default is 1 GiB. The kernel's page cache does the same job and is not charged to us.
const CACHE_BYTES: usize = 256 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is damaged ({0})")]
    Damaged(String),
    #[error("a newer fm wrote it; update fm, then run `fm daemon restart`")]
    Newer,
    #[error("another process has it open")]
    Busy,
    /// A full disk, for one. The store has to be opened again.
    #[error("{0}")]
    Unavailable(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl<E: Into<redb::Error>> From<E> for Error {
    fn from(error: E) -> Error {
        use std::io::ErrorKind::{InvalidData, UnexpectedEof};
        match error.into() {
            redb::Error::Io(error) if matches!(error.kind(), InvalidData | UnexpectedEof) => {
                Error::Damaged(error.to_string())
            }
            redb::Error::Io(error) => Error::Unavailable(error.to_string()),
            redb::Error::DatabaseAlreadyOpen => Error::Busy,
            redb::Error::Corrupted(why) => Error::Damaged(why),
            error @ (redb::Error::TableTypeMismatch(_) | redb::Error::TableDoesNotExist(_)) => {
                Error::Damaged(error.to_string())
            }
            error => Error::Unavailable(error.to_string()),
        }
    }
}

pub struct Store(Database);

/// Changes that are committed together.
pub struct Changes(WriteTransaction);

impl Store {
    /// Opens the store at `path`, or creates it, private to the user.
    pub fn open(path: &Path) -> Result<Store> {
        let file = std::fs::OpenOptions::new()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .mode(0o600)
            .open(path)?;
        guarded(|| {
            let backend = redb::backends::FileBackend::new(file);
            let store = Store(Database::builder().set_cache_size(CACHE_BYTES).create_with_backend(backend)?);
            let format = match store.0.begin_read()?.open_table(META) {
                Err(redb::TableError::TableDoesNotExist(_)) => None,
                meta => meta?.get("format")?.map(|format| format.value()),
            };
            match format {
                Some(FORMAT) => {}
                Some(_) => return Err(Error::Newer),
                None => store.write(|changes| {
                    changes.0.open_table(META)?.insert("format", FORMAT)?;
                    changes.create_block_tables()
                })?,
            }
            Ok(store)
        })
    }

    /// Makes the changes durably, or none of them.
    pub fn write(&self, change: impl FnOnce(&Changes) -> Result<()>) -> Result<()> {
        guarded(|| {
            let mut changes = Changes(self.0.begin_write()?);
            // Reopening after a crash then takes under a millisecond instead of a walk of the file.
            changes.0.set_quick_repair(true);
            change(&changes)?;
            Ok(changes.0.commit()?)
        })
    }
}

/// redb trusts its file, and may panic on a damaged one.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::Damaged("a page could not be read".into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTES: Table<String> = Table::new("notes", 1);

    #[test]
    fn records_outlive_the_process_and_failed_changes_do_not() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("store");
        let store = Store::open(&path).unwrap();
        assert!(store.all(NOTES).unwrap().is_empty());
        store.write(|changes| (1..4).try_for_each(|key| changes.put(NOTES, key, &key.to_string()))).unwrap();
        store.write(|changes| changes.remove(NOTES, 2)).unwrap();
        assert!(store.write(|changes| changes.remove(NOTES, 1).and(Err(Error::Newer))).is_err());
        drop(store);
        assert_eq!(Store::open(&path).unwrap().all(NOTES).unwrap(), [Some("1".into()), Some("3".into())]);
    }

    #[test]
    fn records_that_lack_a_mention_are_neither_read_nor_removed() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(&dir.path().join("store")).unwrap();
        store
            .write(|changes| [7, 8, 17].iter().try_for_each(|&key| changes.put(NOTES, key, &key.to_string())))
            .unwrap();
        assert_eq!(store.all(NOTES.mentioning("7")).unwrap(), [Some("7".into()), Some("17".into())]);
        store
            .write(|changes| changes.remove_where(NOTES.mentioning("7"), 0..20, |it| it.len() == 1))
            .unwrap();
        assert_eq!(store.all(NOTES).unwrap(), [Some("8".into()), Some("17".into())]);
    }

    #[test]
    fn what_a_newer_fm_wrote_is_refused_and_not_called_damaged() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("store");
        let store = Store::open(&path).unwrap();
        store.write(|changes| changes.put(Table::new("notes", 2), 1, &7)).unwrap();
        assert!(matches!(store.all(NOTES), Err(Error::Newer)));
        store
            .write(|changes| Ok(changes.0.open_table(META)?.insert("format", FORMAT + 1).map(drop)?))
            .unwrap();
        drop(store);
        assert!(matches!(Store::open(&path), Err(Error::Newer)));
    }

    #[test]
    fn a_damaged_file_is_reported_and_left_as_it_is() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("store");
        drop(Store::open(&path).unwrap());
        let whole = std::fs::read(&path).unwrap();
        for bytes in [&b"not a store"[..], &[7; 100_000], &whole[..5000]] {
            std::fs::write(&path, bytes).unwrap();
            assert!(matches!(Store::open(&path), Err(Error::Damaged(_))), "{} bytes", bytes.len());
            assert_eq!(std::fs::read(&path).unwrap(), bytes);
        }
    }

    #[test]
    fn the_oldest_blocks_go_first_by_size_and_by_age() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(&dir.path().join("store")).unwrap();
        let add = |changes: &Changes, owner, number: u64| {
            changes.add_block(owner, number, number as i64, &[number as u8; 100][..])
        };
        // Twice, as after a crash between a commit and the removal of its journal file.
        for owner in [1, 1, 2] {
            store.write(|changes| (0..5).try_for_each(|number| add(changes, owner, number))).unwrap();
        }
        store.write(|changes| changes.trim_blocks(1, 300)).unwrap();
        assert_eq!(
            (store.block_range(1, 0).unwrap(), store.block_range(2, 0).unwrap()),
            (Some((2, 4)), Some((0, 4)))
        );
        assert_eq!(
            (store.block(1, 1).unwrap(), store.block(1, 3).unwrap()),
            (None, Some(Block { bytes: vec![3; 100], is_whole: true }))
        );
        store.write(|changes| changes.expire_blocks(3).and(changes.trim_blocks(1, 0))).unwrap();
        assert_eq!(
            (store.block_range(1, 0).unwrap(), store.block_range(2, 0).unwrap()),
            (None, Some((3, 4)))
        );
    }
}
