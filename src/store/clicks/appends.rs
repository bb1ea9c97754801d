//! Stores batches of clicks, and keeps what their writers need between batches.

use std::ops::Range;

use super::{
    misses::{Miss, insert_misses},
    rollups::insert_rollups,
};
use crate::{
    Result,
    model::{
        click::Click,
        time::{DAY, Time},
    },
    store::{
        Counter, Event, Rollup, Store,
        engine::Tx,
        sql::{row, sql},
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
        let numbers = Counter::Clicks.raise(&mut tx, batch.clicks.len()).await?;
        let claim = "INSERT INTO click_writers VALUES (?, ?, ?) ON CONFLICT (writer) DO UPDATE
            SET batch = excluded.batch, at = excluded.at WHERE click_writers.batch < excluded.batch";
        if sql!(claim, writer, batch.number, Time::now()).run(&mut tx).await? == 0 {
            return Ok(());
        }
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
        Counter::Changes.lock(&mut tx).await?;
        update_popularity(&mut tx, ids).await?;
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

pub(super) async fn update_popularity(tx: &mut Tx, ids: &[i64]) -> Result<()> {
    let update = "UPDATE url_mappings
        SET popularity = coalesce((SELECT clicks FROM link_counts WHERE link_id = url_mappings.id), 0)
        WHERE id IN";
    sql!(update).list(ids.iter().copied()).run(tx).await.map(drop)
}
