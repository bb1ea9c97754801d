//! Writes, reads and swaps blocks. Whoever writes one holds [`Counter::Blocks`] until the commit, so
//! IDs rise in commit order.

use serde::{Deserialize, Serialize};

use super::heads::BlockHead;
use crate::{
    Result,
    model::time::Time,
    store::{
        Counter, Store,
        engine::{Tx, Via},
        sql::{row, sql},
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    pub head: BlockHead,
    pub parts: Parts,
}

impl Block {
    /// Readies new clicks, whose IDs start from zero, for being stored with those from `first` on.
    pub(super) fn number_from(&mut self, first: i64) {
        self.head.first_click += first;
        self.head.last_click += first;
        self.head.stored_at = Time::now();
    }
}

/// A row of `click_block_parts`. Parts beyond the [`Depth`] that was asked for are `None`.
#[derive(Clone, Debug, Serialize, Deserialize, sqlx::FromRow)]
pub struct Parts {
    pub id: i64,
    pub counted: Vec<u8>,
    #[sqlx(default)]
    pub visitors: Option<Vec<u8>>,
    #[sqlx(default)]
    pub times: Option<Vec<u8>>,
    #[sqlx(default)]
    pub details: Option<Vec<u8>>,
}

/// How much of a block is read. Each includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Counted,
    Times,
    Details,
}

/// The blocks in the order of `heads`, or `None` if one of them is gone.
pub(super) async fn read_blocks(
    via: impl Into<Via<'_>>,
    heads: &[BlockHead],
    depth: Depth,
) -> Result<Option<Vec<Block>>> {
    let select = sql!(match depth {
        Depth::Counted => "SELECT id, counted",
        Depth::Times => "SELECT id, counted, visitors, times",
        Depth::Details => "SELECT id, counted, visitors, times, details",
    });
    let select = select.then("FROM click_block_parts WHERE id IN").list(ids(heads));
    let mut found: Vec<Parts> = select.all(via).await?;
    let blocks = heads.iter().map(|&head| {
        let position = found.iter().position(|parts| parts.id == head.id)?;
        Some(Block { head, parts: found.swap_remove(position) })
    });
    Ok(blocks.collect())
}

pub(super) fn ids(heads: &[BlockHead]) -> Vec<i64> {
    heads.iter().map(|head| head.id).collect()
}

/// Returns the heads with their IDs.
pub(super) async fn insert_blocks(tx: &mut Tx, blocks: Vec<Block>) -> Result<Vec<BlockHead>> {
    if blocks.is_empty() {
        return Ok(Vec::new());
    }
    let ids = Counter::Blocks.ids(tx, blocks.len()).await?;
    let (mut heads, mut parts) = (Vec::new(), Vec::new());
    for (Block { head, parts: it }, id) in blocks.into_iter().zip(ids) {
        heads.push(BlockHead { id, ..head });
        parts.push(row![id, it.counted, it.visitors, it.times, it.details]);
    }
    #[rustfmt::skip]
    let rows = Vec::from_iter(heads.iter().map(|it| row![
        it.id, it.stage.name(), it.level, it.size, it.text_bytes, it.first_at, it.last_at,
        it.low_link, it.low_visitor, it.low_at, it.high_link, it.high_visitor, it.high_at,
        it.first_click, it.last_click, it.listed_from, it.stored_at,
    ]));
    let into = "click_blocks (id, stage, level, size, text_bytes, first_at, last_at,
        low_link, low_visitor, low_at, high_link, high_visitor, high_at,
        first_click, last_click, listed_from, stored_at)";
    tx.insert(into, rows, "").await?;
    tx.insert("click_block_parts (id, counted, visitors, times, details)", parts, "").await?;
    Ok(heads)
}

/// Deletes the sums that include any of these blocks.
pub(super) async fn delete_sums_of(tx: &mut Tx, blocks: &[i64]) -> Result<()> {
    for table in ["DELETE FROM click_sums", "DELETE FROM click_sum_parts"] {
        let of_blocks =
            sql!(table).then("WHERE id IN (SELECT sums_id FROM click_blocks WHERE id IN");
        of_blocks.list(blocks.to_vec()).then(")").run(&mut *tx).await?;
    }
    Ok(())
}

/// False if one of them was gone already.
async fn delete_blocks(tx: &mut Tx, ids: &[i64]) -> Result<bool> {
    delete_sums_of(tx, ids).await?;
    let delete = |from| sql!(from).then("WHERE id IN").list(ids.to_vec());
    let all_there = delete("DELETE FROM click_blocks").run(&mut *tx).await? == ids.len() as u64;
    if all_there {
        delete("DELETE FROM click_block_parts").run(tx).await?;
    }
    Ok(all_there)
}

impl Store {
    /// The blocks in the order of `heads`, or `None` if one of them is gone.
    pub(crate) async fn blocks(
        &self,
        heads: &[BlockHead],
        depth: Depth,
    ) -> Result<Option<Vec<Block>>> {
        read_blocks(&self.reader, heads, depth).await
    }

    /// Replaces blocks, and returns the new heads. If another node has replaced any of them first, it
    /// does nothing and returns `None`, so that no click is counted twice.
    pub(crate) async fn swap_blocks(
        &self,
        old: &[BlockHead],
        new: Vec<Block>,
    ) -> Result<Option<Vec<BlockHead>>> {
        let mut tx = self.writer.begin().await?;
        Counter::Blocks.lock(&mut tx).await?;
        if !delete_blocks(&mut tx, &ids(old)).await? {
            return Ok(None);
        }
        let heads = insert_blocks(&mut tx, new).await?;
        tx.commit().await?;
        Ok(Some(heads))
    }

    /// Deletes the blocks of the log that were stored before `cutoff`.
    pub(crate) async fn trim_click_log(&self, cutoff: Time) -> Result<()> {
        let old = "SELECT id, last_click FROM click_blocks
                   WHERE stage = 'log' AND stored_at < ? ORDER BY last_click LIMIT 16";
        while let blocks = sql!(old, cutoff).all::<(i64, i64)>(&self.reader).await?
            && let Some(&(_, last_click)) = blocks.last()
        {
            let mut tx = self.writer.begin().await?;
            Counter::Blocks.lock(&mut tx).await?;
            let start = Counter::ClickLogStart.read(&mut tx).await?;
            Counter::ClickLogStart.raise(&mut tx, (last_click + 1 - start).max(0) as usize).await?;
            if delete_blocks(&mut tx, &Vec::from_iter(blocks.iter().map(|it| it.0))).await? {
                tx.commit().await?;
            }
        }
        Ok(())
    }
}
