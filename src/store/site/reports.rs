//! Visitors' reports of abusive links.

use crate::{
    Result,
    model::time::Time,
    store::{
        Counter, Store,
        sql::{Sql, sql},
    },
};

/// Further reports of one link would tell the administrator nothing new.
const PER_LINK: usize = 20;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct AbuseReport {
    pub link_id: i64,
    pub at: Time,
    pub reason: String,
    /// Where the link led then, joined by spaces.
    pub targets: String,
}

impl Store {
    pub async fn add_report(&self, link_id: i64, reason: &str, targets: &str) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        let id = Counter::Reports.id(&mut tx).await?;
        sql!("INSERT INTO reports (link_id, id, at, reason, targets)")
            .then(sql!("SELECT ?, ?, ?, ?, ?", link_id, id, Time::now(), reason, targets))
            .then(sql!(
                "WHERE (SELECT count(*) FROM reports WHERE link_id = ?) < ?",
                link_id,
                PER_LINK
            ))
            .run(&mut tx)
            .await?;
        tx.commit().await
    }

    /// The reports of the `links` links that have waited longest, oldest first.
    pub async fn reports(&self, links: usize) -> Result<Vec<AbuseReport>> {
        let oldest = "IN (SELECT link_id FROM reports GROUP BY link_id ORDER BY min(id) LIMIT ?)";
        self.reports_where_link(sql!(oldest, links)).await
    }

    /// Oldest first.
    pub async fn reports_of(&self, link_id: i64) -> Result<Vec<AbuseReport>> {
        self.reports_where_link(sql!("= ?", link_id)).await
    }

    async fn reports_where_link(&self, is: Sql) -> Result<Vec<AbuseReport>> {
        let select = sql!("SELECT link_id, at, reason, targets FROM reports WHERE link_id");
        select.then(is).then("ORDER BY id").all(&self.reader).await
    }

    pub async fn close_reports(&self, link_id: i64) -> Result<()> {
        sql!("DELETE FROM reports WHERE link_id = ?", link_id).run(&self.writer).await.map(drop)
    }
}
