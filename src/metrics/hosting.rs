//! The metrics of backups and certificates, and what requests show of how the server is reached.

use std::{
    net::IpAddr,
    sync::atomic::{AtomicBool, AtomicU64},
};

use parking_lot::Mutex;
use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};

use super::register;
use crate::model::time::Time;

type Labels = Vec<(&'static str, String)>;

pub struct HostingMetrics {
    /// A family without labels, so that a server that makes no backups reports no age.
    pub backup_age: Family<Labels, Gauge<f64, AtomicU64>>,
    pub certificate_state: Family<Labels, Gauge>,
    pub certificate_expiry: Family<Labels, Gauge>,
    /// The proxy that last forwarded a request without being trusted, and when.
    pub untrusted_proxy: Mutex<Option<(IpAddr, Time)>>,
    /// Whether any request has named the base URL's host.
    pub base_host_seen: AtomicBool,
    /// Whether an administrator's latest request came by a trusted proxy without the chosen header.
    pub lacks_client_ip_header: AtomicBool,
}

impl HostingMetrics {
    pub(super) fn register(r: &mut Registry) -> Self {
        Self {
            backup_age: register(r, "backup_age_seconds", "Age of the latest backup"),
            certificate_state: register(r, "certificate_state", "1 for each domain's state"),
            certificate_expiry: register(
                r,
                "certificate_expiry_timestamp_seconds",
                "When a domain's certificate ends",
            ),
            untrusted_proxy: Mutex::default(),
            base_host_seen: AtomicBool::default(),
            lacks_client_ip_header: AtomicBool::default(),
        }
    }
}
