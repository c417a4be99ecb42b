use crate::daemon::Daemon;
use crate::failure::Outcome;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Daemon, _: Args) -> Outcome {
    anyhow::bail!("not built yet")
}
