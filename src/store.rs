//! All SQL. Each query is written once and runs on SQLite and PostgreSQL.

mod access;
mod changes;
mod click_reads;
mod click_writes;
mod compat;
mod connect;
mod engine;
mod identities;
mod ids;
mod keys;
mod link_creation;
mod link_edits;
mod link_lists;
mod link_rows;
mod lookup;
mod misses;
mod outbox;
mod reports;
mod rollups;
mod site;
mod sql;
mod transfer;
mod users;
mod webhooks;

use std::{sync::Arc, time::Duration};

use arc_swap::ArcSwap;

pub use self::{
    access::Invitation,
    changes::Change,
    click_reads::{ClickQuery, LinkSet, Selection},
    click_writes::ClickBatch,
    compat::*,
    connect::DatabaseUrl,
    ids::*,
    link_creation::{Insertion, NewLink},
    link_edits::Editor,
    lookup::{Candidate, Found},
    misses::{Miss, MissCount},
    outbox::Event,
    reports::Report,
    rollups::{Rollup, RollupHead, RollupRange},
    transfer::*,
    users::UserChange,
    webhooks::*,
};
use self::{
    engine::{Pool, Tx},
    sql::sql,
};
use crate::Result;

/// A handle on the database, cheap to clone.
#[derive(Clone)]
pub struct Store {
    reader: Pool,
    /// On SQLite, a single connection. Never ask for it while holding a transaction.
    writer: Pool,
    /// The events that some webhook endpoint wants. Others are not written to the outbox.
    subscribed: Arc<ArcSwap<Vec<Event>>>,
}

impl Store {
    pub async fn ping(&self) -> Result<()> {
        self.counter("changes").await.map(drop)
    }

    /// Gives up on work that the database has not answered in time, as if the database had failed.
    pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
        engine::within(limit, work).await
    }

    pub async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }

    /// The value recorded under `name`, which is `first` if there was none.
    pub async fn constant(&self, name: &str, first: &str) -> Result<String> {
        let read = || sql!("SELECT value FROM constants WHERE name = ?", name);
        if let Some((value,)) = read().optional(&self.reader).await? {
            return Ok(value);
        }
        sql!("INSERT INTO constants VALUES (?, ?) ON CONFLICT DO NOTHING", name, first)
            .run(&self.writer)
            .await?;
        read().scalar(&self.writer).await
    }

    async fn counter(&self, name: &str) -> Result<i64> {
        sql!("SELECT coalesce(max(value), 0) FROM counters WHERE name = ?", name)
            .scalar(&self.reader)
            .await
    }
}

/// Adds to a counter and returns its new value. Others who raise it wait until `tx` ends.
async fn raise(tx: &mut Tx, counter: &str, by: i64) -> Result<i64> {
    sql!(
        "INSERT INTO counters VALUES (?, ?)
         ON CONFLICT (name) DO UPDATE SET value = counters.value + excluded.value RETURNING value",
        counter,
        by
    )
    .scalar(tx)
    .await
}

/// Takes a counter as a lock, until `tx` ends.
async fn lock(tx: &mut Tx, counter: &str) -> Result<()> {
    raise(tx, counter, 0).await.map(drop)
}
