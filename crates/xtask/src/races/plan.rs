//! What happens in one race, all drawn from the seed.

use std::path::Path;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};
use testkit::scripted;

use crate::seeded;

/// A question's options: for `fm`, for its rival, and for whoever clears up.
pub const LABELS: [&str; 3] = ["Postgres", "SQLite", "Redis"];
/// For `fm`, and for its rival.
pub const REASONS: [&str; 2] = ["use pnpm", "use yarn"];
/// What the command prints, and the file holds.
pub const DONE: &str = "it-went-through";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setup {
    Managed,
    /// Managed, with no status reports from Claude Code.
    Unreported,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Bash,
    Read,
    Question,
}

/// The call after the one that is raced for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    Serial,
    Queued,
    Identical,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rival {
    /// The person has begun a draft before the dialog opens, and goes on with it.
    Draft,
    /// The person begins one while it is open.
    LateDraft,
    Person,
    Client,
    Next(Next),
    Resize,
    ServerKill,
    KeeperKill,
}

impl Rival {
    pub const ALL: [(Rival, &str); 10] = [
        (Rival::Draft, "a draft goes on"),
        (Rival::LateDraft, "a draft begins"),
        (Rival::Person, "the person answers"),
        (Rival::Client, "a second client answers"),
        (Rival::Next(Next::Serial), "the next dialog"),
        (Rival::Next(Next::Queued), "a queued dialog"),
        (Rival::Next(Next::Identical), "an identical dialog"),
        (Rival::Resize, "a resize"),
        (Rival::ServerKill, "the server is killed"),
        (Rival::KeeperKill, "the keeper is killed"),
    ];
}

/// An answer, and equally what became of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Allow,
    Deny,
    Reason(&'static str),
    Label(&'static str),
}

impl Answer {
    pub fn args(self, id: &str) -> Vec<&str> {
        match self {
            Answer::Allow => vec!["allow", id],
            Answer::Deny => vec!["deny", id],
            Answer::Reason(reason) => vec!["deny", "--reason", reason, id],
            Answer::Label(label) => vec!["answer", id, label],
        }
    }

    /// The answer that the model would be told of in these words.
    pub fn behind(result: &str) -> Answer {
        let find = |words: &[&'static str]| words.iter().copied().find(|word| result.contains(word));
        let worded = find(&REASONS).map(Answer::Reason).or(find(&LABELS).map(Answer::Label));
        worded.unwrap_or(if result.contains(DONE) { Answer::Allow } else { Answer::Deny })
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub number: usize,
    pub setup: Setup,
    pub rival: Rival,
    pub tool: Tool,
    pub by_subagent: bool,
    pub next: Option<Next>,
    pub answer: Answer,
    /// Never the same as `answer`, so that the effect shows who won.
    pub rival_answer: Answer,
    /// From when the request is listed.
    pub fm_at: Duration,
    pub rival_at: Duration,
    /// From the person's look at the screen to their key, and between keys of a draft.
    pub reaction: Duration,
    pub next_delay: f64,
    pub cols: u16,
}

impl Plan {
    pub fn draw(number: usize, setup: Setup, rng: &mut Rng) -> Plan {
        fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
            all[rng.usize(..all.len())]
        }
        // The person's answer has the most ways to go wrong.
        let rival = if rng.u8(..6) == 0 { Rival::Person } else { pick(rng, &Rival::ALL).0 };
        let next = match rival {
            Rival::Next(next) => Some(next),
            _ => pick(rng, &[None, None, Some(Next::Serial), Some(Next::Queued), Some(Next::Identical)]),
        };
        let by_subagent = rng.u8(..if setup == Setup::Plain { 8 } else { 3 }) == 0;
        let tool = match next {
            _ if by_subagent => Tool::Bash,
            // One agent's commands are asked about one by one, and only its reads together.
            Some(Next::Queued) => Tool::Read,
            // A question would take the draft for its answer.
            _ if rival != Rival::LateDraft && rng.u8(..4) == 0 => Tool::Question,
            _ => Tool::Bash,
        };
        let answers = |who: usize| {
            let yes = if tool == Tool::Question { Answer::Label(LABELS[who]) } else { Answer::Allow };
            vec![yes, yes, Answer::Deny, Answer::Reason(REASONS[who])]
        };
        let (answer, mut others) = (pick(rng, &answers(0)), answers(1));
        let has_key = |it: Answer| match it {
            Answer::Deny => tool != Tool::Question,
            it => !matches!(it, Answer::Reason(_)),
        };
        others.retain(|&it| it != answer && (rival != Rival::Person || has_key(it)));
        // Often aims at the few milliseconds in which the answer is stored, sent and seen to land.
        let fm_at = if rng.u8(..4) == 0 { rng.f64() * 100.0 } else { 400.0 + rng.f64() * 400.0 };
        let offset = 2f64.powf(2.0 + rng.f64() * 7.5) * pick(rng, &[-1.0, 1.0, 1.0]);
        let millis = |millis: f64| Duration::from_secs_f64(millis.max(0.0) / 1e3);
        Plan {
            number,
            setup,
            rival,
            tool,
            by_subagent,
            next,
            answer,
            rival_answer: pick(rng, &others),
            fm_at: millis(fm_at),
            rival_at: millis(fm_at + offset),
            reaction: millis(150.0 + rng.f64() * 150.0),
            next_delay: pick(rng, &[0.0, 1.0]) * rng.f64(),
            cols: rng.u16(60..120),
        }
    }

    /// A word for each call, which is in its input and in its dialog.
    pub fn names(&self) -> Vec<String> {
        let second = self.next.map(|next| if next == Next::Identical { 'a' } else { 'b' });
        ['a'].into_iter().chain(second).map(|letter| format!("race{}{letter}", self.number)).collect()
    }

    pub fn tool_name(&self) -> &'static str {
        match self.tool {
            Tool::Bash => "Bash",
            Tool::Read => "Read",
            Tool::Question => "AskUserQuestion",
        }
    }

    /// The model holds its first reply under the first name. `files` is the folder of what is read.
    pub fn prompt(&self, files: &Path) -> String {
        let call = |name: &String| {
            let input = match self.tool {
                Tool::Bash => json!({"command": format!("mark {name}")}),
                Tool::Read => json!({"file_path": files.join(name)}),
                Tool::Question => seeded::question(&format!("Which for {name}?"), &LABELS),
            };
            json!({"tool": self.tool_name(), "input": input})
        };
        let subagent = |steps: &[Value]| {
            let prompt = scripted("help", steps.into());
            json!({"tool": "Agent", "input": {"description": "Help", "subagent_type": "general-purpose", "prompt": prompt}})
        };
        let (names, is_queued) = (self.names(), self.next == Some(Next::Queued));
        let mut calls: Vec<Value> = names.iter().map(call).collect();
        if self.by_subagent || !is_queued {
            calls.iter_mut().skip(1).for_each(|call| call["delay"] = self.next_delay.into());
        }
        let mut steps = match (self.by_subagent, is_queued) {
            (true, true) => vec![json!({"tools": calls.chunks(1).map(subagent).collect::<Vec<_>>()})],
            (true, false) => vec![subagent(&calls)],
            (false, true) => vec![json!({"tools": calls})],
            (false, false) => calls,
        };
        steps[0]["hold"] = names[0].clone().into();
        scripted("go", steps.into())
    }
}
