//! Saying what should be, with the commits going out before that and coming back before a verdict.

use std::os::unix::net::UnixStream;

use anyhow::anyhow;
use fleet::host;
use fleet::team::placing::{Placement, Want};
use fleet::team::{Task, TaskId};
use jiff::Timestamp;
use protocol::guests::{CopyName, RECEIVE, UPLOAD};
use protocol::hosts::Service;
use repo::worktree::Workshop;

use crate::server::core::Core;
use crate::server::core::channel::{Commission, Down};
use crate::server::outfitting::Kit;

/// On one link. A failure may be only the first sign that the link has broken.
const GIT_TRIES: u32 = 3;
/// Of the commits that come back at once, as git packs them.
const MAX_FETCH_MB: u64 = 1024;

impl Core {
    pub(super) fn settle_placed(&mut self, host: &str, key: u64, now: Timestamp) {
        let Some(task) = self.placed_on(host, key) else { return };
        if task.state.holds_slot() && !task.run.mail.is_empty() {
            self.team.roster.edit(task.id, |task| task.post_letters(false, false));
        }
        if self.out_of_touch(host).is_none() {
            self.settle_submission(host, key, now);
            self.settle_verdict(host, key, now);
            self.send_placement(host, key, now);
        }
        self.explain_placed(host, key);
    }

    /// Deals with a verdict that is awaited, or first brings its commits back.
    fn settle_verdict(&mut self, host: &str, key: u64, now: Timestamp) -> Option<()> {
        let task = self.placed_on(host, key)?;
        let (id, away, report) = (task.id, task.away()?, self.away.links.get(host)?.reports.get(&key)?);
        let report = away.awaits(report).then(|| report.clone())?;
        if !away.needs_fetch(&report) {
            self.conclude_verdict(id, &report);
            return None;
        }
        let name = host.to_owned();
        self.bring_back(host, key, now, move |core, fetched| match fetched {
            Ok(()) => core.conclude_verdict(id, &report),
            Err(why) => {
                core.team.roster.edit_away(id, |away| away.heard = away.heard.max(report.number));
                core.fail_placed(
                    id,
                    &format!("its commits are on {name}, and could not be brought back: {why}"),
                );
            }
        })
    }

    /// Brings back what a writer has committed, and then puts that up for review.
    fn settle_submission(&mut self, host: &str, key: u64, now: Timestamp) -> Option<()> {
        let (name, wanted) = (host.to_owned(), self.away.links.get(host)?.submissions.get(&key)?.1.key);
        self.bring_back(host, key, now, move |core, fetched| {
            // A later call may be about later commits.
            let link = core.away.links.get_mut(&name);
            let waiting = link.and_then(|it| it.submissions.extract_if(|_, it| it.1.key == wanted).next());
            let Some((_, (args, call))) = waiting else { return };
            let fetched = fetched.map_err(|why| anyhow!("your commits could not be fetched: {why}"));
            let result = fetched.and_then(|()| core.request_review(&call.actor, &args));
            core.conclude_call(call, result);
        })
    }

    fn bring_back(
        &mut self,
        host: &str,
        key: u64,
        now: Timestamp,
        then: impl FnOnce(&mut Core, Result<(), String>) + 'static,
    ) -> Option<()> {
        let task = self.placed_on(host, key)?;
        let (id, away) = (task.id, task.away()?);
        let (repo, branch, last) = (task.repo.clone(), away.branch.clone(), away.fetched.clone());
        let fetch = move |workshop: &Workshop, socket| {
            workshop.bring_back(&repo, socket, key, &branch, last.as_deref(), MAX_FETCH_MB)
        };
        self.exchange(host, key, UPLOAD, now, fetch, move |core, fetched| {
            let noted =
                fetched.map(|tip| _ = core.team.roster.edit_away(id, |away| away.fetched = Some(tip)));
            then(core, noted)
        })
    }

    fn conclude_verdict(&mut self, id: TaskId, report: &fleet::team::placing::Report) {
        let now = Timestamp::now();
        if self.team.roster.take_verdict(id, report, now) {
            self.recall_question(id, now);
            self.hand_in(id);
        }
        self.team.roster.edit(id, |task| task.post_letters(false, false));
        self.stir_train();
        self.reschedule();
    }

    fn fail_placed(&mut self, id: TaskId, why: &str) {
        if self.team.roster.task(id).is_some_and(|it| it.state.holds_slot()) {
            self.team.roster.fail(id, why, Timestamp::now());
            self.reschedule();
        }
    }

    fn send_placement(&mut self, host: &str, key: u64, now: Timestamp) -> Option<()> {
        let (task, link) = (self.placed_on(host, key)?, self.away.links.get(host)?);
        let (id, away, order) = (task.id, task.away()?, self.team.roster.order(task.order)?);
        let placement = Placement {
            hold: self.budget_hold(&task.project, Some(task.order)).filter(|_| task.state.holds_slot()),
            booked: self.is_under_budget(&task.post()).then_some(away.booked.micro_usd),
            ..task.placement(order.is_open())?
        };
        let works = placement.want == Want::Work;
        let start =
            if works && away.taken.starts < away.asked.starts { Some(away.start.clone()?) } else { None };
        if works && away.has_news() && link.pushed.get(&key) != Some(&away.asked) {
            // Those that its prompt or a message may tell it to compare with, or to merge.
            let cut = order.cut(&task.repo).into_iter().flat_map(|it| [it.branch.clone(), it.base.clone()]);
            let change =
                task.run.judges.or(task.change.map(|it| it.0)).and_then(|it| self.yard.train.get(it));
            let branches: Vec<String> = cut.chain(change.map(|it| it.target.clone())).collect();
            let starts: Vec<String> =
                start.into_iter().flat_map(|it| it.merge.into_iter().chain([it.from])).collect();
            let (repo, asked, name, is_start) =
                (task.repo.clone(), away.asked, host.to_owned(), !starts.is_empty());
            let push = move |workshop: &Workshop, socket| workshop.send(&repo, socket, &branches, &starts);
            return self.exchange(host, key, RECEIVE, now, push, move |core, pushed| match pushed {
                Err(why) if is_start => {
                    core.fail_placed(id, &format!("its start could not be sent to {name}: {why}"))
                }
                // A message is better late than never, with its commits or without.
                _ => {
                    core.away.links.get_mut(&name).into_iter().for_each(|it| _ = it.pushed.insert(key, asked))
                }
            });
        }
        if link.sent.get(&key) == Some(&placement) {
            return None;
        }
        let commission = match start.map(|start| Ok((start, self.kit_for(task)?))).transpose() {
            Ok(parts) => parts.map(|(start, kit)| (sent_form(task), start, kit)),
            Err::<_, anyhow::Error>(why) => {
                self.fail_placed(id, &format!("it could not be started: {why:#}"));
                return None;
            }
        };
        let commission = commission.map(|(task, start, kit)| {
            Commission { copy: CopyName::of(self.home_for(host), &task.repo), task, start, kit }.into()
        });
        let link = self.away.links.get_mut(host)?;
        link.sent.insert(key, placement.clone());
        link.channel.send(Down::Place(placement, commission));
        None
    }

    fn kit_for(&self, task: &Task) -> anyhow::Result<Kit> {
        Kit::choose(&self.shared.paths, &task.post(), &task.repo, None)
    }

    /// Runs git against the host's copy of the task's repository, if it is that one's turn. `then` hears of a failure
    /// only once it has been tried enough.
    fn exchange<T: Send + 'static>(
        &mut self,
        host: &str,
        key: u64,
        service: &str,
        now: Timestamp,
        work: impl FnOnce(&Workshop, UnixStream) -> Result<T, repo::Error> + Send + 'static,
        then: impl FnOnce(&mut Core, Result<T, String>) + 'static,
    ) -> Option<()> {
        if let Some(&(_, at)) = self.away.links.get(host)?.failures.get(&key).filter(|it| now < it.1) {
            self.look_again_at(at);
            return None;
        }
        let task = self.placed_on(host, key).filter(|_| !self.away.busy.contains(host))?;
        let (project, repo, host) = (task.project.clone(), task.repo.clone(), host.to_owned());
        let command = CopyName::of(self.home_for(&host), &repo).command(service);
        let (socket, recipe) =
            (self.tunnel(&host, Service::Program(command)), self.environment_for(&project, None));
        let bench = self.bench(&repo, recipe.as_deref());
        self.away.busy.insert(host.clone());
        let work = move || Ok(work(&bench.workshop(), socket.map_err(anyhow::Error::msg)?)?);
        self.on_thread(work, move |core, outcome| {
            core.away.busy.remove(&host);
            core.stir_away();
            let mut link = core.away.links.get_mut(&host);
            let count = link.as_mut().and_then(|it| it.failures.remove(&key)).map_or(1, |it| it.0 + 1);
            let may_pass =
                |why: &anyhow::Error| !matches!(why.downcast_ref(), Some(repo::Error::TooLarge(_)));
            if outcome.as_ref().is_err_and(may_pass) && count < GIT_TRIES {
                link.map(|it| it.failures.insert(key, (count, Timestamp::now() + host::backoff(count))));
            } else if core.placed_on(&host, key).is_some() {
                then(core, outcome.map_err(|why| format!("{why:#}")));
            }
        });
        None
    }
}

/// What of a task its host needs.
fn sent_form(task: &Task) -> Task {
    let mut sent = Task {
        repo: task.repo.clone(),
        prompt: task.prompt.clone(),
        kind: task.kind,
        profile: task.profile.clone(),
        depends_on: task.depends_on.clone(),
        paths: task.paths.clone(),
        ..Task::new(task.id, task.order, task.project.clone(), &task.title, task.created_at)
    };
    (sent.run.reviews, sent.run.is_qa) = (task.run.reviews.clone(), task.run.is_qa);
    sent
}
