//! The option that says which project a command is for.

use std::path::PathBuf;

use anyhow::Context;
use fleet::text::printable;

#[derive(clap::Args)]
pub struct Project {
    /// The project of this folder
    #[arg(short, long, global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    repo: Option<PathBuf>,
}

impl Project {
    /// The main checkout of the one that is named, or else of the current folder's.
    pub fn path(&self) -> anyhow::Result<PathBuf> {
        let dir = self.repo.as_ref().map_or_else(std::env::current_dir, std::path::absolute);
        let dir = dir.context(crate::launch::FOLDER_IS_GONE)?;
        repo::main_path(&dir).with_context(|| {
            let dir = printable(&dir.to_string_lossy());
            format!("{dir} is not in a git repository; change to the project's, or name it with --repo")
        })
    }

    /// For a command that is about all projects unless one is named. A folder that is in no repository stands for itself.
    pub fn named(&self) -> anyhow::Result<Option<PathBuf>> {
        self.repo
            .as_ref()
            .map(|dir| self.path().or_else(|why| dir.canonicalize().map_err(|_| why)))
            .transpose()
    }
}
