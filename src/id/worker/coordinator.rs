//! What a service must do to lease worker ids, and which services the settings choose.

use std::time::Duration;

use futures_util::future::BoxFuture;

use super::{
    database::DatabaseLeases, etcd::EtcdLeases, redis::RedisLeases, zookeeper::ZooKeeperLeases,
};
use crate::{Error, Result, config::Strategy, id::Ids};

/// How long one call may take. A coordinator that is down holds up a start for no longer.
const PATIENCE: Duration = Duration::from_secs(3);

/// Leases one worker id at a time to this process. Any call may be dropped half-way.
pub(super) trait Coordinator: Send {
    /// A number that differs from call to call, if the service keeps one. The search for a free
    /// worker id starts there, so that nodes starting together do not all try the same.
    fn allocate(&mut self) -> BoxFuture<'_, Result<u64>> {
        Box::pin(async { Ok(0) })
    }

    /// False if another process holds it.
    fn claim(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>>;

    /// False if the lease has been lost.
    fn renew(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>>;

    /// Leaves alone a lease that has passed to another process.
    fn release(&mut self, worker: u16) -> BoxFuture<'_, Result<()>>;
}

/// Who asks for a lease, and for how long.
#[derive(Clone)]
pub(super) struct Terms {
    pub datacenter: u16,
    pub name: String,
    /// Tells this process from every other, even one of the same name.
    pub token: String,
    pub life: Duration,
}

impl Terms {
    /// What a lease holds, for operators to read and for its holder to know it by.
    pub fn holder(&self) -> String {
        format!("{} {}", self.name, self.token)
    }

    /// Where a service with paths keeps this datacenter's leases.
    pub fn folder(&self) -> String {
        format!("/snowlink/dc{}/workers", self.datacenter)
    }

    pub fn path(&self, worker: u16) -> String {
        format!("{}/{worker}", self.folder())
    }
}

/// A coordinator, and what this process has from it.
pub(super) struct Source {
    pub strategy: Strategy,
    coordinator: Box<dyn Coordinator>,
    pub held: Option<u16>,
    pub failing: bool,
}

impl Source {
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

pub(super) async fn in_time<T>(call: impl Future<Output = Result<T>>) -> Result<T> {
    let silent = |_| Error::operator(format!("no answer within {} s", PATIENCE.as_secs()));
    tokio::time::timeout(PATIENCE, call).await.map_err(silent)?
}
