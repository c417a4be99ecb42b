//! `fm recall`, the hook that gives a lead or a task one part of what it is to know.

use std::ffi::OsString;
use std::io::{self, Read};
use std::{fs, process::ExitCode};

use claude::hooks::Hook;
use protocol::client::Connection;
use protocol::team::Recall;
use protocol::{Paths, Request, Response};

use crate::daemon::TRIES;
use crate::failure::{Outcome, print, usage};

pub fn run(args: &[OsString]) -> Outcome {
    let wrong = || usage("only Claude Code runs this");
    let [_, state, _, session, part] = args else { return Err(wrong()) };
    let part = Recall::ALL.into_iter().find(|it| it.word() == part).ok_or_else(wrong)?;
    let (paths, mut payload) = (Paths::under(state.into()), Vec::new());
    io::stdin().read_to_end(&mut payload)?;
    let (hook, file) = (Hook::trim(&payload), part.file(&paths, session.to_string_lossy().parse()?));
    let (cause, conversation) = hook.map(|it| (it.cause, it.conversation)).unwrap_or_default();
    if cause != "resume" {
        // It has lost what it was given, and deckd may not answer.
        let _ = fs::remove_file(&file);
    }
    let ask =
        |_| Connection::request(&paths, &Request::Recall(part)).map(|mut it| it.receive().ok()).transpose();
    let Some(Response::Text(text)) = (0..TRIES).find_map(ask).transpose()? else {
        return Ok(ExitCode::FAILURE);
    };

    // A conversation that is resumed still has what it was last given, and would pay for it twice.
    let given = format!("{conversation}\n{text}");
    if !fs::read_to_string(&file).is_ok_and(|it| it == given) {
        print(&text)?;
        fs::write(file, given)?;
    }
    Ok(ExitCode::SUCCESS)
}
