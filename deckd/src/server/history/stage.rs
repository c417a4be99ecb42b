//! The buffer that output is read into. The keeper holds it too, so bytes that have left a PTY are not
//! lost if the server dies before they reach the journal: the next server repeats the write.
//!
//! The server may die inside `read`, so no length is kept. The buffer is zero past its contents, and
//! a NUL at the end of output means nothing to a terminal. It is shared memory and not a mapped file,
//! because a page fault during the kernel's copy would let a kill drop what was already taken.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::rc::Rc;
use std::sync::atomic::{Ordering, compiler_fence};

use fleet::SessionId;
use memmap2::MmapMut;
use protocol::Paths;
use rustix::io::Errno;

use super::BlockId;

pub const STAGE_BYTES: usize = 128 * 1024;
/// Four little-endian `u64`s: 1 if the rest is valid, the session, its block, and the offset in that
/// block's file. Servers of different versions share this layout.
const HEADER: usize = 32;
/// What a PTY usually gives in one read.
const READ: usize = 4096;

/// A block that is being written.
pub struct OpenBlock {
    pub id: BlockId,
    pub file: File,
    pub file_len: Cell<u64>,
    /// Why a write failed. Nothing is written after one that did.
    pub failure: RefCell<Option<String>>,
}

pub struct Stage {
    memory: MmapMut,
    /// Where the contents belong.
    owner: Option<Rc<OpenBlock>>,
    end: usize,
}

impl Stage {
    /// Writes out what the server before this one left here.
    pub fn recover(file: &OwnedFd, paths: &Paths) -> io::Result<Stage> {
        // SAFETY: the keeper never maps or resizes this file, and there is one server at a time.
        let memory = unsafe { MmapMut::map_mut(file)? };
        let (header, contents) = memory.split_at(HEADER);
        if let [[1, ..], session, number, offset] = header.as_chunks::<8>().0 {
            let [session, number, offset] = [session, number, offset].map(|bytes| u64::from_le_bytes(*bytes));
            let len = contents.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            let path = BlockId { session: SessionId(session), number }.path(paths);
            // A full disk loses these bytes, as it does any others.
            let _ = File::options()
                .write(true)
                .open(path)
                .and_then(|file| file.write_all_at(&contents[..len], offset));
        }
        let mut stage = Stage { end: memory.len(), owner: None, memory };
        stage.flush();
        Ok(stage)
    }

    /// Reads once from `master`. What was read belongs in `block`.
    pub fn read(&mut self, master: impl AsFd, block: Option<&Rc<OpenBlock>>) -> Result<&[u8], Errno> {
        let is_same = self.owner.as_ref().zip(block).is_some_and(|(owner, block)| Rc::ptr_eq(owner, block));
        if !is_same || self.memory.len() - self.end < READ {
            self.flush();
            if let Some(block) = block {
                let place = [block.id.session.0, block.id.number, block.file_len.get()];
                self.memory[8..HEADER].copy_from_slice(place.map(u64::to_le_bytes).as_flattened());
                compiler_fence(Ordering::SeqCst);
                self.memory[0] = 1;
                self.owner = Some(block.clone());
            }
        }
        let start = self.end;
        match rustix::io::retry_on_intr(|| rustix::io::read(&master, &mut self.memory[start..]))? {
            0 => Err(Errno::IO),
            len => {
                self.end += len;
                Ok(&self.memory[start..self.end])
            }
        }
    }

    /// Moves the contents to the journal.
    pub fn flush(&mut self) {
        if let Some(block) = self.owner.take().filter(|block| block.failure.borrow().is_none()) {
            let contents = &self.memory[HEADER..self.end];
            match block.file.write_all_at(contents, block.file_len.get()) {
                Ok(()) => block.file_len.update(|len| len + contents.len() as u64),
                Err(error) => *block.failure.borrow_mut() = Some(error.to_string()),
            }
        }
        self.memory[0] = 0;
        compiler_fence(Ordering::SeqCst);
        self.memory[HEADER..self.end].fill(0);
        compiler_fence(Ordering::SeqCst);
        self.end = HEADER;
    }
}
