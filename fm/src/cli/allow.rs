use std::process::ExitCode;
use std::time::Duration;

use fleet::request::RequestId;
use fleet::request::answer::{Answer, Manner};
use fleet::text::one_line;
use protocol::{Paths, Request, Response};

use super::answer::give;
use super::for_each;
use crate::daemon::Daemon;
use crate::failure::{Outcome, report, say};
use crate::remote::{self, Asked, Remote};

/// How long `--safe` waits for a host whose link fails while it answers.
const PATIENCE: Duration = Duration::from_secs(10);

/// Allow a request, once
///
/// Safe requests may be allowed together. A Caution one is allowed by itself, and a Destructive one by itself
/// and with --confirm. This returns when the answer has landed; if it does not, the request stays open.
#[derive(clap::Args)]
pub struct Args {
    /// You have read this Destructive request, and mean it
    #[arg(long)]
    confirm: bool,
    /// Allow every Safe permission that is waiting, or those of the named ones that are Safe
    #[arg(long, conflicts_with_all = ["session", "order", "confirm"])]
    safe: bool,
    /// Also allow this exact command, in this folder, for the rest of its session
    #[arg(long)]
    session: bool,
    /// Also allow this exact command to every task of its order, each in its own worktree
    #[arg(long, conflicts_with = "session")]
    order: bool,
    /// Others are being allowed with it, on other hosts
    #[arg(long, hide = true)]
    together: bool,
    /// Such as Q7, or box:Q7
    #[arg(required_unless_present = "safe", value_name = "REQUEST")]
    requests: Vec<RequestId>,
}

pub fn run(daemon: &Daemon, Args { confirm, safe, session, order, together, mut requests }: Args) -> Outcome {
    requests.sort();
    requests.dedup();
    let manner = Manner {
        is_confirmed: confirm,
        is_routine: safe || together || requests.len() > 1,
        for_session: session,
        for_order: order,
    };
    let mut covered: Vec<_> = requests.into_iter().map(|id| (id, String::new())).collect();
    let mut hosts = Vec::new();
    if covered.is_empty() {
        let known = remote::hosts(&daemon.paths, false)?;
        let asked = Asked::new(&daemon.paths, &known, remote::PATIENCE, has_routine);
        hosts.extend(asked.answers("is left out").into_iter().filter(|it| it.1).map(|it| it.0));
        let routine = daemon.inbox(None)?.into_iter().filter(|it| it.request.is_routine());
        covered.extend(
            routine.map(|it| {
                (it.request.id, format!(": {}  {}", one_line(&it.name), it.request.content.summary))
            }),
        );
        if covered.is_empty() && hosts.is_empty() {
            say("no Safe permission is waiting");
        }
    }
    let (paths, is_success) =
        (&daemon.paths, |outcome: Outcome| outcome.unwrap_or_else(|it| report(&it)) == ExitCode::SUCCESS);
    let allow_at = |host| {
        is_success(Remote::new(paths, host, &["allow", "--safe"]).and_then(|it| it.within(PATIENCE).run()))
    };
    let went_well = std::thread::scope(|scope| {
        let others = Vec::from_iter(hosts.iter().map(|host| scope.spawn(move || allow_at(host))));
        let here = is_success(for_each(covered, |(id, what)| give(daemon, id, Answer::Allow(manner), &what)));
        others.into_iter().fold(here, |so_far, it| it.join().unwrap_or(false) && so_far)
    });
    Ok(if went_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn has_routine(paths: &Paths, host: &str) -> anyhow::Result<bool> {
    let (response, _) = remote::converse(paths, host, &Request::Inbox { only: None })?;
    Ok(matches!(response, Response::Inbox(all) if all.iter().any(|it| it.request.is_routine())))
}
