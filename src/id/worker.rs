//! Leases a worker id and keeps it. A lease only keeps nodes apart; uniqueness rests on the fence.

use std::{sync::Arc, time::Duration};

use tokio_util::sync::CancellationToken;

use super::Ids;
use crate::{Result, model::time::Time, store::NodeRecord};

/// A server's hold on a worker id.
pub struct Lease {
    ids: Arc<Ids>,
    token: String,
    record: NodeRecord,
}

impl Lease {
    /// Gives `ids` a worker id, if any is free. `name` is the same across restarts of one node.
    pub async fn acquire(ids: Arc<Ids>, name: String) -> Result<Self> {
        let record = NodeRecord {
            name,
            version: env!("CARGO_PKG_VERSION").into(),
            source: "database".into(),
            datacenter: ids.settings.datacenter_id.into(),
            worker: None,
            leased: false,
            running: true,
            started_at: Time::now(),
            silent_for: 0,
        };
        let mut lease = Self { ids, token: format!("{:032x}", rand::random::<u128>()), record };
        lease.claim().await?;
        Ok(lease)
    }

    /// Renews the lease until `stop`, then releases it. An error means that this node must exit.
    pub async fn keep(mut self, stop: CancellationToken) -> Result<()> {
        while stop.run_until_cancelled(tokio::time::sleep(self.ttl() / 3)).await.is_some() {
            if let Err(error) = self.claim().await {
                tracing::warn!(%error, "cannot renew the worker id's lease");
            }
        }
        if let Some(node) = self.ids.generator.node() {
            self.ids.store.release_lease(node.number(), &self.token).await?;
        }
        (self.record.running, self.record.leased) = (false, false);
        self.ids.store.report_node(&self.record).await
    }

    fn ttl(&self) -> Duration {
        Duration::from_secs(self.ids.settings.lease_seconds)
    }

    async fn claim(&mut self) -> Result<()> {
        let (ids, ttl) = (&self.ids, self.ttl().as_millis() as i64);
        let mut workers = ids.usable_workers().await?;
        workers.sort_by_key(|&worker| Some(worker.into()) != self.record.worker);
        self.record.leased = false;
        for worker in workers {
            let node = ids.layout().node(ids.settings.datacenter_id, worker)?;
            if ids.store.claim_lease(node.number(), &self.token, &self.record.name, ttl).await? {
                if self.record.worker.replace(worker.into()) != Some(worker.into()) {
                    tracing::info!(worker, source = self.record.source, "leased a worker id");
                }
                ids.generator.set_node(node);
                self.record.leased = true;
                break;
            }
        }
        ids.store.report_node(&self.record).await
    }
}
