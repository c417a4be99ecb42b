//! The `fm` that sessions run for their hooks, tools and gated commands. It is deckd's own program, kept in the
//! state folder, so that nothing that befalls the installed file reaches them.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use protocol::Paths;
use protocol::paths::identity;
use protocol::program;
use rustix::fs::{Access, AtFlags, CWD};

use crate::log::log;

/// False in the `deckd` that cargo builds, which has none of fm's commands.
pub static IS_FM: AtomicBool = AtomicBool::new(false);

/// For a keeper that has just become this program.
pub fn renew(paths: &Paths) {
    if !IS_FM.load(Ordering::Relaxed) {
        return;
    }
    let linked = |new: &Path| Ok(rustix::fs::linkat(CWD, program::own(), CWD, new, AtFlags::SYMLINK_FOLLOW)?);
    // A file of root's, or on another disk, cannot be linked.
    if let Err(error) = put(paths, linked).or_else(|_| put(paths, copy)) {
        log!("cannot keep a copy of fm ({error}); sessions will run the installed one");
        let _ = put(paths, |new| symlink(program::installed()?, new));
    }
}

/// Before a session starts. `callers` is the program of the command that asked for it.
pub fn ensure(paths: &Paths, callers: &Path) {
    let kept = identity(paths.fm());
    if IS_FM.load(Ordering::Relaxed) {
        kept.is_none().then(|| renew(paths));
    } else if kept != identity(callers) {
        let _ = put(paths, |new| symlink(callers, new));
    }
}

/// What one half of deckd starts the other from. Only Linux can run a program whose file is gone.
pub fn program(paths: &Paths) -> PathBuf {
    let needs_copy = !cfg!(target_os = "linux") && IS_FM.load(Ordering::Relaxed) && paths.fm().exists();
    if needs_copy { paths.fm() } else { program::own() }
}

/// Once every session has ended, so that no old fm outlives its removal.
pub fn remove(paths: &Paths) {
    let _ = fs::remove_file(paths.fm());
}

fn copy(new: &Path) -> io::Result<()> {
    let mut own = File::open(program::own())?;
    let mut copy = File::options().write(true).create_new(true).mode(0o700).open(new)?;
    io::copy(&mut own, &mut copy)?;
    // By this a command tells whether it is the newer one.
    copy.set_modified(own.metadata()?.modified()?)
}

/// In one step, and only if what was made can be run: the folder may be mounted `noexec`.
fn put(paths: &Paths, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let new = paths.fm().with_file_name("new");
    new.parent().map(fs::create_dir_all).transpose()?;
    let _ = fs::remove_file(&new);
    let outcome = make(&new).and_then(|()| {
        rustix::fs::access(&new, Access::EXEC_OK)?;
        fs::rename(&new, paths.fm())
    });
    // Also a rename leaves it, if both names were of one file.
    let _ = fs::remove_file(&new);
    outcome
}
