//! `fm token`, and what it shares with `fm auto hook`.

use std::process::ExitCode;

use jiff::Timestamp;
use protocol::web::{Ask, Reply, TokenRow};
use protocol::{Request, Response};

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print, say};
use crate::{json, launch, table};

/// Let an MCP client of yours see the fleet and give orders, over HTTP
///
/// It can never answer a request, type into a session or change a setting. With no subcommand, this lists the tokens.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token, and show it once. A lead that its client starts gets this shell's environment
    Add {
        /// What to call the client, such as laptop
        name: String,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// List them, each with its last use
    #[command(alias = "list")]
    Ls {
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Remove one. Its client is refused from then on
    #[command(alias = "remove")]
    Rm {
        /// Its name
        name: String,
    },
}

pub fn run(daemon: &Daemon, Args { action }: Args) -> Outcome {
    match action.unwrap_or(Action::Ls { json: false }) {
        Action::Add { name, json } => add(daemon, name, json)?,
        Action::Ls { json: true } => table::print_json(ask(daemon, Ask::Tokens)?.tokens)?,
        Action::Ls { json: false } => {
            let row = |it: TokenRow| [it.name, ago(Some(it.added_at)), ago(it.last_at), it.url];
            match ask(daemon, Ask::Tokens)?.tokens {
                tokens if tokens.is_empty() => say("there are no tokens; `fm token add NAME` makes one"),
                tokens => table::print(["NAME", "ADDED", "USED", "URL"], tokens.into_iter().map(row))?,
            }
        }
        Action::Rm { name } => drop(daemon.ask(Request::Web(Ask::RemoveToken(name)))?),
    }
    Ok(ExitCode::SUCCESS)
}

fn add(daemon: &Daemon, name: String, json: bool) -> anyhow::Result<()> {
    let project = std::env::current_dir().ok().and_then(|dir| repo::main_path(&dir)).unwrap_or_default();
    let (claude, why_not) = match launch::claude(&daemon.settings, Vec::new()) {
        Ok(claude) => (Some(claude), None),
        Err(why) => (None, Some(why)),
    };
    let origin = launch::origin_of(project, claude).into();
    let row = ask(daemon, Ask::AddToken { name, origin })?.tokens.pop().ok_or_else(unexpected)?;
    why_not.inspect(|why| say(format_args!("its client cannot start a lead: {why:#}")));
    if json {
        return Ok(json::print(&row)?);
    }
    let (url, token) = (row.url, row.token.unwrap_or_default());
    Ok(print(format!(
        "URL:   {url}\nToken: {token}\n\nThe token is shown only now. To give it to Claude Code:\n\n\
         claude mcp add --transport http fleet {} --header 'Authorization: Bearer {token}'\n",
        shell_words::quote(&url)
    ))?)
}

pub fn ask(daemon: &Daemon, ask: Ask) -> anyhow::Result<Reply> {
    let Response::Web(reply) = daemon.ask(Request::Web(ask))? else { return Err(unexpected()) };
    reply.warning.iter().for_each(say);
    Ok(reply)
}

pub fn ago(at: Option<Timestamp>) -> String {
    at.map_or("never".into(), |at| format!("{} ago", table::age(at, Timestamp::now())))
}
