//! Stores batches of clicks, and keeps what their writers need between batches.

use serde::{Deserialize, Serialize};

use super::{
    blocks::{Block, insert_blocks},
    misses::{Miss, insert_misses},
    totals::{LinkTotal, add_totals},
    waiting::{are_worth_waiting, keep_waiting},
};
use crate::{
    Result,
    model::time::{DAY, Time},
    store::{Counter, Event, Store, sql::sql},
};

/// Names a batch of clicks, so that one which is sent again is not counted again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BatchId {
    /// Tells one writer's batches from those of any other.
    pub writer: i64,
    /// Rises with each batch of that writer. Callers of `append` count from zero or one.
    pub number: i64,
}

/// What goes into the database in one transaction.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClickBatch {
    pub id: BatchId,
    /// How many clicks the blocks hold. There, their IDs start from zero.
    pub size: usize,
    pub blocks: Vec<Block>,
    /// Each link once.
    pub totals: Vec<LinkTotal>,
    pub misses: Vec<Miss>,
    /// Including those that `misses` leaves out.
    pub miss_count: i64,
}

/// When a batch's clicks are added to the totals of their links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Totals {
    AtOnce,
    /// If it has very many links, they wait in the database for those of later batches.
    MayWait,
}

impl Store {
    /// Stores a batch, unless its writer has stored it before. Returns its links, unless their totals wait.
    pub(crate) async fn add_clicks(
        &self,
        mut batch: ClickBatch,
        totals: Totals,
    ) -> Result<Option<Vec<i64>>> {
        let waits = totals == Totals::MayWait && are_worth_waiting(&batch.totals);
        let links = (!waits).then(|| batch.totals.iter().map(|total| total.link_id).collect());
        let mut tx = self.writer.begin().await?;
        let ids = Counter::Clicks.raise(&mut tx, batch.size).await?;
        let claim = "INSERT INTO click_writers (writer, batch, at) VALUES (?, ?, ?)
            ON CONFLICT (writer) DO UPDATE
            SET batch = excluded.batch, at = excluded.at WHERE click_writers.batch < excluded.batch";
        if sql!(claim, batch.id.writer, batch.id.number, Time::now()).run(&mut tx).await? == 0 {
            return Ok(links);
        }
        batch.blocks.iter_mut().for_each(|block| block.number_from(ids.start));
        match waits {
            true => keep_waiting(&mut tx, batch.totals).await?,
            false => add_totals(&mut tx, &batch.totals).await?,
        }
        insert_blocks(&mut tx, batch.blocks).await?;
        insert_misses(&mut tx, &batch.misses, batch.miss_count).await?;
        // The range of click IDs, as `{"start": …, "end": …}`.
        self.announce(&mut tx, Event::Clicks, &ids).await?;
        tx.commit().await.map(|()| links)
    }

    /// The salt that all nodes use on `day`, which is `fresh` if there was none.
    pub(crate) async fn visitor_salt(&self, day: i64, fresh: &[u8]) -> Result<Vec<u8>> {
        let keep = "INSERT INTO visitor_salts (day, salt) VALUES (?, ?)
                    ON CONFLICT (day) DO UPDATE SET day = excluded.day RETURNING salt";
        sql!(keep, day, fresh).scalar(&self.writer).await
    }

    /// Deletes the salts of the days before `day`, and the marks of writers that are long gone.
    pub(crate) async fn close_days_before(&self, day: i64) -> Result<()> {
        sql!("DELETE FROM visitor_salts WHERE day < ?", day).run(&self.writer).await?;
        let long_ago = (day - 30) * DAY;
        sql!("DELETE FROM click_writers WHERE at < ?", long_ago).run(&self.writer).await.map(drop)
    }
}
