//! Typing into Claude Code for someone else. Each key is pressed only after a look at the screen, in the
//! same step.

use std::rc::Rc;
use std::time::Duration;

use claude::screen::Sight;
use claude::typing;
use fleet::activity::Screen;
use tokio::time::{Instant, timeout};

use super::Live;

/// After a person's last key, how long its echo may take to show as a draft.
const TYPING_PAUSE: Duration = Duration::from_secs(1);
/// How long Claude Code may take to show a paste, or to clear it. A long one takes seconds.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long a server that finds a message half typed lets an Enter that may be on its way take effect.
const AFTER_A_CRASH: Duration = Duration::from_secs(2);

/// Ctrl-C, which with a draft in the box and no turn running only clears the draft.
const CLEAR: &[u8] = b"\x03";

pub enum Obstacle {
    /// For this long, if they stop now.
    Typing(Duration),
    Draft,
    Dialog,
    NoBox,
}

impl Live {
    /// What keeps a message from being typed just now.
    pub fn obstacle(self: &Rc<Self>) -> Option<Obstacle> {
        let Sight { screen, draft, .. } = self.sight();
        let state = self.state.borrow();
        let pause = state.input.typed_at.and_then(|at| TYPING_PAUSE.checked_sub(at.elapsed()));
        match draft.as_deref() {
            _ if matches!(screen, Screen::Dialog(_)) => Some(Obstacle::Dialog),
            Some("") if state.terminal.modes().bracketed_paste() => pause.map(Obstacle::Typing),
            Some("") | None => Some(Obstacle::NoBox),
            Some(_) => Some(Obstacle::Draft),
        }
    }

    /// Pastes at once, and goes on to submit. Call it in the step that found no obstacle.
    pub fn type_prompt(
        self: &Rc<Self>,
        prompt: String,
    ) -> impl Future<Output = Result<(), &'static str>> + use<> {
        self.send(&mut self.state.borrow_mut().input, &typing::pastes(&prompt));
        let (live, began) = (self.clone(), Instant::now());
        async move {
            live.until(PATIENCE, |sight| holds(sight, &prompt) || live.was_typed_into(began)).await;
            live.submit(&prompt, began).await
        }
    }

    /// Submits a prompt that an earlier server may have left in the box.
    pub async fn finish_prompt(self: Rc<Self>, prompt: String) -> Result<(), &'static str> {
        let began = Instant::now();
        tokio::time::sleep(AFTER_A_CRASH).await;
        match self.sight() {
            Sight { screen: Screen::Dialog(_), .. } => {
                Err("deckd restarted while typing it; it may be in the input box")
            }
            sight if holds(&sight, &prompt) => self.submit(&prompt, began).await,
            _ => Err("deckd restarted while typing it, and Claude Code has not confirmed it"),
        }
    }

    /// With the prompt in the box a dialog takes no keys, so this Enter can only submit it.
    async fn submit(self: &Rc<Self>, prompt: &str, began: Instant) -> Result<(), &'static str> {
        let sight = self.sight();
        if self.was_typed_into(began) {
            return Err("someone typed at the same moment; it was left in the input box, unsent");
        } else if !holds(&sight, prompt) {
            // What is there is ours, and would hold up every message after it.
            let is_left = sight.draft.as_ref().is_some_and(|draft| !draft.is_empty());
            if is_left && sight.screen == Screen::Prompt {
                self.send(&mut self.state.borrow_mut().input, CLEAR);
            } else if is_left {
                return Err("it did not show as typed, and was left in the input box, unsent");
            }
            return Err("it did not show in the input box as typed, so it was not submitted");
        }
        self.send(&mut self.state.borrow_mut().input, b"\r");
        let is_gone = self.until(PATIENCE, |sight| !holds(sight, prompt)).await;
        if is_gone { Ok(()) } else { Err("Claude Code left it in the input box") }
    }

    /// Presses Escape. Before its first token Claude Code then puts the prompt back in the box, where it
    /// would hold up every message, so that is cleared. It stays in Claude Code's own history.
    pub async fn interrupt(self: &Rc<Self>) {
        let was_empty = self.sight().draft.is_some_and(|draft| draft.is_empty());
        let escape = || self.type_keys(&["Escape".to_owned()], false);
        if self.sight().is_inserting && escape() {
            self.until(TYPING_PAUSE, |sight| !sight.is_inserting).await;
        }
        escape();
        let pressed = Instant::now();
        let has_draft = |sight: &Sight| sight.draft.as_ref().is_some_and(|draft| !draft.is_empty());
        if was_empty && self.until(TYPING_PAUSE / 2, has_draft).await && !self.was_typed_into(pressed) {
            self.send(&mut self.state.borrow_mut().input, CLEAR);
        }
    }

    pub(super) fn was_typed_into(&self, since: Instant) -> bool {
        self.state.borrow().input.typed_at.is_some_and(|at| at > since)
    }

    /// Returns whether the screen came to meet the condition in time.
    pub(super) async fn until(
        self: &Rc<Self>,
        patience: Duration,
        condition: impl Fn(&Sight) -> bool,
    ) -> bool {
        let mut progress = self.watch();
        let met = async {
            while !condition(&self.sight()) {
                if self.has_ended() || progress.changed().await.is_err() {
                    return false;
                }
            }
            true
        };
        timeout(patience, met).await.unwrap_or(false)
    }
}

fn holds(sight: &Sight, prompt: &str) -> bool {
    sight.draft.as_ref().is_some_and(|draft| typing::is_in_box(prompt, draft))
}
