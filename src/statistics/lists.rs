//! Lists single clicks, bots' too, newest first.

use super::{query::StatsFilter, service::Statistics};
use crate::{
    Result, admission,
    clicks::QUARTER,
    model::{
        click::{ClickView, filter::ClickFilter},
        paging::{Cursor, Paged, page_size},
        time::Time,
    },
    store::{Numbered, Window},
};

/// The most clicks that one read passes over.
const STRIDE: usize = 10 * Window::MAX;

/// About what a click takes, together with its part of the answer.
pub(super) const BYTES_PER_CLICK: usize = 2048;

impl Statistics {
    pub async fn clicks(
        &self,
        filter: &StatsFilter,
        cursor: Option<&str>,
        limit: Option<usize>,
    ) -> Result<Paged<ClickView>> {
        let (after, limit) = (cursor.map(str::parse::<Cursor>).transpose()?, page_size(limit)?);
        admission::reserve(limit * BYTES_PER_CLICK).await?;
        self.clicks.reader(&filter.links).await?.list(&filter.clicks, after, 0, limit).await
    }

    /// A stretch of the list by position, with the total, in memory that does not grow with the position.
    pub async fn clicks_in(
        &self,
        filter: &StatsFilter,
        window: Window,
    ) -> Result<Numbered<ClickView>> {
        let mut wanted = filter.clicks.clone();
        // Older clicks are still counted, but can no longer be listed.
        if let Some(oldest) = self.clicks.listed_from(Time::now()) {
            wanted.times.start = wanted.times.start.max(oldest);
        }
        if wanted.times.is_empty() {
            return Ok(Numbered { items: Vec::new(), total: 0 });
        }
        admission::reserve(window.limit * BYTES_PER_CLICK).await?;
        let mut reader = self.clicks.reader(&filter.links).await?;

        // The counts say which quarter hours hold the window, so only those are read.
        let (mut total, mut skip) = (0, window.skip);
        let with_bots = ClickFilter { without_bots: false, ..wanted.clone() };
        for quarter in reader.timeline(&with_bots).await?.into_iter().rev() {
            let (newer, bots) = (total, if wanted.without_bots { 0 } else { quarter.bot_clicks });
            total += (quarter.clicks + bots) as usize;
            if (newer..total).contains(&window.skip) {
                wanted.times.end = wanted.times.end.min(quarter.start.plus(QUARTER));
                skip -= newer;
            }
            if (newer..total).contains(&(window.skip + window.limit)) {
                wanted.times.start = wanted.times.start.max(quarter.start);
            }
        }
        let (nothing, mut after) = (Numbered { items: Vec::new(), total }, None);
        if window.skip >= total {
            return Ok(nothing);
        }
        for _ in 0..skip / STRIDE {
            after = reader.list(&wanted, after, STRIDE - 1, 1).await?.next;
            if after.is_none() {
                return Ok(nothing);
            }
        }
        let items = reader.list(&wanted, after, skip % STRIDE, window.limit).await?.items;
        Ok(Numbered { items, total })
    }
}
