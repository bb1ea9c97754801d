//! The metrics of backups, and what requests show of how the server is reached.

use std::{net::IpAddr, sync::atomic::AtomicBool};

use parking_lot::Mutex;
use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};

use super::register;
use crate::model::time::Time;

pub struct HostingMetrics {
    /// A family without labels, so that a server that makes no backups reports no age.
    pub backup_age: Family<Vec<(String, String)>, Gauge<f64, std::sync::atomic::AtomicU64>>,
    /// The proxy that last forwarded a request without being trusted, and when.
    pub untrusted_proxy: Mutex<Option<(IpAddr, Time)>>,
    /// Whether any request has named the base URL's host.
    pub base_host_seen: AtomicBool,
}

impl HostingMetrics {
    pub(super) fn register(r: &mut Registry) -> Self {
        Self {
            backup_age: register(r, "backup_age_seconds", "Age of the latest backup"),
            untrusted_proxy: Mutex::default(),
            base_host_seen: AtomicBool::default(),
        }
    }
}
