use std::process::ExitCode;

use anyhow::ensure;
use fleet::team::OrderId;
use serde_json::json;

use crate::daemon::{Daemon, unexpected};
use crate::failure::Outcome;

/// Close an order, or reopen one
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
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
        Action::Close { reason, order } => ("close", json!({"workstreamId": order, "why": reason})),
        Action::Reopen { order: id } => {
            let order = daemon.teams(Some(id), true)?.orders.remove(&id).ok_or_else(unexpected)?;
            ensure!(!order.is_open(), "{id} is open already");
            ("brief", json!({"workstreamId": id, "brief": order.brief}))
        }
    };
    daemon.tool(tool, arguments).map(|_| ExitCode::SUCCESS)
}
