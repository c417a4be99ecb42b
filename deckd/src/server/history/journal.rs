//! One session's place in the journal.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::rc::Rc;

use fleet::{Session, SessionId};
use protocol::Position;
use terminal::{Size, Terminal};

use super::block::Block;
use super::stage::OpenBlock;
use super::{BlockId, Job};
use crate::server::Shared;
use crate::server::core::Event;
use crate::server::problems::Topic;

/// A block with this much output is closed at the next pause, so a new server has little to replay.
const BLOCK_BYTES: u64 = 256 * 1024;
/// In a flood it is closed at this size, as each checkpoint makes the screen model catch up.
const MAX_BLOCK_BYTES: u64 = 2 << 20;
/// A bit of a file's mode, which says that output has been lost since its end. A full disk has room for that.
const CUT_SHORT: u32 = 0o100;

pub struct Journal {
    session: SessionId,
    block: Option<Rc<OpenBlock>>,
    next_number: u64,
    /// How much output has been read since the block was opened, or opening one was last tried.
    output_len: u64,
    /// The most that this block may hold, once that matters.
    max_len: Option<u64>,
    /// Why output is not being kept.
    gap: Option<String>,
    /// Goes into the first file.
    record: Option<Session>,
}

impl Journal {
    /// Starts a journal from the state of `terminal`. `after` is the last block that the session has, and
    /// why output is missing since, which is an empty reason if none is.
    pub fn create(
        shared: &Shared,
        record: &Session,
        terminal: &mut Terminal,
        after: Option<(u64, &str)>,
    ) -> Journal {
        let (next_number, gap) =
            (after.map_or(0, |(last, _)| last + 1), after.map(|(_, why)| why.to_owned()));
        let mut journal = Journal {
            session: record.id,
            block: None,
            next_number,
            output_len: 0,
            max_len: None,
            gap,
            record: Some(record.clone()),
        };
        journal.roll(shared, terminal, terminal.size());
        journal
    }

    /// Carries on with the block that an earlier server was writing, and gives the terminal as it was.
    pub fn resume(shared: &Shared, id: BlockId) -> io::Result<(Journal, Terminal)> {
        let path = id.path(&shared.paths);
        let bytes = fs::read(&path)?;
        let (block, notes) = Block::parse_file(&bytes).ok_or(io::ErrorKind::InvalidData)?;
        let file = File::options().write(true).open(path)?;
        let is_cut_short = file.metadata()?.permissions().mode() & CUT_SHORT != 0;
        let open = OpenBlock { id, file, file_len: (bytes.len() as u64).into(), failure: None.into() };
        let output_len = block.output.len() as u64;
        let journal = Journal {
            session: id.session,
            block: Some(open.into()),
            next_number: id.number + 1,
            output_len,
            max_len: None,
            gap: is_cut_short.then(|| "it could not be written before deckd's server ended".to_owned()),
            record: None,
        };
        if is_cut_short {
            shared.tell(Event::JournalFailed(id.session));
        }
        Ok((journal, block.replay(notes.recent_rows)))
    }

    /// Where output is to be written, if anywhere.
    pub fn block(&self) -> Option<&Rc<OpenBlock>> {
        self.block.as_ref().filter(|_| self.gap.is_none())
    }

    /// Notes output that `terminal` has taken.
    pub fn grew(&mut self, shared: &Shared, terminal: &mut Terminal, len: usize) {
        self.output_len += len as u64;
        if self.output_len >= BLOCK_BYTES
            && self.output_len >= *self.max_len.get_or_insert_with(|| max_block_bytes(shared))
        {
            self.roll(shared, terminal, terminal.size());
        }
    }

    /// Call when output pauses.
    pub fn settle(&mut self, shared: &Shared, terminal: &mut Terminal) {
        if self.output_len >= BLOCK_BYTES {
            self.roll(shared, terminal, terminal.size());
        }
        self.sync(shared, terminal);
    }

    /// Puts all that was read into the file and, after a failure, tries to start afresh.
    pub fn sync(&mut self, shared: &Shared, terminal: &mut Terminal) {
        self.flush(shared);
        if self.gap.is_some() {
            self.roll(shared, terminal, terminal.size());
        }
    }

    /// After [`Journal::sync`]: the end of history, and why it stops short of the present if it does.
    pub fn end(&self) -> (Position, Option<String>) {
        let offset = if self.gap.is_some() { u64::MAX } else { self.output_len };
        (Position { block: self.next_number.saturating_sub(1), offset }, self.gap.clone())
    }

    /// Closes the block and opens the next, whose output will be written for `size`.
    pub fn roll(&mut self, shared: &Shared, terminal: &mut Terminal, size: Size) {
        self.flush(shared);
        (self.output_len, self.max_len) = (0, None);
        let id = BlockId { session: self.session, number: self.next_number };
        let path = id.path(&shared.paths);
        let opened =
            Block::file_header(terminal, size, self.gap.clone(), self.record.take()).and_then(|header| {
                let mut file = File::create(&path).or_else(|_| {
                    fs::create_dir_all(shared.paths.journal()).and_then(|()| File::create(&path))
                })?;
                file.write_all(&header)?;
                Ok(OpenBlock { id, file, file_len: (header.len() as u64).into(), failure: None.into() })
            });
        match opened {
            Ok(block) => {
                self.close(shared);
                (self.block, self.next_number) = (Some(block.into()), id.number + 1);
                self.gap = None;
                shared.problems.clear(Topic::Journal);
            }
            Err(error) => {
                let _ = fs::remove_file(path);
                self.fail(shared, error.to_string());
            }
        }
    }

    /// Hands the block to the archive. Call [`Journal::sync`] first.
    pub fn close(&mut self, shared: &Shared) {
        if let Some(block) = self.block.take() {
            shared.archive.send(Job::Block(block.id));
        }
    }

    fn flush(&mut self, shared: &Shared) {
        shared.stage.borrow_mut().flush();
        if let Some(why) = self.block().and_then(|block| block.failure.borrow().clone()) {
            self.fail(shared, why);
        }
    }

    fn fail(&mut self, shared: &Shared, why: String) {
        let folder = shared.paths.state.display();
        let message = format!(
            "some history was not saved: cannot write in {folder}: {why}; sessions run on, and saving resumes once it can"
        );
        shared.problems.set(Topic::Journal, message);
        if self.gap.as_ref().is_none_or(String::is_empty) {
            self.gap = Some(why);
            let mode = fs::Permissions::from_mode(0o600 | CUT_SHORT);
            self.block.iter().for_each(|block| drop(block.file.set_permissions(mode.clone())));
            shared.tell(Event::JournalFailed(self.session));
        }
    }
}

/// History is trimmed a block at a time, so blocks stay well under its limit.
fn max_block_bytes(shared: &Shared) -> u64 {
    MAX_BLOCK_BYTES.min(protocol::settings_file::load(&shared.paths).0.history_max_bytes() / 4)
}
