//! Counts, lists and follows stored clicks.

mod count;
mod counts;
mod follow;
mod list;
mod matching;
mod ranking;
mod reader;
mod selection;
mod series;
pub(super) mod sums;
pub(super) mod tally;
mod visitors;

pub use self::{
    counts::{Breakdown, Counts, Quarter},
    follow::Followed,
    reader::ClickReader,
};
