//! The login and the desktop around deckd.

use std::collections::HashMap;
use std::ffi::OsStr;

use protocol::Request;
use protocol::client::{self, Connection};

use super::{Report, Subject};

const NOTIFICATIONS: &str = "org.freedesktop.Notifications";
const BUS: &str = "org.freedesktop.DBus";
const WITHOUT: &str = "with no desktop, use notify.command, and `fm config set notify.popup false`";

pub fn logout(_: &Subject, report: &mut Report) -> anyhow::Result<()> {
    match deckd::logout_warning() {
        Some(warning) => {
            let (summary, fix) = warning.split_once("; ").unwrap_or((warning, warning));
            let tell = if deckd::logout_ends_sessions() { Report::problem } else { Report::advice };
            tell(report, summary, fix);
        }
        None => report.ok("systemd does not end sessions when you log out"),
    }
    Ok(())
}

pub fn popups(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    if !subject.settings.notify_popup {
        report.ok("turned off");
        return Ok(());
    }
    // It is deckd that shows them, on the bus of whatever started it.
    let (environment, whose): (HashMap<_, _>, _) = match Connection::request(&subject.paths, &Request::Status)
    {
        Ok(connection) => (deckd::environment_of(connection.welcome.server_pid)?.collect(), "deckd"),
        Err(client::Error::NotRunning) => (std::env::vars_os().collect(), "this shell"),
        Err(_) => return Ok(()),
    };
    let variable = |name: &str| Some(environment.get(OsStr::new(name))?.to_string_lossy());
    let address = variable("DBUS_SESSION_BUS_ADDRESS").map(String::from).unwrap_or_else(|| {
        let usual = format!("/run/user/{}", rustix::process::geteuid().as_raw());
        format!("unix:path={}/bus", variable("XDG_RUNTIME_DIR").unwrap_or(usual.into()))
    });
    match zbus::block_on(shows_notifications(&address)) {
        Ok(true) => report.ok(format!("through {address}")),
        Ok(false) => report.advice(
            format!("nothing shows notifications on the D-Bus session of {whose} ({address})"),
            format!("install a notification server such as dunst or mako; {WITHOUT}"),
        ),
        Err(error) => report.advice(
            format!("{whose} has no D-Bus session ({error})"),
            format!("start deckd from your desktop, or with `fm init --service`; {WITHOUT}"),
        ),
    }
    Ok(())
}

/// Whether a notification server is on the bus or would be started by it. This starts none.
async fn shows_notifications(address: &str) -> zbus::Result<bool> {
    let bus = zbus::connection::Builder::address(address).build().await?;
    for method in ["ListNames", "ListActivatableNames"] {
        let reply = bus.call_method(Some(BUS), "/org/freedesktop/DBus", Some(BUS), method, &()).await?;
        if reply.body().deserialize::<Vec<String>>()?.iter().any(|name| name == NOTIFICATIONS) {
            return Ok(true);
        }
    }
    Ok(false)
}
