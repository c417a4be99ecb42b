//! deckd keeps its program by a hard link, or else a copy. A debug build is too large to copy for each test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tempfile::TempDir;

use crate::Output;

/// A program that is on another disk than the worlds, copied once for all of them.
pub struct Nearby {
    source: PathBuf,
    folder: TempDir,
}

impl Nearby {
    /// `None` if the program can be linked into `folder` as it is.
    pub fn to(folder: &Path, program: &Path) -> Option<Arc<Nearby>> {
        static LAST: Mutex<Weak<Nearby>> = Mutex::new(Weak::new());
        let trial = folder.join("trial");
        let linked = fs::hard_link(program, &trial).and_then(|()| fs::remove_file(trial));
        linked.err().filter(|it| it.kind() == std::io::ErrorKind::CrossesDevices)?;
        let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
        last.upgrade().filter(|it| it.source == program).or_else(|| {
            let folder = tempfile::Builder::new().prefix("fm-").tempdir().expect("create a temporary folder");
            let copy = Arc::new(Nearby { source: program.to_owned(), folder });
            // By another process, for the reason that `World::install` gives.
            Output::of(Command::new("cp").arg("-p").arg(program).arg(copy.path())).success();
            *last = Arc::downgrade(&copy);
            Some(copy)
        })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("fm")
    }
}
