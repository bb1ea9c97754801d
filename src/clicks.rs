//! Records clicks off the request path, and is the only module that knows how they are stored.

mod batches;
#[path = "clicks/record/visits.rs"]
mod buffer;
#[path = "clicks/record/clients.rs"]
mod clients;
mod labels;
pub(crate) mod rollup;
mod scan;
pub(crate) mod tally;
mod upkeep;
#[path = "clicks/record/writer.rs"]
mod writer;

use std::{num::NonZeroU16, sync::Arc};

use parking_lot::Mutex;

pub(crate) use self::labels::{Kind as LabelKind, hash as label_hash};
use self::{buffer::Buffer, writer::Writer};
pub use self::{buffer::Visit, clients::Clients};
use crate::{Result, config::Settings, geo::Geo, metrics::Metrics, store::Store};

pub const OTHERS: &str = "(others)";

pub struct Clicks {
    store: Store,
    geo: Arc<Geo>,
    metrics: Arc<Metrics>,
    buffer: Mutex<Buffer>,
    writer: tokio::sync::Mutex<Writer>,
    questions: tokio::sync::Semaphore,
    pub(crate) retention_days: Option<NonZeroU16>,
    pub clients: Clients,
}

impl Clicks {
    pub async fn open(
        store: &Store,
        geo: &Arc<Geo>,
        metrics: &Arc<Metrics>,
        settings: &Settings,
    ) -> Result<Self> {
        Ok(Self {
            store: store.clone(),
            geo: geo.clone(),
            metrics: metrics.clone(),
            buffer: Mutex::default(),
            writer: Writer::default().into(),
            questions: tokio::sync::Semaphore::new(2),
            retention_days: settings.statistics.retention_days,
            clients: Clients::default(),
        })
    }
}
