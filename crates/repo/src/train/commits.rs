//! Making commits as the person's own git would: in their name, signed, and past their hooks.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use git2::{Config, Oid};
use rustix::fs::{Access, access};

use super::commit_id;
use super::lane::Lane;
use crate::error::{Error, at};
use crate::worktree::prepare::IDENTITY;
use crate::worktree::programs;

/// The hooks that can refuse or alter a merge commit, and any other.
const MERGE_HOOKS: [&str; 3] = ["pre-merge-commit", "prepare-commit-msg", "commit-msg"];
const COMMIT_HOOKS: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];

/// What the person's configuration asks for.
pub struct Habits {
    pub has_drivers: bool,
    pub verifies: bool,
    signs: bool,
    is_nobody: bool,
    /// The main checkout's, as those that a package manager installs are in no other.
    hooks: PathBuf,
}

/// A commit that is yet to be made.
pub struct Draft {
    pub tree: Oid,
    pub message: Vec<u8>,
    /// Its second parent.
    pub merges: Option<Oid>,
    /// The commit whose author it keeps.
    pub author: Option<Oid>,
}

/// A commit, or the words with which it was refused.
pub type Made = Result<Oid, String>;

impl Lane<'_> {
    pub fn habits(&self) -> Result<Habits, Error> {
        let listed = self.run(self.repo, &["config", "--list", "-z"])?;
        let listed = String::from_utf8_lossy(&listed);
        let config: BTreeMap<_, _> =
            listed.split('\0').map(|it| it.split_once('\n').unwrap_or((it, "true"))).collect();
        let is_on = |key| config.get(key).is_some_and(|it| Config::parse_bool(*it).unwrap_or(false));
        let hooks = match config.contains_key("core.hookspath") {
            true => {
                let path = self.run(self.repo, &["rev-parse", "--git-path", "hooks"])?;
                self.repo.join(OsStr::from_bytes(path.trim_ascii_end()))
            }
            false => self.git.commondir().join("hooks"),
        };
        let is_named = config.contains_key("user.name") && config.contains_key("user.email");
        Ok(Habits {
            has_drivers: config.keys().any(|key| key.starts_with("merge.") && key.ends_with(".driver")),
            verifies: is_on("merge.verifysignatures"),
            signs: is_on("commit.gpgsign"),
            is_nobody: !is_named && self.run(self.repo, &["var", "GIT_COMMITTER_IDENT"]).is_err(),
            hooks,
        })
    }

    /// Makes `draft` on top of `parent`.
    pub fn commit(&self, habits: &Habits, parent: Oid, draft: &Draft) -> Result<Made, Error> {
        let mut message = tempfile::NamedTempFile::new().map_err(at(&std::env::temp_dir()))?;
        message.write_all(&draft.message).map_err(at(message.path()))?;
        let hooks = if draft.merges.is_some() { MERGE_HOOKS } else { COMMIT_HOOKS };
        if hooks.iter().any(|hook| access(habits.hooks.join(hook), Access::EXEC_OK).is_ok()) {
            return self.commit_in_worktree(habits, parent, draft, message.path());
        }
        let mut git = self.committer(habits, draft, self.repo)?;
        git.args(["commit-tree", &draft.tree.to_string(), "-F"]).arg(message.path());
        git.args([parent].iter().chain(&draft.merges).flat_map(|id| ["-p".to_owned(), id.to_string()]));
        let id = programs::run_alone(git.args(habits.signs.then_some("-S")))?;
        Ok(Ok(commit_id(&self.git, String::from_utf8_lossy(&id).trim())?))
    }

    /// Hooks expect the files, the index and the state of the real command.
    fn commit_in_worktree(
        &self,
        habits: &Habits,
        parent: Oid,
        draft: &Draft,
        message: &Path,
    ) -> Result<Made, Error> {
        let path = self.check_out(parent)?.path;
        let mut git = self.committer(habits, draft, &path)?;
        git.arg("-c").arg([OsStr::new("core.hooksPath"), habits.hooks.as_os_str()].join(OsStr::new("=")));
        match draft.merges {
            Some(other) => git.args(["merge", "--no-ff", "--no-edit", "--no-stat", &other.to_string()]),
            None => {
                self.run(&path, &["read-tree", "--reset", "-u", &draft.tree.to_string()])?;
                git.args(["commit", "--allow-empty-message"])
            }
        };
        git.args(["--quiet", "--cleanup=whitespace", "-F"]).arg(message);
        Ok(match programs::run_alone(&mut git) {
            Ok(_) => Ok(git2::Repository::open(&path)?.refname_to_id("HEAD")?),
            Err(Error::Git { said, .. }) => Err(said),
            Err(error) => return Err(error),
        })
    }

    fn committer(&self, habits: &Habits, draft: &Draft, dir: &Path) -> Result<Command, Error> {
        let mut git = self.command(dir)?;
        git.envs(IDENTITY.into_iter().filter(|_| habits.is_nobody));
        if let Some(original) = draft.author {
            let original = self.git.find_commit(original)?;
            let author = original.author();
            let (when, minutes) = (author.when(), author.when().offset_minutes().abs());
            let date = format!("@{} {}{:02}{:02}", when.seconds(), when.sign(), minutes / 60, minutes % 60);
            git.env("GIT_AUTHOR_NAME", OsStr::from_bytes(author.name_bytes()));
            git.env("GIT_AUTHOR_EMAIL", OsStr::from_bytes(author.email_bytes())).env("GIT_AUTHOR_DATE", date);
        }
        Ok(git)
    }
}
