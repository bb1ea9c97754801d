//! The work that a server does in the background.

mod clicks;
mod programs;
mod upkeep;

use std::{sync::Arc, time::Duration};

use tokio::time::{Instant, MissedTickBehavior, sleep};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

pub(super) use self::clicks::store_last_clicks;
use crate::{Result, app::App};

/// Edits made elsewhere take effect here within about this long.
const POLL: Duration = Duration::from_millis(200);

pub(super) fn spawn_all(app: &Arc<App>, jobs: &TaskTracker, stop: &CancellationToken) {
    let schedule = Schedule { app, jobs, stop };
    schedule.every(POLL, "follow changes", follow_changes);
    schedule.every(Duration::from_millis(100), "checkpoint", checkpoint);
    schedule.every(Duration::from_secs(5), "index words", index_words);
    schedule.every(Duration::from_secs(60), "tidy up", tidy_up);
    schedule.every(Duration::from_secs(60), "check sign-ons", async |app| app.sso.recheck().await);
    clicks::schedule(&schedule);
    programs::schedule(&schedule);
    upkeep::schedule(&schedule);
    jobs.spawn(stop.clone().run_until_cancelled_owned(warm_cache(app.clone())));
    jobs.spawn(app.webhooks.clone().run(stop.clone()));
}

struct Schedule<'a> {
    app: &'a Arc<App>,
    jobs: &'a TaskTracker,
    stop: &'a CancellationToken,
}

impl Schedule<'_> {
    fn every<Job: Future<Output = Result<()>> + Send + 'static>(
        &self,
        period: Duration,
        name: &'static str,
        job: impl Fn(Arc<App>) -> Job + Send + 'static,
    ) {
        self.jobs.spawn(repeat(name, period, self.app.clone(), self.stop.clone(), job));
    }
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
    let outcome = app.cache.sync().await;
    app.metrics.database_up.set(outcome.is_ok().into());
    if outcome.is_err() {
        // A poll may be too impatient to connect to a distant server; this leaves it a connection.
        let _ = app.store.ping().await;
    }
    outcome
}

async fn warm_cache(app: Arc<App>) {
    if let Err(error) = app.links.warm_cache().await {
        tracing::warn!(%error, "cannot read the busiest links ahead of their visitors");
    }
}

async fn checkpoint(app: Arc<App>) -> Result<()> {
    app.store.checkpoint().await
}

/// After an upgrade or an import there is much to do, so it rests for as long as it works.
async fn index_words(app: Arc<App>) -> Result<()> {
    loop {
        let started = Instant::now();
        if !app.store.index_words().await? {
            return Ok(());
        }
        sleep(started.elapsed()).await;
    }
}

async fn tidy_up(app: Arc<App>) -> Result<()> {
    app.links.limiter.prune();
    app.store.prune_sessions().await?;
    app.submissions.prune().await?;
    app.transfer.prune_uploads().await?;
    app.store.prune_invitations().await?;
    app.store.prune_attempts().await?;
    app.geo.load().await
}
