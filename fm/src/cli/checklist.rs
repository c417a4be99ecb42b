use std::process::ExitCode;

use fleet::notes::Item;

use crate::daemon::Daemon;
use crate::failure::{Outcome, say};
use crate::project::Project;
use crate::table;

/// Show the checklist that this project's lead keeps
///
/// To change it yourself, use `fm tool checklist`.
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Project,
}

pub fn run(daemon: &Daemon, Args { json, project }: Args) -> Outcome {
    let items = daemon.notes(Some(project.path()?))?.pop().unwrap_or_default().checklist;
    if json {
        table::print_json(items)?;
    } else if items.is_empty() {
        say("the checklist is empty; the project's lead keeps it, with its tool checklist");
    } else {
        let cells =
            |it: Item| [it.id.to_string(), it.state.word().into(), it.text.clone(), it.links().join(" ")];
        table::print(["ID", "STATE", "ITEM", "WHERE"], items.into_iter().map(cells))?;
    }
    Ok(ExitCode::SUCCESS)
}
