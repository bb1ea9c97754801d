//! Keeps the outbox and the deliveries within bounds, and counts what an endpoint loses by that.

use crate::{
    Result,
    model::time::Time,
    store::{
        Counter, Event, Store,
        sql::{Sql, sql},
    },
};

/// How many rows of the outbox one statement deletes, so that creates need not wait long.
const ROWS_PER_DELETE: i64 = 100;

/// What is kept.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Earlier events are given up on.
    pub oldest: Time,
    /// An endpoint that has been failing since before this counts as dead.
    pub dead_before: Time,
    /// The link events of each kind that wait for a dead endpoint.
    pub backlog: i64,
    /// The deliveries that one endpoint may have waiting for a retry.
    pub retrying: i64,
    /// The delivered ones, and as many failed ones, that are remembered for each endpoint.
    pub history: i64,
}

impl Store {
    /// Applies the bounds, and returns how many events were given up on. Nodes may do this at once.
    pub async fn sweep_webhooks(&self, bounds: Bounds) -> Result<i64> {
        let mut dropped = 0;
        let endpoints = sql!("SELECT id, failing_since FROM webhook_endpoints");
        for (id, failing_since) in endpoints.all::<(i64, Option<Time>)>(&self.reader).await? {
            let is_dead = failing_since.is_some_and(|since| since < bounds.dead_before);
            dropped += self.sweep_endpoint(id, is_dead, bounds).await?;
        }
        for &event in Event::ALL {
            self.trim_outbox(event).await?;
        }
        Ok(dropped)
    }

    async fn sweep_endpoint(&self, id: i64, is_dead: bool, bounds: Bounds) -> Result<i64> {
        let mut tx = self.writer.begin().await?;
        let count = |dropped: i64| {
            sql!("UPDATE webhook_endpoints SET dropped = dropped + ? WHERE id = ?", dropped, id)
        };
        // Takes the endpoint's lock.
        count(0).run(&mut tx).await?;

        let give_up = "UPDATE webhook_deliveries SET state = 'failed'
            WHERE endpoint_id = ? AND state = 'pending' AND (queued_at < ? OR due_at > 0 AND id <=";
        let sizes: Vec<i64> = sql!(give_up, id, bounds.oldest)
            .then(first_beyond(id, "state = 'pending' AND due_at > 0", bounds.retrying))
            .then(") RETURNING size")
            .column(&mut tx)
            .await?;
        let mut dropped: i64 = sizes.iter().sum();
        let mut forgotten = 0;
        for finished in ["state = 'delivered'", "state = 'failed'"] {
            forgotten += sql!("DELETE FROM webhook_deliveries WHERE endpoint_id = ? AND", id)
                .then(finished)
                .then("AND id <=")
                .then(first_beyond(id, finished, bounds.history))
                .run(&mut tx)
                .await?;
        }

        let places = sql!("SELECT s.event, s.next_number, c.value FROM")
            .then(super::SUBSCRIPTIONS)
            .then(sql!("WHERE s.endpoint_id = ? AND s.next_number < c.value", id));
        for (event, next, end) in places.all::<(String, i64, i64)>(&mut tx).await? {
            // Clicks wait as a few numbers for each second, so only their age is limited.
            let is_capped = is_dead && event != Event::Clicks.name();
            let floor = if is_capped { next.max(end - bounds.backlog) } else { next };
            let first_kept = "SELECT number FROM outbox
                WHERE event = ? AND number >= ? AND at >= ? ORDER BY number LIMIT 1";
            let first_kept = sql!(first_kept, &event, floor, bounds.oldest).column(&mut tx).await?;
            let first_kept: i64 = first_kept.first().copied().unwrap_or(end);
            if first_kept > next {
                let skip = "UPDATE webhook_subscriptions SET next_number = ?
                            WHERE endpoint_id = ? AND event = ?";
                sql!(skip, first_kept, id, event).run(&mut tx).await?;
                dropped += first_kept - next;
            }
        }
        if dropped > 0 || forgotten > 0 {
            count(dropped).run(&mut tx).await?;
            tx.commit().await?;
        }
        Ok(dropped)
    }

    /// Deletes the rows that every endpoint has passed.
    async fn trim_outbox(&self, event: Event) -> Result<()> {
        // The counter is read first, because an endpoint that is added meanwhile starts from it.
        let end = self.counter(Counter::Outbox(event)).await?;
        let slowest =
            "SELECT coalesce(min(next_number), ?) FROM webhook_subscriptions WHERE event = ?";
        let slowest: i64 = sql!(slowest, end, event.name()).scalar(&self.reader).await?;
        let passed = sql!(
            "SELECT number FROM outbox WHERE event = ? AND number < ? ORDER BY number LIMIT ?",
            event.name(),
            slowest.min(end),
            ROWS_PER_DELETE
        );
        while let Some(last) = passed.clone().column::<i64>(&self.reader).await?.pop() {
            let delete = "DELETE FROM outbox WHERE event = ? AND number <= ?";
            sql!(delete, event.name(), last).run(&self.writer).await?;
        }
        Ok(())
    }
}

/// The ID of the delivery that follows the newest `count` of those that meet a condition.
fn first_beyond(endpoint: i64, condition: &'static str, count: i64) -> Sql {
    sql!("(SELECT id FROM webhook_deliveries WHERE endpoint_id = ? AND", endpoint)
        .then(condition)
        .then(sql!("ORDER BY id DESC LIMIT 1 OFFSET ?)", count))
}
