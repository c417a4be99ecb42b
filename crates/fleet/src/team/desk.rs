//! A project's desk: what waits for its lead, whichever session that is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Recipe;
use crate::message::MessageId;
use crate::navi::AskId;
use crate::navi::projects::Merges;
use crate::request::RequestId;

/// With no lead to take them, older wakes are dropped, and the lead is told how many.
pub const MAX_WAKES: usize = 200;
/// A message holds wakes up to this size, and always one.
const MAX_MESSAGE_BYTES: usize = 40_000;
/// Tasks that end together wake their lead together.
const GATHER: SignedDuration = SignedDuration::from_millis(500);
/// A message's receipt may come after it was given up on.
const RETRY: SignedDuration = SignedDuration::from_secs(45);
const MAX_RETRY: SignedDuration = SignedDuration::from_mins(10);
/// Answered questions that `get_answer` still knows.
const MAX_ANSWERED: usize = 50;

/// It is stored as JSON, and never sent to a client.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Desk {
    /// Its key in the store.
    pub key: u64,
    pub project: PathBuf,
    /// How tasks are started. It holds the person's environment, so it is kept only while one is open.
    pub recipe: Option<Arc<Recipe>>,
    /// From `fm lead --no-plan`.
    pub skips_plan: bool,
    /// The person has been asked about the repository's usual check.
    pub was_offered_check: bool,
    wakes: Vec<Wake>,
    dropped: usize,
    /// The wakes that are on their way to the lead, until it has confirmed them.
    pub posted: Option<Posted>,
    asked: Vec<Asked>,
    pub merges: Merges,
    /// The Navi's alone: when news of an ask last began a turn of its, and that ask's round.
    pub round: Option<(Timestamp, u32)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wake {
    pub at: Timestamp,
    pub topic: Topic,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    News,
    /// A task needs its lead.
    Question,
    Answer(RequestId),
    /// For a lead, a message of the Navi's; for the Navi, news of one.
    Ask(AskId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Posted {
    pub message: MessageId,
    pub at: Timestamp,
    pub wakes: Vec<Wake>,
}

impl Posted {
    /// For a message that has failed. A lead that stayed parked could not be resumed, which seldom mends by
    /// itself, so the pause doubles with each try, up to a limit.
    pub fn retry_at(&self, is_parked: bool) -> Timestamp {
        let first = self.wakes.first().filter(|_| is_parked);
        self.at + first.map_or(RETRY, |it| self.at.duration_since(it.at).clamp(RETRY, MAX_RETRY))
    }
}

/// A call of `ask_user`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    pub id: RequestId,
    /// The key of the call.
    pub key: u64,
    pub questions: Vec<String>,
    /// One answer for each question, or the reason for giving none.
    pub reply: Option<Result<Vec<String>, String>>,
}

impl Desk {
    pub fn new(key: u64, project: &Path) -> Desk {
        Desk { key, project: project.to_owned(), ..Desk::default() }
    }

    pub fn add(&mut self, wake: Wake) {
        self.wakes.push(wake);
        let over = self.wakes.len().saturating_sub(MAX_WAKES);
        self.dropped += self.wakes.drain(..over).count();
    }

    pub fn has_wakes(&self) -> bool {
        !self.wakes.is_empty()
    }

    /// Whether a wake with this text has yet to go out.
    pub fn holds(&self, text: &str) -> bool {
        self.wakes.iter().any(|it| it.text == text)
    }

    /// Whether a wake waits that somebody is held up by.
    pub fn is_pressing(&self) -> bool {
        self.wakes.iter().any(|it| it.topic != Topic::News)
    }

    pub fn due(&self) -> Option<Timestamp> {
        let first = self.wakes.first()?.at;
        let has_answer = self.wakes.iter().any(|it| matches!(it.topic, Topic::Answer(_)));
        Some(if has_answer { first } else { first + GATHER })
    }

    /// As many of the oldest as fit in one message.
    pub fn take_wakes(&mut self) -> Vec<Wake> {
        let mut bytes = 0;
        let fits = |it: &&Wake| {
            bytes += it.text.len();
            bytes <= MAX_MESSAGE_BYTES
        };
        let count = self.wakes.iter().take_while(fits).count().max(1).min(self.wakes.len());
        let mut taken: Vec<Wake> = self.wakes.drain(..count).collect();
        if let Some(at) = taken.first().map(|it| it.at).filter(|_| self.dropped > 0) {
            let count = std::mem::take(&mut self.dropped);
            let text = format!("[fm] {count} earlier notes were dropped. `agents` has every task's result.");
            taken.insert(0, Wake { at, topic: Topic::News, text });
        }
        taken
    }

    /// `send` stores a message with this text. If it cannot, the wakes stay.
    pub fn post(&mut self, at: Timestamp, send: impl FnOnce(&str) -> Option<MessageId>) {
        let wakes = self.take_wakes();
        match send(&wakes.iter().map(|it| &*it.text).collect::<Vec<_>>().join("\n\n")) {
            Some(message) => self.posted = Some(Posted { message, at, wakes }),
            None => drop(self.wakes.splice(..0, wakes)),
        }
    }

    /// For a message that did not arrive.
    pub fn take_back(&mut self) {
        self.wakes.splice(..0, self.posted.take().into_iter().flat_map(|it| it.wakes));
    }

    /// The lead has this answer from a tool, so no wake repeats it.
    pub fn drop_wake_for(&mut self, id: RequestId) {
        self.wakes.retain(|it| it.topic != Topic::Answer(id));
    }

    pub fn asked(&self) -> &[Asked] {
        &self.asked
    }

    pub fn add_asked(&mut self, asked: Asked) {
        let mut over = self.asked.iter().filter(|it| it.reply.is_some()).count().saturating_sub(MAX_ANSWERED);
        self.asked.retain(|it| {
            let goes = over > 0 && it.reply.is_some();
            over -= usize::from(goes);
            !goes
        });
        self.asked.push(asked);
    }

    pub fn asked_mut(&mut self, id: RequestId) -> Option<&mut Asked> {
        self.asked.iter_mut().find(|it| it.id == id)
    }
}
