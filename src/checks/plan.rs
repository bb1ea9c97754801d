//! Decides which links are checked, and when. Each host's links are spread out in time, so one with
//! many is asked no faster than one with few, and delays no other.

use foldhash::HashMap;

use super::Checks;
use crate::{
    Result,
    model::{
        target::host_of,
        time::{DAY, HOUR, SECOND, Time},
    },
    store::{CheckCandidate, HostQueue, PlannedCheck},
};

/// A sweep looks at all links. With these two, each is checked at every fourth: once a day.
const SWEEP_PERIOD: i64 = 6 * HOUR;
const REST: i64 = 21 * HOUR;

const CLICKED_WITHIN_DAYS: i64 = 30;

/// Between two links of one host.
const SPACING: i64 = 2 * SECOND;

/// A link that only lacks a title is left for a later sweep if its host is booked for this long.
const TITLE_HORIZON: i64 = 3 * HOUR;

/// New links go ahead of their host's queue, so many at a time.
const NEW_LINKS_PER_HOST: i64 = 10;
const NEW_FOR: i64 = HOUR;

impl Checks {
    /// Queues the newest links that lack a title.
    pub async fn plan_new_links(&self) -> Result<()> {
        let now = Time::now();
        let candidates = self.store.new_untitled_links(now.plus(-NEW_FOR)).await?;
        self.plan(candidates, |_, queue| {
            queue.overdue += 1;
            (queue.overdue <= NEW_LINKS_PER_HOST).then_some(now)
        })
        .await
    }

    /// Queues the links whose daily check is due, and older ones that lack a title, unless some node
    /// has done so lately.
    pub async fn sweep_if_due(&self) -> Result<()> {
        if !self.store.claim_sweep(Time::now().plus(SWEEP_PERIOD)).await? {
            return Ok(());
        }
        let mut after = i64::MIN;
        while let mut candidates = self.store.links_to_check(after, Time::now().plus(-REST)).await?
            && let Some(last) = candidates.last()
        {
            after = last.id;
            let (clicked, now) = (self.clicked_lately(&candidates).await?, Time::now());
            candidates.retain(|link| link.awaits_title || clicked.contains(&link.id));
            self.plan(candidates, |link, queue| {
                let due_at = queue.last_due_at.plus(SPACING).max(now);
                if due_at > now.plus(TITLE_HORIZON) && !clicked.contains(&link.id) {
                    return None;
                }
                queue.last_due_at = due_at;
                Some(due_at)
            })
            .await?;
        }
        Ok(())
    }

    async fn clicked_lately(&self, links: &[CheckCandidate]) -> Result<Vec<i64>> {
        let ids = Vec::from_iter(links.iter().filter(|link| link.has_clicks).map(|link| link.id));
        if ids.is_empty() {
            return Ok(ids);
        }
        let today = Time::now().day();
        let times = Time((today - CLICKED_WITHIN_DAYS) * DAY)..Time((today + 1) * DAY);
        let counts = self.clicks.series_by_link(ids, times.clone(), vec![times.start]).await?;
        Ok(counts.into_iter().filter(|(_, clicks)| clicks[0] > 0).map(|(id, _)| id).collect())
    }

    /// Queues each link for which `due_at` finds a time, given the queue of its host.
    async fn plan(
        &self,
        links: Vec<CheckCandidate>,
        due_at: impl Fn(&CheckCandidate, &mut HostQueue) -> Option<Time>,
    ) -> Result<()> {
        if links.is_empty() {
            return Ok(());
        }
        let hosts =
            Vec::from_iter(links.iter().map(|link| host_of(&link.url_start).unwrap_or_default()));
        let queues = self.store.host_queues(&hosts).await?.into_iter();
        let mut queues: HashMap<_, _> = queues.map(|queue| (queue.host.clone(), queue)).collect();
        let planned = links.iter().zip(hosts).filter_map(|(link, host)| {
            let due_at = due_at(link, queues.entry(host.clone()).or_default())?;
            Some(PlannedCheck { link_id: link.id, host, due_at })
        });
        self.store.plan_checks(&Vec::from_iter(planned)).await
    }
}
