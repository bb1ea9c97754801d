//! Erases the clicks of links. The request is recorded first, which hides them at once, and stays until
//! no block has any; so whichever node runs next finishes what a killed one began.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering},
};

use tokio::task::spawn_blocking;

use crate::{
    Error, Result,
    clicks::{
        blocks::{Table, Unpacked},
        service::Clicks,
    },
    store::{BlockHead, Depth, Erasure},
};

/// For each link, the ID below which its clicks go.
struct ToErase(BTreeMap<i64, i64>);

impl ToErase {
    fn includes(&self, link: i64, id: i64) -> bool {
        self.0.get(&link).is_some_and(|&before| id < before)
    }

    fn may_be_in(&self, head: &BlockHead) -> bool {
        self.0.range(head.links()).any(|(_, &before)| head.first_click < before)
    }

    fn is_in(&self, block: &Unpacked<'_>) -> bool {
        let mut runs = block.runs.iter().filter(|run| self.0.contains_key(&run.link));
        runs.any(|run| run.rows.clone().any(|row| self.includes(run.link, block.id(row))))
    }
}

impl Clicks {
    /// Erases every click that a link has so far, with its totals and conversions.
    pub async fn erase(self: &Arc<Self>, link: i64) -> Result<()> {
        self.flush().await?;
        self.store.request_erasure(link).await?;
        // As a task, it need not wait for the next round if the caller hangs up.
        let this = self.clone();
        tokio::spawn(async move { this.do_erasures(Some(link)).await }).await?
    }

    /// Does the erasure of `link` if one is given, or else all that are waiting.
    pub(super) async fn do_erasures(&self, link: Option<i64>) -> Result<()> {
        // Until then, clicks can still come out of the old tables.
        if !self.is_upgraded.load(Ordering::Relaxed) {
            return Ok(());
        }
        while let erasures = self.store.next_erasures(link).await?
            && !erasures.is_empty()
        {
            self.store.erase_conversions(erasures.iter().map(|it| it.link_id).collect()).await?;
            self.erase_from_blocks(&erasures).await?;
            self.store.finish_erasures(erasures).await?;
        }
        Ok(())
    }

    /// Goes through the blocks by ID. A merge meanwhile can only move clicks to a block still to come.
    async fn erase_from_blocks(&self, erasures: &[Erasure]) -> Result<()> {
        let clicked = erasures.iter().filter(|erasure| erasure.before_click > 0);
        let to_erase = Arc::new(ToErase(clicked.map(|it| (it.link_id, it.before_click)).collect()));
        let (Some(&low), Some(&high), Some(&before)) =
            (to_erase.0.keys().next(), to_erase.0.keys().next_back(), to_erase.0.values().max())
        else {
            return Ok(());
        };
        let (mut after, mut outcome) = (0, Ok(()));
        while let heads = self.store.blocks_after(after, &(low..=high), before).await?
            && let Some(last) = heads.last()
        {
            // A damaged block keeps the erasure from being done, but not the other blocks from it.
            for &head in heads.iter().filter(|head| to_erase.may_be_in(head)) {
                match self.erase_from_block(head, to_erase.clone()).await {
                    Err(error) if error.kind == crate::Kind::Unavailable => return Err(error),
                    erased => outcome = outcome.and(erased),
                }
            }
            after = last.id;
        }
        outcome.and(self.store.empty_write_ahead_log().await)
    }

    async fn erase_from_block(&self, head: BlockHead, to_erase: Arc<ToErase>) -> Result<()> {
        let Some(blocks) = self.store.blocks(&[head], Depth::Times).await? else { return Ok(()) };
        let sought = to_erase.clone();
        let look = move || Ok::<_, Error>(sought.is_in(&Unpacked::new(&blocks[0])?));
        if spawn_blocking(look).await?? {
            let limits = self.limits;
            let without = move |table: &mut Table| {
                table.pack(head.stage, limits, |row| !to_erase.includes(row.link, row.id))
            };
            self.rewrite(&[head], head.level, without).await?;
        }
        Ok(())
    }
}
