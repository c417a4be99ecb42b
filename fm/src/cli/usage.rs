use std::process::ExitCode;

use fleet::text::counted;
use fleet::usage::Standing;
use protocol::usage::{Ask, Reply, clock};
use protocol::{Request, Response};
use serde_json::{Value, json};

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print};
use crate::table;

/// Show how much of the login's usage limit is used, and whether agents are held for it
///
/// Held agents go on by themselves when the limit resets.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Continue the held agents now, as when the login has room again. One that is still limited is held again
    Resume,
}

pub fn run(daemon: &Daemon, Args { json, action }: Args) -> Outcome {
    let ask = if action.is_some() { Ask::Resume } else { Ask::Show };
    let Response::Usage(Reply { standing, waiting }) = daemon.ask(Request::Usage(ask))? else {
        return Err(unexpected());
    };
    let sessions = counted(waiting, "session");
    print(match action {
        Some(Action::Resume) if standing.held.is_none() && waiting == 0 => {
            "nothing is held for a usage limit\n".to_owned()
        }
        Some(Action::Resume) if waiting == 0 => "the hold is lifted\n".to_owned(),
        Some(Action::Resume) => format!("the hold is lifted, and {sessions} will be continued\n"),
        None if json => {
            let mut object = to_json(&standing);
            object["waiting"] = waiting.into();
            format!("{object}\n")
        }
        None => {
            let mut rows = rows(&standing);
            if standing.five_hour.is_none() {
                rows.insert(
                    0,
                    ("usage", "not known; a session reports it, if its login is a subscription".into()),
                );
            }
            rows.extend(standing.held.is_none().then(|| ("agents", "not held".to_owned())));
            rows.extend(
                (waiting > 0).then(|| ("waiting", format!("{sessions}; `fm usage resume` continues now"))),
            );
            rows.extend(
                standing
                    .is_subscription
                    .then(|| ("login", "a subscription, so dollars are only a measure".to_owned())),
            );
            table::render(rows.into_iter().map(|(label, value)| [label.to_owned(), value]), None)
        }
    })?;
    Ok(ExitCode::SUCCESS)
}

pub fn to_json(Standing { held, five_hour, is_subscription }: &Standing) -> Value {
    json!({
        "held": held.as_ref().map(|(why, until)| json!({"why": why, "until": until})),
        "five_hour": five_hour.map(|(used, resets_at)| json!({"used_percent": used, "resets_at": resets_at})),
        "subscription": is_subscription,
    })
}

/// A label and a text for each thing that is known.
pub fn rows(Standing { held, five_hour, .. }: &Standing) -> Vec<(&'static str, String)> {
    let used = five_hour.map(|(used, at)| {
        ("usage", format!("{used:.0}% of the five-hour limit, which resets {}", clock(at)))
    });
    let held =
        held.as_ref().map(|(why, until)| ("agents", format!("held until {}, as {why}", clock(*until))));
    used.into_iter().chain(held).collect()
}
