//! When to tell the person that a session needs them or has finished, and in what words.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::request::Request;
use crate::text::{one_line, shorten};
use crate::{Session, SessionId, State};

/// Notices that fall due this close together go out as one.
const GATHER: SignedDuration = SignedDuration::from_secs(1);
const MAX_LINES: usize = 5;
const MAX_WHOLE_CHARS: usize = 100;

#[derive(Default)]
pub struct Notices {
    /// When each is due, and whether it is the reminder.
    pending: BTreeMap<SessionId, (Timestamp, bool)>,
}

impl Notices {
    /// Takes a change of state. `finished`: a turn ran to its end, and was not just interrupted.
    pub fn changed(&mut self, id: SessionId, (from, to): (State, State), finished: bool, due: Timestamp) {
        let is_news = match to {
            State::NeedsApproval | State::AskedYou | State::Limited | State::Failed | State::NoActivity => {
                true
            }
            State::Idle | State::Done if from.is_at_rest() => return,
            State::Idle | State::Done => finished && from != State::Starting,
            _ => false,
        };
        if is_news {
            self.pending.insert(id, (due, false));
        } else {
            self.pending.remove(&id);
        }
    }

    pub fn next_due(&self) -> Option<Timestamp> {
        self.pending.values().map(|(due, _)| *due).min()
    }

    /// The sessions to tell of now. Those for which `remind_at` gives a time are told of once more then.
    pub fn take_due(
        &mut self,
        now: Timestamp,
        remind_at: impl Fn(SessionId) -> Option<Timestamp>,
    ) -> Vec<SessionId> {
        if self.next_due().is_none_or(|due| due > now) {
            return Vec::new();
        }
        let due: Vec<_> = self.pending.extract_if(.., |_, (due, _)| *due <= now + GATHER).collect();
        for &(id, (_, is_reminder)) in &due {
            self.pending.extend(remind_at(id).filter(|_| !is_reminder).map(|at| (id, (at, true))));
        }
        due.into_iter().map(|(id, _)| id).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    pub title: String,
    pub body: String,
}

impl Notice {
    pub fn about(sessions: &[&Session]) -> Notice {
        let headline = |session: &Session| {
            let what = match session.state {
                State::NeedsApproval => "needs approval",
                State::AskedYou => "has a question",
                State::Limited => "has hit a limit",
                State::Failed => "failed",
                State::NoActivity => "has gone silent",
                _ => "finished",
            };
            format!("{} {what}", one_line(&session.name))
        };
        let detail = |session: &Session, max| shorten(&one_line(session.doing().unwrap_or_default()), max);
        if let [session] = sessions {
            return Notice { title: headline(session), body: detail(session, 200) };
        }
        let mut lines: Vec<String> = sessions
            .iter()
            .take(MAX_LINES)
            .map(|it| format!("{}: {}", headline(it), detail(it, 80)))
            .collect();
        lines
            .extend((sessions.len() > MAX_LINES).then(|| format!("and {} more", sessions.len() - MAX_LINES)));
        let what = if sessions.iter().all(|it| matches!(it.state, State::Idle | State::Done)) {
            "finished"
        } else {
            "need you"
        };
        Notice { title: format!("{} sessions {what}", sessions.len()), body: lines.join("\n") }
    }

    /// This notice with all of `request` as its text, if that is short enough for no desktop to cut it.
    pub fn with_whole(&self, request: &Request) -> Option<Notice> {
        let body = format!("{}: {}", request.tool()?, request.content.body);
        let fits = body.chars().count() <= MAX_WHOLE_CHARS && one_line(&body) == body;
        fits.then(|| Notice { title: self.title.clone(), body })
    }

    /// What makes a terminal show it, given the person's setting and what [`Style::detect`] made of the terminal.
    pub fn sequence_for(&self, setting: Style, detected: Style) -> String {
        match (setting, detected) {
            (Style::Auto, style) => self.sequence(style),
            (Style::Osc9 | Style::Osc777, Style::Tmux) => through_tmux(&self.sequence(setting)),
            _ => self.sequence(setting),
        }
    }

    fn sequence(&self, style: Style) -> String {
        let body = self.body.replace('\n', " · ");
        match style {
            Style::Off => String::new(),
            Style::Auto | Style::Bell => "\x07".to_owned(),
            Style::Unknown => self.sequence(Style::Osc9) + "\x07",
            Style::Tmux => through_tmux(&self.sequence(Style::Osc9)) + "\x07",
            // Text that began with a number would be a command to some terminals.
            Style::Osc9 => format!("\x1b]9;fm: {}: {body}\x1b\\", self.title),
            Style::Osc777 => {
                format!("\x1b]777;notify;{};{}\x1b\\", self.title.replace(';', ","), body.replace(';', ","))
            }
        }
    }
}

/// tmux passes it on if its `allow-passthrough` is set, and otherwise drops it.
fn through_tmux(sequence: &str) -> String {
    format!("\x1bPtmux;{}\x1b\\", sequence.replace('\x1b', "\x1b\x1b"))
}

/// How a terminal is told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    #[default]
    Auto,
    Bell,
    Osc9,
    Osc777,
    Off,
    /// Over ssh, which passes on little of what a terminal is: OSC 9, which most show or ignore, and the bell.
    Unknown,
    /// The same, wrapped.
    Tmux,
}

impl Style {
    pub const NAMES: [(&str, Style); 5] = [
        ("auto", Style::Auto),
        ("bell", Style::Bell),
        ("osc9", Style::Osc9),
        ("osc777", Style::Osc777),
        ("off", Style::Off),
    ];

    /// The best that the terminal with these variables has. `has_popup`: the desktop shows the text already.
    pub fn detect(variable: impl Fn(&str) -> Option<String>, has_popup: bool) -> Style {
        let names = ["TERM", "TERM_PROGRAM", "LC_TERMINAL"]
            .map(|name| variable(name).unwrap_or_default().to_lowercase())
            .join(" ");
        let is = |kinds: &[&str]| kinds.iter().any(|kind| names.contains(kind));
        let is_over_ssh = variable("SSH_CONNECTION").is_some();
        match () {
            _ if has_popup && !is_over_ssh => Style::Bell,
            _ if is(&["tmux"]) && is_over_ssh => Style::Tmux,
            _ if is(&["tmux", "screen"]) => Style::Bell,
            _ if is(&["iterm", "kitty", "ghostty", "wezterm"]) => Style::Osc9,
            _ if is(&["foot", "rxvt"]) => Style::Osc777,
            _ if is(&["xterm"]) && is_over_ssh => Style::Unknown,
            _ => Style::Bell,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn close_notices_go_out_as_one_with_one_reminder_and_answered_ones_not_at_all() {
        let (mut notices, [a, b, c]) = (Notices::default(), [1, 2, 3].map(SessionId));
        notices.changed(a, (State::Running, State::AskedYou), false, at(3));
        notices.changed(b, (State::Running, State::Idle), true, at(4));
        notices.changed(b, (State::Idle, State::Done), true, at(9));
        notices.changed(c, (State::Running, State::NeedsApproval), false, at(3));
        notices.changed(c, (State::NeedsApproval, State::Idle), false, at(4));
        let mut take = |now| notices.take_due(at(now), |id| (id == a).then_some(at(now + 600)));
        assert_eq!(
            [take(2), take(3), take(602), take(603), take(9999)],
            [vec![], vec![a, b], vec![], vec![a], vec![]]
        );
    }

    #[test]
    fn what_an_agent_said_stays_text_in_a_terminal() {
        let mut session = Session::new(SessionId(1), "4;x".into(), crate::Kind::Claude, at(0));
        session.agent.get_or_insert_default().doing =
            Some(crate::activity::Seen { at: at(0), what: "a\x07\x1b]0;b\nc".into() });
        let sequence = Notice::about(&[&session]).sequence(Style::Osc777);
        assert_eq!(sequence, "\x1b]777;notify;4,x finished;a\\u{7}\\u{1b}]0,b c\x1b\\");
    }

    #[test]
    fn a_terminal_shows_the_text_where_no_popup_does() {
        let kitty = |over_ssh: bool| {
            move |name: &str| {
                (name == "TERM" || over_ssh && name == "SSH_CONNECTION").then(|| "xterm-kitty".into())
            }
        };
        assert_eq!(
            [Style::detect(kitty(true), true), Style::detect(kitty(false), true)],
            [Style::Osc9, Style::Bell]
        );
    }
}
