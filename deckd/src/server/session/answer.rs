//! Pressing a dialog's key for someone else.

use std::rc::Rc;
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

impl Live {
    /// Call it in the step that looked at the screen.
    pub fn press(self: &Rc<Self>, Press { bytes, is_last }: &Press) {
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

    /// Drops an attached client's next key if that comes at once and would have answered the same dialog. It
    /// would land in the input box, or on the next dialog.
    pub fn shield(&self) {
        self.state.borrow_mut().input.shielded_until = Some(Instant::now() + REACTION);
    }
}

impl super::Input {
    pub(super) fn is_too_late(&mut self, typed: &[u8]) -> bool {
        self.shielded_until.take().is_some_and(|until| Instant::now() < until)
            && matches!(typed, [b'1'..=b'9' | b'\r' | 0x1b])
    }
}
