//! shpool and zellij, which are measured beside tmux where they are installed.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use procfs::process::Process;

use super::{HISTORY, Host, Subject};
use crate::bench::puppet::quote;
use crate::bench::{COLS, ROWS};
use crate::wait;

pub const PEERS: [(Subject, &str); 2] = [(Subject::Shpool, "shpool"), (Subject::Zellij, "zellij")];

/// A peer plays one round in this many.
const SITS_OUT: usize = 5;

const UNSIZED: &str = "@unsized@";

impl Subject {
    /// None unless it is a peer that is on PATH.
    pub fn installed(self) -> Option<PathBuf> {
        which::which(PEERS.iter().find(|peer| peer.0 == self)?.1).ok()
    }

    pub fn is_peer(self) -> bool {
        PEERS.iter().any(|peer| peer.0 == self)
    }
}

/// Those, and the peers that are installed.
pub fn with_peers(subjects: &[Subject]) -> Vec<Subject> {
    let peers = PEERS.iter().map(|peer| peer.0).filter(|peer| peer.installed().is_some());
    subjects.iter().copied().chain(peers).collect()
}

/// As [`crate::bench::turns`], with fewer rounds for peers.
pub fn turns_of(subjects: &[Subject], rounds: usize) -> impl Iterator<Item = usize> {
    let turns = crate::bench::turns(subjects.len(), rounds).enumerate();
    let plays = |(number, turn): &(usize, usize)| {
        !subjects[*turn].is_peer() || (number / subjects.len()).is_multiple_of(SITS_OUT)
    };
    turns.filter(plays).map(|(_, turn)| turn)
}

impl Host {
    /// Returns once it answers.
    pub(super) fn start_shpool(&mut self) -> Result<Vec<i32>> {
        let config = format!(
            "prompt_prefix = ''\nnodaemonize = true\nnoread_etc_environment = true\nnosymlink_ssh_auth_sock = true\n\
             forward_env = true\ndefault_dir = '.'\noutput_spool_lines = {HISTORY}\nvt100_output_spool_width = {COLS}\n"
        );
        std::fs::write(self.peer_config(), config)?;
        let mut daemon = self.command(&["daemon"]);
        let daemon = daemon.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let pid = self.child.insert(daemon).id();
        wait::until("shpool to start", || Ok(self.run(&["list"]).is_ok()))?;
        Ok(vec![pid as i32])
    }

    /// Each session has its own server, so there is none yet. Like tmux here, it draws nothing of its own.
    pub(super) fn configure_zellij(&self) -> Result<Vec<i32>> {
        let config = format!(
            "pane_frames false\nshow_startup_tips false\nshow_release_notes false\nsession_serialization false\n\
             disable_session_metadata true\ndefault_mode \"locked\"\nscroll_buffer_size {HISTORY}\n"
        );
        std::fs::write(self.peer_config(), config)?;
        Ok(Vec::new())
    }

    pub(super) fn peer_config(&self) -> PathBuf {
        self.folder().join("config")
    }

    /// Neither takes a size for a session that nobody watches. So one that is to print anything waits for a
    /// terminal, which leaves it that size.
    pub(super) fn start_in_peer(&mut self, name: &str, script: &str, prints: bool) -> Result<Duration> {
        let (file, sized) =
            (self.folder().join(format!("{name}.sh")), self.folder().join(format!("{name}.sized")));
        let gate = format!("echo {UNSIZED}; until [ -e {} ]; do sleep 0.01; done", quote(&sized));
        let gate = format!("until [ \"$(stty size)\" = '{ROWS} {COLS}' ]; do sleep 0.01; done; {gate}");
        std::fs::write(&file, format!("{}\n{script}", if prints { &gate } else { "" }))?;
        let (_, time) = if self.subject == Subject::Shpool {
            self.time(&["attach", "--background", "--cmd", &format!("/bin/sh {}", quote(&file)), name])?
        } else {
            let layout = file.with_extension("kdl");
            let pane = format!("pane command=\"/bin/sh\" borderless=true {{ args {file:?}; }}");
            std::fs::write(&layout, format!("layout {{ {pane}; }}"))?;
            let layout = layout.to_str().context("the folder's name is not UTF-8")?;
            let timed =
                self.time(&["attach", "--create-background", name, "options", "--default-layout", layout])?;
            self.daemons = self.zellij_servers();
            timed
        };
        if prints {
            drop(self.attach(name, UNSIZED)?);
            std::fs::write(sized, "")?;
        }
        Ok(time)
    }

    fn zellij_servers(&self) -> Vec<i32> {
        let is_server = |pid: &i32| {
            let words = Process::new(*pid).and_then(|it| it.cmdline());
            words.is_ok_and(|words| words.get(1).is_some_and(|word| word == "--server"))
        };
        self.world.processes().into_iter().map(|pid| pid as i32).filter(is_server).collect()
    }
}
