//! Counts clicks: from stored sums where those cover just what is wanted, and otherwise from blocks.

use tokio::{runtime::Handle, task::spawn_blocking};

use super::{
    counts::{Counts, Quarter},
    matching::{cuts_a_quarter, depth_for, is_within},
    reader::ClickReader,
    tally::Tally,
};
use crate::{
    Error, Result,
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

/// What was read together, and the lowest link of all that is left.
struct Portion {
    sums: Vec<SumsParts>,
    blocks: Vec<Block>,
    next_link: i64,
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
            let values = breakdowns.values.remove(&dimension.number).unwrap_or_default();
            values.breakdown(dimension, people)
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

        // With a core to spare, the next portion is read while one is counted. On one core, that
        // thread would only keep redirects waiting.
        let spare_core = Handle::current().metrics().num_workers() > 1;
        let mut unread = Unread { sums: &sums, blocks: &blocks };
        let mut next = self.next_portion(&mut unread, filter, breakdowns).await?;
        while let Some(portion) = next {
            let (selection, own_filter) = (self.selection.clone(), filter.clone());
            let counting = spawn_blocking(move || {
                portion.sums.iter().try_for_each(|it| tally.add_sums(it, &own_filter.times))?;
                portion
                    .blocks
                    .iter()
                    .try_for_each(|it| tally.add_block(it, &selection, &own_filter))?;
                tally
                    .breakdowns
                    .iter_mut()
                    .for_each(|it| it.links.complete_below(portion.next_link));
                Ok::<_, Error>(tally)
            });
            let reading = self.next_portion(&mut unread, filter, breakdowns);
            (tally, next) = match spare_core {
                true => tokio::try_join!(async { counting.await? }, reading)?,
                false => (counting.await??, reading.await?),
            };
        }
        Ok(tally)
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
            next_link: unread.lowest_link().unwrap_or(i64::MAX),
        }))
    }
}

impl Unread<'_> {
    fn lowest_link(&self) -> Option<i64> {
        let sums = self.sums.first().map(|head| head.low_link);
        sums.into_iter().chain(self.blocks.first().map(|head| head.low_link)).min()
    }
}
