//! Keeps stored clicks in shape. Every step swaps a bounded number of blocks for others in one
//! transaction, or does nothing, so any number of nodes may run it at once and it may stop anywhere.

mod compact;
mod erase;
mod expire;
pub(super) mod plan;
mod rewrite;
mod summing;

pub use self::expire::LOG_LIFE;
