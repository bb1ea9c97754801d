//! Follows the clicks of some links, in pages of a given size however rare those clicks are.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::list::links_at;
use crate::{
    Result, admission,
    clicks::service::Clicks,
    model::{click::ClickView, link::query::LinkFilter},
};

/// How many IDs are looked through at first, and at most, in one step.
const NARROWEST: i64 = 1024;
const WIDEST: i64 = 32_768;

/// After looking for this long, a page goes out as it is, so that others get their turn.
const LONGEST_SEARCH: Duration = Duration::from_secs(1);

/// Where a page of the feed begins.
#[derive(Clone, Copy, Debug)]
pub enum FeedStart {
    /// With the oldest click that the log has or, before it first drops any, with the very first.
    Oldest,
    Click(i64),
    /// With the next click to be stored.
    End,
}

#[derive(Clone, Debug)]
pub struct FeedPage {
    /// In the order of their IDs.
    pub clicks: Vec<ClickView>,
    /// Where to go on from, so as to miss no click and repeat none.
    pub next: i64,
    /// The ID that the next click will get.
    pub end: i64,
}

impl Clicks {
    /// Up to `limit` clicks on `links`. Clicks that are erased or past retention are left out.
    pub async fn feed(
        self: &Arc<Self>,
        links: &LinkFilter,
        start: FeedStart,
        limit: usize,
    ) -> Result<FeedPage> {
        self.wait_for_upgrade().await?;
        let turn = self.heavy_turns.take(&admission::spender(), 1).await?;
        let mut reader = self.reader_of(None, turn).await?;
        let end = reader.snapshot.next_click_id().await?;
        let mut next = match start {
            FeedStart::Oldest => reader.snapshot.first_click_of_feed().await?,
            FeedStart::Click(id) => id,
            FeedStart::End => end,
        };
        let (mut clicks, mut width, started) = (Vec::new(), NARROWEST, Instant::now());
        while next < end && clicks.len() < limit {
            let ids = next..end.min(next + width);
            let (heads, mut found) = reader.with_ids(ids.clone()).await?;
            if !links.is_everything() {
                let clicked = links_at(found.iter().map(|(_, place)| place));
                let wanted = self.store.links_within(&mut reader.snapshot, links, &clicked).await?;
                found.retain(|(_, place)| wanted.contains(&place.link));
            }
            let room = limit - clicks.len();
            next = found.get(room).map_or(ids.end, |(id, _)| *id);
            let places = found.into_iter().take(room).map(|(_, place)| place).collect();
            clicks.extend(reader.describe(&heads, places).await?);
            if started.elapsed() > LONGEST_SEARCH {
                break;
            }
            width = WIDEST.min(4 * width);
        }
        clicks.sort_unstable_by_key(|click| click.id);
        Ok(FeedPage { clicks, next, end })
    }
}
