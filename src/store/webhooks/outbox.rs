//! Events for webhooks, written in the transaction that causes them so that none is lost.

use std::{
    ops::Range,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde::Serialize;

use crate::{
    Error, Result,
    model::{link::Link, time::Time},
    store::{
        Counter, Event, Store,
        engine::{Tx, Via},
        sql::sql,
    },
};

/// For this long, a process believes what it has read: that no endpoint wants an event.
const BELIEVED_FOR: Duration = Duration::from_millis(50);

/// What a process knows of the outbox without asking the database.
#[derive(Default)]
pub(in crate::store) struct OutboxState {
    subscribed: Mutex<Subscribed>,
    has_news: AtomicBool,
}

/// The events that some endpoint wants. Others are not written.
#[derive(Default)]
struct Subscribed {
    events: Vec<Event>,
    asked_at: Option<Instant>,
}

/// Commits new subscriptions, and returns once every process heeds them, so that they miss no event
/// from then on.
pub(super) async fn commit_subscriptions(tx: Tx) -> Result<()> {
    tx.commit().await?;
    tokio::time::sleep(BELIEVED_FOR).await;
    Ok(())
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
        self.read_subscriptions((&self.quick).into()).await?;
        self.note_webhook_news();
        Ok(())
    }

    async fn read_subscriptions(&self, via: Via<'_>) -> Result<()> {
        let asked_at = Some(Instant::now());
        let names: Vec<String> =
            sql!("SELECT DISTINCT event FROM webhook_subscriptions").column(via).await?;
        let events = names.iter().filter_map(|it| it.parse().ok()).collect();
        let mut subscribed = self.outbox.subscribed.lock();
        if subscribed.asked_at <= asked_at {
            *subscribed = Subscribed { events, asked_at };
        }
        Ok(())
    }

    /// The poll for changes is not enough to tell: it comes later, and a command makes none.
    async fn is_wanted(&self, tx: &mut Tx, event: Event) -> Result<bool> {
        let is_subscribed = || self.outbox.subscribed.lock().events.contains(&event);
        let asked_at = self.outbox.subscribed.lock().asked_at;
        if !is_subscribed() && asked_at.is_none_or(|at| at.elapsed() >= BELIEVED_FOR) {
            self.read_subscriptions(tx.into()).await?;
        }
        Ok(is_subscribed())
    }

    pub fn has_subscriptions(&self) -> bool {
        !self.outbox.subscribed.lock().events.is_empty()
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
        if size > 0 && self.is_wanted(tx, event).await? {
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
