//! A link's last 30 days, for its own page.

use std::time::Duration;

use super::{board::chart_of, metric::Metric};
use crate::{
    http::pages::{Page, chart::Chart},
    model::link::Link,
    statistics::{Arm, Preset, Stats, Subject, Totals},
};

/// The page is worth more than its chart, so it is shown without one that takes longer.
const TIMEOUT: Duration = Duration::from_secs(2);

pub struct LastMonth {
    pub totals: Totals,
    pub undetailed_clicks: i64,
    pub chart: Chart,
    pub arms: Vec<Arm>,
}

impl LastMonth {
    /// `None` if the clicks cannot be counted just now.
    pub async fn of(page: &Page, link: &Link) -> Option<Self> {
        let (statistics, query) = (&page.app.statistics, Preset::Month.query(&page.zone));
        let filter = statistics.filter(&page.caller, Subject::Link(link), &query).ok()?;
        let stats = tokio::time::timeout(TIMEOUT, statistics.count(&filter)).await.ok()?;
        let stats =
            stats.inspect_err(|error| tracing::warn!(%error, "cannot draw a link's chart")).ok()?;
        let chart = chart_of(page, &stats, Metric::Clicks);
        let Stats { totals, undetailed_clicks, arms, .. } = stats;
        Some(Self { totals, undetailed_clicks, chart, arms })
    }
}
