//! Removes clicks: those past their retention, and those of single links. Each transaction is short,
//! however many clicks go.

use std::ops::Range;

use foldhash::HashSet;

use super::{
    rollups::{rollup, swap_rollups},
    writes::{SLOT_BITS, update_popularity},
};
use crate::{
    Result,
    model::time::{DAY, MINUTE, Time},
    store::{
        Counter, Rollup, Store,
        engine::Tx,
        sql::{Sql, row, sql},
    },
};

/// About how many clicks one statement deletes.
const CLICKS_PER_DELETE: i64 = 16_384;

/// Has the clicks of links that `tx` deletes erased. Not at once, because nodes may still hold some.
pub(in crate::store) async fn erase_clicks_later(tx: &mut Tx, links: &[i64]) -> Result<()> {
    let due = Time::now().plus(5 * MINUTE);
    let rows: Vec<_> = links.iter().map(|&id| row![id, due]).collect();
    tx.insert("click_erasures (link_id, due_at)", rows, "").await
}

impl Store {
    /// Deletes the single clicks before `day`. Totals stay, to the quarter hour.
    pub async fn drop_clicks_before(&self, day: i64) -> Result<()> {
        let cutoff = day * DAY;
        let old = sql!("SELECT segment FROM click_segments WHERE first_at < ?", cutoff);
        for segment in old.column::<i64>(&self.reader).await? {
            let mut tx = self.writer.begin().await?;
            Counter::Clicks.lock(&mut tx).await?;
            for statement in [
                sql!("DELETE FROM clicks WHERE segment = ? AND at < ?", segment, cutoff),
                sql!(
                    "DELETE FROM click_segments WHERE segment = ? AND last_at < ?",
                    segment,
                    cutoff
                ),
                sql!("UPDATE click_segments SET first_at = ? WHERE segment = ?", cutoff, segment),
            ] {
                statement.run(&mut tx).await?;
            }
            tx.commit().await?;
        }
        let timed =
            "SELECT id FROM click_rollups WHERE last_day < ? AND sealed AND length(times) > 0";
        for id in sql!(timed, day).column::<i64>(&self.reader).await? {
            sql!("UPDATE click_rollups SET times = NULL WHERE id = ?", id)
                .run(&self.writer)
                .await?;
        }
        sql!("DELETE FROM misses WHERE at < ?", cutoff).run(&self.writer).await?;
        self.drop_labels_before(day - 1).await
    }

    /// Deleted links whose clicks are due to be erased, and whether they have any.
    pub async fn due_erasures(&self, now: Time, limit: usize) -> Result<Vec<(i64, bool)>> {
        let due = "SELECT e.link_id, c.link_id IS NOT NULL FROM click_erasures e
                   LEFT JOIN link_counts c ON c.link_id = e.link_id WHERE e.due_at <= ? LIMIT ?";
        sql!(due, now, limit).all(&self.reader).await
    }

    /// Takes links off the list of those whose clicks are to be erased.
    pub async fn finish_erasures(&self, ids: &[i64]) -> Result<()> {
        let finish = sql!("DELETE FROM click_erasures WHERE link_id IN").list(ids.iter().copied());
        finish.run(&self.writer).await.map(drop)
    }

    /// Erases all clicks of links that share a `shard`. `without` rewrites a rollup that holds any of
    /// them, and gives `None` for one that does not. If it is cut short, calling it again finishes.
    pub async fn erase_clicks(
        &self,
        ids: &[i64],
        shard: i64,
        without: impl Fn(&Rollup) -> Result<Option<Vec<Rollup>>>,
    ) -> Result<()> {
        let open_segment = self.counter(Counter::Clicks).await? >> SLOT_BITS;
        self.erase_rows_before(open_segment, ids).await?;
        let in_shard = sql!("SELECT id FROM click_rollups WHERE shard = ?", shard);
        let mut done = HashSet::default();
        for id in in_shard.clone().column::<i64>(&self.reader).await? {
            let old = rollup(&self.reader, id).await?;
            match old.as_ref().map(&without).transpose()?.flatten() {
                Some(rest) => done.extend(self.replace_rollups(&[id], &rest).await?),
                None => done.extend([id]),
            }
        }

        // What was stored or merged meanwhile goes together with the totals, so that all three agree.
        let mut tx = self.writer.begin().await?;
        for counter in [Counter::Changes, Counter::Clicks, Counter::Rollups] {
            counter.lock(&mut tx).await?;
        }
        let end = Counter::Clicks.raise(&mut tx, 0).await?.end >> SLOT_BITS;
        delete_rows(open_segment..end + 1, ids).run(&mut tx).await?;
        sql!("DELETE FROM link_counts WHERE link_id IN").list(ids.to_vec()).run(&mut tx).await?;
        update_popularity(&mut tx, ids).await?;
        let left = in_shard.column::<i64>(&mut tx).await?;
        for id in left.into_iter().filter(|id| !done.contains(id)) {
            let old = rollup(&mut tx, id).await?;
            if let Some(rest) = old.as_ref().map(&without).transpose()?.flatten() {
                swap_rollups(&mut tx, &[id], &rest).await?;
            }
        }
        tx.commit().await
    }

    async fn erase_rows_before(&self, end: i64, ids: &[i64]) -> Result<()> {
        let sizes: Vec<(i64, i64)> = sql!("SELECT segment, (SELECT count(*) FROM clicks c")
            .then("WHERE c.segment = s.segment AND c.link_id IN")
            .list(ids.to_vec())
            .then(sql!(") FROM click_segments s WHERE segment < ? ORDER BY segment", end))
            .all(&self.reader)
            .await?;
        let mut sizes = sizes.into_iter().filter(|&(_, clicks)| clicks > 0).peekable();
        while let Some((first, mut clicks)) = sizes.next() {
            let mut last = first;
            while let Some((segment, more)) =
                sizes.next_if(|it| clicks + it.1 <= CLICKS_PER_DELETE && it.0 < first + 64)
            {
                (last, clicks) = (segment, clicks + more);
            }
            delete_rows(first..last + 1, ids).run(&self.writer).await?;
        }
        Ok(())
    }
}

/// The segments are listed, because the key serves a link only within one segment.
fn delete_rows(segments: Range<i64>, links: &[i64]) -> Sql {
    sql!("DELETE FROM clicks WHERE segment IN")
        .list(segments)
        .then("AND link_id IN")
        .list(links.to_vec())
}
