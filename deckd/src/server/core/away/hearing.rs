//! What a host says. It is believed only about the tasks that are placed on it, and acts only as one of those.

use anyhow::{Context, anyhow};
use fleet::team::placing::{Report, Told};
use fleet::team::slots::Offer;
use fleet::team::{Actor, Task, TaskId, words};
use fleet::text::{one_line, shorten};
use fleet::tools::args::RequestReview;
use jiff::Timestamp;
use protocol::Response;
use protocol::team::ToolCall;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::server::core::channel::{Down, Question, Up};
use crate::server::core::requests::Step;
use crate::server::core::team::Pending;
use crate::server::core::{Answer, Core};

const MAX_SLOTS: usize = 1000;
/// Of a transcript's entries, as JSON.
const MAX_ENTRIES_BYTES: usize = 400_000;
const NOT_PLACED: &str = "your task is no longer placed on this host; end your turn";

impl Core {
    pub(super) fn hear_host(&mut self, host: &str, message: Up) {
        match message {
            Up::Offer(offer) => self.take_slots(host, offer),
            Up::Report(report) => self.take_report(host, report.made_safe()),
            Up::Gone { key, starts } => {
                if self.placed_on(host, key).and_then(Task::away).is_some_and(|it| it.asked.starts == starts)
                {
                    self.evict(host, key, &format!("{host} has lost its record of it"));
                }
            }
            Up::Ask { number, key, question } => self.answer_host(host, number, key, question),
            Up::Entries(number, entries) => {
                let reading = self.away.links.get_mut(host).and_then(|it| it.readings.remove(&number));
                let Some((id, call)) = reading else { return };
                let entries =
                    entries.map_err(|why| anyhow!("{id} on {host}: {}", shorten(&one_line(&why), 300)));
                let result = entries.map(|entries| json!({"taskId": id, "entries": entries}));
                call.show(result.and_then(|it| {
                    Some(it)
                        .filter(|it| it.to_string().len() <= MAX_ENTRIES_BYTES)
                        .context("its host sent too much")
                }));
            }
        }
    }

    fn take_slots(&mut self, host: &str, Offer { slots, trouble }: Offer) {
        let keys =
            self.away.placed.keys().copied().filter(|&key| self.placed_on(host, key).is_some()).collect();
        let Some(link) = self.away.links.get_mut(host) else { return };
        let trouble = trouble.map(|it| format!("{host} {}", shorten(&one_line(&it), 300)));
        if link.offer.replace(Offer { slots: slots.min(MAX_SLOTS), trouble }).is_none() {
            link.channel.send(Down::Only(keys));
            self.away.retries.remove(host);
        }
        self.reschedule();
    }

    fn take_report(&mut self, host: &str, mut report: Report) {
        let (key, now) = (report.key, Timestamp::now());
        let Some((id, post)) = self.placed_on(host, key).map(|it| (it.id, it.post())) else { return };
        let Some(spent) = self.team.roster.take_report(id, &report, now) else { return };
        self.book_for(post, now, spent.usd(), spent.tokens);
        // Before the verdict, as they may say what the end of its turn means.
        for (key, told) in std::mem::take(&mut report.told) {
            if self.team.roster.edit_away(id, |away| away.note_told(key)) != Some(true) {
                continue;
            }
            match told {
                Told::Call { name, arguments } => {
                    self.take_kept_call(id, ToolCall { name, arguments, key, origin: None })
                }
                Told::Missed { why, text } => self
                    .team
                    .roster
                    .wake_about(id, |task| words::missed(task, &shorten(&why, 300), &text, now)),
            }
        }
        self.away.links.get_mut(host).into_iter().for_each(|it| _ = it.reports.insert(key, report.clone()));
    }

    /// Its task was told that it would be passed on, so it has to hear of a refusal.
    fn take_kept_call(&mut self, id: TaskId, call: ToolCall) {
        let name = shorten(&one_line(&call.name), 40);
        if let Ok(Answer::Reply(Response::Refused(why))) = self.call_as(id, call).try_recv() {
            let text = format!(
                "[fm] Your call of {name}, which was kept while the link was down, was refused: {why}"
            );
            if self.team.roster.task(id).is_some_and(|it| it.state.holds_slot()) {
                self.hand_to_task(id, &text, "", Timestamp::now());
            }
        }
    }

    /// Who calls comes from the task's own record.
    fn call_as(&mut self, id: TaskId, call: ToolCall) -> oneshot::Receiver<Answer> {
        let (answer, answered) = oneshot::channel();
        let actor = self.team.roster.task(id).map(|task| Actor {
            role: task.kind.role(),
            // It is not the person, and has no session here.
            session: Some(self.free_id()),
            task: Some(id),
            project: Some(task.project.clone()),
        });
        self.run_tool(Ok(actor), call, answer);
        answered
    }

    fn answer_host(&mut self, host: &str, number: u64, key: u64, question: Question) {
        let Some(send) = self.away.links.get(host).map(|it| it.channel.sender()) else { return };
        let Some((id, post)) = self.placed_on(host, key).map(|it| (it.id, it.post())) else {
            return send(Down::Answer(number, Err(NOT_PLACED.into())));
        };
        let step = match question {
            Question::Recall(part) => {
                self.recall_memory(&post, part).unwrap_or_else(|why| Step::Now(why.into()))
            }
            Question::Tool { name, arguments, key } => {
                // If the link breaks before the answer, the host keeps the call and tells it again.
                if crate::server::core::guests::only_tells(&name) {
                    self.team.roster.edit_away(id, |away| away.note_told(key));
                }
                let answered = self.call_as(id, ToolCall { name, arguments, key, origin: None });
                Step::Later(Box::pin(async { answered.await.map_or(Response::Done, response_of) }))
            }
        };
        tokio::task::spawn_local(async move {
            let response = match step {
                Step::Later(response) => response.await,
                Step::Now(answer) => response_of(answer),
                _ => Response::Done,
            };
            send(Down::Answer(
                number,
                match response {
                    Response::Tool(result) => Ok(result),
                    Response::Text(text) => Ok(Value::String(text)),
                    Response::Refused(why) => Err(why),
                    _ => Err("deckd could not answer; try again".into()),
                },
            ))
        });
    }

    /// It is answered once the caller's commits are here.
    pub(in crate::server::core) fn review_from_afar(&mut self, args: RequestReview, call: Pending) {
        let task = call.actor.task.and_then(|id| self.team.roster.task(id));
        match task.and_then(|it| Some((it.away()?.key, self.away.links.get_mut(it.host.as_ref()?)?))) {
            Some((key, link)) => drop(link.submissions.insert(key, (args, call))),
            None => call.show(Err(anyhow!(NOT_PLACED))),
        }
        self.stir_away();
    }

    /// For a task that has been placed on `host`.
    pub(in crate::server::core) fn read_transcript_on(
        &mut self,
        host: &str,
        id: TaskId,
        last: usize,
        call: Pending,
    ) {
        let key = self.team.roster.task(id).and_then(Task::away).map(|it| it.key);
        match (key, self.out_of_touch(host), self.away.links.get_mut(host)) {
            (Some(key), None, Some(link)) => {
                let number = fastrand::u64(..);
                link.readings.insert(number, (id, call));
                link.channel.send(Down::Read { number, key, last });
            }
            (Some(_), why, _) => call.show(Err(anyhow!("{}; try again later", why.unwrap_or_default()))),
            (None, ..) => {
                call.show(Err(anyhow!("{id} is no longer placed on {host}; `agents` has its result")))
            }
        }
    }
}

/// A channel sends nothing before it is stored.
fn response_of(answer: Answer) -> Response {
    match answer {
        Answer::Reply(response) | Answer::Commit(response) => response,
        _ => Response::Done,
    }
}
