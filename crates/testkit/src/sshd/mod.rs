//! A real sshd that leads into a [`World`], over a link that a test can break.

mod link;

use std::fmt::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use self::link::{Link, Mode};
use crate::{Output, World, require};

/// Listens on loopback, and starts `sshd -i` for each connection. Keys and settings are its own, and a login
/// starts in the world's home, with the environment that the world had at [`Sshd::start`].
pub struct Sshd {
    folder: PathBuf,
    link: Link,
}

impl Sshd {
    /// `None`, having said why, where OpenSSH is not installed.
    #[track_caller]
    pub fn start(world: &World) -> Option<Sshd> {
        let program = Sshd::program();
        if !(require(program.to_str().expect("a path in UTF-8")) && require("ssh") && require("ssh-keygen")) {
            return None;
        }
        if rustix::process::geteuid().is_root() {
            // Where root's sshd confines its child. Only the service's start-up would create it.
            fs::create_dir_all("/run/sshd").expect("create /run/sshd");
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("listen on loopback");
        let folder = world.path(format!("sshd-{}", listener.local_addr().expect("an address").port()));
        let login = world.write(folder.join("login"), login_script(world));
        let config = world.write(folder.join("config"), server_config(&folder, &world.path("home"), &login));
        for key in ["host", "user"] {
            let mut keygen = world.command("ssh-keygen");
            Output::of(keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(folder.join(key))).success();
        }
        world.write(folder.join("known"), format!("sshd {}", world.read(folder.join("host.pub"))));

        let (setting, log) = (world.setting(), folder.join("log"));
        let link = Link::open(listener, move |socket| {
            let log = fs::File::options().create(true).append(true).open(&log)?;
            let mut sshd = setting.command(&program);
            sshd.args(["-i", "-e", "-f"]).arg(&config).stderr(log);
            sshd.stdin(OwnedFd::from(socket.try_clone()?)).stdout(OwnedFd::from(socket)).spawn()
        });
        Some(Sshd { folder, link })
    }

    /// Where sshd is, if it is installed. An ordinary user's PATH often leaves it out.
    pub fn program() -> PathBuf {
        which::which("sshd").unwrap_or_else(|_| "/usr/sbin/sshd".into())
    }

    /// Makes `ssh NAME` in `laptop` reach this sshd. There, a name that nobody has offered leads nowhere.
    /// Lines for ssh_config may be put in that world's `home/.ssh/config`, and come first.
    pub fn offer(&self, laptop: &World, name: &str) {
        let (folder, port) = (self.folder.display(), self.link.port());
        let host = format!(
            "Host {name}\nHostName 127.0.0.1\nPort {port}\nProxyCommand none\nHostKeyAlias sshd\n\
             IdentityFile \"{folder}/user\"\nUserKnownHostsFile \"{folder}/known\"\n"
        );
        laptop.write(format!("ssh/{name}.host"), host);
        if laptop.path("ssh/config").exists() {
            return;
        }
        let config = format!(
            "Include \"{}\" \"{}\"\nHost *\nProxyCommand false\nIdentitiesOnly yes\nBatchMode yes\n\
             GlobalKnownHostsFile /dev/null\nUpdateHostKeys no\nSendEnv LANG LC_*\n",
            laptop.path("home/.ssh/config").display(),
            laptop.path("ssh/*.host").display(),
        );
        // ssh finds the home folder in the password file, whatever HOME says.
        let (ssh, config) = (which::which("ssh").expect("ssh"), laptop.write("ssh/config", config));
        laptop
            .script("ssh", &format!("exec {} -F {} \"$@\"", quoted(ssh.display()), quoted(config.display())));
    }

    /// Closes every connection, and each new one as it comes.
    pub fn cut(&self) {
        self.link.set_mode(Mode::Cut);
    }

    /// Passes nothing in either direction, not even the end of a connection. New connections hang.
    pub fn freeze(&self) {
        self.link.set_mode(Mode::Frozen);
    }

    /// Passes bytes to the box, and none back.
    pub fn hold_replies(&self) {
        self.link.set_mode(Mode::HoldingReplies);
    }

    /// Undoes any break, also one that is still to come. Bytes that were held go on their way.
    pub fn mend(&self) {
        self.link.set_mode(Mode::Open);
    }

    /// Freezes once `bytes` more have gone towards the box.
    pub fn freeze_after_upstream(&self, bytes: u64) {
        self.link.set_mode_after(bytes, Mode::Frozen);
    }

    /// Whether the link is cut, frozen or holding replies.
    pub fn is_broken(&self) -> bool {
        self.link.state().mode != Mode::Open
    }

    /// Adds to the round trip, half in each direction.
    pub fn set_delay(&self, round_trip: Duration) {
        self.link.state().delay = round_trip / 2;
    }

    /// Limits each direction of each connection to so many bytes a second. The rest queues up.
    pub fn set_rate(&self, rate: Option<u32>) {
        self.link.state().rate = rate;
    }

    /// How many bytes have been passed to the box, and back.
    pub fn bytes(&self) -> (u64, u64) {
        let state = self.link.state();
        (state.up, state.down)
    }

    /// How many connections have been made so far, including those that have ended or were refused.
    pub fn connections(&self) -> usize {
        self.link.state().made
    }

    /// How many connections are open now.
    pub fn open_connections(&self) -> usize {
        self.link.state().open.len()
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        if thread::panicking() {
            let log = fs::read_to_string(self.folder.join("log")).unwrap_or_default();
            let lines: Vec<&str> = log.lines().collect();
            eprintln!("sshd's log ends with:\n{}", lines[lines.len().saturating_sub(10)..].join("\n"));
        }
    }
}

/// sshd hands every command to the real user's shell. HOME keeps that from the user's start-up files, and
/// SHLVL keeps bash from the machine's. Without PAM, nothing resets the limit that marks a world's processes.
fn server_config(folder: &Path, home: &Path, login: &Path) -> String {
    let (folder, home, login) = (folder.display(), home.display(), quoted(login.display()));
    format!(
        "HostKey \"{folder}/host\"\nAuthorizedKeysFile \"{folder}/user.pub\"\nAuthenticationMethods publickey\n\
         KexAlgorithms curve25519-sha256\nStrictModes no\nUsePAM no\nPermitUserRC no\nPrintMotd no\n\
         PrintLastLog no\nAllowTcpForwarding no\nAcceptEnv LANG LC_*\nSetEnv \"HOME={home}\" SHLVL=2\n\
         ForceCommand exec /bin/sh {login}\n"
    )
}

fn login_script(world: &World) -> String {
    let mut script = String::new();
    for (name, value) in world.setting().variables() {
        // The client's terminal says what it is.
        let unless = if name == "TERM" { "[ -n \"$SSH_TTY\" ] || " } else { "" };
        writeln!(script, "{unless}export {name}={}", quoted(value.display())).unwrap();
    }
    script
        + "cd \"$HOME\" || exit\nset -- \"$SSH_ORIGINAL_COMMAND\"\nunset SSH_ORIGINAL_COMMAND SHLVL MAIL OLDPWD\n\
           [ -n \"$1\" ] || exec \"$SHELL\" -i\nexec \"$SHELL\" -c \"$1\"\n"
}

fn quoted(word: impl ToString) -> String {
    format!("'{}'", word.to_string().replace('\'', r"'\''"))
}
