//! Stores clicks, and removes them again.

use std::ops::Range;

use foldhash::HashMap;

use super::{
    Event, Rollup, Store,
    engine::Tx,
    lock,
    misses::{Miss, insert_misses},
    raise,
    rollups::insert_rollups,
    sql::{row, sql},
};
use crate::{
    Result,
    model::{
        click::Click,
        time::{DAY, Time},
    },
};

/// A click's number is its segment followed by this many bits of slot.
pub(super) const SLOT_BITS: u32 = 16;

/// What goes into the database in one transaction.
#[derive(Clone, Debug, Default)]
pub struct ClickBatch {
    /// Rises with each batch of one writer.
    pub number: i64,
    /// Sorted by link.
    pub clicks: Vec<Click>,
    /// The same clicks, packed.
    pub rollups: Vec<Rollup>,
    /// For each link, how many people clicked without leaving details. Sorted.
    pub undetailed: Vec<(i64, i64)>,
    pub misses: Vec<Miss>,
    /// Including those that `misses` leaves out.
    pub miss_count: i64,
}

impl Store {
    /// Stores a batch, unless this writer has stored it before.
    pub async fn add_clicks(&self, writer: i64, batch: &ClickBatch) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        let end = raise(&mut tx, "clicks", batch.clicks.len() as i64).await?;
        let claim = "INSERT INTO click_writers VALUES (?, ?, ?) ON CONFLICT (writer) DO UPDATE
            SET batch = excluded.batch, at = excluded.at WHERE click_writers.batch < excluded.batch";
        if sql!(claim, writer, batch.number, Time::now()).run(&mut tx).await? == 0 {
            return Ok(());
        }
        let numbers = end - batch.clicks.len() as i64..end;
        insert_clicks(&mut tx, numbers.clone(), &batch.clicks).await?;
        count_clicks(&mut tx, batch).await?;
        insert_rollups(&mut tx, &batch.rollups).await?;
        insert_misses(&mut tx, &batch.misses, batch.miss_count).await?;
        if !numbers.is_empty() {
            // The range of click numbers, as `{"start": …, "end": …}`.
            self.announce(&mut tx, Event::Clicks, &numbers).await?;
        }
        tx.commit().await
    }

    /// The label for each hash, adding those that are new. An entry is a hash, its text, and the day
    /// of its use, or `None` for a label that is kept for good.
    pub async fn intern_labels(
        &self,
        entries: &[(i64, &str, Option<i64>)],
    ) -> Result<HashMap<i64, i64>> {
        let mut tx = self.writer.begin().await?;
        let first =
            raise(&mut tx, "labels", entries.len() as i64).await? - entries.len() as i64 + 1;
        let rows =
            entries.iter().zip(first..).map(|(&(hash, text, day), id)| row![id, hash, day, text]);
        let tail =
            "ON CONFLICT (hash) DO UPDATE SET last_day = excluded.last_day RETURNING hash, id";
        let rows: Vec<_> = rows.collect();
        let labels = tx.insert_returning("labels (id, hash, last_day, text)", rows, tail).await?;
        tx.commit().await?;
        Ok(labels.into_iter().collect())
    }

    /// The salt that all nodes use on `day`, which is `fresh` if there was none.
    pub async fn visitor_salt(&self, day: i64, fresh: &[u8]) -> Result<Vec<u8>> {
        let keep = "INSERT INTO visitor_salts VALUES (?, ?)
                    ON CONFLICT (day) DO UPDATE SET day = excluded.day RETURNING salt";
        sql!(keep, day, fresh).scalar(&self.writer).await
    }

    /// Deletes the salts of the days before `day`, and the marks of writers that are long gone.
    pub async fn close_days_before(&self, day: i64) -> Result<()> {
        sql!("DELETE FROM visitor_salts WHERE day < ?", day).run(&self.writer).await?;
        let long_ago = (day - 30) * DAY;
        sql!("DELETE FROM click_writers WHERE at < ?", long_ago).run(&self.writer).await.map(drop)
    }

    /// Brings the key that lists sort by up to date for these links.
    pub async fn refresh_popularity(&self, ids: &[i64]) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        // Keeps two nodes from locking the same rows in different orders.
        lock(&mut tx, "changes").await?;
        update_popularity(&mut tx, ids).await?;
        tx.commit().await
    }

    /// Deletes the single clicks before `day`. Totals stay, to the quarter hour.
    pub async fn drop_clicks_before(&self, day: i64) -> Result<()> {
        let cutoff = day * DAY;
        let old = sql!("SELECT segment FROM click_segments WHERE first_at < ?", cutoff);
        for segment in old.column::<i64>(&self.reader).await? {
            let mut tx = self.writer.begin().await?;
            lock(&mut tx, "clicks").await?;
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
        for statement in [
            sql!("UPDATE click_rollups SET times = NULL WHERE last_day < ?", day)
                .then("AND sealed AND length(times) > 0"),
            sql!("DELETE FROM misses WHERE at < ?", cutoff),
            sql!("DELETE FROM labels WHERE last_day < ?", day - 1),
        ] {
            statement.run(&self.writer).await?;
        }
        Ok(())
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

    /// Erases all clicks of links that share a `shard`, at once. `without` rewrites a rollup that
    /// holds any of them, and gives `None` for one that does not.
    pub async fn erase_clicks(
        &self,
        ids: &[i64],
        shard: i64,
        without: impl Fn(&Rollup) -> Result<Option<Vec<Rollup>>>,
    ) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        for counter in ["changes", "clicks", "rollups"] {
            lock(&mut tx, counter).await?;
        }
        let listed = |text| sql!(text).list(ids.iter().copied());
        listed("DELETE FROM clicks WHERE segment IN (SELECT segment FROM click_segments) AND link_id IN")
            .run(&mut tx)
            .await?;
        listed("DELETE FROM link_counts WHERE link_id IN").run(&mut tx).await?;
        update_popularity(&mut tx, ids).await?;

        let in_shard = sql!("SELECT id FROM click_rollups WHERE shard = ?", shard);
        for id in in_shard.column::<i64>(&mut tx).await? {
            let rollup =
                sql!("SELECT * FROM click_rollups WHERE id = ?", id).optional(&mut tx).await?;
            if let Some(rest) = rollup.as_ref().map(&without).transpose()?.flatten() {
                sql!("DELETE FROM click_rollups WHERE id = ?", id).run(&mut tx).await?;
                insert_rollups(&mut tx, &rest).await?;
            }
        }
        tx.commit().await
    }
}

async fn insert_clicks(tx: &mut Tx, numbers: Range<i64>, clicks: &[Click]) -> Result<()> {
    let first = numbers.start;
    let row = move |(position, click): (usize, &Click)| {
        let number = first + position as i64;
        let (segment, slot) = (number >> SLOT_BITS, number % (1 << SLOT_BITS));
        let Click { link_id, at, facets, agent, referrer, destination } = *click;
        row![segment, link_id, slot, at, facets.0.cast_signed(), agent, referrer, destination]
    };
    let into = "clicks (segment, link_id, slot, at, facets, agent, referrer, destination)";
    for start in (0..clicks.len()).step_by(8192) {
        let rows: Vec<_> = clicks.iter().enumerate().skip(start).take(8192).map(row).collect();
        tx.insert(into, rows, "").await?;
    }

    let mut spans: Vec<(i64, Time, Time)> = Vec::new();
    for (number, click) in numbers.zip(clicks) {
        match spans.last_mut() {
            Some((segment, first, last)) if *segment == number >> SLOT_BITS => {
                (*first, *last) = (click.at.min(*first), click.at.max(*last));
            }
            _ => spans.push((number >> SLOT_BITS, click.at, click.at)),
        }
    }
    let spans: Vec<_> = spans.into_iter().map(|(at, first, last)| row![at, first, last]).collect();
    let widen = "ON CONFLICT (segment) DO UPDATE SET
        first_at = CASE WHEN excluded.first_at < s.first_at THEN excluded.first_at ELSE s.first_at END,
        last_at = CASE WHEN excluded.last_at > s.last_at THEN excluded.last_at ELSE s.last_at END";
    tx.insert("click_segments AS s (segment, first_at, last_at)", spans, widen).await
}

async fn count_clicks(tx: &mut Tx, batch: &ClickBatch) -> Result<()> {
    const ADD: &str = "ON CONFLICT (link_id) DO UPDATE SET clicks = c.clicks + excluded.clicks,
        bots = c.bots + excluded.bots, undetailed = c.undetailed + excluded.undetailed";
    let counts = |clicks: &[Click]| {
        let bots = clicks.iter().filter(|click| click.facets.is_bot()).count();
        row![clicks[0].link_id, clicks.len() - bots, bots]
    };
    let detailed: Vec<_> =
        batch.clicks.chunk_by(|a, b| a.link_id == b.link_id).map(counts).collect();
    tx.insert("link_counts AS c (link_id, clicks, bots)", detailed, ADD).await?;
    let undetailed: Vec<_> =
        batch.undetailed.iter().map(|&(id, count)| row![id, count, count]).collect();
    tx.insert("link_counts AS c (link_id, clicks, undetailed)", undetailed, ADD).await
}

async fn update_popularity(tx: &mut Tx, ids: &[i64]) -> Result<()> {
    let update = "UPDATE url_mappings
        SET popularity = coalesce((SELECT clicks FROM link_counts WHERE link_id = url_mappings.id), 0)
        WHERE id IN";
    sql!(update).list(ids.iter().copied()).run(tx).await.map(drop)
}
