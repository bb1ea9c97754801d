//! Clicks, and requests for unknown codes. What is inside a block is known only to `clicks::blocks`.

mod appends;
mod blocks;
mod erasure;
mod heads;
mod link_sets;
mod misses;
mod old_tables;
mod snapshot;
mod sums;

pub(super) use self::erasure::erase_clicks_later;
pub use self::{
    appends::BatchId,
    link_sets::{LinkLabel, LinkSet},
    misses::{Miss, MissCount},
};
pub(crate) use self::{
    appends::{ClickBatch, LinkTotal},
    blocks::{Block, Depth, Parts},
    erasure::Erasure,
    heads::{BlockHead, SortKey, Stage},
    old_tables::{OldClick, OldRollup},
    snapshot::Snapshot,
    sums::{SumsHead, SumsParts},
};
