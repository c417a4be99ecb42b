use std::process::ExitCode;

use fleet::notes::{Mark, Notes};
use jiff::Timestamp;
use protocol::Request;
use protocol::notes::Ask;
use serde_json::json;

use crate::daemon::Daemon;
use crate::failure::{Outcome, say};
use crate::project::Project;
use crate::{table, team};

/// List what leads think is worth a look, and their changes to memory that you have not seen
///
/// A nudge goes when you attach to its lead, or after a day. `fm memory undo` takes a change back.
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON array
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    project: Project,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Mark them as seen
    Clear,
}

pub fn run(daemon: &Daemon, Args { json, project, action }: Args) -> Outcome {
    if let Some(Action::Clear) = action {
        return daemon.ask(Request::Notes(Ask::ClearMarks(project.named()?))).map(|_| ExitCode::SUCCESS);
    }
    let (all, now) = (daemon.notes(project.named()?)?, Timestamp::now());
    let marks = all.iter().flat_map(|notes| notes.marks.iter().map(move |it| (notes, it)));
    let marks: Vec<(&Notes, &Mark)> = marks.filter(|(_, it)| it.is_shown(now)).collect();
    if json {
        let row = |(notes, it): &(&Notes, &Mark)| json!({"project": notes.project, "at": it.at, "text": it.text, "edit": it.edit});
        table::print_json(marks.iter().map(row))?;
    } else if marks.is_empty() {
        say("nothing is marked as worth a look");
    } else {
        let cells = |(notes, it): (&Notes, &Mark)| {
            let edit = it.edit.map(String::from).unwrap_or_default();
            [team::project_name(&notes.project), table::age(it.at, now), edit, it.text.clone()]
        };
        table::print(["PROJECT", "AGE", "EDIT", "WHAT"], marks.into_iter().map(cells))?;
    }
    Ok(ExitCode::SUCCESS)
}
