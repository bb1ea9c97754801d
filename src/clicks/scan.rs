//! Reads the rollups that a question needs, a bounded number at a time.

use std::{ops::Range, sync::Arc};

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::{runtime::Handle, sync::SemaphorePermit, task::spawn_blocking};

use super::{
    Clicks,
    rollup::{self, LARGE, MAX_MERGED, QUARTER, SHARDS, SPAN_DAYS, shard_of, span_of},
};
use crate::{
    Error, Result,
    model::time::Time,
    store::{Rollup, RollupRange, Selection},
};

/// Shards of one span are read together up to about this many clicks.
const CLICKS_PER_READ: i64 = 200_000;

impl Clicks {
    /// Counting takes time and memory that redirects must not miss, so few questions run at once.
    pub(crate) async fn turn(&self) -> Result<SemaphorePermit<'_>> {
        self.questions.acquire().await.map_err(Error::internal)
    }

    /// Feeds `count` with every rollup that can hold clicks on `links` within `times`. A day's shard
    /// always comes whole, and as it was at one moment.
    pub(crate) async fn scan<State: Send + 'static>(
        &self,
        links: &Arc<Selection>,
        times: &Range<Time>,
        mut state: State,
        count: impl Fn(&mut State, Vec<Rollup>) -> Result<()> + Clone + Send + 'static,
    ) -> Result<State> {
        let shards: Vec<_> = match &**links {
            Selection::Only(ids) => {
                (0..SHARDS).filter(|&shard| ids.iter().any(|&id| shard_of(id) == shard)).collect()
            }
            Selection::AllBut(_) => (0..SHARDS).collect(),
        };
        let (first, last) = (times.start.day(), times.end.plus(-1).day());
        let whole = RollupRange { days: span_of(first)..=last, reaching: first, shards };
        let lots = lots(&whole, &self.store.rollup_sizes(&whole).await?);
        let cut_days = [times.start, times.end].map(|it| (it.0 % QUARTER != 0).then_some(it.day()));

        // With cores to spare, two lots are read at a time, and meanwhile the one before is counted.
        // On one core, those threads would only keep redirects waiting.
        let spare_cores = Handle::current().metrics().num_workers() > 1;
        let read = |lot| async move { self.read_lot(links, &lot, cut_days).await };
        let mut lots = stream::iter(lots).map(read).buffered(1 + usize::from(spare_cores)).boxed();
        let mut next = lots.try_next().await?;
        while let Some(lot) = next {
            let count = count.clone();
            let counting = spawn_blocking(move || count(&mut state, lot).map(|()| state));
            let counted;
            (counted, next) = match spare_cores {
                true => tokio::try_join!(async { counting.await? }, lots.try_next())?,
                false => (counting.await??, lots.try_next().await?),
            };
            state = counted;
        }
        Ok(state)
    }

    /// A busy day's open rollups are read one by one and cut down to `links`, so that a question
    /// about a few links takes little memory however many clicks the others have.
    async fn read_lot(
        &self,
        links: &Arc<Selection>,
        range: &RollupRange,
        cut_days: [Option<i64>; 2],
    ) -> Result<Vec<Rollup>> {
        'again: loop {
            let (mut lot, large) = self.store.rollups(range, cut_days, LARGE).await?;
            for id in large {
                let (found, links) = (self.store.rollups_by_id(&[id]).await?, links.clone());
                match &*links {
                    // It has been replaced since, so what is in hand no longer fits together.
                    _ if found.is_empty() => continue 'again,
                    Selection::AllBut(_) => lot.extend(found),
                    Selection::Only(_) => {
                        let cut = move || rollup::merge(&found, |id| links.contains(id), false);
                        lot.extend(spawn_blocking(cut).await??);
                    }
                }
            }
            return Ok(lot);
        }
    }
}

/// Cuts a range into reads, none of which splits rollups that a merge could join meanwhile: a span's
/// shard is read at once, unless it is far too large to be merged and so is read day by day.
fn lots(whole: &RollupRange, sizes: &[(i64, i64, i64)]) -> Vec<RollupRange> {
    let lot = |days, shards| RollupRange { days, shards, reaching: whole.reaching };
    let mut lots = Vec::new();
    for sizes in sizes.chunk_by(|a, b| span_of(a.0) == span_of(b.0)) {
        let span = span_of(sizes[0].0);
        let days = span..=*whole.days.end().min(&(span + SPAN_DAYS - 1));
        let (mut together, mut clicks) = (Vec::new(), 0);
        for &shard in &whole.shards {
            let of_shard = sizes.iter().filter(|size| size.1 == shard);
            let size: i64 = of_shard.clone().map(|size| size.2).sum();
            if size > 2 * MAX_MERGED {
                lots.extend(of_shard.map(|&(day, ..)| lot(day..=day, vec![shard])));
                continue;
            }
            together.push(shard);
            clicks += size;
            if clicks >= CLICKS_PER_READ {
                lots.push(lot(days.clone(), std::mem::take(&mut together)));
                clicks = 0;
            }
        }
        lots.extend((clicks > 0).then(|| lot(days, together)));
    }
    lots
}
