//! Reading a file as runs of whole lines, in bounded memory.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

/// Reads start small, for those who want only the first lines, and grow to what the processor's cache holds.
const FIRST_READ: usize = 16 << 10;
const LARGEST_READ: usize = 128 << 10;
/// A longer line is passed over.
const MAX_LINE: usize = 64 << 20;

/// The lines that start within a range of a file. Ranges that meet give each line once.
pub struct Lines<'a> {
    file: &'a File,
    buffer: &'a mut Vec<u8>,
    /// The part of the buffer that is read but not given out, and where in the file that starts.
    held: Range<usize>,
    offset: u64,
    end: u64,
    read_size: usize,
    /// Whether what is held starts in the middle of a line.
    is_midway: bool,
}

impl<'a> Lines<'a> {
    pub fn new(file: &'a File, range: Range<u64>, buffer: &'a mut Vec<u8>) -> Lines<'a> {
        let (offset, is_midway) = (range.start.saturating_sub(1), range.start > 0);
        Lines { file, buffer, held: 0..0, offset, end: range.end, read_size: FIRST_READ, is_midway }
    }

    /// One or more lines. The file's last may lack its newline.
    pub fn next(&mut self) -> io::Result<Option<&[u8]>> {
        // This much of what is held is known to have no newline.
        let mut searched = 0;
        while self.offset < self.end {
            let held = &self.buffer[self.held.clone()];
            let newline_from = |from: usize| Some(from + memchr::memchr(b'\n', held.get(from..)?)?);
            if self.is_midway {
                let newline = newline_from(0);
                self.take(newline.map_or(held.len(), |newline| newline + 1));
                (self.is_midway, searched) = (newline.is_none(), 0);
                if self.is_midway && self.read()? == 0 {
                    break;
                }
                continue;
            }
            // The line that covers the range's last byte is the last that is wanted.
            let last_byte = usize::try_from(self.end - 1 - self.offset).unwrap_or(usize::MAX);
            let last_newline = || Some(searched + memchr::memrchr(b'\n', &held[searched..])?);
            if let Some(newline) = newline_from(last_byte.max(searched)).or_else(last_newline) {
                return Ok(Some(self.take(newline + 1)));
            }
            searched = held.len();
            if searched > MAX_LINE {
                self.is_midway = true;
            } else if self.read()? == 0 {
                return Ok((searched > 0).then(|| self.take(searched)));
            }
        }
        Ok(None)
    }

    fn take(&mut self, length: usize) -> &[u8] {
        self.held.start += length;
        self.offset += length as u64;
        &self.buffer[self.held.start - length..self.held.start]
    }

    fn read(&mut self) -> io::Result<usize> {
        let length = self.held.len();
        if self.held.start > 0 {
            self.buffer.copy_within(self.held.clone(), 0);
        }
        let room = length..length + self.read_size;
        if self.buffer.len() < room.end {
            self.buffer.resize(room.end, 0);
        }
        let count = self.file.read_at(&mut self.buffer[room], self.offset + length as u64)?;
        (self.held, self.read_size) = (0..length + count, LARGEST_READ.min(self.read_size * 4));
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn read(file: &File, range: Range<u64>) -> Vec<u8> {
        let (mut buffer, mut all) = (Vec::new(), Vec::new());
        let mut lines = Lines::new(file, range, &mut buffer);
        while let Some(run) = lines.next().unwrap() {
            assert!(all.last().is_none_or(|&last| last == b'\n'), "a line was split");
            all.extend(run);
        }
        all
    }

    fn file_of(text: &str) -> File {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        file
    }

    #[test]
    fn ranges_that_meet_give_each_line_once() {
        let long =
            [FIRST_READ - 1, 3, 3 * LARGEST_READ, 0, 70_000].map(|length| "x".repeat(length)).join("\n");
        for (text, steps) in
            [("a\n\nbcd\nef\n", [1, 2, 3, 100]), (&long, [999, FIRST_READ, 200_000, 1 << 20])]
        {
            let file = file_of(text);
            for step in steps {
                let starts = (0..text.len() as u64).step_by(step);
                let all: Vec<u8> = starts.flat_map(|start| read(&file, start..start + step as u64)).collect();
                assert!(all == text.as_bytes(), "in steps of {step}");
            }
        }
    }

    #[test]
    fn an_endless_line_is_passed_over() {
        let file = file_of("a\n");
        file.write_all_at(b"\nb\n", 2 * MAX_LINE as u64).unwrap();
        assert_eq!(read(&file, 0..u64::MAX), b"a\nb\n");
    }
}
