//! What differs between Linux and macOS in starting a program.

pub(crate) use native::*;

#[cfg(target_os = "linux")]
mod native {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use rustix::process::{Resource, Rlimit, Signal, set_parent_process_death_signal, setrlimit};

    pub fn put_mark(command: &mut Command, limit: u64) {
        let limit = Rlimit { current: Some(limit), maximum: Some(limit) };
        // SAFETY: setrlimit is one system call, which is safe between fork and exec.
        unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Locks, limit)?)) };
    }

    pub fn end_with_parent(command: &mut Command) {
        // SAFETY: prctl is one system call, which is safe between fork and exec.
        unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
    }
}

#[cfg(target_os = "macos")]
mod native {
    use std::process::Command;

    pub fn put_mark(command: &mut Command, limit: u64) {
        command.env(fleet::caller::Mark::VARIABLE, limit.to_string());
    }

    /// macOS has no way to, so the program runs to its own end.
    pub fn end_with_parent(_: &mut Command) {}
}
