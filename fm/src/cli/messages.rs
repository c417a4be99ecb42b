use std::process::ExitCode;

use fleet::message::{Message, MessageId};
use fleet::text::one_line;
use protocol::{Request, Response};
use serde_json::json;

use super::send::{Waiting, see_through};
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, say};
use crate::table;

/// List the messages that are waiting or have failed; send one again, or cancel it
#[derive(clap::Args)]
pub struct Args {
    /// Also those that were delivered or cancelled
    #[arg(short, long)]
    all: bool,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// Send a failed or cancelled message again
    #[arg(long, value_name = "MESSAGE", conflicts_with_all = ["cancel", "session"])]
    resend: Option<MessageId>,
    /// Take back a waiting message, or dismiss a failed one
    #[arg(long, value_name = "MESSAGE", conflicts_with = "session")]
    cancel: Option<MessageId>,
    #[command(flatten)]
    waiting: Waiting,
    /// Only this session's
    session: Option<String>,
}

pub fn run(daemon: &Daemon, Args { all, json, resend, cancel, waiting, session }: Args) -> Outcome {
    if let Some(id) = resend {
        return see_through(daemon, Request::Resend(id), waiting);
    }
    if let Some(id) = cancel {
        return daemon.ask(Request::Cancel(id)).map(|_| ExitCode::SUCCESS);
    }
    let Response::Messages(messages) = daemon.ask(Request::Messages { session, all })? else {
        return Err(unexpected());
    };
    if json {
        table::print_json(messages.iter().map(|Message { id, session, text, delivery, why, sent_at, .. }| {
            json!({"id": id.to_string(), "session": session, "state": delivery, "text": text, "why": why, "sent_at": sent_at})
        }))?;
    } else if messages.is_empty() {
        say("no messages are waiting");
    } else {
        let row = |it: &Message| {
            let text = fleet::text::shorten(&one_line(&it.text), 40);
            [
                it.id.to_string(),
                it.session.to_string(),
                it.delivery.word().into(),
                text,
                it.why.clone().unwrap_or_default(),
            ]
        };
        table::print(["ID", "SESSION", "STATE", "TEXT", "WHY"], messages.iter().map(row))?;
    }
    Ok(ExitCode::SUCCESS)
}
