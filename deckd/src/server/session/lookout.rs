//! Tells the core what Claude Code's status reports and screen say.

use std::time::Duration;

use claude::dialog::Dialog;
use claude::screen::Sight;
use fleet::Kind;
use fleet::activity::Sign;
use jiff::Timestamp;
use terminal::{Size, Terminal};
use tokio::time::Instant;

use super::{Live, State};
use crate::server::core::Event;

/// A screen of which only the text has changed is reported at most this often, as a sign of life.
const PACE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Lookout {
    reported: Option<(Sight, Instant)>,
    mode: Option<&'static str>,
    /// With since when it has been so, at this size.
    dialog: Option<(Dialog, Size, Timestamp)>,
}

impl Lookout {
    /// Returns whether the dialog has changed.
    fn note_dialog(&mut self, dialog: Option<&Dialog>, size: Size) -> bool {
        let is_new = self.dialog.as_ref().map(|(old, size, _)| (old, *size)) != dialog.map(|it| (it, size));
        if is_new {
            self.dialog = dialog.map(|it| (it.clone(), size, Timestamp::now()));
        }
        is_new
    }
}

impl Live {
    /// The screen as it is now, with all output that is waiting taken in.
    pub fn sight(self: &std::rc::Rc<Self>) -> Sight {
        self.drain();
        self.wake.notify_one();
        claude::screen::read(&self.state.borrow_mut().terminal.view())
    }

    /// The dialog that is on the screen now, and since when it has been as it is.
    pub fn dialog(self: &std::rc::Rc<Self>) -> Option<(Dialog, Timestamp)> {
        let (sight, size) = (self.sight(), self.size());
        let lookout = &mut self.state.borrow_mut().lookout;
        lookout.note_dialog(sight.dialog.as_ref(), size);
        lookout.dialog.clone().map(|(dialog, _, since)| (dialog, since))
    }

    /// Whether its status reports name a subagent or a shell.
    pub fn reports_background_work(&self) -> bool {
        self.state.borrow().terminal.statuses.reports().count() > 1
    }

    /// Returns whether there was a report.
    pub(super) fn report_status(&self, terminal: &mut Terminal) -> bool {
        let has_changed = terminal.statuses.take_change();
        if has_changed
            && let Some((status, words)) = claude::status::from_reports(terminal.statuses.reports())
        {
            self.shared.tell(Event::Sign {
                id: self.id,
                pid: self.pid,
                at: Timestamp::now(),
                sign: Sign::Status(status),
                words,
            });
        }
        has_changed
    }

    pub(super) fn look_out(&self) {
        if self.kind != Kind::Claude {
            return;
        }
        let State { terminal, lookout, .. } = &mut *self.state.borrow_mut();
        let sight = claude::screen::read(&terminal.view());
        let essence = |sight: &Sight| (sight.screen, sight.draft.as_ref().map(String::is_empty));
        let is_news = |(old, at): &(Sight, Instant)| {
            essence(old) != essence(&sight) || old.gist != sight.gist && at.elapsed() >= PACE
        };
        if let Some(mode) = sight.mode.filter(|&mode| lookout.mode.replace(mode) != Some(mode)) {
            self.shared.tell(Event::PermissionMode(self.id, mode));
        }
        if lookout.note_dialog(sight.dialog.as_ref(), terminal.size())
            || lookout.reported.as_ref().is_none_or(is_news)
        {
            self.shared.tell(Event::Sign {
                id: self.id,
                pid: self.pid,
                at: Timestamp::now(),
                sign: Sign::Screen(sight.screen),
                words: None,
            });
            lookout.reported = Some((sight, Instant::now()));
        }
    }
}
