//! A task on another host, as its home sees it. The home says what should be and the host says what is, each in
//! whole and as often as need be, so whatever a broken link loses is simply said again. No time is compared.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::progress::{Findings, MAX_RESULT_CHARS, Trouble};
use super::{Mover, Roster, Task, TaskId, TaskState};
use crate::agent::Tokens;
use crate::text::{one_line, shorten};
use crate::{SessionId, Worktree};

/// Of what a host keeps for its task's home.
pub const MAX_TOLD: usize = 32;
const MAX_FILES: usize = 2000;
const MAX_LINE_CHARS: usize = 1000;
/// What one task is believed to have cost, at most.
const MAX_MICRO_USD: u64 = 10_000_000_000;

/// How much a task's home has asked of it: starts, messages and stops, each counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    pub starts: u32,
    pub letters: u64,
    pub stops: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    pub number: u64,
    pub text: String,
    pub is_urgent: bool,
    pub is_persons: bool,
}

/// What a task's worktree is made from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// These are branches or commits of its home's.
    pub from: String,
    pub merge: Vec<String>,
    /// The branch at home that its commits come back to. Empty unless it is a writer.
    pub branch: String,
    /// A name and an address, for a host whose git knows of nobody.
    pub author: Option<[String; 2]>,
    /// The person has told Claude Code at home to trust the repository.
    #[serde(default)]
    pub is_trusted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Want {
    #[default]
    Work,
    /// Its session is to be parked.
    Rest,
    /// Its worktree is to go too, unless it holds more than this commit, or than its start.
    Clear(Option<String>),
    /// And then the host's record of it.
    Forget(Option<String>),
}

/// In all, so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub micro_usd: u64,
    pub tokens: Tokens,
}

/// A home's notes on a task that it has placed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Away {
    /// Random. The host knows the task by it.
    pub key: u64,
    pub asked: Cursor,
    /// What the host has stored.
    pub taken: Cursor,
    /// `None` while it is being worked out.
    pub start: Option<Start>,
    pub branch: String,
    /// Those that the host has yet to take.
    pub letters: Vec<Letter>,
    /// The number of the last verdict that has been dealt with, and whether that was [`Verdict::Parked`].
    pub heard: u64,
    pub is_parked: bool,
    /// The keys of the last things told that have taken effect.
    pub told: Vec<u64>,
    /// The last commit that was brought back.
    pub fetched: Option<String>,
    pub booked: Spend,
    /// Set once its change has ended.
    pub after: Option<Want>,
}

/// What should be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub key: u64,
    pub asked: Cursor,
    /// The host has had it, so a host that does not know it must not start it.
    pub is_known: bool,
    pub want: Want,
    pub letters: Vec<Letter>,
    pub heard: u64,
    pub told: Vec<u64>,
    /// Why a budget holds it.
    pub hold: Option<String>,
    /// What has been booked of its cost, if it is under a limit.
    pub booked: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    /// Nothing has come yet of what was last asked.
    #[default]
    Pending,
    NotStarted(String),
    /// The person has set it to work.
    Resumed,
    Over(String, Result<Findings, String>),
    Trouble(Trouble, String),
    Parked,
}

/// Something for its home that was kept, as it could not be passed on at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Told {
    Call { name: String, arguments: Value },
    Missed { why: String, text: String },
}

/// Its worktree on the host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub path: String,
    pub port: u16,
    pub since: String,
    pub unmerged: Vec<String>,
}

/// What is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub key: u64,
    pub taken: Cursor,
    /// It counts the verdicts.
    pub number: u64,
    pub verdict: Verdict,
    /// Of a writer's branch, as of the verdict.
    pub tip: Option<String>,
    /// `None` while it is being started.
    pub launched: Option<(SessionId, Site)>,
    pub files: Vec<String>,
    pub spent: Spend,
    /// Each with its key.
    pub told: Vec<(u64, Told)>,
    /// Why it is held.
    pub why: Option<String>,
}

impl Spend {
    pub fn usd(self) -> f64 {
        self.micro_usd as f64 / 1e6
    }

    pub fn add(&mut self, usd: f64, tokens: Tokens) {
        self.micro_usd = self.micro_usd.saturating_add((usd * 1e6).round() as u64);
        self.tokens = [self.tokens, tokens].into_iter().sum();
    }
}

impl Report {
    /// Within limits, and with text that is fit to show.
    pub fn made_safe(mut self) -> Report {
        fn line(text: &mut String) {
            *text = shorten(&one_line(text), MAX_LINE_CHARS);
        }
        fn lines(all: &mut Vec<String>) {
            all.truncate(MAX_FILES);
            all.iter_mut().for_each(line);
        }
        let is_commit = |it: &String| it.len() <= 64 && it.bytes().all(|it| it.is_ascii_hexdigit());
        match &mut self.verdict {
            Verdict::NotStarted(text) | Verdict::Trouble(_, text) => *text = shorten(text, MAX_RESULT_CHARS),
            Verdict::Over(words, findings) => {
                *words = shorten(words, 3 * MAX_RESULT_CHARS);
                match findings {
                    Ok(it) => [&mut it.files, &mut it.uncommitted].into_iter().for_each(lines),
                    Err(why) => line(why),
                }
            }
            Verdict::Pending | Verdict::Resumed | Verdict::Parked => {}
        }
        if let Some((_, site)) = &mut self.launched {
            line(&mut site.path);
            lines(&mut site.unmerged);
            site.since = Some(site.since.clone()).filter(is_commit).unwrap_or_default();
        }
        lines(&mut self.files);
        self.why.iter_mut().for_each(line);
        self.told.truncate(MAX_TOLD);
        self.spent.micro_usd = self.spent.micro_usd.min(MAX_MICRO_USD);
        Report { tip: self.tip.filter(is_commit), ..self }
    }
}

impl Away {
    /// Whether the host has yet to take a start or a message, before which it needs the newest commits.
    pub fn has_news(&self) -> bool {
        self.taken.starts < self.asked.starts || !self.letters.is_empty()
    }

    /// Whether the report's verdict is yet to be dealt with, and is on all that has been asked.
    pub fn awaits(&self, report: &Report) -> bool {
        report.number > self.heard && report.taken == self.asked
    }

    /// Whether commits have to come back before the report's verdict is dealt with.
    pub fn needs_fetch(&self, report: &Report) -> bool {
        let is_new = report.tip != self.fetched || matches!(report.verdict, Verdict::Over(..));
        self.awaits(report) && is_new && report.tip.is_some() && !self.branch.is_empty()
    }

    /// Returns whether it is new.
    pub fn note_told(&mut self, key: u64) -> bool {
        let is_new = !self.told.contains(&key);
        self.told.extend(is_new.then_some(key));
        self.told.drain(..self.told.len().saturating_sub(2 * MAX_TOLD));
        is_new
    }
}

impl Task {
    pub fn away(&self) -> Option<&Away> {
        self.run.away.as_deref()
    }

    /// Its session, if that is on this machine.
    pub fn local_session(&self) -> Option<SessionId> {
        self.session.filter(|_| self.host.is_none())
    }

    /// Where it has begun, and so stays. `Some(None)` is this machine.
    pub fn begun_at(&self) -> Option<Option<&str>> {
        let has_begun = if self.host.is_some() { self.run.away.is_some() } else { self.worktree.is_some() };
        has_begun.then_some(self.host.as_deref())
    }

    /// It has been given a slot there. `key` is for one that is new to the host.
    pub fn place(&mut self, host: Option<String>, key: u64) {
        if self.begun_at().is_none() && self.host.is_some() {
            self.run.left = self.branch().map(String::from).or(self.run.left.take());
            (self.session, self.worktree) = (None, None);
        }
        if host.is_some() {
            let away = self.run.away.get_or_insert_with(|| Away { key, ..Away::default() }.into());
            away.asked.starts += 1;
            (away.start, away.after, away.is_parked) = (None, None, false);
        }
        self.host = host;
    }

    /// Numbers the messages of one that has a slot on a host. The flags are the last one's.
    pub fn post_letters(&mut self, is_urgent: bool, is_persons: bool) {
        let Some(away) = self.run.away.as_mut().filter(|_| self.state.holds_slot()) else { return };
        let count = self.run.mail.len();
        for (at, text) in self.run.mail.drain(..).enumerate() {
            away.asked.letters += 1;
            let [is_urgent, is_persons] = [is_urgent, is_persons].map(|it| it && at + 1 == count);
            away.letters.push(Letter { number: away.asked.letters, text, is_urgent, is_persons });
        }
    }

    /// With no word of budgets.
    pub fn placement(&self, is_order_open: bool) -> Option<Placement> {
        let away = self.away()?;
        let want = match &away.after {
            _ if self.state.holds_slot() => Want::Work,
            _ if self.state.is_open() => Want::Rest,
            _ if away.is_parked && !is_order_open => Want::Forget(away.fetched.clone()),
            after => after.clone().unwrap_or(Want::Rest),
        };
        Some(Placement {
            key: away.key,
            asked: away.asked,
            is_known: away.taken != Cursor::default(),
            want,
            letters: away.letters.clone(),
            heard: away.heard,
            told: away.told.clone(),
            ..Placement::default()
        })
    }
}

impl Roster {
    pub fn edit_away<T>(&mut self, id: TaskId, change: impl FnOnce(&mut Away) -> T) -> Option<T> {
        self.task_mut(id)?.run.away.as_deref_mut().map(change)
    }

    /// Takes in all of a report but what it tells, and a verdict that is awaited. Returns the cost that is new.
    pub fn take_report(&mut self, id: TaskId, report: &Report, now: Timestamp) -> Option<Spend> {
        let task = self.task_mut(id)?;
        let (away, taken, spent) = (task.run.away.as_mut()?, report.taken, report.spent);
        let asked = away.asked;
        if taken.starts > asked.starts || taken.letters > asked.letters || taken.stops > asked.stops {
            return None;
        }
        let is_outdated = report.number > away.heard && taken != asked;
        away.taken = taken;
        away.letters.retain(|it| it.number > taken.letters);
        let new = Spend {
            micro_usd: spent.micro_usd.saturating_sub(away.booked.micro_usd),
            tokens: spent.tokens.since(away.booked.tokens),
        };
        away.booked.add(new.usd(), new.tokens);
        if new.micro_usd > 0 {
            task.cost_usd = Some(task.cost_usd.unwrap_or_default() + new.usd());
        }
        if let Some((session, site)) = &report.launched {
            let (path, branch) = (PathBuf::from(&site.path), away.branch.clone());
            task.worktree = Some(Worktree { path, branch, repo: task.repo.clone(), port: site.port });
            task.session = Some(*session);
            if task.run.is_starting && taken.starts == asked.starts {
                (task.run.is_starting, task.run.unmerged) = (false, site.unmerged.clone());
                task.run.begin_at(site.since.clone());
            }
        }
        let (holds_slot, is_running) = (task.state.holds_slot(), task.state == TaskState::Running);
        if is_outdated {
            self.edit_away(id, |away| away.heard = report.number);
            // They are about the work, and the next may be only a reply to what is on its way.
            if let (Verdict::Over(words, _), true) = (&report.verdict, is_running) {
                self.hear_from_afar(id, words, now);
            }
        }
        holds_slot.then(|| self.note_files(id, report.files.clone(), now));
        Some(new)
    }

    fn hear_from_afar(&mut self, id: TaskId, words: &str, now: Timestamp) {
        self.edit(id, |task| task.run.hear(now, words, false));
    }

    /// Deals with a verdict that is awaited, once any commits are here. Returns whether a turn's end has been
    /// dealt with for good.
    pub fn take_verdict(&mut self, id: TaskId, report: &Report, now: Timestamp) -> bool {
        let Some(task) = self.task(id).filter(|it| it.away().is_some_and(|it| it.awaits(report))) else {
            return false;
        };
        let has_worked = matches!(report.verdict, Verdict::Resumed | Verdict::Over(..));
        let may_resume = !matches!(task.state, TaskState::Queued | TaskState::Running)
            && self.order(task.order).is_some_and(|it| it.is_open());
        self.edit_away(id, |away| {
            (away.heard, away.is_parked) = (report.number, report.verdict == Verdict::Parked)
        });
        if has_worked && may_resume {
            self.move_task(id, TaskState::Running, Mover::Person, "", now);
            self.edit(id, |task| task.run.has_asked = false);
            self.edit_away(id, |away| away.after = None);
        }
        match &report.verdict {
            _ if self.task(id).is_none_or(|it| !it.state.holds_slot()) => {}
            Verdict::NotStarted(why) => self.fail(id, why, now),
            Verdict::Trouble(trouble, detail) => self.take_trouble(id, *trouble, detail, now),
            Verdict::Over(words, findings) => {
                self.hear_from_afar(id, words, now);
                let Some(reminder) = self.finish(id, findings.clone(), now) else { return true };
                self.edit(id, |task| task.run.mail.push(reminder));
            }
            Verdict::Pending | Verdict::Resumed | Verdict::Parked => {}
        }
        false
    }

    /// Its host has it no more. If it is continued, it begins anew wherever there is room.
    pub fn evict(&mut self, id: TaskId, why: &str, now: Timestamp) {
        let Some(task) = self.task_mut(id) else { return };
        let letters = task.run.away.take().into_iter().flat_map(|it| it.letters);
        task.run.mail.splice(..0, letters.map(|it| it.text));
        if task.state.holds_slot() {
            let why =
                format!("{why}. If it is continued, it starts again from the commits that have come back");
            self.fail(id, &why, now);
        }
    }
}
