//! Stores batches of clicks, and keeps what their writers need between batches.

use serde::{Deserialize, Serialize};

use super::{
    blocks::{Block, insert_blocks},
    misses::{Miss, insert_misses},
};
use crate::{
    Result,
    model::time::{DAY, Time},
    store::{
        Counter, Event, Store,
        engine::Tx,
        sql::{row, sql},
    },
};

/// Names a batch of clicks, so that one which is sent again is not counted again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BatchId {
    /// Tells one writer's batches from those of any other.
    pub writer: i64,
    /// Rises with each batch of that writer. Callers of `append` count from zero or one.
    pub number: i64,
}

/// What a batch adds to a row of `link_counts`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LinkTotal {
    pub link_id: i64,
    /// People, including the undetailed.
    pub clicks: i64,
    pub bots: i64,
    pub undetailed: i64,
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

impl Store {
    /// Stores a batch, unless its writer has stored it before.
    pub(crate) async fn add_clicks(&self, mut batch: ClickBatch) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        let ids = Counter::Clicks.raise(&mut tx, batch.size).await?;
        let claim = "INSERT INTO click_writers (writer, batch, at) VALUES (?, ?, ?)
            ON CONFLICT (writer) DO UPDATE
            SET batch = excluded.batch, at = excluded.at WHERE click_writers.batch < excluded.batch";
        if sql!(claim, batch.id.writer, batch.id.number, Time::now()).run(&mut tx).await? == 0 {
            return Ok(());
        }
        batch.blocks.iter_mut().for_each(|block| block.number_from(ids.start));
        add_totals(&mut tx, &batch.totals).await?;
        insert_blocks(&mut tx, batch.blocks).await?;
        insert_misses(&mut tx, &batch.misses, batch.miss_count).await?;
        // The range of click IDs, as `{"start": …, "end": …}`.
        self.announce(&mut tx, Event::Clicks, &ids).await?;
        tx.commit().await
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

    /// Brings the key that lists sort by up to date for these links.
    pub(crate) async fn refresh_popularity(&self, ids: &[i64]) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        // Keeps two nodes from locking the same rows in different orders.
        Counter::Changes.lock(&mut tx).await?;
        update_popularity(&mut tx, ids).await?;
        tx.commit().await
    }
}

async fn add_totals(tx: &mut Tx, totals: &[LinkTotal]) -> Result<()> {
    if totals.is_empty() {
        return Ok(());
    }
    let add = "ON CONFLICT (link_id) DO UPDATE SET clicks = c.clicks + excluded.clicks,
        bots = c.bots + excluded.bots, undetailed = c.undetailed + excluded.undetailed";
    let rows = totals.iter().map(|it| row![it.link_id, it.clicks, it.bots, it.undetailed, true]);
    let into = "link_counts AS c (link_id, clicks, bots, undetailed, is_new)";
    tx.insert(into, Vec::from_iter(rows), add).await?;
    erase_for_deleted_links(tx).await
}

/// A node that was cut off may bring clicks of a link that has been deleted and erased meanwhile. Such
/// a link has no totals any more, so only links whose totals are new need to be looked up.
pub(super) async fn erase_for_deleted_links(tx: &mut Tx) -> Result<()> {
    let erase_deleted = "INSERT INTO click_erasures (link_id) SELECT link_id FROM link_counts c
        WHERE is_new AND (SELECT url FROM url_mappings m WHERE m.id = c.link_id) IS NULL
        ON CONFLICT (link_id) DO UPDATE SET deleted = TRUE";
    sql!(erase_deleted).run(&mut *tx).await?;
    sql!("UPDATE link_counts SET is_new = FALSE WHERE is_new").run(tx).await.map(drop)
}

pub(super) async fn update_popularity(tx: &mut Tx, ids: &[i64]) -> Result<()> {
    let update = "UPDATE url_mappings
        SET popularity = coalesce((SELECT clicks FROM link_counts WHERE link_id = url_mappings.id), 0)
        WHERE id IN";
    sql!(update).list(ids.iter().copied()).run(tx).await.map(drop)
}
