//! The metrics of recording clicks.

use std::sync::atomic::AtomicU64;

use prometheus_client::{
    metrics::{counter::Counter, gauge::Gauge},
    registry::Registry,
};

use super::register;

pub struct ClickMetrics {
    pub buffered: Gauge<u64, AtomicU64>,
    pub stored: Counter,
    pub undetailed: Counter,
    pub write_failures: Counter,
    pub stuck_days: Gauge<u64, AtomicU64>,
}

impl ClickMetrics {
    pub(super) fn register(r: &mut Registry) -> Self {
        Self {
            buffered: register(r, "clicks_buffered", "Clicks waiting to be stored"),
            stored: register(r, "clicks_stored", "Clicks stored with their details"),
            undetailed: register(r, "clicks_undetailed", "Clicks only counted: buffer full"),
            write_failures: register(r, "click_write_failures", "Writes to be tried again"),
            stuck_days: register(r, "click_days_stuck", "Days whose clicks cannot be merged"),
        }
    }
}
