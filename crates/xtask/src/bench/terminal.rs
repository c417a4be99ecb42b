//! The person's terminal, cut down to what cannot slow a measurement: it reads, searches and emulates nothing.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use memchr::memmem::{self, Finder};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use testkit::pty::{self, Pty, Size};

use super::{COLS, ROWS};
use crate::wait::Deadline;

/// Queries that a client may ask as it attaches, with their replies: foreground, background and DA1.
const REPLIES: [(&[u8], &[u8]); 3] = [
    (b"\x1b]10;?", b"\x1b]10;rgb:dddd/dddd/dddd\x1b\\"),
    (b"\x1b]11;?", b"\x1b]11;rgb:1111/1111/1111\x1b\\"),
    (b"\x1b[c", b"\x1b[?62;22c"),
];

/// Bytes kept from one read to the next, to find a query or marker that is split between them.
const OVERLAP: usize = 32;

const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };

pub struct Terminal {
    master: File,
    child: Child,
    /// `OVERLAP` bytes of earlier output, then the latest read up to `filled`.
    buffer: Vec<u8>,
    filled: usize,
}

impl Terminal {
    pub fn spawn(command: Command) -> Result<Self> {
        let Pty { master, child, .. } = pty::spawn(command, Size { rows: ROWS, cols: COLS })?;
        Ok(Self { master, child, buffer: vec![0; OVERLAP + (64 << 10)], filled: OVERLAP })
    }

    pub fn pid(&self) -> i32 {
        self.child.id() as i32
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.master.write_all(bytes)?)
    }

    /// Reads until `marker` appears, answering queries on the way.
    pub fn wait_for(&mut self, marker: &str) -> Result<()> {
        self.read_until(marker, true).map(drop)
    }

    /// Reads until `marker` appears and does nothing else. Returns how many bytes came.
    pub fn race_to(&mut self, marker: &str) -> Result<usize> {
        self.read_until(marker, false)
    }

    /// Reads and answers queries for that long. Returns how many bytes came.
    pub fn watch(&mut self, time: Duration) -> Result<usize> {
        let (end, mut total) = (Instant::now() + time, 0);
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            total += self.read(&left.try_into()?)?;
            self.answer()?;
        }
        Ok(total)
    }

    /// What the program writes next, if that is soon.
    pub fn next(&mut self) -> Result<&[u8]> {
        self.read(&TICK)?;
        self.answer()?;
        Ok(&self.buffer[OVERLAP..self.filled])
    }

    /// Reads until the program has gone.
    pub fn discard(mut self) {
        while self.master.read(&mut self.buffer).is_ok_and(|count| count > 0) {}
    }

    fn read_until(&mut self, marker: &str, answer: bool) -> Result<usize> {
        let finder = Finder::new(marker);
        let deadline = Deadline::start();
        let mut total = 0;
        loop {
            deadline.check(marker)?;
            let count = self.read(&TICK)?;
            total += count;
            if answer {
                self.answer()?;
            }
            if finder.find(self.fresh(marker.len())).is_some() {
                return Ok(total);
            }
        }
    }

    /// The latest read, with enough before it to hold any match of that length which ends inside it.
    fn fresh(&self, length: usize) -> &[u8] {
        &self.buffer[OVERLAP + 1 - length..self.filled]
    }

    fn answer(&self) -> Result<()> {
        for (query, reply) in REPLIES {
            for _ in memmem::find_iter(self.fresh(query.len()), query) {
                (&self.master).write_all(reply)?;
            }
        }
        Ok(())
    }

    fn read(&mut self, timeout: &Timespec) -> Result<usize> {
        self.buffer.copy_within(self.filled - OVERLAP..self.filled, 0);
        self.filled = OVERLAP;
        if poll(&mut [PollFd::new(&self.master, PollFlags::IN)], Some(timeout))? == 0 {
            return Ok(0);
        }
        match self.master.read(&mut self.buffer[OVERLAP..]) {
            Ok(0) | Err(_) => bail!("the program in the terminal ended early ({})", self.child.wait()?),
            Ok(count) => {
                self.filled += count;
                Ok(count)
            }
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
