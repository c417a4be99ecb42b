//! Framing: a little-endian `u32` length, a kind byte, and that many bytes.

use std::io::{self, Read};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub const HEADER: usize = 5;
/// Above the largest command line and environment that Linux allows, written as JSON.
pub const MAX_PAYLOAD: usize = 32 << 20;

/// A message, as JSON.
pub const JSON: u8 = 0;
/// To deckd: bytes that the person typed.
pub const TYPED: u8 = 1;
/// To deckd: bytes that the terminal sent by itself, such as focus reports.
pub const REPORTED: u8 = 2;
/// To a client: bytes for its terminal.
pub const OUTPUT: u8 = 3;
/// To a client: as [`OUTPUT`], for a terminal whose modes the client first undoes.
pub const DRAWING: u8 = 4;
/// To a client: what undoes its terminal's modes once the next output or drawing is written.
pub const UNDO: u8 = 5;
/// To deckd, from another machine: when the next frame was sent, in milliseconds on any clock, as an `i64`.
pub const STAMP: u8 = 6;
/// To a client: a part of a message, which the next frame goes on with.
pub const PART: u8 = 7;
const PART_BYTES: usize = 1 << 20;
/// For a message in parts: a listing of some 300,000 sessions.
pub const MAX_LONG_BYTES: usize = 512 << 20;

pub fn put(out: &mut Vec<u8>, kind: u8, payload: &[u8]) {
    out.extend_from_slice(&(payload.len() as u32).to_le_bytes());
    out.push(kind);
    out.extend_from_slice(payload);
}

pub fn put_json(out: &mut Vec<u8>, message: &impl Serialize) {
    // Messages are plain data with string keys, which always serialize.
    put(out, JSON, &serde_json::to_vec(message).unwrap_or_default());
}

/// The frames of a message that may not fit in one.
pub fn long_json(message: &impl Serialize) -> Vec<u8> {
    let (json, mut frames) = (serde_json::to_vec(message).unwrap_or_default(), Vec::new());
    let mut parts = json.chunks(PART_BYTES).peekable();
    while let Some(part) = parts.next() {
        put(&mut frames, if parts.peek().is_some() { PART } else { JSON }, part);
    }
    frames
}

pub fn json<T: DeserializeOwned>(payload: &[u8]) -> io::Result<T> {
    // serde's own message would quote the input, which may be session content.
    serde_json::from_slice(payload)
        .map_err(|_| io::Error::new(io::ErrorKind::InvalidData, "a message was not understood"))
}

pub fn payload_len(header: [u8; HEADER]) -> io::Result<usize> {
    let [len @ .., _] = header;
    let len = u32::from_le_bytes(len) as usize;
    if len > MAX_PAYLOAD {
        Err(io::Error::new(io::ErrorKind::InvalidData, "a message was too large"))
    } else {
        Ok(len)
    }
}

/// One frame's payload, of whose header `begun` has been read already. It reads no byte past its end.
pub fn read_exact(begun: &[u8], stream: impl Read) -> io::Result<Vec<u8>> {
    let (mut stream, mut header) = (begun.chain(stream), [0; HEADER]);
    stream.read_exact(&mut header)?;
    let mut payload = vec![0; payload_len(header)?];
    stream.read_exact(&mut payload).map(|()| payload)
}

/// The first offset in `frames` at or after `offset` where a frame starts, or their end.
pub fn boundary_after(frames: &[u8], offset: usize) -> usize {
    let mut boundary = 0;
    while let Some(&header) = frames[boundary..].first_chunk().filter(|_| boundary < offset) {
        boundary = payload_len(header).map_or(frames.len(), |len| frames.len().min(boundary + HEADER + len));
    }
    boundary
}

/// Bytes from a socket, handed out as frames.
#[derive(Default)]
pub struct Frames {
    buffer: Vec<u8>,
    start: usize,
}

impl Frames {
    /// Reads once from `fd`. The end of the stream is an error.
    pub fn fill(&mut self, fd: impl std::os::fd::AsFd) -> io::Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        self.buffer.reserve(4096);
        match rustix::io::retry_on_intr(|| {
            rustix::io::read(&fd, rustix::buffer::spare_capacity(&mut self.buffer))
        })? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(()),
        }
    }

    /// Whether [`Frames::take`] has a frame to give.
    pub fn is_ready(&self) -> io::Result<bool> {
        Ok(self.next_len()?.is_some())
    }

    fn next_len(&self) -> io::Result<Option<usize>> {
        let Some((header, rest)) = self.buffer[self.start..].split_first_chunk() else { return Ok(None) };
        Ok(Some(payload_len(*header)?).filter(|&len| len <= rest.len()))
    }

    /// The next whole frame's kind and payload.
    pub fn take(&mut self) -> io::Result<Option<(u8, &[u8])>> {
        let Some(len) = self.next_len()? else { return Ok(None) };
        self.start += HEADER + len;
        Ok(Some((self.buffer[self.start - len - 1], &self.buffer[self.start - len..self.start])))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::unix::net::UnixStream;

    use super::*;

    #[test]
    fn a_message_beyond_a_frames_limit_arrives_in_parts() {
        let ((mut writer, reader), message) = (UnixStream::pair().unwrap(), "x".repeat(MAX_PAYLOAD + 1));
        let bytes = long_json(&message);
        std::thread::spawn(move || writer.write_all(&bytes));
        assert!(crate::client::receive::<String>(&reader, &mut Frames::default()).unwrap() == message);
    }

    #[test]
    fn frames_come_out_whole_however_they_arrive() {
        let mut bytes = Vec::new();
        put(&mut bytes, TYPED, b"abc");
        put(&mut bytes, UNDO, b"");
        assert_eq!([0, 1, 8, 9].map(|offset| boundary_after(&bytes, offset)), [0, 8, 8, 13]);

        let ((mut writer, reader), mut frames, mut seen) =
            (UnixStream::pair().unwrap(), Frames::default(), Vec::new());
        for byte in bytes {
            writer.write_all(&[byte]).unwrap();
            frames.fill(&reader).unwrap();
            seen.extend(frames.take().unwrap().map(|(kind, payload)| (kind, payload.to_vec())));
        }
        assert_eq!(seen, [(TYPED, b"abc".to_vec()), (UNDO, Vec::new())]);

        writer.write_all(&[0xff; HEADER]).unwrap();
        frames.fill(&reader).unwrap();
        assert!(frames.take().is_err());
    }
}
