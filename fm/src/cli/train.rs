use std::collections::btree_map::Entry;
use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use fleet::SessionId;
use fleet::team::{OrderId, TaskId};
use fleet::text::{counted, one_line, shorten};
use fleet::train::{Change, ChangeId, ChangeState, Pull, Review, ReviewMode, Source, Step};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use protocol::train::Act;
use protocol::{Request, Response, client, settings_file};
use repo::worktree::{Work, work};
use serde::Serialize;

use super::seconds;
use super::send::text_or_stdin;
use crate::daemon::{Daemon, Tries, unexpected};
use crate::failure::{Outcome, print, say, usage};
use crate::train::{LANDS_ON, Train};
use crate::{table, team};

/// List the changes on the merge train, show one, or steer them
///
/// A change is a pinned commit on its way to a branch. It is reviewed, merged with the others that are ready,
/// and checked, and only then does its target move.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Also those that are merged or withdrawn
    #[arg(short, long)]
    all: bool,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// Only this one, such as C2, with its reviews, conflicts, check output and history
    change: Option<ChangeId>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Put committed work on the train, and print the changes' ids
    ///
    /// It needs no further approval to land. What is on the train already moves on to its newest commit.
    Add {
        /// The branch to land on; by default a task's integration branch, or else the base branch
        #[arg(long, value_name = "BRANCH")]
        onto: Option<String>,
        /// Land only once these changes have
        #[arg(long, value_name = "CHANGE", value_delimiter = ',')]
        after: Vec<String>,
        /// Skip the review; the check still runs
        #[arg(long)]
        no_review: bool,
        /// For sessions: only say what would land where, and what uncommitted work would stay behind
        #[arg(long)]
        dry_run: bool,
        /// A branch, a task, an order, a session with a worktree, or a pull request's address or #number
        #[arg(value_name = "SUBJECT", required = true)]
        subjects: Vec<String>,
    },
    /// Start a change over, at its branch's newest commit
    Retry {
        /// Its id, such as C2
        change: ChangeId,
    },
    /// Take a change off the train. Its branch is kept
    Withdraw {
        /// Its id, such as C2
        change: ChangeId,
    },
    /// Approve a change, in place of any reviewer. The check still runs
    Approve {
        /// Refuse unless it is still at this commit, the one that you read
        #[arg(long, value_name = "ID")]
        commit: Option<String>,
        /// Its id, such as C2
        change: ChangeId,
    },
    /// Send a change back to its writer
    Reject {
        /// What is wrong with it; - reads it from standard input
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: String,
        /// Its id, such as C2
        change: ChangeId,
    },
    /// Wait until changes have merged. The exit status is 1 once one has failed, conflicted or been withdrawn
    Wait {
        /// Give up after this time, with exit status 1
        #[arg(long, value_name = "SECS", value_parser = seconds)]
        timeout: Option<Duration>,
        /// By default, all that are on the train now
        #[arg(value_name = "CHANGE")]
        changes: Vec<ChangeId>,
    },
}

/// Scripts rely on these names.
#[derive(Serialize)]
struct Row<'a> {
    id: ChangeId,
    branch: &'a str,
    state: ChangeState,
    target: &'a str,
    target_is_red: bool,
    title: &'a str,
    task: Option<TaskId>,
    order: Option<OrderId>,
    session: Option<SessionId>,
    pull: Option<&'a Pull>,
    commit: &'a str,
    merged_as: Option<&'a str>,
    why: Option<&'a str>,
    after: &'a [ChangeId],
    project: &'a Path,
    repo: &'a Path,
    added_at: Timestamp,
    state_since: Timestamp,
    reviews: &'a [Review],
    conflicts: &'a [String],
    check_session: Option<SessionId>,
    check_output: Option<&'a str>,
    history: &'a [Step],
}

fn row<'a>(train: &'a Train, change: &'a Change) -> Row<'a> {
    Row {
        id: change.id,
        branch: &change.branch,
        state: change.state,
        target: &change.target,
        target_is_red: train.red(change).is_some(),
        title: &change.title,
        task: change.task(),
        order: change.order,
        session: if let Source::Session(id) = change.source { Some(id) } else { None },
        pull: change.pull(),
        commit: &change.commit,
        merged_as: change.merged_as.as_deref(),
        why: change.why.as_deref(),
        after: &change.after,
        project: &change.project,
        repo: &change.repo,
        added_at: change.added_at,
        state_since: change.state_since,
        reviews: &change.reviews,
        conflicts: &change.conflicts,
        check_session: change.check,
        check_output: train.output(change),
        history: &change.history,
    }
}

pub fn run(daemon: &Daemon, Args { action, all, json, change }: Args) -> Outcome {
    let act = match action {
        None => return show(daemon, change, all, json),
        Some(Action::Wait { timeout, changes }) => return wait(daemon, changes, timeout),
        Some(Action::Add { onto, dry_run: true, subjects, .. }) => {
            return super::for_each(subjects, |it| Ok(print(plan(daemon, &it, onto.as_deref())?)?));
        }
        Some(Action::Add { onto, after, no_review, subjects, .. }) => {
            Act::Add { subjects, onto, after, skips_review: no_review }
        }
        Some(Action::Retry { change }) => Act::Retry(change),
        Some(Action::Withdraw { change }) => Act::Withdraw(change),
        Some(Action::Approve { commit, change }) => Act::Approve { id: change, commit },
        Some(Action::Reject { reason, change }) => match text_or_stdin(reason)? {
            reason if reason.trim().is_empty() => return Err(usage("give a reason; its writer gets it")),
            reason => Act::Reject { id: change, reason },
        },
    };
    let is_adding = matches!(act, Act::Add { .. });
    let train = daemon.steer(act)?;
    if is_adding {
        print(train.changes.keys().map(|id| format!("{id}\n")).collect::<String>())?;
        for change in train.changes.values() {
            let Source::Session(id) = change.source else { continue };
            let worktree = daemon.describe(&id.to_string()).ok().and_then(|it| it.session.worktree);
            worktree.and_then(|it| left_behind(&work(&it, &change.commit).ok()?)).inspect(|it| say(it));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// What adding this session would do.
fn plan(daemon: &Daemon, wanted: &str, onto: Option<&str>) -> anyhow::Result<String> {
    let session = daemon.describe(wanted).context("--dry-run is for sessions")?.session;
    let name = one_line(&session.name);
    ensure!(session.post.is_none(), "{name} is part of a team, whose work goes on the train by itself");
    let worktree = session.worktree.with_context(|| format!("{name} has no worktree; add its branch"))?;
    let project = settings_file::project(&daemon.settings, &worktree.repo);
    let target = repo::train::base_branch(&worktree.repo, onto.unwrap_or(&project.base))?;
    let (work, branch) = (work(&worktree, &format!("refs/heads/{target}"))?, one_line(&worktree.branch));
    let left = left_behind(&work).map(|it| format!("\n\n{it}")).unwrap_or_default();
    ensure!(
        work.is_on_branch,
        "{name} has left its branch {branch}; switch back, or add the branch that it is on"
    );
    ensure!(
        work.commits > 0,
        "{name} has committed nothing that {} lacks; have it commit first",
        one_line(&target)
    );
    let review = match project.train.review {
        ReviewMode::Agent | ReviewMode::Qa => "an agent's review",
        ReviewMode::Lead => "the lead's review, or yours if there is no lead",
        ReviewMode::None => "no review",
    };
    let check = match &*project.check {
        "" => "no check is set".to_owned(),
        check => format!("the check `{}`", one_line(check)),
    };
    let commits = counted(work.commits, "commit");
    Ok(format!(
        "From  {branch}, {commits}\n{LANDS_ON}{}\nAfter {review}, and {check}{left}\n",
        one_line(&target)
    ))
}

fn left_behind(work: &Work) -> Option<String> {
    let files = one_line(&fleet::team::words::listed(&work.uncommitted));
    (!work.uncommitted.is_empty()).then(|| format!("What is not committed stays behind: {files}"))
}

fn show(daemon: &Daemon, only: Option<ChangeId>, all: bool, json: bool) -> Outcome {
    let train = daemon.train(only, all)?;
    match (only, train.changes.values().next()) {
        _ if json => table::print_json(train.changes.values().map(|it| row(&train, it)))?,
        (Some(id), Some(change)) => {
            let mut sheet = train.sheet(change, std::env::home_dir().as_deref(), &TimeZone::system());
            sheet
                .extend(change.check.map(|it| ("Check", vec![format!("`fm logs {it}` has all its output")])));
            print(format!("{id} {}\n\n{}", one_line(&change.title), team::text(&sheet)))?
        }
        (_, None) => say("the train is empty; `fm train add BRANCH` puts work on it"),
        _ => list(&train)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn list(train: &Train) -> std::io::Result<()> {
    let now = Timestamp::now();
    let cells = |change: &Change| {
        [
            change.id.to_string(),
            change.state.word().to_owned(),
            table::age(change.state_since, now),
            change.task().map(|it| it.to_string()).unwrap_or_default(),
            shorten(&change.branch, 40),
            shorten(&change.target, 40) + if train.red(change).is_some() { " (red)" } else { "" },
            shorten(&one_line(&change.title), 40),
            shorten(&one_line(change.why.as_deref().unwrap_or_default()), 120),
        ]
    };
    let header = ["ID", "STATE", "FOR", "TASK", "BRANCH", "ONTO", "TITLE", "NOTE"];
    table::print(header, train.changes.values().map(cells))
}

fn wait(daemon: &Daemon, mut ids: Vec<ChangeId>, timeout: Option<Duration>) -> Outcome {
    let (deadline, mut tries) = (timeout.map(|it| Instant::now() + it), Tries::default());
    let mut train = daemon.train(None, false)?;
    if ids.is_empty() {
        ids = train.changes.keys().copied().collect();
    }
    loop {
        let (mut connection, began) = (daemon.open(&Request::Watch)?, Instant::now());
        // What is known from before this connection may be stale.
        train.changes.clear();
        let mut late = None;
        loop {
            let left = deadline.map(|it| it.saturating_duration_since(Instant::now()));
            if let Some(late) = late.as_ref().filter(|_| left.is_some_and(|it| it.is_zero())) {
                bail!("the time is up, and {late}");
            }
            // The first update is always waited for, as it may settle the matter.
            protocol::socket::set_read_timeout(&connection.stream, left.filter(|_| late.is_some()))?;
            match connection.receive() {
                Ok(Response::Update(update)) => train.extend(update.changes, None),
                Ok(Response::Refused(why)) => bail!(why),
                Err(error) if error.kind() == ErrorKind::WouldBlock => continue,
                Err(error) if client::is_lost(&error) => break,
                _ => return Err(unexpected()),
            }
            for &id in &ids {
                if let Entry::Vacant(unknown) = train.changes.entry(id) {
                    unknown.insert(daemon.change(id)?);
                }
            }
            let mut unmerged = ids
                .iter()
                .filter_map(|id| train.changes.get(id))
                .filter(|it| it.state != ChangeState::Merged);
            if let Some(stopped) = unmerged.clone().find(|it| !it.state.is_moving()) {
                bail!("{}; `fm train {}` has the details", standing(stopped), stopped.id);
            }
            let Some(next) = unmerged.next() else { return Ok(ExitCode::SUCCESS) };
            late = Some(standing(next));
        }
        if !tries.note(began) {
            return Err(daemon.keeps_dying());
        }
    }
}

fn standing(change: &Change) -> String {
    let why = change.why.iter().map(|it| format!(": {}", one_line(it)));
    let verb = match change.state {
        ChangeState::Failed => "has",
        ChangeState::Conflict => "has a",
        _ => "is",
    };
    format!("{} {verb} {}{}", change.id, change.state.word(), String::from_iter(why))
}
