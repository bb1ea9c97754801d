//! Clicks: recording them off the request path, and answering questions about them.
//!
//! Each click is stored twice in one transaction: as a row, which lists of single clicks read, and
//! as eight bytes in a rollup, which every statistic is counted from.

mod batches;
mod buffer;
mod clients;
mod geo;
mod labels;
mod numbered;
mod period;
mod query;
mod report;
mod rollup;
mod scan;
mod stats;
mod tally;
mod upkeep;
mod writer;

use std::{num::NonZeroU16, sync::Arc};

use parking_lot::Mutex;

use self::{buffer::Buffer, writer::Writer};
pub use self::{
    buffer::Visit,
    clients::Clients,
    geo::Geo,
    period::{Frame, Interval, Period, start_of_day},
    query::{Channel, StatsQuery, Subject},
    report::OTHERS,
    stats::{Point, Ranked, Stats, TopLink, Totals, UnknownCodes},
};
use crate::{config::Settings, metrics::Metrics, mirror::Mirror, store::Store};

pub struct Analytics {
    store: Store,
    mirror: Arc<Mirror>,
    metrics: Arc<Metrics>,
    buffer: Mutex<Buffer>,
    writer: tokio::sync::Mutex<Writer>,
    questions: tokio::sync::Semaphore,
    retention_days: Option<NonZeroU16>,
    pub clients: Clients,
    pub geo: Geo,
}

impl Analytics {
    pub fn new(
        store: &Store,
        mirror: &Arc<Mirror>,
        metrics: &Arc<Metrics>,
        settings: &Settings,
    ) -> Self {
        Self {
            store: store.clone(),
            mirror: mirror.clone(),
            metrics: metrics.clone(),
            buffer: Mutex::default(),
            writer: Writer::default().into(),
            questions: tokio::sync::Semaphore::new(2),
            retention_days: settings.analytics.retention_days,
            clients: Clients::default(),
            geo: Geo::new(&settings.analytics),
        }
    }
}
