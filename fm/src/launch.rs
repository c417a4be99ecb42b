//! Describing a program to deckd so that it starts as it would from this shell.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use fleet::text::printable;
use fleet::{Kind, Recipe, Settings};
use jiff::Timestamp;
use protocol::paths::identity;
use protocol::team::Origin;
use protocol::{Launch, Start};
use rustix::process::umask;
use terminal::Size;

use crate::attach::terminal_size;

/// Counts sessions started from within sessions, to stop a wrapper script that calls `fm claude` itself.
const DEPTH_VARIABLE: &str = "FM_DEPTH";
const MAX_DEPTH: u32 = 8;

pub const FOLDER_IS_GONE: &str = "the current folder is gone; change to another";

// Where a session starts, and how large.
#[derive(clap::Args)]
pub struct Place {
    /// Start in this folder instead of the current one
    #[arg(short, long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    repo: Option<PathBuf>,
    /// The size of its terminal, such as 120x40, in place of this one's
    #[arg(long, value_name = "COLSxROWS", value_parser = size)]
    size: Option<Size>,
}

impl Place {
    /// `None` is the current one.
    pub fn folder(&self) -> anyhow::Result<Option<PathBuf>> {
        let real = |dir: &PathBuf| {
            let real = dir.canonicalize().and_then(|real| real.read_dir().map(|_| real));
            let shown = printable(&dir.to_string_lossy());
            real.map_err(|why| {
                anyhow::anyhow!("cannot start in {shown}: {why}; give a folder, as `fm repos` lists them")
            })
        };
        self.repo.as_ref().map(real).transpose()
    }

    pub fn apply(&self, start: &mut Start) -> anyhow::Result<()> {
        start.size = self.size.unwrap_or(start.size);
        self.folder()?.inspect(|dir| move_to(start, dir));
        Ok(())
    }
}

fn size(text: &str) -> Result<Size, &'static str> {
    let size =
        text.split_once('x').and_then(|(cols, rows)| Some(Size::new(rows.parse().ok()?, cols.parse().ok()?)));
    size.ok_or("give columns and rows, such as 120x40")
}

pub fn move_to(start: &mut Start, dir: &Path) {
    start.launch.move_to(dir);
    start.repo = repo::name(dir);
}

/// Where a shell would find this program.
pub fn find_program(name: &OsStr) -> Option<PathBuf> {
    match Path::new(name).strip_prefix("~") {
        Ok(rest) => which::which(std::env::home_dir()?.join(rest)).ok(),
        Err(_) => which::which(name).ok(),
    }
}

/// Claude Code, with the variables to set for it. `ssh box -t fm` reads no profile, so there it may take a login's.
pub fn find_claude(name: &OsStr) -> Option<(PathBuf, Vec<(OsString, OsString)>)> {
    find_program(name).map(|program| (program, Vec::new())).or_else(|| {
        let login = std::env::var_os("SSH_CONNECTION").map(|_| deckd::login_additions())?;
        let path = login.iter().find(|it| it.0 == "PATH").map(|it| &it.1);
        Some((which::which_in(name, path, "/").ok()?, login))
    })
}

/// The variable that tells a program started from here how deep it is.
pub fn next_depth() -> anyhow::Result<(&'static str, String)> {
    let depth: u32 = std::env::var(DEPTH_VARIABLE).ok().and_then(|depth| depth.parse().ok()).unwrap_or(0);
    ensure!(
        depth < MAX_DEPTH,
        "fm has started itself {MAX_DEPTH} levels deep; a script that it runs must call the real program, not fm"
    );
    Ok((DEPTH_VARIABLE, (depth + 1).to_string()))
}

/// Claude Code, as the settings name it, with the person's arguments, in the current folder.
pub fn claude(settings: &Settings, args: Vec<OsString>) -> anyhow::Result<Start> {
    let command = &settings.claude_command;
    let args: Vec<OsString> = command.iter().map(Into::into).chain(args).collect();
    let (program, login) = find_claude(&args[0]).with_context(|| {
        format!("cannot find Claude Code (\"{}\"); {}", printable(&command[0]), claude::INSTALL_HINT)
    })?;
    let fm = protocol::program::installed().ok().map(Into::into);
    let mut start =
        Start { command_words: command.len(), fm, ..describe(Kind::Claude, None, program, args)? };
    start.launch.env.retain(|(name, _)| login.iter().all(|it| it.0 != **name));
    start.launch.env.extend(login.into_iter().map(|(name, value)| (name.into(), value.into())));
    Ok(start)
}

/// Where the caller is, if `dir` is in a repository.
pub fn origin(settings: &Settings, dir: &Path) -> Option<Origin> {
    let (project, command) = (repo::main_path(dir)?, &settings.claude_command);
    // The train needs the environment even so.
    let without_claude = || {
        let mut start =
            describe(Kind::Claude, None, PathBuf::new(), command.iter().map(Into::into).collect()).ok()?;
        (start.launch.program, start.command_words) = ("".into(), command.len());
        Some(start)
    };
    Some(origin_of(project, claude(settings, Vec::new()).ok().or_else(without_claude)))
}

pub fn origin_of(project: PathBuf, start: Option<Start>) -> Origin {
    let recipe =
        start.map(|Start { launch, command_words, size, .. }| Recipe { launch, command_words, size });
    Origin { project, recipe, fm: protocol::program::installed().ok().map(Into::into) }
}

/// `args` starts with the program's name.
pub fn describe(
    kind: Kind,
    name: Option<String>,
    program: PathBuf,
    args: Vec<OsString>,
) -> anyhow::Result<Start> {
    let real_cwd = std::env::current_dir().context(FOLDER_IS_GONE)?;
    // The path that the person took to get here, links and all.
    let cwd = std::env::var_os("PWD")
        .map(PathBuf::from)
        .filter(|pwd| pwd.is_absolute() && identity(pwd) == identity(&real_cwd));
    let mask = umask(0o077.into());
    umask(mask);
    let (depth_name, depth) = next_depth()?;
    let env =
        std::env::vars_os().filter(|(name, _)| name != depth_name).chain([(depth_name.into(), depth.into())]);
    let launch = Launch {
        program: real_cwd.join(program).into(),
        args: args.into_iter().map(Into::into).collect(),
        cwd: cwd.unwrap_or(real_cwd.clone()).into(),
        env: env.map(|(name, value)| (name.into(), value.into())).collect(),
        umask: mask.bits() as _,
        nice: rustix::process::getpriority_process(None).unwrap_or(0),
        limits: deckd::resource_limits(),
    };
    let size = terminal_size().unwrap_or(Size::DEFAULT);
    Ok(Start {
        kind,
        name,
        repo: repo::name(&real_cwd),
        launch,
        command_words: 1,
        task: None,
        worktree: None,
        fm: None,
        size,
        asked_at: Timestamp::now(),
        again: false,
        attach: None,
    })
}
