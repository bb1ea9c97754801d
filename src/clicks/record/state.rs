//! What the writer remembers from one flush to the next.

use std::sync::Arc;

use super::visits::Visits;
use crate::store::BatchId;

/// Visits with their name and the size of their batches. The same three always make the same batches,
/// so after a failure, which may have come after a commit, all of them can be sent again.
#[derive(Clone)]
pub struct TakenVisits {
    pub id: BatchId,
    pub visits: Arc<Visits>,
    pub batch_size: usize,
}

pub struct WriterState {
    pub last_id: BatchId,
    /// Taken from the buffer, and not known to be stored.
    pub taken: Vec<TakenVisits>,
    /// How many links this process had made at the last flush.
    pub links_created: u64,
}

impl Default for WriterState {
    fn default() -> Self {
        Self {
            last_id: BatchId { writer: rand::random(), number: 0 },
            taken: Vec::new(),
            links_created: 0,
        }
    }
}
