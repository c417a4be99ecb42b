//! Getting each change its verdict: from a reviewer, the lead or the person.

use anyhow::ensure;
use fleet::audit::Action;
use fleet::request::answer::Answer;
use fleet::request::{Content, Format, Kind};
use fleet::team::{Brief, Gate, Mover, Order, OrderId, Task, TaskKind, TaskState};
use fleet::text::one_line;
use fleet::train::{
    Awaited, Change, ChangeId, ChangeState, Need, Review, ReviewMode, Reviewer, Source, words,
};
use fleet::{SessionId, message};
use jiff::Timestamp;
use protocol::settings_file;
use protocol::vault::sinks;

use super::Projects;
use crate::server::core::Core;

/// A request is stored and sent whole.
const MAX_DIFF_BYTES: usize = 4 << 20;

impl Core {
    pub(super) fn tend_reviews(&mut self, projects: &mut Projects, now: Timestamp) {
        let waiting = self.yard.train.open().filter(|it| it.state == ChangeState::Reviewing);
        for id in waiting.map(|it| it.id).collect::<Vec<_>>() {
            self.mind_reviewer(id, projects, now);
            let Some(change) = self.yard.train.get(id) else { continue };
            let mode = projects.of(&self.settings, &change.repo).train.review;
            match change.need(mode, self.lead_of(&change.project).is_some()) {
                Need::Nothing => {}
                Need::Queue => self.yard.train.step(id, ChangeState::Queued, Mover::Deckd, "", now),
                Need::Reviewer => self.start_reviewer(&change.clone(), mode == ReviewMode::Qa, now),
                Need::Lead => {
                    self.tell_lead(&change.project.clone(), words::for_lead(change));
                    self.await_verdict(id, Awaited::Lead, "waits for the lead's review".into());
                }
                Need::Person if self.yard.in_hand.insert(id) => {
                    let Change { repo, target, commit, .. } = change.clone();
                    let (state, pinned) = (self.shared.paths.state.clone(), commit.clone());
                    let read =
                        move || repo::train::diff_without(&repo, &target, &pinned, &sinks::listed(&state));
                    self.on_train_thread(read, move |core, diff| {
                        core.ask_to_land(id, &commit, diff.map_err(|error| error.to_string()))
                    });
                }
                Need::Person => {}
            }
        }
    }

    fn await_verdict(&mut self, id: ChangeId, awaited: Awaited, why: String) {
        self.yard.train.edit(id, |change| (change.awaited, change.why) = (Some(awaited), Some(why)));
    }

    /// Sees to it that a verdict that is waited for can still come.
    fn mind_reviewer(&mut self, id: ChangeId, projects: &mut Projects, now: Timestamp) {
        let Some(change) = self.yard.train.get(id) else { return };
        let (mode, has_lead) =
            (projects.of(&self.settings, &change.repo).train.review, self.lead_of(&change.project).is_some());
        let task = match change.awaited {
            Some(Awaited::Reviewer(_)) if mode == ReviewMode::None => None,
            Some(Awaited::Reviewer(task)) => self.team.roster.task(task),
            Some(Awaited::Lead) if mode != ReviewMode::Lead || !has_lead => None,
            _ => return,
        };
        let Some(task) = task else {
            return self.yard.train.step(id, ChangeState::Reviewing, Mover::Deckd, "", now);
        };
        let reviewer = task.id;
        match task.state {
            TaskState::Queued | TaskState::Running => {}
            TaskState::Idle if has_lead => {}
            TaskState::Done if !task.run.was_reminded => {
                self.team.roster.edit(reviewer, |task| task.run.was_reminded = true);
                self.hand_to_task(
                    reviewer,
                    "[fm] Your review counts only through the report tool. Call it now.",
                    "it gave no verdict",
                    now,
                );
            }
            state => {
                let said = task
                    .result
                    .as_deref()
                    .or(task.why.as_deref())
                    .map(|it| fleet::text::shorten(&one_line(it), 300));
                let why = format!(
                    "its reviewer {reviewer} is {} with no verdict: {}",
                    state.word(),
                    said.unwrap_or_default()
                );
                self.yard.train.leave_to_person(id, &why);
                self.release(Awaited::Reviewer(reviewer), now);
            }
        }
    }

    fn start_reviewer(&mut self, change: &Change, is_qa: bool, now: Timestamp) {
        let earlier = change.reviewers.last().and_then(|&id| self.team.roster.task(id)).map(|it| it.order);
        let order = change.order.or(earlier).unwrap_or_else(|| self.open_review_order(change, now));
        let title = fleet::text::shorten(&format!("Review {} {}", change.id, one_line(&change.title)), 80);
        let mut task = Task::new(self.team.roster.next_task(), order, change.project.clone(), &title, now);
        (task.kind, task.repo, task.prompt) =
            (TaskKind::Review, change.repo.clone(), words::for_reviewer(change));
        (task.run.reviews, task.run.judges, task.run.is_qa) =
            (Some(change.commit.clone()), Some(change.id), is_qa);
        let reviewer = task.id;
        self.team.roster.queue(task, Mover::Deckd, "", now);
        self.yard.train.edit(change.id, |change| change.reviewers.push(reviewer));
        self.await_verdict(change.id, Awaited::Reviewer(reviewer), format!("{reviewer} is reviewing it"));
    }

    /// Every task has an order, so a change that has none gets one for its reviewers.
    fn open_review_order(&mut self, change: &Change, now: Timestamp) -> OrderId {
        let (id, title) = (self.team.roster.next_order(), format!("Review {}", one_line(&change.title)));
        let goal = format!("{} can land on {}.", change.branch, change.target);
        self.team.roster.add_order(Order {
            id,
            project: change.project.clone(),
            title,
            text: String::new(),
            brief: Brief { goal, ..Brief::default() },
            plan: None,
            gate: Gate::Off,
            cuts: Vec::new(),
            opened_at: now,
            closed: None,
            charter: None,
        });
        id
    }

    pub(super) fn release(&mut self, awaited: Awaited, now: Timestamp) {
        match awaited {
            Awaited::Person(request) => {
                self.withdraw_request(request, Action::Expired, "its change has moved on")
            }
            Awaited::Reviewer(id)
                if self.team.roster.task(id).is_some_and(|it| it.state.is_open() && !it.run.has_reported) =>
            {
                self.stop_task(id, Mover::Deckd, "its verdict is no longer needed", now)
            }
            Awaited::Reviewer(_) | Awaited::Lead => {}
        }
    }

    /// Whose row on the board a request about this change is shown with.
    pub(super) fn spokesman(&self, change: &Change) -> Option<SessionId> {
        match change.source {
            Source::Session(id) if self.present.contains_key(&id) => Some(id),
            _ => self.lead_of(&change.project).map(|it| it.id),
        }
    }

    pub(super) fn ask_to_land(&mut self, id: ChangeId, commit: &str, diff: Result<String, String>) {
        self.yard.in_hand.remove(&id);
        let Some(change) = self.yard.train.get(id).filter(|it| it.commit == commit) else { return };
        let mode = settings_file::project(&self.settings, &change.repo).train.review;
        if change.need(mode, self.lead_of(&change.project).is_some()) != Need::Person {
            return;
        }
        let mut notes = vec![format!("{} at {commit:.8}", change.branch)];
        notes.extend(change.doubt.clone());
        notes.extend(
            change.last_review().map(|it| format!("review by {}: {}", it.by, words::review_text(it))),
        );
        let mut body = diff.unwrap_or_else(|why| format!("Its diff cannot be read: {why}"));
        if body.len() > MAX_DIFF_BYTES {
            body.truncate(body.floor_char_boundary(MAX_DIFF_BYTES));
            notes.push(format!(
                "only the first {} MB of its diff are here; `fm diff {id}` has all of it",
                MAX_DIFF_BYTES >> 20
            ));
        }
        let summary = format!("land {id} on {}: {}", one_line(&change.target), one_line(&change.title));
        let content = Content { kind: Kind::Landing(id), summary, body, format: Format::Diff, notes };
        let request = self.open_tool_request(self.spokesman(change), content);
        self.await_verdict(
            id,
            Awaited::Person(request),
            format!("waits for the person's approval ({request})"),
        );
    }

    pub(in crate::server::core) fn landing_answered(&mut self, id: ChangeId, answer: &Answer) {
        // Its request is withdrawn whenever it moves, so none of these can be refused.
        let _ = match answer {
            Answer::Deny(None) => self.withdraw(id, "refused by the person", Timestamp::now()),
            Answer::Deny(Some(reason)) => self.give_verdict(id, Reviewer::Person, None, Some(reason)),
            Answer::Allow(_) | Answer::Reply(_) => self.give_verdict(id, Reviewer::Person, None, None),
        };
    }

    /// `commit` is the start of the one that was read. With no `objection` it is an approval.
    pub(super) fn give_verdict(
        &mut self,
        id: ChangeId,
        by: Reviewer,
        commit: Option<&str>,
        objection: Option<&str>,
    ) -> anyhow::Result<()> {
        let change = self.change(id)?;
        let commit = commit
            .map(str::trim)
            .filter(|read| read.len() < 4 || !change.commit.starts_with(read))
            .unwrap_or(&change.commit);
        let is_mendable = change.state == ChangeState::Conflict || !change.log.is_empty();
        ensure!(
            objection.is_some() || !is_mendable,
            "{id} did not land, as {}; an approval does not mend that",
            change.why.as_deref().unwrap_or("it failed")
        );
        let summary = objection.map(message::clean).transpose()?.unwrap_or_default();
        let (blocking, findings) = (objection.is_some().into(), Vec::new());
        self.take_review(
            id,
            Review {
                at: Timestamp::now(),
                commit: one_line(commit),
                by,
                blocking,
                non_blocking: 0,
                summary,
                findings,
            },
        )
    }

    pub(super) fn take_review(&mut self, id: ChangeId, review: Review) -> anyhow::Result<()> {
        let (rounds, now) =
            (settings_file::project(&self.settings, &self.change(id)?.repo).train.rounds, review.at);
        self.yard.train.judge(id, review, rounds, now).map_err(anyhow::Error::msg)
    }
}
