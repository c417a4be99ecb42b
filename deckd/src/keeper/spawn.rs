//! Starting a session's process.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use protocol::Launch;
use rustix::fs::Mode;

use crate::os;

/// Starts the program as the leader of a process session on this PTY, and returns its pid.
pub fn spawn(launch: &Launch, master: &OwnedFd) -> io::Result<u32> {
    let slave = os::open_slave(master)?;
    let mut command = Command::new(&*launch.program);
    if let [name, args @ ..] = &launch.args[..] {
        command.arg0(&**name).args(args.iter().map(|arg| &**arg));
    }
    command
        .current_dir(&*launch.cwd)
        .env_clear()
        .envs(launch.env.iter().map(|(name, value)| (&**name, &**value)));
    command.stdin(slave.try_clone()?).stdout(slave.try_clone()?).stderr(slave);

    let umask = Mode::from_raw_mode(launch.umask as _);
    let (nice, limits, own_limits) = (launch.nice, launch.limits.clone(), os::resource_limits());
    // SAFETY: between fork and exec this makes only system calls, on values that were copied in;
    // descriptor 0 is the PTY by then.
    unsafe {
        command.pre_exec(move || {
            rustix::process::setsid()?;
            rustix::process::ioctl_tiocsctty(BorrowedFd::borrow_raw(0))?;
            rustix::process::umask(umask);
            let _ = rustix::process::setpriority_process(None, nice);
            os::set_resource_limits(&limits, &own_limits);
            // An ignored signal stays ignored across exec, whether by deckd or by whatever started it.
            for signal in 1..32 {
                libc::signal(signal, libc::SIG_DFL);
            }
            Ok(())
        });
    }
    // The keeper waits for all its children at once.
    Ok(command.spawn()?.id())
}
