use std::process::ExitCode;

use crate::failure::{Outcome, print};
use crate::setup::alias::Shell;

/// Print the script that makes Tab complete fm's commands, sessions and ids
///
/// The script asks fm at each Tab, so it stays right across updates.
#[derive(clap::Args)]
#[command(after_long_help = "In ~/.bashrc:                    eval \"$(fm completions bash)\"\n\
                             In ~/.zshrc, after compinit:     eval \"$(fm completions zsh)\"\n\
                             In ~/.config/fish/config.fish:   fm completions fish | source")]
pub struct Args {
    shell: Shell,
}

pub fn run(Args { shell }: Args) -> Outcome {
    print(crate::completion::script(shell))?;
    Ok(ExitCode::SUCCESS)
}
