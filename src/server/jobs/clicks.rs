//! The background jobs that store clicks and keep them in shape.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use super::Schedule;
use crate::{Result, app::App, model::time::Time, store::Store};

/// Clicks are written this often, or once a second when there are many, which costs less per click.
const FLUSH: Duration = Duration::from_millis(250);
const MANY_CLICKS: usize = 1000;

/// How long shutdown keeps trying to store the last clicks.
const LAST_FLUSH_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) fn schedule(schedule: &Schedule) {
    schedule.every(FLUSH, "store clicks", store_clicks);
    schedule.every(Duration::from_secs(2), "compact clicks", compact_clicks);
    schedule.every(Duration::from_secs(60), "expire clicks", expire_clicks);
}

async fn store_clicks(app: Arc<App>) -> Result<()> {
    let started = Instant::now();
    if app.clicks.flush().await? >= MANY_CLICKS {
        tokio::time::sleep_until(started + Duration::from_secs(1)).await;
    }
    Ok(())
}

async fn compact_clicks(app: Arc<App>) -> Result<()> {
    app.clicks.compact(Time::now()).await
}

async fn expire_clicks(app: Arc<App>) -> Result<()> {
    app.clicks.expire(Time::now()).await
}

pub async fn store_last_clicks(app: &App) -> Result<()> {
    let started = Instant::now();
    let left = || LAST_FLUSH_TIMEOUT.saturating_sub(started.elapsed());
    while let Err(error) = Store::within(left(), app.clicks.flush()).await {
        if left() <= FLUSH {
            tracing::error!(
                clicks = app.metrics.clicks.buffered.get(),
                "clicks could not be stored"
            );
            return Err(error);
        }
        tokio::time::sleep(FLUSH).await;
    }
    // With the clicks safe, spend a moment on the order that lists sort by.
    while app.clicks.is_reranking().await && started.elapsed() < Duration::from_secs(2) {
        Store::within(left(), app.clicks.flush()).await?;
    }
    Ok(())
}
