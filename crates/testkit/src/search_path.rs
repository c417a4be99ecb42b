//! The PATH of a world.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Programs of which a test must never reach the machine's own copy.
const HIDDEN: [&str; 3] = ["claude", "deckd", "fm"];

/// `first`, then the machine's PATH. A folder that holds a hidden program is replaced by a folder under
/// `scratch` with links to all its other programs.
pub(crate) fn build(first: &Path, scratch: &Path) -> OsString {
    let mut folders = vec![first.to_owned()];
    let inherited = env::var_os("PATH").unwrap_or_default();
    for (index, folder) in env::split_paths(&inherited).filter(|folder| folder.is_absolute()).enumerate() {
        let hides = HIDDEN.iter().any(|name| folder.join(name).exists());
        folders.push(if hides { mirror(&folder, scratch.join(index.to_string())) } else { folder });
    }
    env::join_paths(folders).expect("folders without a colon")
}

fn mirror(folder: &Path, copy: PathBuf) -> PathBuf {
    fs::create_dir_all(&copy).expect("create a folder");
    for entry in fs::read_dir(folder).expect("list a folder on PATH").flatten() {
        if !HIDDEN.iter().any(|name| entry.file_name() == *name) {
            symlink(entry.path(), copy.join(entry.file_name())).expect("link a program");
        }
    }
    copy
}
