//! What fm knows of each worktree that it has not removed, in `.records/PROJECT/NAME`. A record keeps its
//! name taken, lest removing an old session take a new one's worktree.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use git2::{ObjectType, Oid};
use serde::{Deserialize, Serialize};

use super::Worktree;
use crate::error::{Error, at};

pub const FOLDER: &str = ".records";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Adding,
    SettingUp,
    Ready,
    Removing,
    /// Its work has merged, and only its name is kept, in case its task goes on.
    Cleared,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub worktree: Worktree,
    /// Its task's, if it is a task's.
    pub token: Option<String>,
    /// The process that made it.
    pub maker: u32,
    pub stage: Stage,
    /// Whether it was ever ready, so that its branch may hold work.
    pub was_ready: bool,
    /// Where a task's work starts, and the branches that could not be merged into that.
    pub commit: String,
    pub unmerged: Vec<String>,
}

/// The record of the worktree at `path`, which is `HOME/PROJECT/NAME`.
fn file_of(path: &Path) -> PathBuf {
    let home = path.ancestors().nth(2).unwrap_or(path);
    home.join(FOLDER).join(path.strip_prefix(home).unwrap_or(path))
}

pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok() || file_of(path).exists()
}

/// The file that holds the name of a token's worktree in `folder`, and is locked while that is made.
pub fn token_file(folder: &Path, repo: &Path, token: &str) -> Result<PathBuf, Error> {
    let key = [repo.as_os_str().as_encoded_bytes(), token.as_bytes()].join(&0);
    Ok(file_of(&folder.join(format!(".{}", Oid::hash_object(ObjectType::Blob, &key)?))))
}

/// Opens a file among the records, making it if need be.
pub fn open(file: &Path) -> io::Result<File> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    File::options().write(true).read(true).create(true).truncate(false).open(file)
}

impl Record {
    pub fn new(worktree: Worktree, token: Option<&str>) -> Self {
        let (token, maker, stage) = (token.map(str::to_owned), std::process::id(), Stage::Adding);
        Self { worktree, token, maker, stage, was_ready: false, commit: String::new(), unmerged: Vec::new() }
    }

    pub fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file_of(path)).ok()?).ok()
    }

    /// That of the worktree in `folder` that was made for `token`.
    pub fn of_token(folder: &Path, repo: &Path, token: &str) -> Option<Self> {
        let name = fs::read_to_string(token_file(folder, repo, token).ok()?).ok()?;
        Self::read(&folder.join(name))
            .filter(|it| it.token.as_deref() == Some(token) && it.worktree.repo == repo)
    }

    pub fn write(&self) -> Result<(), Error> {
        let file = file_of(&self.worktree.path);
        let folder = file.parent().unwrap_or(&file);
        let replace = || {
            fs::create_dir_all(folder)?;
            let mut new = tempfile::NamedTempFile::new_in(folder)?;
            new.write_all(&serde_json::to_vec(self)?)?;
            Ok(new.persist(&file).map(drop)?)
        };
        replace().map_err(at(&file))
    }

    pub fn enter(&mut self, stage: Stage) -> Result<(), Error> {
        self.stage = stage;
        self.was_ready |= stage == Stage::Ready;
        self.write()
    }

    pub fn forget(self) -> Result<(), Error> {
        let Worktree { path, repo, .. } = &self.worktree;
        if let (Some(token), Some(folder)) = (&self.token, path.parent()) {
            let _ = fs::remove_file(token_file(folder, repo, token)?);
        }
        let file = file_of(path);
        fs::remove_file(&file).map_err(at(&file))
    }
}
