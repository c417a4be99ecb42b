//! The server's end of the link, on two threads, so that a frozen keeper holds up nothing else.

use std::io;
use std::os::fd::OwnedFd;
use std::process::Child;
use std::sync::{Arc, mpsc};

use super::core::{Event, Events};
use crate::link::{Link, Message};

type Outgoing = (Message, Vec<Arc<OwnedFd>>);

pub struct KeeperLink(mpsc::Sender<Outgoing>);

impl KeeperLink {
    /// `child` is the keeper, if this server started it.
    pub fn new(link: Link, child: Option<Child>, events: Events) -> io::Result<KeeperLink> {
        let (reader, writer) = {
            let link = Arc::new(link);
            (link.clone(), link)
        };
        let (queue, outgoing) = mpsc::channel::<Outgoing>();
        std::thread::Builder::new()
            .spawn(move || outgoing.iter().try_for_each(|(message, fds)| writer.send(&message, &fds)))?;
        std::thread::Builder::new().spawn(move || {
            while let Ok((message, _)) = reader.receive() {
                message.into_iter().for_each(|message| drop(events.send(Event::Keeper(message))));
            }
            let _ = events.send(Event::KeeperLost);
            child.map(|mut child| child.wait())
        })?;
        Ok(KeeperLink(queue))
    }

    /// If the keeper is gone, [`Event::KeeperLost`] says so.
    pub fn send(&self, message: Message, fds: Vec<Arc<OwnedFd>>) {
        let _ = self.0.send((message, fds));
    }
}
