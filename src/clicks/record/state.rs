//! What the writer remembers from one flush to the next.

use std::sync::Arc;

use foldhash::HashSet;

use super::visits::Visits;
use crate::store::BatchId;

/// Further links keep their old place in the list until their next click.
const MAX_AWAITING_RANK: usize = 200_000;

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
    /// Links whose place in the list lags behind their clicks, and those that are next to catch up.
    pub clicked: HashSet<i64>,
    pub to_rerank: Vec<i64>,
}

impl Default for WriterState {
    fn default() -> Self {
        Self {
            last_id: BatchId { writer: rand::random(), number: 0 },
            taken: Vec::new(),
            links_created: 0,
            clicked: HashSet::default(),
            to_rerank: Vec::new(),
        }
    }
}

impl WriterState {
    pub fn rerank_later(&mut self, links: impl Iterator<Item = i64>) {
        for link in links {
            if self.clicked.len() < MAX_AWAITING_RANK {
                self.clicked.insert(link);
            }
        }
    }
}
