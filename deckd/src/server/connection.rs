//! One task for each client: the handshake, then its one request. Slow work happens here, not in the core.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixListener;
use std::rc::Rc;
use std::time::Duration;

use fleet::event::Event;
use fleet::{Session, SessionId, State};
use protocol::frame::{self, Frames};
use protocol::handshake::{Hello, PROTOCOL, VERSION, Welcome};
use protocol::paths::identity;
use protocol::program;
use protocol::{Position, Request, Response, Start};
use terminal::Drawing;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::task::{spawn_blocking, spawn_local};
use tokio::time::{sleep, timeout};

use super::core::{Answer, Call};
use super::history::{NOT_KEPT, Reader, Source, tables};
use super::session::Live;
use super::wire::Wire;
use super::{Shared, tree};
use crate::log::log;
use crate::os::watch;

/// A client says what it wants at once; one that does not only holds a descriptor.
const OPENING_PATIENCE: Duration = Duration::from_secs(10);
/// A followed log is rendered at most this often.
const FOLLOW_PAUSE: Duration = Duration::from_millis(20);

/// Serves the clients that come to this socket, from now on.
pub fn accept(listener: &OwnedFd, shared: &Rc<Shared>) -> io::Result<()> {
    let listener = UnixListener::from(listener.try_clone()?);
    listener.set_nonblocking(true)?;
    spawn_local(accept_all(watch(listener, Interest::READABLE)?, shared.clone()));
    Ok(())
}

async fn accept_all(listener: AsyncFd<UnixListener>, shared: Rc<Shared>) {
    let (program, program_identity) = (program::installed().unwrap_or_default(), identity(program::own()));
    loop {
        let stream = match listener.async_io(Interest::READABLE, UnixListener::accept).await {
            Ok((stream, _)) if protocol::client::is_own_user(&stream) => stream,
            Ok(_) => {
                log!("refused a connection from another user");
                continue;
            }
            // Out of descriptors. The client waits in the queue until one is free.
            Err(_) => {
                sleep(Duration::from_millis(50)).await;
                continue;
            }
        };
        let Ok(wire) = Wire::new(stream) else { continue };
        let welcome = Welcome {
            protocol: PROTOCOL,
            version: VERSION.to_owned(),
            server_pid: std::process::id(),
            keeper_pid: shared.keeper_pid.get(),
            program: program.clone().into(),
            program_identity,
            problems: shared.problems.all(),
            instance: shared.instance,
        };
        let connection = Connection { shared: shared.clone(), wire: wire.into(), frames: Frames::default() };
        spawn_local(connection.serve(welcome));
    }
}

struct Connection {
    shared: Rc<Shared>,
    wire: Rc<Wire>,
    frames: Frames,
}

impl Connection {
    /// An error means that the client is gone or is not one, so there is nobody to tell.
    async fn serve(mut self, welcome: Welcome) -> io::Result<()> {
        let (_counted, calls) = (self.shared.connections.clone(), self.shared.calls.clone());
        let hello: Hello = timeout(OPENING_PATIENCE, self.wire.receive(&mut self.frames)).await??;
        let welcomed = self.wire.send(&welcome).await;
        if let Some(offer) = hello.offer {
            return super::offers::serve(&self.shared, &self.wire, &mut self.frames, *offer).await;
        }
        welcomed?;
        if let Some(control) = hello.control {
            let _ = calls.send(Call::Control(control, self.wire));
            return Ok(());
        }
        let request: Request = timeout(OPENING_PATIENCE, self.wire.receive(&mut self.frames)).await??;
        if let Request::Mcp { origin } = request {
            Box::pin(super::mcp::serve(&self.shared, &self.wire, &mut self.frames, origin.map(|it| *it)))
                .await;
            return Ok(());
        }
        if hello.protocol != PROTOCOL {
            return Ok(());
        }
        let lists_past = matches!(
            request,
            Request::List { all: true }
                | Request::Train { only: None, all: true }
                | Request::Messages { all: true, .. }
                | Request::Audit { .. }
        );
        let answered = self.shared.ask(request.clone(), &self.wire);
        let answer = tokio::select! {
            biased;
            answer = answered => answer.map_err(io::Error::other)?,
            Err(gone) = self.wire.wait_for_frame(&mut self.frames) => return Err(gone),
        };
        let response = match answer {
            Answer::Reply(response) => response,
            Answer::Kept => return Ok(()),
            Answer::Watch(watcher) => return watcher.serve(&self.shared, &self.wire, &mut self.frames).await,
            Answer::Tunnel(link, service) => return link.serve(&self.wire, service).await,
            Answer::Events(session) => self.events(request, session).await?,
            Answer::Commit(response) => self.shared.once_stored(response).await,
            Answer::Attached(live) => {
                live.serve(&self.wire, &mut self.frames).await;
                return Ok(());
            }
            Answer::Found(record, live) => self.work_on(request, &record, live).await?,
        };
        if lists_past {
            // Writing it out would hold up every session's output.
            return self.wire.send_bytes(&spawn_blocking(move || frame::long_json(&response)).await?).await;
        }
        self.wire.send(&response).await
    }

    async fn work_on(
        &mut self,
        request: Request,
        record: &Session,
        live: Option<Rc<Live>>,
    ) -> io::Result<Response> {
        let Session { id, name, .. } = record;
        let source = Source::new(&self.shared, *id);
        let ended = Response::Ended { exit_code: record.exit_code };
        Ok(match (request, live) {
            (Request::Logs { follow, after, .. }, live) => {
                self.logs(Reader::new(source, follow, after), follow, record, live).await?
            }
            (Request::Search { query, limit, .. }, live) => {
                super::history::search(source, live.map(|live| live.sync_history().0), query, limit).await?
            }
            (Request::Screen { .. }, Some(live)) => Response::Text(live.screen_text()),
            (Request::Screen { .. }, None) => {
                match spawn_blocking(move || Some(source.last_screen()?.screen_text())).await? {
                    Some(text) => Response::Text(text),
                    None => Response::Refused(format!(
                        "{name} is not running, and its last screen is not in history"
                    )),
                }
            }
            (Request::Keys { keys, literal, .. }, Some(live)) => match live.type_keys(&keys, literal) {
                true => Response::Done,
                false => Response::Refused(format!("{name} is not reading its input; nothing was typed")),
            },
            (Request::Kill { .. }, Some(live)) => {
                let response = kill(&live, name).await?;
                // Or after a power cut a Claude session would come back as parked.
                let _ = self.shared.archive.confirm(true).await;
                response
            }
            (Request::Stop { .. }, Some(live)) => {
                let verdict =
                    record.agent.as_ref().map(|agent| agent.witnesses.decide(jiff::Timestamp::now()));
                if record.state != State::Starting && verdict.is_some_and(|it| record.is_in_turn(it.phase)) {
                    live.interrupt().await;
                }
                Response::Done
            }
            (Request::Kill { .. } | Request::Stop { .. }, None) => Response::Done,
            // It ended while this client was reconnecting: show what the client missed.
            (Request::Attach { attach, .. }, _) if attach.again => {
                self.last_drawing(source, attach.seat.size).await.map(|()| ended)?
            }
            (Request::Start(start), _) => match *start {
                Start { attach: Some(attach), .. } => {
                    self.last_drawing(source, attach.seat.size).await.map(|()| ended)?
                }
                _ => Response::Started(*id),
            },
            _ if !record.has_ended() => {
                Response::Refused(format!("{name} is parked; `fm resume {id}` brings it back"))
            }
            _ if record.agent.is_some() => {
                Response::Refused(format!("{name} has ended; `fm resume {id}` brings its conversation back"))
            }
            _ => Response::Refused(format!("{name} has ended; `fm logs {id}` shows its output")),
        })
    }

    async fn events(
        &mut self,
        request: Request,
        whose: Option<(SessionId, std::ops::Range<u64>)>,
    ) -> io::Result<Response> {
        let Request::Events { after, limit, follow, .. } = request else { return Ok(Response::Done) };
        let mut feed = self.shared.feed.subscribe();
        let (session, keys) = whose.map_or((None, 0..u64::MAX), |(id, keys)| (Some(id), keys));
        let keys = after.map_or(0, |after| Event::key_at(after).saturating_add(1)).clamp(keys.start, keys.end)
            ..keys.end;
        let table = session.map_or(tables::EVENTS, |id| tables::EVENTS.mentioning(&id.to_string()));
        let is_wanted = move |event: &Event| session.is_none_or(|id| id == event.session);
        let stored = match self.shared.archive.last(table, keys, limit, is_wanted).await {
            Ok(stored) if follow => stored,
            stored => {
                return Ok(stored.map_or_else(|why| Response::Refused(format!("{why:#}")), Response::Events));
            }
        };
        self.wire.send(&Response::Events(stored.clone())).await?;
        let mut overlap = feed.len();
        loop {
            let event = tokio::select! {
                event = feed.recv() => event.map_err(io::Error::other)?,
                _ = self.wire.wait_for_frame(&mut self.frames) => return Err(io::ErrorKind::BrokenPipe.into()),
            };
            let was_sent = overlap > 0 && stored.contains(&event);
            overlap = overlap.saturating_sub(1);
            if is_wanted(&event) && !was_sent {
                self.wire.send(&Response::Events(vec![event])).await?;
            }
        }
    }

    async fn last_drawing(&self, source: Source, size: terminal::Size) -> io::Result<()> {
        let mut frames = Vec::new();
        if let Some(mut terminal) = spawn_blocking(move || source.last_screen()).await? {
            terminal.resize(size);
            frame::put(&mut frames, frame::UNDO, &terminal.modes().undo());
            frame::put(&mut frames, frame::DRAWING, &terminal.draw(Drawing::Again));
        }
        self.wire.send_bytes(&frames).await
    }

    async fn logs(
        &mut self,
        mut reader: Reader,
        follow: bool,
        record: &Session,
        live: Option<Rc<Live>>,
    ) -> io::Result<Response> {
        let mut exit_code = record.exit_code;
        let mut gap = record.history_gap.clone();
        if let Some(live) = &live {
            let mut progress = live.watch();
            loop {
                let (ended, end) = (*progress.borrow_and_update(), live.sync_history());
                reader = self.send_lines(reader, Some(end.0)).await?;
                (exit_code, gap) = (ended.flatten(), end.1);
                if !follow || ended.is_some() {
                    break;
                }
                tokio::select! {
                    _ = progress.changed() => sleep(FOLLOW_PAUSE).await,
                    _ = self.wire.wait_for_frame(&mut self.frames) => return Err(io::ErrorKind::BrokenPipe.into()),
                }
            }
        } else {
            reader = self.send_lines(reader, None).await?;
        }
        self.wire.send(&reader.finish()).await?;
        if let Some(why) = gap {
            self.wire.send(&Response::Notice(format!("output from here on was not saved: {why}"))).await?;
            self.wire.send(&Response::Text(live.map(|live| live.screen_text()).unwrap_or_default())).await?;
        } else if reader.found_nothing() {
            self.wire.send(&Response::Notice(NOT_KEPT.into())).await?;
        }
        Ok(if follow { Response::Ended { exit_code } } else { Response::Done })
    }

    async fn send_lines(&self, mut reader: Reader, end: Option<Position>) -> io::Result<Reader> {
        loop {
            let responses;
            (responses, reader) = spawn_blocking(move || (reader.step(end), reader)).await?;
            if responses.is_empty() {
                return Ok(reader);
            }
            for response in &responses {
                self.wire.send(response).await?;
            }
        }
    }
}

async fn kill(live: &Live, name: &str) -> io::Result<Response> {
    let sessions = [(live.id, live.pid)];
    if !spawn_blocking(move || tree::end(&sessions)).await? {
        return Ok(Response::Refused(format!(
            "some of {name}'s processes would not end; they may be another user's, or stuck on a disk"
        )));
    }
    // The keeper's word follows at once, unless it is frozen.
    let _ = timeout(Duration::from_secs(5), live.watch().wait_for(Option::is_some)).await;
    Ok(Response::Done)
}
