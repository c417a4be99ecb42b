//! A private D-Bus session, and a notification server on it that records what it is asked to show.

use std::collections::HashMap;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use futures_util::StreamExt;
use zbus::connection::Builder;
use zbus::{Connection, MessageStream, OwnedVariant};

use crate::{World, wait_for};

/// Dropping it ends the bus, and with that the server.
pub struct Desktop {
    bus: Child,
    connection: Connection,
    popups: Arc<Mutex<Vec<Popup>>>,
}

#[derive(Clone, Debug)]
pub struct Popup {
    pub app: String,
    pub title: String,
    pub body: String,
    /// A key and a label for each button.
    pub actions: Vec<String>,
    pub is_closed: bool,
}

/// The arguments of `org.freedesktop.Notifications.Notify`.
type Notify = (String, u32, String, String, String, Vec<String>, HashMap<String, OwnedVariant>, i32);

impl Desktop {
    /// Needs `dbus-daemon`. Later commands of the world have this as their session bus.
    #[track_caller]
    pub fn start(world: &mut World) -> Desktop {
        let address = format!("unix:path={}", world.path("bus").display());
        let mut command = world.command("dbus-daemon");
        command.args(["--session", "--nofork", "--address", &address]);
        let bus = command.stdin(Stdio::null()).stderr(Stdio::null()).spawn().expect("start dbus-daemon");
        world.set_env("DBUS_SESSION_BUS_ADDRESS", &address);

        let connection =
            wait_for("the session bus", || zbus::block_on(Builder::address(address.as_str()).build()).ok());
        let calls = MessageStream::from(&connection);
        let name = ("org.freedesktop.Notifications", 0u32);
        let (daemon, path) = (Some("org.freedesktop.DBus"), "/org/freedesktop/DBus");
        zbus::block_on(connection.call_method(daemon, path, daemon, "RequestName", &name))
            .expect("take the notification server's name");
        let popups = Arc::<Mutex<Vec<Popup>>>::default();
        thread::spawn({
            let (popups, connection) = (popups.clone(), connection.clone());
            move || zbus::block_on(serve(&connection, calls, &popups))
        });
        Desktop { bus, connection, popups }
    }

    /// Presses the first button of the newest popup.
    pub fn press(&self) {
        let popups = self.popups();
        let pressed = (popups.len() as u32, popups.last().expect("a popup").actions[0].clone());
        let (path, interface) = ("/org/freedesktop/Notifications", "org.freedesktop.Notifications");
        zbus::block_on(self.connection.emit_signal(None::<&str>, path, interface, "ActionInvoked", &pressed))
            .expect("tell of the press");
    }

    /// Every popup so far, oldest first.
    pub fn popups(&self) -> Vec<Popup> {
        self.popups.lock().unwrap().clone()
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        let _ = self.bus.kill();
        let _ = self.bus.wait();
    }
}

async fn serve(bus: &Connection, mut calls: MessageStream, popups: &Mutex<Vec<Popup>>) -> zbus::Result<()> {
    while let Some(Ok(call)) = calls.next().await {
        let header = call.header();
        match header.member().map(|member| member.as_str()) {
            Some("Notify") => {
                let (app, _, _, title, body, actions, ..): Notify = call.body().deserialize()?;
                let id = {
                    let mut popups = popups.lock().unwrap();
                    popups.push(Popup { app, title, body, actions, is_closed: false });
                    popups.len() as u32
                };
                bus.reply(&header, &id).await?;
            }
            Some("CloseNotification") => {
                let id: u32 = call.body().deserialize()?;
                popups.lock().unwrap()[id as usize - 1].is_closed = true;
                bus.reply(&header, &()).await?;
            }
            Some("GetCapabilities") => bus.reply(&header, &vec!["body", "body-markup"]).await?,
            _ => {}
        }
    }
    Ok(())
}
