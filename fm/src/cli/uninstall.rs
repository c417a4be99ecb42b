use std::process::ExitCode;

use anyhow::Context;
use fleet::caller::Privilege;

use crate::daemon::Daemon;
use crate::failure::{Outcome, print, report};
use crate::setup::change::Change;
use crate::setup::{Part, Place, Site};

/// Take out the hooks, alias and service that `fm init` added
///
/// A file that has not been edited since comes back byte for byte; one that has keeps those edits. Sessions
/// run on, and fm's data and the program itself stay.
#[derive(clap::Args)]
pub struct Args {
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(daemon: &Daemon, Args { dry_run }: Args) -> Outcome {
    if !dry_run {
        daemon.ensure_person(Privilege::Settings)?;
    }
    let site = Site::from_env(&daemon.paths)?;
    let (mut status, mut found_any) = (ExitCode::SUCCESS, false);
    for place in site.places() {
        let Some(outcome) = uninstall(&site, &place, dry_run).transpose() else { continue };
        found_any = true;
        match outcome
            .with_context(|| format!("cannot remove {} from {}", place.part.noun(), place.path().display()))
        {
            Ok(told) => print(told)?,
            Err(error) => status = report(&error),
        }
    }
    if !found_any {
        print("Nothing to remove\n")?;
    }
    print(format!(
        "\nThese stay:\n  sessions  `fm ls` lists them, and `fm daemon stop` ends them\n  data      {}\n  \
         settings  {}\n  program   {}\n",
        site.paths.state.display(),
        site.paths.settings.display(),
        site.fm.display()
    ))?;
    Ok(status)
}

/// Returns what to tell the person, if anything of ours was there.
fn uninstall(site: &Site, place: &Place, dry_run: bool) -> anyhow::Result<Option<String>> {
    let Some(change) = Change::uninstall(site, place)? else { return Ok(None) };
    Ok(Some(match place.part {
        _ if dry_run => change.preview(),
        Part::Service(manager) => {
            // Stopped while its definition is still there to say that sessions are spared.
            manager.disable(place.path())?;
            let told = change.apply(&site.paths)?;
            // A manager that is not running has nothing to forget.
            let _ = manager.reload();
            told
        }
        _ => change.apply(&site.paths)?,
    }))
}
