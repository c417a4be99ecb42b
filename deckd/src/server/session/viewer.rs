//! What one attached client is sent. Nothing here waits for it.

use std::rc::Rc;
use std::time::{Duration, Instant};

use fleet::notices::{Notice, Style};
use fleet::presence::Presence;
use fleet::sizing::Seat;
use protocol::watch::Who;
use protocol::{Attach, OsText, Response, frame};
use terminal::{Copied, Crop, Drawing, Terminal};
use tokio::sync::Notify;

use crate::server::wire::{Wire, write_some};

/// A client that is further behind than this is redrawn once it reads again.
const MAX_BACKLOG: usize = 1 << 20;
/// Buffers above this are freed when output pauses.
const KEPT_CAPACITY: usize = 16 * 1024;

enum View {
    /// Its terminal is to be drawn afresh as soon as it has room.
    Stale,
    /// It gets the program's own bytes.
    Direct,
    Cropped(Box<Crop>),
    /// It gets nothing.
    Board,
}

pub struct Viewer {
    pub seat: Seat,
    pub ssh_agent: Option<OsText>,
    notify: Style,
    /// Until the terminal reports otherwise.
    pub has_focus: bool,
    pub presence: Presence,
    wire: Rc<Wire>,
    /// Tells the connection's task that it has to wait for room, or that this is over.
    pub wake: Rc<Notify>,
    view: View,
    drawing: Drawing,
    /// Output that is not yet in a frame.
    backlog: Vec<u8>,
    /// Frames, of which `sent` bytes are written.
    outbox: Vec<u8>,
    sent: usize,
    /// What the client was last told undoes its terminal's modes.
    undo: Option<Vec<u8>>,
    /// What to say once all output is out, and then to hang up.
    farewell: Option<Response>,
    is_closing: bool,
}

impl Viewer {
    /// `from_start`: the session has no output yet, so there is nothing to draw.
    pub fn new(wire: Rc<Wire>, attach: Attach, greeting: &Response, from_start: bool) -> Viewer {
        let mut outbox = Vec::new();
        frame::put_json(&mut outbox, greeting);
        Viewer {
            seat: attach.seat,
            ssh_agent: attach.ssh_agent,
            notify: attach.notify,
            has_focus: true,
            presence: if attach.is_over_ssh { Presence::HeardAt(Instant::now()) } else { Presence::Local },
            wire,
            wake: Rc::default(),
            view: match (attach.is_board, from_start) {
                (true, _) => View::Board,
                (_, true) => View::Direct,
                _ => View::Stale,
            },
            drawing: if attach.again || from_start { Drawing::Again } else { Drawing::First },
            backlog: Vec::new(),
            outbox,
            sent: 0,
            undo: None,
            farewell: None,
            is_closing: false,
        }
    }

    pub fn is_on(&self, wire: &Rc<Wire>) -> bool {
        Rc::ptr_eq(&self.wire, wire)
    }

    pub fn is_blocked(&self) -> bool {
        self.sent < self.outbox.len()
    }

    pub fn is_finished(&self) -> bool {
        self.is_closing && !self.is_blocked()
    }

    pub fn who(&self) -> Who {
        let at = self.seat.attached_at;
        if matches!(self.view, View::Board) { Who::Board(at) } else { Who::Terminal(at) }
    }

    pub fn is_cropped(&self) -> bool {
        matches!(self.view, View::Cropped(_))
    }

    /// Whether its mouse positions mean other cells in the session.
    pub fn is_shifted(&self) -> bool {
        matches!(&self.view, View::Cropped(crop) if crop.is_shifted())
    }

    pub fn backlog(&self) -> usize {
        self.backlog.len()
    }

    pub fn push(&mut self, output: &[u8]) {
        if !matches!(self.view, View::Direct) {
            return;
        }
        if self.backlog.len() + self.outbox.len() + output.len() > MAX_BACKLOG {
            return self.redraw();
        }
        self.backlog.extend_from_slice(output);
    }

    pub fn push_notice(&mut self, notice: &Notice, style: Style) {
        if self.backlog.len() < MAX_BACKLOG && !matches!(self.view, View::Board) {
            self.backlog.extend(notice.sequence_for(style, self.notify).bytes());
        }
    }

    /// For the clients that [`Viewer::push`] leaves out.
    pub fn push_copied(&mut self, copied: &Copied) {
        match self.view {
            _ if self.backlog.len() + self.outbox.len() > MAX_BACKLOG => {}
            View::Cropped(_) => self.backlog.extend(copied.sequence().bytes()),
            View::Board => self.tell(&Response::Copied(copied.clone())),
            View::Stale | View::Direct => {}
        }
    }

    /// Has its terminal asked whether it is there, if that has been silent for so long.
    pub fn call(&mut self, silence: Duration) {
        if self.presence.call(silence, Instant::now()) {
            self.tell(&Response::RollCall);
        }
    }

    pub fn is_present(&self) -> bool {
        self.presence != Presence::Absent
    }

    fn tell(&mut self, response: &Response) {
        if !self.is_closing {
            frame::put_json(&mut self.outbox, response);
            self.wake.notify_one();
        }
    }

    /// Call when its size or the session's has changed.
    pub fn fit(&mut self, terminal: &Terminal) {
        if self.is_cropped() == (self.seat.size == terminal.size()) {
            self.redraw();
        }
    }

    pub fn redraw(&mut self) {
        if !matches!(self.view, View::Board) {
            (self.view, self.backlog) = (View::Stale, Vec::new());
        }
    }

    pub fn say_last(&mut self, farewell: Response) {
        self.farewell.get_or_insert(farewell);
    }

    pub fn release_buffers(&mut self) {
        self.backlog.shrink_to(KEPT_CAPACITY);
        self.outbox.shrink_to(KEPT_CAPACITY);
    }

    /// Writes what there is room for. A cropped view is repainted only if `repaint`.
    pub fn flush(&mut self, terminal: &mut Terminal, repaint: bool) {
        if self.is_blocked() {
            self.write();
        }
        if !self.is_blocked() && !self.is_closing {
            self.fill_outbox(terminal, repaint);
            self.write();
        }
        if self.is_blocked() || self.is_closing {
            self.wake.notify_one();
        }
    }

    fn write(&mut self) {
        if self.is_blocked() {
            let written = write_some(&*self.wire, &self.outbox[self.sent..]);
            self.is_closing |= written.is_err();
            self.sent = written.map_or(self.outbox.len(), |len| self.sent + len);
        }
        if !self.is_blocked() {
            self.outbox.clear();
            self.sent = 0;
        }
    }

    fn fill_outbox(&mut self, terminal: &mut Terminal, repaint: bool) {
        if matches!(&self.view, View::Cropped(crop) if repaint && crop.is_stale(terminal)) {
            self.view = View::Stale;
        }
        let mut kind = frame::OUTPUT;
        if matches!(self.view, View::Stale) {
            kind = frame::DRAWING;
            self.view = if self.seat.size == terminal.size() {
                self.backlog = terminal.draw(std::mem::replace(&mut self.drawing, Drawing::Again));
                View::Direct
            } else {
                View::Cropped(Box::new(Crop::new(self.seat.size, terminal, &mut self.backlog)))
            };
        }
        if let View::Cropped(crop) = &mut self.view
            && (repaint || kind == frame::DRAWING)
        {
            crop.update(terminal, &mut self.backlog);
        }

        if !self.backlog.is_empty() {
            let undo =
                if let View::Cropped(crop) = &self.view { crop.modes() } else { terminal.modes() }.undo();
            if self.undo.as_ref() != Some(&undo) {
                frame::put(&mut self.outbox, frame::UNDO, self.undo.insert(undo));
            }
            frame::put(&mut self.outbox, kind, &self.backlog);
            self.backlog.clear();
        }
        if let Some(farewell) = self.farewell.take() {
            frame::put_json(&mut self.outbox, &farewell);
            self.is_closing = true;
        }
    }
}
