use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::{PossibleValue, TypedValueParser};
use fleet::caller::Privilege;
use fleet::settings::{self, Mistake, Setting, project};
use fleet::text::printable;
use protocol::{files, settings_file};
use serde_json::json;

use crate::daemon::Daemon;
use crate::failure::{Outcome, print, say, says_yes};
use crate::{editor, table};

const NEW_FILE: &str =
    "# fm's settings. `fm config` lists them all, and `fm config --project` a repository's.\n";

/// Read or change settings
///
/// With no subcommand, this lists them.
#[derive(clap::Args)]
pub struct Args {
    /// A setting of the repository that you are in
    #[arg(short, long, global = true)]
    project: bool,
    /// A setting of this folder's repository
    #[arg(short, long, global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    repo: Option<PathBuf>,
    /// Print one JSON array
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print one setting's value, or every setting
    Get {
        /// The setting, or a section such as notify
        #[arg(value_parser = KeyParser)]
        key: Option<String>,
    },
    /// Change a setting, keeping the file's comments
    Set {
        /// The setting
        #[arg(value_parser = KeyParser)]
        key: String,
        /// Its new value
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Put a setting back to its default
    Unset {
        /// The setting
        #[arg(value_parser = KeyParser, hide_possible_values = true)]
        key: String,
    },
    /// Open the file in $VISUAL or $EDITOR, and check it afterwards
    Edit,
}

/// Offers the keys in help and completions, and leaves judging one to [`Setting::find`].
#[derive(Clone)]
struct KeyParser;

impl TypedValueParser for KeyParser {
    type Value = String;

    fn parse_ref(
        &self,
        _: &clap::Command,
        _: Option<&clap::Arg>,
        key: &std::ffi::OsStr,
    ) -> Result<String, clap::Error> {
        Ok(key.to_string_lossy().into_owned())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let own = project::ALL.iter().map(|it| it.key).filter(|key| Setting::find(key).is_err());
        let keys = settings::ALL.iter().map(|it| it.key).chain(own);
        Some(Box::new(keys.map(PossibleValue::new)))
    }
}

pub fn run(daemon: &Daemon, Args { project, repo, json, action }: Args) -> Outcome {
    let action = action.unwrap_or(Action::Get { key: None });
    if !matches!(action, Action::Get { .. }) {
        daemon.ensure_person(Privilege::Settings)?;
    }
    let dir = repo.or(project.then(|| ".".into()));
    let (paths, repo) = (&daemon.paths, dir.as_deref().map(main_checkout).transpose()?);
    match (action, repo) {
        (Action::Edit, _) => return edit(&paths.settings),
        (Action::Get { key }, None) => get(settings::ALL, Setting::find, &daemon.settings, key, json)?,
        (Action::Get { key }, Some(repo)) => {
            get(project::ALL, project::find, &settings_file::project(&daemon.settings, &repo), key, json)?
        }
        (Action::Set { key, value }, None) => settings_file::set(paths, Setting::find(&key)?, &value)?,
        (Action::Set { key, value }, Some(repo)) => {
            settings_file::set_project(paths, &repo, project::find(&key)?, &value)?
        }
        (Action::Unset { key }, None) => settings_file::unset(paths, None, Setting::find(&key)?)?,
        (Action::Unset { key }, Some(repo)) => {
            settings_file::unset(paths, Some(&repo), project::find(&key)?)?
        }
    }
    // Read again, as this may have mended the file.
    Daemon::locate()?.mistake.inspect(|mistake| say(mistake));
    Ok(ExitCode::SUCCESS)
}

fn main_checkout(dir: &Path) -> anyhow::Result<PathBuf> {
    repo::main_path(dir).with_context(|| {
        let shown = if dir == "." { "this folder".into() } else { printable(&dir.to_string_lossy()) };
        format!(
            "{shown} is not in a git repository; run `fm config --project` inside one, or give --repo one"
        )
    })
}

fn get<Of: Default>(
    all: &'static [Setting<Of>],
    find: fn(&str) -> Result<&'static Setting<Of>, Mistake>,
    values: &Of,
    key: Option<String>,
    json: bool,
) -> anyhow::Result<()> {
    let section = key.as_ref().map(|it| it.to_lowercase() + ".").unwrap_or_default();
    let mut chosen: Vec<_> = all.iter().filter(|it| it.key.starts_with(&section)).collect();
    if let Some(key) = key.filter(|_| chosen.is_empty()) {
        chosen.push(find(&key)?);
        if !json {
            return Ok(print(chosen[0].text(values) + "\n")?);
        }
    }
    let row = |it: &&Setting<Of>| json!({"key": it.key, "value": it.text(values), "default": it.text(&Of::default())});
    Ok(match json {
        true => table::print_json(chosen.iter().map(row)),
        false => {
            print(String::from_iter(chosen.iter().map(|it| format!("{} = {}\n", it.key, it.toml(values)))))
        }
    }?)
}

fn edit(file: &Path) -> Outcome {
    if !file.exists() {
        files::replace(file, NEW_FILE.as_bytes())
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    loop {
        editor::edit(file)?;
        let Some(mistake) = Daemon::locate()?.mistake else { return Ok(ExitCode::SUCCESS) };
        say(mistake);
        if !says_yes("Edit it again?")? {
            return Ok(ExitCode::FAILURE);
        }
    }
}
