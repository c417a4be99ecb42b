//! One field for sessions, actions and search.

use fleet::SessionId;
use fleet::actions::Action;
use fleet::text::one_line;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::board::tree;
use super::pages;
use crate::tui::hosts::session_name;
use crate::tui::model::{Model, is_navi};
use crate::tui::parts::canvas::Canvas;
use crate::tui::parts::picker::{Entry, Picker};
use crate::tui::parts::{keys, look};
use crate::tui::view::{Context, Hint, Input, Offer, View, Wish};

pub struct Palette(Picker<Choice>);

enum Choice {
    Session(SessionId),
    Action(Action),
    Search,
}

/// Words to search for must not stumble on an action, least of all one that is done without a question.
fn admits(entry: &Entry<Choice>, query: &str) -> bool {
    use Action::{Nudge, Park, Quit, Relaunch, Resume, Retry, RunNow, Stop};
    let Choice::Action(action) = entry.value else { return true };
    let (label, query) = (entry.label.to_lowercase(), query.trim().to_lowercase());
    match action {
        Nudge | Park | Quit | Relaunch | Resume | Retry | RunNow | Stop => label.starts_with(&query),
        _ => query.split_whitespace().all(|word| label.split(' ').any(|it| it.starts_with(word))),
    }
}

impl Palette {
    /// With what the view below says of each action.
    pub fn new(offers: Vec<(Action, Offer)>, model: &Model) -> Palette {
        let sessions = tree::sessions(model, false, |_| true).into_iter().map(|card| {
            let ((sign, note, _), repo) = (
                model.task_of(card).map_or_else(|| look::state(card), |it| look::task(it, Some(card))),
                one_line(card.repo.as_deref().filter(|_| !is_navi(card)).unwrap_or_default()),
            );
            Entry {
                value: Choice::Session(card.id),
                label: format!("{sign} {}  {repo}", session_name(card)),
                note: if model.is_stale(card.id.host()) { look::STALE.into() } else { note },
                style: Style::new(),
            }
        });
        // A request is answered only while it is in view.
        let is_listed = |action: Action| {
            !matches!(action.definition().group, "Moving" | "Answering") && action != Action::Palette
                || matches!(
                    action,
                    Action::Next | Action::Previous | Action::Filter | Action::AllowSafe | Action::Quit
                )
        };
        let actions =
            offers.into_iter().filter(|it| is_listed(it.0) && it.1 != Offer::No).map(|(action, offer)| {
                let (note, style) = if let Offer::Not(why) = offer {
                    (why, look::DIM)
                } else {
                    (keys::of(model, action), Style::new())
                };
                Entry { value: Choice::Action(action), label: action.definition().help.into(), note, style }
            });
        let label = "Search every conversation for this".into();
        let search = Entry { value: Choice::Search, label, note: String::new(), style: look::ACCENT };
        let mut picker = Picker::new("a session, an action, or words");
        picker.admits = admits;
        picker.set(sessions.chain(actions).chain([search]).collect(), true);
        Palette(picker)
    }
}

impl View for Palette {
    fn title(&self) -> &str {
        "Go to"
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let inside = canvas.dialog(area, "Go to", 14);
        self.0.draw(canvas, inside, "");
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        let (query, chosen) = (self.0.query(), self.0.chosen().map(|it| &it.value));
        let wish = match (input.key(), chosen) {
            ("C-s", _) | ("Enter", Some(Choice::Search)) if query.trim().is_empty() => {
                Wish::Warn("type what to search for first".into())
            }
            ("C-s", _) | ("Enter", Some(Choice::Search)) => {
                Wish::Open(Box::new(pages::search(query.trim(), context.model)))
            }
            ("Enter", Some(&Choice::Session(id))) => Wish::Select(id),
            ("Enter", Some(&Choice::Action(action))) => Wish::Do(action),
            _ => return self.0.input(input),
        };
        if !matches!(wish, Wish::Warn(_)) {
            context.close();
        }
        context.wish(wish);
        true
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        Hint::keys(&[("enter", "go"), ("ctrl-s", "search"), ("esc", "cancel")])
    }

    fn is_dialog(&self) -> bool {
        true
    }
}
