//! Reading history back, from the journal and the store alike. All of this blocks.

use std::io::Read;

use fleet::SessionId;
use protocol::{Paths, Position, Response};
use terminal::{Terminal, Transcriber};

use super::archive::{self, OpenStore};
use super::block::Block;
use super::{BlockId, blocks_in_journal};
use crate::server::Shared;

pub const NOT_KEPT: &str = "older output is no longer kept (see history.max_mb and history.days)";

/// One session's blocks. A block leaves the journal only after it is in the store, so looking in that
/// order never misses one.
pub struct Source {
    paths: Paths,
    store: OpenStore,
    session: SessionId,
}

impl Source {
    pub fn new(shared: &Shared, session: SessionId) -> Source {
        Source { paths: shared.paths.clone(), store: shared.archive.store.clone(), session }
    }

    /// The first and last block numbers from `from` on.
    pub fn range(&self, from: u64) -> Option<(u64, u64)> {
        let waiting =
            blocks_in_journal(&self.paths).into_iter().filter(|block| block.session == self.session);
        let waiting = waiting.map(|block| (block.number, block.number)).filter(|&(number, _)| number >= from);
        let stored = archive::current(&self.store)
            .and_then(|store| store.block_range(archive::key(self.session), from).ok()?);
        waiting
            .chain(stored)
            .reduce(|(first, last), (other_first, other_last)| (first.min(other_first), last.max(other_last)))
    }

    fn load(&self, number: u64) -> store::Result<Option<store::Block>> {
        let mut bytes = Vec::new();
        let file = BlockId { session: self.session, number }.open(&self.paths);
        if file.and_then(|mut file| file.read_to_end(&mut bytes)).is_ok() {
            return Ok(Some(store::Block { bytes, is_whole: true }));
        }
        archive::current(&self.store)
            .map_or(Ok(None), |store| store.block(archive::key(self.session), number))
    }

    /// The terminal as the session left it.
    pub fn last_screen(&self) -> Option<Terminal> {
        let bytes = self.load(self.range(0)?.1).ok()??.bytes;
        Some(Block::parse(&bytes)?.replay(Vec::new()))
    }
}

/// Renders a session's history into lines, a block at a time.
pub struct Reader {
    source: Source,
    transcriber: Transcriber,
    follow: bool,
    /// How far the transcriber has got; `None` before it has any block.
    at: Option<Position>,
    /// The client has everything up to here.
    after: Option<Position>,
}

impl Reader {
    pub fn new(source: Source, follow: bool, after: Option<Position>) -> Reader {
        Reader { source, transcriber: Transcriber::default(), follow, at: None, after }
    }

    /// Renders some more, up to `end` if there is one. Returns nothing once there is no more.
    pub fn step(&mut self, end: Option<Position>) -> Vec<Response> {
        let (mut responses, mut text) = (Vec::new(), String::new());
        if end.is_some_and(|end| self.at >= Some(end)) {
            return responses;
        }
        let wanted = match self.at {
            Some(Position { block, offset: u64::MAX }) => block + 1,
            at => at.or(self.after).unwrap_or_default().block,
        };
        let (number, loaded) = match self.source.load(wanted) {
            Ok(None) => match self
                .source
                .range(wanted + 1)
                .filter(|(first, _)| end.is_none_or(|end| *first <= end.block))
            {
                Some((first, _)) => (first, self.source.load(first)),
                None => return responses,
            },
            loaded => (wanted, loaded),
        };
        if number != wanted {
            self.break_off(NOT_KEPT.into(), &mut responses);
        }

        let until = end.filter(|end| end.block == number).map_or(u64::MAX, |end| end.offset);
        let store::Block { bytes, is_whole } = loaded.ok().flatten().unwrap_or_default();
        let block = Block::parse(&bytes);
        if let Some(block) = &block {
            let clamp = |offset: u64| offset.min(block.output.len() as u64) as usize;
            let mut from = self.at.filter(|at| at.block == number).map_or(0, |at| clamp(at.offset));
            if self.at.is_none_or(|at| at.block != number) {
                match block.gap.as_deref() {
                    None => {}
                    Some("") => responses.push(self.finish()),
                    Some(why) => {
                        self.break_off(format!("some output was not saved here: {why}"), &mut responses)
                    }
                }
                self.transcriber.start_block(&block.checkpoint, block.size, &mut text);
            }
            if let Some(after) = self.after.take().filter(|after| after.block == number) {
                from = clamp(after.offset);
                self.write(&block.output[..from], &mut text);
                (responses, text) = Default::default();
            }
            self.write(&block.output[from..clamp(until).max(from)], &mut text);
        }
        let position = *self.at.insert(Position { block: number, offset: until });
        responses.push(Response::Lines { id: self.source.session, text, position });
        if !is_whole || block.is_none() {
            self.break_off("some output cannot be read: the store is damaged here".into(), &mut responses);
        }
        responses
    }

    pub fn found_nothing(&self) -> bool {
        self.at.or(self.after).is_none()
    }

    /// The lines that are still on the screen.
    pub fn finish(&mut self) -> Response {
        let mut text = String::new();
        self.transcriber.finish(&mut text);
        Response::Text(text)
    }

    fn write(&mut self, output: &[u8], text: &mut String) {
        self.transcriber.write(output, text);
        if self.follow {
            self.transcriber.peek(text);
        }
    }

    fn break_off(&mut self, why: String, responses: &mut Vec<Response>) {
        responses.extend([self.finish(), Response::Notice(why)]);
    }
}
