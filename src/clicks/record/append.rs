//! Stores visits exactly once.

use std::{
    collections::BTreeSet,
    sync::{Arc, atomic::Ordering},
};

use tokio::sync::mpsc;

use super::{batches::Salts, state::TakenVisits, visits::Visits};
use crate::{
    Result,
    clicks::service::Clicks,
    model::time::Time,
    store::{BatchId, Totals},
};

/// Clicks per transaction. Larger ones cost less per click, but a new link waits behind them.
pub(super) const BATCH_SIZE: usize = 32_768;

impl Clicks {
    /// Stores visits of any time. After a failure, call it again with the same visits and the same
    /// `id`: what was stored the first time is not stored again. The order of links by their clicks
    /// catches up in the next flushes.
    pub async fn append(self: &Arc<Self>, id: BatchId, visits: Arc<Visits>) -> Result<()> {
        let taken = TakenVisits { id, visits, batch_size: BATCH_SIZE };
        self.store_visits(&taken, Totals::AtOnce).await
    }

    pub(super) async fn store_visits(
        self: &Arc<Self>,
        taken: &TakenVisits,
        totals: Totals,
    ) -> Result<()> {
        let mut salts = Salts::new();
        for day in days_of(&taken.visits) {
            salts.insert(day, self.salt(day).await?);
        }
        let (this, taken) = (self.clone(), taken.clone());
        let (sender, mut batches) = mpsc::channel(1);
        let packing = tokio::task::spawn_blocking(move || {
            // Once the receiver is gone, nobody wants the rest.
            let _ = this.batches(&taken, &salts).try_for_each(|it| sender.blocking_send(it).ok());
        });
        while let Some(batch) = batches.recv().await {
            self.store_batch(batch, totals).await?;
            self.has_grown.store(true, Ordering::Relaxed);
        }
        Ok(packing.await?)
    }

    /// The salt that all nodes hash a day's visitors with.
    async fn salt(&self, day: i64) -> Result<[u8; 16]> {
        if let Some(&salt) = self.salts.lock().get(&day) {
            return Ok(salt);
        }
        let fresh: [u8; 16] = rand::random();
        let salt = self.store.visitor_salt(day, &fresh).await?.try_into().unwrap_or(fresh);
        self.salts.lock().insert(day, salt);
        Ok(salt)
    }

    /// Forgets the salts of past days, with which old hashes could be traced back.
    pub(super) fn forget_old_salts(&self) {
        let today = Time::now().day();
        self.salts.lock().retain(|&day, _| day >= today);
    }
}

pub(super) fn days_of(visits: &Visits) -> BTreeSet<i64> {
    let runs = visits.clicks.chunk_by(|a, b| a.at.day() == b.at.day());
    runs.map(|run| run[0].at.day()).collect()
}
