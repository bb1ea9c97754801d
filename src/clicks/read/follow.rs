//! Reads clicks in the order in which they were stored, which is the order of their IDs.

use std::sync::Arc;

use foldhash::HashMap;

use super::list::Place;
use crate::{
    Result,
    clicks::service::{Clicks, background_turn},
    model::click::ClickView,
    store::Depth,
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
        let heads = reader.snapshot.heads_with_clicks(&ids).await?;

        // A link's later clicks are not left out while its earlier ones are being erased.
        let mut erased_before = HashMap::default();
        if !reader.selection.hidden.is_empty() {
            let erasures = reader.snapshot.erasures().await?.into_iter();
            erased_before.extend(erasures.map(|it| (it.link_id, it.before_click)));
        }
        let state = (ids.clone(), erased_before, Vec::new());
        let found =
            reader.visit(&heads, Depth::Times, state, |(ids, erased_before, places), block, _| {
                for (link, row) in
                    block.runs.iter().flat_map(|it| it.rows.clone().map(|row| (it.link, row)))
                {
                    let id = block.id(row);
                    if ids.contains(&id)
                        && erased_before.get(&link).is_none_or(|&before| id >= before)
                    {
                        places.push(Place { block: block.head.id, row, link });
                    }
                }
            });
        let places = found.await?.2;
        let mut clicks = reader.describe(&heads, places).await?;
        clicks.sort_unstable_by_key(|click| click.id);
        Ok(Followed { clicks, next: ids.end })
    }
}
