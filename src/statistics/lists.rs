//! Lists single clicks by position, with their total, in memory that does not grow with the position.

use std::sync::Arc;

use super::Statistics;
use crate::{
    Result,
    clicks::{rollup::QUARTER, tally::Sieve},
    model::{
        click::ClickView,
        time::{DAY, Time},
    },
    store::{ClickQuery, Numbered, Window},
};

/// The most clicks that one read passes over.
const STRIDE: usize = 2 * Window::MAX;

impl Statistics {
    /// A stretch of the clicks that [`Statistics::plan`] has chosen, newest first.
    pub async fn clicks_in(
        &self,
        query: &ClickQuery,
        window: Window,
    ) -> Result<Numbered<ClickView>> {
        let mut times = query.times.clone();
        // Older clicks are still counted, but can no longer be listed.
        if let Some(days) = self.clicks.retention_days {
            times.start = times.start.max(Time((Time::now().day() - i64::from(days.get())) * DAY));
        }
        if times.is_empty() {
            return Ok(Numbered { items: Vec::new(), total: 0 });
        }
        let _turn = self.clicks.turn().await?;
        let links = Arc::new(self.store.select_links(&query.links).await?.0);
        let sieve = Sieve { links, times: times.clone(), mask: query.mask, value: query.value };

        // The counts say which quarter hours hold the window, so only those are read.
        let (mut total, mut skip) = (0, window.skip);
        for quarter in self.tally(sieve).await?.quarters().rev() {
            let newer = total;
            total += (quarter.clicks + quarter.bot_clicks) as usize;
            if (newer..total).contains(&window.skip) {
                times.end = times.end.min(quarter.start.plus(QUARTER));
                skip -= newer;
            }
            if (newer..total).contains(&(window.skip + window.limit)) {
                times.start = times.start.max(quarter.start);
            }
        }
        let items = match window.skip < total {
            true => self.read(&ClickQuery { times, ..query.clone() }, skip, window.limit).await?,
            false => Vec::new(),
        };
        Ok(Numbered { items, total })
    }

    async fn read(&self, query: &ClickQuery, skip: usize, limit: usize) -> Result<Vec<ClickView>> {
        let mut after = None;
        for _ in 0..skip / STRIDE {
            after = self.store.clicks(query, after, STRIDE - 1, 1).await?.next;
            if after.is_none() {
                return Ok(Vec::new());
            }
        }
        Ok(self.store.clicks(query, after, skip % STRIDE, limit).await?.items)
    }
}
