//! What `fm init` adds to the person's files and `fm uninstall` takes out. This file knows what goes where;
//! [`change`] does the writing.

pub mod alias;
pub mod change;
pub mod service;
pub mod tool;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use claude::user_settings;
use etcetera::BaseStrategy;
use protocol::paths::identity;
use protocol::program;
use protocol::{OsText, Paths, files};
use serde::{Deserialize, Serialize};

use self::alias::Shell;
use self::service::Manager;

/// The variables that tell deckd where its files are, which a service manager would not pass on.
const FOLDER_VARIABLES: [&str; 2] = ["XDG_CONFIG_HOME", "XDG_STATE_HOME"];

/// This fm, and the person's folders.
pub struct Site {
    pub paths: Paths,
    pub fm: PathBuf,
    has_own_home: bool,
    home: PathBuf,
    config: PathBuf,
    claude: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Hooks,
    Alias(Shell),
    Service(Manager),
}

/// A part, and the file that holds it or would.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    pub part: Part,
    file: OsText,
}

impl Site {
    pub fn from_env(paths: &Paths) -> anyhow::Result<Site> {
        let xdg = etcetera::base_strategy::Xdg::new().context("no home folder; set HOME")?;
        // A package manager's link on PATH outlasts the versioned file that it leads to.
        let mut on_path = which::which_all("fm").into_iter().flatten();
        let link = on_path.find(|found| found.is_absolute() && identity(found) == identity(program::own()));
        Ok(Site {
            paths: paths.clone(),
            fm: link.map_or_else(program::installed, Ok).context("cannot tell where this fm is")?,
            has_own_home: folder("FM_HOME").is_some(),
            home: xdg.home_dir().to_owned(),
            config: xdg.config_dir(),
            claude: crate::conversations::claude_folder()?,
        })
    }

    pub fn place(&self, part: Part) -> Place {
        let file = match part {
            Part::Hooks => self.claude.join("settings.json"),
            Part::Alias(Shell::Bash) => self.home.join(".bashrc"),
            Part::Alias(Shell::Zsh) => folder("ZDOTDIR").unwrap_or(self.home.clone()).join(".zshrc"),
            Part::Alias(Shell::Fish) => self.config.join("fish/config.fish"),
            Part::Service(Manager::Systemd) => self.config.join("systemd/user").join(service::UNIT),
            Part::Service(Manager::Launchd) => {
                self.home.join(format!("Library/LaunchAgents/{}.plist", service::LABEL))
            }
        };
        Place { part, file: file.into() }
    }

    /// Every place where `fm init` may have put something: where it would now, and where it did.
    pub fn places(&self) -> Vec<Place> {
        let parts = [Part::Hooks].into_iter().chain(Shell::ALL.map(Part::Alias));
        let mut places: Vec<Place> =
            parts.chain([Part::Service(Manager::NATIVE)]).map(|part| self.place(part)).collect();
        for place in change::recorded_places(&self.paths) {
            if !places.iter().any(|known| known.path() == place.path()) {
                places.push(place);
            }
        }
        places
    }

    fn hook_command(&self) -> anyhow::Result<String> {
        let mut words = vec!["hook"];
        if self.has_own_home {
            words.extend(["--state", as_text(&self.paths.state)?]);
        }
        Ok(user_settings::command([as_text(&self.fm)?, as_text(&self.paths.fm())?], &words))
    }

    fn service_variables(&self) -> anyhow::Result<Vec<(&'static str, String)>> {
        let folders = match self.has_own_home {
            true => vec![("FM_HOME", self.paths.state.clone())],
            false => FOLDER_VARIABLES
                .into_iter()
                .filter_map(|name| Some((name, PathBuf::from(std::env::var_os(name)?))))
                .filter(|(_, folder)| folder.is_absolute())
                .collect(),
        };
        folders.into_iter().map(|(name, folder)| Ok((name, as_text(&folder)?.to_owned()))).collect()
    }
}

impl Part {
    pub fn noun(self) -> &'static str {
        match self {
            Part::Hooks => "the hooks",
            Part::Alias(_) => "the claude alias",
            Part::Service(_) => "the service",
        }
    }

    /// `file` with this part in it, as this fm writes it.
    pub fn add(self, site: &Site, file: &[u8]) -> anyhow::Result<Vec<u8>> {
        match self {
            Part::Hooks => Ok(user_settings::add(file, &claude::hooks::settings(&site.hook_command()?))?),
            Part::Alias(shell) => alias::add(file, shell, as_text(&site.fm)?),
            Part::Service(manager) => {
                ensure!(file.is_empty() || service::is_ours(file), "fm did not write it; move it away first");
                Ok(manager.definition(as_text(&site.fm)?, &site.service_variables()?)?.into())
            }
        }
    }

    /// `file` without this part, whichever fm wrote it.
    pub fn remove(self, file: &[u8]) -> anyhow::Result<Vec<u8>> {
        match self {
            Part::Hooks => Ok(user_settings::remove(file)?),
            Part::Alias(_) => alias::remove(file),
            Part::Service(_) => Ok(if service::is_ours(file) { Vec::new() } else { file.to_vec() }),
        }
    }
}

impl Place {
    pub fn path(&self) -> &Path {
        self.file.as_path()
    }

    pub fn read(&self) -> std::io::Result<Option<Vec<u8>>> {
        files::read(self.path(), user_settings::MAX_MB)
    }

    pub fn is_installed(&self) -> anyhow::Result<bool> {
        let file = self.read()?.unwrap_or_default();
        Ok(self.part.remove(&file)? != file)
    }
}

fn folder(variable: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(variable)?).ok()
}

/// A path that can be written on one line of a text file.
fn as_text(path: &Path) -> anyhow::Result<&str> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    text.with_context(|| format!("the path {path:?} is not printable text; use another folder"))
}
