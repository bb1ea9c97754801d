//! Delivers in the background. Each endpoint follows the outbox at its own pace, and one that fails
//! is only probed, so that it costs the same however many events are waiting for it.

use std::{sync::Arc, time::Duration};

use futures_util::future::try_join_all;
use parking_lot::Mutex;
use reqwest::{Response, StatusCode};
use tokio::{
    task::JoinSet,
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{Webhooks, message};
use crate::{
    Error, Result,
    model::time::{DAY, HOUR, MINUTE, SECOND, Time},
    outbound,
    store::{Attempt, Bounds, Delivery, EndpointLease, Pause},
};

/// How often the database is asked for deliveries that are due, and how often they are tidied up.
const POLL: Duration = Duration::from_millis(250);
const SWEEP: Duration = Duration::from_secs(5);

/// After this long with nothing to send, both are done this many times less often. Only the events of
/// a command, or of a node that has died, and late retries are found that way.
const IDLE_AFTER: Duration = Duration::from_secs(10);
const IDLE_SLOWNESS: u32 = 20;

const RENEW: Duration = Duration::from_millis(EndpointLease::LIFE as u64 / 3);

/// How long shutdown waits for requests under way. Those that it cuts off are sent again later.
const LAST_ANSWERS: Duration = Duration::from_secs(3);

/// Requests under way to one endpoint.
const AT_ONCE: usize = 16;

/// About how many events of each kind are taken from the outbox at a time.
const TAKEN: i64 = 512;

const LONGEST_PAUSE: i64 = 5 * MINUTE;
const LONGEST_RETRY: i64 = HOUR;

impl Webhooks {
    /// Delivers events until `stop`.
    pub async fn run(self: Arc<Self>, stop: CancellationToken) {
        let mut senders = JoinSet::new();
        let last_busy = Mutex::new(None::<Instant>);
        let is_due = |round: u32| {
            round.is_multiple_of(IDLE_SLOWNESS)
                || last_busy.lock().is_some_and(|at| at.elapsed() < IDLE_AFTER)
        };
        let polling = async {
            for round in (0..IDLE_SLOWNESS).cycle() {
                sleep(POLL).await;
                if self.store.take_webhook_news() || !senders.is_empty() {
                    *last_busy.lock() = Some(Instant::now());
                }
                while senders.try_join_next().is_some() {}
                // The job that follows changes already logs a database that is down.
                if is_due(round)
                    && let Err(error) = self.start_senders(&mut senders, &stop).await
                {
                    tracing::debug!(%error, "cannot look for webhook deliveries");
                }
            }
        };
        let sweeping = async {
            for round in (0..IDLE_SLOWNESS).cycle().skip(1) {
                sleep(SWEEP).await;
                if is_due(round)
                    && let Err(error) = self.sweep(Time::now()).await
                {
                    tracing::warn!(%error, "cannot tidy up webhook deliveries");
                }
            }
        };
        stop.run_until_cancelled(async { tokio::join!(polling, sweeping) }).await;
        let _ = timeout(LAST_ANSWERS, async { while senders.join_next().await.is_some() {} }).await;
    }

    /// Gives up on what has waited too long, and forgets what is done.
    pub async fn sweep(&self, now: Time) -> Result<()> {
        let bounds = Bounds {
            oldest: now.plus(-3 * DAY),
            dead_before: now.plus(-HOUR),
            backlog: self.backlog,
            retrying: 10_000,
            history: 1000,
        };
        match self.store.sweep_webhooks(bounds).await? {
            0 => {}
            events => tracing::warn!(events, "gave up on events that a webhook did not take"),
        }
        Ok(())
    }

    async fn start_senders(
        self: &Arc<Self>,
        senders: &mut JoinSet<()>,
        stop: &CancellationToken,
    ) -> Result<()> {
        if !self.store.has_subscriptions() {
            return Ok(());
        }
        for id in self.store.endpoints_due(Time::now()).await? {
            let Some(lease) = self.store.lease_endpoint(id, Time::now()).await? else { continue };
            let (this, stop) = (self.clone(), stop.clone());
            senders.spawn(async move {
                // After an error the lease is left to run out, which spaces the attempts.
                if let Err(error) = this.serve(lease, &stop).await {
                    tracing::error!(webhook = id, %error, "cannot deliver; will keep trying");
                }
            });
        }
        Ok(())
    }

    /// Sends for as long as there is something to send, the endpoint takes it, and the lease holds.
    async fn serve(&self, lease: EndpointLease, stop: &CancellationToken) -> Result<()> {
        let sending = async {
            let mut current = Some(lease.clone());
            while let Some(lease) = current.filter(|_| !stop.is_cancelled()) {
                current = self.round(&lease).await?;
            }
            Ok::<_, Error>(())
        };
        let holding = async {
            loop {
                sleep(RENEW).await;
                if !self.store.renew_endpoint(&lease).await? {
                    return Ok(());
                }
            }
        };
        tokio::select! {
            outcome = sending => outcome?,
            lost = holding => return lost,
        }
        self.store.release_endpoint(&lease).await
    }

    /// Sends a few deliveries at once, and returns the lease if it is worth going on.
    async fn round(&self, lease: &EndpointLease) -> Result<Option<EndpointLease>> {
        let due = self.next_deliveries(lease).await?;
        if due.is_empty() {
            return Ok(None);
        }
        let outcomes = try_join_all(due.iter().map(|it| self.attempt(lease, it))).await?;
        let (attempts, waits): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
        let asked = waits.into_iter().max().unwrap_or(0);
        let pause = if asked == 0 && attempts.iter().any(|it| it.retry_at.is_none()) {
            Pause::None
        } else {
            Pause::Until(Time::now().plus(back_off(lease.failures, LONGEST_PAUSE).max(asked)))
        };
        match (lease.failures, pause) {
            (0, Pause::Until(_)) => {
                let Attempt { status, error, .. } = &attempts[0];
                tracing::warn!(webhook = lease.id, status, error, "a webhook is failing");
            }
            (1.., Pause::None) => tracing::info!(webhook = lease.id, "a webhook works again"),
            _ => {}
        }
        let lease = self.store.record_attempts(lease, &attempts, pause).await?;
        Ok(lease.filter(|_| pause == Pause::None))
    }

    /// A failing endpoint is probed with one delivery, and with a new one if there is any: it may
    /// be only the old ones that it refuses.
    async fn next_deliveries(&self, lease: &EndpointLease) -> Result<Vec<Delivery>> {
        let is_failing = lease.failures > 0;
        let (at_once, taken) = if is_failing { (1, 1) } else { (AT_ONCE, TAKEN) };
        let due = || self.store.deliveries_due(lease.id, Time::now(), at_once);
        let ready = due().await?;
        if ready.first().is_some_and(|first| !is_failing || first.attempts == 0) {
            return Ok(ready);
        }
        let mut rows = self.store.outbox_ahead(lease.id, taken).await?;
        if rows.is_empty() {
            return Ok(ready);
        }
        rows.sort_unstable_by_key(|row| (row.at, row.event, row.number));
        let site = self.cache.site().clone();
        let mut deliveries = Vec::new();
        for row in &rows {
            deliveries.extend(message::split(row, &site).map_err(Error::internal)?);
        }
        self.store.add_deliveries(lease, &rows, deliveries).await?;
        due().await
    }

    /// How it went, and how many milliseconds the endpoint asked to be left alone.
    async fn attempt(&self, lease: &EndpointLease, delivery: &Delivery) -> Result<(Attempt, i64)> {
        let body = message::body(&self.clicks, delivery).await?;
        let answer = self.sender.post(lease, &delivery.message_id, body).await;
        let status = answer.as_ref().ok().map(Response::status);
        let failed = !status.is_some_and(|status| status.is_success());
        let asked = answer.as_ref().ok().filter(|_| failed).and_then(retry_after).unwrap_or(0);
        let attempt = Attempt {
            delivery: delivery.id,
            status: status.map(|status| status.as_u16()),
            error: answer.err().map(|error| error.to_string()),
            retry_at: failed.then(|| Time::now().plus(back_off(delivery.attempts, LONGEST_RETRY))),
        };
        Ok((attempt, asked))
    }
}

/// A second, doubled for each earlier failure up to `longest`, less up to a quarter at random.
fn back_off(failures: i64, longest: i64) -> i64 {
    let full = longest.min(SECOND << failures.clamp(0, 32));
    rand::random_range(full * 3 / 4..=full)
}

/// The wait that an answer asks for, in milliseconds.
fn retry_after(answer: &Response) -> Option<i64> {
    if answer.status() == StatusCode::GONE {
        return Some(LONGEST_RETRY);
    }
    Some(outbound::retry_after(answer)?.min(LONGEST_RETRY))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_up_to_its_limit() {
        for (failures, full) in [(0, SECOND), (1, 2 * SECOND), (5, 32 * SECOND), (9999, HOUR)] {
            assert!((full * 3 / 4..=full).contains(&back_off(failures, HOUR)), "{failures}");
        }
    }
}
