//! The requests to erase links' clicks, which are kept until the last such click is gone.

use std::time::Duration;

use super::{
    conversions::void_tokens,
    totals::update_popularity,
    waiting::{ARE_WAITING, forget_waiting},
};
use crate::{
    Result,
    store::{
        Counter, Store,
        engine::Tx,
        sql::{row, sql},
    },
};

/// How many links are erased in one pass over the blocks.
const LINKS_PER_PASS: usize = 8192;

/// A row of `click_erasures`.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Erasure {
    pub link_id: i64,
    /// The link's clicks with lower IDs go.
    pub before_click: i64,
    /// The link was deleted, and `before_click` has yet to be raised for that.
    pub deleted: bool,
}

/// Takes the clicks of links that `tx` deletes out of every figure, and has them erased.
pub(in crate::store) async fn erase_clicks_later(tx: &mut Tx, links: &[i64]) -> Result<()> {
    let rows: Vec<_> = links.iter().map(|&id| row![id]).collect();
    let again = "ON CONFLICT (link_id) DO UPDATE SET deleted = TRUE";
    tx.insert("click_erasures (link_id)", rows, again).await
}

impl Store {
    /// Erases a link's totals, and records that the clicks which it has so far must go.
    pub(crate) async fn request_erasure(&self, link: i64) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        Counter::Changes.lock(&mut tx).await?;
        let before = Counter::Clicks.raise(&mut tx, 0).await?.end;
        let record =
            "INSERT INTO click_erasures (link_id, before_click, deleted) VALUES (?, ?, FALSE)
                      ON CONFLICT (link_id) DO UPDATE SET before_click = excluded.before_click";
        sql!(record, link, before).run(&mut tx).await?;
        void_tokens(&mut tx, link).await?;
        sql!("DELETE FROM link_counts WHERE link_id = ?", link).run(&mut tx).await?;
        forget_waiting(&mut tx, link).await?;
        update_popularity(&mut tx, &[link]).await?;
        tx.commit().await
    }

    /// The erasures to do next, sorted by link: that of `link` if one is given.
    pub(crate) async fn next_erasures(&self, link: Option<i64>) -> Result<Vec<Erasure>> {
        let only = link.map(|link| sql!("WHERE link_id = ?", link)).unwrap_or_default();
        let next = sql!("SELECT link_id, before_click, deleted FROM click_erasures")
            .then(only)
            .then(sql!("ORDER BY link_id LIMIT ?", LINKS_PER_PASS));
        let erasures: Vec<Erasure> = next.clone().all(&self.reader).await?;
        let deleted = Vec::from_iter(erasures.iter().filter(|it| it.deleted).map(|it| it.link_id));
        if deleted.is_empty() {
            return Ok(erasures);
        }

        // With its totals gone, a click that still arrives for a deleted link is noticed as its first.
        let mut tx = self.writer.begin().await?;
        let before = Counter::Clicks.raise(&mut tx, 0).await?.end;
        let raise = "UPDATE click_erasures SET deleted = FALSE, before_click = CASE
            WHEN EXISTS (SELECT 1 FROM link_counts c WHERE c.link_id = click_erasures.link_id) OR";
        let then = sql!("THEN ? ELSE before_click END WHERE link_id IN", before);
        sql!(raise).then(ARE_WAITING).then(then).list(deleted.clone()).run(&mut tx).await?;
        sql!("DELETE FROM link_counts WHERE link_id IN").list(deleted).run(&mut tx).await?;
        let erasures = next.all(&mut tx).await?;
        tx.commit().await.map(|()| erasures)
    }

    /// Empties SQLite's write-ahead log, where pages linger as they were before an erasure. If a long
    /// read is in the way, that is left to later writes, which overwrite the log.
    pub(crate) async fn empty_write_ahead_log(&self) -> Result<()> {
        for _ in 0..if self.is_sqlite() { 20 } else { 0 } {
            if sql!("PRAGMA wal_checkpoint(TRUNCATE)").scalar::<i64>(&self.writer).await? == 0 {
                break;
            }
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
        Ok(())
    }

    /// Forgets erasures that are done, except those that were asked for again meanwhile.
    pub(crate) async fn finish_erasures(&self, mut done: Vec<Erasure>) -> Result<()> {
        done.sort_unstable_by_key(|erasure| erasure.before_click);
        for alike in done.chunk_by(|a, b| a.before_click == b.before_click) {
            let delete = "DELETE FROM click_erasures
                          WHERE NOT deleted AND before_click = ? AND link_id IN";
            let links = Vec::from_iter(alike.iter().map(|erasure| erasure.link_id));
            sql!(delete, alike[0].before_click).list(links).run(&self.writer).await?;
        }
        Ok(())
    }
}
