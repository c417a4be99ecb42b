use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is not in a git repository", .0.display())]
    NoRepository(PathBuf),
    #[error("cannot read the repository: {}", .0.message())]
    Read(git2::Error),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("the review baseline is gone; `fm diff --mark-reviewed` sets a new one")]
    BaselineGone,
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
