//! IDs and the codes made from them.
//!
//! A [`Generator`] makes Snowflake IDs from time that a [`Fence`] grants it. Grants of one node
//! number never overlap, so even two generators with the same worker id cannot collide:
//!
//! ```
//! use std::sync::Arc;
//! use snowlink::id::{Generator, IdLayout, MemoryFence, base62};
//!
//! # #[tokio::main] async fn main() -> snowlink::Result<()> {
//! let layout = IdLayout::default();
//! let node = layout.node(1, 7)?;
//! let fence = Arc::new(MemoryFence::default()); // across processes, use a `store::Store`
//! let (one, twin) = (Generator::new(fence.clone(), node), Generator::new(fence, node));
//!
//! let id = one.next().await?;
//! assert_ne!(id, twin.next().await?);
//! assert_eq!(layout.parse(id).worker, 7);
//! assert_eq!(base62::decode(&base62::encode(id)), Some(id));
//! # Ok(()) }
//! ```

pub mod base62;
mod code;
mod counter;
mod fence;
mod generator;
mod redis;
pub mod sequencer;
mod source;
pub mod worker;

pub use self::{
    code::Coder,
    fence::{Fence, Grant, GrantRequest, MAX_LEAD, MemoryFence},
    generator::Generator,
    source::{Ids, Inspection},
};
pub use crate::model::snowflake::{EPOCH, IdLayout, Node, Parts};
