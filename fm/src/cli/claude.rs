use std::ffi::OsString;
use std::os::unix::process::CommandExt;

use fleet::{Launch, Settings};
use protocol::{Paths, Request};

use crate::daemon::Daemon;
use crate::failure::{Outcome, say};
use crate::{attach, busy, launch};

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
    let is_conversation = attach::has_terminal() && claude::args::is_interactive(&args);
    let start =
        launch::claude(daemon.as_ref().map_or(&Settings::default(), |daemon| &daemon.settings), args)?;
    if is_conversation {
        match daemon
            .and_then(|daemon| daemon.start().and_then(|()| daemon.ask(Request::Status)).map(|_| daemon))
        {
            Ok(daemon) => {
                busy::warn(&daemon, &start);
                return attach::new(&daemon, start);
            }
            // An agent may not start deckd, and that is no reason to run plain claude.
            Err(error) if Paths::from_env().is_ok_and(|paths| deckd::is_marked(&paths)) => return Err(error),
            Err(error) => say(format_args!(
                "{error:#}\nfm: running plain claude instead; it will end with this terminal"
            )),
        }
    }
    become_claude(&start.launch)
}

fn become_claude(Launch { program, args, env, .. }: &Launch) -> Outcome {
    let mut claude = std::process::Command::new(&**program);
    claude
        .arg0(&*args[0])
        .args(args[1..].iter().map(|arg| &**arg))
        .envs(env.iter().map(|(name, value)| (&**name, &**value)));
    anyhow::bail!("cannot run {}: {}", program.display(), claude.exec())
}
