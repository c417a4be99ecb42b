//! Where settings, data and the socket are.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

/// The longest path that a Unix socket's address can hold on every platform.
pub const MAX_SOCKET_PATH: usize = 103;
const SOCKET: &str = "deckd.sock";

#[derive(Clone, Debug)]
pub struct Paths {
    /// The socket is here too, since logging out removes `XDG_RUNTIME_DIR`.
    pub state: PathBuf,
    pub settings: PathBuf,
}

impl Paths {
    /// Under `FM_HOME`, or else the XDG folders.
    pub fn from_env() -> io::Result<Paths> {
        if let Some(home) = std::env::var_os("FM_HOME").filter(|home| !home.is_empty()) {
            return Ok(Paths::under(std::path::absolute(home)?));
        }
        let xdg = etcetera::base_strategy::Xdg::new()
            .map_err(|_| io::Error::other("no home folder; set HOME or FM_HOME"))?;
        let state = xdg.state_dir().unwrap_or_else(|| xdg.data_dir());
        Ok(Paths { state: state.join("fm"), settings: xdg.config_dir().join("fm/config.toml") })
    }

    /// As the options `--state` and `--config` say, and otherwise as the environment does.
    pub fn given(state: Option<PathBuf>, settings: Option<PathBuf>) -> io::Result<Paths> {
        let paths = state.map_or_else(Paths::from_env, |state| Ok(Paths::under(state)))?;
        Ok(Paths { settings: settings.unwrap_or(paths.settings), ..paths })
    }

    /// The person's own risk tiers.
    pub fn tiers(&self) -> PathBuf {
        self.settings.with_file_name("tiers.json")
    }

    pub fn under(home: PathBuf) -> Paths {
        Paths { settings: home.join("config.toml"), state: home }
    }

    /// Held by deckd for as long as it runs.
    pub fn lock(&self) -> PathBuf {
        self.state.join("deckd.lock")
    }

    /// The program that deckd runs as, kept for its sessions whatever becomes of the installed one.
    pub fn fm(&self) -> PathBuf {
        self.state.join("bin/fm")
    }

    pub fn log(&self) -> PathBuf {
        self.state.join("deckd.log")
    }

    /// It exists while deckd has hosts. Without it, a command need not ask whose its ids are.
    pub fn has_hosts(&self) -> PathBuf {
        self.state.join("has-hosts")
    }

    pub fn store(&self) -> PathBuf {
        self.state.join("store.redb")
    }

    pub fn journal(&self) -> PathBuf {
        self.state.join("journal")
    }

    /// Where hooks leave their events.
    /// Whether the state folder lacks room for a small file.
    pub fn is_full(&self) -> bool {
        let file = tempfile::tempfile_in(&self.state);
        file.and_then(|mut it| std::io::Write::write_all(&mut it, &[1; 64 << 10])).is_err()
    }

    pub fn spool(&self) -> PathBuf {
        self.state.join("spool")
    }

    pub fn worktrees(&self) -> PathBuf {
        self.state.join("worktrees")
    }

    /// The copies of other machines' repositories, as `KEY/NAME`.
    pub fn copies(&self) -> PathBuf {
        self.state.join("guests")
    }

    /// The Navi's own, which holds none of fm's files.
    pub fn navi(&self) -> PathBuf {
        self.state.join("navi")
    }

    pub fn baselines(&self) -> PathBuf {
        self.state.join("baselines")
    }

    /// The files of a session's review baseline.
    pub fn baseline(&self, id: fleet::SessionId) -> PathBuf {
        self.baselines().join(id.to_string())
    }

    /// The system prompt that a lead or a task last started with, and the rest of its outfit.
    pub fn outfit(&self, id: fleet::SessionId) -> [PathBuf; 2] {
        ["md", "json"].map(|ending| self.state.join(format!("outfits/{id}.{ending}")))
    }

    pub fn socket(&self) -> PathBuf {
        self.state.join(SOCKET)
    }

    /// Calls `bind` or `connect` with a path to the socket that is short enough, however long its own is.
    pub fn with_socket<T>(&self, use_path: impl FnOnce(PathBuf) -> io::Result<T>) -> io::Result<T> {
        let socket = self.socket();
        if socket.as_os_str().len() <= MAX_SOCKET_PATH {
            return use_path(socket);
        }
        crate::socket::with_short_path(&self.state, |folder| use_path(folder.join(SOCKET)))
    }
}

/// Makes `dir` exist, belong to this user and be closed to others.
pub fn make_private(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    let found = fs::metadata(dir)?;
    if found.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it belongs to another user"));
    }
    if found.mode() & 0o1000 != 0 {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is shared with other users"));
    }
    if found.mode() & 0o077 != 0 {
        fs::set_permissions(dir, fs::Permissions::from_mode(0o700))?;
    }
    Ok(())
}

/// Tells one file from another, whatever their paths.
pub fn identity(path: impl AsRef<Path>) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}
