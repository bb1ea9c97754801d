//! Reads clicks in the order in which they were stored, which is the order of their IDs.

use std::{ops::Range, sync::Arc};

use foldhash::HashMap;

use super::{list::Place, reader::ClickReader};
use crate::{
    Result,
    clicks::service::{Clicks, background_turn},
    model::click::ClickView,
    store::{BlockHead, Depth},
};

#[derive(Clone, Debug)]
pub struct Followed {
    pub clicks: Vec<ClickView>,
    /// Where to go on from, so as to miss no click and repeat none.
    pub next: i64,
}

impl Clicks {
    /// The clicks of all links with the `count` IDs from `first` on, as far as those are given out yet.
    /// Clicks that are erased or past retention are left out. It is quickest for the last seven days.
    pub async fn follow(self: &Arc<Self>, first: i64, count: usize) -> Result<Followed> {
        self.wait_for_upgrade().await?;
        let turn = background_turn(&self.follow_turns).await;
        let mut reader = self.reader_of(None, turn).await?;
        let first = first.max(0);
        let stored = reader.snapshot.next_click_id().await?;
        let ids = first..first.saturating_add_unsigned(count as u64).min(stored).max(first);
        let (heads, found) = reader.with_ids(ids.clone()).await?;
        let mut clicks =
            reader.describe(&heads, found.into_iter().map(|it| it.1).collect()).await?;
        clicks.sort_unstable_by_key(|click| click.id);
        Ok(Followed { clicks, next: ids.end })
    }
}

impl ClickReader {
    /// The blocks that hold the clicks with these IDs, and each click's ID and place, in their order.
    pub(super) async fn with_ids(
        &mut self,
        ids: Range<i64>,
    ) -> Result<(Vec<BlockHead>, Vec<(i64, Place)>)> {
        let heads = self.snapshot.heads_with_clicks(&ids).await?;

        // A link's later clicks are not left out while its earlier ones are being erased.
        let mut erased_before = HashMap::default();
        if !self.selection.hidden.is_empty() {
            let erasures = self.snapshot.erasures().await?.into_iter();
            erased_before.extend(erasures.map(|it| (it.link_id, it.before_click)));
        }
        let state = (ids, erased_before, Vec::new());
        let visits =
            self.visit(&heads, Depth::Times, state, |(ids, erased_before, found), block, _| {
                for (link, row) in
                    block.runs.iter().flat_map(|it| it.rows.clone().map(|row| (it.link, row)))
                {
                    let id = block.id(row);
                    if ids.contains(&id)
                        && erased_before.get(&link).is_none_or(|&before| id >= before)
                    {
                        found.push((id, Place { block: block.head.id, row, link }));
                    }
                }
            });
        let mut found = visits.await?.2;
        found.sort_unstable_by_key(|(id, _)| *id);
        Ok((heads, found))
    }
}
