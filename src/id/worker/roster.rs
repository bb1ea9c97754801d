//! This node's line in the list of nodes, and what the other lines say about worker ids.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use tokio::time::Instant;

use super::coordinator::{Terms, in_time};
use crate::{Result, id::Ids, model::time::Time, store::NodeRecord};

pub(super) struct Roster {
    ids: Arc<Ids>,
    pub own: NodeRecord,
    life: Duration,
    /// When this node took up its worker id.
    since: Instant,
    /// Whether another node was last seen using it too.
    shared: bool,
}

impl Roster {
    pub fn new(ids: &Arc<Ids>, terms: &Terms) -> Self {
        let own = NodeRecord {
            name: terms.name.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
            source: ids.settings.strategy().to_string(),
            datacenter: terms.datacenter.into(),
            worker: None,
            leased: false,
            running: true,
            started_at: Time::now(),
            silent_for: 0,
        };
        Self { ids: ids.clone(), own, life: terms.life, since: Instant::now(), shared: false }
    }

    pub fn worker(&self) -> Option<u16> {
        self.own.worker.map(|worker| worker as u16)
    }

    pub fn set_worker(&mut self, worker: u16) {
        if self.own.worker.replace(worker.into()) != Some(worker.into()) {
            self.since = Instant::now();
        }
    }

    /// The worker ids to try, best first: this node's own or previous one, then the others from
    /// `first` on. A coordinator that has lost its data calls free what running nodes still use, so
    /// those come last.
    pub async fn candidates(&self, first: u64) -> Result<Vec<u16>> {
        let nodes = self.neighbours().await?;
        let (same_name, others): (Vec<_>, Vec<_>) =
            nodes.iter().partition(|node| node.name == self.own.name);
        let previous = self.own.worker.or(same_name.first().and_then(|node| node.worker));
        let in_use = others.iter().filter(|node| is_running(node, self.life));
        let in_use: Vec<_> = in_use.map(|node| node.worker).collect();

        let count = self.ids.layout().workers();
        let mut workers = in_time(self.ids.usable_workers()).await?;
        if workers.is_empty() {
            // With any of them, the node can say that its clock is at fault.
            workers.extend(0..count);
        }
        let first = (first % u64::from(count)) as u16;
        workers.sort_by_cached_key(|&worker| {
            let id = Some(i64::from(worker));
            (in_use.contains(&id), id != previous, worker < first)
        });
        Ok(workers)
    }

    /// Says that this node is alive, and looks for another that uses its worker id.
    pub async fn report(&mut self) -> Result<()> {
        let lately = self.since.elapsed().min(self.life);
        let twin = self.neighbours().await?.into_iter().find(|node| {
            let is_own = (&node.name, node.started_at) == (&self.own.name, self.own.started_at);
            !is_own
                && node.worker.is_some()
                && node.worker == self.own.worker
                && is_running(node, lately)
        });
        if let Some(twin) = twin.as_ref().filter(|_| !self.shared) {
            self.ids.metrics.second_holders.inc();
            tracing::warn!(other = twin.name, "another node uses this worker id; IDs stay unique");
        }
        self.shared = twin.is_some();
        in_time(self.ids.store.report_node(&self.own)).await
    }

    async fn neighbours(&self) -> Result<Vec<NodeRecord>> {
        let mut nodes = in_time(self.ids.store.nodes()).await?;
        let is_cluster = nodes.iter().any(|node| node.name != self.own.name && node.is_alive());
        self.ids.is_cluster.store(is_cluster, Ordering::Relaxed);
        nodes.retain(|node| node.datacenter == self.own.datacenter);
        Ok(nodes)
    }
}

fn is_running(node: &NodeRecord, heard_within: Duration) -> bool {
    node.running && node.silent_for < heard_within.as_millis() as i64
}
