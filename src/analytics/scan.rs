//! Reads the rollups that a question needs, a bounded number at a time.

use std::{
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use super::{
    Analytics,
    rollup::{self, LARGE, SHARDS, shard_of},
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
    /// always comes whole, and as it was at one moment.
    pub(super) async fn scan<State: Send + 'static>(
        &self,
        links: &Arc<Selection>,
        times: &Range<Time>,
        mut state: State,
        count: impl Fn(&mut State, Vec<Rollup>) -> Result<()> + Clone + Send + 'static,
    ) -> Result<State> {
        let _turn = self.scans.acquire().await.map_err(Error::internal)?;
        let shards: Vec<_> = match &**links {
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
            in_hand = self.read_lot(links, days, shards, cut_days).await?;
            state = counting.await??;
        }
        tokio::task::spawn_blocking(move || count(&mut state, in_hand).map(|()| state)).await?
    }

    /// A busy day's open rollups are read one by one and cut down to `links`, so that a question
    /// about a few links takes little memory however many clicks the others have.
    async fn read_lot(
        &self,
        links: &Arc<Selection>,
        days: RangeInclusive<i64>,
        shards: &[i64],
        cut_days: [Option<i64>; 2],
    ) -> Result<Vec<Rollup>> {
        'again: loop {
            let (mut lot, large) =
                self.store.rollups(days.clone(), shards, cut_days, LARGE).await?;
            for id in large {
                let (found, links) = (self.store.rollups_by_id(&[id]).await?, links.clone());
                match &*links {
                    // It has been replaced since, so what is in hand no longer fits together.
                    _ if found.is_empty() => continue 'again,
                    Selection::AllBut(_) => lot.extend(found),
                    Selection::Only(_) => {
                        let cut = move || rollup::merge(&found, |id| links.contains(id), false);
                        lot.extend(tokio::task::spawn_blocking(cut).await??);
                    }
                }
            }
            return Ok(lot);
        }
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
