use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::Context;
use fleet::caller::Privilege;

use crate::daemon::Daemon;
use crate::failure::{Outcome, agrees, print, report, say};
use crate::setup::alias::Shell;
use crate::setup::change::Change;
use crate::setup::service::Manager;
use crate::setup::{Part, Place, Site};

/// Add fm's hooks to your Claude Code settings, so that it sees plain claude too
///
/// Sessions that fm starts need none of this. Each file is backed up first, and nothing else in it changes.
/// On a terminal, with no options, it also offers the alias and the service. Run it again after moving fm.
#[derive(clap::Args)]
pub struct Args {
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also make claude run `fm claude`, in the start-up file of bash, zsh or fish
    #[arg(long)]
    alias: bool,
    /// Also start deckd at login, with a systemd user unit or launchd agent
    #[arg(long)]
    service: bool,
}

pub fn run(daemon: &Daemon, args: Args) -> Outcome {
    if !args.dry_run {
        daemon.ensure_person(Privilege::Settings)?;
    }
    let site = Site::from_env(&daemon.paths)?;
    let manager = Manager::NATIVE;
    let shell = Shell::from_env();
    let mut wanted = vec![site.place(Part::Hooks)];
    if args.alias {
        let unknown =
            "SHELL is not bash, zsh or fish; in your own shell, make claude an alias of `fm claude`";
        wanted.push(site.place(Part::Alias(shell.context(unknown)?)));
    }
    if args.service {
        manager
            .reach()
            .context("nothing was added; leave out --service, and deckd starts when it is needed")?;
        wanted.push(site.place(Part::Service(manager)));
    }
    if !(args.dry_run || args.alias || args.service)
        && io::stdin().is_terminal()
        && io::stderr().is_terminal()
    {
        wanted.extend(offer(&site, shell, manager)?);
    }
    let enables = wanted.iter().any(|place| place.part == Part::Service(manager));
    // What an earlier run added follows this fm too.
    for place in site.places() {
        if !wanted.iter().any(|it| it.path() == place.path()) && place.is_installed().unwrap_or(false) {
            wanted.push(place);
        }
    }

    let mut status = ExitCode::SUCCESS;
    for place in &wanted {
        let outcome = install(&site, place, args.dry_run, enables);
        match outcome
            .with_context(|| format!("cannot set up {} in {}", place.part.noun(), place.path().display()))
        {
            Ok(told) => print(told)?,
            Err(error) => status = report(&error),
        }
    }
    if enables {
        deckd::logout_warning().inspect(|warning| say(warning));
    }
    Ok(status)
}

/// Asks about each part that is not there yet and could be.
fn offer(site: &Site, shell: Option<Shell>, manager: Manager) -> io::Result<Vec<Place>> {
    let alias = shell.map(|shell| (Part::Alias(shell), "Make claude run `fm claude`"));
    let service = manager.reach().ok().map(|()| (Part::Service(manager), "Start deckd at login"));
    let mut accepted = Vec::new();
    for (part, question) in alias.into_iter().chain(service) {
        let place = site.place(part);
        if place.is_installed().unwrap_or(false) {
            continue;
        }
        if agrees(&format!("{question} (in {})?", place.path().display()))? {
            accepted.push(place);
        }
    }
    Ok(accepted)
}

/// Returns what to tell the person. A service that they disabled stays so unless `enables` is set.
fn install(site: &Site, place: &Place, dry_run: bool, enables: bool) -> anyhow::Result<String> {
    let change = Change::install(site, place)?;
    let mut told = match &change {
        None => format!("Up to date: {} in {}\n", place.part.noun(), place.path().display()),
        Some(change) if dry_run => change.preview(),
        Some(change) => change.apply(&site.paths)?,
    };
    match place.part {
        Part::Alias(_) if change.is_some() && !dry_run => {
            told += "  It works in shells that you open from now on.\n"
        }
        Part::Service(manager) if !dry_run => {
            if change.is_some() {
                manager.reload()?;
            }
            if enables {
                manager.enable(place.path())?;
            }
        }
        _ => {}
    }
    Ok(told)
}
