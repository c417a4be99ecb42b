use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use fleet::team::{Post, Role};
use fleet::text::printable;
use fleet::{State, message};
use protocol::{Request, Response};

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print};
use crate::launch::{self, Place};

/// Give this project's lead an order, starting it if need be, and attach to it
///
/// The lead plans the work, and starts tasks in worktrees of their own once you approve the plan. With
/// --detach, or with no terminal, this prints the id of the lead's session.
#[derive(clap::Args)]
pub struct Args {
    /// Leave it in the background
    #[arg(short, long)]
    detach: bool,
    /// Let writers start without your approval of a plan
    #[arg(long)]
    no_plan: bool,
    /// Only print its id, or nothing if the project has no lead
    #[arg(long, conflicts_with_all = ["text", "no_plan"])]
    find: bool,
    #[command(flatten)]
    place: Place,
    /// The order, or any other message; - reads it from standard input
    text: Option<String>,
}

pub fn run(daemon: &Daemon, Args { detach, no_plan, find, place, text }: Args) -> Outcome {
    let dir = place.folder()?.map_or_else(std::env::current_dir, Ok).context(launch::FOLDER_IS_GONE)?;
    let project = repo::main_path(&dir).with_context(|| {
        format!(
            "{} is not in a git repository, and a lead's tasks need one; run `git init` and commit, or name one \
             with --repo",
            printable(&dir.to_string_lossy())
        )
    })?;
    if find {
        return print_lead(daemon, &project);
    }
    let text = clean(text)?;
    let mut start = launch::claude(&daemon.settings, Vec::new())?;
    place.apply(&mut start)?;
    let origin = launch::origin_of(project, Some(start)).into();
    let request = Request::Lead { origin, text, skips_plan: no_plan, asked_at: jiff::Timestamp::now() };
    join(daemon, request, detach)
}

pub(super) fn clean(text: Option<String>) -> anyhow::Result<Option<String>> {
    text.map(|text| Ok(message::clean(&super::send::text_or_stdin(text)?)?)).transpose()
}

/// Attaches to the session that `request` starts or finds, or prints its id.
pub(super) fn join(daemon: &Daemon, request: Request, detach: bool) -> Outcome {
    let Response::Started(id) = daemon.ask(request)? else { return Err(unexpected()) };
    if !detach && crate::attach::has_terminal() {
        return crate::attach::existing(daemon, id.to_string(), false);
    }
    print(format!("{id}\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn print_lead(daemon: &Daemon, project: &Path) -> Outcome {
    let leads = |post: &Post| post.role == Role::Lead && post.project == project;
    let mut sessions = daemon.list(false)?.into_iter().map(|it| it.session);
    if let Some(lead) = sessions.find(|it| it.state != State::Exited && it.post.as_ref().is_some_and(leads)) {
        print(format!("{}\n", lead.id))?;
    }
    Ok(ExitCode::SUCCESS)
}
