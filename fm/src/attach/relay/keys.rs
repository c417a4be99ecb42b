//! From the terminal: keys, its size, and its replies to our probe.

use std::io;
use std::time::{Duration, Instant};

use protocol::{ViewerMessage, frame};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use terminal::{Command, Filtered, PROBE};

use super::{GUARD, Parting, Relay};
use crate::attach::far::Far;
use crate::attach::tty::{Tty, terminal_size};

/// On leaving, how long after a probe its replies are still waited for, lest they land in the shell.
const PROBE_PATIENCE: Duration = Duration::from_millis(200);

impl Relay<'_> {
    /// `None` if the terminal is gone.
    pub(super) fn read_keys(&mut self) -> Option<Filtered> {
        let mut buffer = [0; 4096];
        match rustix::io::read(rustix::stdio::stdin(), &mut buffer) {
            Ok(len @ 1..) => Some(self.filter.feed(&buffer[..len])),
            Err(Errno::AGAIN | Errno::INTR) => Some(Filtered::default()),
            _ => None,
        }
    }

    pub(super) fn take_keys(&mut self, filtered: Filtered, tty: &Tty) -> anyhow::Result<Option<Parting>> {
        self.key_deadline = self.filter.patience().map(|patience| Instant::now() + patience);
        if let Some(palette) = filtered.probed {
            self.probed_at = None;
            frame::put_json(&mut self.unsent, &ViewerMessage::Probed(palette));
        }
        // Between pieces the terminal may be in the middle of a sequence.
        if filtered.theme_changed {
            self.show_rest(tty)?;
            self.probe(tty)?;
        }
        let is_early = filtered.typed && self.moved_at.is_some_and(|at| at.elapsed() < GUARD.unsigned_abs());
        let is_down = self.far.as_ref().is_some_and(|it| it.is_down);
        if !filtered.bytes.is_empty() && !self.attach.seat.read_only && !is_early && !is_down {
            if let Some(far) = &self.far {
                far.stamp(&mut self.unsent);
            }
            if filtered.typed {
                self.attach.seat.typed_at = Some(jiff::Timestamp::now());
            }
            frame::put(
                &mut self.unsent,
                if filtered.typed { frame::TYPED } else { frame::REPORTED },
                &filtered.bytes,
            );
            if self.far.is_some() {
                // First, so that the echo does not wait for another thread to be woken.
                self.send();
                self.far.iter().for_each(Far::note_keys);
            }
        }
        Ok(filtered
            .command
            .map(|command| if command == Command::Next { Parting::Next } else { Parting::Detached }))
    }

    pub(super) fn probe(&mut self, tty: &Tty) -> io::Result<()> {
        self.probed_at = Some(Instant::now());
        frame::put_json(&mut self.unsent, &ViewerMessage::Probing);
        tty.write(PROBE)
    }

    pub(super) fn await_probe(&mut self) {
        while let Some(left) = self.probed_at.and_then(|at| PROBE_PATIENCE.checked_sub(at.elapsed())) {
            let is_ready = poll(
                &mut [PollFd::new(&rustix::stdio::stdin(), PollFlags::IN)],
                Timespec::try_from(left).ok().as_ref(),
            ) == Ok(1);
            if is_ready && self.read_keys().is_none_or(|filtered| filtered.probed.is_some()) {
                self.probed_at = None;
            }
        }
    }

    pub(super) fn check_size(&mut self) {
        if let Some(size) = terminal_size().filter(|&size| size != self.attach.seat.size) {
            self.attach.seat.size = size;
            frame::put_json(&mut self.unsent, &ViewerMessage::Resize(size));
        }
    }
}
