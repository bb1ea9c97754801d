//! Events for webhooks, written in the transaction that causes them so that none is lost.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use arc_swap::ArcSwap;
use serde::Serialize;

use crate::{
    Error, Result,
    model::{link::Link, time::Time},
    store::{Counter, Event, Store, engine::Tx, sql::sql},
};

/// What a process knows of the outbox without asking the database.
#[derive(Default)]
pub(in crate::store) struct OutboxState {
    /// The events that some endpoint wants. Others are not written.
    subscribed: ArcSwap<Vec<Event>>,
    has_news: AtomicBool,
}

/// What one row of the outbox holds: links, or a range of click IDs.
pub(in crate::store) trait Batch: Serialize + Sync {
    fn size(&self) -> i64;
}

impl Batch for &[&Link] {
    fn size(&self) -> i64 {
        self.len() as i64
    }
}

impl Batch for Range<i64> {
    fn size(&self) -> i64 {
        self.end - self.start
    }
}

impl Store {
    /// Reads again which events any endpoint wants.
    pub async fn reload_subscriptions(&self) -> Result<()> {
        let names: Vec<String> =
            sql!("SELECT DISTINCT event FROM webhook_subscriptions").column(&self.quick).await?;
        self.outbox
            .subscribed
            .store(Arc::new(names.iter().filter_map(|it| it.parse().ok()).collect()));
        self.note_webhook_news();
        Ok(())
    }

    pub fn has_subscriptions(&self) -> bool {
        !self.outbox.subscribed.load().is_empty()
    }

    /// Whether this process has done anything that may need delivering since the last call.
    pub fn take_webhook_news(&self) -> bool {
        self.outbox.has_news.swap(false, Ordering::Relaxed)
    }

    pub(super) fn note_webhook_news(&self) {
        self.outbox.has_news.store(self.has_subscriptions(), Ordering::Relaxed);
    }

    /// Announces links as a JSON array of [`Link`], in one row however many they are.
    pub(in crate::store) async fn announce_links(
        &self,
        tx: &mut Tx,
        event: Event,
        links: &[&Link],
    ) -> Result<()> {
        self.announce(tx, event, &links).await
    }

    /// Do this last in `tx`: others who announce the same kind of event wait until it ends.
    pub(in crate::store) async fn announce(
        &self,
        tx: &mut Tx,
        event: Event,
        batch: &impl Batch,
    ) -> Result<()> {
        let size = batch.size();
        if size > 0 && self.outbox.subscribed.load().contains(&event) {
            let json = serde_json::to_string(batch).map_err(Error::internal)?;
            let number = Counter::Outbox(event).raise(tx, size as usize).await?.start;
            let insert =
                "INSERT INTO outbox (event, number, size, at, payload) VALUES (?, ?, ?, ?, ?)";
            sql!(insert, event.name(), number, size, Time::now(), json).run(tx).await?;
            self.note_webhook_news();
        }
        Ok(())
    }
}
