//! The agents' tools for reviews and the train.

use anyhow::{Context, bail, ensure};
use fleet::team::{Actor, Role};
use fleet::tools::args::{ChangeEnqueue, Report, RequestReview, ReviewAgent, ReviewRead};
use fleet::train::{Awaited, Change, ChangeId, Finding, Review, Reviewer, words};
use jiff::Timestamp;
use protocol::team::Origin;
use serde_json::{Value, json};

use super::adding::Wish;
use crate::server::core::Core;
use crate::server::core::team::Pending;
use crate::server::core::team::lean;

const MAX_READ: usize = 20;

pub fn heading(change: &Change) -> Value {
    lean(
        json!({"changeId": change.id, "state": change.state, "target": change.target, "commit": change.commit, "why": change.why}),
        "",
    )
}

impl Core {
    fn describe_change(&mut self, id: ChangeId, next: &str) -> anyhow::Result<Value> {
        self.settle_train(Timestamp::now());
        let mut result = heading(self.change(id)?);
        result["next"] = next.into();
        Ok(result)
    }

    pub(in crate::server::core) fn take_enqueue(
        &mut self,
        args: ChangeEnqueue,
        origin: Option<Origin>,
        call: Pending,
    ) {
        let subject = Vec::from_iter(args.pr_url.clone().or(args.branch.clone()));
        self.draft_pulls(&call.actor.clone(), &subject, origin.clone(), move |core, pulls| {
            let result = pulls.and_then(|pulls| core.change_enqueue(&call.actor, args, pulls, origin));
            core.conclude_call(call, result);
        });
    }

    fn change_enqueue(
        &mut self,
        actor: &Actor,
        args: ChangeEnqueue,
        pulls: Vec<Change>,
        origin: Option<Origin>,
    ) -> anyhow::Result<Value> {
        let ChangeEnqueue { pr_url, branch, task_id, workstream_id, after } = args;
        let subject =
            pr_url.or(branch).or(task_id.map(|id| id.to_string())).or(workstream_id.map(|id| id.to_string()));
        let subject = subject
            .context("give taskId, branch or prUrl; or workstreamId alone, for that order's own branch")?;
        let ids =
            self.enqueue(actor, &[subject], &Wish { order: workstream_id, after, pulls, ..Wish::default() })?;
        self.keep_environment(&ids, origin);
        self.describe_change(
            *ids.first().context("nothing was added")?,
            "A message tells you when it has landed, or cannot.",
        )
    }

    pub(in crate::server::core) fn request_review(
        &mut self,
        actor: &Actor,
        args: &RequestReview,
    ) -> anyhow::Result<Value> {
        let task = self.team.roster.own_task(actor).map_err(anyhow::Error::msg)?.id;
        let id = self.submit(task)?;
        args.summary.iter().for_each(|summary| self.team.roster.note(task, summary, Timestamp::now()));
        self.describe_change(
            id,
            "Only what you had committed is in it. End your turn; a message comes if it is sent back.",
        )
    }

    pub(in crate::server::core) fn report(&mut self, actor: &Actor, args: Report) -> anyhow::Result<Value> {
        let task = self.team.roster.own_task(actor).map_err(anyhow::Error::msg)?;
        let (id, now) = (task.id, Timestamp::now());
        ensure!(
            !task.run.has_reported,
            "you have reported already, and a verdict stands; put anything more in your last message"
        );
        let findings: Vec<Finding> = args
            .findings
            .into_iter()
            .map(|it| Finding { path: it.path, line: it.line, text: it.text, is_blocking: it.blocking })
            .collect();
        let count = |is_blocking| findings.iter().filter(|it| it.is_blocking == is_blocking).count() as u32;
        let (blocking, non_blocking) = (args.blocking.max(count(true)), args.non_blocking.max(count(false)));
        let (commit, by) = (task.run.since.clone(), Reviewer::Task(id));
        // One that the lead started, with a prompt of its own, can stop a change but not pass it.
        let is_read = |it: &&Change| blocking > 0 && it.repo == task.repo && it.commit == commit;
        let change = task.run.judges.or(self.yard.train.open().find(is_read).map(|it| it.id));
        let review = Review { at: now, commit, by, blocking, non_blocking, summary: args.summary, findings };
        let note = format!(
            "reported {blocking} blocking and {non_blocking} other findings: {}",
            words::review_text(&review)
        );
        change.map(|change| self.take_review(change, review)).transpose()?;
        self.team.roster.edit(id, |task| task.run.has_reported = true);
        self.team.roster.note(id, &note, now);
        Ok(lean(
            json!({"changeId": change, "blocking": blocking, "next": "Recorded. End your turn with your verdict."}),
            "",
        ))
    }

    pub(in crate::server::core) fn review_agent(
        &mut self,
        actor: &Actor,
        args: &ReviewAgent,
    ) -> anyhow::Result<Value> {
        let wanted = args.change_id.map(|id| id.to_string()).or(args.task_id.map(|id| id.to_string()));
        let change = self.find_change(actor, &wanted.context("give taskId or changeId")?)?;
        let (id, by) = (change.id, if actor.is_person() { Reviewer::Person } else { Reviewer::Lead });
        if args.approve && by == Reviewer::Lead {
            let why = change.why.as_deref().unwrap_or(change.state.word());
            ensure!(
                change.awaited == Some(Awaited::Lead),
                "{id} does not wait for your approval ({why}); you may still send it back"
            );
            let is_unheard =
                self.team.roster.desk(&change.project).is_some_and(|it| it.holds(&words::for_lead(change)));
            if is_unheard && args.commit.is_none() {
                bail!(
                    "{id} is at {:.12}, which you have not been told of; read that, and give it as commit",
                    change.commit
                );
            }
        }
        let notes = (!args.approve)
            .then(|| args.notes.as_deref().context("notes must say what its writer is to change"))
            .transpose()?;
        self.give_verdict(id, by, args.commit.as_deref(), notes)?;
        self.describe_change(
            id,
            if args.approve {
                "A message tells you when it has landed."
            } else {
                "Its writer has your notes."
            },
        )
    }

    pub(in crate::server::core) fn review_read(
        &self,
        actor: &Actor,
        args: &ReviewRead,
    ) -> anyhow::Result<Value> {
        let train = &self.yard.train;
        let changes: Vec<&Change> = match &args.pr {
            Some(wanted) => vec![self.find_change(actor, wanted)?],
            None if actor.role == Role::Lead => {
                let project = actor.project().map_err(anyhow::Error::msg)?;
                train.open().rev().filter(|it| it.project == project).take(MAX_READ).collect()
            }
            None => {
                let task = self.team.roster.own_task(actor).map_err(anyhow::Error::msg)?;
                let judged = task.run.judges.and_then(|id| train.get(id));
                judged.or(train.of_task(task.reviewed_task().unwrap_or(task.id))).into_iter().collect()
            }
        };
        let review = |it: &Review| json!({"by": it.by.to_string(), "commit": it.commit, "blocking": it.blocking, "nonBlocking": it.non_blocking, "text": words::review_text(it)});
        let row = |change: &&Change| {
            let (mut row, shown) = (heading(change), if changes.len() == 1 { 3 } else { 1 });
            (row["title"], row["taskId"], row["conflicts"]) =
                (json!(change.title), json!(change.task()), json!(change.conflicts));
            row["reviews"] = change.reviews.iter().rev().take(shown).map(review).collect();
            let writer = change
                .task()
                .filter(|_| actor.role == Role::Reviewer)
                .and_then(|id| self.team.roster.task(id));
            row["writerWasAsked"] = json!(writer.map(|it| &it.prompt));
            row["checkOutput"] = json!(Some(&change.log).filter(|it| !it.is_empty() && changes.len() == 1));
            lean(row, "reviews")
        };
        Ok(json!({"changes": changes.iter().map(row).collect::<Value>()}))
    }
}
