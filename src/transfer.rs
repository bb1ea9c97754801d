//! Moving data in and out: import, export, backup, and the copy to PostgreSQL.

mod claims;
mod codes;
mod database;
mod dates;
mod entry;
mod export;
mod import;
mod input;
mod intake;
mod json;
mod layout;
mod read;
mod report;
mod shape;
mod table;
mod upload;
mod values;

use std::sync::Arc;

use tokio::sync::Semaphore;

pub use self::{
    dates::DateOrder,
    export::{ExportFormat, ExportOptions},
    import::{ImportOptions, Progress},
    layout::Source,
    report::{ImportReport, Remark},
    upload::{MAX_UPLOAD_BYTES, admit_upload, spool},
};
use crate::{id::Ids, links::Links, mirror::Mirror, store::Store};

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
}
