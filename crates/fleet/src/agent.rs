//! What is known of the Claude Code in a session, and how its reports add to that.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::State;
use crate::activity::{Failure, Need, Phase, Seen, Sign, Turn, Witnesses};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Agent {
    pub witnesses: Witnesses,
    /// `/clear` starts another. The current one is last.
    pub conversations: Vec<Conversation>,
    /// When the current one became so.
    switched_at: Option<Timestamp>,
    /// The process whose reports count. One that it starts may inherit its hooks.
    pub pid: Option<u32>,
    /// The tool and its subject, the question, or its last words.
    pub doing: Option<Seen<String>>,
    pub model: Option<Seen<String>>,
    pub permission_mode: Option<Seen<String>>,
    /// The mode that its flags and settings gave it.
    first_permission_mode: Option<String>,
    pub context_percent: Option<Seen<f64>>,
    pub version: Option<String>,
    /// Whether the last turn left shells, subagents or timers behind.
    pub has_background_work: Option<Seen<bool>>,
    /// US dollars by Claude Code's own count. Empty while it has given none.
    pub spend: BTreeMap<Date, f64>,
    /// The state of the files that changes are counted from.
    pub baseline: Option<String>,
    pub checkout: Option<Checkout>,
    /// When a tool that can change files last ran, and when the files were last looked at.
    pub edited_at: Option<Timestamp>,
    pub surveyed_at: Option<Timestamp>,
    pub worked_at: Option<Timestamp>,
    pub prompted_at: Option<Timestamp>,
    pub reviewed_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    pub id: String,
    pub transcript: String,
    /// Claude Code cannot resume one that never had a prompt.
    pub prompted: bool,
    pub tokens: Tokens,
    /// Claude Code's running total, which carries over a resume.
    total_usd: Option<Seen<f64>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
}

impl Tokens {
    /// What it has grown by.
    pub fn since(self, before: Tokens) -> Tokens {
        Tokens {
            input: self.input.saturating_sub(before.input),
            output: self.output.saturating_sub(before.output),
            cache_read: self.cache_read.saturating_sub(before.cache_read),
            cache_write: self.cache_write.saturating_sub(before.cache_write),
        }
    }

    pub fn share(self, shares: u64) -> Tokens {
        let Tokens { input, output, cache_read, cache_write } = self;
        let [input, output, cache_read, cache_write] =
            [input, output, cache_read, cache_write].map(|it| it / shares.max(1));
        Tokens { input, output, cache_read, cache_write }
    }
}

impl std::iter::Sum for Tokens {
    fn sum<I: Iterator<Item = Tokens>>(all: I) -> Tokens {
        all.fold(Tokens::default(), |sum, it| Tokens {
            input: sum.input.saturating_add(it.input),
            output: sum.output.saturating_add(it.output),
            cache_read: sum.cache_read.saturating_add(it.cache_read),
            cache_write: sum.cache_write.saturating_add(it.cache_write),
        })
    }
}

/// The session's checkout, against its baseline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkout {
    pub top: String,
    pub branch: Option<String>,
    pub files: usize,
    pub added: usize,
    pub removed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    Fresh,
    Resumed,
}

/// What one hook, or one call of the status line, tells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub pid: Option<u32>,
    pub conversation: String,
    pub transcript: String,
    /// This conversation has become the session's.
    pub opening: Option<Opening>,
    pub signs: Vec<Sign>,
    pub doing: Option<String>,
    /// The [`crate::message::fingerprint`] of a prompt that was submitted.
    pub prompt: Option<u64>,
    pub may_have_edited: bool,
    pub has_background_work: Option<bool>,
    pub model: Option<String>,
    pub permission_mode: Option<String>,
    pub context_percent: Option<f64>,
    pub version: Option<String>,
    pub total_usd: Option<f64>,
}

impl Agent {
    pub fn conversation(&self) -> Option<&Conversation> {
        self.conversations.last()
    }

    pub fn tokens(&self) -> Tokens {
        self.conversations.iter().map(|it| it.tokens).sum()
    }

    pub fn cost_usd(&self) -> Option<f64> {
        self.spend.values().copied().reduce(|sum, day| sum + day)
    }

    pub fn note_permission_mode(&mut self, at: Timestamp, mode: &str) {
        self.first_permission_mode.get_or_insert_with(|| mode.to_owned());
        Seen::offer(&mut self.permission_mode, at, mode.to_owned());
    }

    /// The mode that the person has switched it to, if they have.
    pub fn chosen_permission_mode(&self) -> Option<&str> {
        Some(self.permission_mode.as_ref()?.what.as_str())
            .filter(|&mode| Some(mode) != self.first_permission_mode.as_deref())
    }

    /// Forgets what was true only of the process that has gone.
    pub fn forget_process(&mut self) {
        (self.witnesses, self.pid, self.has_background_work) = Default::default();
    }

    /// Takes a report made at `at`, on `day`. Returns false if it is some other Claude's.
    pub fn take(&mut self, at: Timestamp, day: Date, report: &Report) -> bool {
        if self.pid.zip(report.pid).is_some_and(|(own, theirs)| own != theirs) || !self.enter(at, report) {
            return false;
        }
        self.pid = self.pid.or(report.pid);
        self.count(&report.conversation, at, day, report.total_usd);
        let Some(current) = self.conversations.last_mut().filter(|it| it.id == report.conversation) else {
            return true;
        };

        let works = report.signs.contains(&Sign::Turn(Turn::Working));
        current.prompted |= works || report.signs.contains(&Sign::Turn(Turn::Over));
        self.worked_at = self.worked_at.max(Some(at).filter(|_| works));
        self.prompted_at = self.prompted_at.max(report.prompt.map(|_| at));
        self.edited_at = self.edited_at.max(Some(at).filter(|_| report.may_have_edited));
        report.signs.iter().for_each(|sign| self.witnesses.hear(at, sign.clone()));
        offer(&mut self.doing, at, &report.doing);
        offer(&mut self.model, at, &report.model);
        report.permission_mode.iter().for_each(|mode| self.note_permission_mode(at, mode));
        offer(&mut self.context_percent, at, &report.context_percent);
        offer(&mut self.has_background_work, at, &report.has_background_work);
        self.version = report.version.clone().or(self.version.take());
        true
    }

    /// Makes the report's conversation the current one if it says so, and returns whether it is one of ours.
    fn enter(&mut self, at: Timestamp, report: &Report) -> bool {
        let known = self.conversations.iter().position(|it| it.id == report.conversation);
        let switches = report.opening.is_some() && Some(at) > self.switched_at;
        if switches || self.conversations.is_empty() {
            let mut conversation =
                known.map(|index| self.conversations.remove(index)).unwrap_or_else(|| Conversation {
                    id: report.conversation.clone(),
                    total_usd: (report.opening == Some(Opening::Fresh)).then_some(Seen { at, what: 0.0 }),
                    ..Conversation::default()
                });
            conversation.transcript = report.transcript.clone();
            conversation.prompted |= report.opening == Some(Opening::Resumed);
            self.conversations.push(conversation);
            self.switched_at = self.switched_at.max(Some(at).filter(|_| switches));
            return true;
        }
        known.is_some()
    }

    /// Books what a conversation's total has grown by. The first total of a resumed one was spent elsewhere.
    pub fn count(&mut self, conversation: &str, at: Timestamp, day: Date, total_usd: Option<f64>) {
        let conversation = self.conversations.iter_mut().find(|it| it.id == conversation);
        let Some((conversation, total)) = conversation.zip(total_usd.filter(|total| total.is_finite()))
        else {
            return;
        };
        let before = conversation.total_usd.as_ref().map_or(total, |it| it.what);
        if Seen::offer(&mut conversation.total_usd, at, total) && (total > before || self.spend.is_empty()) {
            *self.spend.entry(day).or_default() += (total - before).max(0.0);
        }
    }

    /// As [`Agent::count`], for the total that Claude Code wrote down as it left. An earlier process may have written it.
    pub fn count_last(&mut self, conversation: &str, at: Timestamp, day: Date, total_usd: Option<f64>) {
        let known =
            self.conversations.iter().find(|it| it.id == conversation).and_then(|it| it.total_usd.as_ref());
        self.count(conversation, at, day, total_usd.filter(|&total| known.is_some_and(|it| total > it.what)));
    }

    /// Whether files may have changed since they were last looked at.
    pub fn needs_survey(&self) -> bool {
        self.edited_at > self.surveyed_at
    }

    pub fn state(&self, phase: Phase) -> State {
        match phase {
            Phase::Starting => State::Starting,
            Phase::Running => State::Running,
            Phase::Silent => State::NoActivity,
            Phase::Needs(Need::Approval) => State::NeedsApproval,
            Phase::Needs(Need::Answer) => State::AskedYou,
            Phase::Failed(Failure::Limit) => State::Limited,
            Phase::Failed(Failure::Other) => State::Failed,
            // Better a moment late than idle first and done after.
            Phase::Idle if self.needs_survey() => State::Running,
            Phase::Idle
                if self.worked_at.is_some() && self.checkout.as_ref().is_some_and(|it| it.files > 0) =>
            {
                State::Done
            }
            Phase::Idle if self.reviewed_at > self.worked_at => State::Reviewed,
            Phase::Idle => State::Idle,
        }
    }
}

fn offer<T: Clone + PartialOrd>(slot: &mut Option<Seen<T>>, at: Timestamp, what: &Option<T>) {
    what.clone().map(|what| Seen::offer(slot, at, what));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(agent: &mut Agent, second: i64, conversation: &str, report: Report) -> bool {
        let day = Date::constant(2027, 1, 1 + (second / 100) as i8);
        agent.take(
            Timestamp::from_second(second).unwrap(),
            day,
            &Report { conversation: conversation.into(), ..report },
        )
    }

    fn opening(opening: Opening) -> Report {
        Report { opening: Some(opening), pid: Some(7), ..Report::default() }
    }

    #[test]
    fn a_nested_agent_changes_nothing() {
        let mut agent = Agent::default();
        take(&mut agent, 1, "parent", opening(Opening::Fresh));
        let before = agent.clone();
        assert!(!take(
            &mut agent,
            2,
            "child",
            Report { signs: vec![Sign::Turn(Turn::Over)], ..Report::default() }
        ));
        assert!(!take(&mut agent, 3, "child", Report { pid: Some(8), ..opening(Opening::Fresh) }));
        assert_eq!(agent, before);
    }

    #[test]
    fn a_late_opening_does_not_bring_back_a_cleared_conversation() {
        let mut agent = Agent::default();
        for (second, conversation) in [(1, "old"), (2, "new"), (1, "old")] {
            take(&mut agent, second, conversation, opening(Opening::Fresh));
        }
        assert_eq!((agent.conversation().unwrap().id.as_str(), agent.conversations.len()), ("new", 2));
    }

    #[test]
    fn cost_is_booked_once_on_its_day_across_resume_and_clear() {
        let (mut agent, total) =
            (Agent::default(), |usd| Report { total_usd: Some(usd), ..Report::default() });
        take(&mut agent, 1, "a", opening(Opening::Resumed));
        assert_eq!(agent.cost_usd(), None);
        for (second, usd) in [(2, 10.0), (3, 11.0), (2, 10.0), (3, 11.0), (101, 13.0)] {
            take(&mut agent, second, "a", total(usd));
        }
        take(&mut agent, 102, "b", opening(Opening::Fresh));
        take(&mut agent, 103, "b", total(4.0));
        assert_eq!(agent.spend.values().collect::<Vec<_>>(), [&1.0, &6.0]);
    }
}
