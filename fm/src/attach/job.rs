//! This process as a job of the person's shell.

use libc::{SIG_DFL, SIG_IGN, SIGCONT, SIGINT, SIGQUIT, SIGTSTP, SIGTTOU};
use rustix::process::{Signal, getpgrp, kill_current_process_group};

/// Stops the job, with any script that started fm, until it is continued. With no shell above to come back from,
/// the kernel discards the signal and this goes right on, which it would not with signal-hook's SIGSTOP.
pub fn suspend() {
    with_action([SIGTSTP], SIG_DFL, || {
        // This thread's own signal keeps it from going on too early. It is pending before the script can stop, so
        // that an `fg` which comes at once takes it back.
        mask_stops(libc::SIG_BLOCK);
        let _ = signal_hook::low_level::raise(SIGTSTP);
        let _ = kill_current_process_group(Signal::TSTP);
        mask_stops(libc::SIG_UNBLOCK);
    });
}

fn mask_stops(how: i32) {
    // SAFETY: the set is emptied before use, and outlives the calls.
    unsafe {
        let mut stops = std::mem::zeroed();
        libc::sigemptyset(&mut stops);
        libc::sigaddset(&mut stops, SIGTSTP);
        libc::pthread_sigmask(how, &stops, std::ptr::null_mut());
    }
}

/// A shell that was killed has not handed the terminal back.
pub fn return_to_front() {
    let _ = with_action([SIGTTOU], SIG_IGN, || rustix::termios::tcsetpgrp(rustix::stdio::stdin(), getpgrp()));
}

/// Ctrl-C and the like are for another program of this job for as long as `work` takes.
pub fn deaf_to_keys<T>(work: impl FnOnce() -> T) -> T {
    with_action([SIGINT, SIGQUIT, SIGTSTP, SIGCONT], SIG_IGN, work)
}

fn with_action<T, const N: usize>(
    signals: [i32; N],
    action: libc::sighandler_t,
    work: impl FnOnce() -> T,
) -> T {
    // SAFETY: zeroes are a valid sigaction, neither action runs code of ours, and the old one is put back as it was.
    let swap = |signal, new: &libc::sigaction| unsafe {
        let mut old = std::mem::zeroed();
        libc::sigaction(signal, new, &mut old);
        old
    };
    // SAFETY: as above.
    let new = libc::sigaction { sa_sigaction: action, ..unsafe { std::mem::zeroed() } };
    let old = signals.map(|signal| (signal, swap(signal, &new)));
    let outcome = work();
    for (signal, old) in old {
        swap(signal, &old);
    }
    outcome
}
