//! History: each owner has a run of numbered blocks, compressed, of which the oldest go first.

use std::io::{self, Read, Write};

use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use redb::{ReadableDatabase, ReadableTable, TableDefinition};

use crate::{Changes, Result, Store, guarded};

/// (owner, block, part) to a part of the block's lz4 frame.
const PARTS: TableDefinition<(u64, u64, u32), &[u8]> = TableDefinition::new("block_parts");
/// (owner, block) to its uncompressed size and the second in which it was last written.
const BLOCKS: TableDefinition<(u64, u64), (u64, i64)> = TableDefinition::new("blocks");
/// Owner to the sum of its blocks' sizes.
const TOTALS: TableDefinition<u64, u64> = TableDefinition::new("block_totals");
/// redb rounds a value's space up to a power of two; this just fills 64 KiB.
const PART_BYTES: usize = 64 * 1024 - 64;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub bytes: Vec<u8>,
    /// If not, `bytes` is what comes before the damage.
    pub is_whole: bool,
}

impl Store {
    pub fn block(&self, owner: u64, number: u64) -> Result<Option<Block>> {
        guarded(|| {
            let parts = self.0.begin_read()?.open_table(PARTS)?;
            let (mut frame, mut block) = (Vec::new(), Vec::new());
            for part in parts.range((owner, number, 0)..=(owner, number, u32::MAX))? {
                frame.extend_from_slice(part?.1.value());
            }
            let is_whole = FrameDecoder::new(&frame[..]).read_to_end(&mut block).is_ok();
            Ok((!frame.is_empty()).then_some(Block { bytes: block, is_whole }))
        })
    }

    /// The first and last numbers of an owner's blocks, from `from` on.
    pub fn block_range(&self, owner: u64, from: u64) -> Result<Option<(u64, u64)>> {
        guarded(|| {
            let blocks = self.0.begin_read()?.open_table(BLOCKS)?;
            let mut numbers = blocks
                .range((owner, from)..=(owner, u64::MAX))?
                .map(|entry| entry.map(|(key, _)| key.value().1));
            let (first, last) = (numbers.next().transpose()?, numbers.next_back().transpose()?);
            Ok(first.map(|first| (first, last.unwrap_or(first))))
        })
    }
}

impl Changes {
    pub(crate) fn create_block_tables(&self) -> Result<()> {
        self.0.open_table(PARTS)?;
        self.0.open_table(BLOCKS)?;
        self.0.open_table(TOTALS)?;
        Ok(())
    }

    /// Stores a block, unless it is there already.
    pub fn add_block(&self, owner: u64, number: u64, written_at: i64, mut bytes: impl Read) -> Result<()> {
        let mut blocks = self.0.open_table(BLOCKS)?;
        if blocks.get((owner, number))?.is_some() {
            return Ok(());
        }
        let info = FrameInfo::new().block_size(BlockSize::Max64KB).block_checksums(true);
        let mut encoder = FrameEncoder::with_frame_info(info, Vec::with_capacity(3 * PART_BYTES));
        let (mut parts, mut indexes) = (self.0.open_table(PARTS)?, 0..);
        let (mut piece, mut size) = (vec![0; 64 * 1024], 0);
        loop {
            let len = bytes.read(&mut piece)?;
            size += len as u64;
            if len == 0 {
                encoder.try_finish().map_err(io::Error::from)
            } else {
                encoder.write_all(&piece[..len])
            }?;
            // Whole parts as they are ready, so that a block is never all in memory.
            let frame = encoder.get_mut();
            let ready = if len == 0 { frame.len() } else { frame.len() / PART_BYTES * PART_BYTES };
            for (part, index) in frame[..ready].chunks(PART_BYTES).zip(&mut indexes) {
                parts.insert((owner, number, index), part)?;
            }
            frame.drain(..ready);
            if len == 0 {
                break;
            }
        }
        blocks.insert((owner, number), (size, written_at))?;
        let mut totals = self.0.open_table(TOTALS)?;
        let total = totals.get(owner)?.map_or(0, |total| total.value());
        totals.insert(owner, total + size)?;
        Ok(())
    }

    /// Drops an owner's oldest blocks until the rest hold at most `max_bytes`.
    pub fn trim_blocks(&self, owner: u64, max_bytes: u64) -> Result<()> {
        self.drop_oldest(owner, |total, _| total > max_bytes)
    }

    /// Drops every block last written before this second.
    pub fn expire_blocks(&self, before: i64) -> Result<()> {
        let mut owners = Vec::new();
        for entry in self.0.open_table(BLOCKS)?.iter()? {
            let (key, block) = entry?;
            owners.extend((block.value().1 < before).then_some(key.value().0));
        }
        owners.dedup();
        owners.into_iter().try_for_each(|owner| self.drop_oldest(owner, |_, written_at| written_at < before))
    }

    /// Goes on while `should_go` holds for the owner's total and the time of its oldest block.
    fn drop_oldest(&self, owner: u64, should_go: impl Fn(u64, i64) -> bool) -> Result<()> {
        let (mut parts, mut blocks, mut totals) =
            (self.0.open_table(PARTS)?, self.0.open_table(BLOCKS)?, self.0.open_table(TOTALS)?);
        let mut total = totals.get(owner)?.map_or(0, |total| total.value());
        loop {
            let oldest = blocks
                .range((owner, 0)..=(owner, u64::MAX))?
                .next()
                .transpose()?
                .map(|(key, it)| (key.value().1, it.value()));
            let Some((number, (size, written_at))) = oldest else {
                totals.remove(owner)?;
                return Ok(());
            };
            if !should_go(total, written_at) {
                return Ok(());
            }
            parts.retain_in((owner, number, 0)..=(owner, number, u32::MAX), |_, _| false)?;
            blocks.remove((owner, number))?;
            total = total.saturating_sub(size);
            totals.insert(owner, total)?;
        }
    }
}
