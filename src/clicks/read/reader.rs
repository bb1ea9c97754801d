//! A turn to read the clicks of some links, as they are at one moment.

use std::{ops::Range, sync::Arc};

use tokio::task::spawn_blocking;

use super::selection::Selection;
use crate::{
    Error, Result,
    admission::{self, Grant},
    clicks::{
        blocks::{Limits, Unpacked},
        service::Clicks,
    },
    model::time::Time,
    store::{BlockHead, Depth, LinkSet, Snapshot, UndetailedLink},
};

/// Holds a turn and a connection, so drop it before asking the database anything else.
pub struct ClickReader {
    /// The links' clicks that are known only as a total, and so are in no count or list.
    pub undetailed: i64,
    pub(in crate::clicks) snapshot: Snapshot,
    pub(in crate::clicks) selection: Arc<Selection>,
    pub(super) limits: Limits,
    _turn: Grant,
}

impl Clicks {
    /// Waits a few seconds at most for one of the turns that statistics share.
    pub async fn reader(self: &Arc<Self>, links: &LinkSet) -> Result<ClickReader> {
        Ok(self.reader_with_undetailed(links, 0).await?.0)
    }

    /// [`Clicks::reader`], and the `count` most clicked of the links that have undetailed clicks.
    pub async fn reader_with_undetailed(
        self: &Arc<Self>,
        links: &LinkSet,
        count: usize,
    ) -> Result<(ClickReader, Vec<UndetailedLink>)> {
        self.wait_for_upgrade().await?;
        let turn = self.heavy_turns.take(&admission::spender(), 1).await?;
        let (only, undetailed) = self.store.select_links(links).await?;
        let top = match undetailed > 0 && count > 0 {
            true => self.store.undetailed_links(links, count).await?,
            false => Vec::new(),
        };
        Ok((ClickReader { undetailed, ..self.reader_of(only, turn).await? }, top))
    }

    /// For the links with these sorted IDs, or for all.
    pub(in crate::clicks) async fn reader_of(
        &self,
        only: Option<Vec<i64>>,
        turn: Grant,
    ) -> Result<ClickReader> {
        let mut snapshot = self.store.click_snapshot().await?;
        let hidden = snapshot.erasures().await?.iter().map(|erasure| erasure.link_id).collect();
        let selection = Arc::new(Selection { only, hidden });
        Ok(ClickReader { undetailed: 0, snapshot, selection, limits: self.limits, _turn: turn })
    }
}

impl ClickReader {
    /// The blocks that may hold selected clicks within `times`.
    pub(in crate::clicks) async fn heads(&mut self, times: &Range<Time>) -> Result<Vec<BlockHead>> {
        let mut heads = self.snapshot.heads(times, &self.selection.extent(), &[]).await?;
        heads.retain(|head| self.selection.touches(&head.links()));
        Ok(heads)
    }

    /// Shows `visit` each block, a few at a time and away from the threads that serve requests.
    pub(in crate::clicks) async fn visit<State: Send + 'static>(
        &mut self,
        mut heads: &[BlockHead],
        depth: Depth,
        mut state: State,
        visit: impl Fn(&mut State, &Unpacked<'_>, &Selection) + Copy + Send + 'static,
    ) -> Result<State> {
        while let Some(next) = heads.split_off(..self.limits.of_read().fitting(heads))
            && !next.is_empty()
        {
            let (blocks, selection) =
                (self.snapshot.blocks(next, depth).await?, self.selection.clone());
            let visit_all = move || {
                for block in &blocks {
                    visit(&mut state, &Unpacked::new(block)?, &selection);
                }
                Ok::<_, Error>(state)
            };
            state = spawn_blocking(visit_all).await??;
        }
        Ok(state)
    }
}
