//! The hosts that no link may lead to.

use crate::{
    Result,
    store::{
        Change, Store,
        changes::publish,
        sql::{row, sql},
    },
};

impl Store {
    pub async fn blocked_hosts(&self) -> Result<Vec<String>> {
        sql!("SELECT host FROM blocked_hosts").column(&self.quick).await
    }

    pub async fn block_hosts(&self, hosts: &[String]) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        publish(&mut tx, &Change::Site).await?;
        let rows: Vec<_> = hosts.iter().map(|host| row![host]).collect();
        tx.insert("blocked_hosts (host)", rows, "ON CONFLICT DO NOTHING").await?;
        tx.commit().await
    }

    /// False if the host was not blocked.
    pub async fn unblock_host(&self, host: &str) -> Result<bool> {
        self.change(sql!("DELETE FROM blocked_hosts WHERE host = ?", host), Change::Site).await
    }
}
