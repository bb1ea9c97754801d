//! The service, and what it forgets.

use std::sync::Arc;

use super::{
    conversions::{self, ConversionWriter},
    reports::Reports,
};
use crate::{
    Result,
    cache::Cache,
    clicks::Clicks,
    links::Links,
    model::{account::Caller, link::Link},
    store::Store,
};

pub struct Statistics {
    pub(super) store: Store,
    pub(super) cache: Arc<Cache>,
    pub(super) clicks: Arc<Clicks>,
    pub(super) links: Arc<Links>,
    pub(super) conversions: ConversionWriter,
    pub(super) reports: Reports,
}

impl Statistics {
    pub fn new(
        store: &Store,
        cache: &Arc<Cache>,
        clicks: &Arc<Clicks>,
        links: &Arc<Links>,
    ) -> Self {
        Self {
            store: store.clone(),
            cache: cache.clone(),
            clicks: clicks.clone(),
            links: links.clone(),
            conversions: conversions::spawn_writer(store.clone()),
            reports: Reports::default(),
        }
    }

    /// Forgets what no longer matters.
    pub async fn prune(&self) -> Result<()> {
        self.reports.limiter.prune();
        self.store.prune_shares().await?;
        self.store.prune_void_tokens().await
    }

    /// Erases every click of a link, with its totals and conversions. A `max_clicks` limit stays as
    /// used as it was.
    pub async fn erase(&self, caller: &Caller, link: &Link) -> Result<()> {
        caller.require_manager(link)?;
        self.clicks.erase(link.id).await
    }
}
