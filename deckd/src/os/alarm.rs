//! Waiting for a time on the wall. An ordinary timer stands still while the machine sleeps, and would ring that much late.

use std::io;
use std::os::fd::OwnedFd;

use jiff::Timestamp;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::{next_event, set_wall_timer, wall_timer};

pub struct Alarm {
    timer: AsyncFd<OwnedFd>,
    set_for: Option<Timestamp>,
}

impl Alarm {
    pub fn new() -> io::Result<Alarm> {
        Ok(Alarm { timer: crate::os::watch(wall_timer()?, Interest::READABLE)?, set_for: None })
    }

    /// With `None` it never returns. Safe to cancel.
    pub async fn ring_at(&mut self, at: Option<Timestamp>) {
        if at.is_some_and(|at| at <= Timestamp::now()) {
            return tokio::task::yield_now().await;
        }
        if std::mem::replace(&mut self.set_for, at) != at {
            set_wall_timer(self.timer.get_ref(), at);
        }
        next_event(&self.timer).await;
        self.set_for = None;
    }
}
