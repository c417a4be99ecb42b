//! Clearing away what was made for work that has merged.

use std::path::Path;

use super::records::{Record, Stage};
use super::{Safe, Workshop, Worktree, is_locked, is_there, lock, losses, naming, ports};
use crate::Error;

impl Workshop<'_> {
    /// Removes a worktree and its branch, unless they hold edits or a commit beyond `merged`, or beyond the
    /// worktree's start if that is None. False if they are kept. [`Self::prepare`] can make a task's again.
    pub fn clear_away(&self, worktree: &Worktree, merged: Option<&str>) -> Result<bool, Error> {
        let _turn = self.withhold(worktree)?;
        let record = Record::read(&worktree.path).filter(|_| is_there(worktree));
        let Some(mut record) = record else { return Ok(!worktree.path.exists()) };
        let safe = Safe::Within(merged.unwrap_or(&record.commit));
        let is_spare = || Ok::<_, Error>(self.losses(worktree, safe)?.is_empty());
        if is_locked(worktree) || !is_spare()? {
            return Ok(false);
        }
        if record.stage != Stage::Removing && worktree.path.is_dir() && !self.teardown.is_empty() {
            self.script("teardown", self.teardown, worktree, None)?;
            // That may have taken long enough for somebody to commit.
            if !self.losses(worktree, safe)?.commits.is_empty() {
                return Ok(false);
            }
        }
        if record.token.is_none() {
            return self.delete(worktree).map(|()| true);
        }
        // Its record stays, and with that its name.
        let _lock = worktree.path.parent().map(lock).transpose()?;
        record.enter(Stage::Removing)?;
        self.clear(worktree)?;
        if crate::has_branch(&worktree.repo, &worktree.branch) {
            self.despite(self.delete_branch(&worktree.repo, &worktree.branch));
        }
        record.enter(Stage::Cleared).map(|()| true)
    }

    /// Frees the name of a worktree that was cleared away, for a task that will not go on.
    pub fn forget_cleared(&self, worktree: &Worktree) -> Result<(), Error> {
        let _turn = self.withhold(worktree)?;
        let Some(record) = Record::read(&worktree.path).filter(|it| it.stage == Stage::Cleared) else {
            return Ok(());
        };
        ports::release(self.home, worktree).and_then(|()| record.forget())
    }

    /// Deletes an integration branch and its lane, unless it has a commit beyond `merged` or is checked out.
    /// False if it is kept.
    pub fn clear_branch(&self, repo: &Path, branch: &str, merged: &str) -> Result<bool, Error> {
        if crate::has_branch(repo, branch) {
            if !naming::is_ours(branch)
                || !losses::of_branch(repo, branch, "", Safe::Within(merged))?.is_empty()
            {
                return Ok(false);
            }
            match self.delete_branch(repo, branch) {
                Err(Error::Git { .. }) => return Ok(false),
                deleted => deleted?,
            }
        }
        self.clear_lane(repo, branch).map(|()| true)
    }
}
