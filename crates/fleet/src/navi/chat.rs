//! Searching and reading all that was said in the Navi's conversations.

use std::ops::Range;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};

use crate::search::{Matcher, Query};
use crate::text::{one_line, shorten};
use crate::tools::args::{ChatRead, ChatSearch};

const PAGE: usize = 20;
/// On each side of the message that is read.
const NEIGHBOURS: usize = 5;
/// Of a message among others, and of one by itself. Claude Code would put a longer result in a file, out of
/// the Navi's reach.
const MAX_CHARS: usize = 1500;
const MAX_WHOLE_CHARS: usize = 40_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    Person,
    Navi,
    /// A wake.
    Fm,
}

#[derive(Debug)]
pub struct Said {
    pub id: String,
    pub at: Timestamp,
    pub author: Author,
    pub text: String,
}

/// Oldest first.
pub struct Chat(Vec<Said>);

impl Said {
    fn row(&self, text: String) -> Value {
        json!({"id": self.id, "at": self.at, "author": self.author, "text": text})
    }
}

impl Chat {
    /// A conversation that was branched off has a copy of what came before.
    pub fn new(mut all: Vec<Said>) -> Chat {
        all.sort_by_key(|it| it.at);
        all.dedup_by(|one, other| one.at == other.at && one.text == other.text);
        Chat(all)
    }

    fn position(&self, parameter: &str, id: &str) -> Result<usize, String> {
        self.0.iter().position(|it| it.id.eq_ignore_ascii_case(id.trim())).ok_or_else(|| {
            format!("{parameter}: there is no message {}; give an id from chat_search", one_line(id))
        })
    }

    pub fn search(&self, args: &ChatSearch) -> Result<Value, String> {
        let matcher = |word: &str| Matcher::new(&Query { text: word.to_lowercase(), is_regex: false });
        let words: Result<Vec<Matcher>, _> = args.words.split_whitespace().map(matcher).collect();
        let words = words.map_err(|why| format!("words: {why}"))?;
        let from =
            args.from.as_deref().map_or(Ok(Timestamp::MIN), |it| span("from", it).map(|it| it.start))?;
        let to = args.to.as_deref().map_or(Ok(Timestamp::MAX), |it| span("to", it).map(|it| it.end))?;
        if to <= from {
            return Err("from is later than to; swap them".into());
        }
        let end = args.before.as_deref().map_or(Ok(self.0.len()), |id| self.position("before", id))?;
        let mut hits = self.0[..end].iter().rev().filter(|it| (from..to).contains(&it.at)).filter_map(|it| {
            let mut around: Vec<String> =
                words.iter().map(|word| word.snippet(&it.text)).collect::<Option<_>>()?;
            around.dedup();
            Some(it.row(shorten(&around.join(" … "), MAX_CHARS / 3)))
        });
        let page: Vec<Value> = hits.by_ref().take(PAGE).collect();
        Ok(json!({"messages": page, "more": hits.next().is_some()}))
    }

    pub fn read(&self, args: &ChatRead) -> Result<Value, String> {
        let at = self.position("messageId", &args.message_id)?;
        let [before, after] = [args.before, args.after].map(|it| it.unwrap_or(NEIGHBOURS));
        let max = if before + after == 0 { MAX_WHOLE_CHARS } else { MAX_CHARS };
        let around = self.0.iter().take(at + after + 1).skip(at.saturating_sub(before));
        Ok(json!({"messages": around.map(|it| it.row(shorten(&it.text, max))).collect::<Value>()}))
    }
}

/// All of a day, or of the second that starts at a time. With no offset it is in UTC.
fn span(parameter: &str, text: &str) -> Result<Range<Timestamp>, String> {
    let text = text.trim();
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let is_day = !text.contains(['T', 't', ' ']) && text.parse::<Date>().is_ok();
    let length = SignedDuration::from_secs(if is_day { 24 * 60 * 60 } else { 1 });
    let start = text.parse::<Timestamp>().ok().or_else(in_utc);
    start.map(|it| it..it.checked_add(length).unwrap_or(Timestamp::MAX)).ok_or_else(|| {
        format!(
            "{parameter} is \"{}\"; give a day, such as 2026-10-20, or a time, such as 2026-10-20T09:00:00Z",
            one_line(text)
        )
    })
}
