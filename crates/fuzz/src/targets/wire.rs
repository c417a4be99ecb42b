//! Bytes on the socket, in the spool or from a host's deckd: as frames, and as each kind of message.

use std::io::Write;

use claude::hooks::Hook;
use fleet::card::Card;
use fleet::{HostId, Kind, Session, SessionId};
use protocol::frame::{self, Frames, HEADER};
use protocol::handshake::{Hello, Welcome};
use protocol::spool::Envelope;
use protocol::watch::{Screen, Show, Update};
use protocol::{Listed, Request, Response, ViewerMessage, call, offer};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use terminal::{Size, Terminal};

use super::NOW;
use crate::input::Input;

pub fn seeds() -> Vec<Vec<u8>> {
    let session = Session::new(SessionId(1), "shop".into(), Kind::Claude, NOW);
    let mut terminal = Terminal::new(Size::new(2, 9));
    terminal.replay(b"a\x1b[1;31mb");
    let screen = Screen { picture: terminal.picture(), typists: Vec::new(), unchanged: vec![1] };
    let update = Update {
        cards: vec![Card::of(&session, 1)],
        screens: vec![(session.id, screen)],
        ..Update::default()
    };
    let hook = Envelope { at: NOW, session: Some(session.id), pid: Some(7), hook: Hook::default() };
    let sessions = Response::Sessions(vec![Listed { session, clients: 1, size: Some(Size::DEFAULT) }]);
    let mut framed = protocol::client::opening(&Request::List { all: true });
    frame::put(&mut framed, frame::TYPED, b"ls\r");
    vec![encode(&Response::Update(update.into())), encode(&sessions), encode(&hook), framed]
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).unwrap()
}

pub fn check(input: &Input) {
    let bytes = input.part(0);
    check_frames(input, bytes);
    read::<Hello>(bytes);
    read::<ViewerMessage>(bytes);
    read::<Show>(bytes);
    read::<offer::Order>(bytes);
    read::<call::Call>(bytes);
    read::<Welcome>(bytes).map(|it| it.mismatch());
    read::<Request>(bytes).map(|it| it.privilege());
    read::<Envelope<Hook>>(bytes).map(|it| it.hook.report(it.pid));
    match read(bytes) {
        Some(Response::Update(update)) => check_update(&update),
        Some(Response::Sessions(all)) => all.iter().for_each(|it| drop(Card::of(&it.session, 0))),
        Some(Response::Copied(copied)) => assert!(copied.sequence().matches(char::is_control).count() <= 2),
        _ => {}
    }
}

fn check_frames(input: &Input, bytes: &[u8]) {
    let ((reader, mut writer), mut frames, mut again) =
        (std::io::pipe().unwrap(), Frames::default(), Vec::new());
    'reading: for read in input.reads(bytes) {
        writer.write_all(read).unwrap();
        frames.fill(&reader).unwrap();
        loop {
            match frames.take() {
                Ok(Some((kind, payload))) => frame::put(&mut again, kind, payload),
                Ok(None) => break,
                Err(_) => break 'reading,
            }
        }
    }
    let rest = bytes.strip_prefix(&again[..]).expect("frames come out as they went in");
    let next = rest.first_chunk().and_then(|&header| frame::payload_len(header).ok());
    assert!(next.is_none_or(|len| HEADER + len > rest.len()), "a whole frame was left");
    assert_eq!(frame::boundary_after(bytes, again.len()), again.len());
}

/// Whatever is understood can be passed on or stored, and is then understood in the same way.
fn read<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let message: T = frame::json(bytes).ok()?;
    let again: T = serde_json::from_slice(&encode(&message)).unwrap();
    let [first, second] = [&message, &again].map(|it| rounded(serde_json::from_slice(&encode(it)).unwrap()));
    assert_eq!(first, second);
    Some(message)
}

/// serde_json may read the last digit of a fraction differently.
fn rounded(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => Value::Null,
        Value::Array(items) => items.into_iter().map(rounded).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, it)| (name, rounded(it))).collect(),
        other => other,
    }
}

/// No host can name a session of another's.
fn check_update(update: &Update) {
    let host = HostId::named("box");
    let claimed = host.claim(update).unwrap();
    assert!(claimed.cards.iter().map(|it| it.id).chain(claimed.removed).all(|id| id.host() == host));
    let whole = |screen: &Screen| screen.clone().completed(None);
    for (screen, before) in update.screens.iter().zip(update.screens.iter().rev()) {
        let (screen, before) = (whole(&screen.1), whole(&before.1));
        assert_eq!(screen.since(Some(&before)).completed(Some(before)), screen);
    }
}
