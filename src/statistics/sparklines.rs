//! The small charts in the list of links.

use std::time::Duration;

use foldhash::HashMap;

use super::{period::Period, service::Statistics};
use crate::{Result, model::link::Link};

/// The list is worth more than its charts, so it is shown without them if they take longer.
const TIMEOUT: Duration = Duration::from_secs(1);

impl Statistics {
    /// For links that the caller may see, people's clicks at each point of a period of whole days.
    /// Links that are left out have none, or theirs cannot be counted just now.
    pub async fn sparklines(
        &self,
        links: &[Link],
        period: Period,
    ) -> Result<HashMap<i64, Vec<i64>>> {
        let clicked = Vec::from_iter(links.iter().filter(|it| it.clicks > 0).map(|link| link.id));
        if clicked.is_empty() {
            return Ok(HashMap::default());
        }
        let counting = self.clicks.series_by_link(clicked, period.times, period.starts);
        let counted = tokio::time::timeout(TIMEOUT, counting).await.ok().transpose();
        let counted = counted.inspect_err(|error| tracing::warn!(%error, "cannot draw sparklines"));
        Ok(counted.ok().flatten().unwrap_or_default())
    }
}
