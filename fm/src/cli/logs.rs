use std::process::ExitCode;

use anyhow::bail;
use protocol::{Request, Response, client};

use crate::daemon::{Daemon, TRIES, unexpected};
use crate::failure::{Outcome, print, say};

/// Print a session's history and then its screen, as plain text
///
/// This works after the session has ended, too. Lines that wrapped are joined. What a full-screen program
/// such as Claude Code drew earlier is not history, as it is not in a terminal's scrollback.
#[derive(clap::Args)]
pub struct Args {
    /// Go on printing lines as they are finished, until the session ends
    #[arg(short, long)]
    follow: bool,
    /// Its id, name or repository
    session: String,
}

pub fn run(daemon: &Daemon, Args { follow, session }: Args) -> Outcome {
    stream(daemon, session, follow)?;
    Ok(ExitCode::SUCCESS)
}

/// Prints history, picking up where it was if the server restarts. When following, returns the
/// session's exit code.
pub fn stream(daemon: &Daemon, mut session: String, follow: bool) -> anyhow::Result<Option<i32>> {
    let (mut after, mut tries) = (None, 0);
    while tries < TRIES {
        tries += 1;
        let mut connection = daemon.open(&Request::Logs { session: session.clone(), follow, after })?;
        // What comes last is printed only with the end, as it is not part of any position.
        let mut last_lines = String::new();
        loop {
            match connection.receive() {
                Ok(Response::Lines { id, text, position }) => {
                    print(std::mem::take(&mut last_lines) + &text)?;
                    (session, after, tries) = (id.to_string(), Some(position), 0);
                }
                Ok(Response::Text(text)) => last_lines += &text,
                Ok(Response::Notice(notice)) => {
                    print(std::mem::take(&mut last_lines))?;
                    say(notice);
                }
                Ok(Response::Done) => return Ok(print(last_lines).map(|()| None)?),
                Ok(Response::Ended { exit_code }) => return Ok(print(last_lines).map(|()| exit_code)?),
                Ok(Response::Refused(why)) => bail!(why),
                Err(error) if client::is_lost(&error) => break,
                _ => return Err(unexpected()),
            }
        }
    }
    Err(daemon.keeps_dying())
}
