//! Messages to a session: stored first, typed when nothing is in the way, and never typed twice.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::SessionId;
use crate::text::is_hidden;

/// Claude Code takes this much in one prompt, and so does one argument of a program.
pub const MAX_BYTES: usize = 100_000;
/// For one session.
pub const MAX_WAITING: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MessageId(pub u64);

impl std::fmt::Display for MessageId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "M{}", self.0)
    }
}

impl std::str::FromStr for MessageId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<MessageId, &'static str> {
        text.trim_start_matches(['M', 'm'])
            .parse()
            .map(MessageId)
            .map_err(|_| "a message's id looks like M7; `fm messages` lists them")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    Waiting,
    /// This is committed before the first byte is typed. Such a message never goes back to waiting
    /// unless it is certain that none was.
    Typing,
    Delivered,
    Failed,
    Cancelled,
}

impl Delivery {
    pub fn word(self) -> &'static str {
        match self {
            Delivery::Waiting => "waiting",
            Delivery::Typing => "typing",
            Delivery::Delivered => "delivered",
            Delivery::Failed => "failed",
            Delivery::Cancelled => "cancelled",
        }
    }

    pub fn is_open(self) -> bool {
        matches!(self, Delivery::Waiting | Delivery::Typing)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Text,
    /// A leading `/` or `!` is meant.
    Command,
    /// The session's first prompt, which is an argument and not typed.
    Task,
}

/// Only the person's own messages reach an agent that is held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sender {
    #[default]
    Person,
    Fm,
    /// fm's too. It continues a turn that a hold cut short, and is dropped if another turn comes first.
    Hold,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub id: MessageId,
    pub session: SessionId,
    pub text: String,
    pub form: Form,
    pub delivery: Delivery,
    /// What it waits for, or why it failed.
    pub why: Option<String>,
    /// By the sender's clock, which makes it the mark of a request that is being repeated.
    pub sent_at: Timestamp,
    pub typed_at: Option<Timestamp>,
    /// It was typed during a turn, and Claude Code may still have it only in its own queue.
    #[serde(default)]
    pub is_queued: bool,
    /// The turn is yet to be interrupted for it.
    #[serde(default)]
    pub is_urgent: bool,
    #[serde(default)]
    pub sender: Sender,
}

impl Message {
    /// One that waits, and has yet to be given its id.
    pub fn new(session: SessionId, text: String, form: Form, sent_at: Timestamp) -> Message {
        let (id, delivery) = (MessageId(0), Delivery::Waiting);
        Message {
            id,
            session,
            text,
            form,
            delivery,
            why: None,
            sent_at,
            typed_at: None,
            is_queued: false,
            is_urgent: false,
            sender: Sender::Person,
        }
    }

    pub fn can_be_held(&self) -> bool {
        self.sender != Sender::Person && self.delivery == Delivery::Waiting
    }

    /// Whether a prompt with this fingerprint, submitted at `at`, is this message. A receipt may come
    /// after waiting for it was given up.
    pub fn is_confirmed_by(&self, prompt: u64, at: Timestamp) -> bool {
        matches!(self.delivery, Delivery::Typing | Delivery::Failed)
            && self.typed_at.is_some_and(|typed| typed <= at)
            && fingerprint(&self.text) == prompt
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TextError {
    #[error("there is no text to send")]
    Empty,
    #[error("the text is over the limit of {MAX_BYTES} bytes; put it in a file, and send the file's name")]
    TooLong,
    #[error("line {line} has the control character {}, which would act as a key; take it out, or use `fm keys`", .found.escape_unicode())]
    Control { line: usize, found: char },
}

/// `text` as it can be sent: with plain line ends, and without the invisible characters that Claude Code
/// would stop to ask about.
pub fn clean(text: &str) -> Result<String, TextError> {
    if text.len() > MAX_BYTES {
        return Err(TextError::TooLong);
    }
    let mut text = text.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n");
    for (line, row) in (1..).zip(text.lines()) {
        if let Some(found) = row.chars().find(|&c| c.is_control() && c != '\t') {
            return Err(TextError::Control { line, found });
        }
    }
    text.retain(|c| c.is_control() || !is_hidden(c));
    // Claude Code composes accents too, and the receipt has to match.
    let text: String = text.nfc().collect();
    Some(text.trim_start_matches('\n').trim_end().to_owned())
        .filter(|text| !text.is_empty())
        .ok_or(TextError::Empty)
}

/// Of the letters and digits alone, since Claude Code tidies spaces and escapes. It is stored, so it is
/// FNV-1a and not a hash that may change.
pub fn fingerprint(text: &str) -> u64 {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .fold(0xcbf2_9ce4_8422_2325, |hash, c| (hash ^ u64::from(c)).wrapping_mul(0x100_0000_01b3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cleaned_as_people_save_it_and_keys_are_refused() {
        assert_eq!(clean("\u{feff}\r\n  a\tb\r\n\r\nc\u{200b}\r\n").as_deref(), Ok("  a\tb\n\nc"));
        assert_eq!(clean("a\nb\x1b[201~\r"), Err(TextError::Control { line: 2, found: '\x1b' }));
        assert_eq!(
            (clean(" \n"), clean(&"x".repeat(MAX_BYTES + 1))),
            (Err(TextError::Empty), Err(TextError::TooLong))
        );
    }

    #[test]
    fn a_fingerprint_sees_past_spacing_but_not_past_words() {
        assert_eq!(fingerprint("\\/a\tb "), fingerprint("/a    b"));
        assert_ne!(fingerprint("merge"), fingerprint("merge only if"));
    }
}
