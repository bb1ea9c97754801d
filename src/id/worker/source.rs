//! The coordinators that the settings choose, and what this process holds from each.

use super::{
    coordinator::{Coordinator, Terms, in_time},
    database::DatabaseLeases,
    etcd::EtcdLeases,
    redis::RedisLeases,
    zookeeper::ZooKeeperLeases,
};
use crate::{Result, config::Strategy, id::Ids};

pub(super) struct LeaseSource {
    pub strategy: Strategy,
    coordinator: Box<dyn Coordinator>,
    pub held: Option<u16>,
    pub failing: bool,
}

impl LeaseSource {
    /// The chosen strategy's, then the database if that is not the one.
    pub fn all(ids: &Ids, terms: &Terms) -> Result<Vec<Self>> {
        let (settings, strategy) = (&ids.settings, ids.settings.strategy());
        let source =
            |strategy, coordinator| Self { strategy, coordinator, held: None, failing: false };
        let database = Box::new(DatabaseLeases::new(ids, terms));
        let service: Box<dyn Coordinator> = match strategy {
            Strategy::Redis => Box::new(RedisLeases::new(settings, terms)?),
            Strategy::Etcd => Box::new(EtcdLeases::new(settings, terms)?),
            Strategy::Zookeeper => Box::new(ZooKeeperLeases::new(settings, terms)?),
            Strategy::Database | Strategy::Static | Strategy::Ip | Strategy::Ordinal => {
                return Ok(vec![source(strategy, database as Box<dyn Coordinator>)]);
            }
        };
        Ok(vec![source(strategy, service), source(Strategy::Database, database)])
    }

    pub async fn allocate(&mut self) -> Result<u64> {
        in_time(self.coordinator.allocate()).await
    }

    /// Claims the first of `workers` that is free.
    pub async fn claim_any(&mut self, workers: Vec<u16>) -> Result<()> {
        for worker in workers {
            if in_time(self.coordinator.claim(worker)).await? {
                self.held = Some(worker);
                break;
            }
        }
        Ok(())
    }

    /// Renews what is held. Returns the worker id if it turns out to be lost.
    pub async fn renew(&mut self) -> Result<Option<u16>> {
        let Some(worker) = self.held else { return Ok(None) };
        let renewed = in_time(self.coordinator.renew(worker)).await?;
        Ok(self.held.take_if(|_| !renewed))
    }

    pub async fn release(&mut self) {
        if let Some(worker) = self.held.take()
            && let Err(error) = in_time(self.coordinator.release(worker)).await
        {
            tracing::warn!(%error, worker, "cannot release the worker id; its lease will lapse");
        }
    }
}
