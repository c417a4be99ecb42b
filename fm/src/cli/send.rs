use std::io::Read;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use fleet::message::{Delivery, MAX_BYTES, Message};
use protocol::{Request, Response};

use super::seconds;
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print, say};

/// Send Claude a message, and wait until it confirms it
///
/// The message is stored, and typed once no draft or dialog is in the way; a parked session is resumed for
/// it. It arrives at most once, and goes on waiting if you interrupt this command. This prints its id.
#[derive(clap::Args)]
pub struct Args {
    /// Let a leading / run a command of Claude's, and a leading ! a shell command
    #[arg(long)]
    command: bool,
    #[command(flatten)]
    waiting: Waiting,
    /// Its id, name or repository
    session: String,
    /// The message; - reads it from standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
}

#[derive(clap::Args)]
pub struct Waiting {
    /// Return as soon as the message is stored
    #[arg(long, conflicts_with = "timeout")]
    no_wait: bool,
    /// Cancel the message if it has not been typed in this time
    #[arg(long, value_name = "SECS", value_parser = seconds)]
    timeout: Option<Duration>,
}

pub fn run(daemon: &Daemon, Args { command, waiting, session, text }: Args) -> Outcome {
    let request = Request::Send {
        session,
        text: text_or_stdin(text)?,
        is_command: command,
        sent_at: jiff::Timestamp::now(),
    };
    see_through(daemon, request, waiting)
}

/// `-` stands for standard input.
pub fn text_or_stdin(text: String) -> anyhow::Result<String> {
    if text != "-" {
        return Ok(text);
    }
    // Enough that too long a text is still too long when it is decoded.
    let mut bytes = Vec::new();
    std::io::stdin().take(4 * MAX_BYTES as u64).read_to_end(&mut bytes)?;
    fleet::text::decode(&bytes).ok().context("standard input is not UTF-8 text")
}

/// Makes a request that puts a message in its queue, and waits for what becomes of it.
pub fn see_through(daemon: &Daemon, request: Request, Waiting { no_wait, timeout }: Waiting) -> Outcome {
    let mut deadline = timeout.map(|timeout| Instant::now() + timeout);
    let mut message = only(daemon.ask(request)?)?;
    let (id, mut known) = (message.id, None);
    print(format!("{id}\n"))?;
    while message.delivery.is_open() {
        if let Some(why) =
            message.why.as_ref().filter(|why| Some(*why) != known.as_ref() && *why != "it is starting")
        {
            say(format_args!("{id} waits, as {why}; `fm messages --cancel {id}` takes it back"));
        }
        if no_wait {
            return Ok(ExitCode::SUCCESS);
        }
        known = message.why.clone().or(known);
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        // One that is being typed is past cancelling, and is seen to its end.
        let news = daemon.ask_within(Request::AwaitMessage { id, why: known.clone() }, left)?;
        match news.or_else(|| daemon.ask(Request::Cancel(id)).ok()) {
            Some(response) => message = only(response)?,
            None => deadline = Some(Instant::now() + Duration::from_secs(1)),
        }
    }
    if message.delivery != Delivery::Delivered {
        let why = message.why.map(|why| format!(": {why}")).unwrap_or_default();
        let how = if message.delivery == Delivery::Cancelled { "was cancelled" } else { "failed" };
        bail!("{id} {how}{why}; its text is kept, and `fm messages --resend {id}` sends it again");
    }
    Ok(ExitCode::SUCCESS)
}

fn only(response: Response) -> anyhow::Result<Message> {
    let Response::Messages(mut messages) = response else { return Err(unexpected()) };
    messages.pop().ok_or_else(unexpected)
}
