//! The stack of views, and the way from an event to what it does.

use std::collections::VecDeque;

use crossterm::event::{Event as Raw, KeyEventKind, MouseButton, MouseEventKind};
use fleet::actions::Action;
use fleet::{HostId, SessionId};
use jiff::{SignedDuration, Timestamp};
use protocol::watch::{Screen, Show, Update};
use ratatui::buffer::Buffer;
use ratatui::layout::Position;
use terminal::{Key, Size};

use super::chrome::{Chrome, Findings};
use super::commands;
use super::model::{Model, Reach};
use super::parts::canvas::Canvas;
use super::parts::{keys, spend};
use super::teams::Subject;
use super::view::{
    Context, Digested, Edited, Effect, FocusEnded, Foreground, Hint, Input, Job, Launched, Offer, Owner,
    Selected, View, Wish,
};
use super::views::{board::Board, palette::Palette};
use crate::attach::farewell;

/// After this long without a key, the person may have missed something.
const AWAY: SignedDuration = SignedDuration::from_mins(5);
/// When a session goes from under the person's hands, keys are still meant for it until they pause this long.
const PAUSE: SignedDuration = SignedDuration::from_millis(700);
/// The app's own jobs have no view.
const OWN: Owner = 0;

pub enum Event {
    Input(Raw),
    Update(Box<Update>),
    /// With its own ids.
    Screens(HostId, Vec<(SessionId, Screen)>),
    /// A key has been dropped, as the link to its session is down.
    Unsent,
    Lost(String),
    /// With what to say if it succeeded, and its digest.
    Done(Owner, Option<String>, Digested),
    FocusEnded(Option<String>),
    /// Another program has had the terminal.
    Returned(Owner, Result<String, String>),
}

/// What goes with the cells of a frame.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub title: String,
    pub cursor: Option<Position>,
    pub redraw_at: Option<Timestamp>,
}

pub struct App {
    pub model: Model,
    /// The board is first, and stays.
    views: Vec<(Owner, Box<dyn View>)>,
    last_owner: Owner,
    pub chrome: Chrome,
    effects: VecDeque<Effect>,
    used_at: Timestamp,
    deaf_until: Timestamp,
    last_key: LastKey,
    /// The program that has the terminal is `fm attach`.
    is_attached: bool,
}

/// A key that changes what the next one does.
#[derive(Clone, Copy, Default, PartialEq)]
enum LastKey {
    #[default]
    Plain,
    /// Pressed from habit, with no session being typed into.
    Prefix,
    /// It would have closed a view at a loss.
    Escape,
}

impl App {
    pub fn new(mut model: Model) -> App {
        model.away_since = model.away_since.filter(|&at| at + AWAY <= model.now);
        let views: Vec<(Owner, Box<dyn View>)> = vec![(1, Box::new(Board::default()))];
        let (chrome, effects, last_key, is_attached) = Default::default();
        App {
            used_at: model.now,
            deaf_until: Timestamp::MIN,
            model,
            views,
            last_owner: 1,
            chrome,
            effects,
            last_key,
            is_attached,
        }
    }

    pub fn next_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    /// The screens to follow, and the session to type into.
    pub fn wants(&self) -> (Show, Option<(SessionId, Size)>) {
        let view = &self.views[self.lowest_shown()].1;
        let (sessions, pace_ms) = view.shows();
        let sessions =
            sessions.into_iter().filter_map(|id| Some((id, self.model.card(Some(id))?.pid))).collect();
        (Show { sessions, pace_ms }, view.types_into())
    }

    fn lowest_shown(&self) -> usize {
        self.views.iter().rposition(|(_, view)| !view.is_dialog()).unwrap_or(0)
    }

    fn top(&self) -> (Owner, &dyn View) {
        let (owner, view) = &self.views[self.views.len() - 1];
        (*owner, &**view)
    }

    pub fn take(&mut self, event: Event, now: Timestamp) {
        self.model.now = now;
        let was_typing = !matches!(event, Event::Input(_)) && self.top().1.types_into().is_some();
        match event {
            Event::Input(raw) => self.take_input(raw),
            Event::Update(update) => {
                let has_new_problems = update.problems.as_ref().is_some_and(|it| *it != self.model.problems);
                let has_only_screens = update.cards.is_empty()
                    && update.removed.is_empty()
                    && update.inbox.is_none()
                    && update.orders.is_empty()
                    && update.tasks.is_empty()
                    && update.changes.is_empty()
                    && update.notes.is_empty()
                    && update.lanes.is_none()
                    && update.hosts.is_empty()
                    && update.removed_hosts.is_empty()
                    && update.usage.is_none()
                    && !update.has_new_automations
                    && !update.has_new_settings
                    && self.model.is_live();
                self.model.apply(*update);
                if self.chrome.wants_findings(has_new_problems) {
                    self.effects
                        .push_back(Effect::Run(OWN, Job::new(["doctor", "--json"]).then(Findings::read)));
                }
                if has_only_screens {
                    return;
                }
            }
            Event::Screens(host, screens) => return self.model.take_screens(host, screens),
            Event::Unsent => self.chrome.warn("not sent, as the link to that session is down".into(), now),
            Event::Lost(why) => {
                let since = if let Reach::Lost(_, since) = self.model.reach { since } else { now };
                self.model.reach = Reach::Lost(why, since);
            }
            Event::Done(owner, say, (printed, digest)) => {
                match say {
                    Some(_) if !printed.is_ok => self.chrome.warn(printed.said, now),
                    Some(words) if printed.said.is_empty() => self.chrome.say(words, now),
                    Some(words) => {
                        self.chrome.say(format!("{words}\n{}", printed.said).trim_start().into(), now)
                    }
                    None => {}
                }
                match digest.map(|it| it.downcast::<Findings>()) {
                    Some(Ok(findings)) => self.chrome.take_findings(*findings),
                    Some(Err(digest)) if let Some(&Launched(id)) = digest.downcast_ref() => {
                        let is_at_list = self.views.len() == 1 && self.top().1.types_into().is_none();
                        self.grant(id.filter(|_| is_at_list).map(Wish::Select).into_iter().collect());
                    }
                    Some(Err(digest)) if owner == OWN => drop(self.chrome.budgets.take(digest)),
                    Some(Err(digest)) => self.with(owner, |view, context| view.take(digest, context)),
                    None => {}
                }
            }
            Event::FocusEnded(why) => {
                why.into_iter().for_each(|why| self.chrome.warn(why, now));
                self.with(self.views[0].0, |view, context| view.take(Box::new(FocusEnded), context));
            }
            Event::Returned(owner, outcome) => {
                self.note_use();
                let left = outcome
                    .as_ref()
                    .ok()
                    .and_then(|said| {
                        self.model
                            .every_card()
                            .find(|it| said.contains(&farewell(&it.id.host().qualify(&it.name))))
                    })
                    .map(|card| card.id);
                if std::mem::take(&mut self.is_attached) && left.is_none() {
                    self.deaf_until = now + PAUSE;
                }
                match outcome {
                    // The person may have gone on to another session from there.
                    Ok(_) if let (1, Some(id)) = (self.views.len(), left) => {
                        self.grant(vec![Wish::Select(id)])
                    }
                    Ok(text) => self.with(owner, |view, context| view.take(Box::new(Edited(text)), context)),
                    Err(why) => self.chrome.warn(why, now),
                }
            }
        }
        if self.model.settings.budget.daily_usd > 0.0 && self.model.is_live() {
            let jobs = spend::follow(&mut self.chrome.budgets, &self.model);
            self.effects.extend(jobs.into_iter().map(|job| Effect::Run(OWN, job)));
        }
        let shown: Vec<Owner> = self.views[self.lowest_shown()..].iter().map(|it| it.0).collect();
        shown.into_iter().for_each(|owner| self.with(owner, |view, context| view.refresh(context)));
        if was_typing && self.top().1.types_into().is_none() {
            self.deaf_until = now + PAUSE;
        }
    }

    fn note_use(&mut self) {
        let before = std::mem::replace(&mut self.used_at, self.model.now);
        if before + AWAY <= self.model.now {
            self.model.away_since = Some(before);
            self.chrome.welcome_back();
        }
    }

    fn take_input(&mut self, raw: Raw) {
        let input = match raw {
            Raw::Key(key) if key.kind != KeyEventKind::Release => keys::name(key).map(Input::Key),
            Raw::Paste(text) => Some(Input::Paste(text)),
            Raw::Mouse(mouse) => Some(Input::Mouse(mouse)),
            Raw::FocusGained => None,
            _ => return,
        };
        self.note_use();
        let Some(input) = input else { return };
        if self.model.now < self.deaf_until && !matches!(input, Input::Mouse(_)) {
            self.deaf_until = self.model.now + PAUSE;
            let words = "not sent, as that session takes no more keys; after a pause they are the board's";
            return self.chrome.warn(words.into(), self.model.now);
        }
        if let Input::Mouse(mouse) = &input
            && mouse.kind == MouseEventKind::Down(MouseButton::Left)
            && let Some(action) = self.chrome.action_at(Position::new(mouse.column, mouse.row))
        {
            return self.dispatch(action);
        }
        self.chrome.note_key(self.model.now);
        let last_key =
            if let Input::Mouse(_) = input { LastKey::Plain } else { std::mem::take(&mut self.last_key) };
        match (last_key, input.key(), self.top().1.loss()) {
            (LastKey::Prefix, "n", _) => return self.dispatch(Action::Next),
            (LastKey::Prefix, ..) => {
                return self.chrome.say("you are on the board already".into(), self.model.now);
            }
            (LastKey::Plain, "Escape" | "C-c", Some(loss)) => {
                self.last_key = LastKey::Escape;
                return self.chrome.warn(loss.into(), self.model.now);
            }
            _ => {}
        }
        let (mut is_taken, (owner, _)) = (false, self.top());
        self.with(owner, |view, context| is_taken = view.input(&input, context));
        let action = match &input {
            _ if is_taken => None,
            Input::Key(name) => Key::named(name).and_then(|key| self.model.settings.board_keys.action(key)),
            Input::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => Some(Action::Up),
            Input::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => Some(Action::Down),
            _ => None,
        };
        if !is_taken && action.is_none() && keys::is_prefix(&input, &self.model) {
            self.last_key = LastKey::Prefix;
        }
        action.into_iter().for_each(|action| self.dispatch(action));
    }

    fn offer(&self, action: Action) -> Offer {
        let (view, model) = (self.top().1, &self.model);
        view.offer(action, model).or(|| match action {
            Action::Back | Action::Quit | Action::Redraw | Action::Suspend => Offer::Yes,
            _ if view.is_dialog() => Offer::No,
            _ => Subject::of(view, model)
                .offer(action, model)
                .or(|| commands::offer(action, model.card(view.session()), model)),
        })
    }

    fn dispatch(&mut self, action: Action) {
        let (owner, view) = self.top();
        let (is_own, session) = (view.offer(action, &self.model) != Offer::No, view.session());
        match (self.offer(action), action) {
            (Offer::No, _) => {}
            (Offer::Not(why), _) => self.chrome.warn(why, self.model.now),
            _ if is_own => self.with(owner, |view, context| view.act(action, context)),
            (_, Action::Back | Action::Quit) if self.views.len() > 1 => drop(self.views.pop()),
            (_, Action::Back) => self.chrome.dismiss(&self.model),
            (_, Action::Quit) => self.effects.push_back(Effect::Quit),
            (_, Action::Redraw) => self.effects.push_back(Effect::Redraw),
            (_, Action::Suspend) => self.effects.push_back(Effect::Suspend),
            (_, Action::Palette) => {
                let offers = fleet::actions::ALL.iter().map(|it| (it.action, self.offer(it.action)));
                self.grant(vec![Wish::Open(Box::new(Palette::new(offers.collect(), &self.model)))]);
            }
            _ => {
                let (subject, mut wishes) = (Subject::of(view, &self.model), Vec::new());
                let context = &mut Context { model: &self.model, owner, wishes: &mut wishes };
                match subject.offer(action, &self.model) {
                    Offer::No => commands::run(action, session, context),
                    _ => subject.run(action, context),
                }
                self.chrome.note_action(action);
                self.grant(wishes);
            }
        }
    }

    /// Does nothing if that view has closed.
    fn with(&mut self, owner: Owner, work: impl FnOnce(&mut dyn View, &mut Context)) {
        let mut wishes = Vec::new();
        if let Some((_, view)) = self.views.iter_mut().find(|(it, _)| *it == owner) {
            work(&mut **view, &mut Context { model: &self.model, owner, wishes: &mut wishes });
        }
        self.grant(wishes);
    }

    fn grant(&mut self, wishes: Vec<Wish>) {
        for wish in wishes {
            match wish {
                Wish::Effect(effect) => {
                    self.is_attached |= matches!(effect, Effect::Foreground(_, Foreground::Attach(_)));
                    self.effects.push_back(effect);
                }
                Wish::Open(view) => {
                    // Going round between views does not pile them up.
                    let same = self
                        .views
                        .iter()
                        .skip(1)
                        .position(|(_, it)| !it.is_dialog() && it.title() == view.title());
                    same.map(|index| self.views.remove(index + 1));
                    self.last_owner += 1;
                    self.views.push((self.last_owner, view));
                    self.with(self.last_owner, |view, context| view.open(context));
                }
                Wish::Close(owner) => self.views.retain(|(it, _)| *it != owner),
                Wish::Give(owner, news) => self.with(owner, |view, context| view.take(news, context)),
                Wish::Do(action) => self.dispatch(action),
                Wish::Select(id) => {
                    self.views.truncate(1);
                    self.with(self.views[0].0, |view, context| view.take(Box::new(Selected(id)), context));
                }
                Wish::Say(words) => self.chrome.say(words, self.model.now),
                Wish::Warn(words) => self.chrome.warn(words, self.model.now),
            }
        }
    }

    pub fn draw(&mut self, buffer: &mut Buffer, now: Timestamp) -> Frame {
        self.model.now = now;
        let (lowest, whole) = (self.lowest_shown(), buffer.area);
        let mut canvas = Canvas::new(buffer, &self.model);
        let area = self.chrome.draw_top(&mut canvas, whole, self.views[lowest].1.title());
        let top = self.top().0;
        for (owner, view) in &mut self.views[lowest..] {
            (canvas.frame.cursor, canvas.is_covered) = (None, *owner != top);
            view.draw(&mut canvas, area);
        }
        // After the views, as what they offer depends on what they have shown.
        let is_possible = |hint: &Hint| match hint {
            Hint::Action(action) | Hint::As(action, _) => self.offer(*action) == Offer::Yes,
            Hint::Key(..) => true,
        };
        let mut hints: Vec<Hint> = self.top().1.footer(&self.model).into_iter().filter(is_possible).collect();
        if now < self.deaf_until {
            hints.clear();
            canvas.wake_at(self.deaf_until);
        }
        self.chrome.draw_bottom(&mut canvas, whole, hints);
        canvas.frame
    }
}
