//! `fm auto hook`.

use std::process::ExitCode;

use fleet::web::HookId;
use protocol::Request;
use protocol::web::{Ask, HookRow, Scheme};
use serde_json::json;
use shell_words::quote;

use super::named;
use crate::cli::token::{ago, ask};
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print};
use crate::table;

/// Start its runs with signed HTTP requests
///
/// deckd listens on web.listen while there is a webhook. With no subcommand, this lists them.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a webhook, and show its URL and, only this once, its secret
    Add {
        /// Its name or id
        automation: String,
        /// Take the secret as a bearer token, in place of GitHub's signature
        #[arg(long)]
        bearer: bool,
        /// Only for this event, such as push or issues.opened. It can be repeated
        #[arg(long = "event", value_name = "EVENT", value_delimiter = ',')]
        events: Vec<String>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// List them, each with its last delivery
    #[command(alias = "list")]
    Ls {
        /// Only this automation's
        automation: Option<String>,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Remove one, with its secret
    #[command(alias = "remove")]
    Rm {
        /// Its id, such as H1
        id: HookId,
    },
}

pub fn run(daemon: &Daemon, Args { action }: Args) -> Outcome {
    match action.unwrap_or(Action::Ls { automation: None, json: false }) {
        Action::Add { automation, bearer, events, json } => {
            let scheme = if bearer { Scheme::Bearer } else { Scheme::Github };
            let mut added = ask(daemon, Ask::AddHook { of: named(&automation), scheme, events })?;
            let row = added.hooks.pop().ok_or_else(unexpected)?;
            if json { crate::json::print(&row)? } else { print(introduction(&row))? }
        }
        Action::Ls { automation, json } => {
            let hooks = ask(daemon, Ask::Hooks(automation.as_deref().map(named)))?.hooks;
            let header = ["ID", "AUTOMATION", "SCHEME", "EVENTS", "LAST", "URL"];
            if json { table::print_json(hooks)? } else { table::print(header, hooks.into_iter().map(cells))? }
        }
        Action::Rm { id } => drop(daemon.ask(Request::Web(Ask::RemoveHook(id)))?),
    }
    Ok(ExitCode::SUCCESS)
}

fn cells(it: HookRow) -> [String; 6] {
    let scheme = if it.scheme == Scheme::Bearer { "bearer" } else { "github" };
    let events = if it.events.is_empty() { "all".into() } else { it.events.join(",") };
    [it.id.to_string(), it.automation.to_string(), scheme.into(), events, ago(it.last_at), it.url]
}

fn introduction(HookRow { id, url, scheme, events, secret, .. }: &HookRow) -> String {
    let (secret, event) = (secret.as_deref().unwrap_or_default(), events.first().map_or("test", |it| it));
    let (event, body) = match event.split_once('.') {
        Some((event, action)) => (event, json!({"action": action})),
        None => (event, json!({"hello": "fm"})),
    };
    let proof = match scheme {
        Scheme::Bearer => format!("-H 'Authorization: Bearer {secret}'"),
        Scheme::Github => format!(
            r#"-H "X-Hub-Signature-256: sha256=$(printf %s "$body" | openssl dgst -sha256 -hmac {secret} | sed 's/.* //')""#
        ),
    };
    format!(
        "Webhook: {id}\nURL:     {url}\nSecret:  {secret}\n\nThe secret is shown only now. This starts a run:\n\n\
         body={}\ncurl {} -H {} --data-binary \"$body\" \\\n  {proof}\n",
        quote(&body.to_string()),
        quote(url),
        quote(&format!("X-Event: {event}")),
    )
}
