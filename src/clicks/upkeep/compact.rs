//! Merges the blocks of days that are still getting clicks, and seals the days that are over.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::atomic::Ordering,
};

use super::plan;
use crate::{
    Kind, Result,
    clicks::{
        blocks::{FIRST, KIND, Table, span_of},
        service::Clicks,
    },
    model::time::{DAY, MINUTE, Time},
    store::{BlockHead, SortKey, Stage},
};

/// How long after a day's end its last clicks may still arrive and be matched to their visitors.
const GRACE: i64 = 15 * MINUTE;

/// The start of the first day that is not over.
pub(super) fn open_from(now: Time) -> Time {
    Time(now.plus(-GRACE).day() * DAY)
}

impl Clicks {
    /// Merges the blocks that the latest clicks went into, if this node has stored any.
    pub async fn merge_new_blocks(&self, now: Time) -> Result<()> {
        if self.is_upgraded.load(Ordering::Relaxed) && self.has_grown.swap(false, Ordering::Relaxed)
        {
            let _round = self.upkeep.lock().await;
            self.tend_growing_days(now, false).await?;
        }
        Ok(())
    }

    /// Does all the merging, sealing and summing that is due. A day that fails holds up no other.
    pub async fn compact(&self, now: Time) -> Result<()> {
        if !self.is_upgraded.load(Ordering::Relaxed) {
            return Ok(());
        }
        let _round = self.upkeep.lock().await;
        let mut stuck = self.tend_growing_days(now, true).await?;

        // A span that is over is kept in one order, and until then each of its days is.
        let open_span = span_of(open_from(now)).start;
        let period = |head: &BlockHead| match head.first_at < open_span {
            true => span_of(head.first_at),
            false => Time(head.first_at.day() * DAY)..Time((head.first_at.day() + 1) * DAY),
        };
        let unsummed = self.store.blocks_without_sums(open_span).await?;
        let periods = BTreeSet::from_iter(unsummed.iter().map(period).map(|it| (it.start, it.end)));
        for (start, end) in periods {
            let outcome = self.order_and_sum(start..end, open_span).await;
            self.note_failure(outcome, start.day(), &mut stuck).await?;
        }
        self.metrics.clicks.stuck_days.set(stuck.len() as u64);
        Ok(())
    }

    /// Returns the days that failed.
    async fn tend_growing_days(&self, now: Time, seal: bool) -> Result<BTreeSet<i64>> {
        let mut days = BTreeMap::<_, Vec<_>>::new();
        for head in self.store.growing_blocks(self.limits.of_small().clicks).await? {
            days.entry((head.first_at.day(), head.stage)).or_default().push(head);
        }
        let mut stuck = BTreeSet::new();
        for ((day, stage), heads) in days {
            let outcome = match stage == Stage::Open && day < open_from(now).day() {
                true if seal => self.seal(heads).await,
                true => continue,
                false => self.merge_alike(heads).await,
            };
            self.note_failure(outcome, day, &mut stuck).await?;
        }
        Ok(stuck)
    }

    /// Passes on only a failure of the database itself, which every other day would meet too.
    async fn note_failure(
        &self,
        outcome: Result<()>,
        day: i64,
        stuck: &mut BTreeSet<i64>,
    ) -> Result<()> {
        let Err(error) = outcome else { return Ok(()) };
        if error.kind == Kind::Unavailable && self.store.ping().await.is_err() {
            return Err(error);
        }
        if stuck.insert(day) && stuck.len() as u64 > self.metrics.clicks.stuck_days.get() {
            self.metrics.clicks.stuck_days.set(stuck.len() as u64);
            let day = Time(day * DAY).timestamp().strftime("%F");
            tracing::error!(%day, %error, "cannot merge a day's clicks; will keep trying");
        }
        Ok(())
    }

    async fn merge_alike(&self, mut heads: Vec<BlockHead>) -> Result<()> {
        while let Some((some, level)) = plan::alike(&heads, self.limits)
            && self.merge(&mut heads, &some, level).await?
        {}
        Ok(())
    }

    /// Turns a day's visitor hashes into marks on the first visits. Once its blocks are in order, a
    /// visitor's earlier clicks can only be in the block before, so they are sealed from the last on.
    async fn seal(&self, mut heads: Vec<BlockHead>) -> Result<()> {
        let (limits, step) = (self.limits, self.limits.of_step());
        if step.fitting(&heads) < heads.len() && !self.put_in_order(&mut heads).await? {
            return Ok(());
        }
        while !heads.is_empty() {
            let last = heads.split_off(heads.len() - step.fitting(heads.iter().rev()));
            let previous = heads.last().map(BlockHead::high);
            let seal = move |table: &mut Table| {
                mark_first_visits(table, previous);
                table.pack(Stage::Sealed, limits, |_| true)
            };
            if self.rewrite(&last, 0, seal).await?.is_none() {
                break;
            }
        }
        Ok(())
    }
}

/// `previous` is the key of the click before the table's first.
fn mark_first_visits(table: &mut Table, previous: Option<SortKey>) {
    let mut previous = previous.map(|key| (key.link, key.visitor));
    for position in table.sorted(Stage::Open, |row| row.visitor != 0) {
        let row = table.rows[position as usize];
        if previous.replace((row.link, row.visitor)) != Some((row.link, row.visitor)) {
            table.set(KIND, position as usize, FIRST);
        }
    }
}
