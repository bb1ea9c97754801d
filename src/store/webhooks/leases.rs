//! Leases on endpoints, so that one node at a time sends to each.

use super::SUBSCRIPTIONS;
use crate::{
    Result,
    model::time::{SECOND, Time},
    store::{
        Store,
        sql::{Sql, sql},
    },
};

/// The right to send to an endpoint, and what that needs.
#[derive(Clone, sqlx::FromRow)]
pub struct EndpointLease {
    pub id: i64,
    pub(super) holder: i64,
    pub url: String,
    pub secret: String,
    /// How many rounds in a row have failed.
    pub failures: i64,
}

impl EndpointLease {
    /// How long a lease lasts unless it is renewed, in milliseconds.
    pub const LIFE: i64 = 10 * SECOND;
}

impl Store {
    /// The endpoints that have something to be sent now, and nobody sending it.
    pub async fn endpoints_due(&self, now: Time) -> Result<Vec<i64>> {
        sql!("SELECT id FROM webhook_endpoints e WHERE")
            .then(self.is_free(now))
            .then(sql!(
                "AND (EXISTS (SELECT 1 FROM webhook_deliveries d
                    WHERE d.endpoint_id = e.id AND d.state = 'pending' AND d.due_at <= ?)",
                now
            ))
            .then("OR EXISTS (SELECT 1 FROM")
            .then(SUBSCRIPTIONS)
            .then("WHERE s.endpoint_id = e.id AND s.next_number < c.value))")
            .column(&self.reader)
            .await
    }

    /// `None` if another node was quicker.
    pub async fn lease_endpoint(&self, id: i64, now: Time) -> Result<Option<EndpointLease>> {
        self.hold(rand::random(), sql!("id = ? AND", id).then(self.is_free(now)))
            .optional(&self.writer)
            .await
    }

    /// False if the lease was lost, or the endpoint removed.
    pub async fn renew_endpoint(&self, lease: &EndpointLease) -> Result<bool> {
        Ok(self.renewal(lease).optional::<EndpointLease>(&self.writer).await?.is_some())
    }

    pub async fn release_endpoint(&self, lease: &EndpointLease) -> Result<()> {
        let release = "UPDATE webhook_endpoints SET holder = NULL, held_until = 0
                       WHERE id = ? AND holder = ?";
        sql!(release, lease.id, lease.holder).run(&self.writer).await.map(drop)
    }

    /// Renews a lease and returns it as it now stands, or returns no row if it was lost.
    pub(super) fn renewal(&self, lease: &EndpointLease) -> Sql {
        self.hold(lease.holder, sql!("id = ? AND holder = ?", lease.id, lease.holder))
    }

    fn hold(&self, holder: i64, condition: Sql) -> Sql {
        sql!(
            "UPDATE webhook_endpoints SET holder = ?, held_until = ? +",
            holder,
            EndpointLease::LIFE
        )
        .then(self.writer.now())
        .then("WHERE")
        .then(condition)
        .then("RETURNING id, holder, url, secret, failures")
    }

    fn is_free(&self, now: Time) -> Sql {
        sql!("due_at <= ? AND held_until <=", now).then(self.reader.now())
    }
}
