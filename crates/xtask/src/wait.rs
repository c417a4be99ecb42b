//! Waiting that ends in an error on a timeout or a signal, so that destructors run and leave no daemon behind.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// Longer than anything should take, even with a debug build on a busy machine.
const PATIENCE: Duration = Duration::from_secs(90);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on Ctrl-C, SIGTERM and SIGHUP fail the next wait in place of ending this process.
pub fn catch_signals() -> Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    Ok(())
}

pub fn check_signals() -> Result<()> {
    ensure!(!INTERRUPTED.load(Ordering::Relaxed), "interrupted");
    Ok(())
}

pub struct Deadline(Instant, Duration);

impl Deadline {
    pub fn start() -> Self {
        Self::after(PATIENCE)
    }

    pub fn after(patience: Duration) -> Self {
        Self(Instant::now() + patience, patience)
    }

    pub fn check(&self, what: &str) -> Result<()> {
        check_signals()?;
        ensure!(Instant::now() < self.0, "gave up waiting for {what} after {} s", self.1.as_secs());
        Ok(())
    }
}

pub fn until(what: &str, mut condition: impl FnMut() -> Result<bool>) -> Result<()> {
    let deadline = Deadline::start();
    while !condition()? {
        deadline.check(what)?;
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(())
}

pub fn sleep(time: Duration) -> Result<()> {
    let end = Instant::now() + time;
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        check_signals()?;
        std::thread::sleep(left.min(Duration::from_millis(200)));
    }
    Ok(())
}
