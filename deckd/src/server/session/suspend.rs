//! Ctrl-Z. A program that takes it gives its terminal back and waits for a shell to continue it, but a
//! session has no shell above it. So the client that typed it suspends in its place, and `fg`, or any
//! other attaching or typing, continues the program.

use std::rc::Weak;
use std::time::Duration;

use fleet::Kind;
use protocol::Response;
use rustix::process::{Pid, Signal};
use tokio::time::Instant;

use super::{Input, Live, State};
use crate::os;
use crate::server::wire::Wire;

/// How soon after Ctrl-Z a program gives the terminal back, if it is going to.
const WINDOW: Duration = Duration::from_secs(3);

impl Live {
    pub(super) fn before_typing(&self, input: &mut Input, bytes: &[u8], typist: Weak<Wire>) {
        input.typed_at = Some(Instant::now());
        if input.suspend_key.take_if(|(_, at)| at.elapsed() > WINDOW).is_some() {
            self.continue_if_suspended();
        }
        if terminal::is_suspend_key(bytes) {
            input.suspend_key = Some((typist, Instant::now()));
        }
    }

    /// Call when output pauses.
    pub(super) fn notice_suspension(&self) {
        let State { terminal, viewers, input, .. } = &mut *self.state.borrow_mut();
        let Some((typist, _)) =
            input.suspend_key.as_ref().filter(|(_, at)| at.elapsed() <= WINDOW && self.is_suspended())
        else {
            return;
        };
        match typist.upgrade().and_then(|wire| viewers.iter_mut().find(|viewer| viewer.is_on(&wire))) {
            Some(viewer) => {
                viewer.say_last(Response::Suspended);
                viewer.flush(terminal, true);
            }
            None => self.continue_if_suspended(),
        }
    }

    /// Claude Code stops itself with a signal that is discarded here, and then waits all the same.
    fn is_suspended(&self) -> bool {
        self.kind == Kind::Claude && self.pty.is_cooked() || os::is_stopped(self.pid)
    }

    pub(super) fn continue_if_suspended(&self) {
        if let Some(group) = Pid::from_raw(self.pid as i32).filter(|_| self.is_suspended()) {
            let _ = rustix::process::kill_process_group(group, Signal::CONT);
        }
    }
}
