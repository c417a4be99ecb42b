//! Attaching, typing, resizing and leaving.

use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};

use fleet::notices::{Notice, Style};
use fleet::sizing;
use fleet::whereabouts::Delay;
use protocol::frame::{self, Frames};
use protocol::{Attach, Response, ViewerMessage};
use terminal::{Key, Modes, Size};

use super::{Live, State, Viewer};
use crate::server::agent_link;
use crate::server::core::Event;
use crate::server::wire::{Wire, writable};

impl Live {
    pub fn clients(&self) -> usize {
        self.state.borrow().viewers.len()
    }

    /// Whether somebody may be looking at it.
    pub fn is_in_view(&self) -> bool {
        self.state.borrow().viewers.iter().any(|viewer| viewer.has_focus && viewer.is_present())
    }

    pub fn notify(&self, notice: &Notice, style: Style) {
        let State { terminal, viewers, .. } = &mut *self.state.borrow_mut();
        for viewer in viewers {
            viewer.push_notice(notice, style);
            viewer.flush(terminal, false);
        }
    }

    /// Adds a client. Its connection's task must then call [`Live::serve`].
    pub fn attach(&self, wire: Rc<Wire>, attach: Attach, name: String, from_start: bool) {
        if !attach.seat.read_only && !from_start {
            self.continue_if_suspended();
        }
        let state = &mut *self.state.borrow_mut();
        // The newcomer is often the same person, back after their link died.
        state.viewers.iter_mut().for_each(|viewer| viewer.call(Duration::ZERO));
        self.wake.notify_one();
        state.viewers.push(Viewer::new(wire, attach, &Response::Attached { id: self.id, name }, from_start));
        self.point_agent_link(state);
        self.fit(state);
    }

    /// Takes what an attached client sends until it leaves or the session ends.
    pub async fn serve(self: &Rc<Self>, wire: &Rc<Wire>, frames: &mut Frames) {
        let _ = self.listen(wire, frames).await;
        let state = &mut *self.state.borrow_mut();
        state.viewers.retain(|viewer| !viewer.is_on(wire));
        if !self.has_ended() {
            self.point_agent_link(state);
            self.fit(state);
            self.shared.tell(Event::ClientLeft(self.id));
        }
    }

    async fn listen(self: &Rc<Self>, wire: &Rc<Wire>, frames: &mut Frames) -> io::Result<()> {
        let check = |viewer: &mut Viewer, _: &mut _| {
            (!viewer.is_finished()).then(|| (viewer.wake.clone(), viewer.is_blocked()))
        };
        let (mut delay, began) = (Delay::default(), std::time::Instant::now());
        while let Some((wake, is_blocked)) = self.with_viewer(wire, check).flatten() {
            tokio::select! {
                ready = wire.wait_for_frame(frames) => ready?,
                () = writable(&**wire), if is_blocked => drop(self.with_viewer(wire, |viewer, terminal| viewer.flush(terminal, true))),
                () = wake.notified() => {}
            }
            while let Some((kind, payload)) = frames.take()? {
                let message = (kind == frame::JSON).then(|| frame::json(payload)).transpose()?;
                // That one is the client's own word, and not its terminal's.
                if message != Some(ViewerMessage::Probing) {
                    self.hear(wire);
                }
                match message {
                    Some(message) => match message {
                        ViewerMessage::Resize(size) => self.resize_viewer(wire, size),
                        ViewerMessage::Probing => self.probing(),
                        ViewerMessage::Probed(palette) => self.probed(palette),
                        ViewerMessage::Key(name) => self.take_encoded(wire, |modes| {
                            let mut bytes = Vec::new();
                            Key::named(&name).inspect(|key| key.encode(modes, &mut bytes));
                            bytes
                        }),
                        ViewerMessage::Paste(text) => {
                            self.take_encoded(wire, |modes| modes.encode_paste(&text))
                        }
                        ViewerMessage::Mouse(mouse) => {
                            self.take_encoded(wire, |modes| modes.encode_mouse(mouse))
                        }
                    },
                    // The client attaches again, and what it had typed goes with this connection.
                    None if kind == frame::STAMP => {
                        let sent = payload.try_into().map(i64::from_le_bytes).unwrap_or_default();
                        if delay.is_late(sent, began.elapsed().as_millis() as i64) {
                            return Ok(());
                        }
                    }
                    None => self.take_input(wire, payload, kind == frame::TYPED),
                }
            }
        }
        Ok(())
    }

    fn with_viewer<T>(
        &self,
        wire: &Rc<Wire>,
        work: impl FnOnce(&mut Viewer, &mut terminal::Terminal) -> T,
    ) -> Option<T> {
        let State { viewers, terminal, .. } = &mut *self.state.borrow_mut();
        viewers.iter_mut().find(|viewer| viewer.is_on(wire)).map(|viewer| work(viewer, terminal))
    }

    fn hear(&self, wire: &Rc<Wire>) {
        let is_back = |viewer: &mut Viewer, _: &mut _| {
            let was_absent = !viewer.is_present();
            viewer.presence.hear(Instant::now());
            was_absent
        };
        if self.with_viewer(wire, is_back) == Some(true) {
            self.fit(&mut self.state.borrow_mut());
        }
    }

    fn take_encoded(self: &Rc<Self>, wire: &Rc<Wire>, encode: impl FnOnce(&Modes) -> Vec<u8>) {
        let bytes = encode(self.state.borrow().terminal.modes());
        if !bytes.is_empty() {
            self.take_input(wire, &bytes, true);
        }
    }

    fn take_input(self: &Rc<Self>, wire: &Rc<Wire>, bytes: &[u8], typed: bool) {
        let state = &mut *self.state.borrow_mut();
        let Some(viewer) =
            state.viewers.iter_mut().find(|viewer| viewer.is_on(wire) && !viewer.seat.read_only)
        else {
            return;
        };
        viewer.has_focus = terminal::focus_change(bytes).unwrap_or(viewer.has_focus || typed);
        // A click on a drawing that shows other rows would land on something else.
        let is_misplaced = viewer.is_shifted() && terminal::is_mouse(bytes);
        if typed && (state.input.is_too_late(bytes) || !is_misplaced && state.input.hold(bytes)) {
            return;
        }
        if typed {
            viewer.seat.typed_at = Some(jiff::Timestamp::now());
            self.note_typist(&mut state.input, viewer.who());
            if viewer.seat.size != state.terminal.size() {
                self.fit(state);
            }
            state.timing.expect_echo();
            self.before_typing(&mut state.input, bytes, Rc::downgrade(wire));
        }
        if !is_misplaced {
            self.send(&mut state.input, bytes);
        }
    }

    fn resize_viewer(&self, wire: &Rc<Wire>, size: Size) {
        self.with_viewer(wire, |viewer, _| {
            viewer.seat.size = size;
            if viewer.is_cropped() {
                viewer.redraw();
            }
        });
        self.fit(&mut self.state.borrow_mut());
    }

    /// Gives the session the size that it should have, and each client the view that fits.
    pub(super) fn fit(&self, State { terminal, journal, viewers, .. }: &mut State) {
        let seats = viewers.iter().filter(|viewer| viewer.is_present()).map(|viewer| &viewer.seat);
        let size = sizing::choose(seats).filter(|&size| size != terminal.size());
        if let Some(size) = size.filter(|_| !self.has_ended()) {
            journal.roll(&self.shared, terminal, size);
            terminal.resize(size);
            self.pty.resize(size);
            self.progress.send_modify(|_| {});
        }
        for viewer in viewers {
            viewer.fit(terminal);
            viewer.flush(terminal, true);
        }
    }

    /// At the agent of the newest client that has one.
    fn point_agent_link(&self, state: &State) {
        let writers = state.viewers.iter().rev().filter(|viewer| !viewer.seat.read_only);
        writers
            .filter_map(|viewer| viewer.ssh_agent.as_ref())
            .any(|agent| agent_link::point(&self.shared.paths, self.id, agent.as_path()).is_ok());
    }
}
