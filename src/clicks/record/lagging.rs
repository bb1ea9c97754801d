//! Brings up to date what lags under heavy load: the totals of links, and their order by clicks.

use std::time::Duration;

use foldhash::HashSet;
use tokio::time::Instant;

use crate::{
    Result,
    clicks::service::Clicks,
    store::{ClickBatch, Totals},
};

/// How long totals wait for those of later batches, while such batches keep coming.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Between two tries, for the sake of another process that is adding the same totals.
const PAUSE: Duration = Duration::from_millis(250);

/// Further links keep their old place in the list until their next click.
const MAX_AWAITING_RANK: usize = 200_000;

/// Links whose place in the list is brought up to date per flush, with and without new clicks.
const RERANKED_WHEN_BUSY: usize = 256;
const RERANKED_WHEN_IDLE: usize = 4096;

#[derive(Default)]
pub struct Lagging {
    /// When the totals that this process has left waiting are to be added.
    totals_due: Option<Instant>,
    /// Whether the flush under way has left any.
    has_more_waiting: bool,
    /// Links whose place in the list lags behind their totals, and those that are next to catch up.
    clicked: HashSet<i64>,
    to_rerank: Vec<i64>,
}

impl Lagging {
    fn rerank_later(&mut self, links: Vec<i64>) {
        let room = MAX_AWAITING_RANK - self.clicked.len();
        self.clicked.extend(links.into_iter().take(room));
    }

    /// Returns the links to rerank after this flush.
    fn end_flush(&mut self, had_clicks: bool) -> Vec<i64> {
        let is_busy = had_clicks || self.totals_due.is_some();
        let count = if is_busy { RERANKED_WHEN_BUSY } else { RERANKED_WHEN_IDLE };
        if !std::mem::take(&mut self.has_more_waiting) {
            self.totals_due = self.totals_due.map(|_| Instant::now());
        }
        if self.to_rerank.is_empty() {
            self.to_rerank = Vec::from_iter(std::mem::take(&mut self.clicked));
            self.to_rerank.sort_unstable();
        }
        self.to_rerank.split_off(self.to_rerank.len().saturating_sub(count))
    }
}

impl Clicks {
    /// Stores a batch, and notes what that leaves to be done.
    pub(super) async fn store_batch(&self, batch: ClickBatch, totals: Totals) -> Result<()> {
        let added_to = self.store.add_clicks(batch, totals).await?;
        let mut lagging = self.lagging.lock();
        if let Some(links) = added_to {
            lagging.rerank_later(links);
        } else {
            lagging.totals_due.get_or_insert(Instant::now() + LONGEST_WAIT);
            lagging.has_more_waiting = true;
        }
        Ok(())
    }

    /// Sorting by clicks uses an indexed copy of the totals. Keeping that index exact would cost more
    /// than the clicks themselves, so each flush updates a bounded number of links.
    pub(super) async fn rerank(&self, had_clicks: bool) -> Result<()> {
        let links = self.lagging.lock().end_flush(had_clicks);
        if links.is_empty() {
            return Ok(());
        }
        let outcome = self.store.refresh_popularity(&links).await;
        outcome.inspect_err(|_| self.lagging.lock().to_rerank.extend(links))
    }

    /// Whether some link's place in the list still lags behind its total.
    pub fn is_reranking(&self) -> bool {
        let lagging = self.lagging.lock();
        !(lagging.to_rerank.is_empty() && lagging.clicked.is_empty())
    }

    /// [`Clicks::add_waiting_totals`], once the load is over or this process's have waited long enough.
    pub async fn add_due_totals(&self) -> Result<()> {
        let Some(due) = self.lagging.lock().totals_due.take_if(|due| *due <= Instant::now()) else {
            return Ok(());
        };
        self.add_waiting_totals().await.inspect_err(|_| self.lagging.lock().totals_due = Some(due))
    }

    /// Adds the totals that any process has left waiting so far.
    pub async fn add_waiting_totals(&self) -> Result<()> {
        loop {
            let (steps, mut are_some_left) = self.store.merge_waiting_totals().await?;
            for step in steps {
                match self.store.add_waiting_totals(step).await? {
                    Some(links) => self.lagging.lock().rerank_later(links),
                    None => are_some_left = true,
                }
            }
            if !are_some_left {
                return Ok(());
            }
            tokio::time::sleep(PAUSE).await;
        }
    }
}
