use std::path::PathBuf;
use std::process::ExitCode;

use protocol::Paths;

use crate::daemon::Daemon;
use crate::failure::Outcome;

/// Serve the agent tools over MCP, on standard input and output
///
/// The client gets the tools of whoever runs this: a lead's for you, and those of its role for an agent.
/// It carries on through restarts of deckd, and ends with its input.
#[derive(clap::Args)]
pub struct Args {
    /// deckd's folder, for an agent whose environment may not say
    #[arg(long, hide = true)]
    state: Option<PathBuf>,
    /// The settings file
    #[arg(long, hide = true)]
    config: Option<PathBuf>,
}

impl Args {
    pub fn paths(&self) -> std::io::Result<Paths> {
        Paths::given(self.state.clone(), self.config.clone())
    }
}

pub fn run(daemon: &Daemon) -> Outcome {
    crate::mcp::run(daemon)?;
    Ok(ExitCode::SUCCESS)
}
