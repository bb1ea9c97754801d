//! Requests for unknown codes: their total, and the latest of them.

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    model::time::Time,
    store::{
        Counter, Store,
        engine::Tx,
        sql::{row, sql},
    },
};

/// How many rows are kept, whatever a scanner sends.
const KEPT: i64 = 10_000;

/// One or more requests for the same unknown code, within a second. The details are the first's.
#[derive(Clone, Debug, Serialize, Deserialize, sqlx::FromRow)]
pub struct Miss {
    pub at: Time,
    pub domain: String,
    pub code: String,
    pub count: i64,
    pub bot: bool,
    pub agent: Option<String>,
    pub referrer: Option<String>,
}

#[derive(Clone, Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct MissCount {
    /// Empty for the default domain.
    pub domain: String,
    pub code: String,
    pub requests: i64,
    pub last_at: Time,
}

pub(super) async fn insert_misses(tx: &mut Tx, misses: &[Miss], total: i64) -> Result<()> {
    if total == 0 {
        return Ok(());
    }
    Counter::MissRequests.raise(tx, total as usize).await?;
    let numbers = Counter::Misses.ids(tx, misses.len()).await?;
    let rows = misses.iter().cloned().zip(numbers.clone()).map(|(it, seq)| {
        row![seq, it.at, it.domain, it.code, it.count, it.bot, it.agent, it.referrer]
    });
    let rows: Vec<_> = rows.collect();
    tx.insert("misses (seq, at, domain, code, count, bot, agent, referrer)", rows, "").await?;
    sql!("DELETE FROM misses WHERE seq < ?", numbers.end - KEPT).run(tx).await.map(drop)
}

impl Store {
    /// How many requests for unknown codes there have ever been.
    pub async fn miss_total(&self) -> Result<i64> {
        self.counter(Counter::MissRequests).await
    }

    /// The most requested unknown codes, among the rows that are kept.
    pub async fn top_misses(&self, limit: usize) -> Result<Vec<MissCount>> {
        let top = "SELECT domain, code, CAST(sum(count) AS BIGINT) AS requests, max(at) AS last_at
                   FROM misses GROUP BY domain, code ORDER BY requests DESC, last_at DESC LIMIT ?";
        sql!(top, limit).all(&self.reader).await
    }

    /// Every row that is kept, newest first.
    pub async fn misses(&self) -> Result<Vec<Miss>> {
        let select = "SELECT at, domain, code, count, bot, agent, referrer FROM misses";
        sql!(select).then("ORDER BY at DESC, seq DESC").all(&self.reader).await
    }

    pub async fn drop_misses_before(&self, cutoff: Time) -> Result<()> {
        sql!("DELETE FROM misses WHERE at < ?", cutoff).run(&self.writer).await.map(drop)
    }

    pub async fn clear_misses(&self) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        sql!("DELETE FROM counters WHERE name = ?", Counter::MissRequests).run(&mut tx).await?;
        sql!("DELETE FROM misses").run(&mut tx).await?;
        tx.commit().await
    }
}
