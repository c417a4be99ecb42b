use fleet::caller::Privilege;
use fleet::{Kind, Session, State};
use protocol::Request;

use crate::daemon::Daemon;
use crate::failure::{Outcome, say};

/// Restart Claude sessions on the Claude Code that is installed now
///
/// Each keeps its conversation, and attached terminals stay attached.
#[derive(clap::Args)]
pub struct Args {
    /// Every session, or just SESSION, that is idle; pass over the rest
    #[arg(long)]
    idle: bool,
    /// Even if that interrupts a turn, or loses a draft or background work
    #[arg(long, conflicts_with = "idle")]
    force: bool,
    /// Its id, name or repository
    #[arg(required_unless_present = "idle")]
    session: Option<String>,
}

pub fn run(daemon: &Daemon, Args { idle, force, session }: Args) -> Outcome {
    daemon.start()?;
    // With --idle, a refusal of each session would pass for success.
    daemon.ensure_person(Privilege::End)?;
    let is_running = |it: &Session| it.kind == Kind::Claude && it.state != State::Parked;
    let sessions = match session {
        Some(session) => vec![daemon.describe(&session)?.session],
        None => daemon.list(false)?.into_iter().map(|it| it.session).filter(is_running).collect(),
    };
    super::for_each(sessions.iter().map(|it| it.id.to_string()).collect(), |session| {
        match daemon.ask(Request::Park { session: session.clone(), force, relaunch: true }) {
            Ok(_) => super::resume::await_start(daemon, session),
            Err(why) if idle => {
                say(format_args!("passed over: {}", why.to_string().split(';').next().unwrap_or_default()));
                Ok(())
            }
            Err(why) => Err(why),
        }
    })
}
