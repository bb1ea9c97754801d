//! The background jobs that store clicks and keep them in shape.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use tokio::time::{Instant, sleep, sleep_until};

use super::Schedule;
use crate::{
    Error, Result,
    app::App,
    model::time::Time,
    store::{Store, Totals},
};

/// Clicks are written this often. When there are many, or the database fails, it is once a second.
const FLUSH: Duration = Duration::from_millis(250);
const MANY_CLICKS: usize = 1000;

/// How long shutdown tries to store the last clicks before it puts them aside, and how long in all if
/// that fails too.
const BEFORE_PUTTING_ASIDE: Duration = Duration::from_secs(4);
const BEFORE_GIVING_UP: Duration = Duration::from_secs(15);

pub(super) fn schedule(schedule: &Schedule) {
    schedule.every(FLUSH, "store clicks", store_clicks);
    schedule.every(FLUSH, "add totals", async |app| app.clicks.add_due_totals().await);
    // These are the totals of a process that was killed.
    let add_waiting = async |app: Arc<App>| app.clicks.add_waiting_totals().await;
    schedule.every(Duration::from_secs(60), "add totals left waiting", add_waiting);
    schedule.every(Duration::from_secs(1), "merge new clicks", merge_new_clicks);
    schedule.every(Duration::from_secs(2), "credit conversions", credit_conversions);
    schedule.every(Duration::from_secs(60), "tidy up clicks", tidy_up_clicks);
    let is_done = Arc::new(AtomicBool::new(false));
    schedule.every(Duration::from_secs(5), "store the clicks put aside", move |app| {
        store_put_aside(app, is_done.clone())
    });
}

async fn store_clicks(app: Arc<App>) -> Result<()> {
    let started = Instant::now();
    let outcome = app.clicks.flush_with(Totals::MayWait).await;
    if !matches!(outcome, Ok(..MANY_CLICKS)) {
        sleep_until(started + Duration::from_secs(1)).await;
    }
    outcome.map(drop)
}

async fn store_put_aside(app: Arc<App>, is_done: Arc<AtomicBool>) -> Result<()> {
    if !is_done.load(Ordering::Relaxed) {
        app.clicks.store_put_aside().await?;
        is_done.store(true, Ordering::Relaxed);
    }
    Ok(())
}

async fn merge_new_clicks(app: Arc<App>) -> Result<()> {
    app.clicks.merge_new_blocks(Time::now()).await
}

async fn credit_conversions(app: Arc<App>) -> Result<()> {
    app.clicks.credit_conversions(Time::now()).await
}

/// Each part is done even if the one before fails. What was erased is then summed again at once.
async fn tidy_up_clicks(app: Arc<App>) -> Result<()> {
    let upgraded = app.clicks.upgrade().await;
    let expired = app.clicks.expire(Time::now()).await;
    let compacted = app.clicks.compact(Time::now()).await;
    upgraded.and(expired).and(compacted).and(app.statistics.prune().await)
}

pub async fn store_last_clicks(app: &App) -> Result<()> {
    let started = Instant::now();
    if let Err(error) = flush_until(app, started + BEFORE_PUTTING_ASIDE).await {
        let clicks = app.clicks.unstored().await;
        if clicks == 0 {
            return Ok(());
        }
        match app.clicks.put_aside().await {
            Ok(file) => {
                let file = file.display();
                tracing::warn!(clicks, %file, %error, "put clicks aside until the next start");
                return Ok(());
            }
            Err(error) => tracing::error!(%error, "cannot put clicks aside"),
        }
        if let Err(cause) = flush_until(app, started + BEFORE_GIVING_UP).await {
            tracing::error!(clicks, "clicks were lost");
            return Err(Error::operator(format!("{clicks} clicks were lost")).because(cause));
        }
    }
    // With the clicks safe, spend a moment on their totals and on the order that lists sort by.
    let deadline = (Instant::now() + Duration::from_secs(2)).min(started + BEFORE_GIVING_UP);
    let _ = tokio::time::timeout_at(deadline, app.clicks.add_waiting_totals()).await;
    while app.clicks.is_reranking() && flush_until(app, deadline).await.is_ok() {}
    Ok(())
}

async fn flush_until(app: &App, deadline: Instant) -> Result<()> {
    loop {
        match Store::within(deadline.duration_since(Instant::now()), app.clicks.flush()).await {
            Err(_) if Instant::now() + FLUSH < deadline => sleep(FLUSH).await,
            outcome => return outcome.map(drop),
        }
    }
}
