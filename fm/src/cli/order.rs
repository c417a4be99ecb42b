use std::process::ExitCode;

use anyhow::ensure;
use fleet::team::{Cut, OrderId};
use serde_json::json;

use super::send::text_or_stdin;
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, say};

/// Deliver an order as a pull request, close it, or reopen it
///
/// `fm train add W3` lands one on its base branch here instead.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Push its branch, and open or update its pull request. With no forge, you are asked to land it
    Deliver {
        /// The description, in place of the order's goal and reason; - reads it from standard input
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        body: Option<String>,
        /// Its id, such as W3
        order: OrderId,
    },
    /// Stop its tasks and end their sessions. Their branches and worktrees are kept
    Close {
        /// Why, for its record
        #[arg(long, value_name = "TEXT", default_value = "closed by the person")]
        reason: String,
        /// Its id, such as W3
        order: OrderId,
    },
    /// Open it again, with its brief, its branch and its plan's approval
    Reopen {
        /// Its id, such as W3
        order: OrderId,
    },
}

pub fn run(daemon: &Daemon, Args { action }: Args) -> Outcome {
    let (tool, arguments) = match action {
        Action::Deliver { body, order } => return deliver(daemon, order, body),
        Action::Close { reason, order } => ("close", json!({"workstreamId": order, "why": reason})),
        Action::Reopen { order: id } => {
            let order = daemon.teams(Some(id), true)?.orders.remove(&id).ok_or_else(unexpected)?;
            ensure!(!order.is_open(), "{id} is open already");
            ("brief", json!({"workstreamId": id, "brief": order.brief}))
        }
    };
    daemon.tool(tool, arguments).map(|_| ExitCode::SUCCESS)
}

fn deliver(daemon: &Daemon, id: OrderId, body: Option<String>) -> Outcome {
    let order = daemon.teams(Some(id), true)?.orders.remove(&id).ok_or_else(unexpected)?;
    let is_gone = |cut: &Cut| !repo::has_branch(&cut.repo, &cut.branch);
    ensure!(
        order.cuts.is_empty() || !order.cuts.iter().all(is_gone),
        "the branch of {id} is gone, as it is once it has landed; `fm train --all` shows whether it has"
    );
    let body = body.map_or_else(|| Ok(crate::team::description(&order)), text_or_stdin)?;
    let arguments = json!({"workstreamId": id, "title": order.title, "body": body});
    match daemon.tool("open_pull_request", arguments)?["changeId"].as_str() {
        Some(change) => say(format_args!(
            "there is no forge, so {id} is on the train; `fm train {change}` shows how it stands"
        )),
        None => say(format_args!("{id} is on its way; `fm orders {id}` shows how it stands")),
    }
    Ok(ExitCode::SUCCESS)
}
