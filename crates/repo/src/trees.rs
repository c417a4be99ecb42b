//! Comparing trees in a time that depends on what differs. libgit2's own diff visits every file.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use git2::{ObjectType, Oid, Repository, Tree, TreeEntry};

use crate::Error;

/// The paths of the files that differ.
pub fn differences(
    git: &Repository,
    old: Option<&Tree>,
    new: Option<&Tree>,
) -> Result<BTreeSet<PathBuf>, Error> {
    let mut paths = BTreeSet::new();
    let mut folders = vec![(PathBuf::new(), [old, new].map(|tree| tree.map(Tree::id)))];
    while let Some((folder, ids)) = folders.pop() {
        let [old, new] = ids.map(|id| id.map(|id| git.find_tree(id)).transpose());
        let sides = [old?, new?];
        for (side, tree) in sides.iter().enumerate() {
            for entry in tree.iter().flatten() {
                let twin = sides[1 - side].as_ref().and_then(|it| it.get_name_bytes(entry.name_bytes()));
                let is_same =
                    |twin: &TreeEntry| (twin.id(), twin.filemode()) == (entry.id(), entry.filemode());
                if twin.as_ref().is_some_and(is_same) {
                    continue;
                }
                let path = folder.join(OsStr::from_bytes(entry.name_bytes()));
                match (subtree(&entry), twin.as_ref().and_then(subtree)) {
                    (None, _) => drop(paths.insert(path)),
                    (Some(_), Some(_)) if side == 1 => {}
                    (own, twin) => folders.push((path, [own, twin])),
                }
            }
        }
    }
    Ok(paths)
}

fn subtree(entry: &TreeEntry) -> Option<Oid> {
    (entry.kind() == Some(ObjectType::Tree)).then(|| entry.id())
}

/// What `tree` has at `path`, unless that is a folder.
pub fn file(tree: &Tree, path: &Path) -> Option<TreeEntry<'static>> {
    tree.get_path(path).ok().filter(|entry| subtree(entry).is_none())
}
