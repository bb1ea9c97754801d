//! The order of the work. Its whole state is in the database, so it goes on wherever it stopped.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use tokio::{task::spawn_blocking, time::timeout};

use super::{
    halves::{self, Half},
    pairing,
};
use crate::{
    Error, Result,
    clicks::{blocks::span_of, service::Clicks},
    msg,
    store::{Block, BlockHead, Stage},
};

/// How long a question waits for the conversion before it is refused.
const LONGEST_WAIT: Duration = Duration::from_secs(8);

impl Clicks {
    /// Converts whatever version 0.1 has left. Until then new clicks are stored, but none can be read.
    pub async fn upgrade(&self) -> Result<()> {
        let _turn = self.upgrading.lock().await;
        if self.is_upgraded.load(Ordering::Relaxed) {
            return Ok(());
        }
        tracing::info!("converting the clicks of version 0.1; statistics wait until that is done");
        while let Some(rollup) = self.store.old_rollup(self.limits.of_step().clicks / 2).await? {
            let (halves, rollup) = spawn_blocking(|| (halves::of_rollup(&rollup), rollup)).await?;
            let halves = halves?;
            let count = halves.len();
            self.store.replace_old_rollup(&rollup, count, self.unpaired(halves).await?).await?;
        }
        let mut segment = 0;
        while let clicks = self.store.old_clicks(segment, self.limits.clicks as usize / 2).await?
            && let Some(first) = clicks.first()
        {
            let blocks = self.unpaired(clicks.iter().map(Half::from).collect()).await?;
            self.store.replace_old_clicks(&clicks, blocks).await?;
            segment = first.segment;
        }
        while let Some(first) = self.store.first_block_start(Stage::Unpaired).await? {
            self.pair(self.store.blocks_starting(Stage::Unpaired, span_of(first)).await?).await?;
        }
        self.store.clear_old_tables().await?;
        self.is_upgraded.store(true, Ordering::Relaxed);
        tracing::info!("converted the clicks of version 0.1");
        Ok(())
    }

    /// Sets the conversion going if it is needed, and waits a little for it.
    pub(in crate::clicks) async fn wait_for_upgrade(self: &Arc<Self>) -> Result<()> {
        if self.is_upgraded.load(Ordering::Relaxed) {
            return Ok(());
        }
        let waiting = async {
            drop(self.upgrading.lock().await);
            let this = self.clone();
            tokio::spawn(async move { this.upgrade().await }).await?
        };
        timeout(LONGEST_WAIT, waiting)
            .await
            .map_err(|_| Error::unavailable(msg!("clicks-upgrading")))?
    }

    async fn unpaired(&self, halves: Vec<Half>) -> Result<Vec<Block>> {
        let labels = halves.iter().flat_map(|half| half.labels).filter(|&id| id != 0).collect();
        let (labels, limits) = (self.store.old_labels(labels).await?, self.limits);
        let pack = move || halves::table(&halves, &labels).pack(Stage::Unpaired, limits, |_| true);
        Ok(spawn_blocking(pack).await?)
    }

    /// Joins the halves of one span, unless another node gets in the way.
    async fn pair(&self, mut heads: Vec<BlockHead>) -> Result<()> {
        let limits = self.limits;
        if limits.of_step().fitting(&heads) < heads.len() && !self.put_in_order(&mut heads).await? {
            return Ok(());
        }
        while !heads.is_empty() {
            let first = Vec::from_iter(heads.drain(..limits.of_step().fitting(&heads)));
            let next = heads.first().map(BlockHead::low);
            let joined = self.rewrite(&first, 0, move |table| pairing::join(table, next, limits));
            let Some(joined) = joined.await? else { break };
            heads.splice(..0, joined.into_iter().filter(|head| head.stage == Stage::Unpaired));
        }
        Ok(())
    }
}
