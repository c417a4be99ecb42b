//! A session's PTY, from the server's side.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;

use anyhow::Context;
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, Winsize};
use terminal::Size;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::os::{open_slave, watch};

pub struct Pty {
    pub master: AsyncFd<Arc<OwnedFd>>,
    /// Held so that the master never reads as closed while the program has let go of its terminal.
    _slave: OwnedFd,
}

impl Pty {
    pub fn open(size: Size) -> anyhow::Result<Pty> {
        let size = portable_pty::PtySize { rows: size.rows(), cols: size.cols(), ..Default::default() };
        // Only the descriptor is kept: portable-pty's writer types a newline and an EOF when dropped.
        let pair = portable_pty::native_pty_system().openpty(size)?;
        let master = pair.master.as_raw_fd().context("the PTY has no descriptor")?;
        // SAFETY: `pair` keeps the descriptor open until it has been copied.
        let master = unsafe { BorrowedFd::borrow_raw(master) }.try_clone_to_owned()?;
        // macOS forgets a PTY's size and settings whenever nothing has its slave open.
        let pty = Pty::adopt(master)?;
        drop(pair);
        let mut settings = termios::tcgetattr(&pty.master)?;
        settings.input_modes |= InputModes::IUTF8;
        termios::tcsetattr(&pty.master, OptionalActions::Now, &settings)?;
        Ok(pty)
    }

    pub fn adopt(master: OwnedFd) -> io::Result<Pty> {
        rustix::io::ioctl_fionbio(&master, true)?;
        Ok(Pty { _slave: open_slave(&master)?, master: watch(Arc::new(master), Interest::READABLE)? })
    }

    /// The master, to send to the keeper.
    pub fn share(&self) -> Arc<OwnedFd> {
        self.master.get_ref().clone()
    }

    pub fn size(&self) -> Size {
        termios::tcgetwinsize(&self.master).map_or(Size::DEFAULT, |size| Size::new(size.ws_row, size.ws_col))
    }

    pub fn resize(&self, size: Size) {
        let _ = termios::tcsetwinsize(
            &self.master,
            Winsize { ws_row: size.rows(), ws_col: size.cols(), ws_xpixel: 0, ws_ypixel: 0 },
        );
    }

    /// Whether it is set to read whole lines, as a full-screen program leaves it for the shell.
    pub fn is_cooked(&self) -> bool {
        termios::tcgetattr(&self.master)
            .is_ok_and(|settings| settings.local_modes.contains(LocalModes::ICANON))
    }
}
