//! Counts clicks: from stored sums where those cover just what is wanted, and otherwise from blocks.

use std::collections::VecDeque;

use tokio::{runtime::Handle, task::spawn_blocking};

use super::{
    counts::{Counts, Quarter},
    matching::{cuts_a_quarter, depth_for, is_within},
    reader::ClickReader,
    selection::Selection,
    tally::Tally,
};
use crate::{
    Result,
    model::click::{dimension::DIMENSIONS, filter::ClickFilter},
    store::{Block, BlockHead, SumsHead, SumsParts},
};

/// How many rows of sums one statement reads.
const SUMS_PER_READ: usize = 8;

/// What is left to read, each sorted by its lowest link.
struct Unread<'a> {
    sums: &'a [SumsHead],
    blocks: &'a [BlockHead],
}

/// What was read together.
struct Portion {
    sums: Vec<SumsParts>,
    blocks: Vec<Block>,
}

impl ClickReader {
    /// A timeline, every breakdown, and the top links.
    pub async fn count(&mut self, filter: &ClickFilter) -> Result<Counts> {
        let mut tally = self.tally(Tally::with_breakdowns(), filter).await?;
        let mut breakdowns = tally.breakdowns.take().unwrap_or_default();
        let top_links = std::mem::take(&mut breakdowns.links).top();
        if breakdowns.values.values().any(|values| values.has_forgotten) {
            breakdowns.values.values_mut().for_each(|values| values.keep_only_the_values());
            let again = Tally { breakdowns: Some(breakdowns), ..Tally::default() };
            breakdowns = self.tally(again, filter).await?.breakdowns.unwrap_or_default();
        }
        let quarters = self.mark_first_visits(tally, filter).await?.quarters();
        let people = quarters.iter().map(|quarter| quarter.clicks).sum();
        let breakdowns = DIMENSIONS.iter().map(|dimension| {
            breakdowns.values.entry(dimension.field()).or_default().breakdown(dimension, people)
        });
        Ok(Counts { breakdowns: breakdowns.collect(), quarters, top_links })
    }

    /// The quarter hours that have clicks, in order.
    pub async fn timeline(&mut self, filter: &ClickFilter) -> Result<Vec<Quarter>> {
        let tally = self.tally(Tally::default(), filter).await?;
        Ok(self.mark_first_visits(tally, filter).await?.quarters())
    }

    async fn tally(&mut self, mut tally: Tally, filter: &ClickFilter) -> Result<Tally> {
        let (links, breakdowns) = (self.selection.extent(), tally.breakdowns.is_some());
        let mut sums = match filter.values.is_empty() && !filter.without_bots {
            true => self.snapshot.sums_heads(&filter.times, &links).await?,
            false => Vec::new(),
        };
        sums.retain(|it| {
            let is_cut = cuts_a_quarter(&filter.times, it.first_at, it.last_at);
            (is_within(&filter.times, it.first_at, it.last_at) || !breakdowns && !is_cut)
                && self.selection.covers(&(it.low_link..=it.high_link))
        });
        let mut blocks = self.snapshot.heads(&filter.times, &links, &sums).await?;
        blocks.retain(|head| self.selection.touches(&head.links()));
        sums.sort_unstable_by_key(|head| head.low_link);
        blocks.sort_unstable_by_key(|head| head.low_link);

        // With cores to spare, two portions are counted while the next is read. On one core, those
        // threads would only keep redirects waiting.
        let ahead = if Handle::current().metrics().num_workers() > 1 { 2 } else { 0 };
        let (mut unread, mut counting) = (Unread { sums: &sums, blocks: &blocks }, VecDeque::new());
        loop {
            let portion = self.next_portion(&mut unread, filter, breakdowns).await?;
            let left_running = if portion.is_some() { ahead } else { 0 };
            if let Some(portion) = portion {
                let (selection, filter) = (self.selection.clone(), filter.clone());
                let next_link = unread.lowest_link().unwrap_or(i64::MAX);
                let count = move || portion.tally(breakdowns, &selection, &filter);
                counting.push_back((spawn_blocking(count), next_link));
            } else if counting.is_empty() {
                return Ok(tally);
            }
            while counting.len() > left_running
                && let Some((counted, next_link)) = counting.pop_front()
            {
                tally.absorb(counted.await??);
                tally.breakdowns.iter_mut().for_each(|it| it.links.complete_below(next_link));
            }
        }
    }

    /// Reads some sums or some blocks, whichever have the lower links.
    async fn next_portion(
        &mut self,
        unread: &mut Unread<'_>,
        filter: &ClickFilter,
        breakdowns: bool,
    ) -> Result<Option<Portion>> {
        let Some(lowest) = unread.lowest_link() else { return Ok(None) };
        let (mut sums, mut blocks): (&[_], &[_]) = (&[], &[]);
        if unread.sums.first().is_some_and(|first| first.low_link == lowest) {
            (sums, unread.sums) = unread.sums.split_at(unread.sums.len().min(SUMS_PER_READ));
        } else {
            let count = self.limits.of_step().fitting(unread.blocks);
            (blocks, unread.blocks) = unread.blocks.split_at(count);
        }
        Ok(Some(Portion {
            sums: self.snapshot.sums(sums, breakdowns).await?,
            blocks: self.snapshot.blocks(blocks, depth_for(&filter.times, blocks)).await?,
        }))
    }
}

impl Portion {
    fn tally(self, breakdowns: bool, selection: &Selection, filter: &ClickFilter) -> Result<Tally> {
        let mut tally = if breakdowns { Tally::with_breakdowns() } else { Tally::default() };
        self.sums.iter().try_for_each(|sums| tally.add_sums(sums, &filter.times))?;
        self.blocks.iter().try_for_each(|block| tally.add_block(block, selection, filter))?;
        Ok(tally)
    }
}

impl Unread<'_> {
    fn lowest_link(&self) -> Option<i64> {
        let sums = self.sums.first().map(|head| head.low_link);
        sums.into_iter().chain(self.blocks.first().map(|head| head.low_link)).min()
    }
}
