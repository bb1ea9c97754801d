//! Leases a worker id and keeps it. A lease only keeps nodes apart; uniqueness rests on the fence.

mod coordinator;
mod database;
mod etcd;
mod fixed;
mod redis;
mod roster;
mod source;
mod zookeeper;

use std::{sync::Arc, time::Duration};

use tokio_util::sync::CancellationToken;

use self::{
    coordinator::{Terms, in_time},
    fixed::Fixed,
    roster::Roster,
    source::LeaseSource,
};
use super::Ids;
use crate::{Result, config::Strategy};

/// However long a lease lasts, a node reports this often.
const MAX_PERIOD: Duration = Duration::from_secs(10);

/// How often a node that has no worker id looks for one.
const SEARCH_PERIOD: Duration = Duration::from_secs(2);

/// A server's hold on a worker id.
pub struct Lease {
    ids: Arc<Ids>,
    life: Duration,
    /// In order of preference. A later one is asked only while those before it are failing.
    sources: Vec<LeaseSource>,
    fixed: Option<Fixed>,
    roster: Roster,
}

impl Lease {
    /// Gives `ids` a worker id, if any is free. `name` is the same across restarts of one node.
    pub async fn acquire(ids: Arc<Ids>, name: String) -> Result<Self> {
        let settings = &ids.settings;
        let terms = Terms {
            datacenter: settings.datacenter_id,
            name,
            token: format!("{:032x}", rand::random::<u128>()),
            life: Duration::from_secs(settings.lease_seconds),
        };
        let strategy = settings.strategy();
        if settings.worker_id.is_some() && strategy != Strategy::Static {
            tracing::warn!(%strategy, "SNOWLINK_WORKER_ID is ignored: the strategy is not static");
        }
        ids.prepare_to_serve().await?;
        let mut lease = Self {
            life: terms.life,
            sources: LeaseSource::all(&ids, &terms)?,
            fixed: Fixed::new(settings).await?,
            roster: Roster::new(&ids, &terms),
            ids,
        };
        if let Some(worker) = lease.fixed.as_ref().map(|fixed| fixed.worker) {
            lease.adopt(worker, strategy)?;
        }
        lease.tend().await?;
        if lease.roster.worker().is_none() {
            tracing::error!(
                "no worker id is free, or the database cannot be written to; redirecting, but not creating links until that changes"
            );
        }
        Ok(lease)
    }

    /// Renews the lease until `stop`, then releases it. An error means that this node must exit.
    pub async fn keep(mut self, stop: CancellationToken) -> Result<()> {
        let outcome = stop.run_until_cancelled(self.tend_for_ever()).await;
        self.release().await;
        (self.roster.own.running, self.roster.own.leased) = (false, false);
        if let Err(error) = in_time(self.ids.store.report_node(&self.roster.own)).await {
            tracing::warn!(%error, "cannot record that this node has stopped");
        }
        outcome.unwrap_or(Ok(()))
    }

    async fn tend_for_ever(&mut self) -> Result<()> {
        let mut began = tokio::time::Instant::now();
        loop {
            let at_most = if self.roster.worker().is_some() { MAX_PERIOD } else { SEARCH_PERIOD };
            tokio::time::sleep_until(began + at_most.min(self.life / 3)).await;
            began = tokio::time::Instant::now();
            self.tend().await?;
        }
    }

    /// One round of upkeep. Outages are outlasted; only a copied configuration is an error.
    async fn tend(&mut self) -> Result<()> {
        if self.ids.generator.stalled_for().is_some() {
            // Without the database there is nothing to decide by.
            let _ = self.escape_stall().await;
        }
        let answered = self.hold().await;
        let held =
            answered.and_then(|at| Some((self.sources[at].held?, self.sources[at].strategy)));
        if let Some((worker, strategy)) = held {
            self.adopt(worker, strategy)?;
        }
        self.roster.own.leased = held.is_some();
        self.ids.metrics.leased.set(held.is_some().into());
        self.ids.metrics.lease_fallback.set((answered.unwrap_or(0) > 0).into());
        if let Err(error) = self.roster.report().await {
            tracing::debug!(%error, "cannot report to the list of nodes");
        }

        if let (Some(fixed), Some(node), None) = (&mut self.fixed, self.ids.generator.node(), held)
            && let Ok(Some(lease)) = in_time(self.ids.store.lease(node.number())).await
            && answered.is_some()
        {
            fixed.watch(lease, self.life)?;
        }
        Ok(())
    }

    /// Renews or claims a lease from the first source that answers, and says which that was.
    async fn hold(&mut self) -> Option<usize> {
        for at in 0..self.sources.len() {
            let outcome = self.hold_from(at).await;
            let source = &mut self.sources[at];
            let (coordinator, was_failing) = (source.strategy, source.failing);
            source.failing = outcome.is_err();
            match outcome {
                Err(_) if was_failing => {}
                Err(error) => {
                    tracing::warn!(%coordinator, %error, "cannot lease a worker id; will keep trying");
                }
                Ok(()) => {
                    if was_failing {
                        tracing::info!(%coordinator, "worker ids can be leased again");
                    }
                    for stand_in in &mut self.sources[at + 1..] {
                        stand_in.release().await;
                    }
                    return Some(at);
                }
            }
        }
        None
    }

    async fn hold_from(&mut self, at: usize) -> Result<()> {
        let (source, metrics) = (&mut self.sources[at], &self.ids.metrics);
        if let Some(worker) = source.renew().await? {
            metrics.lease_losses.inc();
            tracing::warn!(worker, "the worker id's lease was lost; taking one again");
        }
        if source.held.is_some() {
            return Ok(());
        }
        if let Some(fixed) = &self.fixed {
            return source.claim_any(vec![fixed.worker]).await;
        }
        let allocation = source.allocate().await?;
        if allocation > 0 {
            metrics.allocations.set(allocation);
        }
        // Without the database, the worker id in use is the only one known to be usable.
        let candidates = self.roster.candidates(allocation.saturating_sub(1)).await;
        let in_use = |error| self.roster.worker().map(|worker| vec![worker]).ok_or(error);
        source.claim_any(candidates.or_else(in_use)?).await
    }

    fn adopt(&mut self, worker: u16, strategy: Strategy) -> Result<()> {
        let (datacenter, source) = (self.ids.settings.datacenter_id, strategy.to_string());
        if (self.roster.worker(), &self.roster.own.source) != (Some(worker), &source) {
            tracing::info!(datacenter, worker, %source, "using a worker id");
        }
        self.ids.generator.set_node(self.ids.layout().node(datacenter, worker)?);
        self.ids.metrics.worker.set(worker.into());
        self.roster.set_worker(worker);
        self.roster.own.source = source;
        Ok(())
    }

    /// Gives up a worker id whose past is ahead of the clock, unless the clock catches up soon.
    async fn escape_stall(&mut self) -> Result<()> {
        let usable = in_time(self.ids.usable_workers()).await?;
        let generator = &self.ids.generator;
        if self.roster.worker().is_some_and(|worker| usable.contains(&worker)) {
            generator.clear_stall();
        } else if generator.stalled_for() >= Some(self.life) {
            let remedy = match (&self.fixed, usable.first()) {
                (None, Some(_)) => {
                    tracing::warn!("the clock is still behind this worker id's past; moving on");
                    self.release().await;
                    return Ok(());
                }
                (Some(_), Some(_)) => {
                    "SNOWLINK_WORKER_ID (or SNOWLINK_WORKER_ID_STRATEGY=database)"
                }
                (_, None) => "SNOWLINK_DATACENTER_ID (or SNOWLINK_ID_SCHEME=segment)",
            };
            tracing::error!(
                "the clock is behind this worker id's past: correct it or, if it is right, \
                 restart with another {remedy}"
            );
        }
        Ok(())
    }

    async fn release(&mut self) {
        for source in &mut self.sources {
            source.release().await;
        }
    }
}
