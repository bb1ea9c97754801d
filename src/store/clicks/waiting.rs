//! Totals that are stored, but not yet added to `link_counts`.
//!
//! Updating a row for each link costs more than storing the clicks does. So a batch with very many links
//! stores its totals as one value, and those of several seconds are added up before they reach the rows.
//! A value never changes: it is swapped for others, or deleted in the transaction that adds it.

use itertools::Itertools;
use tokio::task::spawn_blocking;

use super::totals::{LinkTotal, add_totals};
use crate::{
    Result,
    store::{
        Counter, Store,
        engine::Tx,
        fitting,
        sql::{row, sql},
    },
};

/// While this holds, a link without a row in `link_counts` may have clicks all the same.
pub(super) const ARE_WAITING: &str = "EXISTS (SELECT 1 FROM waiting_totals)";

/// The totals of fewer links are not worth keeping waiting.
const MIN_LINKS: usize = 2000;

/// A new link waits while the totals of this many are added.
const LINKS_PER_STEP: usize = 8192;

/// The most that is merged at once.
const MERGE_BYTES: usize = 8 << 20;

/// For each link in rising order: how far its ID is from the last, its people and its bots.
fn pack(totals: impl IntoIterator<Item = LinkTotal>) -> Vec<u8> {
    let mut last = 0;
    totals.into_iter().fold(Vec::new(), |bytes, LinkTotal { link_id, clicks, bots, .. }| {
        let step = link_id.wrapping_sub(std::mem::replace(&mut last, link_id));
        postcard::to_extend(&(step, clicks, bots), bytes).expect("numbers fit in a vector")
    })
}

fn unpack(mut bytes: &[u8]) -> impl Iterator<Item = LinkTotal> {
    let mut link_id = 0_i64;
    std::iter::from_fn(move || {
        let (step, clicks, bots);
        ((step, clicks, bots), bytes) = postcard::take_from_bytes(bytes).ok()?;
        link_id = link_id.wrapping_add(step);
        Some(LinkTotal { link_id, clicks, bots, undetailed: 0 })
    })
}

/// The same totals with each link once, cut into steps.
fn merge(values: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let sorted = values.iter().map(|it| unpack(it)).kmerge_by(|a, b| a.link_id < b.link_id);
    let summed = sorted.coalesce(|a, b| match a.link_id == b.link_id {
        true => Ok(LinkTotal { clicks: a.clicks + b.clicks, bots: a.bots + b.bots, ..a }),
        false => Err((a, b)),
    });
    summed.chunks(LINKS_PER_STEP).into_iter().map(pack).collect()
}

async fn insert(tx: &mut Tx, value: Vec<u8>) -> Result<i64> {
    let id = rand::random();
    tx.insert("waiting_totals (id, totals)", [row![id, value]], "").await.map(|()| id)
}

pub(super) fn are_worth_waiting(totals: &[LinkTotal]) -> bool {
    totals.len() >= MIN_LINKS && totals.iter().all(|total| total.undetailed == 0)
}

/// `totals` are sorted by link.
pub(super) async fn keep_waiting(tx: &mut Tx, totals: Vec<LinkTotal>) -> Result<()> {
    insert(tx, pack(totals)).await.map(drop)
}

/// Drops what waits for one link. The transaction must hold [`Counter::Clicks`].
pub(super) async fn forget_waiting(tx: &mut Tx, link: i64) -> Result<()> {
    for id in sql!("SELECT id FROM waiting_totals").column::<i64>(&mut *tx).await? {
        let value: Vec<u8> =
            sql!("SELECT totals FROM waiting_totals WHERE id = ?", id).scalar(&mut *tx).await?;
        if unpack(&value).any(|total| total.link_id == link) {
            sql!("DELETE FROM waiting_totals WHERE id = ?", id).run(&mut *tx).await?;
            insert(tx, pack(unpack(&value).filter(|total| total.link_id != link))).await?;
        }
    }
    Ok(())
}

impl Store {
    /// Merges waiting totals into steps for [`Store::add_waiting_totals`]. Also says whether some were
    /// left out, for want of room or because another process changed them meanwhile.
    pub(crate) async fn merge_waiting_totals(&self) -> Result<(Vec<i64>, bool)> {
        let sizes = sql!("SELECT id, CAST(length(totals) AS BIGINT) FROM waiting_totals");
        let sizes: Vec<(i64, i64)> = sizes.all(&self.quick).await?;
        let count = fitting(sizes.iter().map(|it| it.1), MERGE_BYTES);
        let ids = Vec::from_iter(sizes.iter().take(count).map(|it| it.0));
        if sizes.len() < 2 {
            return Ok((ids, false));
        }
        let values = sql!("SELECT totals FROM waiting_totals WHERE id IN").list(ids.clone());
        let values = values.column(&self.reader).await?;
        let merged = spawn_blocking(move || merge(&values)).await?;

        let mut tx = self.writer.begin().await?;
        Counter::Clicks.lock(&mut tx).await?;
        let delete = sql!("DELETE FROM waiting_totals WHERE id IN").list(ids);
        if delete.run(&mut tx).await? < count as u64 {
            return Ok((Vec::new(), true));
        }
        let mut steps = Vec::new();
        for value in merged {
            steps.push(insert(&mut tx, value).await?);
        }
        tx.commit().await.map(|()| (steps, count < sizes.len()))
    }

    /// Returns the links whose totals rose. `None` means that another process took the step.
    pub(crate) async fn add_waiting_totals(&self, step: i64) -> Result<Option<Vec<i64>>> {
        let mut tx = self.writer.begin().await?;
        Counter::Clicks.lock(&mut tx).await?;
        let take = sql!("DELETE FROM waiting_totals WHERE id = ? RETURNING totals", step);
        let Some(value) = take.column::<Vec<u8>>(&mut tx).await?.pop() else { return Ok(None) };
        let totals = Vec::from_iter(unpack(&value));
        add_totals(&mut tx, &totals).await?;
        tx.commit().await.map(|()| Some(totals.iter().map(|total| total.link_id).collect()))
    }
}
