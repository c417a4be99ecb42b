//! What is around every view: the header, the banner, the message and the footer.

use fleet::State;
use fleet::actions::Action;
use fleet::card::Card;
use fleet::text::{one_line, printable_lines};
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use serde_json::Value;

use super::model::{Model, Reach};
use super::parts::canvas::{Canvas, WIDE, row};
use super::parts::feed::Feed;
use super::parts::spend::{self, Budget};
use super::parts::text::wrap;
use super::parts::{keys, look};
use super::view::{Hint, Printed};
use crate::table::dollars;

/// A crashed server is back sooner, and is not worth a banner.
const BLINK: SignedDuration = SignedDuration::from_millis(700);
const SAID: SignedDuration = SignedDuration::from_secs(4);
/// A warning stays until a key, but not one that was on its way already.
const NOTICED: SignedDuration = SignedDuration::from_millis(300);
const MAX_MESSAGE_ROWS: usize = 8;

/// The problems that `fm doctor` has found, and how much advice it has.
#[derive(Default)]
pub struct Findings(Vec<String>, usize);

impl Findings {
    pub fn read(printed: Printed) -> Findings {
        let all: Vec<Value> = printed.json().unwrap_or_default();
        let of = |level: &'static str| all.iter().filter(move |it| it["level"] == level);
        Findings(
            of("problem").filter_map(|it| it["summary"].as_str().map(one_line)).collect(),
            of("advice").count(),
        )
    }
}

#[derive(Default)]
pub struct Chrome {
    /// With whether it is a warning, and since when.
    message: Option<(String, bool, Timestamp)>,
    findings: Option<Findings>,
    has_asked_doctor: bool,
    /// Followed only while there is a general daily budget.
    pub budgets: Feed<Vec<Budget>>,
    /// The banners that the person has put away.
    dismissed: Vec<String>,
    has_caught_up: bool,
    buttons: Vec<(Rect, Action)>,
}

impl Chrome {
    pub fn say(&mut self, words: String, now: Timestamp) {
        // News of one thing must not wipe out the failure of another.
        if !words.is_empty() && !matches!(self.message, Some((_, true, _))) {
            self.message = Some((words, false, now));
        }
    }

    pub fn warn(&mut self, words: String, now: Timestamp) {
        self.message = Some((words, true, now));
    }

    pub fn note_key(&mut self, now: Timestamp) {
        self.message.take_if(|(.., since)| *since + NOTICED <= now);
    }

    /// Returns true once at the start, and again when the findings may be out of date.
    pub fn wants_findings(&mut self, has_news: bool) -> bool {
        !std::mem::replace(&mut self.has_asked_doctor, true) || has_news
    }

    pub fn take_findings(&mut self, findings: Findings) {
        self.findings = Some(findings);
    }

    pub fn welcome_back(&mut self) {
        self.has_caught_up = false;
    }

    pub fn note_action(&mut self, action: Action) {
        self.has_caught_up |= action == Action::Meanwhile;
        self.has_asked_doctor &= action != Action::Doctor;
    }

    pub fn dismiss(&mut self, model: &Model) {
        match self.banner(model) {
            Some((_, _, Some(Action::Meanwhile))) => self.has_caught_up = true,
            Some((words, _, Some(_))) => self.dismissed.push(words),
            _ => {}
        }
    }

    pub fn action_at(&self, at: Position) -> Option<Action> {
        self.buttons.iter().find(|(area, _)| area.contains(at)).map(|(_, action)| *action)
    }

    fn banner(&self, model: &Model) -> Option<(String, Style, Option<Action>)> {
        if let Reach::Lost(why, since) = &model.reach
            && *since + BLINK <= model.now
        {
            return Some((format!("Trying to reach deckd: {}", one_line(why)), look::BAD.reversed(), None));
        }
        let away = meanwhile(model)
            .filter(|_| !self.has_caught_up)
            .map(|it| (it, look::ACCENT, Some(Action::Meanwhile)));
        let Findings(problems, advice) =
            self.findings.as_ref().map_or(Findings::default(), |it| Findings(it.0.clone(), it.1));
        let known = model.problems.iter().chain(&model.settings_mistake).map(|it| one_line(it));
        let problem = known.chain(problems).map(|it| (it, look::WARN, Some(Action::Doctor)));
        let advice = (advice > 0 && model.cards.is_empty())
            .then(|| (format!("fm could do more here: {advice} to set up"), look::DIM, Some(Action::Doctor)));
        away.into_iter().chain(problem).chain(advice).find(|(words, ..)| !self.dismissed.contains(words))
    }

    /// Returns the area that is left for the view.
    pub fn draw_top(&mut self, canvas: &mut Canvas, whole: Rect, title: &str) -> Rect {
        let model = canvas.model;
        // A task at rest is its lead's concern.
        let is_counted = |it: &&Card| {
            let is_task =
                it.post.as_ref().is_some_and(|post| post.task.is_some()) || model.placed.contains_key(&it.id);
            !is_task || it.needs_person() || matches!(it.state, State::Running | State::Starting)
        };
        let count = |is_meant: fn(&Card) -> bool| {
            model.cards.values().filter(is_counted).filter(|it| is_meant(it)).count()
        };
        let needs = count(Card::needs_person) + model.strays().count() + model.stuck().len();
        let counts = [
            (needs, if needs == 1 { "needs you" } else { "need you" }, look::WARN.bold()),
            (count(|it| matches!(it.state, State::Running | State::Starting)), "running", Style::new()),
            (
                model.train.changes.values().filter(|it| it.state.is_moving()).count(),
                "on the train",
                Style::new(),
            ),
            (count(|it| it.state == State::Done || it.is_unseen && !it.needs_person()), "done", look::GOOD),
            (
                count(|it| matches!(it.state, State::Idle | State::Reviewed) && !it.is_unseen),
                "idle",
                look::DIM,
            ),
            (count(|it| it.state == State::Parked && !it.is_unseen), "parked", look::DIM),
        ];
        let counts = counts
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(count, word, style)| Span::styled(format!("{count} {word}"), *style));
        let (counts, spent): (Vec<Span>, _) = (counts.collect(), model.spent_today());
        let spent = if spent > 0.0 { format!("{} today", dollars(spent)) } else { String::new() };
        let parts = counts.iter().map(|it| &*it.content).chain([&*spent]).filter(|it| !it.is_empty());
        canvas.frame.title = ["fm"].into_iter().chain(parts).collect::<Vec<_>>().join(" · ");

        let mut left = Line::from(vec![" fm ".bold().reversed(), " ".into()]);
        left.extend((!title.is_empty()).then(|| format!("{title}  ").bold()));
        let (width, least) = (usize::from(whole.width), left.width() + counts.first().map_or(0, Span::width));
        let room = width.saturating_sub(least + 2).min((width / 2).max(24));
        let mut right = spend::header(self.budgets.get().map_or(&[], |it| it), model, room);
        right.extend((right.width() > 0).then(|| " ".into()));
        for (index, count) in counts.into_iter().enumerate() {
            if index > 0 && left.width() + count.width() + right.width() + 4 > width {
                break;
            }
            left.extend((index > 0).then(|| " · ".dim()).into_iter().chain([count]));
        }
        canvas.sides(row(whole, 0), left, right);
        model.usage.five_hour.into_iter().for_each(|(_, resets_at)| canvas.wake_at(resets_at));

        self.buttons.clear();
        if let Reach::Lost(_, since) = &model.reach {
            canvas.wake_at(*since + BLINK);
        }
        // The settings show their mistakes whole.
        let banner = self.banner(model).filter(|it| title != "Settings" || it.2 != Some(Action::Doctor));
        let held = model.usage.held.as_ref().map(|(why, until)| {
            let who = if whole.width >= WIDE { "Agents are held" } else { "Held" };
            (
                format!("{who} until {}: {}", model.when(*until), one_line(why)),
                look::WARN,
                Some(Action::ResumeAgents),
            )
        });
        let stale =
            unreachable(model).filter(|_| title != "Hosts").map(|it| (it, look::WARN, Some(Action::Hosts)));
        let mut top = 1;
        for (words, style, action) in banner.into_iter().chain(held).chain(stale) {
            let label = |action| match action {
                Action::Doctor => "fixes ",
                Action::ResumeAgents => "resume ",
                Action::Hosts => "hosts ",
                _ => "details ",
            };
            let key =
                action.map(|action| keys::hint(keys::of(model, action), label(action))).unwrap_or_default();
            canvas.buffer.set_style(row(whole, top), if action.is_none() { style } else { Style::new() });
            canvas.sides(row(whole, top), Line::styled(format!(" {words}"), style), Line::from(key));
            self.buttons.extend(action.map(|action| (row(whole, top), action)));
            top += 1;
        }
        Rect { y: top.min(whole.height), height: whole.height.saturating_sub(top + 1), ..whole }
    }

    pub fn draw_bottom(&mut self, canvas: &mut Canvas, whole: Rect, mut hints: Vec<Hint>) {
        let (model, footer) = (canvas.model, row(whole, whole.height.saturating_sub(1)));
        let parts = |hint: &Hint| match hint {
            Hint::Action(action) => (keys::of(model, *action), action.definition().label, Some(*action)),
            Hint::As(action, label) => (keys::of(model, *action), *label, Some(*action)),
            Hint::Key(key, label) => (key.clone(), *label, None),
        };
        // The last is the way out, or to all the rest, and always has its place.
        let last = hints.pop().map(|hint| parts(&hint));
        let width = |(key, label, _): &(String, &str, _)| (key.chars().count() + label.len() + 3) as u16;
        let mut room = footer.width.saturating_sub(last.as_ref().map_or(0, width));
        let fitting = hints
            .iter()
            .map(parts)
            .filter(|it| !it.0.is_empty())
            .take_while(|it| room.checked_sub(width(it)).map(|left| room = left).is_some());
        let mut x = 1;
        for part in fitting.collect::<Vec<_>>().into_iter().chain(last) {
            let area = Rect { x, width: width(&part), ..footer }.intersection(footer);
            x += width(&part);
            self.buttons.extend(part.2.map(|action| (area, action)));
            canvas.line(area, Line::from(keys::hint(part.0, part.1)));
        }

        self.message.take_if(|(_, is_warning, since)| !*is_warning && *since + SAID <= model.now);
        let Some((words, is_warning, since)) = &self.message else { return };
        let (sign, style) = if *is_warning { (" ! ", look::BAD) } else { (" ✓ ", look::GOOD) };
        let rows: Vec<Line> = printable_lines(words)
            .flat_map(|it| wrap(&Line::from(it), footer.width.saturating_sub(4)))
            .collect();
        // A failed command's last words are the cause.
        let rows = &rows[rows.len().saturating_sub(MAX_MESSAGE_ROWS.min(footer.y.into()))..];
        for (index, line) in rows.iter().enumerate() {
            let area = row(whole, footer.y - (rows.len() - index) as u16);
            let lead = Span::styled(if index == 0 { sign } else { "   " }, style.reversed());
            canvas.clear(area);
            canvas.line(area, Line::from([vec![lead, " ".into()], line.spans.clone()].concat()));
        }
        if !is_warning {
            canvas.wake_at(*since + SAID);
        }
    }
}

/// The names come first, as the reasons may not fit.
fn unreachable(model: &Model) -> Option<String> {
    let mut stale: Vec<_> = model.hosts.values().filter_map(|it| Some((&*it.name, it.trouble()?))).collect();
    stale.sort();
    let (names, reasons): (Vec<_>, Vec<_>) = stale.into_iter().unzip();
    let head = if names.len() > 1 { format!("{} are stale. ", names.join(", ")) } else { String::new() };
    (!names.is_empty()).then(|| one_line(&(head + &reasons.join(". "))))
}

fn meanwhile(model: &Model) -> Option<String> {
    let since = model.away_since?;
    let count = |is_meant: fn(&Card) -> bool| {
        model.cards.values().filter(|it| it.state_since > since && is_meant(it)).count()
    };
    let counts = [
        (count(|it| it.is_unseen), "finished"),
        (count(|it| it.state.has_dialog()), "asked for you"),
        (count(|it| it.needs_person() && !it.state.has_dialog()), "stopped"),
    ];
    let words: Vec<String> =
        counts.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{count} {word}")).collect();
    (!words.is_empty())
        .then(|| format!("Since {}: {}", model.local(since).strftime("%H:%M"), words.join(", ")))
}
