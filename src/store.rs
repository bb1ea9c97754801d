//! All SQL. Each query is written once and runs on SQLite and PostgreSQL.

mod accounts;
mod certificates;
mod changes;
mod clicks;
mod counters;
mod engine;
mod ids;
mod links;
mod site;
mod sql;
mod submissions;
mod transfer;
mod webhooks;

use std::{sync::Arc, time::Duration};

pub use self::{
    accounts::*,
    certificates::*,
    changes::Change,
    clicks::*,
    engine::{DatabaseUrl, Opener, file, restore},
    ids::*,
    links::*,
    site::*,
    transfer::*,
    webhooks::*,
};
use self::{counters::Counter, engine::Pool, sql::sql};
use crate::Result;

/// How long closing waits for PostgreSQL. A silent server would keep a statement waiting for a minute.
const LAST_STATEMENTS: Duration = Duration::from_secs(1);

/// A handle on the database, cheap to clone.
#[derive(Clone)]
pub struct Store {
    reader: Pool,
    /// Kept for the reads by key that redirects, logins and the caches wait for, so that slow
    /// searches and statistics cannot hold those up.
    quick: Pool,
    /// On SQLite, a single connection. Never ask for it while holding a transaction.
    writer: Pool,
    /// On SQLite, the connection that copies the log into the database.
    checkpointer: Option<sqlx::SqlitePool>,
    pace: Arc<links::targets::Pace>,
    outbox: Arc<OutboxState>,
}

impl Store {
    pub async fn ping(&self) -> Result<()> {
        self.counter(Counter::Changes).await.map(drop)
    }

    /// Gives up on work that the database has not answered in time, as if the database had failed.
    pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
        engine::within(limit, work).await
    }

    pub async fn close(&self) {
        let closing = async {
            if let Some(pool) = &self.checkpointer {
                pool.close().await;
            }
            // First, so that a job that is cut off finds the database down, and blames no data.
            self.quick.close().await;
            self.reader.close().await;
            self.writer.close().await;
        };
        // SQLite's last connection copies the log into the file, however long that takes.
        match self.is_sqlite() {
            true => closing.await,
            false => _ = tokio::time::timeout(LAST_STATEMENTS, closing).await,
        }
    }

    /// A random text that is the same for every node, under `name`.
    pub async fn random_constant(&self, name: &str) -> Result<String> {
        self.constant(name, &format!("{:032x}", rand::random::<u128>())).await
    }

    /// The value recorded under `name`, which is `first` if there was none.
    pub async fn constant(&self, name: &str, first: &str) -> Result<String> {
        let read = || sql!("SELECT value FROM constants WHERE name = ?", name);
        if let Some((value,)) = read().optional(&self.reader).await? {
            return Ok(value);
        }
        sql!(
            "INSERT INTO constants (name, value) VALUES (?, ?) ON CONFLICT DO NOTHING",
            name,
            first
        )
        .run(&self.writer)
        .await?;
        read().scalar(&self.writer).await
    }
}
