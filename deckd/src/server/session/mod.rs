//! A running session: its PTY, screen, journal and attached clients.
//!
//! No method waits. Each borrows the state, does what can be done at once and returns, so that a
//! keystroke goes from its socket to the PTY, and output from the PTY to the sockets, within one task.

mod answer;
mod clients;
mod input;
mod lookout;
mod pty;
mod pump;
mod suspend;
mod talk;
mod viewer;

use std::cell::RefCell;
use std::rc::Rc;

use fleet::{Kind, Session, SessionId};
use protocol::watch::Screen;
use protocol::{Position, Response};
use terminal::{Size, Terminal};
use tokio::sync::{Notify, watch};

use self::input::Input;
use self::lookout::Lookout;
pub use self::pty::Pty;
use self::pump::Timing;
pub use self::talk::Obstacle;
use self::viewer::Viewer;
use super::Shared;
use super::history::Journal;

pub struct Live {
    shared: Rc<Shared>,
    pub id: SessionId,
    pub pid: u32,
    kind: Kind,
    pub pty: Pty,
    state: RefCell<State>,
    /// Tells the pump that a deadline has changed.
    wake: Notify,
    /// Changes with all output. `Some`, with the exit code, once the session has ended.
    progress: watch::Sender<Option<Option<i32>>>,
}

struct State {
    terminal: Terminal,
    journal: Journal,
    viewers: Vec<Viewer>,
    input: Input,
    timing: Timing,
    lookout: Lookout,
}

impl Live {
    pub fn new(
        shared: Rc<Shared>,
        record: &Session,
        pty: Pty,
        journal: Journal,
        terminal: Terminal,
    ) -> Rc<Live> {
        let (id, kind, pid) = (record.id, record.kind, record.pid.unwrap_or_default());
        pty.resize(terminal.size());
        let state = State {
            terminal,
            journal,
            viewers: Vec::new(),
            input: Input::default(),
            timing: Timing::default(),
            lookout: Lookout::default(),
        };
        let live = Rc::new(Live {
            shared,
            id,
            pid,
            kind,
            pty,
            state: state.into(),
            wake: Notify::new(),
            progress: watch::Sender::new(None),
        });
        live.report_status(&mut live.state.borrow_mut().terminal);
        live.look_out();
        tokio::task::spawn_local(live.clone().pump());
        live
    }

    pub fn size(&self) -> Size {
        self.state.borrow().terminal.size()
    }

    /// Whether the program has written nothing yet.
    pub fn is_silent(&self) -> bool {
        !self.state.borrow().timing.has_seen_output
    }

    pub fn typed_at(&self) -> Option<jiff::Timestamp> {
        jiff::Timestamp::now().checked_sub(self.state.borrow().input.typed_at?.elapsed()).ok()
    }

    pub fn screen(&self) -> Screen {
        self.fold_later();
        let State { terminal, input, .. } = &mut *self.state.borrow_mut();
        Screen { picture: terminal.picture(), typists: input.typists.clone(), unchanged: Vec::new() }
    }

    /// Call before a look at the screen.
    fn fold_later(&self) {
        if !self.state.borrow().terminal.can_fold() {
            self.wake.notify_one();
        }
    }

    pub fn screen_text(&self) -> String {
        self.fold_later();
        self.state.borrow_mut().terminal.screen_text()
    }

    /// Puts all output so far into the journal. Returns where that ends, and why it stops short if it does.
    pub fn sync_history(&self) -> (Position, Option<String>) {
        let State { terminal, journal, .. } = &mut *self.state.borrow_mut();
        if !self.has_ended() {
            journal.sync(&self.shared, terminal);
        }
        journal.end()
    }

    pub fn watch(&self) -> watch::Receiver<Option<Option<i32>>> {
        self.progress.subscribe()
    }

    fn has_ended(&self) -> bool {
        self.progress.borrow().is_some()
    }

    /// Takes the last output, closes the journal and tells the clients.
    pub fn end(self: &Rc<Self>, exit_code: Option<i32>, farewell: impl Fn() -> Response) {
        self.drain();
        self.sync_history();
        let State { terminal, journal, viewers, .. } = &mut *self.state.borrow_mut();
        journal.close(&self.shared);
        for viewer in viewers {
            viewer.say_last(farewell());
            viewer.flush(terminal, true);
        }
        self.progress.send_replace(Some(exit_code));
        self.wake.notify_one();
    }
}
