//! Clicks, and requests for unknown codes.

mod erasure;
mod labels;
mod link_sets;
mod misses;
mod reads;
mod rollups;
#[path = "clicks/appends.rs"]
mod writes;

pub(super) use self::erasure::erase_clicks_later;
pub use self::{
    link_sets::{LinkSet, Selection},
    misses::{Miss, MissCount},
    reads::ClickQuery,
    rollups::{Rollup, RollupHead, RollupRange},
    writes::ClickBatch,
};
