//! Questions about clicks, with the permission check for each.

#[path = "statistics/lists.rs"]
mod numbered;
mod period;
mod query;
#[path = "statistics/count.rs"]
mod report;
mod stats;

use std::sync::Arc;

pub use self::{
    period::{Frame, Interval, Period, start_of_day},
    query::{Channel, StatsQuery, Subject},
    stats::{Point, Ranked, Stats, TopLink, Totals, UnknownCodes},
};
use crate::{
    Result,
    cache::Cache,
    clicks::Clicks,
    model::{account::Caller, link::Link},
    store::Store,
};

pub struct Statistics {
    store: Store,
    cache: Arc<Cache>,
    clicks: Arc<Clicks>,
}

impl Statistics {
    pub fn new(store: &Store, cache: &Arc<Cache>, clicks: &Arc<Clicks>) -> Self {
        Self { store: store.clone(), cache: cache.clone(), clicks: clicks.clone() }
    }

    /// Erases every click of a link, with its totals. A `max_clicks` limit stays as used as it was.
    pub async fn erase(&self, caller: &Caller, link: &Link) -> Result<()> {
        caller.require_editor(link)?;
        self.clicks.erase(link.id).await
    }
}
