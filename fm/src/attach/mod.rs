//! Showing a session in this terminal, until the person detaches or the session ends.

mod far;
pub mod job;
mod relay;
mod tty;
mod upgrade;
pub mod watchdog;

pub use self::relay::GUARD;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use anyhow::{anyhow, bail};
use fleet::SessionId;
use fleet::notices::Style;
use fleet::sizing::Seat;
use fleet::text::one_line;
use protocol::client::Connection;
use protocol::{Attach, Request, Response, SESSION_VARIABLE, Start};
use terminal::Size;

use self::relay::{Parting, Relay};
use self::tty::Tty;
pub use self::tty::{has_terminal, terminal_size, write_all};
pub use self::upgrade::{carry_on_if_upgraded, is_upgraded};
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, exit_as, print, say, usage};
use crate::remote;

/// This terminal, as deckd needs to know it.
pub fn describe(daemon: &Daemon, read_only: bool) -> Attach {
    let size = terminal_size().unwrap_or(Size::DEFAULT);
    Attach {
        seat: Seat { size, read_only, attached_at: jiff::Timestamp::now(), typed_at: None },
        ssh_agent: std::env::var_os("SSH_AUTH_SOCK").map(Into::into),
        inside: std::env::var(SESSION_VARIABLE).ok().and_then(|id| id.parse().ok()),
        notify: Style::detect(
            |name| std::env::var(name).ok(),
            daemon.settings.notify_popup && std::env::var_os("DBUS_SESSION_BUS_ADDRESS").is_some(),
        ),
        again: false,
        is_board: false,
        is_over_ssh: protocol::logins::is_over_ssh(),
    }
}

pub fn existing(daemon: &Daemon, session: String, read_only: bool) -> Outcome {
    if remote::caller().is_some() {
        return hand_back(daemon.describe(&session)?.session.id);
    } else if !has_terminal() {
        // A missing deckd or session is the more useful thing to say.
        daemon.ask(Request::List { all: false })?;
        return Err(usage(
            "attaching needs a terminal (over ssh, pass -t); `fm screen` and `fm logs` do not",
        ));
    }
    let attach = describe(daemon, read_only);
    show(daemon, None, attach.clone(), daemon.converse(Request::Attach { session, attach })?)
}

pub fn at_host(daemon: &Daemon, host: &str, session: &str, read_only: bool) -> Outcome {
    let attach = describe(daemon, read_only);
    let request = Request::Attach { session: session.to_owned(), attach: for_host(&attach) };
    show(daemon, Some(host), attach, remote::converse(&daemon.paths, host, &request)?)
}

/// Without what means something only on this machine, or by its clock.
fn for_host(attach: &Attach) -> Attach {
    Attach { ssh_agent: None, inside: None, seat: Seat { typed_at: None, ..attach.seat }, ..attach.clone() }
}

/// The fm that this command is run for does the attaching.
fn hand_back(id: SessionId) -> Outcome {
    print(format!("{}{id}\n", protocol::call::ATTACH))?;
    Ok(ExitCode::SUCCESS)
}

pub fn new(daemon: &Daemon, start: Start) -> Outcome {
    if remote::caller().is_some() {
        let Response::Started(id) = daemon.ask(Request::Start(start.into()))? else {
            return Err(unexpected());
        };
        return hand_back(id);
    }
    let attach = describe(daemon, false);
    let request = Request::Start(Start { attach: Some(attach.clone()), ..start }.into());
    show(daemon, None, attach, daemon.converse(request)?)
}

fn show(daemon: &Daemon, host: Option<&str>, attach: Attach, answer: (Response, Connection)) -> Outcome {
    let (id, name, connection) = match answer {
        (Response::Attached { id, name }, connection) => (id, name, connection),
        (Response::Ended { exit_code }, _) => return Ok(exit_as(exit_code)),
        _ => return Err(unexpected()),
    };
    let mut relay = Relay::new(daemon, host, id, one_line(&name), attach)?;
    relay.adopt(connection)?;
    stay(relay, Tty::take()?)
}

pub fn farewell(name: &str) -> String {
    format!("detached; `fm attach {}` brings you back", shell_words::quote(name))
}

/// Relays until there is a reason to leave, and leaves.
fn stay(mut relay: Relay, mut tty: Tty) -> Outcome {
    watchdog::start(&watchdog::FATAL, tty.line_settings_restorer())?;
    let parting = loop {
        // Unwinding gives the terminal back, and with it goes the screen that the panic was printed on.
        let parting = catch_unwind(AssertUnwindSafe(|| relay.run(tty))).unwrap_or_else(|panic| {
            let why =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(anyhow!("fm has a bug ({}); the session runs on, so attach again", why.unwrap_or("a panic")))
        });
        match parting {
            Ok(Parting::Suspended) => {
                job::suspend();
                relay.show_afresh();
                tty = Tty::take()?;
            }
            Ok(Parting::Next) => {
                tty = Tty::take()?;
                relay.move_on(&tty)?;
            }
            parting => break parting,
        }
    };
    let whole_name = relay.whole_name();
    let name = shell_words::quote(&whole_name);
    match parting {
        Ok(Parting::Ended(exit_code)) => Ok(exit_as(exit_code)),
        Ok(Parting::Signalled(signal)) => {
            signal_hook::low_level::emulate_default_handler(signal)?;
            Ok(ExitCode::FAILURE)
        }
        Ok(Parting::Parked) => {
            say(format_args!("parked; `fm attach {name}` brings it back"));
            Ok(ExitCode::SUCCESS)
        }
        Ok(Parting::Detached | Parting::Suspended | Parting::Next) => {
            say(farewell(&whole_name));
            Ok(ExitCode::SUCCESS)
        }
        Err(error) => bail!("lost {name}: {error:#}"),
    }
}
