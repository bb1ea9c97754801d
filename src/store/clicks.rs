//! Clicks, conversions, shared reports, and requests for unknown codes. What is inside a block is
//! known only to `clicks::blocks`.

mod appends;
mod blocks;
mod clicked_links;
mod conversions;
mod erasure;
mod heads;
mod imports;
mod link_sets;
mod misses;
mod new_conversions;
mod old_tables;
mod shares;
mod snapshot;
mod sums;
mod totals;
mod waiting;

pub(super) use self::erasure::erase_clicks_later;
pub(crate) use self::{
    appends::ClickBatch,
    blocks::{Block, Depth, Parts},
    conversions::Credit,
    erasure::Erasure,
    heads::{BlockHead, SortKey, Stage},
    imports::ImportedKeys,
    old_tables::{OldClick, OldRollup},
    snapshot::Snapshot,
    sums::{SumsHead, SumsParts},
    totals::LinkTotal,
};
pub use self::{
    appends::{BatchId, Totals},
    clicked_links::CLICKED_LINKS_PER_READ,
    link_sets::{LinkLabel, LinkSet, UndetailedLink},
    misses::{Miss, MissCount},
    new_conversions::{Converted, Reporter},
    shares::Share,
};
