//! The fence: it grants each stretch of time to one holder of a node number, once.

use std::collections::HashMap;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;

use super::Node;
use crate::{Result, store::Store};

/// How far, in milliseconds, a node number's grants may reach past the clock of whoever asks.
pub const MAX_LEAD: i64 = 30_000;

/// Times are milliseconds since the Snowflake epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GrantRequest {
    pub node: Node,
    pub now: i64,
    pub window: i64,
}

/// The right to make IDs with this node number and the timestamps `start..end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant {
    pub node: Node,
    pub start: i64,
    pub end: i64,
}

impl GrantRequest {
    fn ending_at(self, end: i64) -> Grant {
        Grant { node: self.node, start: end - self.window, end }
    }
}

pub trait Fence: Send + Sync {
    /// Answers once the grant is durable. `None` if earlier grants reach beyond [`MAX_LEAD`].
    fn grant(&self, request: GrantRequest) -> BoxFuture<'_, Result<Option<Grant>>>;
}

impl Fence for Store {
    fn grant(&self, request: GrantRequest) -> BoxFuture<'_, Result<Option<Grant>>> {
        Box::pin(async move {
            let GrantRequest { node, now, window } = request;
            let end = self.raise_fence(node.number(), now, window, MAX_LEAD).await?;
            Ok(end.map(|end| request.ending_at(end)))
        })
    }
}

/// A fence for the generators of one process. It forgets its grants when the process ends.
#[derive(Debug, Default)]
pub struct MemoryFence(Mutex<HashMap<Node, i64>>);

impl MemoryFence {
    pub fn grant_now(&self, request: GrantRequest) -> Option<Grant> {
        let mut ends = self.0.lock();
        let end = ends.entry(request.node).or_default();
        (*end <= request.now + MAX_LEAD).then(|| {
            *end = request.now.max(*end) + request.window;
            request.ending_at(*end)
        })
    }
}

impl Fence for MemoryFence {
    fn grant(&self, request: GrantRequest) -> BoxFuture<'_, Result<Option<Grant>>> {
        Box::pin(std::future::ready(Ok(self.grant_now(request))))
    }
}
