//! Moving data in and out: import, export, backup, and the copy to PostgreSQL.

mod database;
mod export;
mod import;

use std::sync::Arc;

pub use self::{
    database::{Backups, write_backup},
    export::{ExportFormat, ExportOptions},
    import::{
        DateOrder, ImportOptions, ImportSummary, MAX_UPLOAD_BYTES, Program, Progress, Remark,
        admit_upload, spool,
    },
};
use crate::{cache::Cache, id::Ids, links::Links, store::Store};

pub struct Transfer {
    store: Store,
    cache: Arc<Cache>,
    ids: Arc<Ids>,
    links: Arc<Links>,
    /// Held from looking a batch up to storing it, so that a file sent twice is added once.
    turn: tokio::sync::Mutex<()>,
}

impl Transfer {
    pub fn new(store: &Store, cache: &Arc<Cache>, ids: &Arc<Ids>, links: &Arc<Links>) -> Self {
        Self {
            store: store.clone(),
            cache: cache.clone(),
            ids: ids.clone(),
            links: links.clone(),
            turn: Default::default(),
        }
    }
}
