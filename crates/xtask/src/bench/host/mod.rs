//! One interface to the things compared, each in a throwaway world of its own.

mod peers;

use std::io::Read;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use testkit::World;

pub use self::peers::{PEERS, turns_of, with_peers};
use super::puppet::{Puppet, READY, quote};
use super::terminal::Terminal;
use super::{Bench, COLS, ROWS, process};
use crate::wait;

/// The lines that the others keep: the longest history that a row expects whole.
const HISTORY: usize = 10_000;

/// A script that only stays.
pub const SILENT: &str = "exec cat";

const ARMED: &str = "@armed@";

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Fm,
    Tmux,
    Shpool,
    Zellij,
    /// The program straight on the terminal: the floor under all.
    Bare,
}

impl Subject {
    pub const ALL: &[Self] = &[Self::Fm, Self::Tmux, Self::Bare];
    pub const MULTIPLEXERS: &[Self] = &[Self::Fm, Self::Tmux];
}

/// A question for a multiplexer. Peers are only asked for their list.
#[derive(Clone, Copy)]
pub enum Query<'a> {
    List,
    Screen(&'a str),
    Logs(&'a str),
}

pub struct Host {
    pub subject: Subject,
    /// The server, then the keeper if there is one. zellij has a server for each session.
    pub daemons: Vec<i32>,
    /// A server that stays in the foreground.
    child: Option<Child>,
    program: PathBuf,
    sessions: usize,
    pub world: World,
}

impl Host {
    pub fn new(subject: Subject, bench: &Bench) -> Result<Self> {
        let program = match subject {
            Subject::Fm => bench.fm.clone(),
            Subject::Tmux => bench.tmux.clone(),
            Subject::Shpool | Subject::Zellij => subject.installed().context("it is not on PATH")?,
            Subject::Bare => "/bin/sh".into(),
        };
        let mut host = Self {
            subject,
            daemons: Vec::new(),
            child: None,
            program,
            sessions: 0,
            world: World::new(&bench.fm),
        };
        host.daemons = match subject {
            Subject::Fm => host.start_deckd()?,
            Subject::Tmux => host.start_tmux()?,
            Subject::Shpool => host.start_shpool()?,
            Subject::Zellij => host.configure_zellij()?,
            Subject::Bare => Vec::new(),
        };
        Ok(host)
    }

    fn start_deckd(&self) -> Result<Vec<i32>> {
        self.run(&["daemon", "start"])?;
        let status: serde_json::Value = serde_json::from_str(&self.run(&["status", "--json"])?)?;
        let pid =
            |key| status[key].as_i64().map(|pid| pid as i32).with_context(|| format!("no {key} in {status}"));
        Ok(vec![pid("server_pid")?, pid("keeper_pid")?])
    }

    fn start_tmux(&self) -> Result<Vec<i32>> {
        let setup = format!(
            "start-server ; set -g exit-empty off ; set -g status off ; set -g history-limit {HISTORY} ; \
             display-message -p #{{pid}}"
        );
        Ok(vec![self.run(&setup.split(' ').collect::<Vec<_>>())?.trim().parse()?])
    }

    pub fn folder(&self) -> PathBuf {
        self.world.path("tmp")
    }

    fn command(&self, args: &[&str]) -> Command {
        self.with_args(self.world.command(&self.program), args)
    }

    /// The command behind a shell that prints `ARMED`, waits for a line, and then becomes it. Timing from
    /// that line leaves out the cost of forking this large process, which would be a fifth of tmux's figure.
    fn gated(&self, args: &[&str]) -> Command {
        let mut shell = self.world.command("/bin/sh");
        shell.arg("-c").arg(format!(r#"printf {ARMED}; read -r _; exec "$0" "$@""#)).arg(&self.program);
        self.with_args(shell, args)
    }

    fn with_args(&self, mut command: Command, args: &[&str]) -> Command {
        if self.subject == Subject::Tmux {
            // `-u` and `-T RGB` give the terminal the same characters and colours that fm passes through.
            command.args(["-f", "/dev/null", "-u", "-T", "RGB", "-S"]).arg(self.folder().join("tmux.sock"));
        } else if self.subject.is_peer() {
            // Their sockets are in the world's `XDG_RUNTIME_DIR`.
            command.arg("-c").arg(self.peer_config());
        }
        command.args(args);
        command
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        Ok(self.time(args)?.0)
    }

    /// The command's output, and the time from its start to its exit.
    pub fn time(&self, args: &[&str]) -> Result<(String, Duration)> {
        wait::check_signals()?;
        let mut child =
            self.gated(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        child.stdout.as_mut().context("no pipe")?.read_exact(&mut [0; ARMED.len()])?;
        let start = Instant::now();
        // This closes its input first, which opens the gate.
        let output = child.wait_with_output()?;
        let time = start.elapsed();
        ensure!(
            output.status.success(),
            "`{} {}` failed ({}): {}",
            self.program.display(),
            args.join(" "),
            output.status,
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok((String::from_utf8_lossy(&output.stdout).into_owned(), time))
    }

    pub fn ask(&self, query: Query) -> Result<(String, Duration)> {
        match (self.subject, query) {
            (Subject::Bare, _) => bail!("a bare PTY has no server to ask"),
            (Subject::Shpool, Query::List) => self.time(&["list"]),
            (_, Query::List) => self.time(&["ls"]),
            (Subject::Shpool | Subject::Zellij, _) => bail!("a peer is only asked for its list"),
            (Subject::Fm, Query::Screen(name)) => self.time(&["screen", name]),
            (Subject::Fm, Query::Logs(name)) => self.time(&["logs", name]),
            (Subject::Tmux, Query::Screen(name)) => self.time(&["capture-pane", "-p", "-t", name]),
            (Subject::Tmux, Query::Logs(name)) => {
                self.time(&["capture-pane", "-p", "-J", "-S", "-", "-t", name])
            }
        }
    }

    /// Starts a shell script that nobody watches. Returns the session's name and how long the start took.
    pub fn start(&mut self, script: &str) -> Result<(String, Duration)> {
        self.launch(script, script != SILENT)
    }

    fn launch(&mut self, script: &str, prints: bool) -> Result<(String, Duration)> {
        self.sessions += 1;
        let name = format!("s{:04}", self.sessions);
        let (cols, rows) = (COLS.to_string(), ROWS.to_string());
        let launch: &[&str] = match self.subject {
            // With no terminal to copy, fm makes a session 120x40.
            Subject::Fm => &["run", "--detach", "--name", &name],
            Subject::Tmux => &["new-session", "-d", "-x", &cols, "-y", &rows, "-s", &name],
            Subject::Shpool | Subject::Zellij => {
                return self.start_in_peer(&name, script, prints).map(|time| (name, time));
            }
            Subject::Bare => {
                let terminal = Terminal::spawn(self.command(&["-c", script]))?;
                std::thread::spawn(|| terminal.discard());
                return Ok((name, Duration::ZERO));
            }
        };
        let (_, time) = self.time(&[launch, &["--", "sh", "-c", script]].concat())?;
        Ok((name, time))
    }

    /// Starts sessions that each run a script and then stay, silent. Returns their names once all are silent.
    pub fn populate(&mut self, count: usize, script: &str) -> Result<Vec<String>> {
        let tally = self.folder().join("tally");
        std::fs::write(&tally, "")?;
        let (script, prints) = (format!("{script}\necho >>{}; {SILENT}", quote(&tally)), !script.is_empty());
        let names = (0..count).map(|_| Ok(self.launch(&script, prints)?.0)).collect::<Result<_>>()?;
        wait::until("sessions to start", || Ok(tally.metadata()?.len() == count as u64))?;
        self.settle(&self.daemons)?;
        Ok(names)
    }

    /// Attaches and waits for `marker` to be drawn. Returns how long that took from the client's start.
    pub fn attach(&self, name: &str, marker: &str) -> Result<(Terminal, Duration)> {
        match self.subject {
            Subject::Fm | Subject::Zellij => self.show(&["attach", name], marker),
            // It may not have noticed yet that its last client has gone.
            Subject::Shpool => self.show(&["attach", "--force", name], marker),
            Subject::Tmux => self.show(&["attach-session", "-t", name], marker),
            Subject::Bare => bail!("a bare PTY has no sessions to attach to"),
        }
    }

    /// The same for any command.
    pub fn show(&self, args: &[&str], marker: &str) -> Result<(Terminal, Duration)> {
        let mut terminal = Terminal::spawn(self.gated(args))?;
        terminal.wait_for(ARMED)?;
        let start = Instant::now();
        terminal.send(b"\n")?;
        terminal.wait_for(marker)?;
        Ok((terminal, start.elapsed()))
    }

    /// Starts a script that prints `READY`, and returns a terminal that shows it.
    pub fn open(&mut self, script: &str) -> Result<Terminal> {
        let mut terminal = if self.subject == Subject::Bare {
            let mut terminal = Terminal::spawn(self.command(&["-c", script]))?;
            terminal.wait_for(READY)?;
            terminal
        } else {
            let (name, _) = self.start(script)?;
            self.attach(&name, READY)?.0
        };
        terminal.watch(Duration::from_millis(50))?;
        Ok(terminal)
    }

    pub fn puppet(&self) -> Result<Puppet> {
        Puppet::new(&self.folder())
    }

    /// The multiplexer's own processes while that terminal is attached.
    pub fn processes(&self, terminal: Option<&Terminal>) -> Vec<i32> {
        let client = terminal.filter(|_| self.subject != Subject::Bare).map(Terminal::pid);
        self.daemons.iter().copied().chain(client).collect()
    }

    /// Waits for work that was put off, such as moving history to the store. Returns the CPU time used so far.
    pub fn settle(&self, processes: &[i32]) -> Result<Duration> {
        const QUIET: Duration = Duration::from_millis(60);
        const NOISE: Duration = Duration::from_micros(200);
        // Peers have timers for each session that never rest.
        let noise = if self.subject.is_peer() { NOISE * (10 + self.sessions as u32) } else { NOISE };
        let mut cpu = Duration::ZERO;
        wait::until("the server to go quiet, with one journal file a session", || {
            if !self.history_is_stored()? {
                return Ok(false);
            }
            let before = process::cpu(processes)?;
            wait::sleep(QUIET)?;
            cpu = process::cpu(processes)?;
            Ok(cpu - before < noise && self.history_is_stored()?)
        })?;
        Ok(cpu)
    }

    /// Each live session has one open journal file; any other is on its way to the store.
    fn history_is_stored(&self) -> Result<bool> {
        if self.subject != Subject::Fm || self.sessions == 0 {
            return Ok(true);
        }
        let journal =
            std::fs::read_dir(self.world.fm_home().join("journal")).context("cannot list the journal")?;
        Ok(journal.count() <= self.sessions)
    }
}

impl Drop for Host {
    /// Asks nicely; the world then ends whatever is left.
    fn drop(&mut self) {
        let args: &[&str] = match self.subject {
            Subject::Fm => &["daemon", "stop", "--yes"],
            Subject::Tmux => &["kill-server"],
            Subject::Shpool | Subject::Zellij | Subject::Bare => {
                return drop(self.child.as_mut().map(|child| child.kill().and_then(|()| child.wait())));
            }
        };
        let _ = self.command(args).stdin(Stdio::null()).output();
    }
}
