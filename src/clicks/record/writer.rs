//! Takes clicks from redirects, and moves them to the database, keeping what could not be written yet.

use std::sync::Arc;

use super::{
    append::BATCH_SIZE,
    state::{TakenVisits, WriterState},
    visits::{Visit, Visits},
};
use crate::{Result, clicks::service::Clicks, store::Totals};

/// A new link waits behind a batch of clicks, so batches are smaller while links are being made.
const BATCH_SIZE_BESIDE_CREATES: usize = 4096;

impl Clicks {
    /// Notes a click. `destination` is empty unless the link has rules or splits.
    pub fn record(&self, link_id: i64, destination: &str, visit: &Visit<'_>) {
        let mut buffer = self.buffer.lock();
        if !buffer.is_full() {
            return buffer.push(link_id, destination, visit);
        }
        if visit.confirmed || !self.clients.classify(visit.user_agent).bot {
            *buffer.undetailed.entry(link_id).or_default() += 1;
        }
        self.metrics.clicks.undetailed.inc();
    }

    /// Notes a request for a code that does not exist.
    pub fn record_miss(&self, domain: &str, code: &str, visit: &Visit<'_>) {
        self.buffer.lock().push_miss(domain, code, visit, &self.clients);
    }

    /// Stores every click recorded so far, and returns how many that were. After a failure nothing
    /// is lost: the next call carries on.
    pub async fn flush(self: &Arc<Self>) -> Result<usize> {
        self.flush_with(Totals::AtOnce).await
    }

    /// [`Clicks::flush`], with a choice of when the clicks reach their links' totals.
    pub async fn flush_with(self: &Arc<Self>, totals: Totals) -> Result<usize> {
        let mut writer = self.writer.lock().await;
        let outcome = self.write(&mut writer, totals).await;
        if outcome.is_err() {
            self.metrics.clicks.write_failures.inc();
        }
        let taken: usize = writer.taken.iter().map(|taken| taken.visits.clicks.len()).sum();
        self.metrics.clicks.buffered.set((taken + self.buffer.lock().clicks.len()) as u64);
        self.forget_old_salts();
        outcome
    }

    async fn write(self: &Arc<Self>, writer: &mut WriterState, totals: Totals) -> Result<usize> {
        // First what an earlier call left over, then what is in the buffer now.
        let mut written = self.write_taken(writer, totals).await?;
        self.take_buffer(writer);
        written += self.write_taken(writer, totals).await?;
        self.rerank(written > 0).await.map(|()| written)
    }

    pub(super) fn take_buffer(&self, writer: &mut WriterState) {
        let created = self.metrics.links_created.get();
        let is_creating = std::mem::replace(&mut writer.links_created, created) < created;
        let visits = {
            let mut buffer = self.buffer.lock();
            let clicks = Vec::with_capacity(buffer.clicks.len() * 9 / 8);
            let next = Visits { clicks, bytes_ahead: buffer.bytes(), ..Visits::default() };
            std::mem::replace(&mut *buffer, next)
        };
        if visits.is_empty() {
            return;
        }
        writer.last_id.number += 1;
        let batch_size = if is_creating { BATCH_SIZE_BESIDE_CREATES } else { BATCH_SIZE };
        writer.taken.push(TakenVisits { id: writer.last_id, visits: Arc::new(visits), batch_size });
    }

    async fn write_taken(
        self: &Arc<Self>,
        writer: &mut WriterState,
        totals: Totals,
    ) -> Result<usize> {
        let mut written = 0;
        while let Some(taken) = writer.taken.first() {
            self.store_visits(taken, totals).await?;
            let visits = writer.taken.remove(0).visits;
            self.buffer.lock().bytes_ahead = 0;
            self.metrics.clicks.stored.inc_by(visits.clicks.len() as u64);
            written += visits.clicks.len();
        }
        Ok(written)
    }
}
