//! The option that says which project a command is for.

use std::path::PathBuf;

use anyhow::Context;
use fleet::text::printable;
use protocol::Paths;

#[derive(clap::Args)]
pub struct Project {
    /// The project of this folder
    #[arg(short, long, global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    repo: Option<PathBuf>,
}

impl Project {
    /// The main checkout of the one that is named, or else of the current folder's. The Navi's folder is one too.
    pub fn path(&self) -> anyhow::Result<PathBuf> {
        let dir = self.repo.as_ref().map_or_else(std::env::current_dir, std::path::absolute);
        let dir = dir.context(crate::launch::FOLDER_IS_GONE)?;
        let shown = printable(&dir.to_string_lossy());
        let real = dir.canonicalize().with_context(|| format!("cannot use {shown}"))?;
        // First, as it may be below a repository of dotfiles.
        let navi = Some(Paths::from_env()?.navi());
        let navi = navi.filter(|it| it.canonicalize().is_ok_and(|it| real.starts_with(it)));
        navi.or_else(|| repo::main_path(&real)).with_context(|| {
            format!("{shown} is not in a git repository; change to the project's, or name it with --repo")
        })
    }

    /// For a command that has something to show outside any project too.
    pub fn path_if_any(&self) -> anyhow::Result<Option<PathBuf>> {
        if self.repo.is_some() { self.path().map(Some) } else { Ok(self.path().ok()) }
    }

    /// For a command that is about all projects unless one is named. A folder that is in no repository stands for itself.
    pub fn named(&self) -> anyhow::Result<Option<PathBuf>> {
        self.repo
            .as_ref()
            .map(|dir| self.path().or_else(|why| dir.canonicalize().map_err(|_| why)))
            .transpose()
    }
}
