//! Deliveries: made from the outbox, attempted, listed and resent.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::EndpointLease;
use crate::{
    Result,
    model::{
        json::as_string,
        named::named_enum,
        paging::{Cursor, Paged},
        time::Time,
    },
    store::{
        Counter, Event, Store,
        sql::{Sql, row, sql},
    },
};

named_enum! {
    /// `pending` is waiting for its first or next attempt; `failed` was given up on.
    DeliveryState {
        Pending = "pending",
        Delivered = "delivered",
        Failed = "failed",
    }
}

/// One request to one endpoint, however often it is tried.
#[derive(Clone, Debug, Serialize, ToSchema, sqlx::FromRow)]
pub struct Delivery {
    #[serde(serialize_with = "as_string")]
    #[schema(value_type = String, example = "1")]
    pub id: i64,
    /// The `webhook-id` header.
    pub message_id: String,
    #[sqlx(try_from = "String")]
    pub event: Event,
    /// When the event happened.
    pub at: Time,
    #[sqlx(try_from = "String")]
    pub state: DeliveryState,
    pub attempts: i64,
    pub attempted_at: Option<Time>,
    /// The HTTP status that the latest attempt got.
    pub status: Option<i64>,
    /// Why the latest attempt got no answer.
    pub error: Option<String>,
    /// The link that it is about. A batch of clicks has none.
    #[sqlx(rename = "payload", try_from = "String")]
    #[schema(value_type = Option<String>)]
    pub short_url: ShortUrlInPayload,
    #[serde(skip)]
    pub payload: String,
}

impl Delivery {
    /// Whether it has been refused, and will be tried again.
    pub fn is_retrying(&self) -> bool {
        let was_accepted = self.status.is_some_and(|status| (200..300).contains(&status));
        self.state == DeliveryState::Pending && self.attempts > 0 && !was_accepted
    }
}

/// [`Delivery::is_retrying`], in SQL.
const IS_RETRYING: &str =
    "state = 'pending' AND attempts > 0 AND coalesce(status, 0) NOT BETWEEN 200 AND 299";

#[derive(Clone, Debug, Serialize)]
pub struct ShortUrlInPayload(pub Option<String>);

impl From<String> for ShortUrlInPayload {
    fn from(payload: String) -> Self {
        #[derive(Deserialize)]
        struct Payload {
            short_url: String,
        }
        Self(serde_json::from_str(&payload).ok().map(|it: Payload| it.short_url))
    }
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct OutboxRow {
    #[sqlx(try_from = "String")]
    pub event: Event,
    pub number: i64,
    pub size: i64,
    pub at: Time,
    pub payload: String,
}

#[derive(Clone, Debug)]
pub struct NewDelivery {
    pub message_id: String,
    pub event: Event,
    /// How many events it carries.
    pub size: i64,
    pub at: Time,
    pub payload: String,
}

/// How an attempt went.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub delivery: i64,
    pub status: Option<u16>,
    pub error: Option<String>,
    /// `None` if it was delivered.
    pub retry_at: Option<Time>,
}

/// Whether an endpoint that has just been tried is left alone for a while.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    None,
    Until(Time),
}

/// The columns of a [`Delivery`].
const COLUMNS: &str =
    "id, message_id, event, at, state, attempts, attempted_at, status, error, payload";

fn deliveries_of(endpoint: i64) -> Sql {
    sql!("SELECT")
        .then(COLUMNS)
        .then(sql!("FROM webhook_deliveries WHERE endpoint_id = ?", endpoint))
}

impl Store {
    /// An endpoint's next rows: for each kind of event, whole rows until they hold `events` events.
    pub async fn outbox_ahead(&self, endpoint: i64, events: i64) -> Result<Vec<OutboxRow>> {
        let select = "SELECT o.event, o.number, o.size, o.at, o.payload
            FROM webhook_subscriptions s JOIN outbox o ON o.event = s.event
                AND o.number >= s.next_number AND o.number < s.next_number + ?
            WHERE s.endpoint_id = ?";
        sql!(select, events, endpoint).all(&self.reader).await
    }

    /// Adds the deliveries that were made from `rows`, and moves the endpoint's place past those.
    /// Does nothing if the place has moved since they were read.
    pub async fn add_deliveries(
        &self,
        lease: &EndpointLease,
        rows: &[OutboxRow],
        deliveries: Vec<NewDelivery>,
    ) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        if self.renewal(lease).optional::<EndpointLease>(&mut tx).await?.is_none() {
            return Ok(());
        }
        for &event in Event::ALL {
            let rows = rows.iter().filter(|row| row.event == event);
            let Some(start) = rows.clone().map(|row| row.number).min() else { continue };
            let end = rows.map(|row| row.number + row.size).max();
            let advance = "UPDATE webhook_subscriptions SET next_number = ?
                           WHERE endpoint_id = ? AND event = ? AND next_number = ?";
            if sql!(advance, end, lease.id, event.name(), start).run(&mut tx).await? == 0 {
                return Ok(());
            }
        }
        let ids = Counter::Deliveries.ids(&mut tx, deliveries.len()).await?;
        let rows = deliveries.into_iter().zip(ids).map(|(new, id)| {
            row![
                id,
                lease.id,
                new.message_id,
                new.event.name(),
                new.size,
                new.at,
                new.at,
                new.payload
            ]
        });
        let into =
            "webhook_deliveries (id, endpoint_id, message_id, event, size, at, queued_at, payload)";
        tx.insert(into, Vec::from_iter(rows), "").await?;
        tx.commit().await
    }

    /// The deliveries to attempt next. New and resent ones come before retries.
    pub async fn deliveries_due(
        &self,
        endpoint: i64,
        now: Time,
        limit: usize,
    ) -> Result<Vec<Delivery>> {
        let due = "AND state = 'pending' AND due_at <= ? ORDER BY due_at, id LIMIT ?";
        deliveries_of(endpoint).then(sql!(due, now, limit)).all(&self.reader).await
    }

    /// Records a round of attempts, and returns the lease as it now stands, unless it was lost.
    pub async fn record_attempts(
        &self,
        lease: &EndpointLease,
        attempts: &[Attempt],
        pause: Pause,
    ) -> Result<Option<EndpointLease>> {
        let now = Time::now();
        let health = match pause {
            Pause::None => sql!("failures = 0, failing_since = NULL"),
            Pause::Until(until) => sql!(
                "failures = failures + 1, failing_since = coalesce(failing_since, ?), due_at = ?",
                now,
                until
            ),
        };
        let mut tx = self.writer.begin().await?;
        let update = sql!("UPDATE webhook_endpoints SET").then(health);
        update.then(sql!("WHERE id = ?", lease.id)).run(&mut tx).await?;
        for attempt in attempts {
            let next = match attempt.retry_at {
                Some(at) => sql!("due_at = ?", at),
                None => sql!("state = 'delivered'"),
            };
            sql!(
                "UPDATE webhook_deliveries
                 SET attempts = attempts + 1, attempted_at = ?, status = ?, error = ?,",
                now,
                attempt.status,
                attempt.error.as_ref()
            )
            .then(next)
            .then(sql!("WHERE id = ?", attempt.delivery))
            .run(&mut tx)
            .await?;
        }
        let lease = self.renewal(lease).optional(&mut tx).await?;
        tx.commit().await.map(|()| lease)
    }

    /// An endpoint's deliveries, newest first.
    pub async fn deliveries(
        &self,
        endpoint: i64,
        state: Option<DeliveryState>,
        only_failing: bool,
        after: Option<Cursor>,
        limit: usize,
    ) -> Result<Paged<Delivery>> {
        let before = after.map_or(i64::MAX, |cursor| cursor.id);
        let failing = sql!("AND (state = 'failed' OR").then(IS_RETRYING).then(")");
        let rows: Vec<Delivery> = deliveries_of(endpoint)
            .then(if only_failing { failing } else { Sql::default() })
            .then(sql!("AND id < ?", before))
            .then(state.map(|state| sql!("AND state = ?", state.name())).unwrap_or_default())
            .then(sql!("ORDER BY id DESC LIMIT ?", limit + 1))
            .all(&self.reader)
            .await?;
        let rows = rows.into_iter().map(|row| (Cursor { key: 0, id: row.id }, row));
        Ok(Paged::from_rows(rows.collect(), limit))
    }

    pub async fn delivery(&self, endpoint: i64, id: i64) -> Result<Option<Delivery>> {
        deliveries_of(endpoint).then(sql!("AND id = ?", id)).optional(&self.reader).await
    }

    /// Puts a delivery at the head of its queue, and ends the endpoint's wait after a failure.
    pub async fn resend_delivery(&self, endpoint: i64, id: i64) -> Result<Option<Delivery>> {
        let mut tx = self.writer.begin().await?;
        sql!("UPDATE webhook_endpoints SET due_at = 0 WHERE id = ?", endpoint).run(&mut tx).await?;
        let queue = "UPDATE webhook_deliveries SET state = 'pending', due_at = -1, queued_at = ?
                     WHERE endpoint_id = ? AND id = ? RETURNING";
        let delivery =
            sql!(queue, Time::now(), endpoint, id).then(COLUMNS).optional(&mut tx).await?;
        if delivery.is_some() {
            self.note_webhook_news();
            tx.commit().await?;
        }
        Ok(delivery)
    }
}
