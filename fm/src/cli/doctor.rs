use std::process::ExitCode;

use crate::daemon::Daemon;
use crate::doctor::{self, Finding, Level};
use crate::failure::{Outcome, print};
use crate::table;

/// Check Claude Code, git, deckd and the set-up, and say how to fix what is wrong
///
/// Each finding is ok, advice or a problem, and only a problem makes the exit status 1. This does not start
/// deckd.
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(daemon: &Daemon, Args { json }: Args) -> Outcome {
    let findings = doctor::examine(daemon);
    print(match json {
        true => serde_json::to_string(&findings)? + "\n",
        false => table::render(findings.iter().flat_map(rows), None),
    })?;
    let has_problem = findings.iter().any(|finding| finding.level == Level::Problem);
    Ok(if has_problem { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn rows(finding: &Finding) -> impl Iterator<Item = [String; 3]> {
    let level = match finding.level {
        Level::Ok => "ok",
        Level::Advice => "advice",
        Level::Problem => "PROBLEM",
    };
    let fix = finding.fix.as_ref().map(|fix| [String::new(), String::new(), format!("fix: {fix}")]);
    [[level.to_owned(), finding.check.to_owned(), finding.summary.clone()]].into_iter().chain(fix)
}
