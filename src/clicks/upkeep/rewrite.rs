//! The one step that all upkeep is made of.

use tokio::task::spawn_blocking;

use super::plan;
use crate::{
    Result,
    clicks::{
        blocks::Table,
        service::{Clicks, background_turn},
    },
    store::{Block, BlockHead, Depth},
};

impl Clicks {
    /// Swaps blocks for those that `repack` makes of their clicks, and returns the new heads. `None`
    /// means that another node has replaced one of them, and that nothing was done.
    pub(in crate::clicks) async fn rewrite(
        &self,
        old: &[BlockHead],
        level: i64,
        repack: impl FnOnce(&mut Table) -> Vec<Block> + Send + 'static,
    ) -> Result<Option<Vec<BlockHead>>> {
        let _turn = background_turn(&self.heavy_turns).await;
        let Some(blocks) = self.store.blocks(old, Depth::Details).await? else { return Ok(None) };
        let mut new = spawn_blocking(|| Table::of(blocks).map(|mut it| repack(&mut it))).await??;
        let stored_at = old.iter().map(|head| head.stored_at).max().unwrap_or_default();
        for block in &mut new {
            block.head = BlockHead { level, stored_at, ..block.head };
        }
        self.store.swap_blocks(old, new).await
    }

    /// Merges `some` of `heads`, and brings those up to date. False if another node was first.
    pub(super) async fn merge(
        &self,
        heads: &mut Vec<BlockHead>,
        some: &[BlockHead],
        level: i64,
    ) -> Result<bool> {
        let (stage, limits) = (some[0].stage, self.limits);
        let merged = self.rewrite(some, level, move |table| table.pack(stage, limits, |_| true));
        let Some(merged) = merged.await? else { return Ok(false) };
        heads.retain(|head| some.iter().all(|gone| gone.id != head.id));
        heads.extend(merged);
        Ok(true)
    }

    /// Merges blocks until none overlap, and sorts `heads`. False if another node is at it too.
    pub(in crate::clicks) async fn put_in_order(&self, heads: &mut Vec<BlockHead>) -> Result<bool> {
        loop {
            plan::sort(heads);
            let Some(some) = plan::out_of_order(heads, self.limits).map(Vec::from) else {
                return Ok(true);
            };
            let level = some.iter().map(|head| head.level).max().unwrap_or(0);
            if !self.merge(heads, &some, level).await? {
                return Ok(false);
            }
        }
    }
}
