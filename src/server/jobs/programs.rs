//! The jobs that keep a database from growing under programs that make millions of links.

use std::{sync::Arc, time::Duration};

use super::Schedule;
use crate::{
    Result,
    app::App,
    model::time::{DAY, Time},
};

pub(super) fn schedule(schedule: &Schedule<'_>) {
    schedule.every(Duration::from_secs(2), "note the use of keys", store_key_uses);
    schedule.every(Duration::from_secs(60), "forget old requests", forget_requests);
    if let Some(days) = schedule.app.settings.upkeep.purge_after_days {
        let age = i64::from(days.get()) * DAY;
        schedule.every(Duration::from_secs(10), "purge expired links", move |app| purge(app, age));
    }
}

async fn store_key_uses(app: Arc<App>) -> Result<()> {
    app.accounts.store_key_uses().await
}

async fn forget_requests(app: Arc<App>) -> Result<()> {
    app.store.prune_receipts(Time::now()).await
}

async fn purge(app: Arc<App>, age: i64) -> Result<()> {
    let links = app.links.purge(Time::now().plus(-age)).await?;
    tracing::debug!(links, "purged expired links");
    Ok(())
}
