//! Copies SQLite's write-ahead log into the database, without making writers wait for it.

use std::time::Duration;

use futures_util::future::try_join_all;
use sqlx::SqlitePool;

use super::Pool;
use crate::{Result, store::Store};

/// In pages. New links dirty index pages at random, and a long log writes each back less often.
const LONG_LOG: i64 = 8_000;

/// From here on a commit does the copying itself, as it must in a process that is no server.
pub(super) const LONGEST_LOG: i64 = 3 * LONG_LOG;

/// How long writers are held up for the sake of a reader that still uses the log.
pub(super) const RESTART_PATIENCE: Duration = Duration::from_millis(30);

/// The pages in the log, and how many of them are in the database too.
#[derive(sqlx::FromRow)]
struct Log {
    log: i64,
    checkpointed: i64,
}

async fn run(pool: &SqlitePool, pragma: &'static str) -> Result<Log> {
    Ok(sqlx::query_as(pragma).fetch_one(pool).await?)
}

impl Store {
    /// Lets the log start over, if it is long. Does nothing on PostgreSQL.
    pub async fn checkpoint(&self) -> Result<()> {
        let (Some(own), Pool::Sqlite(reader), Pool::Sqlite(writer)) =
            (&self.checkpointer, &self.reader, &self.writer)
        else {
            return Ok(());
        };
        // Asked of the writer, so that a quiet server never opens the other connection.
        let Log { log, checkpointed } = run(writer, "PRAGMA wal_checkpoint(NOOP)").await?;
        if log < LONG_LOG || checkpointed == log {
            return Ok(());
        }
        // No page that is newer than a running read can be copied, so slow reads that overlap would
        // let the log grow for ever. Then the next ones wait until those have ended.
        let readers = if log > 2 * LONG_LOG { reader.options().get_max_connections() } else { 0 };
        let _readers = try_join_all((0..readers).map(|_| reader.acquire())).await?;
        // The second pass takes what was written during the first, and leaves little for the last.
        let mut seen = log;
        for _ in 0..2 {
            let after = run(own, "PRAGMA wal_checkpoint(PASSIVE)").await?;
            if after.checkpointed < seen {
                return Ok(());
            }
            seen = after.log;
        }
        let _writer = writer.acquire().await?;
        run(own, "PRAGMA wal_checkpoint(RESTART)").await.map(drop)
    }
}
