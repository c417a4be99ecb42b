//! A throwaway home, repository and deckd.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{fs, thread};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::nearby::Nearby;
use crate::process::{self, Mark};
use crate::seat::Seat;
use crate::{Model, Output, Signal, Size, Terminal, claude_code, search_path, wait_for, wait_until};

/// Commands of a world see none of the machine's settings, credentials or environment. Dropping it kills
/// every process that came from them, and no other.
pub struct World {
    root: PathBuf,
    env: BTreeMap<String, OsString>,
    mark: Mark,
    model: Option<Arc<(Model, Seat)>>,
    _folder: TempDir,
    _fm: Option<Arc<Nearby>>,
}

/// All that puts a command inside a world, for a thread that cannot borrow the world.
pub(crate) struct Setting {
    env: BTreeMap<String, OsString>,
    mark: Mark,
    folder: PathBuf,
}

impl Setting {
    pub(crate) fn variables(&self) -> &BTreeMap<String, OsString> {
        &self.env
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(&self.folder);
        self.mark.apply(&mut command);
        command
    }
}

/// A row of `fm ls --json`.
#[derive(Clone, Debug, Deserialize)]
pub struct Session {
    pub id: String,
    pub name: String,
    pub host: String,
    pub repo: Option<String>,
    pub cwd: PathBuf,
    pub pid: Option<u32>,
    pub state: String,
    pub clients: usize,
    pub exit_code: Option<i32>,
    pub rows: Option<u16>,
    pub cols: Option<u16>,
}

impl Session {
    /// `None` once it has ended.
    pub fn size(&self) -> Option<Size> {
        Some(Size { rows: self.rows?, cols: self.cols? })
    }
}

/// `fm status --json`.
#[derive(Clone, Debug, Deserialize)]
pub struct Status {
    pub server_pid: u32,
    /// `None` while the keeper is being replaced.
    pub keeper_pid: Option<u32>,
    pub problems: Vec<String>,
}

impl World {
    /// A world whose `fm` is the given program, and which has no `claude`.
    pub fn new(fm: impl AsRef<Path>) -> World {
        World::within(
            tempfile::Builder::new().prefix("fm-").tempdir().expect("create a temporary folder"),
            fm,
        )
    }

    pub(crate) fn within(folder: TempDir, fm: impl AsRef<Path>) -> World {
        let root = folder.path().canonicalize().expect("resolve the temporary folder");
        for name in ["bin", "home/.claude", "repo", "tmp"] {
            fs::create_dir_all(root.join(name)).expect("create a folder");
        }
        let fm = std::path::absolute(fm).expect("resolve the path of fm");
        let copy = Nearby::to(&root, &fm);
        symlink(copy.as_ref().map_or(fm, |it| it.path()), root.join("bin/fm")).expect("link fm");

        let mut world =
            World { root, env: BTreeMap::new(), mark: Mark::new(), model: None, _folder: folder, _fm: copy };
        world.set_env("PATH", search_path::build(&world.path("bin"), &world.path("path")));
        for (name, folder) in [
            ("HOME", "home"),
            ("FM_HOME", "fm"),
            ("TMPDIR", "tmp"),
            ("CLAUDE_CODE_TMPDIR", "tmp"),
            ("XDG_RUNTIME_DIR", "tmp"),
        ] {
            world.set_env(name, world.path(folder));
        }
        for (name, value) in [
            ("SHELL", "/bin/sh"),
            ("LANG", "C.UTF-8"),
            ("TERM", "xterm-256color"),
            ("COLORTERM", "truecolor"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("ANTHROPIC_API_KEY", claude_code::API_KEY),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            // Or it clones its plugins from GitHub all the same.
            ("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1"),
        ] {
            world.set_env(name, value);
        }
        world.write("home/.claude.json", claude_code::onboarded(&world.repo()).to_string());
        world.write("home/.claude/settings.json", claude_code::settings().to_string());
        world.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        if cfg!(target_os = "macos") {
            // These would reach the person's own agents, desktop and keychain, whatever HOME is.
            for name in ["launchctl", "open", "osascript", "security"] {
                world.script(name, "exit 1");
            }
            // macOS lacks it. Perl's own options end at `--`.
            let setsid = r#"$ARGV[0] eq "--fork" && shift && fork && exit; setsid; exec @ARGV"#;
            world.script("setsid", &format!("exec /usr/bin/perl -MPOSIX -e '{setsid}' -- \"$@\""));
        }
        Output::of(world.command("git").args(["init", "--quiet", "--initial-branch=main"])).success();
        Output::of(world.command("git").args(["commit", "--allow-empty", "--message=Start"])).success();
        world
    }

    /// Puts the pinned Claude Code on PATH, talking to a [`Model`]. Waits while each core has such a world.
    pub fn with_claude(self) -> World {
        self.with_model(Arc::new((Model::start(), Seat::take())))
    }

    /// Like [`World::with_claude`], with the model and the seat of a world that has them.
    #[track_caller]
    pub fn with_claude_of(self, other: &World) -> World {
        self.with_model(other.model.clone().expect("a world made with_claude"))
    }

    fn with_model(mut self, model: Arc<(Model, Seat)>) -> World {
        self.set_env("ANTHROPIC_BASE_URL", model.0.url());
        self.model = Some(model);
        symlink(claude_code::program(), self.path("bin/claude")).expect("link Claude Code");
        // An ended session is resumed in the login shell's environment, which has to keep it offline too.
        let offline =
            self.env.iter().filter(|(name, _)| name.starts_with("ANTHROPIC_") || name.starts_with("CLAUDE_"));
        let profile: String =
            offline.map(|(name, value)| format!("export {name}='{}'\n", value.display())).collect();
        self.write("home/.profile", profile);
        self
    }

    #[track_caller]
    pub fn model(&self) -> &Model {
        &self.model.as_ref().expect("a world made with_claude").0
    }

    /// Sets a variable for all later commands.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.env.insert(name.to_owned(), value.as_ref().to_owned());
    }

    /// A path inside the world, which starts with `bin` (first on PATH), `home`, `repo` and `tmp`.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// A git repository with one commit, in which commands start.
    pub fn repo(&self) -> PathBuf {
        self.path("repo")
    }

    pub fn fm_home(&self) -> PathBuf {
        PathBuf::from(&self.env["FM_HOME"])
    }

    /// Writes a file, with any folders that it needs.
    pub fn write(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().expect("a folder")).expect("create a folder");
        fs::write(&path, contents).expect("write a file");
        path
    }

    /// A file's text; empty while it does not exist.
    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.path(relative)).unwrap_or_default()).into_owned()
    }

    /// Puts an `sh` script on PATH.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        let source = self.write(format!("tmp/{name}.sh"), format!("#!/bin/sh\n{body}\n"));
        self.install(&source, name)
    }

    /// Puts a copy of `program` on PATH, as a new file in place of any that has the name.
    pub fn install(&self, program: &Path, name: &str) -> PathBuf {
        let (fresh, path) = (self.path("bin/.new"), self.path("bin").join(name));
        // Another process writes it: if we did, a child forked by another test could inherit the open file,
        // and running it would fail with ETXTBSY.
        Output::of(self.command("install").args(["-m", "755"]).arg(program).arg(&fresh)).success();
        fs::rename(fresh, &path).expect("move the program in place");
        path
    }

    /// Any program, to be run inside this world.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.setting().command(program)
    }

    pub(crate) fn setting(&self) -> Setting {
        Setting { env: self.env.clone(), mark: self.mark, folder: self.repo() }
    }

    /// The words that run the command after them inside this world: a host's prefix, with no ssh.
    pub fn as_host(&self) -> Vec<String> {
        let variables = self.env.iter().map(|(name, value)| format!("{name}={}", value.display()));
        ["env", "-i"].map(String::from).into_iter().chain(variables).chain(self.mark.prefix()).collect()
    }

    /// `fm ARGS`, not yet started.
    pub fn fm(&self, args: &[&str]) -> Command {
        let mut command = self.command(self.path("bin/fm"));
        command.args(args);
        command
    }

    /// Runs `fm ARGS` with no terminal.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Output {
        Output::of(&mut self.fm(args))
    }

    /// Runs `fm ARGS`, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.run(args).success()
    }

    /// Runs `fm ARGS`, which must succeed and print JSON.
    #[track_caller]
    pub fn json<T: DeserializeOwned>(&self, args: &[&str]) -> T {
        parse(&self.ok(args))
    }

    /// Starts `fm ARGS` in a new terminal.
    #[track_caller]
    pub fn terminal(&self, args: &[&str], size: Size) -> Terminal {
        Terminal::spawn(self.fm(args), size)
    }

    /// Every session, including those that have ended.
    #[track_caller]
    pub fn sessions(&self) -> Vec<Session> {
        self.json(&["ls", "--all", "--json"])
    }

    /// The session with exactly this id or name.
    #[track_caller]
    pub fn session(&self, key: &str) -> Session {
        let sessions = self.sessions();
        match sessions.iter().find(|session| session.id == key || session.name == key) {
            Some(session) => session.clone(),
            None => panic!("no session {key} among {sessions:#?}"),
        }
    }

    #[track_caller]
    pub fn status(&self) -> Status {
        self.json(&["status", "--json"])
    }

    /// Waits until deckd answers, has a keeper, and meets `condition`.
    #[track_caller]
    pub fn wait_for_status(&self, what: &str, mut condition: impl FnMut(&Status) -> bool) -> Status {
        wait_for(what, || {
            let output = self.run(&["status", "--json"]);
            let status = (output.code == 0).then(|| parse::<Status>(&output.stdout))?;
            (status.keeper_pid.is_some_and(process::is_alive) && condition(&status)).then_some(status)
        })
    }

    /// Kills the server with SIGKILL, and waits until its replacement answers.
    #[track_caller]
    pub fn kill_server(&self) -> Status {
        let old = self.wait_for_status("deckd", |_| true).server_pid;
        self.signal(old, Signal::KILL);
        self.wait_for_status("a new server", |status| status.server_pid != old)
    }

    /// Kills the keeper with SIGKILL, and waits until the server reports its replacement.
    #[track_caller]
    pub fn kill_keeper(&self) -> Status {
        let old = self.wait_for_status("deckd", |_| true).keeper_pid;
        self.signal(old.expect("a keeper"), Signal::KILL);
        self.wait_for_status("a new keeper", |status| status.keeper_pid != old)
    }

    /// Kills keeper and server with SIGKILL, so that neither can start the other, as a power cut would.
    #[track_caller]
    pub fn kill_deckd(&self) {
        let status = self.wait_for_status("deckd", |_| true);
        let mut both = [status.server_pid, status.keeper_pid.expect("a keeper")];
        // The child goes first, as Linux hangs up on a stopped process whose parent dies.
        if process::parent(both[1]) == Some(both[0]) {
            both.reverse();
        }
        for signal in [Signal::STOP, Signal::KILL] {
            both.into_iter().for_each(|pid| self.signal(pid, signal));
        }
        wait_until("deckd to end", || !both.into_iter().any(process::is_alive));
    }

    /// Signals a process, which must belong to this world.
    #[track_caller]
    pub fn signal(&self, pid: u32, signal: Signal) {
        assert!(self.processes().contains(&pid), "process {pid} is not running in this world");
        process::signal(pid, signal);
    }

    /// The living processes that came from this world's commands, however far they have detached.
    pub fn processes(&self) -> Vec<u32> {
        self.mark.bearers()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let all_ended = self.mark.kill_all();
        if thread::panicking() {
            let log = self.read(self.fm_home().join("deckd.log"));
            let lines: Vec<&str> = log.lines().collect();
            eprintln!("deckd.log ends with:\n{}", lines[lines.len().saturating_sub(30)..].join("\n"));
        } else {
            assert!(all_ended, "processes outlived their world: {:?}", self.processes());
        }
    }
}

#[track_caller]
fn parse<T: DeserializeOwned>(text: &str) -> T {
    match serde_json::from_str(text) {
        Ok(value) => value,
        Err(error) => panic!("unexpected JSON ({error}): {text}"),
    }
}
