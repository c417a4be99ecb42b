//! A bare PTY with a child in it. Nothing reads or interprets the bytes, which suits benchmarks.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::fs::{Mode, OFlags};
use rustix::termios::{Termios, Winsize};

const FLAGS: OFlags = OFlags::RDWR.union(OFlags::NOCTTY).union(OFlags::CLOEXEC);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub rows: u16,
    pub cols: u16,
}

pub struct Pty {
    /// Blocking. Closing it hangs up on the child; a read fails with EIO once the child's side is closed.
    pub master: File,
    pub child: Child,
    /// The line settings from before the child ran.
    pub initial_termios: Termios,
}

/// Runs `command` as the leader of a new session, whose controlling terminal is a new PTY.
pub fn spawn(mut command: Command, size: Size) -> io::Result<Pty> {
    let master = rustix::fs::open("/dev/ptmx", FLAGS, Mode::empty())?;
    let slave = open_slave(&master)?;
    resize(&master, size)?;
    let initial_termios = rustix::termios::tcgetattr(&master)?;
    command.stdin(slave.try_clone()?).stdout(slave.try_clone()?).stderr(slave);
    // SAFETY: the closure makes only system calls, and none allocates or takes a lock.
    unsafe {
        command.pre_exec(|| {
            // Tests that run under `nohup`, or in the background of a script, would pass these on as ignored.
            for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT] {
                libc::signal(signal, libc::SIG_DFL);
            }
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
        })
    };
    Ok(Pty { master: master.into(), child: command.spawn()?, initial_termios })
}

/// Sets the size, which sends SIGWINCH if it differs.
pub fn resize(master: impl AsFd, size: Size) -> io::Result<()> {
    let size = Winsize { ws_row: size.rows, ws_col: size.cols, ws_xpixel: 0, ws_ypixel: 0 };
    Ok(rustix::termios::tcsetwinsize(master, size)?)
}

pub(crate) fn open_slave(master: &impl AsFd) -> io::Result<OwnedFd> {
    rustix::pty::grantpt(master)?;
    rustix::pty::unlockpt(master)?;
    let name = rustix::pty::ptsname(master, Vec::new())?;
    Ok(rustix::fs::open(name, FLAGS, Mode::empty())?)
}
