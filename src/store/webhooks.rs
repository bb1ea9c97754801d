//! Webhook endpoints. A transaction that touches an endpoint's other rows locks the endpoint first.

mod deliveries;
mod event;
mod leases;
mod outbox;
mod sweep;

use serde::Serialize;
use utoipa::ToSchema;

pub(super) use self::outbox::OutboxState;
use self::outbox::commit_subscriptions;
pub use self::{
    deliveries::{Attempt, Delivery, DeliveryState, NewDelivery, OutboxRow, Pause},
    event::Event,
    leases::EndpointLease,
    sweep::Bounds,
};
use super::{
    Change, Counter, Store,
    changes::publish,
    engine::Tx,
    sql::{Sql, sql},
};
use crate::{
    Result,
    model::{json::as_string, time::Time},
};

/// The subscriptions `s`, each with the counter `c` of its kind of event.
const SUBSCRIPTIONS: &str =
    "webhook_subscriptions s JOIN counters c ON c.name = 'outbox ' || s.event";

/// Where events are sent.
#[derive(Clone, Debug, Serialize, ToSchema, sqlx::FromRow)]
#[schema(as = Webhook)]
pub struct Endpoint {
    #[serde(serialize_with = "as_string")]
    #[schema(value_type = String, example = "1")]
    pub id: i64,
    pub url: String,
    #[sqlx(skip)]
    pub events: Vec<Event>,
    pub created_at: Time,
    /// Events that are still to be delivered. Each click counts as one.
    pub waiting: i64,
    /// Events that were given up on.
    pub dropped: i64,
    /// Null unless the latest attempt failed.
    pub failing_since: Option<Time>,
}

impl Store {
    /// Adds an endpoint, which gets the events from now on, and returns its ID.
    pub async fn add_endpoint(&self, url: &str, secret: &str, events: &[Event]) -> Result<i64> {
        let mut tx = self.writer.begin().await?;
        publish(&mut tx, &Change::Site).await?;
        let id = Counter::Endpoints.id(&mut tx).await?;
        let insert = "INSERT INTO webhook_endpoints (id, url, secret, created_at) VALUES (?,?,?,?)";
        sql!(insert, id, url, secret, Time::now()).run(&mut tx).await?;
        subscribe(&mut tx, id, events).await?;
        commit_subscriptions(tx).await?;
        Ok(id)
    }

    /// Changes what is given, and ends the wait after a failure.
    pub async fn change_endpoint(
        &self,
        id: i64,
        url: Option<&str>,
        events: Option<&[Event]>,
    ) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        publish(&mut tx, &Change::Site).await?;
        let update = "UPDATE webhook_endpoints SET url = coalesce(?, url), due_at = 0 WHERE id = ?";
        if sql!(update, url, id).run(&mut tx).await? == 0 {
            return Ok(());
        }
        let wake = "UPDATE webhook_deliveries SET due_at = 1
                    WHERE endpoint_id = ? AND state = 'pending' AND due_at > 0";
        sql!(wake, id).run(&mut tx).await?;
        if let Some(events) = events {
            subscribe(&mut tx, id, events).await?;
        }
        commit_subscriptions(tx).await
    }

    /// False if there is no such endpoint.
    pub async fn remove_endpoint(&self, id: i64) -> Result<bool> {
        self.change(sql!("DELETE FROM webhook_endpoints WHERE id = ?", id), Change::Site).await
    }

    pub async fn endpoints(&self) -> Result<Vec<Endpoint>> {
        self.select_endpoints(sql!("ORDER BY id")).await
    }

    pub async fn endpoint(&self, id: i64) -> Result<Option<Endpoint>> {
        Ok(self.select_endpoints(sql!("WHERE id = ?", id)).await?.pop())
    }

    async fn select_endpoints(&self, tail: Sql) -> Result<Vec<Endpoint>> {
        let mut endpoints: Vec<Endpoint> = sql!(
            "SELECT id, url, created_at, dropped, failing_since, CAST(
                (SELECT coalesce(sum(size), 0) FROM webhook_deliveries
                 WHERE endpoint_id = e.id AND state = 'pending')
              + (SELECT coalesce(sum(c.value - s.next_number), 0) FROM"
        )
        .then(SUBSCRIPTIONS)
        .then("WHERE s.endpoint_id = e.id) AS BIGINT) AS waiting FROM webhook_endpoints e")
        .then(tail)
        .all(&self.reader)
        .await?;
        let wanted: Vec<(i64, String)> =
            sql!("SELECT endpoint_id, event FROM webhook_subscriptions").all(&self.reader).await?;
        for endpoint in &mut endpoints {
            let wants = |event: &Event| wanted.contains(&(endpoint.id, event.to_string()));
            endpoint.events = Event::ALL.iter().copied().filter(wants).collect();
        }
        Ok(endpoints)
    }
}

/// Makes `events` all that an endpoint wants. It keeps its place in those that it wanted before.
async fn subscribe(tx: &mut Tx, endpoint: i64, events: &[Event]) -> Result<()> {
    sql!("DELETE FROM webhook_subscriptions WHERE endpoint_id = ? AND event NOT IN", endpoint)
        .list(events.iter().map(|event| event.name()))
        .run(&mut *tx)
        .await?;
    for event in events {
        let next = Counter::Outbox(*event).raise(tx, 0).await?.end;
        let insert = "INSERT INTO webhook_subscriptions (endpoint_id, event, next_number)
                      VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        sql!(insert, endpoint, event.name(), next).run(&mut *tx).await?;
    }
    Ok(())
}
