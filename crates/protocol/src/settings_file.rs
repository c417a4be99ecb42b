//! The settings file. Each good version of it is copied aside, to use while it has a mistake.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use fleet::Settings;
use fleet::settings::project::{self, Project};
use fleet::settings::{self, Mistake, Setting};

use crate::paths::{identity, make_private};
use crate::{Paths, files};

const MAX_MB: u64 = 1;

#[derive(Debug, thiserror::Error)]
#[error("{}: {mistake}", .path.display())]
pub struct FileMistake {
    path: PathBuf,
    mistake: Mistake,
}

fn last_good(paths: &Paths) -> PathBuf {
    paths.state.join("last-good-config.toml")
}

/// The settings in force, and what is wrong with the file if they are not its own.
pub fn load(paths: &Paths) -> (Settings, Option<FileMistake>) {
    let parsed = read(&paths.settings).and_then(|text| Ok((Settings::parse(&text)?, text)));
    let kept = read(&last_good(paths)).unwrap_or_default();
    match parsed {
        Ok((settings, text)) => {
            if text != kept {
                // Without the copy, a later mistake falls back on older settings; no more than that.
                let _ = files::replace(&last_good(paths), text.as_bytes());
            }
            (settings, None)
        }
        Err(mistake) => (
            Settings::parse(&kept).unwrap_or_default(),
            Some(FileMistake { path: paths.settings.clone(), mistake }),
        ),
    }
}

/// As [`load`], for a hook: it writes nothing.
pub fn peek(paths: &Paths) -> Settings {
    let parse = |path: &Path| Settings::parse(&read(path)?);
    parse(&paths.settings).or_else(|_| parse(&last_good(paths))).unwrap_or_default()
}

/// Changes one setting in the file.
pub fn set(paths: &Paths, setting: &Setting, value: &str) -> Result<(), FileMistake> {
    rewrite(paths, |text| settings::edit(text, setting, value))
}

/// The settings of the repository whose main checkout is at `repo`.
pub fn project(settings: &Settings, repo: &Path) -> Project {
    settings.projects.get(&project_key(settings, repo)).cloned().unwrap_or_default()
}

/// The main checkouts of a project, its own first.
pub fn repos(settings: &Settings, own: &Path) -> Vec<PathBuf> {
    let more = project(settings, own).repos;
    [own.to_owned()].into_iter().chain(more.iter().filter_map(|it| expand(it))).collect()
}

/// Changes one setting of the repository whose main checkout is at `repo`.
pub fn set_project(
    paths: &Paths,
    repo: &Path,
    setting: &Setting<Project>,
    value: &str,
) -> Result<(), FileMistake> {
    let key = project_key(&load(paths).0, repo);
    rewrite(paths, |text| project::edit(text, &key, setting, value))
}

/// Takes one setting out of the file: a general one, or one of the repository whose main checkout is at `repo`.
pub fn unset<Of: Default>(
    paths: &Paths,
    repo: Option<&Path>,
    setting: &Setting<Of>,
) -> Result<(), FileMistake> {
    let key = repo.map(|repo| project_key(&load(paths).0, repo));
    rewrite(paths, |text| settings::unset(text, key.as_deref(), setting))
}

/// A setting's path, which may start with `~/`.
pub fn expand(path: &str) -> Option<PathBuf> {
    path.strip_prefix("~/").map_or(Some(path.into()), |rest| Some(std::env::home_dir()?.join(rest)))
}

/// How the file spells `repo`, which may be with `~` or through a link.
fn project_key(settings: &Settings, repo: &Path) -> String {
    let is_repo = |key: &&String| expand(key).and_then(identity).is_some_and(|it| Some(it) == identity(repo));
    settings.projects.keys().find(is_repo).cloned().unwrap_or_else(|| repo.to_string_lossy().into_owned())
}

fn rewrite(paths: &Paths, edit: impl FnOnce(&str) -> Result<String, Mistake>) -> Result<(), FileMistake> {
    let change = || {
        make_private(&paths.state).map_err(io_mistake)?;
        // Two of these at once must not lose one's change.
        let folder = File::open(&paths.state).map_err(io_mistake)?;
        folder.lock().map_err(io_mistake)?;
        let text = edit(&read(&paths.settings)?)?;
        files::replace(&paths.settings, text.as_bytes()).map_err(io_mistake)
    };
    change().map_err(|mistake| FileMistake { path: paths.settings.clone(), mistake })
}

fn io_mistake(error: io::Error) -> Mistake {
    Mistake { line: None, message: error.to_string() }
}

/// A missing file reads as an empty one.
pub fn read(path: &Path) -> Result<String, Mistake> {
    settings::decode(&files::read(path, MAX_MB).map_err(io_mistake)?.unwrap_or_default())
}
