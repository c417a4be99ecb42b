use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use fleet::text::printable;
use fleet::{Kind, Settings};
use protocol::Request;

use crate::daemon::Daemon;
use crate::failure::{Outcome, say};
use crate::{attach, launch};

/// Start Claude Code here, in a session that outlives this terminal
///
/// Every argument is Claude's. Press Ctrl-] and then d to detach. With no terminal, for what is not a
/// conversation (-p, --version, mcp and so on), or if deckd cannot start, this just runs claude.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    /// Arguments for claude
    #[arg(value_name = "ARG", trailing_var_arg = true, allow_hyphen_values = true)]
    pub args: Vec<OsString>,
}

pub fn run(Args { args }: Args) -> Outcome {
    let daemon = Daemon::locate();
    daemon.iter().flat_map(|daemon| &daemon.mistake).for_each(say);
    let command = daemon
        .as_ref()
        .map_or(Settings::default().claude_command, |daemon| daemon.settings.claude_command.clone());
    let is_conversation = attach::has_terminal() && claude::is_interactive(&args);
    let args: Vec<OsString> = command.iter().map(Into::into).chain(args).collect();
    let Some(program) = launch::find_program(&args[0]) else {
        anyhow::bail!("cannot find Claude Code (\"{}\"); {}", printable(&command[0]), claude::INSTALL_HINT);
    };
    if is_conversation {
        match daemon
            .and_then(|daemon| daemon.start().and_then(|()| daemon.ask(Request::Status)).map(|_| daemon))
        {
            Ok(daemon) => return attach::new(&daemon, launch::describe(Kind::Claude, None, program, args)?),
            Err(error) => say(format_args!(
                "{error:#}\nfm: running plain claude instead; it will end with this terminal"
            )),
        }
    }
    become_claude(program, &args)
}

fn become_claude(program: PathBuf, args: &[OsString]) -> Outcome {
    let error = std::process::Command::new(&program)
        .arg0(&args[0])
        .args(&args[1..])
        .envs([launch::next_depth()?])
        .exec();
    anyhow::bail!("cannot run {}: {error}", program.display())
}
