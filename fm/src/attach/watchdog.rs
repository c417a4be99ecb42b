//! A signal to end must work even while fm is stuck writing to a terminal that has stopped
//! reading, as over a dead ssh link.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;

/// The signals that end a process and can be caught.
pub const FATAL: [i32; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2];
/// How long fm gets to give the terminal back.
const GRACE: Duration = Duration::from_secs(2);

static IS_STARTED: AtomicBool = AtomicBool::new(false);

pub fn is_started() -> bool {
    IS_STARTED.load(Ordering::SeqCst)
}

/// Calls `last_resort` and ends the process if it is still there a while after one of `signals`.
pub fn start(signals: &[i32], last_resort: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new(signals)?;
    IS_STARTED.store(true, Ordering::SeqCst);
    std::thread::Builder::new().spawn(move || {
        let signal = signals.forever().next().unwrap_or(SIGTERM);
        std::thread::sleep(GRACE);
        last_resort();
        signal_hook::low_level::emulate_default_handler(signal)
    })?;
    Ok(())
}
