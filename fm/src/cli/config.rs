use std::process::ExitCode;

use clap::builder::{PossibleValue, TypedValueParser};
use fleet::settings::{self, Setting};
use protocol::settings_file;

use crate::daemon::Daemon;
use crate::failure::{Outcome, print, say};

/// Read or change settings
#[derive(clap::Args)]
pub struct Args {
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
        Some(Box::new(settings::ALL.iter().map(|setting| PossibleValue::new(setting.key))))
    }
}

pub fn run(daemon: &Daemon, Args { action }: Args) -> Outcome {
    let line = |setting: &Setting| format!("{} = {}\n", setting.key, setting.toml(&daemon.settings));
    match action {
        Action::Get { key: Some(key) } => print(Setting::find(&key)?.text(&daemon.settings) + "\n")?,
        Action::Get { key: None } => print(settings::ALL.iter().map(line).collect::<String>())?,
        Action::Set { key, value } => settings_file::set(&daemon.paths, Setting::find(&key)?, &value)?,
    }
    // Read again, as this may have mended the file.
    Daemon::locate()?.mistake.inspect(|mistake| say(mistake));
    Ok(ExitCode::SUCCESS)
}
