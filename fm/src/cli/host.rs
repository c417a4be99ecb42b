use std::process::ExitCode;

use fleet::caller::Privilege;
use fleet::host::{Host, Reach};
use fleet::text::counted;
use jiff::Timestamp;
use protocol::hosts::{Ask, Known};
use protocol::{Request, Response};
use serde_json::json;

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, say};
use crate::progress::slow;
use crate::table;

/// What says which program a host's command is, and where that goes. No secret is among them.
const KEPT_VARIABLES: [&str; 4] = ["PATH", "KUBECONFIG", "DOCKER_HOST", "DOCKER_CONTEXT"];

/// Put other machines on this one's board
///
/// Their sessions and requests are then in every listing, and every command takes `HOST:SESSION` or `--host HOST`.
/// With no subcommand, this lists the hosts.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add one, or try one again. It needs the same version of fm, and a login that asks nothing
    Add {
        /// What ssh knows it as, such as box or me@box.example.com
        name: String,
        /// In place of `ssh NAME`: any command that runs what follows it there, such as `docker exec -i dev`
        #[arg(last = true, value_name = "COMMAND")]
        command: Vec<String>,
    },
    /// List them, each with how its link stands
    #[command(alias = "list")]
    Ls {
        /// Print one JSON array
        #[arg(long)]
        json: bool,
        /// The same, as none ever ends
        #[arg(short, long, hide = true)]
        all: bool,
    },
    /// Forget one. Its sessions run on
    #[command(alias = "remove")]
    Rm {
        /// Its name
        name: String,
    },
}

pub fn run(daemon: &Daemon, Args { action }: Args) -> Outcome {
    match action.unwrap_or(Action::Ls { json: false, all: false }) {
        Action::Add { name, command } => add(daemon, name, command)?,
        Action::Ls { json, .. } => {
            daemon.ensure_person(Privilege::Hosts)?;
            list(&ask(daemon, Ask::List { with_rows: true })?, json)?
        }
        Action::Rm { name } => drop(daemon.ask(Request::Hosts(Ask::Remove(name)))?),
    }
    Ok(ExitCode::SUCCESS)
}

fn ask(daemon: &Daemon, ask: Ask) -> anyhow::Result<Vec<Known>> {
    let Response::Hosts(known) = daemon.ask(Request::Hosts(ask))? else { return Err(unexpected()) };
    Ok(known)
}

fn add(daemon: &Daemon, name: String, mut command: Vec<String>) -> anyhow::Result<()> {
    // deckd runs it from another folder.
    if let Some(program) = command.first_mut().filter(|it| it.contains('/')) {
        *program = std::path::absolute(&program)?.to_string_lossy().into_owned();
    }
    let env = KEPT_VARIABLES
        .iter()
        .filter_map(|&name| Some((name.to_owned(), std::env::var(name).ok()?)))
        .collect();
    let ssh_agent = std::env::var_os("SSH_AUTH_SOCK").map(Into::into);
    let known = slow("connecting", || ask(daemon, Ask::Add { name, command, env, ssh_agent }));
    let known = known?.pop().ok_or_else(unexpected)?;
    match known.host.trouble() {
        Some(why) => say(format_args!("added, but {why}\nfm keeps trying; `fm host ls` shows how it stands")),
        None => {
            say(format_args!("added {}, which has {}", known.host.name, counted(running(&known), "session")))
        }
    }
    Ok(())
}

fn running(known: &Known) -> usize {
    known.sessions.iter().filter(|it| !it.session.has_ended()).count()
}

fn list(hosts: &[Known], json: bool) -> std::io::Result<()> {
    let why = |host: &Host| if let Reach::Unreachable(why) = &host.reach { Some(why.clone()) } else { None };
    let command = |host: &Host| match host.command.is_empty() {
        true => vec!["ssh".to_owned(), host.name.clone()],
        false => host.command.clone(),
    };
    if json {
        return table::print_json(hosts.iter().map(|it @ Known { host, .. }| {
            json!({
                "name": host.name, "state": host.reach.word(), "why": why(host), "stale_since": host.stale_since,
                "version": host.version, "sessions": running(it), "requests": it.inbox.len(), "command": command(host),
            })
        }));
    } else if hosts.is_empty() {
        say("no hosts; `fm host add NAME` adds one that ssh can reach");
        return Ok(());
    }
    let row = |it @ Known { host, .. }: &Known| {
        [
            host.name.clone(),
            host.reach.word().to_owned(),
            host.stale_since
                .map(|at| format!("{} ago", table::age(at, Timestamp::now())))
                .unwrap_or_default(),
            host.version.clone().unwrap_or_default(),
            running(it).to_string(),
            shell_words::join(command(host)),
        ]
    };
    table::print(["NAME", "STATE", "HEARD", "VERSION", "SESSIONS", "COMMAND"], hosts.iter().map(row))?;
    hosts.iter().filter_map(|it| it.host.trouble()).for_each(say);
    Ok(())
}
