//! Puts sealed blocks in order, and stores their sums.

use std::ops::Range;

use foldhash::HashSet;
use tokio::task::spawn_blocking;

use crate::{
    Result,
    clicks::{
        read::tally::Tally,
        service::{Clicks, background_turn},
    },
    model::time::Time,
    store::{BlockHead, Depth, Stage},
};

/// The most blocks that share a row of sums. Erasing a link means summing them all again.
const BLOCKS_PER_SUMS: usize = 64;

impl Clicks {
    /// For the sealed blocks of one day or span. Spans before `open_span` are over.
    pub(super) async fn order_and_sum(&self, period: Range<Time>, open_span: Time) -> Result<()> {
        let is_final = period.start < open_span;
        let mut heads = self.store.blocks_starting(Stage::Sealed, period).await?;
        if !self.put_in_order(&mut heads).await? {
            return Ok(());
        }
        let unsummed = self.store.blocks_without_sums(open_span).await?;
        let unsummed = HashSet::from_iter(unsummed.iter().map(|head| head.id));

        // A link that fills whole blocks gets sums of its own, which its statistics can use.
        let sole_link =
            |head: &BlockHead| (head.low_link == head.high_link).then_some(head.low_link);
        let kind = |head: &BlockHead| (unsummed.contains(&head.id), sole_link(head));
        for mut left in heads.chunk_by(|a, b| kind(a) == kind(b)) {
            while left.first().is_some_and(|head| unsummed.contains(&head.id)) {
                let Some(count) = self.sum_first(left, is_final).await? else { return Ok(()) };
                left = &left[count..];
            }
        }
        Ok(())
    }

    /// Stores the sums of the first few blocks, and returns how many those were, unless one is gone.
    async fn sum_first(&self, heads: &[BlockHead], is_final: bool) -> Result<Option<usize>> {
        let _turn = background_turn(&self.heavy_turns).await;
        let (mut tally, mut count) = (Tally::with_breakdowns(), 0);
        while count < heads.len().min(BLOCKS_PER_SUMS) && !tally.fills_sums(self.limits) {
            let Some(blocks) = self.store.blocks(&heads[count..=count], Depth::Counted).await?
            else {
                return Ok(None);
            };
            tally = spawn_blocking(move || tally.add_whole(&blocks[0]).map(|()| tally)).await??;
            count += 1;
        }
        let sums = spawn_blocking(|| tally.into_sums()).await?;
        self.store.add_sums(&heads[..count], sums, is_final).await.map(|()| Some(count))
    }
}
