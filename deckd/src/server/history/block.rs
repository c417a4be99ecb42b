//! The format of history. A block is a checkpoint of the terminal and the output that followed it, so
//! each can be rendered without those before it. A resize starts a new one.
//!
//! ```text
//! block        = field(head, as JSON) field(checkpoint state) output
//! journal file = field(notes, as JSON) block
//! field(x)     = length of x as a little-endian u32, then x
//! ```
//!
//! This is stored data: a change needs a new `store::FORMAT` and a migration.

use std::fs;
use std::io::{self, Read, Seek};
use std::path::PathBuf;

use fleet::{Session, SessionId};
use protocol::Paths;
use serde::{Deserialize, Serialize};
use terminal::{Checkpoint, Size, Terminal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockId {
    pub session: SessionId,
    pub number: u64,
}

impl BlockId {
    pub fn path(self, paths: &Paths) -> PathBuf {
        paths.journal().join(format!("{}.{}", self.session, self.number))
    }

    /// The session's record, if this is its first file.
    pub fn record(self, paths: &Paths) -> Option<Session> {
        Block::parse_file(&fs::read(self.path(paths)).ok()?)?.1.record
    }

    /// The block's journal file, positioned at the block.
    pub fn open(self, paths: &Paths) -> io::Result<fs::File> {
        let (mut file, mut len) = (fs::File::open(self.path(paths))?, [0; 4]);
        file.read_exact(&mut len)?;
        file.seek_relative(u32::from_le_bytes(len).into())?;
        Ok(file)
    }
}

/// In order.
pub fn blocks_in_journal(paths: &Paths) -> Vec<BlockId> {
    let parse = |entry: fs::DirEntry| {
        let name = entry.file_name();
        let (session, number) = name.to_str()?.split_once('.')?;
        Some(BlockId { session: session.parse().ok()?, number: number.parse().ok()? })
    };
    let mut blocks: Vec<BlockId> =
        fs::read_dir(paths.journal()).into_iter().flatten().flatten().filter_map(parse).collect();
    blocks.sort_unstable();
    blocks
}

/// What a new server needs besides the block. The store does not keep it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// The rows that had last scrolled off.
    pub recent_rows: Vec<String>,
    /// In a session's first file: its record, which the store may not have yet.
    pub record: Option<Session>,
}

#[derive(Serialize, Deserialize)]
struct Head {
    checkpoint_size: Size,
    size: Size,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    gap: Option<String>,
}

pub struct Block<'a> {
    pub checkpoint: Checkpoint,
    /// The size that the output was written for.
    pub size: Size,
    /// Why output is missing between the block before and this one. Empty if this is a new process's first.
    pub gap: Option<String>,
    pub output: &'a [u8],
}

impl<'a> Block<'a> {
    /// The start of a journal file that continues from `terminal`, resized to `size`.
    pub fn file_header(
        terminal: &mut Terminal,
        size: Size,
        gap: Option<String>,
        record: Option<Session>,
    ) -> io::Result<Vec<u8>> {
        let checkpoint = terminal.checkpoint();
        let head = Head { checkpoint_size: checkpoint.size, size, gap };
        let notes = Notes { recent_rows: terminal.recent_rows(), record };
        let mut header = Vec::new();
        for field in [serde_json::to_vec(&notes)?, serde_json::to_vec(&head)?, checkpoint.state] {
            header.extend_from_slice(&(field.len() as u32).to_le_bytes());
            header.extend_from_slice(&field);
        }
        Ok(header)
    }

    /// `None` if it is cut short or damaged.
    pub fn parse(mut bytes: &'a [u8]) -> Option<Block<'a>> {
        let Head { checkpoint_size, size, gap } = serde_json::from_slice(field(&mut bytes)?).ok()?;
        let checkpoint = Checkpoint { size: checkpoint_size, state: field(&mut bytes)?.to_vec() };
        Some(Block { checkpoint, size, gap, output: bytes })
    }

    pub fn parse_file(mut bytes: &'a [u8]) -> Option<(Block<'a>, Notes)> {
        let notes = serde_json::from_slice(field(&mut bytes)?).ok()?;
        Some((Block::parse(bytes)?, notes))
    }

    /// The terminal as it was at the end of this block.
    pub fn replay(&self, recent_rows: Vec<String>) -> Terminal {
        let mut terminal = Terminal::restore(&self.checkpoint, recent_rows);
        terminal.resize(self.size);
        terminal.replay(self.output);
        terminal.settle();
        terminal
    }
}

fn field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (len, rest) = bytes.split_first_chunk()?;
    let field;
    (field, *bytes) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
    Some(field)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_is_read() {
        let file = b"\x19\0\0\0{\"recent_rows\":[\"old\\n\"]}\x26\0\0\0{\"checkpoint_size\":[2,9],\"size\":[3,9]}\x02\0\0\0abc";
        let (block, notes) = Block::parse_file(file).unwrap();
        let mut terminal = block.replay(notes.recent_rows);
        assert_eq!((terminal.screen_text().as_str(), terminal.size()), ("abc\n", Size::new(3, 9)));
        assert_eq!(terminal.recent_rows(), ["old\n"]);
    }

    #[test]
    fn a_header_that_was_cut_short_is_no_block() {
        let header =
            Block::file_header(&mut Terminal::new(Size::DEFAULT), Size::DEFAULT, None, None).unwrap();
        assert!(Block::parse_file(&header).is_some());
        assert!((0..header.len()).all(|len| Block::parse_file(&header[..len]).is_none()));
    }
}
