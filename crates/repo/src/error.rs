use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is not in a git repository", .0.display())]
    NoRepository(PathBuf),
    #[error("cannot read the repository: {}", .0.message())]
    Read(git2::Error),
    #[error("cannot write to the repository: {}", .0.message())]
    Write(git2::Error),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("the review baseline is gone; `fm diff --mark-reviewed` sets a new one")]
    BaselineGone,
    #[error("{} has no commit to start a worktree from; make one first", .0.display())]
    NoCommit(PathBuf),
    #[error("cannot run {program}: {cause}")]
    CannotRun { program: &'static str, cause: io::Error },
    #[error("`git {command}` failed: {said}")]
    Git { command: String, said: String },
    #[error("the project's {key} command failed ({status}); `fm config get --project {key}` shows it")]
    Script { key: &'static str, status: std::process::ExitStatus, tail: String },
    #[error("{error}. Its output ended with:\n{tail}")]
    Unwatched { error: Box<Error>, tail: String },
    #[error("{} is not a git repository, and tasks work on branches; run `git init` and commit there", .0.display())]
    NeedsGit(PathBuf),
    #[error(
        "{} has no local branch `{base}` to start from; make it, or name another with \
         `fm config set --project base BRANCH`", repo.display()
    )]
    NoBase { repo: PathBuf, base: String },
    #[error(
        "{} is on no branch and has neither `main` nor `master`; name the branch to start from with \
         `fm config set --project base BRANCH`", .0.display()
    )]
    NoDefaultBranch(PathBuf),
    #[error("the branch `{0}` is gone; `git branch {0} COMMIT` brings it back")]
    NoBranch(String),
    #[error("{} is no longer a git worktree; move it away, and fm makes it again", .0.display())]
    Broken(PathBuf),
    #[error("cannot use .worktreeinclude: {0}")]
    Include(&'static str),
    #[error("every port that worktrees use is taken; remove some worktrees")]
    NoPort,
    #[error("{} is not one of fm's worktrees", .0.display())]
    NotOurs(PathBuf),
    #[error("{} is locked; `git worktree unlock` frees it", .0.display())]
    Locked(PathBuf),
    #[error("{} is a worktree of it; discard that first", .0.display())]
    HasWorktree(PathBuf),
    #[error("cannot fetch {url}: {why}")]
    Fetch { url: String, why: String },
    #[error("they are over the limit of {0} MB; take the large files out of them")]
    TooLarge(u64),
    #[error("interrupted")]
    Interrupted,
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::Read(error)
    }
}

/// Names the file that an operation failed on.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::File { path: path.to_owned(), cause }
}
