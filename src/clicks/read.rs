//! Counts, lists and follows stored clicks.

mod count;
mod counts;
mod feed;
mod follow;
mod list;
mod matching;
mod ranking;
mod reader;
mod scan;
mod selection;
mod series;
pub(super) mod sums;
pub(super) mod tally;
mod visitors;

pub use self::{
    counts::{Breakdown, Counts, Quarter},
    feed::{FeedPage, FeedStart},
    follow::Followed,
    reader::ClickReader,
    scan::{ClickScan, ClickTable, ScannedClick, ScannedColumn},
};
