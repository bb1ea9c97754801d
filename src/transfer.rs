//! Moving data in and out: import, export, moves between domains, backup, and the copy to PostgreSQL.

mod database;
mod export;
mod import;
mod moving;

use std::sync::Arc;

pub use self::{
    database::{Backups, write_backup},
    export::ExportOptions,
    import::{
        Check, CheckedColumn, CheckedRow, DateOrder, ImportOptions, ImportSummary, Interface,
        KeptUpload, LiveSource, MAX_UPLOAD_BYTES, OnProgress, Program, Progress, Remark,
        RemarkKind, Stage, UploadStage, admit_upload, column_roles, spool,
    },
    moving::{LeftLink, MoveReport, MoveRequest},
};
use crate::{
    cache::Cache, clicks::Clicks, id::Ids, links::Links, site::Administration, store::Store,
};

pub struct Transfer {
    store: Store,
    cache: Arc<Cache>,
    ids: Arc<Ids>,
    links: Arc<Links>,
    clicks: Arc<Clicks>,
    site: Administration,
    /// Held from looking a batch up to storing it, so that a file sent twice is added once.
    turn: tokio::sync::Mutex<()>,
}

impl Transfer {
    pub fn new(
        store: &Store,
        cache: &Arc<Cache>,
        ids: &Arc<Ids>,
        links: &Arc<Links>,
        clicks: &Arc<Clicks>,
    ) -> Self {
        Self {
            store: store.clone(),
            cache: cache.clone(),
            ids: ids.clone(),
            links: links.clone(),
            clicks: clicks.clone(),
            site: Administration::new(store, cache, links),
            turn: Default::default(),
        }
    }
}
