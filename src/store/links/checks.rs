//! The queue of links whose targets are to be fetched, and what came of each link's last check.

use super::rows::{IS_GUARDED, links_by_id};
use crate::{
    Result,
    model::{link::Link, time::Time},
    store::{
        Counter, Event, Store,
        engine::Tx,
        sql::{Sql, row, sql},
    },
};

const LINKS_PER_READ: usize = 1000;

/// Spares the queue most links that would be skipped. The last word is the checker's.
fn candidates(condition: Sql) -> Sql {
    let select = "SELECT m.id, substr(m.url, 1, 400) AS url_start,
            m.title IS NULL AND t.link_id IS NULL AS awaits_title,
            coalesce((SELECT clicks FROM link_counts WHERE link_id = m.id), 0) > 0 AS has_clicks
        FROM url_mappings m LEFT JOIN target_checks t ON t.link_id = m.id
        WHERE m.url IS NOT NULL AND NOT m.disabled AND (m.owner_id IS NOT NULL OR NOT m.anonymous)
        AND t.due_at IS NULL AND NOT";
    sql!(select).then(IS_GUARDED).then("AND").then(condition)
}

/// A link that is not in the queue, and could be.
#[derive(sqlx::FromRow)]
pub struct CheckCandidate {
    pub id: i64,
    /// Enough of its target to tell the host.
    pub url_start: String,
    /// It has no title, and was never fetched.
    pub awaits_title: bool,
    pub has_clicks: bool,
}

#[derive(Default, sqlx::FromRow)]
pub struct HostQueue {
    pub host: String,
    pub last_due_at: Time,
    pub overdue: i64,
}

pub struct PlannedCheck {
    pub link_id: i64,
    pub host: String,
    pub due_at: Time,
}

impl Store {
    /// Looks only at the newest links, so that a flood of creates costs no more than a trickle.
    pub async fn new_untitled_links(&self, since: Time) -> Result<Vec<CheckCandidate>> {
        let newest =
            "m.title IS NULL AND t.link_id IS NULL AND m.id IN (SELECT id FROM url_mappings
            WHERE url IS NOT NULL AND created_at > ? ORDER BY created_at DESC LIMIT ?)";
        candidates(sql!(newest, since, LINKS_PER_READ)).all(&self.reader).await
    }

    /// The next links by ID that were not checked since `checked_before`.
    pub async fn links_to_check(
        &self,
        after: i64,
        checked_before: Time,
    ) -> Result<Vec<CheckCandidate>> {
        let next = "m.id > ? AND coalesce(t.checked_at, 0) < ? ORDER BY m.id LIMIT ?";
        candidates(sql!(next, after, checked_before, LINKS_PER_READ)).all(&self.reader).await
    }

    /// Whether a sweep is due. If so, no other is until `next_at`.
    pub async fn claim_sweep(&self, next_at: Time) -> Result<bool> {
        self.claim_until(Counter::TargetSweep, next_at).await
    }

    /// Of those hosts that have links in the queue.
    pub async fn host_queues(&self, hosts: &[String]) -> Result<Vec<HostQueue>> {
        let select = "SELECT host, max(due_at) AS last_due_at, count(*) FILTER (WHERE due_at <= ?) AS overdue
            FROM target_checks WHERE due_at IS NOT NULL AND host IN";
        sql!(select, Time::now()).list(hosts).then("GROUP BY host").all(&self.reader).await
    }

    /// A link that another node has queued or checked in the last moments stays as it is.
    pub async fn plan_checks(&self, checks: &[PlannedCheck]) -> Result<()> {
        if checks.is_empty() {
            return Ok(());
        }
        let mut tx = self.writer.begin().await?;
        // Keeps two nodes from locking the same rows in different orders.
        Counter::TargetSweep.lock(&mut tx).await?;
        let rows = checks.iter().map(|it| row![it.link_id, &it.host, it.due_at]);
        let unless_queued =
            "ON CONFLICT (link_id) DO UPDATE SET host = excluded.host, due_at = excluded.due_at
            WHERE t.due_at IS NULL AND t.checked_at < excluded.due_at - 3600000";
        tx.insert(
            "target_checks AS t (link_id, host, due_at)",
            Vec::from_iter(rows),
            unless_queued,
        )
        .await?;
        tx.commit().await
    }

    /// The ID and host of a link that is due, which is put off until `retry_at` so that no other node
    /// takes it meanwhile.
    pub async fn claim_check(
        &self,
        busy_hosts: &[String],
        retry_at: Time,
    ) -> Result<Option<(i64, String)>> {
        loop {
            let first = sql!(
                "SELECT link_id, host, due_at FROM target_checks WHERE due_at <= ?",
                Time::now()
            );
            let first =
                first.then("AND host NOT IN").list(busy_hosts).then("ORDER BY due_at LIMIT 1");
            let first: Option<(i64, String, Time)> = first.optional(&self.reader).await?;
            let Some((id, host, due_at)) = first else { return Ok(None) };
            let claim = "UPDATE target_checks SET due_at = ? WHERE link_id = ? AND due_at = ?";
            if sql!(claim, retry_at, id, due_at).run(&self.writer).await? == 1 {
                return Ok(Some((id, host)));
            }
        }
    }

    /// Notes how checking a link went, unless its targets have changed since. It is broken from the
    /// `limit`th failure in a row, which is announced.
    pub async fn finish_check(
        &self,
        checked: &Link,
        failure: Option<&str>,
        limit: i64,
    ) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        Counter::Changes.lock(&mut tx).await?;
        let link = links_by_id(&mut tx, &[checked.id]).await?.pop();
        let Some(mut link) = link.filter(|link| !outdates_check(checked, link)) else {
            return Ok(());
        };
        let earlier = "SELECT coalesce(max(failures), 0) FROM target_checks WHERE link_id = ?";
        let earlier: i64 = sql!(earlier, link.id).scalar(&mut tx).await?;
        let failures = if failure.is_some() { earlier + 1 } else { 0 };
        let reason = failure.filter(|_| failures >= limit);
        let save = "INSERT INTO target_checks (link_id, host, checked_at, failures, broken_reason)
            VALUES (?, '', ?, ?, ?) ON CONFLICT (link_id) DO UPDATE SET due_at = NULL,
            checked_at = excluded.checked_at, failures = excluded.failures, broken_reason = excluded.broken_reason";
        sql!(save, link.id, Time::now(), failures, reason).run(&mut tx).await?;
        if reason.is_some() && !link.broken {
            (link.broken, link.broken_reason) = (true, reason.map(String::from));
            self.announce_links(&mut tx, Event::LinkBroken, &[&link]).await?;
        }
        tx.commit().await
    }

    pub async fn forget_check(&self, link_id: i64) -> Result<()> {
        forget(vec![link_id]).run(&self.writer).await.map(drop)
    }
}

/// Whether what was found out about a link before an edit no longer holds, or can no longer be renewed.
fn outdates_check(before: &Link, link: &Link) -> bool {
    before.targets().ne(link.targets()) || before.has_gate() != link.has_gate()
}

/// Lets the links that an edit has led elsewhere start afresh.
pub(super) async fn forget_outdated_checks(
    tx: &mut Tx,
    before: &[Link],
    links: &mut [Link],
) -> Result<()> {
    let mut ids = Vec::new();
    for (_, link) in before.iter().zip(links).filter(|(before, link)| outdates_check(before, link))
    {
        (link.broken, link.broken_reason) = (false, None);
        ids.push(link.id);
    }
    if ids.is_empty() { Ok(()) } else { forget(ids).run(tx).await.map(drop) }
}

fn forget(ids: Vec<i64>) -> Sql {
    sql!("DELETE FROM target_checks WHERE link_id IN").list(ids)
}
