//! How large a block may be, and how much is worked on at once. These bound the memory of every step,
//! whatever one link or one day receives.

use crate::store::BlockHead;

/// A block's distinct texts take no more than this, or it is cut in two.
const TEXT_BYTES: i64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub clicks: i64,
    pub text_bytes: i64,
}

impl Limits {
    /// How many full blocks are merged in one step.
    pub const FAN_IN: i64 = 8;

    pub fn of_block(clicks: u16) -> Self {
        Self { clicks: clicks.into(), text_bytes: TEXT_BYTES }
    }

    /// For the blocks that are in memory together.
    pub fn of_step(self) -> Self {
        Self { clicks: self.clicks * Self::FAN_IN, text_bytes: self.text_bytes * Self::FAN_IN }
    }

    /// For the blocks that one statement reads with more than their counted part.
    pub fn of_read(self) -> Self {
        Self { clicks: self.clicks * 3, text_bytes: self.text_bytes * 3 }
    }

    /// For a block so small that a step's worth of its like make one block.
    pub fn of_small(self) -> Self {
        Self { clicks: self.clicks / Self::FAN_IN, text_bytes: self.text_bytes / Self::FAN_IN }
    }

    pub fn allow(self, head: &BlockHead) -> bool {
        head.size <= self.clicks && head.text_bytes <= self.text_bytes
    }

    /// How many of the first blocks stay within the limits together; at least one, if there is one.
    pub fn fitting<'a>(self, heads: impl IntoIterator<Item = &'a BlockHead>) -> usize {
        const MOST_BLOCKS: usize = 512;
        let (mut clicks, mut text_bytes) = (0, 0);
        let fits = |(position, head): &(usize, &BlockHead)| {
            (clicks, text_bytes) = (clicks + head.size, text_bytes + head.text_bytes);
            *position == 0 || clicks <= self.clicks && text_bytes <= self.text_bytes
        };
        heads.into_iter().take(MOST_BLOCKS).enumerate().take_while(fits).count()
    }
}
