//! The work that a server does in the background.

use std::{sync::Arc, time::Duration};

use tokio::time::{Instant, MissedTickBehavior};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{Result, app::App, model::time::Time, store::Store};

/// Edits made elsewhere take effect here within about this long.
const POLL: Duration = Duration::from_millis(200);

/// Clicks are written this often, or once a second when there are many, which costs less per click.
const FLUSH: Duration = Duration::from_millis(250);
const MANY_CLICKS: usize = 1000;

/// How long shutdown keeps trying to store the last clicks.
const LAST_FLUSH_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) fn spawn_all(app: &Arc<App>, jobs: &TaskTracker, stop: &CancellationToken) {
    macro_rules! every {
        ($period:expr, $name:literal, $job:expr) => {
            jobs.spawn(repeat($name, $period, app.clone(), stop.clone(), $job));
        };
    }
    every!(POLL, "follow changes", follow_changes);
    every!(FLUSH, "store clicks", store_clicks);
    every!(Duration::from_millis(100), "checkpoint", checkpoint);
    every!(Duration::from_secs(2), "compact clicks", compact_clicks);
    every!(Duration::from_secs(60), "tidy up", tidy_up);
    jobs.spawn(app.webhooks.clone().run(stop.clone()));
}

/// Runs a job until `stop`, and logs when it begins to fail and when it recovers.
async fn repeat<Job: Future<Output = Result<()>> + Send + 'static>(
    name: &'static str,
    period: Duration,
    app: Arc<App>,
    stop: CancellationToken,
    job: impl Fn(Arc<App>) -> Job,
) {
    let mut ticks = tokio::time::interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut failing = false;
    while stop.run_until_cancelled(ticks.tick()).await.is_some() {
        // As a task, a run survives being left behind at shutdown, and a panic ends only that run.
        let Some(outcome) = stop.run_until_cancelled(tokio::spawn(job(app.clone()))).await else {
            return;
        };
        let outcome = outcome.unwrap_or_else(|panic| Err(panic.into()));
        match &outcome {
            Err(error) if !failing => {
                tracing::error!(job = name, %error, "failing; will keep trying")
            }
            Ok(()) if failing => tracing::info!(job = name, "working again"),
            _ => {}
        }
        failing = outcome.is_err();
    }
}

async fn follow_changes(app: Arc<App>) -> Result<()> {
    let outcome = app.mirror.sync().await;
    app.metrics.database_up.set(outcome.is_ok().into());
    outcome
}

async fn store_clicks(app: Arc<App>) -> Result<()> {
    let started = Instant::now();
    if app.analytics.flush().await? >= MANY_CLICKS {
        tokio::time::sleep_until(started + Duration::from_secs(1)).await;
    }
    Ok(())
}

async fn checkpoint(app: Arc<App>) -> Result<()> {
    app.store.checkpoint().await
}

async fn compact_clicks(app: Arc<App>) -> Result<()> {
    app.analytics.compact(Time::now()).await
}

async fn tidy_up(app: Arc<App>) -> Result<()> {
    app.links.limiter.prune();
    app.store.prune_sessions().await?;
    app.store.prune_invitations().await?;
    app.store.prune_attempts().await?;
    app.analytics.expire(Time::now()).await?;
    app.analytics.geo.load().await
}

pub(super) async fn store_last_clicks(app: &App) -> Result<()> {
    let started = Instant::now();
    let left = || LAST_FLUSH_TIMEOUT.saturating_sub(started.elapsed());
    while let Err(error) = Store::within(left(), app.analytics.flush()).await {
        if left() <= FLUSH {
            tracing::error!(
                clicks = app.metrics.clicks_buffered.get(),
                "clicks could not be stored"
            );
            return Err(error);
        }
        tokio::time::sleep(FLUSH).await;
    }
    // With the clicks safe, spend a moment on the order that lists sort by.
    while app.analytics.is_reranking().await && started.elapsed() < Duration::from_secs(2) {
        Store::within(left(), app.analytics.flush()).await?;
    }
    Ok(())
}
