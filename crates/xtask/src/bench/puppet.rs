//! A program that runs shell commands on cue. The cues go through FIFOs, so they cost the multiplexer nothing.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{CWD, Mode};

use crate::wait::Deadline;

/// Shown once the program runs.
pub const READY: &str = "@ready@";

pub struct Puppet {
    folder: PathBuf,
    cues: File,
    finished: File,
}

impl Puppet {
    /// Keeps its files in `folder`, which has room for one puppet.
    pub fn new(folder: &Path) -> Result<Self> {
        let (cues, finished) = (fifo(&folder.join("cues"))?, fifo(&folder.join("finished"))?);
        Ok(Self { folder: folder.to_owned(), cues, finished })
    }

    /// The program, for `sh -c`. Its `cat` takes the replies to any queries in what it prints.
    pub fn script(&self) -> String {
        format!(
            "cd {}; stty -echo -icanon; exec 3<&0; cat <&3 >/dev/null & echo {READY}; \
             while read -r cue; do eval \"$cue\"; echo >&4; done <cues 4>finished; kill $!",
            quote(&self.folder)
        )
    }

    pub fn cue(&mut self, command: &str) -> Result<()> {
        Ok(self.cues.write_all(format!("{command}\n").as_bytes())?)
    }

    /// Waits for the command last cued to end.
    pub fn finish(&mut self) -> Result<()> {
        await_line(&mut self.finished, "the program to finish printing")
    }

    /// Prints `file` over and over, as fast as the PTY takes it.
    pub fn start_flood(&mut self, file: &Path) -> Result<()> {
        File::create(self.folder.join("flooding"))?;
        File::create(self.folder.join("laps"))?;
        self.cue(&format!("while [ -e flooding ]; do cat {}; echo >>laps; done", quote(file)))
    }

    /// How many times this flood has printed its file.
    pub fn laps(&self) -> Result<u64> {
        Ok(self.folder.join("laps").metadata()?.len())
    }

    /// Makes this lap the last. `finish` waits for its end.
    pub fn stop_flood(&self) -> Result<()> {
        Ok(std::fs::remove_file(self.folder.join("flooding"))?)
    }
}

pub fn fifo(path: &Path) -> Result<File> {
    rustix::fs::mkfifoat(CWD, path, Mode::RUSR | Mode::WUSR)?;
    // Holding both ends means that neither side waits for the other to open it.
    Ok(File::options().read(true).write(true).open(path)?)
}

/// Takes one empty line from a FIFO.
pub fn await_line(fifo: &mut File, what: &str) -> Result<()> {
    let (deadline, tick) = (Deadline::start(), Timespec { tv_sec: 0, tv_nsec: 200_000_000 });
    while poll(&mut [PollFd::new(fifo, PollFlags::IN)], Some(&tick))? == 0 {
        deadline.check(what)?;
    }
    Ok(fifo.read_exact(&mut [0])?)
}

pub fn quote(path: &Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into_owned()
}
