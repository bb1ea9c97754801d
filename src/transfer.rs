//! Moving data in and out: import, export, backup, and the copy to PostgreSQL.

mod claims;
mod codes;
mod dates;
mod entry;
mod export;
mod import;
mod intake;
mod json;
mod layout;
mod read;
mod report;
mod shape;
mod table;
mod upload;
mod values;

use std::{path::Path, sync::Arc};

use tokio::sync::Semaphore;

pub use self::{
    dates::DateOrder,
    export::{ExportFormat, ExportOptions},
    import::{ImportOptions, Progress},
    layout::Source,
    report::{ImportReport, Remark},
    upload::{MAX_UPLOAD_BYTES, admit_upload, spool},
};
use crate::{
    Error, Result,
    id::Ids,
    links::Links,
    mirror::Mirror,
    model::time::SECOND,
    store::{CopiedTable, DatabaseUrl, NodeRecord, Store},
};

/// Further imports wait, because each takes memory.
const IMPORTS_AT_ONCE: usize = 2;

pub struct Transfer {
    store: Store,
    mirror: Arc<Mirror>,
    ids: Arc<Ids>,
    links: Arc<Links>,
    /// Held from looking a batch up to storing it, so that a file sent twice is added once.
    turn: tokio::sync::Mutex<()>,
    imports: Arc<Semaphore>,
}

impl Transfer {
    pub fn new(store: &Store, mirror: &Arc<Mirror>, ids: &Arc<Ids>, links: &Arc<Links>) -> Self {
        Self {
            store: store.clone(),
            mirror: mirror.clone(),
            ids: ids.clone(),
            links: links.clone(),
            turn: Default::default(),
            imports: Arc::new(Semaphore::new(IMPORTS_AT_ONCE)),
        }
    }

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
        // A temporary file has mode 0600.
        let partial = tempfile::Builder::new()
            .prefix(".snowlink-backup-")
            .tempfile_in(whole.parent().unwrap_or(&whole))
            .map_err(failed)?;
        self.store.vacuum_into(partial.path()).await?;
        partial.as_file().sync_all().map_err(failed)?;
        partial.persist_noclobber(path).map(drop).map_err(|refusal| failed(refusal.error))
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
    match store.nodes().await?.iter().find(|node| node.is_alive()) {
        Some(node) => Err(Error::operator(format!(
            "the server {} is using the {role} database; stop it first (or, if it was killed, wait {} s)",
            node.name,
            NodeRecord::SILENCE / SECOND
        ))),
        None => Ok(()),
    }
}
