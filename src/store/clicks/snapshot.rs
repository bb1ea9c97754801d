//! Reads clicks as they were at one moment, however many statements that takes and whatever is merged
//! meanwhile.

use std::ops::{Range, RangeInclusive};

use super::{
    blocks::{Block, Depth, read_blocks},
    erasure::Erasure,
    heads::{BlockHead, heads_where, touching},
    sums::{SumsHead, SumsParts},
    waiting::ARE_WAITING,
};
use crate::{
    Error, Result,
    model::time::Time,
    store::{
        Counter, Store,
        engine::Tx,
        sql::{Sql, sql},
    },
};

/// Holds one of the readers' connections. Ask the store for nothing else while it lives.
pub struct Snapshot(pub(super) Tx);

impl Store {
    pub(crate) async fn click_snapshot(&self) -> Result<Snapshot> {
        self.reader.snapshot().await.map(Snapshot)
    }
}

fn overlapping(times: &Range<Time>, links: &RangeInclusive<i64>) -> Sql {
    sql!("first_at < ? AND last_at >= ? AND", times.end, times.start).then(touching(links))
}

impl Snapshot {
    /// The open and sealed blocks that may hold clicks on `links` within `times`, without those that
    /// are included in one of `sums`.
    pub async fn heads(
        &mut self,
        times: &Range<Time>,
        links: &RangeInclusive<i64>,
        sums: &[SumsHead],
    ) -> Result<Vec<BlockHead>> {
        let mut select = heads_where(sql!("stage IN ('open', 'sealed') AND"));
        if !sums.is_empty() {
            select = select.then("sums_id NOT IN").list(sums.iter().map(|it| it.id)).then("AND");
        }
        select.then(overlapping(times, links)).all(&mut self.0).await
    }

    /// The open blocks that may hold clicks on `links` within `times`.
    pub async fn open_heads(
        &mut self,
        times: &Range<Time>,
        links: &RangeInclusive<i64>,
    ) -> Result<Vec<BlockHead>> {
        heads_where(sql!("stage = 'open' AND"))
            .then(overlapping(times, links))
            .all(&mut self.0)
            .await
    }

    /// The blocks of the log that may hold clicks within `times`.
    pub async fn logged_heads(&mut self, times: &Range<Time>) -> Result<Vec<BlockHead>> {
        let of_any_link = overlapping(times, &(i64::MIN..=i64::MAX));
        heads_where(sql!("stage = 'log' AND")).then(of_any_link).all(&mut self.0).await
    }

    /// Sums that may include clicks on `links` within `times`: as many as one statement can name.
    pub async fn sums_heads(
        &mut self,
        times: &Range<Time>,
        links: &RangeInclusive<i64>,
    ) -> Result<Vec<SumsHead>> {
        let select =
            sql!("SELECT id, first_at, last_at, low_link, high_link FROM click_sums WHERE");
        select.then(overlapping(times, links)).then("LIMIT 16384").all(&mut self.0).await
    }

    /// Blocks that together hold each click with one of these IDs once: those of the log if it reaches
    /// back far enough, since they are in about the order of the IDs.
    pub async fn heads_with_clicks(&mut self, ids: &Range<i64>) -> Result<Vec<BlockHead>> {
        let is_logged = Counter::ClickLogStart.read(&mut self.0).await? <= ids.start;
        heads_where(sql!(if is_logged { "stage = 'log'" } else { "stage IN ('open', 'sealed')" }))
            .then(sql!("AND first_click < ? AND last_click >= ?", ids.end, ids.start))
            .all(&mut self.0)
            .await
    }

    /// Where the log starts. Until it first drops a click, those from before there was one count too.
    pub async fn first_click_of_feed(&mut self) -> Result<i64> {
        let start = Counter::ClickLogStart.read(&mut self.0).await?;
        Ok(if start == Counter::ClicksBeforeLog.read(&mut self.0).await? { 0 } else { start })
    }

    /// The ID that the next click will get.
    pub async fn next_click_id(&mut self) -> Result<i64> {
        Counter::Clicks.read(&mut self.0).await
    }

    pub async fn blocks(&mut self, heads: &[BlockHead], depth: Depth) -> Result<Vec<Block>> {
        if heads.is_empty() {
            return Ok(Vec::new());
        }
        let blocks = read_blocks(&mut self.0, heads, depth).await?;
        blocks.ok_or_else(|| Error::internal("a block of clicks has a head but no parts"))
    }

    pub async fn sums(&mut self, heads: &[SumsHead], breakdowns: bool) -> Result<Vec<SumsParts>> {
        if heads.is_empty() {
            return Ok(Vec::new());
        }
        let select =
            sql!(if breakdowns { "SELECT timeline, breakdowns" } else { "SELECT timeline" });
        let select = select.then("FROM click_sum_parts WHERE id IN");
        select.list(heads.iter().map(|head| head.id)).all(&mut self.0).await
    }

    /// The erasures that are not done yet, by link, without those of links that never had a click.
    pub async fn erasures(&mut self) -> Result<Vec<Erasure>> {
        let select = "SELECT link_id, before_click, deleted FROM click_erasures e
            WHERE before_click > 0
            OR EXISTS (SELECT 1 FROM link_counts c WHERE c.link_id = e.link_id) OR";
        sql!(select).then(ARE_WAITING).then("ORDER BY link_id").all(&mut self.0).await
    }
}
