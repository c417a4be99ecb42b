//! `fm guests`, which another machine's deckd runs here for the tasks that it places here. Those get this
//! process's environment, which is that of a login here.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use fleet::Recipe;
use protocol::guests::{CopyName, LINK, RECEIVE, UPLOAD, Visit};
use protocol::{Request, Start};
use repo::worktree::Workshop;

use crate::daemon::Daemon;
use crate::failure::{Outcome, usage};

pub fn run(args: &[OsString]) -> Outcome {
    let args: Vec<_> = args.iter().map(|it| it.to_string_lossy()).collect();
    match &args[..] {
        [what, home] if what == LINK => link(&Daemon::locate()?, home.parse()?),
        [what, key, name] if what == RECEIVE || what == UPLOAD => {
            let paths = protocol::Paths::from_env()?;
            let copy = CopyName { key: key.parse()?, name: name.to_string() }.path(&paths);
            let workshop = Workshop {
                home: &paths.worktrees(),
                env: std::env::vars_os().collect(),
                setup: "",
                teardown: "",
                mark: None,
                interrupt: &false.into(),
                report: &|_| (),
            };
            Err(workshop.serve(&copy, what == RECEIVE)?.exec().into())
        }
        _ => Err(usage("only the deckd of another machine runs this")),
    }
}

/// Joins stdio to deckd, until either ends.
fn link(daemon: &Daemon, home: u64) -> Outcome {
    let recipe = crate::launch::claude(&daemon.settings, Vec::new())
        .map(|Start { launch, command_words, size, .. }| Recipe { launch, command_words, size })
        .map_err(|why| format!("{why:#}"));
    let fm = protocol::program::installed().ok().map(Into::into);
    let mut connection = daemon.open(&Request::Guests(Visit { home, recipe, fm }.into()))?;
    let mut output = std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let to_deckd = connection.stream.try_clone()?;
    std::thread::spawn(move || {
        let (mut input, mut piece) = (io::stdin().lock(), [0; 16 << 10]);
        while let Ok(len @ 1..) = input.read(&mut piece)
            && (&to_deckd).write_all(&piece[..len]).is_ok()
        {}
        to_deckd.shutdown(std::net::Shutdown::Both)
    });
    // deckd's first words may have come with its welcome.
    while let Ok(message) = connection.receive::<serde_json::Value>() {
        let mut bytes = Vec::new();
        protocol::frame::put_json(&mut bytes, &message);
        output.write_all(&bytes)?;
    }
    Ok(ExitCode::SUCCESS)
}
