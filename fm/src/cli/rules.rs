use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use fleet::rules::Rule;
use protocol::{Request, Response};

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, say};
use crate::table;

/// List, add or revoke the rules that allow a command without asking
///
/// They are Claude Code's own, in the repository's .claude/settings.local.json, so they hold for a plain `claude`
/// too. Outside a repository, the list is of every one that fm knows.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The repository, if it is not the one that you are in
    #[arg(short, long, value_name = "DIR", global = true)]
    repo: Option<PathBuf>,
    /// List those of every repository that fm knows
    #[arg(short, long, global = true, conflicts_with = "repo")]
    all: bool,
    /// Print one JSON array
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the rules, and what sessions and orders may run until they end
    #[command(alias = "list")]
    Ls,
    /// Allow one exact command from now on. It cannot be a Destructive one
    Add {
        /// The command, in quotes
        command: String,
    },
    /// Take a rule out, whoever wrote it
    #[command(aliases = ["rm", "remove"])]
    Revoke {
        /// The rule as it is listed, or its command
        rule: String,
    },
}

pub fn run(daemon: &Daemon, Args { action, repo, all, json }: Args) -> Outcome {
    let dir = repo.as_deref().unwrap_or(Path::new("."));
    let found = repo::main_path(dir)
        .with_context(|| format!("{} is not in a git repository; name one with --repo", dir.display()));
    let request = match action.unwrap_or(Action::Ls) {
        Action::Add { command } => Request::AddRule { repo: found?, command },
        Action::Revoke { rule } => Request::RevokeRule { repo: found?, rule },
        Action::Ls if repo.is_some() => return list(daemon, Some(found?), json),
        Action::Ls => return list(daemon, found.ok().filter(|_| !all), json),
    };
    daemon.ask(request).map(|_| ExitCode::SUCCESS)
}

fn list(daemon: &Daemon, repo: Option<PathBuf>, json: bool) -> Outcome {
    let Response::Rules { rules, problems } = daemon.ask(Request::Rules { repo })? else {
        return Err(unexpected());
    };
    if json {
        table::print_json(&rules)?;
    } else if rules.is_empty() && problems.is_empty() {
        say("there are no rules; `fm rules add COMMAND` makes one");
    } else {
        let home = std::env::home_dir();
        let row = |Rule { repo, rule, by_hand, session, order }: &Rule| {
            let holder = session.map(|id| id.to_string()).or(order.map(|id| id.to_string()));
            let added =
                holder.map_or(if *by_hand { "by hand" } else { "by fm" }.into(), |id| format!("for {id}"));
            [table::folder(&repo.to_string_lossy(), home.as_deref()), added, rule.clone()]
        };
        table::print(["REPO", "ADDED", "RULE"], rules.iter().map(row))?;
    }
    problems.iter().for_each(say);
    Ok(if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
