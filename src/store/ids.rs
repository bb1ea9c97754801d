//! What keeps IDs apart: the fence, the counters' mark, worker leases and the list of nodes.

use serde::Serialize;

use super::{Store, sql::sql};
use crate::{
    Result,
    model::time::{DAY, SECOND, Time},
};

/// Where the counter of IDs starts: the first number with six Base62 digits.
pub const FIRST_COUNTED: i64 = 62_i64.pow(5);

/// What a server says of itself.
#[derive(Clone, Debug, Serialize, sqlx::FromRow)]
pub struct NodeRecord {
    pub name: String,
    pub version: String,
    /// Where its worker id came from.
    pub source: String,
    pub datacenter: i64,
    pub worker: Option<i64>,
    pub leased: bool,
    pub running: bool,
    pub started_at: Time,
    /// Milliseconds since it last said so.
    pub silent_for: i64,
}

/// A worker id's lease from the database.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct LeaseRecord {
    pub token: String,
    pub holder: String,
    /// In milliseconds, by the database's clock.
    pub expires_at: i64,
}

impl NodeRecord {
    /// A node reports every ten seconds, so one that has been silent for this long is gone.
    pub const SILENCE: i64 = 30 * SECOND;

    pub fn is_alive(&self) -> bool {
        self.running && self.silent_for < Self::SILENCE
    }
}

impl Store {
    /// Reserves `count` counter IDs, none below `from`, and returns their exclusive end.
    pub async fn reserve_ids(&self, from: i64, count: i64) -> Result<i64> {
        sql!(
            "INSERT INTO counters (name, value) VALUES ('ids', ?) ON CONFLICT (name) DO UPDATE
             SET value = CASE WHEN counters.value > ? THEN counters.value ELSE ? END + ?
             RETURNING value",
            from + count,
            from,
            from,
            count
        )
        .scalar(&self.writer)
        .await
    }

    /// Reserves `window` milliseconds for a node number and returns their exclusive end, or `None`
    /// if the node's grants already reach more than `lead` past `now`.
    pub async fn raise_fence(
        &self,
        node: u16,
        now: i64,
        window: i64,
        lead: i64,
    ) -> Result<Option<i64>> {
        let end = sql!("INSERT INTO id_fence (node, hi) VALUES (?, ?)", node, now + window)
            .then(sql!(
                "ON CONFLICT (node) DO UPDATE
                 SET hi = CASE WHEN id_fence.hi > ? THEN id_fence.hi ELSE ? END + ?
                 WHERE id_fence.hi <= ? RETURNING hi",
                now,
                now,
                window,
                now + lead
            ))
            .column(&self.writer)
            .await?;
        Ok(end.first().copied())
    }

    /// The node numbers whose grants reach past `limit`.
    pub async fn nodes_fenced_past(&self, limit: i64) -> Result<Vec<i64>> {
        sql!("SELECT node FROM id_fence WHERE hi > ?", limit).column(&self.reader).await
    }

    /// Takes a free or lapsed lease, or renews one's own. False if another token holds it.
    pub async fn claim_lease(
        &self,
        node: u16,
        token: &str,
        holder: &str,
        ttl: i64,
    ) -> Result<bool> {
        let insert =
            "INSERT INTO worker_leases (node, token, holder, expires_at) VALUES (?, ?, ?, ? +";
        let claim = sql!(insert, node, token, holder, ttl)
            .then(self.writer.now())
            .then(
                ") ON CONFLICT (node) DO UPDATE
                 SET token = excluded.token, holder = excluded.holder, expires_at = excluded.expires_at
                 WHERE worker_leases.token = excluded.token OR worker_leases.expires_at <",
            )
            .then(self.writer.now());
        Ok(claim.run(&self.writer).await? == 1)
    }

    pub async fn lease(&self, node: u16) -> Result<Option<LeaseRecord>> {
        let select = "SELECT token, holder, expires_at FROM worker_leases WHERE node = ?";
        sql!(select, node).optional(&self.reader).await
    }

    pub async fn release_lease(&self, node: u16, token: &str) -> Result<()> {
        sql!("DELETE FROM worker_leases WHERE node = ? AND token = ?", node, token)
            .run(&self.writer)
            .await
            .map(drop)
    }

    /// Records that a node is alive, and forgets those that have been silent for a week.
    pub async fn report_node(&self, node: &NodeRecord) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        sql!("DELETE FROM nodes WHERE name = ? OR seen_at + ? <", &node.name, 7 * DAY)
            .then(self.writer.now())
            .run(&mut tx)
            .await?;
        sql!(
            "INSERT INTO nodes
             (name, version, source, datacenter, worker, leased, running, started_at, seen_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?,",
            &node.name,
            &node.version,
            &node.source,
            node.datacenter,
            node.worker,
            node.leased,
            node.running,
            node.started_at
        )
        .then(self.writer.now())
        .then(") ON CONFLICT DO NOTHING")
        .run(&mut tx)
        .await?;
        tx.commit().await
    }

    pub async fn nodes(&self) -> Result<Vec<NodeRecord>> {
        sql!("SELECT name, version, source, datacenter, worker, leased, running, started_at,")
            .then(self.reader.now())
            .then("- seen_at AS silent_for FROM nodes ORDER BY running DESC, name")
            .all(&self.reader)
            .await
    }

    /// A server that is using this database, if there is one.
    pub async fn live_node(&self) -> Result<Option<NodeRecord>> {
        Ok(self.nodes().await?.into_iter().find(NodeRecord::is_alive))
    }
}
