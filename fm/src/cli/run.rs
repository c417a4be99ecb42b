use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Context;
use fleet::Kind;
use fleet::text::printable;
use protocol::client::Connection;
use protocol::{Request, Response};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print};
use crate::{attach, launch};

/// Run any program in a session
///
/// Attached, this exits with the program's status. With no terminal it prints the program's output as
/// plain lines instead, and passes it no input.
#[derive(clap::Args)]
pub struct Args {
    /// Leave it in the background and print its id; it is sized like this terminal, or else 120x40
    #[arg(short, long)]
    detach: bool,
    /// What to call the session
    #[arg(short, long)]
    name: Option<String>,
    /// The program and its arguments; no shell reads them
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub fn run(daemon: &Daemon, Args { detach, name, command }: Args) -> Outcome {
    let program = launch::find_program(&command[0]).with_context(|| {
        let name = printable(&command[0].to_string_lossy());
        format!("cannot find a program \"{name}\"; for a shell command, use `fm run -- sh -c 'COMMAND'`")
    })?;
    let start = launch::describe(Kind::Program, name, program, command)?;
    if !detach && attach::has_terminal() {
        return attach::new(daemon, start);
    }
    let Response::Started(id) = daemon.ask(Request::Start(start.into()))? else { return Err(unexpected()) };
    if detach {
        print(format!("{id}\n"))?;
        return Ok(ExitCode::SUCCESS);
    }
    // Interrupting this is interrupting the program, as it would be without fm.
    let (mut signals, paths) = (Signals::new([SIGINT, SIGTERM])?, daemon.paths.clone());
    std::thread::spawn(move || {
        signals.forever().next();
        let killed = Connection::request(&paths, &Request::Kill { session: id.to_string() });
        killed
            .map(|mut connection| connection.receive::<Response>())
            .unwrap_or_else(|_| std::process::exit(1))
    });
    Ok(crate::failure::exit_as(super::logs::stream(daemon, id.to_string(), true)?))
}
