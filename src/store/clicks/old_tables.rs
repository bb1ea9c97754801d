//! The tables in which version 0.1 kept clicks. Each step takes something out of them and adds the
//! same as blocks, in one transaction, or does nothing if another node took that step first.

use foldhash::HashMap;

use super::blocks::{Block, insert_blocks};
use crate::{
    Result,
    model::time::Time,
    store::{Counter, Store, sql::sql},
};

/// A stretch of the clicks in a row of `old_rollups`.
#[derive(Debug, sqlx::FromRow)]
pub struct OldRollup {
    pub id: i64,
    pub day: i64,
    /// How many clicks the whole row has.
    pub size: i64,
    /// Where in the row the stretch starts.
    #[sqlx(skip)]
    pub position: i64,
    /// The directory of the whole row.
    pub links: Vec<u8>,
    #[sqlx(skip)]
    pub cells: Vec<u8>,
    #[sqlx(skip)]
    pub times: Vec<u8>,
    #[sqlx(skip)]
    pub visitors: Vec<u8>,
}

/// A row of `old_clicks`. Its texts are IDs in `old_labels`, or zero.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct OldClick {
    pub segment: i64,
    pub link_id: i64,
    pub slot: i64,
    pub at: Time,
    pub facets: i64,
    pub agent: i64,
    pub referrer: i64,
    pub destination: i64,
}

impl Store {
    /// Whether anything of version 0.1 is still to be converted or deleted.
    pub(crate) async fn has_old_clicks(&self) -> Result<bool> {
        let any = "SELECT EXISTS (SELECT 1 FROM old_rollups) OR EXISTS (SELECT 1 FROM old_clicks)
            OR EXISTS (SELECT 1 FROM old_labels)
            OR EXISTS (SELECT 1 FROM click_blocks WHERE stage = 'unpaired')";
        sql!(any).scalar(&self.reader).await
    }

    /// The next clicks to convert of the first rollup, at most `limit`.
    pub(crate) async fn old_rollup(&self, limit: i64) -> Result<Option<OldRollup>> {
        // SQLite holds a whole value in memory to give a part of it, and each connection would keep that
        // memory. So the values are read one at a time, and always by the writer.
        let mut tx = self.writer.begin().await?;
        let position = Counter::RollupPosition.raise(&mut tx, 0).await?.start;
        let first = sql!("SELECT id, day, size, links FROM old_rollups ORDER BY id LIMIT 1");
        let Some(mut rollup) = first.optional::<OldRollup>(&mut tx).await? else { return Ok(None) };
        rollup.position = position;
        for (column, width, bytes) in [
            ("cells", 8, &mut rollup.cells),
            ("times", 4, &mut rollup.times),
            ("visitors", 8, &mut rollup.visitors),
        ] {
            let (start, length) = (rollup.position * width + 1, limit * width);
            let part = sql!("SELECT substr(")
                .then(column)
                .then(sql!(", CAST(? AS INTEGER), CAST(? AS INTEGER))", start, length))
                .then(sql!("FROM old_rollups WHERE id = ?", rollup.id));
            *bytes = part.scalar::<Option<Vec<u8>>>(&mut tx).await?.unwrap_or_default();
        }
        Ok(Some(rollup))
    }

    /// Stores `blocks` in place of the first `count` clicks of the stretch.
    pub(crate) async fn replace_old_rollup(
        &self,
        rollup: &OldRollup,
        count: usize,
        blocks: Vec<Block>,
    ) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        let taken = Counter::RollupPosition.raise(&mut tx, count).await?;
        let first: Option<i64> = sql!("SELECT min(id) FROM old_rollups").scalar(&mut tx).await?;
        if (first, taken.start) != (Some(rollup.id), rollup.position) {
            return Ok(());
        }
        if taken.end >= rollup.size {
            sql!("DELETE FROM old_rollups WHERE id = ?", rollup.id).run(&mut tx).await?;
            let reset = "UPDATE counters SET value = 0 WHERE name = ?";
            sql!(reset, Counter::RollupPosition).run(&mut tx).await?;
        }
        insert_blocks(&mut tx, blocks).await?;
        tx.commit().await
    }

    /// The first single clicks, looking from `segment` on.
    pub(crate) async fn old_clicks(&self, segment: i64, limit: usize) -> Result<Vec<OldClick>> {
        let first = "SELECT segment, link_id, slot, at, facets, agent, referrer, destination
                     FROM old_clicks WHERE segment >= ? ORDER BY segment, link_id, slot LIMIT ?";
        sql!(first, segment, limit).all(&self.reader).await
    }

    /// Stores `blocks` in place of what [`Store::old_clicks`] gave.
    pub(crate) async fn replace_old_clicks(
        &self,
        clicks: &[OldClick],
        blocks: Vec<Block>,
    ) -> Result<()> {
        let (Some(first), Some(last)) = (clicks.first(), clicks.last()) else { return Ok(()) };
        let mut tx = self.writer.begin().await?;
        Counter::Blocks.lock(&mut tx).await?;
        let delete = sql!(
            "DELETE FROM old_clicks WHERE segment BETWEEN ? AND ? AND (segment, link_id, slot) <= (?, ?, ?)",
            first.segment,
            last.segment,
            last.segment,
            last.link_id,
            last.slot
        );
        if delete.run(&mut tx).await? != clicks.len() as u64 {
            return Ok(());
        }
        insert_blocks(&mut tx, blocks).await?;
        tx.commit().await
    }

    pub(crate) async fn old_labels(&self, mut ids: Vec<i64>) -> Result<HashMap<i64, String>> {
        ids.sort_unstable();
        ids.dedup();
        let select = sql!("SELECT id, text FROM old_labels WHERE id IN");
        Ok(select.all_of(&ids, &self.reader).await?.into_iter().collect())
    }

    /// Deletes the labels, once nothing refers to them, and gives the tables' room back.
    pub(crate) async fn clear_old_tables(&self) -> Result<()> {
        let clear = sql!(match self.is_sqlite() {
            true => "DELETE FROM old_labels WHERE id IN (SELECT id FROM old_labels LIMIT 4096)",
            false => "TRUNCATE old_rollups, old_clicks, old_labels",
        });
        while clear.clone().run(&self.writer).await? > 0 {}
        Ok(())
    }
}
