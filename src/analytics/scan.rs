//! Reads the rollups that a question needs, a bounded number at a time.

use std::ops::{Range, RangeInclusive};

use super::{
    Analytics,
    rollup::{SHARDS, shard_of},
};
use crate::{
    Error, Result,
    model::time::{DAY, Time},
    store::{Rollup, Selection},
};

/// About this many clicks are in memory at a time, unless one shard has more in a day.
const CLICKS_PER_READ: i64 = 200_000;

impl Analytics {
    /// Feeds `count` with every rollup that can hold clicks on `links` within `times`. A day's shard
    /// is always read in one statement, so a merge that runs meanwhile cannot be seen half done.
    pub(super) async fn scan<State: Send + 'static>(
        &self,
        links: &Selection,
        times: &Range<Time>,
        mut state: State,
        count: impl Fn(&mut State, Vec<Rollup>) -> Result<()> + Clone + Send + 'static,
    ) -> Result<State> {
        let _turn = self.scans.acquire().await.map_err(Error::internal)?;
        let shards: Vec<_> = match links {
            Selection::Only(ids) => {
                (0..SHARDS).filter(|&shard| ids.iter().any(|&id| shard_of(id) == shard)).collect()
            }
            Selection::AllBut(_) => (0..SHARDS).collect(),
        };
        let days =
            self.store.rollup_days(times.start.day()..=times.end.plus(-1).day(), &shards).await?;
        let cut_days =
            [times.start, times.end].map(|time| (time.0 % DAY != 0).then_some(time.day()));

        // One lot is counted while the next is read.
        let mut in_hand = Vec::new();
        for (days, shards) in reads(&days, &shards) {
            let count = count.clone();
            let counting =
                tokio::task::spawn_blocking(move || count(&mut state, in_hand).map(|()| state));
            in_hand = self.store.rollups(days, shards, cut_days).await?;
            state = counting.await??;
        }
        tokio::task::spawn_blocking(move || count(&mut state, in_hand).map(|()| state)).await?
    }
}

/// Joins quiet days into one read, and splits a busy one by shard.
fn reads<'a>(days: &[(i64, i64)], shards: &'a [i64]) -> Vec<(RangeInclusive<i64>, &'a [i64])> {
    let mut reads: Vec<(RangeInclusive<i64>, &[i64])> = Vec::new();
    let mut room = 0;
    for &(day, clicks) in days {
        match reads.last_mut() {
            Some((days, _)) if clicks <= room => *days = *days.start()..=day,
            _ if clicks > CLICKS_PER_READ => {
                reads.extend(shards.chunks(1).map(|shard| (day..=day, shard)));
                room = 0;
            }
            _ => {
                reads.push((day..=day, shards));
                room = CLICKS_PER_READ;
            }
        }
        room -= clicks;
    }
    reads
}
