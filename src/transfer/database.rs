//! Copies a whole SQLite database: to a backup file, or to PostgreSQL.

mod backups;

pub use self::backups::{Backups, write_backup};
use super::Transfer;
use crate::{
    Error, Result,
    model::time::SECOND,
    store::{CopiedTable, DatabaseUrl, NodeRecord, Opener, Store},
};

impl Transfer {
    /// Copies every table of a SQLite database to an empty PostgreSQL one.
    pub async fn copy_to(&self, url: &DatabaseUrl) -> Result<Vec<CopiedTable>> {
        if !self.store.is_sqlite() || !matches!(url, DatabaseUrl::Postgres(_)) {
            let usage = "this copies from SQLite (DATABASE_URL) to PostgreSQL (--to)";
            return Err(Error::operator(usage));
        }
        refuse_if_served(&self.store, "source").await?;
        let target = Store::open(url, Opener::Command).await.map_err(|error| error.at("--to"))?;
        refuse_if_served(&target, "target").await?;
        let copied = self.store.copy_to(&target).await;
        target.close().await;
        copied
    }
}

async fn refuse_if_served(store: &Store, role: &str) -> Result<()> {
    match store.live_node().await? {
        Some(node) => Err(Error::operator(format!(
            "the server {} is using the {role} database; stop it first (or, if it was killed, wait {} s)",
            node.name,
            NodeRecord::SILENCE / SECOND
        ))),
        None => Ok(()),
    }
}
