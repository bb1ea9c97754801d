//! Keeps stored clicks in shape: merges rollups, seals past days, and erases what must go.

use std::collections::BTreeMap;

use super::{
    Clicks,
    rollup::{self, Directory, LARGE, MAX_MERGED, shard_of, span_of},
};
use crate::{
    Result,
    model::time::{MINUTE, Time},
    store::{Rollup, RollupHead},
};

/// Rollups of about one size are merged when there are this many, so a click is rewritten only a
/// few times.
const MERGE_AT: usize = 16;

/// How long after a day's end its last clicks may still arrive and be matched to their visitors.
const GRACE: i64 = 15 * MINUTE;

impl Clicks {
    /// Merges small rollups, seals the days that are over, and merges the days of spans that are.
    /// Any number of nodes may run this at once, and it may stop anywhere: each step swaps rollups
    /// for their merger, or does nothing.
    pub async fn compact(&self, now: Time) -> Result<()> {
        let today = now.plus(-GRACE).day();
        let over = self.store.rollups_to_seal(today).await?;
        if !over.is_empty() {
            for group in grouped(over, |head| (head.day, 0)) {
                self.merge(&group, true).await?;
            }
            let sealed = self.store.sealed_rollups(span_of(today)).await?;
            for group in grouped(sealed, |head| (span_of(head.day), 0)) {
                if group.len() > 1 && group.iter().map(|it| it.size).sum::<i64>() <= MAX_MERGED {
                    self.merge(&group, true).await?;
                }
            }
        }
        let small = self.store.small_rollups(LARGE).await?;
        let day_and_size = |it: &RollupHead| (it.day, (it.size * 4).max(1).ilog(MERGE_AT as i64));
        for group in grouped(small, day_and_size).filter(|group| group.len() >= MERGE_AT) {
            // In turn with the writer: together they would take two thirds of a core from redirects.
            let _turn = self.writer.lock().await;
            self.merge(&group, false).await?;
        }
        Ok(())
    }

    async fn merge(&self, group: &[RollupHead], seal: bool) -> Result<()> {
        let ids = &Vec::from_iter(group.iter().map(|head| head.id));
        let old = self.store.rollups_by_id(ids).await?;
        let new =
            tokio::task::spawn_blocking(move || rollup::merge(&old, |_| true, seal)).await??;
        self.store.replace_rollups(ids, new.as_slice()).await.map(drop)
    }

    /// Deletes past salts, the clicks of deleted links, and single clicks past their retention.
    pub async fn expire(&self, now: Time) -> Result<()> {
        self.store.close_days_before(now.plus(-GRACE).day()).await?;
        while let due = self.store.due_erasures(now, 4096).await?
            && !due.is_empty()
        {
            let clicked = due.iter().filter(|(_, has_clicks)| *has_clicks);
            self.erase_all(clicked.map(|&(id, _)| id).collect()).await?;
            self.store.finish_erasures(&Vec::from_iter(due.iter().map(|it| it.0))).await?;
        }
        match self.retention_days {
            Some(days) => self.store.drop_clicks_before(now.day() - i64::from(days.get())).await,
            None => Ok(()),
        }
    }

    /// Erases every click of a link, with its totals.
    pub async fn erase(self: &std::sync::Arc<Self>, id: i64) -> Result<()> {
        self.flush().await?;
        // As a task, it is not left half done by a caller who hangs up.
        let this = self.clone();
        tokio::spawn(async move { this.erase_all(vec![id]).await }).await?
    }

    async fn erase_all(&self, mut ids: Vec<i64>) -> Result<()> {
        ids.sort_unstable_by_key(|&id| (shard_of(id), id));
        for ids in ids.chunk_by(|&a, &b| shard_of(a) == shard_of(b)) {
            let erased = |id: i64| ids.binary_search(&id).is_ok();
            let without = |old: &Rollup| {
                if !Directory::of(old)?.runs().any(|(id, _)| erased(id)) {
                    return Ok(None);
                }
                let rest = rollup::merge(std::slice::from_ref(old), |id| !erased(id), old.sealed)?;
                Ok(Some(Vec::from_iter(rest)))
            };
            self.store.erase_clicks(ids, shard_of(ids[0]), without).await?;
        }
        Ok(())
    }
}

/// The rollups that share a shard and a key.
fn grouped(
    heads: Vec<RollupHead>,
    key: impl Fn(&RollupHead) -> (i64, u32),
) -> impl Iterator<Item = Vec<RollupHead>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for head in heads {
        groups.entry((key(&head), head.shard)).or_default().push(head);
    }
    groups.into_values()
}
