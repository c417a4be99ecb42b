//! Merging trees, with git's own machinery and no checkout.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path};

use git2::{Oid, Repository, Signature, Time};

use super::lane::Lane;
use super::{commit_id, descends};
use crate::error::{Error, at};
use crate::trees;
use crate::worktree::programs;

/// The trailer with which a squashed commit names the one that it stands for.
pub const SQUASHED: &str = "Squashed-from: ";

/// A tree, or the files that conflict.
pub type Merged = Result<Oid, Vec<String>>;

/// The commits of `commit`'s history that `onto` has in squashed form.
pub fn squashed(git: &Repository, onto: Oid, commit: Oid) -> Result<Vec<Oid>, Error> {
    let (mut walk, mut found) = (git.revwalk()?, Vec::new());
    walk.push(onto).and_then(|()| walk.hide(commit))?;
    for id in walk {
        let message = String::from_utf8_lossy(git.find_commit(id?)?.message_bytes()).into_owned();
        let names = message.lines().filter_map(|line| line.strip_prefix(SQUASHED));
        let named = names.filter_map(|name| commit_id(git, name).ok().filter(|id| id.to_string() == name));
        found.extend(named.filter(|id| descends(git, commit, *id)));
    }
    Ok(found)
}

impl Lane<'_> {
    /// Merges `theirs` into the tree `ours`, taken to have all of `history`. Merge drivers need a `checkout`
    /// to run in.
    pub fn merge(
        &self,
        ours: Oid,
        history: &[Oid],
        theirs: Oid,
        checkout: Option<&Path>,
    ) -> Result<Merged, Error> {
        // Before 2.40, git takes a merge's base from history alone.
        let git = &self.git;
        let parents = history.iter().map(|id| git.find_commit(*id)).collect::<Result<Vec<_>, _>>()?;
        let when = parents.iter().map(|it| it.time()).max().unwrap_or(Time::new(0, 0));
        let nobody = Signature::new("fm", "fm@localhost", &when)?;
        let tree = git.find_tree(ours)?;
        let stand_in = git.commit(None, &nobody, &nobody, "", &tree, &Vec::from_iter(&parents));
        let stand_in = stand_in.map_err(Error::Write)?;

        let scratch = tempfile::tempdir().map_err(at(&std::env::temp_dir()))?;
        let mut command = self.command(checkout.unwrap_or(scratch.path()))?;
        if checkout.is_none() {
            self.write_attributes(&tree, theirs, scratch.path())?;
            command.env("GIT_DIR", git.path()).env("GIT_WORK_TREE", scratch.path());
            // Reading the person's index would take longer than the merge.
            command.env("GIT_INDEX_FILE", scratch.path().join(".git"));
        }
        command.args(["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"]);
        let output = programs::output_alone(command.args([stand_in, theirs].map(|id| id.to_string())))?;
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        let mut fields = text.split_terminator('\0');
        match (output.status.code(), fields.next()) {
            (Some(0), Some(tree)) => Ok(Ok(git.revparse_single(tree)?.id())),
            (Some(1), Some(_)) => Ok(Err(fields.map(str::to_owned).collect())),
            _ => Err(programs::failure(&command, &output)),
        }
    }

    /// git reads how to merge a file from the checkout that it runs in, and the person's may be on any branch.
    fn write_attributes(&self, ours: &git2::Tree, theirs: Oid, to: &Path) -> Result<(), Error> {
        let paths = trees::differences(&self.git, Some(ours), Some(&self.git.find_commit(theirs)?.tree()?))?;
        let folders: BTreeSet<&Path> = paths.iter().flat_map(|path| path.ancestors().skip(1)).collect();
        let is_plain = |it: &&Path| it.components().all(|part| matches!(part, Component::Normal(_)));
        for folder in folders.into_iter().filter(is_plain) {
            let path = folder.join(".gitattributes");
            let Some(blob) = trees::file(ours, &path).and_then(|it| self.git.find_blob(it.id()).ok()) else {
                continue;
            };
            let written =
                fs::create_dir_all(to.join(folder)).and_then(|()| fs::write(to.join(path), blob.content()));
            written.map_err(at(to))?;
        }
        Ok(())
    }
}
