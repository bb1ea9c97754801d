//! The rows of packed clicks that statistics are read from.

use std::ops::{Range, RangeInclusive};

use crate::{
    Result,
    store::{
        Counter, Store,
        engine::{Tx, Via},
        sql::{Sql, row, sql},
    },
};

/// Clicks from `day` to `last_day` on one shard of the links. `analytics::rollup` knows what is inside.
#[derive(Clone, Debug, Default, sqlx::FromRow)]
pub struct Rollup {
    pub day: i64,
    pub last_day: i64,
    pub shard: i64,
    pub size: i64,
    pub sealed: bool,
    pub links: Vec<u8>,
    pub cells: Vec<u8>,
    pub times: Option<Vec<u8>>,
    pub visitors: Option<Vec<u8>>,
}

/// A rollup without its contents.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct RollupHead {
    pub id: i64,
    pub day: i64,
    pub shard: i64,
    pub size: i64,
}

/// Returns their IDs.
pub(super) async fn insert_rollups(tx: &mut Tx, rollups: &[Rollup]) -> Result<Range<i64>> {
    if rollups.is_empty() {
        return Ok(0..0);
    }
    let ids = Counter::Rollups.ids(tx, rollups.len()).await?;
    let rows = rollups.iter().cloned().zip(ids.clone()).map(|(it, id)| {
        let Rollup { day, last_day, shard, size, sealed, links, cells, times, visitors } = it;
        row![id, day, last_day, shard, size, sealed, links, cells, times, visitors]
    });
    let rows: Vec<_> = rows.collect();
    let into =
        "click_rollups (id, day, last_day, shard, size, sealed, links, cells, times, visitors)";
    tx.insert(into, rows, "").await?;
    Ok(ids)
}

/// Returns the new IDs, or `None` if an old rollup is gone. Then `tx` must not be committed.
pub(super) async fn swap_rollups(
    tx: &mut Tx,
    old: &[i64],
    new: &[Rollup],
) -> Result<Option<Range<i64>>> {
    Counter::Rollups.lock(tx).await?;
    for ids in old.chunks(1024) {
        let delete = sql!("DELETE FROM click_rollups WHERE id IN").list(ids.iter().copied());
        if delete.run(&mut *tx).await? != ids.len() as u64 {
            return Ok(None);
        }
    }
    insert_rollups(tx, new).await.map(Some)
}

pub(super) async fn rollup(via: impl Into<Via<'_>>, id: i64) -> Result<Option<Rollup>> {
    sql!("SELECT * FROM click_rollups WHERE id = ?", id).optional(via).await
}

/// The rollups that start within `days`, reach `reaching` or later, and belong to one of `shards`.
#[derive(Clone, Debug)]
pub struct RollupRange {
    pub days: RangeInclusive<i64>,
    pub reaching: i64,
    pub shards: Vec<i64>,
}

impl From<&RollupRange> for Sql {
    fn from(RollupRange { days, reaching, shards }: &RollupRange) -> Self {
        sql!("FROM click_rollups WHERE day BETWEEN ? AND ?", *days.start(), *days.end())
            .then(sql!("AND last_day >= ? AND shard IN", *reaching))
            .list(shards.iter().copied())
    }
}

impl Store {
    /// Each first day and shard that has rollups in `range`, and how many clicks those hold.
    pub async fn rollup_sizes(&self, range: &RollupRange) -> Result<Vec<(i64, i64, i64)>> {
        let sizes = sql!("SELECT day, shard, CAST(sum(size) AS BIGINT)").then(range);
        sizes.then("GROUP BY day, shard ORDER BY day, shard").all(&self.reader).await
    }

    /// The rollups in `range`, as they are at one moment; of the unsealed ones with `large` or more
    /// clicks, only the IDs. Exact times are read where one of the `exact` days needs them, and for
    /// rollups that are not sealed.
    pub async fn rollups(
        &self,
        range: &RollupRange,
        exact: [Option<i64>; 2],
        large: i64,
    ) -> Result<(Vec<Rollup>, Vec<i64>)> {
        #[derive(sqlx::FromRow)]
        struct Row {
            large_id: Option<i64>,
            #[sqlx(flatten)]
            rollup: Rollup,
        }

        let nothing: &[u8] = &[];
        let rows: Vec<Row> = sql!(
            "SELECT NULL AS large_id, day, last_day, shard, size, sealed, links, cells,
                CASE WHEN NOT sealed OR ? BETWEEN day AND last_day OR ? BETWEEN day AND last_day
                    THEN times END AS times,
                CASE WHEN NOT sealed THEN visitors END AS visitors",
            exact[0],
            exact[1]
        )
        .then(range)
        .then(sql!("AND (sealed OR size < ?) UNION ALL", large))
        .then(sql!(
            "SELECT id, day, last_day, shard, size, sealed, ?, ?, NULL, NULL",
            nothing,
            nothing
        ))
        .then(range)
        .then(sql!("AND NOT sealed AND size >= ?", large))
        .all(&self.reader)
        .await?;
        let large_ids = rows.iter().filter_map(|row| row.large_id).collect();
        let whole = rows.into_iter().filter(|row| row.large_id.is_none());
        Ok((whole.map(|row| row.rollup).collect(), large_ids))
    }

    /// The sealed rollups that start before `day`.
    pub async fn sealed_rollups(&self, day: i64) -> Result<Vec<RollupHead>> {
        let sealed = "SELECT id, day, shard, size FROM click_rollups WHERE sealed AND day < ?";
        sql!(sealed, day).all(&self.reader).await
    }

    /// The unsealed rollups of fewer than `size` clicks.
    pub async fn small_rollups(&self, size: i64) -> Result<Vec<RollupHead>> {
        let small = "SELECT id, day, shard, size FROM click_rollups WHERE NOT sealed AND size < ?";
        sql!(small, size).all(&self.reader).await
    }

    /// Every rollup of the days and shards before `day` that are not yet wholly sealed.
    pub async fn rollups_to_seal(&self, day: i64) -> Result<Vec<RollupHead>> {
        let open = "SELECT r.id, r.day, r.shard, r.size
            FROM (SELECT DISTINCT day, shard FROM click_rollups WHERE NOT sealed AND day < ?) o
            JOIN click_rollups r ON r.day = o.day AND r.shard = o.shard";
        sql!(open, day).all(&self.reader).await
    }

    pub async fn rollups_by_id(&self, ids: &[i64]) -> Result<Vec<Rollup>> {
        sql!("SELECT * FROM click_rollups WHERE id IN").all_of(ids, &self.reader).await
    }

    /// Swaps rollups for others with the same clicks, and returns the new IDs. If another node has
    /// replaced any of them first, it does nothing, so that no click is counted twice.
    pub async fn replace_rollups(&self, old: &[i64], new: &[Rollup]) -> Result<Range<i64>> {
        let mut tx = self.writer.begin().await?;
        let Some(ids) = swap_rollups(&mut tx, old, new).await? else { return Ok(0..0) };
        tx.commit().await?;
        Ok(ids)
    }
}
