//! A guest's tools and memory, which are at its home, and its transcript, which is here.

use anyhow::Context;
use fleet::SessionId;
use fleet::team::placing::Told;
use protocol::Response;
use protocol::team::Recall;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::server::core::channel::{Question, Up};
use crate::server::core::requests::Step;
use crate::server::core::team::last_entries;
use crate::server::core::{Answer, Core};

/// On one link.
const MAX_ASKED: usize = 256;
const OUT_OF_TOUCH: &str = "the link to your lead's machine is down";

/// A question that the home has yet to answer.
pub struct Asked {
    key: u64,
    question: Question,
    reply: oneshot::Sender<Answer>,
}

/// Whether this tool's caller needs no answer to go on.
pub fn only_tells(tool: &str) -> bool {
    ["ask_lead", "update_task", "report"].contains(&tool)
}

impl Asked {
    pub fn answer(self, result: Result<Value, String>) {
        let response = match (result, self.question) {
            (Err(why), _) => Response::Refused(why),
            (Ok(Value::String(text)), Question::Recall(_)) => Response::Text(text),
            (Ok(result), _) => Response::Tool(result),
        };
        let _ = self.reply.send(Answer::Reply(response));
    }
}

impl Core {
    pub(in crate::server::core) fn relay_recall(&mut self, session: SessionId, part: Recall) -> Step {
        let (reply, replied) = oneshot::channel();
        self.ask_home(session, Question::Recall(part), reply);
        Step::Later(Box::pin(async {
            if let Ok(Answer::Reply(response)) = replied.await { response } else { Response::Done }
        }))
    }

    pub(in crate::server::core) fn ask_home(
        &mut self,
        session: SessionId,
        question: Question,
        reply: oneshot::Sender<Answer>,
    ) {
        let Some(guest) = self.guests.of(session) else { return };
        let (key, home) = (guest.stay.report.key, guest.home);
        match self.guests.links.get_mut(&home).filter(|it| it.asked.len() < MAX_ASKED) {
            Some(link) => {
                link.last_number += 1;
                link.channel.send(Up::Ask { number: link.last_number, key, question: question.clone() });
                link.asked.insert(link.last_number, Asked { key, question, reply });
            }
            None => self.do_without_home(Asked { key, question, reply }, false),
        }
    }

    /// Keeps a call that only tells, and refuses any other.
    pub(super) fn do_without_home(&mut self, Asked { key, question, reply }: Asked, was_sent: bool) {
        let is_kept = match question {
            Question::Tool { name, arguments, key: call } if only_tells(&name) => {
                self.guests.edit(key, |stay| stay.keep(call, Told::Call { name, arguments })) == Some(true)
            }
            _ => false,
        };
        let next = format!(
            "Kept: {OUT_OF_TOUCH}, and this is passed on when it is back. Carry on as if it had been."
        );
        let _ = reply.send(match (is_kept, was_sent) {
            (true, _) => Answer::Commit(Response::Tool(json!({"next": next}))),
            (false, true) => format!(
                "{OUT_OF_TOUCH}, and this may or may not have got there; carry on, and try again later"
            )
            .into(),
            (false, false) => format!("{OUT_OF_TOUCH}; carry on, and try again later").into(),
        });
    }

    pub(super) fn read_for_home(&mut self, home: u64, number: u64, key: u64, last: usize) {
        let Some(send) = self.guests.links.get(&home).map(|it| it.channel.sender()) else { return };
        let session =
            self.guests.all.get(&key).filter(|it| it.home == home).and_then(|it| it.stay.task.session);
        let path = session.and_then(|id| self.transcript_file(id));
        let read = move || {
            last_entries(&path.context("it has no conversation")?, last)
                .context("its transcript cannot be read")
        };
        self.on_thread(read, move |_, entries| {
            send(Up::Entries(number, entries.map_err(|it| it.to_string())))
        });
    }
}
