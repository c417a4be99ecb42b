//! The task that reads a session's output, and its timers. A silent session has none.

use std::rc::Rc;
use std::time::Duration;

use rustix::io::Errno;
use terminal::Size;
use tokio::time::Instant;

use super::{Live, State};
use crate::server::history::Job;

/// After this long without output the screen model catches up and the journal is written.
const QUIET: Duration = Duration::from_millis(20);
/// The same for a Claude Code that streams, and so paints too often for each frame to be worth a look.
const STREAM_QUIET: Duration = Duration::from_millis(120);
/// Output is a stream if the screen was looked at within this time, and no key or status report came in it.
const EVENTFUL: Duration = Duration::from_millis(500);
/// A screen that has not changed for this long is folded, and again this long after a look has unfolded it.
const REST: Duration = Duration::from_secs(1);
/// More than [`FLOOD_BYTES`] within this time is a flood, which goes to clients in larger writes.
const FLOOD_WINDOW: Duration = Duration::from_millis(2);
const FLOOD_BYTES: usize = 2048;
const FLOOD_WRITE: usize = 64 * 1024;
/// After this many reads, of about 4 KB each, every other session and client has a turn.
const READS_A_TURN: usize = 3;
/// Cropped clients are repainted at most this often.
const FRAME: Duration = Duration::from_millis(16);
/// Claude Code's screen is read when it pauses, and at least this often.
const LOOK: Duration = Duration::from_millis(400);
/// While Claude Code writes, a terminal behind ssh is asked whether it is there after this much silence.
const ROLL_CALL: Duration = Duration::from_secs(10);
/// How long a program is left at a false size, so that it notices and repaints.
const NUDGE: Duration = Duration::from_millis(100);
/// A program that has exited cannot have left more than this many reads; its children might.
const MAX_LAST_READS: usize = 512;

#[derive(Default)]
pub struct Timing {
    pub has_seen_output: bool,
    /// When the current flood window ends, and the bytes seen in it.
    window: Option<(Instant, usize)>,
    flush_at: Option<Instant>,
    repaint_at: Option<Instant>,
    settle_at: Option<Instant>,
    fold_at: Option<Instant>,
    unnudge_at: Option<Instant>,
    look_at: Option<Instant>,
    looked_at: Option<Instant>,
    reported_at: Option<Instant>,
}

impl Timing {
    /// Counts output, and says whether it is part of a flood.
    fn is_flood(&mut self, now: Instant, len: usize) -> bool {
        let (end, bytes) = self.window.filter(|&(end, _)| now < end).unwrap_or((now + FLOOD_WINDOW, 0));
        self.window = Some((end, bytes + len));
        bytes > FLOOD_BYTES
    }

    /// The person typed, so the next output may be an echo and should not wait.
    pub fn expect_echo(&mut self) {
        self.window = None;
    }
}

impl Live {
    pub(super) async fn pump(self: Rc<Self>) {
        let timer = tokio::time::sleep(Duration::ZERO);
        tokio::pin!(timer);
        let (mut is_open, mut is_armed) = (true, false);
        while !self.has_ended() {
            // Moving a timer later on every read would cost more than letting it fire early.
            if let Some(deadline) =
                self.next_deadline().filter(|&deadline| !is_armed || deadline < timer.deadline())
            {
                timer.as_mut().reset(deadline);
                is_armed = true;
            }
            tokio::select! {
                biased;
                () = &mut timer, if is_armed => {
                    is_armed = false;
                    self.tick();
                }
                () = self.wake.notified() => {}
                Ok(mut ready) = self.pty.master.readable(), if is_open => match (0..READS_A_TURN).try_for_each(|_| self.read()) {
                    Ok(()) => tokio::task::yield_now().await,
                    Err(Errno::AGAIN) => ready.clear_ready(),
                    Err(_) => is_open = false,
                },
            }
        }
    }

    pub(super) fn drain(self: &Rc<Self>) {
        (0..MAX_LAST_READS).take_while(|_| self.read().is_ok()).for_each(drop);
    }

    /// Makes the program repaint, by giving it another size for a moment.
    pub fn ask_for_repaint(&self) {
        let state = &mut *self.state.borrow_mut();
        let size = state.terminal.size();
        self.pty.resize(Size::new(size.rows(), size.cols() - 1));
        state.timing.unnudge_at = Some(Instant::now() + NUDGE);
        self.wake.notify_one();
    }

    /// Takes one read of output.
    fn read(self: &Rc<Self>) -> Result<(), Errno> {
        if self.has_ended() {
            return Err(Errno::IO);
        }
        let state = &mut *self.state.borrow_mut();
        let State { terminal, journal, viewers, input, timing, .. } = state;
        let output = &mut *self.shared.output.borrow_mut();
        output.shown.clear();
        let len = {
            let mut stage = self.shared.stage.borrow_mut();
            let bytes = stage.read(&self.pty.master, journal.block())?;
            terminal.write(bytes, output);
            bytes.len()
        };
        if terminal.take_cursor_report() {
            output.shown.extend(terminal.alignment());
        }

        let now = Instant::now();
        let is_flood = timing.is_flood(now, len);
        let copied = output.copied.take();
        for viewer in viewers {
            viewer.push(&output.shown);
            copied.iter().for_each(|copied| viewer.push_copied(copied));
            if viewer.is_cropped() {
                timing.repaint_at.get_or_insert(now + FRAME);
            } else if viewer.is_blocked() {
                // Its own task goes on when there is room.
            } else if is_flood && viewer.backlog() < FLOOD_WRITE {
                timing.flush_at.get_or_insert(now + FLOOD_WINDOW);
            } else {
                viewer.flush(terminal, false);
            }
        }
        if self.kind == fleet::Kind::Claude {
            timing.look_at.get_or_insert(now + LOOK);
            timing.reported_at = self.report_status(terminal).then_some(now).or(timing.reported_at);
        }
        let is_recent = |at: Option<Instant>| at.is_some_and(|at| now < at + EVENTFUL);
        let is_stream = is_recent(timing.looked_at) && !is_recent(timing.reported_at.max(input.sent_at));
        timing.settle_at = Some(now + if is_stream { STREAM_QUIET } else { QUIET });
        (timing.fold_at, timing.has_seen_output) = (None, true);
        journal.grew(&self.shared, terminal, len);
        if !output.replies.is_empty() {
            input.add_replies(output.replies.drain(..));
            self.send_replies(input);
        }
        if self.progress.receiver_count() > 0 {
            self.progress.send_modify(|_| {});
        }
        Ok(())
    }

    fn next_deadline(&self) -> Option<Instant> {
        let State { terminal, timing, input, viewers, .. } = &mut *self.state.borrow_mut();
        if timing.settle_at.is_none() && terminal.can_fold() {
            timing.fold_at.get_or_insert_with(|| Instant::now() + REST);
        }
        [
            timing.flush_at,
            timing.repaint_at,
            timing.settle_at,
            timing.fold_at,
            timing.unnudge_at,
            timing.look_at,
            input.deadline(),
        ]
        .into_iter()
        .flatten()
        .chain(viewers.iter().filter_map(|viewer| viewer.presence.deadline().map(Instant::from_std)))
        .min()
    }

    fn tick(self: &Rc<Self>) {
        let now = Instant::now();
        let is_due = |deadline: &mut Option<Instant>| deadline.take_if(|deadline| *deadline <= now).is_some();
        let mut state = self.state.borrow_mut();
        let State { terminal, journal, viewers, input, timing, .. } = &mut *state;
        self.send_replies(input);
        let repaint = is_due(&mut timing.repaint_at);
        if is_due(&mut timing.flush_at) || repaint {
            viewers.iter_mut().for_each(|viewer| viewer.flush(terminal, repaint));
        }
        if is_due(&mut timing.unnudge_at) {
            self.pty.resize(terminal.size());
        }
        let is_quiet = is_due(&mut timing.settle_at);
        let should_look = timing.look_at.take_if(|at| is_quiet || *at <= now).is_some();
        timing.looked_at = should_look.then_some(now).or(timing.looked_at);
        if is_quiet {
            terminal.settle();
            journal.settle(&self.shared, terminal);
            viewers.iter_mut().for_each(super::Viewer::release_buffers);
        }
        if is_due(&mut timing.fold_at) {
            terminal.fold();
            self.shared.archive.send(Job::TrimHeap);
        }
        let mut has_lost_viewer = false;
        for viewer in viewers {
            should_look.then(|| viewer.call(ROLL_CALL));
            has_lost_viewer |= viewer.presence.expire(now.into_std());
        }
        let screen_was_lost = terminal.take_lost_screen();
        if has_lost_viewer {
            self.fit(&mut state);
        }
        drop(state);
        if should_look {
            self.look_out();
        }
        if is_quiet {
            self.notice_suspension();
        }
        if screen_was_lost {
            self.ask_for_repaint();
        }
    }
}
