//! The jobs by which a server looks after its own data and certificates.

use std::{sync::Arc, time::Duration};

use super::Schedule;
use crate::{Result, app::App};

/// Each job does something only when it is due, so this is also the wait after a failure.
const PERIOD: Duration = Duration::from_secs(15 * 60);

pub(super) fn schedule(schedule: &Schedule<'_>) {
    schedule.every(PERIOD, "back up", back_up);
    schedule.every(Duration::from_secs(2), "keep certificates", keep_certificates);
    if schedule.app.settings.upkeep.check_targets {
        let often = Duration::from_secs(2);
        schedule.every(often, "queue new targets", async |app| app.checks.plan_new_links().await);
        schedule.every(PERIOD, "queue all targets", async |app| app.checks.sweep_if_due().await);
        schedule.every(often / 2, "check targets", async |app| app.checks.check_due().await);
    }
    if schedule.app.settings.upkeep.geo_refresh {
        schedule.every(4 * PERIOD, "refresh countries", refresh_countries);
    }
}

async fn back_up(app: Arc<App>) -> Result<()> {
    match &app.backups {
        Some(backups) => backups.back_up_if_due().await,
        None => Ok(()),
    }
}

async fn refresh_countries(app: Arc<App>) -> Result<()> {
    app.geo.refresh(app.settings.upkeep.geo_url.expose()).await
}

async fn keep_certificates(app: Arc<App>) -> Result<()> {
    match &app.certificates {
        Some(certificates) => certificates.refresh().await,
        None => Ok(()),
    }
}
