//! Colours and signs. They are from the terminal's own palette, so they suit a light one and a dark one, and
//! nothing is told by colour alone.

use fleet::automation::Outcome;
use fleet::card::Card;
use fleet::request::{Kind, Request};
use fleet::team::{Task, TaskState};
use fleet::text::shorten;
use fleet::tier::Tier;
use fleet::train::{Change, ChangeState};
use fleet::{HostId, State};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::canvas::Canvas;

pub const DIM: Style = Style::new().dim();
pub const GOOD: Style = Style::new().green();
pub const WARN: Style = Style::new().yellow();
pub const BAD: Style = Style::new().red();
pub const ACCENT: Style = Style::new().cyan();
pub const KEY: Style = Style::new().cyan().bold();
const HOST: Style = Style::new().blue().not_bold();
pub const ASK: Style = Style::new().magenta();

pub const STALE: &str = "× stale";

/// What stands for the state of all that a stale host has, with the age of what is known.
pub fn stale(canvas: &mut Canvas, host: HostId) -> Option<Span<'static>> {
    let host = canvas.model.hosts.get(&host).filter(|it| !it.is_live())?;
    let age = host.stale_since.map(|since| format!(" {:>3}", canvas.age(since, false)));
    Some(Span::styled(format!("{STALE}{}", age.unwrap_or_default()), WARN))
}

/// Ends a line with its host, which no name can push out of `room`.
pub fn tagged<'a>(mut line: Line<'a>, host: HostId, room: usize) -> Line<'a> {
    if host.is_local() {
        return line;
    }
    let tag = shorten(&crate::tui::hosts::tag(host), (room / 2).max(8));
    if line.width() + tag.width() > room {
        let mut left = room.saturating_sub(tag.width() + 1);
        for span in &mut line.spans {
            let fits = |c: &char| {
                let rest = left.checked_sub(c.width().unwrap_or(0));
                left = rest.unwrap_or(0);
                rest.is_some()
            };
            span.content = span.content.chars().take_while(fits).collect::<String>().into();
        }
        line.push_span(Span::styled("…", DIM));
    }
    line + Span::styled(tag, HOST)
}

/// A sign, a word and their style.
pub fn state(card: &Card) -> (&'static str, String, Style) {
    let (sign, word, style) = match card.state {
        State::Starting => ("◌", "starting", DIM),
        State::Running => ("●", "running", ACCENT),
        State::NeedsApproval => ("!", "approval", WARN),
        State::AskedYou => ("?", "question", ASK),
        State::NoActivity => ("~", "silent", WARN),
        State::Limited => ("$", "limited", BAD),
        State::Failed => ("✗", "failed", BAD),
        State::Done => ("✓", "done", GOOD),
        State::Idle if card.is_unseen => ("✓", "finished", GOOD),
        State::Idle => ("○", "idle", DIM),
        State::Reviewed => ("○", "reviewed", DIM),
        State::Parked => ("z", "parked", DIM),
        State::Exited => match card.exit_code {
            Some(code @ 1..128) => return ("✗", format!("exit {code}"), BAD),
            _ => ("·", "ended", DIM),
        },
    };
    (sign, word.to_owned(), style)
}

/// As [`state`]. A task's session is parked once it is done, so that speaks only while it is at work.
pub fn task(task: &Task, card: Option<&Card>) -> (&'static str, String, Style) {
    let (sign, style) = match (task.state, card) {
        (_, Some(card)) if card.needs_person() => return state(card),
        (TaskState::Queued, _) => ("○", DIM),
        (TaskState::Running, _) => ("●", ACCENT),
        (TaskState::Idle, _) => ("○", WARN),
        (TaskState::Done, _) => ("✓", GOOD),
        (TaskState::Failed, _) => ("✗", BAD),
        (TaskState::Cancelled, _) => ("·", DIM),
    };
    (sign, task.state.word().to_owned(), style)
}

/// A sign and its style.
pub fn change(change: &Change) -> (&'static str, Style) {
    match change.state {
        ChangeState::Reviewing => ("◌", ACCENT),
        ChangeState::Queued => ("○", DIM),
        ChangeState::Checking => ("●", ACCENT),
        ChangeState::Merged => ("✓", GOOD),
        ChangeState::Failed | ChangeState::Conflict => ("✗", BAD),
        ChangeState::Withdrawn => ("·", DIM),
    }
}

/// As [`state`].
pub fn run(outcome: Outcome) -> (&'static str, &'static str, Style) {
    let (sign, style) = match outcome {
        Outcome::Starting => ("◌", DIM),
        Outcome::Running => ("●", ACCENT),
        Outcome::Waiting => ("?", ASK),
        Outcome::Abandoned => ("!", WARN),
        Outcome::Done => ("✓", GOOD),
        Outcome::Failed => ("✗", BAD),
        Outcome::Stopped | Outcome::Skipped | Outcome::Missed => ("·", DIM),
    };
    (sign, outcome.word(), style)
}

/// A permission's tier, and any other request's kind.
pub fn badge(request: &Request) -> Span<'static> {
    match (&request.content.kind, request.verdict.tier) {
        (Kind::Permission, Tier::Safe) => Span::styled("safe", GOOD),
        (Kind::Permission, Tier::Caution) => Span::styled("caution", WARN),
        (Kind::Permission, Tier::Destructive) => Span::styled("DESTRUCTIVE", BAD.bold()),
        (Kind::Gated(_), _) => Span::styled("GATED", BAD.bold()),
        (kind, _) => Span::styled(kind.word(), ASK),
    }
}

pub fn counts(added: usize, removed: usize) -> [Span<'static>; 2] {
    [Span::styled(format!("+{added}"), GOOD), Span::styled(format!(" −{removed}"), BAD)]
}
