//! Copies a whole SQLite database: to a backup file, or to PostgreSQL.

use std::path::Path;

use super::Transfer;
use crate::{
    Error, Result,
    model::time::SECOND,
    store::{CopiedTable, DatabaseUrl, NodeRecord, Store},
};

impl Transfer {
    /// Writes a consistent copy of a SQLite database. The file appears whole or not at all.
    pub async fn backup(&self, path: &Path) -> Result<()> {
        if !self.store.is_sqlite() {
            return Err(Error::operator("this backs up SQLite only; for PostgreSQL, use pg_dump"));
        }
        let failed = |cause| Error::operator(format!("cannot write {}: {cause}", path.display()));
        if path.symlink_metadata().is_ok() {
            return Err(failed(std::io::Error::other("it exists, and is never overwritten")));
        }
        let whole = std::path::absolute(path).map_err(failed)?;
        let folder = whole.parent().unwrap_or(&whole);
        // SQLite puts a journal beside the copy, so they share a folder. A temporary file has mode 0600.
        let scratch = tempfile::Builder::new()
            .prefix(".snowlink-backup-")
            .tempdir_in(folder)
            .map_err(failed)?;
        let partial = tempfile::NamedTempFile::new_in(&scratch).map_err(failed)?;
        self.store.vacuum_into(partial.path()).await.map_err(|error| {
            match error.cause::<sqlx::Error>() {
                Some(cause) => failed(std::io::Error::other(cause.to_string())),
                None => error,
            }
        })?;
        partial.as_file().sync_all().map_err(failed)?;
        partial.persist_noclobber(path).map_err(|refusal| failed(refusal.error))?;
        // Or a power cut could take the new name back.
        #[cfg(unix)]
        std::fs::File::open(folder).and_then(|it| it.sync_all()).map_err(failed)?;
        Ok(())
    }

    /// Copies every table of a SQLite database to an empty PostgreSQL one.
    pub async fn copy_to(&self, url: &DatabaseUrl) -> Result<Vec<CopiedTable>> {
        if !self.store.is_sqlite() || !matches!(url, DatabaseUrl::Postgres(_)) {
            let usage = "this copies from SQLite (DATABASE_URL) to PostgreSQL (--to)";
            return Err(Error::operator(usage));
        }
        refuse_if_served(&self.store, "source").await?;
        let target = Store::open(url).await.map_err(|error| error.at("--to"))?;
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
