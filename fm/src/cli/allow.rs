use fleet::request::RequestId;
use fleet::request::answer::{Answer, Manner};
use fleet::text::one_line;

use super::answer::give;
use super::for_each;
use crate::daemon::Daemon;
use crate::failure::{Outcome, say};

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
    /// Such as Q7
    #[arg(required_unless_present = "safe", value_name = "REQUEST")]
    requests: Vec<RequestId>,
}

pub fn run(daemon: &Daemon, Args { confirm, safe, session, order, mut requests }: Args) -> Outcome {
    requests.sort();
    requests.dedup();
    let manner = Manner {
        is_confirmed: confirm,
        is_routine: safe || requests.len() > 1,
        for_session: session,
        for_order: order,
    };
    let mut covered: Vec<_> = requests.into_iter().map(|id| (id, String::new())).collect();
    if covered.is_empty() {
        let routine = daemon.inbox(None)?.into_iter().filter(|it| it.request.is_routine());
        covered.extend(
            routine.map(|it| {
                (it.request.id, format!(": {}  {}", one_line(&it.name), it.request.content.summary))
            }),
        );
        if covered.is_empty() {
            say("no Safe permission is waiting");
        }
    }
    for_each(covered, |(id, what)| give(daemon, id, Answer::Allow(manner), &what))
}
