use crate::daemon::Daemon;
use crate::failure::Outcome;

/// Show a session in this terminal
///
/// Press Ctrl-] and then d to detach; Ctrl-] twice sends one. If the program ends meanwhile, this exits
/// with its status.
#[derive(clap::Args)]
pub struct Args {
    /// Watch without typing into it or changing its size
    #[arg(short, long)]
    read_only: bool,
    /// Its id, name or repository
    session: String,
}

pub fn run(daemon: &Daemon, Args { read_only, session }: Args) -> Outcome {
    crate::attach::existing(daemon, session, read_only)
}
