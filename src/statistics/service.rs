//! The service, with erasure and the requests for unknown codes.

use std::sync::Arc;

use super::{
    conversions::{self, ConversionWriter},
    reports::Reports,
    stats::UnknownCodes,
};
use crate::{
    Result, admission,
    cache::Cache,
    clicks::Clicks,
    links::Links,
    model::{
        account::{Caller, Scope},
        link::Link,
    },
    store::{Miss, Store},
};

/// The most memory that all the kept requests for unknown codes can take.
const BYTES_OF_MISSES: usize = 16 << 20;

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

    pub async fn unknown_codes(&self, caller: &Caller) -> Result<UnknownCodes> {
        caller.require(Scope::Admin)?;
        let codes = self.store.top_misses(100).await?;
        Ok(UnknownCodes { requests: self.store.miss_total().await?, codes })
    }

    /// The latest requests for unknown codes, newest first.
    pub async fn misses(&self, caller: &Caller) -> Result<Vec<Miss>> {
        caller.require(Scope::Admin)?;
        admission::reserve(BYTES_OF_MISSES).await?;
        self.store.misses().await
    }

    pub async fn clear_misses(&self, caller: &Caller) -> Result<()> {
        caller.require(Scope::Admin)?;
        self.store.clear_misses().await
    }
}
