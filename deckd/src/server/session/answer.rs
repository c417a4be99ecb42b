//! Pressing a dialog's key for someone else.

use std::rc::{Rc, Weak};
use std::time::Duration;

use claude::dialog::Press;
use tokio::task::spawn_local;
use tokio::time::Instant;

use super::Live;

/// Claude Code takes keys that it reads together for a paste, so others wait this long after ours.
const APART: Duration = Duration::from_millis(100);
/// Someone who was about to answer in the terminal takes this long to see that the dialog has gone.
const REACTION: Duration = Duration::from_millis(500);
/// How long a key that missed its dialog may take to show in the input box.
const STRAY: Duration = Duration::from_secs(2);
/// How long the person's typing waits for our next key, or for the last one to close the dialog.
const STEP: Duration = Duration::from_secs(2);

/// What the person has typed during an answer of several keys, and when the latest of those was pressed.
pub struct Held {
    typed: Vec<u8>,
    pressed: Instant,
}

impl Live {
    /// Call it in the step that looked at the screen.
    pub fn press(self: &Rc<Self>, Press { bytes, is_last }: &Press) {
        self.hold_typing(*is_last);
        self.send_apart(bytes.as_bytes(), APART);
        if !is_last {
            return;
        }
        self.shield();
        // Another hook of the person's can close a dialog at any moment.
        let (live, key, pressed) = (self.clone(), bytes.clone(), Instant::now());
        spawn_local(async move {
            let is_stray = live.until(STRAY, |sight| sight.draft.as_ref() == Some(&key)).await;
            if is_stray && !live.was_typed_into(pressed) {
                live.send(&mut live.state.borrow_mut().input, b"\x7f");
            }
        });
    }

    /// Once a key has moved in a dialog, that takes the keys which would have begun a draft. So they wait.
    fn hold_typing(self: &Rc<Self>, is_last: bool) {
        let (live, pressed) = (self.clone(), Instant::now());
        let before = claude::screen::read(&self.state.borrow_mut().terminal.view()).dialog;
        let held = &mut self.state.borrow_mut().input.held;
        if is_last && held.is_none() {
            return;
        }
        held.get_or_insert(Held { typed: Vec::new(), pressed }).pressed = pressed;
        spawn_local(async move {
            live.until(STEP, |sight| is_last && sight.dialog != before).await;
            let input = &mut live.state.borrow_mut().input;
            let held = input.held.take_if(|it| it.pressed == pressed);
            if let Some(Held { typed, .. }) = held.filter(|it| !it.typed.is_empty()) {
                input.shielded_until = None;
                live.before_typing(input, &typed, Weak::new());
                live.send(input, &typed);
            }
        });
    }

    /// Drops an attached client's next key if that comes at once and would have answered the same dialog. It
    /// would land in the input box, or on the next dialog.
    pub fn shield(&self) {
        self.state.borrow_mut().input.shielded_until = Some(Instant::now() + REACTION);
    }
}

impl super::Input {
    pub(super) fn is_too_late(&mut self, typed: &[u8]) -> bool {
        self.shielded_until.take().is_some_and(|until| Instant::now() < until) && is_answer(typed)
    }

    /// Returns whether these keys have to wait. An answer to the dialog that we are answering is dropped.
    pub(super) fn hold(&mut self, typed: &[u8]) -> bool {
        let Some(held) = &mut self.held else { return false };
        if !held.typed.is_empty() || !is_answer(typed) {
            held.typed.extend(typed);
        }
        true
    }
}

fn is_answer(typed: &[u8]) -> bool {
    matches!(typed, [b'1'..=b'9' | b'\r' | 0x1b])
}
