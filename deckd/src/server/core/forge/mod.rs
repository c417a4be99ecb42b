//! All that goes through a forge: delivering orders, watching their pull requests, and merging the changes that
//! are pull requests. What is to be done follows from stored state and is harmless to repeat, so a new server
//! simply carries on. A repository has one job under way at a time, as GitHub asks.

mod adding;
mod merging;
mod orders;
mod watching;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use fleet::audit::Action;
use fleet::train::ChangeId;
use forge::watch::{FIRST_PAUSE, pause};
use forge::{Error, Site};
use jiff::{SignedDuration, Timestamp};
use protocol::settings_file;
use protocol::team::Origin;

pub use self::adding::is_pull;
pub use self::orders::Delivery;
use super::Core;
use super::team::Bench;

/// The first pause between two looks, for tests.
const PACE_VARIABLE: &str = "FM_FORGE_POLL_MS";

#[derive(Default)]
pub struct Forge {
    deliveries: BTreeMap<u64, Delivery>,
    /// The repositories that have a job under way.
    busy: HashSet<PathBuf>,
    /// When each repository's rate limit ends.
    limited: HashMap<PathBuf, Timestamp>,
    /// A job with none is due.
    paces: HashMap<Job, Pace>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    /// These two have the key of a delivery.
    Send(u64),
    Look(u64),
    /// With when it was queued, so that one that is tried again is due at once.
    Merge(ChangeId, Timestamp),
}

struct Pace {
    /// How many times in a row it got no further.
    rests: u32,
    due: Timestamp,
}

fn first_pause() -> SignedDuration {
    let set = std::env::var(PACE_VARIABLE).ok().and_then(|it| it.parse::<u32>().ok());
    set.map_or(FIRST_PAUSE, |it| SignedDuration::from_millis(it.into()))
}

impl Forge {
    /// Whether the project's environment is still needed.
    pub fn has_work_in(&self, project: &Path) -> bool {
        self.deliveries.values().any(|it| it.project == project)
    }

    pub fn is_delivering(&self, order: fleet::team::OrderId) -> bool {
        self.deliveries.values().any(|it| it.order == order)
    }

    /// Puts a job off, for longer each time. Returns how often it has been.
    fn rest(&mut self, job: Job) -> u32 {
        let rests = self.paces.get(&job).map_or(0, |it| it.rests);
        self.paces
            .insert(job, Pace { rests: rests + 1, due: Timestamp::now() + pause(first_pause(), rests) });
        rests + 1
    }
}

impl Core {
    /// Starts the jobs that are due. Returns when the next is.
    pub(super) fn settle_forge(&mut self, now: Timestamp) -> Option<Timestamp> {
        let (mut later, jobs) = (Vec::new(), [self.delivery_jobs(), self.merge_jobs()].concat());
        self.forge.paces.retain(|job, _| jobs.iter().any(|it| it.0 == *job));
        self.forge.limited.retain(|_, until| *until > now);
        for (job, repo) in jobs {
            let limit = self.forge.limited.get(&repo).copied();
            limit
                .into_iter()
                .for_each(|until| self.explain_job(job, format!("waits, as {}", Error::Limited(until))));
            match self.forge.paces.get(&job).map(|it| it.due).max(limit).filter(|&due| due > now) {
                Some(due) => later.push(due),
                None if self.forge.busy.contains(&repo) => {}
                None => match job {
                    Job::Send(key) => self.send_order(key),
                    Job::Look(key) => self.look_at_pull(key),
                    Job::Merge(id, _) => self.judge_pull(id),
                },
            }
        }
        later.into_iter().min()
    }

    fn explain_job(&mut self, job: Job, why: String) {
        match job {
            Job::Send(key) => self.explain_delivery(key, &why),
            Job::Look(_) => {}
            Job::Merge(id, _) => self.yard.train.explain(id, Some(why)),
        }
    }

    fn may_push(&self, project: &Path) -> bool {
        settings_file::project(&self.settings, project).train.may_push
    }

    fn ask_to_push(&mut self, project: &Path, summary: &str) {
        let body = "fm may then push the branches of this project's orders, and open, update and merge pull requests \
                    as you, with your own git and gh. It never forces a push. A merge that a lead asks for still \
                    needs your approval each time.";
        self.propose_setting(project, "pull_requests", "true", summary, body);
    }

    /// An allowed one needs no call, as what waits for the setting goes on by itself.
    pub(super) fn pushing_denied(&mut self, project: &Path) {
        let why = "the person did not allow pull requests for this project";
        self.end_deliveries_of(project, why);
        self.withdraw_leads_pulls(project, why);
    }

    fn project_bench(&mut self, project: &Path, repo: &Path, origin: Option<Origin>) -> Bench {
        let recipe = self.environment_for(project, origin);
        self.bench(repo, recipe.as_deref())
    }

    /// Does `work` on another thread once all that led to it is stored.
    fn at_site<T: Send + 'static>(
        &self,
        bench: Bench,
        work: impl FnOnce(&Site) -> Result<T, Error> + Send + 'static,
        then: impl FnOnce(&mut Core, Result<T, Error>) + 'static,
    ) {
        let shared = self.shared.clone();
        let work = async move {
            let _ = shared.archive.confirm(true).await;
            let work = move || work(&Site { workshop: &bench.workshop(), repo: &bench.repo });
            let outcome = tokio::task::spawn_blocking(work).await;
            outcome.unwrap_or_else(|_| Err(Error::Passing("deckd failed at it; see its log".into())))
        };
        self.then(work, then);
    }

    /// As [`Core::at_site`], as the repository's one job. One that meets the rate limit is simply due after that.
    fn begin_job<T: Send + 'static>(
        &mut self,
        project: &Path,
        repo: &Path,
        work: impl FnOnce(&Site) -> Result<T, Error> + Send + 'static,
        then: impl FnOnce(&mut Core, Result<T, Error>) + 'static,
    ) {
        if let Some(id) = self.proposal(project, "pull_requests").filter(|_| self.may_push(project)) {
            self.withdraw_request(id, Action::Expired, "pull_requests has been turned on");
        }
        let own = repo.to_owned();
        self.forge.busy.insert(own.clone());
        let bench = self.project_bench(project, repo, None);
        self.at_site(bench, work, move |core, outcome| {
            core.forge.busy.remove(&own);
            match outcome {
                Err(Error::Limited(until)) => drop(core.forge.limited.insert(own, until)),
                outcome => then(core, outcome),
            }
        });
    }
}
