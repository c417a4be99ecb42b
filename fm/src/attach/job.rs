//! This process as a job of the person's shell.

use libc::{SIG_DFL, SIG_IGN, SIGTSTP, SIGTTOU};
use rustix::process::{Signal, getpgrp, kill_current_process_group};

/// Stops the job, with any script that started fm, until it is continued. With no shell above to come back from,
/// the kernel discards the signal and this goes right on, which it would not with signal-hook's SIGSTOP.
pub fn suspend() {
    let _ = with_action(SIGTSTP, SIG_IGN, || kill_current_process_group(Signal::TSTP));
    let _ = with_action(SIGTSTP, SIG_DFL, || signal_hook::low_level::raise(SIGTSTP));
}

/// A shell that was killed has not handed the terminal back.
pub fn return_to_front() {
    let _ = with_action(SIGTTOU, SIG_IGN, || rustix::termios::tcsetpgrp(rustix::stdio::stdin(), getpgrp()));
}

fn with_action<T>(signal: i32, action: libc::sighandler_t, work: impl FnOnce() -> T) -> T {
    // SAFETY: zeroes are a valid sigaction, neither action runs code of ours, and the old one is put back as it was.
    let swap = |new: &libc::sigaction| unsafe {
        let mut old = std::mem::zeroed();
        libc::sigaction(signal, new, &mut old);
        old
    };
    // SAFETY: as above.
    let old = swap(&libc::sigaction { sa_sigaction: action, ..unsafe { std::mem::zeroed() } });
    let outcome = work();
    swap(&old);
    outcome
}
