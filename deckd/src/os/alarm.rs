//! Waiting for a time on the wall. An ordinary timer stands still while the machine sleeps, and would ring that much late.

use std::io;
use std::os::fd::OwnedFd;

use jiff::Timestamp;
use rustix::time::{
    Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create, timerfd_settime,
};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

pub struct Alarm {
    timer: AsyncFd<OwnedFd>,
    set_for: Option<Timestamp>,
}

impl Alarm {
    pub fn new() -> io::Result<Alarm> {
        let timer = timerfd_create(TimerfdClockId::Realtime, TimerfdFlags::CLOEXEC | TimerfdFlags::NONBLOCK)?;
        Ok(Alarm { timer: crate::server::watch(timer, Interest::READABLE)?, set_for: None })
    }

    /// With `None` it never returns. Safe to cancel.
    pub async fn ring_at(&mut self, at: Option<Timestamp>) {
        if at.is_some_and(|at| at <= Timestamp::now()) {
            return tokio::task::yield_now().await;
        }
        if std::mem::replace(&mut self.set_for, at) != at {
            let time =
                at.map(|at| Timespec { tv_sec: at.as_second(), tv_nsec: at.subsec_nanosecond().into() });
            let once = Itimerspec { it_interval: Timespec::default(), it_value: time.unwrap_or_default() };
            let _ = timerfd_settime(&self.timer, TimerfdTimerFlags::ABSTIME, &once);
        }
        let _ =
            self.timer.async_io(Interest::READABLE, |timer| Ok(rustix::io::read(timer, &mut [0; 8])?)).await;
        self.set_for = None;
    }
}
