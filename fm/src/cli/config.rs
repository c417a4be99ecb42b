use std::process::ExitCode;

use anyhow::Context;
use clap::builder::{PossibleValue, TypedValueParser};
use fleet::caller::Privilege;
use fleet::settings::{self, Setting, project};
use protocol::settings_file;

use crate::daemon::Daemon;
use crate::failure::{Outcome, print, say};

/// Read or change settings
#[derive(clap::Args)]
pub struct Args {
    /// A setting of the repository that you are in
    #[arg(short, long, global = true)]
    project: bool,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print one setting's value, or every setting
    Get {
        /// The setting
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
        let keys = settings::ALL.iter().map(|it| it.key).chain(project::ALL.iter().map(|it| it.key));
        Some(Box::new(keys.map(PossibleValue::new)))
    }
}

pub fn run(daemon: &Daemon, Args { project, action }: Args) -> Outcome {
    if matches!(action, Action::Set { .. }) {
        daemon.ensure_person(Privilege::Settings)?;
    }
    if project { in_project(daemon, action) } else { in_general(daemon, action) }?;
    // Read again, as this may have mended the file.
    Daemon::locate()?.mistake.inspect(|mistake| say(mistake));
    Ok(ExitCode::SUCCESS)
}

fn in_general(daemon: &Daemon, action: Action) -> anyhow::Result<()> {
    match action {
        Action::Get { key: Some(key) } => print(Setting::find(&key)?.text(&daemon.settings) + "\n")?,
        Action::Get { key: None } => print(listing(settings::ALL, &daemon.settings))?,
        Action::Set { key, value } => settings_file::set(&daemon.paths, Setting::find(&key)?, &value)?,
    }
    Ok(())
}

fn in_project(daemon: &Daemon, action: Action) -> anyhow::Result<()> {
    let repo = repo::main_path(".".as_ref())
        .context("this folder is not in a git repository; run `fm config --project` inside one")?;
    let values = settings_file::project(&daemon.settings, &repo);
    match action {
        Action::Get { key: Some(key) } => print(project::find(&key)?.text(&values) + "\n")?,
        Action::Get { key: None } => print(listing(project::ALL, &values))?,
        Action::Set { key, value } => {
            settings_file::set_project(&daemon.paths, &repo, project::find(&key)?, &value)?
        }
    }
    Ok(())
}

fn listing<Of>(all: &[Setting<Of>], values: &Of) -> String {
    all.iter().map(|setting| format!("{} = {}\n", setting.key, setting.toml(values))).collect()
}
